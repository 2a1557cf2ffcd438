//! AvroStorage as a storer.

use std::io;
use std::sync::Arc;

use pigiron_types::{Properties, Shape, Type};
use pigiron_values::Reader;

use super::container::{self, CODECS, Marker};
use super::derive::derive;
use super::encode;
use super::options::{Dialect, Options, SchemaSource};
use super::schema::{Node, Schema};
use super::values::put_long;
use crate::binary::part::{self, RowEncoder};
use crate::codec::{BlockCodec, Codec};
use crate::error::{Result, invalid};
use crate::files::Location;
use crate::files::paths::Base;
use crate::formats::Target;
use crate::storer::{PartFile, StoreFormat};

const BLOCK_BYTES: usize = 64 << 10;

/// The rest of such a property's name is a key in the file's header.
const METADATA_PREFIX: &str = "avro.meta.text.";

#[derive(Debug)]
pub struct AvroStorer {
    options: Options,
    shape: Shape,
    folder: String,
    properties: Properties,
    codec: (&'static str, Option<BlockCodec>),
}

impl AvroStorer {
    pub fn new(dialect: Dialect, arguments: &[String], to: Target) -> Result<AvroStorer> {
        let storer = AvroStorer {
            options: Options::parse(dialect, arguments)?,
            shape: to.shape.clone(),
            folder: to.folder.to_owned(),
            properties: to.properties.clone(),
            codec: codec(to.properties)?,
        };
        // A schema in a file is read later, as an earlier STORE may have yet to write it.
        if let (None | Some(SchemaSource::Text(_)), None) =
            (&storer.options.schema, &storer.options.definitions)
        {
            storer.layout()?;
        }
        Ok(storer)
    }

    /// How rows are written, and the schema's text.
    fn layout(&self) -> Result<(Layout, Vec<u8>)> {
        let base = Base { folder: &self.folder, properties: &self.properties };
        let read =
            |source: &Option<SchemaSource>| source.as_ref().map(|source| source.read(base)).transpose();
        let (schema, text) = match read(&self.options.schema)? {
            Some(given) => given,
            None => {
                let schema = derive(
                    &self.shape,
                    &self.options,
                    read(&self.options.definitions)?.unwrap_or_default().0,
                )?;
                let text = schema.to_json().into_bytes();
                (schema, text)
            }
        };
        let is_piggybank = self.options.dialect == Dialect::Piggybank;
        let record = match (schema.root.without_null(), self.shape.fields()) {
            (_, None) => None,
            (_, Some([only]))
                if is_piggybank
                    && matches!(only.ty, Type::Tuple(_))
                    && self.options.field_types.is_empty() =>
            {
                None
            }
            (Node::Record(at), Some(fields)) => {
                let (wanted, found) = (schema.records[*at].fields.len(), fields.len());
                if wanted > found || (wanted < found && is_piggybank && !self.options.skips_schema_check) {
                    return invalid(format!(
                        "the Avro schema has {wanted} fields, but the relation has {found}"
                    ));
                }
                Some(*at)
            }
            (_, Some([_])) => None,
            (root, Some(fields)) => {
                let (kind, found) = (root.keyword(), fields.len());
                return invalid(format!(
                    "the Avro schema is one {kind}, but the relation has {found} fields"
                ));
            }
        };
        Ok((Layout { schema, record, codec: self.codec.1 }, text))
    }
}

fn codec(properties: &Properties) -> Result<(&'static str, Option<BlockCodec>)> {
    let wanted = match Codec::is_asked_of_hadoop(properties) {
        true => properties.get("avro.output.codec").map_or("deflate", |name| name.trim()),
        false => "null",
    };
    let Some((name, codec)) = CODECS.into_iter().find(|(name, _)| *name == wanted) else {
        let names = CODECS.map(|(name, _)| name).join(", ");
        return invalid(format!("avro.output.codec is {wanted}; it may be {names}"));
    };
    let level = properties.get("avro.mapred.deflate.level").and_then(|level| level.trim().parse().ok());
    Ok(match (codec, level) {
        (Some(BlockCodec::Deflate(_)), Some(level @ 0..=9)) => (name, Some(BlockCodec::Deflate(level))),
        _ => (name, codec),
    })
}

impl StoreFormat for AvroStorer {
    fn create(&self, folder: &Location, stem: &str) -> Result<Box<dyn PartFile>> {
        let ((layout, schema), marker) = (self.layout()?, fastrand::u128(..).to_le_bytes());
        let entry = |(key, value): (&String, &String)| {
            Some((key.strip_prefix(METADATA_PREFIX)?.to_owned(), value.clone()))
        };
        let metadata: Vec<_> =
            self.properties.iter().filter_map(entry).filter(|(key, _)| !key.starts_with("avro.")).collect();
        let header = container::header(&schema, self.codec.0, &metadata, &marker);
        let blocks = Blocks { layout: Arc::new(layout), marker, records: Vec::new(), count: 0 };
        part::create(&folder.join(format!("{stem}.avro")), &header, blocks)
    }
}

struct Layout {
    schema: Schema,
    /// The record whose fields the columns are. Without one, the only column is the whole value.
    record: Option<usize>,
    codec: Option<BlockCodec>,
}

#[derive(Clone)]
struct Blocks {
    layout: Arc<Layout>,
    marker: Marker,
    records: Vec<u8>,
    count: usize,
}

impl RowEncoder for Blocks {
    fn encode(&mut self, columns: &[Reader], row: usize, out: &mut Vec<u8>) -> io::Result<()> {
        let (Layout { schema, record, .. }, mut cells) =
            (&*self.layout, columns.iter().map(|column| column.cell(row)));
        let outcome = match record {
            Some(at) => {
                if let Node::Union(branches) = &schema.root {
                    put_long(i64::from(branches[0] == Node::Null), &mut self.records);
                }
                encode::record(schema, *at, cells, &mut self.records)
            }
            None => cells.try_for_each(|cell| encode::value(schema, &schema.root, cell, &mut self.records)),
        };
        outcome.map_err(|misfit| io::Error::other(misfit.to_string()))?;
        self.count += 1;
        if self.records.len().max(self.count) < BLOCK_BYTES { Ok(()) } else { self.flush(out) }
    }

    fn flush(&mut self, out: &mut Vec<u8>) -> io::Result<()> {
        if self.count > 0 {
            container::put_block(self.count, &self.records, self.layout.codec, &self.marker, out)?;
            self.records.clear();
            self.count = 0;
        }
        Ok(())
    }
}
