//! Before the shuffle of a top-k: drops the rows that cannot be among their key's first.
//!
//! Each key has a heap of its best rows so far, and most rows lose against its worst at once. A row that
//! gets in waits for some batches, in case later ones push it out again. What passes is a superset of the
//! answer, in the order of the input.

use std::sync::Arc;

use arrow::array::BooleanArray;
use arrow::buffer::BooleanBuffer;
use pigiron_values::encode_keys;

use super::{Arrange, Operator, Transform};
use crate::batch::{Batch, Batches, no_batches, one_batch};
use crate::error::Result;
use crate::job::Job;
use crate::keys::{KeyTable, RANK_BYTES, prefetch, rank};

/// Batches that wait. Each may keep a scan buffer alive.
const WAITING_BATCHES: usize = 128;

/// After this many rows, it gives up if it has dropped less than a quarter of them.
const TRIAL_ROWS: usize = 1 << 18;

/// How many rows ahead a heap is sent for.
const LOOKAHEAD: usize = 24;

const FREE: u128 = u128::MAX;

#[derive(Debug)]
pub struct Shortlist(pub Arrange);

impl Operator for Shortlist {
    fn start(self: Arc<Self>, job: &Arc<Job>) -> Result<Box<dyn Transform>> {
        Ok(Box::new(Shortlisting {
            is_useful: self.0.limit > 0,
            operator: self,
            table: KeyTable::default(),
            heaps: Vec::new(),
            byte_limit: job.config.task_bytes(),
            waiting: Vec::new(),
            is_in: Vec::new(),
            rows_before: 0,
            rows_passed: 0,
            ranks_are_whole: true,
        }))
    }
}

struct Shortlisting {
    operator: Arc<Shortlist>,
    table: KeyTable,
    /// For each key, `limit` [ranks](rank) with the worst first.
    heaps: Vec<u128>,
    byte_limit: usize,
    waiting: Vec<Batch>,
    /// For each waiting row.
    is_in: Vec<bool>,
    /// Rows seen before those that wait, and how many of them passed.
    rows_before: usize,
    rows_passed: usize,
    ranks_are_whole: bool,
    is_useful: bool,
}

impl Shortlisting {
    /// Whether the heaps had room for the batch's keys.
    fn offer(&mut self, batch: &Batch) -> Result<bool> {
        let Arrange { input, order, descending, limit } = &self.operator.0;
        let numbers = self.table.insert(&batch.select(&input.keys))?.numbers;
        let (places, first) = (self.table.len().saturating_mul(*limit), self.rows_before + self.is_in.len());
        if places > self.byte_limit.saturating_sub(self.table.bytes()) / size_of::<u128>()
            || first + batch.rows >= u32::MAX as usize
        {
            return Ok(false);
        }
        self.heaps.resize(places, FREE);
        let keys = encode_keys(&batch.select(order).columns, descending)?;
        // A rank holds only the start of a longer key. Rows that tie there must all stay in.
        self.ranks_are_whole &= keys.offsets.windows(2).all(|ends| ends[1] - ends[0] <= RANK_BYTES);
        let is_whole = self.ranks_are_whole;
        let surely_beats =
            |better: u128, worse: u128| if is_whole { better < worse } else { better >> 32 < worse >> 32 };
        self.is_in.resize(self.is_in.len() + batch.rows, false);
        for (row, number) in numbers.iter().enumerate() {
            prefetch(
                numbers.get(row + LOOKAHEAD).and_then(|number| self.heaps.get(*number as usize * limit)),
            );
            let heap = &mut self.heaps[*number as usize * limit..][..*limit];
            let entry = if order.is_empty() { 0 } else { rank(&keys, row, 0) } | (first + row) as u128;
            if surely_beats(heap[0], entry) {
                continue;
            }
            self.is_in[first + row - self.rows_before] = true;
            if entry < heap[0] {
                let pushed_out = replace_worst(heap, entry);
                let place = (pushed_out as u32 as usize)
                    .checked_sub(self.rows_before)
                    .and_then(|at| self.is_in.get_mut(at));
                if let Some(is_in) = place.filter(|_| surely_beats(heap[0], pushed_out)) {
                    *is_in = false;
                }
            }
        }
        Ok(true)
    }
}

fn replace_worst(heap: &mut [u128], entry: u128) -> u128 {
    let (worst, mut at) = (heap[0], 0);
    loop {
        let (left, right) = (2 * at + 1, 2 * at + 2);
        let child = if right < heap.len() && heap[right] > heap[left] { right } else { left };
        if heap.get(child).is_none_or(|child| *child <= entry) {
            heap[at] = entry;
            return worst;
        }
        (heap[at], at) = (heap[child], child);
    }
}

impl Transform for Shortlisting {
    fn push(&mut self, _: usize, batch: Batch) -> Result<Batches> {
        if self.is_useful && self.offer(&batch)? {
            self.waiting.push(batch);
            return if self.waiting.len() < WAITING_BATCHES { Ok(no_batches()) } else { self.finish() };
        }
        let earlier = self.finish()?;
        (self.is_useful, self.table, self.heaps) = (false, KeyTable::default(), Vec::new());
        Ok(Box::new(earlier.chain(one_batch(batch))))
    }

    fn finish(&mut self) -> Result<Batches> {
        let is_in = BooleanArray::from(BooleanBuffer::collect_bool(self.is_in.len(), |row| self.is_in[row]));
        self.is_in.clear();
        self.rows_before += is_in.len();
        self.rows_passed += is_in.true_count();
        self.is_useful &= self.rows_before < TRIAL_ROWS || 4 * self.rows_passed < 3 * self.rows_before;
        let mut start = 0;
        Ok(Box::new(std::mem::take(&mut self.waiting).into_iter().map(move |batch| {
            start += batch.rows;
            batch.filter(&is_in.slice(start - batch.rows, batch.rows))
        })))
    }
}
