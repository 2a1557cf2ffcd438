//! Finds where every field of a buffer ends, in one pass of 64 bytes a step.
//!
//! ```text
//! text    a⇥bc␊d␊
//! ends    [1, 4, 6]     where a delimiter or terminator follows a field
//! firsts  [0, 2, 3]     each record's first entry in `ends`, and one more
//! starts  [0, 5]        where each record starts
//! ```

use std::ops::Range;

use super::masks::{Instructions, Kernel, Level, Masks};
use super::records::Records;
use super::terminator::Terminator;

/// A field's place in the buffer. A field that a record lacks is empty, and so null like any empty one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    pub start: u32,
    pub len: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    pub fn of(range: Range<usize>) -> Span {
        Span::between(range.start as u32, range.end as u32)
    }

    fn between(start: u32, end: u32) -> Span {
        Span { start, len: end - start }
    }
}

/// Hides delimiters and line ends from the scan.
pub trait Quoting {
    /// Begins a buffer.
    fn start(&mut self, _blocks: usize) {}

    /// The quoted bytes of a block. It is given each block in turn, and may see junk after the last record.
    #[inline(always)]
    fn quoted(&mut self, _: impl Instructions, _number: usize, _block: &[u8; 64], _: Masks) -> u64 {
        0
    }
}

struct NoQuotes;

impl Quoting for NoQuotes {}

#[derive(Default)]
pub struct Index {
    /// Longer than `firsts` says; the rest is junk. It is kept so that no chunk clears it.
    ends: Vec<u32>,
    firsts: Vec<u32>,
    starts: Vec<u32>,
    /// The number of fields, where all records have the same.
    width: Option<usize>,
    pub is_ascii: bool,
    /// With those in quotes, and those of removed records.
    pub line_ends: usize,
}

impl Index {
    /// Without a `delimiter` each record is one field.
    pub fn build(&mut self, records: &Records, delimiter: Option<u8>, terminator: &Terminator, level: Level) {
        match terminator {
            Terminator::Custom(terminator) => {
                self.build_plainly(&records.buffer[..records.len], delimiter, terminator)
            }
            _ => self.scan(records, delimiter.unwrap_or(b'\n'), &mut NoQuotes, level),
        }
    }

    /// Records are lines.
    pub fn scan(&mut self, records: &Records, delimiter: u8, quoting: &mut impl Quoting, level: Level) {
        let mut scan = Scan { records, delimiter, quoting, ends: &mut self.ends, found: Found::default() };
        level.run(&mut scan);
        let found = scan.found;
        (self.is_ascii, self.line_ends) = (!found.non_ascii, found.lines + found.quoted_lines);
        self.find_lines(&records.buffer, &found);
    }

    /// Forgets the records at these rows, which ascend.
    pub fn remove(&mut self, rows: &[usize]) {
        let (mut removed, mut kept, mut first) = (rows.iter().peekable(), 0, 0);
        for row in 0..self.len() {
            let fields = first..self.firsts[row + 1] as usize;
            first = fields.end;
            if removed.next_if_eq(&&row).is_none() {
                self.starts[kept] = self.starts[row];
                self.firsts[kept + 1] = self.firsts[kept] + fields.len() as u32;
                self.ends.copy_within(fields, self.firsts[kept] as usize);
                kept += 1;
            }
        }
        self.starts.truncate(kept);
        self.firsts.truncate(kept + 1);
        self.width = (kept > 0).then(|| self.width(0));
        self.width = self.width.filter(|width| (0..kept).all(|row| self.width(row) == *width));
    }

    pub fn len(&self) -> usize {
        self.starts.len()
    }

    /// Where each record starts.
    pub fn starts(&self) -> &[u32] {
        &self.starts
    }

    pub fn common_width(&self) -> Option<usize> {
        self.width
    }

    pub fn width(&self, row: usize) -> usize {
        (self.firsts[row + 1] - self.firsts[row]) as usize
    }

    #[inline(always)]
    pub fn span(&self, row: usize, field: usize) -> Span {
        let at = self.firsts[row] as usize + field;
        match field {
            0 => Span::between(self.starts[row], self.ends[at]),
            _ if at < self.firsts[row + 1] as usize => Span::between(self.ends[at - 1] + 1, self.ends[at]),
            _ => Span::default(),
        }
    }

    /// A whole record, without its terminator.
    #[inline]
    pub fn record(&self, row: usize) -> Span {
        Span::between(self.starts[row], self.ends[self.firsts[row + 1] as usize - 1])
    }

