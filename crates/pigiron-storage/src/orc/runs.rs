//! Reads ORC's run-length encodings: of bytes, of bits, and both versions of that of integers.

use std::io;

use arrow::buffer::BooleanBuffer;

use crate::binary::cursor::{Cursor, unzigzag};
use crate::binary::damaged;
use crate::binary::window::Window;

/// The widths in bits that the five bits of a run's header stand for.
pub const WIDTHS: [u32; 32] = [
    1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 26, 28, 30, 32,
    40, 48, 56, 64,
];

pub const SHORT_REPEAT: u8 = 0;
pub const DIRECT: u8 = 1;
const PATCHED: u8 = 2;
pub const DELTA: u8 = 3;

pub const SHORTEST_REPEAT: usize = 3;
pub const LONGEST_RUN: usize = 512;

/// Values that are decoded a run at a time, and handed out in any number.
pub struct Runs<T> {
    stream: Window,
    run: fn(&mut Cursor, &mut Vec<T>) -> io::Result<()>,
    ahead: Vec<T>,
}

impl<T> Runs<T> {
    pub fn read(&mut self, count: usize) -> io::Result<Vec<T>> {
        let mut values = std::mem::take(&mut self.ahead);
        // The count may be a damaged one.
        values.reserve(count.min(1 << 16) + LONGEST_RUN);
        while values.len() < count {
            let known = values.len();
            self.stream.parse(|cursor| {
                values.truncate(known);
                (self.run)(cursor, &mut values)
            })?;
        }
        self.ahead = values.split_off(count);
        Ok(values)
    }
}

pub fn bytes(stream: Window) -> Runs<u8> {
    Runs { stream, run: byte_run, ahead: Vec::new() }
}

pub fn integers(stream: Window, is_version_2: bool, is_signed: bool) -> Runs<i64> {
    let run = match (is_version_2, is_signed) {
        (false, false) => first_version_run::<false>,
        (false, true) => first_version_run::<true>,
        (true, false) => second_version_run::<false>,
        (true, true) => second_version_run::<true>,
    };
    Runs { stream, run, ahead: Vec::new() }
}

pub struct Bits {
    bytes: Runs<u8>,
    /// How many bits of the next byte were read already.
    used: usize,
}

impl Bits {
    pub fn new(stream: Window) -> Bits {
        Bits { bytes: bytes(stream), used: 0 }
    }

    pub fn read(&mut self, count: usize) -> io::Result<BooleanBuffer> {
        let start = self.used;
        let mut bytes = self.bytes.read((start + count).div_ceil(8))?;
        self.used = (start + count) % 8;
        if let (1.., Some(shared)) = (self.used, bytes.last()) {
            self.bytes.ahead.insert(0, *shared);
        }
        bytes.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        Ok(BooleanBuffer::new(bytes.into(), start, count))
    }
}

fn byte_run(cursor: &mut Cursor, out: &mut Vec<u8>) -> io::Result<()> {
    match cursor.byte()? as i8 {
        length @ 0.. => out.resize(out.len() + length as usize + SHORTEST_REPEAT, cursor.byte()?),
        length => out.extend_from_slice(cursor.take(length.unsigned_abs().into())?),
    }
    Ok(())
}

#[inline(always)]
fn integer<const SIGNED: bool>(bits: u64) -> i64 {
    if SIGNED { unzigzag(bits) } else { bits as i64 }
}

fn steps(first: i64, step: i64, count: usize, out: &mut Vec<i64>) {
    out.extend((0..count as i64).map(|at| first.wrapping_add(step.wrapping_mul(at))));
}

fn first_version_run<const SIGNED: bool>(cursor: &mut Cursor, out: &mut Vec<i64>) -> io::Result<()> {
    match cursor.byte()? as i8 {
        length @ 0.. => {
            let (step, first) = (cursor.byte()? as i8, integer::<SIGNED>(cursor.varint()?));
            steps(first, step.into(), length as usize + SHORTEST_REPEAT, out);
        }
        length => {
            for _ in 0..length.unsigned_abs() {
                out.push(integer::<SIGNED>(cursor.varint()?));
            }
        }
    }
    Ok(())
}

