//! ORDER, RANK and LIMIT: the operators for which the order of partitions matters.

use arrow::datatypes::DataType;
use pigiron_plan::{Expr, Origin, RelationId, SortKey};

use super::{Flow, Kept, Lowering};
use crate::error::Result;
use crate::eval::Program;
use crate::operators::{Arrange, CountKeys, Keyed, Rank};
use crate::sinks::Enough;
use crate::spill::{Ranges, Router, read_all, sample_parcels, total_rows};

const SAMPLES_PER_BUCKET: usize = 64;

impl Lowering {
    pub(super) async fn order(&self, id: RelationId, keys: &[SortKey], input: Flow) -> Result<Flow> {
        let (ranges, keyed) = self.shuffle_by_range(id, keys, input).await?;
        let types = keyed.carried_types();
        Ok(ranges.into_flow().then(sort(keyed, keys), &self.plan[id].origin, types))
    }

    /// Equal keys are in one partition, so each can rank its own rows once it knows how many ranks come before.
    pub(super) async fn rank(
        &self,
        id: RelationId,
        keys: &[SortKey],
        dense: bool,
        input: Flow,
        types: Vec<DataType>,
    ) -> Result<Flow> {
        let origin = &self.plan[id].origin;
        let (kept, mut keyed) = if keys.is_empty() {
            let (input, keyed) = input.keyed([], None, origin);
            (self.collect(input, Enough::Never).await?, keyed)
        } else {
            self.shuffle_by_range(id, keys, input).await?
        };
        let counts = match dense && !keys.is_empty() {
            true => self.count_keys(kept.clone(), &keyed, origin).await?,
            false => kept.partitions.iter().map(|parcels| total_rows(parcels) as i64).collect(),
        };
        let earlier =
            counts.iter().scan(0, |total, count| Some(std::mem::replace(total, *total + count))).collect();
        let mut rows = kept.labelled(Some(earlier));
        keyed.types = rows.types.clone();
        if !keys.is_empty() {
            let all = Keyed { carried: (0..keyed.types.len()).collect(), ..keyed.clone() };
            rows = rows.then(sort(all, keys), origin, keyed.types.clone());
        }
        Ok(rows.then(Rank { input: keyed, dense }, origin, types))
    }

    pub(super) async fn limit(&self, mut count: usize, input: Flow) -> Result<Flow> {
        let mut kept = self.collect(input, Enough::Rows(count)).await?;
        // Partitions that ran at the same time may each have kept as many rows as all of them need.
        for parcels in &mut kept.partitions {
            let whole = parcels
                .iter()
                .take_while(|parcel| count.checked_sub(parcel.rows).map(|left| count = left).is_some())
                .count();
            let cut = parcels.drain(whole..).next().filter(|_| count > 0);
            if let Some(cut) = cut {
                parcels
                    .push(crate::spill::Parcel::unbudgeted(cut.read()?.slice(0, std::mem::take(&mut count))));
            }
        }
        Ok(kept.into_flow())
    }

    pub(super) fn count(&self, count: &Expr, origin: &Origin) -> Result<usize> {
        Program::new([count], origin, &self.job)?.count()
    }

    /// Partitions in the order of their keys. The ranges come from the first rows of each split where that is
    /// possible, and otherwise from the rows themselves, which are then kept twice.
    async fn shuffle_by_range(&self, id: RelationId, keys: &[SortKey], input: Flow) -> Result<(Kept, Keyed)> {
        let (mut input, keyed) =
            input.keyed(keys.iter().map(|key| key.expr.clone()), None, &self.plan[id].origin);
        let mut buckets = self.buckets(id, input.bytes);
        let sample = if buckets == 1 {
            Vec::new()
        } else if input.can_sample {
            let per_lane = (buckets * SAMPLES_PER_BUCKET).div_ceil(input.lanes.len());
            let (only_keys, places) =
                input.clone().keyed(keyed.key_exprs(), Some(&[]), &self.plan[id].origin);
            let sample = self.collect(only_keys, Enough::Sample(per_lane)).await?;
            vec![read_all(sample.partitions.concat(), &sample.types)?.select(&places.keys)]
        } else {
            let kept = self.collect(input, Enough::Never).await?;
            buckets = self.buckets(id, kept.bytes());
            let sample =
                sample_parcels(&kept.partitions.concat(), &keyed.keys, buckets * SAMPLES_PER_BUCKET)?;
            input = kept.into_flow().read_by(&self.plan[id].origin);
            sample
        };
        let descending: Vec<bool> = keys.iter().map(|key| key.descending).collect();
        let router = Router::Range(Ranges::new(&sample, &descending, buckets, false)?);
        Ok((self.shuffle(input, router, &keyed.keys).await?, keyed))
    }

    async fn count_keys(&self, kept: Kept, keyed: &Keyed, origin: &Origin) -> Result<Vec<i64>> {
        let counting = kept.into_flow().then(CountKeys { keys: keyed.keys.clone() }, origin, Vec::new());
        Ok(self
            .collect(counting, Enough::Never)
            .await?
            .partitions
            .iter()
            .map(|parcels| total_rows(parcels) as i64)
            .collect())
    }
}

fn sort(mut input: Keyed, keys: &[SortKey]) -> Arrange {
    let descending = keys.iter().map(|key| key.descending).collect();
    Arrange { order: std::mem::take(&mut input.keys), input, descending, limit: usize::MAX }
}