    /// One field of the given records, or of all.
    pub fn spans(&self, field: usize, rows: Option<&[u32]>) -> Vec<Span> {
        let between = |ends: &[u32]| Span::between(ends[field - 1] + 1, ends[field]);
        match (self.width.filter(|width| (1..*width).contains(&field)), rows) {
            (Some(width), None) => self.ends[..width * self.len()].chunks_exact(width).map(between).collect(),
            (Some(width), Some(rows)) => {
                rows.iter().map(|row| between(&self.ends[*row as usize * width..])).collect()
            }
            (None, None) if field == 0 => self
                .starts
                .iter()
                .zip(&self.firsts)
                .map(|(start, first)| Span::between(*start, self.ends[*first as usize]))
                .collect(),
            (None, None) => (0..self.len()).map(|row| self.span(row, field)).collect(),
            (None, Some(rows)) => rows.iter().map(|row| self.span(*row as usize, field)).collect(),
        }
    }

    /// Appends all of a record's fields.
    pub fn push_record(&self, row: usize, spans: &mut Vec<Span>) {
        let mut start = self.starts[row];
        let ends = &self.ends[self.firsts[row] as usize..self.firsts[row + 1] as usize];
        spans.extend(ends.iter().map(|end| Span::between(std::mem::replace(&mut start, end + 1), *end)));
    }

    fn find_lines(&mut self, text: &[u8], found: &Found) {
        self.firsts.clear();
        self.starts.clear();
        let ends = &self.ends[..found.ends];
        let ends_line = |end: u32| matches!(text[end as usize], b'\n' | b'\r');
        // Usually all lines are equally wide, and a look at every last field proves it.
        let width = found.ends / found.lines.max(1);
        let uniform = width * found.lines == found.ends
            && ends.chunks_exact(width.max(1)).fold(true, |all, line| all & ends_line(line[width - 1]));
        self.width = uniform.then_some(width);
        if uniform {
            self.firsts.extend((0..found.lines as u32 + 1).map(|line| line * width as u32));
        } else {
            self.firsts.resize(found.lines + 2, 0);
            let mut line = 0;
            for (at, end) in ends.iter().enumerate() {
                self.firsts[line + 1] = at as u32 + 1;
                line += usize::from(ends_line(*end));
            }
            self.firsts.pop();
        }
        let previous_ends = self.firsts[1..found.lines.max(1)].iter().map(|first| ends[*first as usize - 1]);
        self.starts.push(0);
        if found.carriage_return {
            self.starts.extend(
                previous_ends.map(|end| end + 1 + u32::from(text[end as usize..].starts_with(b"\r\n"))),
            );
        } else {
            self.starts.extend(previous_ends.map(|end| end + 1));
        }
    }

    fn build_plainly(&mut self, text: &[u8], delimiter: Option<u8>, terminator: &[u8]) {
        self.ends.clear();
        self.firsts.clear();
        self.starts.clear();
        self.firsts.push(0);
        let mut start = 0;
        for end in memchr::memmem::find_iter(text, terminator) {
            self.starts.push(start as u32);
            let delimiters =
                delimiter.into_iter().flat_map(|byte| memchr::memchr_iter(byte, &text[start..end]));
            self.ends.extend(delimiters.map(|at| (start + at) as u32));
            self.ends.push(end as u32);
            self.firsts.push(self.ends.len() as u32);
            start = end + terminator.len();
        }
        (self.width, self.is_ascii) = (None, text.is_ascii());
        self.line_ends = memchr::memchr_iter(b'\n', text).count();
    }
}

struct Scan<'a, Q> {
    records: &'a Records,
    delimiter: u8,
    quoting: &'a mut Q,
    ends: &'a mut Vec<u32>,
    found: Found,
}

#[derive(Default)]
struct Found {
    ends: usize,
    lines: usize,
    quoted_lines: usize,
    carriage_return: bool,
    non_ascii: bool,
}

