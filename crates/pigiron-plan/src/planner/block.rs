//! FOREACH and its block. A nested operator is an expression over a bag, so a whole block becomes
//! part of the projection that its GENERATE makes:
//!
//! ```text
//! { big = FILTER sales BY qty > 2; GENERATE COUNT(big); }    COUNT(Nested(Filter)(OrEmpty($1)))
//! ```

use std::cell::RefCell;
use std::sync::Arc;

use pigiron_syntax::Span;
use pigiron_syntax::ast::{self, ExprKind};
use pigiron_types::{Field, Shape, Type};

use super::Table;
use super::builder::{Builder, Problem, Result, Site};
use super::coercion::{content_of, described};
use super::names::{Local, Meaning, Outer, Scope};
use super::value::{Value, project, tuple};
use crate::{Expr, ExprOp, Step};

/// The input of a nested operator.
struct Bag {
    /// Never null.
    expr: Expr,
    name: Arc<str>,
    shape: Shape,
}

impl Builder<'_> {
    pub fn foreach(&mut self, site: &Site, input: &Table, block: &ast::Block) -> Result<Table> {
        let row = self.shape(input.id);
        let scope = Scope::of(&row, &input.alias);
        let mut locals = Vec::new();
        let mut bags = Vec::new();
        for (name, local) in &block.locals {
            let meaning = match self.meaning(name, local, Scope { locals: &locals, ..scope }) {
                Err(problem) if problem.deferred => Meaning::Broken(problem.diagnostic),
                meaning => meaning?,
            };
            if let Meaning::Bag(Value { expr: Expr { ty: Type::Bag(shape, _), .. }, .. }) = &meaning {
                bags.push((name.written.clone(), shape.clone()));
            }
            locals.push(Local { name, meaning });
        }
        let generated = self.generate(&block.items, Scope { locals: &locals, ..scope })?;
        let prepared = self.steps(site, input.id, generated.preparation);
        let unpadded = generated.unpadded.filter(|(step, _)| !step.exprs().any(Expr::is_volatile));
        Ok(Table {
            id: self.steps(site, prepared, [generated.projection]),
            alias: site.alias.clone(),
            unpadded: unpadded.map(|projection| self.steps(site, prepared, [projection])),
            locals: bags,
        })
    }

    fn meaning<'b>(&mut self, name: &ast::Name, local: &'b ast::Local, scope: Scope) -> Result<Meaning<'b>> {
        let mut bag = match local {
            ast::Local::Value(expr) => match self.projection(expr, scope) {
                Some(bag) => bag,
                None => return Ok(Meaning::Substituted(expr)),
            },
            ast::Local::Filter(input, condition) => self.nested_filter(input, condition, scope)?,
            ast::Local::Foreach(input, items) => self.nested_foreach(input, items, scope)?,
            ast::Local::Cross(inputs) => self.nested_cross(inputs, scope)?,
            ast::Local::Distinct(input) => self.bag_input(input, scope)?.apply(Step::Distinct),
            ast::Local::Order(input, order) => {
                let bag = self.bag_input(input, scope)?;
                let keys = self.order(order, Scope { nested: true, ..Scope::of(&bag.shape, &bag.name) })?;
                bag.apply(Step::Order(keys))
            }
            ast::Local::Limit(input, count) => {
                let count =
                    self.limit(count, Scope { locals: scope.locals, nested: true, ..Scope::CONSTANT })?;
                self.bag_input(input, scope)?.apply(Step::Limit(count))
            }
        };
        if let (Some(tuples), Type::Bag(_, name)) = (tuple_name(&bag), &mut bag.ty) {
            *name = Some(tuples);
        }
        Ok(Meaning::Bag(Value::named(bag, Some(name.written.clone()))))
    }

    /// `x = bag.field` is an operator like the others, and so names its result.
    fn projection(&mut self, expr: &ast::Expr, scope: Scope) -> Option<Expr> {
        if !matches!(&*expr.kind, ExprKind::Members(base, _) if matches!(*base.kind, ExprKind::Column(_))) {
            return None;
        }
        let mut projected = self.value(expr, scope).ok()?.expr;
        let ExprOp::Nested(_) = projected.op else { return None };
        projected.args = projected.args.into_iter().map(or_empty).collect();
        Some(projected)
    }

    fn bag_input(&mut self, input: &ast::Expr, scope: Scope) -> Result<Bag> {
        let mut value = self.value(input, scope)?;
        if value.ty().is_bytearray() {
            let shape = Shape::Ragged(content_of(value.ty()));
            value = value.cast(Type::bag(shape));
        }
        let Type::Bag(shape, _) = value.ty().clone() else {
            let message = format!("a nested operator needs a bag, not {}", described(value.ty()));
            return Err(Problem::mismatch(input.span, message));
        };
        let name = value.name.or_else(|| root_name(input)).unwrap_or_else(|| "null".into());
        Ok(Bag { expr: or_empty(value.expr), name, shape })
    }

    /// Plans something over the tuples of `bag`. If that uses values of the row around the bag,
    /// the bag that comes back has them as further columns.
    fn over_tuples<T>(
        &mut self,
        bag: Bag,
        scope: Scope,
        span: Span,
        plan: impl FnOnce(&mut Self, Scope) -> Result<T>,
    ) -> Result<(Bag, T)> {
        let outer = Outer { scope, captured: RefCell::default() };
        let inner =
            Scope { row: Some(&bag.shape), owner: &bag.name, nested: true, outer: Some(&outer), ..scope };
        let planned = plan(self, inner)?;
        let captured = outer.captured.take();
        if captured.is_empty() {
            return Ok((bag, planned));
        }
        let extra: Vec<_> = captured.iter().map(|expr| Field::unnamed(expr.ty.clone())).collect();
        let shape = Shape::of(bag.shape.columns().iter().cloned().chain(extra));
        let one_row =
            self.builtin("TOBAG", vec![tuple(captured.into_iter().map(Value::from).collect()).into()], span)?;
        let expr = Expr::new(ExprOp::NestedCross, vec![bag.expr, one_row], Type::bag(shape.clone()));
        Ok((Bag { expr, name: bag.name, shape }, planned))
    }

    fn nested_filter(&mut self, input: &ast::Expr, condition: &ast::Expr, scope: Scope) -> Result<Expr> {
        let bag = self.bag_input(input, scope)?;
        let (ty, shape) = (bag.expr.ty.clone(), bag.shape.clone());
        let (widened, condition) =
            self.over_tuples(bag, scope, input.span, |builder, inner| builder.condition(condition, inner))?;
        if widened.shape == shape {
            return Ok(widened.apply(Step::Filter(condition)));
        }
        let own_columns = Value::all_of(&shape, 0).into_iter().map(|value| value.expr).collect();
        Ok(nested(widened.apply(Step::Filter(condition)), Step::Project(own_columns), ty))
    }

    fn nested_foreach(&mut self, input: &ast::Expr, items: &[ast::Item], scope: Scope) -> Result<Expr> {
        let bag = self.bag_input(input, scope)?;
        let (bag, generated) =
            self.over_tuples(bag, scope, input.span, |builder, inner| builder.generate(items, inner))?;
        let steps = generated.preparation.into_iter().chain([generated.projection]);
        Ok(steps.fold(bag.expr, |bag, (step, shape)| nested(bag, step, Type::bag(shape))))
    }

    fn nested_cross(&mut self, inputs: &[ast::Expr], scope: Scope) -> Result<Expr> {
        let mut bags = Vec::new();
        let mut values = Vec::new();
        for input in inputs {
            let bag = self.bag_input(input, scope)?;
            values.extend(
                Value::all_of(&bag.shape, values.len()).into_iter().map(|value| value.prefixed(&bag.name)),
            );
            bags.push(bag.expr);
        }
        if bags.len() == 1 {
            return Ok(bags.remove(0));
        }
        let product =
            Expr::new(ExprOp::NestedCross, bags, Type::bag(Shape::of(values.iter().map(Value::field))));
        if values.iter().all(|value| !value.spread) {
            return Ok(product);
        }
        let (step, shape) = project(values);
        Ok(nested(product, step, Type::bag(shape)))
    }
}

