//! GROUP, COGROUP, JOIN and CROSS. The keys of all inputs are cast to common types, part by part;
//! the rows keep their own. A USING hint is checked as Pig checks it, and never changes the rows.

use std::collections::HashSet;
use std::sync::Arc;

use pigiron_syntax::ast::{self, Keyed, Name, Outer};
use pigiron_syntax::{Diagnostic, Span};
use pigiron_types::{Field, Shape, Type};

use super::builder::{Builder, Problem, Result, Site, check_shape};
use super::coercion::{compared, described};
use super::expression::{junction, not};
use super::names::Scope;
use super::value::{Value, concatenate, text};
use crate::{ExprOp, GroupInput, Join, JoinKind, Op, RelationId, Step};

const GROUP_STRATEGIES: [&str; 3] = ["regular", "collected", "merge"];
const JOIN_STRATEGIES: [&str; 8] =
    ["hash", "default", "replicated", "repl", "skewed", "merge", "merge-sparse", "bloom"];

struct Input {
    id: RelationId,
    /// Names its bag, or prefixes its fields.
    alias: Arc<str>,
    row: Shape,
    keys: Vec<Value>,
}

impl Input {
    fn group_input(&self) -> GroupInput {
        GroupInput::new(self.id, self.keys.iter().map(|key| key.expr.clone()).collect())
    }
}

impl Builder<'_> {
    pub fn group(&mut self, site: &Site, keyed: &[Keyed], strategy: Option<&Name>) -> Result<RelationId> {
        known_strategy(strategy, "GROUP", &GROUP_STRATEGIES)?;
        let inputs = self.keyed_inputs(keyed, "COGROUP")?;
        let bags = inputs.iter().map(|input| Field::new(&input.alias, Type::bag(input.row.clone())));
        let shape = Shape::of(std::iter::once(key_field(&inputs[0].keys)).chain(bags));
        check_shape(&shape, site.span)?;
        let id = self.add(site, Op::Group(inputs.iter().map(Input::group_input).collect()), shape.clone());

        let mut required = Vec::new();
        for position in (1..=keyed.len()).filter(|position| keyed[position - 1].inner) {
            required.push(not(self.builtin("IsEmpty", vec![Value::of_row(&shape, position)], site.span)?));
        }
        let filter = (!required.is_empty()).then(|| (Step::Filter(junction(ExprOp::And, required)), shape));
        Ok(self.steps(site, id, filter))
    }

    pub fn join(
        &mut self,
        site: &Site,
        keyed: &[Keyed],
        outer: Option<Outer>,
        strategy: Option<&Name>,
    ) -> Result<RelationId> {
        let name = known_strategy(strategy, "JOIN", &JOIN_STRATEGIES)?;
        let refusal = match (name, outer, keyed.len()) {
            (_, Some(_), 3..) => Some("an outer JOIN takes two inputs; join them two at a time"),
            ("skewed" | "merge-sparse", _, 3..) => Some("this kind of JOIN takes two inputs"),
            ("replicated" | "repl", Some(Outer::Right | Outer::Full), _) => {
                Some("a replicated JOIN can be inner or LEFT, but not RIGHT or FULL")
            }
            ("bloom", Some(Outer::Full), _) => Some("a bloom JOIN cannot be FULL"),
            _ => None,
        };
        if let Some(message) = refusal {
            return Err(Diagnostic::new(site.span, message).into());
        }
        let inputs = self.keyed_inputs(keyed, "JOIN")?;
        let (kind, padded): (_, &[usize]) = match outer {
            None => (JoinKind::Inner, &[]),
            Some(Outer::Left) => (JoinKind::Left, &[1]),
            Some(Outer::Right) => (JoinKind::Right, &[0]),
            Some(Outer::Full) => (JoinKind::Full, &[0, 1]),
        };
        if let Some(&side) = padded.iter().find(|side| inputs[**side].row.fields().is_none()) {
            let message =
                format!("an outer JOIN pads `{}` with nulls, so it needs a schema", inputs[side].alias);
            return Err(
                Problem::mismatch(keyed[side].input.span, message).with_help("name its fields with AS")
            );
        }
        self.join_all(site, &inputs, kind, matches!(name, "replicated" | "repl" | "merge" | "merge-sparse"))
    }

    pub fn cross(&mut self, site: &Site, relations: &[ast::Relation]) -> Result<RelationId> {
        let inputs = self.distinct_inputs(relations.iter(), "CROSS")?;
        self.join_all(site, &inputs, JoinKind::Inner, false)
    }

    /// A left-deep tree. The first input's columns stay in front, so its keys serve at every level.
    fn join_all(
        &mut self,
        site: &Site,
        inputs: &[Input],
        kind: JoinKind,
        keeps_order: bool,
    ) -> Result<RelationId> {
        let mut id = inputs[0].id;
        let mut columns = Vec::new();
        for (index, input) in inputs.iter().enumerate() {
            let added = Value::all_of(&input.row, columns.len());
            self.grow(columns.len() + added.len(), site.span)?;
            columns.extend(added.into_iter().map(|column| column.prefixed(&input.alias)));
            if index == 0 {
                continue;
            }
            let left = GroupInput { relation: id, ..inputs[0].group_input() };
            let op = Op::Join(Join { left, right: input.group_input(), kind, keeps_order });
            id = match index + 1 == inputs.len() {
                true => self.add_rows(site, op, std::mem::take(&mut columns)),
                false => self.add(site, op, Shape::of(columns.iter().map(Value::field))),
            };
        }
        Ok(id)
    }

    fn distinct_inputs<'r>(
        &mut self,
        relations: impl Iterator<Item = &'r ast::Relation>,
        operator: &str,
    ) -> Result<Vec<Input>> {
        let mut inputs = Vec::new();
        let mut taken = HashSet::new();
        for relation in relations {
            let table = self.input(relation)?;
            // After `copy = a` both are called `a`; side by side they need their own names.
            let mut names =
                [Some(table.alias.clone()), self.planner.alias_of(relation)?].into_iter().flatten();
            let alias = names.find(|name| taken.insert(name.clone())).ok_or_else(|| {
                Diagnostic::new(relation.span, format!("`{}` is given to {operator} twice", table.alias))
                    .with_help(format!("make a copy first: `other = FOREACH {} GENERATE *;`", table.alias))
            })?;
            inputs.push(Input { id: table.id, alias, row: self.shape(table.id), keys: Vec::new() });
        }
        Ok(inputs)
    }

    fn keyed_inputs(&mut self, keyed: &[Keyed], operator: &str) -> Result<Vec<Input>> {
        let mut inputs = self.distinct_inputs(keyed.iter().map(|keyed| &keyed.input), operator)?;
        let mut types: Vec<Type> = Vec::new();
        for (input, keyed) in inputs.iter_mut().zip(keyed) {
            input.keys = match self.values(&keyed.keys, Scope::of(&input.row, &input.alias))? {
                keys if keys.is_empty() => vec![text("all").into()],
                keys if keys.iter().any(|key| key.spread) => vec![concatenate(keys).0.into()],
                keys => keys,
            };
            types = match types.is_empty() {
                true => input.keys.iter().map(|key| key.ty().clone()).collect(),
                false => common_types(&types, &input.keys, operator, keyed.span)?,
            };
        }
        for input in &mut inputs {
            input.keys = input.keys.drain(..).zip(&types).map(|(key, ty)| key.cast(ty.clone())).collect();
        }
        Ok(inputs)
    }
}

