//! Java's `Formatter`, in an English locale: `%-8s`, `%,.2f`, `%2$x`, `%tF`.

use std::io::Write;

use crate::big::{self, RoundingMode, Signed};
use crate::datetime::{DateTime, Pattern, Zone};
use crate::digits::Digits;
use crate::{Cell, Result, ValueError, print};

/// The largest width and precision.
const MAX_WIDTH: usize = 1_000_000;

pub struct Format {
    pieces: Vec<Piece>,
}

enum Piece {
    Text(String),
    Value(Box<Specifier>),
}

#[derive(Default)]
struct Specifier {
    source: String,
    argument: usize,
    left: bool,
    alternate: bool,
    plus: bool,
    space: bool,
    zeros: bool,
    grouped: bool,
    parentheses: bool,
    upper: bool,
    width: usize,
    precision: Option<usize>,
    /// In lower case.
    conversion: u8,
    /// For `t`: the letter after it, and the pattern that it stands for, if any.
    time: (u8, Option<Pattern>),
}

impl Format {
    pub fn new(format: &str) -> Result<Format> {
        let (mut pieces, mut rest) = (Vec::new(), format);
        let (mut next_argument, mut last_argument) = (0, None);
        while let Some((text, after)) = rest.split_once('%') {
            pieces.push(Piece::Text(text.to_owned()));
            rest = after;
            let specifier = Specifier::parse(&mut rest, &mut next_argument, &mut last_argument);
            let invalid = || ValueError::new(format!("the format '{format}' is not valid at '%{after}'"));
            pieces.push(Piece::Value(Box::new(specifier.ok_or_else(invalid)?)));
        }
        pieces.push(Piece::Text(rest.to_owned()));
        Ok(Format { pieces })
    }

    /// `argument` gives the value at a position. `zone` is that of times given as milliseconds.
    pub fn write<'a>(
        &self,
        argument: impl Fn(usize) -> Option<Cell<'a>>,
        zone: impl Fn() -> Zone,
        digits: &mut Digits,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        for piece in &self.pieces {
            let specifier = match piece {
                Piece::Value(specifier) => specifier,
                Piece::Text(text) => {
                    out.extend_from_slice(text.as_bytes());
                    continue;
                }
            };
            let fails = |why: String| ValueError::new(format!("'%{}' {why}", specifier.source));
            let value = match specifier.conversion {
                b'%' | b'n' => Cell::Null,
                _ => argument(specifier.argument).ok_or_else(|| fails("has no argument".to_owned()))?,
            };
            let start = out.len();
            if specifier.convert(value.clone(), &zone, digits, out).is_none() {
                return Err(fails(format!("does not suit the type of '{value}'")));
            }
            specifier.finish(start, out);
        }
        Ok(())
    }
}

fn number(text: &mut &str) -> Option<usize> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    *text = rest;
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}

fn letter(text: &mut &str) -> Option<u8> {
    let (letter, rest) = text.split_at_checked(1)?;
    *text = rest;
    letter.bytes().next()
}

impl Specifier {
    fn parse(
        text: &mut &str,
        next_argument: &mut usize,
        last_argument: &mut Option<usize>,
    ) -> Option<Specifier> {
        let (source, mut it) = (*text, Specifier::default());
        let mut argument = number(text).filter(|_| letter(text) == Some(b'$'));
        if argument.is_none() {
            *text = source;
        }
        while text.starts_with(['-', '#', '+', ' ', '0', ',', '(', '<']) {
            match letter(text)? {
                b'-' => it.left = true,
                b'#' => it.alternate = true,
                b'+' => it.plus = true,
                b' ' => it.space = true,
                b'0' => it.zeros = true,
                b',' => it.grouped = true,
                b'(' => it.parentheses = true,
                _ => argument = Some((*last_argument)? + 1),
            }
        }
        it.width = number(text).unwrap_or(0);
        if let Some(rest) = text.strip_prefix('.') {
            *text = rest;
            it.precision = Some(number(text)?);
        }
        let conversion = letter(text).filter(|letter| b"bBhHsScCdoxXeEfgGaAtT%n".contains(letter))?;
        (it.conversion, it.upper) = (conversion.to_ascii_lowercase(), conversion.is_ascii_uppercase());
        if it.conversion == b't' {
            let part = letter(text)?;
            it.time = (part, time_pattern(part)?.map(Pattern::new).transpose().ok()?);
        }
        if !matches!(conversion, b'%' | b'n') {
            let position = argument.filter(|&position| position > 0);
            it.argument = position.map_or(*next_argument, |position| position - 1);
            *next_argument += usize::from(position.is_none());
            *last_argument = Some(it.argument);
        }
        it.source = source[..source.len() - text.len()].to_owned();
        it.is_consistent().then_some(it)
    }

