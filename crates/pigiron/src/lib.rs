//! Apache Pig, rebuilt in Rust: a [`Session`] runs scripts, and [`cli`] is the command line around one.
//!
//! ```
//! use pigiron::{File, Session, Settings};
//!
//! let mut printed = Vec::new();
//! let mut session = Session::new(Settings::default(), &mut printed)?;
//! session.run(&File::new("example.pig", "a = LOAD 'in' AS (n:int); DESCRIBE a;"))?;
//! session.finish()?;
//! assert_eq!(printed, b"a: {n: int}\n");
//! # Ok::<(), pigiron::Failure>(())
//! ```
//!
//! A thread needs [`STACK_BYTES`] of stack to be safe from the most deeply nested script allowed.

mod audit;
pub mod cli;
mod diff;
mod failure;
mod files;
mod hadoop_settings;
mod log;
mod progress;
mod properties;
mod report;
mod session;
mod shell;
mod table;
mod words;

pub use failure::{Cause, Failure};
pub use log::{Level, Log};
pub use pigiron_syntax::File;
pub use pigiron_syntax::limits::STACK_BYTES;
pub use report::Report;
pub use session::{Interrupt, Names, Session, Settings};
