//! Date patterns such as `dd/MMM/yyyy:HH:mm:ss Z`, in English: Joda-Time's, and those of Java's
//! older `SimpleDateFormat`, which differ in a few letters and read more leniently.

use chrono_tz::OffsetName;

use super::template::Template;
use super::zone::print_offset;
use super::{DAY, Date, DateTime, HOUR, MINUTE, SECOND, Zone};
use crate::{Result, ValueError, print};

pub(super) const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub(super) const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// Abbreviations, with their names in full and the zone that reading one gives.
pub(super) const ZONE_NAMES: &[(&str, &str, &str)] = &[
    ("UTC", "Coordinated Universal Time", "UTC"),
    ("UT", "Coordinated Universal Time", "UTC"),
    ("GMT", "Greenwich Mean Time", "UTC"),
    ("EST", "Eastern Standard Time", "America/New_York"),
    ("EDT", "Eastern Daylight Time", "America/New_York"),
    ("CST", "Central Standard Time", "America/Chicago"),
    ("CDT", "Central Daylight Time", "America/Chicago"),
    ("MST", "Mountain Standard Time", "America/Denver"),
    ("MDT", "Mountain Daylight Time", "America/Denver"),
    ("PST", "Pacific Standard Time", "America/Los_Angeles"),
    ("PDT", "Pacific Daylight Time", "America/Los_Angeles"),
];

/// `SimpleDateFormat`'s `S`, a count of milliseconds, where Joda's is a fraction.
pub(super) const MILLISECONDS: u8 = b'L';

pub struct Pattern {
    pub(super) tokens: Vec<Token>,
    pub(super) lenient: bool,
    pub(super) template: Option<Template>,
}

#[derive(Clone, Copy)]
pub(super) enum Token {
    Literal(u8),
    /// One of Joda's letters, and how often it is repeated.
    Field(u8, usize),
}

impl Pattern {
    /// In Joda-Time's dialect.
    pub fn new(pattern: &str) -> Result<Pattern> {
        let letters = |letter| b"GCYxweEyDMdaKhHkmsSzZ".contains(&letter).then_some(letter);
        Ok(Pattern::of(tokens(pattern, letters)?, false))
    }

    /// In the dialect of `SimpleDateFormat`.
    pub fn simple(pattern: &str) -> Result<Pattern> {
        let letters = |letter| match letter {
            b'Y' => Some(b'x'),
            b'u' => Some(b'e'),
            b'L' => Some(b'M'),
            b'S' => Some(MILLISECONDS),
            _ => b"GyMwDdEaHkKhmszZX".contains(&letter).then_some(letter),
        };
        let one_z = |token| if let Token::Field(b'Z', _) = token { Token::Field(b'Z', 1) } else { token };
        Ok(Pattern::of(tokens(pattern, letters)?.into_iter().map(one_z).collect(), true))
    }

    fn of(tokens: Vec<Token>, lenient: bool) -> Pattern {
        Pattern { template: Template::new(&tokens), tokens, lenient }
    }

    pub fn print(&self, time: DateTime, out: &mut Vec<u8>) {
        let offset = time.offset();
        let local = time.millis + offset;
        let (date, clock) = (Date::from_days(local.div_euclid(DAY)), local.rem_euclid(DAY));
        if self.template.as_ref().is_some_and(|template| template.print(date, clock, out)) {
            return;
        }
        let name = |name: &str, count, out: &mut Vec<u8>| {
            out.extend(name.bytes().take(if count < 4 { 3 } else { 9 }))
        };
        for &token in &self.tokens {
            match token {
                Token::Literal(byte) => out.push(byte),
                Token::Field(b'M', count @ 3..) => name(MONTHS[date.month as usize - 1], count, out),
                Token::Field(b'E', count) => name(WEEKDAYS[date.weekday() as usize - 1], count, out),
                Token::Field(b'G', _) => out.extend(if date.year > 0 { b"AD" } else { b"BC" }),
                Token::Field(b'a', _) => out.extend(if clock < 12 * HOUR { b"AM" } else { b"PM" }),
                Token::Field(b'S', count) => {
                    let end = out.len() + count;
                    print::padded(clock % SECOND, 3, out);
                    out.resize(end, b'0');
                }
                Token::Field(b'X', _) if offset == 0 => out.push(b'Z'),
                Token::Field(b'X', 1) => {
                    print_offset(offset, "", out);
                    out.truncate(out.len() - 2);
                }
                Token::Field(b'Z', 1) | Token::Field(b'X', 2) => print_offset(offset, "", out),
                Token::Field(b'Z', 2) | Token::Field(b'X', _) => print_offset(offset, ":", out),
                Token::Field(b'Z', _) => out.extend(time.zone.to_string().bytes()),
                Token::Field(b'z', count) => print_zone_name(time, count >= 4, out),
                Token::Field(year @ (b'y' | b'Y' | b'x'), 2) => {
                    print::padded(field(year, date, clock).abs() % 100, 2, out)
                }
                Token::Field(letter, count) => print::padded(field(letter, date, clock), count, out),
            }
        }
    }
}

#[inline]
fn field(letter: u8, date: Date, clock: i64) -> i64 {
    let hour = clock / HOUR;
    match letter {
        b'y' => date.year,
        b'Y' => date.year.max(1 - date.year),
        b'C' => date.year.abs() / 100,
        b'x' => date.week().0,
        b'w' => date.week().1,
        b'e' => date.weekday(),
        b'D' => date.ordinal(),
        b'M' => date.month,
        b'd' => date.day,
        b'H' => hour,
        b'k' => (hour + 23) % 24 + 1,
        b'K' => hour % 12,
        b'h' => (hour + 11) % 12 + 1,
        b'm' => clock / MINUTE % 60,
        b's' => clock / SECOND % 60,
        _ => clock % SECOND,
    }
}

fn print_zone_name(time: DateTime, in_full: bool, out: &mut Vec<u8>) {
    let rule = time.zone.rule_at(time.millis);
    let short =
        rule.as_ref().and_then(OffsetName::abbreviation).filter(|short| !short.starts_with(['+', '-']));
    let Some(short) = short.or((time.zone == Zone::UTC).then_some("UTC")) else {
        return print_offset(time.offset(), ":", out);
    };
    // Other zones share these abbreviations, but not the offsets.
    let full = ZONE_NAMES.iter().find(|(known, ..)| in_full && *known == short && time.offset() <= 0);
    out.extend(full.map_or(short, |(_, full, _)| full).bytes());
}

fn tokens(pattern: &str, letters: impl Fn(u8) -> Option<u8>) -> Result<Vec<Token>> {
    let (mut tokens, mut quoted, mut bytes) = (Vec::new(), false, pattern.bytes().peekable());
    while let Some(byte) = bytes.next() {
        if byte == b'\'' && bytes.next_if_eq(&b'\'').is_none() {
            quoted = !quoted;
        } else if quoted || !byte.is_ascii_alphabetic() {
            tokens.push(Token::Literal(byte));
        } else {
            let unknown = || {
                let letter = char::from(byte);
                ValueError::new(format!(
                    "{letter} means nothing in the date pattern '{pattern}'; put it in single quotes"
                ))
            };
            let count = 1 + std::iter::from_fn(|| bytes.next_if_eq(&byte)).count();
            tokens.push(Token::Field(letters(byte).ok_or_else(unknown)?, count));
        }
    }
    if tokens.is_empty() { Err(ValueError::new("the date pattern is empty")) } else { Ok(tokens) }
}
