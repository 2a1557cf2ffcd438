//! Larger batches for an operator that sends each one to another process, and waits for the answer.

use std::sync::Arc;

use parking_lot::Mutex;

use super::Transform;
use crate::batch::{BATCH_ROWS, Batch, Batches, expand, no_batches};
use crate::error::Result;

const ENOUGH_BYTES: usize = 1 << 20;

/// Each may keep a scan buffer alive.
const ENOUGH_BATCHES: usize = 32;

pub struct Coalescing {
    inner: Arc<Mutex<Box<dyn Transform>>>,
    waiting: Vec<Batch>,
    rows: usize,
    bytes: usize,
}

impl Coalescing {
    pub fn around(inner: Box<dyn Transform>) -> Box<dyn Transform> {
        Box::new(Coalescing { inner: Arc::new(Mutex::new(inner)), waiting: Vec::new(), rows: 0, bytes: 0 })
    }

    fn flush(&mut self) -> Result<Batches> {
        (self.rows, self.bytes) = (0, 0);
        let batch = Batch::concat(&std::mem::take(&mut self.waiting), &[])?;
        if batch.rows == 0 { Ok(no_batches()) } else { self.inner.lock().push(0, batch) }
    }
}

impl Transform for Coalescing {
    fn push(&mut self, _: usize, batch: Batch) -> Result<Batches> {
        (self.rows, self.bytes) = (self.rows + batch.rows, self.bytes + batch.bytes());
        self.waiting.push(batch);
        let is_enough =
            self.rows >= BATCH_ROWS || self.bytes >= ENOUGH_BYTES || self.waiting.len() >= ENOUGH_BATCHES;
        if is_enough { self.flush() } else { Ok(no_batches()) }
    }

    fn finish(&mut self) -> Result<Batches> {
        let last = expand(std::iter::once(Ok(self.inner.clone())), |inner| inner.lock().finish());
        Ok(Box::new(self.flush()?.chain(last)))
    }
}
