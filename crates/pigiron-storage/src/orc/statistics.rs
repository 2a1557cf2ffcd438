//! What a file says of each column in a stripe, by which readers skip stripes.

use orc_rust::proto::r#type::Kind;
use orc_rust::proto::{
    BinaryStatistics, BucketStatistics, ColumnStatistics, DecimalStatistics, DoubleStatistics,
    IntegerStatistics, StringStatistics, TimestampStatistics,
};
use pigiron_values::Value;

use super::tail::Column;
use super::time::machine_zone;
use crate::binary::filter::Statistics;

/// For a column at the top level.
pub fn read(stored: &ColumnStatistics, column: &Column, rows: u64) -> Option<Statistics> {
    let integers = || stored.int_statistics.as_ref().and_then(|it| it.minimum.zip(it.maximum));
    let doubles = || stored.double_statistics.as_ref().and_then(|it| it.minimum.zip(it.maximum));
    let texts =
        || stored.string_statistics.as_ref().and_then(|it| it.minimum.clone().zip(it.maximum.clone()));
    fn both<T>(bounds: Option<(T, T)>, value: fn(T) -> Value) -> Option<(Value, Value)> {
        bounds.map(|(least, greatest)| (value(least), value(greatest)))
    }
    let bounds = match column.kind {
        Kind::Byte | Kind::Short | Kind::Int => both(integers(), |int| Value::Int(int as i32)),
        Kind::Long => both(integers(), Value::Long),
        Kind::Float | Kind::Double => both(doubles(), Value::Double),
        Kind::String | Kind::Varchar => both(texts(), Value::Text),
        Kind::List | Kind::Map | Kind::Struct | Kind::Union => return None,
        _ => None,
    };
    let nulls = stored.number_of_values.and_then(|values| rows.checked_sub(values));
    Some(Statistics { ty: column.pig_type(), rows, nulls, bounds })
}

/// The statistics of what was written.
#[derive(Clone, Default)]
pub struct Summary {
    pub values: u64,
    pub has_null: bool,
    /// Of the bytes of text, or of the booleans that are true.
    pub total: u64,
    /// Readers trust the bounds of doubles only if this is a finite number.
    pub sum: f64,
    /// Integers and clock times are longs here, and floats are doubles.
    pub bounds: Option<(Value, Value)>,
}

impl Summary {
    pub fn include(&mut self, bounds: Option<(Value, Value)>) {
        self.bounds =
            self.bounds.take().into_iter().chain(bounds).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    }

    pub fn merge(&mut self, other: &Summary) {
        self.values += other.values;
        self.has_null |= other.has_null;
        self.total += other.total;
        self.sum += other.sum;
        self.include(other.bounds.clone());
    }

    pub fn message(&self, kind: Kind) -> ColumnStatistics {
        fn both<T>(summary: &Summary, plain: fn(&Value) -> Option<T>) -> (Option<T>, Option<T>) {
            summary.bounds.as_ref().map_or((None, None), |(least, greatest)| (plain(least), plain(greatest)))
        }
        let longs = both(self, |value| if let Value::Long(long) = value { Some(*long) } else { None });
        let doubles =
            both(self, |value| if let Value::Double(double) = value { Some(*double) } else { None });
        let texts = both(self, |value| match value {
            Value::BigDecimal(decimal) => Some(decimal.to_plain_string()),
            other => Some(other.to_string()),
        });
        let sum = Some(self.total as i64);
        let mut message = ColumnStatistics {
            number_of_values: Some(self.values),
            has_null: Some(self.has_null),
            ..Default::default()
        };
        match kind {
            Kind::Boolean => message.bucket_statistics = Some(BucketStatistics { count: vec![self.total] }),
            Kind::Int | Kind::Long => {
                message.int_statistics =
                    Some(IntegerStatistics { minimum: longs.0, maximum: longs.1, sum: None })
            }
            Kind::Float | Kind::Double => {
                let (minimum, maximum) = doubles;
                message.double_statistics = Some(DoubleStatistics { minimum, maximum, sum: Some(self.sum) })
            }
            Kind::String => {
                let (minimum, maximum) = texts;
                message.string_statistics =
                    Some(StringStatistics { minimum, maximum, sum, ..Default::default() })
            }
            Kind::Binary => message.binary_statistics = Some(BinaryStatistics { sum }),
            Kind::Decimal => {
                message.decimal_statistics =
                    Some(DecimalStatistics { minimum: texts.0, maximum: texts.1, sum: None })
            }
            Kind::Timestamp => {
                let instant = |clock_time| machine_zone().instant_near(clock_time);
                let (minimum, maximum) = (longs.0.map(instant), longs.1.map(instant));
                let (minimum_utc, maximum_utc) = longs;
                message.timestamp_statistics = Some(TimestampStatistics {
                    minimum,
                    maximum,
                    minimum_utc,
                    maximum_utc,
                    ..Default::default()
                })
            }
            _ => {}
        }
        message
    }
}
