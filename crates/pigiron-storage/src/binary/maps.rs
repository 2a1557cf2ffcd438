//! A map in ORC or Parquet is a list of entries, which may repeat a key. In Pig's maps the last one counts.

use std::collections::HashSet;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray};
use arrow::buffer::OffsetBuffer;
use arrow::compute::filter;
use arrow::error::ArrowError;
use pigiron_values::map_array;

/// Up to this many keys, comparing them is quicker than hashing them.
const FEW_KEYS: usize = 16;

pub fn without_repeated_keys(array: ArrayRef) -> Result<ArrayRef, ArrowError> {
    let maps = array.as_map();
    let keys = maps.keys().as_string_view();
    let ranges = || maps.value_offsets().windows(2).map(|ends| ends[0] as usize..ends[1] as usize);
    let (mut is_kept, mut has_repeats, mut seen) = (vec![false; keys.len()], false, HashSet::new());
    for entries in ranges() {
        seen.clear();
        for at in entries.clone().rev() {
            is_kept[at] = match entries.len() <= FEW_KEYS {
                true => (at + 1..entries.end).all(|later| keys.value(later) != keys.value(at)),
                false => seen.insert(keys.value(at)),
            };
            has_repeats |= !is_kept[at];
        }
    }
    if !has_repeats {
        return Ok(array);
    }
    let offsets =
        OffsetBuffer::from_lengths(ranges().map(|entries| is_kept[entries].iter().filter(|it| **it).count()));
    let is_kept = BooleanArray::from(is_kept);
    Ok(map_array(offsets, filter(keys, &is_kept)?, filter(maps.values(), &is_kept)?, maps.nulls().cloned()))
}
