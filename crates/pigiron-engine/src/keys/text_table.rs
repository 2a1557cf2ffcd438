//! Numbers distinct texts from 0, in the order first seen.

use std::borrow::Cow;

use arrow::array::BinaryViewArray;

use super::lanes::{INLINE, Lane, NULL_VIEW, ends, hash_view, long_text};
use super::slots::{LOOKAHEAD, MISSING, Slots};

#[derive(Default)]
pub struct TextTable {
    slots: Slots,
    /// A short text's view, or a long one's length and prefix below its place in `long_texts`.
    views: Vec<u128>,
    long_texts: Vec<u8>,
}

/// A lane's views, with [`NULL_VIEW`] for its nulls.
pub fn marked_views<'a>(lane: &Lane, array: &'a BinaryViewArray) -> Cow<'a, [u128]> {
    let mut views = Cow::Borrowed(&array.views()[..]);
    lane.null_rows().for_each(|row| views.to_mut()[row] = NULL_VIEW);
    views
}

#[inline(always)]
pub fn is_long(view: u128) -> bool {
    (INLINE + 1..u32::MAX).contains(&(view as u32))
}

impl TextTable {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn bytes(&self) -> usize {
        self.slots.bytes() + 16 * self.views.len() + self.long_texts.len()
    }

    pub fn clear(&mut self) {
        self.slots.clear();
        self.views.clear();
        self.long_texts.clear();
    }

    /// Appends each view's number, and to `new_rows` the positions of those not seen before.
    pub fn insert(
        &mut self,
        views: &[u128],
        buffers: &[&[u8]],
        numbers: &mut Vec<u32>,
        new_rows: &mut Vec<u32>,
    ) {
        self.slots.reserve(views.len());
        let hashes: Vec<u64> = views.iter().map(|view| hash_view(*view, buffers)).collect();
        let (first_row, large) = (numbers.len(), self.slots.is_large());
        numbers.extend(views.iter().zip(&hashes).enumerate().map(|(row, (&view, &hash))| {
            if large {
                self.slots.prefetch(hashes.get(row + LOOKAHEAD));
            }
            self.slots.find(hash, |number| self.is(number, view, buffers)).unwrap_or_else(|vacancy| {
                self.keep(view, buffers);
                new_rows.push((first_row + row) as u32);
                self.slots.add(vacancy, hash)
            })
        }));
    }

    pub fn find(&self, views: &[u128], buffers: &[&[u8]]) -> Vec<u32> {
        let hashes: Vec<u64> = views.iter().map(|view| hash_view(*view, buffers)).collect();
        let number = |(row, (&view, &hash)): (usize, (&u128, &u64))| {
            self.slots.prefetch(hashes.get(row + LOOKAHEAD));
            self.slots.find(hash, |number| self.is(number, view, buffers)).unwrap_or(MISSING)
        };
        views.iter().zip(&hashes).enumerate().map(number).collect()
    }

    #[inline(always)]
    fn is(&self, number: usize, view: u128, buffers: &[&[u8]]) -> bool {
        let known = self.views[number];
        if !is_long(view) || known as u64 != view as u64 {
            return known == view;
        }
        let text = long_text(view, buffers);
        let known = &self.long_texts[(known >> 64) as usize..][..text.len()];
        if text.len() <= 16 { ends(text) == ends(known) } else { text == known }
    }

    #[inline(always)]
    fn keep(&mut self, view: u128, buffers: &[&[u8]]) {
        if !is_long(view) {
            return self.views.push(view);
        }
        self.views.push(u128::from(view as u64) | (self.long_texts.len() as u128) << 64);
        self.long_texts.extend_from_slice(long_text(view, buffers));
    }
}
