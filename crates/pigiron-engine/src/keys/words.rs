//! Keys as rows of equally many words, which are equal when the keys are.
//!
//! A text gets as many words as nearly all of its column needs, with its length in the last byte. One that
//! is too long for them is represented by its hash, and must be compared itself as well.

use pigiron_values::Views;

use super::lanes::{Lane, Values, hash_long_text};

/// Enough for a UUID.
const MOST_TEXT_WORDS: usize = 5;

/// Last words of texts that are not in their words. No length is as large as their top bytes.
const NULL_TEXT: u64 = 0xFE << 56;
const LONG_TEXT: u64 = 0xFF << 56;

/// Tests use a weak hash, so that different texts really do collide.
const HASH_BITS: u64 = if cfg!(test) { 0xF_FFFF } else { u64::MAX };

/// The words that each lane takes. All keys of one table have one layout.
#[derive(Default)]
pub struct Layout {
    lanes: Vec<usize>,
    /// After the lanes come flags for the nulls of wide lanes, which have no spare bit.
    pub width: usize,
}

impl Layout {
    /// Any keys fit it, and those like these fit it well.
    pub fn suiting(lanes: &[Lane]) -> Layout {
        let words = |lane: &Lane| match &lane.values {
            Values::Text(array) => text_words(array.views()),
            _ => 1,
        };
        let wide_lanes = lanes.iter().filter(|lane| matches!(lane.values, Values::Wide(_))).count();
        let lanes: Vec<usize> = lanes.iter().map(words).collect();
        Layout { width: (lanes.iter().sum::<usize>() + wide_lanes.div_ceil(64)).max(1), lanes }
    }
}

fn text_words(views: &[u128]) -> usize {
    let sample = &views[..views.len().min(512)];
    let too_long = |words: usize| sample.iter().filter(|view| **view as u32 as usize >= 8 * words).count();
    let fallback = if 2 * too_long(MOST_TEXT_WORDS) <= sample.len() { MOST_TEXT_WORDS } else { 1 };
    (1..MOST_TEXT_WORDS).find(|words| 64 * too_long(*words) <= sample.len()).unwrap_or(fallback)
}

pub struct Words<'a> {
    pub words: Vec<u64>,
    pub width: usize,
    pub long_lanes: Vec<LongLane<'a>>,
}

/// A text lane in which some rows are too long for their words.
pub struct LongLane<'a> {
    /// The position of its last word in the key.
    pub at: usize,
    pub views: Views<'a>,
    pub rows: Vec<u32>,
}

impl<'a> Words<'a> {
    pub fn new(lanes: &'a [Lane], layout: &Layout, rows: usize) -> Words<'a> {
        let (width, flags_at) = (layout.width, layout.lanes.iter().sum::<usize>());
        let (mut words, mut long_lanes) = (vec![0; rows * width], Vec::new());
        let (mut at, mut flag) = (0, 0);
        for (lane, &lane_words) in lanes.iter().zip(&layout.lanes) {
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
                        words[row * width + flags_at + flag / 64] |= 1 << (flag % 64);
                    }
                    flag += 1;
                }
                Values::Text(array) => {
                    let (views, is_inline) = (Views::new(array), array.data_buffers().is_empty());
                    let longest = match lane_words {
                        1 => put_texts::<1>(views, is_inline, keys, at),
                        2 => put_texts::<2>(views, is_inline, keys, at),
                        3 => put_texts::<3>(views, is_inline, keys, at),
                        4 => put_texts::<4>(views, is_inline, keys, at),
                        _ => put_texts::<MOST_TEXT_WORDS>(views, is_inline, keys, at),
                    };
                    let mut replace = |row: usize, last: u64| {
                        let text = &mut words[row * width + at..][..lane_words];
                        text.iter_mut().for_each(|word| *word = 0);
                        text[lane_words - 1] = last;
                    };
                    lane.null_rows().for_each(|row| replace(row, NULL_TEXT));
                    if longest >= 8 * lane_words {
                        let mut rows = rows_of_length(array.views(), 8 * lane_words);
                        lane.nulls.iter().for_each(|nulls| rows.retain(|row| nulls.is_valid(*row as usize)));
                        for row in rows.iter().map(|row| *row as usize) {
                            replace(row, LONG_TEXT | hash_long_text(views.get(row)) & HASH_BITS);
                        }
                        long_lanes.push(LongLane { at: at + lane_words - 1, views, rows });
                    }
                }
            }
            at += lane_words;
        }
        Words { words, width, long_lanes }
    }

    /// The text of a row in this lane, if its words hold only the hash.
    #[inline(always)]
    pub fn long_text(&self, lane: &LongLane<'a>, row: usize) -> Option<&'a [u8]> {
        (self.words[row * self.width + lane.at] >= LONG_TEXT).then(|| lane.views.get(row))
    }

    /// The words under which a key is kept when another has its own: the same, but for the next hash.
    pub fn next_candidate(&mut self, row: usize) -> &[u64] {
        let key = &mut self.words[row * self.width..][..self.width];
        if let Some(lane) = self.long_lanes.iter().find(|lane| key[lane.at] >= LONG_TEXT) {
            key[lane.at] = LONG_TEXT | key[lane.at].wrapping_add(1);
        }
        key
    }
}

/// Writes junk for texts that are too long, and gives the greatest length.
fn put_texts<const WORDS: usize>(
    views: Views,
    is_inline: bool,
    keys: std::slice::ChunksExactMut<u64>,
    at: usize,
) -> usize {
    /// From the right place on, a mask of any number of first bytes.
    const ONES_THEN_ZEROS: [[u8; 8 * MOST_TEXT_WORDS]; 2] = [[0xFF; _], [0; _]];
    let mut longest = 0;
    for (row, key) in keys.enumerate() {
        let (view, mut text) = (views.view(row), [0; WORDS]);
        let length = view as u32 as usize;
        if is_inline {
            text.iter_mut()
                .zip([(view >> 32) as u64, (view >> 96) as u64])
                .for_each(|(word, own)| *word = own);
        } else {
            let (rest, mut padded) = (views.rest_without_branch(row).0, [[0; 8]; WORDS]);
            let block = rest.as_chunks::<8>().0.first_chunk::<WORDS>().unwrap_or_else(|| {
                padded.as_flattened_mut()[..rest.len()].copy_from_slice(rest);
                &padded
            });
            let mask = &ONES_THEN_ZEROS.as_flattened()[8 * MOST_TEXT_WORDS - length.min(8 * WORDS)..];
            for ((word, bytes), mask) in text.iter_mut().zip(block).zip(mask[..8 * WORDS].as_chunks().0) {
                *word = u64::from_le_bytes(*bytes) & u64::from_le_bytes(*mask);
            }
        }
        text[WORDS - 1] |= (length as u64) << 56;
        key[at..at + WORDS].copy_from_slice(&text);
        longest = longest.max(length);
    }
    longest
}

/// The rows with at least this length. Without a branch: short and long texts often alternate.
fn rows_of_length(views: &[u128], least: usize) -> Vec<u32> {
    let (mut rows, mut count) = (vec![0; views.len()], 0);
    for (row, view) in views.iter().enumerate() {
        rows[count] = row as u32;
        count += usize::from(*view as u32 as usize >= least);
    }
    rows.truncate(count);
    rows
}
