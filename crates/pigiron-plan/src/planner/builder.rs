//! The state for planning one statement: where its relations go, and how large it may grow.

use std::sync::Arc;

use pigiron_syntax::limits::MAX_NESTING;
use pigiron_syntax::{Diagnostic, Span};
use pigiron_types::{Shape, Type};

use super::{Planner, Resolver, Table};
use crate::{Expr, Op, Origin, Plan, Relation, RelationId, Step};

/// Levels of one expression. Each operator of a long sum is one, and so is each local that it uses.
pub const MAX_EXPRESSION_DEPTH: usize = 5_000;

/// Operations in one statement with its locals written out, and fields in one schema at all levels.
pub const MAX_STATEMENT_SIZE: usize = 500_000;

pub(super) type Result<T> = std::result::Result<T, Problem>;

pub(super) struct Problem {
    pub diagnostic: Diagnostic,
    /// It does not stop the script until an output needs the relation.
    pub deferred: bool,
}

impl Problem {
    pub fn deferred(diagnostic: Diagnostic) -> Problem {
        Problem { diagnostic, deferred: true }
    }

    /// Fields or types that do not fit.
    pub fn mismatch(span: Span, message: impl Into<String>) -> Problem {
        Problem::deferred(Diagnostic::new(span, message))
    }

    pub fn with_help(self, help: impl Into<String>) -> Problem {
        Problem { diagnostic: self.diagnostic.with_help(help), ..self }
    }
}

impl From<Diagnostic> for Problem {
    fn from(diagnostic: Diagnostic) -> Problem {
        Problem { diagnostic, deferred: false }
    }
}

impl From<Problem> for Diagnostic {
    fn from(problem: Problem) -> Diagnostic {
        problem.diagnostic
    }
}

pub(super) struct Builder<'a> {
    pub planner: &'a mut Planner,
    pub resolver: &'a dyn Resolver,
    size: usize,
    depth: usize,
}

/// The operator in the script that relations are being made for.
pub(super) struct Site {
    pub alias: Arc<str>,
    pub span: Span,
    pub parallel: Option<usize>,
}

impl Site {
    pub fn table(&self, id: RelationId) -> Table {
        Table { id, alias: self.alias.clone(), unpadded: None, locals: Vec::new() }
    }
}

impl<'a> Builder<'a> {
    pub fn new(planner: &'a mut Planner, resolver: &'a dyn Resolver) -> Builder<'a> {
        Builder { planner, resolver, size: 0, depth: 0 }
    }

    pub fn shape(&self, id: RelationId) -> Shape {
        self.planner.plan[id].shape.clone()
    }

    pub fn add(&mut self, site: &Site, op: Op, shape: Shape) -> RelationId {
        let origin = Origin { alias: site.alias.clone(), span: site.span };
        self.planner.plan.add(Relation { op, shape, origin, parallel: site.parallel })
    }

    pub fn steps(
        &mut self,
        site: &Site,
        input: RelationId,
        steps: impl IntoIterator<Item = (Step, Shape)>,
    ) -> RelationId {
        steps.into_iter().fold(input, |input, (step, shape)| self.add(site, Op::Step(input, step), shape))
    }

    /// Counts operations against the statement's limit.
    pub fn grow(&mut self, operations: usize, span: Span) -> Result<()> {
        self.size = self.size.saturating_add(operations);
        if self.size > MAX_STATEMENT_SIZE {
            let message =
                format!("this statement has more than the limit of {MAX_STATEMENT_SIZE} operations");
            let help = "a local counts each time that it is used; compute it in a FOREACH of its own";
            return Err(Diagnostic::new(span, message).with_help(help).into());
        }
        Ok(())
    }

    /// A second use of an expression. Copies of copies would otherwise grow without bound.
    pub fn copy(&mut self, expr: &Expr, span: Span) -> Result<Expr> {
        let mut size = 0;
        expr.visit(&mut |_| size += 1);
        self.grow(size, span)?;
        Ok(expr.clone())
    }

    /// Plans something that will lie `levels` below the current expression.
    pub fn below<T>(
        &mut self,
        levels: usize,
        span: Span,
        plan: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.grow(1, span)?;
        if self.depth + levels > MAX_EXPRESSION_DEPTH {
            let message =
                format!("this expression is deeper than the limit of {MAX_EXPRESSION_DEPTH} levels");
            return Err(Diagnostic::new(span, message).with_help("split it into several statements").into());
        }
        self.depth += levels;
        let result = plan(self);
        self.depth -= levels;
        result
    }
}

/// Refuses a schema that statement after statement has nested or doubled past all use.
pub(super) fn check_shape(shape: &Shape, span: Span) -> Result<()> {
    fn fits(ty: &Type, depth: usize, fields: &mut usize) -> bool {
        *fields += 1;
        *fields <= MAX_STATEMENT_SIZE
            && depth <= MAX_NESTING
            && match ty {
                Type::Tuple(shape) | Type::Bag(shape, _) => {
                    shape.fields().unwrap_or_default().iter().all(|field| fits(&field.ty, depth + 1, fields))
                }
                Type::Map(values) => fits(values, depth + 1, fields),
                _ => true,
            }
    }
    if fits(&Type::Tuple(shape.clone()), 0, &mut 0) {
        return Ok(());
    }
    let message =
        format!("this schema is past the limit of {MAX_NESTING} levels or {MAX_STATEMENT_SIZE} fields");
    Err(Diagnostic::new(span, message).into())
}

/// The relation whose rows are the tuples in the last column of `input`.
pub(super) fn last_column(plan: &mut Plan, input: RelationId) -> RelationId {
    let columns = plan[input].shape.columns();
    let last = columns.len() - 1;
    let Type::Tuple(shape) = &columns[last].ty else { return input };
    let step = Step::Project(vec![Expr::column(last, columns[last].ty.clone())]);
    let (origin, parallel) = (plan[input].origin.clone(), plan[input].parallel);
    plan.add(Relation { op: Op::Step(input, step), shape: shape.clone(), origin, parallel })
}
