//! Everything that is not the script's own output: errors, warnings and the summary, on stderr.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use pigiron_syntax::{Diagnostic, Severity, Sources};
use pigiron_types::without_secrets;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Error,
    Warning,
    #[default]
    Info,
}

#[derive(Clone, Debug, Default)]
pub struct Log {
    /// The least urgent that is shown.
    pub level: Level,
    /// Errors are also appended here.
    pub file: Option<PathBuf>,
}

impl Log {
    pub(crate) fn info(&self, text: &str) {
        self.show(Level::Info, text);
    }

    pub(crate) fn warn(&self, text: &str) {
        self.show(Level::Warning, &format!("warning: {text}"));
    }

    pub(crate) fn warn_at(&self, diagnostic: &Diagnostic, sources: &Sources) {
        self.show(Level::Warning, &diagnostic.render(Severity::Warning, sources, wants_colour()));
    }

    pub(crate) fn error(&self, diagnostic: &Diagnostic, sources: &Sources) {
        self.show(Level::Error, &diagnostic.render(Severity::Error, sources, wants_colour()));
        let Some(path) = &self.file else { return };
        let file = std::fs::File::options().create(true).append(true).open(path);
        let plain = diagnostic.render(Severity::Error, sources, false);
        if let Err(error) = file.and_then(|mut file| writeln!(file, "{plain}")) {
            self.warn(&format!("cannot write the log {}: {error}", path.display()));
        }
    }

    fn show(&self, level: Level, text: &str) {
        if level <= self.level {
            // With stderr gone there is nobody left to tell.
            let _ = std::io::stderr().write_all(format!("{}\n", without_secrets(text)).as_bytes());
        }
    }
}

pub(crate) fn wants_colour() -> bool {
    std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
