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
        let is_header =
            |row: &usize| (is_start && *row == 0) || lines.get(lines.index.record(*row)) == *header;
        let rows: Vec<usize> = (0..lines.index.len()).filter(is_header).collect();
        if !rows.is_empty() {
            lines.index.remove(&rows);
        }
    }
}

fn first_line(lines: &Lines) -> Vec<u8> {
    lines.bytes().iter().copied().take_while(|byte| !b"\r\n".contains(byte)).collect()
}
