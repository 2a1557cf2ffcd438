//! JOIN and CROSS. One side is built into a table and the other streams past it.

mod table;

use std::sync::Arc;

use self::table::{JoinTable, Probe};
use super::{BucketOperator, Keyed, Operator, Transform};
use crate::batch::{Batch, Batches, expand};
use crate::error::Result;
use crate::job::Job;
use crate::spill::{Bucket, Division, Parcel, Reservation, read_all, read_each, total_bytes};

/// Joins its input to a side that is small enough for every task to share. Rows keep their order.
pub struct BroadcastJoin {
    probe: Probe,
    _reservation: Reservation,
}

impl BroadcastJoin {
    /// `sides` are left and right. `is_outer` keeps the streamed rows that match nothing.
    pub fn new(
        sides: &[Keyed; 2],
        built: usize,
        rows: Vec<Parcel>,
        is_outer: bool,
        reservation: Reservation,
    ) -> Result<Self> {
        let table = JoinTable::new(&read_all(rows, &sides[built].types)?, &sides[built], false)?;
        let probe = Probe {
            table: Arc::new(table),
            input: sides[1 - built].clone(),
            table_is_left: built == 0,
            is_outer,
        };
        Ok(BroadcastJoin { probe, _reservation: reservation })
    }
}

impl std::fmt::Debug for BroadcastJoin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("BroadcastJoin").field(&self.probe.input).finish()
    }
}

impl Operator for BroadcastJoin {
    fn start(self: Arc<Self>, _: &Arc<Job>) -> Result<Box<dyn Transform>> {
        Ok(Box::new(self.probe.clone()))
    }
}

impl Transform for Probe {
    fn push(&mut self, _: usize, batch: Batch) -> Result<Batches> {
        self.join(&batch)
    }
}

/// Joins two inputs that were shuffled alike.
#[derive(Debug)]
pub struct BucketJoin {
    pub sides: [Keyed; 2],
    /// For each side, whether its rows are kept when they match nothing.
    pub is_outer: [bool; 2],
}

impl BucketOperator for BucketJoin {
    fn inputs(&self) -> usize {
        2
    }

    fn process(self: Arc<Self>, bucket: Bucket, job: Arc<Job>) -> Result<Batches> {
        let keys = self.sides.iter().map(|side| side.keys.clone()).collect();
        let (division, limit) =
            (Division { size: Bucket::smallest_input_bytes, ..Division::by(keys) }, job.config.task_bytes());
        Ok(expand(division.pieces(bucket, job), move |piece| Ok(self.clone().join(piece, limit))))
    }
}

impl BucketJoin {
    /// Only a single key's rows can be too large to build at once. They are built a block at a time, and
    /// since all blocks have that key, the first tells which streamed rows match nothing.
    fn join(self: Arc<Self>, mut bucket: Bucket, limit: usize) -> Batches {
        let built = usize::from(total_bytes(&bucket.inputs[1]) <= total_bytes(&bucket.inputs[0]));
        let (mut blocks, mut bytes) = (vec![Vec::new()], 0);
        for parcel in bucket.inputs.remove(built) {
            if bucket.is_one_key && bytes > limit {
                blocks.push(Vec::new());
                bytes = 0;
            }
            bytes += parcel.bytes;
            blocks.last_mut().into_iter().for_each(|block| block.push(parcel.clone()));
        }
        let streamed = bucket.inputs.remove(0);
        expand(blocks.into_iter().enumerate().map(Ok), move |(number, block)| {
            let side = &self.sides[built];
            let probe = Probe {
                table: Arc::new(JoinTable::new(&read_all(block, &side.types)?, side, self.is_outer[built])?),
                input: self.sides[1 - built].clone(),
                table_is_left: built == 0,
                is_outer: self.is_outer[1 - built] && number == 0,
            };
            let last = probe.clone();
            let matches = expand(read_each(streamed.clone()), move |batch| probe.join(&batch));
            Ok(Box::new(
                matches.chain(expand(std::iter::once(Ok(())), move |()| Ok(last.unmatched_table_rows()))),
            ))
        })
    }
}
