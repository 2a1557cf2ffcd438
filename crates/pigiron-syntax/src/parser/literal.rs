//! Numbers and quoted text: `010`, `5L`, `.5`, `3f`, `9BI`, `1.50BD`, `'tab\t\u00e9'`.

use pigiron_types::{Literal, Type};

use super::{Parser, not_utf8};
use crate::ast::ExprKind;
use crate::lexer::Kind;
use crate::{Diagnostic, Result, Span};

impl Parser<'_, '_> {
    /// The sign is part of the number so that the smallest int and long can be written.
    pub(super) fn number(&mut self, sign: &str) -> Result<ExprKind> {
        let written = self.token.text;
        let digits = written.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let whole = digits.bytes().all(|byte| byte.is_ascii_digit());
        let signed = format!("{sign}{digits}");
        let long = || signed.parse().map(Literal::Long).ok();
        let literal = match (&*written[digits.len()..].to_ascii_uppercase(), whole) {
            ("", true) => signed.parse().map(Literal::Int).ok().or_else(long).map(ExprKind::Literal),
            ("L", true) => long().map(ExprKind::Literal),
            ("", false) => signed.parse().map(Literal::Double).ok().map(ExprKind::Literal),
            ("F", _) => signed.parse().map(Literal::Float).ok().map(ExprKind::Literal),
            ("BI", true) => Some(ExprKind::BigNumber(signed, Type::BigInteger)),
            ("BD", _) => Some(ExprKind::BigNumber(signed, Type::BigDecimal)),
            _ => return Err(self.error(format!("`{written}` has a suffix that only whole numbers take"))),
        };
        let literal = literal.ok_or_else(|| {
            self.error("this number is too large for a long").with_help("a biginteger has the suffix BI")
        })?;
        self.take();
        Ok(literal)
    }

    pub(super) fn count(&mut self) -> Result<usize> {
        let count = self.token.text.parse().map_err(|_| self.unexpected("a whole number"))?;
        self.take();
        Ok(count)
    }

    /// Quoted text on one line; `what` says what it holds.
    pub(super) fn text(&mut self, what: &str) -> Result<String> {
        if self.token.kind == Kind::Text && self.token.text.contains(['\n', '\r']) {
            return Err(self.error("this quote is not closed on its line"));
        }
        self.long_text(what)
    }

    /// Quoted text that may span lines, as the arguments of DEFINE and USING may.
    pub(super) fn long_text(&mut self, what: &str) -> Result<String> {
        if self.token.kind != Kind::Text {
            return Err(self.unexpected(&format!("{what} in single quotes")));
        }
        let token = self.take();
        if self.lossy && token.text.contains('\u{fffd}') {
            return Err(not_utf8(self.span_of(token)));
        }
        unescape(&token.text[1..token.text.len() - 1], BadEscape::Fails).map_err(|at| {
            let start = token.start + 1 + at;
            let end = self.text.ceil_char_boundary(start + 2);
            let escape = &self.text[start..end];
            Diagnostic::new(Span::new(self.source, start..end), format!("`{escape}` is not an escape"))
                .with_help(format!("a backslash is written twice, also in patterns: `\\{escape}`"))
        })
    }

    /// A command in backquotes, if one comes next.
    pub(super) fn backquoted(&mut self) -> Option<String> {
        let text = (self.token.kind == Kind::Command).then(|| self.take().text.trim_matches('`'))?;
        unescape(text, BadEscape::LosesBackslash).ok()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum BadEscape {
    Fails,
    LosesBackslash,
}

/// The error is where a bad escape starts.
fn unescape(text: &str, on_bad: BadEscape) -> std::result::Result<String, usize> {
    // In UTF-16, because two `\u` escapes may spell one character.
    let mut units = Vec::new();
    let mut rest = text;
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let bad = text.len() - escape.len() - 1;
        let hexadecimal =
            || u16::from_str_radix(escape.get(1..5).filter(|digits| !digits.starts_with('+'))?, 16).ok();
        let (unit, length) = match escape.bytes().next() {
            Some(b't') => (b'\t'.into(), 1),
            Some(b'n') => (b'\n'.into(), 1),
            Some(b'r') => (b'\r'.into(), 1),
            Some(b'b') => (8, 1),
            Some(b'f') => (12, 1),
            Some(byte @ (b'\\' | b'\'')) => (byte.into(), 1),
            // Pig's lexer ignores case, but then reads these as plain letters.
            Some(byte @ (b'T' | b'N' | b'R' | b'B' | b'F' | b'U')) => (byte.into(), 1),
            Some(b'u') if let Some(unit) = hexadecimal() => (unit, 5),
            _ if on_bad == BadEscape::LosesBackslash => {
                rest = escape;
                continue;
            }
            _ => return Err(bad),
        };
        units.push(unit);
        rest = &escape[length..];
    }
    units.extend(rest.encode_utf16());
    Ok(String::from_utf16_lossy(&units))
}
