//! Deals rows into buckets by key. Each bucket keeps its rows in the order that they came.

use std::sync::Arc;

use arrow::array::UInt32Array;
use pigiron_values::{Keys, encode_keys};

use super::parcel::{Parcel, Spool};
use crate::batch::Batch;
use crate::error::Result;
use crate::keys::{Segments, hash_rows, key_word};

/// Rows gather until they are this large, so that each bucket's share is worth an array of its own.
const PENDING_BYTES: usize = 8 << 20;

/// Each batch that gathers may keep a whole scan buffer alive, however few rows it has.
const PENDING_BATCHES: usize = 64;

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
        let word = |bound: &Vec<u8>| {
            key_word(&Keys { data: bound.clone(), offsets: vec![0, bound.len()] }, 0, common)
        };
        Ok(Ranges {
            words: bounds.iter().map(word).collect(),
            bounds,
            common,
            descending: descending.to_vec(),
            isolates_bounds,
        })
    }

    fn bucket(&self, keys: &Keys, row: usize) -> usize {
        let key = keys.get(row);
        let (mut below, mut end) = (0, self.bounds.len());
        if self.bounds.first().is_some_and(|first| key.starts_with(&first[..self.common])) {
            let word = key_word(keys, row, self.common);
            below = self.words.partition_point(|bound| *bound < word);
            end = if self.words.get(below) == Some(&word) { end } else { below };
        }
        match (self.bounds[below..end].binary_search_by(|bound| bound[..].cmp(key)), self.isolates_bounds) {
            (Ok(at) | Err(at), false) => below + at,
            (Ok(at), true) => 2 * (below + at) + 1,
            (Err(at), true) => 2 * (below + at),
        }
    }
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
            Router::Range(ranges) => {
                let keys = encode_keys(&keys.columns, &ranges.descending)?;
                (0..keys.len()).map(|row| ranges.bucket(&keys, row) as u32).collect()
            }
        })
    }
}

/// Up to `count` rows, evenly spaced.
pub fn sample_rows(batch: &Batch, count: usize) -> Result<Batch> {
    let count = count.min(batch.rows);
    batch
        .take(&UInt32Array::from_iter_values(
            (0..count).map(|nth| ((2 * nth + 1) * batch.rows / (2 * count)) as u32),
        ))?
        .compact()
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
    pending_limit: usize,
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
            pending_limit: PENDING_BYTES.min(task_bytes),
            pending: Vec::new(),
            pending_bytes: 0,
            routes: Vec::new(),
        }
    }

    pub fn push(&mut self, batch: Batch) -> Result<()> {
        if self.buckets.len() > 1 {
            self.routes.extend(self.router.route(&batch.select(&self.keys))?);
        }
        self.pending_bytes += batch.bytes();
        self.pending.push(batch);
        if self.pending_bytes >= self.pending_limit || self.pending.len() >= PENDING_BATCHES {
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
        let segments = Segments::by_number(&self.routes, self.buckets.len());
        self.routes.clear();
        self.pending_bytes = 0;
        if let ([only], 1..) = (&mut self.buckets[..], batch.rows) {
            only.push(self.spool.keep(&batch)?);
        }
        let rows = UInt32Array::from(segments.rows);
        for (bucket, ends) in
            self.buckets.iter_mut().zip(segments.offsets.windows(2)).filter(|(_, ends)| ends[0] < ends[1])
        {
            bucket.push(
                self.spool.keep(&batch.take(&rows.slice(ends[0] as usize, (ends[1] - ends[0]) as usize))?)?,
            );
        }
        Ok(())
    }
}
