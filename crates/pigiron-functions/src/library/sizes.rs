//! How much a value holds.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Int32Array, Int64Array};
use arrow::datatypes::DataType;
use pigiron_types::Comparison;
use pigiron_values::{Cell, Column, Reader, Result, Views, compare, utf16_length};

use crate::call::Call;
use crate::catalog::Catalog;

pub(super) fn declare(catalog: &mut Catalog) {
    catalog
        .add(
            "SIZE BagSize TupleSize MapSize StringSize ConstantSize",
            "The units of a chararray, bytes of a bytearray, or items of a tuple, bag or map; 1 for anything else.",
        )
        .example("SIZE('café')", "4")
        .form("any -> long", size);
    catalog
        .add("IsEmpty", "Whether a bag or map has nothing in it.")
        .example("IsEmpty({(1)})", "false")
        .form("bag -> boolean", is_empty)
        .form("map -> boolean", is_empty);
    catalog
        .add("ARITY", "The number of arguments, null or not. `ARITY(*)` is the width of a row.")
        .example("ARITY('a', 'b')", "2")
        .form("any... -> int", |call| {
            Ok(Arc::new(Int32Array::from_value(call.args.len() as i32, call.rows)))
        });
}

fn is_empty(call: &Call<'_>) -> Result<ArrayRef> {
    compare(
        Comparison::Equal,
        &Column::Array(size(call)?),
        &Column::Constant(Arc::new(Int64Array::from(vec![0]))),
    )
}

pub(super) fn size(call: &Call<'_>) -> Result<ArrayRef> {
    let array = call.array(0)?;
    let sizes: Vec<i64> = match array.data_type() {
        DataType::LargeList(_) => {
            array.as_list::<i64>().offsets().lengths().map(|length| length as i64).collect()
        }
        DataType::Map(..) => array.as_map().offsets().lengths().map(|length| length as i64).collect(),
        DataType::Utf8View | DataType::BinaryView => {
            let views = Views::of(&array)?;
            match array.data_type() == &DataType::BinaryView || views.all_ascii() {
                true => (0..call.rows).map(|row| i64::from(views.view(row) as u32)).collect(),
                false => (0..call.rows).map(|row| utf16_length(views.get(row)) as i64).collect(),
            }
        }
        _ => {
            let reader = Reader::new(&array)?;
            let size = |row| match reader.cell(row) {
                Cell::Bytes(bytes) => bytes.len(),
                Cell::Text(text) => utf16_length(text),
                Cell::Map(items) | Cell::Tuple(items) | Cell::Bag(items) => items.count(),
                _ => 1,
            };
            (0..call.rows).map(|row| size(row) as i64).collect()
        }
    };
    Ok(Arc::new(Int64Array::new(sizes.into(), array.nulls().cloned())))
}
