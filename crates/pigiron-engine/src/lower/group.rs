//! The operators that need each key's rows in one place: a hash shuffle, then the operator on each bucket.

use arrow::datatypes::DataType;
use futures::future::try_join_all;
use pigiron_plan::{AggregateCall, Expr, GroupInput, RelationId, SortKey};

use super::{Flow, Lowering};
use crate::error::Result;
use crate::operators::{Arrange, FinalAggregate, Group, Keyed, PartialAggregate, Shortlist};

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
        let partial = PartialAggregate::new(keys, calls.to_vec(), origin);
        let (router, state_types) = (self.hash_router(id, input.bytes, key_columns), partial.types()?);
        let states = input.then_in_long_runs(partial, origin, state_types, &self.job);
        let states = self.shuffle(states, router, &(0..key_columns).collect::<Vec<_>>()).await?;
        Ok(states.into_flow().then(FinalAggregate { key_columns, calls: calls.to_vec() }, origin, types))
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
        let shuffled = self.shuffle_alike(id, inputs, &keyed).await?;
        Ok(Flow::apply(
            shuffled,
            Group { inputs: keyed.into_iter().zip(bags).collect() },
            1,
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
        if limit.is_some() {
            flow = flow.then_in_long_runs(Shortlist(arrange.clone()), origin, keyed.types.clone(), &self.job);
        }
        let shuffled = self.shuffle_alike(id, vec![flow], std::slice::from_ref(&keyed)).await?;
        Ok(Flow::apply(shuffled, arrange, 1, origin, keyed.carried_types()))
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

    /// So that equal keys of all inputs lie in partitions of the same number.
    pub(super) async fn shuffle_alike(
        &self,
        id: RelationId,
        inputs: Vec<Flow>,
        keyed: &[Keyed],
    ) -> Result<Vec<Flow>> {
        let router = self.hash_router(id, inputs.iter().map(|input| input.bytes).sum(), keyed[0].keys.len());
        let shuffles = inputs
            .into_iter()
            .zip(keyed)
            .map(|(input, keyed)| self.shuffle(input, router.clone(), &keyed.keys));
        Ok(try_join_all(shuffles).await?.into_iter().map(|kept| kept.into_flow()).collect())
    }
}
