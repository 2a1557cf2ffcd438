//! What a name means inside an expression: a local, a field, or a relation read as a scalar.
//!
//! A field is found by its full name, or else by a unique ending: `k` and `b::k` find `j::b::k`.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use pigiron_syntax::ast::{self, Column, ExprKind, Name};
use pigiron_syntax::{Diagnostic, Span};
use pigiron_types::{Field, Schema, Shape, Type};

use super::builder::{Builder, Problem, Result, Site};
use super::value::{Value, project};
use crate::{Expr, ExprOp};

/// How the error ends that a schema from the data could have averted.
pub const NO_SCHEMA: &str = "which has no schema";

#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    /// `None` where only constants and scalars may stand.
    pub row: Option<&'a Shape>,
    /// What errors call the row's relation or bag.
    pub owner: &'a str,
    /// In the order of assignment.
    pub locals: &'a [Local<'a>],
    /// The row is a tuple of a bag, under a nested operator.
    pub nested: bool,
    pub outer: Option<&'a Outer<'a>>,
}

pub(super) struct Local<'a> {
    pub name: &'a Name,
    pub meaning: Meaning<'a>,
}

pub(super) enum Meaning<'a> {
    /// The result of a nested operator or projection, over the block's own row.
    Bag(Value),
    /// Resolved wherever it is used.
    Substituted(&'a ast::Expr),
    /// A nested operator with an error, which as in Pig counts only if the local is used.
    Broken(Diagnostic),
}

/// The row around a nested operator. What the operator uses of it becomes further columns.
pub(super) struct Outer<'a> {
    pub scope: Scope<'a>,
    pub captured: RefCell<Vec<Expr>>,
}

impl<'a> Scope<'a> {
    pub const CONSTANT: Scope<'static> =
        Scope { row: None, owner: "", locals: &[], nested: false, outer: None };

    pub fn of(row: &'a Shape, owner: &'a str) -> Scope<'a> {
        Scope { row: Some(row), owner, ..Scope::CONSTANT }
    }

    fn row(&self, span: Span) -> Result<&'a Shape> {
        let message = "only constants and scalars such as `totals.n` can be used here";
        self.row.ok_or_else(|| Diagnostic::new(span, message).into())
    }

    fn capture(&self, outer: &Outer, value: Value) -> Value {
        let mut captured = outer.captured.borrow_mut();
        let index = self.row.map_or(0, |row| row.columns().len()) + captured.len();
        let column = Expr::column(index, value.ty().clone());
        captured.push(value.expr);
        Value::named(column, value.name)
    }
}

/// The fields of wide schemas by the last part of their names, so that no lookup scans one.
#[derive(Default)]
pub(super) struct FieldIndex {
    /// By address. Holding the schema keeps its address from being reused.
    schemas: HashMap<usize, (Schema, HashMap<String, Vec<usize>>)>,
}

impl FieldIndex {
    const WIDE: usize = 32;
    const KEPT: usize = 64;

    /// The positions of the fields whose names may end as `name` does.
    pub fn candidates(&mut self, fields: &Schema, name: &str) -> Vec<usize> {
        if fields.len() < Self::WIDE {
            return (0..fields.len()).collect();
        }
        if self.schemas.len() > Self::KEPT {
            self.schemas.clear();
        }
        let (_, positions) = self.schemas.entry(fields.as_ptr().addr()).or_insert_with(|| {
            let mut positions = HashMap::<_, Vec<_>>::new();
            for (position, name) in
                fields.iter().enumerate().filter_map(|(at, f)| Some((at, f.name.as_ref()?)))
            {
                positions.entry(last_part(name).to_owned()).or_default().push(position);
            }
            (fields.clone(), positions)
        });
        positions.get(last_part(name)).cloned().unwrap_or_default()
    }

    /// The positions of the fields that `name` could mean.
    fn matches(&mut self, fields: &Schema, name: &str) -> Vec<usize> {
        let candidates = self.candidates(fields, name);
        let those = |test: &dyn Fn(&str) -> bool| -> Vec<usize> {
            candidates.iter().copied().filter(|at| fields[*at].name.as_deref().is_some_and(test)).collect()
        };
        let exact = those(&|full| full == name);
        if exact.is_empty() { those(&|full| has_suffix(full, name)) } else { exact }
    }
}

fn last_part(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or(name)
}

pub(super) fn without_prefixes(shape: &Shape) -> Shape {
    fn inside(ty: &Type) -> Type {
        match ty {
            Type::Tuple(shape) => Type::Tuple(without_prefixes(shape)),
            Type::Bag(shape, name) => Type::Bag(without_prefixes(shape), name.clone()),
            Type::Map(values) => values.retyped(inside(values)),
            simple => simple.clone(),
        }
    }
    let plain = |field: &Field| Field {
        name: field.name.as_deref().map(|name| last_part(name).into()),
        ty: inside(&field.ty),
    };
    shape.fields().map_or_else(|| shape.clone(), |fields| Shape::of(fields.iter().map(plain)))
}

