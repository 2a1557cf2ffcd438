//! Pig's AvroStorage, and piggybank's class of the same name.
//!
//! Records are decoded straight into Pig's arrays. `arrow-avro` has no recursive schemas, gives logical types
//! a meaning that Pig does not, and writes only the schemas that it derives itself.

mod container;
mod decode;
mod derive;
mod encode;
mod load;
mod merge;
mod options;
mod plan;
mod schema;
mod shape;
mod store;
mod values;

pub use load::AvroLoader;
pub use options::Dialect;
pub use store::AvroStorer;
