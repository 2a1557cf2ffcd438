//! The open-addressing index under the key table: from a hash to the number of a key.
//!
//! It is ours rather than a library's so that a batch can ask for its slots ahead of time, which hides
//! the cache misses of a large table.

pub const MISSING: u32 = u32::MAX;

/// Up to this many slots a table stays in the cache, and is kept sparse so that probes seldom go on.
const SMALL: usize = 1 << 15;

/// An entry is 0 if it is free. Otherwise the bits of `mask` hold the key's number plus one, and the bits
/// above them some of its hash.
#[derive(Default)]
pub struct Slots {
    entries: Vec<u32>,
    mask: u32,
    len: usize,
}

/// Where a key that was not found belongs.
pub struct Vacancy(usize);

impl Slots {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> usize {
        4 * self.entries.len()
    }

    pub fn is_large(&self) -> bool {
        self.len > SMALL / 16
    }

    /// Makes room for `more` keys. `hash_of` gives the hash of a known key by its number.
    #[inline(always)]
    pub fn reserve(&mut self, more: usize, hash_of: impl Fn(usize) -> u64) {
        let needed = (2 * (self.len + more)).max((16 * self.len).min(SMALL)).max(16);
        if needed <= self.entries.len() {
            return;
        }
        let size = needed.next_power_of_two();
        let known =
            std::mem::replace(self, Slots { entries: vec![0; size], mask: (size - 1) as u32, len: 0 });
        // Popular keys tend to have low numbers, and so get the slot in which a lookup starts.
        for hash in (0..known.len).map(hash_of) {
            if let Err(vacancy) = self.find(hash, |_| false) {
                self.add(vacancy, hash);
            }
        }
    }

    pub fn clear(&mut self) {
        self.entries.fill(0);
        self.len = 0;
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, is_key: impl Fn(usize) -> bool) -> Result<u32, Vacancy> {
        let mut at = self.home(hash);
        while let Some(&entry) = self.entries.get(at).filter(|entry| **entry != 0) {
            let number = (entry & self.mask) - 1;
            if entry ^ hash as u32 <= self.mask && is_key(number as usize) {
                return Ok(number);
            }
            at = (at + 1) & self.mask as usize;
        }
        Err(Vacancy(at))
    }

    /// Gives the new key's number. Room must have been reserved.
    #[inline(always)]
    pub fn add(&mut self, vacancy: Vacancy, hash: u64) -> u32 {
        self.len += 1;
        self.entries[vacancy.0] = hash as u32 & !self.mask | self.len as u32;
        self.len as u32 - 1
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        ((hash >> 32) as u32 & self.mask) as usize
    }

    #[inline(always)]
    pub fn first_slot(&self, hash: u64) -> Option<&u32> {
        self.entries.get(self.home(hash))
    }

    /// The key that a lookup most likely finds, without a branch. Where there is none, it is 0, a key in the cache.
    #[inline(always)]
    pub fn guess(&self, hash: u64) -> u32 {
        let entry = self.first_slot(hash).copied().unwrap_or(0);
        let is_alike = entry ^ hash as u32 <= self.mask;
        std::hint::select_unpredictable(is_alike, (entry & self.mask).saturating_sub(1), 0)
    }
}

/// Starts loading a value into the cache. A hint only: every result is the same without it.
#[inline(always)]
#[allow(unsafe_code, unused_variables)]
pub fn prefetch<T>(value: Option<&T>) {
    #[cfg(target_arch = "x86_64")]
    if let Some(value) = value {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: a prefetch reads nothing, and SSE is part of x86-64.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast()) }
    }
}
