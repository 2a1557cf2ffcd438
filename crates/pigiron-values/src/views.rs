//! Reading and building text and bytes as Arrow views.
//!
//! A view is 16 bytes: the length, then either up to 12 bytes padded with zeros, or a 4-byte
//! prefix, a buffer number and an offset.

use std::marker::PhantomData;
use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BinaryViewArray, BooleanBufferBuilder, GenericByteViewArray, StringViewArray,
};
use arrow::buffer::Buffer;
use arrow::datatypes::{BinaryViewType, ByteViewType, StringViewType};

use crate::{Result, ValueError};

pub(crate) const INLINE: usize = 12;
/// A builder starts a new buffer here, far below what a view's offset can reach.
const BLOCK_LIMIT: usize = 1 << 30;
const HIGH_BITS: u128 = u128::from_le_bytes([0x80; 16]) << 32;

/// The bytes of a text or raw bytes array, whichever it is.
#[derive(Clone, Copy)]
pub struct Views<'a> {
    pub(crate) views: &'a [[u8; 16]],
    buffers: &'a [Buffer],
}

impl<'a> Views<'a> {
    pub fn new<T: ByteViewType>(array: &'a GenericByteViewArray<T>) -> Views<'a> {
        Views { views: array.views().inner().as_chunks().0, buffers: array.data_buffers() }
    }

    pub fn of(array: &'a dyn Array) -> Result<Views<'a>> {
        let text = array.as_string_view_opt().map(Views::new);
        text.or_else(|| array.as_binary_view_opt().map(Views::new))
            .ok_or_else(|| ValueError::expected("text", array))
    }

    #[inline(always)]
    pub fn view(&self, row: usize) -> u128 {
        u128::from_le_bytes(self.views[row])
    }

    #[inline(always)]
    pub fn get(&self, row: usize) -> &'a [u8] {
        let (rest, length) = self.rest(row);
        &rest[..length]
    }

    /// The memory from the value's start to the end of what holds it, and the value's length.
    #[inline(always)]
    pub fn rest(&self, row: usize) -> (&'a [u8], usize) {
        let view = self.view(row);
        let length = view as u32 as usize;
        if length <= INLINE {
            return (&self.views[row][4..], length);
        }
        (&self.buffers[(view >> 64) as u32 as usize][(view >> 96) as usize..], length)
    }

    /// As [`Views::rest`], for columns in which short and long values alternate. It goes on past a short value's view.
    #[inline(always)]
    pub fn rest_without_branch(&self, row: usize) -> (&'a [u8], usize) {
        let view = self.view(row);
        let length = view as u32 as usize;
        let place = std::hint::select_unpredictable(length > INLINE, (view >> 64) as u64, 0);
        let outside =
            self.buffers.get(place as u32 as usize).and_then(|buffer| buffer.get((place >> 32) as usize..));
        let inside = &self.views[row..].as_flattened()[4..];
        (std::hint::select_unpredictable(length > INLINE, outside.unwrap_or_default(), inside), length)
    }

    #[inline(always)]
    pub fn is_ascii(&self, row: usize) -> bool {
        let view = self.view(row);
        if view as u32 as usize <= INLINE { view & HIGH_BITS == 0 } else { self.get(row).is_ascii() }
    }

    /// The first eight bytes settle most rows, without a branch.
    #[inline(always)]
    pub fn starts_with(&self, row: usize, prefix: &[u8]) -> bool {
        let (rest, length) = self.rest_without_branch(row);
        let head = rest.first_chunk().map_or(0, |head| u64::from_le_bytes(*head));
        let wanted = prefix.iter().take(8).rev().fold(0, |word, byte| word << 8 | u64::from(*byte));
        let starts_alike =
            (length >= prefix.len()) & (head & low_bytes(prefix.len().min(8)) as u64 == wanted);
        if prefix.len() <= 8 { starts_alike } else { starts_alike && rest.starts_with(prefix) }
    }

    /// Whether every slot, null or not, is ASCII.
    pub fn all_ascii(&self) -> bool {
        let (mut bits, mut long_bytes) = (0, 0);
        for view in self.views.iter().map(|view| u128::from_le_bytes(*view)) {
            let (length, is_long) = (view as u32 as usize, view as u32 as usize > INLINE);
            bits |= std::hint::select_unpredictable(is_long, 0, view);
            long_bytes += std::hint::select_unpredictable(is_long, length, 0);
        }
        if bits & HIGH_BITS != 0 || long_bytes == 0 {
            return bits & HIGH_BITS == 0;
        }
        // Sweeping whole buffers is some eight times faster per byte than visiting each value.
        let sweep = self.buffers.iter().map(Buffer::len).sum::<usize>() <= long_bytes * 8;
        let ascii = |block: &[u8]| {
            crate::vectorized(
                #[inline(always)]
                || block.iter().fold(0, |bits, byte| bits | byte) < 0x80,
            )
        };
        sweep && self.buffers.iter().all(|buffer| buffer.chunks(4096).all(ascii))
            || (0..self.views.len()).all(|row| self.is_ascii(row))
    }
}

/// Raw bytes as text, in the same buffers. Bytes that are not UTF-8 become U+FFFD.
#[allow(unsafe_code)]
pub fn bytes_to_text(bytes: &BinaryViewArray) -> StringViewArray {
    let views = Views::new(bytes);
    let is_text = |row| views.is_ascii(row) || simdutf8::basic::from_utf8(views.get(row)).is_ok();
    if views.all_ascii() || (0..bytes.len()).all(is_text) {
        // SAFETY: every slot was just checked. Arrow's own check costs three times as much.
        return unsafe { bytes.clone().to_string_view_unchecked() };
    }
    bytes.iter().map(|value| value.map(String::from_utf8_lossy)).collect()
}

/// Java's length of UTF-8 text: every character counts once, and one of four bytes twice.
#[inline]
pub fn utf16_length(text: &[u8]) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    text.iter().map(|&byte| usize::from(byte & 0xc0 != 0x80) + usize::from(byte >= 0xf0)).sum()
}

