//! Computes only what the outputs use, and takes each [path](super::paths) as early as possible.
//!
//! From the outputs backwards, each relation learns which paths its readers want, and is redrafted to give
//! exactly those as its columns. A LOAD answers with converted fields, and a GROUP with narrower bags.

use std::collections::HashMap;
use std::sync::Arc;

use pigiron_types::{Shape, Type};

use super::builder::{Builder, tuples_of};
use super::paths::{Wanted, root, simplified};
use super::{Rewritten, UsualWidth};
use crate::{
    Expr, ExprOp, GroupInput, Join, JoinKind, Load, LoadColumn, Op, Part, Plan, RelationId, SortKey, Step,
};

/// A relation's replacement.
struct Draft {
    /// What it wants of each input.
    inputs: Vec<Wanted>,
    /// Over those; `None` where the only input serves as it is.
    op: Option<Op>,
    /// The wanted paths, as expressions over the result of `op`.
    result: Vec<Expr>,
}

struct Pruner<'a> {
    plan: &'a Plan,
    usual_width: UsualWidth<'a>,
    assumed_widths: HashMap<RelationId, Option<usize>>,
}

pub fn prune(Rewritten { plan, roots }: &Rewritten, usual_width: UsualWidth) -> Rewritten {
    let count = plan.iter().len();
    let mut pruner = Pruner { plan, usual_width, assumed_widths: HashMap::new() };
    let (mut wanted, mut order_is_seen) = (vec![None::<Wanted>; count], vec![false; count]);
    // Whole columns come first, so that a root or a scalar finds its own in their places.
    let is_read: Vec<bool> = plan.readers(roots).iter().map(|readers| *readers > 0).collect();
    let scalars = plan.iter().filter(|(id, _)| is_read[id.0]).flat_map(|(_, relation)| relation.op.scalars());
    for id in roots.iter().copied().chain(scalars) {
        wanted[id.0].get_or_insert_default().split_all(&plan[id].column_exprs());
        order_is_seen[id.0] = true;
    }

    let mut drafts = Vec::new();
    for (id, relation) in plan.iter().rev() {
        let Some(paths) = wanted[id.0].take() else { continue };
        let draft = pruner.draft(id, &paths.paths, order_is_seen[id.0]);
        let mut selections = Vec::new();
        for (input, paths) in relation.op.inputs().into_iter().zip(&draft.inputs) {
            selections.push(wanted[input.0].get_or_insert_default().split_all(&paths.paths));
            order_is_seen[input.0] |= shows_input_order(&relation.op, order_is_seen[id.0]);
        }
        drafts.push((id, draft, selections));
    }

    let (mut builder, mut new_ids) = (Builder::default(), vec![RelationId(0); count]);
    let mut whole = HashMap::new();
    let mut whole_relation = |builder: &mut Builder, id: RelationId, new_id| {
        *whole.entry(id).or_insert_with(|| builder.project(new_id, plan[id].column_exprs()))
    };
    for (id, Draft { op, result, .. }, selections) in drafts.into_iter().rev() {
        builder.origin = plan[id].origin.clone();
        let selected = |(input, selection): (RelationId, _)| builder.project(new_ids[input.0], selection);
        let mut inputs =
            plan[id].op.inputs().into_iter().zip(selections).map(selected).collect::<Vec<_>>().into_iter();
        let mut next_input = |old| inputs.next().unwrap_or(old);
        let mut top = Op::Step(id, Step::Project(result));
        let below = match op {
            Some(mut op) => {
                op.map_inputs(next_input);
                op.map_scalars(|scalar| whole_relation(&mut builder, scalar, new_ids[scalar.0]));
                builder.add(op)
            }
            None => next_input(id),
        };
        top.map_scalars(|scalar| whole_relation(&mut builder, scalar, new_ids[scalar.0]));
        new_ids[id.0] = builder.project(below, top.exprs().into_iter().cloned().collect());
    }
    let roots = roots.iter().map(|root| whole_relation(&mut builder, *root, new_ids[root.0])).collect();
    Rewritten { plan: builder.plan, roots }
}

