//! An expression with the name that it gives a field, and the ways in which such values form rows.

use std::sync::Arc;

use pigiron_types::{Content, Field, Literal, Shape, Type};

use super::coercion::content;
use crate::{Expr, ExprOp, Step};

#[derive(Clone, Debug)]
pub(super) struct Value {
    pub expr: Expr,
    pub name: Option<Arc<str>>,
    /// It is a ragged tuple that stands for its members, as `*` does without a schema.
    pub spread: bool,
}

impl Value {
    pub fn named(expr: Expr, name: Option<Arc<str>>) -> Value {
        Value { expr, name, spread: false }
    }

    pub fn spread(tuple: Expr) -> Value {
        Value { expr: tuple, name: None, spread: true }
    }

    pub fn ty(&self) -> &Type {
        &self.expr.ty
    }

    pub fn field(&self) -> Field {
        Field { name: self.name.clone(), ty: self.expr.ty.clone() }
    }

    /// A cast keeps the name.
    pub fn cast(self, ty: Type) -> Value {
        Value { expr: self.expr.cast(ty, self.name.clone()), ..self }
    }

    /// The field at `position` of a row of this shape. A known shape must have it.
    pub fn of_row(row: &Shape, position: usize) -> Value {
        match row {
            Shape::Known(fields) => Value::named(
                Expr::column(position, fields[position].ty.clone()),
                fields[position].name.clone(),
            ),
            Shape::Ragged(_) => Value::member(Expr::column(0, Type::Tuple(row.clone())), row, position),
        }
    }

    /// The member at `position` of a tuple of this shape.
    pub fn member(tuple: Expr, shape: &Shape, position: usize) -> Value {
        let field = match shape {
            Shape::Known(fields) => fields[position].clone(),
            Shape::Ragged(content) => Field::unnamed(content.ty()),
        };
        Value::named(tuple.then(ExprOp::Member(position), field.ty), field.name)
    }

    /// Everything in a row of this shape, whose columns start at `offset`.
    pub fn all_of(row: &Shape, offset: usize) -> Vec<Value> {
        let column = |(index, field): (usize, &Field)| Value {
            expr: Expr::column(offset + index, field.ty.clone()),
            name: field.name.clone(),
            spread: row.fields().is_none(),
        };
        row.columns().iter().enumerate().map(column).collect()
    }

    /// `name` becomes `prefix::name`.
    pub fn prefixed(self, prefix: &str) -> Value {
        Value { name: self.name.map(|name| format!("{prefix}::{name}").into()), ..self }
    }
}

impl From<Expr> for Value {
    fn from(expr: Expr) -> Value {
        Value::named(expr, None)
    }
}

pub(super) fn text(text: &str) -> Expr {
    Expr::literal(Literal::Text(text.to_owned()))
}

/// The step that makes rows of these values, which have no schema if one of them is spread.
pub(super) fn project(values: Vec<Value>) -> (Step, Shape) {
    if values.iter().any(|value| value.spread) {
        let (row, shape) = concatenate(values);
        return (Step::Project(vec![row]), shape);
    }
    as_columns(values)
}

/// The step that makes one column of each value.
pub(super) fn as_columns(values: Vec<Value>) -> (Step, Shape) {
    let shape = Shape::of(values.iter().map(Value::field));
    (Step::Project(values.into_iter().map(|value| value.expr).collect()), shape)
}

/// A tuple of these values, which is ragged if one of them is spread or there are none.
pub(super) fn tuple(values: Vec<Value>) -> Expr {
    if values.is_empty() {
        let ragged = Type::Tuple(Shape::Ragged(Content::Raw));
        let one_member = tuple(vec![Expr::null(Type::Bytes).into()]).cast(ragged.clone(), None);
        return one_member.then(ExprOp::Tail(1), ragged);
    }
    if values.iter().any(|value| value.spread) {
        return concatenate(values).0;
    }
    let ty = Type::Tuple(Shape::of(values.iter().map(Value::field)));
    Expr::new(ExprOp::Tuple, values.into_iter().map(|value| value.expr).collect(), ty)
}

/// The values as one ragged tuple that is never null, and its shape.
pub(super) fn concatenate(values: Vec<Value>) -> (Expr, Shape) {
    let held = |value: &Value| match value.ty() {
        Type::Tuple(shape) if value.spread => content(shape),
        Type::Bytes => Content::Raw,
        _ => Content::Any,
    };
    let shape = Shape::Ragged(values.iter().map(held).max().unwrap_or(Content::Raw));
    let ty = Type::Tuple(shape.clone());
    let mut parts = Vec::new();
    let mut values = values.into_iter().peekable();
    while let Some(first) = values.next() {
        let part = match first.spread {
            true => first.expr,
            false => {
                let rest = std::iter::from_fn(|| values.next_if(|value| !value.spread));
                tuple(std::iter::once(first).chain(rest).collect())
            }
        };
        parts.push(part.cast(ty.clone(), None));
    }
    match &parts[..] {
        [Expr { op: ExprOp::Tail(0), args, .. }] => return (args[0].clone(), shape),
        [part] if is_never_null(part) => return (parts.remove(0), shape),
        _ => {}
    }
    (Expr::new(ExprOp::Concat, parts, ty), shape)
}

/// Whether a ragged tuple is certain to be there. A lone ragged column may be a field, and so null.
fn is_never_null(tuple: &Expr) -> bool {
    match &tuple.op {
        ExprOp::Tuple | ExprOp::Tail(_) | ExprOp::Concat => true,
        ExprOp::Cast(_) => tuple.args.iter().all(is_never_null),
        _ => false,
    }
}
