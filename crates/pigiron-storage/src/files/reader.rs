//! Reading a file: whole ranges at once, or as a stream.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use bytes::Bytes;

#[derive(Clone)]
pub struct OpenFile {
    file: Arc<File>,
    size: u64,
}

pub type FileReader = Box<dyn Read + Send>;

impl OpenFile {
    pub(super) fn local(file: Arc<File>, size: u64) -> OpenFile {
        OpenFile { file, size }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// One request on a remote system. A range outside the file is refused before memory is set aside for it.
    pub fn read_range(&self, range: Range<u64>) -> io::Result<Bytes> {
        if range.start > range.end || range.end > self.size {
            return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "it is cut short or damaged"));
        }
        let mut bytes = vec![0; (range.end - range.start) as usize];
        self.file.read_exact_at(&mut bytes, range.start)?;
        Ok(bytes.into())
    }

    /// The same for several ranges, which a remote system fetches together.
    pub fn read_ranges(&self, ranges: &[Range<u64>]) -> io::Result<Vec<Bytes>> {
        ranges.iter().map(|range| self.read_range(range.clone())).collect()
    }

    /// The bytes from `expected.start` to the end of the file, unbuffered. A remote system fetches `expected`
    /// ahead of the reader, and the rest only when it is read.
    pub fn reader(&self, expected: Range<u64>) -> FileReader {
        match self.size {
            // A pipe has neither a size nor positions.
            0 => Box::new(self.file.clone()),
            _ => Box::new(Positioned { file: self.file.clone(), position: expected.start }),
        }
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
