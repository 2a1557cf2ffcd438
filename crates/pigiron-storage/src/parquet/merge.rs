//! One schema for several files.

use std::collections::{HashMap, HashSet};

use arrow::datatypes::{DataType, Fields, TimeUnit};
use parquet::arrow::arrow_reader::ArrowReaderMetadata;
use pigiron_types::{Field, Shape, Type};

use super::schema::pig_shape;
use super::source::read_footer;
use super::{OWN_SCHEMA_KEY, PIG_SCHEMA_KEY};
use crate::error::{AtPath, Result};
use crate::files::{InputFile, Location, overlap};
use crate::loader::SchemaParser;

/// In the order of the files. Remote ones are fetched several at a time.
fn footers(files: &[InputFile]) -> impl Iterator<Item = Result<(&Location, ArrowReaderMetadata)>> {
    files.chunks(overlap::AT_ONCE).flat_map(|files| {
        let read = |file: &InputFile| read_footer(&file.open()?, |_, _| false).cannot("read", &file.path);
        match overlap::each(files[0].path.is_remote(), files.iter().collect(), read) {
            Ok(footers) => files.iter().map(|file| &file.path).zip(footers).map(Ok).collect(),
            Err(error) => vec![Err(error)],
        }
    })
}

/// The columns of all files, in the order first seen.
pub fn merged_fields(files: &[InputFile], parse_schema: SchemaParser) -> Result<Vec<Field>> {
    let (mut merged, mut all_null, mut time_units) = (Vec::new(), Vec::new(), HashMap::new());
    let mut last = None;
    for footer in footers(files) {
        let (path, footer) = footer?;
        let columns = footer.schema().fields();
        let shape = file_shape(&footer, parse_schema).cannot("read", path)?;
        if last
            .replace((shape.clone(), columns.clone()))
            .is_some_and(|last| last.0 == shape && last.1 == *columns)
        {
            continue;
        }
        check_columns(columns, &mut time_units).cannot("read", path)?;
        // A column of nothing but nulls has no type of its own, and takes that of another file.
        for (field, column) in shape.columns().iter().zip(columns) {
            let is_new = !merged.iter().any(|known: &Field| known.name == field.name);
            let was_null = all_null.iter().position(|name| *name == field.name);
            match (column.data_type() == &DataType::Null, was_null) {
                (true, _) if !is_new => continue,
                (true, _) => all_null.push(field.name.clone()),
                (false, Some(at)) => {
                    all_null.remove(at);
                    merged
                        .iter_mut()
                        .filter(|known| known.name == field.name)
                        .for_each(|known| *known = field.clone());
                }
                (false, None) => {}
            }
            merge(&mut merged, std::slice::from_ref(field)).cannot("read", path)?;
        }
    }
    Ok(merged)
}

/// Refuses what would load as wrong values: two columns of one name, and timestamps, which load as plain
/// numbers, in another unit than an earlier file's.
fn check_columns(
    columns: &Fields,
    time_units: &mut HashMap<String, TimeUnit>,
) -> std::result::Result<(), String> {
    let mut names = HashSet::new();
    for column in columns {
        let name = column.name();
        if !names.insert(name) {
            return Err(format!(
                "it has two columns named {name}; load them by position, as ParquetLoader(SCHEMA, 'true')"
            ));
        }
        if let DataType::Timestamp(unit, _) = column.data_type()
            && time_units.insert(name.clone(), *unit).is_some_and(|earlier| earlier != *unit)
        {
            return Err(format!(
                "{name} counts in another unit than in an earlier file; give ParquetLoader a schema with {name}:datetime"
            ));
        }
    }
    Ok(())
}

fn file_shape(footer: &ArrowReaderMetadata, parse_schema: SchemaParser) -> Result<Shape> {
    let mut entries = footer.metadata().file_metadata().key_value_metadata().into_iter().flatten();
    let saved = entries.find(|entry| entry.key == PIG_SCHEMA_KEY || entry.key == OWN_SCHEMA_KEY);
    let stored = pig_shape(footer.schema().fields())?;
    // A name that Pig Latin cannot spell makes the saved text unreadable; the file's own types still serve.
    let Some(Shape::Known(saved)) = saved.and_then(|entry| parse_schema(entry.value.as_deref()?).ok()) else {
        return Ok(stored);
    };
    // Pig saves unnamed fields without the names that it gave their columns.
    let columns = stored.columns();
    if columns.len() != saved.len() {
        return Ok(stored);
    }
    Ok(Shape::of(
        saved
            .iter()
            .zip(columns.iter())
            .map(|(saved, column)| Field { name: column.name.clone(), ty: saved.ty.clone() }),
    ))
}

fn merge(merged: &mut Vec<Field>, fields: &[Field]) -> std::result::Result<(), String> {
    for field in fields {
        match merged.iter_mut().find(|known| known.name == field.name) {
            Some(known) => {
                let clash = || {
                    format!(
                        "it has the column {field}, but an earlier file has {known}; give ParquetLoader a schema"
                    )
                };
                known.ty = merged_type(&known.ty, &field.ty).ok_or_else(clash)?;
            }
            None => merged.push(field.clone()),
        }
    }
    Ok(())
}

fn merged_type(a: &Type, b: &Type) -> Option<Type> {
    let members = |a: &Shape, b: &Shape| {
        let mut fields = a.fields()?.to_vec();
        merge(&mut fields, b.fields()?).ok().map(|()| Shape::of(fields))
    };
    match (a, b) {
        _ if a == b => Some(a.clone()),
        (Type::Int | Type::Long, Type::Int | Type::Long) => Some(Type::Long),
        (Type::Int | Type::Float | Type::Double, Type::Int | Type::Float | Type::Double) => {
            Some(Type::Double)
        }
        (Type::Tuple(a), Type::Tuple(b)) => members(a, b).map(Type::Tuple),
        (Type::Bag(a, name), Type::Bag(b, _)) => members(a, b).map(|shape| Type::Bag(shape, name.clone())),
        (Type::Map(a), Type::Map(b)) => merged_type(a, b).map(Type::map),
        _ => None,
    }
}
