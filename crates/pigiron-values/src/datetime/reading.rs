//! Reading text by a date [`Pattern`].

use super::iso::{eat, fraction_digits, number, offset, signed};
use super::pattern::{MILLISECONDS, MONTHS, Pattern, Token, WEEKDAYS, ZONE_NAMES};
use super::{DAY, Date, DateTime, HOUR, MINUTE, SECOND, Zone};

/// Text that fits a pattern.
#[derive(Clone, Copy)]
pub struct Reading {
    local: i64,
    /// In milliseconds, if the text has one.
    pub offset: Option<i64>,
    /// If the text names one.
    pub zone: Option<Zone>,
}

impl Reading {
    /// In the zone that the text names, or else in `zone`. `None` for a time that the clocks skip.
    #[inline]
    pub fn resolve(self, zone: Zone) -> Option<DateTime> {
        let zone = self.zone.unwrap_or(zone);
        DateTime::new(
            self.offset.map(|offset| self.local - offset).or_else(|| zone.instant_of(self.local))?,
            zone,
        )
    }
}

#[derive(Default)]
struct Fields {
    before_christ: bool,
    century: Option<i64>,
    year: Option<i64>,
    week_year: Option<i64>,
    month: Option<i64>,
    week: Option<i64>,
    ordinal: Option<i64>,
    day: Option<i64>,
    weekday: Option<i64>,
    afternoon: bool,
    hour: Option<i64>,
    /// Within the half day.
    clock: i64,
    /// Minutes and below, in milliseconds.
    rest: i64,
    offset: Option<i64>,
    zone: Option<Zone>,
}

impl Pattern {
    /// A year of two digits is the one within 80 years before and 19 after `this_year`.
    pub fn read(&self, mut text: &[u8], this_year: i64) -> Option<Reading> {
        if let Some((date, clock, offset)) = self.template.as_ref().and_then(|template| template.read(text)) {
            return Some(Reading { local: date.days() * DAY + clock, offset, zone: None });
        }
        let mut fields = Fields::default();
        for (index, &token) in self.tokens.iter().enumerate() {
            match token {
                Token::Literal(byte) => eat(&mut text, byte).then_some(())?,
                Token::Field(letter, count) if is_number(token) => {
                    let abuts = self.tokens.get(index + 1).is_some_and(|next| is_number(*next));
                    self.read_number(&mut text, (letter, count), abuts, this_year, &mut fields)?;
                }
                Token::Field(letter, count) => self.read_word(&mut text, (letter, count), &mut fields)?,
            }
        }
        if !text.is_empty() && !self.lenient {
            return None;
        }
        let hour = fields.hour.unwrap_or(fields.clock + 12 * i64::from(fields.afternoon));
        let local = self.days(&fields)?.checked_mul(DAY)?.checked_add(hour * HOUR + fields.rest)?;
        DateTime::new(local, Zone::UTC).map(|_| Reading { local, offset: fields.offset, zone: fields.zone })
    }

    /// With another number right after it, a number has only as many digits as its letters.
    #[inline]
    fn read_number(
        &self,
        text: &mut &[u8],
        (letter, count): (u8, usize),
        abuts: bool,
        this_year: i64,
        fields: &mut Fields,
    ) -> Option<()> {
        if self.lenient {
            *text = text.trim_ascii_start();
        }
        let (before, count) = (text.len(), count.min(9));
        let (digits, range) = match letter {
            b'S' => return fraction_digits(text, count, SECOND).map(|millis| fields.rest += millis),
            b'y' | b'Y' | b'x' => {
                let mut year = signed(text, if abuts { count } else { 9 })?;
                if (count == 2 || self.lenient && count == 1) && before - text.len() == 2 && year >= 0 {
                    year = this_year - 80 + (year - this_year + 80).rem_euclid(100);
                }
                *(if letter == b'x' { &mut fields.week_year } else { &mut fields.year }) = Some(year);
                return Some(());
            }
            b'C' => (count, 0..=2_900_000),
            b'e' => (1, 1..=7),
            b'D' | MILLISECONDS => (3, 0..=999),
            b'H' => (2, 0..=23),
            b'k' => (2, 1..=24),
            b'K' => (2, 0..=11),
            b'h' => (2, 1..=12),
            _ => (2, 0..=59),
        };
        let value = match self.lenient {
            true => number(text, if abuts { count } else { 9 })?,
            false => number(text, digits.max(count)).filter(|value| range.contains(value))?,
        };
        match letter {
            b'C' => fields.century = Some(value),
            b'M' => fields.month = Some(value),
            b'w' => fields.week = Some(value),
            b'D' => fields.ordinal = Some(value),
            b'd' => fields.day = Some(value),
            b'e' => fields.weekday = Some(value),
            b'H' => fields.hour = Some(value),
            b'k' => fields.hour = Some(value % 24),
            b'K' => fields.clock = value,
            b'h' => fields.clock = if value == 12 { 0 } else { value },
            b'm' => fields.rest += value * MINUTE,
            b's' => fields.rest += value * SECOND,
            _ => fields.rest += value,
        }
        Some(())
    }

