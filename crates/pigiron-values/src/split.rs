//! Cuts text at single ASCII characters, 64 bytes at a time. The parts are views into the text.

use crate::views::INLINE;
use crate::{TextBuilder, mask_of, view_at};

/// Cutting at these never cuts a character.
#[derive(Clone, Copy)]
pub struct Delimiters<'a>(&'a [u8]);

impl Delimiters<'_> {
    /// `None` unless all are ASCII.
    pub fn new(bytes: &[u8]) -> Option<Delimiters<'_>> {
        bytes.is_ascii().then_some(Delimiters(bytes))
    }

    #[inline(always)]
    fn mask(self, block: &[u8; 64]) -> u64 {
        let mut flags = [false; 64];
        for &delimiter in self.0 {
            for at in 0..64 {
                flags[at] |= block[at] == delimiter;
            }
        }
        mask_of(&flags)
    }
}

impl TextBuilder<'_> {
    /// Adds the parts of `text`, which is the source's value at `row`, or the start of it.
    #[inline(always)]
    pub fn push_split(&mut self, row: usize, text: &str, delimiters: Delimiters, keeps_empty: bool) {
        let (view, (rest, length)) = (self.source.view(row), self.source.rest(row));
        assert!(std::ptr::eq(text.as_ptr(), rest.as_ptr()) && text.len() <= length, "a text of another row");
        let (mut short, long) = ([0; 128], std::cell::OnceCell::<Vec<u8>>::new());
        // Whole blocks are read, and whole words at the start of each part.
        let padded = match text.len() {
            length if rest.len() >= length + 64 => rest,
            length @ ..=64 => {
                short[..length].copy_from_slice(text.as_bytes());
                &short
            }
            _ => long.get_or_init(|| [text.as_bytes(), &[0; 64]].concat()),
        };
        let (buffer, offset) = ((view >> 64) as u32, (view >> 96) as u32);
        let (mut start, mut longest) = (0, 0);
        for (nth, block) in padded.as_chunks::<64>().0[..=text.len() / 64].iter().enumerate() {
            // The end of the text counts as its last delimiter.
            let end = 1u64.unbounded_shl((text.len() - 64 * nth).min(64) as u32);
            let mut ends = delimiters.mask(block) & end.wrapping_sub(1) | end;
            while ends != 0 {
                let length = 64 * nth + ends.trailing_zeros() as usize - start;
                if keeps_empty || length > 0 {
                    let place = offset.wrapping_add(start as u32);
                    self.views.push(view_at(&padded[start..], length as u32, buffer, place));
                }
                (start, longest, ends) = (start + length + 1, longest.max(length), ends & (ends - 1));
            }
        }
        self.shares |= longest > INLINE;
    }
}

#[cfg(test)]
mod tests {
    use arrow::array::{AsArray, StringViewArray};

    use super::*;
    use crate::Views;

    #[test]
    fn finds_what_a_plain_split_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for keeps_empty in [true, false].repeat(100) {
            let mut text = || -> String {
                let alphabet = ["é ,", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa "][random.usize(..2)];
                let alphabet: Vec<char> = alphabet.chars().collect();
                let most = [10, 260][random.usize(..2)];
                (0..random.usize(..most)).map(|_| alphabet[random.usize(..alphabet.len())]).collect()
            };
            let texts = StringViewArray::from_iter_values((0..10).map(|_| text()));
            let (mut parts, mut plain) = (TextBuilder::sharing(Views::new(&texts), 0), Vec::new());
            for (row, text) in texts.iter().flatten().enumerate() {
                parts.push_split(row, text, Delimiters::new(b" ,").unwrap(), keeps_empty);
                plain.extend(text.split([' ', ',']).filter(|part| keeps_empty || !part.is_empty()));
            }
            let parts = parts.finish();
            parts.to_data().validate_full().unwrap();
            assert_eq!(parts.as_string_view().iter().flatten().collect::<Vec<_>>(), plain);
        }
    }
}
