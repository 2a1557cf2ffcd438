//! Hands a stage's rows to a user's storer. Each partition is one of its tasks.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use datafusion_execution::SendableRecordBatchStream;
use futures::future::BoxFuture;
use futures::{FutureExt, TryStreamExt};
use parking_lot::Mutex;
use pigiron_storage::{Entry, Location, Scratch};
use pigiron_types::FunctionRef;
use pigiron_udf::StoreJob;

use super::Sink;
use crate::batch::Batch;
use crate::error::Result;
use crate::job::Job;
use crate::report::Written;

pub struct HostedWrite {
    job: Mutex<StoreJob>,
    ragged: bool,
    folder: Option<Location>,
    /// Where the storer writes if `folder` is remote.
    stand_in: Option<Scratch>,
    rows: AtomicU64,
}

impl HostedWrite {
    pub fn begin(
        storer: &FunctionRef,
        ragged: bool,
        folder: Option<Location>,
        reduces: bool,
        job: &Job,
    ) -> Result<Self> {
        let is_remote = folder.as_ref().is_some_and(Location::is_remote);
        let stand_in = is_remote.then(|| Scratch::for_transit(&job.properties)).transpose()?;
        let local = stand_in.as_ref().map(Scratch::path).or(folder.as_ref().and_then(Location::as_local));
        let job = Mutex::new(StoreJob::begin(storer, local, reduces, &job.site)?);
        Ok(HostedWrite { job, ragged, folder, stand_in, rows: AtomicU64::new(0) })
    }

    pub fn commit(&self) -> Result<Written> {
        self.job.lock().commit()?;
        let local =
            self.stand_in.as_ref().map(|folder| Location::local(folder.path())).or(self.folder.clone());
        let written = local.as_ref().map(Location::entry).transpose()?.flatten();
        if let (Some(written), Some(folder), Some(_)) = (&written, &self.folder, &self.stand_in) {
            // The commit writes `_SUCCESS` itself, last of all.
            for child in written.path.children()?.iter().filter(|child| child.path.name() != "_SUCCESS") {
                child.copy_to(&child.path.in_folder(folder), &|_, _| Ok(()))?;
            }
        }
        let files = written.map(Entry::files).transpose()?.unwrap_or_default();
        Ok(Written {
            rows: self.rows.load(Relaxed),
            bytes: files.iter().map(|file| file.size).sum(),
            files: files.len(),
        })
    }
}

impl Sink for HostedWrite {
    fn consume(&self, partition: usize, mut rows: SendableRecordBatchStream) -> BoxFuture<'_, Result<()>> {
        let mut part = self.job.lock().part(partition);
        async move {
            while let Some(batch) = rows.try_next().await?.map(Batch::from) {
                self.rows.fetch_add(batch.rows as u64, Relaxed);
                part.write(batch.columns, self.ragged, batch.rows)?;
            }
            Ok(part.finish()?)
        }
        .boxed()
    }
}
