//! Arithmetic as in Java: integers wrap, and division truncates. Dividing by zero gives null.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, ArrowPrimitiveType, AsArray, OffsetSizeTrait, PrimitiveArray};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::datatypes::{ArrowNativeTypeOp, DataType, Float32Type, Float64Type, Int32Type, Int64Type};
use pigiron_types::Arithmetic;

use crate::column::outline;
use crate::{Column, Result, ValueError, big};

/// Both operands have one type. The result has one row if both are constant.
pub fn arithmetic(op: Arithmetic, left: &Column, right: &Column) -> Result<ArrayRef> {
    match left.array().data_type() {
        ty if ty != right.array().data_type() => {
            Err(ValueError::expected("operands of one type", right.array()))
        }
        DataType::Int32 => Ok(primitive::<Int32Type>(op, left, right)),
        DataType::Int64 => Ok(primitive::<Int64Type>(op, left, right)),
        DataType::Float32 => Ok(primitive::<Float32Type>(op, left, right)),
        DataType::Float64 => Ok(primitive::<Float64Type>(op, left, right)),
        DataType::LargeUtf8 => Ok(big::integer_array(pairs::<i64>(left, right).map(|pair| {
            let (a, b) = pair?;
            big::integer_arithmetic(op, &big::parse_integer(a)?, &big::parse_integer(b)?)
        }))),
        DataType::Utf8 => big::decimal_array(pairs::<i32>(left, right).map(|pair| {
            let (a, b) = pair?;
            big::decimal_arithmetic(op, &big::parse_decimal(a)?, &big::parse_decimal(b)?)
        })),
        _ => Err(ValueError::expected("a number", left.array())),
    }
}

pub fn negate(array: &ArrayRef) -> Result<ArrayRef> {
    fn each<T: ArrowPrimitiveType>(array: &ArrayRef) -> Result<ArrayRef> {
        Ok(Arc::new(array.as_primitive::<T>().unary::<_, T>(T::Native::neg_wrapping)))
    }
    match array.data_type() {
        DataType::Int32 => each::<Int32Type>(array),
        DataType::Int64 => each::<Int64Type>(array),
        DataType::Float32 => each::<Float32Type>(array),
        DataType::Float64 => each::<Float64Type>(array),
        DataType::LargeUtf8 => Ok(big::integer_array(
            array.as_string::<i64>().iter().map(|text| Some(-big::parse_integer(text?.as_bytes())?)),
        )),
        DataType::Utf8 => big::decimal_array(
            array.as_string::<i32>().iter().map(|text| Some(-big::parse_decimal(text?.as_bytes())?)),
        ),
        _ => Err(ValueError::expected("a number", array)),
    }
}

fn primitive<T: ArrowPrimitiveType>(op: Arithmetic, left: &Column, right: &Column) -> ArrayRef {
    let (rows, mut nulls) = outline(left, right);
    let (a, b) = (left.array().as_primitive::<T>().values(), right.array().as_primitive::<T>().values());
    // By its bits: dividing by -0.0 gives an infinity.
    let is_zero = |value: T::Native| value.is_eq(T::Native::ZERO);
    let divisor = |value| if is_zero(value) { T::Native::ONE } else { value };
    if matches!(op, Arithmetic::Divide | Arithmetic::Remainder) && b.iter().any(|&value| is_zero(value)) {
        let defined = BooleanBuffer::collect_bool(rows, |row| !is_zero(b[row & right.mask()]));
        nulls = NullBuffer::union(nulls.as_ref(), Some(&defined.into()));
    }
    let values = match op {
        Arithmetic::Add => zip_values(a, b, T::Native::add_wrapping),
        Arithmetic::Subtract => zip_values(a, b, T::Native::sub_wrapping),
        Arithmetic::Multiply => zip_values(a, b, T::Native::mul_wrapping),
        Arithmetic::Divide => zip_values(a, b, |a, b| a.div_wrapping(divisor(b))),
        Arithmetic::Remainder => zip_values(a, b, |a, b| a.mod_wrapping(divisor(b))),
    };
    Arc::new(PrimitiveArray::<T>::new(values.into(), nulls))
}

/// Pairs the values, or one value with all of the others.
#[inline(always)]
pub fn zip_values<N: Copy, R>(left: &[N], right: &[N], op: impl Fn(N, N) -> R) -> Vec<R> {
    match (left, right) {
        (_, &[b]) => left.iter().map(|&a| op(a, b)).collect(),
        (&[a], _) => right.iter().map(|&b| op(a, b)).collect(),
        _ => left.iter().zip(right).map(|(&a, &b)| op(a, b)).collect(),
    }
}

/// The texts of two big numbers, where neither is null.
fn pairs<'a, O: OffsetSizeTrait>(
    left: &'a Column,
    right: &'a Column,
) -> impl Iterator<Item = Option<(&'a [u8], &'a [u8])>> {
    let text = |column: &'a Column, row: usize| {
        let (array, row) = (column.array().as_string::<O>(), row & column.mask());
        array.is_valid(row).then(|| array.value(row).as_bytes())
    };
    (0..outline(left, right).0).map(move |row| text(left, row).zip(text(right, row)))
}
