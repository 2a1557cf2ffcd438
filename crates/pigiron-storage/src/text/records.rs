//! Cuts a split into buffers of whole records, each small enough to stay in the CPU's cache.

use std::io::{self, Read};

use arrow::buffer::Buffer;

use super::split_lines::SplitLines;
use crate::codec::Codec;
use crate::error::{AtPath, Result};
use crate::loader::Split;

/// The longest record, in bytes. Without it, a file with no line ends would be read into memory whole.
pub const RECORD_LIMIT: usize = 256 << 20;

/// Spare bytes after a buffer's text, so that kernels can load whole words and blocks at its end.
pub const PADDING: usize = 64;

pub const CHUNK_BYTES: usize = 128 << 10;

#[derive(Clone, Debug, PartialEq)]
pub enum Terminator {
    /// LF, CRLF or a lone CR.
    Line,
    /// Hadoop's `textinputformat.record.delimiter`.
    Custom(Vec<u8>),
}

/// Whole records, each with its terminator, followed by at least [`PADDING`] bytes.
#[derive(Default)]
pub struct Records {
    pub buffer: Buffer,
    pub len: usize,
}

pub struct RecordReader {
    input: Box<dyn Read + Send>,
    terminator: Terminator,
    chunk_bytes: usize,
    /// The start of a record that the last buffer cut.
    carried: Vec<u8>,
    at_file_start: bool,
    exhausted: bool,
}

impl RecordReader {
    pub fn open(split: &Split, codec: Option<Codec>, terminator: Terminator) -> Result<RecordReader> {
        let whole = split.range == (0..split.file.size);
        let input: Box<dyn Read + Send> = match codec {
            Some(codec) if split.file.size > 0 => codec.decoder(split.file.reader()?),
            _ if whole => split.file.reader()?,
            _ => Box::new(SplitLines::new(&split.file.open()?, &split.range).cannot("read", split.path())?),
        };
        // A small file should not pay for a large buffer.
        let small = whole && codec.is_none() && split.file.size > 0;
        let chunk_bytes = if small { CHUNK_BYTES.min(split.file.size as usize + 1) } else { CHUNK_BYTES };
        Ok(RecordReader::new(input, terminator, chunk_bytes, split.range.start == 0))
    }

    pub fn new(
        input: Box<dyn Read + Send>,
        terminator: Terminator,
        chunk_bytes: usize,
        at_file_start: bool,
    ) -> Self {
        RecordReader { input, terminator, chunk_bytes, carried: Vec::new(), at_file_start, exhausted: false }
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
            if std::mem::take(&mut self.at_file_start) {
                filled = drop_byte_order_mark(&mut bytes[..filled])?;
            }
            if self.exhausted {
                break self.terminate(&mut bytes, filled);
            }
            if let Some(end) = self.terminator.last_end(&bytes[..filled]) {
                self.carried.clear();
                self.carried.extend_from_slice(&bytes[end..filled]);
                break end;
            }
            if filled > RECORD_LIMIT {
                return Err(record_too_long());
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
    fn terminate(&self, bytes: &mut Vec<u8>, filled: usize) -> usize {
        let (ended, terminator): (bool, &[u8]) = match &self.terminator {
            Terminator::Line => (matches!(bytes[..filled].last(), Some(b'\n' | b'\r')), b"\n"),
            Terminator::Custom(custom) => {
                (self.terminator.last_end(&bytes[..filled]) == Some(filled), custom)
            }
        };
        if ended || filled == 0 {
            return filled;
        }
        let len = filled + terminator.len();
        grow(bytes, len);
        bytes[filled..len].copy_from_slice(terminator);
        len
    }
}

impl Terminator {
    /// Where the last record ends that is surely whole. A final CR may be half of a CRLF.
    fn last_end(&self, bytes: &[u8]) -> Option<usize> {
        match self {
            Terminator::Line => {
                memchr::memrchr2(b'\n', b'\r', bytes.strip_suffix(b"\r").unwrap_or(bytes)).map(|at| at + 1)
            }
            // From the front, because matches may overlap.
            Terminator::Custom(custom) => {
                memchr::memmem::find_iter(bytes, custom).last().map(|at| at + custom.len())
            }
        }
    }
}

fn grow(bytes: &mut Vec<u8>, text_bytes: usize) {
    if bytes.len() < text_bytes + PADDING {
        bytes.reserve_exact(text_bytes + PADDING - bytes.len());
        bytes.resize(text_bytes + PADDING, 0);
    }
}

fn drop_byte_order_mark(bytes: &mut [u8]) -> io::Result<usize> {
    match bytes {
        [0xEF, 0xBB, 0xBF, ..] => {
            bytes.copy_within(3.., 0);
            Ok(bytes.len() - 3)
        }
        [0xFF, 0xFE, _, 0, ..] | [0xFE, 0xFF, 0, ..] => Err(io::Error::other(
            "it is UTF-16 text; convert it, for example with `iconv -f UTF-16 -t UTF-8`",
        )),
        _ => Ok(bytes.len()),
    }
}

pub fn record_too_long() -> io::Error {
    io::Error::other(format!("it has a line longer than the limit of {} MiB", RECORD_LIMIT >> 20))
}
