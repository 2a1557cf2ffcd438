//! A part file that is a header and then rows, with nothing at its end.

use std::io;

use arrow::array::ArrayRef;
use pigiron_values::{Reader, Settings};

use crate::error::{AtPath, Result};
use crate::files::{FileWriter, Location};
use crate::storer::{PartEncoder, PartFile, Piece, foreign_piece};

const PIECE_BYTES: usize = 256 << 10;

pub trait RowEncoder: Clone + Send + 'static {
    fn encode(&mut self, columns: &[Reader], row: usize, out: &mut Vec<u8>) -> io::Result<()>;

    /// Adds the rows that it has held back.
    fn flush(&mut self, _out: &mut Vec<u8>) -> io::Result<()> {
        Ok(())
    }
}

pub fn create(path: &Location, header: &[u8], rows: impl RowEncoder) -> Result<Box<dyn PartFile>> {
    let mut file = path.create()?;
    file.append(header)?;
    Ok(Box::new(RowFile { file, rows }))
}

struct RowFile<E> {
    file: FileWriter,
    rows: E,
}

impl<E: RowEncoder> PartFile for RowFile<E> {
    fn encoder(&self, _: &Settings) -> Box<dyn PartEncoder> {
        Box::new(Encoder {
            rows: self.rows.clone(),
            name: self.file.location().name().into(),
            out: Vec::new(),
        })
    }

    fn append(&mut self, piece: Piece) -> Result<()> {
        let Piece::Bytes(bytes) = piece else { return foreign_piece() };
        self.file.append(&bytes)
    }

    fn close(&mut self) -> Result<u64> {
        self.file.finish()
    }
}

struct Encoder<E> {
    rows: E,
    /// Without the folder, which is not yet the one that the user knows.
    name: String,
    out: Vec<u8>,
}

impl<E: RowEncoder> PartEncoder for Encoder<E> {
    fn encode(&mut self, columns: &[ArrayRef]) -> Result<Option<Piece>> {
        let readers = Reader::all(columns)?;
        for row in 0..columns.first().map_or(0, |column| column.len()) {
            self.rows.encode(&readers, row, &mut self.out).cannot("write", &self.name)?;
        }
        Ok((self.out.len() >= PIECE_BYTES).then(|| Piece::Bytes(std::mem::take(&mut self.out))))
    }

    fn flush(&mut self) -> Result<Option<Piece>> {
        self.rows.flush(&mut self.out).cannot("write", &self.name)?;
        Ok((!self.out.is_empty()).then(|| Piece::Bytes(std::mem::take(&mut self.out))))
    }
}
