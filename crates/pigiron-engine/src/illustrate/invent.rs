//! Makes up rows for the cases that no real row shows: one that passes a filter, say, or finds a partner.
//!
//! A made-up row is a copy of an example with a few fields changed, to values that the condition or the other side's
//! key suggests. It enters as early in the script as those fields can be traced, so that it flows through the steps
//! between. Suggestions may be wrong, because each is tried before it is kept.

use pigiron_plan::{Expr, ExprOp, GroupInput, Op, Plan, RelationId, Step};
use pigiron_types::{Literal, Type};
use pigiron_values::{Value, build, literal};

use super::cases::{Case, Outcome, possible, sides};
use super::trial::{Examples, Trials, values};
use crate::batch::Batch;
use crate::error::Result;
use crate::eval::Program;

const MOST_SUGGESTIONS: usize = 24;
const MOST_TEMPLATES: usize = 3;

/// New values for fields of one row.
type Changes = Vec<(Path, Value)>;

/// A column, or in a row without a schema a member of it.
#[derive(Clone, Copy)]
struct Path {
    column: usize,
    member: Option<usize>,
}

pub fn complete(trials: &Trials, mut examples: Examples) -> Result<Examples> {
    let mut outcome = trials.run(&examples)?;
    for (id, relation) in trials.plan.iter() {
        for case in possible(&relation.op) {
            if outcome.cases.contains(&(id, case)) {
                continue;
            }
            for row in candidates(trials, id, case, &outcome) {
                let mut more = examples.clone();
                more.made_up.push(row);
                let is_better =
                    |new: &Outcome| new.cases.contains(&(id, case)) && new.cases.is_superset(&outcome.cases);
                if let Some(better) = trials.attempt(&more)?.filter(is_better) {
                    (examples, outcome) = (more, better);
                    break;
                }
            }
        }
    }
    Ok(examples)
}

/// Rows to try, each with the relation that it would join, the earliest relations first.
fn candidates(trials: &Trials, id: RelationId, case: Case, outcome: &Outcome) -> Vec<(RelationId, Batch)> {
    let plan = trials.plan;
    let keys_of = |side: &GroupInput| {
        let keys = Program::new(&side.keys, &plan[id].origin, trials.job);
        keys.and_then(|keys| keys.evaluate(&outcome.rows[side.relation.0]))
            .map(|keys| values(&keys))
            .unwrap_or_default()
    };
    let with_key = |side: &GroupInput, key: Vec<Value>| {
        let changes = side.keys.iter().zip(key).filter_map(|(part, value)| Some((path(part)?, value)));
        (side.relation, changes.collect::<Changes>())
    };
    let suggestions: Vec<(RelationId, Changes)> = match (&plan[id].op, sides(&plan[id].op), case) {
        (Op::Step(input, Step::Filter(condition)), ..) => {
            satisfying(condition, case == Case::Row).into_iter().map(|changes| (*input, changes)).collect()
        }
        (_, Some(sides), Case::Matched) => {
            let partners =
                |own: usize| keys_of(sides[1 - own]).into_iter().map(move |key| with_key(sides[own], key));
            partners(1).chain(partners(0)).collect()
        }
        (_, Some(sides), Case::Unmatched(own)) => {
            let strangers = keys_of(sides[own]).into_iter().flat_map(|key| {
                (0..3).map(move |nth| key.iter().map(|part| neighbours(part).swap_remove(nth)).collect())
            });
            strangers.map(|key| with_key(sides[own], key)).collect()
        }
        _ => Vec::new(),
    };
    let rows = |(relation, changes): (RelationId, Changes)| {
        let ways = traced(plan, relation, changes).into_iter().rev();
        ways.flat_map(|(relation, changes)| {
            let mut templates = values(&outcome.rows[relation.0]);
            templates.truncate(MOST_TEMPLATES);
            let types: Vec<_> = plan[relation].shape.columns().iter().map(|field| field.ty.clone()).collect();
            templates.push(vec![Value::Null; types.len()]);
            templates.into_iter().filter_map(move |row| Some((relation, changed(row, &changes, &types)?)))
        })
    };
    suggestions
        .into_iter()
        .filter(|(_, changes)| !changes.is_empty())
        .take(MOST_SUGGESTIONS)
        .flat_map(rows)
        .collect()
}

