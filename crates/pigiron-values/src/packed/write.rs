//! Rows of arrays to a block.

use arrow::array::{Array, ArrayRef, AsArray, OffsetSizeTrait};
use arrow::buffer::{BooleanBuffer, Buffer};
use arrow::datatypes::{DataType, Decimal128Type, Float32Type, Float64Type, Int32Type, Int64Type};

use super::{PADDING, numbers};
use crate::views::INLINE;
use crate::{Result, ValueError, Views};

thread_local! {
    /// Blocks are made here, in the cache, and copied out once their size is known.
    static SCRATCH: std::cell::RefCell<Packer> = std::cell::RefCell::default();
}

/// Scratch space that one giant block needed is not kept.
const KEPT_SCRATCH: usize = 4 << 20;

/// The block of these rows, and the bytes that they will take as arrays again.
pub fn pack(columns: &[ArrayRef], rows: &[u32]) -> Result<(Buffer, usize)> {
    SCRATCH.with_borrow_mut(|packer| {
        packer.out.clear();
        packer.array_bytes = 0;
        columns.iter().try_for_each(|column| packer.column(column, rows))?;
        packer.out.extend_from_slice(&[0; PADDING]);
        let packed = (Buffer::from_vec(packer.out.clone()), packer.array_bytes);
        if packer.out.capacity() + 8 * packer.numbers.capacity() > KEPT_SCRATCH {
            *packer = Packer::default();
        }
        Ok(packed)
    })
}

#[derive(Default)]
struct Packer {
    out: Vec<u8>,
    numbers: Vec<i64>,
    array_bytes: usize,
}

impl Packer {
    fn column(&mut self, array: &dyn Array, rows: &[u32]) -> Result<()> {
        let nulls = array.nulls().filter(|nulls| nulls.null_count() > 0);
        self.out.push(nulls.is_some().into());
        nulls.inspect(|nulls| self.bits(nulls.inner(), rows));
        self.array_bytes += rows.len() * array.data_type().primitive_width().unwrap_or(0);
        match array.data_type() {
            DataType::Boolean => self.bits(array.as_boolean().values(), rows),
            DataType::Int32 => {
                self.values(array.as_primitive::<Int32Type>().values(), rows, |x| (x as u32).into())
            }
            DataType::Int64 => self.values(array.as_primitive::<Int64Type>().values(), rows, |x| x),
            DataType::Float32 => {
                self.values(array.as_primitive::<Float32Type>().values(), rows, |x| x.to_bits().into())
            }
            DataType::Float64 => {
                self.values(array.as_primitive::<Float64Type>().values(), rows, |x| x.to_bits() as i64)
            }
            DataType::Decimal128(..) => {
                let values = array.as_primitive::<Decimal128Type>().values();
                self.values(values, rows, |x| x as i64);
                self.values(values, rows, |x| (x >> 64) as i64);
            }
            DataType::Utf8View | DataType::BinaryView => self.views(Views::of(array)?, rows),
            DataType::Utf8 => {
                self.bytes(array.as_string::<i32>().offsets(), array.as_string::<i32>().values(), rows)
            }
            DataType::LargeUtf8 => {
                self.bytes(array.as_string::<i64>().offsets(), array.as_string::<i64>().values(), rows)
            }
            DataType::LargeBinary => {
                self.bytes(array.as_binary::<i64>().offsets(), array.as_binary::<i64>().values(), rows)
            }
            DataType::Struct(_) => {
                array.as_struct().columns().iter().try_for_each(|member| self.column(member, rows))?
            }
            DataType::List(_) => {
                self.lists(array.as_list::<i32>().offsets(), array.as_list::<i32>().values(), rows)?
            }
            DataType::LargeList(_) => {
                self.lists(array.as_list::<i64>().offsets(), array.as_list::<i64>().values(), rows)?
            }
            DataType::Map(..) => self.lists(array.as_map().offsets(), array.as_map().entries(), rows)?,
            other => return Err(ValueError::new(format!("Arrow's {other} is not a Pig type"))),
        }
        Ok(())
    }

    fn bits(&mut self, bits: &BooleanBuffer, rows: &[u32]) {
        let byte = |eight: &[u32]| {
            eight.iter().rev().fold(0, |byte, row| byte << 1 | u8::from(bits.value(*row as usize)))
        };
        self.out.extend(rows.chunks(8).map(byte));
    }

    fn values<T: Copy>(&mut self, values: &[T], rows: &[u32], number: impl Fn(T) -> i64) {
        self.numbers(rows.iter().map(|row| number(values[*row as usize])));
    }

    fn numbers(&mut self, numbers: impl Iterator<Item = i64>) {
        self.numbers.clear();
        self.numbers.extend(numbers);
        numbers::write(&self.numbers, &mut self.out);
    }

    fn views(&mut self, views: Views, rows: &[u32]) {
        self.numbers(rows.iter().map(|row| (views.view(*row as usize) as u32).into()));
        let (total, longest) = self
            .numbers
            .iter()
            .fold((0, 0), |(total, longest), len| (total + *len as usize, longest | *len as usize));
        self.array_bytes += 16 * rows.len() + if longest > INLINE { total } else { 0 };
        let start = self.out.len();
        self.out.resize(start + total + 64, 0);
        match longest {
            0..=16 => copy_texts::<16>(views, rows, &mut self.out[start..]),
            17..32 => copy_texts::<32>(views, rows, &mut self.out[start..]),
            _ => copy_texts::<64>(views, rows, &mut self.out[start..]),
        }
        self.out.truncate(start + total);
    }

    fn lengths<O: OffsetSizeTrait>(&mut self, offsets: &[O], rows: &[u32]) {
        self.array_bytes += size_of::<O>() * rows.len();
        self.numbers(rows.iter().map(|row| span(offsets, *row).len() as i64));
    }

    fn bytes<O: OffsetSizeTrait>(&mut self, offsets: &[O], bytes: &[u8], rows: &[u32]) {
        self.lengths(offsets, rows);
        self.array_bytes += self.numbers.iter().sum::<i64>() as usize;
        rows.iter().for_each(|row| self.out.extend_from_slice(&bytes[span(offsets, *row)]));
    }

    fn lists<O: OffsetSizeTrait>(&mut self, offsets: &[O], items: &dyn Array, rows: &[u32]) -> Result<()> {
        self.lengths(offsets, rows);
        let item_rows: Vec<u32> =
            rows.iter().flat_map(|row| span(offsets, *row)).map(|item| item as u32).collect();
        self.column(items, &item_rows)
    }
}

fn span<O: OffsetSizeTrait>(offsets: &[O], row: u32) -> std::ops::Range<usize> {
    offsets[row as usize].as_usize()..offsets[row as usize + 1].as_usize()
}

/// A copy of a fixed size is a few instructions; the next text overwrites what it copied too much.
fn copy_texts<const BLOCK: usize>(views: Views, rows: &[u32], out: &mut [u8]) {
    let mut at = 0;
    for row in rows {
        let (rest, length) = views.rest_without_branch(*row as usize);
        match rest.first_chunk::<BLOCK>() {
            Some(block) if length <= BLOCK => out[at..at + BLOCK].copy_from_slice(block),
            _ => out[at..at + length].copy_from_slice(&rest[..length]),
        }
        at += length;
    }
}
