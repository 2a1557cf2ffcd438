//! Grunt: statements from a terminal or a pipe, each run as it arrives.

mod completion;
mod piped;
mod terminal;

pub use piped::run_piped;
pub use terminal::run_terminal;
