//! Loads columns of fixed width. Values are trimmed, and blank ones are null.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{ArrayRef, BooleanArray};
use pigiron_types::{Field, Properties, Shape, Type};
use pigiron_values::datetime::{self, DateTime, Zone};
use pigiron_values::{Converted, Settings, parse};

use super::parse_columns;
use crate::error::{Result, StorageError, invalid};
use crate::files::Input;
use crate::loader::{Chunk, ChunkReader, SchemaParser, Split, WantedField};
use crate::text::advice::{self, Loaded, Sample};
use crate::text::columns::{Text, counted, of_rows};
use crate::text::header::Header;
use crate::text::index::Span;
use crate::text::input::{TextFormat, TextInput};
use crate::text::lines::Lines;
use crate::text::schema_file;
use crate::text::terminator::Terminator;

#[derive(Debug)]
pub struct FixedWidthLoader {
    columns: Arc<[Range<usize>]>,
    skips_header: bool,
    schema: Option<String>,
    input: TextInput,
}

impl FixedWidthLoader {
    pub fn new(arguments: &[String], properties: &Properties) -> Result<FixedWidthLoader> {
        if !(1..=3).contains(&arguments.len()) {
            return invalid(
                "FixedWidthLoader takes columns such as '1-5, 7', then perhaps 'SKIP_HEADER' or 'USE_HEADER', then a schema",
            );
        }
        Ok(FixedWidthLoader {
            columns: parse_columns(&arguments[0])?.into(),
            skips_header: arguments.get(1).is_some_and(|word| word.eq_ignore_ascii_case("SKIP_HEADER")),
            schema: arguments.get(2).cloned(),
            input: TextInput::new(Terminator::of_lines(properties)),
        })
    }
}

impl TextFormat for FixedWidthLoader {
    fn input(&self) -> &TextInput {
        &self.input
    }

    fn shape(&self, _: Input, parse_schema: SchemaParser) -> Result<Shape> {
        let count = self.columns.len();
        let Some(schema) = &self.schema else {
            return Ok(Shape::of((0..count).map(|at| Field::new(&format!("f{at}"), Type::Bytes))));
        };
        let shape = parse_schema(schema).map_err(StorageError::Invalid)?;
        let fields = shape.columns();
        if let Some(field) = fields.iter().find(|field| field.ty.is_complex()) {
            return invalid(format!(
                "FixedWidthLoader cannot load `{field}`: it reads no tuples, bags or maps"
            ));
        }
        if fields.len() > count {
            return invalid(format!(
                "FixedWidthLoader has {} fields in its schema but {count} columns",
                fields.len()
            ));
        }
        Ok(shape)
    }

    fn open(&self, split: &Split, source: &Shape, _: &[WantedField]) -> Result<Box<dyn ChunkReader>> {
        Ok(Box::new(FixedWidthChunk {
            lines: self.input.lines(split)?,
            header: self.skips_header.then(|| Header::of(split)).transpose()?,
            columns: self.columns.clone(),
            source: source.clone(),
        }))
    }
}

struct FixedWidthChunk {
    lines: Lines,
    header: Option<Header>,
    columns: Arc<[Range<usize>]>,
    source: Shape,
}

impl ChunkReader for FixedWidthChunk {
    fn next_chunk(&mut self) -> Result<Option<&dyn Chunk>> {
        if !self.lines.next_decoded()? {
            return Ok(None);
        }
        if let Some(header) = &mut self.header {
            header.remove_from(&mut self.lines);
        }
        Ok(Some(self))
    }
}

impl FixedWidthChunk {
    /// `None` where the line ends before the column.
    #[inline]
    fn field(&self, row: usize, field: usize) -> Option<Span> {
        let (line, column) = (self.lines.index.record(row), self.columns.get(field)?);
        let text = self.lines.get(line);
        let is_ascii = self.lines.index.is_ascii || text.is_ascii();
        let place = |units: usize| if is_ascii { units.min(text.len()) } else { bytes_of_units(text, units) };
        let (mut start, mut end) = (place(column.start), place(column.end));
        if start == end {
            return None;
        }
        start += text[start..end].iter().take_while(|byte| **byte <= b' ').count();
        end -= text[start..end].iter().rev().take_while(|byte| **byte <= b' ').count();
        Some(Span { start: line.start + start as u32, len: (end - start) as u32 })
    }

    /// The loader's own types follow Java's parsers, where a cast of text follows Pig's.
    fn convert(
        &self,
        field: usize,
        ty: &Type,
        rows: Option<&[u32]>,
        settings: &Settings,
    ) -> Result<Converted> {
        let fields = of_rows(rows, self.len(), |row| self.field(row, field));
        let spans: Vec<Span> = fields.iter().map(|field| field.unwrap_or_default()).collect();
        let values = fields.iter().map(|field| field.map(|span| self.lines.get(span)));
        let text = Text { empty_is_null: true, ..self.lines.text(None) };
        let is_own_type = self.source.columns().get(field).is_some_and(|own| own.ty == *ty);
        let array: ArrayRef = match ty {
            Type::Boolean if is_own_type => {
                let truths = values.map(|value| Some(parse::boolean(value?) == Some(true)));
                return Ok(Converted::clean(Arc::new(truths.collect::<BooleanArray>())));
            }
            Type::DateTime if is_own_type => datetime::array(values.map(|value| {
                Some(DateTime { zone: Zone::UTC, ..datetime::parse_strict_iso(value?, settings.zone())? })
            })),
            Type::Int | Type::Long if is_own_type => {
                let whole = |span: &Span| {
                    if is_whole_number(self.lines.get(*span)) { *span } else { Span::default() }
                };
                text.convert(&spans.iter().map(whole).collect::<Vec<_>>(), ty, settings)?.array
            }
            _ => return text.convert(&spans, ty, settings),
        };
        Ok(counted(array, |at| spans[at].len > 0))
    }
}

fn is_whole_number(text: &[u8]) -> bool {
    text.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'+'))
}

/// How many bytes the first `units` of UTF-8 text have. A character of two units is not cut.
fn bytes_of_units(text: &[u8], mut units: usize) -> usize {
    let is_end = |byte: &u8| {
        let size = usize::from(byte & 0xC0 != 0x80) + usize::from(*byte >= 0xF0);
        let is_end = size > 0 && units == 0;
        units = units.saturating_sub(size);
        is_end
    };
    text.iter().position(is_end).unwrap_or(text.len())
}

impl Chunk for FixedWidthChunk {
    fn len(&self) -> usize {
        self.lines.index.len()
    }

    fn column(
        &self,
        field: Option<usize>,
        ty: &Type,
        rows: Option<&[u32]>,
        settings: &Settings,
    ) -> Result<Converted> {
        let Some(field) = field else { return invalid("internal error: fixed columns have a schema") };
        schema_file::as_saved(&self.source, field, ty, settings, |ty| self.convert(field, ty, rows, settings))
    }

    fn lines_before(&self, row: usize) -> usize {
        self.lines.before_row(row)
    }

    fn field_text(&self, field: usize, row: usize) -> String {
        self.lines.shown(self.field(row, field).unwrap_or_default())
    }

    fn advice(&self, wanted: &[(usize, Type)]) -> Vec<String> {
        let value = |row, field| self.lines.get(self.field(row, field).unwrap_or_default()).to_vec();
        let sample =
            Sample::of_rows(&self.lines, |row| (0..self.columns.len()).map(|at| value(row, at)).collect());
        let loaded = Loaded::ByWidth { skips_header: self.header.is_some() };
        [advice::encoding(&self.lines, wanted), sample.advise(loaded, b' ', wanted)].concat()
    }
}
