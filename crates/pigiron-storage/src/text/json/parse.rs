//! Lines to the tape. A vector pass first marks every byte that can end a text or a run of digits, so that
//! finding either end is one count of zero bits, with no loop whose length the CPU would have to guess.

use super::keys::{Gap, KeyId, Keys, ROOT};
use super::strings::escape_length;
use super::tape::{ABSENT, Kind, Node, NodeId, Tape};
use crate::text::index::Span;
use crate::text::lines::Lines;
use crate::text::masks::{Instructions, Kernel};

/// A line nested deeper is taken for broken. Everything that walks the tape recurses.
const DEPTH_LIMIT: u8 = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Whole,
    /// An object, and then more text.
    Followed,
    /// The members before the fault are on the tape.
    Broken,
    NotAnObject,
}

#[derive(Default)]
pub struct Parser {
    /// Takes control characters in texts, and zeros before numbers, as elephant-bird does.
    is_lenient: bool,
    /// Only the first `count` are in use. It never shrinks, so that adding one is a plain store.
    nodes: Vec<Node>,
    count: usize,
    keys: Keys,
    /// A bit for each byte of the buffer.
    text_stops: Vec<u8>,
    non_digits: Vec<u8>,
}

impl Parser {
    pub fn lenient() -> Parser {
        Parser { is_lenient: true, ..Parser::default() }
    }

    /// Begins the tape of a new buffer.
    pub fn start(&mut self, lines: &Lines) {
        self.keys.forget_if_many();
        self.count = ABSENT as usize + 1;
        let blocks = lines.records.buffer[..lines.records.len.next_multiple_of(64)].as_chunks().0;
        lines.level.run(&mut Marking {
            blocks,
            text_stops: &mut self.text_stops,
            non_digits: &mut self.non_digits,
        });
    }

    pub fn tape<'a>(&'a self, lines: &'a Lines) -> Tape<'a> {
        Tape { text: &lines.records.buffer, nodes: &self.nodes, keys: &self.keys }
    }

    /// Adds a line's object, which is empty if it has none.
    #[inline]
    pub fn parse(&mut self, lines: &Lines, line: Span) -> (NodeId, Outcome) {
        let root = self.count;
        loop {
            if let Some(outcome) = self.try_parse(lines, line, root) {
                self.nodes[root] =
                    Node { key: ROOT, value: line, next: self.count as NodeId, kind: Kind::Object };
                return (root as NodeId, outcome);
            }
            self.nodes.resize(2 * self.nodes.len().max(root), Node::default());
        }
    }

    /// `None` if the tape has no room.
    #[inline(always)]
    fn try_parse(&mut self, lines: &Lines, line: Span, root: usize) -> Option<Outcome> {
        let Parser { is_lenient, nodes, count, keys, text_stops, non_digits } = self;
        let padded = lines.records.buffer.as_slice();
        let text = &padded[..line.range().end];
        let is_lenient = *is_lenient;
        let mut cursor = Line {
            text,
            padded,
            text_stops,
            non_digits,
            is_lenient,
            nodes,
            keys,
            whole: root + 1,
            is_full: false,
        };
        let outcome = match cursor.token(line.start as usize) {
            Some((at, b'{')) => match cursor.members(Place { at: at + 1, node: root + 1 }, ROOT, 0) {
                Some(end) if cursor.token(end.at).is_none() => Outcome::Whole,
                Some(_) => Outcome::Followed,
                None => Outcome::Broken,
            },
            _ => Outcome::NotAnObject,
        };
        *count = cursor.whole;
        (!cursor.is_full && root < nodes.len()).then_some(outcome)
    }
}

struct Marking<'a> {
    blocks: &'a [[u8; 64]],
    text_stops: &'a mut Vec<u8>,
    non_digits: &'a mut Vec<u8>,
}

impl Kernel for Marking<'_> {
    #[inline(always)]
    fn run(&mut self, instructions: impl Instructions) {
        // Set bits after the last block end every search.
        let [text_stops, non_digits] = [&mut *self.text_stops, &mut *self.non_digits].map(|marks| {
            marks.clear();
            marks.resize(8 * (self.blocks.len() + 2), u8::MAX);
            marks.as_chunks_mut::<8>().0
        });
        for ((block, text_stops), non_digits) in self.blocks.iter().zip(text_stops).zip(non_digits) {
            let stops = instructions.passing(block, |byte| (byte == b'"') | (byte == b'\\') | (byte < b' '));
            *text_stops = stops.to_le_bytes();
            *non_digits = instructions.passing(block, |byte| !byte.is_ascii_digit()).to_le_bytes();
        }
    }
}

/// The first marked byte at or after `at`.
#[inline(always)]
fn next_marked(marks: &[u8], mut at: usize) -> Option<usize> {
    loop {
        let word = u64::from_le_bytes(*marks.get(at / 8..at / 8 + 8)?.first_chunk()?) >> (at % 8);
        if word != 0 {
            return Some(at + word.trailing_zeros() as usize);
        }
        at += 56;
    }
}

/// In the text and on the tape.
#[derive(Clone, Copy)]
struct Place {
    at: usize,
    node: usize,
}

