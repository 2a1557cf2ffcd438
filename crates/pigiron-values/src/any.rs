//! The self-describing encoding of a `bytearray` that may hold any value.
//!
//! A value is its type's tag and then its content. The content of a tuple, bag or map is its
//! items, each after a 4-byte length; a null item has length zero. A map's items are
//! (key, value) tuples.

use std::sync::Arc;

use arrow::array::{ArrayRef, LargeBinaryArray};
use arrow::buffer::{BooleanBuffer, OffsetBuffer};

use crate::datetime::DateTime;
use crate::{Cell, Items};

/// Tags rise in the order in which Pig sorts values of different types.
pub(crate) mod tag {
    pub const NULL: u8 = 0;
    pub const BOOLEAN: u8 = 1;
    pub const INT: u8 = 2;
    pub const LONG: u8 = 3;
    pub const FLOAT: u8 = 4;
    pub const DOUBLE: u8 = 5;
    pub const DATETIME: u8 = 6;
    pub const BYTES: u8 = 7;
    pub const TEXT: u8 = 8;
    pub const BIGINTEGER: u8 = 9;
    pub const BIGDECIMAL: u8 = 10;
    pub const MAP: u8 = 11;
    pub const TUPLE: u8 = 12;
    pub const BAG: u8 = 13;
}

impl Cell<'_> {
    #[inline]
    pub(crate) fn tag(&self) -> u8 {
        match self {
            Cell::Null => tag::NULL,
            Cell::Boolean(_) => tag::BOOLEAN,
            Cell::Int(_) => tag::INT,
            Cell::Long(_) => tag::LONG,
            Cell::Float(_) => tag::FLOAT,
            Cell::Double(_) => tag::DOUBLE,
            Cell::DateTime(_) => tag::DATETIME,
            Cell::Bytes(_) => tag::BYTES,
            Cell::Text(_) => tag::TEXT,
            Cell::BigInteger(_) => tag::BIGINTEGER,
            Cell::BigDecimal(_) => tag::BIGDECIMAL,
            Cell::Map(_) => tag::MAP,
            Cell::Tuple(_) => tag::TUPLE,
            Cell::Bag(_) => tag::BAG,
        }
    }
}

#[inline]
pub(crate) fn encode(cell: Cell<'_>, out: &mut Vec<u8>) {
    if !cell.is_null() {
        out.push(cell.tag());
    }
    match cell {
        Cell::Null => {}
        Cell::Boolean(value) => out.push(value.into()),
        Cell::Int(value) => out.extend_from_slice(&value.to_le_bytes()),
        Cell::Long(value) => out.extend_from_slice(&value.to_le_bytes()),
        Cell::Float(value) => out.extend_from_slice(&value.to_le_bytes()),
        Cell::Double(value) => out.extend_from_slice(&value.to_le_bytes()),
        Cell::DateTime(value) => out.extend_from_slice(&value.pack().to_le_bytes()),
        Cell::Bytes(bytes) | Cell::Text(bytes) | Cell::BigInteger(bytes) | Cell::BigDecimal(bytes) => {
            out.extend_from_slice(bytes)
        }
        Cell::Map(items) | Cell::Tuple(items) | Cell::Bag(items) => encode_items(items, out),
    }
}

fn encode_items(items: Items<'_>, out: &mut Vec<u8>) {
    match items.as_encoded() {
        Some(encoded) => out.extend_from_slice(encoded),
        None => items.for_each(|item| write_item(out, |out| encode(item, out))),
    }
}

/// Writes one item of a tuple, bag or map.
pub(crate) fn write_item(out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
    out.extend_from_slice(&[0; 4]);
    let start = out.len();
    write(out);
    let length = (out.len() - start) as u32;
    out[start - 4..start].copy_from_slice(&length.to_le_bytes());
}

pub(crate) fn next_item<'a>(items: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = items.split_first_chunk()?;
    let (item, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
    *items = rest;
    Some(item)
}

