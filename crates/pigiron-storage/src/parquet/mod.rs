//! ParquetLoader and ParquetStorer.

mod conform;
mod load;
mod merge;
mod schema;
mod source;
mod statistics;
mod store;

pub use load::ParquetLoader;
pub use store::ParquetStorer;

/// The footer key under which Pig keeps its schema as text.
const PIG_SCHEMA_KEY: &str = "pig.schema";

/// The same for files that Pig would misread by that schema: its bags are not standard lists.
const OWN_SCHEMA_KEY: &str = "pigiron.schema";
