//! Building bags and maps, and reaching into tuples, bags and maps: `{(1, 'a')}`, `t.x`, `m#'k'`.

use pigiron_syntax::Span;
use pigiron_syntax::ast::{self, Column};
use pigiron_types::{Content, FunctionRef, Shape, Type};

use super::block::nested;
use super::builder::{Builder, Problem, Result};
use super::coercion::{content_of, described, pairwise, united};
use super::names::Scope;
use super::value::{Value, project, text, tuple};
use crate::{Expr, ExprOp};

impl Builder<'_> {
    /// Calls a built-in function by its full name, which no DEFINE can take over.
    pub fn builtin(&mut self, name: &str, arguments: Vec<Value>, span: Span) -> Result<Expr> {
        Ok(self.call(&FunctionRef::new(&format!("org.apache.pig.builtin.{name}")), arguments, span)?.expr)
    }

    pub fn bag(&mut self, items: &[ast::Expr], span: Span, scope: Scope) -> Result<Expr> {
        if items.is_empty() {
            let ty = Type::undeclared_bag(Content::Raw);
            return Ok(Expr::null(ty.clone()).then(ExprOp::OrEmpty, ty));
        }
        let values = self.values(items, scope)?;
        let shapes = values.iter().map(|value| match value.ty() {
            Type::Tuple(shape) => Some(shape),
            _ => None,
        });
        let constant =
            shapes.collect::<Option<Vec<_>>>().filter(|_| items.iter().all(ast::Expr::is_constant));
        let Some([first, rest @ ..]) = constant.as_deref() else {
            return self.builtin("TOBAG", values, span);
        };
        // The tuples of a constant share one schema if they have one width.
        let column = |a: &Type, b: &Type| united(a, b).or(Some(Type::Any));
        let shared = rest.iter().try_fold((*first).clone(), |shape, next| pairwise(&shape, next, column));
        let shape = shared.unwrap_or(Shape::Ragged(Content::Any));
        let tuples = values.into_iter().map(|value| value.cast(Type::Tuple(shape.clone()))).collect();
        Ok(self.builtin("TOBAG", tuples, span)?.cast(Type::bag(shape), None))
    }

    pub fn map(&mut self, items: &[ast::Expr], constant: bool, span: Span, scope: Scope) -> Result<Expr> {
        if items.is_empty() {
            return Ok(text("[]").cast(Type::Bytes, None).cast(Type::map(Type::Bytes), None));
        }
        let values = self.values(items, scope)?;
        if !constant {
            return self.builtin("TOMAP", values, span);
        }
        let untyped = |(at, value): (usize, Value)| if at % 2 == 1 { value.cast(Type::Any) } else { value };
        let entries = values.into_iter().enumerate().map(untyped).collect();
        Ok(self.builtin("TOMAP", entries, span)?.cast(Type::map(Type::Any), None))
    }

    pub fn lookup(&mut self, base: &ast::Expr, key: Option<&str>, scope: Scope) -> Result<Expr> {
        let map = self.value(base, scope)?;
        let values = match map.ty() {
            Type::Map(values) => Type::clone(values),
            loose @ (Type::Bytes | Type::Any) => loose.clone(),
            other => {
                return Err(Problem::mismatch(
                    base.span,
                    format!("`#` needs a map, not {}", described(other)),
                ));
            }
        };
        Ok(match key {
            Some(key) => map.cast(Type::map(values.clone())).expr.then(ExprOp::Lookup(key.into()), values),
            None => Expr::null(values),
        })
    }

    pub fn members(&mut self, base: &ast::Expr, members: &[Column], scope: Scope) -> Result<Value> {
        if let [field] = members
            && let Some(scalar) = self.scalar(base, field, scope)?
        {
            return Ok(scalar);
        }
        let mut holder = self.value(base, scope)?;
        if holder.ty().is_bytearray() {
            let shape = Shape::Ragged(content_of(holder.ty()));
            holder = holder.cast(Type::Tuple(shape));
        }
        let (Type::Tuple(shape) | Type::Bag(shape, _)) = holder.ty().clone() else {
            let message = format!("`.` needs a tuple or a bag, not {}", described(holder.ty()));
            let problem = Problem::mismatch(base.span, message);
            return Err(match holder.ty() {
                Type::Map(_) => problem.with_help("a map is read with `#'key'`"),
                _ => problem,
            });
        };
        let owner = holder.name.as_deref().unwrap_or(holder.ty().keyword());
        let positions = members.iter().map(|member| self.position(&shape, member, owner));
        let positions = positions.collect::<Result<Vec<_>>>()?;

        if let Type::Bag(..) = holder.ty() {
            let (step, result) = project(positions.iter().map(|at| Value::of_row(&shape, *at)).collect());
            return Ok(nested(holder.expr, step, Type::bag(result)).into());
        }
        if let [position] = positions[..] {
            return Ok(Value::member(holder.expr, &shape, position));
        }
        let mut name = holder.name.as_deref().unwrap_or("null").to_owned();
        let mut values = Vec::new();
        for position in positions {
            let member = Value::member(self.copy(&holder.expr, base.span)?, &shape, position);
            name.extend(["_", member.name.as_deref().unwrap_or_default()]);
            values.push(member);
        }
        Ok(Value::named(tuple(values), shape.fields().map(|_| name.into())))
    }
}
