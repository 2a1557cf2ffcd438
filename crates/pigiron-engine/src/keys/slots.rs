//! The open-addressing index under the key table: from a hash to the number of a key.
//!
//! It is ours rather than a library's so that a batch can ask for its slots ahead of time, which hides
//! the cache misses of a large table.

pub const MISSING: u32 = u32::MAX;

/// Up to this many slots a table stays in the cache, and is kept sparse so that probes seldom go on.
const SMALL: usize = 1 << 14;

/// Each entry is the top half of a hash above the key's number plus one, or 0 if it is free.
#[derive(Default)]
pub struct Slots {
    entries: Vec<u64>,
    /// A hash shifted by this is its first slot.
    shift: u32,
    len: usize,
}

/// Where a key that was not found belongs.
pub struct Vacancy(usize);

impl Slots {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> usize {
        8 * self.entries.len()
    }

    pub fn is_large(&self) -> bool {
        self.entries.len() > SMALL
    }

    /// Makes room for `more` keys.
    pub fn reserve(&mut self, more: usize) {
        let needed = (2 * (self.len + more)).max((8 * self.len).min(SMALL)).max(16);
        if needed <= self.entries.len() {
            return;
        }
        let size = needed.next_power_of_two();
        let old = std::mem::replace(&mut self.entries, vec![0; size]);
        self.shift = 64 - size.trailing_zeros();
        for entry in old.into_iter().filter(|entry| *entry != 0) {
            if let Err(Vacancy(at)) = self.find(entry, |_| false) {
                self.entries[at] = entry;
            }
        }
    }

    pub fn clear(&mut self) {
        self.entries.fill(0);
        self.len = 0;
    }

    #[inline(always)]
    pub fn find(&self, hash: u64, is_key: impl Fn(usize) -> bool) -> Result<u32, Vacancy> {
        let mut at = (hash >> self.shift) as usize;
        while let Some(&entry) = self.entries.get(at).filter(|entry| **entry != 0) {
            let number = entry as u32 - 1;
            if (entry ^ hash) >> 32 == 0 && is_key(number as usize) {
                return Ok(number);
            }
            at = (at + 1) & (self.entries.len() - 1);
        }
        Err(Vacancy(at))
    }

    /// Gives the new key's number. Room must have been reserved.
    #[inline(always)]
    pub fn add(&mut self, vacancy: Vacancy, hash: u64) -> u32 {
        self.len += 1;
        self.entries[vacancy.0] = hash >> 32 << 32 | self.len as u64;
        self.len as u32 - 1
    }

    pub fn first_slot(&self, hash: u64) -> Option<&u64> {
        self.entries.get((hash >> self.shift) as usize)
    }

    /// The key that a lookup will compare first.
    #[inline(always)]
    pub fn likely_number(&self, hash: u64) -> usize {
        self.first_slot(hash).map_or(0, |entry| (*entry as u32).saturating_sub(1) as usize)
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