#[inline]
pub(crate) fn decode(bytes: &[u8]) -> Cell<'_> {
    fn fixed<const N: usize>(content: &[u8]) -> [u8; N] {
        content.try_into().unwrap_or([0; N])
    }
    let Some((&tag, content)) = bytes.split_first() else { return Cell::Null };
    match tag {
        tag::BOOLEAN => Cell::Boolean(content == [1]),
        tag::INT => Cell::Int(i32::from_le_bytes(fixed(content))),
        tag::LONG => Cell::Long(i64::from_le_bytes(fixed(content))),
        tag::FLOAT => Cell::Float(f32::from_le_bytes(fixed(content))),
        tag::DOUBLE => Cell::Double(f64::from_le_bytes(fixed(content))),
        tag::DATETIME => Cell::DateTime(DateTime::unpack(i128::from_le_bytes(fixed(content)))),
        tag::BYTES => Cell::Bytes(content),
        tag::TEXT => Cell::Text(content),
        tag::BIGINTEGER => Cell::BigInteger(content),
        tag::BIGDECIMAL => Cell::BigDecimal(content),
        tag::MAP => Cell::Map(Items::encoded(content)),
        tag::TUPLE => Cell::Tuple(Items::encoded(content)),
        tag::BAG => Cell::Bag(Items::encoded(content)),
        _ => Cell::Null,
    }
}

/// Writes one value from the outside in. Left unused, it writes null.
pub struct AnyWriter<'a>(pub(crate) &'a mut Vec<u8>);

impl AnyWriter<'_> {
    /// `write` appends UTF-8.
    #[inline]
    pub fn text(self, write: impl FnOnce(&mut Vec<u8>)) {
        self.0.push(tag::TEXT);
        write(self.0);
    }

    /// A bag whose tuples have one member each.
    pub fn bag_of<T>(self, members: impl Iterator<Item = T>, write: impl Fn(T, AnyWriter)) {
        self.0.push(tag::BAG);
        for member in members {
            write_item(self.0, |out| {
                out.push(tag::TUPLE);
                write_item(out, |out| write(member, AnyWriter(out)));
            });
        }
    }

    /// The keys are distinct, and UTF-8.
    pub fn map<T>(self, entries: impl Iterator<Item = (impl AsRef<[u8]>, T)>, write: impl Fn(T, AnyWriter)) {
        self.0.push(tag::MAP);
        for (key, value) in entries {
            write_item(self.0, |out| {
                out.push(tag::TUPLE);
                write_item(out, |out| encode(Cell::Text(key.as_ref()), out));
                write_item(out, |out| write(value, AnyWriter(out)));
            });
        }
    }
}

/// Builds an array of type `Any`.
pub struct AnyBuilder {
    data: Vec<u8>,
    offsets: Vec<i64>,
}

impl AnyBuilder {
    pub fn new(rows: usize) -> AnyBuilder {
        let mut offsets = Vec::with_capacity(rows + 1);
        offsets.push(0);
        AnyBuilder { data: Vec::with_capacity(rows * 9), offsets }
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    pub fn push(&mut self, cell: Cell<'_>) {
        self.push_with(|out| encode(cell, out));
    }

    #[inline]
    pub fn push_written(&mut self, write: impl FnOnce(AnyWriter)) {
        self.push_with(|out| write(AnyWriter(out)));
    }

    /// Writing nothing adds a null.
    #[inline(always)]
    pub(crate) fn push_with(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        write(&mut self.data);
        self.offsets.push(self.data.len() as i64);
    }

    pub fn finish(self) -> ArrayRef {
        let (starts, ends) = (&self.offsets, &self.offsets[1..]);
        let has_nulls = starts.iter().zip(ends).fold(false, |found, (start, end)| found | (start == end));
        let nulls =
            has_nulls.then(|| BooleanBuffer::collect_bool(ends.len(), |row| ends[row] > starts[row]).into());
        let offsets = OffsetBuffer::new(self.offsets.into());
        Arc::new(LargeBinaryArray::new(offsets, self.data.into(), nulls))
    }
}
