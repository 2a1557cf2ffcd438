//! Writes a stage's rows as part files. Consecutive partitions share a file: each encodes its own pieces,
//! and the pieces enter the file in the order of the partitions.

use std::collections::VecDeque;
use std::sync::Arc;

use datafusion_execution::SendableRecordBatchStream;
use futures::future::BoxFuture;
use futures::{FutureExt, TryStreamExt};
use parking_lot::Mutex;
use pigiron_plan::Origin;
use pigiron_storage::{Location, PartEncoder, PartFile, Piece, Storer};
use pigiron_values::Settings;
use tokio::sync::Notify;

use super::Sink;
use crate::error::{EngineError, Result};
use crate::job::Job;
use crate::profile::{Meter, metered};
use crate::report::Written;

/// Which file each partition goes to.
pub struct Parts {
    /// `part-m-` or `part-r-`.
    pub prefix: &'static str,
    pub count: usize,
    /// Ascending.
    pub of_partition: Vec<usize>,
    /// Nobody can tell the order of the rows, so one encoder may serve several partitions.
    pub any_order: bool,
}

pub struct Write {
    storer: Storer,
    folder: Location,
    parts: Parts,
    settings: Settings,
    meter: Option<Arc<Meter>>,
    /// Tasks pause when a file has this many bytes waiting.
    backlog_limit: usize,
    files: Vec<Mutex<FileState>>,
    changed: Notify,
    written: Mutex<Written>,
}

#[derive(Default)]
struct FileState {
    /// Absent before the first task, after the last, and while a task is appending.
    file: Option<Box<dyn PartFile>>,
    is_created: bool,
    first_partition: usize,
    /// One for each of the file's partitions.
    queues: Vec<Queue>,
    /// The queue whose pieces enter the file now.
    turn: usize,
    backlog: usize,
    spare_encoders: Vec<Box<dyn PartEncoder>>,
}

#[derive(Default)]
struct Queue {
    pieces: VecDeque<Piece>,
    encoder: Option<Box<dyn PartEncoder>>,
    is_started: bool,
    is_done: bool,
}

impl Write {
    pub fn new(storer: Storer, folder: Location, mut parts: Parts, origin: &Origin, job: &Job) -> Write {
        parts.any_order &= storer.prefers_long_runs();
        let state = |part: usize| {
            let [first, end] =
                [part, part + 1].map(|part| parts.of_partition.partition_point(|other| *other < part));
            Mutex::new(FileState {
                first_partition: first,
                queues: (first..end).map(|_| Queue::default()).collect(),
                ..Default::default()
            })
        };
        Write {
            files: (0..parts.count).map(state).collect(),
            storer,
            folder,
            parts,
            settings: job.settings.clone(),
            meter: job.meter(origin),
            backlog_limit: job.config.task_bytes() * job.config.threads,
            changed: Notify::new(),
            written: Mutex::default(),
        }
    }

    /// Makes the files that no partition went to, and those beside the rows.
    pub fn finish(&self) -> Result<Written> {
        for (part, _) in self.files.iter().enumerate().filter(|(_, state)| !state.lock().is_created) {
            self.close(self.create(part)?, Vec::new())?;
        }
        self.storer.write_side_files(&self.folder)?;
        Ok(*self.written.lock())
    }

    fn create(&self, part: usize) -> Result<Box<dyn PartFile>> {
        Ok(self.storer.create(&self.folder, &format!("{}{part:05}", self.parts.prefix))?)
    }

    fn close(&self, mut file: Box<dyn PartFile>, encoders: Vec<Box<dyn PartEncoder>>) -> Result<()> {
        for mut encoder in encoders {
            encoder.flush()?.map(|piece| file.append(piece)).transpose()?;
        }
        let bytes = file.close()?;
        let written = &mut *self.written.lock();
        (written.bytes, written.files) = (written.bytes + bytes, written.files + file.files());
        Ok(())
    }

    /// The partition's queue and encoder.
    fn begin(&self, part: usize, partition: usize) -> Result<(usize, Box<dyn PartEncoder>)> {
        let state = &mut *self.files[part].lock();
        if !state.is_created {
            let file = self.create(part)?;
            // An encoder costs nothing until it is used, and the file is not always at hand later.
            state.queues.iter_mut().for_each(|queue| queue.encoder = Some(file.encoder(&self.settings)));
            (state.file, state.is_created) = (Some(file), true);
        }
        let queue = partition - state.first_partition;
        state.queues[queue].is_started = true;
        let encoder = state.spare_encoders.pop().or(state.queues[queue].encoder.take());
        Ok((queue, encoder.ok_or_else(|| EngineError::internal("a partition is written twice"))?))
    }

    /// Queues a piece, and appends whatever is due unless another task is doing that.
    fn submit(&self, part: usize, queue: usize, piece: Option<Piece>, is_last: bool) -> Result<()> {
        let mut state = self.files[part].lock();
        state.backlog += piece.as_ref().map_or(0, Piece::bytes);
        let receiving = if self.parts.any_order { state.turn } else { queue };
        state.queues[receiving].pieces.extend(piece);
        state.queues[queue].is_done = is_last;
        let Some(mut file) = state.file.take() else { return Ok(()) };
        loop {
            let turn = state.turn;
            let Some(due) = state.queues.get_mut(turn) else {
                let encoders = std::mem::take(&mut state.spare_encoders);
                drop(state);
                return self.close(file, encoders);
            };
            match due.pieces.pop_front() {
                Some(piece) => {
                    state.backlog -= piece.bytes();
                    parking_lot::MutexGuard::unlocked(&mut state, || file.append(piece))?;
                }
                None if due.is_done => state.turn += 1,
                None => break,
            }
        }
        state.file = Some(file);
        self.changed.notify_waiters();
        Ok(())
    }

    /// A task waits only for tasks that are running, so waiting always ends.
    async fn wait_for_room(&self, part: usize, queue: usize) {
        loop {
            let changed = self.changed.notified();
            {
                let state = self.files[part].lock();
                let others_will_write = state.file.is_none()
                    || (state.turn < queue
                        && state.queues[state.turn..queue].iter().all(|queue| queue.is_started));
                if state.backlog <= self.backlog_limit || !others_will_write {
                    return;
                }
            }
            changed.await;
        }
    }

    async fn write(&self, part: usize, partition: usize, mut rows: SendableRecordBatchStream) -> Result<()> {
        let (queue, mut encoder) = self.begin(part, partition)?;
        let mut count = 0;
        while let Some(batch) = rows.try_next().await? {
            count += batch.num_rows() as u64;
            let piece = metered(&self.meter, || encoder.encode(batch.columns()))?;
            drop(batch);
            if piece.is_some() {
                metered(&self.meter, || self.submit(part, queue, piece, false))?;
                self.wait_for_room(part, queue).await;
            }
        }
        self.written.lock().rows += count;
        if self.parts.any_order {
            self.files[part].lock().spare_encoders.push(encoder);
            return metered(&self.meter, || self.submit(part, queue, None, true));
        }
        metered(&self.meter, || self.submit(part, queue, encoder.flush()?, true))
    }
}

impl Sink for Write {
    fn consume(&self, partition: usize, rows: SendableRecordBatchStream) -> BoxFuture<'_, Result<()>> {
        self.write(self.parts.of_partition[partition], partition, rows).boxed()
    }
}
