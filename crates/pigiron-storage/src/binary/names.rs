//! Schemas for formats in which every field has a name.

use pigiron_types::{Field, Shape, Type};

use crate::error::{Result, invalid};

/// The fields with a name for each, at every depth.
pub fn named(storer: &str, shape: &Shape) -> Result<Shape> {
    named_shape(storer, shape, "the relation")
}

fn named_shape(storer: &str, shape: &Shape, what: &str) -> Result<Shape> {
    let field = |(at, field): (usize, &Field)| {
        let name = field.name.as_deref().map_or(format!("field_{at}"), str::to_owned);
        Ok(Field::new(&name, named_type(storer, &field.ty, &name)?))
    };
    Ok(Shape::Known(fields_of(storer, shape, what)?.iter().enumerate().map(field).collect::<Result<_>>()?))
}

pub fn fields_of<'a>(storer: &str, shape: &'a Shape, what: &str) -> Result<&'a [Field]> {
    let unknown = || invalid(format!("{storer} needs a schema for {what}; name its fields with AS"));
    shape.fields().map_or_else(unknown, Ok)
}

fn named_type(storer: &str, ty: &Type, name: &str) -> Result<Type> {
    Ok(match ty {
        Type::Tuple(shape) => Type::Tuple(named_shape(storer, shape, &format!("the tuple {name}"))?),
        Type::Bag(shape, tuple) => {
            Type::Bag(named_shape(storer, shape, &format!("the bag {name}"))?, tuple.clone())
        }
        Type::Map(values) => Type::map(named_type(storer, values, name)?),
        simple => simple.clone(),
    })
}
