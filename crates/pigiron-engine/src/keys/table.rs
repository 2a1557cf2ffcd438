//! Numbers distinct keys from 0: the heart of GROUP, JOIN and DISTINCT.
//!
//! A key is packed into a few words, and lookups compare only those. A text too long for its two words
//! is represented there by its length, prefix and hash; a second pass then checks the text itself. Each
//! pass is a tight loop over many rows, so their cache misses overlap.

use std::borrow::Cow;

use super::lanes::{
    INLINE, Lane, NULL_VIEW, Values, buffers, hash_long_text, lanes, long_text, mix, same_text,
};
use super::slots::{MISSING, Slots, prefetch};
use crate::batch::Batch;
use crate::error::Result;

/// Rows packed at a time, so that their keys stay in the cache.
const SLICE: usize = 4096;

/// Rows whose slots are asked for together.
const TILE: usize = 128;

/// Room for more keys than this is made only as they come: the rows may have few keys.
const MOST_PRESIZED: usize = 1 << 16;

/// Tests use a weak hash, so that different texts really do collide.
const HASH_BITS: u64 = if cfg!(test) { 0xFFF } else { u64::MAX };

#[derive(Default)]
pub struct KeyTable {
    slots: Slots,
    packed: Vec<u64>,
    /// By the position of a text's first word in the key.
    long_texts: Vec<LongTexts>,
}

#[derive(Default)]
struct LongTexts {
    bytes: Vec<u8>,
    /// By key number.
    starts: Vec<usize>,
}

#[derive(Default)]
pub struct Inserted {
    /// Each row's key number.
    pub numbers: Vec<u32>,
    /// For each new key in turn, its first row.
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
    pub fn for_rows(rows: usize) -> KeyTable {
        let mut table = KeyTable::default();
        table.slots.reserve(rows.min(MOST_PRESIZED));
        table
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn bytes(&self) -> usize {
        let texts: usize =
            self.long_texts.iter().map(|texts| texts.bytes.len() + 8 * texts.starts.len()).sum();
        texts + self.slots.bytes() + 8 * self.packed.len()
    }

    /// Forgets the keys and keeps the memory.
    pub fn clear(&mut self) {
        self.slots.clear();
        self.packed.clear();
        for texts in &mut self.long_texts {
            texts.bytes.clear();
            texts.starts.clear();
        }
    }

    pub fn insert(&mut self, keys: &Batch) -> Result<Inserted> {
        let mut out = Inserted { numbers: vec![0; keys.rows], new_rows: Vec::new() };
        if keys.columns.is_empty() && self.len() == 1 {
            return Ok(out);
        }
        for (slice, numbers) in out.numbers.chunks_mut(SLICE).enumerate() {
            let lanes = lanes(&keys.slice(slice * SLICE, numbers.len()))?;
            let (mut keys, mut new_rows) = (Packed::new(&lanes, numbers.len()), Vec::new());
            self.long_texts.resize_with(keys.width, LongTexts::default);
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
            let mut keys = Packed::new(&lanes, numbers.len());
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
        for (tile, (words, numbers)) in words.chunks(TILE * width).zip(numbers.chunks_mut(TILE)).enumerate() {
            self.slots.reserve(TILE);
            let hashes = self.prepare(words, width);
            for (row, ((key, hash), number)) in words.chunks_exact(width).zip(hashes).zip(numbers).enumerate()
            {
                *number = match self.slots.find(hash, |number| self.is(number, key, width)) {
                    Ok(number) => number,
                    Err(vacancy) => {
                        self.packed.extend_from_slice(key);
                        new_rows.push((tile * TILE + row) as u32);
                        self.slots.add(vacancy, hash)
                    }
                };
            }
        }
    }

    #[inline(always)]
    fn find_words(&self, words: &[u64], width: usize, numbers: &mut [u32]) {
        for (words, numbers) in words.chunks(TILE * width).zip(numbers.chunks_mut(TILE)) {
            for ((key, hash), number) in
                words.chunks_exact(width).zip(self.prepare(words, width)).zip(numbers)
            {
                *number = self.slots.find(hash, |number| self.is(number, key, width)).unwrap_or(MISSING);
            }
        }
    }

    /// Hashes a tile of keys, and in a large table sends for their slots and then for the keys in those.
    #[inline(always)]
    fn prepare(&self, words: &[u64], width: usize) -> [u64; TILE] {
        let mut hashes = [0; TILE];
        hashes.iter_mut().zip(words.chunks_exact(width)).for_each(|(hash, key)| *hash = hash_words(key));
        if self.slots.is_large() {
            hashes.iter().for_each(|hash| prefetch(self.slots.first_slot(*hash)));
            hashes.iter().for_each(|hash| prefetch(self.packed.get(self.slots.likely_number(*hash) * width)));
        }
        hashes
    }

    #[inline(always)]
    fn is(&self, number: usize, key: &[u64], width: usize) -> bool {
        let known = &self.packed[number * width..][..width];
        (0..width).fold(0, |difference, at| difference | (known[at] ^ key[at])) == 0
    }

    /// `new_rows` brought the table's last keys.
    fn keep_texts(&mut self, keys: &Packed, new_rows: &[u32]) {
        let first = self.len() - new_rows.len();
        for lane in &keys.long_lanes {
            let LongTexts { bytes, starts } = &mut self.long_texts[lane.at];
            starts.resize(first, 0);
            starts.extend(new_rows.iter().map(|row| {
                let start = bytes.len();
                bytes.extend_from_slice(lane.text(*row as usize).unwrap_or_default());
                start
            }));
        }
    }

    /// The rows whose words matched a key with another text. With a real hash there practically are none.
    fn impostors(&self, keys: &Packed, numbers: &[u32]) -> Vec<usize> {
        let mut impostors = Vec::new();
        for lane in &keys.long_lanes {
            let LongTexts { bytes, starts } = &self.long_texts[lane.at];
            for rows in lane.long_rows.chunks(TILE) {
                let mut places = [usize::MAX; TILE];
                for (place, row) in places.iter_mut().zip(rows) {
                    *place = starts.get(numbers[*row as usize] as usize).copied().unwrap_or(usize::MAX);
                    prefetch(bytes.get(*place));
                }
                for (place, row) in places.into_iter().zip(rows).filter(|(place, _)| *place != usize::MAX) {
                    let text = long_text(lane.views[*row as usize], &lane.buffers);
                    if !same_text(text, &bytes[place..place + text.len()]) {
                        impostors.push(*row as usize);
                    }
                }
            }
        }
        impostors.sort_unstable();
        impostors
    }

    fn has_texts_of(&self, keys: &Packed, row: usize, number: u32) -> bool {
        keys.long_lanes.iter().all(|lane| {
            let LongTexts { bytes, starts } = &self.long_texts[lane.at];
            lane.text(row).is_none_or(|text| bytes[starts[number as usize]..].starts_with(text))
        })
    }
}

#[inline(always)]
fn hash_words(words: &[u64]) -> u64 {
    let pairs =
        words.chunks(2).fold(0u64, |hash, pair| mix(pair[0], pair.get(1).map_or(hash, |word| word ^ hash)));
    // One multiplication leaves patterns of small numbers in the top bits, which pick the slot.
    mix(pairs, 0)
}

/// Keys as rows of equally many words. Nulls of wide lanes, which have no spare bit, are flags at the end.
struct Packed<'a> {
    words: Cow<'a, [u64]>,
    width: usize,
    long_lanes: Vec<LongLane<'a>>,
}

/// A text lane in which some rows are long.
struct LongLane<'a> {
    at: usize,
    views: Cow<'a, [u128]>,
    buffers: Vec<&'a [u8]>,
    long_rows: Vec<u32>,
}

