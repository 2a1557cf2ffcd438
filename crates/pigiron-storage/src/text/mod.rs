//! The text formats, all on one scanner.
//!
//! ```text
//! file ─ records ─▶ a cache-sized buffer of whole lines ─ index ─▶ where each field ends ─ columns ─▶ arrays
//! ```

mod advice;
mod chunk;
mod columns;
mod csv;
mod digits;
mod fixed_width;
mod header;
mod index;
mod input;
mod json;
mod lines;
mod load;
mod masks;
mod multi;
mod options;
mod output;
mod patterns;
mod records;
mod schema_file;
mod special;
mod split_lines;
mod store;
mod survey;
mod table;
mod terminator;
mod xml;

pub use csv::{CsvLoader, CsvStorer};
pub use fixed_width::{FixedWidthLoader, FixedWidthStorer};
pub use json::{JsonLoader, JsonMapLoader, JsonStorer};
pub use load::{TextLoader, delimited_lines};
pub use multi::{MultiStorer, Share};
pub use options::parse_delimiter;
pub use patterns::PatternLoader;
pub use store::TextStorer;
pub use xml::XmlLoader;
