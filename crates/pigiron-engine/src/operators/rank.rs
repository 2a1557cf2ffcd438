//! RANK, over rows that are already in their order.

use std::sync::Arc;

use arrow::array::{AsArray, Int64Array};
use arrow::datatypes::Int64Type;
use pigiron_values::encode_keys;

use super::{BucketOperator, Keyed, Operator, Transform};
use crate::batch::{Batch, Batches, expand, one_batch};
use crate::error::Result;
use crate::job::Job;
use crate::keys::KeyTable;
use crate::spill::{Bucket, Division, read_each};

/// The input's last column says how many ranks earlier partitions used. Without keys no two rows tie.
#[derive(Debug)]
pub struct Rank {
    pub input: Keyed,
    pub dense: bool,
}

impl Operator for Rank {
    fn start(self: Arc<Self>, _: &Arc<Job>) -> Result<Box<dyn Transform>> {
        Ok(Box::new(Ranking { operator: self, rows: 0, rank: 0, last_key: None }))
    }
}

struct Ranking {
    operator: Arc<Rank>,
    rows: i64,
    rank: i64,
    last_key: Option<Vec<u8>>,
}

impl Transform for Ranking {
    fn push(&mut self, _: usize, batch: Batch) -> Result<Batches> {
        let Rank { input, dense } = &*self.operator;
        let earlier = batch.columns[input.types.len() - 1].as_primitive::<Int64Type>().value(0);
        let keys = (!input.keys.is_empty())
            .then(|| encode_keys(&batch.select(&input.keys).columns, &vec![false; input.keys.len()]));
        let keys = keys.transpose()?;
        let mut previous = self.last_key.as_deref();
        let ranks = Int64Array::from_iter_values((0..batch.rows).map(|row| {
            let key = keys.as_ref().map(|keys| keys.get(row));
            self.rows += 1;
            if key.is_none() || key != previous {
                self.rank = if *dense { self.rank + 1 } else { self.rows };
            }
            previous = key;
            earlier + self.rank
        }));
        self.last_key = previous.map(<[u8]>::to_vec);
        Ok(one_batch(Batch::new(vec![Arc::new(ranks)], batch.rows).beside(batch.select(&input.carried))))
    }
}

/// A row of no columns for each distinct key: a partition uses that many dense ranks.
#[derive(Debug)]
pub struct CountKeys {
    pub keys: Vec<usize>,
}

impl BucketOperator for CountKeys {
    fn inputs(&self) -> usize {
        1
    }

    fn process(self: Arc<Self>, bucket: Bucket, job: Arc<Job>) -> Result<Batches> {
        Ok(expand(Division::by(vec![self.keys.clone()]).pieces(bucket, job), move |mut piece| {
            let mut table = KeyTable::default();
            read_each(piece.inputs.remove(0))
                .try_for_each(|batch| table.insert(&batch?.select(&self.keys)).map(drop))?;
            Ok(one_batch(Batch::new(Vec::new(), table.len())))
        }))
    }
}
