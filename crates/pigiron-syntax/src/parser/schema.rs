//! Schemas and types: `(id:int, tags:{t:(tag:chararray)}, attributes:[])`.
//!
//! What has no type is raw bytes. What has a type but no name is `val_0`, `tuple_0`, `bag_0` or
//! `map_0`, counted per list, except in a cast.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use pigiron_types::{Content, Field, Shape, Type};

use super::Parser;
use crate::ast::{Declared, Name};
use crate::lexer::Kind;
use crate::{Diagnostic, Result, Span};

const COMPLEX_TYPES: [&str; 3] = ["tuple", "bag", "map"];

/// Parses schema text, as functions and loaders take it: `a:int, b:{(x)}`.
///
/// ```
/// let shape = pigiron_syntax::parse_schema("a:int, b:{(x)}").unwrap();
/// assert_eq!(shape.to_string(), "a: int,b: {(x: bytearray)}");
/// ```
pub fn parse_schema(text: &str) -> std::result::Result<Shape, String> {
    let mut parser = Parser::new(text, Span::default(), &mut [], false);
    let fields = parser.list(|parser| parser.field(true)).and_then(|fields| match parser.token.kind {
        Kind::End => shape(fields, true),
        _ => Err(parser.unexpected("`,`")),
    });
    fields.map_err(|error| format!("cannot read the schema '{text}': {error}"))
}

impl Parser<'_, '_> {
    /// What follows AS: one field, or a list in parentheses. An empty list declares nothing.
    pub(super) fn schema(&mut self) -> Result<Option<Declared>> {
        let start = self.token.start;
        let fields = if self.at("(") {
            self.bracketed("()", |parser| parser.field(true))?
        } else {
            vec![self.field(true)?]
        };
        Ok(match shape(fields, true)? {
            Shape::Known(fields) => Some(Declared { fields, span: self.span_from(start) }),
            Shape::Ragged(_) => None,
        })
    }

    pub(super) fn at_type_keyword(&self) -> bool {
        self.token.is_any(&COMPLEX_TYPES) || Type::SIMPLE.iter().any(|ty| self.at(ty.keyword()))
    }

    /// Any word can be declared when a colon follows it directly.
    pub(super) fn at_label(&self) -> bool {
        self.token.kind == Kind::Word && self.text[self.token.end()..].starts_with(':')
    }

    fn field(&mut self, invent_names: bool) -> Result<(Option<Name>, Type)> {
        if !self.at_label() && (self.at_type_keyword() || self.token.is_any(&["(", "{", "["])) {
            return Ok((None, self.data_type(invent_names)?));
        }
        let name = if self.at_label() { self.take_name() } else { self.name("a field name")? };
        if self.at_type_keyword() || self.token.is_any(&["(", "{", "["]) {
            return Err(self.error(format!("a colon is missing between `{name}` and its type")));
        }
        let ty = self.clause(":", |parser| parser.data_type(invent_names))?;
        Ok((Some(name), ty.unwrap_or(Type::Bytes)))
    }

    pub(super) fn data_type(&mut self, invent_names: bool) -> Result<Type> {
        if let Some(simple) = Type::SIMPLE.into_iter().find(|ty| self.at(ty.keyword())) {
            self.take();
            return Ok(simple);
        }
        self.nested(|parser| {
            if parser.at("tuple") || parser.at("(") {
                parser.tuple_type(invent_names).map(Type::Tuple)
            } else if parser.eat("bag") || parser.at("{") {
                parser.bag_type(invent_names)
            } else if parser.eat("map") || parser.at("[") {
                parser.map_type(invent_names)
            } else {
                Err(parser.unknown_type())
            }
        })
    }

    fn tuple_type(&mut self, invent_names: bool) -> Result<Shape> {
        self.eat("tuple");
        shape(self.bracketed("()", |parser| parser.field(invent_names))?, invent_names)
    }

    fn bag_type(&mut self, invent_names: bool) -> Result<Type> {
        self.expect("{")?;
        let name = self.label().filter(|name| !name.eq_ignore_ascii_case("null"));
        let shape = if self.at("}") { Shape::Ragged(Content::Raw) } else { self.tuple_type(invent_names)? };
        self.expect("}")?;
        Ok(Type::Bag(shape, name))
    }

    fn map_type(&mut self, invent_names: bool) -> Result<Type> {
        self.expect("[")?;
        if self.eat("]") {
            return Ok(Type::map(Type::Bytes));
        }
        let (label, values) = (self.label(), self.data_type(invent_names)?);
        self.expect("]")?;
        let label = label.or_else(|| values.is_bytearray().then(Arc::default));
        Ok(Type::labelled_map(values, label))
    }

    /// The `name:` before a bag's tuple or a map's value.
    fn label(&mut self) -> Option<Arc<str>> {
        if self.token.kind != Kind::Word || !self.after(self.token).is(":") {
            return None;
        }
        let name = self.take().text.into();
        self.take();
        Some(name)
    }

    fn unknown_type(&self) -> Diagnostic {
        if self.token.kind != Kind::Word {
            return self.unexpected("a type");
        }
        let word = self.token.text;
        let error = self.error(format!("`{word}` is not a type"));
        let ours = match &*word.to_ascii_lowercase() {
            "string" | "str" | "text" | "varchar" | "char" => "chararray",
            "integer" | "short" | "smallint" | "tinyint" => "int",
            "bigint" => "long",
            "bool" => "boolean",
            "date" | "timestamp" => "datetime",
            "decimal" | "numeric" => "bigdecimal",
            _ => return error.suggesting(word, Type::SIMPLE.iter().map(Type::keyword).chain(COMPLEX_TYPES)),
        };
        error.with_help(format!("Pig Latin calls it `{ours}`"))
    }
}

fn shape(fields: Vec<(Option<Name>, Type)>, invent_names: bool) -> Result<Shape> {
    if fields.is_empty() {
        return Ok(Shape::Ragged(Content::Raw));
    }
    let mut seen = HashSet::new();
    if let Some(name) = fields.iter().flat_map(|(name, _)| name).find(|name| !seen.insert(&name.text)) {
        return Err(Diagnostic::new(name.span, format!("two fields are named `{name}`")));
    }
    let mut counts = HashMap::new();
    let mut invent = |ty: &Type| {
        let stem = if ty.is_complex() { ty.keyword() } else { "val" };
        let number = counts.entry(stem).and_modify(|count| *count += 1).or_insert(0);
        format!("{stem}_{number}").into()
    };
    Ok(Shape::of(fields.into_iter().map(|(name, ty)| {
        let name = name.map(|name| name.text).or_else(|| invent_names.then(|| invent(&ty)));
        Field { name, ty }
    })))
}