#[inline(always)]
fn is_long(view: u128) -> bool {
    (INLINE + 1..u32::MAX).contains(&(view as u32))
}

impl LongLane<'_> {
    #[inline(always)]
    fn text(&self, row: usize) -> Option<&[u8]> {
        is_long(self.views[row]).then(|| long_text(self.views[row], &self.buffers))
    }
}

impl<'a> Packed<'a> {
    fn new(lanes: &'a [Lane], rows: usize) -> Packed<'a> {
        let lane_words = |lane: &Lane| if matches!(lane.values, Values::Text(_)) { 2 } else { 1 };
        let value_words: usize = lanes.iter().map(lane_words).sum();
        let wide_lanes = lanes.iter().filter(|lane| matches!(lane.values, Values::Wide(_))).count();
        let width = (value_words + wide_lanes.div_ceil(64)).max(1);
        if let [Lane { values: Values::Text(array), nulls: None }] = lanes
            && array.data_buffers().is_empty()
        {
            return Packed {
                words: Cow::Borrowed(array.views().inner().typed_data()),
                width,
                long_lanes: Vec::new(),
            };
        }
        let (mut words, mut long_lanes) = (vec![0; rows * width], Vec::new());
        let (mut at, mut flag) = (0, 0);
        for lane in lanes {
            let keys = words.chunks_exact_mut(width);
            match &lane.values {
                Values::Narrow(values) => {
                    keys.zip(values).for_each(|(key, value)| key[at] = u64::from(*value as u32));
                    lane.null_rows().for_each(|row| words[row * width + at] = u64::MAX);
                }
                Values::Wide(values) => {
                    keys.zip(values).for_each(|(key, value)| key[at] = *value as u64);
                    for row in lane.null_rows() {
                        words[row * width + at] = 0;
                        words[row * width + value_words + flag / 64] |= 1 << (flag % 64);
                    }
                    flag += 1;
                }
                Values::Text(array) => {
                    let mut views = Cow::Borrowed(&array.views()[..]);
                    lane.null_rows().for_each(|row| views.to_mut()[row] = NULL_VIEW);
                    keys.zip(views.iter()).for_each(|(key, view)| {
                        key[at..at + 2].copy_from_slice(&[*view as u64, (view >> 64) as u64])
                    });
                    if !array.data_buffers().is_empty() {
                        let (long_rows, buffers) = (rows_where(&views, is_long), buffers(array));
                        for row in long_rows.iter().map(|row| *row as usize) {
                            words[row * width + at + 1] =
                                hash_long_text(long_text(views[row], &buffers)) & HASH_BITS;
                        }
                        long_lanes.push(LongLane { at, views, buffers, long_rows });
                    }
                }
            }
            at += lane_words(lane);
        }
        Packed { words: Cow::Owned(words), width, long_lanes }
    }

    /// The words under which a key is kept when another has its own: the same, but for the next hash.
    fn next_candidate(&mut self, row: usize) -> &[u64] {
        let key = &mut self.words.to_mut()[row * self.width..][..self.width];
        if let Some(lane) = self.long_lanes.iter().find(|lane| is_long(lane.views[row])) {
            key[lane.at + 1] = key[lane.at + 1].wrapping_add(1);
        }
        key
    }
}

/// Without a branch: short and long texts often alternate.
fn rows_where(views: &[u128], test: impl Fn(u128) -> bool) -> Vec<u32> {
    let (mut rows, mut count) = (vec![0; views.len()], 0);
    for (row, view) in views.iter().enumerate() {
        rows[count] = row as u32;
        count += usize::from(test(*view));
    }
    rows.truncate(count);
    rows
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
