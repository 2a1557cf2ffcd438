//! Builds the next plan.

use std::sync::Arc;

use pigiron_types::{Content, Field, Shape, Type};

use super::Rewritten;
use crate::{AggregateCall, Expr, ExprOp, GroupInput, Join, Op, Origin, Plan, Relation, RelationId, Step};

#[derive(Default)]
pub struct Builder {
    pub plan: Plan,
    /// The statement that new relations are blamed on.
    pub origin: Origin,
}

/// Calls `each` for the relations that the roots need, inputs first. It is given the old id, and the relation
/// with its sources already those of the new plan, and answers with the relation's stand-in.
pub fn rebuild(
    plan: &Plan,
    roots: &[RelationId],
    mut each: impl FnMut(&mut Builder, RelationId, Relation) -> RelationId,
) -> Rewritten {
    let (mut builder, readers) = (Builder::default(), plan.readers(roots));
    let mut new_ids = vec![RelationId(0); readers.len()];
    for (id, relation) in plan.iter().filter(|(id, _)| readers[id.0] > 0) {
        let mut relation = relation.clone();
        relation.op.map_inputs(|input| new_ids[input.0]);
        relation.op.map_scalars(|scalar| new_ids[scalar.0]);
        builder.origin = relation.origin.clone();
        new_ids[id.0] = each(&mut builder, id, relation);
    }
    Rewritten { plan: builder.plan, roots: roots.iter().map(|root| new_ids[root.0]).collect() }
}

impl Builder {
    pub fn copy(&mut self, relation: Relation) -> RelationId {
        self.plan.add(relation)
    }

    pub fn columns(&self, id: RelationId) -> Vec<Expr> {
        self.plan[id].column_exprs()
    }

    /// A projection, unless it would change nothing.
    pub fn project(&mut self, input: RelationId, exprs: Vec<Expr>) -> RelationId {
        let is_identity = exprs.len() == self.plan[input].shape.columns().len()
            && exprs.iter().enumerate().all(|(at, expr)| expr.as_column() == Some(at));
        if is_identity { input } else { self.step(input, Step::Project(exprs)) }
    }

    pub fn filter(&mut self, input: RelationId, conditions: impl IntoIterator<Item = Expr>) -> RelationId {
        conditions.into_iter().fold(input, |input, condition| self.step(input, Step::Filter(condition)))
    }

    pub fn step(&mut self, input: RelationId, step: Step) -> RelationId {
        self.add(Op::Step(input, step))
    }

    pub fn add(&mut self, op: Op) -> RelationId {
        let shape = Shape::of(self.fields(&op));
        self.plan.add(Relation { op, shape, origin: self.origin.clone(), parallel: None })
    }

    /// The columns that an operator gives. Their names serve EXPLAIN only.
    fn fields(&self, op: &Op) -> Vec<Field> {
        let of = |id: RelationId| self.plan[id].shape.columns();
        let computed = |id: RelationId, exprs: &[Expr]| -> Vec<Field> {
            let input = of(id);
            exprs.iter().map(|expr| Field { name: name_of(expr, &input), ty: expr.ty.clone() }).collect()
        };
        let carried = |input: &GroupInput| computed(input.relation, &input.carried_exprs(&self.plan));
        match op {
            Op::Load(load) => load.columns[..load.kept]
                .iter()
                .map(|column| Field { name: column.name.clone(), ty: column.ty.clone() })
                .collect(),
            Op::Step(input, Step::Project(exprs)) => computed(*input, exprs),
            Op::Step(input, step) => {
                let mut fields = of(*input).to_vec();
                if let Step::Unnest(column) = step {
                    fields[*column].ty = Type::Tuple(tuples_of(&fields[*column].ty));
                }
                fields
            }
            Op::Group(inputs) => {
                let key = match &computed(inputs[0].relation, &inputs[0].keys)[..] {
                    [only] => only.ty.clone(),
                    parts => Type::Tuple(Shape::of(parts.to_vec())),
                };
                let bag = |input: &GroupInput| {
                    Field::new(&self.plan[input.relation].origin.alias, Type::bag(Shape::of(carried(input))))
                };
                [Field::new("group", key)].into_iter().chain(inputs.iter().map(bag)).collect()
            }
            Op::Aggregate(input, calls) => {
                let results = calls.iter().map(|AggregateCall { ty, .. }| Field::unnamed(ty.clone()));
                computed(input.relation, &input.keys).into_iter().chain(results).collect()
            }
            Op::Arrange { input, .. } => carried(input),
            Op::Join(Join { left, right, .. }) => [carried(left), carried(right)].concat(),
            Op::Stream(..) => Shape::Ragged(Content::Raw).columns().to_vec(),
            Op::Union(inputs) => of(inputs[0]).to_vec(),
            Op::Rank { input, .. } => {
                [Field::new("rank", Type::Long)].into_iter().chain(of(*input).iter().cloned()).collect()
            }
        }
    }
}

/// The shape of a bag's tuples.
pub fn tuples_of(bag: &Type) -> Shape {
    match bag {
        Type::Bag(shape, _) => shape.clone(),
        other => Shape::unnamed([other.clone()]),
    }
}

pub fn name_of(expr: &Expr, input: &[Field]) -> Option<Arc<str>> {
    match &expr.op {
        ExprOp::Column(at) => input[*at].name.clone(),
        ExprOp::Cast(name) => name.clone().or_else(|| name_of(&expr.args[0], input)),
        _ => None,
    }
}
