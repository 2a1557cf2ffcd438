//! What follows `FOREACH input`: `GENERATE ...`, or a block of assignments that ends in it.

use super::Parser;
use crate::Result;
use crate::ast::{Block, Expr, Item, Local};

impl Parser<'_, '_> {
    pub(super) fn block(&mut self) -> Result<Block> {
        if !self.eat("{") {
            return Ok(Block { locals: Vec::new(), items: self.generate()? });
        }
        let mut locals = Vec::new();
        while !self.at("GENERATE") {
            if self.eat(";") {
                continue;
            }
            let name = self.name("an assignment or `GENERATE`")?;
            self.expect("=")?;
            locals.push((name, self.local()?));
            self.expect(";")?;
        }
        let items = self.generate()?;
        self.expect(";")?;
        while self.eat(";") {}
        self.expect("}")?;
        Ok(Block { locals, items })
    }

    fn generate(&mut self) -> Result<Vec<Item>> {
        self.expect("GENERATE")?;
        self.list(Self::item)
    }

    fn item(&mut self) -> Result<Item> {
        let flatten = self.eat("FLATTEN");
        if flatten {
            self.expect("(")?;
        }
        let expr = self.argument()?;
        if flatten {
            self.expect(")")?;
        }
        Ok(Item { expr, flatten, declared: self.clause("AS", Self::schema)?.flatten() })
    }

    fn local(&mut self) -> Result<Local> {
        Ok(if self.eat("FILTER") {
            let bag = self.bag()?;
            self.expect("BY")?;
            Local::Filter(bag, self.expression()?)
        } else if self.eat("ORDER") {
            Local::Order(self.bag()?, self.order()?)
        } else if self.eat("DISTINCT") {
            Local::Distinct(self.bag()?)
        } else if self.eat("LIMIT") {
            Local::Limit(self.bag()?, self.expression()?)
        } else if self.eat("CROSS") {
            Local::Cross(self.list(Self::bag)?)
        } else if self.eat("FOREACH") {
            Local::Foreach(self.bag()?, self.generate()?)
        } else if self.token.is_any(&["COGROUP", "JOIN", "UNION", "SAMPLE", "LOAD", "STREAM"])
            || (self.token.is_any(&["GROUP", "RANK", "CUBE"])
                && self.after(self.after(self.token)).is_any(&["BY", "ALL"]))
        {
            return Err(self
                .error(format!("{} cannot be used inside FOREACH", self.token.text.to_ascii_uppercase()))
                .with_help("a block allows CROSS, DISTINCT, FILTER, FOREACH, LIMIT and ORDER"));
        } else {
            Local::Value(self.expression()?)
        })
    }

    /// The input of a nested operator.
    fn bag(&mut self) -> Result<Expr> {
        if !self.eat("(") {
            return self.path();
        }
        let bag = self.expression()?;
        self.expect(")")?;
        Ok(bag)
    }
}
