//! Any number of blocks to one batch of arrays.

use std::sync::Arc;

use arrow::array::{
    ArrayRef, AsArray, BinaryViewArray, BooleanArray, BooleanBufferBuilder, GenericByteArray,
    NullBufferBuilder, OffsetSizeTrait, PrimitiveArray,
};
use arrow::buffer::{BooleanBuffer, Buffer, NullBuffer, OffsetBuffer};
use arrow::datatypes::{
    ArrowNativeType, ArrowPrimitiveType, ByteArrayType, DataType, Decimal128Type, Float32Type, Float64Type,
    Int32Type, Int64Type, LargeBinaryType, LargeUtf8Type, Utf8Type,
};

use super::numbers;
use crate::views::{INLINE, view_at};
use crate::{Result, ValueError, bag_array, map_array, ragged_array, tuple_array};

/// A column's text is gathered in one buffer, because every operation on views pays for each buffer that they
/// have. Past this size a new one starts, so that offsets fit their 32 bits.
const BUFFER_BYTES: usize = 1 << 30;

/// Each block comes with its number of rows. All were [packed](super::pack) from columns of these types.
pub fn unpack(blocks: &[(Buffer, usize)], types: &[DataType]) -> Result<Vec<ArrayRef>> {
    let mut unpacker =
        Unpacker { cursors: blocks.iter().map(|(block, _)| Cursor { block, at: 0 }).collect() };
    let rows: Vec<usize> = blocks.iter().map(|(_, rows)| *rows).collect();
    types.iter().map(|ty| unpacker.column(ty, &rows)).collect()
}

struct Cursor<'a> {
    block: &'a Buffer,
    at: usize,
}

impl Cursor<'_> {
    fn take(&mut self, count: usize) -> Result<&[u8]> {
        self.at += count;
        self.block.get(self.at - count..self.at).ok_or_else(damaged)
    }

    fn bits(&mut self, count: usize) -> Result<BooleanBuffer> {
        let length = self.take(count.div_ceil(8))?.len();
        Ok(BooleanBuffer::new(self.block.slice_with_length(self.at - length, length), 0, count))
    }

    fn numbers<T>(
        &mut self,
        count: usize,
        convert: impl Fn(i64) -> T + Copy,
        out: &mut Vec<T>,
    ) -> Result<()> {
        self.at += numbers::read(&self.block[self.at..], count, convert, out).ok_or_else(damaged)?;
        Ok(())
    }
}

fn damaged() -> ValueError {
    ValueError::new("rows that were set aside came back damaged")
}

/// `rows` always says how many values of the current column each block has.
struct Unpacker<'a> {
    cursors: Vec<Cursor<'a>>,
}