fn changed(mut row: Vec<Value>, changes: &Changes, types: &[Type]) -> Option<Batch> {
    for (Path { column, member }, value) in changes {
        let Some(member) = member else {
            row[*column] = value.clone();
            continue;
        };
        let mut members =
            if let Value::Tuple(members) = &row[*column] { members.clone() } else { Vec::new() };
        members.resize(members.len().max(member + 1), Value::Null);
        members[*member] = value.clone();
        row[*column] = Value::Tuple(members);
    }
    let columns = types.iter().zip(row).map(|(ty, value)| build(ty, [value]).ok());
    Some(Batch::new(columns.collect::<Option<_>>()?, 1))
}

/// The same changes at a relation, and at each earlier one that has all their fields.
fn traced(plan: &Plan, mut relation: RelationId, mut changes: Changes) -> Vec<(RelationId, Changes)> {
    let mut ways = Vec::new();
    loop {
        ways.push((relation, changes.clone()));
        let moved = |place: &dyn Fn(Path) -> Option<Path>| {
            changes
                .iter()
                .map(|(path, value)| Some((place(*path)?, value.clone())))
                .collect::<Option<Changes>>()
        };
        let shifted = |by: usize| moved(&|path| Some(Path { column: path.column.checked_sub(by)?, ..path }));
        let earlier = match &plan[relation].op {
            Op::Step(input, _)
                if matches!(plan[*input].op, Op::Load(_)) && plan[*input].origin == plan[relation].origin =>
            {
                None
            }
            Op::Step(input, Step::Project(exprs)) => {
                let source =
                    |at: Path| path(&exprs[at.column]).filter(|from| from.member.and(at.member).is_none());
                moved(&|at| source(at).map(|from| Path { member: from.member.or(at.member), ..from }))
                    .zip(Some(*input))
            }
            Op::Step(_, Step::Unnest(_)) => None,
            Op::Step(input, _) => shifted(0).zip(Some(*input)),
            Op::Union(inputs) => shifted(0).zip(inputs.first().copied()),
            Op::Rank { input, .. } => shifted(1).zip(Some(*input)),
            Op::Join(join) => match plan[join.left.relation].shape.columns().len() {
                width if changes.iter().all(|(path, _)| path.column < width) => {
                    shifted(0).zip(Some(join.left.relation))
                }
                width => shifted(width).zip(Some(join.right.relation)),
            },
            _ => None,
        };
        let Some(earlier) = earlier else { return ways };
        (changes, relation) = earlier;
    }
}

/// The field that an expression is, apart from casts.
fn path(expr: &Expr) -> Option<Path> {
    match expr.op {
        ExprOp::Column(column) => Some(Path { column, member: None }),
        ExprOp::Cast(_) => path(&expr.args[0]),
        ExprOp::Member(member) => path(&expr.args[0])
            .filter(|tuple| tuple.member.is_none())
            .map(|tuple| Path { member: Some(member), ..tuple }),
        _ => None,
    }
}

