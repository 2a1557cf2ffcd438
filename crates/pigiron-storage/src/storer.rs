//! Storers: what every output format gives the engine.
//!
//! Threads write one part file together. Each has a [`PartEncoder`] that does the costly work and
//! yields [`Piece`]s; appending those to the [`PartFile`] is little more than a copy.

use std::fmt::Debug;
use std::sync::Arc;

use arrow::array::ArrayRef;
use parquet::arrow::arrow_writer::ArrowColumnChunk;
use pigiron_values::Settings;

use crate::error::{Result, invalid};
use crate::files::Location;
use crate::orc::Stripe;
use crate::text::Share;

pub type Storer = Arc<dyn StoreFormat>;

pub trait StoreFormat: Debug + Send + Sync {
    /// Creates a part file in `folder`. `stem` is its name without an extension, such as `part-m-00000`.
    fn create(&self, folder: &Location, stem: &str) -> Result<Box<dyn PartFile>>;

    /// Writes the files that describe the output, if the format has any.
    fn write_side_files(&self, _folder: &Location) -> Result<()> {
        Ok(())
    }

    /// Once all rows are written: where values did not survive, and the remedy.
    fn advice(&self) -> Vec<String> {
        Vec::new()
    }

    fn overwrites(&self) -> bool {
        false
    }

    /// Whether the output depends on more than the text that DUMP would print for each field.
    fn needs_schema(&self) -> bool {
        true
    }

    /// For delimited text, which can also be given each row as one finished line.
    fn delimiter(&self) -> Option<u8> {
        None
    }

    /// Whether an encoder should see as many rows as possible: its last piece ends a row group.
    fn prefers_long_runs(&self) -> bool {
        false
    }
}

pub enum Piece {
    Bytes(Vec<u8>),
    /// For a part that is several files.
    Shares(Vec<Share>),
    RowGroup(Vec<ArrowColumnChunk>),
    Stripe(Stripe),
}

pub trait PartEncoder: Send {
    /// Takes rows, and gives a piece when enough have gathered.
    fn encode(&mut self, columns: &[ArrayRef]) -> Result<Option<Piece>>;

    /// The rows that are in no piece yet.
    fn flush(&mut self) -> Result<Option<Piece>>;
}

pub trait PartFile: Send {
    fn encoder(&self, settings: &Settings) -> Box<dyn PartEncoder>;

    /// Takes a piece from one of this file's own encoders.
    fn append(&mut self, piece: Piece) -> Result<()>;

    /// Completes the file and gives its size.
    fn close(&mut self) -> Result<u64>;

    /// How many files the part became.
    fn files(&self) -> usize {
        1
    }
}

impl Piece {
    pub fn bytes(&self) -> usize {
        match self {
            Piece::Bytes(bytes) => bytes.len(),
            Piece::Shares(shares) => shares.iter().map(Share::bytes).sum(),
            Piece::RowGroup(chunks) => chunks.iter().map(|chunk| chunk.close().bytes_written as usize).sum(),
            Piece::Stripe(stripe) => stripe.bytes.len(),
        }
    }
}

pub(crate) fn foreign_piece<T>() -> Result<T> {
    invalid("internal error: a part file was given a piece of another format")
}
