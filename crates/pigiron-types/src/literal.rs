//! Simple constants. Big numbers are casts of text, and complex constants are built by expressions.

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::Type;

#[derive(Clone, Debug)]
pub enum Literal {
    Null,
    Boolean(bool),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Text(String),
}

impl Literal {
    pub fn ty(&self) -> Type {
        match self {
            Literal::Null => Type::Bytes,
            Literal::Boolean(_) => Type::Boolean,
            Literal::Int(_) => Type::Int,
            Literal::Long(_) => Type::Long,
            Literal::Float(_) => Type::Float,
            Literal::Double(_) => Type::Double,
            Literal::Text(_) => Type::CharArray,
        }
    }

    /// Floats count by their bits: 0.0 and -0.0 are different constants.
    fn identity(&self) -> (std::mem::Discriminant<Literal>, u64, &str) {
        let (bits, text) = match self {
            Literal::Null => (0, ""),
            Literal::Boolean(value) => (*value as u64, ""),
            Literal::Int(value) => (*value as u64, ""),
            Literal::Long(value) => (*value as u64, ""),
            Literal::Float(value) => (value.to_bits().into(), ""),
            Literal::Double(value) => (value.to_bits(), ""),
            Literal::Text(text) => (0, text.as_str()),
        };
        (std::mem::discriminant(self), bits, text)
    }
}

impl PartialEq for Literal {
    fn eq(&self, other: &Literal) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Literal {}

impl Hash for Literal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

/// As a script would spell it.
impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Literal::Null => f.write_str("null"),
            Literal::Boolean(value) => write!(f, "{value}"),
            Literal::Int(value) => write!(f, "{value}"),
            Literal::Long(value) => write!(f, "{value}L"),
            Literal::Float(value) => write!(f, "{value:?}F"),
            Literal::Double(value) => write!(f, "{value:?}"),
            Literal::Text(text) => write!(f, "'{}'", text.escape_debug()),
        }
    }
}
