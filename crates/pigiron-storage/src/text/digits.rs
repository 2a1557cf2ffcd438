//! Plain numbers of up to 16 bytes, such as `-12` and `3.25`, without a branch, so that the compiler can
//! read several at once with vector instructions. Anything else is left to `pigiron_values::parse`.

use super::index::Span;
use super::masks::{Instructions, Kernel};

const ONES: u64 = 0x0101_0101_0101_0101;
const HIGH_BITS: u64 = ONES * 0x80;

/// Fields read at a time: one word of the mask that says which were plain.
const TILE: usize = 64;

const POWERS: [f64; 16] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// A field's digits without its sign and point.
#[derive(Clone, Copy)]
pub struct Decimal {
    digits: i64,
    places: usize,
    is_negative: bool,
}

pub trait Number: Copy + Default {
    const HAS_POINT: bool;

    /// The number, and whether it is exactly what the general rules give.
    fn of(decimal: Decimal) -> (Self, bool);
}

impl Number for i64 {
    const HAS_POINT: bool = false;

    #[inline(always)]
    fn of(decimal: Decimal) -> (i64, bool) {
        (if decimal.is_negative { -decimal.digits } else { decimal.digits }, true)
    }
}

impl Number for i32 {
    const HAS_POINT: bool = false;

    #[inline(always)]
    fn of(decimal: Decimal) -> (i32, bool) {
        (i64::of(decimal).0 as i32, decimal.digits <= i32::MAX.into())
    }
}

/// One division rounds correctly where the digits and the power of ten are both exact.
impl Number for f64 {
    const HAS_POINT: bool = true;

    #[inline(always)]
    fn of(decimal: Decimal) -> (f64, bool) {
        let value = decimal.digits as f64 / POWERS[decimal.places % 16];
        (if decimal.is_negative { -value } else { value }, decimal.digits <= 1 << 53)
    }
}

impl Number for f32 {
    const HAS_POINT: bool = true;

    #[inline(always)]
    fn of(decimal: Decimal) -> (f32, bool) {
        let value = decimal.digits as f32 / POWERS[decimal.places % 16] as f32;
        (
            if decimal.is_negative { -value } else { value },
            (decimal.digits <= 1 << 24) & (decimal.places <= 10),
        )
    }
}

/// Reads a column. `text` must go on for 8 bytes past each span.
pub struct PlainNumbers<'a, T> {
    text: &'a [u8],
    spans: &'a [Span],
    /// Junk where a field was not plain.
    pub values: Vec<T>,
    /// A bit for each field that was.
    pub plain: Vec<u64>,
}

impl<'a, T> PlainNumbers<'a, T> {
    pub fn new(text: &'a [u8], spans: &'a [Span]) -> Self {
        let tiles = spans.len().div_ceil(TILE);
        PlainNumbers {
            text,
            spans,
            values: Vec::with_capacity(TILE * tiles),
            plain: Vec::with_capacity(tiles),
        }
    }

    #[inline(always)]
    fn word(&self, at: u32) -> u64 {
        self.text
            .get(at as usize..at as usize + 8)
            .and_then(|bytes| bytes.first_chunk())
            .map_or(0, |bytes| u64::from_le_bytes(*bytes))
    }
}

impl<T: Number> Kernel for PlainNumbers<'_, T> {
    #[inline(always)]
    fn run(&mut self, instructions: impl Instructions) {
        let (mut firsts, mut lasts, mut lengths) = ([0; TILE], [0; TILE], [0; TILE]);
        let (mut values, mut plain) = ([T::default(); TILE], [0; TILE]);
        for spans in self.spans.chunks(TILE) {
            let mut longest = 0;
            for (at, span) in (0..TILE).zip(spans) {
                (firsts[at], lengths[at]) = (self.word(span.start), u64::from(span.len));
                longest = longest.max(span.len);
            }
            let mut finish = |at: usize, (decimal, is_plain): (Decimal, bool)| {
                let (value, is_exact) = T::of(decimal);
                (values[at], plain[at]) = (value, u8::from(is_plain & is_exact) << 7);
            };
            if longest <= 8 {
                for at in 0..TILE {
                    finish(at, decimal(T::HAS_POINT, firsts[at], lengths[at], None));
                }
            } else {
                for (at, span) in (0..TILE).zip(spans) {
                    lasts[at] = self.word(span.start + span.len.saturating_sub(8));
                }
                for at in 0..TILE {
                    finish(at, decimal(T::HAS_POINT, firsts[at], lengths[at], Some(lasts[at])));
                }
            }
            self.values.extend_from_slice(&values);
            self.plain.push(instructions.masks(&plain, 0).non_ascii & (u64::MAX >> (TILE - spans.len())));
        }
        self.values.truncate(self.spans.len());
    }
}

