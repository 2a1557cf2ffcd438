//! Numbers distinct keys from 0, in the order first seen: the heart of GROUP, JOIN and DISTINCT.
//!
//! A key of one text column has a table of its own. Any other key is packed into a few words, in which
//! a long text stands as its number in such a table.

use super::lanes::{Lane, Values, buffers, lanes, mix};
use super::slots::{LOOKAHEAD, MISSING, Slots};
use super::text_table::{TextTable, is_long, marked_views};
use crate::batch::Batch;
use crate::error::Result;

/// Rows handled at a time, so that their hashes and packed keys stay in the nearest cache.
const STRIDE: usize = 1024;

#[derive(Default)]
pub struct KeyTable {
    texts: TextTable,
    slots: Slots,
    packed: Vec<u64>,
    is_text: bool,
}

#[derive(Default)]
pub struct Inserted {
    /// Each row's key number.
    pub numbers: Vec<u32>,
    /// The first row of each key that is new.
    pub new_rows: Vec<u32>,
}

/// Calls a function with a width that is a constant for common keys, so that its loops unroll.
macro_rules! by_width {
    ($width:expr, |$constant:ident| $body:expr) => {
        by_width!($width, $constant, $body, 1 2 3 4 5 6)
    };
    ($width:expr, $constant:ident, $body:expr, $($small:literal)*) => {
        match $width {
            $($small => { let $constant = $small; $body })*
            $constant => $body,
        }
    };
}

impl KeyTable {
    pub fn len(&self) -> usize {
        if self.is_text { self.texts.len() } else { self.slots.len() }
    }

    pub fn bytes(&self) -> usize {
        self.texts.bytes() + self.slots.bytes() + 8 * self.packed.len()
    }

    /// Forgets the keys and keeps the memory.
    pub fn clear(&mut self) {
        self.texts.clear();
        self.slots.clear();
        self.packed.clear();
    }

    pub fn insert(&mut self, keys: &Batch) -> Result<Inserted> {
        let mut out = Inserted { numbers: Vec::with_capacity(keys.rows), new_rows: Vec::new() };
        if keys.columns.is_empty() && self.len() == 1 {
            out.numbers.resize(keys.rows, 0);
            return Ok(out);
        }
        for start in (0..keys.rows).step_by(8 * STRIDE) {
            let rows = (8 * STRIDE).min(keys.rows - start);
            let lanes = lanes(&keys.slice(start, rows))?;
            if let [lane @ Lane { values: Values::Text(array), .. }] = &lanes[..] {
                self.is_text = true;
                let buffers = buffers(array);
                for views in marked_views(lane, array).chunks(STRIDE) {
                    self.texts.insert(views, &buffers, &mut out.numbers, &mut out.new_rows);
                }
                continue;
            }
            let (packed, width) = pack(&lanes, rows, |views, buffers| {
                let mut numbers = Vec::new();
                self.texts.insert(views, buffers, &mut numbers, &mut Vec::new());
                numbers
            });
            for packed in packed.chunks(STRIDE * width) {
                by_width!(width, |width| self.insert_packed(packed, width, &mut out));
            }
        }
        Ok(out)
    }

    /// Each row's key number, or [`MISSING`].
    pub fn find(&self, keys: &Batch) -> Result<Vec<u32>> {
        let lanes = lanes(keys)?;
        if let [lane @ Lane { values: Values::Text(array), .. }] = &lanes[..] {
            return Ok(self.texts.find(&marked_views(lane, array), &buffers(array)));
        }
        let (packed, width) = pack(&lanes, keys.rows, |views, buffers| self.texts.find(views, buffers));
        Ok(by_width!(width, |width| self.find_packed(&packed, width)))
    }

    #[inline(always)]
    fn insert_packed(&mut self, packed: &[u64], width: usize, out: &mut Inserted) {
        let hashes: Vec<u64> = packed.chunks_exact(width).map(hash_words).collect();
        self.slots.reserve(hashes.len());
        let (first_row, large) = (out.numbers.len(), self.slots.is_large());
        out.numbers.resize(first_row + hashes.len(), 0);
        let rows = packed.chunks_exact(width).zip(&hashes).zip(&mut out.numbers[first_row..]);
        for (row, ((key, &hash), number)) in rows.enumerate() {
            if large {
                self.slots.prefetch(hashes.get(row + LOOKAHEAD));
            }
            *number = match self.slots.find(hash, |number| self.is(number, key, width)) {
                Ok(number) => number,
                Err(vacancy) => {
                    self.packed.extend_from_slice(key);
                    out.new_rows.push((first_row + row) as u32);
                    self.slots.add(vacancy, hash)
                }
            };
        }
    }

    #[inline(always)]
    fn find_packed(&self, packed: &[u64], width: usize) -> Vec<u32> {
        let hashes: Vec<u64> = packed.chunks_exact(width).map(hash_words).collect();
        let mut numbers = vec![MISSING; hashes.len()];
        for (row, ((key, &hash), number)) in
            packed.chunks_exact(width).zip(&hashes).zip(&mut numbers).enumerate()
        {
            self.slots.prefetch(hashes.get(row + LOOKAHEAD));
            *number = self.slots.find(hash, |number| self.is(number, key, width)).unwrap_or(MISSING);
        }
        numbers
    }

