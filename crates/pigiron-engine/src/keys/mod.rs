//! Pig's key equality and order, for GROUP, JOIN, DISTINCT and ORDER.
//!
//! Numbers and text are hashed and compared as they lie in their arrays. Every other type goes through
//! the canonical encoding of `pigiron_values`, which then is just more text.

mod lanes;
mod segments;
mod slots;
mod table;
mod words;

pub use lanes::hash_rows;
pub use segments::{RANK_BYTES, Segments, key_word, rank};
pub use slots::{MISSING, prefetch};
pub use table::{Inserted, KeyTable};

use arrow::buffer::NullBuffer;

use crate::batch::Batch;

/// Rows whose key has a null part, and so matches nothing in another input.
pub fn null_keys(keys: &Batch) -> Option<NullBuffer> {
    let nulls = keys.columns.iter().fold(None, |all, column| NullBuffer::union(all.as_ref(), column.nulls()));
    nulls.filter(|nulls| nulls.null_count() > 0)
}
