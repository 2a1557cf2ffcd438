//! A ragged row that is only printed need not be put together first.

use pigiron_types::Type;

use super::Rewritten;
use super::builder::Builder;
use crate::{Expr, ExprOp, Op, Step};

/// Replaces the one column of each ragged root by the tuples whose members make it up.
pub fn spread_rows(Rewritten { plan, mut roots }: Rewritten, is_ragged: impl Fn(usize) -> bool) -> Rewritten {
    let mut builder = Builder { plan, ..Builder::default() };
    for (_, root) in roots.iter_mut().enumerate().filter(|(at, _)| is_ragged(*at)) {
        if let Op::Step(input, Step::Project(exprs)) = builder.plan[*root].op.clone() {
            builder.origin = builder.plan[*root].origin.clone();
            *root = builder.step(input, Step::Project(exprs.iter().flat_map(parts).collect()));
        }
    }
    super::reachable(&builder.plan, &roots)
}

fn parts(row: &Expr) -> Vec<Expr> {
    match (&row.op, &row.args[..]) {
        (ExprOp::Concat, tuples) => tuples.iter().flat_map(parts).collect(),
        // A member prints alike whether or not it carries its type.
        (ExprOp::Cast(_), [tuple]) if matches!((&row.ty, &tuple.ty), (Type::Tuple(to), Type::Tuple(_)) if to.fields().is_none()) => {
            parts(tuple)
        }
        _ => vec![row.clone()],
    }
}
