//! Java's regex syntax, rewritten in that of Rust's engines.
//!
//! Flags are applied here and never passed on, since their meanings differ: `(?i)ab` becomes
//! `[aA][bB]`. Every literal that is not a letter or digit is written as its code.

use std::fmt::Write;

use super::classes;

/// How deep groups and classes may nest.
const MAX_DEPTH: usize = 50;
const LINE_END: &str = r"\n\r\x{85}\x{2028}\x{2029}";

type Outcome<T = ()> = Result<T, String>;

/// What the result may assume about the text. Anchors that heed a final line end need lookaround.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LineEnds {
    NotAtEnd,
    Anywhere,
}

#[derive(Default)]
pub(super) struct Translated {
    pub pattern: String,
    /// One per capturing group.
    pub names: Vec<Option<String>>,
    pub backtracks: bool,
    pub sees_line_ends: bool,
}

pub(super) fn translate(pattern: &str, whole: bool, line_ends: LineEnds) -> Outcome<Translated> {
    let characters = without_quoting(pattern);
    let mut translator =
        Translator { rest: &characters, flags: Flags::default(), line_ends, out: Translated::default() };
    translator.alternatives(0)?;
    if !translator.rest.is_empty() {
        return Err("a ')' has no '('".to_owned());
    }
    if whole {
        translator.out.pattern = format!(r"\A(?:{})\z", translator.out.pattern);
    }
    Ok(translator.out)
}

/// Turns each `\Q...\E` into escaped characters.
fn without_quoting(pattern: &str) -> Vec<char> {
    let (mut out, mut quoting) = (Vec::new(), false);
    let mut characters = pattern.chars().peekable();
    while let Some(character) = characters.next() {
        if character == '\\' && characters.next_if_eq(if quoting { &'E' } else { &'Q' }).is_some() {
            quoting = !quoting;
        } else if quoting {
            out.extend(format!(r"\x{{{:X}}}", u32::from(character)).chars());
        } else {
            out.push(character);
            out.extend(characters.next_if(|_| character == '\\'));
        }
    }
    out
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignore_case: bool,
    unicode_case: bool,
    unicode_classes: bool,
    multiline: bool,
    dot_all: bool,
    comments: bool,
    unix_lines: bool,
}

enum Escape {
    Character(char),
    Class(String),
}

struct Translator<'a> {
    rest: &'a [char],
    flags: Flags,
    line_ends: LineEnds,
    out: Translated,
}

