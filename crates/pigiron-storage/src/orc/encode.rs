//! Pig's arrays as the streams of a stripe.

use std::io;

use arrow::array::{Array, ArrayRef, AsArray, BooleanBufferBuilder};
use arrow::compute::{filter, is_not_null};
use arrow::datatypes::{Float64Type, Int64Type};
use orc_rust::proto::column_encoding::Kind as Encoding;
use orc_rust::proto::stream::Kind as Stream;
use orc_rust::proto::r#type::Kind;
use orc_rust::proto::{self, ColumnEncoding, StripeFooter};
use pigiron_types::Type;
use pigiron_values::big::{BigDecimal, RoundingMode, ToPrimitive};
use pigiron_values::datetime::SECOND;
use pigiron_values::{Lists, Ordered, Reader, Settings, Value, ValueError, Views, cast, member, tuple_array};

use super::runs_writer::{put_bits, put_integers};
use super::statistics::Summary;
use super::stream::Compression;
use super::time;
use crate::binary::cursor::put_wide_signed_varint;

/// Hive's default decimal, which Pig writes.
pub const DECIMAL_DIGITS: u32 = 38;
pub const DECIMAL_SCALE: u32 = 18;

/// A dictionary is given up when, after this many values, more than half are distinct.
const DICTIONARY_TRIAL: usize = 10_000;

type Result<T> = std::result::Result<T, ValueError>;

/// Gathers one stripe. Its columns are numbered as the file's types are.
pub struct StripeBuilder<'a> {
    pub types: &'a [proto::Type],
    pub columns: &'a mut [ColumnBuilder],
    pub settings: &'a Settings,
    /// Otherwise a bag of tuples of one field is a list of that field.
    pub keeps_single_fields: bool,
}

pub struct ColumnBuilder {
    present: BooleanBufferBuilder,
    booleans: BooleanBufferBuilder,
    data: Vec<u8>,
    /// Of text, until it is known whether they go into a dictionary.
    text_lengths: Vec<i64>,
    /// The lengths of lists, the scales of decimals or the nanoseconds of timestamps.
    second: Vec<u8>,
    pub summary: Summary,
}

impl StripeBuilder<'_> {
    /// `name` is that of the nearest struct member, for a message.
    pub fn push(&mut self, id: usize, name: &str, array: &ArrayRef) -> Result<()> {
        let (ty, column) = (&self.types[id], &mut self.columns[id]);
        let array = &match array.nulls().filter(|nulls| nulls.null_count() > 0) {
            Some(nulls) => {
                column.present.append_buffer(nulls.inner());
                column.summary.has_null = true;
                filter(array, &is_not_null(array)?)?
            }
            None => {
                column.present.append_n(array.len(), true);
                array.clone()
            }
        };
        column.summary.values += array.len() as u64;
        let members = match ty.kind() {
            Kind::Struct => array.clone(),
            Kind::List | Kind::Map => {
                let lists = Lists::of(array)?;
                let lengths: Vec<_> = lists.ranges().map(|range| range.len() as i64).collect();
                put_integers(&lengths, false, &mut column.second);
                let is_single = lists.items.as_struct_opt().is_some_and(|tuples| tuples.num_columns() == 1);
                match ty.kind() == Kind::List && (self.keeps_single_fields || !is_single) {
                    true => tuple_array(vec![lists.items], None),
                    false => lists.items,
                }
            }
            _ => return column.push_simple(ty, name, array, self.settings),
        };
        for (at, id) in ty.subtypes.iter().enumerate() {
            self.push(
                *id as usize,
                ty.field_names.get(at).map_or(name, String::as_str),
                &member(&members, at)?,
            )?;
        }
        Ok(())
    }
}

impl ColumnBuilder {
    pub fn new() -> ColumnBuilder {
        let (present, booleans) = (BooleanBufferBuilder::new(0), BooleanBufferBuilder::new(0));
        let (data, text_lengths, second) = Default::default();
        ColumnBuilder { present, booleans, data, text_lengths, second, summary: Summary::default() }
    }

    pub fn bytes(&self) -> usize {
        self.data.len() + self.second.len() + 8 * self.text_lengths.len() + self.present.len() / 8
    }

