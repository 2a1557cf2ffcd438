//! The relational operators: everything that can stand after `alias =`, or inline in parentheses.

use pigiron_types::FunctionRef;

use super::Parser;
use crate::ast::{
    Dimensions, ExprKind, Function, Keyed, Load, Name, Operator, Order, Outer, Relation, SortKey, Store,
    Through,
};
use crate::lexer::Kind;
use crate::{Diagnostic, Result, Span};

pub(crate) const OPERATORS: [&str; 17] = [
    "LOAD",
    "FILTER",
    "FOREACH",
    "DISTINCT",
    "LIMIT",
    "SAMPLE",
    "ORDER",
    "RANK",
    "GROUP",
    "COGROUP",
    "JOIN",
    "CROSS",
    "UNION",
    "CUBE",
    "STREAM",
    "MAPREDUCE",
    "NATIVE",
];

/// Parses a function as a property names it: `PigStorage(',')`.
pub fn parse_function(text: &str) -> std::result::Result<FunctionRef, String> {
    let mut parser = Parser::new(text, Span::default(), &mut [], false);
    let function = parser.function().and_then(|parsed| match parser.token.kind {
        Kind::End => Ok(parsed.function),
        _ => Err(parser.unexpected("nothing more")),
    });
    function.map_err(|error| format!("cannot read the function `{text}`: {error}"))
}

impl Parser<'_, '_> {
    /// RANK and CUBE may also be aliases, which no input follows.
    pub(super) fn at_operator(&self) -> bool {
        let next = self.after(self.token);
        let alias = self.at_name() && (next.is_any(&[";", ")", "=", ","]) || next.kind == Kind::End);
        self.token.is_any(&OPERATORS) && !alias
    }

    /// An operator with its clauses, or an input on its own.
    pub(super) fn relation(&mut self) -> Result<Relation> {
        if !self.at_operator() {
            return self.input();
        }
        let start = self.token.start;
        let operator = Box::new(self.operator()?);
        // A partitioner places rows on Hadoop's reducers and never changes them.
        if self.eat("PARTITION") {
            self.expect("BY")?;
            self.dotted_name("a partitioner")?;
        }
        let parallel = self.clause("PARALLEL", Self::count)?;
        Ok(Relation { operator, parallel, span: self.span_from(start) })
    }

    /// An alias, `@`, or a relation in parentheses.
    pub(super) fn input(&mut self) -> Result<Relation> {
        let start = self.token.start;
        if self.eat("(") {
            let relation = self.nested(Self::relation)?;
            self.expect(")")?;
            return Ok(relation);
        }
        let operator = match self.eat("@") {
            true => Operator::Previous,
            false => Operator::Alias(self.alias()?),
        };
        Ok(Relation { operator: Box::new(operator), parallel: None, span: self.span_from(start) })
    }

    fn alias(&mut self) -> Result<Name> {
        let name = self.name("the alias of a relation")?;
        if let Some(mask) = self.masks.last().filter(|mask| !mask.sees(&name.text)) {
            let message = format!("no relation is named `{name}` in the macro `{}`", mask.macro_name);
            return Err(Diagnostic::new(name.span, message)
                .with_help("a macro gets the caller's relations as arguments"));
        }
        Ok(self.masked(name))
    }

    fn operator(&mut self) -> Result<Operator> {
        Ok(match &*self.take().text.to_ascii_uppercase() {
            "LOAD" => Operator::Load(self.load()?),
            "FILTER" => {
                let input = self.input()?;
                self.expect("BY")?;
                Operator::Filter(input, self.expression()?)
            }
            "FOREACH" => Operator::Foreach(self.input()?, self.block()?),
            "DISTINCT" => Operator::Distinct(self.input()?),
            "LIMIT" => Operator::Limit(self.input()?, self.expression()?),
            "SAMPLE" => Operator::Sample(self.input()?, self.expression()?),
            "ORDER" => Operator::Order(self.input()?, self.order()?),
            "RANK" => {
                let input = self.input()?;
                let keys = self.clause("BY", |parser| parser.list(Self::sort_key))?.unwrap_or_default();
                Operator::Rank { input, dense: !keys.is_empty() && self.eat("DENSE"), keys }
            }
            "GROUP" | "COGROUP" => {
                Operator::Group { inputs: self.list(Self::group_input)?, strategy: self.strategy()? }
            }
            "JOIN" => self.join()?,
            "CROSS" => Operator::Cross(self.several_inputs()?),
            "UNION" => Operator::Union { by_name: self.eat("ONSCHEMA"), inputs: self.several_inputs()? },
            "CUBE" => {
                let input = self.input()?;
                self.expect("BY")?;
                Operator::Cube(input, self.list(Self::dimensions)?)
            }
            "STREAM" => self.stream()?,
            _ => self.native()?,
        })
    }

    fn several_inputs(&mut self) -> Result<Vec<Relation>> {
        let inputs = self.list(Self::input)?;
        if inputs.len() < 2 { Err(self.unexpected("`,` and a second input")) } else { Ok(inputs) }
    }

