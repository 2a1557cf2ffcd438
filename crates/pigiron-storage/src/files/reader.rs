//! Reading a file: whole ranges at once, or as a stream.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bytes::Bytes;

use super::remote::{self, Fetch, ReadAhead};

#[derive(Clone)]
pub struct OpenFile {
    source: Source,
    size: u64,
    bytes_read: Option<Arc<AtomicU64>>,
}

#[derive(Clone)]
enum Source {
    Local(Arc<File>),
    Remote(Fetch),
}

pub type FileReader = Box<dyn Read + Send>;

impl OpenFile {
    pub(super) fn local(file: Arc<File>, size: u64) -> OpenFile {
        OpenFile { source: Source::Local(file), size, bytes_read: None }
    }

    pub(super) fn remote(fetch: Fetch, size: u64) -> OpenFile {
        OpenFile { source: Source::Remote(fetch), size, bytes_read: None }
    }

    pub(super) fn counted(self, bytes_read: Option<Arc<AtomicU64>>) -> OpenFile {
        OpenFile { bytes_read, ..self }
    }

    pub(super) fn prefetched(self) -> OpenFile {
        match &self.source {
            Source::Remote(fetch) => OpenFile::remote(remote::prefetched(fetch, self.size), self.size),
            Source::Local(_) => self,
        }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// One request on a remote system. A range outside the file is refused before memory is set aside for it.
    pub fn read_range(&self, range: Range<u64>) -> io::Result<Bytes> {
        Ok(self.read_ranges(&[range])?.remove(0))
    }

    /// The same for several ranges, which a remote system fetches together.
    pub fn read_ranges(&self, ranges: &[Range<u64>]) -> io::Result<Vec<Bytes>> {
        if ranges.iter().any(|range| range.start > range.end || range.end > self.size) {
            return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "it is cut short or damaged"));
        }
        let total = ranges.iter().map(|range| range.end - range.start).sum();
        if let Some(count) = &self.bytes_read {
            count.fetch_add(total, Relaxed);
        }
        let read = |file: &File, range: &Range<u64>| {
            let mut bytes = vec![0; (range.end - range.start) as usize];
            file.read_exact_at(&mut bytes, range.start).map(|()| bytes.into())
        };
        match &self.source {
            Source::Local(file) => ranges.iter().map(|range| read(file, range)).collect(),
            Source::Remote(fetch) => remote::fetch_ranges(fetch, ranges),
        }
    }

    /// The bytes from `expected.start` to the end of the file, unbuffered. A remote system fetches `expected`
    /// ahead of the reader, and the rest only when it is read.
    pub fn reader(&self, expected: Range<u64>) -> FileReader {
        let reader = self.uncounted_reader(expected);
        match self.bytes_read.clone() {
            Some(count) => Box::new(Counted { reader, count }),
            None => reader,
        }
    }

    fn uncounted_reader(&self, expected: Range<u64>) -> FileReader {
        match &self.source {
            // A pipe has neither a size nor positions.
            Source::Local(file) if self.size == 0 => Box::new(file.clone()),
            Source::Local(file) => Box::new(Positioned { file: file.clone(), position: expected.start }),
            Source::Remote(fetch) => Box::new(ReadAhead::new(fetch.clone(), expected, self.size)),
        }
    }
}

impl fmt::Debug for OpenFile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a file of {} bytes", self.size)
    }
}

struct Counted {
    reader: FileReader,
    count: Arc<AtomicU64>,
}

impl Read for Counted {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(bytes)?;
        self.count.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}

struct Positioned {
    file: Arc<File>,
    position: u64,
}

impl Read for Positioned {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.file.read_at(bytes, self.position).inspect(|count| self.position += *count as u64)
    }
}