/// Each method starts at a place and gives the one after what it read, or `None` at a fault.
struct Line<'a> {
    /// The buffer up to the line's end.
    text: &'a [u8],
    padded: &'a [u8],
    text_stops: &'a [u8],
    non_digits: &'a [u8],
    is_lenient: bool,
    nodes: &'a mut [Node],
    keys: &'a mut Keys,
    /// In the end, the node after the last whole member of the line's own object.
    whole: usize,
    is_full: bool,
}

impl Line<'_> {
    /// The next byte that is not white space, with its position.
    #[inline(always)]
    fn token(&self, mut at: usize) -> Option<(usize, u8)> {
        loop {
            match *self.text.get(at)? {
                byte if byte > b' ' || !b" \t\r\n".contains(&byte) => return Some((at, byte)),
                _ => at += 1,
            }
        }
    }

    /// What follows the brace that opens the value of `owner`.
    #[inline(never)]
    fn members(&mut self, mut place: Place, owner: KeyId, depth: u8) -> Option<Place> {
        let mut gap = Gap::inside(owner);
        loop {
            self.whole = place.node;
            let (key, at) = match self.keys.expected(gap, self.padded.get(place.at..)?) {
                Some((key, length)) => (key, place.at + length),
                None => match self.token(place.at)? {
                    (last, b'}') => return Some(Place { at: last + 1, ..place }),
                    _ => self.unexpected_key(place.at, gap, depth)?,
                },
            };
            (place, gap) = (self.value(Place { at, ..place }, key, depth)?, Gap::after(key));
        }
    }

    #[inline(never)]
    fn unexpected_key(&mut self, at: usize, gap: Gap, depth: u8) -> Option<(KeyId, usize)> {
        let after =
            |at: usize, wanted: u8| self.token(at).filter(|(_, byte)| *byte == wanted).map(|(at, _)| at + 1);
        let start = after(if gap.is_inside() { at } else { after(at, b',')? }, b'"')?;
        let (end, _) = self.text_end(start)?;
        let (value, _) = self.token(after(end + 1, b':')?)?;
        Some((self.keys.learn(gap, &self.text[at..value], &self.text[start..end], depth), value))
    }

    #[inline(never)]
    fn elements(&mut self, mut place: Place, owner: KeyId, depth: u8) -> Option<Place> {
        if let (last, b']') = self.token(place.at)? {
            return Some(Place { at: last + 1, ..place });
        }
        loop {
            place = self.value(place, owner, depth)?;
            let (at, byte) = self.token(place.at)?;
            place.at = at + 1;
            if byte != b',' {
                return (byte == b']').then_some(place);
            }
        }
    }

    #[inline(always)]
    fn value(&mut self, Place { at, node }: Place, key: KeyId, depth: u8) -> Option<Place> {
        let (kind, value, end) = match self.token(at)? {
            (at, b'"') => {
                let (quote, is_escaped) = self.text_end(at + 1)?;
                (if is_escaped { Kind::EscapedText } else { Kind::Text }, at + 1..quote, quote + 1)
            }
            (at, b'0'..=b'9') => self.number(at).map(|(kind, end)| (kind, at..end, end))?,
            (at, b'-') => self.number(at + 1).map(|(kind, end)| (kind, at..end, end))?,
            (at, b'{') => return self.nested(Place { at, node }, key, Kind::Object, depth + 1),
            (at, b'[') => return self.nested(Place { at, node }, key, Kind::Array, depth + 1),
            (at, _) if self.text[at..].starts_with(b"null") => (Kind::Null, at..at, at + 4),
            (at, _) if self.text[at..].starts_with(b"true") => (Kind::Boolean, at..at + 4, at + 4),
            (at, _) if self.text[at..].starts_with(b"false") => (Kind::Boolean, at..at + 5, at + 5),
            _ => return None,
        };
        self.put(node, Node { key, value: Span::of(value), next: node as NodeId + 1, kind })?;
        Some(Place { at: end, node: node + 1 })
    }

    #[inline(always)]
    fn nested(&mut self, Place { at, node }: Place, key: KeyId, kind: Kind, depth: u8) -> Option<Place> {
        let inside = Place { at: at + 1, node: node + 1 };
        let end = match kind {
            _ if depth == DEPTH_LIMIT => None,
            Kind::Object => self.members(inside, key, depth),
            _ => self.elements(inside, key, depth),
        };
        self.whole = node;
        let end = end?;
        self.put(node, Node { key, value: Span::of(at..end.at), next: end.node as NodeId, kind })?;
        Some(end)
    }

    #[inline(always)]
    fn put(&mut self, at: usize, node: Node) -> Option<()> {
        let Some(slot) = self.nodes.get_mut(at) else {
            self.is_full = true;
            return None;
        };
        *slot = node;
        Some(())
    }

    /// Where the closing quote is, and whether an escape comes before it.
    #[inline(always)]
    fn text_end(&self, mut at: usize) -> Option<(usize, bool)> {
        let mut is_escaped = false;
        loop {
            at = next_marked(self.text_stops, at)?;
            match *self.text.get(at)? {
                b'"' => return Some((at, is_escaped)),
                b'\\' => (at, is_escaped) = (at + escape_length(&self.text[at..])?, true),
                _ if self.is_lenient => at += 1,
                _ => return None,
            }
        }
    }

    /// One or more.
    #[inline(always)]
    fn digits(&self, at: usize) -> Option<usize> {
        next_marked(self.non_digits, at).filter(|end| (at + 1..=self.text.len()).contains(end))
    }

    /// What follows the sign.
    #[inline(always)]
    fn number(&self, at: usize) -> Option<(Kind, usize)> {
        let mut end = self.digits(at)?;
        let whole_digits = end - at;
        if self.text[at] == b'0' && whole_digits > 1 && !self.is_lenient {
            return None;
        }
        if whole_digits <= 18 && !matches!(self.text.get(end), Some(b'.' | b'e' | b'E')) {
            return Some((if whole_digits <= 9 { Kind::Int } else { Kind::Long }, end));
        }
        if self.text.get(end) == Some(&b'.') {
            end = self.digits(end + 1)?;
        }
        if let Some(b'e' | b'E') = self.text.get(end) {
            end = self.digits(end + 1 + usize::from(matches!(self.text.get(end + 1), Some(b'+' | b'-'))))?;
        }
        Some((Kind::Decimal, end))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::Value;

    use super::*;
    use crate::text::masks::Level;
    use crate::text::records::RecordReader;
    use crate::text::terminator::Terminator;

    fn rebuilt(tape: Tape, id: NodeId) -> Value {
        let (mut text, mut members) = (Vec::new(), Vec::new());
        tape.write_value(id, &mut text);
        tape.push_entries(tape.children(id), &mut members);
        let entry = |member: NodeId| (tape.key(member).to_owned(), rebuilt(tape, member));
        match tape.node(id).kind {
            Kind::Null => Value::Null,
            Kind::Text | Kind::EscapedText => String::from_utf8(text).unwrap().into(),
            Kind::Object => Value::Object(members.into_iter().map(entry).collect()),
            Kind::Array => tape.children(id).map(|element| rebuilt(tape, element)).collect(),
            _ => serde_json::from_slice(&text).unwrap(),
        }
    }

    fn parsed(text: &str, level: Level) -> Vec<Option<Value>> {
        let input = Box::new(std::io::Cursor::new(text.to_owned()));
        let mut lines = Lines::new(String::new(), RecordReader::new(input, Terminator::Line, 1 << 20));
        let mut parser = Parser::default();
        lines.level = level;
        assert!(lines.next_decoded().unwrap());
        parser.start(&lines);
        let line = |row| {
            let (root, outcome) = parser.parse(&lines, lines.index.record(row));
            Some(rebuilt(parser.tape(&lines), root)).filter(|_| outcome == Outcome::Whole)
        };
        (0..lines.index.len()).map(line).collect()
    }

    fn lines() -> impl Strategy<Value = String> {
        let text = r#""([a-cé]|[d-z]{60}|\\["\\/bfnrt]|\\u00[0-9a-f]{2}|\\uD83D\\uDE00){0,3}""#;
        let scalar =
            prop_oneof![text, r"-?(0|[1-9][0-9]{0,22})(\.[0-9]{1,3})?([eE][-+]?[0-9])?|true|false|null"];
        let object = move |values: BoxedStrategy<String>| {
            let member = (text, " ?: ?", values).prop_map(|(key, colon, value)| key + &colon + &value);
            prop::collection::vec(member, 0..5).prop_map(|members| format!("{{{}}}", members.join(",")))
        };
        let value = scalar.prop_recursive(3, 20, 4, move |inner| {
            let array =
                prop::collection::vec(inner.clone(), 0..4).prop_map(|all| format!("[{} ]", all.join(", ")));
            prop_oneof![array, object(inner)]
        });
        let damage = (any::<prop::sample::Index>(), r#"[\t"\\{}\[\]:,0x-]?"#);
        (object(value.boxed()), prop::option::of(damage)).prop_map(|(line, damage)| {
            let mut characters: Vec<String> = line.chars().map(String::from).collect();
            // Half a surrogate pair is a fault only to the other parser.
            if let Some((at, replacement)) = damage.filter(|_| !line.contains("uD83D")) {
                *at.get_mut(&mut characters) = replacement;
            }
            characters.concat() + "\n"
        })
    }

    #[test]
    fn deep_nesting_is_a_fault_and_no_crash() {
        let nested = |depth| format!("{{\"a\":{}{}}}\n", "[".repeat(depth), "]".repeat(depth));
        let lines = parsed(&(nested(usize::from(DEPTH_LIMIT) - 1) + &nested(100_000)), Level::best());
        assert!(lines[0].is_some() && lines[1].is_none());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_instruction_set_agrees_with_another_parser(lines in prop::collection::vec(lines(), 1..6)) {
            let expected: Vec<_> =
                lines.iter().map(|line| serde_json::from_str(line).ok().filter(Value::is_object)).collect();
            for level in Level::available() {
                prop_assert_eq!(&parsed(&lines.concat(), level), &expected);
            }
        }
    }
}