    fn load(&mut self) -> Result<Load> {
        Ok(Load {
            location_span: self.span_of(self.token),
            location: self.text("a path")?,
            using: self.clause("USING", Self::function)?,
            schema: self.clause("AS", Self::schema)?.flatten(),
        })
    }

    /// What follows STORE.
    pub(super) fn store(&mut self) -> Result<Store> {
        let input = self.input()?;
        self.expect("INTO")?;
        Ok(Store {
            input,
            location_span: self.span_of(self.token),
            location: self.text("a path")?,
            using: self.clause("USING", Self::function)?,
        })
    }

    /// `PigStorage` or `PigStorage(',')`
    pub(super) fn function(&mut self) -> Result<Function> {
        let name = self.dotted_name("the name of a function")?;
        let options = match self.at("(") {
            true => self.bracketed("()", |parser| parser.long_text("an argument"))?,
            false => Vec::new(),
        };
        let span = self.span_from(name.span.start as usize);
        Ok(Function { function: FunctionRef { options, ..FunctionRef::new(&name.text) }, span })
    }

    /// `BY a, b DESC`
    pub(super) fn order(&mut self) -> Result<Order> {
        self.expect("BY")?;
        Ok(Order { keys: self.list(Self::sort_key)?, comparator: self.clause("USING", Self::function)? })
    }

    fn sort_key(&mut self) -> Result<SortKey> {
        let field = self.after(self.token);
        if self.at("(") && self.after(field).is_any(&["ASC", "DESC"]) {
            self.take();
            let key = self.nested(Self::sort_key)?;
            self.expect(")")?;
            return Ok(key);
        }
        let expr = self.argument()?;
        Ok(SortKey { expr, descending: !self.eat("ASC") && self.eat("DESC") })
    }

    fn group_input(&mut self) -> Result<Keyed> {
        let keyed = self.keyed(true)?;
        Ok(Keyed { inner: !self.eat("OUTER") && self.eat("INNER"), ..keyed })
    }

    fn keyed(&mut self, allows_all: bool) -> Result<Keyed> {
        let input = self.input()?;
        let start = self.token.start;
        let keys = if allows_all && (self.eat("ALL") || self.eat("ANY")) {
            Vec::new()
        } else if self.eat("BY") {
            let key = self.argument()?;
            match *key.kind {
                ExprKind::Tuple(parts) if !parts.is_empty() => parts,
                _ => vec![key],
            }
        } else {
            return Err(self.unexpected("`BY`").with_help("several keys go in parentheses: `BY (a, b)`"));
        };
        Ok(Keyed { input, keys, inner: false, span: self.span_from(start) })
    }

    fn join(&mut self) -> Result<Operator> {
        let mut inputs = vec![self.keyed(false)?];
        let sides = [("LEFT", Outer::Left), ("RIGHT", Outer::Right), ("FULL", Outer::Full)];
        let outer = sides.into_iter().find(|(word, _)| self.eat(word)).map(|(_, outer)| outer);
        if outer.is_some() {
            self.eat("OUTER");
        }
        self.expect(",")?;
        inputs.extend(self.list(|parser| parser.keyed(false))?);
        if self.token.is_any(&["LEFT", "RIGHT", "FULL"]) {
            return Err(self.error(format!("{} goes after the first input's key", self.token.text)));
        }
        Ok(Operator::Join { inputs, outer, strategy: self.strategy()? })
    }

    /// `USING 'skewed'`, with or without the quotes.
    fn strategy(&mut self) -> Result<Option<Name>> {
        self.clause("USING", |parser| {
            if parser.token.kind == Kind::Word {
                return Ok(parser.take_name());
            }
            let span = parser.span_of(parser.token);
            Ok(Name::new(&parser.text("a strategy")?, span))
        })
    }

    fn dimensions(&mut self) -> Result<Dimensions> {
        let start = self.token.start;
        let rollup = self.eat("ROLLUP");
        if !rollup && !self.eat("CUBE") {
            return Err(self.unexpected("`CUBE(...)` or `ROLLUP(...)`"));
        }
        self.expect("(")?;
        let fields = self.list(Self::argument)?;
        self.expect(")")?;
        Ok(Dimensions { rollup, fields, span: self.span_from(start) })
    }

    fn stream(&mut self) -> Result<Operator> {
        let input = self.input()?;
        self.expect("THROUGH")?;
        let through = match self.backquoted() {
            Some(command) => Through::Command(command),
            None => Through::Defined(self.name("a command in backquotes, or the name of one")?),
        };
        Ok(Operator::Stream { input, through, schema: self.clause("AS", Self::schema)?.flatten() })
    }

    fn native(&mut self) -> Result<Operator> {
        let jar = self.text("the path of a jar")?;
        let paths = if self.at("(") { self.paths()? } else { Vec::new() };
        self.expect("STORE")?;
        let store = Box::new(self.store()?);
        self.expect("LOAD")?;
        Ok(Operator::Native { jar, paths, store, load: self.load()?, arguments: self.backquoted() })
    }

    /// `('a', 'b')`
    pub(super) fn paths(&mut self) -> Result<Vec<String>> {
        self.bracketed("()", |parser| parser.text("a path"))
    }
}
