//! Pig's values in Arrow: text in and out, casts, equality, order, and Java's conventions for
//! numbers, regular expressions and dates.
//!
//! An array's Arrow type alone says which Pig type it holds (see [`arrow_type`]), so no kernel
//! takes a type argument. Any array may be sliced, and its null slots may hold junk.

mod any;
mod arithmetic;
pub mod big;
mod cast;
mod cell;
mod column;
mod compare;
pub mod datetime;
pub mod digits;
mod error;
mod format;
pub mod java;
mod keys;
mod layout;
mod lists;
mod matcher;
mod nested;
pub mod packed;
pub mod parse;
pub mod print;
pub mod regex;
mod settings;
mod split;
mod value;
mod vectors;
mod views;
mod weave;
mod writer;

pub use any::{AnyBuilder, AnyWriter};
pub use arithmetic::{arithmetic, negate, zip_values};
pub use cast::{Converted, cast, recast};
pub use cell::{Cell, Items, Reader};
pub use column::Column;
pub use compare::{Ordered, compare, mask_of};
pub use error::{Result, ValueError};
pub use format::Format;
pub use keys::{Keys, encode_keys, write_key};
pub use layout::{arrow_type, bag_array, map_array, pig_type, ragged_array, tuple_array};
pub use lists::{Lists, ListsBuilder};
pub use matcher::{Matcher, matches};
pub use nested::{concat, entries, lookup, member, or_empty, pick, rows, tail, with_nulls};
pub use settings::{Settings, SideFiles};
pub use split::Delimiters;
pub use value::{Value, build, literal};
pub use vectors::{map_values, vectorized};
pub use views::{BytesBuilder, Parts, TextBuilder, ViewBuilder, Views, bytes_to_text, utf16_length, view_at};
pub use weave::weave;
pub use writer::RowWriter;
