//! OrcStorage.
//!
//! Of `orc-rust` only the definitions of ORC's messages are used. Its writer has no nested types, and its
//! reader panics on damaged files and sets aside whatever memory they ask for.

mod decode;
mod encode;
mod load;
mod runs;
mod runs_writer;
mod statistics;
mod store;
mod stream;
mod tail;
mod time;

pub use load::OrcLoader;
pub use store::{OrcStorer, Stripe};

const MAGIC: &str = "ORC";
