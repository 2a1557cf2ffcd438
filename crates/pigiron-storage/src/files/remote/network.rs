//! Requests run on threads of their own, so they go on while the engine's threads compute.

use std::io;
use std::pin::Pin;
use std::sync::LazyLock;
use std::task::{Context, Poll};

use futures::FutureExt;
use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::JoinHandle;

/// Enough to decrypt what a fast network delivers.
const MOST_THREADS: usize = 8;

/// Dropping it stops the work.
pub struct Task<T>(io::Result<JoinHandle<io::Result<T>>>);

pub fn runtime() -> io::Result<&'static Handle> {
    static RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        Builder::new_multi_thread().worker_threads(threads).thread_name("network").enable_all().build()
    });
    RUNTIME.as_ref().map(Runtime::handle).map_err(copied)
}

pub fn start<T: Send + 'static>(work: impl Future<Output = io::Result<T>> + Send + 'static) -> Task<T> {
    Task(runtime().map(|runtime| runtime.spawn(work)))
}

pub fn wait<T: Send + 'static>(work: impl Future<Output = io::Result<T>> + Send + 'static) -> io::Result<T> {
    start(work).wait()
}

/// For a failure that several wait for.
pub fn copied(error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), error.to_string())
}

impl<T: Send + 'static> Task<T> {
    /// Blocks on a channel: the caller may be inside an executor, and those cannot be nested.
    pub fn wait(self) -> io::Result<T> {
        let (sender, outcome) = std::sync::mpsc::sync_channel(1);
        runtime()?.spawn(async move { sender.send(self.await).is_ok() });
        outcome.recv().map_err(io::Error::other)?
    }
}

impl<T> Future for Task<T> {
    type Output = io::Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<T>> {
        match &mut self.0 {
            Ok(handle) => handle.poll_unpin(context).map(|ended| ended?),
            Err(error) => Poll::Ready(Err(copied(error))),
        }
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.0.iter().for_each(JoinHandle::abort);
    }
}
