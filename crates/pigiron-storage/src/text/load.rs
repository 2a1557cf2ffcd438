//! PigStorage and TextLoader as loaders.

use std::io::Read;

use pigiron_types::{Content, Field, Properties, Shape, Type};

use super::chunk::TextChunk;

use super::options::{Options, Tag};
use super::records::{CHUNK_BYTES, RecordReader, Terminator};
use super::schema_file;
use crate::codec::Codec;
use crate::error::{AtPath, Result, invalid};
use crate::files::InputFile;
use crate::files::paths::Input;
use crate::loader::{Chunk, ChunkReader, LoadFormat, SchemaParser, Split, USUAL_COMPRESSION, WantedField};

#[derive(Clone, Debug)]
pub struct TextLoader {
    /// `None` where the whole record is one field.
    options: Option<Options>,
    terminator: Terminator,
}

impl TextLoader {
    pub fn delimited(arguments: &[String], properties: &Properties) -> Result<TextLoader> {
        Ok(TextLoader { options: Some(Options::parse(arguments)?), ..TextLoader::lines(&[], properties)? })
    }

    pub fn lines(arguments: &[String], properties: &Properties) -> Result<TextLoader> {
        if !arguments.is_empty() {
            return invalid("TextLoader takes no arguments");
        }
        let custom = properties.get("textinputformat.record.delimiter").filter(|text| !text.is_empty());
        let terminator =
            custom.map_or(Terminator::Line, |text| Terminator::Custom(text.clone().into_bytes()));
        Ok(TextLoader { options: None, terminator })
    }
}

impl LoadFormat for TextLoader {
    fn shape(&self, input: Input, _: SchemaParser) -> Result<Shape> {
        let unknown = Ok(Shape::Ragged(Content::Raw));
        let Some(options) = self.options.as_ref().filter(|options| options.schema_file != Some(false)) else {
            return unknown;
        };
        let Some(saved) = schema_file::find(input)? else {
            if options.schema_file == Some(true) {
                return invalid(format!(
                    "-schema needs a {} file beside {}, and there is none",
                    schema_file::NAME,
                    input.location
                ));
            }
            return unknown;
        };
        let tag = options.tag.map(|tag| match tag {
            Tag::FileName => Field::new("INPUT_FILE_NAME", Type::CharArray),
            Tag::Path => Field::new("INPUT_FILE_PATH", Type::CharArray),
        });
        Ok(Shape::of(tag.into_iter().chain(saved)))
    }

    /// A custom terminator can overlap itself, so only reading from the start finds its records.
    fn can_split(&self, file: &InputFile) -> Result<bool> {
        Ok(Codec::of_input(&file.path)?.is_none() && self.terminator == Terminator::Line)
    }

    fn expanded_size(&self, file: &InputFile) -> u64 {
        file.size * if matches!(Codec::of_input(&file.path), Ok(None)) { 1 } else { USUAL_COMPRESSION }
    }

    fn open(&self, split: &Split, source: &Shape, _: &[WantedField]) -> Result<Box<dyn ChunkReader>> {
        let path = split.path();
        let records = RecordReader::open(split, Codec::of_input(path)?, self.terminator.clone())?;
        let tag = self.options.as_ref().and_then(|options| options.tag).map(|tag| match tag {
            Tag::FileName => path.name().as_bytes().to_vec(),
            Tag::Path => path.uri().into_bytes(),
        });
        let delimiter = self.options.as_ref().map(|options| options.delimiter);
        let chunk = TextChunk { tag, ..TextChunk::new(delimiter, source.clone()) };
        Ok(Box::new(TextReader {
            path: path.to_string(),
            records,
            terminator: self.terminator.clone(),
            chunk,
        }))
    }
}

/// Reads a program's output as PigStorage reads a file.
pub fn delimited_lines(output: impl Read + Send + 'static, delimiter: u8) -> Box<dyn ChunkReader> {
    Box::new(TextReader {
        path: "its output".into(),
        records: RecordReader::new(Box::new(output), Terminator::Line, CHUNK_BYTES, false),
        terminator: Terminator::Line,
        chunk: TextChunk::new(Some(delimiter), Shape::Ragged(Content::Raw)),
    })
}

struct TextReader {
    path: String,
    records: RecordReader,
    terminator: Terminator,
    chunk: TextChunk,
}

impl ChunkReader for TextReader {
    fn next_chunk(&mut self) -> Result<Option<&dyn Chunk>> {
        let chunk = &mut self.chunk;
        let Some(records) =
            self.records.next(std::mem::take(&mut chunk.records)).cannot("read", &self.path)?
        else {
            return Ok(None);
        };
        chunk.index.build(&records, chunk.delimiter, &self.terminator, chunk.level);
        chunk.records = records;
        chunk.is_utf8.take();
        Ok(Some(chunk))
    }
}
