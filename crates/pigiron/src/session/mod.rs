//! A session: what lasts from one statement to the next.
//!
//! ```text
//! Reader ─ statement ─▶ Restrictions ─▶ Planner ─▶ pending STOREs ─ a barrier ─▶ the engine
//! ```
//!
//! As in Pig, a STORE only joins the pending batch. The batch runs at the end, or earlier at a
//! barrier: `exec`, DUMP, or a command that touches files. An error in the script drops it.

mod batch;
mod commands;
mod embedded;
mod help;
mod inspect;
mod interactive;
mod jobs;
mod resolver;
mod restrictions;
mod summary;
mod world;

use std::io::Write;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use pigiron_engine::{Cancel, Store};
use pigiron_plan::Planner;
use pigiron_syntax::ast::{Command, Statement, StatementKind};
use pigiron_syntax::{Diagnostic, File, Reader, Severity, Span};
use pigiron_types::Properties;

use crate::Log;
use crate::failure::{Cause, Failure, Result};
use crate::report::Report;
pub(crate) use commands::is_built_in_jar;
pub use interactive::Names;
pub(crate) use resolver::stream_delimiter;
use summary::Summary;
use world::World;
pub(crate) use world::{READ_LIMIT, default_storage, read_file, starting_folder};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// A blacklist or whitelist among them holds whatever a script sets.
    pub properties: Properties,
    /// Plan every statement, but run and print nothing.
    pub check_only: bool,
    pub log: Log,
    pub interrupt: Interrupt,
    /// Whether long jobs draw a bar on stderr.
    pub shows_progress: bool,
}

/// For stopping a session from another thread or a signal handler.
#[derive(Clone, Debug)]
pub struct Interrupt {
    pub cancel: Cancel,
    /// True while no job runs, so that ending the process would leave nothing half written.
    pub idle: Arc<AtomicBool>,
}

impl Default for Interrupt {
    fn default() -> Interrupt {
        Interrupt { cancel: Cancel::default(), idle: Arc::new(AtomicBool::new(true)) }
    }
}

impl Interrupt {
    pub(crate) fn during<T>(&self, job: impl FnOnce() -> T) -> T {
        let was_idle = self.idle.swap(false, Ordering::SeqCst);
        let result = job();
        self.idle.store(was_idle, Ordering::SeqCst);
        result
    }

    fn check(&self) -> Result<()> {
        if self.cancel.is_cancelled() { Err(Cause::Script.general("interrupted")) } else { Ok(()) }
    }
}

pub struct Session<'a> {
    reader: Reader,
    world: World,
    planner: Planner,
    pending: Vec<Store>,
    check_only: bool,
    /// How many scripts are running one another.
    depth: usize,
    history: Vec<Span>,
    has_quit: bool,
    summary: Summary,
    report: Option<Report>,
    shows_progress: bool,
    out: &'a mut dyn Write,
    log: Log,
    interrupt: Interrupt,
}

