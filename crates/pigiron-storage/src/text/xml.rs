//! Piggybank's XMLLoader: each outermost element of one name is a row, without its line breaks. Like Pig, it
//! looks for that name's tags and parses nothing else, so an element in a comment counts.

use std::ops::Range;

use memchr::memmem::FindIter;
use memchr::{memchr, memchr2, memchr2_iter, memmem, memrchr};
use pigiron_types::{Content, Shape};

use super::index::Span;
use super::input::{TextFormat, TextInput};
use super::table::Table;
use super::terminator::Terminator;
use crate::error::{Result, invalid};
use crate::files::Input;
use crate::loader::{Chunk, ChunkReader, SchemaParser, Split, WantedField};

const UNCLOSED: &str = "with an element that is never closed, from which on the file gave no row";

#[derive(Debug)]
pub struct XmlLoader {
    name: String,
    input: TextInput,
}

impl XmlLoader {
    pub fn new(arguments: &[String]) -> Result<XmlLoader> {
        let starts_name = |character: char| character.is_alphabetic() || character == '_';
        let is_name = |name: &str| {
            name.starts_with(starts_name) && name.chars().all(|c| c.is_alphanumeric() || "_-.:".contains(c))
        };
        match arguments {
            [name] if is_name(name) => {
                Ok(XmlLoader { name: name.clone(), input: TextInput::new(Terminator::Element(name.clone())) })
            }
            _ => invalid(format!(
                "XMLLoader takes the name of one element, such as 'book', not '{}'",
                arguments.join("', '")
            )),
        }
    }
}

impl TextFormat for XmlLoader {
    fn input(&self) -> &TextInput {
        &self.input
    }

    fn shape(&self, _: Input, _: SchemaParser) -> Result<Shape> {
        Ok(Shape::Ragged(Content::Raw))
    }

    fn open(&self, split: &Split, _: &Shape, _: &[WantedField]) -> Result<Box<dyn ChunkReader>> {
        let table = Table { rewrite: Some(join_lines), ..Table::new(self.input.lines(split)?, 1) };
        Ok(Box::new(XmlReader { name: self.name.clone(), table }))
    }
}

struct XmlReader {
    name: String,
    table: Table,
}

impl ChunkReader for XmlReader {
    fn next_chunk(&mut self) -> Result<Option<&dyn Chunk>> {
        let Table { lines, rows, fields, .. } = &mut self.table;
        if !lines.read()? {
            return Ok(None);
        }
        lines.mend();
        let mut elements = Elements::new(lines.bytes(), &self.name);
        *rows = elements.by_ref().map(Span::of).collect();
        *fields = rows.iter().copied().map(Some).collect();
        if let Some(start) = elements.unclosed {
            let length = memchr2(b'\n', b'\r', &lines.bytes()[start..]).unwrap_or(lines.records.len - start);
            lines.note_flaw(UNCLOSED, Span::of(start..start + length));
        }
        Ok(Some(&self.table))
    }
}

/// Within the start tag, which Pig cannot read over several lines, a break becomes a space.
fn join_lines(element: &[u8], out: &mut Vec<u8>) {
    let (tag_end, mut start) = (memchr(b'>', element).unwrap_or(0), 0);
    for at in memchr2_iter(b'\n', b'\r', element) {
        out.extend_from_slice(&element[start..at]);
        out.extend((at < tag_end && !element[at + 1].is_ascii_whitespace()).then_some(b' '));
        start = at + 1;
    }
    out.extend_from_slice(&element[start..]);
}

/// The outermost elements of one name in a text that starts outside any.
pub struct Elements<'a> {
    text: &'a [u8],
    names: FindIter<'a, 'a>,
    name_length: usize,
    /// The end of the last tag.
    position: usize,
    /// At the end: the start of an element that the text does not close.
    unclosed: Option<usize>,
}

impl<'a> Elements<'a> {
    pub fn new(text: &'a [u8], name: &'a str) -> Elements<'a> {
        let names = memmem::find_iter(text, name.as_bytes());
        Elements { text, names, name_length: name.len(), position: 0, unclosed: None }
    }

    /// The last place after the start that lies within no element, and within no tag that may be one's.
    pub fn last_cut(mut self) -> Option<usize> {
        self.by_ref().for_each(drop);
        let rest = &self.text[self.position..];
        let last_tag = memrchr(b'<', rest).filter(|at| memchr(b'>', &rest[*at..]).is_none());
        // Not within a character or a CRLF.
        let last_word = || rest.iter().rposition(|byte| byte.is_ascii() && *byte != b'\n');
        let cut = self.unclosed.unwrap_or_else(|| self.position + last_tag.or_else(last_word).unwrap_or(0));
        (cut > 0).then_some(cut)
    }

    /// Where the tag starts whose name is at `at`, and whether it is an end tag.
    fn tag_before(&self, at: usize) -> Option<(usize, bool)> {
        let next = self.text.get(at + self.name_length)?;
        if !(next.is_ascii_whitespace() || b"/>".contains(next)) {
            return None;
        }
        match self.text.get(self.position..at)?.trim_ascii_end() {
            [before @ .., b'<'] => Some((self.position + before.len(), false)),
            [before @ .., b'<', b'/'] => Some((self.position + before.len(), true)),
            _ => None,
        }
    }
}

impl Iterator for Elements<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        let mut depth = 0usize;
        loop {
            let at = self.names.next()?;
            let Some((start, is_end)) = self.tag_before(at) else { continue };
            if is_end && depth == 0 {
                continue;
            }
            let element_start = *self.unclosed.get_or_insert(start);
            self.position = at + memchr(b'>', &self.text[at..])? + 1;
            match is_end {
                true => depth -= 1,
                false => depth += usize::from(self.text[self.position - 2] != b'/'),
            }
            if depth == 0 {
                self.unclosed = None;
                return Some(element_start..self.position);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::records::{RecordReader, Records};
    use super::*;

    fn elements(text: &[u8]) -> Vec<String> {
        Elements::new(text, "it").map(|range| String::from_utf8(text[range].to_vec()).unwrap()).collect()
    }

    #[test]
    fn only_whole_names_count_and_inner_elements_stay_inside() {
        let text = "</it><item/><it\na='/'>1<it/><it>2</it></ it >it< it /><it>open";
        assert_eq!(elements(text.as_bytes()), ["<it\na='/'>1<it/><it>2</it></ it >", "< it />"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn cuts_lose_no_element(text in "(<it>|</it>|</it>|<it a/>|< it|<item>|it|[<>/ é\n]){0,60}", size in 1..40usize) {
            let input = Box::new(std::io::Cursor::new(text.clone()));
            let mut reader = RecordReader::new(input, Terminator::Element("it".into()), size);
            let mut found = Vec::new();
            while let Some(records) = reader.next(Records::default()).unwrap() {
                prop_assert!(str::from_utf8(&records.buffer[..records.len]).is_ok());
                found.extend(elements(&records.buffer[..records.len]));
            }
            prop_assert_eq!(found, elements(text.as_bytes()));
        }
    }
}