/// Whether `full` is `short` with prefixes.
pub(super) fn has_suffix(full: &str, short: &str) -> bool {
    full.strip_suffix(short).is_some_and(|prefixes| prefixes.ends_with("::"))
}

/// The first name that there is, unless it is only the second with prefixes.
pub(super) fn merged_name(first: &Option<Arc<str>>, second: &Option<Arc<str>>) -> Option<Arc<str>> {
    match (first, second) {
        (Some(long), Some(short)) if has_suffix(long, short) => second.clone(),
        _ => first.clone().or_else(|| second.clone()),
    }
}

impl Builder<'_> {
    pub fn column(&mut self, column: &Column, scope: Scope) -> Result<Value> {
        if let Column::Named(name) = column {
            if let Some(index) = scope.locals.iter().rposition(|local| local.name.written == name.written) {
                return self.local(index, name, scope);
            }
            if let Some(outer) = scope.outer
                && !self.has_field(name, scope)
                && self.has_field(name, outer.scope)
            {
                return Ok(scope.capture(outer, self.column(column, outer.scope)?));
            }
        }
        self.field(column, scope)
    }

    fn field(&mut self, column: &Column, scope: Scope) -> Result<Value> {
        let row = scope.row(column.span())?;
        Ok(Value::of_row(row, self.position(row, column, scope.owner)?))
    }

    fn local(&mut self, index: usize, name: &Name, scope: Scope) -> Result<Value> {
        let earlier = &scope.locals[..index];
        let is_inner_field = scope.nested && self.has_field(name, scope);
        let own_field = |builder: &mut Self| builder.field(&Column::Named(name.clone()), scope);
        match (&scope.locals[index].meaning, scope.outer) {
            (Meaning::Bag(bag), _) if !scope.nested => {
                Ok(Value::named(self.copy(&bag.expr, name.span)?, bag.name.clone()))
            }
            (Meaning::Bag(bag), Some(outer)) if !is_inner_field => {
                Ok(scope.capture(outer, Value::named(self.copy(&bag.expr, name.span)?, bag.name.clone())))
            }
            (Meaning::Broken(error), _) if !is_inner_field => Err(Problem::deferred(error.clone())),
            (Meaning::Bag(_) | Meaning::Broken(_), _) => own_field(self),
            // Under a nested operator a local names the bag's fields if it can, as in Pig.
            (Meaning::Substituted(expr), outer) => {
                match (self.value(expr, Scope { locals: earlier, outer: None, ..scope }), outer) {
                    (Err(_), _) if is_inner_field => own_field(self),
                    (Err(problem), Some(outer)) => {
                        match self.value(expr, Scope { locals: earlier, ..outer.scope }) {
                            Ok(value) => Ok(scope.capture(outer, value)),
                            Err(_) => Err(problem),
                        }
                    }
                    (result, _) => result,
                }
            }
        }
    }

    fn has_field(&mut self, name: &Name, scope: Scope) -> bool {
        matches!(scope.row, Some(Shape::Known(fields)) if !self.named(fields, name).is_empty())
    }

    /// In a macro, a field may happen to have the name of a private alias.
    fn named(&mut self, fields: &Schema, name: &Name) -> Vec<usize> {
        match self.planner.fields.matches(fields, &name.text) {
            found if found.is_empty() => self.planner.fields.matches(fields, &name.written),
            found => found,
        }
    }

    pub fn position(&mut self, shape: &Shape, column: &Column, owner: &str) -> Result<usize> {
        let error = match (column, shape) {
            (Column::Position(position, _), Shape::Ragged(_)) => return Ok(*position),
            (Column::Position(position, _), Shape::Known(fields)) if *position < fields.len() => {
                return Ok(*position);
            }
            (Column::Position(position, span), Shape::Known(fields)) => {
                let last = fields.len() - 1;
                Diagnostic::new(*span, format!("`{owner}` has no field ${position}; its last is ${last}"))
            }
            (Column::Named(name), Shape::Ragged(_)) => {
                Diagnostic::new(name.span, format!("`{name}` is not a field of `{owner}`, {NO_SCHEMA}"))
                    .with_help("name its fields with AS, or use a position such as $0")
            }
            (Column::Named(name), Shape::Known(fields)) => match &self.named(fields, name)[..] {
                [position] => return Ok(*position),
                [] => self.unknown_field(name, fields, owner),
                several => {
                    let names = listed(several.iter().map(|at| &fields[*at]), " or ");
                    Diagnostic::new(name.span, format!("`{name}` fits more than one field of `{owner}`"))
                        .with_help(format!("write {names}"))
                }
            },
        };
        Err(Problem::deferred(error))
    }

    fn unknown_field(&mut self, name: &Name, fields: &Schema, owner: &str) -> Diagnostic {
        let error = Diagnostic::new(name.span, format!("`{name}` is not a field of `{owner}`"));
        if self.planner.known_alias(name).is_some() {
            return error.with_help(format!(
                "`{name}` is a relation. To aggregate its rows, write `g = GROUP {name} ALL;` and use `{name}` in \
                 `FOREACH g`; if it has one row, read that as `{name}.field`"
            ));
        }
        for field in fields.iter() {
            if let (Some(holder), Type::Bag(Shape::Known(inner), _) | Type::Tuple(Shape::Known(inner))) =
                (&field.name, &field.ty)
                && !self.named(inner, name).is_empty()
            {
                let group =
                    if fields[0].name.as_deref() == Some("group") { "; the key is `group`" } else { "" };
                return error.with_help(format!("it is inside `{holder}`: write `{holder}.{name}`{group}"));
            }
        }
        let names = fields.iter().filter_map(|field| field.name.as_deref());
        let error = match listed(fields.iter(), ", ") {
            all if all.is_empty() => error.with_help("its fields have no names; use a position such as $0"),
            all => error.with_help(format!("its fields are {all}")),
        };
        error.suggesting(&name.written, names.flat_map(|name| [name, last_part(name)]))
    }

    /// The fields from `first` to `last`. Without a schema, an open end gives one spread value.
    pub fn range(&mut self, ends: [&Option<Column>; 2], span: Span, scope: Scope) -> Result<Vec<Value>> {
        let row = scope.row(span)?;
        let [first, last] = ends.map(|end| end.as_ref().map(|end| self.position(row, end, scope.owner)));
        let first = first.transpose()?.unwrap_or(0);
        let Some(last) = last.transpose()?.or(row.fields().map(|fields| fields.len() - 1)) else {
            let ty = Type::Tuple(row.clone());
            return Ok(vec![Value::spread(Expr::column(0, ty.clone()).then(ExprOp::Tail(first), ty))]);
        };
        if last < first {
            return Err(Diagnostic::new(span, "this range ends before it starts").into());
        }
        self.grow(last - first, span)?;
        Ok((first..=last).map(|position| Value::of_row(row, position)).collect())
    }

    /// `relation.field`, if `base` names a relation and nothing nearer.
    pub fn scalar(&mut self, base: &ast::Expr, field: &Column, scope: Scope) -> Result<Option<Value>> {
        let ExprKind::Column(Column::Named(name)) = &*base.kind else { return Ok(None) };
        if self.has_field(name, scope) || scope.locals.iter().any(|local| local.name.written == name.written)
        {
            return Ok(None);
        }
        let Some(alias) = self.planner.known_alias(name) else { return Ok(None) };
        let input = self.planner.aliases[&alias].clone().map_err(Problem::deferred)?.id;
        let row = self.shape(input);
        let position = self.position(&row, field, &name.written)?;
        let value = Value::of_row(&row, position);
        self.doubt_scalar(name, field, scope);
        let id = match self.planner.scalars.get(&(input, position)) {
            Some(id) => *id,
            None => {
                let site = Site { alias, span: name.span.to(field.span()), parallel: None };
                let id = self.steps(&site, input, [project(vec![value.clone()])]);
                *self.planner.scalars.entry((input, position)).or_insert(id)
            }
        };
        Ok(Some(Value::named(Expr::new(ExprOp::Scalar(id), Vec::new(), value.expr.ty), value.name)))
    }

    fn doubt_scalar(&mut self, relation: &Name, field: &Column, scope: Scope) {
        let written = match field {
            Column::Named(name) => name.to_string(),
            Column::Position(position, _) => format!("${position}"),
        };
        let joined = format!("{}::{written}", relation.text);
        let meant = match scope.row {
            _ if *relation.text == *scope.owner => written.clone(),
            Some(Shape::Known(fields)) if !self.planner.fields.matches(fields, &joined).is_empty() => {
                format!("{relation}::{written}")
            }
            _ => return,
        };
        let message = format!(
            "`{relation}.{written}` is the value in the only row of `{relation}`, and fails if it has more"
        );
        let help = format!("for the field of the current row, write `{meant}`");
        self.planner
            .doubtful_scalars
            .push(Diagnostic::new(relation.span.to(field.span()), message).with_help(help));
    }
}

fn listed<'a>(fields: impl Iterator<Item = &'a Field>, separator: &str) -> String {
    const SHOWN: usize = 20;
    let mut names = fields.filter_map(|field| field.name.as_ref()).map(|name| format!("`{name}`"));
    let mut shown: Vec<_> = names.by_ref().take(SHOWN).collect();
    shown.extend(names.next().map(|_| "...".to_owned()));
    shown.join(separator)
}
