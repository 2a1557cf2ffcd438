//! The lines that start within a range of a file, found in one pass: a second would be a request more.

use std::io::{self, BufRead, BufReader, Cursor, Read, Take, Write};
use std::ops::Range;

use super::records::{RECORD_LIMIT, too_long};
use super::terminator::Terminator;
use crate::files::{FileReader, OpenFile};

/// What the last line usually has beyond the range.
const OVERHANG: usize = 4096;

pub struct SplitLines {
    /// All but the range's last byte.
    body: Take<BufReader<FileReader>>,
    /// From that byte to the end of its line.
    tail: Option<Cursor<Vec<u8>>>,
}

impl SplitLines {
    pub fn new(file: &OpenFile, range: &Range<u64>) -> io::Result<SplitLines> {
        let mut start = range.start.saturating_sub(1);
        let mut input = BufReader::with_capacity(OVERHANG, file.reader(start..range.end + OVERHANG as u64));
        if range.start > 0 {
            start += finish_line(&mut input, &mut io::sink())?;
        }
        let tail = (start >= range.end).then(Cursor::default);
        Ok(SplitLines { body: input.take(range.end.saturating_sub(start + 1)), tail })
    }
}

impl Read for SplitLines {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        if let Some(tail) = &mut self.tail {
            return tail.read(bytes);
        }
        match self.body.read(bytes)? {
            0 if !bytes.is_empty() => {
                let mut tail = Vec::new();
                finish_line(self.body.get_mut(), &mut tail)?;
                self.tail.insert(Cursor::new(tail)).read(bytes)
            }
            count => Ok(count),
        }
    }
}

/// Moves the rest of a line, with its end, and gives the number of bytes.
fn finish_line(input: &mut impl BufRead, rest: &mut impl Write) -> io::Result<u64> {
    let (mut moved, mut after_return) = (0, false);
    while moved <= RECORD_LIMIT {
        let bytes = input.fill_buf()?;
        let count = match after_return {
            true => usize::from(bytes.starts_with(b"\n")),
            false => memchr::memchr2(b'\n', b'\r', bytes).map_or(bytes.len(), |at| at + 1),
        };
        let last = bytes[..count].last().copied();
        rest.write_all(&bytes[..count])?;
        input.consume(count);
        moved += count;
        match last {
            None | Some(b'\n') => return Ok(moved as u64),
            Some(byte) => after_return = byte == b'\r',
        }
    }
    Err(too_long(&Terminator::Line.unended(b"")))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::files::Location;

    proptest! {
        #[test]
        fn splits_share_out_whole_lines(text in "[ab\r\n]{1,40}", size in 1..8u64) {
            let folder = tempfile::tempdir().unwrap();
            let path = Location::local(folder.path().join("lines"));
            path.write(text.as_bytes()).unwrap();
            let file = path.file().unwrap().unwrap().open().unwrap();
            let mut joined = String::new();
            for start in (0..file.size()).step_by(size as usize) {
                let range = start..file.size().min(start + size);
                SplitLines::new(&file, &range).unwrap().read_to_string(&mut joined).unwrap();
                let rest = &text[joined.len()..];
                let ends_line = joined.ends_with('\n') || (joined.ends_with('\r') && !rest.starts_with('\n'));
                prop_assert!(rest.is_empty() || ends_line);
            }
            prop_assert_eq!(joined, text);
        }
    }
}
