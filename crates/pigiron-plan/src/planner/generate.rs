//! GENERATE, with FLATTEN and AS. Without a bag to flatten it is one projection. With some, it
//! computes every item, unnests each bag in turn, and then projects the members of their tuples.

use std::collections::HashSet;

use pigiron_syntax::Span;
use pigiron_syntax::ast::{Declared, Item};
use pigiron_types::{Content, Field, Shape, Type};

use super::builder::{Builder, Problem, Result, check_shape};
use super::coercion::{Written, converted};
use super::expression::cannot_convert;
use super::names::{Scope, merged_name};
use super::value::{Value, as_columns, concatenate, project, tuple};
use crate::{Expr, ExprOp, Step};

pub(super) struct Generated {
    /// What comes before the last projection.
    pub preparation: Vec<(Step, Shape)>,
    pub projection: (Step, Shape),
    /// The projection for [`super::Table::unpadded`].
    pub unpadded: Option<(Step, Shape)>,
}

/// What an item stands for before its AS clause.
enum Opened {
    Fields(Vec<Value>),
    /// The key and value of an untyped map, which Pig does not know to be two.
    Entry(Vec<Value>),
    /// A ragged tuple, and the field that Pig takes it for if there is no AS.
    Members(Expr, Option<Field>),
}

/// An item's fields, and its true members where the fields only name some of them.
struct Declaration {
    fields: Vec<Value>,
    members: Option<Value>,
}

impl Builder<'_> {
    pub fn generate(&mut self, items: &[Item], scope: Scope) -> Result<Generated> {
        let mut computed =
            items.iter().map(|item| self.values([&item.expr], scope)).collect::<Result<Vec<_>>>()?;
        let originals: Vec<_> = (items.iter().zip(&computed))
            .map(|(item, values)| match &values[..] {
                [value] if item.flatten && !value.spread => Some(value.field()),
                _ => None,
            })
            .collect();
        let preparation = unnest(&mut computed, &originals);

        let mut declarations = Vec::new();
        let mut names = HashSet::new();
        let mut duplicate = None;
        for ((item, values), original) in items.iter().zip(computed).zip(originals) {
            let opened = self.open(values, original, item.expr.span)?;
            let declaration = self.declare(opened, item)?;
            for name in declaration.fields.iter().filter_map(|field| field.name.as_ref()) {
                // Pig calls every unnamed bag `null`, so those names clash through no fault of the script.
                if !name.starts_with("null::") && !names.insert(name.clone()) {
                    duplicate.get_or_insert((name.clone(), item));
                }
            }
            declarations.push(declaration);
        }

        let fields: Vec<_> = declarations.iter().flat_map(|item| &item.fields).cloned().collect();
        let is_ragged = fields.iter().any(|field| field.spread);
        if let Some((name, item)) = duplicate.filter(|_| !is_ragged) {
            let span = item.declared.as_ref().map_or(item.expr.span, |declared| declared.span);
            return Err(Problem::mismatch(span, format!("two fields are named `{name}`"))
                .with_help("give one of them another name with AS"));
        }
        // A type in any AS makes Pig project the whole row, which pads and cuts it.
        let typed = items.iter().flat_map(|item| &item.declared).any(has_types);
        if typed || declarations.iter().all(|item| item.members.is_none()) {
            return finish(preparation, project(fields), None, items);
        }
        let whole =
            declarations.into_iter().flat_map(|item| item.members.map_or(item.fields, |all| vec![all]));
        if is_ragged {
            return finish(preparation, project(whole.collect()), None, items);
        }
        let row = concatenate(whole.collect()).0.into();
        let unpadded = as_columns(fields.iter().cloned().chain([row]).collect());
        finish(preparation, project(fields), Some(unpadded), items)
    }

    /// `original` is set if the item is flattened. A bag is by now one of its tuples.
    fn open(&mut self, mut values: Vec<Value>, original: Option<Field>, span: Span) -> Result<Opened> {
        let (Some(original), Type::Tuple(shape)) = (original, values[0].ty().clone()) else {
            return Ok(match values[0].spread {
                true => Opened::Members(values.remove(0).expr, None),
                false => Opened::Fields(values),
            });
        };
        let whole = values.remove(0).expr;
        let Some(fields) = shape.fields() else {
            return Ok(Opened::Members(whole, (original.ty == Type::Any).then_some(original)));
        };
        let members = if whole.op == ExprOp::Tuple {
            whole
                .args
                .into_iter()
                .zip(fields)
                .map(|(expr, field)| Value::named(expr, field.name.clone()))
                .collect()
        } else {
            self.leading_members(&whole, &shape, fields.len(), span)?
        };
        if matches!(&original.ty, Type::Map(values) if !values.has_schema()) {
            return Ok(Opened::Entry(members));
        }
        let prefix = original.name.as_deref().unwrap_or("null");
        Ok(Opened::Fields(members.into_iter().map(|member| member.prefixed(prefix)).collect()))
    }

    fn leading_members(
        &mut self,
        tuple: &Expr,
        shape: &Shape,
        count: usize,
        span: Span,
    ) -> Result<Vec<Value>> {
        (0..count).map(|position| Ok(Value::member(self.copy(tuple, span)?, shape, position))).collect()
    }

    fn declare(&mut self, opened: Opened, item: &Item) -> Result<Declaration> {
        let span = item.expr.span;
        let (fields, members) = match (opened, &item.declared) {
            (Opened::Fields(fields), _) => {
                let members = unpadded_bag(&fields);
                (fields, members)
            }
            (Opened::Entry(pair), None) => (vec![Value::spread(concatenate(pair).0)], None),
            (Opened::Entry(mut pair), Some(declared)) => {
                if declared.fields[0].ty == Type::Bytes {
                    pair[0] = pair[0].clone().cast(Type::Any);
                }
                pair.resize(declared.fields.len(), Expr::null(Type::Bytes).into());
                (pair, None)
            }
            (Opened::Members(all, None), None) => (vec![Value::spread(all)], None),
            (Opened::Members(all, assumed), declared) => {
                let Type::Tuple(shape) = all.ty.clone() else {
                    return Err(Problem::mismatch(span, "not a tuple"));
                };
                let count = declared.as_ref().map_or(1, |declared| declared.fields.len());
                let mut fields = self.leading_members(&all, &shape, count, span)?;
                fields[0].name = assumed.and_then(|field| field.name);
                (fields, Some(Value::spread(self.padded_if_null(all, count, span)?)))
            }
        };
        let fields = match &item.declared {
            Some(declared) => apply(declared, fields)?,
            None => fields,
        };
        Ok(Declaration { fields, members })
    }

    /// A null tuple flattens to as many nulls as there are names for it.
    fn padded_if_null(&mut self, members: Expr, count: usize, span: Span) -> Result<Expr> {
        let ty = members.ty.clone();
        let is_null = self.copy(&members, span)?.then(ExprOp::IsNull, Type::Boolean);
        let nulls = tuple(vec![Expr::null(Type::Bytes).into(); count]).cast(ty.clone(), None);
        Ok(Expr::new(ExprOp::If, vec![is_null, nulls, members], ty))
    }
}

