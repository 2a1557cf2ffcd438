//! Runs typed Pig plans as DataFusion physical plans, within a memory budget.
//!
//! ```text
//! Plan ─ rewrite ─▶ Plan ─ lower ─▶ stages ─ schedule ─▶ threads
//!
//! a stage:   source ─▶ operator ─▶ … ─▶ sink
//!            a scan, or what an         a shuffle, a collection,
//!            earlier stage kept         or part files
//! ```
//!
//! Lowering is interleaved with running: a join picks its method, and a sort its ranges, from what
//! earlier stages measured.

mod batch;
mod compare;
mod config;
mod culprit;
mod error;
mod eval;
mod illustrate;
mod in_memory;
mod job;
mod keys;
mod lower;
mod operators;
mod output_format;
mod pages;
mod profile;
mod progress;
mod report;
mod run;
mod schedule;
mod sinks;
mod sources;
mod spill;

pub use compare::{Comparison, Likeness, Lines, Side, Unpaired, compare};
pub use error::{Detail, EngineError, Result};
pub use illustrate::{ExampleRow, Illustration, illustrate};
pub use in_memory::InMemory;
pub use job::{Cancel, Surroundings};
pub use pages::start_with_small_pages;
pub use profile::{SkewedKey, StatementProfile};
pub use progress::Progress;
pub use report::{Advice, Findings, Loss, Losses, Written};
pub use run::{BatchReport, Rows, Store, check_output, dump, optimized, rows, store};
