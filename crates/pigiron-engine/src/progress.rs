//! How far a running job has come, for another thread to show.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

#[derive(Debug, Default)]
pub struct Progress {
    /// Of the input files. The total grows as the job finds them.
    pub bytes: Count,
    /// Of the stages that run now.
    pub tasks: Count,
}

#[derive(Debug, Default)]
pub struct Count {
    done: AtomicU64,
    total: AtomicU64,
}

impl Count {
    /// What is done, and the total.
    pub fn get(&self) -> (u64, u64) {
        let total = self.total.load(Relaxed);
        (self.done.load(Relaxed).min(total), total)
    }

    pub(crate) fn expect(&self, more: u64) {
        self.total.fetch_add(more, Relaxed);
    }

    pub(crate) fn advance(&self, by: u64) {
        self.done.fetch_add(by, Relaxed);
    }

    pub(crate) fn restart(&self, total: u64) {
        self.done.store(0, Relaxed);
        self.total.store(total, Relaxed);
    }
}
