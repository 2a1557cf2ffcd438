//! A buffer that moves along a file or a stream. It grows only as bytes really arrive, so a damaged
//! length ends in an error and not in a huge allocation.

use std::io::{self, Read};

use super::cursor::Cursor;
use super::{MAX_RECORD_BYTES, cut_short, too_large};

const READ_BYTES: u64 = 128 << 10;

pub trait Source: Send {
    /// Adds some bytes, or gives false at the end.
    fn append_to(&mut self, buffer: &mut Vec<u8>) -> io::Result<bool>;
}

impl<R: Read + Send> Source for R {
    fn append_to(&mut self, buffer: &mut Vec<u8>) -> io::Result<bool> {
        buffer.reserve(READ_BYTES as usize);
        Ok(self.take(READ_BYTES).read_to_end(buffer)? > 0)
    }
}

pub struct Window {
    source: Box<dyn Source>,
    buffer: Vec<u8>,
    /// The next byte in `buffer`.
    at: usize,
    /// Where `buffer` starts in the whole.
    start: u64,
}

impl Window {
    /// `position` is where the source's first byte lies in the whole.
    pub fn new(source: impl Source + 'static, position: u64) -> Window {
        Window { source: Box::new(source), buffer: Vec::new(), at: 0, start: position }
    }

    pub fn position(&self) -> u64 {
        self.start + self.at as u64
    }

    /// The bytes ahead: at least `length`, unless the source ends before.
    #[inline(always)]
    pub fn peek(&mut self, length: usize) -> io::Result<&[u8]> {
        if self.buffer.len() - self.at < length {
            self.fill(length)?;
        }
        Ok(&self.buffer[self.at..])
    }

    #[inline(never)]
    fn fill(&mut self, length: usize) -> io::Result<()> {
        if length > MAX_RECORD_BYTES {
            return Err(too_large("a record or block", MAX_RECORD_BYTES));
        }
        self.buffer.drain(..self.at);
        (self.start, self.at) = (self.position(), 0);
        while self.buffer.len() < length && self.source.append_to(&mut self.buffer)? {}
        Ok(())
    }

    pub fn is_at_end(&mut self) -> io::Result<bool> {
        Ok(self.peek(1)?.is_empty())
    }

    #[inline(always)]
    pub fn take(&mut self, length: usize) -> io::Result<&[u8]> {
        if self.peek(length)?.len() < length {
            return Err(cut_short());
        }
        self.at += length;
        Ok(&self.buffer[self.at - length..self.at])
    }

    /// Reads something whose length shows only as it is read. `read` starts again if it runs out of bytes.
    #[inline]
    pub fn parse<T>(&mut self, mut read: impl FnMut(&mut Cursor) -> io::Result<T>) -> io::Result<T> {
        loop {
            let ahead = &self.buffer[self.at..];
            let (mut cursor, seen) = (Cursor::new(ahead), ahead.len());
            match read(&mut cursor) {
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                    if self.peek((2 * seen).min(MAX_RECORD_BYTES).max(seen + 1))?.len() == seen {
                        return Err(cut_short());
                    }
                }
                outcome => {
                    self.at += seen - cursor.rest.len();
                    return outcome;
                }
            }
        }
    }

    /// Moves to the next place where `marker` starts, if there is one before the position `end`.
    /// If not, it moves to `end` or beyond, or to the end of the source.
    pub fn find(&mut self, marker: &[u8], end: u64) -> io::Result<bool> {
        while self.position() < end {
            let ahead = self.peek(marker.len())?;
            let Some(last_start) = ahead.len().checked_sub(marker.len()) else {
                self.at = self.buffer.len();
                break;
            };
            let found = memchr::memmem::find(ahead, marker);
            self.at += found.unwrap_or(last_start + 1);
            if found.is_some() {
                return Ok(self.position() < end);
            }
        }
        Ok(false)
    }
}
