//! Numbers distinct keys from 0: the heart of GROUP, JOIN and DISTINCT.
//!
//! Lookups compare a key's [words](super::words). Each pass over a tile of rows is a tight loop without a
//! branch, so that their cache misses overlap; only rows for which the first guess was wrong search on.

use super::lanes::{lanes, mix, same_text};
use super::slots::{MISSING, Slots, prefetch};
use super::words::{Layout, Words};
use crate::batch::Batch;
use crate::error::Result;

/// Rows packed at a time, so that their keys stay in the cache.
const SLICE: usize = 2048;

/// Rows whose slots are asked for together.
const TILE: usize = 256;

/// Room for more keys than this is made only as they come: the rows may have few keys.
const MOST_PRESIZED: usize = 1 << 17;

#[derive(Default)]
pub struct KeyTable {
    slots: Slots,
    layout: Layout,
    words: Vec<u64>,
    /// By the position of a text's last word in the key.
    long_texts: Vec<LongTexts>,
}

/// The texts of one lane that are too long for their words.
#[derive(Default)]
struct LongTexts {
    bytes: Vec<u8>,
    /// Where each key's text starts, and last where they end.
    offsets: Vec<usize>,
}

impl LongTexts {
    #[inline(always)]
    fn get(&self, number: u32) -> Option<&[u8]> {
        let [start, end] = *self.offsets.get(number as usize..)?.first_chunk()?;
        self.bytes.get(start..end)
    }
}

#[derive(Default)]
pub struct Inserted {
    /// Each row's key number. New keys are not always numbered in the order of their rows.
    pub numbers: Vec<u32>,
    /// For each new key in turn, its first row.
    pub new_rows: Vec<u32>,
}

/// Calls a function with a width that is a constant for common keys, so that its loops unroll.
macro_rules! by_width {
    ($width:expr, |$constant:ident| $body:expr) => {
        by_width!($width, $constant, $body, 1 2 3 4 5 6 7 8)
    };
    ($width:expr, $constant:ident, $body:expr, $($small:literal)*) => {
        match $width {
            $($small => { let $constant = $small; $body })*
            $constant => $body,
        }
    };
}

