//! The values of parameters, and the `name = value` lines that `-param` and parameter files hold.
//!
//! A value is expanded when it is defined: after `-p a=1 -p b='$a$a'`, `$b` is `11`.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::lexer::{is_name_byte, line_length, quoted_length, run};
use crate::sources::Derived;
use crate::{Diagnostic, Host, Result, Span};

#[derive(Clone, Debug, Default)]
pub struct Parameters {
    values: HashMap<Arc<str>, Arc<str>>,
    /// If set, a parameter without a value is noted here and is no error. Macros' copies share it.
    missing: Option<Arc<Mutex<Vec<Use>>>>,
}

/// A parameter's name, and where it stands.
type Use = (String, Span);

/// It fits where a path, a text or a number is wanted.
pub const UNKNOWN_VALUE: &str = "1";

/// A value as it is written: bare, in either kind of quotes, or a command in backquotes.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    pub text: &'a str,
    pub span: Span,
}

impl<'a> Value<'a> {
    /// The value that starts at `at`. `bare` measures one that has no quotes.
    pub fn read(text: &'a str, source: u32, at: usize, bare: impl Fn(&str) -> usize) -> Result<Value<'a>> {
        let rest = &text[at..];
        let length = match rest.chars().next() {
            Some('\'' | '"' | '`') => value_length(rest).ok_or_else(|| {
                Diagnostic::new(
                    Span::new(source, at..at + 1),
                    "the quote that opens this value is never closed",
                )
            })?,
            Some(quote @ ('‘' | '’' | '“' | '”')) => {
                return Err(curly_quote(Span::new(source, at..at + quote.len_utf8())));
            }
            _ => bare(rest),
        };
        Ok(Value { text: &rest[..length], span: Span::new(source, at..at + length) })
    }
}

pub(crate) fn curly_quote(span: Span) -> Diagnostic {
    Diagnostic::new(span, "this is a curly quote, as word processors write them")
        .with_help("use the straight quote: 'text'")
}

/// Only a quote is escaped in a value, so `'a\\'` goes on; Pig's own strings read it as closed.
fn value_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    let closes = |at: &usize| bytes[*at] == bytes[0] && (bytes[0] == b'`' || bytes[at - 1] != b'\\');
    (1..bytes.len()).find(closes).map(|at| at + 1).or_else(|| quoted_length(text))
}

/// The length of the parameter name that starts `text`: 0 if there is none.
pub(crate) fn name_length(text: &str) -> usize {
    match text.trim_start_matches('_').bytes().next() {
        Some(first) if first.is_ascii_alphabetic() => run(text, is_name_byte),
        _ => 0,
    }
}

/// The name in the `$name` or `${name}` that starts `text`, and the length of the whole.
fn reference(text: &str) -> Option<(&str, usize)> {
    let braced = text.starts_with("${");
    let rest = &text[1 + usize::from(braced)..];
    let (name, after) = rest.split_at(name_length(rest));
    let complete = !name.is_empty() && (!braced || after.starts_with('}'));
    complete.then_some((name, name.len() + if braced { 3 } else { 1 }))
}

impl Parameters {
    /// For looking at a script that cannot be given its values: those that are missing become [`UNKNOWN_VALUE`].
    pub fn tolerate_missing(&mut self) {
        self.missing.get_or_insert_default();
    }

