//! What a profile adds to the stages: a count after each relation, and a sample of the keys before each shuffle.

use std::sync::Arc;

use pigiron_plan::{Expr, GroupInput, Op, Origin, RelationId};

use super::{Flow, Lowering};
use crate::profile::{CountRows, SampleKeys};

impl Lowering {
    pub(super) fn counted(&self, id: RelationId, flow: Flow) -> Flow {
        let relation = &self.plan[id];
        // A scan counts for itself, also after each of its conditions.
        if self.job.profile.is_none()
            || matches!(&relation.op, Op::Load(load) if load.loader.hosted.is_none())
        {
            return flow;
        }
        flow.tapped(CountRows { relation: id, origin: relation.origin.clone() }, &relation.origin)
    }

    pub(super) fn with_key_samples(&self, id: RelationId, inputs: Vec<Flow>) -> Vec<Flow> {
        let origin = &self.plan[id].origin;
        let keyed: Vec<&GroupInput> = match &self.plan[id].op {
            _ if self.job.profile.is_none() => return inputs,
            Op::Group(groups) => groups.iter().collect(),
            Op::Aggregate(input, _) | Op::Arrange { input, .. } => vec![input],
            Op::Join(join) => vec![&join.left, &join.right],
            _ => return inputs,
        };
        let sampled = |(flow, input): (Flow, &GroupInput)| {
            // Users' functions must not see a row twice.
            if input.keys.iter().all(Expr::is_constant) || input.keys.iter().any(Expr::is_volatile) {
                return flow;
            }
            let (keys, input) = (input.keys.clone(), self.alias_before(input.relation, origin));
            flow.tapped(SampleKeys { keys, origin: origin.clone(), input }, origin)
        };
        inputs.into_iter().zip(keyed).map(sampled).collect()
    }

    /// What the script calls an input of the statement `reader`.
    fn alias_before(&self, id: RelationId, reader: &Origin) -> Arc<str> {
        let relation = &self.plan[id];
        let is_earlier = |filter: &&Origin| filter.span.start < reader.span.start;
        match &relation.op {
            Op::Step(input, _) if relation.origin == *reader => self.alias_before(*input, reader),
            Op::Load(load) => load
                .filters
                .iter()
                .map(|(_, filter)| filter)
                .rfind(is_earlier)
                .unwrap_or(&relation.origin)
                .alias
                .clone(),
            _ => relation.origin.alias.clone(),
        }
    }
}