    #[inline(always)]
    fn is(&self, number: usize, key: &[u64], width: usize) -> bool {
        let known = &self.packed[number * width..][..width];
        (0..width).fold(0, |difference, at| difference | (known[at] ^ key[at])) == 0
    }
}

#[inline(always)]
fn hash_words(words: &[u64]) -> u64 {
    let pairs =
        words.chunks(2).fold(0u64, |hash, pair| mix(pair[0], pair.get(1).map_or(hash, |word| word ^ hash)));
    // One multiplication leaves patterns of small numbers in the top bits, which pick the slot.
    mix(pairs, 0)
}

/// The keys as rows of equally many words. Nulls of wide lanes, which have no spare bit, are flags at the end.
fn pack(
    lanes: &[Lane],
    rows: usize,
    mut number_texts: impl FnMut(&[u128], &[&[u8]]) -> Vec<u32>,
) -> (Vec<u64>, usize) {
    let words = |lane: &Lane| if matches!(lane.values, Values::Text(_)) { 2 } else { 1 };
    let value_words: usize = lanes.iter().map(words).sum();
    let wide_lanes = lanes.iter().filter(|lane| matches!(lane.values, Values::Wide(_))).count();
    let width = (value_words + wide_lanes.div_ceil(64)).max(1);
    let mut packed = vec![0; rows * width];
    let (mut at, mut flag) = (0, 0);
    for lane in lanes {
        let keys = packed.chunks_exact_mut(width);
        match &lane.values {
            Values::Narrow(values) => {
                keys.zip(values).for_each(|(key, value)| key[at] = u64::from(*value as u32));
                lane.null_rows().for_each(|row| packed[row * width + at] = u64::MAX);
            }
            Values::Wide(values) => {
                keys.zip(values).for_each(|(key, value)| key[at] = *value as u64);
                for row in lane.null_rows() {
                    packed[row * width + at] = 0;
                    packed[row * width + value_words + flag / 64] |= 1 << (flag % 64);
                }
                flag += 1;
            }
            Values::Text(array) => {
                let views = marked_views(lane, array);
                keys.zip(views.iter()).for_each(|(key, view)| {
                    key[at..at + 2].copy_from_slice(&[*view as u64, (view >> 64) as u64])
                });
                if !array.data_buffers().is_empty() {
                    let (long_rows, long_views): (Vec<usize>, Vec<u128>) =
                        views.iter().copied().enumerate().filter(|(_, view)| is_long(*view)).unzip();
                    let numbers = number_texts(&long_views, &buffers(array));
                    long_rows
                        .iter()
                        .zip(numbers)
                        .for_each(|(row, number)| packed[row * width + at + 1] = number.into());
                }
            }
        }
        at += words(lane);
    }
    (packed, width)
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use pigiron_types::{Shape, Type};
    use pigiron_values::{Value, build};

    use super::*;
    use crate::keys::hash_rows;

    fn sample(ty: &Type, random: &mut fastrand::Rng) -> Value {
        match ty {
            _ if random.u8(..10) == 0 => Value::Null,
            Type::Int => Value::Int(random.i32(-2..3)),
            Type::Long => Value::Long(random.i64(-40_000..40_000)),
            Type::Double => Value::Double([0.0, -0.0, f64::NAN, -f64::NAN, 1.5][random.usize(..5)]),
            Type::Tuple(shape) => {
                Value::Tuple(shape.columns().iter().map(|field| sample(&field.ty, random)).collect())
            }
            Type::Any if random.bool() => sample(&Type::Int, random),
            _ => Value::Text("x".repeat(random.usize(..20)) + &random.u16(..2000).to_string()[..]),
        }
    }

    #[test]
    fn numbers_keys_as_a_plain_map_of_values_does() {
        let pair = Type::Tuple(Shape::unnamed([Type::Int, Type::Double]));
        let random = &mut fastrand::Rng::with_seed(1);
        for types in [
            vec![Type::CharArray],
            vec![Type::Long],
            vec![pair],
            vec![Type::Int, Type::CharArray, Type::Any],
            vec![],
        ] {
            let (mut table, mut plain, mut hashes) = (KeyTable::default(), HashMap::new(), HashMap::new());
            for _ in 0..3 {
                let rows: Vec<Vec<Value>> =
                    (0..10_000).map(|_| types.iter().map(|ty| sample(ty, random)).collect()).collect();
                let column = |(at, ty)| {
                    build(ty, rows.iter().map(|row: &Vec<Value>| row[at as usize].clone())).unwrap()
                };
                let keys = Batch::new((0u8..).zip(&types).map(column).collect(), rows.len());
                let before: Vec<u32> =
                    rows.iter().map(|row| plain.get(row).copied().unwrap_or(MISSING)).collect();
                assert_eq!(table.find(&keys).unwrap(), before);
                let numbers = table.insert(&keys).unwrap().numbers;
                for ((row, number), hash) in rows.into_iter().zip(numbers).zip(hash_rows(&keys).unwrap()) {
                    let next = plain.len() as u32;
                    assert_eq!(*plain.entry(row).or_insert(next), number);
                    assert_eq!(*hashes.entry(number).or_insert(hash), hash);
                }
            }
        }
    }
}
