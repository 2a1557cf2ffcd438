//! Brings each key's rows together, in an order, up to a limit. With no key it is ORDER; with a limit
//! it is the top rows of each group.

use std::sync::Arc;

use super::{BucketOperator, Keyed};
use crate::batch::{Batch, Batches, expand};
use crate::error::Result;
use crate::job::Job;
use crate::keys::{KeyTable, Segments};
use crate::spill::{Bucket, Division, read_all, read_each};

#[derive(Clone, Debug)]
pub struct Arrange {
    pub input: Keyed,
    pub order: Vec<usize>,
    pub descending: Vec<bool>,
    pub limit: usize,
}

impl Arrange {
    /// The rows to keep, in their new order.
    fn choose(&self, rows: &Batch) -> Result<Vec<u32>> {
        let segments = if self.input.keys.is_empty() {
            Segments::consecutive(vec![0, rows.rows as u32])
        } else {
            let mut table = KeyTable::for_rows(rows.rows);
            Segments::by_number(&table.insert(&rows.select(&self.input.keys))?.numbers, table.len())
        };
        Ok(segments.sorted(&rows.select(&self.order), &self.descending, self.limit)?.rows)
    }

    fn in_memory(&self, mut bucket: Bucket) -> Result<Batches> {
        let rows = read_all(bucket.inputs.remove(0), &self.input.types)?;
        Ok(rows.select(&self.input.carried).take_pieces(self.choose(&rows)?))
    }

    /// One key's rows, however many: divided by their order, each piece either fits or is all ties.
    fn one_key(self: Arc<Self>, bucket: Bucket, job: Arc<Job>) -> Batches {
        let division =
            Division { descending: self.descending.clone(), ..Division::by(vec![self.order.clone()]) };
        let mut wanted = self.limit;
        let sorted = expand(division.pieces(bucket, job), move |mut piece| {
            if !piece.is_one_key {
                return self.in_memory(piece);
            }
            let carried = self.input.carried.clone();
            Ok(Box::new(read_each(piece.inputs.remove(0)).map(move |batch| Ok(batch?.select(&carried)))))
        });
        Box::new(sorted.map_while(move |batch| {
            let head = |batch: Batch| batch.slice(0, batch.rows.min(wanted));
            let batch = (wanted > 0).then(|| batch.map(head))?;
            wanted -= batch.as_ref().map_or(0, |batch| batch.rows);
            Some(batch)
        }))
    }
}

impl BucketOperator for Arrange {
    fn inputs(&self) -> usize {
        1
    }

    fn process(self: Arc<Self>, bucket: Bucket, job: Arc<Job>) -> Result<Batches> {
        let pieces = Division::by(vec![self.input.keys.clone()]).pieces(bucket, job.clone());
        Ok(expand(pieces, move |piece| match piece.is_one_key {
            true => Ok(self.clone().one_key(piece, job.clone())),
            false => self.in_memory(piece),
        }))
    }
}
