//! Pig's JsonLoader, which needs a schema. Every line gives a row. At a fault in the line, or at a value that
//! is not of its field's type, the rest of the row is null.

use pigiron_types::{Field, Properties, Schema, Shape, Type};
use pigiron_values::{Converted, Settings, recast};

use super::columns::Columns;
use super::members::TupleCheck;
use super::parse::{Outcome, Parser};
use super::tape::{ABSENT, NodeId};
use crate::error::{Result, StorageError, invalid};
use crate::files::Input;
use crate::loader::{Chunk, ChunkReader, Flaw, SchemaParser, Split, WantedField};
use crate::text::columns::of_rows;
use crate::text::input::{TextFormat, TextInput};
use crate::text::lines::Lines;
use crate::text::output::names;
use crate::text::schema_file;
use crate::text::terminator::Terminator;

#[derive(Debug)]
pub struct JsonLoader {
    schema: Option<String>,
    input: TextInput,
}

impl JsonLoader {
    pub fn new(arguments: &[String], properties: &Properties) -> Result<JsonLoader> {
        match arguments {
            [option] if option.starts_with('-') => invalid(format!(
                "Pig's JsonLoader takes a schema; {option} is for com.twitter.elephantbird.pig.load.JsonLoader"
            )),
            [] | [_] => Ok(JsonLoader {
                schema: arguments.first().cloned(),
                input: TextInput::new(Terminator::of_lines(properties)),
            }),
            _ => invalid("JsonLoader takes at most one argument, a schema"),
        }
    }
}

impl TextFormat for JsonLoader {
    fn input(&self) -> &TextInput {
        &self.input
    }

    fn shape(&self, input: Input, parse_schema: SchemaParser) -> Result<Shape> {
        if let Some(schema) = &self.schema {
            return parse_schema(schema).map_err(StorageError::Invalid);
        }
        schema_file::find(input)?.map(Shape::of).ok_or_else(|| {
            StorageError::Invalid(format!(
                "{} has no {} file beside it; give the schema, as in JsonLoader('id:int, name:chararray')",
                input.location,
                schema_file::NAME
            ))
        })
    }

    fn open(&self, split: &Split, source: &Shape, wanted: &[WantedField]) -> Result<Box<dyn ChunkReader>> {
        let fields = source.columns();
        let width = wanted.iter().map(|wanted| wanted.field + 1).max().unwrap_or(0);
        let misfit = |(name, field): (String, &Field)| {
            format!("in which `{name}` is not of type {}, so that it and the later fields are null", field.ty)
        };
        Ok(Box::new(JsonChunk {
            lines: self.input.lines(split)?,
            parser: Parser::default(),
            check: TupleCheck::new(&fields, width),
            misfits: names(&fields[..width]).into_iter().zip(fields.iter()).map(misfit).collect(),
            slots: Vec::new(),
            width,
            fields,
        }))
    }
}

struct JsonChunk {
    lines: Lines,
    parser: Parser,
    fields: Schema,
    /// The fields up to the last that is wanted.
    width: usize,
    check: TupleCheck,
    /// For each of them, the flaw of a line where it fails the check.
    misfits: Vec<String>,
    /// Their values, row after row.
    slots: Vec<NodeId>,
}

impl ChunkReader for JsonChunk {
    fn next_chunk(&mut self) -> Result<Option<&dyn Chunk>> {
        let JsonChunk { lines, parser, width, check, misfits, slots, .. } = self;
        if !lines.next_decoded()? {
            return Ok(None);
        }
        parser.start(lines);
        slots.resize(lines.index.len() * *width, ABSENT);
        for row in 0..lines.index.len() {
            let (line, slots) = (lines.index.record(row), &mut slots[row * *width..][..*width]);
            let (object, outcome) = parser.parse(lines, line);
            let flaw = match (check.assign(parser.tape(lines), object, slots), outcome) {
                (None, Outcome::Whole) => continue,
                (Some(field), _) => {
                    slots[field..].fill(ABSENT);
                    &misfits[field]
                }
                (None, Outcome::Followed) => "with more after the JSON object, which was left out",
                (None, Outcome::Broken) => "of broken JSON, whose fields are null from the fault on",
                (None, Outcome::NotAnObject) => "without a JSON object, whose fields are null",
            };
            lines.note_flaw(flaw, line);
        }
        Ok(Some(self))
    }
}

impl Chunk for JsonChunk {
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
        let Some(field) = field else { return invalid("internal error: JsonLoader's rows have a schema") };
        let values = of_rows(rows, self.len(), |row| self.slots[row * self.width + field]);
        let columns = Columns { lines: &self.lines, tape: self.parser.tape(&self.lines), settings };
        Ok(recast(columns.build(&values, &self.fields[field].ty)?, ty, settings)?)
    }

    fn flaws(&self) -> &[Flaw] {
        &self.lines.flaws
    }

    fn field_text(&self, field: usize, row: usize) -> String {
        self.lines.shown(self.parser.tape(&self.lines).node(self.slots[row * self.width + field]).value)
    }

    fn advice(&self, wanted: &[(usize, Type)]) -> Vec<String> {
        super::advise(&self.lines, wanted)
    }
}
