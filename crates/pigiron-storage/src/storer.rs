//! Storers: what every output format gives the engine.
//!
//! Threads write one part file together. Each has a [`PartEncoder`] that does the costly work and
//! yields [`Piece`]s; appending those to the [`PartFile`] is little more than a copy.

use std::path::Path;

use arrow::array::ArrayRef;
use parquet::arrow::arrow_writer::ArrowColumnChunk;
use pigiron_types::{FunctionRef, Properties, Shape};
use pigiron_values::Settings;

use crate::error::{Result, invalid};
use crate::loader::Format;
use crate::parquet::ParquetStorer;
use crate::text::TextStorer;

#[derive(Clone, Debug)]
pub enum Storer {
    Text(TextStorer),
    Parquet(ParquetStorer),
}

pub enum Piece {
    Bytes(Vec<u8>),
    RowGroup(Vec<ArrowColumnChunk>),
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
}

impl Piece {
    pub fn bytes(&self) -> usize {
        match self {
            Piece::Bytes(bytes) => bytes.len(),
            Piece::RowGroup(chunks) => chunks.iter().map(|chunk| chunk.close().bytes_written as usize).sum(),
        }
    }
}

impl Storer {
    /// A storer of rows of `shape` into the folder `output`.
    pub fn new(
        function: &FunctionRef,
        shape: &Shape,
        output: &Path,
        properties: &Properties,
    ) -> Result<Storer> {
        match Format::named(&function.name)? {
            Format::PigStorage => {
                TextStorer::new(&function.options, shape, output, properties).map(Storer::Text)
            }
            Format::ParquetStorer => {
                ParquetStorer::new(&function.options, shape, properties).map(Storer::Parquet)
            }
            Format::TextLoader => invalid("TextLoader only loads; store with PigStorage"),
            Format::ParquetLoader => invalid("ParquetLoader only loads; store with ParquetStorer"),
        }
    }

    pub fn overwrites(&self) -> bool {
        matches!(self, Storer::Text(text) if text.overwrites())
    }

    /// For delimited text, which can also be given each row as one finished line.
    pub fn delimiter(&self) -> Option<u8> {
        match self {
            Storer::Text(text) => Some(text.delimiter()),
            Storer::Parquet(_) => None,
        }
    }

    /// Whether an encoder should see as many rows as possible: its last piece ends a row group.
    pub fn prefers_long_runs(&self) -> bool {
        matches!(self, Storer::Parquet(_))
    }

    /// Creates a part file in `folder`. `stem` is its name without an extension, such as `part-m-00000`.
    pub fn create(&self, folder: &Path, stem: &str) -> Result<Box<dyn PartFile>> {
        match self {
            Storer::Text(text) => text.create(folder, stem),
            Storer::Parquet(parquet) => parquet.create(folder, stem),
        }
    }

    pub(crate) fn foreign_piece<T>() -> Result<T> {
        invalid("internal error: a part file was given a piece of another format")
    }

    /// Writes the files that describe the output, if the format has any.
    pub fn write_side_files(&self, folder: &Path) -> Result<()> {
        match self {
            Storer::Text(text) => text.write_side_files(folder),
            Storer::Parquet(_) => Ok(()),
        }
    }
}
