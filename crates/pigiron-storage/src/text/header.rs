//! Drops a file's first line, and as Pig does any later line that equals it: files are often joined with `cat`.

use super::input::TextInput;
use super::lines::Lines;
use super::terminator::Terminator;
use crate::error::Result;
use crate::loader::Split;

pub struct Header {
    /// `None` at the start of the file.
    line: Option<Vec<u8>>,
}

impl Header {
    pub fn of(split: &Split) -> Result<Header> {
        if split.range.start == 0 {
            return Ok(Header { line: None });
        }
        let mut start = TextInput::new(Terminator::Line).lines(&Split { range: 0..1, ..split.clone() })?;
        start.read()?;
        Ok(Header { line: Some(first_line(&start)) })
    }

    pub fn remove_from(&mut self, lines: &mut Lines) {
        let is_start = self.line.is_none();
        let header = self.line.get_or_insert_with(|| first_line(lines));
        // Most lines differ within their first bytes, which one comparison shows.
        let (text, known) = (lines.records.buffer.as_slice(), header.len().min(8));
        let mask = u64::MAX.unbounded_shr(64 - 8 * known as u32);
        let head = header[..known].iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte));
        let mut rows = Vec::from_iter(is_start.then_some(0));
        for (row, start) in lines.index.starts().iter().enumerate().skip(rows.len()) {
            let word = text[*start as usize..].first_chunk().map_or(0, |word| u64::from_le_bytes(*word));
            if word & mask == head && lines.get(lines.index.record(row)) == *header {
                rows.push(row);
            }
        }
        if !rows.is_empty() {
            lines.index.remove(&rows);
        }
    }
}

fn first_line(lines: &Lines) -> Vec<u8> {
    lines.bytes().iter().copied().take_while(|byte| !b"\r\n".contains(byte)).collect()
}