/// The field `group`: a key of one part is that part, and any other a tuple.
pub(super) fn key_field(parts: &[Value]) -> Field {
    match parts {
        [part] => Field::new("group", part.ty().clone()),
        _ => Field::new("group", Type::Tuple(Shape::of(parts.iter().map(Value::field)))),
    }
}

fn common_types(earlier: &[Type], keys: &[Value], operator: &str, span: Span) -> Result<Vec<Type>> {
    if earlier.len() != keys.len() {
        let (these, those) = (keys.len(), earlier.len());
        let message =
            format!("the inputs of {operator} need as many keys each, but have {those} and {these}");
        return Err(Problem::mismatch(span, message));
    }
    let common = |(ty, key): (&Type, &Value)| {
        compared(ty, key.ty()).ok_or_else(|| {
            let (a, b) = (described(ty), described(key.ty()));
            Problem::mismatch(span, format!("{operator} cannot match {a} with {b}"))
                .with_help("cast one of the keys")
        })
    };
    earlier.iter().zip(keys).map(common).collect()
}

/// The first of `known` if none is named.
fn known_strategy(strategy: Option<&Name>, operator: &str, known: &[&'static str]) -> Result<&'static str> {
    let Some(name) = strategy else { return Ok(known[0]) };
    let found = known.iter().find(|known| known.eq_ignore_ascii_case(&name.text)).ok_or_else(|| {
        Diagnostic::new(name.span, format!("`{name}` is not a strategy of {operator}"))
            .with_help(format!("the strategies are {}", known.join(", ")))
            .suggesting(&name.text, known.iter().copied())
    })?;
    Ok(found)
}
