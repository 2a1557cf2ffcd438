//! Turns a column as Parquet gave it into the Pig type that the script sees. Members are picked by name,
//! and one that the file lacks is null.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, ListArray, StructArray, new_null_array};
use arrow::buffer::OffsetBuffer;
use arrow::datatypes::{DataType, Field as ArrowField, Int64Type, TimeUnit};
use pigiron_types::{Field, Shape, Type};
use pigiron_values::datetime::DAY;
use pigiron_values::{Settings, arrow_type, bag_array, cast, map_array, tuple_array};

use super::schema::pig_field;
use crate::binary::maps::without_repeated_keys;
use crate::error::Result;

pub struct Conformer<'a> {
    pub settings: &'a Settings,
    /// Values that did not convert, and the row of the first where it is one of the outermost array.
    pub failures: usize,
    pub first_failure: Option<usize>,
}

impl Conformer<'_> {
    pub fn conform(&mut self, array: &ArrayRef, ty: &Type) -> Result<ArrayRef> {
        let stored = pig_field(&ArrowField::new("", array.data_type().clone(), true))?.ty;
        let shaped = match (array.data_type(), ty) {
            (DataType::Struct(_), Type::Tuple(Shape::Known(fields))) => {
                self.tuples(array.as_struct(), fields)?
            }
            (DataType::List(item), Type::Bag(Shape::Known(fields), _)) => {
                self.bags(array.as_list(), item, fields)?
            }
            (DataType::Map(..), Type::Map(values)) => {
                let maps = array.as_map();
                let (keys, values) =
                    (self.conform(maps.keys(), &Type::CharArray)?, self.conform(maps.values(), values)?);
                self.first_failure = None;
                without_repeated_keys(map_array(maps.offsets().clone(), keys, values, maps.nulls().cloned()))?
            }
            (DataType::Timestamp(..) | DataType::Date32 | DataType::Date64, Type::DateTime) => {
                milliseconds(array)?
            }
            (DataType::Null, _) => new_null_array(&arrow_type(ty), array.len()),
            _ if stored.is_complex() => self.conform(array, &stored)?,
            _ => simple(array, &stored, self.settings)?,
        };
        self.cast(&shaped, ty)
    }

    fn cast(&mut self, array: &ArrayRef, ty: &Type) -> Result<ArrayRef> {
        if *array.data_type() == arrow_type(ty) {
            return Ok(array.clone());
        }
        let converted = cast(array, ty, self.settings)?;
        self.failures += converted.failures;
        self.first_failure = self.first_failure.or(converted.first_failure);
        Ok(converted.array)
    }

    fn tuples(&mut self, structs: &StructArray, fields: &[Field]) -> Result<ArrayRef> {
        let member = |field: &Field| match structs.column_by_name(field.name.as_deref().unwrap_or_default()) {
            Some(column) => self.conform(column, &field.ty),
            None => Ok(new_null_array(&arrow_type(&field.ty), structs.len())),
        };
        Ok(tuple_array(fields.iter().map(member).collect::<Result<_>>()?, structs.nulls().cloned()))
    }

    fn bags(&mut self, lists: &ListArray, item: &ArrowField, fields: &[Field]) -> Result<ArrayRef> {
        // An item is either the bag's tuple, or that tuple's only field.
        let is_only_field = |structs: &StructArray| match fields {
            [only] => {
                only.name.as_deref() == Some(item.name()) && structs.column_by_name(item.name()).is_none()
            }
            _ => false,
        };
        let tuples = match lists.values().as_struct_opt().filter(|structs| !is_only_field(structs)) {
            Some(structs) => self.tuples(structs, fields)?,
            None => {
                let absent = |field: &Field| new_null_array(&arrow_type(&field.ty), lists.values().len());
                let first = self.conform(lists.values(), &fields[0].ty)?;
                tuple_array([first].into_iter().chain(fields[1..].iter().map(absent)).collect(), None)
            }
        };
        self.first_failure = None;
        let offsets = OffsetBuffer::new(lists.offsets().iter().map(|offset| i64::from(*offset)).collect());
        Ok(bag_array(offsets, tuples, lists.nulls().cloned()))
    }
}

/// Rounded down, also before 1970, where Arrow's cast would round up.
fn milliseconds(times: &ArrayRef) -> Result<ArrayRef> {
    let counts = arrow::compute::cast(times, &DataType::Int64)?;
    let (factor, divisor) = match times.data_type() {
        DataType::Date32 => (DAY, 1),
        DataType::Timestamp(TimeUnit::Second, _) => (1000, 1),
        DataType::Timestamp(TimeUnit::Microsecond, _) => (1, 1000),
        DataType::Timestamp(TimeUnit::Nanosecond, _) => (1, 1_000_000),
        _ => return Ok(counts),
    };
    let scaled = |count: i64| count.saturating_mul(factor).div_euclid(divisor);
    Ok(Arc::new(counts.as_primitive::<Int64Type>().unary::<_, Int64Type>(scaled)))
}

fn simple(array: &ArrayRef, stored: &Type, settings: &Settings) -> Result<ArrayRef> {
    Ok(match (stored, array.data_type()) {
        (Type::BigInteger | Type::BigDecimal, _) => {
            let text =
                arrow::compute::cast(&arrow::compute::cast(array, &DataType::Utf8)?, &DataType::Utf8View)?;
            cast(&text, stored, settings)?.array
        }
        _ => arrow::compute::cast(array, &arrow_type(stored))?,
    })
}
