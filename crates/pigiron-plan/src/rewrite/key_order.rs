//! DUMP prints a grouped, joined or distinct relation in key order, so that what it prints is repeatable.

use pigiron_types::Type;

use super::{Rewritten, reachable};
use crate::{Expr, ExprOp, Join, JoinKind, Op, Plan, Relation, RelationId, SortKey, Step};

/// A plan whose root has the rows of `relation`, sorted where the script leaves their order free.
pub fn in_key_order(plan: &Plan, relation: RelationId) -> (Plan, RelationId) {
    let Rewritten { mut plan, roots } = reachable(plan, &[relation]);
    let (mut steps, mut id) = (Vec::new(), roots[0]);
    let keys = loop {
        let next = match &plan[id].op {
            Op::Step(_, Step::Distinct) => break plan[id].column_exprs(),
            Op::Group(_) => break plan[id].column_exprs()[..1].to_vec(),
            Op::Join(join) if !join.keeps_order => break join_keys(&plan, join),
            Op::Step(input, step) if !matches!(step, Step::Order(_)) => *input,
            _ => break Vec::new(),
        };
        steps.push(std::mem::replace(&mut id, next));
    };
    if keys.iter().all(Expr::is_constant) {
        return (plan, roots[0]);
    }
    let order = Step::Order(keys.into_iter().map(|expr| SortKey { expr, descending: false }).collect());
    let sorted = plan.add(Relation { op: Op::Step(id, order), ..plan[id].clone() });
    let root = steps.into_iter().rev().fold(sorted, |input, step| {
        let mut copy = plan[step].clone();
        copy.op.map_inputs(|_| input);
        plan.add(copy)
    });
    (plan, root)
}

/// The key as the joined row has it. One that a function computes is not computed again.
fn join_keys(plan: &Plan, join: &Join) -> Vec<Expr> {
    let left_width = plan[join.left.relation].shape.columns().len();
    let part = |(left, right): (&Expr, &Expr)| {
        let right = right.renumbered(|at| at + left_width);
        match join.kind {
            JoinKind::Inner | JoinKind::Left => left.clone(),
            JoinKind::Right => right,
            JoinKind::Full => Expr::new(
                ExprOp::If,
                vec![left.clone().then(ExprOp::IsNull, Type::Boolean), right, left.clone()],
                left.ty.clone(),
            ),
        }
    };
    join.left.keys.iter().zip(&join.right.keys).map(part).filter(|key| !key.may_fail()).collect()
}
