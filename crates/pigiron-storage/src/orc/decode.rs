//! A stripe's streams as Pig's arrays.

use std::collections::HashMap;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BooleanArray, Float32Array, Float64Array, Int32Array, Int64Array, UInt32Array,
    new_null_array,
};
use arrow::buffer::NullBuffer;
use arrow::compute::{filter, is_not_null, take};
use bytes::{Buf, Bytes};
use orc_rust::proto::column_encoding::Kind as Encoding;
use orc_rust::proto::stream::Kind as Stream;
use orc_rust::proto::r#type::Kind;
use orc_rust::proto::{ColumnEncoding, StripeFooter};
use pigiron_types::{Shape, Type};
use pigiron_values::big::{self, BigDecimal};
use pigiron_values::datetime::{DAY, Zone};
use pigiron_values::{BytesBuilder, Lists, Settings, arrow_type, bytes_to_text, cast, tuple_array};

use super::runs::{self, Bits, Runs};
use super::stream::Compression;
use super::tail::Column;
use super::time::{self, Zones};
use crate::binary::chunk::bag_tuples;
use crate::binary::maps::without_repeated_keys;
use crate::binary::window::Window;
use crate::binary::{MAX_RECORD_BYTES, damaged, too_large};
use crate::files::OpenFile;

/// In the lists of one chunk. Items can take no bytes at all, so their streams do not limit them.
const MOST_ITEMS: usize = 1 << 28;

pub enum Place {
    /// From a remote system, with the stripe's other streams.
    Fetched(Bytes),
    /// Read a little at a time, which keeps it in the CPU's cache.
    InFile(Range<u64>),
}

/// The streams of one stripe that are in use.
pub struct Streams<'a> {
    pub footer: &'a StripeFooter,
    pub file: &'a OpenFile,
    pub places: HashMap<(usize, Stream), Place>,
    pub compression: Compression,
    /// The zone in which datetimes are shown.
    pub zone: Zone,
}

pub struct Decoder {
    present: Option<Bits>,
    /// Of the rows that are not null.
    values: Values,
}

