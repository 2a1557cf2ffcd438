//! Which bytes are quoted, 64 at a time. Wherever a quote stands, it opens or closes, so a byte is quoted
//! if an odd number come before it. Most fields then need no more than their outer quotes cut off; the scan
//! marks the others.
//!
//! ```text
//! text     "a,b",c,"d""e"␊
//! quoted   ####    ## ##
//! marked                 ^    the end of a field that needs `unquote`
//! ```

use crate::text::index::{Quoting, Span};
use crate::text::masks::{Instructions, Masks};

#[derive(Default)]
pub struct Quotes {
    is_multiline: bool,
    /// A bit for each byte of the buffer.
    marked: Vec<u64>,
    /// A line has ended within quotes, and closed them.
    pub has_unclosed: bool,
    previous: Previous,
}

/// What the last byte of the block before was.
#[derive(Clone, Copy, Default)]
struct Previous {
    is_quoted: bool,
    is_in_field: bool,
    is_closing: bool,
    is_in_marked_field: bool,
}

impl Quotes {
    pub fn new(is_multiline: bool) -> Quotes {
        Quotes { is_multiline, ..Quotes::default() }
    }

    /// Before each buffer.
    pub fn reset(&mut self) {
        self.marked.clear();
        (self.has_unclosed, self.previous) = Default::default();
    }

    #[inline(always)]
    pub fn is_marked(&self, field: Span) -> bool {
        let end = field.range().end;
        self.marked[end / 64] >> (end % 64) & 1 == 1
    }
}

impl Quoting for Quotes {
    #[inline(always)]
    fn quoted(&mut self, instructions: impl Instructions, block: &[u8; 64], masks: Masks) -> u64 {
        let previous = self.previous;
        let (quotes, breaks) =
            (instructions.masks(block, b'"').delimiter, masks.line_feed | masks.carriage_return);
        let mut quoted = [1, 2, 4, 8, 16, 32].iter().fold(quotes, |odd, step| odd ^ odd << step);
        quoted ^= u64::from(previous.is_quoted).wrapping_neg();
        let mut unclosed = 0;
        while !self.is_multiline && breaks & quoted != 0 {
            let at = (breaks & quoted).trailing_zeros();
            (quoted, unclosed, self.has_unclosed) = (quoted ^ u64::MAX << at, unclosed | 1 << at, true);
        }
        let in_field = !(masks.delimiter | breaks) | quoted;
        let (opening, closing) = (quotes & quoted, quotes & !quoted);
        let late_opening = opening & (in_field << 1 | u64::from(previous.is_in_field));
        let early_closing = in_field & (closing << 1 | u64::from(previous.is_closing));
        // Adding a bit to a field's run of ones carries it to the field's end.
        let oddities = late_opening | early_closing | masks.carriage_return & quoted;
        let (carried, is_in_marked_field) = in_field.carrying_add(oddities, previous.is_in_marked_field);
        self.marked.push(carried & !in_field | unclosed);
        let last = |mask: u64| mask >> 63 == 1;
        self.previous = Previous {
            is_quoted: last(quoted),
            is_in_field: last(in_field),
            is_closing: last(closing),
            is_in_marked_field,
        };
        quoted
    }
}

/// A field that is not marked, without its quotes.
#[inline(always)]
pub fn stripped(text: &[u8], field: Span) -> Span {
    let quote = u32::from((text[field.start as usize] == b'"') & (field.len > 1));
    Span { start: field.start + quote, len: field.len - 2 * quote }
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
            quotes.reset();
            index.scan(&records, b',', &mut quotes, level);
            let field = |span: Span| match quotes.is_marked(span) {
                true => value(&records.buffer[span.range()]),
                false => {
                    String::from_utf8(records.buffer[stripped(&records.buffer, span).range()].into()).unwrap()
                }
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
            mut text in "([\",\r\n]|a|[b-z]{0,70}|,\"[a,\n]{0,9}\",|\r\n){0,80}",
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
