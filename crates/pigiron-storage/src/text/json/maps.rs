//! elephant-bird's JsonLoader, which needs no schema: each line is a map, and every scalar in it a chararray.
//! A line that is not one whole object gives no row.

use std::sync::Arc;

use arrow::array::new_null_array;
use pigiron_types::{Content, Properties, Shape, Type};
use pigiron_values::{
    AnyBuilder, AnyWriter, Converted, Lists, Settings, arrow_type, java, parse, print, recast,
};

use super::columns::Columns;
use super::parse::{Outcome, Parser};
use super::strings::quote;
use super::tape::{Kind, NodeId, Tape};
use crate::error::{Result, invalid};
use crate::files::Input;
use crate::loader::{Chunk, ChunkReader, Flaw, SchemaParser, Split, WantedField};
use crate::text::columns::of_rows;
use crate::text::input::{TextFormat, TextInput};
use crate::text::lines::Lines;
use crate::text::terminator::Terminator;

#[derive(Debug)]
pub struct JsonMapLoader {
    options: Options,
    input: TextInput,
}

#[derive(Clone, Copy, Debug)]
struct Options {
    /// Objects are maps and arrays are bags, where otherwise they are JSON text.
    is_nested: bool,
    /// The line itself is a second field.
    includes_line: bool,
}

impl JsonMapLoader {
    pub fn new(arguments: &[String], properties: &Properties) -> Result<JsonMapLoader> {
        const NAMES: [&str; 2] = ["nestedLoad", "includeString"];
        // As in elephant-bird, `-nestedLoad=false` turns the option on too.
        let words = || arguments.iter().flat_map(|text| text.split_whitespace());
        let given =
            || words().filter_map(|word| word.strip_prefix('-')?.trim_start_matches('-').split('=').next());
        if let Some(other) = given().find(|name| !NAMES.contains(name)) {
            return invalid(format!(
                "elephant-bird's JsonLoader has -nestedLoad and -includeString, not -{other}"
            ));
        }
        let is_set = |name| {
            properties.get(&format!("elephantbird.jsonloader.{name}")).is_some_and(|value| value == "true")
        };
        let [is_nested, includes_line] = NAMES.map(|name| given().any(|given| given == name) || is_set(name));
        let input = TextInput::new(Terminator::of_lines(properties));
        Ok(JsonMapLoader { options: Options { is_nested, includes_line }, input })
    }
}

impl TextFormat for JsonMapLoader {
    fn input(&self) -> &TextInput {
        &self.input
    }

    fn shape(&self, _: Input, _: SchemaParser) -> Result<Shape> {
        Ok(Shape::Ragged(Content::Any))
    }

    fn open(&self, split: &Split, _: &Shape, wanted: &[WantedField]) -> Result<Box<dyn ChunkReader>> {
        let maps = wanted.iter().filter(|wanted| matches!(wanted.ty, Type::Map(_)));
        let only_keys =
            maps.map(|map| map.only_keys.clone()).collect::<Option<Vec<_>>>().map(|keys| keys.concat());
        let lines = self.input.lines(split)?;
        Ok(Box::new(MapChunk {
            lines,
            parser: Parser::lenient(),
            options: self.options,
            objects: Vec::new(),
            only_keys,
        }))
    }
}

struct MapChunk {
    lines: Lines,
    parser: Parser,
    options: Options,
    objects: Vec<NodeId>,
    only_keys: Option<Vec<Arc<str>>>,
}

impl ChunkReader for MapChunk {
    fn next_chunk(&mut self) -> Result<Option<&dyn Chunk>> {
        let MapChunk { lines, parser, objects, .. } = self;
        if !lines.next_decoded()? {
            return Ok(None);
        }
        parser.start(lines);
        objects.clear();
        for row in 0..lines.index.len() {
            let line = lines.index.record(row);
            match parser.parse(lines, line) {
                (object, Outcome::Whole) => objects.push(object),
                _ if lines.get(line).trim_ascii().is_empty() => {}
                _ => lines.note_flaw("without one whole JSON object, which gave no row", line),
            }
        }
        Ok(Some(self))
    }
}

