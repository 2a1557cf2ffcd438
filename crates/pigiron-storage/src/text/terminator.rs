//! What ends a record, and so where a file may be cut.

use std::io;

use memchr::{memmem, memrchr, memrchr2, memrchr3};
use pigiron_types::Properties;

use super::masks::{Instructions, Kernel, Level};
use super::xml::Elements;

pub const DELIMITER_PROPERTY: &str = "textinputformat.record.delimiter";

/// How much of a record a message shows.
const SHOWN_BYTES: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub enum Terminator {
    /// LF, CRLF or a lone CR.
    Line,
    /// The same, outside quotes.
    UnquotedLine,
    /// The value of [`DELIMITER_PROPERTY`].
    Custom(Vec<u8>),
    /// The end of an XML element of this name.
    Element(String),
}

impl Terminator {
    pub fn of_lines(properties: &Properties) -> Terminator {
        let custom = properties.get(DELIMITER_PROPERTY).filter(|text| !text.is_empty());
        custom.map_or(Terminator::Line, |text| Terminator::Custom(text.clone().into_bytes()))
    }

    /// Where the last record ends that is surely whole. `bytes` begin with a record.
    pub fn last_end(&self, bytes: &[u8]) -> Option<usize> {
        // A final CR may be half of a CRLF.
        let lines = bytes.strip_suffix(b"\r").unwrap_or(bytes);
        match self {
            Terminator::Line => memrchr2(b'\n', b'\r', lines).map(|at| at + 1),
            Terminator::UnquotedLine => last_unquoted_end(lines),
            // From the front, because matches may overlap.
            Terminator::Custom(custom) => memmem::find_iter(bytes, custom).last().map(|at| at + custom.len()),
            Terminator::Element(name) => Elements::new(bytes, name).last_cut(),
        }
    }

    /// What must follow the last bytes of a file to end its last record.
    pub fn missing_from(&self, bytes: &[u8]) -> io::Result<&[u8]> {
        Ok(match self {
            Terminator::UnquotedLine if has_odd_quotes(bytes) => {
                let record = opening(&bytes[last_unquoted_end(bytes).unwrap_or(0)..]);
                return Err(io::Error::other(format!("a quote is never closed in the record at '{record}'")));
            }
            _ if bytes.is_empty() => b"",
            Terminator::Line | Terminator::UnquotedLine if !matches!(bytes, [.., b'\n' | b'\r']) => b"\n",
            Terminator::Custom(custom) if self.last_end(bytes) != Some(bytes.len()) => custom,
            _ => b"",
        })
    }

    /// Words for a record that starts with `bytes` and does not end.
    pub fn unended(&self, bytes: &[u8]) -> String {
        match self {
            Terminator::UnquotedLine if has_odd_quotes(bytes) => {
                format!("a quote that is not closed, in the record at '{}', makes it", opening(bytes))
            }
            Terminator::Element(_) => format!("the element at '{}' is not closed, or is", opening(bytes)),
            _ => "it has a line".to_owned(),
        }
    }
}

fn last_unquoted_end(mut bytes: &[u8]) -> Option<usize> {
    let mut is_quoted = has_odd_quotes(bytes);
    loop {
        let at = if is_quoted { memrchr(b'"', bytes) } else { memrchr3(b'"', b'\n', b'\r', bytes) }?;
        if bytes[at] != b'"' {
            return Some(at + 1);
        }
        (bytes, is_quoted) = (&bytes[..at], !is_quoted);
    }
}

pub fn has_odd_quotes(bytes: &[u8]) -> bool {
    let (blocks, rest) = bytes.as_chunks();
    let mut count = QuoteCount { blocks, odd_lanes: 0 };
    Level::best().run(&mut count);
    (count.odd_lanes.count_ones() as usize + rest.iter().filter(|byte| **byte == b'"').count()) % 2 == 1
}

struct QuoteCount<'a> {
    blocks: &'a [[u8; 64]],
    odd_lanes: u64,
}

impl Kernel for QuoteCount<'_> {
    #[inline(always)]
    fn run(&mut self, instructions: impl Instructions) {
        let mut odd_lanes = 0;
        for block in self.blocks {
            odd_lanes ^= instructions.masks(block, b'"').delimiter;
        }
        self.odd_lanes = odd_lanes;
    }
}

fn opening(record: &[u8]) -> String {
    String::from_utf8_lossy(&record[..record.len().min(SHOWN_BYTES)])
        .escape_debug()
        .to_string()
        .replace("\\\"", "\"")
}
