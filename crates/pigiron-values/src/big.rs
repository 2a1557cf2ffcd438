//! Big numbers by Java's rules: their text, and the scale of each result.

use std::sync::Arc;

use arrow::array::{ArrayRef, LargeStringArray, StringArray};
pub use bigdecimal::num_bigint::{BigInt, Sign};
pub use bigdecimal::{BigDecimal, RoundingMode, Signed, ToPrimitive, Zero};
use pigiron_types::Arithmetic;

use crate::{Result, ValueError, print};

/// The largest scale, either way. Without a limit, `1e999999999 + 1` would need gigabytes.
pub const MAX_SCALE: i64 = 100_000;

pub fn parse_integer(text: &[u8]) -> Option<BigInt> {
    let (negative, digits) = split_sign(text);
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let magnitude = match digits.len() {
        ..=19 => digits.iter().fold(0u64, |number, digit| number * 10 + u64::from(digit - b'0')).into(),
        _ => BigInt::parse_bytes(digits, 10)?,
    };
    Some(if negative { -magnitude } else { magnitude })
}

pub fn parse_decimal(text: &[u8]) -> Option<BigDecimal> {
    let (number, exponent) = match memchr::memchr2(b'e', b'E', text) {
        Some(at) => (&text[..at], str::from_utf8(&text[at + 1..]).ok()?.parse::<i32>().ok()?),
        None => (text, 0),
    };
    let (whole, fraction) = match memchr::memchr(b'.', number) {
        Some(at) => (&number[..at], &number[at + 1..]),
        None => (number, &[][..]),
    };
    let scale = fraction.len() as i64 - i64::from(exponent);
    if scale.abs() > MAX_SCALE || !fraction.iter().all(u8::is_ascii_digit) {
        return None;
    }
    Some(BigDecimal::new(parse_integer(&[whole, fraction].concat())?, scale))
}

pub(crate) fn split_sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    }
}

/// Plain, unless the scale is negative or the number is below one millionth.
pub fn print(value: &BigDecimal) -> String {
    let (unscaled, scale) = value.as_bigint_and_scale();
    let mut text = unscaled.magnitude().to_string();
    let point = text.len() as i64 - scale;
    if scale < 0 || point < -5 {
        if text.len() > 1 {
            text.insert(1, '.');
        }
        text = format!("{text}E{:+}", point - 1);
    } else if point <= 0 {
        text = format!("0.{}{text}", "0".repeat(-point as usize));
    } else if scale > 0 {
        text.insert(point as usize, '.');
    }
    if unscaled.is_negative() {
        text.insert(0, '-');
    }
    text
}

/// The digits that the double prints; none for NaN and the infinities.
pub fn from_double(value: f64) -> Option<BigDecimal> {
    let mut text = Vec::new();
    print::double(value, &mut text);
    parse_decimal(&text)
}

/// Rounded toward zero.
pub fn truncate(value: &BigDecimal) -> BigInt {
    value.with_scale(0).into_bigint_and_scale().0
}

/// The lowest 64 bits in two's complement.
pub fn low_bits(value: &BigInt) -> i64 {
    let low = value.iter_u64_digits().next().unwrap_or(0) as i64;
    if value.is_negative() { low.wrapping_neg() } else { low }
}

/// At the larger of the two scales.
pub fn add(a: &BigDecimal, b: &BigDecimal) -> BigDecimal {
    let scale = a.fractional_digit_count().max(b.fractional_digit_count());
    BigDecimal::new(unscaled(a, scale) + unscaled(b, scale), scale)
}

/// `a / b` at this scale, cut toward zero, and whether that is exact.
pub fn divide(a: &BigDecimal, b: &BigDecimal, scale: i64) -> (BigDecimal, bool) {
    let common = (a.fractional_digit_count() - scale).max(b.fractional_digit_count());
    let (a, b) = (unscaled(a, common + scale), unscaled(b, common));
    (BigDecimal::new(&a / &b, scale), (a % b).is_zero())
}

fn unscaled(value: &BigDecimal, scale: i64) -> BigInt {
    value.with_scale(scale).into_bigint_and_scale().0
}

pub(crate) fn integer_arithmetic(op: Arithmetic, a: &BigInt, b: &BigInt) -> Option<BigInt> {
    Some(match op {
        Arithmetic::Add => a + b,
        Arithmetic::Subtract => a - b,
        Arithmetic::Multiply => a * b,
        Arithmetic::Divide | Arithmetic::Remainder if b.is_zero() => return None,
        Arithmetic::Divide => a / b,
        Arithmetic::Remainder => (a % b + b.abs()) % b,
    })
}

pub(crate) fn decimal_arithmetic(op: Arithmetic, a: &BigDecimal, b: &BigDecimal) -> Option<BigDecimal> {
    let (a_scale, b_scale) = (a.fractional_digit_count(), b.fractional_digit_count());
    Some(match op {
        Arithmetic::Add => add(a, b),
        Arithmetic::Subtract => add(a, &-b),
        Arithmetic::Multiply => {
            BigDecimal::new(unscaled(a, a_scale) * unscaled(b, b_scale), a_scale + b_scale)
        }
        Arithmetic::Divide | Arithmetic::Remainder if b.is_zero() => return None,
        Arithmetic::Divide => {
            let scale = (a_scale + b.digits() as i64 + 1).max(6);
            divide(a, b, scale + 1).0.with_scale_round(scale, RoundingMode::HalfUp)
        }
        Arithmetic::Remainder => {
            let scale = a_scale.max(b_scale);
            BigDecimal::new(unscaled(a, scale) % unscaled(b, scale), scale)
        }
    })
}

pub fn integer_array(values: impl Iterator<Item = Option<BigInt>>) -> ArrayRef {
    Arc::new(values.map(|value| Some(value?.to_string())).collect::<LargeStringArray>())
}

pub fn decimal_array(values: impl Iterator<Item = Option<BigDecimal>>) -> Result<ArrayRef> {
    let checked = |value: BigDecimal| match value.fractional_digit_count().abs() <= MAX_SCALE {
        true => Ok(print(&value)),
        false => Err(ValueError::new(format!("a bigdecimal's scale is beyond the limit of {MAX_SCALE}"))),
    };
    Ok(Arc::new(values.map(|value| value.map(checked).transpose()).collect::<Result<StringArray>>()?))
}
