//! Finds the values of a column that a storer cannot write as they are.

use arrow::array::ArrayRef;
use pigiron_values::Views;

use super::masks::{Instructions, Kernel, Level};
use crate::error::Result;

/// For each text or bytearray, whether one of its bytes passes a simple test. A null may give either.
pub fn special_rows(texts: &ArrayRef, is_special: impl Fn(u8) -> bool + Copy) -> Result<Vec<bool>> {
    let mut search = Search { views: Views::of(texts)?, is_special, found: vec![false; texts.len()] };
    Level::best().run(&mut search);
    Ok(search.found)
}

struct Search<'a, F> {
    views: Views<'a>,
    is_special: F,
    found: Vec<bool>,
}

impl<F: Fn(u8) -> bool + Copy> Kernel for Search<'_, F> {
    #[inline(always)]
    fn run(&mut self, instructions: impl Instructions) {
        let (views, is_special) = (self.views, self.is_special);
        for (row, found) in self.found.iter_mut().enumerate() {
            let (rest, length) = views.rest_without_branch(row);
            *found = match rest.first_chunk() {
                Some(block) if length < 64 => {
                    (instructions.passing(block, is_special).trailing_zeros() as usize) < length
                }
                _ => rest[..length].iter().fold(false, |found, byte| found | is_special(*byte)),
            };
        }
    }
}
