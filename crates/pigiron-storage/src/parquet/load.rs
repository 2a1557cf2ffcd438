//! `ParquetLoader()`, `ParquetLoader('id:long, name:chararray')`, and with `'true'` as a second
//! argument the same by position.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use arrow::array::ArrayRef;
use arrow::util::display::array_value_to_string;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use parquet::file::metadata::RowGroupMetaData;
use pigiron_types::{Field, Shape, Type};
use pigiron_values::{Converted, Settings, arrow_type};

use super::conform::Conformer;
use super::merge::merged_fields;
use super::source::{Source, chunk_start, read_footer};
use super::statistics::statistics;
use crate::binary::chunk::{self, ColumnSource, Columns, Stored};
use crate::binary::filter::Filter;
use crate::binary::{CHUNK_ROWS, PerFile, damaged, unwinding};
use crate::error::{AtPath, Result, StorageError, invalid};
use crate::files::Input;
use crate::files::OpenFile;
use crate::loader::{ChunkReader, LoadFormat, Loader, Scan, SchemaParser, Split, WantedField};

#[derive(Debug, Default)]
pub struct ParquetLoader {
    requested: Option<String>,
    by_position: bool,
    filter: Filter,
    footers: PerFile<ArrowReaderMetadata>,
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
        Ok(ParquetLoader { requested, by_position, ..ParquetLoader::default() })
    }
}

impl LoadFormat for ParquetLoader {
    /// The requested schema, or else the columns of all files, in the order first seen.
    fn shape(&self, input: Input, parse_schema: SchemaParser) -> Result<Shape> {
        if let Some(text) = &self.requested {
            return parse_schema(text)
                .map_err(|cause| StorageError::Invalid(format!("ParquetLoader's schema: {cause}")));
        }
        let merged = merged_fields(&input.files()?, parse_schema)?;
        if merged.is_empty() {
            return invalid(format!(
                "{} holds no Parquet file to take a schema from; give ParquetLoader one",
                input.location
            ));
        }
        Ok(Shape::of(merged))
    }

    fn for_scan(&self, Scan { filter, .. }: Scan) -> Result<Option<Loader>> {
        let (requested, by_position) = (self.requested.clone(), self.by_position);
        Ok(Some(Arc::new(ParquetLoader { requested, by_position, filter, footers: PerFile::default() })))
    }

    fn open(&self, split: &Split, source: &Shape, fields: &[WantedField]) -> Result<Box<dyn ChunkReader>> {
        let (path, file, declared) = (split.path(), split.file.open()?, source.columns());
        let is_field = |(field, Field { name, .. }): (usize, &Field), column: usize, column_name: &str| {
            if self.by_position { field == column } else { name.as_deref() == Some(column_name) }
        };
        let is_datetime = |column, name: &str| {
            declared
                .iter()
                .enumerate()
                .any(|field| field.1.ty == Type::DateTime && is_field(field, column, name))
        };
        let footer = self.footers.get(split, || read_footer(&file, is_datetime).cannot("read", path))?;
        let column_of = |field: usize| {
            let (field, mut columns) =
                ((field, declared.get(field)?), footer.schema().fields().iter().enumerate());
            columns.position(|(column, stored)| is_field(field, column, stored.name()))
        };

        let all = footer.metadata().row_groups();
        // Whatever a damaged footer says, some split must own the group and find the damage.
        let start = |group: &RowGroupMetaData| {
            group.columns().first().map_or(0, chunk_start).min(split.file.size - 1)
        };
        let may_pass = |group| {
            self.filter.may_pass(&declared, fields, |field| statistics(&footer, group, column_of(field)?))
        };
        let groups: VecDeque<_> = (0..all.len())
            .filter(|at| split.range.contains(&start(&all[*at])) && may_pass(&all[*at]))
            .collect();

        let is_only_counted = |wanted: &WantedField, column: usize| {
            let has_no_nulls =
                |at: &usize| statistics(&footer, &all[*at], column).is_some_and(|it| it.nulls == Some(0));
            wanted.is_only_counted
                && declared[wanted.field].ty == wanted.ty
                && matches!(wanted.ty, Type::Int | Type::Long | Type::Double | Type::CharArray)
                && *footer.schema().field(column).data_type() == arrow_type(&wanted.ty)
                && groups.iter().all(has_no_nulls)
        };
        let used = || fields.iter().filter_map(|wanted| Some((wanted, column_of(wanted.field)?)));
        let mut read: Vec<_> =
            used().filter(|(wanted, column)| !is_only_counted(wanted, *column)).map(|it| it.1).collect();
        read.sort_unstable();
        read.dedup();
        let mut places = vec![Err(Stored::Nothing); declared.len()];
        for (wanted, column) in used() {
            places[wanted.field] = read.binary_search(&column).map_err(|_| Stored::Counted);
        }
        let (projection, is_remote) =
            (ProjectionMask::roots(footer.parquet_schema(), read), path.is_remote());
        let groups =
            RowGroups { file, is_remote, footer, projection, places, groups, batches: None, rows_due: 0 };
        Ok(chunk::reader(path, source, groups))
    }
}

