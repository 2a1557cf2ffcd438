//! The rows of one task, from each of its inputs, and their division into pieces that fit in memory.

use std::sync::Arc;

use super::parcel::{Parcel, Spool, read_each, total_bytes};
use super::scatter::{Ranges, Router, Scatter, sample_parcels};
use crate::batch::Batch;
use crate::error::Result;
use crate::job::Job;

const MOST_PIECES: usize = 128;
const SAMPLES_PER_PIECE: usize = 16;

#[derive(Clone)]
pub struct Bucket {
    pub inputs: Vec<Vec<Parcel>>,
    /// All rows have one key, so no division can make it smaller.
    pub is_one_key: bool,
}

impl Bucket {
    pub fn bytes(&self) -> usize {
        self.inputs.iter().map(|parcels| total_bytes(parcels)).sum()
    }

    pub fn smallest_input_bytes(&self) -> usize {
        self.inputs.iter().map(|parcels| total_bytes(parcels)).min().unwrap_or(0)
    }
}

/// How to divide a bucket.
#[derive(Clone)]
pub struct Division {
    /// The key's columns in each input.
    pub keys: Vec<Vec<usize>>,
    pub descending: Vec<bool>,
    /// The bytes that must fit.
    pub size: fn(&Bucket) -> usize,
}

impl Division {
    /// For an operator that needs all rows of a key at once, in any order of keys.
    pub fn by(keys: Vec<Vec<usize>>) -> Division {
        Division { descending: vec![false; keys[0].len()], keys, size: Bucket::bytes }
    }

    /// Pieces in key order, each of which fits or is one key. Dividing by range rather than by hash
    /// always makes progress, because every sampled bound gets a piece to itself.
    pub fn pieces(self, bucket: Bucket, job: Arc<Job>) -> impl Iterator<Item = Result<Bucket>> + Send {
        let mut open = vec![Bucket { is_one_key: self.descending.is_empty(), ..bucket }];
        std::iter::from_fn(move || {
            loop {
                let bucket = open.pop()?;
                if bucket.inputs.iter().all(Vec::is_empty) {
                    continue;
                }
                if bucket.is_one_key || (self.size)(&bucket) <= job.config.task_bytes() {
                    return Some(Ok(bucket));
                }
                match self.divide(bucket, &job) {
                    Ok(pieces) => open.extend(pieces.into_iter().rev()),
                    Err(error) => return Some(Err(error)),
                }
            }
        })
    }

    fn divide(&self, bucket: Bucket, job: &Job) -> Result<Vec<Bucket>> {
        let task_bytes = job.config.task_bytes();
        let count = (3 * (self.size)(&bucket) / task_bytes).clamp(2, MOST_PIECES);
        let mut sample: Vec<Batch> = Vec::new();
        for (parcels, keys) in bucket.inputs.iter().zip(&self.keys) {
            sample.extend(sample_parcels(parcels, keys, count * SAMPLES_PER_PIECE)?);
        }
        let router = Arc::new(Router::Range(Ranges::new(&sample, &self.descending, count, true)?));
        let mut pieces: Vec<_> =
            (0..router.buckets()).map(|at| Bucket { inputs: Vec::new(), is_one_key: at % 2 == 1 }).collect();

        for (parcels, keys) in bucket.inputs.into_iter().zip(&self.keys) {
            let mut scatter = Scatter::new(&router, keys, &Spool::new(&job.budget), task_bytes);
            for batch in read_each(parcels) {
                job.check_cancelled()?;
                scatter.push(batch?)?;
            }
            pieces.iter_mut().zip(scatter.finish()?).for_each(|(piece, parcels)| piece.inputs.push(parcels));
        }
        Ok(pieces)
    }
}
