//! ParquetStorer. Tuples are structs, bags are standard lists of structs, and maps are maps.

use std::sync::Arc;

use arrow::array::{Array, ArrayData, ArrayRef, make_array};
use arrow::datatypes::{DataType, Schema as ArrowSchema, SchemaRef};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{
    ArrowColumnWriter, ArrowRowGroupWriterFactory, ArrowWriterOptions, compute_leaves,
};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use pigiron_types::{Shape, Type};
use pigiron_values::{Settings, cast};

use super::schema::{file_fields, is_like_pigs, storable};
use super::{OWN_SCHEMA_KEY, PIG_SCHEMA_KEY};
use crate::binary::names::named;
use crate::error::{AtPath, Result, invalid};
use crate::files::{FileWriter, Location};
use crate::formats::Target;
use crate::storer::{PartEncoder, PartFile, Piece, StoreFormat, foreign_piece};

const ROW_GROUP_ROWS: usize = 1 << 20;
const ROW_GROUP_BYTES: usize = 64 << 20;

/// A column with more distinct values than this holds gains little from a dictionary, and building one is slow.
const DICTIONARY_BYTES: usize = 256 << 10;

#[derive(Clone, Debug)]
pub struct ParquetStorer {
    shape: Shape,
    compression: Compression,
    extension: &'static str,
}

impl ParquetStorer {
    pub fn new(arguments: &[String], Target { shape, properties, .. }: Target) -> Result<ParquetStorer> {
        if !arguments.is_empty() {
            return invalid("ParquetStorer takes no arguments; choose a codec with SET parquet.compression");
        }
        let codec =
            properties.get("parquet.compression").map_or("snappy".into(), |codec| codec.to_lowercase());
        let (compression, extension) = match codec.as_str() {
            "snappy" => (Compression::SNAPPY, ".snappy.parquet"),
            "gzip" => (Compression::GZIP(Default::default()), ".gz.parquet"),
            "zstd" => (Compression::ZSTD(Default::default()), ".zstd.parquet"),
            "lz4_raw" => (Compression::LZ4_RAW, ".lz4raw.parquet"),
            "uncompressed" | "none" => (Compression::UNCOMPRESSED, ".parquet"),
            _ => {
                return invalid(format!(
                    "parquet.compression is {codec}; it may be snappy, gzip, zstd, lz4_raw or uncompressed"
                ));
            }
        };
        Ok(ParquetStorer { shape: named("ParquetStorer", shape)?, compression, extension })
    }
}

impl StoreFormat for ParquetStorer {
    fn prefers_long_runs(&self) -> bool {
        true
    }

    fn create(&self, folder: &Location, stem: &str) -> Result<Box<dyn PartFile>> {
        let path = folder.join(format!("{stem}{}", self.extension));
        let key =
            if is_like_pigs(&Type::Tuple(self.shape.clone())) { PIG_SCHEMA_KEY } else { OWN_SCHEMA_KEY };
        let properties = WriterProperties::builder()
            .set_compression(self.compression)
            .set_dictionary_page_size_limit(DICTIONARY_BYTES)
            .set_key_value_metadata(Some(vec![KeyValue::new(key.to_owned(), self.shape.to_string())]))
            .build();
        let options = ArrowWriterOptions::new().with_properties(properties).with_skip_arrow_metadata(true);
        let schema = Arc::new(ArrowSchema::new(file_fields(&self.shape)));
        let file = path.create()?;
        let (writer, factory) = ArrowWriter::try_new_with_options(file, schema.clone(), options)
            .and_then(ArrowWriter::into_serialized_writer)
            .cannot("write", &path)?;
        let types = self.shape.columns().iter().map(|field| storable(&field.ty)).collect();
        Ok(Box::new(ParquetFile { writer, layout: Arc::new(Layout { path, schema, types, factory }) }))
    }
}

/// What a file's encoders share.
struct Layout {
    path: Location,
    schema: SchemaRef,
    types: Vec<Type>,
    factory: ArrowRowGroupWriterFactory,
}

struct ParquetFile {
    writer: SerializedFileWriter<FileWriter>,
    layout: Arc<Layout>,
}

impl PartFile for ParquetFile {
    fn encoder(&self, settings: &Settings) -> Box<dyn PartEncoder> {
        Box::new(RowGroupEncoder {
            layout: self.layout.clone(),
            settings: settings.clone(),
            leaves: Vec::new(),
            rows: 0,
        })
    }

    fn append(&mut self, piece: Piece) -> Result<()> {
        let Piece::RowGroup(chunks) = piece else { return foreign_piece() };
        let path = &self.layout.path;
        let mut group = self.writer.next_row_group().cannot("write", path)?;
        chunks
            .into_iter()
            .try_for_each(|chunk| chunk.append_to_row_group(&mut group))
            .cannot("write", path)?;
        group.close().map(drop).cannot("write", path)
    }

    fn close(&mut self) -> Result<u64> {
        self.writer.finish().cannot("write", &self.layout.path)?;
        self.writer.inner_mut().finish()
    }
}

struct RowGroupEncoder {
    layout: Arc<Layout>,
    settings: Settings,
    leaves: Vec<ArrowColumnWriter>,
    rows: usize,
}

impl RowGroupEncoder {
    fn write(&mut self, columns: &[ArrayRef]) -> std::result::Result<(), ParquetError> {
        if self.leaves.is_empty() {
            self.leaves = self.layout.factory.create_column_writers(0)?;
        }
        let mut writers = self.leaves.iter_mut();
        for (field, column) in self.layout.schema.fields().iter().zip(columns) {
            let column = make_array(relabel(column.to_data(), field.data_type())?);
            for (leaf, writer) in compute_leaves(field, &column)?.iter().zip(&mut writers) {
                writer.write(leaf)?;
            }
        }
        Ok(())
    }
}

impl PartEncoder for RowGroupEncoder {
    fn encode(&mut self, columns: &[ArrayRef]) -> Result<Option<Piece>> {
        let stored = |(column, ty)| Ok(cast(column, ty, &self.settings)?.array);
        let columns = columns.iter().zip(&self.layout.types).map(stored).collect::<Result<Vec<_>>>()?;
        self.write(&columns).cannot("write", &self.layout.path)?;
        self.rows += columns.first().map_or(0, |column| column.len());
        let bytes: usize = self.leaves.iter().map(ArrowColumnWriter::memory_size).sum();
        if self.rows < ROW_GROUP_ROWS && bytes < ROW_GROUP_BYTES {
            return Ok(None);
        }
        self.flush()
    }

    fn flush(&mut self) -> Result<Option<Piece>> {
        if std::mem::take(&mut self.rows) == 0 {
            return Ok(None);
        }
        let chunks =
            self.leaves.drain(..).map(ArrowColumnWriter::close).collect::<std::result::Result<_, _>>();
        Ok(Some(Piece::RowGroup(chunks.cannot("write", &self.layout.path)?)))
    }
}

/// The same buffers under a type of the same layout: the engine's arrays have no member names.
fn relabel(data: ArrayData, to: &DataType) -> std::result::Result<ArrayData, arrow::error::ArrowError> {
    let members = match to {
        _ if data.data_type() == to => return Ok(data),
        DataType::Struct(fields) => fields.to_vec(),
        DataType::LargeList(item) | DataType::Map(item, _) => vec![item.clone()],
        _ => Vec::new(),
    };
    let children =
        data.child_data().iter().zip(members).map(|(child, field)| relabel(child.clone(), field.data_type()));
    let children = children.collect::<std::result::Result<_, _>>()?;
    data.into_builder().data_type(to.clone()).child_data(children).build()
}
