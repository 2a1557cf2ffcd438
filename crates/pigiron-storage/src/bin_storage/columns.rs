//! Values as an array: of their own type if they share a usual one, and otherwise of `Any`.

use std::io;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, Float64Array, Int32Array, Int64Array};
use pigiron_types::Type;
use pigiron_values::{BytesBuilder, ListsBuilder, build, bytes_to_text, tuple_array};

use super::encoding::{Head, NULL, head, skip, tag, value};
use crate::binary::cursor::Cursor;

/// Each level passes over all that lies within it, so deeper ones are left to the general path.
const COLUMN_DEPTH: usize = 8;

/// Where a value's items end among those of all values, and whether it is not null.
type End = (usize, bool);

/// Each cursor stands at a value that is known to be whole.
pub fn array(cells: &[Cursor], depth: usize) -> io::Result<ArrayRef> {
    let mut tags = cells.iter().map(|cell| cell.rest[0]).filter(|tag| *tag != tag::NULL);
    let shared = tags.next().filter(|first| tags.all(|tag| tag == *first));
    let contents = cells.iter().map(|cell| match head(&mut { *cell }) {
        Ok(Head::Simple(tag, bytes)) if tag != tag::NULL => Some(bytes),
        _ => None,
    });
    let typed: Option<ArrayRef> = match shared {
        Some(tag::INT) => Some(Arc::new(Int32Array::from_iter(contents.map(number(i32::from_be_bytes))))),
        Some(tag::LONG) => Some(Arc::new(Int64Array::from_iter(contents.map(number(i64::from_be_bytes))))),
        Some(tag::DOUBLE) => {
            Some(Arc::new(Float64Array::from_iter(contents.map(number(f64::from_be_bytes)))))
        }
        Some(tag @ (tag::BYTES | tag::TEXT)) => {
            let mut values = BytesBuilder::new(cells.len());
            contents.for_each(|bytes| values.push_option(bytes));
            let values = values.finish();
            Some(if tag == tag::TEXT { Arc::new(bytes_to_text(values.as_binary_view())) } else { values })
        }
        Some(tag::TUPLE) if depth < COLUMN_DEPTH => tuples(cells, depth)?,
        Some(tag::BAG) if depth < COLUMN_DEPTH => bags(cells, depth)?,
        _ => None,
    };
    let general = || {
        let values = cells.iter().map(|cell| value(&mut { *cell }, depth)).collect::<io::Result<Vec<_>>>()?;
        build(&Type::Any, values).map_err(io::Error::other)
    };
    typed.map_or_else(general, Ok)
}

fn number<const N: usize, T>(read: fn([u8; N]) -> T) -> impl Fn(Option<&[u8]>) -> Option<T> {
    move |bytes| bytes?.first_chunk().map(|bytes| read(*bytes))
}

/// What lies directly within each value.
fn items<'a>(cells: &[Cursor<'a>]) -> io::Result<(Vec<Cursor<'a>>, Vec<End>)> {
    let (mut items, mut ends) = (Vec::new(), Vec::with_capacity(cells.len()));
    for mut cursor in cells.iter().copied() {
        let count = if let Head::Complex(_, count) = head(&mut cursor)? { Some(count) } else { None };
        for _ in 0..count.unwrap_or(0) {
            items.push(cursor);
            skip(&mut cursor)?;
        }
        ends.push((items.len(), count.is_some()));
    }
    Ok((items, ends))
}

/// If they have one width.
fn tuples(cells: &[Cursor], depth: usize) -> io::Result<Option<ArrayRef>> {
    let (items, ends) = items(cells)?;
    let present = || ends.iter().filter(|(_, is_valid)| *is_valid).map(|(end, _)| *end);
    let width = present().next().unwrap_or(0);
    if width == 0 || !present().zip(1..).all(|(end, count)| end == count * width) {
        return Ok(None);
    }
    let member = |at: usize| {
        let cell =
            |(end, is_valid): &End| if *is_valid { items[end - width + at] } else { Cursor::new(NULL) };
        array(&ends.iter().map(cell).collect::<Vec<_>>(), depth + 1)
    };
    let nulls =
        (present().count() < ends.len()).then(|| ends.iter().map(|(_, is_valid)| *is_valid).collect());
    Ok(Some(tuple_array((0..width).map(member).collect::<io::Result<_>>()?, nulls)))
}

/// If their tuples have one width.
fn bags(cells: &[Cursor], depth: usize) -> io::Result<Option<ArrayRef>> {
    let (items, ends) = items(cells)?;
    if items.iter().any(|item| item.rest[0] != tag::TUPLE) {
        return Ok(None);
    }
    let mut lists = ListsBuilder::new(ends.len());
    ends.into_iter().for_each(|(end, is_valid)| lists.end(end, is_valid));
    Ok(tuples(&items, depth + 1)?.map(|tuples| lists.finish(tuples).into_bag()))
}
