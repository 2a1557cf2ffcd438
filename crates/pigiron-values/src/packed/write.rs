//! Rows of arrays to blocks.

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

/// Scratch space that a giant block needed is not kept.
const KEPT_SCRATCH: usize = 6 << 20;

/// Which rows go to which block.
#[derive(Clone, Copy)]
pub struct Deal<'a> {
    /// Block `n` gets `rows[offsets[n]..offsets[n + 1]]`.
    pub rows: &'a [u32],
    pub offsets: &'a [u32],
    /// Where every row goes to one block, in order: the block of each. Text is then read from front to back,
    /// which the CPU can fetch ahead.
    pub blocks: Option<&'a [u32]>,
}

impl<'a> Deal<'a> {
    fn runs(self) -> impl Iterator<Item = &'a [u32]> {
        self.offsets.windows(2).map(move |ends| &self.rows[ends[0] as usize..ends[1] as usize])
    }
}

/// The block of these rows, and the bytes that they will take as arrays again.
pub fn pack(columns: &[ArrayRef], rows: &[u32]) -> Result<(Buffer, usize)> {
    Ok(pack_each(columns, Deal { rows, offsets: &[0, rows.len() as u32], blocks: None })?.remove(0))
}

/// What [`pack`] gives for each block. Made a column at a time, which then lies in the cache.
pub fn pack_each(columns: &[ArrayRef], deal: Deal) -> Result<Vec<(Buffer, usize)>> {
    SCRATCH.with_borrow_mut(|packer| {
        let count = deal.offsets.len() - 1;
        packer.blocks.resize_with(count.max(packer.blocks.len()), Block::default);
        for block in &mut packer.blocks[..count] {
            block.bytes.clear();
            block.array_bytes = 0;
        }
        columns.iter().try_for_each(|column| packer.column(column, deal))?;
        let finished = |block: &mut Block| {
            block.bytes.extend_from_slice(&[0; PADDING]);
            (Buffer::from_vec(block.bytes.clone()), block.array_bytes)
        };
        let packed = packer.blocks[..count].iter_mut().map(finished).collect();
        let held: usize = packer.blocks.iter().map(|block| block.bytes.capacity()).sum();
        if held + 8 * packer.numbers.capacity() > KEPT_SCRATCH {
            *packer = Packer::default();
        }
        Ok(packed)
    })
}

#[derive(Default)]
struct Packer {
    blocks: Vec<Block>,
    numbers: Vec<i64>,
}

#[derive(Default)]
struct Block {
    bytes: Vec<u8>,
    array_bytes: usize,
}

impl Packer {
    fn column(&mut self, array: &dyn Array, deal: Deal) -> Result<()> {
        let nulls = array.nulls().filter(|nulls| nulls.null_count() > 0);
        let width = array.data_type().primitive_width().unwrap_or(0);
        for (block, rows) in self.blocks.iter_mut().zip(deal.runs()) {
            block.bytes.push(nulls.is_some().into());
            block.array_bytes += width * rows.len();
        }
        nulls.inspect(|nulls| self.bits(nulls.inner(), deal));
        match array.data_type() {
            DataType::Boolean => self.bits(array.as_boolean().values(), deal),
            DataType::Int32 => {
                self.values(array.as_primitive::<Int32Type>().values(), deal, |x| (x as u32).into())
            }
            DataType::Int64 => self.values(array.as_primitive::<Int64Type>().values(), deal, |x| x),
            DataType::Float32 => {
                self.values(array.as_primitive::<Float32Type>().values(), deal, |x| x.to_bits().into())
            }
            DataType::Float64 => {
                self.values(array.as_primitive::<Float64Type>().values(), deal, |x| x.to_bits() as i64)
            }
            DataType::Decimal128(..) => {
                let values = array.as_primitive::<Decimal128Type>().values();
                self.values(values, deal, |x| x as i64);
                self.values(values, deal, |x| (x >> 64) as i64);
            }
            DataType::Utf8View | DataType::BinaryView => self.views(Views::of(array)?, deal),
            DataType::Utf8 => {
                self.bytes(array.as_string::<i32>().offsets(), array.as_string::<i32>().values(), deal)
            }
            DataType::LargeUtf8 => {
                self.bytes(array.as_string::<i64>().offsets(), array.as_string::<i64>().values(), deal)
            }
            DataType::LargeBinary => {
                self.bytes(array.as_binary::<i64>().offsets(), array.as_binary::<i64>().values(), deal)
            }
            DataType::Struct(_) => {
                array.as_struct().columns().iter().try_for_each(|member| self.column(member, deal))?
            }
            DataType::List(_) => {
                self.lists(array.as_list::<i32>().offsets(), array.as_list::<i32>().values(), deal)?
            }
            DataType::LargeList(_) => {
                self.lists(array.as_list::<i64>().offsets(), array.as_list::<i64>().values(), deal)?
            }
            DataType::Map(..) => self.lists(array.as_map().offsets(), array.as_map().entries(), deal)?,
            other => return Err(ValueError::new(format!("Arrow's {other} is not a Pig type"))),
        }
        Ok(())
    }

