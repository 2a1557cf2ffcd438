//! A chunk whose columns are decoded already, and the reader that hands such chunks to the engine.

use std::io;

use arrow::array::{ArrayRef, AsArray, UInt32Array, new_null_array};
use pigiron_types::{Content, Literal, Shape, Type};
use pigiron_values::{
    Column, Converted, Lists, Settings, Value, arrow_type, cast, literal, member, recast, tuple_array,
};

use crate::error::{AtPath, Result};
use crate::files::Location;
use crate::loader::{Chunk, ChunkReader};

/// What a file has for one field.
#[derive(Clone)]
pub enum Stored {
    Values(ArrayRef),
    /// Values that were not read because they are only counted, and none is null.
    Counted,
    /// Null, or not wanted.
    Nothing,
}

pub struct Columns {
    pub rows: usize,
    /// One for each field of the source.
    pub fields: Vec<Stored>,
}

/// One split of a file, as columns.
pub trait ColumnSource: Send {
    fn next_columns(&mut self) -> io::Result<Option<Columns>>;

    /// Makes one of this source's arrays into the type that its field is declared with.
    fn conform(array: &ArrayRef, declared: &Type, settings: &Settings) -> Result<Converted> {
        Ok(cast(array, declared, settings)?)
    }

    fn text(array: &ArrayRef, row: usize) -> String {
        Value::at(array, row).to_string()
    }

    /// See [`Chunk::advice`].
    fn advice(&self) -> Vec<String> {
        Vec::new()
    }

    /// See [`ChunkReader::skipped`].
    fn skipped(&self) -> Option<String> {
        None
    }
}

pub fn reader(path: &Location, shape: &Shape, source: impl ColumnSource + 'static) -> Box<dyn ChunkReader> {
    let columns = Columns { rows: 0, fields: Vec::new() };
    Box::new(ColumnReader { path: path.clone(), shape: shape.clone(), source, columns })
}

struct ColumnReader<S> {
    path: Location,
    shape: Shape,
    source: S,
    columns: Columns,
}

impl<S: ColumnSource> ChunkReader for ColumnReader<S> {
    fn next_chunk(&mut self) -> Result<Option<&dyn Chunk>> {
        self.columns.fields.clear();
        let Some(columns) = self.source.next_columns().cannot("read", &self.path)? else { return Ok(None) };
        self.columns = columns;
        Ok(Some(self))
    }

    fn skipped(&self) -> Option<String> {
        self.source.skipped()
    }
}

impl<S: ColumnSource> ColumnReader<S> {
    fn field(&self, field: usize, ty: &Type, rows: Option<&[u32]>, settings: &Settings) -> Result<Converted> {
        let count = rows.map_or(self.len(), <[u32]>::len);
        let array = match (self.columns.fields.get(field), rows) {
            (Some(Stored::Values(values)), None) => values.clone(),
            (Some(Stored::Values(values)), Some(rows)) => {
                arrow::compute::take(values, &UInt32Array::from(rows.to_vec()), None)?
            }
            (Some(Stored::Counted), _) => {
                return Ok(Converted::clean(
                    Column::Constant(literal(&Literal::Int(0), ty)).into_array(count)?,
                ));
            }
            (Some(Stored::Nothing) | None, _) => {
                return Ok(Converted::clean(new_null_array(&arrow_type(ty), count)));
            }
        };
        let Some(declared) = self.shape.fields().and_then(|fields| fields.get(field)) else {
            return Ok(cast(&array, ty, settings)?);
        };
        Ok(recast(S::conform(&array, &declared.ty, settings).cannot("read", &self.path)?, ty, settings)?)
    }
}

impl<S: ColumnSource> Chunk for ColumnReader<S> {
    fn len(&self) -> usize {
        self.columns.rows
    }

    fn width(&self) -> Option<usize> {
        Some(self.columns.fields.len())
    }

    fn column(
        &self,
        field: Option<usize>,
        ty: &Type,
        rows: Option<&[u32]>,
        settings: &Settings,
    ) -> Result<Converted> {
        if let Some(field) = field {
            return self.field(field, ty, rows, settings);
        }
        let member = |field| Ok(self.field(field, &Type::Any, rows, settings)?.array);
        let members = (0..self.columns.fields.len()).map(member).collect::<Result<Vec<_>>>()?;
        Ok(cast(&Lists::across(&members, None)?.into_ragged()?, ty, settings)?)
    }

    fn field_text(&self, field: usize, row: usize) -> String {
        match self.columns.fields.get(field) {
            Some(Stored::Values(values)) => S::text(values, row),
            _ => String::new(),
        }
    }

    fn advice(&self, _: &[(usize, Type)]) -> Vec<String> {
        self.source.advice()
    }
}

/// Records as the tuples of a bag, in which none is null: a null one becomes a tuple of nulls.
pub fn bag_tuples(records: &ArrayRef) -> pigiron_values::Result<ArrayRef> {
    if let Some(structs) = records.as_struct_opt() {
        let members = (0..structs.num_columns()).map(|at| member(records, at));
        return Ok(tuple_array(members.collect::<pigiron_values::Result<_>>()?, None));
    }
    let ragged = cast(records, &Type::Tuple(Shape::Ragged(Content::Any)), &Settings::default())?.array;
    Lists { nulls: None, ..Lists::of(&ragged)? }.into_ragged()
}
