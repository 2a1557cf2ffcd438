//! The pass over a whole text that runs `%declare` and `%default` and fills in `$name`.
//!
//! Parameters are plain text: they are filled in inside strings too. Only comments and the
//! definitions of macros are left alone; a macro's body has its turn when the macro is called.

use crate::ast::FileCommand;
use crate::lexer::{self, Kind, comment_length, is_name_byte, line_length, quoted_length, run};
use crate::parameters::{Value, name_length};
use crate::sources::Derived;
use crate::{Diagnostic, Host, Parameters, Result, Span};

/// Substitutes the part `span` of `text`.
pub(crate) fn substitute(
    text: &str,
    span: Span,
    parameters: &mut Parameters,
    host: &mut dyn Host,
) -> Result<Derived> {
    let (text, at) = (&text[..span.end as usize], span.start as usize);
    let last_close = text.rfind("*/").unwrap_or(0);
    let out = Derived::default();
    Pass { text, source: span.source, at, filled: at, paths_until: 0, last_close, parameters, host, out }
        .run()
}

struct Pass<'a> {
    text: &'a str,
    source: u32,
    at: usize,
    /// Everything before this is in `out`.
    filled: usize,
    /// The end of the current line if it is a command, where `logs/*` opens no comment.
    paths_until: usize,
    /// No block comment starts after this.
    last_close: usize,
    parameters: &'a mut Parameters,
    host: &'a mut dyn Host,
    out: Derived,
}

impl Pass<'_> {
    fn run(mut self) -> Result<Derived> {
        while let Some(&byte) = self.text.as_bytes().get(self.at) {
            let rest = &self.text[self.at..];
            match byte {
                b'\'' | b'"' | b'`' => {
                    let end = if self.in_command() { self.paths_until } else { self.text.len() };
                    self.at += quoted_length(&self.text[self.at..end]).unwrap_or(1);
                }
                b'-' | b'/' | b'#' => match self.comment_length() {
                    Some(length) => self.keep(self.at + length)?,
                    None => self.at += 1,
                },
                b'%' => self.directive()?,
                b'$' => self.at += 1 + run(&rest[1..], is_name_byte),
                _ if is_name_byte(byte) => self.word(&rest[..run(rest, is_name_byte)])?,
                _ => self.at += rest.ceil_char_boundary(1),
            }
        }
        self.fill()?;
        Ok(self.out)
    }

    fn in_command(&self) -> bool {
        self.at < self.paths_until
    }

    fn comment_length(&self) -> Option<usize> {
        let inside_path = self.in_command() && !self.text[..self.at].ends_with([' ', '\t', ';']);
        let never_closed = self.at >= self.last_close && self.text[self.at..].starts_with('/');
        if inside_path || never_closed { None } else { comment_length(&self.text[self.at..]) }
    }

    fn fill(&mut self) -> Result<()> {
        let pending = self.filled..self.at;
        self.filled = self.at;
        self.parameters.fill(&self.text[pending.clone()], Span::new(self.source, pending), &mut self.out)
    }

    /// Copies the text from here to `end` as it stands.
    fn keep(&mut self, end: usize) -> Result<()> {
        self.fill()?;
        self.out.copy(Span::new(self.source, self.at..end), &self.text[self.at..end]);
        (self.at, self.filled) = (end, end);
        Ok(())
    }

    fn word(&mut self, word: &str) -> Result<()> {
        let after = self.at + word.len();
        if word.eq_ignore_ascii_case("define") {
            let name = lexer::token(self.text, after);
            if name.kind == Kind::Word && lexer::token(self.text, name.end()).is("(") {
                return self.keep(lexer::block_end(self.text, name.end()).unwrap_or(self.text.len()));
            }
        }
        let takes_paths = FileCommand::named(word).is_some()
            || ["register", "sh", "set"].iter().any(|command| command.eq_ignore_ascii_case(word));
        let starts_statement = || {
            let before = self.text[..self.at].trim_end_matches([' ', '\t']);
            before.is_empty() || before.ends_with(['\n', '\r', ';'])
        };
        if takes_paths && !self.in_command() && starts_statement() {
            self.paths_until = after + run(&self.text[after..], |byte| !matches!(byte, b'\n' | b'\r' | b';'));
            let mut words = self.text[self.at..self.paths_until].split_ascii_whitespace();
            let is_removal =
                |word: &str| ["rm", "rmf", "-rm", "-rmr"].iter().any(|rm| rm.eq_ignore_ascii_case(word));
            if words.any(is_removal) {
                words
                    .take_while(|word| !word.starts_with("--"))
                    .try_for_each(|path| self.check_removed(path))?;
            }
        }
        self.at = after;
        Ok(())
    }

    /// With no value in `$day`, `rmf logs/$day` would remove every day. A blank one cuts a path in two.
    fn check_removed(&self, path: &str) -> Result<()> {
        let line = Span::new(self.source, self.at..self.paths_until);
        let is_filler = |next: char| matches!(next, '/' | '*' | '\'');
        if !path.contains(['/', '*']) {
            return Ok(());
        }
        for (from_end, part) in path.trim_matches(is_filler).rsplit('/').enumerate() {
            let mut filled = Derived::default();
            // A parameter without a value is reported, at its own place, when the line is filled in.
            if self.parameters.fill(part, line, &mut filled).is_err() {
                continue;
            }
            let filled = filled.into_text();
            if !part.is_empty() && filled.trim().is_empty() && (from_end == 0 || !filled.is_empty()) {
                let message = format!("`{part}` is blank, so this would remove more than `{path}` names");
                return Err(Diagnostic::new(line, message).with_help("give the parameter a value"));
            }
        }
        Ok(())
    }

    fn directive(&mut self) -> Result<()> {
        let (text, source, start) = (self.text, self.source, self.at);
        let spaces = |at: usize| at + run(&text[at..], |byte| matches!(byte, b' ' | b'\t'));
        let word_end = start + 1 + run(&text[start + 1..], is_name_byte);
        let directive = text[start + 1..word_end].to_ascii_lowercase();
        if directive != "declare" && directive != "default" {
            self.at += 1;
            return Ok(());
        }
        self.fill()?;
        let head = Span::new(source, start..word_end);
        self.host.permit(&directive).map_err(|why| Diagnostic::new(head, why))?;

        let name_start = spaces(word_end);
        let name = &text[name_start..name_start + name_length(&text[name_start..])];
        let bare = |rest: &str| run(rest, |byte| !byte.is_ascii_whitespace());
        let value = Value::read(text, source, spaces(name_start + name.len()), bare)?;
        let whole = head.to(value.span);
        let after = &text[spaces(value.span.end as usize)..];
        let ends =
            line_length(after) == 0 || after.starts_with([';', '%']) || comment_length(after).is_some();
        if name.is_empty() || value.text.is_empty() || !(ends || value.text.starts_with(['\'', '"', '`'])) {
            return Err(Diagnostic::new(whole, format!("%{directive} takes a name and one value"))
                .with_help(format!(
                    "write `%{directive} name 'the value'`: no `=`, and quotes around a value with spaces"
                )));
        }
        if directive == "declare" || !self.parameters.contains(name) {
            let evaluated = self.parameters.evaluate(value, self.host)?;
            self.parameters.set(name, &evaluated);
        }
        (self.at, self.filled) = (whole.end as usize, whole.end as usize);
        self.out.replace(whole, "")
    }
}
