//! The operators that need each key's rows in one place: a hash shuffle, then the operator on each bucket.

use arrow::datatypes::DataType;
use futures::future::try_join_all;
use pigiron_plan::{AggregateCall, Expr, GroupInput, RelationId, SortKey};

use super::{Flow, Kept, Lowering};
use crate::error::Result;
use crate::operators::{Arrange, FinalAggregate, Group, InTurn, Keyed, PartialAggregate, Shortlist};
use crate::spill::Router;

enum Shuffled {
    Already(Flow),
    Now(Kept),
}

impl Lowering {
    pub(super) async fn aggregate(
        &self,
        id: RelationId,
        keys: Vec<Expr>,
        calls: &[AggregateCall],
        input: Flow,
        types: Vec<DataType>,
    ) -> Result<Flow> {
        let (origin, key_columns) = (&self.plan[id].origin, keys.len());
        if calls.iter().any(|call| call.in_turn) {
            return Ok(input.then(
                InTurn { keys, calls: calls.to_vec(), origin: origin.clone() },
                origin,
                types,
            ));
        }
        let partial = PartialAggregate::new(keys, calls.to_vec(), origin);
        let (state_types, keys): (_, Vec<usize>) = (partial.types(&self.job)?, (0..key_columns).collect());
        let states = input.then_in_long_runs(partial, origin, state_types, &self.job);
        let states = self.shuffle_alike(id, vec![states], &[&keys]).await?;
        Ok(Flow::apply(states, FinalAggregate { key_columns, calls: calls.to_vec() }, origin, types)
            .hashed(Some(keys)))
    }

    pub(super) async fn group(
        &self,
        id: RelationId,
        groups: &[GroupInput],
        inputs: Vec<Flow>,
        types: Vec<DataType>,
    ) -> Result<Flow> {
        let (inputs, keyed) = self.with_keys(id, groups.iter().zip(inputs));
        let bags = self.column_types(id).into_iter().skip(1);
        let shuffled = self
            .shuffle_alike(id, inputs, &keyed.iter().map(|input| &input.keys[..]).collect::<Vec<_>>())
            .await?;
        Ok(Flow::apply(
            shuffled,
            Group { inputs: keyed.into_iter().zip(bags).collect() },
            &self.plan[id].origin,
            types,
        ))
    }

    pub(super) async fn arrange(
        &self,
        id: RelationId,
        input: &GroupInput,
        order: &[SortKey],
        limit: Option<&Expr>,
        flow: Flow,
    ) -> Result<Flow> {
        let origin = &self.plan[id].origin;
        let all_keys = input.keys.iter().chain(order.iter().map(|key| &key.expr)).cloned();
        let (mut flow, mut keyed) = flow.keyed(all_keys, input.carried.as_deref(), origin);
        let arrange = Arrange {
            order: keyed.keys.split_off(input.keys.len()),
            descending: order.iter().map(|key| key.descending).collect(),
            limit: limit.map_or(Ok(usize::MAX), |count| self.count(count, origin))?,
            input: keyed.clone(),
        };
        if limit.is_some() && flow.buckets_by(&keyed.keys).is_none() {
            flow = flow.then_in_long_runs(Shortlist(arrange.clone()), origin, keyed.types.clone(), &self.job);
        }
        let shuffled = self.shuffle_alike(id, vec![flow], &[&keyed.keys]).await?;
        Ok(Flow::apply(shuffled, arrange, origin, keyed.carried_types()))
    }

    pub(super) fn with_keys<'a>(
        &self,
        id: RelationId,
        inputs: impl Iterator<Item = (&'a GroupInput, Flow)>,
    ) -> (Vec<Flow>, Vec<Keyed>) {
        inputs
            .map(|(input, flow)| {
                flow.keyed(input.keys.iter().cloned(), input.carried.as_deref(), &self.plan[id].origin)
            })
            .unzip()
    }

    /// So that equal keys of all inputs lie in partitions of the same number. An input that is
    /// partitioned so already stays as it is.
    pub(super) async fn shuffle_alike(
        &self,
        id: RelationId,
        inputs: Vec<Flow>,
        keys: &[&[usize]],
    ) -> Result<Vec<Flow>> {
        let (buckets, is_settled) = self.common_buckets(id, &inputs, keys);
        let shuffles = inputs.into_iter().zip(keys).map(async |(input, keys)| match input.buckets_by(keys) {
            Some(own) if is_settled && own == buckets => Ok(Shuffled::Already(input)),
            _ => self.shuffle(input, Router::Hash { buckets }, keys).await.map(Shuffled::Now),
        });
        let shuffled = try_join_all(shuffles).await?;
        // The buckets were counted for a guess. Many fewer rows may have come.
        let bytes = shuffled
            .iter()
            .map(|input| if let Shuffled::Now(kept) = input { kept.bytes() } else { 0 })
            .sum::<usize>();
        let buckets = if is_settled { buckets } else { buckets.min(self.buckets(id, 2 * bytes)) };
        let flow = |input| match input {
            Shuffled::Already(flow) => flow,
            Shuffled::Now(kept) => kept.merged(buckets).into_flow(),
        };
        Ok(shuffled.into_iter().map(flow).collect())
    }

    /// The number of buckets for these inputs, and whether one of them has it already.
    pub(super) fn common_buckets(&self, id: RelationId, inputs: &[Flow], keys: &[&[usize]]) -> (usize, bool) {
        let wanted = if keys[0].is_empty() {
            1
        } else {
            self.buckets(id, inputs.iter().map(|input| input.bytes).sum())
        };
        let existing = inputs.iter().zip(keys).filter_map(|(input, keys)| input.buckets_by(keys));
        let usable = existing.filter(|buckets| 8 * buckets >= wanted && buckets % self.files(id) == 0).max();
        (usable.unwrap_or(wanted), usable.is_some())
    }
}