/// A field from its first and, if it may be longer than that, its last eight bytes. With whether it is plain.
#[inline(always)]
fn decimal(allows_point: bool, first: u64, length: u64, last: Option<u64>) -> (Decimal, bool) {
    let is_negative = first as u8 == b'-';
    let is_long = last.is_some() & (length > 8);
    let unsigned = if is_negative { first ^ u64::from(b'-' ^ b'0') } else { first };
    let head_length = if is_long { length - 8 } else { length };
    let head = eight(
        allows_point,
        (unsigned ^ (ONES * 0x30)).wrapping_shl(64u64.wrapping_sub(8 * head_length) as u32),
    );
    let tail = eight(allows_point, if is_long { last.unwrap_or(0) ^ (ONES * 0x30) } else { 0 });
    let shift = if !is_long {
        1
    } else if tail.has_point {
        10_000_000
    } else {
        100_000_000
    };
    let places = head.places + tail.places + if is_long & head.has_point { 8 } else { 0 };
    let has_digit = length > u64::from(is_negative) + u64::from(head.has_point);
    let is_plain =
        head.is_plain & tail.is_plain & !(head.has_point & tail.has_point) & has_digit & (length <= 16);
    (
        Decimal {
            digits: (u64::from(head.value) * shift + u64::from(tail.value)) as i64,
            places: places as usize,
            is_negative,
        },
        is_plain,
    )
}

struct Eight {
    value: u32,
    /// Digits after the point.
    places: u64,
    has_point: bool,
    is_plain: bool,
}

/// Eight digits, a byte each and the first in the lowest, of which one may be a point instead.
#[inline(always)]
fn eight(allows_point: bool, word: u64) -> Eight {
    let zero_at_points = word ^ (ONES * u64::from(b'.' ^ b'0'));
    let points =
        if allows_point { zero_at_points.wrapping_sub(ONES) & !zero_at_points & HIGH_BITS } else { 0 };
    let up_to_point = points ^ points.wrapping_sub(1);
    // The digits before the point move up over it.
    let digits = if points != 0 { word & !up_to_point | (word << 8) & up_to_point } else { word };
    let (value, is_plain) = pigiron_values::parse::eight_digits(digits);
    Eight { value, places: (!up_to_point & ONES).wrapping_mul(ONES) >> 56, has_point: points != 0, is_plain }
}

#[cfg(test)]
mod tests {
    use pigiron_values::parse;
    use proptest::prelude::*;

    use super::super::masks::Level;
    use super::*;

    /// The fields side by side, so that each is followed by bytes that could pass for more of it.
    fn read<T: Number>(fields: &[String], level: Level) -> Vec<Option<T>> {
        let text = fields.concat() + "99999999";
        let ends =
            fields.iter().scan(0, |end, field| Some(std::mem::replace(end, *end + field.len() as u32)));
        let spans: Vec<_> =
            ends.zip(fields).map(|(start, field)| Span { start, len: field.len() as u32 }).collect();
        let mut numbers = PlainNumbers::<T>::new(text.as_bytes(), &spans);
        level.run(&mut numbers);
        (0..fields.len())
            .map(|at| (numbers.plain[at / TILE] >> (at % TILE) & 1 == 1).then_some(numbers.values[at]))
            .collect()
    }

    #[test]
    fn takes_the_usual_spellings() {
        let fields = ["7", "-12.25", "1700000000123", "123456789.5", "-0.123456789"].map(str::to_owned);
        assert_eq!(
            read(&fields, Level::best()),
            [7.0, -12.25, 1700000000123.0, 123456789.5, -0.123456789].map(Some)
        );
        assert_eq!(read(&fields, Level::best()), [Some(7), None, Some(1_700_000_000_123i64), None, None]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn agrees_with_the_general_rules(fields in prop_oneof![
            prop::collection::vec("-?[0-9]{0,18}|-?[0-9]{0,17}\\.[0-9]{0,12}|[-+0-9.:/eé ]{0,12}", 0..150),
            prop::collection::vec("-?[0-9]{0,7}|[0-9]{0,4}\\.[0-9]{0,3}|[-0-9./]{0,4}", 0..150),
        ]) {
            fn check<T: Number + std::fmt::Debug>(fields: &[String], level: Level, general: fn(&[u8]) -> Option<T>) {
                for (field, fast) in fields.iter().zip(read::<T>(fields, level)).filter(|(_, fast)| fast.is_some()) {
                    assert_eq!(format!("{fast:?}"), format!("{:?}", general(field.as_bytes())), "{field}");
                }
            }
            for level in Level::available() {
                check(&fields, level, parse::int);
                check(&fields, level, parse::long);
                check(&fields, level, parse::float);
                check(&fields, level, parse::double);
            }
        }
    }
}