impl KeyTable {
    pub fn for_rows(rows: usize) -> KeyTable {
        let mut table = KeyTable::default();
        table.slots.reserve((2 * rows).min(MOST_PRESIZED), |_| 0);
        table
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn bytes(&self) -> usize {
        let texts: usize =
            self.long_texts.iter().map(|texts| texts.bytes.len() + 8 * texts.offsets.len()).sum();
        texts + self.slots.bytes() + 8 * self.words.len()
    }

    /// Forgets the keys and keeps the memory.
    pub fn clear(&mut self) {
        self.slots.clear();
        self.words.clear();
        for texts in &mut self.long_texts {
            texts.bytes.clear();
            texts.offsets.clear();
        }
    }

    pub fn insert(&mut self, keys: &Batch) -> Result<Inserted> {
        let mut out = Inserted { numbers: vec![0; keys.rows], new_rows: Vec::new() };
        if keys.columns.is_empty() && self.len() == 1 {
            return Ok(out);
        }
        for (slice, numbers) in out.numbers.chunks_mut(SLICE).enumerate() {
            let lanes = lanes(&keys.slice(slice * SLICE, numbers.len()))?;
            if self.len() == 0 {
                self.layout = Layout::suiting(&lanes);
                self.long_texts.resize_with(self.layout.width, LongTexts::default);
                self.words.reserve(self.layout.width * keys.rows.min(MOST_PRESIZED));
            }
            let (mut keys, mut new_rows) = (Words::new(&lanes, &self.layout, numbers.len()), Vec::new());
            by_width!(keys.width, |width| self.insert_words(&keys.words, width, numbers, &mut new_rows));
            self.keep_texts(&keys, &new_rows);
            for row in self.impostors(&keys, numbers) {
                while !self.has_texts_of(&keys, row, numbers[row]) {
                    let (known, width) = (self.len(), keys.width);
                    self.insert_words(
                        keys.next_candidate(row),
                        width,
                        &mut numbers[row..=row],
                        &mut Vec::new(),
                    );
                    if self.len() > known {
                        self.keep_texts(&keys, &[row as u32]);
                        new_rows.push(row as u32);
                    }
                }
            }
            out.new_rows.extend(new_rows.iter().map(|row| row + (slice * SLICE) as u32));
        }
        Ok(out)
    }

    /// Each row's key number, or [`MISSING`].
    pub fn find(&self, keys: &Batch) -> Result<Vec<u32>> {
        let mut found = vec![MISSING; keys.rows];
        for (slice, numbers) in found.chunks_mut(SLICE).enumerate().filter(|_| self.len() > 0) {
            let lanes = lanes(&keys.slice(slice * SLICE, numbers.len()))?;
            let mut keys = Words::new(&lanes, &self.layout, numbers.len());
            by_width!(keys.width, |width| self.find_words(&keys.words, width, numbers));
            for row in self.impostors(&keys, numbers) {
                while numbers[row] != MISSING && !self.has_texts_of(&keys, row, numbers[row]) {
                    let width = keys.width;
                    self.find_words(keys.next_candidate(row), width, &mut numbers[row..=row]);
                }
            }
        }
        Ok(found)
    }

    #[inline(always)]
    fn insert_words(&mut self, words: &[u64], width: usize, numbers: &mut [u32], new_rows: &mut Vec<u32>) {
        let mut tile = Tile::default();
        for (nth, (words, numbers)) in words.chunks(TILE * width).zip(numbers.chunks_mut(TILE)).enumerate() {
            self.slots.reserve(TILE, |number| hash_words(&self.words[number * width..][..width]));
            for (row, hash) in self.guess(words, width, numbers, &mut tile) {
                let key = &words[row * width..][..width];
                numbers[row] = match self.slots.find(hash, |number| self.is(number, key, width)) {
                    Ok(number) => number,
                    Err(vacancy) => {
                        self.words.extend_from_slice(key);
                        new_rows.push((nth * TILE + row) as u32);
                        self.slots.add(vacancy, hash)
                    }
                };
            }
        }
    }

    #[inline(always)]
    fn find_words(&self, words: &[u64], width: usize, numbers: &mut [u32]) {
        let mut tile = Tile::default();
        for (words, numbers) in words.chunks(TILE * width).zip(numbers.chunks_mut(TILE)) {
            for (row, hash) in self.guess(words, width, numbers, &mut tile) {
                let key = &words[row * width..][..width];
                numbers[row] = self.slots.find(hash, |number| self.is(number, key, width)).unwrap_or(MISSING);
            }
        }
    }

    /// Guesses the numbers of a tile of keys. Gives each row for which that failed, with its hash.
    #[inline(always)]
    fn guess<'a>(
        &self,
        words: &[u64],
        width: usize,
        numbers: &mut [u32],
        Tile { hashes, wrong }: &'a mut Tile,
    ) -> impl Iterator<Item = (usize, u64)> + use<'a> {
        let is_large = self.slots.is_large();
        for (hash, key) in hashes.iter_mut().zip(words.chunks_exact(width)) {
            *hash = hash_words(key);
            prefetch(self.slots.first_slot(*hash).filter(|_| is_large));
        }
        for (number, hash) in numbers.iter_mut().zip(&*hashes) {
            *number = self.slots.guess(*hash);
            if is_large {
                prefetch(self.words.get(*number as usize * width));
                prefetch(self.words.get(*number as usize * width + width - 1).filter(|_| width > 2));
            }
        }
        let mut count = 0;
        for (row, (number, key)) in numbers.iter().zip(words.chunks_exact(width)).enumerate() {
            wrong[count % TILE] = row as u16;
            count += usize::from(!self.is(*number as usize, key, width));
        }
        wrong[..count].iter().map(|row| (usize::from(*row), hashes[usize::from(*row) % TILE]))
    }

    #[inline(always)]
    fn is(&self, number: usize, key: &[u64], width: usize) -> bool {
        let differences = |known: &[u64]| (0..width).fold(0, |bits, at| bits | (known[at] ^ key[at]));
        self.words.get(number * width..number * width + width).is_some_and(|known| differences(known) == 0)
    }

    /// `new_rows` brought the table's last keys.
    fn keep_texts(&mut self, keys: &Words, new_rows: &[u32]) {
        let first = self.len() - new_rows.len();
        for lane in &keys.long_lanes {
            let LongTexts { bytes, offsets } = &mut self.long_texts[lane.at];
            offsets.resize(first + 1, bytes.len());
            offsets.extend(new_rows.iter().map(|row| {
                bytes.extend_from_slice(keys.long_text(lane, *row as usize).unwrap_or_default());
                bytes.len()
            }));
        }
    }

    /// The rows whose words matched a key with another text. They are rare.
    fn impostors(&self, keys: &Words, numbers: &[u32]) -> Vec<usize> {
        let mut impostors = Vec::new();
        for lane in &keys.long_lanes {
            for rows in lane.rows.chunks(TILE) {
                let mut texts = [None; TILE];
                for (text, row) in texts.iter_mut().zip(rows) {
                    *text = self.long_texts[lane.at].get(numbers[*row as usize]);
                    prefetch(text.and_then(<[u8]>::first));
                }
                for (text, row) in texts.into_iter().zip(rows) {
                    if text.is_some_and(|text| !same_text(text, lane.views.get(*row as usize))) {
                        impostors.push(*row as usize);
                    }
                }
            }
        }
        impostors.sort_unstable();
        impostors
    }

    fn has_texts_of(&self, keys: &Words, row: usize, number: u32) -> bool {
        keys.long_lanes.iter().all(|lane| {
            keys.long_text(lane, row).is_none_or(|text| self.long_texts[lane.at].get(number) == Some(text))
        })
    }
}