pub type TextBuilder<'a> = ViewBuilder<'a, StringViewType>;
pub type BytesBuilder<'a> = ViewBuilder<'a, BinaryViewType>;

/// Builds a view array whose values may be parts of another's, without copying those.
pub struct ViewBuilder<'a, T> {
    pub(crate) source: Views<'a>,
    pub(crate) shares: bool,
    pub(crate) views: Vec<u128>,
    /// Listed rather than marked, so that other values cost nothing.
    null_rows: Vec<usize>,
    /// Numbered after the source's buffers.
    full: Vec<Vec<u8>>,
    block: Vec<u8>,
    kind: PhantomData<T>,
}

impl<'a, T: ByteViewType> ViewBuilder<'a, T> {
    pub fn new(rows: usize) -> Self {
        Self::sharing(Views { views: &[], buffers: &[] }, rows)
    }

    pub fn sharing(source: Views<'a>, rows: usize) -> Self {
        ViewBuilder {
            source,
            shares: false,
            views: Vec::with_capacity(rows),
            null_rows: Vec::new(),
            full: Vec::new(),
            block: Vec::new(),
            kind: PhantomData,
        }
    }

    #[inline]
    pub fn count(&self) -> usize {
        self.views.len()
    }

    #[inline]
    pub fn push_null(&mut self) {
        self.null_rows.push(self.views.len());
        self.views.push(0);
    }

    #[inline]
    pub fn push_option(&mut self, value: Option<&T::Native>) {
        match value {
            Some(value) => self.push(value),
            None => self.push_null(),
        }
    }

    #[inline]
    pub fn push(&mut self, value: &T::Native) {
        let bytes: &[u8] = value.as_ref();
        if bytes.len() <= INLINE {
            return self.views.push(inline_view(bytes));
        }
        self.make_room();
        let buffer = self.source.buffers.len() + self.full.len();
        self.views.push(long_view(bytes, buffer, self.block.len()));
        self.block.extend_from_slice(bytes);
    }

