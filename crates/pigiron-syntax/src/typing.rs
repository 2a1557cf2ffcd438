//! What a shell must know of text that is still being typed: where a statement ends, and what each word is.

use std::ops::Range;

use crate::lexer::{self, Kind, Token, line_length, quoted_length};
use crate::parser::{OPERATORS, command_names};

/// Words that are keywords in some places and names in others.
const UNRESERVED: [&str; 6] = ["IN", "WHEN", "THEN", "ELSE", "END", "CUBE"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WordKind {
    Keyword,
    Function,
    Text,
    Number,
    Comment,
}

/// Operators and the like in capitals, commands as they are usually written.
pub fn keywords() -> impl Iterator<Item = &'static str> {
    lexer::RESERVED.split(' ').chain(UNRESERVED).chain(OPERATORS).chain(command_names())
}

/// The length of the first statement, or `None` if more of it is to come. Blanks and comments are a whole one.
pub fn statement_length(text: &str) -> Option<usize> {
    let first = lexer::token(text, 0);
    if first.kind == Kind::End {
        return Some(text.len());
    }
    let line_end = first.start + line_length(&text[first.start..]);
    let next = lexer::token(text, first.end());
    let is_command = (first.is("%") || first.text == "\\" || command_names().any(|name| first.is(name)))
        && !next.is_any(&["=", ","]);
    let takes_relation = first.is_any(&["dump", "describe", "show", "explain", "illustrate"]);
    let value = lexer::token(text, lexer::token(text, next.end()).end()).start;
    if first.is("%") && value < line_end && text[value..].starts_with('\'') {
        // A value in quotes may have several lines.
        let end = value + quoted_length(&text[value..])?;
        return Some(end + line_length(&text[end..]));
    }
    if is_command && !takes_relation && !first.is("sql") {
        let tokens = std::iter::successors(Some(first), |last| Some(lexer::token(text, last.end())));
        let semicolon = tokens.take_while(|token| token.start < line_end).find(|token| token.is(";"));
        return Some(semicolon.filter(|_| !first.is("%")).map_or(line_end, |token| token.end()));
    }
    let (mut token, mut depth, mut holds_statements) = (first, 0usize, false);
    loop {
        match token.text {
            _ if takes_relation && is_command && depth == 0 && token.start >= line_end.max(first.end()) => {
                return Some(text[..token.start].trim_end().len().max(line_end));
            }
            "" | "/*" => return None,
            // A macro's body and a FOREACH block end the statement, and the braces of a schema do not.
            "}" if depth == 1 && holds_statements && !lexer::token(text, token.end()).is("PARALLEL") => {
                let after = lexer::token(text, token.end());
                return Some(if after.is(";") { after.end() } else { token.end() });
            }
            "{" => depth += 1,
            "(" | "[" if is_command => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            ")" | "]" if is_command => depth = depth.saturating_sub(1),
            ";" if depth == 0 => return Some(token.end()),
            ";" => holds_statements = true,
            _ => {}
        }
        token = lexer::token(text, token.end());
    }
}

/// Whether every statement in `text` is whole.
pub fn is_complete(mut text: &str) -> bool {
    while !text.is_empty() {
        let Some(length) = statement_length(text) else { return false };
        text = &text[length..];
    }
    true
}

/// The parts that deserve a colour, in order.
pub fn highlights(text: &str) -> Vec<(Range<usize>, WordKind)> {
    let (mut parts, mut at) = (Vec::new(), 0);
    loop {
        let token = lexer::token(text, at);
        if !text[at..token.start].trim().is_empty() {
            parts.push((at..token.start, WordKind::Comment));
        }
        if token.kind == Kind::End {
            return parts;
        }
        at = token.end();
        parts.extend(kind_of(token, lexer::token(text, at)).map(|kind| (token.start..at, kind)));
    }
}

fn kind_of(token: Token, next: Token) -> Option<WordKind> {
    match token.kind {
        Kind::Text | Kind::Command => Some(WordKind::Text),
        Kind::Number | Kind::Position => Some(WordKind::Number),
        Kind::Word if next.is("=") => None,
        Kind::Word if keywords().any(|keyword| token.is(keyword)) => Some(WordKind::Keyword),
        Kind::Word if next.is("(") => Some(WordKind::Function),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_when_more_is_to_come() {
        let whole = [
            "",
            "-- a remark",
            "a = LOAD 'x;y';",
            "ls logs/*",
            "%default day 1",
            "%declare fields 'a,\nb'",
            "DUMP a",
            "DUMP (FILTER a\nBY n > 1)",
            "b = FOREACH g { c = DISTINCT a; GENERATE c; }",
            "set = LOAD 'x'; DUMP set;",
            "a = LOAD 'x' AS (n:int;",
        ];
        whole.iter().for_each(|text| assert!(is_complete(text), "{text}"));
        let partial = [
            "a = LOAD 'x;'",
            "ls = LOAD 'x'",
            "%declare fields 'a,\n",
            "DUMP (FILTER a",
            "b = FOREACH g { c = DISTINCT a;",
            "b = FOREACH a GENERATE x AS b:{(n)}",
            "DUMP a; /* a remark",
            "set a b; c = LOAD",
            "b = FOREACH g { GENERATE a; } PARALLEL",
            "a = LOAD 'x' -- ;",
        ];
        partial.iter().for_each(|text| assert!(!is_complete(text), "{text}"));
    }

    #[test]
    fn a_statement_ends_before_the_next() {
        assert_eq!(statement_length("a = LOAD 'x'; DUMP a;"), Some(13));
        assert_eq!(statement_length("DUMP a\nDUMP b\n"), Some(6));
    }
}