/// Changes that may give a condition this truth.
fn satisfying(condition: &Expr, truth: bool) -> Vec<Changes> {
    let parts = || condition.args.iter().map(|part| satisfying(part, truth));
    let set = |field: Option<Path>, values: Vec<Value>| {
        field
            .into_iter()
            .flat_map(|field| values.iter().map(move |value| vec![(field, value.clone())]))
            .collect()
    };
    match (&condition.op, truth) {
        (ExprOp::Not, _) => satisfying(&condition.args[0], !truth),
        (ExprOp::And, false) | (ExprOp::Or, true) => parts().flatten().collect(),
        (ExprOp::And | ExprOp::Or, _) => {
            parts().filter(|part| !part.is_empty()).fold(vec![Vec::new()], |all, part| {
                let combined = part
                    .iter()
                    .flat_map(|more| all.iter().map(move |some| [some.clone(), more.clone()].concat()));
                combined.take(MOST_SUGGESTIONS).collect()
            })
        }
        (ExprOp::IsNull, true) => set(path(&condition.args[0]), vec![Value::Null]),
        (ExprOp::IsNull, false) => set(path(&condition.args[0]), vec![Value::Int(1)]),
        (ExprOp::Column(_), _) => set(path(condition), vec![truth.into()]),
        _ => {
            let (mut fields, mut constants) = (Vec::new(), Vec::new());
            leaves(condition, &mut fields, &mut constants);
            let near = |constant: &Value| match (&condition.op, constant) {
                (ExprOp::Matches, Value::Text(pattern)) if truth => vec![text_like(pattern).into()],
                (ExprOp::Compare(comparison), _) => {
                    let around = [vec![constant.clone()], neighbours(constant)].concat();
                    let is_mirrored = condition.args[0].is_constant();
                    let comparison = if is_mirrored { comparison.mirrored() } else { *comparison };
                    let holds =
                        |value: &Value| !value.is_null() && comparison.holds(value.cmp(constant)) == truth;
                    around.into_iter().filter(holds).collect()
                }
                _ => [vec![constant.clone()], neighbours(constant)].concat(),
            };
            let blunt = [Value::Int(0), Value::Int(i32::MAX), Value::Null];
            let values: Vec<_> = constants
                .iter()
                .flat_map(near)
                .chain(blunt.into_iter().filter(|_| constants.is_empty()))
                .collect();
            fields.into_iter().flat_map(|field| set(Some(field), values.clone())).collect()
        }
    }
}

fn leaves(expr: &Expr, fields: &mut Vec<Path>, constants: &mut Vec<Value>) {
    match (&expr.op, path(expr)) {
        (_, Some(field)) => fields.push(field),
        (ExprOp::Literal(value), _) if *value != Literal::Null => {
            constants.push(Value::at(&literal(value, &expr.ty), 0))
        }
        _ => expr.args.iter().for_each(|arg| leaves(arg, fields, constants)),
    }
}

/// A greater value, a lesser one, and null.
fn neighbours(value: &Value) -> Vec<Value> {
    let [greater, lesser] = match value {
        Value::Boolean(_) => [true, false].map(Value::Boolean),
        Value::Int(number) => [1, -1].map(|step| Value::Int(number.saturating_add(step))),
        Value::Long(number) => [1, -1].map(|step| Value::Long(number.saturating_add(step))),
        Value::Float(number) => [1.0, -1.0].map(|step| Value::Float(number + step)),
        Value::Double(number) => [1.0, -1.0].map(|step| Value::Double(number + step)),
        Value::Null => [1, 0].map(Value::Int),
        other => {
            let text = other.to_string();
            [format!("{text}0"), text[..text.floor_char_boundary(text.len().saturating_sub(1))].to_owned()]
                .map(Value::Text)
        }
    };
    vec![greater, lesser, Value::Null]
}

/// A text that a simple pattern, such as `.*error \d+.*`, matches.
fn text_like(pattern: &str) -> String {
    let (mut text, mut rest) = (String::new(), pattern.chars().peekable());
    while let Some(next) = rest.next() {
        let letter = match next {
            '\\' => rest.next().map(|escaped| match escaped {
                'd' => '1',
                'w' | 'S' => 'a',
                's' => ' ',
                other => other,
            }),
            '[' => rest.by_ref().take_while(|next| *next != ']').collect::<String>().chars().next(),
            '.' => Some('a'),
            '|' => rest.by_ref().find(|next| *next == ')').and(None),
            '(' | ')' | '^' | '$' | '+' | '?' | '*' => None,
            other => Some(other),
        };
        let times = match rest.next_if(|next| "*?{".contains(*next)) {
            Some('{') => {
                let bounds: String = rest.by_ref().take_while(|next| *next != '}').collect();
                bounds.split(',').next().and_then(|least| least.parse::<u8>().ok()).unwrap_or(1)
            }
            optional => u8::from(optional.is_none()),
        };
        text.extend(letter.into_iter().cycle().take(times.into()));
    }
    text
}
