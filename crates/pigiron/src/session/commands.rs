//! The commands of Grunt, Pig's shell. Those that see or change files run the pending STOREs first.

use std::io::{ErrorKind, Write};
use std::path::Path;

use pigiron_plan::Planner;
use pigiron_syntax::ast::{Command, Invocation};
use pigiron_syntax::limits::MAX_EXPANSION_DEPTH;
use pigiron_syntax::{Macros, Span};
use pigiron_types::without_secrets;
use pigiron_udf::Language;

use super::Session;
use super::help::help;
use super::world::{read_file, run_program};
use crate::failure::{Cause, Result};
use crate::files::Files;

/// Jars whose usual functions are built in, so that they may be missing, by a part of their names.
const BUILT_IN_JARS: [&str; 4] = ["piggybank", "parquet", "elephant-bird", "json-simple"];

pub(crate) fn is_built_in_jar(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    BUILT_IN_JARS.iter().any(|jar| name.contains(jar))
}

impl Session<'_> {
    pub(super) fn command(&mut self, command: &Command, span: Span) -> Result<()> {
        let refuse = |message: &str| Err(Cause::Script.at(span, message));
        match command {
            Command::Dump(relation) => self.dump(relation),
            Command::Show(relation, count) => self.show(relation, *count, span),
            Command::Describe(relation) => {
                let schema = self.planner.describe(relation, &self.world)?;
                self.print(&schema)
            }
            Command::Explain(inspect) => self.explain(inspect, span),
            Command::Set { key, value } => self.set(key.as_deref(), value.as_deref()),
            Command::Register { path, engine, namespace } => {
                (self.register(path, engine.as_deref(), namespace.as_deref()))
                    .map_err(|why| Cause::Environment.at(span, why))
            }
            Command::Exec(Invocation { script: None, .. })
            | Command::Run(Invocation { script: None, .. }) => self.run_pending(),
            Command::Run(invocation) => self.invoke(invocation, span),
            Command::Exec(invocation) => {
                self.run_pending()?;
                self.isolated(|session| session.invoke(invocation, span).and_then(|()| session.run_pending()))
            }
            Command::File(..) | Command::Shell(_) if self.check_only => Ok(()),
            Command::File(command, arguments) => {
                self.run_pending()?;
                let mut files = Files {
                    folder: &mut self.world.folder,
                    properties: self.world.properties.clone(),
                    out: &mut Lenient(self.out),
                };
                files.run(*command, arguments).map_err(|why| Cause::Environment.at(span, why))
            }
            Command::Shell(line) => {
                self.run_pending()?;
                let out = &mut Lenient(self.out);
                run_program(&["sh"], line, |output| std::io::copy(output, out).and_then(|_| out.flush()))
                    .map_err(|why| Cause::Environment.at(span, why))
            }
            Command::Aliases => self.print(&format!("aliases: [{}]", self.planner.aliases().join(", "))),
            Command::History { numbered } => (0..self.history.len()).try_for_each(|index| {
                let number = if *numbered { format!("{}   ", index + 1) } else { String::new() };
                self.print(&format!("{number}{};", self.reader.sources.text(self.history[index])))
            }),
            Command::Help(topic) => {
                self.print(&help(topic.as_deref()).map_err(|why| Cause::Script.at(span, why))?)
            }
            Command::Clear | Command::Quit => Ok(()),
            Command::Illustrate(inspect) => self.illustrate(inspect, span),
            Command::Sql(_) => refuse("pigiron does not run HCatalog's `sql` command yet"),
            Command::Kill(_) => refuse("`kill` stops Hadoop jobs, and pigiron starts none"),
        }
    }

    fn print(&mut self, line: &str) -> Result<()> {
        self.print_data(&without_secrets(line))
    }

    /// As it is, even where it looks like a credential.
    pub(super) fn print_data(&mut self, line: &str) -> Result<()> {
        if self.check_only {
            return Ok(());
        }
        let mut out = Lenient(self.out);
        (writeln!(out, "{line}").and_then(|()| out.flush()))
            .map_err(|error| Cause::Environment.general(format!("cannot print: {error}")))
    }

    fn set(&mut self, key: Option<&str>, value: Option<&str>) -> Result<()> {
        let line = |(key, value): (&String, &String)| format!("{key}={value}");
        let properties = &self.world.properties;
        let lines = match (key, value) {
            (Some(key), Some(value)) => {
                self.world.set(key, value);
                return Ok(());
            }
            (Some(key), None) => {
                vec![properties.get_key_value(key).map_or_else(|| format!("{key} is not defined"), line)]
            }
            (None, _) => properties.iter().map(line).collect(),
        };
        lines.iter().try_for_each(|line| self.print(line))
    }

    pub(super) fn register(
        &mut self,
        path: &str,
        engine: Option<&str>,
        namespace: Option<&str>,
    ) -> std::result::Result<(), String> {
        let failure = |why: &dyn ToString| format!("cannot register {path}: {}", why.to_string());
        let language = engine.map(Language::named).transpose().map_err(|why| failure(&why))?;
        let is_optional = language.is_none() && is_built_in_jar(path);
        let found = match self.world.base().on_this_machine().matches(path) {
            found if is_optional => found.unwrap_or_default(),
            _ if path.starts_with("ivy:") => {
                return Err(failure(&"pigiron downloads nothing; fetch the jar and REGISTER its path"));
            }
            Ok(found) if found.is_empty() => return Err(failure(&"there is no such file")),
            found => found.map_err(|why| failure(&why))?,
        };
        for entry in found {
            let file =
                &self.world.hosts.copies.of(&entry, &self.world.properties).map_err(|why| failure(&why))?;
            match language {
                Some(language) => self
                    .world
                    .hosts
                    .register_script(file, language, namespace)
                    .map_err(|why| failure(&why))?,
                None => self.world.hosts.register_jar(file),
            }
        }
        Ok(())
    }

    /// Runs a script with parameters that last for this call only.
    pub(super) fn invoke(&mut self, invocation: &Invocation, span: Span) -> Result<()> {
        let Some(path) = &invocation.script else { return Ok(()) };
        if self.depth >= MAX_EXPANSION_DEPTH {
            let message = format!("scripts run one another deeper than the limit of {MAX_EXPANSION_DEPTH}");
            return Err(Cause::Script.at(span, message));
        }
        let file = read_file(Path::new(path), &self.world.properties)
            .map_err(|why| Cause::Environment.at(span, why))?;
        let parameters = self.reader.parameters.clone();
        self.depth += 1;
        let result =
            self.assign(&invocation.parameter_files, &invocation.parameters).and_then(|()| self.run(&file));
        self.depth -= 1;
        self.reader.parameters = parameters;
        result
    }

    /// Does something with aliases, macros, DEFINEs and pending STOREs of its own.
    pub(super) fn isolated<T>(&mut self, action: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let planner: Planner = std::mem::take(&mut self.planner);
        let macros: Macros = std::mem::take(&mut self.reader.macros);
        let pending = std::mem::take(&mut self.pending);
        let result = action(self).inspect(|_| self.warn_of_unused_errors());
        (self.planner, self.reader.macros, self.pending) = (planner, macros, pending);
        result
    }
}

/// Output whose reader may leave, as `head` does, without that failing the script.
struct Lenient<'a, 'b>(&'a mut (dyn Write + 'b));

fn unless_closed<T>(result: std::io::Result<T>, otherwise: T) -> std::io::Result<T> {
    result.or_else(|error| if error.kind() == ErrorKind::BrokenPipe { Ok(otherwise) } else { Err(error) })
}

impl Write for Lenient<'_, '_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> std::io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}
