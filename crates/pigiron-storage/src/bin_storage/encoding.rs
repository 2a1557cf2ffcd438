//! Values as BinStorage has them. Numbers are big-endian.

use std::io;

use pigiron_values::big::{self, BigInt};
use pigiron_values::datetime::{DateTime, MINUTE, Zone};
use pigiron_values::{Cell, Value};

use crate::binary::cursor::Cursor;
use crate::binary::{MAX_DEPTH, MAX_RECORD_BYTES, damaged, too_deep, too_large};

pub mod tag {
    pub const NULL: u8 = 1;
    pub const BOOLEAN: u8 = 5;
    pub const BYTE: u8 = 6;
    pub const INT: u8 = 10;
    pub const LONG: u8 = 15;
    pub const FLOAT: u8 = 20;
    pub const DOUBLE: u8 = 25;
    pub const DATETIME: u8 = 30;
    pub const BYTES: u8 = 50;
    pub const TEXT: u8 = 55;
    pub const LONG_TEXT: u8 = 60;
    pub const BIGINTEGER: u8 = 65;
    pub const BIGDECIMAL: u8 = 70;
    pub const MAP: u8 = 100;
    pub const TUPLE: u8 = 110;
    pub const BAG: u8 = 120;
}

pub const NULL: &[u8] = &[tag::NULL];

pub const ROW_MARK: [u8; 4] = [1, 2, 3, tag::TUPLE];

pub fn put_row<'a>(fields: impl Iterator<Item = Cell<'a>> + Clone, out: &mut Vec<u8>) -> io::Result<()> {
    let start = out.len();
    out.extend(ROW_MARK);
    out.extend((fields.clone().count() as u32).to_be_bytes());
    fields.for_each(|field| put(field, out));
    if out.len() - start > MAX_RECORD_BYTES {
        let limit = MAX_RECORD_BYTES >> 20;
        return Err(io::Error::other(format!(
            "a row is over the limit of {limit} MiB, and could not be loaded again"
        )));
    }
    Ok(())
}

fn put(cell: Cell, out: &mut Vec<u8>) {
    let mut tagged = |tag: u8, head: &[u8], rest: &[u8]| {
        out.push(tag);
        out.extend_from_slice(head);
        out.extend_from_slice(rest);
    };
    let length = |length: usize| (length as u32).to_be_bytes();
    match &cell {
        Cell::Null => tagged(tag::NULL, &[], &[]),
        Cell::Boolean(value) => tagged(tag::BOOLEAN, &[(*value).into()], &[]),
        Cell::Int(value) => tagged(tag::INT, &value.to_be_bytes(), &[]),
        Cell::Long(value) => tagged(tag::LONG, &value.to_be_bytes(), &[]),
        Cell::Float(value) => tagged(tag::FLOAT, &value.to_be_bytes(), &[]),
        Cell::Double(value) => tagged(tag::DOUBLE, &value.to_be_bytes(), &[]),
        Cell::DateTime(value) => tagged(
            tag::DATETIME,
            &value.millis.to_be_bytes(),
            &((value.offset() / MINUTE) as i16).to_be_bytes(),
        ),
        Cell::Bytes(bytes) => tagged(tag::BYTES, &length(bytes.len()), bytes),
        Cell::Text(text) if text.len() < u16::MAX.into() => tagged(tag::TEXT, &length(text.len())[2..], text),
        Cell::Text(text) => tagged(tag::LONG_TEXT, &length(text.len()), text),
        Cell::BigDecimal(text) => tagged(tag::BIGDECIMAL, &length(text.len()), text),
        Cell::BigInteger(text) => {
            let bytes = big::parse_integer(text).unwrap_or_default().to_signed_bytes_be();
            tagged(tag::BIGINTEGER, &length(bytes.len()), &bytes)
        }
        Cell::Tuple(items) => tagged(tag::TUPLE, &length(items.clone().count()), &[]),
        Cell::Bag(items) => tagged(tag::BAG, &(items.clone().count() as u64).to_be_bytes(), &[]),
        Cell::Map(items) => tagged(tag::MAP, &length(items.clone().count()), &[]),
    }
    match cell {
        Cell::Map(entries) => entries.flat_map(Cell::items).for_each(|part| put(part, out)),
        Cell::Tuple(items) | Cell::Bag(items) => items.for_each(|item| put(item, out)),
        _ => {}
    }
}

/// One value without the values within it, which follow.
pub enum Head<'a> {
    /// Its tag and its bytes.
    Simple(u8, &'a [u8]),
    /// Its tag, and how many values it holds. A map's keys count as values.
    Complex(u8, usize),
}

