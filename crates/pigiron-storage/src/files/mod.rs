//! Files, wherever they are. Formats and commands see a [`Location`], and never which system holds it.

mod commit;
mod glob;
mod local;
mod location;
pub mod paths;
mod reader;
mod system;
mod writer;

pub use commit::{Staging, StagingArea};
pub use location::{Entry, InputFile, Location};
pub use reader::{FileReader, OpenFile};
pub use system::Status;
pub use writer::FileWriter;
