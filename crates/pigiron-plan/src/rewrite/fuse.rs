//! Merges neighbours: a FILTER into its LOAD, a projection or UNION into the next, and LIMIT into ORDER.

use std::collections::HashSet;

use super::Rewritten;
use super::builder::{Builder, rebuild};
use super::filters::passes_projection;
use crate::{AggregateCall, Expr, GroupInput, Load, Op, Relation, RelationId, Step};

/// The first rows of an ORDER end up in one task. For more than this many, a parallel sort is quicker.
const MOST_SHORTLISTED: i64 = 100_000;

/// Each one that joins a LOAD copies it, so thousands would take quadratic time.
const MOST_SCAN_FILTERS: usize = 16;

pub fn fuse(Rewritten { plan, roots }: &Rewritten) -> Rewritten {
    let readers = plan.readers(roots);
    let mut shared = HashSet::new();
    rebuild(plan, roots, |builder, id, relation| {
        let fused = match &relation.op {
            Op::Step(input, step) => fused(builder, *input, step, &|id| !shared.contains(&id)),
            Op::Aggregate(input, _) if !shared.contains(&input.relation) => {
                with_counted_columns(builder, &relation, input.relation)
            }
            Op::Union(inputs) => {
                let flattened = |input: &RelationId| match &builder.plan[*input].op {
                    Op::Union(inner) if !shared.contains(input) => inner.clone(),
                    _ => vec![*input],
                };
                Some(builder.add(Op::Union(inputs.iter().flat_map(flattened).collect())))
            }
            _ => None,
        };
        let new_id = fused.unwrap_or_else(|| builder.copy(relation));
        shared.extend((readers[id.0] > 1).then_some(new_id));
        new_id
    })
}

/// `step` and the relation below it as one, if nothing else reads that relation.
fn fused(
    builder: &mut Builder,
    input: RelationId,
    step: &Step,
    is_private: &dyn Fn(RelationId) -> bool,
) -> Option<RelationId> {
    let below = Some(&builder.plan[input]).filter(|_| is_private(input))?;
    let only_columns = |exprs: &[Expr]| exprs.iter().all(|expr| expr.as_column().is_some());
    let origin = below.origin.clone();
    let op = match (step, &below.op) {
        (Step::Filter(condition), Op::Load(load))
            if load.filters.len() < MOST_SCAN_FILTERS && !step.runs_user_code() =>
        {
            let mut load = load.clone();
            load.filters.push((condition.clone(), builder.origin.clone()));
            Op::Load(load)
        }
        (Step::Project(exprs), Op::Load(load)) if !load.filters.is_empty() => {
            let (load, exprs) = keeping_only_used(load, exprs);
            let statement = std::mem::replace(&mut builder.origin, origin);
            let load = builder.add(Op::Load(load));
            builder.origin = statement;
            return Some(builder.project(load, exprs));
        }
        (Step::Project(upper), Op::Step(input, Step::Project(lower))) => {
            let merged = || upper.iter().map(|expr| expr.substituted(&mut |at| lower[at].clone())).collect();
            let (input, merged): (_, Vec<Expr>) = match () {
                _ if only_columns(lower) => (*input, merged()),
                _ if only_columns(upper) && !lower.iter().any(Expr::is_volatile) => {
                    builder.origin = origin;
                    (*input, merged())
                }
                _ => return None,
            };
            let step = Step::Project(merged.clone());
            return Some(
                fused(builder, input, &step, is_private).unwrap_or_else(|| builder.project(input, merged)),
            );
        }
        (Step::Filter(condition), Op::Step(input, Step::Project(lower)))
            if is_load(builder, *input) && passes_projection(condition, lower) =>
        {
            let (input, lower) = (*input, lower.clone());
            let load = fused(
                builder,
                input,
                &step.mapped(|expr| expr.substituted(&mut |at| lower[at].clone())),
                is_private,
            )?;
            return fused(builder, load, &Step::Project(lower), is_private);
        }
        (Step::Limit(count), Op::Step(input, Step::Order(order)))
            if count.written_number().is_none_or(|count| count <= MOST_SHORTLISTED) =>
        {
            Op::Arrange {
                input: GroupInput::new(*input, Vec::new()),
                order: order.clone(),
                limit: Some(count.clone()),
            }
        }
        (Step::Limit(_), Op::Step(input, Step::Project(exprs))) if !exprs.iter().any(Expr::is_volatile) => {
            let (input, exprs) = (*input, exprs.clone());
            let limited = fused(builder, input, step, is_private)?;
            builder.origin = origin;
            return Some(builder.project(limited, exprs));
        }
        _ => return None,
    };
    builder.origin = origin;
    Some(builder.add(op))
}

/// COUNT of a bag asks only whether the first field is null, which a file may know without being read.
fn with_counted_columns(
    builder: &mut Builder,
    aggregate: &Relation,
    input: RelationId,
) -> Option<RelationId> {
    let (mut aggregate, mut scan) = (aggregate.clone(), builder.plan[input].clone());
    let (Op::Aggregate(grouped, calls), Op::Load(load)) = (&mut aggregate.op, &mut scan.op) else {
        return None;
    };
    let is_count = |call: &&AggregateCall| {
        call.function.name == "org.apache.pig.builtin.COUNT" && call.value.as_column().is_some()
    };
    let values = calls.iter().filter(|call| !is_count(call)).map(|call| &call.value);
    let conditions =
        calls.iter().flat_map(|call| &call.filter).chain(load.filters.iter().map(|(condition, _)| condition));
    let used: HashSet<usize> =
        grouped.keys.iter().chain(values).chain(conditions).flat_map(Expr::columns).collect();
    load.columns.iter_mut().enumerate().for_each(|(at, column)| column.is_only_counted = !used.contains(&at));
    grouped.relation = builder.copy(scan);
    Some(builder.copy(aggregate))
}

fn is_load(builder: &Builder, id: RelationId) -> bool {
    matches!(builder.plan[id].op, Op::Load(_))
}

/// The load with the columns that `exprs` use first, and `exprs` over those.
fn keeping_only_used(load: &Load, exprs: &[Expr]) -> (Load, Vec<Expr>) {
    let (mut places, mut order) = (vec![None; load.columns.len()], Vec::new());
    let mut place = |columns: &mut dyn Iterator<Item = usize>| {
        for at in columns {
            places[at].get_or_insert_with(|| {
                order.push(at);
                order.len() - 1
            });
        }
        order.len()
    };
    let kept = place(&mut exprs.iter().flat_map(Expr::columns));
    place(&mut load.filters.iter().flat_map(|(condition, _)| condition.columns()));
    let moved = |expr: &Expr| expr.renumbered(|at| places[at].unwrap_or(at));
    let filters = load.filters.iter().map(|(condition, origin)| (moved(condition), origin.clone())).collect();
    let columns = order.iter().map(|at| load.columns[*at].clone()).collect();
    (Load { columns, kept, filters, ..load.clone() }, exprs.iter().map(moved).collect())
}
