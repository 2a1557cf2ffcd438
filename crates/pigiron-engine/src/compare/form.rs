//! A row's canonical form: the same for rows that differ only in the order within bags and maps, and whether the row
//! is a line of text or has types.
//!
//! Under a tolerance the form leaves out fractional numbers, which are compared apart.

use pigiron_values::{Cell, print};
use ring::digest::{SHA256, digest};

/// Bytes that mark the structure. Within a value, each of them comes after an `ESCAPE`.
const NEXT: u8 = 1;
const CLOSE: u8 = 2;
const TUPLE: u8 = 3;
const BAG: u8 = 4;
const MAP: u8 = 5;
const NULL: u8 = 6;
const NUMBER: u8 = 7;
const ESCAPE: u8 = 8;

/// A key has the form's start, which puts the examples of both sides in one order, and a digest of all of it.
const START_BYTES: usize = 16;
const DIGEST_BYTES: usize = 16;

/// Text that nests deeper than this is compared as text.
const MOST_DEPTH: usize = 64;

#[derive(Clone, Copy)]
pub struct Likeness {
    /// Relative, and absolute for numbers below 1.
    pub tolerance: f64,
    /// Text cannot tell null from empty, nor a bag from a chararray that looks like one.
    pub has_text_side: bool,
}

#[derive(Default)]
struct Part {
    bytes: Vec<u8>,
    numbers: Vec<f64>,
}

pub struct Form {
    likeness: Likeness,
    row: Part,
    number_bytes: Vec<u8>,
    text: Vec<u8>,
}

impl Form {
    pub fn new(likeness: Likeness) -> Form {
        Form { likeness, row: Part::default(), number_bytes: Vec::new(), text: Vec::new() }
    }

    pub fn of_line(&mut self, line: &[u8], delimiter: u8) {
        self.start();
        for field in split(line, delimiter) {
            self.printed(field, 0);
            self.row.bytes.push(NEXT);
        }
    }

    pub fn of_json(&mut self, line: &[u8]) {
        self.start();
        self.json(line, 0);
    }

    pub fn of_fields<'a>(&mut self, fields: impl Iterator<Item = Cell<'a>>) {
        self.start();
        self.cells(fields);
    }

    pub fn of_tuple(&mut self, tuple: Cell) {
        match tuple {
            Cell::Tuple(fields) => self.of_fields(fields),
            other => self.of_fields([other].into_iter()),
        }
    }

    /// What to sort by, and the numbers. The key ends in those numbers, coarsened, so that like rows come together.
    pub fn finish(&mut self) -> (&[u8], &[u8]) {
        let digest = digest(&SHA256, &self.row.bytes);
        self.row.bytes.resize(START_BYTES, 0);
        self.row.bytes.extend(&digest.as_ref()[..DIGEST_BYTES]);
        self.number_bytes.clear();
        for number in &self.row.numbers {
            self.row.bytes.extend(coarse(*number, self.likeness.tolerance).to_be_bytes());
            self.number_bytes.extend(number.to_le_bytes());
        }
        for number in &self.row.numbers {
            // Bits that sort as the number does. In that order, no row takes the only partner of a later one.
            let bits = number.to_bits();
            self.row.bytes.extend((bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)).to_be_bytes());
        }
        (&self.row.bytes, &self.number_bytes)
    }

    fn start(&mut self) {
        self.row.bytes.clear();
        self.row.numbers.clear();
    }

    fn cells<'a>(&mut self, cells: impl Iterator<Item = Cell<'a>>) {
        for cell in cells {
            self.cell(cell);
            self.row.bytes.push(NEXT);
        }
    }

    fn cell(&mut self, cell: Cell) {
        match cell {
            Cell::Null if self.likeness.has_text_side => {}
            Cell::Null => self.row.bytes.push(NULL),
            Cell::Tuple(members) => self.nested(TUPLE, members, Form::cell),
            Cell::Bag(tuples) => self.nested(BAG, tuples, Form::cell),
            Cell::Map(entries) => self.nested(MAP, entries, Form::cell),
            simple => {
                let mut text = std::mem::take(&mut self.text);
                text.clear();
                print::cell(simple, &mut text);
                match self.likeness.has_text_side {
                    true => self.printed(&text, 0),
                    false => self.simple(&text),
                }
                self.text = text;
            }
        }
    }

    /// A value as PigStorage prints it.
    fn printed(&mut self, text: &[u8], depth: usize) {
        let inside = |brackets: &[u8; 2]| {
            let inside = text.strip_prefix(&brackets[..1])?.strip_suffix(&brackets[1..])?;
            (depth < MOST_DEPTH && closing(text) == Some(text.len() - 1)).then_some(inside)
        };
        let items = |inside| split(inside, b',').filter(move |_| !<[u8]>::is_empty(inside));
        let member = |form: &mut Form, text| form.printed(text, depth + 1);
        if let Some(members) = inside(b"()") {
            self.nested(TUPLE, split(members, b','), member);
        } else if let Some(tuples) = inside(b"{}").filter(|all| items(all).all(|it| it.starts_with(b"("))) {
            self.nested(BAG, items(tuples), member);
        } else if let Some(entries) = inside(b"[]").filter(|all| items(all).all(|it| it.contains(&b'#'))) {
            self.nested(MAP, items(entries), |form, entry| {
                form.nested(TUPLE, entry.splitn(2, |byte| *byte == b'#'), member)
            });
        } else {
            self.simple(text);
        }
    }

    /// Values stay as they are written, so that no difference is lost in reading them. An array is a bag.
    fn json(&mut self, text: &[u8], depth: usize) {
        let text = text.trim_ascii();
        let member = |form: &mut Form, text| form.json(text, depth + 1);
        match text {
            _ if depth >= MOST_DEPTH => self.simple(text),
            [b'[', items @ .., b']'] => self.nested(BAG, split_json(items, b','), member),
            [b'{', entries @ .., b'}'] => self.nested(MAP, split_json(entries, b','), |form, entry| {
                form.nested(TUPLE, split_json(entry, b':'), member)
            }),
            _ => self.simple(text),
        }
    }

    fn nested<T>(&mut self, kind: u8, items: impl Iterator<Item = T>, write: impl Fn(&mut Form, T)) {
        let mut outer = std::mem::take(&mut self.row);
        let part = |item| {
            write(self, item);
            std::mem::take(&mut self.row)
        };
        let mut parts: Vec<Part> = items.map(part).collect();
        if kind != TUPLE {
            let tolerance = self.likeness.tolerance;
            let coarsened =
                |part: &Part| part.numbers.iter().map(|it| coarse(*it, tolerance)).collect::<Vec<_>>();
            parts.sort_by(|a, b| {
                a.bytes
                    .cmp(&b.bytes)
                    .then_with(|| coarsened(a).cmp(&coarsened(b)))
                    .then_with(|| a.numbers.partial_cmp(&b.numbers).unwrap_or(std::cmp::Ordering::Equal))
            });
        }
        outer.bytes.push(kind);
        for part in parts {
            outer.bytes.extend(part.bytes.into_iter().chain([NEXT]));
            outer.numbers.extend(part.numbers);
        }
        outer.bytes.push(CLOSE);
        self.row = outer;
    }

    fn simple(&mut self, text: &[u8]) {
        let may_be_fraction = self.likeness.tolerance > 0.0 && text.contains(&b'.');
        let number = may_be_fraction.then(|| str::from_utf8(text).ok()?.parse::<f64>().ok()).flatten();
        match number.filter(|number| number.is_finite()) {
            Some(number) => {
                self.row.bytes.push(NUMBER);
                self.row.numbers.push(number);
            }
            None if text.iter().all(|byte| *byte > ESCAPE) => self.row.bytes.extend_from_slice(text),
            None => text.iter().for_each(|byte| match *byte > ESCAPE {
                true => self.row.bytes.push(*byte),
                false => self.row.bytes.extend([ESCAPE, b'0' + byte]),
            }),
        }
    }
}

