//! Which bytes are quoted, 64 at a time. Wherever a quote stands, it opens or closes, so a byte is quoted
//! if an odd number come before it. Most fields then need no more than their outer quotes cut off, which
//! the marks tell without a look at the text.
//!
//! ```text
//! text     "a,b",c,"d""e"␊
//! quoted   ####    ## ##
//! marks    ^   ^   ^ ^^ ^
//! ```

use pigiron_values::vectorized;

use crate::text::index::{Quoting, Span};
use crate::text::masks::{Instructions, Masks};

/// How many marks one load surely gives, wherever it starts.
const MARKS_AT_ONCE: u32 = 56;

#[derive(Default)]
pub struct Quotes {
    is_multiline: bool,
    /// A bit for each byte of the buffer, set for those that a value does not keep as they are.
    marks: Vec<[u8; 8]>,
    /// All ones if the block before ended within quotes.
    carried: u64,
    /// A line has ended within quotes, and closed them.
    pub has_unclosed: bool,
}

impl Quotes {
    pub fn new(is_multiline: bool) -> Quotes {
        Quotes { is_multiline, ..Quotes::default() }
    }

    /// Strips each field, and says whether that leaves the values of all.
    pub fn strip_all(&self, fields: &mut [Span]) -> bool {
        vectorized(
            #[inline(always)]
            move || {
                let mut are_values = true;
                for field in fields {
                    let (inner, is_value) = self.stripped(*field);
                    (*field, are_values) = (inner, are_values & is_value);
                }
                are_values
            },
        )
    }

    /// A field without its outer quotes, and whether that is its value. If not, it needs [`unquote`].
    #[inline(always)]
    pub fn stripped(&self, field: Span) -> (Span, bool) {
        let marks = self.marks_from(field.start);
        let quote = marks as u32 & u32::from(field.len > 1);
        let inner = Span { start: field.start + quote, len: field.len - 2 * quote };
        // The first mark after an opening quote must be the closing one, and any other lie beyond the field.
        let first = match field.len < MARKS_AT_ONCE {
            true => (marks >> quote).trailing_zeros(),
            false => self.unmarked_run(inner),
        };
        (inner, (first == inner.len) | ((first > inner.len) & (quote == 0)))
    }

    /// How many bytes from a span's start have no mark. It counts little further than the span goes.
    #[inline(never)]
    fn unmarked_run(&self, span: Span) -> u32 {
        let mut length = 0;
        loop {
            let step = self.marks_from(span.start + length).trailing_zeros().min(MARKS_AT_ONCE);
            length += step;
            if step < MARKS_AT_ONCE || length > span.len {
                return length;
            }
        }
    }

    #[inline(always)]
    fn marks_from(&self, at: u32) -> u64 {
        let word =
            self.marks.as_flattened().get(at as usize / 8..at as usize / 8 + 8).and_then(<[u8]>::first_chunk);
        word.map_or(0, |word| u64::from_le_bytes(*word)) >> (at % 8)
    }
}

impl Quoting for Quotes {
    fn start(&mut self, blocks: usize) {
        self.marks.resize(blocks + 1, [0; 8]);
        (self.carried, self.has_unclosed) = (0, false);
    }

    #[inline(always)]
    fn quoted(
        &mut self,
        instructions: impl Instructions,
        number: usize,
        block: &[u8; 64],
        masks: Masks,
    ) -> u64 {
        let (quotes, breaks) =
            (instructions.masks(block, b'"').delimiter, masks.line_feed | masks.carriage_return);
        let mut quoted = instructions.odd_so_far(quotes) ^ self.carried;
        while !self.is_multiline && breaks & quoted != 0 {
            quoted ^= u64::MAX << (breaks & quoted).trailing_zeros();
            self.has_unclosed = true;
        }
        self.marks[number] = (quotes | masks.carriage_return & quoted).to_le_bytes();
        self.carried = (quoted >> 63).wrapping_neg();
        quoted
    }
}

