//! A mistake in a script, and how it is shown:
//!
//! ```text
//! error: `amont` is not a field of `sales`
//!  --> report.pig:2:28
//!   |
//! 2 | b = FOREACH sales GENERATE amont;
//!   |                            ^^^^^
//!   |
//!   = help: did you mean `amount`?
//! ```

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use pigiron_types::{BindError, nearest, without_secrets};

use crate::{Sources, Span};

pub type Result<T> = std::result::Result<T, Diagnostic>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Diagnostic {
    pub message: String,
    pub span: Option<Span>,
    /// The remedy.
    pub help: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

impl Diagnostic {
    pub fn new(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { message: message.into(), span: Some(span), help: None }
    }

    /// A problem that no line of a script caused.
    pub fn general(message: impl Into<String>) -> Diagnostic {
        Diagnostic { message: message.into(), span: None, help: None }
    }

    pub fn from_binding(span: Span, error: BindError) -> Diagnostic {
        Diagnostic { message: error.message, span: Some(span), help: error.help }
    }

    pub fn with_help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }

    /// Replaces the help with the candidate that `name` misspells, if there is one.
    pub fn suggesting<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Diagnostic {
        match nearest(name, candidates) {
            Some(near) => self.with_help(format!("did you mean `{near}`?")),
            None => self,
        }
    }

    pub fn render(&self, severity: Severity, sources: &Sources, colour: bool) -> String {
        let level = if severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut error = Group::with_title(level.primary_title(without_secrets(&self.message)));
        let trace = self.span.and_then(|span| sources.trace(span));
        if let Some(trace) = &trace {
            error = error.element(snippet(sources, trace.written));
            if let Some(line) = trace.substituted.map(without_secrets) {
                error = error.element(Level::NOTE.message(format!("with its parameters filled in: {line}")));
            }
        }
        if let Some(help) = &self.help {
            error = error.element(Level::HELP.message(without_secrets(help)));
        }
        let calls = trace.iter().flat_map(|trace| &trace.calls).map(|call| {
            Group::with_title(Level::NOTE.secondary_title("in the macro called here"))
                .element(snippet(sources, *call))
        });
        let report: Vec<_> = std::iter::once(error).chain(calls).collect();
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&report)
    }
}

/// The first line of `span`, underlined.
fn snippet(sources: &Sources, span: Span) -> Snippet<'_, annotate_snippets::Annotation<'_>> {
    let line = sources.line(span);
    let start = (span.start as usize - line.start).min(line.text.len());
    let end = (span.end as usize - line.start).clamp(start, line.text.len());
    // A secret may stand on the line after its name.
    let shown = without_secrets(&sources.whole(span))[line.start..][..line.text.len()].to_owned();
    Snippet::source(shown)
        .line_start(line.number)
        .path(sources.name(span))
        .annotation(AnnotationKind::Primary.span(start..end))
}
