//! Expressions and conditions, from the loosest operator to the tightest:
//!
//! ```text
//! OR    AND    NOT    == < MATCHES IN IS    + -    * / %    -x (type)x    x.f x#'k'
//! ```

use pigiron_types::{Arithmetic, Comparison, Literal, Type};

use super::Parser;
use crate::Result;
use crate::ast::{Column, Expr, ExprKind};
use crate::lexer::Kind;

const COMPARISONS: [(Comparison, &str); 6] = [
    (Comparison::Equal, "eq"),
    (Comparison::NotEqual, "neq"),
    (Comparison::Less, "lt"),
    (Comparison::LessOrEqual, "lte"),
    (Comparison::Greater, "gt"),
    (Comparison::GreaterOrEqual, "gte"),
];

impl Parser<'_, '_> {
    fn node(&self, start: usize, kind: ExprKind) -> Expr {
        Expr { kind: Box::new(kind), span: self.span_from(start) }
    }

    /// An expression, `*` or a range of fields.
    pub(super) fn argument(&mut self) -> Result<Expr> {
        let start = self.token.start;
        if self.eat("*") {
            return Ok(self.node(start, ExprKind::Range(None, None)));
        }
        let first = match self.at_column() && self.after(self.token).is("..") {
            true => Some(self.column()?),
            false => None,
        };
        if !self.eat("..") {
            return self.expression();
        }
        let last = if first.is_none() || self.at_column() { Some(self.column()?) } else { None };
        Ok(self.node(start, ExprKind::Range(first, last)))
    }

    pub(super) fn expression(&mut self) -> Result<Expr> {
        self.junction("OR", ExprKind::Or, |parser| parser.junction("AND", ExprKind::And, Self::negation))
    }

