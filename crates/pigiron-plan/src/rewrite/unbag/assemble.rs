//! Rebuilds a view of a GROUP from streaming operators.
//!
//! Aggregates over the same rows form a branch, one `Aggregate`. A flattened bag is the rows themselves.
//! Joins on the key put them side by side, and a join's nulls are exactly COGROUP's: they match nothing.

use pigiron_types::{Comparison, FunctionRef, Hosted, Literal, Shape, Type};

use super::View;
use super::chain::{Chain, Rows, builtin, field};
use crate::rewrite::builder::Builder;
use crate::{AggregateCall, Call, Expr, ExprOp, GroupInput, Join, JoinKind, Op, RelationId, Step};

struct Branch {
    input: usize,
    steps: Vec<Step>,
    in_turn: bool,
    /// Each call with the number of its placeholder.
    calls: Vec<(AggregateCall, usize)>,
}

impl Branch {
    /// Every group of the input has a row in it.
    fn is_complete(&self) -> bool {
        self.steps.iter().all(|step| matches!(step, Step::Project(_) | Step::Order(_) | Step::Distinct))
    }
}

/// Replaces aggregates by placeholder columns, numbered after the view's own.
struct Extractor {
    bags: usize,
    first_placeholder: usize,
    branches: Vec<Branch>,
    /// For each placeholder, the aggregate of an empty bag.
    defaults: Vec<Expr>,
}

impl Extractor {
    /// `None` if a bag is used in any other way. A guarded expression is not evaluated for every group.
    fn extract(&mut self, expr: &Expr, is_guarded: bool) -> Option<Expr> {
        if let (ExprOp::Call(call), [bag]) = (&expr.op, &expr.args[..])
            && let Some(chain) = Chain::of(bag, self.bags).filter(|chain| !(is_guarded && chain.may_fail()))
        {
            match builtin(call) {
                Some("COUNT_STAR" | "SIZE" | "BagSize") => return Some(self.count(&chain)),
                Some("IsEmpty") => {
                    let args = vec![self.count(&chain), Expr::literal(Literal::Long(0))];
                    return Some(Expr::new(ExprOp::Compare(Comparison::Equal), args, Type::Boolean));
                }
                _ if let (true, Some(hosted)) = (call.aggregate, &call.function.hosted) => {
                    // It would see the groups that the guard keeps from it.
                    return self.hosted(call, hosted, &chain, &expr.ty).filter(|_| !is_guarded);
                }
                _ if call.aggregate => {
                    return Some(self.aggregate(call, &chain, field(&chain.shape, 0)?, &expr.ty));
                }
                _ => {}
            }
        }
        if expr.as_column().is_some_and(|column| (1..=self.bags).contains(&column)) {
            return None;
        }
        let guards = matches!(expr.op, ExprOp::If | ExprOp::And | ExprOp::Or);
        let args =
            expr.args.iter().enumerate().map(|(at, arg)| self.extract(arg, is_guarded || guards && at > 0));
        Some(Expr::new(expr.op.clone(), args.collect::<Option<_>>()?, expr.ty.clone()))
    }

    fn count(&mut self, chain: &Chain) -> Expr {
        let function = FunctionRef::new("org.apache.pig.builtin.COUNT_STAR");
        let call = Call { function, spread: Vec::new(), volatile: false, aggregate: true };
        self.aggregate(&call, chain, Expr::literal(Literal::Boolean(true)), &Type::Long)
    }

    fn aggregate(&mut self, call: &Call, chain: &Chain, value: Expr, ty: &Type) -> Expr {
        // Pig sums and compares raw bytes as doubles. Said here, the conversion can move into the scan.
        let value = if value.ty == Type::Bytes && *ty == Type::Double {
            value.cast(Type::Double, None)
        } else {
            value
        };
        let of_nothing = on_empty_bag(call, Shape::unnamed([value.ty.clone()]), ty);
        let (steps, filter, value) = chain.folded(value);
        let new =
            AggregateCall { function: call.function.clone(), value, filter, in_turn: false, ty: ty.clone() };
        self.placeholder(chain.input, steps, new, of_nothing)
    }

