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
const MOST_RUN_BYTES: usize = 9 * LONGEST_RUN;

/// Values that are decoded a run at a time, and handed out in any number.
pub struct Runs<T> {
    stream: Window,
    /// Adds at least one run, and aims at a number of values in all.
    run: fn(&mut Cursor, &mut Vec<T>, usize) -> io::Result<()>,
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
                (self.run)(cursor, &mut values, count)
            })?;
        }
        self.ahead = values.split_off(count);
        Ok(values)
    }
}

pub fn bytes(stream: Window) -> Runs<u8> {
    Runs { stream, run: |cursor, out, count| several(cursor, out, count, byte_run), ahead: Vec::new() }
}

pub fn integers(stream: Window, is_version_2: bool, is_signed: bool) -> Runs<i64> {
    let run: fn(&mut Cursor, &mut Vec<i64>, usize) -> io::Result<()> = match (is_version_2, is_signed) {
        (false, false) => |cursor, out, count| several(cursor, out, count, first_version_run::<false>),
        (false, true) => |cursor, out, count| several(cursor, out, count, first_version_run::<true>),
        (true, false) => |cursor, out, count| several(cursor, out, count, second_version_run::<false>),
        (true, true) => |cursor, out, count| several(cursor, out, count, second_version_run::<true>),
    };
    Runs { stream, run, ahead: Vec::new() }
}

/// Many runs are a few values long, so they are decoded in one loop for as long as the next is surely whole.
#[inline(always)]
fn several<T>(
    cursor: &mut Cursor,
    out: &mut Vec<T>,
    count: usize,
    run: impl Fn(&mut Cursor, &mut Vec<T>) -> io::Result<()>,
) -> io::Result<()> {
    let mut local = *cursor;
    loop {
        run(&mut local, out)?;
        if out.len() >= count || local.rest.len() < MOST_RUN_BYTES {
            *cursor = local;
            return Ok(());
        }
    }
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

#[inline(always)]
fn second_version_run<const SIGNED: bool>(cursor: &mut Cursor, out: &mut Vec<i64>) -> io::Result<()> {
    let header = cursor.byte()?;
    if header >> 6 == SHORT_REPEAT {
        let value = integer::<SIGNED>(big_endian(cursor, usize::from(header >> 3) + 1)?);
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
#[inline(never)]
fn patched_run(cursor: &mut Cursor, width: u32, count: usize, out: &mut Vec<i64>) -> io::Result<()> {
    let [third, fourth] = cursor.array()?;
    let (base_bytes, patch_width) = (usize::from(third >> 5) + 1, WIDTHS[usize::from(third & 31)]);
    let (base, sign) = (big_endian(cursor, base_bytes)?, 1 << (8 * base_bytes - 1));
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

/// Of one to eight bytes.
#[inline(always)]
fn big_endian(cursor: &mut Cursor, length: usize) -> io::Result<u64> {
    let (word, bytes) = (cursor.rest.first_chunk(), cursor.take(length)?);
    Ok(match word {
        Some(word) => u64::from_be_bytes(*word) >> (64 - 8 * length),
        None => bytes.iter().fold(0, |value, byte| value << 8 | u64::from(*byte)),
    })
}

/// Values of one width, highest bit first.
#[inline(always)]
fn unpack(
    cursor: &mut Cursor,
    width: u32,
    count: usize,
    out: &mut Vec<i64>,
    mut value: impl FnMut(u64) -> i64,
) -> io::Result<()> {
    let ahead = cursor.rest;
    let packed = cursor.take((count * width as usize).div_ceil(8))?;
    match width {
        8 => out.extend(packed.iter().map(|byte| value((*byte).into()))),
        16 => out.extend(packed.as_chunks().0.iter().map(|bytes| value(u16::from_be_bytes(*bytes).into()))),
        _ if ahead.len() >= packed.len() + 8 => unpack_any(ahead, width, count, out, value),
        _ => unpack_any(&[packed, &[0; 8]].concat(), width, count, out, value),
    }
    Ok(())
}

/// Each value is one load of eight bytes, so `bytes` must go on past the run.
fn unpack_any(bytes: &[u8], width: u32, count: usize, out: &mut Vec<i64>, mut value: impl FnMut(u64) -> i64) {
    let width = width as usize;
    let word = move |bit: usize| {
        bytes
            .get(bit / 8..bit / 8 + 8)
            .and_then(<[u8]>::first_chunk)
            .map_or(0, |word| u64::from_be_bytes(*word) << (bit % 8))
    };
    if width < 8 {
        // One load holds eight of these.
        let end = out.len() + count;
        for word in (0..count.div_ceil(8)).map(|group| word(group * 8 * width)) {
            out.extend(std::array::from_fn::<_, 8, _>(|at| value(word << (at * width) >> (64 - width))));
        }
        return out.truncate(end);
    }
    out.extend((0..count).map(move |at| value(word(at * width) >> (64 - width))));
}
