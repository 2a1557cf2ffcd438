//! Keeps a stage's rows for a later one: a shuffle, or with a single bucket a plain collection.

use std::sync::Arc;

use datafusion_execution::SendableRecordBatchStream;
use futures::future::BoxFuture;
use futures::{FutureExt, TryStreamExt};
use parking_lot::Mutex;
use pigiron_plan::Origin;

use super::Sink;
use crate::batch::Batch;
use crate::error::Result;
use crate::job::Job;
use crate::profile::{Meter, metered};
use crate::spill::{Parcel, Router, Scatter, Spool, sample_rows, total_rows};

/// When to stop reading.
#[derive(Clone, Copy, PartialEq)]
pub enum Enough {
    Never,
    /// The first rows of the whole.
    Rows(usize),
    /// This many rows from the first batch of each partition.
    Sample(usize),
    /// The first `rows` of every so many partitions.
    Spots {
        rows: usize,
        every: usize,
    },
}

pub struct Keep {
    router: Arc<Router>,
    keys: Vec<usize>,
    enough: Enough,
    spool: Arc<Spool>,
    task_bytes: usize,
    meter: Option<Arc<Meter>>,
    /// By partition of the input, then by bucket.
    kept: Mutex<Vec<Vec<Vec<Parcel>>>>,
}

impl Keep {
    pub fn new(
        router: Router,
        keys: Vec<usize>,
        enough: Enough,
        partitions: usize,
        origin: &Origin,
        job: &Job,
    ) -> Keep {
        let (spool, task_bytes) = (Spool::new(&job.budget), job.config.task_bytes());
        Keep {
            router: Arc::new(router),
            keys,
            enough,
            spool,
            task_bytes,
            meter: job.meter(origin),
            kept: Mutex::new(vec![Vec::new(); partitions]),
        }
    }

    /// Rows stay in the order of the input within each bucket, whichever task finished first.
    pub fn buckets(&self) -> Vec<Vec<Parcel>> {
        let mut buckets = vec![Vec::new(); self.router.buckets()];
        for partition in std::mem::take(&mut *self.kept.lock()) {
            buckets.iter_mut().zip(partition).for_each(|(bucket, parcels)| bucket.extend(parcels));
        }
        buckets
    }

    pub fn partitions(&self) -> Vec<Vec<Parcel>> {
        std::mem::take(&mut *self.kept.lock()).into_iter().map(|buckets| buckets.concat()).collect()
    }

    /// How many rows of this partition can still matter.
    fn wanted(&self, partition: usize) -> usize {
        match self.enough {
            Enough::Rows(rows) => rows.saturating_sub(
                self.kept.lock()[..partition].iter().flatten().map(|parcels| total_rows(parcels)).sum(),
            ),
            Enough::Spots { rows, every } => rows * usize::from(partition.is_multiple_of(every)),
            Enough::Never | Enough::Sample(_) => usize::MAX,
        }
    }
}

impl Sink for Keep {
    fn consume(&self, partition: usize, mut rows: SendableRecordBatchStream) -> BoxFuture<'_, Result<()>> {
        async move {
            let mut scatter = Scatter::new(&self.router, &self.keys, &self.spool, self.task_bytes);
            let mut wanted = self.wanted(partition);
            while wanted > 0
                && let Some(batch) = rows.try_next().await?.map(Batch::from)
            {
                if let Enough::Sample(count) = self.enough {
                    scatter.push(sample_rows(&batch, count)?)?;
                    break;
                }
                let batch = if batch.rows > wanted { batch.slice(0, wanted) } else { batch };
                wanted -= batch.rows;
                metered(&self.meter, || scatter.push(batch))?;
            }
            drop(rows);
            let buckets = metered(&self.meter, || scatter.finish())?;
            self.kept.lock()[partition] = buckets;
            Ok(())
        }
        .boxed()
    }
}