    /// Adds a value without copying it if it lies within the source's value at `row`.
    #[inline(always)]
    pub fn push_part(&mut self, row: usize, part: &T::Native) {
        self.parts_of(row).push(part);
    }

    /// Adds a value without sharing the source's memory. It is quickest for the source's own value at `row`.
    #[inline(always)]
    pub fn push_copy(&mut self, row: usize, value: &T::Native) {
        let (view, own) = (self.source.view(row), self.source.get(row));
        let is_in_view = own.len() <= INLINE && std::ptr::eq(own, AsRef::<[u8]>::as_ref(value));
        if is_in_view { self.views.push(view) } else { self.push(value) }
    }

    /// For adding many parts of the source's value at `row`.
    #[inline(always)]
    pub fn parts_of(&mut self, row: usize) -> Parts<'_, 'a, T> {
        Parts { rest: self.source.rest(row).0, view: self.source.view(row), builder: self }
    }

    /// Changes the case of the ASCII letters in all values, none of which may be shared.
    pub fn set_ascii_case(&mut self, upper: bool) {
        assert!(!self.shares, "a shared value's prefix must stay that of its source");
        let first = if upper { b'a' } else { b'A' };
        let flip = move |byte: u8| u8::from(byte.wrapping_sub(first) < 26) << 5;
        crate::vectorized(
            #[inline(always)]
            move || {
                for block in self.full.iter_mut().chain([&mut self.block]) {
                    for byte in block {
                        *byte ^= flip(*byte);
                    }
                }
                for view in &mut self.views {
                    let held = std::hint::select_unpredictable(*view as u32 as usize <= INLINE, INLINE, 4);
                    let (mut bytes, text) = (view.to_le_bytes(), (low_bytes(held) << 32).to_le_bytes());
                    for at in 0..16 {
                        bytes[at] ^= flip(bytes[at]) & text[at];
                    }
                    *view = u128::from_le_bytes(bytes);
                }
            },
        );
    }

    #[inline(always)]
    fn make_room(&mut self) {
        if self.block.len() > BLOCK_LIMIT {
            self.full.push(std::mem::take(&mut self.block));
        } else if self.block.capacity() == 0 {
            self.block.reserve(self.views.capacity().min(1 << 16) * 32);
        }
    }

    #[allow(unsafe_code)]
    pub fn finish(self) -> ArrayRef {
        // Unused source buffers would pin their memory, so empty ones keep their numbers.
        let shared = |buffer: &Buffer| if self.shares { buffer.clone() } else { Buffer::default() };
        let mut buffers: Vec<Buffer> = self.source.buffers.iter().map(shared).collect();
        buffers.extend(self.full.into_iter().map(Buffer::from));
        match self.block.is_empty() {
            false => buffers.push(self.block.into()),
            true if !self.shares => buffers.clear(),
            true => {}
        }
        let nulls = (!self.null_rows.is_empty()).then(|| {
            let mut valid = BooleanBufferBuilder::new(self.views.len());
            valid.append_n(self.views.len(), true);
            self.null_rows.iter().for_each(|&row| valid.set_bit(row, false));
            valid.finish().into()
        });
        // SAFETY: each view was made above from a whole `T::Native`, and points at those very bytes.
        // Checking them again would double the cost of most text functions.
        Arc::new(unsafe { GenericByteViewArray::<T>::new_unchecked(self.views.into(), buffers, nulls) })
    }
}

/// The view of the first `length` bytes of `text`, which lie at `start` in a buffer. It is built without a
/// branch, and `text` must have at least 16 bytes.
#[inline(always)]
pub fn view_at(text: &[u8], length: u32, buffer: u32, start: u32) -> u128 {
    let head = text.first_chunk().map_or(0, |bytes| u128::from_le_bytes(*bytes));
    let is_long = length as usize > INLINE;
    let held = std::hint::select_unpredictable(is_long, 4, length as usize);
    let place = std::hint::select_unpredictable(is_long, u64::from(buffer) | u64::from(start) << 32, 0);
    (head & low_bytes(held)) << 32 | u128::from(length) | u128::from(place) << 64
}

