//! Delimited text: PigStorage and TextLoader.
//!
//! ```text
//! file ─ records ─▶ a cache-sized buffer of whole lines ─ index ─▶ where each field ends ─ columns ─▶ arrays
//! ```

mod advice;
mod chunk;
mod columns;
mod digits;
mod index;
mod load;
mod masks;
mod options;
mod records;
mod schema_file;
mod split_lines;
mod store;

pub use load::{TextLoader, delimited_lines};
pub use options::parse_delimiter;
pub use store::TextStorer;