impl<Q: Quoting> Kernel for Scan<'_, Q> {
    #[inline(always)]
    fn run(&mut self, instructions: impl Instructions) {
        let len = self.records.len;
        let blocks = self.records.buffer[..len.next_multiple_of(64)].as_chunks::<64>().0;
        let (mut count, mut lines, mut returns, mut non_ascii, mut after_return) = (0, 0, 0, 0, 0);
        let mut quoted_lines = 0;
        self.quoting.start(blocks.len());
        // A stretch of blocks at a time, so that the inner loop never has to grow the index.
        const STRETCH: usize = 64;
        for (stretch_number, stretch) in blocks.chunks(STRETCH).enumerate() {
            if self.ends.len() < count + 64 * (stretch.len() + 1) {
                self.ends.resize(count + 64 * (stretch.len() + 1), 0);
            }
            let ends = self.ends.as_mut_slice();
            for (number, block) in stretch.iter().enumerate() {
                let base = 64 * (STRETCH * stretch_number + number);
                let text = if base + 64 <= len { u64::MAX } else { (1 << (len - base)) - 1 };
                let masks = instructions.masks(block, self.delimiter);
                let second_half_of_crlf = masks.line_feed & (masks.carriage_return << 1 | after_return);
                let quoted = self.quoting.quoted(instructions, base / 64, block, masks);
                let breaks = (masks.line_feed | masks.carriage_return) & text & !second_half_of_crlf;
                let (kept, line_ends) = (text & !second_half_of_crlf & !quoted, breaks & !quoted);
                quoted_lines += (breaks & quoted).count_ones() as usize;
                let field_ends = masks.delimiter & kept | line_ends;
                if let Some(out) = ends[count..].first_chunk_mut() {
                    instructions.positions(field_ends, base as u32, out);
                }
                count += field_ends.count_ones() as usize;
                lines += line_ends.count_ones() as usize;
                after_return = masks.carriage_return >> 63;
                returns |= masks.carriage_return;
                non_ascii |= masks.non_ascii & text;
            }
        }
        self.found = Found {
            ends: count,
            lines,
            quoted_lines,
            carriage_return: returns != 0,
            non_ascii: non_ascii != 0,
        };
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::input::TextInput;
    use super::super::records::RecordReader;
    use super::*;
    use crate::files::Location;
    use crate::loader::Split;

    type Rows = Vec<Vec<Vec<u8>>>;

    fn split_plainly(text: &[u8], delimiter: u8) -> Rows {
        let (mut rows, mut rest) = (Vec::new(), text);
        while !rest.is_empty() {
            let end = rest.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(rest.len());
            rows.push(rest[..end].split(|byte| *byte == delimiter).map(<[u8]>::to_vec).collect());
            rest = &rest[rest.len().min(end + 1 + usize::from(rest[end..].starts_with(b"\r\n")))..];
        }
        rows
    }

    fn scan(mut reader: RecordReader, delimiter: u8, level: Level) -> Rows {
        let (mut rows, mut index, mut previous) = (Vec::new(), Index::default(), Records::default());
        while let Some(records) = reader.next(previous).unwrap() {
            index.build(&records, Some(delimiter), &Terminator::Line, level);
            assert_eq!(index.is_ascii, records.buffer[..records.len].is_ascii());
            let all: Vec<u32> = (0..index.len() as u32).collect();
            let columns: Vec<_> = (0..4).map(|field| index.spans(field, None)).collect();
            assert!((0..4).all(|field| columns[field] == index.spans(field, Some(&all))));
            for row in 0..index.len() {
                let mut spans = Vec::new();
                index.push_record(row, &mut spans);
                assert!(
                    columns
                        .iter()
                        .zip(spans.iter().chain(&[Span::default(); 4]))
                        .all(|(column, span)| column[row] == *span)
                );
                rows.push(spans.iter().map(|span| records.buffer[span.range()].to_vec()).collect());
            }
            previous = records;
        }
        rows
    }

    fn texts() -> impl Strategy<Value = Vec<u8>> {
        let pieces: Vec<&[u8]> =
            vec![b"a", b"longer text", b"\t", b"\t\t\t\t\t\t\t\t\t", b"\n", b"\r", b"\r\n", b"\xC3\xA9"];
        let ragged =
            prop::collection::vec(prop::sample::select(pieces), 0..200).prop_map(|pieces| pieces.concat());
        let uniform = "([a-z]{0,9}\t[a-z]{0,30}\t[0-9]{0,3}\r?\n){0,40}".prop_map(String::into_bytes);
        prop_oneof![ragged, uniform, prop::collection::vec(0..0xE0u8, 0..300)]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_instruction_set_agrees_with_a_plain_scanner(
            text in texts(),
            delimiter in prop::sample::select(b"\t\t\n\r\xC3".to_vec()),
            chunk_bytes in 1..700usize,
        ) {
            for level in Level::available() {
                let reader = RecordReader::new(Box::new(std::io::Cursor::new(text.clone())), Terminator::Line, chunk_bytes);
                prop_assert_eq!(scan(reader, delimiter, level), split_plainly(&text, delimiter), "{:?}", level);
            }
        }

        #[test]
        fn splits_hold_every_line_once(text in texts(), step in 7..200u64) {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, &text).unwrap();
            let file = Location::local(file.path()).file().unwrap().unwrap();
            let rows = (0..file.size).step_by(step as usize).flat_map(|start| {
                let split = Split { file: file.clone(), range: start..file.size.min(start + step) };
                scan(TextInput::new(Terminator::Line).records(&split).unwrap(), b'\t', Level::best())
            });
            prop_assert_eq!(rows.collect::<Rows>(), split_plainly(&text, b'\t'));
        }
    }
}