pub struct Parts<'b, 'a, T> {
    builder: &'b mut ViewBuilder<'a, T>,
    rest: &'a [u8],
    view: u128,
}

impl<T: ByteViewType> Parts<'_, '_, T> {
    #[inline(always)]
    pub fn push(&mut self, part: &T::Native) {
        let (bytes, length): (&[u8], _) = (part.as_ref(), self.view as u32 as usize);
        let start = bytes.as_ptr().addr().wrapping_sub(self.rest.as_ptr().addr());
        if start > length || bytes.len() > length - start {
            return self.copy(part);
        }
        if bytes.len() > INLINE {
            self.builder.shares = true;
            let (buffer, offset) = ((self.view >> 64) as u32 as usize, (self.view >> 96) as usize);
            return self.builder.views.push(long_view(bytes, buffer, offset + start));
        }
        // One wide load and a mask, with no branch on the part's length.
        let wide = match self.rest[start..].first_chunk() {
            Some(wide) => u128::from_le_bytes(*wide),
            None if length <= INLINE => self.view >> 32 >> (8 * start),
            None => return self.copy(part),
        };
        self.builder.views.push((wide & low_bytes(bytes.len())) << 32 | bytes.len() as u128);
    }

    #[inline(never)]
    fn copy(&mut self, part: &T::Native) {
        self.builder.push(part);
    }
}

impl BytesBuilder<'_> {
    /// Adds what `write` appends, or null if it gives false. It must leave the bytes before as they are.
    #[inline(always)]
    pub fn push_with(&mut self, write: impl FnOnce(&mut Vec<u8>) -> Result<bool>) -> Result<()> {
        self.make_room();
        let start = self.block.len();
        let valid = write(&mut self.block)?;
        let bytes = &self.block[start..];
        let view = match bytes.len() {
            _ if !valid => 0,
            ..=INLINE => inline_view(bytes),
            _ => long_view(bytes, self.source.buffers.len() + self.full.len(), start),
        };
        if view as u32 as usize <= INLINE {
            self.block.truncate(start);
        }
        if valid {
            self.views.push(view)
        } else {
            self.push_null()
        }
        Ok(())
    }
}

/// A mask of the lowest `count` bytes, for a count below 16.
#[inline(always)]
pub(crate) fn low_bytes(count: usize) -> u128 {
    const MASKS: [u128; 16] = {
        let mut masks = [0; 16];
        let mut count = 0;
        while count < 16 {
            masks[count] = (1 << (8 * count)) - 1;
            count += 1;
        }
        masks
    };
    MASKS[count & 15]
}

/// Overlapping loads instead of a call to `memcpy`.
#[inline(always)]
fn inline_view(bytes: &[u8]) -> u128 {
    let length = bytes.len();
    let content = match (bytes.first_chunk::<8>(), bytes.first_chunk::<4>(), bytes.last_chunk::<4>()) {
        (Some(first), _, Some(last)) => {
            u64::from_le_bytes(*first) as u128 | (u32::from_le_bytes(*last) as u128) << (8 * (length - 4))
        }
        (None, Some(first), Some(last)) => (u32::from_le_bytes(*first) as u64
            | (u32::from_le_bytes(*last) as u64) << (8 * (length - 4)))
            .into(),
        _ => bytes.iter().rev().fold(0, |content, &byte| content << 8 | byte as u128),
    };
    content << 32 | length as u128
}

#[inline(always)]
fn long_view(bytes: &[u8], buffer: usize, offset: usize) -> u128 {
    let prefix = bytes.first_chunk().map_or(0, |prefix| u32::from_le_bytes(*prefix));
    bytes.len() as u32 as u128 | (prefix as u128) << 32 | (buffer as u128) << 64 | (offset as u128) << 96
}
