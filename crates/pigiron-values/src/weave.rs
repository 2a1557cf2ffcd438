//! One array from the rows of several, with loops of its own for the common types.

use std::borrow::Cow;
use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, ArrowPrimitiveType, AsArray, BooleanArray, GenericByteViewArray, PrimitiveArray,
};
use arrow::buffer::NullBuffer;
use arrow::compute::interleave;
use arrow::datatypes::{
    BinaryViewType, ByteViewType, DataType, Float64Type, Int32Type, Int64Type, StringViewType,
};

use crate::views::INLINE;
use crate::{Result, ValueError};

/// For each of `rows` rows, `width` values in turn. `place` gives the source and its row for a row
/// and a position in it. The sources have one type.
#[inline]
pub fn weave(
    sources: &[&dyn Array],
    rows: usize,
    width: usize,
    place: impl Fn(usize, usize) -> (usize, usize),
) -> Result<ArrayRef> {
    let grid = Grid { rows, width, place };
    match sources.first().ok_or_else(|| ValueError::new("there are no values to choose from"))?.data_type() {
        DataType::Boolean => Ok(grid.booleans(sources)),
        DataType::Int32 => Ok(grid.primitives::<Int32Type>(sources)),
        DataType::Int64 => Ok(grid.primitives::<Int64Type>(sources)),
        DataType::Float64 => Ok(grid.primitives::<Float64Type>(sources)),
        DataType::Utf8View => Ok(grid.views::<StringViewType>(sources)),
        DataType::BinaryView => Ok(grid.views::<BinaryViewType>(sources)),
        _ => Ok(interleave(sources, &grid.collect(|source, row| (source, row)))?),
    }
}

struct Grid<P> {
    rows: usize,
    width: usize,
    place: P,
}

impl<P: Fn(usize, usize) -> (usize, usize)> Grid<P> {
    #[inline(always)]
    fn collect<T: Copy + Default>(&self, value: impl Fn(usize, usize) -> T) -> Vec<T> {
        if self.width == 1 {
            return (0..self.rows)
                .map(|row| (self.place)(row, 0))
                .map(|(source, row)| value(source, row))
                .collect();
        }
        let mut values = vec![T::default(); self.rows * self.width];
        for position in 0..self.width {
            for (row, slots) in values.chunks_exact_mut(self.width).enumerate() {
                let (source, row) = (self.place)(row, position);
                slots[position] = value(source, row);
            }
        }
        values
    }

    fn nulls(&self, sources: &[&dyn Array]) -> Option<NullBuffer> {
        let nulls: Vec<_> =
            sources.iter().map(|source| source.nulls().filter(|nulls| nulls.null_count() > 0)).collect();
        nulls.iter().flatten().next()?;
        let valid = self.collect(|source, row| nulls[source].is_none_or(|nulls| nulls.is_valid(row)));
        Some(crate::compare::select(&valid, |valid| valid).into())
    }

    fn booleans(&self, sources: &[&dyn Array]) -> ArrayRef {
        let values: Vec<_> = sources.iter().map(|source| source.as_boolean().values()).collect();
        let values = self.collect(|source, row| values[source].value(row));
        Arc::new(BooleanArray::new(crate::compare::select(&values, |value| value), self.nulls(sources)))
    }

    fn primitives<T: ArrowPrimitiveType>(&self, sources: &[&dyn Array]) -> ArrayRef {
        let values: Vec<&[T::Native]> =
            sources.iter().map(|source| &source.as_primitive::<T>().values()[..]).collect();
        Arc::new(PrimitiveArray::<T>::new(
            self.collect(|source, row| values[source][row]).into(),
            self.nulls(sources),
        ))
    }

    #[allow(unsafe_code)]
    fn views<T: ByteViewType>(&self, sources: &[&dyn Array]) -> ArrayRef {
        let (mut buffers, mut shifted) = (Vec::new(), Vec::<Cow<[u128]>>::new());
        for source in sources.iter().map(|source| source.as_byte_view::<T>()) {
            let (mut views, shift) = (Cow::Borrowed(&source.views()[..]), (buffers.len() as u128) << 64);
            if shift > 0 && !source.data_buffers().is_empty() {
                let long = views.to_mut().iter_mut().filter(|view| **view as u32 as usize > INLINE);
                long.for_each(|view| *view += shift);
            }
            shifted.push(views);
            buffers.extend_from_slice(source.data_buffers());
        }
        let shifted: Vec<&[u128]> = shifted.iter().map(AsRef::as_ref).collect();
        let views = self.collect(|source, row| shifted[source][row]);
        // SAFETY: each view is a source's, with its buffer renumbered to where that buffer now is.
        // Checking the text again would cost several times the weaving.
        Arc::new(unsafe {
            GenericByteViewArray::<T>::new_unchecked(views.into(), buffers, self.nulls(sources))
        })
    }
}
