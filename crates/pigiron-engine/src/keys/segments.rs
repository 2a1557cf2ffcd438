//! Rows of a batch arranged in runs, such as groups or bags, and sorted inside each run.

use pigiron_values::{Keys, encode_keys};

use crate::batch::Batch;
use crate::error::Result;

/// Run `n` is `rows[offsets[n]..offsets[n + 1]]`.
pub struct Segments {
    pub rows: Vec<u32>,
    pub offsets: Vec<u32>,
}

impl Segments {
    /// Rows that already lie in their runs.
    pub fn consecutive(offsets: Vec<u32>) -> Segments {
        Segments { rows: (0..offsets.last().copied().unwrap_or(0)).collect(), offsets }
    }

    /// What is left of consecutive runs when only `rows`, ascending, are kept.
    pub fn of_rows(rows: Vec<u32>, offsets: &[u32]) -> Segments {
        let mut kept = 0;
        let kept_before = |offset: &u32| {
            kept += rows[kept..].iter().take_while(|row| *row < offset).count();
            kept as u32
        };
        Segments { offsets: offsets.iter().map(kept_before).collect(), rows }
    }

    /// A run for each number below `count`, its rows in their order.
    pub fn by_number(numbers: &[u32], count: usize) -> Segments {
        let mut offsets = vec![0u32; count + 2];
        numbers.iter().for_each(|number| offsets[*number as usize + 2] += 1);
        (2..count + 2).for_each(|at| offsets[at] += offsets[at - 1]);
        let mut rows = vec![0; numbers.len()];
        for (row, number) in numbers.iter().enumerate() {
            let next = &mut offsets[*number as usize + 1];
            rows[*next as usize] = row as u32;
            *next += 1;
        }
        offsets.pop();
        Segments { rows, offsets }
    }

    pub fn run(&self, number: usize) -> &[u32] {
        &self.rows[self.offsets[number] as usize..self.offsets[number + 1] as usize]
    }

    pub fn truncated(self, limit: usize) -> Segments {
        self.rebuilt(|run, out| out.extend_from_slice(&run[..run.len().min(limit)]))
    }

    /// The first `limit` rows of each run in the order of `keys`. Equal keys keep the order of their rows.
    pub fn sorted(self, keys: &Batch, descending: &[bool], limit: usize) -> Result<Segments> {
        if keys.columns.is_empty() {
            return Ok(self.truncated(limit));
        }
        let mut sorter =
            Sorter { keys: encode_keys(&keys.columns, descending)?, entries: Vec::new(), ties: Vec::new() };
        Ok(self.rebuilt(|run, out| sorter.sort(run, limit, out)))
    }

    fn rebuilt(self, mut each: impl FnMut(&[u32], &mut Vec<u32>)) -> Segments {
        let (mut rows, mut offsets) =
            (Vec::with_capacity(self.rows.len()), Vec::with_capacity(self.offsets.len()));
        offsets.push(0);
        for number in 0..self.offsets.len() - 1 {
            each(self.run(number), &mut rows);
            offsets.push(rows.len() as u32);
        }
        Segments { rows, offsets }
    }
}

/// Sixteen bytes of an encoded key from `depth` on, as a number that compares as they do. Zeros follow its end.
#[inline(always)]
pub fn key_word(keys: &Keys, row: usize, depth: usize) -> u128 {
    let (start, end) = (keys.offsets[row] + depth, keys.offsets[row + 1]);
    let len = end.saturating_sub(start).min(16);
    match keys.data.get(start..).and_then(|bytes| bytes.first_chunk()) {
        Some(bytes) => u128::from_be_bytes(*bytes) & !u128::MAX.unbounded_shr(8 * len as u32),
        None => {
            let mut bytes = [0; 16];
            bytes[..len].copy_from_slice(&keys.data[end - len..end]);
            u128::from_be_bytes(bytes)
        }
    }
}

pub const RANK_BYTES: usize = 12;

/// [`RANK_BYTES`] of an encoded key from `depth` on, above 32 free bits for the row's number.
#[inline(always)]
pub fn rank(keys: &Keys, row: usize, depth: usize) -> u128 {
    key_word(keys, row, depth) >> 32 << 32
}

/// Sorts [ranks](rank), which are plain numbers. Rows that tie are sorted by the next bytes of their keys.
struct Sorter {
    keys: Keys,
    entries: Vec<u128>,
    /// Ranges of `entries` still to sort, and how deep their keys agree.
    ties: Vec<(usize, usize, usize)>,
}

impl Sorter {
    fn sort(&mut self, run: &[u32], limit: usize, out: &mut Vec<u32>) {
        if run.len() < 2 || limit == 0 {
            return out.extend(run.iter().take(limit));
        }
        self.entries.clear();
        self.entries.extend(run.iter().map(|row| u128::from(*row)));
        self.ties.push((0, run.len(), 0));
        while let Some((start, end, depth)) = self.ties.pop() {
            let mut entries = &mut self.entries[start..end];
            let mut longest = 0;
            for entry in entries.iter_mut() {
                let row = *entry as u32 as usize;
                *entry = rank(&self.keys, row, depth) | row as u128;
                longest = longest.max(self.keys.offsets[row + 1] - self.keys.offsets[row]);
            }
            let has_more = longest > depth + RANK_BYTES;
            if entries.len() / 2 > limit - start {
                entries = smallest(entries, limit - start, has_more);
            }
            entries.sort_unstable();
            let mut at = start;
            for equal in entries.chunk_by(|a, b| a >> 32 == b >> 32).take_while(|_| has_more) {
                if equal.len() > 1 && at < limit {
                    self.ties.push((at, at + equal.len(), depth + RANK_BYTES));
                }
                at += equal.len();
            }
        }
        out.extend(self.entries.iter().take(limit).map(|entry| *entry as u32));
    }
}

/// Moves the `count` smallest entries to the front, and with them any that may yet beat the last of those.
fn smallest(entries: &mut [u128], count: usize, with_ties: bool) -> &mut [u128] {
    let last = *entries.select_nth_unstable(count - 1).1 >> 32;
    let mut kept = count;
    for at in (count..entries.len()).take_while(|_| with_ties) {
        if entries[at] >> 32 == last {
            entries.swap(kept, at);
            kept += 1;
        }
    }
    &mut entries[..kept]
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow::array::StringViewArray;

    use super::*;

    #[test]
    fn sorts_each_run_as_a_stable_sort_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let texts: Vec<String> =
            (0..3000).map(|_| "a".repeat(random.usize(..30)) + ["", "\0", "b"][random.usize(..3)]).collect();
        let numbers: Vec<u32> = texts.iter().map(|_| random.u32(..4) * random.u32(..4)).collect();
        let keys = Batch::new(vec![Arc::new(StringViewArray::from_iter_values(&texts))], texts.len());
        for limit in [0, 1, 7, 100, usize::MAX] {
            let sorted = Segments::by_number(&numbers, 10).sorted(&keys, &[true], limit).unwrap();
            for number in 0..10 {
                let mut rows: Vec<u32> = (0..3000).filter(|row| numbers[*row as usize] == number).collect();
                rows.sort_by_key(|row| std::cmp::Reverse(&texts[*row as usize]));
                assert_eq!(sorted.run(number as usize), &rows[..rows.len().min(limit)]);
            }
        }
    }
}
