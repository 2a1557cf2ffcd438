//! The canonical key encoding: byte strings that are equal when Pig's keys are, and that sort as
//! ORDER does. No key is a prefix of another, so parts can be joined, and inverted for DESC.

use arrow::array::ArrayRef;

use crate::any::tag;
use crate::big::{self, Sign};
use crate::cell::Data;
use crate::views::{INLINE, low_bytes};
use crate::{Cell, Items, Ordered, Reader, Result, Views, print};

#[derive(Clone, Debug)]
pub struct Keys {
    pub data: Vec<u8>,
    /// One more than there are keys.
    pub offsets: Vec<usize>,
}

impl Keys {
    #[inline]
    pub fn get(&self, row: usize) -> &[u8] {
        &self.data[self.offsets[row]..self.offsets[row + 1]]
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn with_capacity(rows: usize, bytes: usize) -> Keys {
        let mut offsets = Vec::with_capacity(rows + 1);
        offsets.push(0);
        Keys { data: Vec::with_capacity(bytes), offsets }
    }
}

/// A key per row. Columns that `descending` does not reach are ascending.
pub fn encode_keys(columns: &[ArrayRef], descending: &[bool]) -> Result<Keys> {
    let rows = columns.first().map_or(0, |column| column.len());
    let directions = descending.iter().copied().chain(std::iter::repeat(false));
    let parts: Vec<_> = Reader::all(columns)?.into_iter().zip(directions).collect();
    let mut keys = Keys::with_capacity(rows, rows * columns.len() * 12 + 16);
    for row in 0..rows {
        for (reader, descending) in &parts {
            reader.write_key(row, *descending, &mut keys.data);
        }
        keys.offsets.push(keys.data.len());
    }
    Ok(keys)
}

impl Reader<'_> {
    /// The common types are put together in a register and written with one store.
    #[inline(always)]
    fn write_key(&self, row: usize, descending: bool, out: &mut Vec<u8>) {
        let short = match &self.data {
            _ if self.is_null(row) => Some((tag::NULL.into(), 1)),
            Data::Int(values) => Some((u128::from(narrow(values[row])) << 8 | tag::INT as u128, 5)),
            Data::Long(values) => Some((u128::from(wide(values[row])) << 8 | tag::LONG as u128, 9)),
            Data::Double(values) => {
                Some((u128::from(wide(values[row].rank())) << 8 | tag::DOUBLE as u128, 9))
            }
            Data::Text(views) => short_text(views, row, tag::TEXT),
            Data::Bytes(views) => short_text(views, row, tag::BYTES),
            _ => None,
        };
        if let Some((key, length)) = short {
            return print::prefix(&(if descending { !key } else { key }).to_le_bytes(), length, out);
        }
        let start = out.len();
        write_key(self.cell(row), out);
        if descending {
            invert(&mut out[start..]);
        }
    }
}

#[inline(always)]
fn short_text(views: &Views<'_>, row: usize, tag: u8) -> Option<(u128, usize)> {
    const ONES: u128 = u128::from_le_bytes([1; 16]);
    let (length, bytes) = (views.view(row) as u32 as usize, views.view(row) >> 32);
    let needs_escape = bytes.wrapping_sub(ONES * 2) & !bytes & (ONES * 0x80) & low_bytes(length) != 0;
    (length <= INLINE && !needs_escape).then_some((bytes << 8 | tag as u128, length + 2))
}

/// Signed numbers as words whose little-endian bytes sort.
#[inline(always)]
fn narrow(value: i32) -> u32 {
    ((value ^ i32::MIN) as u32).swap_bytes()
}

#[inline(always)]
fn wide(value: i64) -> u64 {
    ((value ^ i64::MIN) as u64).swap_bytes()
}

/// Appends one value's ascending key.
pub fn write_key(cell: Cell<'_>, out: &mut Vec<u8>) {
    out.push(cell.tag());
    match cell {
        Cell::Null => {}
        Cell::Boolean(value) => out.push(value.into()),
        Cell::Int(value) => out.extend_from_slice(&narrow(value).to_le_bytes()),
        Cell::Long(value) => out.extend_from_slice(&wide(value).to_le_bytes()),
        Cell::Float(value) => out.extend_from_slice(&narrow(value.rank()).to_le_bytes()),
        Cell::Double(value) => out.extend_from_slice(&wide(value.rank()).to_le_bytes()),
        Cell::DateTime(value) => out.extend_from_slice(&wide(value.millis).to_le_bytes()),
        Cell::Bytes(bytes) | Cell::Text(bytes) => terminated(bytes, out),
        Cell::BigInteger(text) | Cell::BigDecimal(text) => big_number(text, out),
        Cell::Tuple(members) => {
            size(members.clone().count(), out);
            members.for_each(|member| write_key(member, out));
        }
        Cell::Bag(items) | Cell::Map(items) => unordered(items, out),
    }
}

/// Zero ends the bytes; a zero or a one among them becomes two bytes.
fn terminated(bytes: &[u8], out: &mut Vec<u8>) {
    if bytes.iter().fold(u8::MAX, |least, &byte| least.min(byte)) > 1 {
        out.extend_from_slice(bytes);
    } else {
        for &byte in bytes {
            if byte > 1 { out.push(byte) } else { out.extend_from_slice(&[1, byte + 1]) }
        }
    }
    out.push(0);
}

fn size(count: usize, out: &mut Vec<u8>) {
    out.push(count.min(255) as u8);
    if count >= 255 {
        out.extend_from_slice(&(count as u64).to_be_bytes());
    }
}

fn unordered(items: Items<'_>, out: &mut Vec<u8>) {
    let mut keys = Keys::with_capacity(8, 128);
    for item in items {
        write_key(item, &mut keys.data);
        keys.offsets.push(keys.data.len());
    }
    let mut sorted: Vec<_> = (0..keys.len()).map(|item| keys.get(item)).collect();
    sorted.sort_unstable();
    size(sorted.len(), out);
    sorted.into_iter().for_each(|key| out.extend_from_slice(key));
}

/// The sign, the place of the first digit, and the digits without trailing zeros.
fn big_number(text: &[u8], out: &mut Vec<u8>) {
    let (unscaled, scale) = big::parse_decimal(text).unwrap_or_default().into_bigint_and_scale();
    out.push((unscaled.sign() > Sign::Minus) as u8 + (unscaled.sign() > Sign::NoSign) as u8);
    if unscaled.sign() == Sign::NoSign {
        return;
    }
    let (start, digits) = (out.len(), unscaled.magnitude().to_string());
    out.extend_from_slice(&wide(digits.len() as i64 - scale).to_le_bytes());
    terminated(digits.trim_end_matches('0').as_bytes(), out);
    if unscaled.sign() == Sign::Minus {
        invert(&mut out[start..]);
    }
}

fn invert(bytes: &mut [u8]) {
    bytes.iter_mut().for_each(|byte| *byte = !*byte);
}
