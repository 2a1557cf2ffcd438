//! As much of a scan's filters as a file's statistics can answer.

use pigiron_plan::{Expr, ExprOp, Load};
use pigiron_storage::{Filter, keeps_order, widened};
use pigiron_types::Literal;
use pigiron_values::Value;

/// A filter that might stop the job must see every row that those before it keep, so the rest are left out.
pub fn storage_filter(load: &Load) -> Filter {
    let conditions = load.filters.iter().map(|(condition, _)| condition);
    Filter::All(conditions.take_while(|it| !it.may_fail()).map(|it| implied(load, it, true)).collect())
}

/// What holds of every row for which the condition has this outcome.
fn implied(load: &Load, condition: &Expr, outcome: bool) -> Filter {
    let parts = || condition.args.iter().map(|part| implied(load, part, outcome)).collect();
    let known = match (&condition.op, &condition.args[..]) {
        (ExprOp::Not, [inner]) => Some(implied(load, inner, !outcome)),
        (ExprOp::And | ExprOp::Or, _) if (condition.op == ExprOp::And) == outcome => {
            Some(Filter::All(parts()))
        }
        (ExprOp::And | ExprOp::Or, _) => Some(Filter::Any(parts())),
        (ExprOp::IsNull, [value]) => {
            field(load, value).map(if outcome { Filter::IsNull } else { Filter::IsNotNull })
        }
        (ExprOp::Compare(comparison), [left, right]) => {
            let comparison = if outcome { *comparison } else { comparison.negated() };
            let compare = |a, comparison, b| Some(Filter::Compare(field(load, a)?, comparison, constant(b)?));
            compare(left, comparison, right).or_else(|| compare(right, comparison.mirrored(), left))
        }
        _ => None,
    };
    known.unwrap_or_default()
}

fn field(load: &Load, expr: &Expr) -> Option<usize> {
    match (&expr.op, &expr.args[..]) {
        (ExprOp::Column(at), _) => load.columns[*at].part.field(),
        (ExprOp::Cast(_), [inner]) if keeps_order(&inner.ty, &expr.ty) => field(load, inner),
        _ => None,
    }
}

fn constant(expr: &Expr) -> Option<Value> {
    match (&expr.op, &expr.args[..]) {
        (ExprOp::Literal(Literal::Null), _) => None,
        (ExprOp::Literal(literal), _) => Some(Value::at(&pigiron_values::literal(literal, &expr.ty), 0)),
        (ExprOp::Cast(_), [inner]) if keeps_order(&inner.ty, &expr.ty) => {
            Some(widened(constant(inner)?, &expr.ty))
        }
        _ => None,
    }
}
