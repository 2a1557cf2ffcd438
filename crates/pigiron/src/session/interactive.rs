//! A session that takes its statements one at a time, from a terminal or a pipe, and outlives their mistakes.

use pigiron_syntax::File;
use pigiron_types::{Properties, Shape};

use super::Session;
use crate::failure::Cause;

/// What a shell can complete, besides keywords and built-in functions.
#[derive(Default)]
pub struct Names {
    pub aliases: Vec<(String, Option<Shape>)>,
    pub defined: Vec<String>,
    pub folder: String,
    pub properties: Properties,
}

impl Session<'_> {
    /// Runs statements at once, STOREs too, and logs what came of them. One that fails changes no alias.
    pub fn enter(&mut self, statements: &File) -> Result<(), Cause> {
        self.planner.is_strict = true;
        self.interrupt.cancel.reset();
        let outcome =
            self.interrupt.clone().during(|| self.run(statements).and_then(|()| self.run_pending()));
        let summary = std::mem::take(&mut self.summary);
        summary.write(&self.log, &self.world.hosts.take_remarks());
        let outcome = outcome.map_err(|failure| self.log_failure(&failure));
        // Each failed STORE has had its error.
        outcome.and(summary.outcome().map_err(|failure| failure.cause))
    }

    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    pub fn stops_on_failure(&self) -> bool {
        self.world.is_on("stop.on.failure", false)
    }

    pub fn names(&self) -> Names {
        let with_shape = |alias: &str| (alias.to_owned(), self.planner.shape_of(alias).cloned());
        let written =
            self.planner.aliases().into_iter().filter(|alias| alias.starts_with(char::is_alphabetic));
        Names {
            aliases: written.map(with_shape).collect(),
            defined: self.planner.defined().map(str::to_owned).collect(),
            folder: self.world.folder.to_string(),
            properties: self.world.properties.clone(),
        }
    }
}
