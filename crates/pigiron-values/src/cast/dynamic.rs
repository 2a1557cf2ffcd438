//! Casts from `Any`: the values of each real type are unpacked into an array of that type, which
//! is cast as usual.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BooleanArray, Float32Array, Float64Array, Int32Array, Int64Array,
    LargeStringArray, StringArray,
};
use arrow::compute::interleave;
use pigiron_types::Type;

use super::{Converted, cast};
use crate::any::{decode, tag};
use crate::{
    AnyBuilder, BytesBuilder, Cell, Lists, ListsBuilder, Result, Settings, bytes_to_text, datetime, member,
    tuple_array,
};

pub(super) fn cast_any(array: &ArrayRef, to: &Type, settings: &Settings) -> Result<Converted> {
    let values = array.as_binary::<i64>();
    let tags: Vec<u8> =
        values.iter().map(|value| value.and_then(<[u8]>::first).map_or(tag::NULL, |tag| *tag)).collect();
    let present = tags.iter().fold(0u16, |present, tag| present | 1 << (tag & 15));
    let (mut parts, mut part_of_tag) = (Vec::new(), [0; 16]);
    for tag in (tag::BOOLEAN..=tag::BAG).filter(|tag| present >> tag & 1 == 1) {
        let cells =
            (0..tags.len()).map(|row| if tags[row] == tag { decode(values.value(row)) } else { Cell::Null });
        part_of_tag[usize::from(tag)] = parts.len();
        parts.push(cast(&unpack(tag, cells)?, to, settings)?);
    }
    if let [only] = parts.as_slice() {
        return Ok(only.clone());
    }
    let sources: Vec<&dyn Array> = parts.iter().map(|part| &*part.array).collect();
    let rows: Vec<_> =
        tags.iter().enumerate().map(|(row, tag)| (part_of_tag[usize::from(tag & 15)], row)).collect();
    let mut converted = Converted::clean(interleave(&sources, &rows)?);
    parts.iter().for_each(|part| converted.absorb(part));
    Ok(converted)
}

/// Cells that are null or have this tag, as an array of that type whose parts are `Any`.
fn unpack<'a>(tag: u8, cells: impl ExactSizeIterator<Item = Cell<'a>>) -> Result<ArrayRef> {
    macro_rules! each {
        ($variant:ident) => {
            cells.map(|cell| if let Cell::$variant(value) = cell { Some(value) } else { None })
        };
    }
    let text = |bytes: Option<&'a [u8]>| str::from_utf8(bytes?).ok();
    Ok(match tag {
        tag::BOOLEAN => Arc::new(BooleanArray::from_iter(each!(Boolean))),
        tag::INT => Arc::new(Int32Array::from_iter(each!(Int))),
        tag::LONG => Arc::new(Int64Array::from_iter(each!(Long))),
        tag::FLOAT => Arc::new(Float32Array::from_iter(each!(Float))),
        tag::DOUBLE => Arc::new(Float64Array::from_iter(each!(Double))),
        tag::DATETIME => datetime::array(each!(DateTime)),
        tag::BYTES => bytes(each!(Bytes)),
        tag::TEXT => Arc::new(bytes_to_text(bytes(each!(Text)).as_binary_view())),
        tag::BIGINTEGER => Arc::new(LargeStringArray::from_iter(each!(BigInteger).map(text))),
        tag::BIGDECIMAL => Arc::new(StringArray::from_iter(each!(BigDecimal).map(text))),
        tag::TUPLE => items(cells).into_ragged()?,
        _ => {
            let lists = items(cells);
            let encoded = lists.items.as_binary::<i64>();
            let tuples = items((0..encoded.len()).map(|item| decode(encoded.value(item)))).into_ragged()?;
            if tag == tag::BAG {
                return Ok(lists.with_items(tuples).into_bag());
            }
            let keys = cast(&member(&tuples, 0)?, &Type::CharArray, &Settings::default())?.array;
            lists.with_items(tuple_array(vec![keys, member(&tuples, 1)?], None)).into_map()?
        }
    })
}

fn bytes<'a>(values: impl ExactSizeIterator<Item = Option<&'a [u8]>>) -> ArrayRef {
    let mut builder = BytesBuilder::new(values.len());
    values.for_each(|value| builder.push_option(value));
    builder.finish()
}

fn items<'a>(cells: impl ExactSizeIterator<Item = Cell<'a>>) -> Lists {
    let (mut lists, mut items) = (ListsBuilder::new(cells.len()), AnyBuilder::new(cells.len()));
    for cell in cells {
        let valid = !cell.is_null();
        cell.items().for_each(|item| items.push(item));
        lists.end(items.count(), valid);
    }
    lists.finish(items.finish())
}