impl Unpacker<'_> {
    fn column(&mut self, ty: &DataType, rows: &[usize]) -> Result<ArrayRef> {
        let nulls = self.nulls(rows)?;
        Ok(match ty {
            DataType::Boolean => {
                let mut bits = BooleanBufferBuilder::new(rows.iter().sum());
                for (cursor, rows) in self.cursors.iter_mut().zip(rows) {
                    bits.append_buffer(&cursor.bits(*rows)?);
                }
                Arc::new(BooleanArray::new(bits.finish(), nulls))
            }
            DataType::Int32 => self.primitives::<Int32Type>(rows, nulls, |x| x as i32)?,
            DataType::Int64 => self.primitives::<Int64Type>(rows, nulls, |x| x)?,
            DataType::Float32 => self.primitives::<Float32Type>(rows, nulls, |x| f32::from_bits(x as u32))?,
            DataType::Float64 => self.primitives::<Float64Type>(rows, nulls, |x| f64::from_bits(x as u64))?,
            DataType::Decimal128(..) => {
                let (low, high) = (self.numbers(rows, |x| x as u64)?, self.numbers(rows, |x| x)?);
                let values =
                    high.iter().zip(low).map(|(high, low)| i128::from(*high) << 64 | i128::from(low));
                Arc::new(
                    PrimitiveArray::<Decimal128Type>::new(values.collect(), nulls).with_data_type(ty.clone()),
                )
            }
            DataType::Utf8View | DataType::BinaryView => self.views(ty, rows, nulls)?,
            DataType::Utf8 => self.bytes::<Utf8Type>(rows, nulls)?,
            DataType::LargeUtf8 => self.bytes::<LargeUtf8Type>(rows, nulls)?,
            DataType::LargeBinary => self.bytes::<LargeBinaryType>(rows, nulls)?,
            DataType::Struct(members) => tuple_array(
                members.iter().map(|member| self.column(member.data_type(), rows)).collect::<Result<_>>()?,
                nulls,
            ),
            DataType::List(item) => self
                .lists(item.data_type(), rows)
                .map(|(offsets, items)| ragged_array(offsets, items, nulls))?,
            DataType::LargeList(item) => {
                self.lists(item.data_type(), rows).map(|(offsets, items)| bag_array(offsets, items, nulls))?
            }
            DataType::Map(entry, _) => {
                let (offsets, entries) = self.lists(entry.data_type(), rows)?;
                map_array(
                    offsets,
                    entries.as_struct().column(0).clone(),
                    entries.as_struct().column(1).clone(),
                    nulls,
                )
            }
            _ => return Err(damaged()),
        })
    }

    fn nulls(&mut self, rows: &[usize]) -> Result<Option<NullBuffer>> {
        let mut nulls = NullBufferBuilder::new(rows.iter().sum());
        for (cursor, rows) in self.cursors.iter_mut().zip(rows) {
            match cursor.take(1)? {
                [0] => nulls.append_n_non_nulls(*rows),
                _ => nulls.append_buffer(&cursor.bits(*rows)?.into()),
            }
        }
        Ok(nulls.finish())
    }

    fn numbers<T>(&mut self, rows: &[usize], convert: impl Fn(i64) -> T + Copy) -> Result<Vec<T>> {
        let mut values = Vec::with_capacity(rows.iter().sum());
        self.cursors
            .iter_mut()
            .zip(rows)
            .try_for_each(|(cursor, rows)| cursor.numbers(*rows, convert, &mut values))?;
        Ok(values)
    }

    fn primitives<T: ArrowPrimitiveType>(
        &mut self,
        rows: &[usize],
        nulls: Option<NullBuffer>,
        convert: impl Fn(i64) -> T::Native + Copy,
    ) -> Result<ArrayRef> {
        Ok(Arc::new(PrimitiveArray::<T>::new(self.numbers(rows, convert)?.into(), nulls)))
    }

    #[allow(unsafe_code)]
    fn views(&mut self, ty: &DataType, rows: &[usize], nulls: Option<NullBuffer>) -> Result<ArrayRef> {
        let lengths = self.numbers(rows, |length| length as u32)?;
        let has_long = lengths.iter().fold(0, |longest, length| longest.max(*length)) as usize > INLINE;
        let mut left: usize = if has_long { lengths.iter().map(|length| *length as usize).sum() } else { 0 };
        let (mut views, mut buffers, mut rest) =
            (Vec::with_capacity(lengths.len()), Vec::<Vec<u8>>::new(), &lengths[..]);
        for (cursor, rows) in self.cursors.iter_mut().zip(rows) {
            let own;
            (own, rest) = rest.split_at(*rows);
            let total: usize = own.iter().map(|length| *length as usize).sum();
            let text = &cursor.block[cursor.at..];
            if total > u32::MAX as usize - BUFFER_BYTES {
                return Err(ValueError::new("one value holds more than 3 GB of text"));
            } else if has_long && buffers.last().is_none_or(|last| last.len() > BUFFER_BYTES) {
                buffers.push(Vec::with_capacity(left.min(BUFFER_BYTES)));
            }
            let (number, base) =
                (buffers.len().saturating_sub(1) as u32, buffers.last().map_or(0, Vec::len) as u32);
            let copied = cursor.take(total)?;
            if let Some(buffer) = buffers.last_mut() {
                buffer.extend_from_slice(copied);
                left -= total;
            }
            let mut at = 0;
            views.extend(own.iter().map(|length| {
                at += length;
                view_at(&text[(at - length) as usize..], *length, number, base + at - length)
            }));
        }
        let buffers: Vec<Buffer> = buffers.into_iter().map(Buffer::from_vec).collect();
        // SAFETY: each view covers bytes of a buffer that `pack` copied from one value of this type.
        // Validating them again would cost more than all the rest of reading a block.
        Ok(unsafe {
            let bytes = BinaryViewArray::new_unchecked(views.into(), buffers, nulls);
            if *ty == DataType::Utf8View {
                Arc::new(bytes.to_string_view_unchecked())
            } else {
                Arc::new(bytes)
            }
        })
    }

    /// With the number of items or bytes in each block.
    fn offsets<O: OffsetSizeTrait>(&mut self, rows: &[usize]) -> Result<(OffsetBuffer<O>, Vec<usize>)> {
        let lengths = self.numbers(rows, |length| length as usize)?;
        if O::from_usize(lengths.iter().sum()).is_none() {
            return Err(ValueError::new("one group holds more than 2 billion members of tuples or maps"));
        }
        let mut rest = lengths.iter();
        let totals = rows.iter().map(|rows| rest.by_ref().take(*rows).sum()).collect();
        Ok((OffsetBuffer::from_lengths(lengths), totals))
    }

    fn bytes<T: ByteArrayType>(&mut self, rows: &[usize], nulls: Option<NullBuffer>) -> Result<ArrayRef> {
        let (offsets, totals) = self.offsets::<T::Offset>(rows)?;
        let mut bytes = Vec::with_capacity(offsets[offsets.len() - 1].as_usize());
        for (cursor, total) in self.cursors.iter_mut().zip(totals) {
            bytes.extend_from_slice(cursor.take(total)?);
        }
        Ok(Arc::new(GenericByteArray::<T>::try_new(offsets, bytes.into(), nulls)?))
    }

    fn lists<O: OffsetSizeTrait>(
        &mut self,
        item: &DataType,
        rows: &[usize],
    ) -> Result<(OffsetBuffer<O>, ArrayRef)> {
        let (offsets, totals) = self.offsets(rows)?;
        Ok((offsets, self.column(item, &totals)?))
    }
}
