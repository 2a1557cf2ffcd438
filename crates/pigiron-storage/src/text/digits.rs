//! Plain numbers, eight digits at a time. `None` leaves the text to the general rules in `pigiron_values::parse`.
//!
//! Every function loads whole words, so `text` must go on for 16 bytes past the span.

use super::index::Span;

const ONES: u64 = 0x0101_0101_0101_0101;

const POWERS: [u64; 17] = {
    let (mut powers, mut at) = ([1; 17], 1);
    while at < 17 {
        powers[at] = powers[at - 1] * 10;
        at += 1;
    }
    powers
};

/// `-?[0-9]{1,16}`
#[inline(always)]
pub fn long(text: &[u8], span: Span) -> Option<i64> {
    let (negative, start, len) = unsigned(text, span);
    let value = digits(text, start, len)? as i64;
    Some(if negative { -value } else { value })
}

/// `-?[0-9]+(\.[0-9]+)?` with few enough digits that one division rounds correctly.
#[inline(always)]
pub fn double(text: &[u8], span: Span) -> Option<f64> {
    let (negative, mantissa, scale) = decimal(text, span).filter(|(_, mantissa, _)| *mantissa <= 1 << 53)?;
    let value = mantissa as i64 as f64 / scale as i64 as f64;
    Some(if negative { -value } else { value })
}

#[inline(always)]
pub fn float(text: &[u8], span: Span) -> Option<f32> {
    let exact = |(_, mantissa, scale): &(bool, u64, u64)| *mantissa <= 1 << 24 && *scale <= POWERS[10];
    let (negative, mantissa, scale) = decimal(text, span).filter(exact)?;
    let value = mantissa as i64 as f32 / scale as i64 as f32;
    Some(if negative { -value } else { value })
}

/// The sign, the digits without their point, and the power of ten that divides them.
#[inline(always)]
fn decimal(text: &[u8], span: Span) -> Option<(bool, u64, u64)> {
    let (negative, start, len) = unsigned(text, span);
    let first = word(text, start)?;
    let mut point = first_point(first);
    if point == 8 {
        point += first_point(word(text, start + 8)?);
    }
    if point >= len {
        return Some((negative, digits(text, start, len)?, 1));
    }
    let places = len - point - 1;
    let scale = *POWERS.get(places).filter(|_| len <= 17 && len > 1 && point < 16)?;
    if len <= 8 {
        // Close the gap that the point leaves, and one word holds all digits.
        let before = (1 << (8 * point)) - 1;
        return Some((negative, eight_digits(first & before | (first >> 8) & !before, len - 1)?, scale));
    }
    Some((negative, digits(text, start, point)? * scale + digits(text, start + point + 1, places)?, scale))
}

#[inline(always)]
fn unsigned(text: &[u8], span: Span) -> (bool, usize, usize) {
    let negative = text[span.start as usize] == b'-';
    (
        negative,
        span.start as usize + usize::from(negative),
        (span.len as usize).wrapping_sub(usize::from(negative)),
    )
}

#[inline(always)]
fn digits(text: &[u8], start: usize, len: usize) -> Option<u64> {
    match len {
        1..=8 => eight_digits(word(text, start)?, len),
        9..=16 => {
            let (high, low) =
                (eight_digits(word(text, start)?, len - 8)?, eight_digits(word(text, start + len - 8)?, 8)?);
            Some(high * POWERS[8] + low)
        }
        _ => None,
    }
}

/// The number in the first `len` bytes of a word, one to eight.
#[inline(always)]
fn eight_digits(word: u64, len: usize) -> Option<u64> {
    let digits = (word ^ (ONES * u64::from(b'0'))) << (64 - 8 * len);
    if (digits.wrapping_add(ONES * 0x76) | digits) & (ONES * 0x80) != 0 {
        return None;
    }
    // Each multiplication joins neighbours: digits to pairs, pairs to fours, fours to the number.
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    Some(fours.wrapping_mul(10_000 << 32 | 1) >> 32)
}

/// The position of the first `.` in a word, or 8.
#[inline(always)]
fn first_point(word: u64) -> usize {
    let zero_at_points = word ^ (ONES * u64::from(b'.'));
    (zero_at_points.wrapping_sub(ONES) & !zero_at_points & (ONES * 0x80)).trailing_zeros() as usize / 8
}

#[inline(always)]
fn word(text: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*text.get(at..at + 8)?.first_chunk()?))
}

#[cfg(test)]
mod tests {
    use pigiron_values::parse;
    use proptest::prelude::*;

    use super::*;

    fn padded(field: &str, after: &str) -> (Vec<u8>, Span) {
        (format!("{field}{after:<24}").into_bytes(), Span { start: 0, len: field.len() as u32 })
    }

    #[test]
    fn takes_the_usual_spellings() {
        for (field, value) in
            [("7", 7.0), ("-12.25", -12.25), ("1700000000123", 1700000000123.0), ("123456789.5", 123456789.5)]
        {
            let (text, span) = padded(field, "\t1.5");
            assert_eq!(double(&text, span), Some(value));
        }
        let (text, span) = padded("-1700000000123", "9");
        assert_eq!(long(&text, span), Some(-1_700_000_000_123));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 5000,
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            ..Default::default()
        })]

        #[test]
        fn agrees_with_the_general_rules(
            field in "-?[0-9]{0,18}|-?[0-9]{0,17}\\.[0-9]{0,9}|[-+0-9.:/eé ]{0,10}",
            after in "[-0-9.\t]{0,8}",
        ) {
            let (text, span) = padded(&field, &after);
            let field = field.as_bytes();
            prop_assert!(long(&text, span).is_none_or(|fast| Some(fast) == parse::long(field)));
            prop_assert!(double(&text, span).is_none_or(|fast| Some(fast.to_bits()) == parse::double(field).map(f64::to_bits)));
            prop_assert!(float(&text, span).is_none_or(|fast| Some(fast.to_bits()) == parse::float(field).map(f32::to_bits)));
        }
    }
}
