//! From a split to its text: decompressed, in UTF-8, and cut between records.

use std::fmt::Debug;
use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;
use pigiron_types::Shape;

use super::lines::Lines;
use super::records::{CHUNK_BYTES, RecordReader};
use super::split_lines::SplitLines;
use super::survey::Survey;
use super::terminator::Terminator;
use crate::codec::Codec;
use crate::error::{AtPath, Result};
use crate::files::Input;
use crate::files::InputFile;
use crate::loader::{ChunkReader, LoadFormat, SchemaParser, Split, USUAL_COMPRESSION, WantedField};

/// A [`LoadFormat`] that leaves it to its [`TextInput`] how files are split.
pub trait TextFormat: Debug + Send + Sync {
    fn input(&self) -> &TextInput;

    fn shape(&self, input: Input, parse_schema: SchemaParser) -> Result<Shape>;

    fn open(&self, split: &Split, source: &Shape, fields: &[WantedField]) -> Result<Box<dyn ChunkReader>>;
}

impl<T: TextFormat> LoadFormat for T {
    fn shape(&self, input: Input, parse_schema: SchemaParser) -> Result<Shape> {
        TextFormat::shape(self, input, parse_schema)
    }

    fn open(&self, split: &Split, source: &Shape, fields: &[WantedField]) -> Result<Box<dyn ChunkReader>> {
        TextFormat::open(self, split, source, fields)
    }

    fn can_split(&self, file: &InputFile) -> Result<bool> {
        // A survey would download the file a second time.
        let can_find_records = self.input().terminator == Terminator::Line || file.path.as_local().is_some();
        Ok(can_find_records && Codec::of_input(&file.path)?.is_none() && !is_utf16(file)?)
    }

    fn expanded_size(&self, file: &InputFile) -> u64 {
        file.size * if matches!(Codec::of_input(&file.path), Ok(None)) { 1 } else { USUAL_COMPRESSION }
    }
}

fn is_utf16(file: &InputFile) -> Result<bool> {
    let start = file.open()?.read_range(0..file.size.min(2)).cannot("read", &file.path)?;
    Ok(matches!(*start, [0xFF, 0xFE] | [0xFE, 0xFF]))
}

#[derive(Debug)]
pub struct TextInput {
    terminator: Terminator,
    survey: Survey,
}

impl TextInput {
    pub fn new(terminator: Terminator) -> TextInput {
        TextInput { terminator, survey: Survey::default() }
    }

    pub fn lines(&self, split: &Split) -> Result<Lines> {
        Ok(Lines::new(split.path().to_string(), self.records(split)?))
    }

    pub fn records(&self, split: &Split) -> Result<RecordReader> {
        let Split { file, range } = split;
        let (codec, is_whole) = (Codec::of_input(&file.path)?, *range == (0..file.size));
        let mut input: Box<dyn Read + Send> = match codec {
            Some(codec) if file.size > 0 => codec.decoder(file.reader()?),
            _ if is_whole => file.reader()?,
            _ if self.terminator == Terminator::Line => {
                Box::new(SplitLines::new(&file.open()?, range).cannot("read", &file.path)?)
            }
            _ => {
                let records = self.survey.records_of(split, &self.terminator)?;
                Box::new(file.open()?.reader(records.clone()).take(records.end - records.start))
            }
        };
        if range.start == 0 {
            input =
                Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input));
        }
        // A small file should not pay for a large buffer.
        let is_small = codec.is_none() && file.size > 0;
        let chunk_bytes =
            if is_small { CHUNK_BYTES.min((range.end - range.start) as usize + 1) } else { CHUNK_BYTES };
        Ok(RecordReader::new(input, self.terminator.clone(), chunk_bytes))
    }
}
