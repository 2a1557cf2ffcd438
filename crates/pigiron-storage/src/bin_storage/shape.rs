//! The schema of rows that carry their types.
//!
//! Pig takes the types of the first row, and then lets other rows differ. Here a schema binds, so one that
//! the following rows contradict is loosened until it fits them.

use pigiron_types::{Content, Shape, Type};
use pigiron_values::Value;

const UNKNOWN: Shape = Shape::Ragged(Content::Any);

pub fn shape_of<'a>(tuples: impl Iterator<Item = &'a Value>) -> Shape {
    let rows: Vec<&[Value]> = tuples
        .filter_map(|tuple| if let Value::Tuple(members) = tuple { Some(&members[..]) } else { None })
        .collect();
    match rows.first().map(|first| first.len()) {
        Some(width @ 1..) if rows.iter().all(|row| row.len() == width) => {
            Shape::unnamed((0..width).map(|at| type_of(rows.iter().map(|row| &row[at]).collect())))
        }
        _ => UNKNOWN,
    }
}

fn type_of(values: Vec<&Value>) -> Type {
    let is_like_first = |value: &&Value| {
        value.is_null() || std::mem::discriminant(*value) == std::mem::discriminant(values[0])
    };
    match values[0] {
        _ if !values.iter().all(is_like_first) => Type::Any,
        Value::Null => Type::Any,
        Value::Bytes(_) => Type::Bytes,
        Value::Boolean(_) => Type::Boolean,
        Value::Int(_) => Type::Int,
        Value::Long(_) => Type::Long,
        Value::Float(_) => Type::Float,
        Value::Double(_) => Type::Double,
        Value::DateTime(_) => Type::DateTime,
        Value::Text(_) => Type::CharArray,
        Value::BigInteger(_) => Type::BigInteger,
        Value::BigDecimal(_) => Type::BigDecimal,
        Value::Map(_) => Type::map(Type::Any),
        Value::Tuple(_) => Type::Tuple(shape_of(values.into_iter())),
        Value::Bag(tuples) if tuples.is_empty() => Type::undeclared_bag(Content::Any),
        Value::Bag(_) => {
            let tuples = values
                .into_iter()
                .filter_map(|bag| if let Value::Bag(tuples) = bag { Some(tuples) } else { None });
            Type::bag(shape_of(tuples.flatten()))
        }
    }
}
