//! `ParquetLoader()`, `ParquetLoader('id:long, name:chararray')`, and with `'true'` as a second
//! argument the same by position.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use arrow::array::{ArrayRef, RecordBatch, UInt32Array, new_null_array};
use arrow::datatypes::{DataType, Field as ArrowField, Fields, Schema as ArrowSchema, TimeUnit};
use arrow::util::display::array_value_to_string;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::file::metadata::RowGroupMetaData;
use pigiron_types::{Field, Literal, Schema, Shape, Type};
use pigiron_values::{Column, Converted, Settings, arrow_type, literal};

use super::conform::Conformer;
use super::schema::pig_shape;
use super::{OWN_SCHEMA_KEY, PIG_SCHEMA_KEY};
use crate::error::{AtPath, Result, StorageError, invalid};
use crate::files::paths::Input;
use crate::files::{Location, OpenFile};
use crate::loader::{Chunk, ChunkReader, LoadFormat, SchemaParser, Split, WantedField};

const BATCH_ROWS: usize = 8192;

#[derive(Clone, Debug)]
pub struct ParquetLoader {
    requested: Option<String>,
    by_position: bool,
    /// Every split of a file needs its footer.
    footers: Arc<Mutex<HashMap<Location, ArrowReaderMetadata>>>,
}

impl ParquetLoader {
    pub fn new(arguments: &[String]) -> Result<ParquetLoader> {
        if arguments.len() > 2 {
            return invalid(
                "ParquetLoader takes at most two arguments: a schema, and 'true' to match it by position",
            );
        }
        let requested = arguments.first().filter(|text| !text.trim().is_empty()).cloned();
        let by_position = arguments.get(1).is_some_and(|flag| flag.eq_ignore_ascii_case("true"));
        Ok(ParquetLoader { requested, by_position, footers: Arc::default() })
    }
}

impl LoadFormat for ParquetLoader {
    /// The requested schema, or else the columns of all files, in the order first seen.
    fn shape(&self, input: Input, parse_schema: SchemaParser) -> Result<Shape> {
        if let Some(text) = &self.requested {
            return parse_schema(text)
                .map_err(|cause| StorageError::Invalid(format!("ParquetLoader's schema: {cause}")));
        }
        let (mut merged, mut all_null, mut time_units) = (Vec::new(), Vec::new(), HashMap::new());
        let mut last = None;
        for file in input.files()? {
            let path = &file.path;
            let footer = read_footer(&file.open()?, path)?;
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
        if merged.is_empty() {
            return invalid(format!(
                "{} holds no Parquet file to take a schema from; give ParquetLoader one",
                input.location
            ));
        }
        Ok(Shape::of(merged))
    }

    fn open(&self, split: &Split, source: &Shape, fields: &[WantedField]) -> Result<Box<dyn ChunkReader>> {
        let path = split.path();
        let file = split.file.open()?;
        let cached = self.footers.lock().unwrap_or_else(PoisonError::into_inner).get(path).cloned();
        let footer = cached.map_or_else(|| read_footer(&file, path), Ok)?;
        if split.range != (0..split.file.size) {
            self.footers.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone(), footer.clone());
        }

        let source = source.columns();
        let column_of = |field: usize| match self.by_position {
            true => (field < footer.schema().fields().len()).then_some(field),
            false => footer.schema().index_of(source.get(field)?.name.as_deref()?).ok(),
        };
        let needs_reading = |wanted: &&WantedField| {
            let is_unconverted = source.get(wanted.field).is_some_and(|declared| declared.ty == wanted.ty);
            !(wanted.is_only_counted
                && is_unconverted
                && column_of(wanted.field).is_some_and(|column| is_never_null(&footer, column, &wanted.ty)))
        };
        let mut read: Vec<usize> =
            fields.iter().filter(needs_reading).filter_map(|wanted| column_of(wanted.field)).collect();
        read.sort_unstable();
        read.dedup();
        let place = |column: usize| read.binary_search(&column).map_or(Place::Unread, Place::Column);
        let places = (0..source.len()).map(|field| column_of(field).map_or(Place::Absent, place)).collect();

        let groups = footer.metadata().row_groups().iter().enumerate();
        let start = |group: &RowGroupMetaData| {
            let first = group.columns().first();
            let offset = first
                .map_or(0, |column| column.dictionary_page_offset().unwrap_or(column.data_page_offset()));
            // Whatever a damaged footer says, some split must own the group and find the damage.
            (offset as u64).min(split.file.size - 1)
        };
        let groups =
            groups.filter(|(_, group)| split.range.contains(&start(group))).map(|(at, _)| at).collect();
        let projection = ProjectionMask::roots(footer.parquet_schema(), read);
        let batches = ParquetRecordBatchReaderBuilder::new_with_metadata(file, footer)
            .with_row_groups(groups)
            .with_projection(projection)
            .with_batch_size(BATCH_ROWS)
            .build()
            .cannot("read", path)?;
        let chunk =
            ParquetChunk { batch: RecordBatch::new_empty(Arc::new(ArrowSchema::empty())), source, places };
        Ok(Box::new(ParquetReader { path: path.clone(), batches, chunk }))
    }
}