struct RowGroups {
    file: OpenFile,
    is_remote: bool,
    footer: Arc<ArrowReaderMetadata>,
    projection: ProjectionMask,
    /// For each declared field, its column in a batch, or else what stands for it.
    places: Vec<std::result::Result<usize, Stored>>,
    groups: VecDeque<usize>,
    batches: Option<ParquetRecordBatchReader>,
    /// Of the current group, by the footer.
    rows_due: i64,
}

impl RowGroups {
    fn open(&mut self, at: usize) -> io::Result<()> {
        let group = self.footer.metadata().row_group(at);
        let leaves = (0..group.num_columns()).filter(|leaf| self.projection.leaf_included(*leaf));
        let chunks: Vec<_> = leaves.map(|leaf| group.column(leaf)).collect();
        let source = Source::of_pages(&self.file, &chunks, self.is_remote)?;
        let footer = ArrowReaderMetadata::clone(&self.footer);
        let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(source, footer)
            .with_row_groups(vec![at])
            .with_projection(self.projection.clone())
            .with_batch_size(CHUNK_ROWS);
        (self.batches, self.rows_due) = (Some(unwinding(|| builder.build())??), group.num_rows());
        Ok(())
    }
}

impl ColumnSource for RowGroups {
    fn next_columns(&mut self) -> io::Result<Option<Columns>> {
        loop {
            let batch = unwinding(|| self.batches.as_mut()?.next())?.transpose().map_err(io::Error::other)?;
            self.rows_due -= batch.as_ref().map_or(0, |batch| batch.num_rows() as i64);
            if self.rows_due < 0 || (batch.is_none() && self.rows_due > 0) {
                return Err(damaged("a row group does not have as many rows as the footer says"));
            }
            if let Some(batch) = batch {
                let field = |place: &std::result::Result<usize, Stored>| match place {
                    Ok(column) => Stored::Values(batch.column(*column).clone()),
                    Err(unread) => unread.clone(),
                };
                return Ok(Some(Columns {
                    rows: batch.num_rows(),
                    fields: self.places.iter().map(field).collect(),
                }));
            }
            self.batches = None;
            let Some(group) = self.groups.pop_front() else { return Ok(None) };
            self.open(group)?;
        }
    }

    fn conform(array: &ArrayRef, declared: &Type, settings: &Settings) -> Result<Converted> {
        let mut conformer = Conformer { settings, failures: 0, first_failure: None };
        let array = conformer.conform(array, declared)?;
        Ok(Converted { array, failures: conformer.failures, first_failure: conformer.first_failure })
    }

    fn text(array: &ArrayRef, row: usize) -> String {
        array_value_to_string(array, row).unwrap_or_default()
    }
}
