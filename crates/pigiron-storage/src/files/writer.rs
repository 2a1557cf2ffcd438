//! Writing a file, from its first byte to its last.

use std::io::{self, Write};

use super::location::Location;
use crate::error::{AtPath, Result};

pub trait NewFile: Write + Send {
    fn finish(&mut self) -> io::Result<()>;
}

/// Unbuffered. Between a flush and the next write it holds no file handle, so thousands can be at work.
pub struct FileWriter {
    location: Location,
    file: Box<dyn NewFile>,
    size: u64,
}

impl FileWriter {
    pub(super) fn new(location: Location, file: Box<dyn NewFile>) -> FileWriter {
        FileWriter { location, file, size: 0 }
    }

    pub fn location(&self) -> &Location {
        &self.location
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// Writes and flushes.
    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).and_then(|()| self.flush()).cannot("write", &self.location)
    }

    /// Completes the file and gives its size. Without this, a remote file never appears.
    pub fn finish(&mut self) -> Result<u64> {
        self.file.finish().map(|()| self.size).cannot("write", &self.location)
    }
}

impl Write for FileWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).inspect(|count| self.size += *count as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
