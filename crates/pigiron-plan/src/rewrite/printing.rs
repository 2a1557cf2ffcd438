//! Shortcuts for rows that are only printed as text. A ragged row need not be put together first, and a wide
//! row is cheaper to sort as its finished line than field by field.

use pigiron_types::Type;

use super::Rewritten;
use super::builder::Builder;
use crate::{Expr, ExprOp, Op, RelationId, SortKey, Step};

/// With fewer columns, a line would mostly repeat the sort's keys.
const WIDE_ROW: usize = 5;

/// How a root is written.
#[derive(Clone, Copy)]
pub struct Printing {
    /// Its columns may be replaced by any tuples whose members make up the row.
    pub ragged: bool,
    /// Its columns may be replaced by the line that they give with this delimiter.
    pub delimiter: Option<u8>,
}

pub fn for_printing(
    Rewritten { plan, mut roots }: Rewritten,
    printing: impl Fn(usize) -> Printing,
) -> Rewritten {
    let readers = plan.readers(&roots);
    let mut builder = Builder { plan, ..Builder::default() };
    for (at, root) in roots.iter_mut().enumerate().filter(|(_, root)| readers[root.0] == 1) {
        let Printing { ragged, delimiter } = printing(at);
        builder.origin = builder.plan[*root].origin.clone();
        let (input, mut exprs) = match &builder.plan[*root].op {
            Op::Step(input, Step::Project(exprs)) => (*input, exprs.clone()),
            _ => (*root, builder.columns(*root)),
        };
        if ragged {
            exprs = exprs.iter().flat_map(parts).collect();
        }
        let is_worth_it = (ragged || exprs.len() >= WIDE_ROW)
            && readers[input.0] == 1
            && !exprs.iter().any(Expr::is_volatile);
        let line = |delimiter| Expr::new(ExprOp::Line { delimiter, ragged }, exprs.clone(), Type::Bytes);
        let sorted = delimiter
            .filter(|_| is_worth_it)
            .and_then(|delimiter| sorted_lines(&mut builder, input, line(delimiter)));
        *root = sorted.unwrap_or_else(|| builder.project(input, exprs));
    }
    super::reachable(&builder.plan, &roots)
}

fn sorted_lines(builder: &mut Builder, sorted: RelationId, line: Expr) -> Option<RelationId> {
    let Op::Step(input, Step::Order(keys)) = builder.plan[sorted].op.clone() else { return None };
    let lines =
        builder.project(input, [line].into_iter().chain(keys.iter().map(|key| key.expr.clone())).collect());
    let key = |(key, column): (&SortKey, usize)| SortKey {
        expr: Expr::column(column, key.expr.ty.clone()),
        ..*key
    };
    let sorted = builder.step(lines, Step::Order(keys.iter().zip(1..).map(key).collect()));
    Some(builder.project(sorted, vec![Expr::column(0, Type::Bytes)]))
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
