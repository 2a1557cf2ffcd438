//! Bags, ragged tuples and maps as one thing: runs of items in a child array.

use std::ops::Range;

use arrow::array::{Array, ArrayRef, AsArray, NullBufferBuilder, OffsetSizeTrait, UInt64Array};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::compute::take;
use arrow::datatypes::DataType;

use crate::{Result, ValueError, bag_array, map_array, ragged_array, tuple_array, weave};

/// The runs of a batch without junk: they start at zero, cover every item, and are empty where null.
#[derive(Clone, Debug)]
pub struct Lists {
    pub offsets: Vec<usize>,
    /// A bag's tuples, a ragged tuple's members, or a map's (key, value) tuples.
    pub items: ArrayRef,
    pub nulls: Option<NullBuffer>,
}

impl Lists {
    pub fn of(array: &dyn Array) -> Result<Lists> {
        match array.data_type() {
            DataType::List(_) => {
                let list = array.as_list::<i32>();
                Lists::tidy(list.offsets(), list.values(), array.nulls())
            }
            DataType::LargeList(_) => {
                let list = array.as_list::<i64>();
                Lists::tidy(list.offsets(), list.values(), array.nulls())
            }
            DataType::Map(..) => {
                let map = array.as_map();
                let entries = tuple_array(map.entries().columns().to_vec(), None);
                Lists::tidy(map.offsets(), &entries, array.nulls())
            }
            _ => Err(ValueError::expected("a bag or a map", array)),
        }
    }

    fn tidy<O: OffsetSizeTrait>(
        offsets: &[O],
        items: &ArrayRef,
        nulls: Option<&NullBuffer>,
    ) -> Result<Lists> {
        let range = |row: usize| offsets[row].as_usize()..offsets[row + 1].as_usize();
        let rows = offsets.len() - 1;
        let has_junk =
            |nulls: &&NullBuffer| (0..rows).any(|row| nulls.is_null(row) && !range(row).is_empty());
        let Some(nulls) = nulls.filter(has_junk) else {
            let first = offsets[0].as_usize();
            return Ok(Lists {
                offsets: offsets.iter().map(|offset| offset.as_usize() - first).collect(),
                items: items.slice(first, offsets[rows].as_usize() - first),
                nulls: nulls.cloned(),
            });
        };
        let mut lists = ListsBuilder::new(rows);
        let mut kept = Vec::new();
        for row in 0..rows {
            if nulls.is_valid(row) {
                kept.extend(range(row).map(|item| item as u64));
            }
            lists.end(kept.len(), nulls.is_valid(row));
        }
        Ok(lists.finish(take(items, &UInt64Array::from(kept), None)?))
    }

    /// Each row's values in one or more columns of one type, as a run.
    pub fn across(columns: &[ArrayRef], nulls: Option<NullBuffer>) -> Result<Lists> {
        let sources: Vec<&dyn Array> = columns.iter().map(AsRef::as_ref).collect();
        let (rows, width) = (columns.first().map_or(0, |column| column.len()), columns.len());
        let items = match columns {
            [only] => only.clone(),
            _ => weave(&sources, rows, width, |row, column| (column, row))?,
        };
        let offsets: Vec<_> = (0..rows + 1).map(|row| row * width).collect();
        if nulls.is_none() {
            return Ok(Lists { offsets, items, nulls });
        }
        let offsets: Vec<_> = offsets.into_iter().map(|offset| offset as i64).collect();
        Lists::tidy(&offsets, &items, nulls.as_ref())
    }

    pub fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    pub fn range(&self, row: usize) -> Range<usize> {
        self.offsets[row]..self.offsets[row + 1]
    }

    pub fn ranges(&self) -> impl ExactSizeIterator<Item = Range<usize>> {
        self.offsets.windows(2).map(|pair| pair[0]..pair[1])
    }

    #[inline]
    pub fn is_valid(&self, row: usize) -> bool {
        self.nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row))
    }

    /// The row that an item belongs to.
    pub fn row_of(&self, item: usize) -> usize {
        self.offsets.partition_point(|&offset| offset <= item) - 1
    }

    /// The same runs over as many other items.
    pub fn with_items(self, items: ArrayRef) -> Lists {
        Lists { items, ..self }
    }

    pub fn into_bag(self) -> ArrayRef {
        let offsets = self.offsets.iter().map(|&offset| offset as i64).collect();
        bag_array(OffsetBuffer::new(offsets), self.items, self.nulls)
    }

    pub fn into_ragged(self) -> Result<ArrayRef> {
        Ok(ragged_array(self.small_offsets()?, self.items, self.nulls))
    }

    pub fn into_map(self) -> Result<ArrayRef> {
        let Some([keys, values]) = self.items.as_struct_opt().map(|entries| entries.columns()) else {
            return Err(ValueError::expected("(key, value) tuples", &self.items));
        };
        Ok(map_array(self.small_offsets()?, keys.clone(), values.clone(), self.nulls))
    }

    fn small_offsets(&self) -> Result<OffsetBuffer<i32>> {
        if i32::try_from(self.items.len()).is_err() {
            return Err(ValueError::new("a batch of tuples or maps has more than 2^31 members"));
        }
        Ok(OffsetBuffer::new(self.offsets.iter().map(|&offset| offset as i32).collect()))
    }
}

/// Marks where each row's run ends while the items are collected elsewhere.
pub struct ListsBuilder {
    offsets: Vec<usize>,
    nulls: NullBufferBuilder,
}

impl ListsBuilder {
    pub fn new(rows: usize) -> ListsBuilder {
        let mut offsets = Vec::with_capacity(rows + 1);
        offsets.push(0);
        ListsBuilder { offsets, nulls: NullBufferBuilder::new(rows) }
    }

    /// Ends a row, with `items` collected so far in all. A null row must have added none.
    #[inline]
    pub fn end(&mut self, items: usize, valid: bool) {
        self.offsets.push(items);
        self.nulls.append(valid);
    }

    pub fn finish(mut self, items: ArrayRef) -> Lists {
        Lists { offsets: self.offsets, items, nulls: self.nulls.finish() }
    }
}
