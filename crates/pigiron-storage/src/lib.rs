//! File systems, formats and the output commit.
//!
//! ```text
//! location ─ paths ─▶ files ─ Loader ─▶ splits ─▶ chunks ─▶ the columns that a job asks for
//! columns ─ Storer ─▶ pieces, in parallel ─▶ part files in a Staging folder ─ commit ─▶ output
//! ```

mod avro;
mod bin_storage;
mod binary;
mod codec;
mod error;
mod files;
mod formats;
mod loader;
mod orc;
mod parquet;
mod sequence_file;
mod storer;
mod text;

pub use binary::filter::{Filter, keeps_order, widened};
pub use codec::Codec;
pub use error::{Result, StorageError};
pub use files::{
    Access, Base, Entry, FileReader, FileWriter, Input, InputFile, LocalCopies, Location, OpenFile,
    Prefetcher, SETTING_PREFIXES, Scratch, Staging, StagingArea, Status, paths,
};
pub use formats::{Target, check_built_in, format_names, loader, loader_of, storer};
pub use loader::{Chunk, ChunkReader, Flaw, LoadFormat, Loader, Scan, SchemaParser, Split, WantedField};
pub use storer::{PartEncoder, PartFile, Piece, StoreFormat, Storer};
pub use text::{delimited_lines, parse_delimiter};
