//! UNION, by position or, with ONSCHEMA, by name. Each input is cast to the columns of the result.

use pigiron_syntax::Span;
use pigiron_syntax::ast;
use pigiron_types::{Field, Schema, Shape};

use super::builder::{Builder, Problem, Result, Site};
use super::coercion::{content, described, united};
use super::names::{has_suffix, merged_name};
use super::value::{Value, concatenate, project};
use crate::{Expr, Op, RelationId, Step};

/// For each column of the result, the position of an input's field that fills it.
type Sources = Vec<Option<usize>>;

impl Builder<'_> {
    pub fn union(&mut self, site: &Site, relations: &[ast::Relation], by_name: bool) -> Result<RelationId> {
        let ids =
            relations.iter().map(|relation| Ok(self.input(relation)?.id)).collect::<Result<Vec<_>>>()?;
        let rows: Vec<_> = ids.iter().map(|id| self.shape(*id)).collect();
        let width = |row: &Shape| row.fields().map(<[_]>::len);
        if !by_name && rows.iter().any(|row| width(row).is_none() || width(row) != width(&rows[0])) {
            return Ok(self.ragged_union(site, &ids, &rows));
        }

        let mut columns: Vec<Field> = Vec::new();
        let mut sources = Vec::new();
        for (row, relation) in rows.iter().zip(relations) {
            let fields = row.columns();
            let mut matched = match by_name {
                true => self.match_by_name(&columns, row, relation.span)?,
                false => (0..columns.len()).map(Some).collect(),
            };
            let mut is_new = vec![true; fields.len()];
            for (index, position) in
                matched.iter().enumerate().filter_map(|(index, at)| Some((index, (*at)?)))
            {
                columns[index] = merge(index, &columns[index], &fields[position], relation.span)?;
                is_new[position] = false;
            }
            for position in (0..fields.len()).filter(|position| is_new[*position]) {
                columns.push(fields[position].clone());
                matched.push(Some(position));
            }
            sources.push(matched);
        }

        let inputs = ids
            .iter()
            .zip(&sources)
            .map(|(id, sources)| self.conform(site, *id, sources, &columns))
            .collect();
        Ok(self.add(site, Op::Union(inputs), Shape::of(columns)))
    }

    /// Rows of different widths are not padded.
    fn ragged_union(&mut self, site: &Site, ids: &[RelationId], rows: &[Shape]) -> RelationId {
        let shape = Shape::Ragged(rows.iter().map(content).fold(content(&rows[0]), Ord::max));
        let mut inputs = Vec::new();
        for (id, row) in ids.iter().zip(rows) {
            let whole = || concatenate(Value::all_of(row, 0)).0.cast(shape.columns()[0].ty.clone(), None);
            inputs.push(self.steps(
                site,
                *id,
                (*row != shape).then(|| (Step::Project(vec![whole()]), shape.clone())),
            ));
        }
        self.add(site, Op::Union(inputs), shape)
    }

    fn conform(&mut self, site: &Site, id: RelationId, sources: &Sources, columns: &[Field]) -> RelationId {
        let row = self.shape(id);
        let values: Vec<_> = (columns.iter().enumerate())
            .map(|(index, column)| match sources.get(index).copied().flatten() {
                Some(position) => Value::of_row(&row, position).cast(column.ty.clone()),
                None => Expr::null(column.ty.clone()).into(),
            })
            .collect();
        let unchanged =
            values.iter().map(|value| &value.expr).eq(Value::all_of(&row, 0).iter().map(|own| &own.expr));
        self.steps(site, id, (!unchanged).then(|| project(values)))
    }

    /// Equal names match first, then a name and the same with prefixes.
    fn match_by_name(&mut self, columns: &[Field], row: &Shape, span: Span) -> Result<Sources> {
        let fields: &Schema = match row {
            Shape::Known(fields) if fields.iter().all(|field| field.name.is_some()) => fields,
            _ => {
                return Err(Problem::mismatch(
                    span,
                    "UNION ONSCHEMA needs a name for every field of this input",
                )
                .with_help("name them with AS"));
            }
        };
        let name = |field: &Field| field.name.clone().unwrap_or_default();
        let mut sources = vec![None; columns.len()];
        let mut matched_exactly = vec![None; fields.len()];
        for exactly in [true, false] {
            for (column, source) in columns.iter().zip(&mut sources).filter(|(_, source)| source.is_none()) {
                let wanted = name(column);
                let mut found = self.planner.fields.candidates(fields, &wanted);
                found.retain(|at| match (exactly, name(&fields[*at])) {
                    (true, offered) => offered == wanted,
                    (false, _) if matched_exactly[*at] == Some(true) => false,
                    (false, offered) => has_suffix(&offered, &wanted) || has_suffix(&wanted, &offered),
                });
                match found[..] {
                    [] => {}
                    [at] if matched_exactly[at].replace(exactly).is_none() => *source = Some(at),
                    _ => {
                        let message = format!("UNION ONSCHEMA cannot tell which fields match `{wanted}`");
                        return Err(Problem::mismatch(span, message).with_help("rename them with AS"));
                    }
                }
            }
        }
        Ok(sources)
    }
}

fn merge(index: usize, column: &Field, field: &Field, span: Span) -> Result<Field> {
    let name = merged_name(&column.name, &field.name);
    match united(&column.ty, &field.ty) {
        Some(ty) => Ok(Field { name, ty }),
        None => {
            let name = name.map_or_else(|| format!("${index}"), |name| format!("`{name}`"));
            let (here, before) = (described(&field.ty), described(&column.ty));
            Err(Problem::mismatch(
                span,
                format!("{name} is {here} in this input, but {before} in an earlier one"),
            )
            .with_help("cast one of them before the UNION"))
        }
    }
}
