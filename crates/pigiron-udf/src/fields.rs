//! Schemas as workers know them: a tuple of fields, each its name, its type's keyword and its inner schema.

use pigiron_types::{Content, Field, Shape, Type};
use pigiron_values::Value;

pub fn of_shape(shape: &Shape) -> Value {
    shape.fields().map(|fields| fields.iter().map(of_field).collect::<Value>()).into()
}

pub fn of_field(field: &Field) -> Value {
    let only = |field: Field| Value::Tuple(vec![of_field(&field)]);
    let inner = match &field.ty {
        Type::Tuple(shape) => of_shape(shape),
        Type::Bag(_, Some(name)) if name.is_empty() => Value::Null,
        Type::Bag(shape, name) => only(Field { name: name.clone(), ty: Type::Tuple(shape.clone()) }),
        Type::Map(values) if values.has_schema() => only(Field::unnamed(Type::clone(values))),
        _ => Value::Null,
    };
    Value::Tuple(vec![field.name.as_deref().into(), field.ty.keyword().into(), inner])
}

/// Users' code may put a value of any type wherever it says bytearray, or says nothing.
pub fn shape(schema: &Value) -> Shape {
    match schema {
        Value::Tuple(fields) if !fields.is_empty() => Shape::of(fields.iter().map(field)),
        _ => Shape::Ragged(Content::Any),
    }
}

fn field(field: &Value) -> Field {
    let Value::Tuple(parts) = field else { return Field::unnamed(Type::Any) };
    let [name, Value::Text(keyword), inner] = &parts[..] else { return Field::unnamed(Type::Any) };
    let inner = shape(inner);
    let ty = match (keyword.as_str(), inner.fields()) {
        ("tuple", _) => Type::Tuple(inner),
        ("bag", None) => Type::undeclared_bag(Content::Any),
        ("bag", Some([Field { name, ty: Type::Tuple(shape) }])) => Type::Bag(shape.clone(), name.clone()),
        ("bag", _) => Type::bag(inner),
        ("map", values) => Type::map(values.map_or(Type::Any, |values| values[0].ty.clone())),
        // Code may put any value into a bytearray.
        ("bytearray", _) => Type::Any,
        _ => Type::SIMPLE.into_iter().find(|ty| ty.keyword() == keyword).unwrap_or(Type::Any),
    };
    let name = if let Value::Text(name) = name { Some(name.as_str()) } else { None };
    Field { name: name.filter(|name| !name.is_empty()).map(Into::into), ty }
}

/// A schema from a script's text, with [`shape`]'s meaning of bytearray.
pub fn loosened(declared: &Shape) -> Shape {
    shape(&of_shape(declared))
}