    /// A user's function takes whole tuples. Its result is wrapped in a tuple, because a null of its own must not
    /// be taken for a group without rows.
    fn hosted(&mut self, call: &Call, hosted: &Hosted, chain: &Chain, ty: &Type) -> Option<Expr> {
        let in_turn = !hosted.is_algebraic || chain.is_ordered();
        if in_turn && !hosted.accumulates {
            return None;
        }
        let tuple = tuple_of(&chain.shape, 0);
        let (steps, filter, value) =
            if in_turn { (chain.steps.clone(), None, tuple) } else { chain.folded(tuple) };
        let wrapped = Type::Tuple(Shape::unnamed([ty.clone()]));
        let of_nothing = on_empty_bag(call, chain.shape.clone(), ty).then(ExprOp::Tuple, wrapped.clone());
        let new = AggregateCall { function: call.function.clone(), value, filter, in_turn, ty: wrapped };
        Some(self.placeholder(chain.input, steps, new, of_nothing).then(ExprOp::Member(0), ty.clone()))
    }

    fn placeholder(&mut self, input: usize, steps: Vec<Step>, new: AggregateCall, of_nothing: Expr) -> Expr {
        let (in_turn, ty) = (new.in_turn, new.ty.clone());
        let is_alike =
            |branch: &Branch| (branch.input, &branch.steps, branch.in_turn) == (input, &steps, in_turn);
        let branch = self.branches.iter().position(is_alike).unwrap_or_else(|| {
            self.branches.push(Branch { input, steps, in_turn, calls: Vec::new() });
            self.branches.len() - 1
        });
        let calls = &mut self.branches[branch].calls;
        let known = calls.iter().find(|(known, _)| *known == new).map(|(_, placeholder)| *placeholder);
        let placeholder = known.unwrap_or_else(|| {
            calls.push((new, self.defaults.len()));
            self.defaults.push(of_nothing);
            self.defaults.len() - 1
        });
        Expr::column(self.first_placeholder + placeholder, ty)
    }
}

fn on_empty_bag(call: &Call, tuples: Shape, result: &Type) -> Expr {
    let bag = Type::bag(tuples);
    Expr::null(bag.clone()).then(ExprOp::OrEmpty, bag).then(ExprOp::Call(call.clone()), result.clone())
}

/// A tuple of this shape, from its columns, which start at `first`.
fn tuple_of(shape: &Shape, first: usize) -> Expr {
    let ty = Type::Tuple(shape.clone());
    let Some(fields) = shape.fields() else { return Expr::column(first, ty) };
    Expr::new(
        ExprOp::Tuple,
        fields.iter().zip(first..).map(|(field, at)| Expr::column(at, field.ty.clone())).collect(),
        ty,
    )
}

/// A relation whose first columns are the key, and where its placeholders' values are.
struct Piece {
    rows: Rows,
    /// By the view's column number.
    values: Vec<(usize, Expr)>,
}

struct Assembler<'a> {
    builder: &'a mut Builder,
    inputs: Vec<Rows>,
    extractor: Extractor,
}

