//! The nested operators that a FOREACH applies to one of a group's bags, and the same work done on the
//! group's input as a whole.

use pigiron_types::{Literal, Shape, Type};

use crate::rewrite::builder::{Builder, tuples_of};
use crate::{Call, Expr, ExprOp, GroupInput, Op, RelationId, SortKey, Step};

#[derive(Clone, PartialEq)]
pub struct Chain {
    pub input: usize,
    pub steps: Vec<Step>,
    /// Of the tuples that come out.
    pub shape: Shape,
}

/// The short name of a built-in function. A user's function of that name has another full name.
pub fn builtin(call: &Call) -> Option<&str> {
    call.function.name.strip_prefix("org.apache.pig.builtin.").filter(|_| call.function.hosted.is_none())
}

impl Chain {
    /// `expr` is over the key and `bags` bags.
    pub fn of(expr: &Expr, bags: usize) -> Option<Chain> {
        let shape = Some(tuples_of(&expr.ty)).filter(|_| matches!(expr.ty, Type::Bag(..)))?;
        let after = |bag: &Expr, steps: Vec<Step>| {
            let chain = Chain::of(bag, bags)?;
            Some(Chain { steps: [chain.steps, steps].concat(), shape: shape.clone(), ..chain })
        };
        match (&expr.op, &expr.args[..]) {
            (ExprOp::Column(column), _) if (1..=bags).contains(column) => {
                Some(Chain { input: column - 1, steps: Vec::new(), shape })
            }
            // A group's bag is never null.
            (ExprOp::OrEmpty, [bag]) => after(bag, Vec::new()),
            (ExprOp::Nested(step), [bag]) if !expr.op.is_volatile() => after(bag, vec![(**step).clone()]),
            (ExprOp::Cast(name), [bag]) => {
                let (from, to) = (tuples_of(&bag.ty), shape.fields()?);
                let casts = from.fields().filter(|from| from.len() == to.len())?.iter().zip(to).enumerate();
                let casts = casts.map(|(at, (from, to))| {
                    Expr::column(at, from.ty.clone()).cast(to.ty.clone(), from.name.clone().or(name.clone()))
                });
                after(bag, vec![Step::Project(casts.collect())])
            }
            (ExprOp::Call(call), [bag])
                if builtin(call) == Some("Distinct") && bag.ty.same_layout(&expr.ty) =>
            {
                after(bag, vec![Step::Distinct])
            }
            (ExprOp::Call(call), [count, column, bag])
                if builtin(call) == Some("TOP") && bag.ty.same_layout(&expr.ty) =>
            {
                let count = Expr::literal(Literal::Long(count.written_number().filter(|count| *count >= 0)?));
                let expr = field(&shape, usize::try_from(column.written_number()?).ok()?)?;
                let descending = !call.function.options.iter().any(|order| order.eq_ignore_ascii_case("asc"));
                after(bag, vec![Step::Order(vec![SortKey { expr, descending }]), Step::Limit(count)])
            }
            _ => None,
        }
    }

    pub fn is_ordered(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Order(_)))
    }

    pub fn may_fail(&self) -> bool {
        self.steps.iter().flat_map(Step::exprs).any(Expr::may_fail)
    }

    /// For an aggregate of `value`: the steps that must be operators, then the rest folded into a condition
    /// and an expression for each row. The order of the tuples does not matter to it.
    pub fn folded(&self, mut value: Expr) -> (Vec<Step>, Option<Expr>, Expr) {
        let operators = self
            .steps
            .iter()
            .rposition(|step| matches!(step, Step::Distinct | Step::Limit(_) | Step::Unnest(_)));
        let (operators, rest) = self.steps.split_at(operators.map_or(0, |last| last + 1));
        let mut conditions: Vec<Expr> = Vec::new();
        for step in rest.iter().rev() {
            match step {
                Step::Filter(condition) => conditions.insert(0, condition.clone()),
                Step::Project(exprs) => {
                    for expr in conditions.iter_mut().chain([&mut value]) {
                        *expr = expr.substituted(&mut |at| exprs[at].clone());
                    }
                }
                _ => {}
            }
        }
        let filter = if conditions.len() > 1 {
            Some(Expr::new(ExprOp::And, conditions, Type::Boolean))
        } else {
            conditions.pop()
        };
        (operators.to_vec(), filter, value)
    }
}

/// A field of tuples of this shape, as an expression over their columns.
pub fn field(shape: &Shape, at: usize) -> Option<Expr> {
    match shape {
        Shape::Known(fields) => Some(Expr::column(at, fields.get(at)?.ty.clone())),
        Shape::Ragged(content) => {
            Some(Expr::column(0, Type::Tuple(shape.clone())).then(ExprOp::Member(at), content.ty()))
        }
    }
}

/// The tuples of all groups as one relation. Columns: the key's parts, the tuple's, then any that only `order` uses.
#[derive(Clone)]
pub struct Rows {
    pub relation: RelationId,
    pub keys: usize,
    pub width: usize,
    /// The order that each group's rows must come in.
    pub order: Vec<SortKey>,
    /// The rows are grouped and in that order already.
    pub is_arranged: bool,
}

impl Rows {
    pub fn new(builder: &mut Builder, input: &GroupInput, keys: Vec<Expr>) -> Rows {
        let (count, columns) = (keys.len(), input.carried_exprs(&builder.plan));
        let width = columns.len();
        Rows {
            relation: builder.project(input.relation, [keys, columns].concat()),
            keys: count,
            width,
            order: Vec::new(),
            is_arranged: false,
        }
    }

    pub fn keyed(&self, builder: &Builder) -> GroupInput {
        GroupInput::new(self.relation, builder.columns(self.relation)[..self.keys].to_vec())
    }

    /// An expression over a tuple's columns, as one over these rows.
    pub fn lifted(&self, expr: &Expr) -> Expr {
        expr.renumbered(|at| at + self.keys)
    }

    pub fn after(self, builder: &mut Builder, steps: &[Step]) -> Rows {
        steps.iter().fold(self, |rows, step| rows.step(builder, step))
    }

    pub fn arranged(mut self, builder: &mut Builder, limit: Option<Expr>) -> Rows {
        self.relation =
            builder.add(Op::Arrange { input: self.keyed(builder), order: self.order.clone(), limit });
        Rows { is_arranged: true, ..self }
    }

    fn step(mut self, builder: &mut Builder, step: &Step) -> Rows {
        let columns = builder.columns(self.relation);
        match step.mapped(|expr| self.lifted(expr)) {
            Step::Order(keys) => {
                self.order.splice(..0, keys);
                self.is_arranged = false;
            }
            Step::Limit(count) => return self.arranged(builder, Some(count)),
            Step::Project(exprs) => {
                self.width = exprs.len();
                let mut exprs = [&columns[..self.keys], &exprs].concat();
                for key in &mut self.order {
                    let column = Expr::column(exprs.len(), key.expr.ty.clone());
                    exprs.push(std::mem::replace(&mut key.expr, column));
                }
                self.relation = builder.project(self.relation, exprs);
            }
            Step::Distinct => {
                let tuples = builder.project(self.relation, columns[..self.keys + self.width].to_vec());
                (self.relation, self.order, self.is_arranged) =
                    (builder.step(tuples, Step::Distinct), Vec::new(), false);
            }
            Step::Unnest(column) => {
                self.relation = builder.step(self.relation, Step::Unnest(self.keys + column))
            }
            filter @ Step::Filter(_) => self.relation = builder.step(self.relation, filter),
        }
        self
    }
}