fn finish(
    preparation: Vec<(Step, Shape)>,
    projection: (Step, Shape),
    unpadded: Option<(Step, Shape)>,
    items: &[Item],
) -> Result<Generated> {
    check_shape(&projection.1, items[0].expr.span)?;
    Ok(Generated { preparation, projection, unpadded })
}

/// Stitch's tuples are narrower than their schema where one of its bags ran out. Asked for ragged ones, it gives them so.
fn unpadded_bag(fields: &[Value]) -> Option<Value> {
    let [Value { expr: call @ Expr { op: ExprOp::Call(function), .. }, .. }] = fields else { return None };
    let is_stitch = function.function.name == "org.apache.pig.piggybank.evaluation.Stitch";
    is_stitch.then(|| Expr { ty: Type::bag(Shape::Ragged(Content::Any)), ..call.clone() }.into())
}

fn has_types(declared: &Declared) -> bool {
    declared.fields.iter().any(|field| field.ty != Type::Bytes)
}

/// Gives values the names and types of an AS clause.
pub(super) fn apply(declared: &Declared, values: Vec<Value>) -> Result<Vec<Value>> {
    let (named, found) = (declared.fields.len(), values.len());
    if named != found {
        let problem = Problem::mismatch(
            declared.span,
            format!("AS names {named} of the fields, but there are {found}"),
        );
        return Err(match &values[..] {
            [value] if value.ty().is_complex() => problem.with_help("FLATTEN it to name the fields inside"),
            _ => problem,
        });
    }
    let one = |(value, field): (Value, &Field)| match converted(value.ty(), &field.ty, Written::As) {
        Some(ty) => Ok(Value { name: merged_name(&field.name, &value.name), ..value }.cast(ty)),
        None => Err(cannot_convert(value.ty(), &field.ty, declared.span)),
    };
    values.into_iter().zip(declared.fields.iter()).map(one).collect()
}

/// The steps that turn each flattened bag into its tuples. If there are any, every value is
/// replaced by the column that holds it after them.
fn unnest(computed: &mut [Vec<Value>], originals: &[Option<Field>]) -> Vec<(Step, Shape)> {
    let multiplies = |field: &Field| matches!(field.ty, Type::Bag(..) | Type::Map(_) | Type::Any);
    if !originals.iter().flatten().any(multiplies) {
        return Vec::new();
    }
    let mut exprs = Vec::new();
    let mut bags = Vec::new();
    for (values, original) in computed.iter_mut().zip(originals) {
        for value in values {
            let mut expr = std::mem::replace(&mut value.expr, Expr::null(Type::Bytes));
            let mut ty = expr.ty.clone();
            if original.as_ref().is_some_and(multiplies) {
                let shape;
                (expr, shape) = rows(expr);
                ty = Type::Tuple(shape);
                bags.push((exprs.len(), ty.clone()));
            }
            value.expr = Expr::column(exprs.len(), ty);
            exprs.push(expr);
        }
    }
    let mut types: Vec<_> = exprs.iter().map(|expr| expr.ty.clone()).collect();
    let mut steps = vec![(Step::Project(exprs), Shape::unnamed(types.clone()))];
    for (column, ty) in bags {
        types[column] = ty;
        steps.push((Step::Unnest(column), Shape::unnamed(types.clone())));
    }
    steps
}

/// The bag whose tuples FLATTEN makes of a bag, a map or a bytearray, and their shape.
fn rows(value: Expr) -> (Expr, Shape) {
    let (op, shape) = match value.ty.clone() {
        Type::Bag(shape, _) => return (value, shape),
        Type::Map(values) => {
            let entry = [Field::new("key", Type::CharArray), Field::new("value", Type::clone(&values))];
            (ExprOp::Entries, Shape::of(entry))
        }
        _ => (ExprOp::Rows, Shape::Ragged(Content::Any)),
    };
    (value.then(op, Type::bag(shape.clone())), shape)
}