    fn junction(
        &mut self,
        keyword: &str,
        combine: fn(Vec<Expr>) -> ExprKind,
        operand: fn(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        let start = self.token.start;
        let first = operand(self)?;
        if !self.at(keyword) {
            return Ok(first);
        }
        let mut operands = vec![first];
        while self.eat(keyword) {
            operands.push(operand(self)?);
        }
        Ok(self.node(start, combine(operands)))
    }

    fn negation(&mut self) -> Result<Expr> {
        let start = self.token.start;
        if !self.eat("NOT") {
            return self.comparison();
        }
        let operand = self.nested(Self::negation)?;
        Ok(self.node(start, ExprKind::Not(operand)))
    }

    fn comparison(&mut self) -> Result<Expr> {
        let start = self.token.start;
        let left = self.sum()?;
        let comparison = COMPARISONS.into_iter().find(|(op, word)| self.at(op.symbol()) || self.at(word));
        let kind = if let Some((op, _)) = comparison {
            self.take();
            if op == Comparison::Less && self.at(">") {
                return Err(self.error("`<>` is not an operator").with_help("inequality is written `!=`"));
            }
            ExprKind::Compare(op, left, self.sum()?)
        } else if self.eat("MATCHES") {
            ExprKind::Matches(left, self.sum()?)
        } else if self.eat("IN") {
            ExprKind::In(left, self.nested(Self::in_list)?)
        } else if self.eat("IS") {
            let negated = self.eat("NOT");
            self.expect("NULL")?;
            let test = ExprKind::IsNull(left);
            if negated { ExprKind::Not(self.node(start, test)) } else { test }
        } else if self.at("NOT") && self.after(self.token).is_any(&["IN", "MATCHES"]) {
            return Err(self
                .error("NOT goes before the whole condition")
                .with_help("write `NOT x IN (...)`"));
        } else {
            return Ok(left);
        };
        Ok(self.node(start, kind))
    }

    fn in_list(&mut self) -> Result<Vec<Expr>> {
        self.expect("(")?;
        let items = self.list(Self::sum)?;
        self.expect(")")?;
        Ok(items)
    }

    fn sum(&mut self) -> Result<Expr> {
        use Arithmetic::*;
        self.chain(&[Add, Subtract], |parser| parser.chain(&[Multiply, Divide, Remainder], Self::operand))
    }

    fn chain(&mut self, operators: &[Arithmetic], operand: fn(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let start = self.token.start;
        let first = operand(self)?;
        let mut rest = Vec::new();
        while let Some(op) = operators.iter().find(|op| self.at(op.symbol())) {
            self.take();
            rest.push((*op, operand(self)?));
        }
        Ok(if rest.is_empty() { first } else { self.node(start, ExprKind::Arithmetic(first, rest)) })
    }

    fn operand(&mut self) -> Result<Expr> {
        self.nested(|parser| {
            let start = parser.token.start;
            let kind = if parser.eat("+") {
                ExprKind::Parenthesized(parser.operand()?)
            } else if parser.eat("-") {
                match parser.token.kind {
                    Kind::Number => parser.number("-")?,
                    _ => ExprKind::Negate(parser.operand()?),
                }
            } else if let Some(ty) = parser.cast_type()? {
                ExprKind::Cast(ty, parser.operand()?)
            } else {
                let primary = parser.primary()?;
                return parser.dereferences(parser.node(start, primary));
            };
            Ok(parser.node(start, kind))
        })
    }

    /// The `(type)` of a cast, if one comes next.
    fn cast_type(&mut self) -> Result<Option<Type>> {
        if !self.at("(") {
            return Ok(None);
        }
        let before = self.taken;
        self.take();
        if self.at_type_keyword() && !self.after(self.token).is(".") {
            let ty = self.data_type(false)?;
            self.expect(")")?;
            return Ok(Some(ty));
        }
        // `([])` is a cast only if something follows for it to cast.
        if self.at("[")
            && let Ok(ty) = self.data_type(false)
            && self.eat(")")
            && (self.at_column() || self.token.is_any(&["(", "[", "null"]))
        {
            return Ok(Some(ty));
        }
        self.move_to(before);
        Ok(None)
    }

    /// A field, and any `.member` and `#'key'` after it.
    pub(super) fn path(&mut self) -> Result<Expr> {
        let start = self.token.start;
        let column = ExprKind::Column(self.column()?);
        self.nested(|parser| parser.dereferences(parser.node(start, column)))
    }

    fn dereferences(&mut self, mut expr: Expr) -> Result<Expr> {
        let start = expr.span.start as usize;
        loop {
            let kind = if self.eat(".") {
                let members = if self.eat("(") { self.members()? } else { vec![self.column()?] };
                ExprKind::Members(expr, members)
            } else if self.eat("#") {
                let key = if self.eat("null") { None } else { Some(self.text("the key of the map")?) };
                ExprKind::Lookup(expr, key)
            } else {
                return Ok(expr);
            };
            self.deepen()?;
            expr = self.node(start, kind);
        }
    }

    fn members(&mut self) -> Result<Vec<Column>> {
        let members = self.list(Self::column)?;
        self.expect(")")?;
        Ok(members)
    }

    fn at_column(&self) -> bool {
        self.token.kind == Kind::Position || self.at_name() || self.at("group") || self.at_label()
    }

    fn column(&mut self) -> Result<Column> {
        if self.token.kind == Kind::Position {
            let span = self.span_of(self.token);
            let position =
                self.token.text[1..].parse::<i32>().map_err(|_| self.error("this position is too large"))?;
            self.take();
            return Ok(Column::Position(position as usize, span));
        }
        let name = if self.at_column() { self.take_name() } else { self.name("a field")? };
        Ok(Column::Named(self.masked(name)))
    }

    fn primary(&mut self) -> Result<ExprKind> {
        let words =
            [("null", Literal::Null), ("true", Literal::Boolean(true)), ("false", Literal::Boolean(false))];
        if let Some((_, literal)) = words.into_iter().find(|(word, _)| self.at(word)) {
            self.take();
            return Ok(ExprKind::Literal(literal));
        }
        let kind = self.token.kind;
        match kind {
            Kind::Number => self.number(""),
            Kind::Text => Ok(ExprKind::Literal(Literal::Text(self.text("text")?))),
            _ if self.at("(") => self.parenthesized(),
            _ if self.at("{") => self.bracketed("{}", Self::argument).map(ExprKind::Bag),
            _ if self.at("[") => self.map(),
            _ if self.eat("CASE") => self.case(),
            _ if self.eat("INVOKE") => self.invoke(),
            _ if self.at("FLATTEN") => Err(self.error("FLATTEN must be a whole item of GENERATE")),
            Kind::Word if self.at_call() => {
                Ok(ExprKind::Call(self.dotted_name("a function")?, self.bracketed("()", Self::argument)?))
            }
            Kind::Word | Kind::Position => self.column().map(ExprKind::Column),
            _ => Err(self.unexpected("an expression")),
        }
    }

    /// Tells `a.b.c(` from `a.b.c`.
    fn at_call(&self) -> bool {
        let mut next = self.after(self.token);
        while next.is_any(&[".", "$"]) {
            let part = self.after(next);
            if part.kind != Kind::Word {
                return false;
            }
            next = self.after(part);
        }
        next.is("(")
    }

    /// A tuple, a choice, or plain grouping.
    fn parenthesized(&mut self) -> Result<ExprKind> {
        self.take();
        if self.eat(")") {
            return Ok(ExprKind::Tuple(Vec::new()));
        }
        let signed = self.at("-");
        let first = self.argument()?;
        let kind = if self.eat("?") {
            let value = self.expression()?;
            self.expect(":")?;
            ExprKind::Case {
                subject: None,
                branches: vec![(first, value)],
                otherwise: Some(self.expression()?),
            }
        } else if self.eat(",") {
            ExprKind::Tuple(std::iter::once(first).chain(self.list(Self::argument)?).collect())
        } else if matches!(*first.kind, ExprKind::Range(..)) || (first.is_constant() && !signed) {
            // `(1)` is a tuple of one field; `(n)` and `(-1)` are not.
            ExprKind::Tuple(vec![first])
        } else {
            ExprKind::Parenthesized(first)
        };
        self.expect(")")?;
        Ok(kind)
    }

    fn map(&mut self) -> Result<ExprKind> {
        let first = self.after(self.token);
        let constant = first.is("]") || (first.kind == Kind::Text && self.after(first).is("#"));
        if !constant {
            return Ok(ExprKind::Map { items: self.bracketed("[]", Self::argument)?, constant });
        }
        let entries = self.bracketed("[]", |parser| {
            let start = parser.token.start;
            let key = ExprKind::Literal(Literal::Text(parser.text("a key")?));
            let key = parser.node(start, key);
            parser.expect("#")?;
            Ok([key, parser.sum()?])
        })?;
        Ok(ExprKind::Map { items: entries.into_iter().flatten().collect(), constant })
    }

    fn case(&mut self) -> Result<ExprKind> {
        let subject = if self.at("WHEN") { None } else { Some(self.sum()?) };
        let mut branches = Vec::new();
        while branches.is_empty() || self.at("WHEN") {
            self.expect("WHEN")?;
            let test = self.expression()?;
            self.expect("THEN")?;
            branches.push((test, self.expression()?));
        }
        let otherwise = self.clause("ELSE", Self::expression)?;
        self.expect("END")?;
        Ok(ExprKind::Case { subject, branches, otherwise })
    }

    fn invoke(&mut self) -> Result<ExprKind> {
        let target = self.clause("(", Self::argument)?;
        self.expect(if target.is_some() { ")" } else { "&" })?;
        let method = self.dotted_name("a Java method")?;
        Ok(ExprKind::Invoke { target, method, arguments: self.bracketed("()", Self::argument)? })
    }
}
