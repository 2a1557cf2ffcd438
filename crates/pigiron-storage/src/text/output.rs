//! Part files of lines, plain or compressed: what every text storer shares.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use arrow::array::ArrayRef;
use pigiron_types::Field;
use pigiron_values::{Cell, Reader, Settings};

use crate::codec::Codec;
use crate::error::{AtPath, Result};
use crate::files::{FileWriter, Location};
use crate::storer::{PartEncoder, PartFile, Piece, foreign_piece};

/// Plain text goes to the file while it is still in the cache.
const PLAIN_PIECE: usize = 256 << 10;

/// Each piece is a stream of its own, and short streams compress badly.
pub const COMPRESSED_PIECE: usize = 4 << 20;

pub trait LineFormat: Clone + Send + 'static {
    /// Appends a line for each row.
    fn write(&self, columns: &[ArrayRef], out: &mut Vec<u8>) -> Result<()>;

    /// What goes before the first row of each file that has one.
    fn header(&self) -> Option<Vec<u8>> {
        None
    }

    fn create_part(&self, folder: &Location, stem: &str, codec: Option<Codec>) -> Result<Box<dyn PartFile>> {
        let file = folder.join(format!("{stem}{}", codec.map_or("", Codec::extension))).create()?;
        Ok(Box::new(TextFile { format: self.clone(), codec, file }))
    }
}

struct TextFile<F> {
    format: F,
    codec: Option<Codec>,
    file: FileWriter,
}

impl<F: LineFormat> PartFile for TextFile<F> {
    fn encoder(&self, _: &Settings) -> Box<dyn PartEncoder> {
        let (format, path) = (self.format.clone(), self.file.location().clone());
        Box::new(TextEncoder { format, codec: self.codec, path, text: Vec::new() })
    }

    fn append(&mut self, piece: Piece) -> Result<()> {
        let Piece::Bytes(bytes) = piece else { return foreign_piece() };
        if let Some(header) = (self.file.size() == 0).then(|| self.format.header()).flatten() {
            self.file.append(&compressed(header, self.codec, self.file.location())?)?;
        }
        self.file.append(&bytes)
    }

    fn close(&mut self) -> Result<u64> {
        // A file of no bytes is not a valid compressed stream.
        if self.file.size() == 0 && self.codec.is_some() {
            self.file.append(&compressed(Vec::new(), self.codec, self.file.location())?)?;
        }
        self.file.finish()
    }
}

struct TextEncoder<F> {
    format: F,
    codec: Option<Codec>,
    path: Location,
    text: Vec<u8>,
}

impl<F: LineFormat> PartEncoder for TextEncoder<F> {
    fn encode(&mut self, columns: &[ArrayRef]) -> Result<Option<Piece>> {
        self.format.write(columns, &mut self.text)?;
        let enough = if self.codec.is_some() { COMPRESSED_PIECE } else { PLAIN_PIECE };
        if self.text.len() < enough {
            return Ok(None);
        }
        let (capacity, piece) = (self.text.capacity(), self.flush());
        self.text.reserve(capacity.min(2 * enough));
        piece
    }

    fn flush(&mut self) -> Result<Option<Piece>> {
        let text = Some(std::mem::take(&mut self.text)).filter(|text| !text.is_empty());
        text.map(|text| compressed(text, self.codec, &self.path).map(Piece::Bytes)).transpose()
    }
}

pub fn compressed(text: Vec<u8>, codec: Option<Codec>, path: &Location) -> Result<Vec<u8>> {
    match codec {
        Some(codec) => codec.compress(&text).cannot("write", path),
        None => Ok(text),
    }
}

/// A row's values. Without a schema each column is a tuple of some of them.
#[inline]
pub fn values_of<'a>(columns: &'a [Reader], is_ragged: bool, row: usize) -> impl Iterator<Item = Cell<'a>> {
    columns.iter().flat_map(move |column| {
        let (own, members) = match column.cell(row) {
            Cell::Tuple(members) if is_ragged => (None, members),
            value => (Some(value), Cell::Null.items()),
        };
        own.into_iter().chain(members)
    })
}

/// The fields' names, and for those without one `val_0`, `bag_0` and so on.
pub fn names(fields: &[Field]) -> Vec<String> {
    let mut counts = HashMap::new();
    let name = |field: &Field| {
        let invented = || {
            let stem = if field.ty.is_complex() { field.ty.keyword() } else { "val" };
            format!("{stem}_{}", counts.entry(stem).and_modify(|count| *count += 1).or_insert(0))
        };
        field.name.as_deref().map_or_else(invented, str::to_owned)
    };
    fields.iter().map(name).collect()
}

/// How many values an output has lost or spoilt in one way. Its clones count together.
#[derive(Clone, Debug, Default)]
pub struct Losses(Arc<AtomicU64>);

impl Losses {
    pub fn add_one(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    /// `what` follows "3 values".
    pub fn advice(&self, what: &str) -> Option<String> {
        let count = self.0.load(Ordering::Relaxed);
        (count > 0).then(|| format!("it has {count} value{} {what}", if count == 1 { "" } else { "s" }))
    }
}