    fn read_word(&self, text: &mut &[u8], (letter, count): (u8, usize), fields: &mut Fields) -> Option<()> {
        match letter {
            b'M' => fields.month = Some(name(text, &MONTHS)?),
            b'E' => fields.weekday = Some(name(text, &WEEKDAYS)?),
            b'a' => fields.afternoon = name(text, &["AM", "PM"])? == 2,
            b'G' => fields.before_christ = name(text, &["BC", "AD"])? == 1,
            b'Z' if count > 2 => fields.zone = Some(zone_id(text)?),
            _ if self.lenient => fields.offset = Some(any_offset(text)?),
            b'z' => fields.zone = Some(Zone::parse(zone_name(text)?.1).ok()?),
            _ => fields.offset = Some(offset(text)?),
        }
        Some(())
    }

    /// Larger fields are set first, so a weekday moves the date within its week.
    #[inline]
    fn days(&self, fields: &Fields) -> Option<i64> {
        let dated = [fields.month, fields.week, fields.ordinal, fields.day, fields.weekday]
            .iter()
            .any(Option::is_some);
        // Without a year Joda takes a leap year, so that 29 February can be read.
        let default_year = if dated && !self.lenient { 2000 } else { 1970 };
        let mut year = fields.year.or(fields.week_year).unwrap_or(default_year);
        year = fields.century.map_or(year, |century| century * 100 + year % 100);
        year = if fields.before_christ { 1 - year } else { year };
        let (month, day) = (fields.month.unwrap_or(1), fields.day.unwrap_or(1));
        let by_week = fields.day.is_none()
            && (fields.week.is_some() || fields.week_year.is_some() && fields.month.is_none());
        let date = match fields.ordinal {
            Some(ordinal) => Date::from_ordinal(year, ordinal)?,
            None if by_week => {
                Date::from_week(fields.week_year.unwrap_or(year), fields.week.unwrap_or(1), 1)?
            }
            None if self.lenient => {
                return Some(Date::new(year, 1, 1)?.plus_months(month - 1)?.days() + day - 1);
            }
            None => Date::new(year, month, day)?,
        };
        Some(date.days() + fields.weekday.map_or(0, |weekday| weekday - date.weekday()))
    }
}

#[inline]
fn is_number(token: Token) -> bool {
    !matches!(
        token,
        Token::Literal(_)
            | Token::Field(b'M', 3..)
            | Token::Field(b'E' | b'a' | b'G' | b'z' | b'Z' | b'X', _)
    )
}

fn eat_word(text: &mut &[u8], word: &str) -> bool {
    let found = text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()));
    *text = &text[if found { word.len() } else { 0 }..];
    found
}

/// The place, from 1, of the name that comes next, in full or as three letters.
fn name(text: &mut &[u8], names: &[&str]) -> Option<i64> {
    let place = names.iter().position(|name| eat_word(text, &name[..name.len().min(3)]))?;
    eat_word(text, names[place].get(3..).unwrap_or_default());
    Some(place as i64 + 1)
}

/// The abbreviation that comes next, and its zone.
fn zone_name(text: &mut &[u8]) -> Option<(&'static str, &'static str)> {
    ZONE_NAMES.iter().find(|(short, ..)| eat_word(text, short)).map(|&(short, _, zone)| (short, zone))
}

/// The longest name of a zone that comes next.
fn zone_id(text: &mut &[u8]) -> Option<Zone> {
    let longest = text
        .iter()
        .take(40)
        .take_while(|byte| byte.is_ascii_alphanumeric() || b"/_-+".contains(byte))
        .count();
    let known = |length| Some((length, Zone::parse(str::from_utf8(&text[..length]).ok()?).ok()?));
    let (length, zone) = (1..=longest).rev().find_map(known)?;
    *text = &text[length..];
    Some(zone)
}

/// `+0100`, `GMT+01:00` or `PDT`. An abbreviation means its own offset, whatever the season.
fn any_offset(text: &mut &[u8]) -> Option<i64> {
    *text = text.trim_ascii_start();
    let Some((short, zone)) = zone_name(text) else { return offset(text) };
    let standard = Zone::parse(zone).ok()?.offset_at(0);
    let written = if matches!(text.first(), Some(b'+' | b'-')) { offset(text)? } else { 0 };
    Some(standard + written + if short.ends_with("DT") { HOUR } else { 0 })
}
