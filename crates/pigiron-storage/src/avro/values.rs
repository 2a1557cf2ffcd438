//! Avro's encoding one value at a time: its parts, skipping, and the general reader for what has no column
//! of its own, which is unions of several types, records within themselves, and defaults.

use std::io;

use pigiron_values::Value;
use serde_json::Value as Json;

use super::schema::{Member, Node, Record, Schema};
use crate::binary::cursor::{Cursor, put_varint, unzigzag, zigzag};
use crate::binary::{MAX_DEPTH, damaged, too_deep};

/// Nulls and empty records take no bytes, so only this keeps a damaged count of them from running on.
const MOST_EMPTY_ITEMS: usize = 1 << 20;

pub fn put_long(value: i64, out: &mut Vec<u8>) {
    put_varint(zigzag(value), out);
}

pub fn put_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    put_long(bytes.len() as i64, out);
    out.extend_from_slice(bytes);
}

/// A length, a count or an index. A negative one comes out too large for any use.
#[inline(always)]
pub fn length(cursor: &mut Cursor) -> io::Result<usize> {
    Ok(cursor.short_varint()?.rotate_right(1) as usize)
}

#[inline(always)]
pub fn bytes<'a>(cursor: &mut Cursor<'a>) -> io::Result<&'a [u8]> {
    let length = length(cursor)?;
    cursor.take(length)
}

/// The union's branch or the enum's symbol that comes next.
#[inline(always)]
pub fn choice<'a, T>(cursor: &mut Cursor, choices: &'a [T]) -> io::Result<&'a T> {
    choices.get(length(cursor)?).ok_or_else(|| damaged("a union or an enum has no such choice"))
}

pub fn check_count(count: usize, bytes: &[u8]) -> io::Result<()> {
    if count > bytes.len() + MOST_EMPTY_ITEMS { Err(damaged("a count exceeds its data")) } else { Ok(()) }
}

/// Reads each item of an array or a map, and gives their number.
#[inline]
pub fn blocks<'a>(
    cursor: &mut Cursor<'a>,
    mut item: impl FnMut(&mut Cursor<'a>) -> io::Result<()>,
) -> io::Result<usize> {
    let mut total = 0;
    loop {
        let count = unzigzag(cursor.short_varint()?);
        match count {
            0 => return Ok(total),
            // The block's size in bytes follows.
            ..0 => drop(cursor.varint()?),
            _ => {}
        }
        let count = count.unsigned_abs() as usize;
        check_count(count, cursor.rest)?;
        (0..count).try_for_each(|_| item(cursor))?;
        total += count;
    }
}

pub fn skip(schema: &Schema, node: &Node, cursor: &mut Cursor, depth: usize) -> io::Result<()> {
    let inner = |node: &Node, cursor: &mut Cursor| skip(schema, node, cursor, depth + 1);
    match node {
        Node::Null => Ok(()),
        Node::Boolean => cursor.take(1).map(drop),
        Node::Int | Node::Long | Node::Enum(..) => cursor.varint().map(drop),
        Node::Float => cursor.take(4).map(drop),
        Node::Double => cursor.take(8).map(drop),
        Node::Bytes | Node::String => bytes(cursor).map(drop),
        Node::Fixed(_, size) => cursor.take(*size).map(drop),
        Node::Union(branches) => skip(schema, choice(cursor, branches)?, cursor, depth),
        _ if depth > MAX_DEPTH => Err(too_deep()),
        Node::Array(items) => blocks(cursor, |cursor| inner(items, cursor)).map(drop),
        Node::Map(values) => {
            blocks(cursor, |cursor| bytes(cursor).and_then(|_| inner(values, cursor))).map(drop)
        }
        Node::Record(at) => {
            schema.records[*at].fields.iter().try_for_each(|field| inner(&field.node, cursor))
        }
    }
}

/// A file's schema, and the one that it is read by.
#[derive(Clone, Copy)]
pub struct Schemas<'a> {
    pub written: &'a Schema,
    pub wanted: &'a Schema,
    /// The wanted schema is a merger of several: a field without a default is null, and a number may be text.
    pub is_merged: bool,
}