    /// Each with the place of its first use.
    pub fn missing(&self) -> Vec<(String, Span)> {
        self.missing
            .iter()
            .flat_map(|missing| missing.lock().unwrap_or_else(PoisonError::into_inner).clone())
            .collect()
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.values.contains_key(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.values.iter().map(|(name, value)| (&**name, &**value))
    }

    /// The value is taken as it is: nothing in it is filled in or run.
    pub fn set(&mut self, name: &str, value: &str) {
        pigiron_types::note_parameter(name, value);
        self.values.insert(name.into(), value.into());
    }

    /// Appends `text`, which stands at `span`, with its parameters filled in.
    pub(crate) fn fill(&self, text: &str, span: Span, out: &mut Derived) -> Result<()> {
        let offset = span.start as usize;
        let at = |start: usize, end: usize| Span::new(span.source, offset + start..offset + end);
        let mut done = 0;
        for (dollar, _) in text.match_indices('$') {
            let (start, end, value) = if dollar < done {
                continue;
            } else if text[done..dollar].ends_with('\\') {
                (dollar - 1, dollar + 1, "$")
            } else if let Some((value, length)) = self.indirect(&text[dollar..]) {
                (dollar, dollar + length, value)
            } else if let Some((name, length)) = reference(&text[dollar..]) {
                (dollar, dollar + length, self.get(name, at(dollar, dollar + length))?)
            } else {
                continue;
            };
            out.copy(at(done, start), &text[done..start]);
            out.replace(at(start, end), value)?;
            done = end;
        }
        out.copy(at(done, text.len()), &text[done..]);
        Ok(())
    }

    /// Pig fills in braces first, so `$size_${which}` can name `size_b`. Gives its value and length.
    fn indirect(&self, text: &str) -> Option<(&str, usize)> {
        let bare = 1 + run(&text[1..], is_name_byte);
        let (inner, length) = text[bare..].starts_with("${").then(|| reference(&text[bare..]))??;
        let end = bare + length + run(&text[bare + length..], is_name_byte);
        let name = [&text[1..bare], self.values.get(inner)?, &text[bare + length..end]].concat();
        Some((self.values.get(&*name)?, end))
    }

    fn get(&self, name: &str, span: Span) -> Result<&str> {
        if let Some(missing) = self.missing.as_ref().filter(|_| !self.contains(name)) {
            let missing = &mut *missing.lock().unwrap_or_else(PoisonError::into_inner);
            if !missing.iter().any(|(known, _)| known == name) {
                missing.push((name.to_owned(), span));
            }
            return Ok(UNKNOWN_VALUE);
        }
        self.values.get(name).map(|value| &**value).ok_or_else(|| {
            Diagnostic::new(span, format!("the parameter `{name}` has no value"))
                .with_help(format!("pass `-p {name}=...`, or write `%default {name} '...'` above this line"))
                .suggesting(name, self.values.keys().map(|name| &**name))
        })
    }

    /// What a value stands for: one layer of quotes goes, and a command gives its output.
    pub(crate) fn evaluate(&self, value: Value, host: &mut dyn Host) -> Result<String> {
        let mut filled = Derived::default();
        self.fill(value.text, value.span, &mut filled)?;
        let text = filled.into_text();
        let inside = || &text[1..text.len() - 1];
        Ok(match value.text.bytes().next() {
            Some(b'\'') => inside().replace("\\'", "'"),
            Some(b'"') => inside().replace("\\\"", "\""),
            Some(b'`') => {
                let output = host.shell(inside()).map_err(|why| Diagnostic::new(value.span, why))?;
                output.trim().to_owned()
            }
            _ => text,
        })
    }

    /// Reads `name = value` lines and `#` comments.
    pub(crate) fn assign_all(&mut self, text: &str, source: u32, host: &mut dyn Host) -> Result<()> {
        let spaces = |at: usize| at + run(&text[at..], |byte| matches!(byte, b' ' | b'\t'));
        let mut at = 0;
        loop {
            at += run(&text[at..], |byte| byte.is_ascii_whitespace());
            let line = &text[at..at + line_length(&text[at..])];
            if line.is_empty() {
                return Ok(());
            }
            if line.starts_with('#') {
                at += line.len();
                continue;
            }
            let name = &line[..name_length(line)];
            let equals = spaces(at + name.len());
            if name.is_empty() || !text[equals..].starts_with('=') {
                let span = Span::new(source, at..at + line.len());
                return Err(Diagnostic::new(span, "a parameter is given as `name=value`")
                    .with_help("a name starts with a letter and holds letters, digits and underscores"));
            }
            let value = Value::read(text, source, spaces(equals + 1), bare_length)?;
            let evaluated = self.evaluate(value, host)?;
            self.set(name, &evaluated);
            at = value.span.end as usize;
        }
    }
}

/// A bare value is the rest of its line, unless it is a single word before a comment.
fn bare_length(text: &str) -> usize {
    let line = text[..line_length(text)].trim_end();
    match name_length(line) {
        word @ 1.. if line[word..].trim_start().starts_with('#') => word,
        _ => line.len(),
    }
}