    fn is_consistent(&self) -> bool {
        let numeric_flags = self.plus || self.space || self.zeros || self.grouped || self.parentheses;
        let wrong = [
            self.width.max(self.precision.unwrap_or(0)) > MAX_WIDTH,
            (self.left || self.zeros) && self.width == 0,
            self.left && self.zeros || self.plus && self.space,
            numeric_flags && !b"doxefga".contains(&self.conversion),
            self.precision.is_some() && !b"bhsefga".contains(&self.conversion),
            self.grouped && !b"dfg".contains(&self.conversion),
            self.alternate && !b"oxefa".contains(&self.conversion),
        ];
        !wrong.contains(&true)
    }

    /// `None` if the conversion does not suit the value's type.
    fn convert(
        &self,
        value: Cell<'_>,
        zone: impl Fn() -> Zone,
        digits: &mut Digits,
        out: &mut Vec<u8>,
    ) -> Option<()> {
        match (self.conversion, value) {
            (b'%', _) => out.push(b'%'),
            (b'n', _) => out.push(b'\n'),
            (b's', value) => print::cell(value, out),
            (b'b', value) => print::cell(Cell::Boolean(!matches!(value, Cell::Boolean(false))), out),
            (b'h', value) => write!(out, "{:x}", hash_code(value)?).ok()?,
            (b'c', Cell::Int(code)) => write!(out, "{}", char::from_u32(code as u32)?).ok()?,
            (b'd', Cell::Int(value)) => self.whole(value.into(), out),
            (b'd', Cell::Long(value)) => self.whole(value, out),
            (b'o' | b'x', Cell::Int(value)) => self.in_radix(false, value as u32, out),
            (b'o' | b'x', Cell::Long(value)) => self.in_radix(false, value as u64, out),
            (b'o' | b'x', Cell::BigInteger(text)) => {
                let value = big::parse_integer(text)?;
                self.in_radix(value.is_negative(), value.magnitude().clone(), out);
            }
            (b'e' | b'f' | b'g' | b'a', Cell::Float(value)) => self.floating(value.into(), digits, out),
            (b'e' | b'f' | b'g' | b'a', Cell::Double(value)) => self.floating(value, digits, out),
            (b'd', Cell::BigInteger(text)) | (b'e' | b'f' | b'g', Cell::BigDecimal(text)) => {
                digits.set_text(text);
                self.decimal(digits, out);
            }
            (b't', Cell::Long(millis)) => self.time(DateTime::new(millis, zone())?, out),
            (b't', Cell::DateTime(time)) => self.time(time, out),
            _ => return None,
        }
        Some(())
    }

    /// Cuts, capitalizes and pads what was written from `start`.
    fn finish(&self, start: usize, out: &mut Vec<u8>) {
        let cut = self.precision.filter(|_| b"bhs".contains(&self.conversion));
        if cut.is_some() || self.upper {
            let text = String::from_utf8_lossy(&out[start..]);
            let text = String::from_utf16_lossy(
                &text.encode_utf16().take(cut.unwrap_or(usize::MAX)).collect::<Vec<_>>(),
            );
            out.truncate(start);
            out.extend_from_slice(if self.upper { text.to_uppercase() } else { text }.as_bytes());
        }
        if self.width > 0 {
            let missing = self.width.saturating_sub(crate::utf16_length(&out[start..]));
            insert(b' ', missing, if self.left { out.len() } else { start }, out);
        }
    }

    /// Puts the sign, a prefix and any zeros around the magnitude that `write` adds.
    fn signed(&self, negative: bool, prefix: &str, out: &mut Vec<u8>, write: impl FnOnce(&mut Vec<u8>)) {
        let start = out.len();
        match negative {
            true => out.push(if self.parentheses { b'(' } else { b'-' }),
            false if self.plus || self.space => out.push(if self.plus { b'+' } else { b' ' }),
            false => {}
        }
        out.extend_from_slice(prefix.as_bytes());
        let first = out.len();
        write(out);
        let whole = if self.grouped {
            out[first..].iter().take_while(|byte| byte.is_ascii_digit()).count()
        } else {
            0
        };
        (3..whole).step_by(3).for_each(|from_end| out.insert(first + whole - from_end, b','));
        if negative && self.parentheses {
            out.push(b')');
        }
        if self.zeros && out[first] != b'I' {
            insert(b'0', self.width.saturating_sub(out.len() - start), first, out);
        }
    }

    fn whole(&self, value: i64, out: &mut Vec<u8>) {
        self.signed(value < 0, "", out, |out| print::unsigned(value.unsigned_abs(), out));
    }

    fn in_radix(&self, negative: bool, value: impl std::fmt::LowerHex + std::fmt::Octal, out: &mut Vec<u8>) {
        let (prefix, text) =
            if self.conversion == b'x' { ("0x", format!("{value:x}")) } else { ("0", format!("{value:o}")) };
        self.signed(negative, if self.alternate { prefix } else { "" }, out, |out| out.extend(text.bytes()));
    }