struct Tile {
    hashes: [u64; TILE],
    wrong: [u16; TILE],
}

impl Default for Tile {
    fn default() -> Tile {
        Tile { hashes: [0; TILE], wrong: [0; TILE] }
    }
}

#[inline(always)]
fn hash_words(words: &[u64]) -> u64 {
    let pairs =
        words.chunks(2).fold(0u64, |hash, pair| mix(pair[0], pair.get(1).map_or(hash, |word| word ^ hash)));
    // One multiplication leaves patterns of small numbers in the bits that pick the slot.
    mix(pairs, 0)
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use pigiron_types::{Shape, Type};
    use pigiron_values::{Value, build};

    use super::*;
    use crate::keys::hash_rows;

    fn sample(ty: &Type, padding: usize, random: &mut fastrand::Rng) -> Value {
        match ty {
            _ if random.u8(..10) == 0 => Value::Null,
            Type::Int => Value::Int(random.i32(-2..3)),
            Type::Long => Value::Long(random.i64(-40_000..40_000)),
            Type::Double => Value::Double([0.0, -0.0, f64::NAN, -f64::NAN, 1.5][random.usize(..5)]),
            Type::Tuple(shape) => {
                Value::Tuple(shape.columns().iter().map(|field| sample(&field.ty, padding, random)).collect())
            }
            Type::Any if random.bool() => sample(&Type::Int, padding, random),
            _ => Value::Text(
                ["x", "\0"][random.usize(..2)].repeat(random.usize(..padding))
                    + &random.u16(..2000).to_string()[..],
            ),
        }
    }

    #[test]
    fn numbers_keys_as_a_plain_map_of_values_does() {
        let pair = Type::Tuple(Shape::unnamed([Type::Int, Type::Double]));
        let random = &mut fastrand::Rng::with_seed(1);
        let mixed = vec![Type::Int, Type::CharArray, Type::Any];
        // The first texts decide how many words all get.
        let texts = [2, 10, 20, 28, 50, 200].map(|padding| (vec![Type::CharArray], padding));
        for (types, first_padding) in
            [vec![Type::Long], vec![pair], mixed, vec![]].map(|types| (types, 20)).into_iter().chain(texts)
        {
            let (mut table, mut plain, mut hashes) = (KeyTable::default(), HashMap::new(), HashMap::new());
            for padding in [first_padding, 8, 45] {
                let rows: Vec<Vec<Value>> = (0..10_000)
                    .map(|_| types.iter().map(|ty| sample(ty, padding, random)).collect())
                    .collect();
                let column = |(at, ty)| {
                    build(ty, rows.iter().map(|row: &Vec<Value>| row[at as usize].clone())).unwrap()
                };
                let keys = Batch::new((0u8..).zip(&types).map(column).collect(), rows.len());
                let before: Vec<u32> =
                    rows.iter().map(|row| plain.get(row).copied().unwrap_or(MISSING)).collect();
                assert_eq!(table.find(&keys).unwrap(), before);
                let Inserted { numbers, new_rows } = table.insert(&keys).unwrap();
                for row in new_rows {
                    let next = plain.len() as u32;
                    assert_eq!(plain.insert(rows[row as usize].clone(), next), None);
                }
                for ((row, number), hash) in rows.into_iter().zip(numbers).zip(hash_rows(&keys).unwrap()) {
                    assert_eq!(plain[&row], number);
                    assert_eq!(*hashes.entry(number).or_insert(hash), hash);
                }
            }
        }
    }
}
