//! Every file is an upload in parts. Until that is completed, nobody sees the file.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use futures::future::{BoxFuture, Shared};
use futures::{FutureExt, StreamExt, TryFutureExt, TryStreamExt};
use object_store::MultipartId;
use object_store::multipart::PartId;
use object_store::path::Path as Key;
use parking_lot::Mutex;

use super::Store;
use super::errors::explained;
use crate::files::overlap::AT_ONCE;
use crate::files::remote::network::{self, Task};
use crate::files::remote::spool::{Destination, Part};

/// A writer waits when this many of its parts have not arrived.
const PARTS_AHEAD: usize = 8;

/// Those that are never completed are aborted, so that their parts cost nothing.
pub struct Uploads {
    store: Arc<dyn Store>,
    open: Mutex<Vec<Arc<Upload>>>,
}

struct Upload {
    key: Key,
    id: Shared<BoxFuture<'static, Result<MultipartId, Arc<io::Error>>>>,
    parts: Mutex<Parts>,
}

#[derive(Default)]
struct Parts {
    arrived: Vec<PartId>,
    sending: VecDeque<Task<PartId>>,
}

pub struct Uploading {
    uploads: Arc<Uploads>,
    upload: Arc<Upload>,
    is_alone: bool,
}

impl Uploads {
    pub(super) fn new(store: Arc<dyn Store>) -> Arc<Uploads> {
        Arc::new(Uploads { store, open: Mutex::default() })
    }

    /// A file that `is_alone` is completed as soon as it is written.
    pub fn begin(self: Arc<Self>, key: Key, is_alone: bool) -> Uploading {
        let (store, name) = (self.store.clone(), key.clone());
        // Asked for with the first part, which bounds how many such requests run together.
        let id = async move { store.create_multipart(&name).await.map_err(|why| Arc::new(explained(why))) };
        let upload = Arc::new(Upload { key, id: id.boxed().shared(), parts: Mutex::default() });
        self.open.lock().push(upload.clone());
        Uploading { uploads: self, upload, is_alone }
    }

    pub fn keys(&self) -> Vec<Key> {
        self.open.lock().iter().map(|upload| upload.key.clone()).collect()
    }

    pub fn wait_for_parts(&self) -> io::Result<()> {
        self.open.lock().iter().try_for_each(|upload| upload.parts.lock().wait_until(0))
    }

    /// Makes the files appear. After a failure some may have, and no request is still on its way.
    pub fn complete(&self) -> io::Result<()> {
        self.wait_for_parts()?;
        let complete = |upload: &Arc<Upload>| {
            let (store, upload) = (self.store.clone(), upload.clone());
            async move {
                let (id, parts) = (upload.id().await?, upload.parts.lock().arrived.clone());
                store.complete_multipart(&upload.key, &id, parts).await.map(drop).map_err(explained)
            }
        };
        let requests = self.open.lock().iter().map(|upload| complete(upload).boxed()).collect();
        all_ended(requests).inspect(|()| self.open.lock().clear())
    }

    pub fn abort(&self) {
        let abort = |upload: Arc<Upload>| {
            let (store, sending) = (self.store.clone(), std::mem::take(&mut upload.parts.lock().sending));
            let was_begun = !sending.is_empty() || upload.id.peek().is_some();
            drop(sending);
            was_begun.then(|| {
                async move { store.abort_multipart(&upload.key, &upload.id().await?).await.map_err(explained) }.boxed()
            })
        };
        let requests: Vec<_> = std::mem::take(&mut *self.open.lock()).into_iter().filter_map(abort).collect();
        // What is left after the first failure is invisible, and a lifecycle rule can remove it.
        let _ = network::wait(
            futures::stream::iter(requests).buffer_unordered(AT_ONCE).try_collect::<()>().boxed(),
        );
    }
}

/// Starts no more requests after a failure, but lets those end that have started.
fn all_ended(requests: Vec<BoxFuture<'static, io::Result<()>>>) -> io::Result<()> {
    network::wait(async move {
        let (mut waiting, mut outcome) = (requests.into_iter(), Ok(()));
        let mut running: futures::stream::FuturesUnordered<_> = waiting.by_ref().take(AT_ONCE).collect();
        while let Some(ended) = running.next().await {
            outcome = outcome.and(ended);
            running.extend(waiting.next().filter(|_| outcome.is_ok()));
        }
        outcome
    })
}

impl Drop for Uploads {
    fn drop(&mut self) {
        self.abort();
    }
}

impl Upload {
    fn id(&self) -> impl Future<Output = io::Result<MultipartId>> + use<> {
        self.id.clone().map_err(|error| network::copied(&error))
    }
}

impl Parts {
    fn wait_until(&mut self, still_sending: usize) -> io::Result<()> {
        while let Some(part) =
            (self.sending.len() > still_sending).then(|| self.sending.pop_front()).flatten()
        {
            self.arrived.push(part.wait()?);
        }
        Ok(())
    }
}

impl Destination for Uploading {
    fn send(&mut self, part: Part) -> io::Result<()> {
        let (store, key, id) = (self.uploads.store.clone(), self.upload.key.clone(), self.upload.id());
        let parts = &mut *self.upload.parts.lock();
        let number = parts.arrived.len() + parts.sending.len();
        parts.sending.push_back(network::start(async move {
            let (bytes, _memory) = part.load().await?;
            store.put_part(&key, &id.await?, number, bytes.into()).await.map_err(explained)
        }));
        parts.wait_until(PARTS_AHEAD)
    }

    fn finish(&mut self) -> io::Result<()> {
        if self.is_alone { self.uploads.complete() } else { Ok(()) }
    }
}
