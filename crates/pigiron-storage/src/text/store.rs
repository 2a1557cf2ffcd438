//! PigStorage as a storer.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use arrow::array::ArrayRef;
use pigiron_types::{Properties, Shape};
use pigiron_values::{RowWriter, Settings};

use super::options::Options;
use super::schema_file;
use crate::codec::Codec;
use crate::error::{AtPath, Result};
use crate::storer::{PartEncoder, PartFile, Piece, Storer};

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
    pub fn new(
        arguments: &[String],
        shape: &Shape,
        output: &Path,
        properties: &Properties,
    ) -> Result<TextStorer> {
        let (options, codec) = (Options::parse(arguments)?, Codec::of_output(output, properties)?);
        Ok(TextStorer { options, codec, shape: shape.clone() })
    }

    pub fn overwrites(&self) -> bool {
        self.options.overwrite
    }

    pub fn delimiter(&self) -> u8 {
        self.options.delimiter
    }

    pub fn create(&self, folder: &Path, stem: &str) -> Result<Box<dyn PartFile>> {
        let path = folder.join(format!("{stem}{}", self.codec.map_or("", Codec::extension)));
        File::create_new(&path).cannot("create", &path)?;
        Ok(Box::new(TextFile { storer: self.clone(), path, size: 0 }))
    }

    pub fn write_side_files(&self, folder: &Path) -> Result<()> {
        match self.shape.fields() {
            Some(fields) if self.options.schema_file == Some(true) => {
                schema_file::write(folder, fields, self.options.delimiter)
            }
            _ => Ok(()),
        }
    }
}

struct TextFile {
    storer: TextStorer,
    path: PathBuf,

    size: u64,
}

impl PartFile for TextFile {
    fn encoder(&self, _: &Settings) -> Box<dyn PartEncoder> {
        let TextStorer { options, codec, shape } = &self.storer;
        let (writer, ragged) = (RowWriter::store(options.delimiter), shape.fields().is_none());
        Box::new(TextEncoder { writer, ragged, codec: *codec, path: self.path.clone(), text: Vec::new() })
    }

    fn append(&mut self, piece: Piece) -> Result<()> {
        let Piece::Bytes(bytes) = piece else { return Storer::foreign_piece() };
        self.size += bytes.len() as u64;
        // Opened for each piece: a batch may have more outputs than a process may have open files.
        File::options()
            .append(true)
            .open(&self.path)
            .and_then(|mut file| file.write_all(&bytes))
            .cannot("write", &self.path)
    }

    fn close(&mut self) -> Result<u64> {
        // A file of no bytes is not a valid compressed stream.
        if let (0, Some(codec)) = (self.size, self.storer.codec) {
            self.append(Piece::Bytes(codec.compress(&[]).cannot("write", &self.path)?))?;
        }
        Ok(self.size)
    }
}

struct TextEncoder {
    writer: RowWriter,
    ragged: bool,
    codec: Option<Codec>,
    path: PathBuf,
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
