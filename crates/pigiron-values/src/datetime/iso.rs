//! ISO 8601 text as Pig reads it: `2021`, `2021-W09-4`, `2021-063`, `2021-03-04 05:06:07.8+02:00`.

use super::{DAY, Date, DateTime, HOUR, MINUTE, SECOND, Zone};

/// Keeps a written offset; text without one is in `zone`.
#[inline]
pub fn parse_iso(text: &[u8], zone: Zone) -> Option<DateTime> {
    let (local, mut rest) = full_form(text).or_else(|| any_form(text))?;
    if rest.is_empty() {
        return DateTime::new(zone.instant_of(local)?, zone);
    }
    let offset = offset(&mut rest).filter(|_| rest.is_empty())?;
    DateTime::new(local - offset, Zone::fixed(offset))
}

/// As Pig's loaders read it themselves: unlike in a cast, a space cannot stand for the `T`.
pub fn parse_strict_iso(text: &[u8], zone: Zone) -> Option<DateTime> {
    parse_iso(text, zone).filter(|_| !text.contains(&b' '))
}

/// The usual form, with every digit in its place.
#[inline]
fn full_form(text: &[u8]) -> Option<(i64, &[u8])> {
    let (head @ [_, _, _, _, b'-', _, _, b'-', _, _, b'T' | b' ', _, _, b':', _, _, b':', _, _], mut rest) =
        text.split_first_chunk::<19>()?
    else {
        return None;
    };
    let digits = head.map(|byte| byte.wrapping_sub(b'0'));
    if [0, 1, 2, 3, 5, 6, 8, 9, 11, 12, 14, 15, 17, 18].iter().fold(0, |most, &at| digits[at].max(most)) > 9 {
        return None;
    }
    let two = |at: usize| i64::from(digits[at] * 10 + digits[at + 1]);
    let date = Date::new(two(0) * 100 + two(2), two(5), two(8))?;
    let time =
        (two(11) < 24 && two(14) < 60 && two(17) < 60).then(|| (two(11) * 60 + two(14)) * 60 + two(17))?;
    Some((date.days() * DAY + time * SECOND + fraction(&mut rest, SECOND)?, rest))
}

fn any_form(text: &[u8]) -> Option<(i64, &[u8])> {
    let mut rest = text;
    let date = date(&mut rest)?;
    if rest.is_empty() {
        return Some((date.days() * DAY, rest));
    }
    let spaced = text.len() - rest.len() == 10 && eat(&mut rest, b' ');
    let time = (spaced || eat(&mut rest, b'T')).then(|| time(&mut rest))??;
    Some((date.days() * DAY + time, rest))
}

fn date(text: &mut &[u8]) -> Option<Date> {
    let year = signed(text, 9)?;
    if !eat(text, b'-') {
        return Date::new(year, 1, 1);
    }
    let optional = |text: &mut &[u8], digits| if eat(text, b'-') { number(text, digits) } else { Some(1) };
    if eat(text, b'W') {
        return Date::from_week(year, number(text, 2)?, optional(text, 1)?);
    }
    if text.get(..3).is_some_and(|digits| digits.iter().all(u8::is_ascii_digit)) {
        return Date::from_ordinal(year, number(text, 3)?);
    }
    Date::new(year, number(text, 2)?, optional(text, 2)?)
}

/// It may stop after any unit, and the last one may have a fraction.
fn time(text: &mut &[u8]) -> Option<i64> {
    let Some(hour) = number(text, 2) else { return Some(0) };
    let (mut time, mut unit) = ((hour < 24).then_some(hour * HOUR)?, HOUR);
    while unit > SECOND && eat(text, b':') {
        unit /= 60;
        time += number(text, 2).filter(|&count| count < 60)? * unit;
    }
    Some(time + fraction(text, unit)?)
}

#[inline]
fn fraction(text: &mut &[u8], unit: i64) -> Option<i64> {
    if eat(text, b'.') || eat(text, b',') { fraction_digits(text, 9, unit) } else { Some(0) }
}

/// Digits after a decimal point, as a part of `unit`, cut to whole milliseconds.
#[inline]
pub(super) fn fraction_digits(text: &mut &[u8], most: usize, unit: i64) -> Option<i64> {
    let before = text.len();
    let digits = number(text, most.min(18))?;
    Some(match (before - text.len(), unit) {
        (3, SECOND) => digits,
        (count, _) => (i128::from(digits) * i128::from(unit) / 10i128.pow(count as u32)) as i64,
    })
}

/// `Z`, `+02`, `+0530`, `-08:00` or `+05:30:15`, in milliseconds.
#[inline]
pub(super) fn offset(text: &mut &[u8]) -> Option<i64> {
    if eat(text, b'Z') {
        return Some(0);
    }
    let sign = if eat(text, b'-') { -1 } else { eat(text, b'+').then_some(1)? };
    let two_digits = |text: &mut &[u8], limit: i64| {
        text.get(1).filter(|byte| byte.is_ascii_digit())?;
        number(text, 2).filter(|&count| count < limit)
    };
    let mut offset = two_digits(text, 24)? * HOUR;
    let separated = text.first() == Some(&b':');
    for unit in [MINUTE, SECOND] {
        let follows = if separated { eat(text, b':') } else { text.first().is_some_and(u8::is_ascii_digit) };
        if !follows {
            break;
        }
        offset += two_digits(text, 60)? * unit;
    }
    Some(sign * offset)
}

/// Takes this byte, in either case, if it is next.
#[inline]
pub(super) fn eat(text: &mut &[u8], wanted: u8) -> bool {
    let found = text.first().is_some_and(|byte| byte.eq_ignore_ascii_case(&wanted));
    *text = &text[usize::from(found)..];
    found
}

/// Takes from one to `most` digits, `most` being at most 18.
#[inline]
pub(super) fn number(text: &mut &[u8], most: usize) -> Option<i64> {
    let (mut value, mut count) = (0, 0);
    while let Some(digit @ b'0'..=b'9') = text.get(count).filter(|_| count < most) {
        value = value * 10 + i64::from(digit - b'0');
        count += 1;
    }
    *text = &text[count..];
    (count > 0).then_some(value)
}

pub(super) fn signed(text: &mut &[u8], most: usize) -> Option<i64> {
    if eat(text, b'-') {
        return Some(-number(text, most)?);
    }
    eat(text, b'+');
    number(text, most)
}