    /// The array has no nulls.
    fn push_simple(
        &mut self,
        ty: &proto::Type,
        name: &str,
        array: &ArrayRef,
        settings: &Settings,
    ) -> Result<()> {
        let to = |ty: Type| cast(array, &ty, settings).map(|converted| converted.array);
        match ty.kind() {
            Kind::Boolean => {
                self.booleans.append_buffer(array.as_boolean().values());
                self.summary.total += array.as_boolean().true_count() as u64;
            }
            Kind::Int | Kind::Long => {
                let longs = to(Type::Long)?;
                let longs = longs.as_primitive::<Int64Type>().values();
                self.summary.include(bounds(longs.iter().copied(), |long| *long, Value::Long));
                put_integers(longs, true, &mut self.data);
            }
            Kind::Timestamp => self.push_timestamps(to(Type::Long)?.as_primitive::<Int64Type>().values()),
            Kind::Float | Kind::Double => {
                let doubles = to(Type::Double)?;
                let doubles = doubles.as_primitive::<Float64Type>().values();
                self.summary.include(bounds(doubles.iter().copied(), |double| double.rank(), Value::Double));
                self.summary.sum += doubles.iter().sum::<f64>();
                match ty.kind() {
                    Kind::Float => {
                        self.data.extend(doubles.iter().flat_map(|double| (*double as f32).to_le_bytes()))
                    }
                    _ => self.data.extend(doubles.iter().flat_map(|double| double.to_le_bytes())),
                }
            }
            Kind::Decimal => self.push_decimals(&to(Type::BigDecimal)?, ty.scale(), name)?,
            _ => {
                let bytes = to(Type::Bytes)?;
                let views = Views::of(&bytes)?;
                for value in (0..bytes.len()).map(|row| views.get(row)) {
                    self.data.extend_from_slice(value);
                    self.text_lengths.push(value.len() as i64);
                }
                self.summary.total = self.data.len() as u64;
            }
        }
        Ok(())
    }

    fn push_timestamps(&mut self, millis: &[i64]) {
        let zone = time::machine_zone();
        let (epoch, clock_times) =
            (time::epoch_seconds(zone), millis.iter().map(|at| at + zone.offset_at(*at)));
        self.summary.include(bounds(clock_times, |clock_time| *clock_time, Value::Long));
        let (seconds, nanos): (Vec<_>, Vec<_>) =
            millis.iter().map(|at| (at / SECOND - epoch, time::stored_nanos(*at))).unzip();
        put_integers(&seconds, true, &mut self.data);
        put_integers(&nanos, false, &mut self.second);
    }

    fn push_decimals(&mut self, array: &ArrayRef, most_scale: u32, name: &str) -> Result<()> {
        let (reader, mut decimals, mut scales) = (Reader::new(array)?, Vec::<BigDecimal>::new(), Vec::new());
        let most_digits = i64::from(DECIMAL_DIGITS - most_scale);
        for row in 0..array.len() {
            let Value::BigDecimal(decimal) = reader.cell(row).into() else { continue };
            let scale = decimal.fractional_digit_count().clamp(0, most_scale.into());
            let decimal = decimal.with_scale_round(scale, RoundingMode::HalfUp);
            let digits = decimal.as_bigint_and_scale().0.to_i128();
            let Some(digits) = digits.filter(|_| decimal.digits() as i64 - scale <= most_digits) else {
                return Err(ValueError::new(format!(
                    "{name} has a value with more than {most_digits} digits before the point, which OrcStorage's \
                     decimals cannot hold; cast it to chararray"
                )));
            };
            put_wide_signed_varint(digits, &mut self.data);
            scales.push(scale);
            decimals.push(decimal);
        }
        put_integers(&scales, true, &mut self.second);
        self.summary.include(bounds(decimals.iter(), |decimal| *decimal, |it| Value::BigDecimal(it.clone())));
        Ok(())
    }

