//! Reaching into tuples, bags and maps, a batch at a time.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, StringViewArray, UInt64Array, new_null_array};
use arrow::buffer::NullBuffer;
use arrow::compute::{interleave, nullif, take};

use crate::compare::select;
use crate::{AnyBuilder, Cell, Lists, ListsBuilder, Reader, Result, ValueError, Views};

/// The array, null also where `nulls` says.
pub fn with_nulls(array: &ArrayRef, nulls: Option<&NullBuffer>) -> Result<ArrayRef> {
    match nulls.filter(|nulls| nulls.null_count() > 0) {
        Some(nulls) => Ok(nullif(array, &BooleanArray::new(!nulls.inner(), None))?),
        None => Ok(Arc::clone(array)),
    }
}

/// The values at these rows; null for `None`.
pub fn pick(array: &ArrayRef, rows: impl IntoIterator<Item = Option<usize>>) -> Result<ArrayRef> {
    let rows = rows.into_iter();
    let (mut places, mut valid) =
        (Vec::with_capacity(rows.size_hint().0), Vec::with_capacity(rows.size_hint().0));
    for row in rows {
        places.push(row.unwrap_or(0) as u64);
        valid.push(row.is_some());
    }
    let nulls = NullBuffer::from(select(&valid, |valid| valid));
    let rows = UInt64Array::new(places.into(), Some(nulls).filter(|nulls| nulls.null_count() > 0));
    if rows.null_count() == rows.len() {
        return Ok(new_null_array(array.data_type(), rows.len()));
    }
    Ok(take(array, &rows, None)?)
}

/// Null for a null tuple and past the end of a tuple.
pub fn member(tuple: &ArrayRef, index: usize) -> Result<ArrayRef> {
    if let Some(tuple) = tuple.as_struct_opt() {
        let missing =
            || ValueError::new(format!("a tuple of {} fields has no ${index}", tuple.num_columns()));
        return with_nulls(tuple.columns().get(index).ok_or_else(missing)?, tuple.nulls());
    }
    let tuples = tuple.as_list_opt::<i32>().ok_or_else(|| ValueError::expected("a tuple", tuple))?;
    let position = |(row, at): (usize, &[i32])| {
        (tuples.is_valid(row) && index < (at[1] - at[0]) as usize).then(|| at[0] as usize + index)
    };
    pick(tuples.values(), tuples.offsets().windows(2).enumerate().map(position))
}

/// The members of ragged tuples from this position on.
pub fn tail(tuple: &ArrayRef, from: usize) -> Result<ArrayRef> {
    let tuples = Lists::of(tuple)?;
    let mut tails = ListsBuilder::new(tuples.rows());
    let mut kept = Vec::with_capacity(tuples.items.len());
    for (row, members) in tuples.ranges().enumerate() {
        kept.extend(members.skip(from).map(|member| member as u64));
        tails.end(kept.len(), tuples.is_valid(row));
    }
    tails.finish(take(&tuples.items, &UInt64Array::from(kept), None)?).into_ragged()
}

/// The members of ragged tuples of one type, side by side. A null tuple adds one null member.
pub fn concat(tuples: &[ArrayRef]) -> Result<ArrayRef> {
    let parts = tuples.iter().map(|tuple| Lists::of(tuple)).collect::<Result<Vec<_>>>()?;
    let first = parts.first().ok_or_else(|| ValueError::new("there are no tuples to put together"))?;
    let null = new_null_array(first.items.data_type(), 1);
    let mut joined = ListsBuilder::new(first.rows());
    let mut members = Vec::with_capacity(parts.iter().map(|part| part.items.len()).sum());
    for row in 0..first.rows() {
        for (source, part) in parts.iter().enumerate() {
            match part.is_valid(row) {
                true => members.extend(part.range(row).map(|member| (source, member))),
                false => members.push((parts.len(), 0)),
            }
        }
        joined.end(members.len(), true);
    }
    let sources: Vec<&dyn Array> = parts.iter().map(|part| &*part.items).chain([&*null]).collect();
    joined.finish(interleave(&sources, &members)?).into_ragged()
}

pub fn lookup(map: &ArrayRef, key: &str) -> Result<ArrayRef> {
    let maps = map.as_map_opt().ok_or_else(|| ValueError::expected("a map", map))?;
    let key = StringViewArray::from_iter_values([key]);
    let (keys, key) = (Views::of(maps.keys())?, Views::new(&key));
    let position = |(row, at): (usize, &[i32])| {
        maps.is_valid(row)
            .then(|| (at[0] as usize..at[1] as usize).find(|&entry| keys.equals(entry, &key, 0)))?
    };
    pick(maps.values(), maps.offsets().windows(2).enumerate().map(position))
}

/// Maps as bags of (key, value) tuples.
pub fn entries(map: &ArrayRef) -> Result<ArrayRef> {
    Ok(Lists::of(map)?.into_bag())
}

/// The rows that FLATTEN makes of values of any type, as bags of ragged tuples.
pub fn rows(any: &ArrayRef) -> Result<ArrayRef> {
    let reader = Reader::new(any)?;
    let (mut bags, mut tuples) = (ListsBuilder::new(any.len()), ListsBuilder::new(any.len()));
    let (mut members, mut tuple_count) = (AnyBuilder::new(any.len()), 0);
    for row in 0..any.len() {
        let mut add_row = |cell: Cell<'_>| {
            match cell {
                Cell::Tuple(items) => items.for_each(|item| members.push(item)),
                other => members.push(other),
            }
            tuples.end(members.count(), true);
            tuple_count += 1;
        };
        match reader.cell(row) {
            Cell::Bag(items) | Cell::Map(items) => items.for_each(add_row),
            other => add_row(other),
        }
        bags.end(tuple_count, true);
    }
    Ok(bags.finish(tuples.finish(members.finish()).into_ragged()?).into_bag())
}

/// Bags, with an empty one in place of each null.
pub fn or_empty(bag: &ArrayRef) -> Result<ArrayRef> {
    if bag.null_count() == 0 {
        return Ok(Arc::clone(bag));
    }
    Ok(Lists { nulls: None, ..Lists::of(bag)? }.into_bag())
}