#[inline(always)]
pub fn count(cursor: &mut Cursor) -> io::Result<usize> {
    within_limit(u32::from_be_bytes(cursor.array()?).into())
}

#[inline(always)]
fn within_limit(count: u64) -> io::Result<usize> {
    if count > MAX_RECORD_BYTES as u64 {
        Err(too_large("a value", MAX_RECORD_BYTES))
    } else {
        Ok(count as usize)
    }
}

#[inline(always)]
pub fn head<'a>(cursor: &mut Cursor<'a>) -> io::Result<Head<'a>> {
    let tag = cursor.byte()?;
    let length = match tag {
        tag::NULL => 0,
        tag::BOOLEAN | tag::BYTE => 1,
        tag::INT | tag::FLOAT => 4,
        tag::LONG | tag::DOUBLE => 8,
        tag::DATETIME => 10,
        tag::TEXT => u16::from_be_bytes(cursor.array()?).into(),
        tag::BYTES | tag::LONG_TEXT | tag::BIGINTEGER | tag::BIGDECIMAL => count(cursor)?,
        tag::TUPLE => return Ok(Head::Complex(tag, count(cursor)?)),
        tag::MAP => return Ok(Head::Complex(tag, 2 * count(cursor)?)),
        tag::BAG => return Ok(Head::Complex(tag, within_limit(u64::from_be_bytes(cursor.array()?))?)),
        _ => return Err(damaged(format_args!("{tag} is not the number of a type"))),
    };
    Ok(Head::Simple(tag, cursor.take(length)?))
}

#[inline(always)]
pub fn skip(cursor: &mut Cursor) -> io::Result<()> {
    let mut due = 1usize;
    while due > 0 {
        due -= 1;
        if let Head::Complex(_, count) = head(cursor)? {
            due = due.saturating_add(count);
        }
    }
    Ok(())
}

pub fn value(cursor: &mut Cursor, depth: usize) -> io::Result<Value> {
    let (tag, count) = match head(cursor)? {
        Head::Simple(tag, bytes) => return simple_value(tag, bytes),
        Head::Complex(..) if depth > MAX_DEPTH => return Err(too_deep()),
        Head::Complex(tag, count) => (tag, count),
    };
    let mut items = Vec::with_capacity(count.min(cursor.rest.len()));
    for _ in 0..count {
        items.push(value(cursor, depth + 1)?);
    }
    Ok(match tag {
        tag::TUPLE => Value::Tuple(items),
        tag::BAG if items.iter().all(|item| matches!(item, Value::Tuple(_) | Value::Null)) => {
            Value::Bag(items)
        }
        tag::BAG => return Err(damaged("a bag holds something other than tuples")),
        _ => {
            let mut parts = items.into_iter();
            Value::Map(std::iter::from_fn(|| Some((parts.next()?.to_string(), parts.next()?))).collect())
        }
    })
}

fn simple_value(tag: u8, bytes: &[u8]) -> io::Result<Value> {
    let mut cursor = Cursor::new(bytes);
    Ok(match tag {
        tag::BOOLEAN => Value::Boolean(cursor.byte()? != 0),
        tag::BYTE => Value::Int((cursor.byte()? as i8).into()),
        tag::INT => Value::Int(i32::from_be_bytes(cursor.array()?)),
        tag::LONG => Value::Long(i64::from_be_bytes(cursor.array()?)),
        tag::FLOAT => Value::Float(f32::from_be_bytes(cursor.array()?)),
        tag::DOUBLE => Value::Double(f64::from_be_bytes(cursor.array()?)),
        tag::DATETIME => {
            let (millis, minutes) =
                (i64::from_be_bytes(cursor.array()?), i16::from_be_bytes(cursor.array()?));
            let zone = (minutes.unsigned_abs() < 24 * 60).then(|| Zone::fixed(i64::from(minutes) * MINUTE));
            Value::DateTime(
                zone.and_then(|zone| DateTime::new(millis, zone))
                    .ok_or_else(|| damaged("a datetime is impossible"))?,
            )
        }
        tag::BYTES => Value::Bytes(bytes.to_vec()),
        tag::TEXT | tag::LONG_TEXT => Value::Text(String::from_utf8_lossy(bytes).into_owned()),
        tag::BIGINTEGER => Value::BigInteger(BigInt::from_signed_bytes_be(bytes)),
        tag::BIGDECIMAL => {
            Value::BigDecimal(big::parse_decimal(bytes).ok_or_else(|| damaged("a bigdecimal is no number"))?)
        }
        _ => Value::Null,
    })
}