    fn bits(&mut self, bits: &BooleanBuffer, deal: Deal) {
        let byte = |eight: &[u32]| {
            eight.iter().rev().fold(0, |byte, row| byte << 1 | u8::from(bits.value(*row as usize)))
        };
        self.blocks
            .iter_mut()
            .zip(deal.runs())
            .for_each(|(block, rows)| block.bytes.extend(rows.chunks(8).map(byte)));
    }

    fn values<T: Copy>(&mut self, values: &[T], deal: Deal, number: impl Fn(T) -> i64) {
        self.numbers(deal, |row| number(values[row as usize]), |_| 0);
    }

    /// `array_bytes` is what a block's numbers stand for.
    fn numbers(
        &mut self,
        deal: Deal,
        number: impl Fn(u32) -> i64,
        mut array_bytes: impl FnMut(&[i64]) -> usize,
    ) {
        for (block, rows) in self.blocks.iter_mut().zip(deal.runs()) {
            self.numbers.clear();
            self.numbers.extend(rows.iter().map(|row| number(*row)));
            numbers::write(&self.numbers, &mut block.bytes);
            block.array_bytes += array_bytes(&self.numbers);
        }
    }

    fn views(&mut self, views: Views, deal: Deal) {
        let mut length_bits = 0;
        let array_bytes = |lengths: &[i64]| {
            let (total, bits) = lengths.iter().fold((0, 0), |(total, bits), len| (total + len, bits | len));
            length_bits |= bits;
            16 * lengths.len() + if bits as usize > INLINE { total as usize } else { 0 }
        };
        self.numbers(deal, |row| (views.view(row as usize) as u32).into(), array_bytes);
        match length_bits {
            0..=16 => self.texts::<16>(views, deal),
            17..32 => self.texts::<32>(views, deal),
            _ => self.texts::<64>(views, deal),
        }
    }

    fn texts<const USUAL: usize>(&mut self, views: Views, deal: Deal) {
        match deal.blocks {
            Some(blocks) => (blocks.iter().enumerate()).for_each(|(row, block)| {
                views.append_to::<USUAL>(row, &mut self.blocks[*block as usize].bytes)
            }),
            None => {
                for (block, rows) in self.blocks.iter_mut().zip(deal.runs()) {
                    rows.iter().for_each(|row| views.append_to::<USUAL>(*row as usize, &mut block.bytes));
                }
            }
        }
    }

    fn bytes<O: OffsetSizeTrait>(&mut self, offsets: &[O], bytes: &[u8], deal: Deal) {
        let array_bytes =
            |lengths: &[i64]| size_of::<O>() * lengths.len() + lengths.iter().sum::<i64>() as usize;
        self.numbers(deal, |row| span(offsets, row).len() as i64, array_bytes);
        for (block, rows) in self.blocks.iter_mut().zip(deal.runs()) {
            rows.iter().for_each(|row| block.bytes.extend_from_slice(&bytes[span(offsets, *row)]));
        }
    }

    fn lists<O: OffsetSizeTrait>(&mut self, offsets: &[O], items: &dyn Array, deal: Deal) -> Result<()> {
        self.numbers(deal, |row| span(offsets, row).len() as i64, |lengths| size_of::<O>() * lengths.len());
        let (mut rows, mut ends) = (Vec::new(), vec![0]);
        for run in deal.runs() {
            rows.extend(run.iter().flat_map(|row| span(offsets, *row)).map(|item| item as u32));
            ends.push(rows.len() as u32);
        }
        self.column(items, Deal { rows: &rows, offsets: &ends, blocks: None })
    }
}

fn span<O: OffsetSizeTrait>(offsets: &[O], row: u32) -> std::ops::Range<usize> {
    offsets[row as usize].as_usize()..offsets[row as usize + 1].as_usize()
}
