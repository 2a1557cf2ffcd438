//! The fields of a tuple, and so of a bag's or a relation's rows.

use std::fmt;
use std::sync::Arc;

use crate::{Content, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// The full name, with any `::` prefixes.
    pub name: Option<Arc<str>>,
    pub ty: Type,
}

impl Field {
    pub fn new(name: &str, ty: Type) -> Field {
        Field { name: Some(name.into()), ty }
    }

    pub fn unnamed(ty: Type) -> Field {
        Field { name: None, ty }
    }
}

/// One or more fields.
pub type Schema = Arc<[Field]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Known(Schema),
    /// No schema: each tuple has its own width, and its members are bytearrays.
    Ragged(Content),
}

impl Shape {
    pub fn of(fields: impl IntoIterator<Item = Field>) -> Shape {
        Shape::Known(fields.into_iter().collect())
    }

    pub fn unnamed(types: impl IntoIterator<Item = Type>) -> Shape {
        Shape::of(types.into_iter().map(Field::unnamed))
    }

    pub fn fields(&self) -> Option<&[Field]> {
        match self {
            Shape::Known(fields) => Some(fields),
            Shape::Ragged(_) => None,
        }
    }

    /// The columns that hold rows of this shape: one per field, or one for the whole ragged row.
    pub fn columns(&self) -> Schema {
        match self {
            Shape::Known(fields) => fields.clone(),
            Shape::Ragged(_) => Arc::new([Field::unnamed(Type::Tuple(self.clone()))]),
        }
    }

    /// See [`Type::same_layout`].
    pub fn same_layout(&self, other: &Shape) -> bool {
        match (self, other) {
            (Shape::Known(a), Shape::Known(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.ty.same_layout(&b.ty))
            }
            _ => self == other,
        }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.name {
            Some(name) => write!(f, "{name}: {}", self.ty),
            None => write!(f, "{}", self.ty),
        }
    }
}

/// The fields without their brackets; nothing for a ragged shape.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, field) in self.fields().unwrap_or_default().iter().enumerate() {
            write!(f, "{}{field}", if index == 0 { "" } else { "," })?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_as_describe_does() {
        let pair = Shape::of([Field::new("n", Type::Int), Field::unnamed(Type::Any)]);
        let shape = Shape::of([
            Field::new("g", Type::Bag(pair, Some("t".into()))),
            Field::new("m", Type::map(Type::Bytes)),
            Field::new("r", Type::Tuple(Shape::Ragged(Content::Raw))),
        ]);
        assert_eq!(shape.to_string(), "g: {t: (n: int,bytearray)},m: map[],r: ()");
    }

    #[test]
    fn layout_ignores_names_but_not_content() {
        let named = Type::Tuple(Shape::of([Field::new("n", Type::Bytes)]));
        assert!(named.same_layout(&Type::Tuple(Shape::unnamed([Type::Bytes]))));
        assert!(!named.same_layout(&Type::Tuple(Shape::unnamed([Type::Any]))));
    }
}
