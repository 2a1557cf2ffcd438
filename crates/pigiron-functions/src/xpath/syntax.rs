//! XPath expressions and their parser.

use super::Kind;

/// How many operators and brackets may lie above any part of an expression.
const MAX_DEPTH: usize = 100;

/// From the loosest binding to the tightest. Within a level, longer symbols come first.
const OPERATORS: &[&[&str]] =
    &[&["or"], &["and"], &["=", "!="], &["<=", "<", ">=", ">"], &["+", "-"], &["*", "div", "mod"], &["|"]];

pub(crate) enum Expr {
    Number(f64),
    Text(String),
    Binary(&'static str, Box<Expr>, Box<Expr>),
    Call(String, Vec<Expr>),
    Root,
    Context,
    Filter(Box<Expr>, Vec<Expr>),
    Path(Box<Expr>, Vec<Step>),
}

pub(crate) struct Step {
    pub axis: Axis,
    /// Any kind if `None`.
    pub kind: Option<Kind>,
    /// With any prefix. `*` stands for any local name.
    pub name: Option<String>,
    pub predicates: Vec<Expr>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Axis {
    Child,
    Attribute,
    Own,
    Parent,
    Descendant { or_self: bool },
    Ancestor { or_self: bool },
    Following { siblings: bool },
    Preceding { siblings: bool },
}

/// `None` if it is malformed.
pub(crate) fn parse(expression: &str) -> Option<Expr> {
    let mut parser = Parser { rest: expression };
    parser.binary(0, 0).filter(|_| parser.rest.trim().is_empty())
}

struct Parser<'a> {
    rest: &'a str,
}

fn any_node(axis: Axis) -> Step {
    Step { axis, kind: None, name: None, predicates: Vec::new() }
}

impl<'a> Parser<'a> {
    fn eat(&mut self, symbol: &str) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, symbol: &str) -> Option<()> {
        self.eat(symbol).then_some(())
    }

    fn take(&mut self, accepts: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest.trim_start();
        let taken;
        (taken, self.rest) = rest.split_at(rest.find(|character| !accepts(character)).unwrap_or(rest.len()));
        taken
    }

    /// A name without a prefix, or `*`.
    fn word(&mut self) -> Option<&'a str> {
        if self.eat("*") {
            return Some("*");
        }
        let word = self.take(|character| character.is_alphanumeric() || "-_.".contains(character));
        word.starts_with(|first: char| first.is_alphabetic() || first == '_').then_some(word)
    }

    fn binary(&mut self, level: usize, mut depth: usize) -> Option<Expr> {
        if depth > MAX_DEPTH {
            return None;
        }
        let Some(operators) = OPERATORS.get(level) else { return self.path(depth) };
        if operators == &["|"] && self.eat("-") {
            return Some(Expr::Binary(
                "*",
                Box::new(Expr::Number(-1.0)),
                Box::new(self.binary(level, depth + 1)?),
            ));
        }
        let mut left = self.binary(level + 1, depth)?;
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            depth += 1;
            left = Expr::Binary(operator, Box::new(left), Box::new(self.binary(level + 1, depth)?));
        }
        Some(left)
    }

    fn path(&mut self, depth: usize) -> Option<Expr> {
        let (before, mut steps) = (self.rest, Vec::new());
        let start = match self.primary(depth)? {
            Some(primary) => Expr::Filter(Box::new(primary), self.predicates(depth)?),
            None if before.trim() == "/" => {
                self.rest = "";
                Expr::Root
            }
            None if before.trim_start().starts_with('/') => Expr::Root,
            None => {
                steps.push(self.step(depth)?);
                Expr::Context
            }
        };
        while self.eat("/") {
            if let Some(rest) = self.rest.strip_prefix('/') {
                self.rest = rest;
                steps.push(any_node(Axis::Descendant { or_self: true }));
            }
            steps.push(self.step(depth)?);
        }
        Some(if steps.is_empty() { start } else { Expr::Path(Box::new(start), steps) })
    }

    /// A constant, a bracket or a call. Nothing is taken if a step comes next instead.
    fn primary(&mut self, depth: usize) -> Option<Option<Expr>> {
        let before = self.rest;
        if let Some(quote) = ["'", "\""].into_iter().find(|quote| self.eat(quote)) {
            let text;
            (text, self.rest) = self.rest.split_once(quote)?;
            return Some(Some(Expr::Text(text.to_owned())));
        }
        if self.eat("(") {
            let inner = self.binary(0, depth + 1)?;
            return self.expect(")").map(|()| Some(inner));
        }
        if let Ok(number) = self.take(|character| character.is_ascii_digit() || character == '.').parse() {
            return Some(Some(Expr::Number(number)));
        }
        self.rest = before;
        let Some(name) = self.word().filter(|name| node_type(name).is_none() && self.eat("(")) else {
            self.rest = before;
            return Some(None);
        };
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() {
                self.expect(",")?;
            }
            arguments.push(self.binary(0, depth + 1)?);
        }
        Some(Some(Expr::Call(name.to_owned(), arguments)))
    }

    fn step(&mut self, depth: usize) -> Option<Step> {
        if self.eat("..") {
            return Some(any_node(Axis::Parent));
        }
        if self.eat(".") {
            return Some(any_node(Axis::Own));
        }
        let mut axis = if self.eat("@") { Axis::Attribute } else { Axis::Child };
        let mut word = self.word()?;
        if self.eat("::") {
            (axis, word) = (axis_named(word)?, self.word()?);
        }
        let (kind, name) = if self.eat("(") {
            self.expect(")")?;
            (node_type(word)?, None)
        } else {
            let name = if self.eat(":") { format!("{word}:{}", self.word()?) } else { word.to_owned() };
            (Some(if axis == Axis::Attribute { Kind::Attribute } else { Kind::Element }), Some(name))
        };
        Some(Step { axis, kind, name, predicates: self.predicates(depth)? })
    }

    fn predicates(&mut self, depth: usize) -> Option<Vec<Expr>> {
        let mut predicates = Vec::new();
        while self.eat("[") {
            predicates.push(self.binary(0, depth + 1)?);
            self.expect("]")?;
        }
        Some(predicates)
    }
}

fn node_type(name: &str) -> Option<Option<Kind>> {
    match name {
        "node" => Some(None),
        "text" => Some(Some(Kind::Text)),
        "comment" => Some(Some(Kind::Comment)),
        "processing-instruction" => Some(Some(Kind::Instruction)),
        _ => None,
    }
}

fn axis_named(name: &str) -> Option<Axis> {
    let (or_self, siblings) = (name.ends_with("-or-self"), name.ends_with("-sibling"));
    Some(match name {
        "child" => Axis::Child,
        "attribute" => Axis::Attribute,
        "self" => Axis::Own,
        "parent" => Axis::Parent,
        "descendant" | "descendant-or-self" => Axis::Descendant { or_self },
        "ancestor" | "ancestor-or-self" => Axis::Ancestor { or_self },
        "following" | "following-sibling" => Axis::Following { siblings },
        "preceding" | "preceding-sibling" => Axis::Preceding { siblings },
        _ => return None,
    })
}
