//! A remote file leaves in parts. Each waits in a temporary file, so any number of files can be at work in
//! little memory.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use bytes::Bytes;
use parking_lot::Mutex;
use tempfile::TempPath;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::files::commit::Scratch;
use crate::files::local::LocalFile;
use crate::files::overlap::AT_ONCE;
use crate::files::writer::NewFile;

const FIRST_PART_BYTES: usize = 8 << 20;

/// S3 takes 10,000 parts, which with this growth hold 500 GB.
const PARTS_PER_DOUBLING: usize = 2000;

/// Of all parts that are being sent.
const MEMORY_KILOBYTES: usize = 64 << 10;

pub trait Destination: Send {
    /// Starts sending the next part. It waits only if too many are still on their way.
    fn send(&mut self, part: Part) -> io::Result<()>;

    fn finish(&mut self) -> io::Result<()>;
}

pub struct Part {
    path: TempPath,
    size: usize,
    _folder: Arc<Scratch>,
}

impl Part {
    fn read(self) -> io::Result<Vec<u8>> {
        std::fs::read(&self.path)
    }

    /// The memory is this part's for as long as the permit is kept.
    pub async fn load(self) -> io::Result<(Bytes, SemaphorePermit<'static>)> {
        static MEMORY: Semaphore = Semaphore::const_new(MEMORY_KILOBYTES);

        // The least share also bounds the number of connections.
        let share = (self.size >> 10).clamp(MEMORY_KILOBYTES / AT_ONCE, MEMORY_KILOBYTES);
        let permit = MEMORY.acquire_many(share as u32).await.map_err(io::Error::other)?;
        Ok((tokio::task::spawn_blocking(move || self.read()).await??.into(), permit))
    }
}

/// It lasts while any part does. What a killed run leaves, the next removes.
fn shared_scratch(home: &Path) -> io::Result<Arc<Scratch>> {
    static SHARED: Mutex<Weak<Scratch>> = Mutex::new(Weak::new());

    let shared = &mut *SHARED.lock();
    let scratch = shared.upgrade().map_or_else(|| Scratch::private(home).map(Arc::new), Ok)?;
    *shared = Arc::downgrade(&scratch);
    Ok(scratch)
}

pub struct Spool<D> {
    destination: D,
    folder: PathBuf,
    filling: Option<(Part, LocalFile)>,
    parts_sent: usize,
}

impl<D: Destination> Spool<D> {
    pub fn new(destination: D, folder: PathBuf) -> Spool<D> {
        Spool { destination, folder, filling: None, parts_sent: 0 }
    }

    fn new_part(&self) -> io::Result<(Part, LocalFile)> {
        let folder = shared_scratch(&self.folder)?;
        let path = tempfile::NamedTempFile::new_in(&folder.folder.path)?.into_temp_path();
        let file = LocalFile::at(&path);
        Ok((Part { path, size: 0, _folder: folder }, file))
    }

    fn send(&mut self) -> io::Result<()> {
        self.parts_sent += 1;
        self.filling.take().map_or(Ok(()), |(part, _)| self.destination.send(part))
    }
}

impl<D: Destination> Write for Spool<D> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let full = FIRST_PART_BYTES << (self.parts_sent / PARTS_PER_DOUBLING);
        let filling = self.filling.take().map_or_else(|| self.new_part(), Ok)?;
        let (part, file) = self.filling.insert(filling);
        let count = file.write(&bytes[..bytes.len().min(full - part.size)])?;
        part.size += count;
        if part.size == full {
            self.send()?;
        }
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.filling.as_mut().map_or(Ok(()), |(_, file)| file.flush())
    }
}

impl<D: Destination> NewFile for Spool<D> {
    fn finish(&mut self) -> io::Result<()> {
        self.send().and_then(|()| self.destination.finish())
    }
}
