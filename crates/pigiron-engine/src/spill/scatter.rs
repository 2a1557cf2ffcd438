//! Deals rows into buckets by key. Each bucket keeps its rows in the order that they came.

use std::sync::Arc;

use pigiron_values::{Keys, encode_keys};

use super::parcel::{Parcel, Spool};
use crate::batch::Batch;
use crate::error::Result;
use crate::keys::{hash_rows, key_word};

/// Rows gather until each bucket's share is worth a parcel: a larger one if it goes to disk.
const PARCEL_BYTES: usize = 10 << 10;
const SPILLED_PARCEL_BYTES: usize = 48 << 10;

/// This much always gathers. It stays in the CPU's cache while it is dealt out.
const PENDING_BYTES: usize = 512 << 10;

/// Each batch that gathers may keep a whole scan buffer alive, however few rows it has.
const PENDING_BATCHES: usize = 128;

#[derive(Clone, Debug)]
pub enum Router {
    Hash { buckets: usize },
    Range(Ranges),
}

/// Buckets in the order of their keys.
#[derive(Clone, Debug)]
pub struct Ranges {
    /// Encoded keys, ascending and distinct.
    bounds: Vec<Vec<u8>>,
    /// How many bytes all bounds share, and the sixteen after them for a quick first comparison.
    common: usize,
    words: Vec<u128>,
    /// The words as a complete search tree, in which node `n` has the children `2n` and `2n + 1`.
    tree: Vec<u128>,
    descending: Vec<bool>,
    /// Each bound has a bucket to itself, the odd ones, between the buckets of the keys around it.
    isolates_bounds: bool,
}

impl Ranges {
    /// About `count` ranges that are equally full, if `sample` is like the rest.
    pub fn new(sample: &[Batch], descending: &[bool], count: usize, isolates_bounds: bool) -> Result<Ranges> {
        let encoded = sample
            .iter()
            .map(|keys| Ok(encode_keys(&keys.columns, descending)?))
            .collect::<Result<Vec<_>>>()?;
        let mut keys: Vec<&[u8]> =
            encoded.iter().flat_map(|keys| (0..keys.len()).map(|row| keys.get(row))).collect();
        keys.sort_unstable();
        let mut bounds: Vec<_> =
            (1..count).filter_map(|nth| Some(keys.get(nth * keys.len() / count)?.to_vec())).collect();
        bounds.dedup();
        let shared =
            |(first, last): (&Vec<u8>, &Vec<u8>)| first.iter().zip(last).take_while(|(a, b)| a == b).count();
        let common = bounds.first().zip(bounds.last()).map_or(0, shared);
        let word = |bound: &Vec<u8>| key_word(&single(bound), 0, common);
        let words: Vec<u128> = bounds.iter().map(word).collect();
        Ok(Ranges {
            tree: search_tree(&words),
            words,
            bounds,
            common,
            descending: descending.to_vec(),
            isolates_bounds,
        })
    }

    fn route(&self, keys: &Keys) -> Vec<u32> {
        let words: Vec<u128> = (0..keys.len()).map(|row| key_word(keys, row, self.common)).collect();
        // A binary search by the words alone, one step for all rows at a time: no step waits for another.
        let mut buckets = vec![1u32; words.len()];
        for _ in 0..self.tree.len().ilog2() {
            for (node, word) in buckets.iter_mut().zip(&words) {
                *node = 2 * *node + u32::from(self.tree[*node as usize] < *word);
            }
        }
        let prefix = self.bounds.first().map_or(0, |first| key_word(&single(first), 0, 0));
        for (row, (bucket, word)) in buckets.iter_mut().zip(words).enumerate() {
            let (key, below) = (keys.get(row), *bucket as usize - self.tree.len());
            let has_prefix = match self.common {
                ..=16 => {
                    (key_word(keys, row, 0) ^ prefix).leading_zeros() as usize >= 8 * self.common
                        && key.len() >= self.common
                }
                _ => key.starts_with(&self.bounds[0][..self.common]),
            };
            let is_tied = self.words.get(below) == Some(&word);
            let found = match has_prefix {
                // No key is the start of another, so equal words that hold the whole key mean equal keys.
                true if !is_tied | (key.len() <= self.common + 16) => (below, is_tied),
                true => self.search(
                    key,
                    below..below + self.words[below..].iter().take_while(|bound| **bound == word).count(),
                ),
                false => self.search(key, 0..self.bounds.len()),
            };
            *bucket = if self.isolates_bounds { 2 * found.0 + usize::from(found.1) } else { found.0 } as u32;
        }
        buckets
    }

