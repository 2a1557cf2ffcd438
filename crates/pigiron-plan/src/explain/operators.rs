//! Each operator and expression in words.

use pigiron_types::Field;

use crate::{Expr, ExprOp, GroupInput, JoinKind, Load, Op, Origin, Part, Plan, RelationId, SortKey, Step};

pub fn label(id: RelationId) -> String {
    format!("#{}", id.0 + 1)
}

pub fn describe(plan: &Plan, op: &Op, place: &dyn Fn(&Origin) -> String) -> Vec<String> {
    let fields = |id: RelationId| plan[id].shape.columns();
    let by = |input: &GroupInput| match &input.keys[..] {
        [] => label(input.relation),
        keys => format!("{} BY {}", label(input.relation), list(keys, &fields(input.relation))),
    };
    let carries = |input: &GroupInput| {
        format!(
            "carries ({}) of {}",
            list(&input.carried_exprs(plan), &fields(input.relation)),
            label(input.relation)
        )
    };
    match op {
        Op::Load(load) => describe_load(load, place),
        Op::Step(input, step) => vec![describe_step(step, &label(*input), &fields(*input))],
        Op::Group(inputs) => [format!("GROUP {} into bags", joined(inputs.iter().map(by)))]
            .into_iter()
            .chain(inputs.iter().map(carries))
            .collect(),
        Op::Aggregate(input, calls) => {
            let fields = fields(input.relation);
            let calls = calls.iter().map(|call| {
                let filter = call
                    .filter
                    .as_ref()
                    .map_or(String::new(), |filter| format!(" where {}", show(filter, &fields)));
                format!("{}({}){filter}", short_name(&call.function.name), show(&call.value, &fields))
            });
            [format!("AGGREGATE {} without bags", by(input))].into_iter().chain(calls).collect()
        }
        Op::Arrange { input, order, limit } => {
            let order = (!order.is_empty())
                .then(|| format!("in the order {}", sort_keys(order, &fields(input.relation))));
            let limit = limit.as_ref().map(|count| format!("keeps the first {} of each", show(count, &[])));
            [format!("ARRANGE {} without bags", by(input)), carries(input)]
                .into_iter()
                .chain(order)
                .chain(limit)
                .collect()
        }
        Op::Join(join) => {
            let kind = match join.kind {
                JoinKind::Inner if join.left.keys.is_empty() => "CROSS",
                JoinKind::Inner => "JOIN",
                JoinKind::Left => "LEFT JOIN",
                JoinKind::Right => "RIGHT JOIN",
                JoinKind::Full => "FULL JOIN",
            };
            vec![
                format!("{kind} {}, {}", by(&join.left), by(&join.right)),
                carries(&join.left),
                carries(&join.right),
            ]
        }
        Op::Stream(input, command) => vec![format!("STREAM {} THROUGH `{}`", label(*input), command.text)],
        Op::Union(inputs) => vec![format!("UNION {}", joined(inputs.iter().map(|input| label(*input))))],
        Op::Rank { input, keys, .. } if keys.is_empty() => vec![format!("RANK {}", label(*input))],
        Op::Rank { input, keys, dense } => {
            vec![format!(
                "RANK {} BY {}{}",
                label(*input),
                sort_keys(keys, &fields(*input)),
                if *dense { " DENSE" } else { "" }
            )]
        }
    }
}

fn describe_load(load: &Load, place: &dyn Fn(&Origin) -> String) -> Vec<String> {
    let name = |column: &crate::LoadColumn| match (&column.name, column.part) {
        (Some(name), _) => name.to_string(),
        (None, Part::Field(field)) => format!("${field}"),
        (None, Part::Row) => "*".to_owned(),
    };
    let fields: Vec<Field> =
        load.columns.iter().map(|column| Field::new(&name(column), column.ty.clone())).collect();
    let reads =
        if fields.is_empty() { "no field".to_owned() } else { joined(fields.iter().map(Field::to_string)) };
    let filters = load.filters.iter().map(|(condition, origin)| {
        format!("keeps rows where {} (from {}, {})", show(condition, &fields), origin.alias, place(origin))
    });
    let width = load
        .assumed_width
        .map(|width| format!("expects {width} fields in each row, and starts again if one differs"));
    [format!("LOAD '{}' USING {}", load.location, load.loader), format!("reads {reads}")]
        .into_iter()
        .chain(filters)
        .chain(width)
        .collect()
}