enum Values {
    Absent(Type),
    Boolean(Bits),
    Byte(Runs<u8>),
    Int(Runs<i64>),
    Long(Runs<i64>),
    Float(Window),
    Double(Window),
    Direct(Strings),
    Dictionary(ArrayRef, Runs<i64>),
    Decimal {
        digits: Window,
        scales: Runs<i64>,
    },
    Date(Runs<i64>, Zones),
    Timestamp {
        seconds: Runs<i64>,
        nanos: Runs<i64>,
        epoch: i64,
        zones: Zones,
    },
    Struct(Vec<Decoder>),
    /// The members of a bag's tuples or a map's entries, or a bag's tuples themselves.
    List {
        lengths: Runs<i64>,
        items: Vec<Decoder>,
        kind: ListKind,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum ListKind {
    OfTuples,
    OfValues,
    Map,
}

struct Strings {
    lengths: Runs<i64>,
    bytes: Window,
    is_text: bool,
}

impl Streams<'_> {
    fn open(&self, column: &Column, stream: Stream) -> Window {
        match self.places.get(&(column.id, stream)) {
            Some(Place::Fetched(bytes)) => self.compression.open(bytes.clone().reader()),
            Some(Place::InFile(range)) => {
                self.compression.open(self.file.reader(range.clone()).take(range.end - range.start))
            }
            None => self.compression.open(io::empty()),
        }
    }

    fn encoding(&self, column: &Column) -> io::Result<&ColumnEncoding> {
        self.footer.columns.get(column.id).ok_or_else(|| damaged("a stripe lacks a column"))
    }

    fn integers(&self, column: &Column, stream: Stream, is_signed: bool) -> io::Result<Runs<i64>> {
        let is_version_2 =
            matches!(self.encoding(column)?.kind(), Encoding::DirectV2 | Encoding::DictionaryV2);
        Ok(runs::integers(self.open(column, stream), is_version_2, is_signed))
    }

    /// `ty` says which members of structs are wanted.
    pub fn decoder(&self, column: &Column, ty: &Type) -> io::Result<Decoder> {
        let narrows = match column.kind {
            Kind::Long => *ty == Type::Int,
            Kind::Float => matches!(ty, Type::Int | Type::Long),
            Kind::Double | Kind::Decimal => matches!(ty, Type::Int | Type::Long | Type::Float),
            _ => false,
        };
        if narrows {
            let (name, stored) = (&column.name, column.pig_type());
            return Err(io::Error::other(format!(
                "its column {name} is {stored}, which the newest file's {ty} cannot hold"
            )));
        }
        let data = || self.open(column, Stream::Data);
        let signed = |stream| self.integers(column, stream, true);
        let values = match column.kind {
            Kind::Boolean => Values::Boolean(Bits::new(data())),
            Kind::Byte => Values::Byte(runs::bytes(data())),
            Kind::Short | Kind::Int => Values::Int(signed(Stream::Data)?),
            Kind::Long => Values::Long(signed(Stream::Data)?),
            Kind::Float => Values::Float(data()),
            Kind::Double => Values::Double(data()),
            Kind::String | Kind::Varchar | Kind::Char | Kind::Binary => self.strings(column)?,
            Kind::Decimal => Values::Decimal { digits: data(), scales: signed(Stream::Secondary)? },
            Kind::Date => Values::Date(signed(Stream::Data)?, Zones { written: Zone::UTC, shown: self.zone }),
            Kind::Timestamp | Kind::TimestampInstant => {
                let (epoch_zone, written) = match column.kind {
                    Kind::Timestamp => {
                        time::parse_zone(self.footer.writer_timezone()).map(|zone| (zone, zone))?
                    }
                    _ => (Zone::UTC, time::machine_zone()),
                };
                Values::Timestamp {
                    seconds: signed(Stream::Data)?,
                    nanos: self.integers(column, Stream::Secondary, false)?,
                    epoch: time::epoch_seconds(epoch_zone),
                    zones: Zones { written, shown: self.zone },
                }
            }
            Kind::List | Kind::Map => self.list(column, ty)?,
            Kind::Struct if column.is_tuple() => {
                let fields = if let Type::Tuple(Shape::Known(fields)) = ty {
                    fields.clone()
                } else {
                    column.shape().columns()
                };
                let member = |(member, ty): (Option<&Column>, &Type)| match member {
                    Some(member) => self.decoder(member, ty),
                    None => Ok(Decoder { present: None, values: Values::Absent(ty.clone()) }),
                };
                let members =
                    column.members_for(&fields).into_iter().zip(fields.iter().map(|field| &field.ty));
                Values::Struct(members.map(member).collect::<io::Result<_>>()?)
            }
            Kind::Struct | Kind::Union => {
                let name = &column.name;
                return Err(io::Error::other(format!(
                    "its column {name} is a union or an empty struct, which Pig lacks"
                )));
            }
        };
        let has_nulls = self.places.contains_key(&(column.id, Stream::Present));
        Ok(Decoder { present: has_nulls.then(|| Bits::new(self.open(column, Stream::Present))), values })
    }

    fn strings(&self, column: &Column) -> io::Result<Values> {
        let strings = |stream| {
            let (lengths, is_text) =
                (self.integers(column, Stream::Length, false)?, column.kind != Kind::Binary);
            io::Result::Ok(Strings { lengths, bytes: self.open(column, stream), is_text })
        };
        let encoding = self.encoding(column)?;
        Ok(match encoding.kind() {
            Encoding::Direct | Encoding::DirectV2 => Values::Direct(strings(Stream::Data)?),
            Encoding::Dictionary | Encoding::DictionaryV2 => Values::Dictionary(
                strings(Stream::DictionaryData)?.read(encoding.dictionary_size() as usize)?,
                self.integers(column, Stream::Data, false)?,
            ),
        })
    }

    fn list(&self, column: &Column, ty: &Type) -> io::Result<Values> {
        let item = &column.members[column.members.len() - 1];
        let kind = match column.kind {
            Kind::Map => ListKind::Map,
            _ if item.is_tuple() => ListKind::OfTuples,
            _ => ListKind::OfValues,
        };
        let item_type = match (kind, ty) {
            (ListKind::Map, Type::Map(values)) => Type::clone(values),
            (ListKind::OfTuples, Type::Bag(shape, _)) => Type::Tuple(shape.clone()),
            (ListKind::OfValues, Type::Bag(Shape::Known(fields), _)) => fields[0].ty.clone(),
            _ => item.pig_type(),
        };
        let keys = (kind == ListKind::Map).then(|| self.decoder(&column.members[0], &Type::CharArray));
        let items = keys.into_iter().chain([self.decoder(item, &item_type)]).collect::<io::Result<_>>()?;
        Ok(Values::List { lengths: self.integers(column, Stream::Length, false)?, items, kind })
    }
}

impl Decoder {
    pub fn read(&mut self, rows: usize) -> io::Result<ArrayRef> {
        let nulls = self.present.as_mut().map(|present| present.read(rows)).transpose()?.map(NullBuffer::new);
        let Some(nulls) = nulls.filter(|nulls| nulls.null_count() > 0) else { return self.values.read(rows) };
        let values = self.values.read(rows - nulls.null_count())?;
        if values.is_empty() {
            return Ok(new_null_array(values.data_type(), rows));
        }
        let mut places = vec![0; rows];
        nulls.valid_indices().zip(0..).for_each(|(row, place)| places[row] = place);
        take(&values, &UInt32Array::new(places.into(), Some(nulls)), None).map_err(io::Error::other)
    }
}

impl Values {
    fn read(&mut self, count: usize) -> io::Result<ArrayRef> {
        Ok(match self {
            Values::Absent(ty) => new_null_array(&arrow_type(ty), count),
            Values::Boolean(bits) => Arc::new(BooleanArray::new(bits.read(count)?, None)),
            Values::Byte(runs) => Arc::new(Int32Array::from_iter_values(
                runs.read(count)?.iter().map(|byte| i32::from(*byte as i8)),
            )),
            Values::Int(runs) => {
                Arc::new(Int32Array::from_iter_values(runs.read(count)?.iter().map(|int| *int as i32)))
            }
            Values::Long(runs) => Arc::new(Int64Array::from(runs.read(count)?)),
            Values::Float(stream) => Arc::new(Float32Array::from(fixed(stream, count, f32::from_le_bytes)?)),
            Values::Double(stream) => Arc::new(Float64Array::from(fixed(stream, count, f64::from_le_bytes)?)),
            Values::Direct(strings) => strings.read(count)?,
            Values::Dictionary(words, runs) => {
                let (indexes, size) = (runs.read(count)?, words.len() as u64);
                if indexes.iter().fold(false, |is_beyond, index| is_beyond | (*index as u64 >= size)) {
                    return Err(damaged("a value is not in its dictionary"));
                }
                let indexes = UInt32Array::from_iter_values(indexes.iter().map(|index| *index as u32));
                take(words, &indexes, None).map_err(io::Error::other)?
            }
            Values::Decimal { digits, scales } => {
                let next =
                    |scale| decimal(digits.parse(|cursor| cursor.wide_signed_varint())?, scale).map(Some);
                let values = scales.read(count)?.into_iter().map(next).collect::<io::Result<Vec<_>>>()?;
                big::decimal_array(values.into_iter()).map_err(io::Error::other)?
            }
            Values::Date(days, zones) => {
                zones.datetimes(days.read(count)?.iter().map(|day| day.saturating_mul(DAY)))?
            }
            Values::Timestamp { seconds, nanos, epoch, zones } => {
                let parts = seconds.read(count)?.into_iter().zip(nanos.read(count)?);
                zones.datetimes(
                    parts.map(|(seconds, nanos)| time::millis(seconds.saturating_add(*epoch), nanos)),
                )?
            }
            Values::Struct(members) => tuple_array(read_each(members, count)?, None),
            Values::List { lengths, items, kind } => {
                let mut offsets = vec![0usize];
                for length in lengths.read(count)? {
                    offsets.push(offsets[offsets.len() - 1].saturating_add(length as usize));
                }
                if offsets[count] > MOST_ITEMS {
                    return Err(too_large("a list", MAX_RECORD_BYTES));
                }
                let members = read_each(items, offsets[count])?;
                lists(*kind, offsets, members).map_err(io::Error::other)?
            }
        })
    }
}

fn read_each(decoders: &mut [Decoder], count: usize) -> io::Result<Vec<ArrayRef>> {
    decoders.iter_mut().map(|decoder| decoder.read(count)).collect()
}

fn fixed<const N: usize, T>(
    stream: &mut Window,
    count: usize,
    value: impl Fn([u8; N]) -> T,
) -> io::Result<Vec<T>> {
    Ok(stream.take(count * N)?.as_chunks().0.iter().map(|bytes| value(*bytes)).collect())
}

impl Strings {
    fn read(&mut self, count: usize) -> io::Result<ArrayRef> {
        let lengths = self.lengths.read(count)?;
        let mut values = BytesBuilder::new(count);
        for length in lengths {
            values.push(self.bytes.take(length as usize)?);
        }
        let values = values.finish();
        Ok(if self.is_text { Arc::new(bytes_to_text(values.as_binary_view())) } else { values })
    }
}

fn lists(
    kind: ListKind,
    mut offsets: Vec<usize>,
    mut members: Vec<ArrayRef>,
) -> pigiron_values::Result<ArrayRef> {
    if kind != ListKind::Map {
        let items =
            if kind == ListKind::OfTuples { bag_tuples(&members[0])? } else { tuple_array(members, None) };
        return Ok(Lists { offsets, items, nulls: None }.into_bag());
    }
    members[0] = cast(&members[0], &Type::CharArray, &Settings::default())?.array;
    // Pig drops an entry whose key is null.
    if members[0].null_count() > 0 {
        let (has_key, mut end, mut kept) = (is_not_null(&members[0])?, 0, 0);
        for offset in &mut offsets {
            kept += has_key.slice(end, *offset - end).true_count();
            end = std::mem::replace(offset, kept);
        }
        members = members.iter().map(|member| filter(member, &has_key)).collect::<Result<_, _>>()?;
    }
    Ok(without_repeated_keys(Lists { offsets, items: tuple_array(members, None), nulls: None }.into_map()?)?)
}

/// Without zeros at the end of its fraction, as Hive has it.
fn decimal(mut digits: i128, mut scale: i64) -> io::Result<BigDecimal> {
    if !(-128..128).contains(&scale) {
        return Err(damaged("a decimal has an impossible scale"));
    }
    while scale > 0 && digits % 10 == 0 {
        (digits, scale) = (digits / 10, scale - 1);
    }
    Ok(BigDecimal::new(digits.into(), scale).with_scale(scale.max(0)))
}
