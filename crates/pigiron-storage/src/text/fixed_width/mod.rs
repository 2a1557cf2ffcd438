//! Piggybank's FixedWidthLoader and FixedWidthStorer. Widths count UTF-16 units, as Java does.

mod load;
mod store;

use std::ops::Range;

pub use load::FixedWidthLoader;
pub use store::FixedWidthStorer;

use crate::error::{Result, StorageError};

/// The end of a column that takes the rest of the line.
const OPEN: usize = usize::MAX;

/// Reads `-3, 5-9, 11, 13-`, which counts from 1 and includes both ends.
fn parse_columns(text: &str) -> Result<Vec<Range<usize>>> {
    let column = |range: &str| {
        let number = |text: &str| text.trim().parse::<i32>().ok().filter(|n| *n > 0).map(|n| n as usize);
        let number_or = |text: &str, absent| if text.trim().is_empty() { Some(absent) } else { number(text) };
        let (first, last) = match range.split_once('-') {
            Some((first, last)) => (number_or(first, 1)?, number_or(last, OPEN)?),
            None => (number(range)?, number(range)?),
        };
        (first <= last).then_some(first - 1..last)
    };
    let refusal = |range: &str| {
        StorageError::Invalid(format!("'{}' is not a range of columns, such as 1-5, 7 or 9-", range.trim()))
    };
    text.trim_end_matches(',').split(',').map(|range| column(range).ok_or_else(|| refusal(range))).collect()
}