    /// How many bounds are below the key, and whether it is the next one.
    fn search(&self, key: &[u8], among: std::ops::Range<usize>) -> (usize, bool) {
        let found = self.bounds[among.clone()].binary_search_by(|bound| bound[..].cmp(key));
        (among.start + found.unwrap_or_else(|at| at), found.is_ok())
    }
}

fn search_tree(sorted: &[u128]) -> Vec<u128> {
    let size = (sorted.len() + 1).next_power_of_two();
    let place = |node: usize| {
        let level = node.checked_ilog2()?;
        Some((2 * (node - (1 << level)) + 1) * (size >> (level + 1)) - 1)
    };
    (0..size).map(|node| place(node).and_then(|at| sorted.get(at).copied()).unwrap_or(u128::MAX)).collect()
}

fn single(key: &[u8]) -> Keys {
    Keys { data: key.to_vec(), offsets: vec![0, key.len()] }
}

impl Router {
    pub fn buckets(&self) -> usize {
        match self {
            Router::Hash { buckets } => *buckets,
            Router::Range(ranges) => ranges.bounds.len() * (1 + usize::from(ranges.isolates_bounds)) + 1,
        }
    }

    fn route(&self, keys: &Batch) -> Result<Vec<u32>> {
        Ok(match self {
            Router::Hash { buckets } => {
                hash_rows(keys)?.iter().map(|hash| (((hash >> 32) * *buckets as u64) >> 32) as u32).collect()
            }
            Router::Range(ranges) => ranges.route(&encode_keys(&keys.columns, &ranges.descending)?),
        })
    }
}

/// Up to `count` rows, evenly spaced.
pub fn sample_rows(batch: &Batch, count: usize) -> Result<Batch> {
    let count = count.min(batch.rows);
    batch.copy(&(0..count).map(|nth| ((2 * nth + 1) * batch.rows / (2 * count)) as u32).collect::<Vec<_>>())
}

/// About `count` rows of some columns, from a limited number of the parcels.
pub fn sample_parcels(parcels: &[Parcel], columns: &[usize], count: usize) -> Result<Vec<Batch>> {
    let chosen: Vec<_> = parcels.iter().step_by(parcels.len().div_ceil(256).max(1)).collect();
    let rows: usize = chosen.iter().map(|parcel| parcel.rows).sum();
    let sample = |parcel: &&Parcel| {
        sample_rows(&parcel.read()?.select(columns), (count * parcel.rows).div_ceil(rows.max(1)))
    };
    chosen.iter().map(sample).collect()
}

pub struct Scatter {
    router: Arc<Router>,
    keys: Vec<usize>,
    spool: Arc<Spool>,
    task_bytes: usize,
    pending: Vec<Batch>,
    pending_bytes: usize,
    /// The bucket of each pending row.
    routes: Vec<u32>,
    buckets: Vec<Vec<Parcel>>,
}

impl Scatter {
    pub fn new(router: &Arc<Router>, keys: &[usize], spool: &Arc<Spool>, task_bytes: usize) -> Scatter {
        Scatter {
            buckets: vec![Vec::new(); router.buckets()],
            router: router.clone(),
            keys: keys.to_vec(),
            spool: spool.clone(),
            task_bytes,
            pending: Vec::new(),
            pending_bytes: 0,
            routes: Vec::new(),
        }
    }

    pub fn push(&mut self, batch: Batch) -> Result<()> {
        match self.buckets.len() {
            1 => self.routes.resize(self.routes.len() + batch.rows, 0),
            _ => self.routes.extend(self.router.route(&batch.select(&self.keys))?),
        }
        self.pending_bytes += batch.bytes();
        self.pending.push(batch);
        let parcel_bytes = if self.spool.is_spilling() { SPILLED_PARCEL_BYTES } else { PARCEL_BYTES };
        let enough = (parcel_bytes * self.buckets.len()).max(PENDING_BYTES).min(self.task_bytes);
        if self.pending_bytes >= enough || self.pending.len() >= PENDING_BATCHES {
            self.flush()?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<Vec<Parcel>>> {
        self.flush()?;
        Ok(self.buckets)
    }

    fn flush(&mut self) -> Result<()> {
        let batch = Batch::concat(&std::mem::take(&mut self.pending), &[])?;
        self.pending_bytes = 0;
        if batch.rows > 0 {
            self.spool.deal(&batch, &self.routes, &mut self.buckets)?;
        }
        self.routes.clear();
        Ok(())
    }
}
