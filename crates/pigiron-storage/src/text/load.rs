//! PigStorage and TextLoader as loaders.

use std::io::Read;

use pigiron_types::{Content, Field, Properties, Shape, Type};

use super::chunk::TextChunk;
use super::input::{TextFormat, TextInput};
use super::lines::Lines;
use super::options::{Options, Tag};
use super::records::{CHUNK_BYTES, RecordReader};
use super::schema_file;
use super::terminator::Terminator;
use crate::error::{Result, invalid};
use crate::files::Input;
use crate::loader::{ChunkReader, SchemaParser, Split, WantedField};

#[derive(Debug)]
pub struct TextLoader {
    /// `None` where the whole record is one field.
    options: Option<Options>,
    input: TextInput,
}

impl TextLoader {
    pub fn delimited(arguments: &[String], properties: &Properties) -> Result<TextLoader> {
        Ok(TextLoader { options: Some(Options::parse(arguments)?), ..TextLoader::lines(&[], properties)? })
    }

    pub fn lines(arguments: &[String], properties: &Properties) -> Result<TextLoader> {
        if !arguments.is_empty() {
            return invalid("TextLoader takes no arguments");
        }
        Ok(TextLoader { options: None, input: TextInput::new(Terminator::of_lines(properties)) })
    }
}

impl TextFormat for TextLoader {
    fn input(&self) -> &TextInput {
        &self.input
    }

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

    fn open(&self, split: &Split, source: &Shape, wanted: &[WantedField]) -> Result<Box<dyn ChunkReader>> {
        let tag = self.options.as_ref().and_then(|options| options.tag).map(|tag| match tag {
            Tag::FileName => split.path().name().as_bytes().to_vec(),
            Tag::Path => split.path().uri().into_bytes(),
        });
        let delimiter = self.options.as_ref().map(|options| options.delimiter);
        let notes_empty_lines =
            delimiter.is_some() && wanted.iter().any(|it| it.field > usize::from(tag.is_some()));
        Ok(Box::new(TextChunk {
            lines: self.input.lines(split)?,
            delimiter,
            tag,
            source: source.clone(),
            notes_empty_lines,
        }))
    }
}

/// Reads a program's output as PigStorage reads a file.
pub fn delimited_lines(output: impl Read + Send + 'static, delimiter: u8) -> Box<dyn ChunkReader> {
    let records = RecordReader::new(Box::new(output), Terminator::Line, CHUNK_BYTES);
    Box::new(TextChunk {
        lines: Lines::new("its output".into(), records),
        delimiter: Some(delimiter),
        tag: None,
        notes_empty_lines: false,
        source: Shape::Ragged(Content::Raw),
    })
}
