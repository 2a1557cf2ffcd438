//! A shortcut for patterns such as `yyyy-MM-dd HH:mm`, in which every field has a place of its own.

use super::iso::offset;
use super::pattern::{MONTHS, Token};
use super::{Date, HOUR, MINUTE, SECOND};

/// The letters of the fields that are written as pairs of digits.
const PAIRS: &[u8] = b"MdHms";

#[derive(Default)]
pub(super) struct Template {
    /// The literals in their places, and zeros elsewhere.
    text: Vec<u8>,
    literals: Vec<usize>,
    year: Option<usize>,
    pairs: [Option<usize>; 5],
    month_name: Option<usize>,
    offset: Option<usize>,
}

impl Template {
    pub fn new(tokens: &[Token]) -> Option<Template> {
        let mut template = Template::default();
        for &token in tokens {
            let at = template.text.len();
            let (place, width) = match token {
                Token::Literal(byte) if !byte.is_ascii_digit() => {
                    template.literals.push(at);
                    template.text.push(byte);
                    continue;
                }
                Token::Field(b'y', 4) => (&mut template.year, 4),
                Token::Field(b'M', 3) => (&mut template.month_name, 3),
                Token::Field(b'Z', 1) => (&mut template.offset, 5),
                Token::Field(letter, 2) => {
                    (&mut template.pairs[PAIRS.iter().position(|&known| known == letter)?], 2)
                }
                _ => return None,
            };
            if place.replace(at).is_some() {
                return None;
            }
            template.text.resize(at + width, b'0');
        }
        Some(template).filter(|template| template.pairs[0].is_none() || template.month_name.is_none())
    }

    /// False, with nothing written, if the general way is needed.
    #[inline]
    pub fn print(&self, date: Date, clock: i64, out: &mut Vec<u8>) -> bool {
        if self.offset.is_some() || !(0..10_000).contains(&date.year) {
            return false;
        }
        let start = out.len();
        out.extend_from_slice(&self.text);
        let (text, seconds, year) = (&mut out[start..], clock as u32 / 1000, date.year as u32);
        let mut put = |at: Option<usize>, value: u32| {
            at.inspect(|&at| {
                text[at..at + 2].copy_from_slice(&[b'0' + value as u8 / 10, b'0' + value as u8 % 10])
            });
        };
        put(self.year, year / 100);
        put(self.year.map(|at| at + 2), year % 100);
        let values = [date.month as u32, date.day as u32, seconds / 3600, seconds / 60 % 60, seconds % 60];
        self.pairs.into_iter().zip(values).for_each(|(at, value)| put(at, value));
        if let Some(at) = self.month_name {
            text[at..at + 3].copy_from_slice(&MONTHS[date.month as usize - 1].as_bytes()[..3]);
        }
        true
    }

    /// The date, the time of day and any offset; `None` if the general way is needed.
    #[inline]
    pub fn read(&self, text: &[u8]) -> Option<(Date, i64, Option<i64>)> {
        if text.len() != self.text.len() || self.literals.iter().any(|&at| text[at] != self.text[at]) {
            return None;
        }
        let pair = |at: usize| {
            let (tens, ones) = (text[at].wrapping_sub(b'0'), text[at + 1].wrapping_sub(b'0'));
            (tens.max(ones) < 10).then(|| i64::from(tens * 10 + ones))
        };
        let clock =
            |index: usize, limit| self.pairs[index].map_or(Some(0), pair).filter(|&value| value < limit);
        let month = match self.month_name {
            Some(at) => MONTHS.iter().position(|name| name.as_bytes()[..3] == text[at..at + 3])? as i64 + 1,
            None => pair(self.pairs[0]?)?,
        };
        let date = Date::new(pair(self.year?)? * 100 + pair(self.year? + 2)?, month, pair(self.pairs[1]?)?)?;
        let read_offset = |at: usize| {
            let mut written = &text[at..at + 5];
            offset(&mut written).filter(|_| written.is_empty())
        };
        let offset = self.offset.map_or(Some(None), |at| read_offset(at).map(Some))?;
        Some((date, clock(2, 24)? * HOUR + clock(3, 60)? * MINUTE + clock(4, 60)? * SECOND, offset))
    }
}

#[cfg(test)]
mod tests {
    use crate::datetime::{DateTime, Pattern, Zone};

    #[test]
    fn agrees_with_the_general_way() {
        for source in ["yyyy-MM-dd HH:mm:ss", "dd/MMM/yyyy:HH:mm:ss Z", "yyyyMMdd", "HH:mm MMM"] {
            let quick = Pattern::new(source).unwrap();
            let general = Pattern { template: None, ..Pattern::new(source).unwrap() };
            assert!(quick.template.is_some());
            for step in 0..2000 {
                let time = DateTime {
                    millis: (step - 400) * 199_999_999_999,
                    zone: Zone::fixed(step % 7 * 900_000),
                };
                let [mut text, expected] = [&quick, &general].map(|pattern| {
                    let mut text = Vec::new();
                    pattern.print(time, &mut text);
                    text
                });
                assert_eq!(text, expected);
                let spoiled = step as usize % 40;
                text.get_mut(spoiled).into_iter().for_each(|byte| *byte = b"9x:"[spoiled % 3]);
                let read = |pattern: &Pattern| Some(pattern.read(&text, 2020)?.resolve(Zone::UTC)?.millis);
                assert_eq!(read(&quick), read(&general));
            }
        }
    }
}
