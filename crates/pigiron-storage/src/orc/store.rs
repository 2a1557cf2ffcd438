//! OrcStorage as a storer. Each thread makes whole stripes.

use std::sync::Arc;

use arrow::array::ArrayRef;
use orc_rust::proto::r#type::Kind;
use orc_rust::proto::{
    self, CalendarKind, CompressionKind, Footer, Metadata, PostScript, StripeFooter, StripeInformation,
    StripeStatistics,
};
use pigiron_types::{Properties, Type};
use pigiron_values::{Settings, tuple_array};
use prost::Message;

use super::MAGIC;
use super::encode::{ColumnBuilder, DECIMAL_DIGITS, DECIMAL_SCALE, StripeBuilder};
use super::statistics::Summary;
use super::stream::{Compression, MAX_BLOCK_BYTES, USUAL_BLOCK_BYTES};
use super::time::{machine_zone, zone_name};
use crate::binary::flags::{self, Flag};
use crate::binary::names::named;
use crate::error::{AtPath, Result, invalid};
use crate::files::{FileWriter, Location};
use crate::formats::Target;
use crate::storer::{PartEncoder, PartFile, Piece, StoreFormat, foreign_piece};

const STRIPE_ROWS: u64 = 1 << 20;
const STRIPE_BYTES: usize = 64 << 20;

const FILE_VERSION: [u32; 2] = [0, 12];

/// The level of fixes to the original writer that this one has: sound bounds for text and for timestamps.
const WRITER_VERSION: u32 = 6;

/// Small numbers are taken by the writers that the ORC project lists.
const UNLISTED_WRITER: u32 = i32::MAX as u32;

const FLAGS: [Flag; 7] = [
    Flag::valued("s", "stripeSize"),
    Flag::valued("r", "rowIndexStride"),
    Flag::valued("b", "bufferSize"),
    Flag::switch("p", "blockPadding"),
    Flag::valued("c", "compress"),
    Flag::switch("k", "keepSingleFieldTuple"),
    Flag::valued("v", "version"),
];

const COMPRESSION_PROPERTIES: [&str; 2] = ["orc.compress", "hive.exec.orc.default.compress"];

#[derive(Debug)]
pub struct Options {
    compression: Compression,
    stripe_bytes: usize,
    keeps_single_fields: bool,
}

impl Options {
    pub fn parse(arguments: &[String], properties: &Properties) -> Result<Options> {
        if arguments.len() > 1 {
            return invalid("OrcStorage takes one argument, a text of options such as '-c SNAPPY -k'");
        }
        let flags = flags::parse("OrcStorage", &FLAGS, arguments.first().map_or("", String::as_str))?;
        let size = |flag, usual: usize| match flags.get(flag).map_or(Ok(usual), |text| text.parse()) {
            Ok(size @ 1..) => Ok(size),
            _ => invalid(format!("OrcStorage's option -{flag} must be a number of bytes")),
        };
        let property = COMPRESSION_PROPERTIES.iter().find_map(|key| properties.get(*key)).map(String::as_str);
        let name = flags.get("c").copied().or(property).unwrap_or("ZLIB");
        let Some(kind) =
            CompressionKind::from_str_name(&name.to_uppercase()).filter(|kind| *kind != CompressionKind::Lzo)
        else {
            return invalid(format!(
                "OrcStorage cannot compress with {name}; it has NONE, ZLIB, SNAPPY, LZ4 and ZSTD"
            ));
        };
        Ok(Options {
            compression: Compression {
                kind,
                block_bytes: size("b", USUAL_BLOCK_BYTES)?.min(MAX_BLOCK_BYTES),
            },
            stripe_bytes: size("s", STRIPE_BYTES)?.min(STRIPE_BYTES),
            keeps_single_fields: flags.contains_key("k"),
        })
    }
}

#[derive(Debug)]
pub struct OrcStorer(Arc<Layout>);

#[derive(Debug)]
struct Layout {
    options: Options,
    types: Vec<proto::Type>,
}

impl OrcStorer {
    pub fn new(arguments: &[String], to: Target) -> Result<OrcStorer> {
        let mut layout = Layout { options: Options::parse(arguments, to.properties)?, types: Vec::new() };
        layout.add(&Type::Tuple(named("OrcStorage", to.shape)?));
        Ok(OrcStorer(Arc::new(layout)))
    }
}

impl Layout {
    /// Adds a type and those within it, and gives its number.
    fn add(&mut self, ty: &Type) -> u32 {
        let (id, mut stored) = (self.types.len(), proto::Type::default());
        self.types.push(proto::Type::default());
        let kind = match ty {
            Type::Boolean => Kind::Boolean,
            Type::Int => Kind::Int,
            Type::Long => Kind::Long,
            Type::Float => Kind::Float,
            Type::Double => Kind::Double,
            Type::DateTime => Kind::Timestamp,
            Type::CharArray => Kind::String,
            Type::Bytes | Type::Any => Kind::Binary,
            Type::BigInteger | Type::BigDecimal => {
                stored.precision = Some(DECIMAL_DIGITS);
                stored.scale = Some(if *ty == Type::BigDecimal { DECIMAL_SCALE } else { 0 });
                Kind::Decimal
            }
            Type::Tuple(shape) => {
                for field in shape.columns().iter() {
                    stored.field_names.push(field.name.as_deref().unwrap_or_default().to_owned());
                    stored.subtypes.push(self.add(&field.ty));
                }
                Kind::Struct
            }
            Type::Bag(shape, _) => {
                stored.subtypes.push(match shape.fields() {
                    Some([only]) if !self.options.keeps_single_fields => self.add(&only.ty),
                    _ => self.add(&Type::Tuple(shape.clone())),
                });
                Kind::List
            }
            Type::Map(values) => {
                stored.subtypes = vec![self.add(&Type::CharArray), self.add(values)];
                Kind::Map
            }
        };
        self.types[id] = proto::Type { kind: Some(kind as i32), ..stored };
        id as u32
    }