impl MapChunk {
    fn tape(&self) -> Tape<'_> {
        self.parser.tape(&self.lines)
    }

    fn as_any(&self, values: &[NodeId], write: impl Fn(NodeId, AnyWriter)) -> Converted {
        let mut array = AnyBuilder::new(values.len());
        values.iter().for_each(|value| array.push_written(|out| write(*value, out)));
        Converted::clean(array.finish())
    }

    fn write_map(&self, object: NodeId, out: AnyWriter) {
        let (tape, mut members) = (self.tape(), Vec::new());
        tape.push_entries(tape.children(object), &mut members);
        out.map(members.into_iter().map(|member| (tape.key(member), member)), |member, out| {
            self.write(member, out)
        });
    }

    fn write(&self, value: NodeId, out: AnyWriter) {
        let tape = self.tape();
        match tape.node(value).kind {
            Kind::Null => {}
            Kind::Object if self.options.is_nested => self.write_map(value, out),
            Kind::Array if self.options.is_nested => {
                out.bag_of(tape.children(value), |it, out| self.write(it, out))
            }
            Kind::Text | Kind::EscapedText => out.text(|out| tape.write_value(value, out)),
            _ => out.text(|out| reprint(tape, value, out)),
        }
    }

    fn field(&self, field: usize, objects: &[NodeId], ty: &Type, settings: &Settings) -> Result<Converted> {
        let columns = Columns { lines: &self.lines, tape: self.tape(), settings };
        let loaded = match field {
            0 if matches!(ty, Type::Map(_)) => {
                let is_used = |name: &str| {
                    self.only_keys.as_ref().is_none_or(|keys| keys.iter().any(|key| **key == *name))
                };
                let used: Vec<bool> = columns.tape.keys.names().map(is_used).collect();
                let values =
                    |members: &[NodeId]| Ok(self.as_any(members, |member, out| self.write(member, out)));
                columns.maps(objects, |member| used[columns.tape.node(*member).key as usize], values)?
            }
            0 => self.as_any(objects, |object, out| self.write_map(object, out)),
            1 if self.options.includes_line => columns.build(objects, &Type::CharArray)?,
            _ => Converted::clean(new_null_array(&arrow_type(ty), objects.len())),
        };
        Ok(recast(loaded, ty, settings)?)
    }
}

/// A value's JSON as elephant-bird's library prints what it parsed.
fn reprint(tape: Tape, value: NodeId, out: &mut Vec<u8>) {
    let quoted = |text: &[u8], out: &mut Vec<u8>| {
        quote(text, |character| matches!(character, '/' | '\u{7F}'..='\u{9F}' | '\u{2000}'..='\u{20FF}'), out)
    };
    let (kind, raw) = (tape.node(value).kind, tape.raw(value));
    match kind {
        Kind::Null => out.extend_from_slice(b"null"),
        Kind::Text | Kind::EscapedText => {
            let mut text = Vec::new();
            tape.write_value(value, &mut text);
            quoted(&text, out);
        }
        Kind::Object => {
            let mut members = Vec::new();
            tape.push_entries(tape.children(value), &mut members);
            java::sort_as_hash_map(&mut members, |member| tape.key(*member));
            print::listed(*b"{}", b",", members, out, |member, out| {
                quoted(tape.key(member).as_bytes(), out);
                out.push(b':');
                reprint(tape, member, out);
            });
        }
        Kind::Array => {
            print::listed(*b"[]", b",", tape.children(value), out, |it, out| reprint(tape, it, out))
        }
        Kind::Int | Kind::Long if matches!(raw, [b'0', ..] | [b'-', b'0', ..]) => {
            print::long(parse::long(raw).unwrap_or_default(), out)
        }
        Kind::Decimal if raw.iter().any(|byte| b".eE".contains(byte)) => {
            print::double(parse::double(raw).unwrap_or_default(), out)
        }
        Kind::Int | Kind::Long | Kind::Decimal | Kind::Boolean => out.extend_from_slice(raw),
    }
}

impl Chunk for MapChunk {
    fn len(&self) -> usize {
        self.objects.len()
    }

    fn width(&self) -> Option<usize> {
        Some(1 + usize::from(self.options.includes_line))
    }

    fn column(
        &self,
        field: Option<usize>,
        ty: &Type,
        rows: Option<&[u32]>,
        settings: &Settings,
    ) -> Result<Converted> {
        let objects = of_rows(rows, self.len(), |row| self.objects[row]);
        if let Some(field) = field {
            return self.field(field, &objects, ty, settings);
        }
        let fields = (0..self.width().unwrap_or(1))
            .map(|field| Ok(self.field(field, &objects, &Type::Any, settings)?.array));
        Ok(Converted::clean(Lists::across(&fields.collect::<Result<Vec<_>>>()?, None)?.into_ragged()?))
    }

    fn lines_before(&self, row: usize) -> usize {
        self.lines.ended_before(self.objects.get(row).map(|object| self.tape().node(*object).value))
    }

    fn flaws(&self) -> &[Flaw] {
        &self.lines.flaws
    }

    fn field_text(&self, _: usize, row: usize) -> String {
        self.lines.shown(self.tape().node(self.objects[row]).value)
    }

    fn advice(&self, wanted: &[(usize, Type)]) -> Vec<String> {
        super::advise(&self.lines, wanted)
    }
}
