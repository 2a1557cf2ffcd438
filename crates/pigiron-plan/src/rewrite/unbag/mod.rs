//! Does not build bags that nobody sees.
//!
//! ```text
//! g = GROUP a BY k;
//! r = FOREACH g { d = DISTINCT a.u; GENERATE group, SUM(a.n), COUNT(d); }
//!
//! r = Aggregate(a by k: SUM n)  joined on k with  Aggregate(Distinct(k, u) by k: COUNT u)
//! ```
//!
//! The steps after a GROUP are gathered into a [`View`]. Once a view uses its bags only by aggregating or
//! flattening them, it is rebuilt from operators that stream and spill, so one huge key needs no memory.

mod assemble;
mod chain;

use std::collections::HashMap;

use pigiron_types::Type;

use self::chain::Chain;
use super::Rewritten;
use super::builder::{Builder, rebuild, tuples_of};
use crate::{Expr, ExprOp, GroupInput, Op, RelationId, SortKey, Step};

/// Substitution can double an expression at every step. A view this large is given up.
const LARGEST_VIEW: usize = 50_000;

/// Each step examines the whole view again.
const MOST_STEPS: usize = 32;

/// A relation as expressions over a GROUP's columns: the key, a bag per input, and then for each
/// flattened bag the current tuple.
#[derive(Clone)]
struct View {
    group: RelationId,
    bags: usize,
    steps: usize,
    exprs: Vec<Expr>,
    filters: Vec<Expr>,
    /// Of the groups, by their key.
    order: Vec<SortKey>,
    flattened: Vec<Chain>,
}

pub fn unbag(Rewritten { plan, roots }: &Rewritten) -> Rewritten {
    let mut views: HashMap<RelationId, View> = HashMap::new();
    rebuild(plan, roots, |builder, _, mut relation| {
        if let Op::Group(inputs) = &mut relation.op {
            inputs.iter_mut().for_each(|input| fix_volatile_keys(builder, input));
        }
        let view = match &relation.op {
            Op::Step(input, step) => views.get(input).and_then(|view| view.after(step)),
            _ => None,
        };
        if let Some(assembled) = view.as_ref().and_then(|view| assemble::without_bags(builder, view)) {
            return assembled;
        }
        let shortlisted = view.as_ref().and_then(|view| assemble::with_short_bags(builder, view));
        let id = shortlisted.unwrap_or_else(|| builder.copy(relation));
        let view = match &builder.plan[id].op {
            Op::Group(inputs) => {
                let (bags, exprs) = (inputs.len(), builder.columns(id));
                Some(View {
                    group: id,
                    bags,
                    steps: 0,
                    exprs,
                    filters: Vec::new(),
                    order: Vec::new(),
                    flattened: Vec::new(),
                })
            }
            // Later steps would copy a volatile expression, and each copy would have a value of its own.
            _ => view.filter(|view| !view.exprs.iter().any(Expr::is_volatile)),
        };
        views.extend(view.map(|view| (id, view)));
        id
    })
}

/// Each use of the group reads its input again, and all must find the same keys there.
fn fix_volatile_keys(builder: &mut Builder, input: &mut GroupInput) {
    if input.keys.iter().any(Expr::is_volatile) {
        let columns = builder.columns(input.relation);
        let relation = builder.project(input.relation, [&columns[..], &input.keys].concat());
        *input = GroupInput {
            relation,
            keys: builder.columns(relation).split_off(columns.len()),
            carried: Some((0..columns.len()).collect()),
        };
    }
}

impl View {
    fn after(&self, step: &Step) -> Option<View> {
        let step = step.mapped(|expr| expr.substituted(&mut |at| self.exprs[at].clone()));
        let mut size = 0;
        step.exprs().chain(&self.filters).for_each(|expr| expr.visit(&mut |_| size += 1));
        let mut view = Some(self).filter(|_| size <= LARGEST_VIEW && self.steps < MOST_STEPS)?.clone();
        view.steps += 1;
        match step {
            Step::Project(exprs) => view.exprs = exprs,
            // A later FLATTEN would make the condition see a group several times, or never.
            Step::Filter(condition)
                if !condition.is_volatile() && !condition.has(|op| matches!(op, ExprOp::Assert(_))) =>
            {
                view.filters.push(condition);
            }
            Step::Order(keys) if keys.iter().all(|key| key.expr.columns() == [0] && !key.expr.may_fail()) => {
                view.order.splice(..0, keys);
            }
            Step::Unnest(column) => {
                let chain = Chain::of(&view.exprs[column], view.bags)?;
                let is_guarded = !view.filters.is_empty() && chain.may_fail();
                if is_guarded || view.flattened.iter().any(|earlier| earlier.input == chain.input) {
                    return None;
                }
                let tuple = Type::Tuple(tuples_of(&view.exprs[column].ty));
                view.exprs[column] = Expr::column(1 + view.bags + view.flattened.len(), tuple);
                view.flattened.push(chain);
            }
            _ => return None,
        }
        Some(view)
    }
}
