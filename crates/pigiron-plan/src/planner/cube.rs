//! CUBE and ROLLUP: each row is repeated once per grouping, with the dimensions that the grouping
//! leaves out set to null, and then grouped.
//!
//! `ROLLUP(a, b)` unnests the levels 2, 1 and 0, and keeps as many dimensions as the level says.
//! `CUBE(a, b)` is `ROLLUP(a), ROLLUP(b)`.

use pigiron_syntax::ast;
use pigiron_types::{Comparison, Field, Literal, Shape, Type};

use super::block::nested;
use super::builder::{Builder, Problem, Result, Site};
use super::keyed::key_field;
use super::names::Scope;
use super::value::{Value, as_columns, text, tuple};
use crate::{Expr, ExprOp, GroupInput, Op, RelationId, Step};

impl Builder<'_> {
    pub fn cube(
        &mut self,
        site: &Site,
        input: &ast::Relation,
        clauses: &[ast::Dimensions],
    ) -> Result<RelationId> {
        let table = self.input(input)?;
        let row = self.shape(table.id);
        let mut hierarchies = Vec::new();
        for clause in clauses {
            let dimensions = self.values(&clause.fields, Scope::of(&row, &table.alias))?;
            if dimensions.iter().any(|dimension| dimension.spread) {
                return Err(Problem::mismatch(
                    clause.span,
                    "without a schema, the dimensions need a last position",
                ));
            }
            match clause.rollup {
                true => hierarchies.push(dimensions),
                false => hierarchies.extend(dimensions.into_iter().map(|dimension| vec![dimension])),
            }
        }
        let mut columns = hierarchies.concat();
        let dimensions = columns.len();
        self.grow(dimensions * dimensions, site.span)?;
        if let Some(twice) =
            (1..dimensions).find(|at| columns[..*at].iter().any(|d| d.expr == columns[*at].expr))
        {
            let name = columns[twice].name.as_deref().unwrap_or("a field");
            return Err(Problem::mismatch(site.span, format!("`{name}` is a dimension twice")));
        }
        let mut others = Value::all_of(&row, 0);
        // As in Pig, rows without a schema keep only their dimensions.
        others.retain(|field| !field.spread && columns.iter().all(|dimension| dimension.expr != field.expr));
        columns.extend(others);
        let width = columns.len();

        let (repeated, wide) = self.repeat(site, table.id, columns, &hierarchies)?;
        let mut columns = Value::all_of(&wide, 0);
        let levels = columns.split_off(width);
        let places = (hierarchies.iter().zip(&levels))
            .flat_map(|(hierarchy, level)| (0..hierarchy.len()).map(move |depth| (level, depth)));
        for (index, (level, depth)) in places.enumerate() {
            let level = level.expr.clone().then(ExprOp::Member(0), Type::Int);
            let is_kept =
                Expr::new(ExprOp::Compare(Comparison::Greater), vec![level, int(depth)], Type::Boolean);
            let (dimension, second_key) = masked(columns[index].expr.clone(), is_kept);
            columns[index].expr = dimension;
            columns.extend(second_key.map(Value::from));
        }
        let (step, shape) = as_columns(columns);
        let masked = self.steps(site, repeated, [(step, shape.clone())]);
        Ok(self.group_cells(site, masked, &shape, dimensions, width))
    }

    /// Appends to `columns` the level of each hierarchy, as a tuple, in every combination.
    fn repeat(
        &mut self,
        site: &Site,
        input: RelationId,
        mut columns: Vec<Value>,
        hierarchies: &[Vec<Value>],
    ) -> Result<(RelationId, Shape)> {
        let (width, level) = (columns.len(), Shape::unnamed([Type::Int]));
        for hierarchy in hierarchies {
            let levels = (0..=hierarchy.len()).rev().map(|level| int(level).into()).collect();
            columns
                .push(self.builtin("TOBAG", levels, site.span)?.cast(Type::bag(level.clone()), None).into());
        }
        let mut fields: Vec<_> = columns.iter().map(Value::field).collect();
        let mut id = self.steps(site, input, [as_columns(columns)]);
        for column in width..fields.len() {
            fields[column].ty = Type::Tuple(level.clone());
            id = self.steps(site, id, [(Step::Unnest(column), Shape::of(fields.clone()))]);
        }
        Ok((id, Shape::of(fields)))
    }

    /// Groups by the first `dimensions` columns and by those past `width`, which the result lacks.
    fn group_cells(
        &mut self,
        site: &Site,
        input: RelationId,
        row: &Shape,
        dimensions: usize,
        width: usize,
    ) -> RelationId {
        let columns = Value::all_of(row, 0);
        let keys = [&columns[..dimensions], &columns[width..]].concat();
        let grouped = Shape::of([key_field(&keys), Field::new("cube", Type::bag(row.clone()))]);
        let exprs = keys.iter().map(|key| key.expr.clone()).collect();
        let id = self.add(site, Op::Group(vec![GroupInput::new(input, exprs)]), grouped.clone());
        if columns.len() == width {
            return id;
        }
        let (key, bag) = (Value::of_row(&grouped, 0), Value::of_row(&grouped, 1));
        let key_shape = Shape::of(keys.iter().map(Value::field));
        let mut parts: Vec<_> =
            (0..dimensions).map(|at| Value::member(key.expr.clone(), &key_shape, at)).collect();
        let visible_key = if dimensions == 1 { parts.remove(0).expr } else { tuple(parts) };
        let (step, visible) = as_columns(columns[..width].to_vec());
        let visible_bag = nested(bag.expr, step, Type::bag(visible));
        self.steps(
            site,
            id,
            [as_columns(vec![Value::named(visible_key, key.name), Value::named(visible_bag, bag.name)])],
        )
    }
}

fn int(value: usize) -> Expr {
    Expr::literal(Literal::Int(value as i32))
}

/// The dimension in a grouping. A null in the data must not merge with the subtotal: text becomes
/// `unknown`, and other types, which cannot hold that, get a second key that tells the two apart.
fn masked(dimension: Expr, is_kept: Expr) -> (Expr, Option<Expr>) {
    let ty = dimension.ty.clone();
    let choice = |test: Expr, yes: Expr, no: Expr| Expr::new(ExprOp::If, vec![test, yes, no], ty.clone());
    if !matches!(ty, Type::CharArray | Type::Bytes | Type::Any) {
        return (choice(is_kept.clone(), dimension, Expr::null(ty.clone())), Some(is_kept));
    }
    let is_null = dimension.clone().then(ExprOp::IsNull, Type::Boolean);
    let known = choice(is_null, text("unknown").cast(ty.clone(), None), dimension);
    (choice(is_kept, known, Expr::null(ty.clone())), None)
}
