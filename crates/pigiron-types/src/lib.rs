//! Pig's types, schemas and function signatures: the vocabulary that every other crate shares.

mod function;
mod literal;
mod operators;
mod schema;
mod secrets;
mod suggest;
mod types;

pub use function::{Argument, BindError, Binding, FunctionRef, Hosted, StreamCommand, StreamEnd};
pub use literal::Literal;
pub use operators::{Arithmetic, Comparison};
pub use schema::{Field, Schema, Shape};
pub use secrets::{note_parameter, without_secrets};
pub use suggest::nearest;
pub use types::{Content, MapValues, Type};

/// Settings from `SET`, `-D` and properties files.
pub type Properties = std::collections::BTreeMap<String, String>;
