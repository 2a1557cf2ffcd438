//! A recursive-descent parser with one token of lookahead. This file is the cursor over tokens
//! and the errors for a token that does not fit; each file beside it is one part of the grammar.

mod command;
mod expression;
mod foreach;
mod literal;
mod relation;
mod schema;
mod statement;

pub(crate) use command::command_names;
pub(crate) use relation::OPERATORS;
pub use relation::parse_function;
pub use schema::parse_schema;
pub(crate) use statement::Parsed;

use crate::ast::Name;
use crate::lexer::{self, Kind, Token, is_reserved};
use crate::limits::MAX_NESTING;
use crate::macros::Mask;
use crate::parameters::curly_quote;
use crate::{Diagnostic, Result, Span};

pub(crate) struct Parser<'a, 'm> {
    text: &'a str,
    source: u32,
    token: Token<'a>,
    /// Where the last token that was taken ends.
    taken: usize,
    depth: usize,
    masks: &'m mut [Mask],
    /// The private aliases of macros that have been met, in any order.
    pub renamed: Vec<Name>,
    /// See [`crate::Sources`].
    lossy: bool,
}

impl<'a, 'm> Parser<'a, 'm> {
    pub fn new(text: &'a str, rest: Span, masks: &'m mut [Mask], lossy: bool) -> Self {
        let taken = rest.start as usize;
        Parser {
            text,
            source: rest.source,
            token: lexer::token(text, taken),
            taken,
            depth: 0,
            masks,
            renamed: Vec::new(),
            lossy,
        }
    }

    /// The text that has not been parsed.
    pub fn rest(&self) -> Span {
        Span::new(self.source, self.taken..self.text.len())
    }

    fn move_to(&mut self, position: usize) {
        self.taken = position;
        self.token = lexer::token(self.text, position);
    }

    fn take(&mut self) -> Token<'a> {
        let token = self.token;
        self.move_to(token.end());
        token
    }

    fn after(&self, token: Token) -> Token<'a> {
        lexer::token(self.text, token.end())
    }

    fn at(&self, spelling: &str) -> bool {
        self.token.is(spelling)
    }

    fn eat(&mut self, spelling: &str) -> bool {
        let found = self.at(spelling);
        if found {
            self.take();
        }
        found
    }

    fn expect(&mut self, spelling: &str) -> Result<()> {
        if self.eat(spelling) {
            return Ok(());
        }
        let error = self.unexpected(&format!("`{spelling}`"));
        Err(match self.token.kind {
            Kind::Word => error.suggesting(self.token.text, [spelling]),
            _ => error,
        })
    }

    /// Parses what follows `spelling`, if that comes next.
    fn clause<T>(&mut self, spelling: &str, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        self.eat(spelling).then(|| parse(self)).transpose()
    }

    /// One or more, with commas between.
    fn list<T>(&mut self, mut parse: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![parse(self)?];
        while self.eat(",") {
            items.push(parse(self)?);
        }
        Ok(items)
    }

    /// Any number, with commas between, in a pair of brackets such as `"()"`.
    fn bracketed<T>(&mut self, pair: &str, parse: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let (open, close) = pair.split_at(1);
        self.expect(open)?;
        let items = if self.at(close) { Vec::new() } else { self.list(parse)? };
        if !self.eat(close) {
            return Err(self.unexpected(&format!("`,` or `{close}`")));
        }
        Ok(items)
    }

    /// Every recursion of the grammar goes through here.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.depth;
        let result = self.deepen().and_then(|()| parse(self));
        self.depth = outer;
        result
    }

    fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(self
                .error(format!("this is nested deeper than the limit of {MAX_NESTING} levels"))
                .with_help("split it into several statements"));
        }
        Ok(())
    }

    fn span_of(&self, token: Token) -> Span {
        Span::new(self.source, token.start..token.end())
    }

    /// From `start` to the end of the last token taken.
    fn span_from(&self, start: usize) -> Span {
        Span::new(self.source, start..self.taken.max(start))
    }

    fn at_name(&self) -> bool {
        self.token.kind == Kind::Word && !is_reserved(self.token.text)
    }

    /// A name that is not a reserved word; `what` says what it names.
    fn name(&mut self, what: &str) -> Result<Name> {
        if self.at_name() {
            return Ok(self.take_name());
        }
        let error = self.unexpected(what);
        Err(match self.token.kind {
            Kind::Word => error.with_help(format!("`{}` is a reserved word", self.token.text)),
            _ => error,
        })
    }

    fn take_name(&mut self) -> Name {
        let token = self.take();
        Name::new(token.text, self.span_of(token))
    }

    /// A use of a name that may hold a macro's private aliases.
    fn masked(&mut self, name: Name) -> Name {
        let text = self.masks.iter().rev().fold(name.text, |text, mask| mask.apply(&text).into());
        self.note_renaming(Name { text, ..name })
    }

    /// An alias that is being assigned.
    fn declared(&mut self, mut name: Name) -> Name {
        for mask in self.masks.iter_mut().rev() {
            mask.declare(&name.text);
            name.text = mask.apply(&name.text).into();
        }
        self.note_renaming(name)
    }

    fn note_renaming(&mut self, name: Name) -> Name {
        if name.text != name.written {
            self.renamed.push(name.clone());
        }
        name
    }

    /// A name with dots, as Java classes have. Its parts may be reserved words.
    fn dotted_name(&mut self, what: &str) -> Result<Name> {
        let start = self.token.start;
        let mut text = String::new();
        loop {
            if self.token.kind != Kind::Word {
                return Err(self.unexpected(what));
            }
            text.push_str(self.take().text);
            if !self.token.is_any(&[".", "$"]) {
                return Ok(Name::new(&text, self.span_from(start)));
            }
            text.push_str(self.take().text);
        }
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(self.span_of(self.token), message)
    }

    fn unexpected(&self, expected: &str) -> Diagnostic {
        let found = &self.token.text[..self.token.text.floor_char_boundary(60)];
        let error = self.error(format!("expected {expected}, found `{found}`"));
        match (self.token.kind, found) {
            (Kind::End, _) => {
                let end = Span::new(self.source, self.taken..self.taken);
                Diagnostic::new(end, format!("expected {expected}, but the text ends here"))
            }
            (_, "‘" | "’" | "“" | "”") => curly_quote(self.span_of(self.token)),
            (_, "'" | "`") => self.error("this quote is never closed"),
            (_, "/*") => self.error("this comment is never closed"),
            (_, "\u{fffd}" | "\0") => not_utf8(self.span_of(self.token)),
            (_, "\u{a0}") => self.error("this is a no-break space").with_help("use a plain space"),
            (_, "\"") => error.with_help("text takes single quotes: 'like this'"),
            (_, "_") => error.with_help("a name starts with a letter"),
            (_, "=") => error.with_help("equality is written `==`"),
            (_, "!") => error.with_help("negation is written `NOT`"),
            (_, "&" | "|") => {
                error.with_help("conditions are joined with `AND` and `OR`, and text with CONCAT")
            }
            (_, "?") => error.with_help("a choice needs parentheses: `(condition ? a : b)`"),
            _ => error,
        }
    }
}

fn not_utf8(span: Span) -> Diagnostic {
    Diagnostic::new(span, "this text is not UTF-8").with_help("save the file with the UTF-8 encoding")
}

impl Name {
    fn new(text: &str, span: Span) -> Name {
        let text: std::sync::Arc<str> = text.into();
        Name { written: text.clone(), text, span }
    }
}
