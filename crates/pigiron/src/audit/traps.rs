//! What runs, but probably not as its author meant.

use std::collections::HashSet;
use std::sync::Arc;

use pigiron_syntax::Diagnostic;
use pigiron_syntax::ast::{
    Block, Column, Command, Expr, ExprKind, Local, Operator, Relation, Statement, StatementKind,
};
use pigiron_types::{Comparison, Literal, nearest};

use super::needs::{exprs, relations};
use super::{Finding, Kind};

/// The properties that change what pigiron does, and others that scripts often set. A key that is nearly one of
/// these is a slip; any other may be some library's.
const PROPERTIES: &str = "default_parallel job.name job.priority debug stream.skippath stop.on.failure \
    output.compression.enabled output.compression.codec parquet.compression orc.compress avro.output.codec \
    textinputformat.record.delimiter udf.import.list mapred.output.compress mapred.output.compression.codec \
    mapreduce.output.fileoutputformat.compress mapreduce.output.fileoutputformat.compress.codec \
    mapreduce.output.fileoutputformat.compress.type pig.additional.jars pig.blacklist pig.whitelist \
    pig.datetime.default.tz pig.default.load.func pig.default.store.func pig.import.search.path \
    pig.store.schema.disambiguate pig.streaming.udf.python.command pig.tmpfilecompression pig.splitCombination \
    pig.noSplitCombination pig.maxCombinedSplitSize pigiron.memory.limit pigiron.threads pigiron.spill.dir \
    pigiron.split.size pigiron.rewrites pigiron.udf.parallel pigiron.java.options pigiron.java.libraries \
    fs.s3a.access.key fs.s3a.secret.key fs.s3a.session.token fs.s3a.endpoint";

/// Keys have long prefixes in common, so only so many slips make one a misspelling of another.
const MOST_SLIPS: usize = 2;

#[derive(Default)]
pub struct Traps {
    /// The aliases whose rows come from an ORDER.
    ordered: HashSet<Arc<str>>,
    is_last_ordered: bool,
}

impl Traps {
    pub fn of(&mut self, statement: &Statement) -> Vec<Diagnostic> {
        let mut found: Vec<_> = exprs(statement).into_iter().filter_map(compares_with_null).collect();
        for relation in relations(statement) {
            match &*relation.operator {
                Operator::Limit(input, _) if !self.is_ordered(input) => {
                    found.push(unordered_limit(relation.span))
                }
                Operator::Foreach(_, block) => found.extend(unordered_nested_limits(block)),
                _ => {}
            }
        }
        match &statement.kind {
            StatementKind::Assign(alias, relation) => {
                self.is_last_ordered = self.is_ordered(relation);
                if let Some(alias) = alias {
                    self.ordered.remove(&alias.text);
                    self.ordered.extend(self.is_last_ordered.then(|| alias.text.clone()));
                }
            }
            StatementKind::Command(Command::Set { key: Some(key), value: Some(_) }) => {
                found.extend(misspelt(key).map(|meant| {
                    let message = format!("`{key}` is no property, so this SET does nothing");
                    Diagnostic::new(statement.span, message).with_help(format!("did you mean `{meant}`?"))
                }));
            }
            _ => {}
        }
        found
    }

    fn is_ordered(&self, relation: &Relation) -> bool {
        match &*relation.operator {
            Operator::Alias(name) => {
                self.ordered.contains(&name.text) || self.ordered.contains(&name.written)
            }
            Operator::Previous => self.is_last_ordered,
            Operator::Order(..) => true,
            Operator::Rank { input, keys, .. } => !keys.is_empty() || self.is_ordered(input),
            Operator::Filter(input, _) | Operator::Foreach(input, _) | Operator::Limit(input, _) => {
                self.is_ordered(input)
            }
            _ => false,
        }
    }
}

fn unordered_limit(span: pigiron_syntax::Span) -> Diagnostic {
    Diagnostic::new(span, "LIMIT without ORDER keeps any rows, and not always the ones that Pig keeps")
        .with_help("ORDER first, unless any will do")
}

fn unordered_nested_limits(block: &Block) -> Vec<Diagnostic> {
    let (mut ordered, mut found) = (HashSet::new(), Vec::new());
    for (name, local) in &block.locals {
        let is_ordered = |bag: &Expr| {
            let whole = if let ExprKind::Members(whole, _) = &*bag.kind { whole } else { bag };
            matches!(&*whole.kind, ExprKind::Column(Column::Named(name)) if ordered.contains(&name.written))
        };
        let keeps_order = match local {
            Local::Order(..) => true,
            Local::Limit(bag, _) if !is_ordered(bag) => {
                found.push(unordered_limit(name.span));
                false
            }
            Local::Limit(bag, _) | Local::Filter(bag, _) | Local::Foreach(bag, _) | Local::Value(bag) => {
                is_ordered(bag)
            }
            Local::Distinct(_) | Local::Cross(_) => false,
        };
        ordered.extend(keeps_order.then(|| name.written.clone()));
    }
    found
}

fn compares_with_null(expr: &Expr) -> Option<Diagnostic> {
    let ExprKind::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual), left, right) = &*expr.kind
    else {
        return None;
    };
    let meant = if *comparison == Comparison::Equal { "IS NULL" } else { "IS NOT NULL" };
    [left, right].iter().any(|side| matches!(*side.kind, ExprKind::Literal(Literal::Null))).then(|| {
        Diagnostic::new(expr.span, format!("`{} null` is never true", comparison.symbol()))
            .with_help(format!("write `{meant}`"))
    })
}

fn misspelt(key: &str) -> Option<&'static str> {
    let near = nearest(key, PROPERTIES.split_whitespace())?;
    (near != key && strsim::osa_distance(&key.to_lowercase(), &near.to_lowercase()) <= MOST_SLIPS)
        .then_some(near)
}

/// `%default n 5;` gives `5;`. The parser never sees such lines, so the text is searched.
pub fn semicolons_in_values(text: &str, file: &str) -> Vec<Finding> {
    let trap = |(at, line): (usize, &str)| {
        let [directive, name, value, ..] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        let is_bare = !value.starts_with(['\'', '"', '`']);
        let is_directive = ["%default", "%declare"].iter().any(|known| directive.eq_ignore_ascii_case(known));
        (is_directive && is_bare && value.ends_with(';')).then(|| Finding {
            kind: Kind::Warning,
            name: None,
            message: format!("the semicolon is part of the value of `{name}`"),
            help: Some("remove it, or put the value in quotes".into()),
            file: file.to_owned(),
            line: at + 1,
            column: line.chars().take_while(|next| *next != ';').count() + 1,
        })
    };
    text.lines().enumerate().filter_map(trap).collect()
}
