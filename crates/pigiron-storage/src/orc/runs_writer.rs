//! Writes ORC's run-length encodings. Integers get the second version, without its patched runs.

use super::runs::{DELTA, DIRECT, LONGEST_RUN, SHORTEST_REPEAT, WIDTHS};
use crate::binary::cursor::{put_varint, zigzag};

const LONGEST_BYTE_RUN: usize = 128;

/// Fewer equal integers are not worth ending a packed run for.
const WORTHWHILE_REPEAT: usize = 12;

/// Widths that fill whole bytes, which a general compressor can then shorten.
const ALIGNED_WIDTHS: [u32; 11] = [1, 2, 4, 8, 16, 24, 32, 40, 48, 56, 64];

/// Cuts values into repeats of at least `shortest`, which are marked, and the stretches between them.
fn stretches<T: PartialEq>(values: &[T], shortest: usize, longest: usize, mut each: impl FnMut(&[T], bool)) {
    let (mut written, mut at) = (0, 0);
    for repeat in values.chunk_by(T::eq) {
        if repeat.len() >= shortest {
            values[written..at].chunks(longest).for_each(|run| each(run, false));
            repeat.chunks(longest).for_each(|run| each(run, run.len() >= SHORTEST_REPEAT));
            written = at + repeat.len();
        }
        at += repeat.len();
    }
    values[written..].chunks(longest).for_each(|run| each(run, false));
}

/// From Arrow's order of bits.
pub fn put_bits(packed: &[u8], out: &mut Vec<u8>) {
    stretches(packed, SHORTEST_REPEAT, LONGEST_BYTE_RUN, |run, is_repeat| {
        out.push(if is_repeat {
            (run.len() - SHORTEST_REPEAT) as u8
        } else {
            (run.len() as u8).wrapping_neg()
        });
        out.extend(run.iter().take(if is_repeat { 1 } else { run.len() }).map(|byte| byte.reverse_bits()));
    });
}

pub fn put_integers(values: &[i64], is_signed: bool, out: &mut Vec<u8>) {
    let stored = |value: i64| if is_signed { zigzag(value) } else { value as u64 };
    stretches(values, WORTHWHILE_REPEAT, LONGEST_RUN, |run, _| {
        let steps = || run.windows(2).map(|pair| pair[1].checked_sub(pair[0]).filter(|step| *step >= 0));
        let Some(first_step) =
            steps().next().flatten().filter(|_| run.len() > 2 && steps().all(|step| step.is_some()))
        else {
            let width = width_of(run.iter().fold(0, |bits, value| bits | stored(*value)));
            put_header(DIRECT, width, run.len(), out);
            return pack(run.iter().map(|value| stored(*value)), width, out);
        };
        let later = || steps().flatten().skip(1).map(|step| step as u64);
        // The code of a width of one bit stands here for steps that are all the same.
        let is_even = later().all(|step| step == first_step as u64);
        let width = if is_even { 1 } else { width_of(later().fold(2, |bits, step| bits | step)) };
        put_header(DELTA, width, run.len(), out);
        put_varint(stored(run[0]), out);
        put_varint(zigzag(first_step), out);
        if !is_even {
            pack(later(), width, out);
        }
    });
}

fn width_of(bits: u64) -> u32 {
    ALIGNED_WIDTHS.into_iter().find(|width| bits.unbounded_shr(*width) == 0).unwrap_or(u64::BITS)
}

fn put_header(kind: u8, width: u32, count: usize, out: &mut Vec<u8>) {
    let code = WIDTHS.partition_point(|known| *known < width) as u8;
    out.extend([kind << 6 | code << 1 | ((count - 1) >> 8) as u8, (count - 1) as u8]);
}

fn pack(values: impl Iterator<Item = u64>, width: u32, out: &mut Vec<u8>) {
    let (mut pending, mut bits) = (0u128, 0);
    for value in values {
        (pending, bits) = (pending << width | u128::from(value), bits + width);
        if bits >= 64 {
            bits -= 64;
            out.extend_from_slice(&((pending >> bits) as u64).to_be_bytes());
        }
    }
    out.extend_from_slice(&((pending << (64 - bits)) as u64).to_be_bytes()[..bits.div_ceil(8) as usize]);
}

#[cfg(test)]
mod tests {
    use std::io;

    use arrow::buffer::BooleanBuffer;
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::super::runs::{Bits, integers};
    use super::*;
    use crate::binary::window::Window;

    fn stream(bytes: Vec<u8>) -> Window {
        Window::new(io::Cursor::new(bytes), 0)
    }

    /// Stretches that repeat, rise evenly, rise unevenly or jump about, in every width.
    fn integer_stretches() -> impl Strategy<Value = Vec<i64>> {
        let stretch = (any::<i64>(), 0..64u32, 0..4i64, 0..700i64).prop_map(|(seed, shift, kind, length)| {
            let value = move |at: i64| match kind {
                0..3 => (seed >> shift).wrapping_add(if kind == 2 { at * at } else { at * kind }),
                _ => seed.wrapping_mul(at + 1).rotate_left(at as u32) >> shift,
            };
            (0..length).map(value).collect::<Vec<_>>()
        });
        vec(stretch, 0..5).prop_map(|stretches| stretches.concat())
    }

    proptest! {
        #[test]
        fn integers_read_back_in_any_portions(values in integer_stretches(), is_signed: bool, portion in 1..900usize) {
            let mut bytes = Vec::new();
            put_integers(&values, is_signed, &mut bytes);
            let mut runs = integers(stream(bytes), true, is_signed);
            for expected in values.chunks(portion) {
                prop_assert_eq!(runs.read(expected.len())?, expected);
            }
            prop_assert!(runs.read(1).is_err());
        }

        #[test]
        fn bits_read_back_in_any_portions(repeats in vec((any::<bool>(), 0..12u32), 0..40), portion in 1..90usize) {
            let values: Vec<bool> = repeats.iter().flat_map(|(bit, size)| vec![*bit; 1 << size]).collect();
            let mut bytes = Vec::new();
            put_bits(&BooleanBuffer::from(&values[..]).sliced()[..values.len().div_ceil(8)], &mut bytes);
            let mut bits = Bits::new(stream(bytes));
            for expected in values.chunks(portion) {
                prop_assert_eq!(bits.read(expected.len())?, BooleanBuffer::from(expected));
            }
        }
    }
}
