//! Files, wherever they are. Formats and commands see a [`Location`], and never which system holds it.

mod commit;
mod copies;
mod glob;
mod input;
mod local;
mod location;
pub(crate) mod overlap;
pub mod paths;
mod reader;
mod remote;
mod system;
mod tree;
mod writer;

pub use commit::{Scratch, Staging, StagingArea};
pub use copies::LocalCopies;
pub use input::{Input, InputFile, Prefetcher};
pub use location::{Entry, Location};
pub use paths::Base;
pub use reader::{FileReader, OpenFile};
pub use remote::SETTING_PREFIXES;
pub use system::{Access, Status};
pub use writer::FileWriter;
