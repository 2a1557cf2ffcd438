//! Cuts a split into buffers of whole records, each small enough to stay in the CPU's cache.

use std::io::{self, Read};

use arrow::buffer::Buffer;

use super::terminator::Terminator;

/// The longest record, in bytes. Without it, a file with no line ends would be read into memory whole.
pub const RECORD_LIMIT: usize = 256 << 20;

/// Spare bytes after a buffer's text, so that kernels can load whole words and blocks at its end.
pub const PADDING: usize = 64;

pub const CHUNK_BYTES: usize = 128 << 10;

/// Whole records, each with its terminator, followed by at least [`PADDING`] bytes.
#[derive(Default)]
pub struct Records {
    pub buffer: Buffer,
    pub len: usize,
}

pub struct RecordReader {
    input: Box<dyn Read + Send>,
    pub terminator: Terminator,
    chunk_bytes: usize,
    /// The start of a record that the last buffer cut.
    carried: Vec<u8>,
    exhausted: bool,
}

impl RecordReader {
    pub fn new(input: Box<dyn Read + Send>, terminator: Terminator, chunk_bytes: usize) -> Self {
        RecordReader { input, terminator, chunk_bytes, carried: Vec::new(), exhausted: false }
    }

    /// The next records. The memory of `previous` is used again if no array still points into it.
    pub fn next(&mut self, previous: Records) -> io::Result<Option<Records>> {
        if self.exhausted {
            return Ok(None);
        }
        let mut bytes = previous.buffer.into_vec().unwrap_or_default();
        let mut filled = self.carried.len();
        let mut wanted = self.chunk_bytes.max(2 * filled).max(4);
        grow(&mut bytes, wanted);
        bytes[..filled].copy_from_slice(&self.carried);
        let len = loop {
            filled += self.fill(&mut bytes[filled..wanted])?;
            if self.exhausted {
                break self.terminate(&mut bytes, filled)?;
            }
            if let Some(end) = self.terminator.last_end(&bytes[..filled]) {
                self.carried.clear();
                self.carried.extend_from_slice(&bytes[end..filled]);
                break end;
            }
            if filled > RECORD_LIMIT {
                return Err(too_long(&self.terminator.unended(&bytes[..filled])));
            }
            wanted = (2 * wanted).min(RECORD_LIMIT + 2);
            grow(&mut bytes, wanted);
        };
        Ok((len > 0).then(|| Records { buffer: Buffer::from_vec(bytes), len }))
    }

    fn fill(&mut self, space: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < space.len() && !self.exhausted {
            match self.input.read(&mut space[filled..]) {
                Ok(0) => self.exhausted = true,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(filled)
    }

    /// Gives the file's last record a terminator if it has none.
    fn terminate(&self, bytes: &mut Vec<u8>, filled: usize) -> io::Result<usize> {
        let missing = self.terminator.missing_from(&bytes[..filled])?;
        let len = filled + missing.len();
        grow(bytes, len);
        bytes[filled..len].copy_from_slice(missing);
        Ok(len)
    }
}

impl Records {
    pub fn of(mut bytes: Vec<u8>) -> Records {
        let len = bytes.len();
        grow(&mut bytes, len);
        Records { buffer: Buffer::from_vec(bytes), len }
    }
}

fn grow(bytes: &mut Vec<u8>, text_bytes: usize) {
    if bytes.len() < text_bytes + PADDING {
        bytes.reserve_exact(text_bytes + PADDING - bytes.len());
        bytes.resize(text_bytes + PADDING, 0);
    }
}

pub fn too_long(record: &str) -> io::Error {
    io::Error::other(format!("{record} longer than the limit of {} MiB", RECORD_LIMIT >> 20))
}
