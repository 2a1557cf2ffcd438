//! Loaded text to numbers and booleans, by Pig's rules: `" 7"`, `"+7"`, `"7.9"` and `"7f"` are all
//! the int 7. What does not convert is `None`.

use std::ops::Neg;

use crate::big::split_sign;

#[inline]
pub fn int(text: &[u8]) -> Option<i32> {
    plain_integer(text).or_else(|| integer(text))?.try_into().ok()
}

/// Only here may the text end in `L`.
#[inline]
pub fn long(text: &[u8]) -> Option<i64> {
    plain_integer(text).or_else(|| match trim(text) {
        [number @ .., b'l' | b'L'] => integer(number),
        number => integer(number),
    })
}

/// As a chararray is cast: without a suffix `L`.
#[inline]
pub fn unsuffixed_long(text: &[u8]) -> Option<i64> {
    plain_integer(text).or_else(|| integer(text))
}

#[inline]
pub fn float(text: &[u8]) -> Option<f32> {
    plain_decimal(text).or_else(|| decorated(text, |wide| wide as f32))
}

#[inline]
pub fn double(text: &[u8]) -> Option<f64> {
    plain_decimal(text).or_else(|| decorated(text, |wide| wide))
}

#[inline]
pub fn boolean(text: &[u8]) -> Option<bool> {
    if text.eq_ignore_ascii_case(b"true") {
        Some(true)
    } else {
        text.eq_ignore_ascii_case(b"false").then_some(false)
    }
}

/// Up to eight digits with at most one point among them, as the first `length` bytes of a word that is
/// otherwise zero: the digits as a number, and how many follow the point. It has no loop to mispredict.
#[inline(always)]
pub(crate) fn short_decimal(word: u64, length: usize) -> Option<(u32, usize)> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let points = word ^ (ONES * b'.' as u64);
    let point = (points.wrapping_sub(ONES) & !points & (ONES * 0x80)).trailing_zeros() as usize / 8;
    let before = 1u64.unbounded_shl(8 * point as u32).wrapping_sub(1);
    let count = length.wrapping_sub(usize::from(point < 8));
    if length > 8 || !(1..=8).contains(&count) {
        return None;
    }
    let digits = ((word & before | word >> 8 & !before) ^ (ONES * b'0' as u64)) << (64 - 8 * count);
    let (value, is_digits) = eight_digits(digits);
    is_digits.then_some((value, count.saturating_sub(point)))
}

#[inline]
fn plain_integer(text: &[u8]) -> Option<i64> {
    let (negative, digits) = split_sign(text);
    if digits.is_empty() || digits.len() > 18 {
        return None;
    }
    let mut number = 0;
    for digit in digits.iter().map(|byte| byte.wrapping_sub(b'0')) {
        if digit > 9 {
            return None;
        }
        number = number * 10 + i64::from(digit);
    }
    Some(if negative { -number } else { number })
}

#[cold]
fn integer(text: &[u8]) -> Option<i64> {
    let text = trim(text);
    if split_sign(text).1.iter().all(u8::is_ascii_digit) {
        return str::from_utf8(text).ok()?.parse().ok();
    }
    double(text)
        .filter(|number| (i64::MIN as f64..i64::MAX as f64).contains(number))
        .map(|number| number as i64)
}

#[inline]
fn plain_decimal<F: fast_float2::FastFloat>(text: &[u8]) -> Option<F> {
    // The last byte rules out `inf` and `nan`, which Java does not read.
    matches!(text.last()?, b'0'..=b'9' | b'.').then(|| fast_float2::parse(text).ok())?
}

/// The rest of Java's grammar: padding, a suffix, the two words and hexadecimal.
#[cold]
fn decorated<F: fast_float2::FastFloat + Neg<Output = F>>(text: &[u8], narrow: fn(f64) -> F) -> Option<F> {
    let (negative, text) = split_sign(trim(text));
    let number = match text {
        [number @ .., b'f' | b'F' | b'd' | b'D'] => number,
        _ => text,
    };
    let magnitude = match number {
        _ if text == b"NaN" => return Some(narrow(f64::NAN)),
        _ if text == b"Infinity" => narrow(f64::INFINITY),
        [b'0', b'x' | b'X', digits @ ..] => narrow(hexadecimal(str::from_utf8(digits).ok()?)?),
        [b'0'..=b'9' | b'.', ..] => plain_decimal(number)?,
        _ => return None,
    };
    Some(if negative { -magnitude } else { magnitude })
}

fn hexadecimal(text: &str) -> Option<f64> {
    let (number, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = None;
    for digit in whole.chars().chain(fraction.chars()) {
        let (digit, so_far) = (u64::from(digit.to_digit(16)?), mantissa.unwrap_or(0u64));
        // Digits that do not fit can still break a tie in rounding.
        let full = so_far >> 60 != 0;
        mantissa = Some(if full { so_far | u64::from(digit != 0) } else { so_far << 4 | digit });
        exponent += if full { 4 } else { 0 };
    }
    let exponent = exponent.clamp(-2000, 2000) as i32;
    Some(mantissa? as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

/// Java's `trim`: everything up to the space goes.
fn trim(mut text: &[u8]) -> &[u8] {
    while let [..=b' ', rest @ ..] | [rest @ .., ..=b' '] = text {
        text = rest;
    }
    text
}

/// The number whose digits, 0 to 9, are a word's bytes from the lowest on, and whether all bytes are such digits.
#[inline(always)]
pub fn eight_digits(digits: u64) -> (u32, bool) {
    // Each step joins neighbours: digits to pairs, pairs to fours, fours to the number.
    let pairs = digits.wrapping_mul(10).wrapping_add(digits >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = pairs.wrapping_mul(100).wrapping_add(pairs >> 16) & 0x0000_FFFF_0000_FFFF;
    let is_digits = (digits.wrapping_add(0x7676_7676_7676_7676) | digits) & 0x8080_8080_8080_8080 == 0;
    (((fours & 0xFFFF) * 10_000 + (fours >> 32)) as u32, is_digits)
}