    fn statistics(&self, summaries: &[Summary]) -> Vec<proto::ColumnStatistics> {
        summaries.iter().zip(&self.types).map(|(summary, ty)| summary.message(ty.kind())).collect()
    }
}

impl StoreFormat for OrcStorer {
    fn prefers_long_runs(&self) -> bool {
        true
    }

    fn create(&self, folder: &Location, stem: &str) -> Result<Box<dyn PartFile>> {
        let mut file = folder.join(stem).create()?;
        file.append(MAGIC.as_bytes())?;
        let (layout, summaries) = (self.0.clone(), vec![Summary::default(); self.0.types.len()]);
        Ok(Box::new(OrcFile { layout, file, stripes: Vec::new(), metadata: Metadata::default(), summaries }))
    }
}

pub struct Stripe {
    pub bytes: Vec<u8>,
    footer_length: u64,
    summaries: Vec<Summary>,
}

struct OrcFile {
    layout: Arc<Layout>,
    file: FileWriter,
    stripes: Vec<StripeInformation>,
    metadata: Metadata,
    summaries: Vec<Summary>,
}

impl PartFile for OrcFile {
    fn encoder(&self, settings: &Settings) -> Box<dyn PartEncoder> {
        let name = self.file.location().name().into_owned();
        Box::new(StripeEncoder {
            layout: self.layout.clone(),
            name,
            settings: settings.clone(),
            columns: Vec::new(),
        })
    }

    fn append(&mut self, piece: Piece) -> Result<()> {
        let Piece::Stripe(stripe) = piece else { return foreign_piece() };
        self.stripes.push(StripeInformation {
            offset: Some(self.file.size()),
            index_length: Some(0),
            data_length: Some(stripe.bytes.len() as u64 - stripe.footer_length),
            footer_length: Some(stripe.footer_length),
            number_of_rows: Some(stripe.summaries[0].values),
            ..Default::default()
        });
        self.metadata
            .stripe_stats
            .push(StripeStatistics { col_stats: self.layout.statistics(&stripe.summaries) });
        self.summaries.iter_mut().zip(&stripe.summaries).for_each(|(whole, part)| whole.merge(part));
        self.file.append(&stripe.bytes)
    }

    fn close(&mut self) -> Result<u64> {
        let footer = Footer {
            header_length: Some(MAGIC.len() as u64),
            content_length: Some(self.file.size()),
            stripes: std::mem::take(&mut self.stripes),
            types: self.layout.types.clone(),
            number_of_rows: Some(self.summaries[0].values),
            statistics: self.layout.statistics(&self.summaries),
            row_index_stride: Some(0),
            writer: Some(UNLISTED_WRITER),
            calendar: Some(CalendarKind::ProlepticGregorian as i32),
            ..Default::default()
        };
        let (compression, mut tail) = (self.layout.options.compression, Vec::new());
        let mut write =
            |message: Vec<u8>| compression.write(&message, &mut tail).cannot("write", self.file.location());
        let postscript = PostScript {
            metadata_length: Some(write(self.metadata.encode_to_vec())?),
            footer_length: Some(write(footer.encode_to_vec())?),
            compression: Some(compression.kind as i32),
            compression_block_size: Some(compression.block_bytes as u64),
            version: FILE_VERSION.to_vec(),
            writer_version: Some(WRITER_VERSION),
            magic: Some(MAGIC.to_owned()),
            ..Default::default()
        };
        tail.extend(postscript.encode_to_vec());
        tail.push(postscript.encoded_len() as u8);
        self.file.append(&tail)?;
        self.file.finish()
    }
}

struct StripeEncoder {
    layout: Arc<Layout>,
    name: String,
    settings: Settings,
    /// Empty between stripes.
    columns: Vec<ColumnBuilder>,
}

impl PartEncoder for StripeEncoder {
    fn encode(&mut self, columns: &[ArrayRef]) -> Result<Option<Piece>> {
        let Layout { options, types } = &*self.layout;
        self.columns.resize_with(types.len(), ColumnBuilder::new);
        let mut stripe = StripeBuilder {
            types,
            columns: &mut self.columns,
            settings: &self.settings,
            keeps_single_fields: options.keeps_single_fields,
        };
        stripe.push(0, "", &tuple_array(columns.to_vec(), None))?;
        let bytes: usize = self.columns.iter().map(ColumnBuilder::bytes).sum();
        if self.columns[0].summary.values < STRIPE_ROWS && bytes < options.stripe_bytes {
            Ok(None)
        } else {
            self.flush()
        }
    }

    fn flush(&mut self) -> Result<Option<Piece>> {
        let (columns, compression) = (std::mem::take(&mut self.columns), self.layout.options.compression);
        if columns.first().is_none_or(|rows| rows.summary.values == 0) {
            return Ok(None);
        }
        let (mut footer, mut bytes) = (
            StripeFooter { writer_timezone: Some(zone_name(machine_zone())), ..Default::default() },
            Vec::new(),
        );
        let kinds = self.layout.types.iter().map(proto::Type::kind).enumerate();
        let summaries = columns
            .into_iter()
            .zip(kinds)
            .map(|(column, kind)| column.finish(kind, compression, &mut footer, &mut bytes));
        let summaries = summaries.collect::<std::io::Result<_>>().cannot("write", &self.name)?;
        let footer_length =
            compression.write(&footer.encode_to_vec(), &mut bytes).cannot("write", &self.name)?;
        Ok(Some(Piece::Stripe(Stripe { bytes, footer_length, summaries })))
    }
}
