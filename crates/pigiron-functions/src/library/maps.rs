//! A map's keys and values.

use std::collections::BTreeMap;

use arrow::array::ArrayRef;
use pigiron_types::{BindError, Field, Shape, Type};
use pigiron_values::{Cell, Lists, Reader, Result, Value, build, member};

use super::bags::distinct;
use super::constructors::in_tuples;
use crate::call::Call;
use crate::catalog::{Catalog, Typing};

pub(super) fn declare(catalog: &mut Catalog) {
    catalog
        .add("KEYSET", "The keys.")
        .example("KEYSET(['a'#1])", "{(a)}")
        .form("map -> bag", |call| Ok(in_tuples(part(call, 0)?)))
        .returns_type(Type::bag(Shape::unnamed([Type::CharArray])));
    catalog
        .add("VALUELIST", "The values, with repeats.")
        .example("VALUELIST(['a'#1, 'b'#1])", "{(1),(1)}")
        .form("map -> bag", |call| Ok(in_tuples(part(call, 1)?)))
        .returns(bag_of_values);
    catalog
        .add("VALUESET", "The distinct values.")
        .example("VALUESET(['a'#1, 'b'#1])", "{(1)}")
        .form("map -> bag", |call| Ok(in_tuples(distinct(&part(call, 1)?)?)))
        .returns(bag_of_values);
    catalog
        .add("INVERSEMAP", "A map from the text of each value that is not null to a bag of its keys.")
        .example("INVERSEMAP(['a'#1, 'b'#1])", "[1#{(a),(b)}]")
        .form("map -> map", inverse)
        .returns_type(Type::map(Type::Any));
}

fn bag_of_values(call: &Typing<'_>) -> Result<Field, BindError> {
    let Type::Map(values) = call.field(0).ty else { return Err(BindError::new("needs a map")) };
    Ok(Field::unnamed(Type::bag(Shape::unnamed([Type::clone(&values)]))))
}

fn part(call: &Call<'_>, index: usize) -> Result<Lists> {
    let entries = call.lists(0)?;
    let part = member(&entries.items, index)?;
    Ok(entries.with_items(part))
}

fn inverse(call: &Call<'_>) -> Result<ArrayRef> {
    let maps = call.array(0)?;
    let maps = Reader::new(&maps)?;
    let invert = |row| {
        let mut keys = BTreeMap::<String, Vec<Value>>::new();
        for (key, value) in maps.cell(row).items().map(Cell::entry).filter(|(_, value)| !value.is_null()) {
            keys.entry(value.to_string()).or_default().push(Value::Tuple(vec![key.into()]));
        }
        Value::Map(keys.into_iter().map(|(value, keys)| (value, Value::Bag(keys))).collect())
    };
    build(call.result, (0..call.rows).map(|row| if maps.is_null(row) { Value::Null } else { invert(row) }))
}