fn second_version_run<const SIGNED: bool>(cursor: &mut Cursor, out: &mut Vec<i64>) -> io::Result<()> {
    let header = cursor.byte()?;
    if header >> 6 == SHORT_REPEAT {
        let value = integer::<SIGNED>(big_endian(cursor.take(usize::from(header >> 3) + 1)?));
        // A fixed number of copies needs no loop.
        out.extend_from_slice(&[value; SHORTEST_REPEAT + 7]);
        out.truncate(out.len() - usize::from(7 - (header & 7)));
        return Ok(());
    }
    let code = usize::from(header >> 1 & 31);
    let (width, count) = (WIDTHS[code], (usize::from(header & 1) << 8 | usize::from(cursor.byte()?)) + 1);
    match header >> 6 {
        DIRECT => unpack(cursor, width, count, out, integer::<SIGNED>),
        PATCHED => patched_run(cursor, width, count, out),
        _ => {
            let (first, step) = (integer::<SIGNED>(cursor.varint()?), cursor.signed_varint()?);
            let stepped = if code == 0 { count } else { count.min(2) };
            steps(first, step, stepped, out);
            let (mut last, sign) = (first.wrapping_add(step), if step < 0 { -1 } else { 1 });
            unpack(cursor, width, count - stepped, out, |distance| {
                last = last.wrapping_add((distance as i64).wrapping_mul(sign));
                last
            })
        }
    }
}

/// Distances from a base, of which the few large ones have their high bits in a list of patches.
fn patched_run(cursor: &mut Cursor, width: u32, count: usize, out: &mut Vec<i64>) -> io::Result<()> {
    let [third, fourth] = cursor.array()?;
    let (base_bytes, patch_width) = (usize::from(third >> 5) + 1, WIDTHS[usize::from(third & 31)]);
    let (base, sign) = (big_endian(cursor.take(base_bytes)?), 1 << (8 * base_bytes - 1));
    let base = if base & sign == 0 { base as i64 } else { -((base ^ sign) as i64) };
    let (start, invalid) = (out.len(), || damaged("a run of integers has an impossible patch"));
    unpack(cursor, width, count, out, |distance| base.wrapping_add(distance as i64))?;

    let entry_width = WIDTHS.into_iter().find(|bits| *bits > patch_width + u32::from(fourth >> 5));
    unpack(cursor, entry_width.ok_or_else(invalid)?, usize::from(fourth & 31), out, |entry| entry as i64)?;
    let ((values, patches), mut at) = (out[start..].split_at_mut(count), 0);
    for entry in patches.iter().map(|entry| *entry as u64) {
        at += (entry >> patch_width) as usize;
        let value = values.get_mut(at).ok_or_else(invalid)?;
        *value = value.wrapping_add((entry & ((1 << patch_width) - 1)).unbounded_shl(width) as i64);
    }
    out.truncate(start + count);
    Ok(())
}

fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |value, byte| value << 8 | u64::from(*byte))
}

/// Values of one width, highest bit first. Each is one load of eight bytes, which may reach past the run.
#[inline(always)]
fn unpack(
    cursor: &mut Cursor,
    width: u32,
    count: usize,
    out: &mut Vec<i64>,
    mut value: impl FnMut(u64) -> i64,
) -> io::Result<()> {
    let (ahead, padded);
    ahead = cursor.rest;
    let packed = cursor.take((count * width as usize).div_ceil(8))?;
    let bytes = if ahead.len() >= packed.len() + 8 {
        ahead
    } else {
        padded = [packed, &[0; 8]].concat();
        &padded
    };
    out.extend((0..count).map(|at| {
        let bit = at * width as usize;
        let word = bytes[bit / 8..].first_chunk().map_or(0, |word| u64::from_be_bytes(*word));
        value(word << (bit % 8) >> (64 - width))
    }));
    Ok(())
}