impl Translator<'_> {
    fn next(&mut self) -> Outcome<char> {
        self.rest.split_off_first().copied().ok_or_else(|| "it ends too soon".to_owned())
    }

    fn eat(&mut self, wanted: &str) -> bool {
        let found = self.rest.iter().copied().take(wanted.len()).eq(wanted.chars());
        self.rest = &self.rest[if found { wanted.len() } else { 0 }..];
        found
    }

    fn until(&mut self, closer: char) -> Outcome<String> {
        let end =
            self.rest.iter().position(|&next| next == closer).ok_or(format!("a '{closer}' is missing"))?;
        let text = self.rest[..end].iter().collect();
        self.rest = &self.rest[end + 1..];
        Ok(text)
    }

    /// The next character that counts.
    fn peek(&mut self) -> Option<char> {
        while self.flags.comments {
            match self.rest {
                [' ' | '\t'..='\r', rest @ ..] => self.rest = rest,
                ['#', rest @ ..] => {
                    self.rest = &rest[rest.iter().take_while(|&&next| next != '\n').count()..]
                }
                _ => break,
            }
        }
        self.rest.first().copied()
    }

    fn emit(&mut self, text: &str) {
        self.out.pattern.push_str(text);
    }

    fn alternatives(&mut self, depth: usize) -> Outcome {
        while self.peek().is_some_and(|next| next != ')') {
            let start = self.out.pattern.len();
            match self.next()? {
                '|' => {
                    self.emit("|");
                    continue;
                }
                '(' => self.group(depth + 1)?,
                '[' => {
                    let class = self.class(depth + 1)?;
                    self.emit_class(&class);
                }
                '.' if self.flags.dot_all => self.emit("(?s:.)"),
                '.' => self.emit(&format!("[^{}]", self.line_end())),
                '^' => self.line_start(),
                '$' => self.line_finish(self.flags.multiline),
                '\\' => self.escape_outside_class()?,
                dangling @ ('*' | '+' | '?' | '{') => {
                    return Err(format!("'{dangling}' has nothing to repeat"));
                }
                plain => self.literal(plain),
            }
            if self.out.pattern.len() > start {
                self.quantifier(start)?;
            }
        }
        Ok(())
    }

    fn quantifier(&mut self, start: usize) -> Outcome {
        let Some(symbol @ ('*' | '+' | '?' | '{')) = self.peek() else { return Ok(()) };
        self.next()?;
        self.out.pattern.push(symbol);
        if symbol == '{' {
            let counts = self.until('}')?;
            let (least, most) = counts.split_once(',').unwrap_or((&counts, ""));
            match (least.parse::<u32>(), most.parse::<u32>()) {
                (Ok(least), Ok(most)) if least <= most => {}
                (Ok(_), _) if most.is_empty() => {}
                _ => return Err(format!("'{{{counts}}}' is not a count")),
            }
            self.emit(&format!("{counts}}}"));
        }
        if self.eat("?") {
            self.emit("?");
        } else if self.eat("+") {
            self.out.backtracks = true;
            self.out.pattern.insert_str(start, "(?>");
            self.emit(")");
        }
        Ok(())
    }

    fn group(&mut self, depth: usize) -> Outcome {
        if depth > MAX_DEPTH {
            return Err(format!("it nests more than {MAX_DEPTH} deep"));
        }
        let outer_flags = self.flags;
        if let Some(kind) = ["?=", "?!", "?<=", "?<!", "?>"].into_iter().find(|kind| self.eat(kind)) {
            self.out.backtracks = true;
            self.emit(&format!("({kind}"));
        } else if self.rest.first() != Some(&'?') || self.rest.get(1) == Some(&'<') {
            let name = self.eat("?<").then(|| self.until('>')).transpose()?;
            self.out.names.push(name);
            self.emit("(");
        } else if self.set_flags()? == ')' {
            return Ok(());
        } else {
            self.emit("(?:");
        }
        self.alternatives(depth)?;
        self.flags = outer_flags;
        self.emit(")");
        self.next().map(drop).map_err(|_| "a '(' is not closed".to_owned())
    }

    /// Reads `?i-s` and returns the `:` or `)` after it.
    fn set_flags(&mut self) -> Outcome<char> {
        self.next()?;
        let mut on = true;
        loop {
            match self.next()? {
                '-' => on = false,
                'i' => self.flags.ignore_case = on,
                'u' => self.flags.unicode_case = on,
                'U' => (self.flags.unicode_classes, self.flags.unicode_case) = (on, on),
                'm' => self.flags.multiline = on,
                's' => self.flags.dot_all = on,
                'x' => self.flags.comments = on,
                'd' => self.flags.unix_lines = on,
                end @ (':' | ')') => return Ok(end),
                other => return Err(format!("'{other}' is not a flag")),
            }
        }
    }

    fn line_end(&self) -> &'static str {
        if self.flags.unix_lines { r"\n" } else { LINE_END }
    }

    fn line_start(&mut self) {
        self.out.sees_line_ends |= self.flags.multiline;
        match self.line_ends {
            _ if !self.flags.multiline => self.emit(r"\A"),
            LineEnds::NotAtEnd => self.emit(if self.flags.unix_lines { "(?m:^)" } else { "(?mR:^)" }),
            LineEnds::Anywhere => self.emit(&format!(r"(?:(?<![^{}])(?!(?<=\r)\n)(?!\z))", self.line_end())),
        }
    }

    fn line_finish(&mut self, multiline: bool) {
        self.out.sees_line_ends = true;
        let end = self.line_end();
        match (self.line_ends, multiline) {
            (LineEnds::NotAtEnd, false) => self.emit(r"\z"),
            (LineEnds::NotAtEnd, true) => self.emit(if self.flags.unix_lines { "(?m:$)" } else { "(?mR:$)" }),
            (LineEnds::Anywhere, false) => self.emit(&format!(r"(?:(?=(?:\r\n|[{end}])?\z)(?!(?<=\r)\n))")),
            (LineEnds::Anywhere, true) => self.emit(&format!(r"(?:(?![^{end}])(?!(?<=\r)\n))")),
        }
    }

    fn literal(&mut self, character: char) {
        if self.flags.ignore_case && character.is_alphabetic() {
            return self.emit_class(&format!("[{}]", self.range(character, character)));
        }
        self.emit(&code(character));
    }

    fn emit_class(&mut self, class: &str) {
        match self.flags.ignore_case && self.flags.unicode_case {
            true => self.emit(&format!("(?i:{class})")),
            false => self.emit(class),
        }
    }

    fn escape_outside_class(&mut self) -> Outcome {
        let before = self.rest;
        match self.next()? {
            'A' => self.emit(r"\A"),
            'z' => self.emit(r"\z"),
            'Z' => self.line_finish(false),
            'b' => self.emit(r"\b"),
            'B' => self.emit(r"\B"),
            'R' => self.emit(r"(?:\r\n|[\n-\r\x{85}\x{2028}\x{2029}])"),
            'G' => {
                self.out.backtracks = true;
                self.emit(r"\G");
            }
            'k' if self.eat("<") => {
                let name = self.until('>')?;
                let known = self.out.names.iter().position(|known| known.as_ref() == Some(&name));
                self.backreference(known.ok_or(format!("no group is named '{name}'"))? + 1);
            }
            first @ '1'..='9' => {
                let mut group = first as usize - '0' as usize;
                while let Some(digit) = self.rest.first().and_then(|next| next.to_digit(10))
                    && group * 10 + digit as usize <= self.out.names.len()
                {
                    group = group * 10 + digit as usize;
                    self.next()?;
                }
                self.backreference(group);
            }
            _ => {
                self.rest = before;
                match self.escape()? {
                    Escape::Character(character) => self.literal(character),
                    Escape::Class(class) => self.emit(&class),
                }
            }
        }
        Ok(())
    }

    /// One to a group that has not been opened matches nothing.
    fn backreference(&mut self, group: usize) {
        if group > self.out.names.len() {
            return self.emit(r"[^\s\S]");
        }
        self.out.backtracks = true;
        self.emit(&format!(r"(?{}:\{group})", if self.flags.ignore_case { "i" } else { "" }));
    }

    /// An escape that means the same inside and outside a class.
    fn escape(&mut self) -> Outcome<Escape> {
        let letter = self.next()?;
        let unicode = self.flags.unicode_classes;
        let class = |content: String| {
            Escape::Class(format!("[{}{content}]", if letter.is_uppercase() { "^" } else { "" }))
        };
        if let Some(content) = classes::shorthand(letter.to_ascii_lowercase(), unicode) {
            return Ok(class(content));
        }
        let code = match letter {
            'p' | 'P' => {
                let name = if self.eat("{") { self.until('}')? } else { self.next()?.to_string() };
                let unknown = format!("the character class '{name}' is not known");
                return classes::property(&name, unicode).map(class).ok_or(unknown);
            }
            't' => 0x09,
            'n' => 0x0a,
            'f' => 0x0c,
            'r' => 0x0d,
            'a' => 0x07,
            'e' => 0x1b,
            'c' => u32::from(self.next()?) ^ 0x40,
            '0' => self.digits(8, 1, if matches!(self.rest, ['0'..='3', ..]) { 3 } else { 2 })?,
            'x' if self.eat("{") => {
                u32::from_str_radix(&self.until('}')?, 16).map_err(|error| error.to_string())?
            }
            'x' => self.digits(16, 2, 2)?,
            'u' => match self.digits(16, 4, 4)? {
                high @ 0xd800..0xdc00 if self.eat(r"\u") => {
                    0x10000 + ((high & 0x3ff) << 10 | self.digits(16, 4, 4)? & 0x3ff)
                }
                unit => unit,
            },
            _ if letter.is_ascii_alphanumeric() => return Err(format!(r"'\{letter}' is not an escape")),
            _ => letter.into(),
        };
        // Half a surrogate pair cannot occur in text, but may bound a range.
        let code = if (0xd800..0xe000).contains(&code) { 0xe000 } else { code };
        char::from_u32(code).map(Escape::Character).ok_or(format!("{code:#x} is not a character"))
    }

    fn digits(&mut self, radix: u32, least: usize, most: usize) -> Outcome<u32> {
        let digits: Vec<_> = self.rest.iter().take(most).map_while(|digit| digit.to_digit(radix)).collect();
        if digits.len() < least {
            return Err("an escape has too few digits".to_owned());
        }
        self.rest = &self.rest[digits.len()..];
        Ok(digits.iter().fold(0, |number, digit| number * radix + digit))
    }

    /// What follows a `[`.
    fn class(&mut self, depth: usize) -> Outcome<String> {
        if depth > MAX_DEPTH {
            return Err(format!("it nests more than {MAX_DEPTH} deep"));
        }
        let opener = if self.eat("^") { "[^" } else { "[" };
        let mut content = String::new();
        loop {
            match self.peek().ok_or("a '[' is not closed")? {
                ']' if !content.is_empty() => {
                    self.next()?;
                    return Ok(format!("{opener}{}]", content.trim_matches('&')));
                }
                '[' if self.eat("[") => content += &self.class(depth + 1)?,
                '&' if self.eat("&&") => content += "&&",
                _ => content += &self.class_member()?,
            }
        }
    }

    fn class_member(&mut self) -> Outcome<String> {
        let first = match self.class_character()? {
            Escape::Character(first) => first,
            Escape::Class(class) => return Ok(class),
        };
        if !matches!(self.rest, ['-', next, ..] if !matches!(next, ']' | '[')) {
            return Ok(self.range(first, first));
        }
        self.next()?;
        match self.class_character()? {
            Escape::Character(last) if first <= last => Ok(self.range(first, last)),
            _ => Err(format!("the range from '{first}' does not go up to a character")),
        }
    }

    fn class_character(&mut self) -> Outcome<Escape> {
        match self.next()? {
            '\\' => self.escape(),
            plain => Ok(Escape::Character(plain)),
        }
    }

    /// With the other case of its ASCII letters, if case is ignored.
    fn range(&self, first: char, last: char) -> String {
        let mut range = format!("{}-{}", code(first), code(last));
        for (a, z) in [('a', 'z'), ('A', 'Z')] {
            let (from, to) = (first.max(a), last.min(z));
            if self.flags.ignore_case && from <= to {
                let _ = write!(range, "{}-{}", char::from(from as u8 ^ 0x20), char::from(to as u8 ^ 0x20));
            }
        }
        range
    }
}

fn code(character: char) -> String {
    if character.is_ascii_alphanumeric() {
        character.into()
    } else {
        format!(r"\x{{{:X}}}", u32::from(character))
    }
}
