//! Whole statements: assignments, SPLIT, STORE, ASSERT, DEFINE, IMPORT and the calls of macros.

use super::Parser;
use super::command::command_names;
use super::relation::OPERATORS;
use crate::ast::{Name, Otherwise, Split, Statement, StatementKind, StreamCommand, StreamEnd};
use crate::lexer::{self, Kind, is_reserved};
use crate::macros::{Macro, MacroCall};
use crate::parameters::Value;
use crate::{Diagnostic, Result, Span};

/// A statement, or something that the reader handles itself.
pub(crate) enum Parsed<'a> {
    Statement(Statement),
    Macro(Macro),
    Call(MacroCall<'a>),
    Import(String, Span),
    End,
}

impl<'a> Parser<'a, '_> {
    pub fn statement(&mut self) -> Result<Parsed<'a>> {
        while self.eat(";") {}
        if self.token.kind == Kind::End {
            return Ok(Parsed::End);
        }
        let start = self.token.start;
        let next = self.after(self.token);
        let assigns = self.token.kind == Kind::Word && next.is_any(&["=", ","]);
        if !assigns && let Some(command) = self.command()? {
            return Ok(self.parsed(start, StatementKind::Command(command)));
        }
        let parsed = if assigns {
            self.assignment()?
        } else if self.eat("IMPORT") {
            Parsed::Import(self.text("a path")?, self.span_from(start))
        } else if self.eat("DEFINE") {
            self.define(start)?
        } else if self.at_macro_call() {
            Parsed::Call(self.macro_call(start, Vec::new())?)
        } else {
            let kind = self.unassigned()?;
            self.parsed(start, kind)
        };
        self.end_statement()?;
        Ok(parsed)
    }

    fn parsed(&self, start: usize, kind: StatementKind) -> Parsed<'a> {
        Parsed::Statement(Statement { kind, span: self.span_from(start) })
    }

    fn end_statement(&mut self) -> Result<()> {
        if self.eat(";") || self.token.kind == Kind::End || self.text[..self.taken].ends_with('}') {
            return Ok(());
        }
        let error = self.unexpected("`;`");
        if self.token.kind != Kind::Word {
            return Err(error);
        }
        if self.on_new_line() {
            let end = Span::new(self.source, self.taken..self.taken);
            return Err(Diagnostic::new(end, format!("a `;` is missing before `{}`", self.token.text)));
        }
        Err(error.suggesting(self.token.text, ["USING", "PARALLEL", "DESC", "MATCHES", "AND", "AS"]))
    }

    pub(super) fn on_new_line(&self) -> bool {
        self.text[self.taken..self.token.start].contains(['\n', '\r'])
    }

    fn assignment(&mut self) -> Result<Parsed<'a>> {
        let start = self.token.start;
        let mut aliases = self.list(Self::new_alias)?;
        self.expect("=")?;
        if aliases.len() > 1 || self.at_macro_call() {
            return Ok(Parsed::Call(self.macro_call(start, aliases)?));
        }
        if self.at("STORE") {
            let kind = self.unassigned()?;
            return Ok(self.parsed(start, kind));
        }
        let next = self.after(self.token);
        let lone_word = next.is(";") || next.kind == Kind::End;
        if !self.at_operator() && self.token.kind == Kind::Word && !lone_word {
            return Err(self
                .unexpected("an operator such as LOAD or FOREACH")
                .suggesting(self.token.text, OPERATORS));
        }
        let relation = self.relation()?;
        let alias = aliases.pop().map(|alias| self.declared(alias));
        Ok(self.parsed(start, StatementKind::Assign(alias, relation)))
    }

    fn new_alias(&mut self) -> Result<Name> {
        if self.token.kind == Kind::Word && is_reserved(self.token.text) {
            let word = self.token.text;
            return Err(self.error(format!("`{word}` is a reserved word, so it cannot name a relation")));
        }
        self.name("an alias")
    }

    /// A statement that does not start with `alias =`.
    fn unassigned(&mut self) -> Result<StatementKind> {
        if self.eat("STORE") {
            let store = self.store()?;
            self.clause("PARALLEL", Self::count)?;
            return Ok(StatementKind::Store(store));
        }
        if self.eat("SPLIT") {
            return self.split().map(StatementKind::Split);
        }
        if self.eat("ASSERT") {
            let input = self.input()?;
            self.expect("BY")?;
            let condition = self.expression()?;
            let message = self.clause(",", |parser| parser.text("a message"))?;
            return Ok(StatementKind::Assert { input, condition, message });
        }
        if self.eat("=>") || self.at_operator() || self.at("(") {
            return Ok(StatementKind::Assign(None, self.relation()?));
        }
        let keywords = ["STORE", "SPLIT", "ASSERT", "DEFINE", "IMPORT"];
        Err(self.unexpected("a statement").suggesting(self.token.text, command_names().chain(keywords)))
    }

    fn split(&mut self) -> Result<Split> {
        let mut split = Split { input: self.input()?, branches: Vec::new(), otherwise: None };
        self.expect("INTO")?;
        loop {
            let alias = self.new_alias()?;
            let alias = self.declared(alias);
            if !split.branches.is_empty() && self.eat("OTHERWISE") {
                return Ok(Split { otherwise: Some(Otherwise { alias, all: self.eat("ALL") }), ..split });
            }
            self.expect("IF")?;
            split.branches.push((alias, self.expression()?));
            if self.eat(",") {
                continue;
            }
            if split.branches.len() == 1 {
                return Err(self
                    .unexpected("`,` and a second branch")
                    .with_help("one condition is a FILTER"));
            }
            return Ok(split);
        }
    }

    fn define(&mut self, start: usize) -> Result<Parsed<'a>> {
        // A function's name stands before `(`, where even `desc` can mean nothing else.
        let sorts = self.token.is_any(&["ASC", "DESC"]) && !self.after(self.token).is("(");
        let name = if sorts { self.take_name() } else { self.name("a name to define")? };
        if self.at("(") {
            return self.macro_definition(name).map(Parsed::Macro);
        }
        let kind = match self.backquoted() {
            Some(command) => StatementKind::DefineCommand(name, self.stream_command(command)?),
            None => StatementKind::DefineFunction(name, self.function()?),
        };
        Ok(self.parsed(start, kind))
    }

    fn stream_command(&mut self, command: String) -> Result<StreamCommand> {
        let mut defined = StreamCommand { command, ..StreamCommand::default() };
        loop {
            if self.eat("SHIP") {
                defined.ship.extend(self.paths()?);
            } else if self.eat("CACHE") {
                defined.cache.extend(self.paths()?);
            } else if self.eat("INPUT") {
                defined.inputs.extend(self.bracketed("()", Self::stream_end)?);
            } else if self.eat("OUTPUT") {
                defined.outputs.extend(self.bracketed("()", Self::stream_end)?);
            } else if self.eat("STDERR") {
                self.expect("(")?;
                if !self.at(")") {
                    defined.log_folder = Some(self.text("a folder")?);
                    defined.log_limit = self.clause("LIMIT", Self::count)?;
                }
                self.expect(")")?;
            } else {
                return Ok(defined);
            }
        }
    }

    fn stream_end(&mut self) -> Result<StreamEnd> {
        let standard = self.eat("STDIN") || self.eat("STDOUT");
        let file = if standard { None } else { Some(self.text("stdin, stdout or a path")?) };
        Ok(StreamEnd { file, using: self.clause("USING", Self::function)? })
    }

    fn macro_definition(&mut self, name: Name) -> Result<Macro> {
        let parameters = self.bracketed("()", |parser| parser.name("the name of a parameter"))?;
        self.expect("RETURNS")?;
        let returns = if self.eat("void") {
            Vec::new()
        } else {
            self.list(|parser| parser.name("an alias or `void`"))?
        };
        if !self.at("{") {
            return Err(self.unexpected("`{`"));
        }
        let end = lexer::block_end(self.text, self.token.start)
            .ok_or_else(|| self.error(format!("the body of the macro `{name}` is never closed")))?;
        let body = Span::new(self.source, self.token.end()..end - 1);
        self.move_to(end);
        Ok(Macro { name, parameters, returns, body, calls: 0 })
    }

    fn at_macro_call(&self) -> bool {
        self.at_name() && !self.at_operator() && self.after(self.token).is("(")
    }

    fn macro_call(&mut self, start: usize, results: Vec<Name>) -> Result<MacroCall<'a>> {
        let name = self.name("the name of a macro")?;
        let arguments = self.bracketed("()", |parser| {
            let start = parser.token.start;
            if parser.at("-") && parser.after(parser.token).kind == Kind::Number {
                parser.take();
            }
            if !matches!(parser.token.kind, Kind::Word | Kind::Number | Kind::Position | Kind::Text) {
                return Err(parser.unexpected("a name, a number or quoted text"));
            }
            parser.take();
            Ok(Value { text: &parser.text[start..parser.taken], span: parser.span_from(start) })
        })?;
        Ok(MacroCall { name, arguments, results, span: self.span_from(start) })
    }
}