impl Schemas<'_> {
    /// The type among those `wanted` as which a value of the type `written` is read. Neither is a union.
    pub fn counterpart<'a>(&self, written: &Node, wanted: &'a Node, field: &str) -> io::Result<&'a Node> {
        use Node::*;
        let is_same_kind = |wanted: &&Node| wanted.keyword() == written.keyword();
        let is_same = |wanted: &&Node| self.wanted.name_of(wanted) == self.written.name_of(written);
        let is_wider = |wanted: &&Node| match (written, wanted) {
            (Int, Long) | (Int | Long, Float) | (Int | Long | Float, Double) => true,
            (Bytes, String) | (String, Bytes) => true,
            (Int | Long | Float | Double | Enum(..), String) => self.is_merged,
            _ => false,
        };
        let branches = || wanted.branches().iter();
        let same = branches().filter(is_same_kind).find(is_same).or_else(|| branches().find(is_same_kind));
        same.or_else(|| branches().find(is_wider)).ok_or_else(|| {
            io::Error::other(format!(
                "its field {field} has the Avro type {}, which cannot be read as {}",
                written.keyword(),
                wanted.without_null().keyword()
            ))
        })
    }

    pub fn value(
        &self,
        (written, wanted): (&Node, &Node),
        field: &str,
        cursor: &mut Cursor,
        depth: usize,
    ) -> io::Result<Value> {
        let written = if let Node::Union(branches) = written { choice(cursor, branches)? } else { written };
        if *written == Node::Null {
            return Ok(Value::Null);
        }
        let text = |cursor: &mut Cursor| bytes(cursor).map(|text| String::from_utf8_lossy(text).into_owned());
        Ok(match (written, self.counterpart(written, wanted, field)?) {
            _ if depth > MAX_DEPTH => return Err(too_deep()),
            (Node::Boolean, _) => Value::Boolean(cursor.byte()? == 1),
            (Node::Int | Node::Long, wanted) => match (cursor.signed_varint()?, wanted) {
                (number, Node::Int) => Value::Int(number as i32),
                (number, Node::Float) => Value::Float(number as f32),
                (number, Node::Double) => Value::Double(number as f64),
                (number, _) => Value::Long(number),
            },
            (Node::Float, Node::Double) => Value::Double(f32::from_le_bytes(cursor.array()?).into()),
            (Node::Float, _) => Value::Float(f32::from_le_bytes(cursor.array()?)),
            (Node::Double, _) => Value::Double(f64::from_le_bytes(cursor.array()?)),
            (Node::Fixed(_, size), _) => Value::Bytes(cursor.take(*size)?.to_vec()),
            (Node::Enum(_, symbols), _) => Value::Text(choice(cursor, symbols)?.clone()),
            (Node::Bytes | Node::String, Node::Bytes) => Value::Bytes(bytes(cursor)?.to_vec()),
            (Node::Array(written), Node::Array(wanted)) => {
                let mut tuples = Vec::new();
                blocks(cursor, |cursor| {
                    self.value((written, wanted), field, cursor, depth + 1)
                        .map(|item| tuples.push(as_tuple(item)))
                })?;
                Value::Bag(tuples)
            }
            (Node::Map(written), Node::Map(wanted)) => {
                let mut entries = Vec::new();
                blocks(cursor, |cursor| {
                    entries.push((text(cursor)?, self.value((written, wanted), field, cursor, depth + 1)?));
                    Ok(())
                })?;
                Value::Map(entries.into_iter().collect())
            }
            (Node::Record(written), Node::Record(wanted)) => self.record(
                &self.written.records[*written],
                &self.wanted.records[*wanted],
                cursor,
                depth + 1,
            )?,
            _ => Value::Text(text(cursor)?),
        })
    }

    fn record(
        &self,
        written: &Record,
        wanted: &Record,
        cursor: &mut Cursor,
        depth: usize,
    ) -> io::Result<Value> {
        let sources: Vec<_> = wanted.fields.iter().map(|field| written.position_of(field)).collect();
        let start = |(field, source): (_, &Option<_>)| {
            source.map_or_else(|| self.default(field), |_| Ok(Value::Null))
        };
        let mut members = wanted.fields.iter().zip(&sources).map(start).collect::<io::Result<Vec<_>>>()?;
        for (at, field) in written.fields.iter().enumerate() {
            match sources.iter().position(|source| *source == Some(at)) {
                Some(to) => {
                    members[to] =
                        self.value((&field.node, &wanted.fields[to].node), &field.name, cursor, depth)?
                }
                None => skip(self.written, &field.node, cursor, depth)?,
            }
        }
        Ok(Value::Tuple(members))
    }

    /// The value of a field that the file lacks.
    pub fn default(&self, field: &Member) -> io::Result<Value> {
        let name = &field.name;
        match &field.default {
            Some(json) => self.constant(json, &field.node, 0).ok_or_else(|| {
                io::Error::other(format!(
                    "it has no field {name}, and the default {json} is not of that field's type"
                ))
            }),
            None if self.is_merged => Ok(Value::Null),
            None => Err(io::Error::other(format!(
                "it has no field {name}; give AvroStorage a schema with a default for that field"
            ))),
        }
    }

    fn constant(&self, json: &Json, node: &Node, depth: usize) -> Option<Value> {
        let inner = |json, node| self.constant(json, node, depth + 1);
        Some(match node {
            _ if json.is_null() => Value::Null,
            _ if depth > MAX_DEPTH => return None,
            Node::Null => return None,
            Node::Boolean => Value::Boolean(json.as_bool()?),
            Node::Int => Value::Int(json.as_i64()?.try_into().ok()?),
            Node::Long => Value::Long(json.as_i64()?),
            Node::Float | Node::Double => {
                let number = json.as_f64().or_else(|| json.as_str()?.parse().ok())?;
                if *node == Node::Float { Value::Float(number as f32) } else { Value::Double(number) }
            }
            Node::Bytes | Node::Fixed(..) => Value::Bytes(json.as_str()?.chars().map(|c| c as u8).collect()),
            Node::String | Node::Enum(..) => json.as_str()?.into(),
            Node::Union(branches) => branches.iter().find_map(|branch| inner(json, branch))?,
            Node::Array(items) => {
                let tuples = json.as_array()?.iter().map(|item| inner(item, items).map(as_tuple));
                Value::Bag(tuples.collect::<Option<_>>()?)
            }
            Node::Map(values) => {
                let entries =
                    json.as_object()?.iter().map(|(key, json)| Some((key.clone(), inner(json, values)?)));
                Value::Map(entries.collect::<Option<_>>()?)
            }
            Node::Record(at) => {
                let (given, fields) = (json.as_object()?, self.wanted.records[*at].fields.iter());
                let members = fields
                    .map(|field| inner(given.get(&field.name).or(field.default.as_ref())?, &field.node));
                Value::Tuple(members.collect::<Option<_>>()?)
            }
        })
    }
}

/// A bag holds only tuples.
fn as_tuple(item: Value) -> Value {
    if let Value::Tuple(_) = item { item } else { Value::Tuple(vec![item]) }
}
