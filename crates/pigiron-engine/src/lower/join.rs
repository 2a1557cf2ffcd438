//! Chooses a join's method by measuring: the side that looks smaller is computed first. If it is small, every
//! task shares it and the other side streams past; if not, both are shuffled. A hint cannot exhaust memory.

use arrow::datatypes::DataType;
use pigiron_plan::{Join, JoinKind, RelationId};

use super::{Flow, Lowering};
use crate::error::{EngineError, Result};
use crate::operators::{BroadcastJoin, BucketJoin};
use crate::sinks::Enough;

/// One thread builds a shared table, which up to this size takes no time worth sharing out.
const QUICKLY_BUILT: usize = 16 << 20;

/// Beyond this a shared table misses the cache on every row, and shuffling both sides is quicker.
const LARGEST_SHARED: usize = 256 << 20;

/// Filters and unused columns often leave this much less of an input than its files suggest.
const USUAL_SHRINKAGE: usize = 16;

/// A table holds the rows, a copy of the keys, and its index.
const TABLE_COPIES: usize = 3;

impl Lowering {
    pub(super) async fn join(
        &self,
        id: RelationId,
        join: &Join,
        inputs: Vec<Flow>,
        types: Vec<DataType>,
    ) -> Result<Flow> {
        let origin = &self.plan[id].origin;
        let (mut inputs, keyed) = self.with_keys(id, [&join.left, &join.right].into_iter().zip(inputs));
        let sides: [_; 2] = keyed.try_into().map_err(|_| EngineError::internal("a join lacks a side"))?;
        let is_outer =
            [JoinKind::Left, JoinKind::Right].map(|kind| join.kind == kind || join.kind == JoinKind::Full);
        let must_share = join.keeps_order || join.left.keys.is_empty();
        let limit = if must_share {
            self.job.config.memory / 8
        } else {
            LARGEST_SHARED.min(self.job.config.memory / 8)
        };
        // An outer side cannot be shared: no task would know which of its rows the others matched.
        let candidate = [1, 0]
            .into_iter()
            .filter(|side| !is_outer[*side] && (must_share || !self.files.contains_key(&id)))
            .filter(|side| {
                must_share
                    || inputs[*side].bytes
                        <= (USUAL_SHRINKAGE * limit).min(QUICKLY_BUILT + 2 * inputs[1 - side].bytes)
            })
            .min_by_key(|side| if join.keeps_order { 0 } else { inputs[*side].bytes });
        if let Some(built) = candidate {
            let kept = self.collect(inputs.remove(built), Enough::Never).await?;
            let bytes = kept.bytes();
            let is_worth_it =
                must_share || bytes <= QUICKLY_BUILT || bytes * self.job.config.threads <= inputs[0].bytes;
            let reserved =
                (is_worth_it && bytes <= limit).then(|| self.job.budget.reserve((TABLE_COPIES - 1) * bytes));
            if let Some(reservation) = reserved.flatten() {
                let operator = BroadcastJoin::new(
                    &sides,
                    built,
                    kept.partitions.concat(),
                    is_outer[1 - built],
                    reservation,
                )?;
                let mut joined = inputs.remove(0).then(operator, origin, types);
                (joined.bytes, joined.input_bytes) =
                    (joined.bytes + bytes, joined.input_bytes + kept.input_bytes);
                return Ok(joined);
            }
            inputs.insert(built, kept.into_flow());
        }
        let shuffled = self.shuffle_alike(id, inputs, &sides).await?;
        Ok(Flow::apply(shuffled, BucketJoin { sides, is_outer }, 1, origin, types))
    }
}