fn describe_step(step: &Step, input: &str, fields: &[Field]) -> String {
    match step {
        Step::Filter(condition) => format!("FILTER {input} BY {}", show(condition, fields)),
        Step::Project(exprs) => format!("FOREACH {input} GENERATE {}", list(exprs, fields)),
        Step::Unnest(column) => format!("FLATTEN {} of {input}", column_name(*column, fields)),
        Step::Order(keys) => format!("ORDER {input} BY {}", sort_keys(keys, fields)),
        Step::Distinct => format!("DISTINCT {input}"),
        Step::Limit(count) => format!("LIMIT {input} {}", show(count, &[])),
    }
}

fn show(expr: &Expr, fields: &[Field]) -> String {
    let arg = |at: usize| operand(&expr.args[at], fields);
    let between = |word: &str| {
        expr.args.iter().map(|arg| operand(arg, fields)).collect::<Vec<_>>().join(&format!(" {word} "))
    };
    let called = |name: &str| format!("{name}({})", list(&expr.args, fields));
    match &expr.op {
        ExprOp::Column(column) => column_name(*column, fields),
        ExprOp::Literal(value) => value.to_string(),
        ExprOp::Scalar(relation) => format!("scalar {}", label(*relation)),
        ExprOp::Cast(_) => format!("({}){}", expr.ty.keyword(), arg(0)),
        ExprOp::Arithmetic(op) => between(op.symbol()),
        ExprOp::Compare(op) => between(op.symbol()),
        ExprOp::Negate => format!("-{}", arg(0)),
        ExprOp::Matches => between("MATCHES"),
        ExprOp::And => between("AND"),
        ExprOp::Or => between("OR"),
        ExprOp::Not => format!("NOT {}", arg(0)),
        ExprOp::IsNull => format!("{} IS NULL", arg(0)),
        ExprOp::If => {
            let arms = expr.args.chunks(2).map(|arm| match arm {
                [condition, value] => {
                    format!("WHEN {} THEN {}", show(condition, fields), show(value, fields))
                }
                _ => format!("ELSE {}", list(arm, fields)),
            });
            format!("CASE {} END", arms.collect::<Vec<_>>().join(" "))
        }
        ExprOp::Assert(_) => called("ASSERT"),
        ExprOp::Call(call) => called(short_name(&call.function.name)),
        ExprOp::Line { .. } => called("line"),
        ExprOp::Tuple => called(""),
        ExprOp::Member(index) => format!("{}.${index}", arg(0)),
        ExprOp::Tail(from) => format!("{}.${from}..", arg(0)),
        ExprOp::Concat => between("++"),
        ExprOp::Lookup(key) => format!("{}#'{key}'", arg(0)),
        ExprOp::Entries | ExprOp::Rows | ExprOp::OrEmpty => show(&expr.args[0], fields),
        ExprOp::NestedCross => called("CROSS"),
        ExprOp::Nested(step) => match &expr.args[0].ty {
            pigiron_types::Type::Bag(shape, _) => {
                format!("{{{}}}", describe_step(step, &arg(0), &shape.columns()))
            }
            _ => arg(0),
        },
    }
}

fn operand(expr: &Expr, fields: &[Field]) -> String {
    use ExprOp::*;
    match expr.op {
        Arithmetic(_) | Compare(_) | Matches | And | Or | IsNull | Concat => {
            format!("({})", show(expr, fields))
        }
        _ => show(expr, fields),
    }
}

fn column_name(column: usize, fields: &[Field]) -> String {
    fields
        .get(column)
        .and_then(|field| field.name.as_deref())
        .map_or_else(|| format!("${column}"), str::to_owned)
}

fn short_name(name: &str) -> &str {
    name.strip_prefix("org.apache.pig.builtin.").unwrap_or(name)
}

fn sort_keys(keys: &[SortKey], fields: &[Field]) -> String {
    joined(keys.iter().map(|key| show(&key.expr, fields) + if key.descending { " DESC" } else { "" }))
}

fn list(exprs: &[Expr], fields: &[Field]) -> String {
    joined(exprs.iter().map(|expr| show(expr, fields)))
}

fn joined(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}