/// Whether the file's statistics prove that every value of a column is present, and of this type.
fn is_never_null(footer: &ArrowReaderMetadata, column: usize, ty: &Type) -> bool {
    let leaves = footer.parquet_schema();
    let Some(leaf) = (0..leaves.num_columns()).find(|leaf| leaves.get_column_root_idx(*leaf) == column)
    else {
        return false;
    };
    let nulls = |group: &RowGroupMetaData| group.columns().get(leaf)?.statistics()?.null_count_opt();
    matches!(ty, Type::Int | Type::Long | Type::Double | Type::CharArray)
        && *footer.schema().field(column).data_type() == arrow_type(ty)
        && footer.metadata().row_groups().iter().all(|group| nulls(group) == Some(0))
}

/// The footer, set to give text as views, which is what the engine holds.
fn read_footer(file: &OpenFile, path: &Location) -> Result<ArrowReaderMetadata> {
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let footer = ArrowReaderMetadata::load(file, options.clone()).cannot("read", path)?;
    let as_view = |field: &Arc<ArrowField>| match field.data_type() {
        DataType::Utf8 => field.as_ref().clone().with_data_type(DataType::Utf8View),
        DataType::Binary => field.as_ref().clone().with_data_type(DataType::BinaryView),
        _ => field.as_ref().clone(),
    };
    let schema = ArrowSchema::new(footer.schema().fields().iter().map(as_view).collect::<Vec<_>>());
    ArrowReaderMetadata::try_new(footer.metadata().clone(), options.with_schema(Arc::new(schema)))
        .cannot("read", path)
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

struct ParquetReader {
    path: Location,
    batches: ParquetRecordBatchReader,
    chunk: ParquetChunk,
}

impl ChunkReader for ParquetReader {
    fn next_chunk(&mut self) -> Result<Option<&dyn Chunk>> {
        let Some(batch) = self.batches.next().transpose().cannot("read", &self.path)? else {
            return Ok(None);
        };
        self.chunk.batch = batch;
        Ok(Some(&self.chunk))
    }
}

struct ParquetChunk {
    batch: RecordBatch,
    source: Schema,
    /// For each field of `source`.
    places: Vec<Place>,
}

enum Place {
    /// Of the batch.
    Column(usize),
    /// If it is asked for, it is only counted and has no nulls.
    Unread,
    Absent,
}

impl ParquetChunk {
    fn stored(&self, field: usize) -> Option<&ArrayRef> {
        if let Place::Column(column) = self.places.get(field)? {
            Some(self.batch.column(*column))
        } else {
            None
        }
    }
}

impl Chunk for ParquetChunk {
    fn len(&self) -> usize {
        self.batch.num_rows()
    }

    fn column(
        &self,
        field: Option<usize>,
        ty: &Type,
        rows: Option<&[u32]>,
        settings: &Settings,
    ) -> Result<Converted> {
        let mut conformer = Conformer { settings, failures: 0, first_failure: None };
        let count = rows.map_or(self.len(), <[u32]>::len);
        let array = match field.and_then(|field| Some((self.stored(field)?, &self.source[field].ty))) {
            Some((stored, declared)) => {
                let picked = match rows {
                    Some(rows) => arrow::compute::take(stored, &UInt32Array::from(rows.to_vec()), None)?,
                    None => stored.clone(),
                };
                let declared = conformer.conform(&picked, declared)?;
                conformer.cast(&declared, ty)?
            }
            None if matches!(field.and_then(|field| self.places.get(field)), Some(Place::Unread)) => {
                Column::Constant(literal(&Literal::Int(0), ty)).into_array(count)?
            }
            None => new_null_array(&arrow_type(ty), count),
        };
        Ok(Converted { array, failures: conformer.failures, first_failure: conformer.first_failure })
    }

    fn field_text(&self, field: usize, row: usize) -> String {
        self.stored(field).and_then(|column| array_value_to_string(column, row).ok()).unwrap_or_default()
    }
}
