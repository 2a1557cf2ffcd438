//! Chooses a join's method by measuring: the side that looks smaller is computed first. If it is small, every
//! task shares it and the other side streams past; if not, both are shuffled. A hint cannot exhaust memory.

use arrow::datatypes::DataType;
use pigiron_plan::{Join, JoinKind, RelationId};

use super::{Flow, Lowering};
use crate::error::{EngineError, Result};
use crate::operators::{BroadcastJoin, BucketJoin, Keyed};
use crate::profile::metered;
use crate::sinks::Enough;
use crate::spill::Router;

/// One thread builds a shared table, which up to this size takes no time worth sharing out.
const QUICKLY_BUILT: usize = 16 << 20;

/// Beyond this a shared table misses the cache on every row, and shuffling both sides is quicker.
const LARGEST_SHARED: usize = 256 << 20;

/// Beside the rows, a table holds a copy of the keys and its index.
const TABLE_COPIES: usize = 2;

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
        let keys = [&sides[0].keys[..], &sides[1].keys];
        let must_share = join.keeps_order || keys[0].is_empty();
        let bytes = [inputs[0].bytes, inputs[1].bytes];
        let is_worth_sharing = |side: usize, size: usize| {
            let saves_time = size <= QUICKLY_BUILT
                || size <= LARGEST_SHARED && 2 * size * self.job.config.threads <= bytes[1 - side];
            must_share || saves_time && self.files(id) == 1
        };
        // An outer side cannot be shared: no task would know which of its rows the others matched.
        // The size of a side that has been shuffled is no guess, and needs no measuring.
        let candidate = [1, 0]
            .into_iter()
            .filter(|side| {
                !is_outer[*side]
                    && is_worth_sharing(
                        *side,
                        inputs[*side].buckets_by(keys[*side]).map_or(0, |_| bytes[*side]),
                    )
            })
            .min_by_key(|side| if join.keeps_order { 0 } else { bytes[*side] });
        if let Some(built) = candidate {
            // A side that may prove large is shuffled at once, so that it need not be copied again if it does.
            let router = Router::Hash { buckets: self.common_buckets(id, &inputs, &keys).0 };
            let kept = match is_worth_sharing(built, bytes[built]) {
                true => self.collect(inputs.remove(built), Enough::Never).await?,
                false => self.shuffle(inputs.remove(built), router, keys[built]).await?,
            };
            let size = kept.bytes();
            let is_shared = is_worth_sharing(built, size) && size <= self.job.config.memory / 8;
            if let Some(reservation) = metered(&self.job.meter(origin), || {
                is_shared.then(|| self.job.budget.reserve(TABLE_COPIES * size))
            })
            .flatten()
            {
                let (streamed, input_bytes) = (inputs.remove(0), kept.input_bytes);
                let rows = kept.partitions.into_iter().flatten().collect();
                let operator = BroadcastJoin::new(&sides, built, rows, is_outer[1 - built], reservation)?;
                let hashed_by =
                    streamed.hashed_by.as_ref().and_then(|columns| in_result(&sides, 1 - built, columns));
                let mut joined = streamed.then(operator, origin, types).hashed(hashed_by);
                (joined.bytes, joined.input_bytes) = (joined.bytes + size, joined.input_bytes + input_bytes);
                return Ok(joined);
            }
            inputs.insert(built, kept.into_flow().read_by(origin));
        }
        let shuffled = self.shuffle_alike(id, inputs, &keys).await?;
        // The key of a side that is padded with nulls no longer says which bucket a row is in.
        let hashed_by = [0, 1]
            .into_iter()
            .filter(|side| !is_outer[1 - side])
            .find_map(|side| in_result(&sides, side, keys[side]));
        Ok(Flow::apply(shuffled, BucketJoin { sides, is_outer }, origin, types).hashed(hashed_by))
    }
}

/// Where these columns of one side are in the joined rows, if all are carried.
fn in_result(sides: &[Keyed; 2], side: usize, columns: &[usize]) -> Option<Vec<usize>> {
    let place = |column| {
        Some(
            side * sides[0].carried.len()
                + sides[side].carried.iter().position(|carried| carried == column)?,
        )
    };
    columns.iter().map(place).collect()
}