fn shows_input_order(op: &Op, own_order_is_seen: bool) -> bool {
    match op {
        Op::Aggregate(_, calls) => calls.iter().any(|call| call.in_turn),
        _ if op.keeps_state() => true,
        Op::Step(_, Step::Distinct) => false,
        Op::Join(join) => join.keeps_order && own_order_is_seen,
        Op::Union(_) | Op::Step(_, Step::Filter(_) | Step::Project(_) | Step::Unnest(_)) => own_order_is_seen,
        _ => true,
    }
}

impl Pruner<'_> {
    fn draft(&mut self, id: RelationId, paths: &[Expr], order_is_seen: bool) -> Draft {
        let plan = self.plan;
        let mut wanted = Wanted::default();
        let (op, result) = match &plan[id].op {
            Op::Load(load) => return self.load(id, load, paths),
            Op::Join(join) => return self.join(join, paths),
            Op::Group(inputs) => return self.group(id, inputs, paths),
            Op::Union(inputs) => {
                let result = wanted.split_all(paths);
                return Draft { inputs: vec![wanted; inputs.len()], op: Some(plan[id].op.clone()), result };
            }
            Op::Step(input, Step::Project(exprs)) => self.project(*input, exprs, paths, &mut wanted),
            Op::Step(input, Step::Distinct) | Op::Stream(input, _) => {
                wanted.split_all(&plan[*input].column_exprs());
                (Some(plan[id].op.clone()), paths.to_vec())
            }
            Op::Step(input, Step::Unnest(column)) => {
                let bag = wanted.place(&plan[*input].column_exprs()[*column]);
                let result = paths.iter().map(|path| {
                    if root(path) == Some(*column) { path.renumbered(|_| bag) } else { wanted.split(path) }
                });
                (Some(Op::Step(*input, Step::Unnest(bag))), result.collect())
            }
            Op::Step(input, step) => {
                let result = wanted.split_all(paths);
                (Some(Op::Step(*input, step.mapped(|expr| wanted.split(expr)))), result)
            }
            Op::Rank { input, keys, dense } => {
                let mut of_input =
                    |path: &Expr| wanted.split(&path.renumbered(|at| at - 1)).renumbered(|at| at + 1);
                let result = paths
                    .iter()
                    .map(|path| if root(path) == Some(0) { path.clone() } else { of_input(path) })
                    .collect();
                (
                    Some(Op::Rank { input: *input, keys: split_order(keys, &mut wanted), dense: *dense }),
                    result,
                )
            }
            Op::Arrange { input, order, limit } => {
                let result = wanted.split_all(&through(paths, &input.carried_exprs(plan)));
                let is_needed = limit.is_some() || order_is_seen;
                let op = is_needed.then(|| Op::Arrange {
                    input: keyed(input, &mut wanted),
                    order: split_order(order, &mut wanted),
                    limit: limit.clone(),
                });
                (op, result)
            }
            Op::Aggregate(input, calls) => {
                let keys = input.keys.len();
                let mut used: Vec<usize> = (0..keys).chain(paths.iter().filter_map(root)).collect();
                used.sort_unstable();
                used.dedup();
                let calls = used[keys..].iter().map(|at| calls[at - keys].clone()).collect();
                let mut op = Op::Aggregate(input.clone(), calls);
                op.exprs_mut().into_iter().for_each(|expr| *expr = wanted.split(expr));
                (
                    Some(op),
                    paths
                        .iter()
                        .map(|path| path.renumbered(|at| used.partition_point(|used| *used < at)))
                        .collect(),
                )
            }
        };
        Draft { inputs: vec![wanted], op, result }
    }

    /// A path into a computed column is taken in the same projection, which computes equal parts once.
    /// Only a volatile column must first be a column of its own.
    fn project(
        &mut self,
        input: RelationId,
        exprs: &[Expr],
        paths: &[Expr],
        wanted: &mut Wanted,
    ) -> (Option<Op>, Vec<Expr>) {
        let (mut computed, mut result, mut volatile_places) = (Vec::new(), Vec::new(), HashMap::new());
        for (path, column) in paths.iter().filter_map(|path| Some((path, root(path)?))) {
            if exprs[column].is_volatile() {
                let place = *volatile_places.entry(column).or_insert_with(|| {
                    computed.push(wanted.split(&exprs[column]));
                    computed.len() - 1
                });
                result.push(path.renumbered(|_| place));
                continue;
            }
            let expr = simplified(&path.substituted(&mut |at| exprs[at].clone()), &mut |tuple| {
                self.width(input, tuple)
            });
            result.push(Expr::column(computed.len(), path.ty.clone()));
            computed.push(wanted.split(&expr));
        }
        if volatile_places.is_empty() {
            return (None, computed);
        }
        (Some(Op::Step(input, Step::Project(computed))), result)
    }

    fn load(&self, id: RelationId, load: &Load, paths: &[Expr]) -> Draft {
        fn read(path: &Expr, load: &Load) -> Option<LoadColumn> {
            let inner = || read(path.args.first()?, load);
            match &path.op {
                ExprOp::Column(at) => Some(load.columns[*at].clone()),
                ExprOp::Member(field) => inner().filter(|row| row.part == Part::Row).map(|_| LoadColumn {
                    part: Part::Field(*field),
                    ty: path.ty.clone(),
                    name: None,
                    is_only_counted: false,
                    only_keys: None,
                }),
                ExprOp::Cast(name) => inner().map(|field| LoadColumn {
                    ty: path.ty.clone(),
                    name: name.clone().or(field.name),
                    ..field
                }),
                _ => None,
            }
        }
        fn answer(path: &Expr, load: &Load, fields: &mut Wanted) -> Expr {
            if read(path, load).is_some() {
                Expr::column(fields.place(path), path.ty.clone())
            } else {
                path.with_args(|arg| answer(arg, load, fields))
            }
        }
        let mut fields = Wanted::default();
        let result: Vec<_> = paths.iter().map(|path| answer(path, load, &mut fields)).collect();
        let mut columns: Vec<_> = fields.paths.iter().filter_map(|path| read(path, load)).collect();
        for (at, column) in
            columns.iter_mut().enumerate().filter(|(_, column)| matches!(column.ty, Type::Map(_)))
        {
            column.only_keys = result.iter().filter(|path| root(path) == Some(at)).map(first_key).collect();
        }
        let assumed_width = load.assumed_width.or(self.assumed_widths.get(&id).copied().flatten());
        Draft {
            inputs: Vec::new(),
            op: Some(Op::Load(Load { kept: columns.len(), columns, assumed_width, ..load.clone() })),
            result,
        }
    }

    fn join(&self, join: &Join, paths: &[Expr]) -> Draft {
        let (left, right) = (join.left.carried_exprs(self.plan), join.right.carried_exprs(self.plan));
        let (mut wanted, both) = ([Wanted::default(), Wanted::default()], [&left[..], &right].concat());
        let side = |path: &Expr| usize::from(root(path).is_some_and(|column| column >= left.len()));
        let places: Vec<usize> = paths
            .iter()
            .zip(through(paths, &both))
            .map(|(path, moved)| wanted[side(path)].place(&moved))
            .collect();
        let offsets = [0, wanted[0].paths.len()];
        let result = paths
            .iter()
            .zip(places)
            .map(|(path, place)| Expr::column(offsets[side(path)] + place, path.ty.clone()))
            .collect();
        let op = Op::Join(Join {
            left: keyed(&join.left, &mut wanted[0]),
            right: keyed(&join.right, &mut wanted[1]),
            ..*join
        });
        Draft { inputs: wanted.into(), op: Some(op), result }
    }

    /// Where a bag is only ever projected, it holds just the projected paths.
    fn group(&self, id: RelationId, inputs: &[GroupInput], paths: &[Expr]) -> Draft {
        let bag_types = self.plan[id].shape.columns();
        let (mut wanted_of_inputs, mut narrowed, mut result) = (Vec::new(), Vec::new(), paths.to_vec());
        for (input, bag) in inputs.iter().zip(1..) {
            let (mut wanted, members) = (Wanted::default(), input.carried_exprs(self.plan));
            let mut uses: Vec<&mut Expr> =
                result.iter_mut().filter(|path| root(path) == Some(bag)).map(innermost).collect();
            if members.is_empty() || uses.is_empty() || uses.iter().any(|path| path.as_column().is_some()) {
                wanted.split_all(&members);
            }
            for path in &mut uses {
                if let ExprOp::Nested(step) = &mut path.op {
                    **step =
                        step.mapped(|expr| wanted.split(&expr.substituted(&mut |at| members[at].clone())));
                }
            }
            // The new bag is always a bag of known columns, one of which may be a ragged row.
            let held =
                Expr::column(bag, Type::bag(Shape::unnamed(wanted.paths.iter().map(|path| path.ty.clone()))));
            let whole_type = &bag_types[bag].ty;
            let all = tuples_of(whole_type)
                .columns()
                .iter()
                .enumerate()
                .map(|(at, field)| Expr::column(at, field.ty.clone()))
                .collect();
            let whole = if held.ty.same_layout(whole_type) {
                held.clone()
            } else {
                held.clone().then(ExprOp::Nested(Box::new(Step::Project(all))), whole_type.clone())
            };
            for path in uses {
                match path.args.first_mut() {
                    Some(argument) => *argument = held.clone(),
                    None => *path = whole.clone(),
                }
            }
            narrowed.push(keyed(input, &mut wanted));
            wanted_of_inputs.push(wanted);
        }
        Draft { inputs: wanted_of_inputs, op: Some(Op::Group(narrowed)), result }
    }

    /// The width of a ragged tuple over `relation`, if the rows of its files are as wide as they begin.
    /// Positions in a join of schema-less inputs depend on it. The scans are told to check.
    fn width(&mut self, relation: RelationId, tuple: &Expr) -> Option<usize> {
        let plan = self.plan;
        let column = match (&tuple.op, &tuple.args[..]) {
            (ExprOp::Column(column), _) => *column,
            (ExprOp::Tuple, members) => return Some(members.len()),
            (ExprOp::Cast(_), [inner]) if matches!(inner.ty, Type::Tuple(_)) => {
                return self.width(relation, inner);
            }
            (ExprOp::Concat, parts) => return parts.iter().map(|part| self.width(relation, part)).sum(),
            _ => return None,
        };
        match &plan[relation].op {
            Op::Load(load) if load.columns[column].part == Part::Row => {
                *self.assumed_widths.entry(relation).or_insert_with(|| (self.usual_width)(load))
            }
            Op::Step(input, Step::Project(exprs)) => self.width(*input, &exprs[column]),
            Op::Step(_, Step::Unnest(_)) => None,
            Op::Step(input, _) => self.width(*input, tuple),
            Op::Join(join) => {
                let left = join.left.carried_exprs(plan);
                match (left.get(column), join.kind) {
                    (Some(tuple), JoinKind::Inner | JoinKind::Left) => self.width(join.left.relation, tuple),
                    (None, JoinKind::Inner | JoinKind::Right) => {
                        self.width(join.right.relation, &join.right.carried_exprs(plan)[column - left.len()])
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

/// The part of a path that is applied to the column itself, or the column if there is none.
fn innermost(path: &mut Expr) -> &mut Expr {
    if path.args.first().is_none_or(|argument| argument.as_column().is_some()) {
        path
    } else {
        innermost(&mut path.args[0])
    }
}

/// The key that a path looks up in its column, if it starts with that.
fn first_key(path: &Expr) -> Option<Arc<str>> {
    match (&path.op, path.args.first()?) {
        (ExprOp::Lookup(key), map) if map.as_column().is_some() => Some(key.clone()),
        (_, inner) => first_key(inner),
    }
}

/// Paths into columns that are themselves columns of an input.
fn through(paths: &[Expr], columns: &[Expr]) -> Vec<Expr> {
    paths.iter().map(|path| path.substituted(&mut |at| columns[at].clone())).collect()
}

/// All that is wanted so far is carried; the keys come after it.
fn keyed(input: &GroupInput, wanted: &mut Wanted) -> GroupInput {
    let carried = Some((0..wanted.paths.len()).collect());
    GroupInput { relation: input.relation, keys: wanted.split_all(&input.keys), carried }
}

fn split_order(keys: &[SortKey], wanted: &mut Wanted) -> Vec<SortKey> {
    keys.iter().map(|key| SortKey { expr: wanted.split(&key.expr), descending: key.descending }).collect()
}
