//! Every text that a session has read or derived, and the way back from a derived text to its file.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::limits::MAX_SCRIPT_BYTES;
use crate::{Diagnostic, File, Result, Span};

#[derive(Debug, Default)]
pub struct Sources {
    sources: Vec<Source>,
    derived_bytes: usize,
    /// Some file was not UTF-8, so a replacement character may stand for text that was lost.
    pub(crate) lossy: bool,
}

#[derive(Debug)]
struct Source {
    name: Arc<str>,
    text: Arc<str>,
    lines_before: usize,
    /// Empty for a file.
    pieces: Vec<Piece>,
    /// The macro call that this text expands.
    call: Option<Span>,
}

/// A run of a derived text, which lasts until the next piece.
#[derive(Debug)]
struct Piece {
    start: u32,
    from: Span,
    /// Copied as it stands, rather than put in the place of `from`.
    copied: bool,
}

/// A text under construction from parts of another one.
#[derive(Debug, Default)]
pub(crate) struct Derived {
    text: String,
    pieces: Vec<Piece>,
}

/// Where a span of any text leads back to.
pub(crate) struct Trace<'a> {
    pub written: Span,
    /// The line as the parser saw it, where a parameter supplied some of the span.
    pub substituted: Option<&'a str>,
    /// The macro calls that led here, innermost first.
    pub calls: Vec<Span>,
}

/// Where the user wrote something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place<'a> {
    pub file: &'a str,
    pub line: usize,
    pub column: usize,
    /// As it was written, before its parameters were filled in.
    pub text: &'a str,
    /// Whether a parameter supplied any of it.
    pub has_parameter: bool,
}

pub(crate) struct Line<'a> {
    pub number: usize,
    pub start: usize,
    pub text: &'a str,
}

impl Derived {
    pub fn copy(&mut self, from: Span, text: &str) {
        if !self.pieces.last().is_some_and(|last| last.copied && last.from.end == from.start) {
            self.pieces.push(Piece { start: self.text.len() as u32, from, copied: true });
        } else if let Some(last) = self.pieces.last_mut() {
            last.from.end = from.end;
        }
        self.text.push_str(text);
    }

    pub fn replace(&mut self, from: Span, text: &str) -> Result<()> {
        if self.text.len() + text.len() > MAX_SCRIPT_BYTES {
            return Err(too_large(Some(from)));
        }
        self.pieces.push(Piece { start: self.text.len() as u32, from, copied: false });
        self.text.push_str(text);
        Ok(())
    }

    pub fn into_text(self) -> String {
        self.text
    }
}

fn too_large(span: Option<Span>) -> Diagnostic {
    let message = format!(
        "the script is larger than the limit of {} MiB, with its parameters and macros expanded",
        MAX_SCRIPT_BYTES >> 20
    );
    Diagnostic { message, span, help: None }
}

impl Sources {
    /// Returns the span of the file's whole text.
    pub(crate) fn add_file(&mut self, file: &File) -> Result<Span> {
        if file.content.len() > MAX_SCRIPT_BYTES {
            return Err(too_large(None));
        }
        let text = String::from_utf8_lossy(&file.content);
        self.lossy |= matches!(text, Cow::Owned(_));
        let text = text.trim_start_matches('\u{feff}').into();
        Ok(self.add(Source {
            name: file.name.as_str().into(),
            text,
            lines_before: file.lines_before,
            pieces: Vec::new(),
            call: None,
        }))
    }

    pub(crate) fn add_derived(&mut self, from: Span, derived: Derived, call: Option<Span>) -> Result<Span> {
        self.derived_bytes += derived.text.len();
        if self.derived_bytes > MAX_SCRIPT_BYTES {
            return Err(too_large(call));
        }
        let name = self.source(from).name.clone();
        Ok(self.add(Source {
            name,
            text: derived.text.into(),
            lines_before: 0,
            pieces: derived.pieces,
            call,
        }))
    }

    fn add(&mut self, source: Source) -> Span {
        let whole = Span::new(self.sources.len() as u32, 0..source.text.len());
        self.sources.push(source);
        whole
    }

    fn source(&self, span: Span) -> &Source {
        &self.sources[span.source as usize]
    }

    /// The whole text that `span` is a part of.
    pub(crate) fn whole(&self, span: Span) -> Arc<str> {
        self.source(span).text.clone()
    }

    pub fn text(&self, span: Span) -> &str {
        &self.source(span).text[span.range()]
    }

    pub(crate) fn name(&self, span: Span) -> &str {
        &self.source(span).name
    }

    /// The line in which `span` starts.
    pub(crate) fn line(&self, span: Span) -> Line<'_> {
        let text = &self.source(span).text;
        let before = &text[..span.start as usize];
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let number =
            before.bytes().filter(|byte| *byte == b'\n').count() + 1 + self.source(span).lines_before;
        Line { number, start, text: text[start..].lines().next().unwrap_or_default() }
    }

    pub fn place(&self, span: Span) -> Option<Place<'_>> {
        self.sources.get(span.source as usize)?;
        let (written, has_parameter) = self.written(span);
        let Line { number, start, .. } = self.line(written);
        let column =
            self.text(Span { start: start as u32, end: written.start, ..written }).chars().count() + 1;
        Some(Place {
            file: self.name(written),
            line: number,
            column,
            text: self.text(written),
            has_parameter,
        })
    }

    pub(crate) fn trace(&self, span: Span) -> Option<Trace<'_>> {
        self.sources.get(span.source as usize)?;
        let (written, pasted) = self.written(span);
        let calls = std::iter::successors(self.source(span).call, |call| self.source(*call).call);
        let line = self.line(span).text.trim();
        Some(Trace {
            written,
            substituted: (pasted && line.len() <= 200).then_some(line),
            calls: calls.map(|call| self.written(call).0).collect(),
        })
    }

    /// The place in a file, and whether a parameter supplied any of the span.
    fn written(&self, mut span: Span) -> (Span, bool) {
        let mut pasted = false;
        while let pieces @ [_, ..] = &self.source(span).pieces[..] {
            let covering = covering(pieces, span);
            let (first, last) = (&pieces[covering.start], &pieces[covering.end - 1]);
            pasted |= pieces[covering].iter().any(|piece| !piece.copied);
            let start = first.from.start + if first.copied { span.start - first.start } else { 0 };
            let end = if last.copied { last.from.start + (span.end - last.start) } else { last.from.end };
            span = Span { source: first.from.source, start, end };
        }
        (span, pasted)
    }
}

/// The pieces that `span` touches: at least one.
fn covering(pieces: &[Piece], span: Span) -> Range<usize> {
    let first = pieces.partition_point(|piece| piece.start <= span.start).saturating_sub(1);
    first..pieces.partition_point(|piece| piece.start < span.end).max(first + 1)
}
