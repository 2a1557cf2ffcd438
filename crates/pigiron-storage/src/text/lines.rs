//! The buffer of records that a reader is at, with its index: what every text format starts from.

use std::sync::{Arc, OnceLock};

use arrow::buffer::OffsetBuffer;
use memchr::memchr_iter;

use super::columns::Text;
use super::index::{Index, Quoting, Span};
use super::masks::Level;
use super::records::{RecordReader, Records};
use crate::error::{AtPath, Result};
use crate::loader::Flaw;

/// More of a line than a summary shows.
const EXAMPLE_BYTES: usize = 400;

const EMPTY: &str = "left blank, which Pig reads as rows; FILTER those out";

pub struct Lines {
    /// What errors call the input.
    name: String,
    reader: RecordReader,
    pub records: Records,
    pub index: Index,
    pub level: Level,
    pub flaws: Vec<Flaw>,
    is_utf8: OnceLock<bool>,
    /// Bytes that were not UTF-8 have been replaced.
    pub is_mended: bool,
}

impl Lines {
    pub fn new(name: String, reader: RecordReader) -> Lines {
        let (records, index, flaws, is_utf8) = Default::default();
        Lines { name, reader, records, index, level: Level::best(), flaws, is_utf8, is_mended: false }
    }

    /// Moves to the next buffer, if there is one. Without a `delimiter` each record is one field.
    pub fn next(&mut self, delimiter: Option<u8>) -> Result<bool> {
        let has_more = self.read()?;
        if has_more {
            self.index.build(&self.records, delimiter, &self.reader.terminator, self.level);
        }
        Ok(has_more)
    }

    pub fn next_quoted(&mut self, delimiter: u8, quoting: &mut impl Quoting) -> Result<bool> {
        let has_more = self.read()?;
        if has_more {
            self.index.scan(&self.records, delimiter, quoting, self.level);
        }
        Ok(has_more)
    }

    /// Whole lines, for a format that works on characters: what is not UTF-8 becomes U+FFFD.
    pub fn next_decoded(&mut self) -> Result<bool> {
        let has_more = self.next(None)?;
        if has_more && self.mend() {
            self.index.build(&self.records, None, &self.reader.terminator, self.level);
        }
        Ok(has_more)
    }

    /// Moves on without an index.
    pub fn read(&mut self) -> Result<bool> {
        let records = self.reader.next(std::mem::take(&mut self.records)).cannot("read", &self.name)?;
        self.records = records.unwrap_or_default();
        self.flaws.clear();
        self.is_utf8.take();
        Ok(self.records.len > 0)
    }

    /// Makes the buffer UTF-8, and says whether that changed it.
    pub fn mend(&mut self) -> bool {
        self.is_mended = !self.is_utf8();
        if self.is_mended {
            self.records = Records::of(String::from_utf8_lossy(self.bytes()).into_owned().into_bytes());
            self.is_utf8 = true.into();
        }
        self.is_mended
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.records.buffer[..self.records.len]
    }

    #[inline]
    pub fn get(&self, span: Span) -> &[u8] {
        &self.records.buffer[span.range()]
    }

    /// Empty unless the buffer is UTF-8, as a decoded one is.
    pub fn as_str(&self) -> &str {
        simdutf8::basic::from_utf8(self.bytes()).unwrap_or_default()
    }

    pub fn shown(&self, span: Span) -> String {
        String::from_utf8_lossy(self.get(Span { len: span.len.min(EXAMPLE_BYTES as u32), ..span }))
            .into_owned()
    }

    pub fn is_utf8(&self) -> bool {
        self.index.is_ascii || *self.is_utf8.get_or_init(|| simdutf8::basic::from_utf8(self.bytes()).is_ok())
    }

    /// For converting the spans between delimiters, or between characters. Empty ones are not null.
    pub fn text(&self, delimiter: Option<u8>) -> Text<'_> {
        // A delimiter above 127 could cut a character of a valid buffer in two.
        let whole = Some(self).filter(|_| delimiter.is_none_or(|byte| byte.is_ascii()));
        Text { buffer: &self.records.buffer, whole, empty_is_null: false, level: self.level }
    }

    /// The fields of these rows, and where each row's start among them. `ended` sees them after each row.
    pub fn all_fields(
        &self,
        rows: Option<&[u32]>,
        ended: impl Fn(usize, &mut Vec<Span>),
    ) -> (Vec<Span>, OffsetBuffer<i32>) {
        let count = rows.map_or(self.index.len(), <[u32]>::len);
        let (mut spans, mut offsets) =
            (Vec::with_capacity(count * self.index.common_width().unwrap_or(1)), vec![0]);
        for row in (0..count).map(|at| rows.map_or(at, |rows| rows[at] as usize)) {
            self.index.push_record(row, &mut spans);
            ended(row, &mut spans);
            offsets.push(spans.len() as i32);
        }
        (spans, OffsetBuffer::new(offsets.into()))
    }

    /// How many lines end before a place in the buffer, or in all of it.
    pub fn ended_before(&self, place: Option<Span>) -> usize {
        let text = &self.bytes()[..place.map_or(self.records.len, |span| span.start as usize)];
        let lone_returns = memchr_iter(b'\r', text).filter(|at| text.get(at + 1) != Some(&b'\n'));
        memchr_iter(b'\n', text).count() + lone_returns.count()
    }

    /// See [`Chunk::lines_before`](crate::Chunk::lines_before), where rows are the index's records.
    pub fn before_row(&self, row: usize) -> usize {
        match row < self.index.len() {
            true => self.ended_before(Some(self.index.record(row))),
            false => self.index.line_ends,
        }
    }

    /// For delimited text of which more than the first field is wanted.
    pub fn note_empty_lines(&mut self) {
        let rows =
            if self.index.common_width().is_some_and(|width| width > 1) { 0 } else { self.index.len() };
        for row in 0..rows {
            if self.index.record(row).len == 0 {
                self.note_flaw(EMPTY, self.index.record(row));
            }
        }
    }

    #[cold]
    pub fn note_flaw(&mut self, what: &str, line: Span) {
        match self.flaws.iter_mut().find(|flaw| *flaw.what == *what) {
            Some(flaw) => flaw.count += 1,
            None => {
                let (text, lines_before) = (self.shown(line), self.ended_before(Some(line)));
                self.flaws.push(Flaw { what: Arc::from(what), count: 1, text, lines_before });
            }
        }
    }
}
