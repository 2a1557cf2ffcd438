//! The type of a value. `Display` gives the text that DESCRIBE prints.

use std::fmt;
use std::sync::Arc;

use crate::Shape;

/// Pig's `bytearray` means "any value". It is two types here, [`Type::Bytes`] and [`Type::Any`],
/// so that the usual case, raw text from a loader, pays nothing for the rare one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Boolean,
    Int,
    Long,
    Float,
    Double,
    BigInteger,
    BigDecimal,
    DateTime,
    CharArray,
    /// A `bytearray` that is proven to hold only raw bytes.
    Bytes,
    /// A `bytearray` whose values each carry their real type.
    Any,
    Tuple(Shape),
    /// The shape of the bag's tuples, and the name that a schema gave them (`{t: (...)}`).
    Bag(Shape, Option<Arc<str>>),
    /// The type of the values; keys are always text.
    Map(MapValues),
}

/// Dereferences to the type of a map's values.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MapValues {
    ty: Arc<Type>,
    /// The `v` of `map[v: long]`. It is empty in `map[bytearray]`, which unlike `map[]` has a schema.
    label: Option<Arc<str>>,
}

impl MapValues {
    pub fn has_schema(&self) -> bool {
        !self.is_bytearray() || self.label.is_some()
    }

    /// A map that is declared as this one, with other values.
    pub fn retyped(&self, values: Type) -> Type {
        Type::labelled_map(values, self.label.clone())
    }
}

impl std::ops::Deref for MapValues {
    type Target = Type;

    fn deref(&self) -> &Type {
        &self.ty
    }
}

impl AsRef<Type> for MapValues {
    fn as_ref(&self) -> &Type {
        self
    }
}

/// What a `bytearray` may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Content {
    Raw,
    Any,
}

impl Content {
    pub fn ty(self) -> Type {
        match self {
            Content::Raw => Type::Bytes,
            Content::Any => Type::Any,
        }
    }
}

impl Type {
    /// The types that a script names with one keyword.
    pub const SIMPLE: [Type; 10] = {
        use Type::*;
        [Boolean, Int, Long, Float, Double, BigInteger, BigDecimal, DateTime, CharArray, Bytes]
    };

    pub fn bag(shape: Shape) -> Type {
        Type::Bag(shape, None)
    }

    /// A bag from a function that declares nothing about its tuples. It prints as `{}`.
    pub fn undeclared_bag(content: Content) -> Type {
        Type::Bag(Shape::Ragged(content), Some("".into()))
    }

    pub fn map(values: Type) -> Type {
        Type::labelled_map(values, None)
    }

    pub fn labelled_map(values: Type, label: Option<Arc<str>>) -> Type {
        Type::Map(MapValues { ty: Arc::new(values), label })
    }

    pub fn is_bytearray(&self) -> bool {
        matches!(self, Type::Bytes | Type::Any)
    }

    pub fn is_complex(&self) -> bool {
        matches!(self, Type::Tuple(_) | Type::Bag(..) | Type::Map(_))
    }

    pub fn is_number(&self) -> bool {
        self.number_rank().is_some()
    }

    /// The place of a number type in Pig's order of promotion.
    pub fn number_rank(&self) -> Option<u8> {
        match self {
            Type::Int => Some(0),
            Type::Long => Some(1),
            Type::Float => Some(2),
            Type::Double => Some(3),
            Type::BigInteger => Some(4),
            Type::BigDecimal => Some(5),
            _ => None,
        }
    }

    /// Whether the two types differ in names only, so that converting between them is free.
    pub fn same_layout(&self, other: &Type) -> bool {
        match (self, other) {
            (Type::Tuple(a), Type::Tuple(b)) | (Type::Bag(a, _), Type::Bag(b, _)) => a.same_layout(b),
            (Type::Map(a), Type::Map(b)) => a.same_layout(b),
            _ => self == other,
        }
    }

    /// The type's keyword, without any inner schema.
    pub fn keyword(&self) -> &'static str {
        match self {
            Type::Boolean => "boolean",
            Type::Int => "int",
            Type::Long => "long",
            Type::Float => "float",
            Type::Double => "double",
            Type::BigInteger => "biginteger",
            Type::BigDecimal => "bigdecimal",
            Type::DateTime => "datetime",
            Type::CharArray => "chararray",
            Type::Bytes | Type::Any => "bytearray",
            Type::Tuple(_) => "tuple",
            Type::Bag(..) => "bag",
            Type::Map(_) => "map",
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Tuple(shape) => write!(f, "({shape})"),
            Type::Bag(Shape::Ragged(_), Some(name)) if name.is_empty() => f.write_str("{}"),
            Type::Bag(shape, Some(name)) if !name.is_empty() => write!(f, "{{{name}: ({shape})}}"),
            Type::Bag(shape, _) => write!(f, "{{({shape})}}"),
            Type::Map(values) if !values.has_schema() => f.write_str("map[]"),
            Type::Map(MapValues { ty, label: Some(label) }) if !label.is_empty() => {
                write!(f, "map[{label}: {ty}]")
            }
            Type::Map(MapValues { ty, .. }) => write!(f, "map[{ty}]"),
            _ => f.write_str(self.keyword()),
        }
    }
}
