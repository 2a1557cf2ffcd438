//! Casts to numbers, booleans and datetimes.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, ArrowPrimitiveType, AsArray, BooleanArray, Int64Array, PrimitiveArray, new_null_array,
};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::datatypes::{DataType, Decimal128Type, Float32Type, Float64Type, Int32Type, Int64Type};
use pigiron_types::Type;

use crate::big::{self, BigDecimal, Zero};
use crate::datetime::{self, DateTime};
use crate::{Ordered, Result, Settings, Views, arrow_type, parse};

/// All null where the two types have no conversion.
pub(super) fn convert(array: &ArrayRef, to: &Type, settings: &Settings) -> Result<ArrayRef> {
    // Rust's `as` is Java's cast: integers wrap, and floats saturate with NaN as zero.
    macro_rules! from_number {
        ($arrow:ty, $exact:expr) => {{
            let values = array.as_primitive::<$arrow>();
            let exact = values.iter().map(|value| value.and_then($exact));
            match to {
                Type::Int => Arc::new(values.unary::<_, Int32Type>(|value| value as i32)),
                Type::Long => Arc::new(values.unary::<_, Int64Type>(|value| value as i64)),
                Type::Float => Arc::new(values.unary::<_, Float32Type>(|value| value as f32)),
                Type::Double => Arc::new(values.unary::<_, Float64Type>(|value| value as f64)),
                Type::Boolean => Arc::new(BooleanArray::from_unary(values, |value| value as f64 != 0.0)),
                Type::DateTime => {
                    let zone = settings.zone();
                    let time = |value| DateTime::new(value as i64, zone).map(DateTime::pack);
                    let times = match values.values().iter().all(|&value| time(value).is_some()) {
                        true => values.unary::<_, Decimal128Type>(|value| {
                            DateTime { millis: value as i64, zone }.pack()
                        }),
                        false => values.unary_opt(time),
                    };
                    Arc::new(times.with_data_type(arrow_type(to)))
                }
                _ => from_decimals(exact, to)?,
            }
        }};
    }
    #[allow(clippy::unnecessary_cast)]
    Ok(match (array.data_type(), to) {
        (DataType::Int32, _) => from_number!(Int32Type, |value| Some(BigDecimal::from(value))),
        (DataType::Int64, _) => from_number!(Int64Type, |value| Some(BigDecimal::from(value))),
        (DataType::Float32, _) => from_number!(Float32Type, |value| big::from_double(value.into())),
        (DataType::Float64, _) => from_number!(Float64Type, big::from_double),
        (DataType::Boolean, _) if to.is_number() => {
            let ones: Int64Array = array.as_boolean().iter().map(|value| value.map(i64::from)).collect();
            convert(&(Arc::new(ones) as ArrayRef), to, settings)?
        }
        (DataType::Decimal128(..), _) if to.is_number() => {
            let millis = array.as_primitive::<Decimal128Type>().unary::<_, Int64Type>(Ordered::rank);
            convert(&(Arc::new(millis) as ArrayRef), to, settings)?
        }
        (DataType::LargeUtf8, _) => from_decimals(array.as_string::<i64>().iter().map(decimal), to)?,
        (DataType::Utf8, _) => from_decimals(array.as_string::<i32>().iter().map(decimal), to)?,
        (DataType::Utf8View | DataType::BinaryView, _) => from_text(array, to, settings)?,
        _ => new_null_array(&arrow_type(to), array.len()),
    })
}

fn decimal(text: Option<&str>) -> Option<BigDecimal> {
    big::parse_decimal(text?.as_bytes())
}

fn from_decimals(values: impl ExactSizeIterator<Item = Option<BigDecimal>>, to: &Type) -> Result<ArrayRef> {
    fn each<T: ArrowPrimitiveType>(
        values: impl Iterator<Item = Option<BigDecimal>>,
        convert: fn(&BigDecimal) -> Option<T::Native>,
    ) -> ArrayRef {
        Arc::new(values.map(|value| convert(&value?)).collect::<PrimitiveArray<T>>())
    }
    Ok(match to {
        Type::Int => each::<Int32Type>(values, |value| Some(big::low_bits(&big::truncate(value)) as i32)),
        Type::Long => each::<Int64Type>(values, |value| Some(big::low_bits(&big::truncate(value)))),
        Type::Float => each::<Float32Type>(values, |value| parse::float(big::print(value).as_bytes())),
        Type::Double => each::<Float64Type>(values, |value| parse::double(big::print(value).as_bytes())),
        Type::Boolean => Arc::new(values.map(|value| Some(!value?.is_zero())).collect::<BooleanArray>()),
        Type::BigInteger => big::integer_array(values.map(|value| Some(big::truncate(&value?)))),
        Type::BigDecimal => big::decimal_array(values)?,
        _ => new_null_array(&arrow_type(to), values.len()),
    })
}

fn from_text(array: &ArrayRef, to: &Type, settings: &Settings) -> Result<ArrayRef> {
    let views = Views::of(array)?;
    let texts = (0..array.len()).map(|row| array.is_valid(row).then(|| views.get(row)));
    let short = |row| parse::short_decimal((views.view(row) >> 32) as u64, views.view(row) as u32 as usize);
    let whole = |row| short(row).filter(|(_, places)| *places == 0).map(|(digits, _)| digits);
    Ok(match to {
        Type::Int => parsed::<Int32Type>(array, to, |row| {
            whole(row).map(|number| number as i32).or_else(|| parse::int(views.get(row)))
        }),
        Type::Long => {
            let general =
                if array.data_type() == &DataType::BinaryView { parse::long } else { parse::unsuffixed_long };
            parsed::<Int64Type>(array, to, |row| {
                whole(row).map(i64::from).or_else(|| general(views.get(row)))
            })
        }
        Type::Float => parsed::<Float32Type>(array, to, |row| parse::float(views.get(row))),
        Type::Double => parsed::<Float64Type>(array, to, |row| {
            // Both numbers are exact, so their quotient is the nearest double.
            const SCALES: [f64; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];
            short(row)
                .map(|(digits, places)| f64::from(digits) / SCALES[places])
                .or_else(|| parse::double(views.get(row)))
        }),
        Type::DateTime => {
            let zone = settings.zone();
            parsed::<Decimal128Type>(array, to, |row| Some(datetime::parse_iso(views.get(row), zone)?.pack()))
        }
        Type::Boolean => Arc::new(texts.map(|text| parse::boolean(text?)).collect::<BooleanArray>()),
        Type::BigInteger => big::integer_array(texts.map(|text| big::parse_integer(text?))),
        Type::BigDecimal => big::decimal_array(texts.map(|text| big::parse_decimal(text?)))?,
        _ => new_null_array(&arrow_type(to), array.len()),
    })
}

/// Null slots are parsed too: their junk is harmless, and the loop needs no branch for them.
fn parsed<T: ArrowPrimitiveType>(
    array: &ArrayRef,
    to: &Type,
    parse: impl Fn(usize) -> Option<T::Native>,
) -> ArrayRef {
    let mut values = vec![T::Native::default(); array.len()];
    let valid = BooleanBuffer::collect_bool(values.len(), |row| {
        parse(row).map(|value| values[row] = value).is_some()
    });
    let nulls = NullBuffer::union(array.nulls(), Some(&valid.into())).filter(|nulls| nulls.null_count() > 0);
    Arc::new(PrimitiveArray::<T>::new(values.into(), nulls).with_data_type(arrow_type(to)))
}