    fn floating(&self, value: f64, digits: &mut Digits, out: &mut Vec<u8>) {
        if value.is_nan() {
            return out.extend_from_slice(b"NaN");
        }
        if value.is_infinite() {
            return self.signed(value < 0.0, "", out, |out| out.extend_from_slice(b"Infinity"));
        }
        if self.conversion == b'a' {
            return self
                .signed(value.is_sign_negative(), "0x", out, |out| out.extend(hexadecimal(value).bytes()));
        }
        digits.set_double(value);
        self.decimal(digits, out);
    }

    fn decimal(&self, digits: &mut Digits, out: &mut Vec<u8>) {
        let precision = if self.conversion == b'd' { 0 } else { self.precision.unwrap_or(6) as i64 };
        let places = if self.conversion == b'g' { precision.max(1) - 1 } else { precision };
        let fixed = matches!(self.conversion, b'd' | b'f');
        digits.round(if fixed { places } else { places - digits.exponent() }, RoundingMode::HalfUp);
        let exponent = digits.exponent();
        let (scientific, places) = match self.conversion {
            b'g' if (-4..=places).contains(&exponent) => (false, places - exponent),
            _ => (!fixed, places),
        };
        let (first, unit) = if scientific { (exponent, exponent) } else { (exponent.max(0), 0) };
        self.signed(digits.negative, "", out, |out| {
            out.extend((unit..=first).rev().map(|power| digits.at(power)));
            if places > 0 || self.alternate {
                out.push(b'.');
            }
            out.extend((1..=places).map(|place| digits.at(unit - place)));
            if scientific {
                out.extend([b'e', if exponent < 0 { b'-' } else { b'+' }]);
                print::padded(exponent.abs(), 2, out);
            }
        });
    }

    fn time(&self, time: DateTime, out: &mut Vec<u8>) {
        let start = out.len();
        match &self.time {
            (_, Some(pattern)) => pattern.print(time, out),
            (b's', None) => print::long(time.millis / 1000, out),
            (_, None) => print::long(time.millis, out),
        }
        if self.time.0 == b'p' {
            out[start..].make_ascii_lowercase();
        }
    }
}

fn insert(byte: u8, count: usize, at: usize, out: &mut Vec<u8>) {
    out.resize(out.len() + count, byte);
    out[at..].rotate_right(count);
}

/// The date pattern for a letter after `%t`. The two counts since the epoch have none.
fn time_pattern(letter: u8) -> Option<Option<&'static str>> {
    Some(Some(match letter {
        b's' | b'Q' => return Some(None),
        b'H' => "HH",
        b'I' => "hh",
        b'k' => "H",
        b'l' => "h",
        b'M' => "mm",
        b'S' => "ss",
        b'L' => "SSS",
        b'N' => "SSSSSSSSS",
        b'p' => "a",
        b'z' => "Z",
        b'Z' => "z",
        b'B' => "MMMM",
        b'b' | b'h' => "MMM",
        b'A' => "EEEE",
        b'a' => "EEE",
        b'C' => "CC",
        b'Y' => "yyyy",
        b'y' => "yy",
        b'j' => "DDD",
        b'm' => "MM",
        b'd' => "dd",
        b'e' => "d",
        b'R' => "HH:mm",
        b'T' => "HH:mm:ss",
        b'r' => "hh:mm:ss a",
        b'D' => "MM/dd/yy",
        b'F' => "yyyy-MM-dd",
        b'c' => "EEE MMM dd HH:mm:ss z yyyy",
        _ => return None,
    }))
}

/// Java's `hashCode` of a simple value.
pub(crate) fn hash_code(value: Cell<'_>) -> Option<u32> {
    let folded = |bits: u64| (bits ^ bits >> 32) as u32;
    Some(match value {
        Cell::Boolean(value) => 1237 - 6 * u32::from(value),
        Cell::Int(value) => value as u32,
        Cell::Long(value) => folded(value as u64),
        Cell::Float(value) => value.to_bits(),
        Cell::Double(value) => folded(value.to_bits()),
        Cell::Text(text) => (String::from_utf8_lossy(text).encode_utf16())
            .fold(0, |hash: u32, unit| hash.wrapping_mul(31).wrapping_add(unit.into())),
        _ => return None,
    })
}

/// The magnitude as `1.8p1`.
fn hexadecimal(value: f64) -> String {
    let (exponent, fraction) = ((value.to_bits() >> 52 & 0x7ff) as i64, value.to_bits() & ((1 << 52) - 1));
    let fraction = format!("{fraction:013x}");
    let exponent = if value == 0.0 { 0 } else { exponent.max(1) - 1023 };
    format!("{}.{:0<1}p{exponent}", u8::from(value.is_normal()), fraction.trim_end_matches('0'))
}