pub fn without_bags(builder: &mut Builder, view: &View) -> Option<RelationId> {
    let first_placeholder = 1 + view.bags + view.flattened.len();
    let mut extractor =
        Extractor { bags: view.bags, first_placeholder, branches: Vec::new(), defaults: Vec::new() };
    let filters: Vec<_> = view
        .filters
        .iter()
        .enumerate()
        .map(|(at, filter)| extractor.extract(filter, at > 0))
        .collect::<Option<_>>()?;
    let is_guarded = !filters.is_empty() || !view.flattened.is_empty() && view.bags > 1;
    let exprs: Vec<_> =
        view.exprs.iter().map(|expr| extractor.extract(expr, is_guarded)).collect::<Option<_>>()?;

    let Op::Group(inputs) = builder.plan[view.group].op.clone() else { return None };
    if view.flattened.len() > 1 && view.flattened.iter().any(Chain::is_ordered) {
        return None;
    }

    let statement = std::mem::replace(&mut builder.origin, builder.plan[view.group].origin.clone());
    // A constant part, such as that of GROUP ALL, tells no rows apart.
    let is_constant = |part: usize| {
        let key = &inputs[0].keys[part];
        matches!(&key.op, ExprOp::Literal(value) if *value != Literal::Null)
            && inputs.iter().all(|input| input.keys[part] == *key)
    };
    let varying = |input: &GroupInput| {
        (0..input.keys.len())
            .filter(|part| !is_constant(*part))
            .map(|part| input.keys[part].clone())
            .collect()
    };
    let rows = inputs.iter().map(|input| Rows::new(builder, input, varying(input))).collect();
    let mut assembler = Assembler { builder, inputs: rows, extractor };
    let Piece { mut rows, values } =
        if view.flattened.is_empty() { assembler.one_row_per_group()? } else { assembler.flattened(view)? };

    let mut key_columns = builder.columns(rows.relation).into_iter();
    let part =
        |part: usize| if is_constant(part) { Some(inputs[0].keys[part].clone()) } else { key_columns.next() };
    let mut parts: Vec<Expr> = (0..inputs[0].keys.len()).map(part).collect::<Option<_>>()?;
    let key = if parts.len() == 1 {
        parts.remove(0)
    } else {
        Expr::new(ExprOp::Tuple, parts, builder.columns(view.group)[0].ty.clone())
    };
    let values: std::collections::HashMap<usize, Expr> = values.into_iter().collect();
    let placed = |expr: &Expr| expr.substituted(&mut |column| values.get(&column).unwrap_or(&key).clone());

    rows.relation = builder.filter(rows.relation, filters.iter().map(placed));
    if !view.flattened.is_empty() && !rows.is_arranged {
        rows = rows.arranged(builder, None);
    }
    if !view.order.is_empty() {
        rows.relation = builder.step(rows.relation, Step::Order(view.order.clone()).mapped(placed));
    }
    builder.origin = statement;
    Some(builder.step(rows.relation, Step::Project(exprs.iter().map(placed).collect())))
}

impl Assembler<'_> {
    fn one_row_per_group(&mut self) -> Option<Piece> {
        let mut whole: Option<Piece> = None;
        for input in 0..self.inputs.len() {
            let mut branches: Vec<_> =
                self.extractor.branches.extract_if(.., |branch| branch.input == input).collect();
            let anchor = match branches.iter().position(Branch::is_complete) {
                Some(complete) => branches.remove(complete),
                None => Branch { input, steps: Vec::new(), in_turn: false, calls: Vec::new() },
            };
            let anchor = self.branch(anchor);
            let summary = branches.into_iter().fold(anchor, |summary, branch| {
                let branch = self.branch(branch);
                self.join(summary, branch, JoinKind::Left, true)
            });
            whole = Some(match whole {
                Some(whole) => self.join(whole, summary, JoinKind::Full, false),
                None => summary,
            });
        }
        whole
    }

    fn flattened(&mut self, view: &View) -> Option<Piece> {
        let mut whole: Option<Piece> = None;
        for (chain, column) in view.flattened.iter().zip(1 + view.bags..) {
            let rows = self.inputs[chain.input].clone().after(self.builder, &chain.steps);
            let piece = Piece { values: vec![(column, tuple_of(&chain.shape, rows.keys))], rows };
            whole = Some(match whole {
                Some(whole) => self.join(whole, piece, JoinKind::Inner, false),
                None => piece,
            });
        }
        std::mem::take(&mut self.extractor.branches).into_iter().try_fold(whole?, |whole, branch| {
            let is_own = view.flattened.iter().any(|chain| chain.input == branch.input);
            let branch = self.branch(branch);
            Some(self.join(whole, branch, JoinKind::Left, is_own))
        })
    }

    fn branch(&mut self, branch: Branch) -> Piece {
        let mut rows = self.inputs[branch.input].clone().after(self.builder, &branch.steps);
        if branch.in_turn && !rows.is_arranged {
            rows = rows.arranged(self.builder, None);
        }
        let (mut calls, mut values) = (Vec::new(), Vec::new());
        for (call, placeholder) in branch.calls {
            values.push((
                self.extractor.first_placeholder + placeholder,
                Expr::column(rows.keys + calls.len(), call.ty.clone()),
            ));
            calls.push(AggregateCall {
                value: rows.lifted(&call.value),
                filter: call.filter.as_ref().map(|filter| rows.lifted(filter)),
                ..call
            });
        }
        let relation = self.builder.add(Op::Aggregate(rows.keyed(self.builder), calls));
        Piece { rows: Rows { relation, order: Vec::new(), ..rows }, values }
    }

    /// Within one input, null keys are one group and must match.
    fn join(&mut self, left: Piece, right: Piece, kind: JoinKind, nulls_match: bool) -> Piece {
        let side = |rows: &Rows| {
            let mut input = rows.keyed(self.builder);
            if nulls_match && rows.keys > 0 {
                let ty = Type::Tuple(Shape::unnamed(input.keys.iter().map(|key| key.ty.clone())));
                input.keys = vec![Expr::new(ExprOp::Tuple, input.keys, ty)];
            }
            input
        };
        let join = Join { left: side(&left.rows), right: side(&right.rows), kind, keeps_order: false };
        let offset = self.builder.columns(left.rows.relation).len();
        let mut relation = self.builder.add(Op::Join(join));
        if kind == JoinKind::Full {
            let mut columns = self.builder.columns(relation);
            (0..left.rows.keys).for_each(|part| {
                columns[part] = coalesce(columns[part].clone(), columns[offset + part].clone())
            });
            relation = self.builder.project(relation, columns);
        }
        let defaulted = |(column, value): (usize, Expr)| {
            let default = column
                .checked_sub(self.extractor.first_placeholder)
                .map(|at| self.extractor.defaults[at].clone());
            (
                column,
                default
                    .filter(|_| value.as_column().is_some())
                    .map_or(value.clone(), |default| coalesce(value, default)),
            )
        };
        let left_values = left
            .values
            .into_iter()
            .map(|value| if kind == JoinKind::Full { defaulted(value) } else { value });
        let right_values = right
            .values
            .into_iter()
            .map(|(column, value)| defaulted((column, value.renumbered(|at| at + offset))));
        Piece {
            values: left_values.chain(right_values).collect(),
            rows: Rows { relation, is_arranged: false, ..left.rows },
        }
    }
}

