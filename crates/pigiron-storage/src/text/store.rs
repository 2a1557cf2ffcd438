//! PigStorage as a storer.

use arrow::array::ArrayRef;
use pigiron_types::Shape;
use pigiron_values::{RowWriter, Settings};

use super::options::Options;
use super::schema_file;
use crate::codec::Codec;
use crate::error::{AtPath, Result};
use crate::files::{FileWriter, Location};
use crate::formats::Target;
use crate::storer::{PartEncoder, PartFile, Piece, StoreFormat, foreign_piece};

/// Plain text goes to the file while it is still in the cache.
const PLAIN_PIECE: usize = 256 << 10;

/// Each piece is a stream of its own, and short streams compress badly.
const COMPRESSED_PIECE: usize = 4 << 20;

#[derive(Clone, Debug)]
pub struct TextStorer {
    options: Options,
    codec: Option<Codec>,
    shape: Shape,
}

impl TextStorer {
    pub fn new(arguments: &[String], to: Target) -> Result<TextStorer> {
        let (options, codec) = (Options::parse(arguments)?, Codec::of_output(to.output, to.properties)?);
        Ok(TextStorer { options, codec, shape: to.shape.clone() })
    }
}

impl StoreFormat for TextStorer {
    fn overwrites(&self) -> bool {
        self.options.overwrite
    }

    fn needs_schema(&self) -> bool {
        self.options.schema_file == Some(true)
    }

    fn delimiter(&self) -> Option<u8> {
        Some(self.options.delimiter)
    }

    fn create(&self, folder: &Location, stem: &str) -> Result<Box<dyn PartFile>> {
        let file = folder.join(format!("{stem}{}", self.codec.map_or("", Codec::extension))).create()?;
        Ok(Box::new(TextFile { storer: self.clone(), file }))
    }

    fn write_side_files(&self, folder: &Location) -> Result<()> {
        match self.shape.fields() {
            Some(fields) if self.needs_schema() => schema_file::write(folder, fields, self.options.delimiter),
            _ => Ok(()),
        }
    }
}

struct TextFile {
    storer: TextStorer,
    file: FileWriter,
}

impl PartFile for TextFile {
    fn encoder(&self, _: &Settings) -> Box<dyn PartEncoder> {
        let TextStorer { options, codec, shape } = &self.storer;
        let (writer, ragged) = (RowWriter::store(options.delimiter), shape.fields().is_none());
        Box::new(TextEncoder {
            writer,
            ragged,
            codec: *codec,
            path: self.file.location().clone(),
            text: Vec::new(),
        })
    }

    fn append(&mut self, piece: Piece) -> Result<()> {
        let Piece::Bytes(bytes) = piece else { return foreign_piece() };
        self.file.append(&bytes)
    }

    fn close(&mut self) -> Result<u64> {
        // A file of no bytes is not a valid compressed stream.
        if let (0, Some(codec)) = (self.file.size(), self.storer.codec) {
            self.file.append(&codec.compress(&[]).cannot("write", self.file.location())?)?;
        }
        self.file.finish()
    }
}

struct TextEncoder {
    writer: RowWriter,
    ragged: bool,
    codec: Option<Codec>,
    path: Location,
    text: Vec<u8>,
}

impl PartEncoder for TextEncoder {
    fn encode(&mut self, columns: &[ArrayRef]) -> Result<Option<Piece>> {
        self.writer.write(columns, self.ragged, &mut self.text)?;
        let enough = if self.codec.is_some() { COMPRESSED_PIECE } else { PLAIN_PIECE };
        if self.text.len() < enough {
            return Ok(None);
        }
        let (capacity, piece) = (self.text.capacity(), self.flush());
        self.text.reserve(capacity.min(2 * enough));
        piece
    }

    fn flush(&mut self) -> Result<Option<Piece>> {
        let text = std::mem::take(&mut self.text);
        Ok(match self.codec {
            _ if text.is_empty() => None,
            Some(codec) => Some(Piece::Bytes(codec.compress(&text).cannot("write", &self.path)?)),
            None => Some(Piece::Bytes(text)),
        })
    }
}
