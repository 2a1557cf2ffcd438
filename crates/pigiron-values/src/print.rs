//! The text of a value, as Pig and Java print it.

use crate::Cell;

const EIGHT_DIGITS: u64 = 100_000_000;
const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// Null prints as nothing, at any depth.
pub fn cell(cell: Cell<'_>, out: &mut Vec<u8>) {
    match cell {
        Cell::Null => {}
        Cell::Boolean(value) => out.extend_from_slice(if value { b"true" } else { b"false" }),
        Cell::Int(value) => long(value.into(), out),
        Cell::Long(value) => long(value, out),
        Cell::Float(value) => float(value, out),
        Cell::Double(value) => double(value, out),
        Cell::DateTime(value) => value.print(out),
        Cell::Bytes(bytes) | Cell::Text(bytes) | Cell::BigInteger(bytes) | Cell::BigDecimal(bytes) => {
            out.extend_from_slice(bytes)
        }
        Cell::Tuple(members) => listed(*b"()", b",", members, out, self::cell),
        Cell::Bag(tuples) => listed(*b"{}", b",", tuples, out, self::cell),
        Cell::Map(entries) => listed(*b"[]", b",", entries, out, entry),
    }
}

fn entry(entry: Cell<'_>, out: &mut Vec<u8>) {
    let (key, value) = entry.entry();
    cell(key, out);
    out.push(b'#');
    cell(value, out);
}

/// Items between brackets, with a separator between each two.
#[inline]
pub fn listed<T>(
    brackets: [u8; 2],
    separator: &[u8],
    items: impl IntoIterator<Item = T>,
    out: &mut Vec<u8>,
    print: impl Fn(T, &mut Vec<u8>),
) {
    out.push(brackets[0]);
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.extend_from_slice(separator);
        }
        print(item, out);
    }
    out.push(brackets[1]);
}

/// The first `length` bytes of `block`. Copying a fixed size is one store, where a slice is a call.
#[inline(always)]
pub(crate) fn prefix<const N: usize>(block: &[u8; N], length: usize, out: &mut Vec<u8>) {
    let end = out.len() + length;
    out.extend_from_slice(block);
    out.truncate(end);
}

#[inline(always)]
pub fn long(value: i64, out: &mut Vec<u8>) {
    if value < 0 {
        out.push(b'-');
    }
    unsigned(value.unsigned_abs(), out);
}

#[inline(always)]
pub fn unsigned(value: u64, out: &mut Vec<u8>) {
    if value < EIGHT_DIGITS {
        return short(value, out);
    }
    let high = value / EIGHT_DIGITS;
    if high < EIGHT_DIGITS {
        short(high, out);
    } else {
        short(high / EIGHT_DIGITS, out);
        out.extend_from_slice(&(digits(high % EIGHT_DIGITS) | ZEROS).to_le_bytes());
    }
    out.extend_from_slice(&(digits(value % EIGHT_DIGITS) | ZEROS).to_le_bytes());
}

/// With zeros in front, up to `width` digits.
#[inline]
pub fn padded(value: i64, width: usize, out: &mut Vec<u8>) {
    if value < 0 {
        out.push(b'-');
    }
    let magnitude = value.unsigned_abs();
    if width == 2 && magnitude < 100 {
        return out.extend_from_slice(&[b'0' + magnitude as u8 / 10, b'0' + magnitude as u8 % 10]);
    }
    let length = magnitude.checked_ilog10().unwrap_or(0) as usize + 1;
    (length..width).for_each(|_| out.push(b'0'));
    unsigned(magnitude, out);
}

#[inline(always)]
fn short(value: u64, out: &mut Vec<u8>) {
    let digits = digits(value);
    let leading_zeros = (digits | 1 << 56).trailing_zeros() / 8;
    prefix(&((digits | ZEROS) >> (8 * leading_zeros)).to_le_bytes(), 8 - leading_zeros as usize, out);
}

/// Eight decimal digits, one to a byte, the first in the lowest. Each step halves every group at once.
#[inline(always)]
fn digits(value: u64) -> u64 {
    let fours = (value / 10_000) | (value % 10_000) << 32;
    let hundreds = ((fours * 10_486) >> 20) & 0x0000_007f_0000_007f;
    let twos = hundreds | (fours - hundreds * 100) << 16;
    let tens = ((twos * 103) >> 10) & 0x000f_000f_000f_000f;
    tens | (twos - tens * 10) << 8
}

#[inline]
pub fn double(value: f64, out: &mut Vec<u8>) {
    // Most doubles in data are amounts with two decimals, which need no search for their digits.
    let cents = (value.abs() * 100.0 + 0.5) as i64;
    if cents < 1_000_000_000 && cents as f64 / 100.0 == value.abs() {
        if value.is_sign_negative() {
            out.push(b'-');
        }
        short(cents as u64 / 100, out);
        let fraction = (cents % 100) as u8;
        let length = if fraction.is_multiple_of(10) { 2 } else { 3 };
        return prefix(&[b'.', b'0' + fraction / 10, b'0' + fraction % 10, 0], length, out);
    }
    floating(value, value.is_subnormal(), zmij::Buffer::new().format(value), out);
}

pub fn float(value: f32, out: &mut Vec<u8>) {
    floating(value.into(), value.is_subnormal(), zmij::Buffer::new().format(value), out);
}

/// Lays out the `shortest` digits that read back: plainly from 0.001 up to ten million, else as `1.0E7`.
fn floating(value: f64, subnormal: bool, shortest: &str, out: &mut Vec<u8>) {
    if value == 0.0 || value.is_nan() || (1e-3..1e7).contains(&value.abs()) {
        return out.extend_from_slice(shortest.as_bytes());
    }
    if value < 0.0 {
        out.push(b'-');
    }
    if value.is_infinite() {
        return out.extend_from_slice(b"Infinity");
    }
    let (number, exponent) = shortest.trim_start_matches('-').split_once('e').unwrap_or((shortest, "0"));
    let number = number.trim_start_matches('-');
    if subnormal && number.len() == 1 {
        // Java always finds two digits, and among these tiny numbers the second is not always zero.
        return out.extend_from_slice(format!("{:.1E}", value.abs()).as_bytes());
    }
    let point = number.find('.').unwrap_or(number.len());
    let digits = number.trim_end_matches(['0', '.']).bytes().filter(|&byte| byte != b'.');
    let leading_zeros = digits.clone().take_while(|&digit| digit == b'0').count();
    let mut digits = digits.skip(leading_zeros);
    out.extend([digits.next().unwrap_or(b'0'), b'.', digits.next().unwrap_or(b'0')]);
    out.extend(digits);
    out.push(b'E');
    long(exponent.parse().unwrap_or(0) + point as i64 - leading_zeros as i64 - 1, out);
}
