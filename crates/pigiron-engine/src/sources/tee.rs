//! One relation with several readers, computed once.
//!
//! Whichever reader first wants a batch computes it and queues it for the others. No reader ever waits for
//! another, so none can deadlock. The scheduler runs the readers of a partition in one task, where they take
//! turns and the queues stay empty; for a reader that can only start later, the queue spills.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use datafusion_execution::{SendableRecordBatchStream, TaskContext};
use datafusion_physical_plan::{ExecutionPlan, PlanProperties};
use futures::{Stream, StreamExt};
use parking_lot::Mutex;

use crate::batch::Batch;
use crate::error::{EngineError, Result};
use crate::job::Job;
use crate::operators::{batch_stream, physical_plan};
use crate::spill::{Parcel, Spool};

#[derive(Clone, Debug)]
pub struct TeeExec {
    seat: Arc<Seat>,
    inputs: Vec<Arc<dyn ExecutionPlan>>,
    properties: Arc<PlanProperties>,
}

physical_plan!(TeeExec);

struct Shared {
    partitions: Vec<Mutex<Partition>>,
    spool: Arc<Spool>,
}

/// One reader's claim on the rows. When it is dropped, nothing more is queued for that reader.
struct Seat {
    shared: Arc<Shared>,
    reader: usize,
}

struct Partition {
    input: Input,
    /// `None` for a reader that wants no more.
    queues: Vec<Option<VecDeque<Queued>>>,
    is_open: Vec<bool>,
}

enum Input {
    Unopened,
    Open(SendableRecordBatchStream),
    Ended(Option<EngineError>),
}

#[derive(Clone)]
enum Queued {
    /// For a reader that takes it at its next turn.
    Fresh(Batch),
    Kept(Parcel),
}

impl TeeExec {
    pub fn readers(input: Arc<dyn ExecutionPlan>, count: usize, job: &Job) -> Vec<TeeExec> {
        let properties = input.properties().clone();
        let partition = |_| Partition {
            input: Input::Unopened,
            queues: vec![Some(VecDeque::new()); count],
            is_open: vec![false; count],
        };
        let partitions =
            (0..properties.partitioning.partition_count()).map(partition).map(Mutex::new).collect();
        let shared = Arc::new(Shared { partitions, spool: Spool::new(&job.budget) });
        let reader = |reader| TeeExec {
            seat: Arc::new(Seat { shared: shared.clone(), reader }),
            inputs: vec![input.clone()],
            properties: properties.clone(),
        };
        (0..count).map(reader).collect()
    }

    fn open(&self, number: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let mut partition = self.seat.shared.partitions[number].lock();
        if let Input::Unopened = partition.input {
            partition.input = Input::Open(self.inputs[0].execute(number, context)?);
        }
        partition.is_open[self.seat.reader] = true;
        Ok(batch_stream(
            self.schema(),
            Reader { seat: self.seat.clone(), partition: number, gave_way: false },
        ))
    }
}

struct Reader {
    seat: Arc<Seat>,
    partition: usize,
    gave_way: bool,
}

impl Stream for Reader {
    type Item = Result<Batch>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Result<Batch>>> {
        let this = self.get_mut();
        let Seat { shared, reader } = &*this.seat;
        let partition = &mut *shared.partitions[this.partition].lock();
        match partition.queues[*reader].as_mut().and_then(VecDeque::pop_front) {
            Some(Queued::Fresh(batch)) => return Poll::Ready(Some(Ok(batch))),
            Some(Queued::Kept(parcel)) => return Poll::Ready(Some(parcel.read())),
            None => {}
        }
        let mut others = partition.queues.iter().zip(&partition.is_open);
        let one_is_behind =
            others.any(|(queue, is_open)| *is_open && queue.as_ref().is_some_and(|queue| !queue.is_empty()));
        if one_is_behind && !std::mem::replace(&mut this.gave_way, true) {
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        let next = match &mut partition.input {
            Input::Open(input) => ready!(input.poll_next_unpin(context)),
            Input::Ended(error) => return Poll::Ready(error.clone().map(Err)),
            Input::Unopened => None,
        };
        this.gave_way = false;
        let next = next.map(|batch| partition.share(batch?.into(), *reader, &shared.spool));
        match &next {
            Some(Ok(_)) => {}
            Some(Err(error)) => partition.input = Input::Ended(Some(error.clone())),
            None => partition.input = Input::Ended(None),
        }
        Poll::Ready(next)
    }
}

impl Partition {
    fn share(&mut self, batch: Batch, except: usize, spool: &Spool) -> Result<Batch> {
        let mut kept: Option<Parcel> = None;
        for (reader, queue) in self.queues.iter_mut().enumerate() {
            let Some(queue) = queue.as_mut().filter(|_| reader != except) else { continue };
            if self.is_open[reader] && queue.is_empty() {
                queue.push_back(Queued::Fresh(batch.clone()));
                continue;
            }
            let parcel = kept.take().map_or_else(|| spool.keep_all(&batch), Ok)?;
            queue.push_back(Queued::Kept(kept.insert(parcel).clone()));
        }
        Ok(batch)
    }

    fn close(&mut self, reader: usize) {
        self.queues[reader] = None;
        if self.queues.iter().all(Option::is_none) {
            self.input = Input::Ended(None);
        }
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.seat.shared.partitions[self.partition].lock().close(self.seat.reader);
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.shared.partitions.iter().for_each(|partition| partition.lock().close(self.reader));
    }
}

impl std::fmt::Debug for Seat {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "reader {}", self.reader)
    }
}