impl<'a> Session<'a> {
    /// What Pig would print goes to `out`. Paths start from the process's working folder.
    pub fn new(settings: Settings, out: &'a mut dyn Write) -> Result<Session<'a>> {
        Ok(Session {
            reader: Reader::default(),
            world: World::new(settings.properties, &settings.interrupt.cancel)
                .map_err(|why| Cause::Environment.general(why))?,
            planner: Planner::default(),
            pending: Vec::new(),
            check_only: settings.check_only,
            depth: 0,
            history: Vec::new(),
            has_quit: false,
            summary: Summary::default(),
            report: None,
            shows_progress: settings.shows_progress,
            out,
            log: settings.log,
            interrupt: settings.interrupt,
        })
    }

    /// A script or another text file, by its path or URI.
    pub fn read(&self, path: &Path) -> Result<File> {
        read_file(path, &self.world.properties).map_err(|why| Cause::Environment.general(why))
    }

    /// Takes parameters from files, and then from `name=value` texts, which so override them.
    pub fn assign(&mut self, files: &[String], parameters: &[String]) -> Result<()> {
        let read =
            |path: &String| read_file(path.as_ref(), &self.world.properties).map_err(Diagnostic::general);
        let files: Vec<_> = files.iter().map(read).collect();
        files
            .into_iter()
            .chain(parameters.iter().map(|text| Ok(File::new("-param", text.as_str()))))
            .try_for_each(|file| self.reader.assign(&file?, &mut self.world))
            .map_err(|diagnostic| Cause::Environment.because(diagnostic))
    }

    /// The script with its parameters filled in, and also its macro calls if it has any.
    pub fn preprocess(&mut self, file: &File) -> Result<(String, Result<Option<String>>)> {
        let mut script = self.open(file)?;
        let substituted = self.reader.sources.text(script.substituted).to_owned();
        Ok((substituted, self.reader.expanded(&mut script, &mut self.world).map_err(Into::into)))
    }

    /// Runs a script's statements. Its last STOREs wait for [`Session::finish`] or another barrier.
    pub fn run(&mut self, file: &File) -> Result<()> {
        let result = self.statements(file);
        if result.is_err() {
            self.pending.clear();
        }
        result
    }

    /// Runs the script that comes before all others. A blacklist or whitelist that it sets holds for them.
    pub fn start_up(&mut self, file: &File) -> Result<()> {
        self.run(file)?;
        self.world.restrictions.end_start_up();
        self.has_quit = false;
        Ok(())
    }

    /// Runs the pending STOREs. It fails if any STORE of the session has.
    pub fn finish(&mut self) -> Result<()> {
        self.run_pending()?;
        self.warn_of_unused_errors();
        self.summary.outcome()
    }

    /// Logs the summary, and the failure if the session ended in one.
    pub fn close(&mut self, result: Result<()>) -> std::result::Result<(), Cause> {
        self.summary.write(&self.log, &self.world.hosts.take_remarks());
        result.map_err(|failure| self.log_failure(&failure))
    }

    /// From here on, jobs measure what each statement costs and add it to the report.
    pub fn start_report(&mut self, report: Report) {
        self.report = Some(report);
    }

    pub fn take_report(&mut self) -> Option<Report> {
        self.report.take()
    }

    fn log_failure(&mut self, Failure { cause, diagnostic }: &Failure) -> Cause {
        self.log.error(diagnostic, &self.reader.sources);
        self.report
            .iter_mut()
            .for_each(|report| report.fail(diagnostic.render(Severity::Error, &self.reader.sources, false)));
        *cause
    }

    fn open(&mut self, file: &File) -> Result<pigiron_syntax::Script> {
        self.reader.open(file, &mut self.world).map_err(|diagnostic| Cause::Environment.because(diagnostic))
    }

    fn statements(&mut self, file: &File) -> Result<()> {
        let mut script = self.open(file)?;
        while let Some(statement) = self.reader.next(&mut script, &mut self.world)? {
            self.interrupt.check()?;
            if let StatementKind::Command(Command::Quit) = statement.kind {
                self.has_quit = self.depth == 0;
                break;
            }
            self.execute(&statement)?;
        }
        Ok(())
    }

    fn execute(&mut self, statement: &Statement) -> Result<()> {
        self.world.restrictions.check(statement)?;
        if statement.relation().is_some_and(|relation| self.needs_pending_output(relation)) {
            self.run_pending()?;
        }
        match &statement.kind {
            StatementKind::Store(store) => self.store(store, statement.span)?,
            StatementKind::Command(command) => return self.command(command, statement.span),
            definition => self.planner.define(definition, &self.world)?,
        }
        self.history.push(statement.span);
        Ok(())
    }

    fn warn_of_unused_errors(&mut self) {
        for mut diagnostic in self.planner.take_unreported() {
            diagnostic.message.push_str(" (no output needs this statement, so it was skipped)");
            self.log.warn_at(&diagnostic, &self.reader.sources);
        }
    }
}
