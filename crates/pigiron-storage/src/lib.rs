//! File systems, formats and the output commit.
//!
//! ```text
//! location ─ paths ─▶ files ─ Loader ─▶ splits ─▶ chunks ─▶ the columns that a job asks for
//! columns ─ Storer ─▶ pieces, in parallel ─▶ part files in a Staging folder ─ commit ─▶ output
//! ```

mod codec;
mod commit;
mod error;
mod glob;
mod loader;
mod parquet;
pub mod paths;
mod storer;
mod text;

pub use codec::Codec;
pub use commit::{Staging, StagingArea};
pub use error::{Result, StorageError};
pub use loader::{Chunk, ChunkReader, Loader, SchemaParser, Split, WantedField, check_built_in};
pub use storer::{PartEncoder, PartFile, Piece, Storer};
pub use text::{delimited_lines, parse_delimiter};