    /// Appends the column's streams to a stripe.
    pub fn finish(
        mut self,
        (id, kind): (usize, Kind),
        compression: Compression,
        footer: &mut StripeFooter,
        out: &mut Vec<u8>,
    ) -> io::Result<Summary> {
        let mut put = |stream: Stream, content: &[u8]| {
            let length = Some(compression.write(content, out)?);
            footer.streams.push(proto::Stream { kind: Some(stream as i32), column: Some(id as u32), length });
            io::Result::Ok(())
        };
        let bits = |bits: &BooleanBufferBuilder| {
            let mut runs = Vec::new();
            put_bits(&bits.as_slice()[..bits.len().div_ceil(8)], &mut runs);
            runs
        };
        let unsigned = |integers: &[i64]| {
            let mut runs = Vec::new();
            put_integers(integers, false, &mut runs);
            runs
        };
        if self.summary.has_null {
            put(Stream::Present, &bits(&self.present))?;
        }
        let mut rest = &self.data[..];
        let texts = self
            .text_lengths
            .iter()
            .map(move |length| rest.split_off(..*length as usize).unwrap_or_default());
        let text_value = |text: &[u8]| Value::Text(String::from_utf8_lossy(text).into_owned());
        let (mut encoding, mut dictionary_size) = (Encoding::DirectV2, None);
        match kind {
            Kind::Struct => {}
            Kind::Boolean => put(Stream::Data, &bits(&self.booleans))?,
            Kind::List | Kind::Map => put(Stream::Length, &self.second)?,
            Kind::String | Kind::Binary => {
                match (kind == Kind::String).then(|| dictionary(texts.clone())).flatten() {
                    Some((words, indexes)) => {
                        self.summary.include(bounds(words.iter().copied(), |word| *word, text_value));
                        put(Stream::Data, &unsigned(&indexes))?;
                        put(
                            Stream::Length,
                            &unsigned(&words.iter().map(|word| word.len() as i64).collect::<Vec<_>>()),
                        )?;
                        put(Stream::DictionaryData, &words.concat())?;
                        (encoding, dictionary_size) = (Encoding::DictionaryV2, Some(words.len() as u32));
                    }
                    None => {
                        if kind == Kind::String {
                            self.summary.include(bounds(texts, |text| *text, text_value));
                        }
                        put(Stream::Data, &self.data)?;
                        put(Stream::Length, &unsigned(&self.text_lengths))?;
                    }
                }
            }
            Kind::Decimal | Kind::Timestamp => {
                put(Stream::Data, &self.data)?;
                put(Stream::Secondary, &self.second)?;
            }
            _ => put(Stream::Data, &self.data)?,
        }
        if matches!(kind, Kind::Struct | Kind::Boolean | Kind::Float | Kind::Double) {
            encoding = Encoding::Direct;
        }
        footer.columns.push(ColumnEncoding {
            kind: Some(encoding as i32),
            dictionary_size,
            bloom_encoding: None,
        });
        Ok(self.summary)
    }
}

fn bounds<T, K: Ord>(
    values: impl Iterator<Item = T> + Clone,
    key: impl Fn(&T) -> K,
    value: impl Fn(T) -> Value,
) -> Option<(Value, Value)> {
    Some((value(values.clone().min_by_key(&key)?), value(values.max_by_key(&key)?)))
}

/// The distinct texts in order, and each value's place among them, unless too few repeat.
fn dictionary<'a>(texts: impl Iterator<Item = &'a [u8]>) -> Option<(Vec<&'a [u8]>, Vec<i64>)> {
    let (mut numbers, mut indexes) = (foldhash::HashMap::default(), Vec::new());
    for text in texts {
        let next = numbers.len() as i64;
        indexes.push(*numbers.entry(text).or_insert(next));
        if indexes.len() >= DICTIONARY_TRIAL && 2 * numbers.len() > indexes.len() {
            return None;
        }
    }
    let mut words: Vec<_> = numbers.into_iter().collect();
    words.sort_unstable();
    let mut places = vec![0; words.len()];
    words.iter().zip(0..).for_each(|((_, number), place)| places[*number as usize] = place);
    indexes.iter_mut().for_each(|index| *index = places[*index as usize]);
    (words.len() < indexes.len()).then(|| (words.into_iter().map(|(word, _)| word).collect(), indexes))
}
