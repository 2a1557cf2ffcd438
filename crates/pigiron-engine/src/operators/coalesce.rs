//! For an operator that sends its batches to another process and waits for the answer: larger batches, and a
//! thread to do the waiting, so that the task meanwhile reads the next batch and passes on the one before.

use std::sync::Arc;
use std::sync::mpsc::Receiver;

use parking_lot::Mutex;

use super::Transform;
use crate::batch::{BATCH_ROWS, Batch, Batches, expand, no_batches};
use crate::error::{EngineError, Result};
use crate::schedule::in_background;

const ENOUGH_BYTES: usize = 1 << 20;

/// Each may keep a scan buffer alive.
const ENOUGH_BATCHES: usize = 32;

pub struct Coalescing {
    inner: Arc<Mutex<Box<dyn Transform>>>,
    waiting: Vec<Batch>,
    rows: usize,
    bytes: usize,
    under_way: Option<Receiver<Result<Batches>>>,
}

impl Coalescing {
    pub fn around(inner: Box<dyn Transform>) -> Box<dyn Transform> {
        let inner = Arc::new(Mutex::new(inner));
        Box::new(Coalescing { inner, waiting: Vec::new(), rows: 0, bytes: 0, under_way: None })
    }

    /// Sends off the rows that wait, and gives the result of those before them.
    fn exchange(&mut self) -> Result<Batches> {
        (self.rows, self.bytes) = (0, 0);
        let (batch, inner) = (Batch::concat(&std::mem::take(&mut self.waiting), &[])?, self.inner.clone());
        let earlier = self.under_way.take().map_or_else(|| Ok(no_batches()), received)?;
        self.under_way = (batch.rows > 0).then(|| in_background(move || inner.lock().push(0, batch)));
        Ok(earlier)
    }
}

fn received(result: Receiver<Result<Batches>>) -> Result<Batches> {
    result.recv().unwrap_or_else(|_| Err(EngineError::internal("a task stopped unexpectedly")))
}

impl Transform for Coalescing {
    fn push(&mut self, _: usize, batch: Batch) -> Result<Batches> {
        (self.rows, self.bytes) = (self.rows + batch.rows, self.bytes + batch.bytes());
        self.waiting.push(batch);
        let is_enough =
            self.rows >= BATCH_ROWS || self.bytes >= ENOUGH_BYTES || self.waiting.len() >= ENOUGH_BATCHES;
        if is_enough { self.exchange() } else { Ok(no_batches()) }
    }

    fn finish(&mut self) -> Result<Batches> {
        let earlier = self.exchange()?;
        let latest = expand(self.under_way.take().into_iter().map(Ok), received);
        let last = expand(std::iter::once(Ok(self.inner.clone())), |inner| inner.lock().finish());
        Ok(Box::new(earlier.chain(latest).chain(last)))
    }
}
