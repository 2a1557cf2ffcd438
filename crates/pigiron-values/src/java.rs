//! What shows where Pig writes a value with Java's `toString` rather than as DUMP does.

use arrow::array::ArrayRef;

use crate::format::hash_code;
use crate::{BytesBuilder, Cell, Items, Reader, Result, print};

/// It differs from DUMP's text only for a map, which is `{k=v, l=null}`.
#[inline]
pub fn to_string(value: Cell<'_>, out: &mut Vec<u8>) {
    match value {
        Cell::Map(items) => map_to_string(items, out),
        _ => print::cell(value, out),
    }
}

/// The same for a column, as raw bytes.
pub fn strings(values: &ArrayRef) -> Result<ArrayRef> {
    let (reader, mut texts) = (Reader::new(values)?, BytesBuilder::new(values.len()));
    for row in 0..values.len() {
        texts.push_with(|out| {
            to_string(reader.cell(row), out);
            Ok(!reader.is_null(row))
        })?;
    }
    Ok(texts.finish())
}

fn map_to_string(items: Items<'_>, out: &mut Vec<u8>) {
    print::listed(*b"{}", b", ", entries(items), out, |(key, value), out| {
        print::cell(key, out);
        out.push(b'=');
        if value.is_null() { out.extend_from_slice(b"null") } else { to_string(value, out) }
    })
}

/// A map's keys and values, in Java's order.
pub fn entries(items: Items<'_>) -> Vec<(Cell<'_>, Cell<'_>)> {
    let mut entries: Vec<_> = items.map(Cell::entry).collect();
    sort_as_hash_map(&mut entries, |(key, _)| if let Cell::Text(text) = key { *text } else { &[] });
    entries
}

/// Into the order of a `HashMap` to which these keys were added one by one.
pub fn sort_as_hash_map<T, K: AsRef<[u8]>>(entries: &mut [T], key: impl Fn(&T) -> K) {
    let buckets = (entries.len() * 4).div_ceil(3).next_power_of_two().max(16);
    entries.sort_by_cached_key(|entry| {
        let hash = hash_code(Cell::Text(key(entry).as_ref())).unwrap_or_default();
        (hash ^ hash >> 16) as usize % buckets
    });
}