/// The part of a key that stands for the form.
pub fn without_numbers(key: &[u8]) -> &[u8] {
    &key[..START_BYTES + DIGEST_BYTES]
}

/// In the order of the numbers, and nearly always equal for two that are within the tolerance.
fn coarse(number: f64, tolerance: f64) -> u64 {
    // The inverse sinh is linear near 0 and logarithmic beyond 1, as the tolerance is.
    ((number.asinh() / (16.0 * tolerance)).round() as i64 as u64) ^ (1 << 63)
}

/// Where the bracket that starts `text` closes.
fn closing(text: &[u8]) -> Option<usize> {
    let mut depth = 0usize;
    text.first().filter(|first| b"({[".contains(first))?;
    text.iter().position(|byte| {
        depth =
            (depth + usize::from(b"({[".contains(byte))).saturating_sub(usize::from(b")}]".contains(byte)));
        depth == 0
    })
}

/// Cuts at each delimiter outside strings and brackets.
fn split_json(text: &[u8], delimiter: u8) -> impl Iterator<Item = &[u8]> {
    let (mut depth, mut is_in_string, mut is_escaped) = (0isize, false, false);
    text.split(move |byte| {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_in_string = !is_in_string,
            b'[' | b'{' if !is_in_string => depth += 1,
            b']' | b'}' if !is_in_string => depth -= 1,
            _ => {}
        }
        *byte == delimiter && depth == 0 && !is_in_string
    })
}

/// Cuts at each delimiter, except within the brackets that a piece, or a map's value, starts with.
fn split(text: &[u8], delimiter: u8) -> impl Iterator<Item = &[u8]> + Clone {
    let (mut rest, mut is_balanced) = (Some(text), delimiter == b',');
    std::iter::from_fn(move || {
        let text = rest?;
        let next = |from: usize| text[from..].iter().position(|byte| *byte == delimiter).map(|at| from + at);
        let plain_end = next(0).unwrap_or(text.len());
        let opens = |at: &usize| b"({[".contains(&text[*at]) && (*at == 0 || text[at - 1] == b'#');
        let nested_end = (0..plain_end).filter(|_| is_balanced).find(opens).and_then(|start| {
            let end = closing(&text[start..]).map(|length| start + length);
            // Looking again for each piece would take quadratic time.
            is_balanced = end.is_some();
            end
        });
        let end = next(nested_end.unwrap_or(0));
        rest = end.map(|end| &text[end + 1..]);
        Some(&text[..end.unwrap_or(text.len())])
    })
}
