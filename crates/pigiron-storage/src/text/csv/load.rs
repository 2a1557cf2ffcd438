//! Loads CSV. Unlike with PigStorage, an empty field is an empty value, and only an absent one is null.

use pigiron_types::{Content, Properties, Shape, Type};
use pigiron_values::{Converted, Settings, ragged_array};

use super::quotes::{Quotes, unquote};
use super::{HeaderRule, Options};
use crate::error::{Result, invalid};
use crate::files::Input;
use crate::loader::{Chunk, ChunkReader, Flaw, SchemaParser, Split, WantedField};
use crate::text::advice::{self, Loaded, Sample};
use crate::text::columns::null_unless;
use crate::text::header::Header;
use crate::text::index::Span;
use crate::text::input::{TextFormat, TextInput};
use crate::text::lines::Lines;
use crate::text::schema_file;
use crate::text::terminator::{DELIMITER_PROPERTY, Terminator, has_odd_quotes};

const UNCLOSED: &str =
    "with a quote that is not closed, where a row ended unless CSVExcelStorage has 'YES_MULTILINE'";

#[derive(Debug)]
pub struct CsvLoader {
    options: Options,
    /// CSVExcelStorage. To CSVLoader, an empty field at the end of a line is absent.
    is_excel: bool,
    input: TextInput,
}

impl CsvLoader {
    pub fn excel(arguments: &[String], properties: &Properties) -> Result<CsvLoader> {
        if Terminator::of_lines(properties) != Terminator::Line {
            return invalid(format!("the records of CSV are lines, so {DELIMITER_PROPERTY} cannot be set"));
        }
        let options = Options::parse(arguments)?;
        let terminator = if options.is_multiline { Terminator::UnquotedLine } else { Terminator::Line };
        Ok(CsvLoader { options, is_excel: true, input: TextInput::new(terminator) })
    }

    pub fn plain(arguments: &[String], properties: &Properties) -> Result<CsvLoader> {
        if !arguments.is_empty() {
            return invalid("CSVLoader takes no arguments; CSVExcelStorage does");
        }
        Ok(CsvLoader { is_excel: false, ..CsvLoader::excel(&[], properties)? })
    }
}

impl TextFormat for CsvLoader {
    fn input(&self) -> &TextInput {
        &self.input
    }

    fn shape(&self, input: Input, _: SchemaParser) -> Result<Shape> {
        let saved = if self.is_excel { schema_file::find(input)? } else { None };
        Ok(saved.map_or(Shape::Ragged(Content::Raw), Shape::of))
    }

    fn open(&self, split: &Split, source: &Shape, wanted: &[WantedField]) -> Result<Box<dyn ChunkReader>> {
        Ok(Box::new(CsvChunk {
            lines: self.input.lines(split)?,
            quotes: Quotes::new(self.options.is_multiline),
            header: (self.options.header == HeaderRule::Skip).then(|| Header::of(split)).transpose()?,
            delimiter: self.options.delimiter,
            is_excel: self.is_excel,
            source: source.clone(),
            notes_empty_lines: wanted.iter().any(|wanted| wanted.field > 0),
        }))
    }
}

struct CsvChunk {
    lines: Lines,
    quotes: Quotes,
    header: Option<Header>,
    delimiter: u8,
    is_excel: bool,
    source: Shape,
    notes_empty_lines: bool,
}

impl ChunkReader for CsvChunk {
    fn next_chunk(&mut self) -> Result<Option<&dyn Chunk>> {
        let lines = &mut self.lines;
        if !lines.next_quoted(self.delimiter, &mut self.quotes)? {
            return Ok(None);
        }
        if let Some(header) = &mut self.header {
            header.remove_from(lines);
        }
        if self.notes_empty_lines {
            lines.note_empty_lines();
        }
        if self.quotes.has_unclosed {
            for row in 0..lines.index.len() {
                if has_odd_quotes(lines.get(lines.index.record(row))) {
                    lines.note_flaw(UNCLOSED, lines.index.record(row));
                }
            }
        }
        Ok(Some(self))
    }
}

impl CsvChunk {
    fn row_width(&self, row: usize) -> usize {
        let width = self.lines.index.width(row);
        width - usize::from(!self.is_excel && self.lines.index.span(row, width - 1).len == 0)
    }

    fn value(&self, field: Span) -> Vec<u8> {
        let mut value = Vec::new();
        unquote(self.lines.get(field), self.is_excel, &mut value);
        value
    }

    /// `find` gives the fields, of which usually one list will do.
    fn convert(&self, find: impl Fn() -> Vec<Span>, ty: &Type, settings: &Settings) -> Result<Converted> {
        let (text, bytes) = (self.lines.text(Some(self.delimiter)), self.lines.bytes());
        let mut fields = find();
        // A quote would make a number fail, so numbers that seem to have none need no closer look.
        if ty.is_number()
            && fields.first().is_some_and(|first| self.quotes.stripped(*first) == (*first, true))
        {
            let numbers = text.convert(&fields, ty, settings)?;
            if numbers.failures == 0 {
                return Ok(numbers);
            }
        }
        if self.quotes.strip_all(&mut fields) {
            return text.convert(&fields, ty, settings);
        }
        let fields = find();
        text.convert_rewritten(&fields, ty, settings, |at, field, out| {
            match self.quotes.stripped(fields[at]) {
                (inner, true) => out.extend_from_slice(&bytes[inner.range()]),
                _ => unquote(field, self.is_excel, out),
            }
        })
    }

    fn field(&self, field: usize, ty: &Type, rows: Option<&[u32]>, settings: &Settings) -> Result<Converted> {
        let converted = self.convert(|| self.lines.index.spans(field, rows), ty, settings)?;
        match self.lines.index.common_width() {
            Some(width) if field + usize::from(!self.is_excel) < width => Ok(converted),
            _ => {
                null_unless(converted, |at| field < self.row_width(rows.map_or(at, |rows| rows[at] as usize)))
            }
        }
    }
}

impl Chunk for CsvChunk {
    fn len(&self) -> usize {
        self.lines.index.len()
    }

    fn width(&self) -> Option<usize> {
        let width = (self.len() > 0).then(|| self.row_width(0))?;
        (1..self.len()).all(|row| self.row_width(row) == width).then_some(width)
    }

    fn column(
        &self,
        field: Option<usize>,
        ty: &Type,
        rows: Option<&[u32]>,
        settings: &Settings,
    ) -> Result<Converted> {
        if let Some(field) = field {
            let convert = |ty: &Type| self.field(field, ty, rows, settings);
            return schema_file::as_saved(&self.source, field, ty, settings, convert);
        }
        let (fields, offsets) = self.lines.all_fields(rows, |row, fields| {
            fields.truncate(fields.len() + self.row_width(row) - self.lines.index.width(row))
        });
        Ok(Converted::clean(ragged_array(
            offsets,
            self.convert(|| fields.clone(), &Type::Bytes, settings)?.array,
            None,
        )))
    }

    fn lines_before(&self, row: usize) -> usize {
        self.lines.before_row(row)
    }

    fn flaws(&self) -> &[Flaw] {
        &self.lines.flaws
    }

    fn field_text(&self, field: usize, row: usize) -> String {
        String::from_utf8_lossy(&self.value(self.lines.index.span(row, field))).into_owned()
    }

    fn advice(&self, wanted: &[(usize, Type)]) -> Vec<String> {
        let loaded = Loaded::AsCsv { skips_header: self.header.is_some() };
        let sample = Sample::of(&self.lines, |field| self.value(field));
        [advice::encoding(&self.lines, wanted), sample.advise(loaded, self.delimiter, wanted)].concat()
    }
}
