//! Relations: finding an operator's inputs, and the operators that have at most one.

use std::sync::Arc;

use pigiron_syntax::ast::{self, ExprKind, Name, Operator};
use pigiron_syntax::{Diagnostic, Span};
use pigiron_types::{Comparison, Field, Literal, Shape, Type};

use super::Table;
use super::builder::{Builder, Problem, Result, Site};
use super::coercion::described;
use super::expression::{junction, not, unwrapped};
use super::generate::apply;
use super::names::Scope;
use super::value::{Value, project};
use crate::{Expr, ExprOp, Op, RelationId, SortKey, Step};

impl Builder<'_> {
    pub fn input(&mut self, relation: &ast::Relation) -> Result<Table> {
        self.relation(relation, None)
    }

    /// An inline relation has no alias.
    pub fn relation(&mut self, relation: &ast::Relation, alias: Option<Arc<str>>) -> Result<Table> {
        if let Some(known) = self.planner.alias_of(relation)? {
            return self.planner.aliases[&known].clone().map_err(Problem::deferred);
        }
        let alias = alias.unwrap_or_else(|| self.planner.invent_alias());
        let site = &Site { alias, span: relation.span, parallel: relation.parallel };
        let id = match &*relation.operator {
            Operator::Foreach(input, block) => {
                let input = self.input(input)?;
                return self.foreach(site, &input, block);
            }
            Operator::Filter(input, condition) => {
                return self.keeping(site, input, |builder, scope| {
                    builder.condition(condition, scope).map(Step::Filter)
                });
            }
            Operator::Order(input, order) => {
                return self
                    .keeping(site, input, |builder, scope| builder.order(order, scope).map(Step::Order));
            }
            Operator::Limit(input, count) => {
                return self.keeping(site, input, |builder, _| {
                    builder.limit(count, Scope::CONSTANT).map(Step::Limit)
                });
            }
            Operator::Sample(input, fraction) => {
                return self.keeping(site, input, |builder, _| builder.sample(fraction).map(Step::Filter));
            }
            Operator::Distinct(input) => return self.keeping(site, input, |_, _| Ok(Step::Distinct)),
            Operator::Load(load) => self.load(site, load)?,
            Operator::Rank { input, keys, dense } => self.rank(site, input, keys, *dense)?,
            Operator::Group { inputs, strategy } => self.group(site, inputs, strategy.as_ref())?,
            Operator::Join { inputs, outer, strategy } => {
                self.join(site, inputs, *outer, strategy.as_ref())?
            }
            Operator::Cross(inputs) => self.cross(site, inputs)?,
            Operator::Union { inputs, by_name } => self.union(site, inputs, *by_name)?,
            Operator::Cube(input, dimensions) => self.cube(site, input, dimensions)?,
            Operator::Stream { input, through, schema } => {
                self.stream(site, input, through, schema.as_ref())?
            }
            Operator::Native { .. } | Operator::Alias(_) | Operator::Previous => {
                return Err(Problem::mismatch(site.span, "pigiron does not run MAPREDUCE and NATIVE jobs"));
            }
        };
        Ok(site.table(id))
    }

    /// An operator whose rows are some of its input's.
    fn keeping(
        &mut self,
        site: &Site,
        input: &ast::Relation,
        step: impl FnOnce(&mut Self, Scope) -> Result<Step>,
    ) -> Result<Table> {
        let input = self.input(input)?;
        let row = self.shape(input.id);
        let step = step(self, Scope::of(&row, &input.alias))?;
        Ok(self.keep(site, &input, step))
    }

    fn keep(&mut self, site: &Site, input: &Table, step: Step) -> Table {
        let unpadded = input.unpadded.filter(|_| !step.exprs().any(Expr::is_volatile));
        let mut apply = |id: RelationId, step: Step| self.add(site, Op::Step(id, step), self.shape(id));
        let unpadded = unpadded.map(|id| apply(id, step.clone()));
        Table { unpadded, ..site.table(apply(input.id, step)) }
    }

    fn load(&mut self, site: &Site, load: &ast::Load) -> Result<RelationId> {
        let loader = load.using.as_ref().map(|using| self.planner.function(&using.function));
        let span = load.using.as_ref().map_or(load.location_span, |using| load.location_span.to(using.span));
        let declared = load.schema.as_ref();
        let whole =
            (self.resolver.load(&load.location, loader.as_ref(), declared.map(|declared| &*declared.fields)))
                .map_err(|error| Diagnostic::from_binding(span, error))?;
        let source = whole.source.clone();
        let id = self.add(site, Op::Load(whole), source);
        self.declared_as(site, id, declared)
    }

    /// Applies the AS clause of a LOAD or STREAM.
    pub fn declared_as(
        &mut self,
        site: &Site,
        id: RelationId,
        declared: Option<&ast::Declared>,
    ) -> Result<RelationId> {
        let Some(declared) = declared else { return Ok(id) };
        let source = self.shape(id);
        let width = source.fields().map_or(declared.fields.len(), <[_]>::len);
        let fields = apply(declared, (0..width).map(|position| Value::of_row(&source, position)).collect())
            .map_err(|problem| problem.with_help(format!("the data's own schema is ({source})")))?;
        Ok(self.steps(site, id, [project(fields)]))
    }

    pub fn order(&mut self, order: &ast::Order, scope: Scope) -> Result<Vec<SortKey>> {
        if let Some(comparator) = &order.comparator {
            return Err(Problem::mismatch(
                comparator.span,
                "pigiron does not sort with a comparator class; compute a key in a FOREACH and ORDER by that",
            ));
        }
        self.sort_keys(&order.keys, scope)
    }

    fn sort_keys(&mut self, keys: &[ast::SortKey], scope: Scope) -> Result<Vec<SortKey>> {
        let mut sort_keys = Vec::new();
        for (index, key) in keys.iter().enumerate() {
            let span = key.expr.span;
            if !is_field_or_range(&key.expr) {
                return Err(Diagnostic::new(span, "a sort key must be a field")
                    .with_help("list fields without parentheses, and compute other keys in a FOREACH first")
                    .into());
            }
            for value in self.values([&key.expr], scope)? {
                if matches!(value.ty(), Type::Bag(..) | Type::Map(_)) && !scope.nested {
                    return Err(Problem::mismatch(
                        span,
                        format!("{} cannot be a sort key", described(value.ty())),
                    ));
                }
                if value.spread && index + 1 < keys.len() {
                    let message = "without a schema, `*` or an open range must be the last sort key";
                    return Err(Problem::mismatch(span, message));
                }
                sort_keys.push(SortKey { expr: value.expr, descending: key.descending });
            }
        }
        Ok(sort_keys)
    }

    pub fn limit(&mut self, count: &ast::Expr, scope: Scope) -> Result<Expr> {
        let value = unwrapped(self.value(count, scope)?);
        if !matches!(value.ty(), Type::Int | Type::Long | Type::Bytes | Type::Any) {
            let message = format!("LIMIT needs an int or a long, not {}", described(value.ty()));
            return Err(Problem::mismatch(count.span, message));
        }
        Ok(match value.expr.op {
            ExprOp::Literal(Literal::Int(count)) => Expr::literal(Literal::Long(count.into())),
            _ => value.cast(Type::Long).expr,
        })
    }

    fn sample(&mut self, fraction: &ast::Expr) -> Result<Expr> {
        let value = unwrapped(self.value(fraction, Scope::CONSTANT)?);
        if !value.ty().is_number() && !value.ty().is_bytearray() {
            let message = format!("SAMPLE needs a fraction, not {}", described(value.ty()));
            return Err(Problem::mismatch(fraction.span, message));
        }
        let operands =
            vec![self.builtin("RANDOM", Vec::new(), fraction.span)?, value.cast(Type::Double).expr];
        Ok(Expr::new(ExprOp::Compare(Comparison::Less), operands, Type::Boolean))
    }

    fn rank(
        &mut self,
        site: &Site,
        input: &ast::Relation,
        keys: &[ast::SortKey],
        dense: bool,
    ) -> Result<RelationId> {
        let input = self.input(input)?;
        let row = self.shape(input.id);
        let keys = self.sort_keys(keys, Scope::of(&row, &input.alias))?;
        let rank = Shape::of([Field::new(&format!("rank_{}", input.alias), Type::Long)]);
        let columns = [Value::all_of(&rank, 0), Value::all_of(&row, 1)].concat();
        Ok(self.add_rows(site, Op::Rank { input: input.id, keys, dense }, columns))
    }

    /// Adds an operator with these columns. If one holds ragged rows, all are run together.
    pub fn add_rows(&mut self, site: &Site, op: Op, columns: Vec<Value>) -> RelationId {
        let id = self.add(site, op, Shape::of(columns.iter().map(Value::field)));
        let ragged = columns.iter().any(|column| column.spread);
        self.steps(site, id, ragged.then(|| project(columns)))
    }

    pub fn assert(
        &mut self,
        input: &ast::Relation,
        condition: &ast::Expr,
        message: Option<&str>,
    ) -> Result<Table> {
        let span = input.span.to(condition.span);
        let input = self.input(input)?;
        let row = self.shape(input.id);
        let condition = self.condition(condition, Scope::of(&row, &input.alias))?;
        let message = format!(
            "a row of `{}` breaks an assertion{}",
            input.alias,
            message.map_or(String::new(), |m| format!(": {m}"))
        );
        let check = condition.then(ExprOp::Assert(message.into()), Type::Boolean);
        Ok(self.keep(&Site { alias: input.alias.clone(), span, parallel: None }, &input, Step::Filter(check)))
    }

    /// Each branch with its relation. Pig reports nothing about a branch that no output uses.
    pub fn split<'s>(&mut self, split: &'s ast::Split) -> Result<Vec<(&'s Name, Result<Table>)>> {
        let input = match self.input(&split.input) {
            Err(problem) if !problem.deferred => return Err(problem),
            input => input.map_err(Diagnostic::from),
        };
        let mut branch =
            |alias: &'s Name, span: Span, condition: &dyn Fn(&mut Self, Scope) -> Result<Expr>| {
                let table = input.clone().and_then(|input| {
                    let row = self.shape(input.id);
                    let condition = condition(self, Scope::of(&row, &input.alias))?;
                    Ok(self.keep(
                        &Site { alias: alias.text.clone(), span, parallel: None },
                        &input,
                        Step::Filter(condition),
                    ))
                });
                (alias, table.map_err(Problem::deferred))
            };
        let mut branches: Vec<_> = (split.branches.iter())
            .map(|(alias, test)| {
                branch(alias, alias.span.to(test.span), &|builder, scope| builder.condition(test, scope))
            })
            .collect();
        if let Some(otherwise) = &split.otherwise {
            branches.push(branch(&otherwise.alias, otherwise.alias.span, &|builder, scope| {
                let tests = split.branches.iter().map(|(_, test)| builder.condition(test, scope));
                let any = junction(ExprOp::Or, tests.collect::<Result<_>>()?);
                Ok(match otherwise.all {
                    true => {
                        junction(ExprOp::Or, vec![any.clone().then(ExprOp::IsNull, Type::Boolean), not(any)])
                    }
                    false => not(any),
                })
            }));
        }
        Ok(branches)
    }
}

fn is_field_or_range(expr: &ast::Expr) -> bool {
    match &*expr.kind {
        ExprKind::Parenthesized(inner) => is_field_or_range(inner),
        kind => matches!(kind, ExprKind::Column(_) | ExprKind::Range(..)),
    }
}