fn coalesce(value: Expr, otherwise: Expr) -> Expr {
    let ty = value.ty.clone();
    Expr::new(ExprOp::If, vec![value.clone().then(ExprOp::IsNull, Type::Boolean), otherwise, value], ty)
}

/// Where a bag is really built but only its first tuples in some order are ever used, the others never enter it.
pub fn with_short_bags(builder: &mut Builder, view: &View) -> Option<RelationId> {
    /// Whether every use of the bag starts with the same ORDER and LIMIT, which are put in `head`.
    fn is_shortened(expr: &Expr, head: &mut Option<Vec<Step>>) -> bool {
        let Some(chain) = Chain::of(expr, 1) else {
            return expr.args.iter().all(|arg| is_shortened(arg, head));
        };
        let length = match chain.steps[..] {
            [Step::Order(_), Step::Limit(_), ..] => 2,
            [Step::Limit(_), ..] => 1,
            _ => return false,
        };
        *head.get_or_insert_with(|| chain.steps[..length].to_vec()) == chain.steps[..length]
    }
    let mut head = None;
    let is_plain = view.bags == 1 && view.filters.is_empty() && view.flattened.is_empty();
    if !is_plain || !view.exprs.iter().all(|expr| is_shortened(expr, &mut head)) {
        return None;
    }
    let mut group = builder.plan[view.group].clone();
    let (order, count, input) = match (head?.as_slice(), &mut group.op) {
        ([Step::Order(order), Step::Limit(count)], Op::Group(inputs)) => {
            (order.clone(), count.clone(), &mut inputs[0])
        }
        ([Step::Limit(count)], Op::Group(inputs)) => (Vec::new(), count.clone(), &mut inputs[0]),
        _ => return None,
    };
    // A group with no row left would vanish.
    if count.written_number()? < 1 {
        return None;
    }
    input.relation = builder.add(Op::Arrange {
        input: GroupInput::new(input.relation, input.keys.clone()),
        order,
        limit: Some(count),
    });
    let mut relation = builder.copy(group);
    if !view.order.is_empty() {
        relation = builder.step(relation, Step::Order(view.order.clone()));
    }
    Some(builder.step(relation, Step::Project(view.exprs.clone())))
}