impl Bag {
    /// A step that keeps the tuples' shape.
    fn apply(self, step: Step) -> Expr {
        let ty = self.expr.ty.clone();
        nested(self.expr, step, ty)
    }
}

pub(super) fn nested(bag: Expr, step: Step, ty: Type) -> Expr {
    bag.then(ExprOp::Nested(Box::new(step)), ty)
}

fn or_empty(bag: Expr) -> Expr {
    let mut source = &bag;
    while let (ExprOp::Nested(_), [input]) = (&source.op, &source.args[..]) {
        source = input;
    }
    if matches!(source.op, ExprOp::OrEmpty | ExprOp::NestedCross) {
        return bag;
    }
    let ty = bag.ty.clone();
    bag.then(ExprOp::OrEmpty, ty)
}

/// What the schema of the bag that nested operators start from calls its tuples.
fn tuple_name(bag: &Expr) -> Option<Arc<str>> {
    match (&bag.op, &bag.ty) {
        (ExprOp::Nested(_) | ExprOp::NestedCross | ExprOp::OrEmpty, _) => tuple_name(bag.args.first()?),
        (_, Type::Bag(_, name)) => name.clone().filter(|name| !name.is_empty()),
        _ => None,
    }
}

/// `sales` for `sales.item`.
fn root_name(expr: &ast::Expr) -> Option<Arc<str>> {
    match &*expr.kind {
        ExprKind::Members(base, _) => root_name(base),
        ExprKind::Column(ast::Column::Named(name)) => Some(name.text.clone()),
        _ => None,
    }
}
