//! Moves each part of a FILTER's condition towards the LOAD: below projections, sorts, unions, flattens
//! and to its side of a join.

use pigiron_types::Type;

use super::Rewritten;
use super::builder::Builder;
use crate::{Expr, ExprOp, JoinKind, Op, Origin, Plan, RelationId, Step};

/// A longer list stays where it is, which keeps the pass linear in scripts of thousands of FILTERs.
const MOST_MOVING: usize = 64;

type Condition = (Expr, Origin);

pub fn push_down(Rewritten { plan, roots }: &Rewritten) -> Rewritten {
    // A relation's conditions first wait above it. Those that can pass go to its inputs: to wait above
    // an input that has no other reader, or else to be applied between the two.
    let readers = plan.readers(roots);
    let mut above: Vec<Vec<Condition>> = vec![Vec::new(); readers.len()];
    let mut between: Vec<Vec<Vec<Condition>>> = vec![Vec::new(); readers.len()];
    let mut of_readers: Vec<Vec<Vec<Expr>>> = vec![Vec::new(); readers.len()];
    for (id, relation) in plan.iter().rev().filter(|(id, _)| readers[id.0] > 0) {
        let inputs = relation.op.inputs();
        let mut passed = vec![Vec::new(); inputs.len()];
        let mut waiting = std::mem::take(&mut above[id.0]);
        if let (Op::Load(_), 2..) = (&relation.op, readers[id.0]) {
            waiting.extend(
                wanted_by_any(&of_readers[id.0], readers[id.0])
                    .map(|condition| (condition, relation.origin.clone())),
            );
        }
        match &relation.op {
            // A scalar is built only just before the statement that uses it, so such a FILTER stays.
            Op::Step(_, Step::Filter(condition)) if relation.op.scalars().is_empty() => {
                if waiting.len() > MOST_MOVING {
                    above[id.0] = std::mem::take(&mut waiting);
                }
                passed[0] = Some(conjuncts(condition))
                    .filter(|parts| parts.len() <= MOST_MOVING)
                    .unwrap_or_else(|| vec![condition.clone()])
                    .into_iter()
                    .map(|part| (part, relation.origin.clone()))
                    .chain(waiting)
                    .collect();
            }
            _ if waiting.len() > MOST_MOVING => above[id.0] = waiting,
            op => {
                for (condition, origin) in waiting {
                    let stuck = &mut above[id.0];
                    let may_overtake = stuck.is_empty()
                        || !is_delicate(&condition) && !stuck.iter().any(|(earlier, _)| asserts(earlier));
                    match may_overtake.then(|| below(plan, op, &condition)).flatten() {
                        Some(moved) => moved
                            .into_iter()
                            .for_each(|(input, condition)| passed[input].push((condition, origin.clone()))),
                        None => stuck.push((condition, origin)),
                    }
                }
            }
        }
        for (input, conditions) in inputs.iter().zip(&mut passed) {
            match readers[input.0] {
                1 => above[input.0] = std::mem::take(conditions),
                _ => of_readers[input.0]
                    .push(conditions.iter().map(|(condition, _)| condition.clone()).collect()),
            }
        }
        between[id.0] = passed;
    }

    let mut new_ids = vec![RelationId(0); readers.len()];
    let mut builder = Builder::default();
    for (id, relation) in plan.iter().filter(|(id, _)| readers[id.0] > 0) {
        let (mut relation, mut conditions) =
            (relation.clone(), std::mem::take(&mut between[id.0]).into_iter());
        relation.op.map_inputs(|input| {
            filtered(&mut builder, new_ids[input.0], conditions.next().unwrap_or_default())
        });
        relation.op.map_scalars(|scalar| new_ids[scalar.0]);
        let below = match relation.op {
            Op::Step(input, Step::Filter(_)) if relation.op.scalars().is_empty() => input,
            _ => builder.copy(relation),
        };
        new_ids[id.0] = filtered(&mut builder, below, std::mem::take(&mut above[id.0]));
    }
    Rewritten { plan: builder.plan, roots: roots.iter().map(|root| new_ids[root.0]).collect() }
}

fn filtered(builder: &mut Builder, input: RelationId, conditions: Vec<Condition>) -> RelationId {
    conditions.into_iter().fold(input, |input, (condition, origin)| {
        builder.origin = origin;
        builder.filter(input, [condition])
    })
}

/// Where every reader of a LOAD filters it, the scan need not convert the rows that none keeps.
/// Only plain comparisons count: they cost next to nothing twice.
fn wanted_by_any(of_readers: &[Vec<Expr>], readers: usize) -> Option<Expr> {
    let is_plain = |part: &&Expr| {
        matches!(part.op, ExprOp::Compare(_))
            && part.args.iter().all(|arg| arg.args.is_empty() || arg.is_constant())
            && !is_delicate(part)
    };
    let first_plain =
        |parts: &Vec<Expr>| parts.iter().take_while(|part| !asserts(part)).find(is_plain).cloned();
    let parts: Vec<Expr> = of_readers.iter().map(first_plain).collect::<Option<_>>()?;
    (parts.len() == readers).then(|| Expr::new(ExprOp::Or, parts, Type::Boolean))
}

fn conjuncts(condition: &Expr) -> Vec<Expr> {
    match condition.op {
        ExprOp::And => condition.args.iter().flat_map(conjuncts).collect(),
        _ => vec![condition.clone()],
    }
}

fn asserts(condition: &Expr) -> bool {
    condition.has(|op| matches!(op, ExprOp::Assert(_)))
}

/// It must see exactly the rows that it sees now.
fn is_delicate(condition: &Expr) -> bool {
    condition.may_fail() || condition.is_volatile()
}

/// Whether a condition can be applied before a projection without computing anything twice.
pub fn passes_projection(condition: &Expr, exprs: &[Expr]) -> bool {
    let is_free = |at: &usize| matches!(exprs[*at].op, ExprOp::Column(_) | ExprOp::Literal(_));
    condition.columns().iter().all(is_free) && !exprs.iter().any(Expr::is_volatile)
}

/// The same condition on inputs of `op`, by their number.
fn below(plan: &Plan, op: &Op, condition: &Expr) -> Option<Vec<(usize, Expr)>> {
    let columns = condition.columns();
    let over = |exprs: &[Expr]| condition.substituted(&mut |at| exprs[at].clone());
    match op {
        Op::Step(_, Step::Project(exprs)) => {
            passes_projection(condition, exprs).then(|| vec![(0, over(exprs))])
        }
        _ if condition.has_hosted(|hosted| hosted.keeps_state) => None,
        Op::Step(_, Step::Order(_)) => Some(vec![(0, condition.clone())]),
        Op::Union(inputs) => Some((0..inputs.len()).map(|input| (input, condition.clone())).collect()),
        _ if is_delicate(condition) => None,
        Op::Step(_, Step::Unnest(column)) => {
            (!columns.contains(column)).then(|| vec![(0, condition.clone())])
        }
        Op::Arrange { input, limit: None, .. } => Some(vec![(0, over(&input.carried_exprs(plan)))]),
        Op::Join(join) => {
            let left = join.left.carried_exprs(plan);
            let side = match join.kind {
                JoinKind::Inner | JoinKind::Left if columns.iter().all(|at| *at < left.len()) => 0,
                JoinKind::Inner | JoinKind::Right if columns.iter().all(|at| *at >= left.len()) => 1,
                _ => return None,
            };
            Some(vec![(side, over(&[left, join.right.carried_exprs(plan)].concat()))])
        }
        _ => None,
    }
}