/// Any field's value. `pairs_anywhere` makes `""` one quote outside quotes too, as CSVExcelStorage has it.
pub fn unquote(mut field: &[u8], pairs_anywhere: bool, out: &mut Vec<u8>) {
    let (start, mut was_opened, mut is_open) = (out.len(), false, false);
    while let Some(at) = field.iter().position(|byte| matches!(byte, b'"' | b'\r')) {
        out.extend_from_slice(&field[..at]);
        let (value, length) = match field[at..] {
            [b'\r', b'\n', ..] => (Some(b'\n'), 2),
            [b'\r', ..] => (Some(b'\n'), 1),
            [_, b'"', ..] if was_opened || (pairs_anywhere && out.len() > start) => (Some(b'"'), 2),
            _ => {
                is_open = !is_open;
                ((std::mem::replace(&mut was_opened, true) && is_open).then_some(b'"'), 1)
            }
        };
        out.extend(value);
        field = &field[at + length..];
    }
    out.extend_from_slice(field);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::text::index::Index;
    use crate::text::masks::Level;
    use crate::text::records::{RecordReader, Records};
    use crate::text::terminator::Terminator;

    type Rows = Vec<Vec<String>>;

    fn value(field: &[u8]) -> String {
        let mut value = Vec::new();
        unquote(field, true, &mut value);
        String::from_utf8(value).unwrap()
    }

    fn split_plainly(text: &[u8], is_multiline: bool) -> Rows {
        let (mut rows, mut row, mut start, mut is_quoted) = (Vec::new(), Vec::new(), 0, false);
        for (at, byte) in text.iter().enumerate() {
            let is_break = b"\r\n".contains(byte);
            is_quoted = (is_quoted ^ (*byte == b'"')) && (is_multiline || !is_break);
            if !is_quoted && (is_break || *byte == b',') {
                if !text[..=at].ends_with(b"\r\n") {
                    row.push(value(&text[start..at]));
                    rows.extend(is_break.then(|| std::mem::take(&mut row)));
                }
                start = at + 1;
            }
        }
        rows
    }

    fn scan(text: &[u8], is_multiline: bool, chunk_bytes: usize, level: Level) -> Rows {
        let terminator = if is_multiline { Terminator::UnquotedLine } else { Terminator::Line };
        let mut reader =
            RecordReader::new(Box::new(std::io::Cursor::new(text.to_vec())), terminator, chunk_bytes);
        let (mut rows, mut index, mut quotes) = (Vec::new(), Index::default(), Quotes::new(is_multiline));
        let mut previous = Records::default();
        while let Some(records) = reader.next(previous).unwrap() {
            index.scan(&records, b',', &mut quotes, level);
            let field = |span: Span| match quotes.stripped(span) {
                (inner, true) => String::from_utf8(records.buffer[inner.range()].into()).unwrap(),
                _ => value(&records.buffer[span.range()]),
            };
            let row = |row| (0..index.width(row)).map(|at| field(index.span(row, at))).collect();
            rows.extend((0..index.len()).map(row));
            previous = records;
        }
        rows
    }

    #[test]
    fn stray_quotes_are_read_as_pig_reads_them() {
        let fields = [r#""a""b""#, r#""""""#, r#"a""b"#, r#""a"b"c""#, r#"a"b"#, "\"a\r\nb\rc\""];
        assert_eq!(
            fields.map(|field| value(field.as_bytes())),
            ["a\"b", "\"", "a\"b", "ab\"c", "ab", "a\nb\nc"]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_instruction_set_agrees_with_a_plain_scanner(
            mut text in "([\",\r\n]|a|[b-z]{0,70}|,\"[b-z]{50,120}\",|,\"[a,\n]{0,9}\",|\r\n){0,80}",
            is_multiline: bool,
            chunk_bytes in 1..700usize,
        ) {
            text += if text.matches('"').count() % 2 == 1 { "\"\n" } else { "\n" };
            for level in Level::available() {
                let rows = scan(text.as_bytes(), is_multiline, chunk_bytes, level);
                prop_assert_eq!(rows, split_plainly(text.as_bytes(), is_multiline), "{:?}", level);
            }
        }
    }
}
