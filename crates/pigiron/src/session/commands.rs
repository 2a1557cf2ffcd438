//! The commands of Grunt, Pig's shell. Those that see or change files run the pending STOREs first.

use std::io::{ErrorKind, Write};
use std::path::Path;

use pigiron_plan::Planner;
use pigiron_syntax::ast::{Command, Inspect, Invocation, Operator, Relation};
use pigiron_syntax::limits::MAX_EXPANSION_DEPTH;
use pigiron_syntax::{Macros, Span};
use pigiron_types::without_secrets;
use pigiron_udf::Language;

use super::Session;
use super::world::{read_file, run_program};
use crate::failure::{Cause, Result};
use crate::files::Files;

const HELP: &str = "\
Statements end in `;`. Commands end in `;` or with their line.

dump ALIAS                  print a relation's rows
describe ALIAS              print its schema
explain [-script FILE] [-out FILE] [ALIAS]
                            print the plan of a relation, or of the pending STOREs
set [KEY [VALUE]]           show or set a property
exec [-param N=V] [-param_file FILE] [SCRIPT]
                            run the pending STOREs, and then a script with its own aliases
run [-param N=V] [-param_file FILE] SCRIPT
                            run a script as if it stood here
cat, cd, cp, copyFromLocal, copyToLocal, ls, mkdir, mv, pwd, rm, rmf
fs -COMMAND ...             Hadoop's file commands
sh COMMAND                  run a program
aliases, history, quit";

/// Jars whose usual functions are built in, so that they may be missing, by a part of their names.
const BUILT_IN_JARS: [&str; 4] = ["piggybank", "parquet", "elephant-bird", "json-simple"];

impl Session<'_> {
    pub(super) fn command(&mut self, command: &Command, span: Span) -> Result<()> {
        let refuse = |message: &str| Err(Cause::Script.at(span, message));
        match command {
            Command::Dump(relation) => self.dump(relation),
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
            Command::Help => self.print(HELP),
            Command::Clear | Command::Quit => Ok(()),
            Command::Illustrate(_) => refuse("pigiron does not run ILLUSTRATE yet"),
            Command::Sql(_) => refuse("pigiron does not run HCatalog's `sql` command yet"),
            Command::Kill(_) => refuse("`kill` stops Hadoop jobs, and pigiron starts none"),
        }
    }

    fn print(&mut self, line: &str) -> Result<()> {
        if self.check_only {
            return Ok(());
        }
        let mut out = Lenient(self.out);
        (writeln!(out, "{}", without_secrets(line)).and_then(|()| out.flush()))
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
        let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
        let is_optional = language.is_none() && BUILT_IN_JARS.iter().any(|jar| name.contains(jar));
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
    fn invoke(&mut self, invocation: &Invocation, span: Span) -> Result<()> {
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

    fn explain(&mut self, inspect: &Inspect, span: Span) -> Result<()> {
        if let Some(format) = &inspect.format {
            return Err(Cause::Script.at(span, format!("pigiron's EXPLAIN has no {format} form")));
        }
        let text = match inspect.invocation.script {
            None => self.explained(inspect, span)?,
            Some(_) => self.isolated(|session| {
                let was_checking = std::mem::replace(&mut session.check_only, true);
                let planned = session.invoke(&inspect.invocation, span);
                session.check_only = was_checking;
                planned.and_then(|()| session.explained(inspect, span))
            })?,
        };
        let Some(out) = inspect.out.as_ref().filter(|_| !self.check_only) else {
            return self.print(text.trim_end());
        };
        let path = if Path::new(out).is_dir() { Path::new(out).join("plan.txt") } else { out.into() };
        std::fs::write(&path, &*without_secrets(&text))
            .map_err(|error| Cause::Environment.at(span, format!("cannot write {}: {error}", path.display())))
    }

    /// The plan of the named relation, or else of the pending STOREs, or else of the last relation.
    fn explained(&mut self, inspect: &Inspect, span: Span) -> Result<String> {
        let previous = Relation { operator: Box::new(Operator::Previous), parallel: None, span };
        let outputs = match inspect.relation.as_ref().or(self.pending.is_empty().then_some(&previous)) {
            Some(relation) => {
                let table = self.planner.table(relation, &self.world)?;
                vec![(table.id, table.alias.to_string())]
            }
            None => (self.pending.iter())
                .map(|store| (store.relation, format!("STORE INTO '{}' USING {}", store.path, store.storer)))
                .collect(),
        };
        Ok(pigiron_engine::explain(self.planner.plan(), &outputs, &self.world.properties)?)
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
