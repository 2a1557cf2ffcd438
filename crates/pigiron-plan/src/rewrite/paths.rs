//! A path takes a part of one column: `$3`, `(int)$3`, `m#'k'`, `bag.x`. It cannot fail, and gives null
//! for null, so it can be taken as early as its column exists. That is how pruning reaches inside rows,
//! tuples and bags, and how conversions reach the scanner.

use std::collections::HashMap;

use pigiron_types::{Shape, Type};

use crate::{Expr, ExprOp, Step};

/// The column that an expression is a path into.
pub fn root(expr: &Expr) -> Option<usize> {
    match &expr.op {
        ExprOp::Column(column) => Some(*column),
        ExprOp::Lookup(_) => match &expr.args[0] {
            Expr { op: ExprOp::Cast(_), args, .. } if args[0].ty == Type::Any => root(&args[0]),
            map => root(map),
        },
        ExprOp::Member(_) | ExprOp::Tail(_) => root(&expr.args[0]),
        ExprOp::Cast(_) if expr.args[0].ty == Type::Bytes => root(&expr.args[0]),
        ExprOp::Nested(step) => match &**step {
            Step::Project(exprs) if exprs.iter().all(|expr| root(expr).is_some()) => root(&expr.args[0]),
            _ => None,
        },
        _ => None,
    }
}

/// The distinct paths that are wanted of one relation. They become its columns, in this order.
#[derive(Clone, Default)]
pub struct Wanted {
    pub paths: Vec<Expr>,
    places: HashMap<Vec<(ExprOp, Option<Type>)>, usize>,
}

impl Wanted {
    pub fn place(&mut self, path: &Expr) -> usize {
        // Names do not make two paths different.
        let parts = std::iter::successors(Some(path), |part| part.args.first());
        let identity = parts.map(|part| match part.op {
            ExprOp::Cast(_) => (ExprOp::Cast(None), Some(part.ty.clone())),
            _ => (part.op.clone(), None),
        });
        *self.places.entry(identity.collect()).or_insert_with(|| {
            self.paths.push(path.clone());
            self.paths.len() - 1
        })
    }

    /// The expression over the new columns. Each longest path in it is now wanted.
    pub fn split(&mut self, expr: &Expr) -> Expr {
        match root(expr) {
            Some(_) => Expr::column(self.place(expr), expr.ty.clone()),
            None => expr.with_args(|arg| self.split(arg)),
        }
    }

    pub fn split_all(&mut self, exprs: &[Expr]) -> Vec<Expr> {
        exprs.iter().map(|expr| self.split(expr)).collect()
    }
}

/// Takes members straight from where a tuple is built. `width_of` tells the width of a ragged tuple, if it can.
pub fn simplified(expr: &Expr, width_of: &mut impl FnMut(&Expr) -> Option<usize>) -> Expr {
    let expr = expr.with_args(|arg| simplified(arg, width_of));
    match (&expr.op, expr.args.first()) {
        (ExprOp::Member(index), Some(tuple)) => member(tuple, *index, &expr.ty, width_of),
        // Raw bytes convert alike whether or not they were among other values in between.
        (ExprOp::Cast(name), Some(Expr { op: ExprOp::Cast(_), args, ty: Type::Any }))
            if args[0].ty == Type::Bytes =>
        {
            args[0].clone().cast(expr.ty.clone(), name.clone())
        }
        _ => expr,
    }
}

fn member(
    tuple: &Expr,
    mut index: usize,
    ty: &Type,
    width_of: &mut impl FnMut(&Expr) -> Option<usize>,
) -> Expr {
    match (&tuple.op, &tuple.ty) {
        (ExprOp::Tuple, _) => {
            return tuple
                .args
                .get(index)
                .map_or(Expr::null(ty.clone()), |arg| arg.clone().cast(ty.clone(), None));
        }
        (ExprOp::Tail(from), _) => return member(&tuple.args[0], index + from, ty, width_of),
        (ExprOp::Cast(_), Type::Tuple(Shape::Ragged(_))) => match &tuple.args[0].ty {
            Type::Tuple(Shape::Ragged(content)) => {
                return member(&tuple.args[0], index, &content.ty(), width_of).cast(ty.clone(), None);
            }
            _ if tuple.args[0].op == ExprOp::Tuple => return member(&tuple.args[0], index, ty, width_of),
            _ => {}
        },
        (ExprOp::Concat, _) => {
            for (at, part) in tuple.args.iter().enumerate() {
                let is_last = at + 1 == tuple.args.len();
                match if is_last { Some(usize::MAX) } else { width_of(part) } {
                    Some(width) if index < width => return member(part, index, ty, width_of),
                    Some(width) => index -= width,
                    None => {
                        return Expr::new(ExprOp::Concat, tuple.args[at..].to_vec(), tuple.ty.clone())
                            .then(ExprOp::Member(index), ty.clone());
                    }
                }
            }
        }
        _ => {}
    }
    tuple.clone().then(ExprOp::Member(index), ty.clone())
}
