//! Pig's function library as kernels over Arrow arrays.
//!
//! ```text
//! library/* ─ declare ─▶ catalog ─ bind ─▶ Binding ─ kernel ──────▶ Kernel       a batch of rows
//!                           │                      └ accumulator ─▶ Accumulator  groups, without bags
//!                           └ reference ─▶ docs/functions.md
//! ```
//!
//! A function is one declaration: its names, a line of documentation, an example, and a kernel
//! for each signature.

mod accumulators;
mod bind;
mod call;
mod catalog;
mod kernel;
mod library;
mod reference;
mod rows;
mod signature;
mod xpath;

pub use accumulators::Accumulator;
pub use bind::{bind, is_known};
pub use kernel::{Kernel, KernelArg, accumulator, kernel};
pub use reference::{Example, examples, help, names, reference};
