//! Statements to relations. Names are resolved, every cast is made explicit, and the many forms of
//! Pig Latin are reduced to the few operators of [`Plan`]:
//!
//! ```text
//! b = FOREACH a GENERATE n + 1.5, FLATTEN(words);
//!
//! Project [Cast($0) + 1.5, $1]  ─▶  Unnest 1  ─▶  Project [$0, Member 0 of $1]
//! ```
//!
//! [`Planner`] holds what lasts from one statement to the next; a [`Builder`] plans one statement.

mod block;
mod builder;
mod coercion;
mod complex;
mod cube;
mod expression;
mod generate;
mod keyed;
mod names;
mod relation;
mod stream;
mod union;
mod value;

use std::collections::HashMap;
use std::sync::Arc;

use pigiron_syntax::ast::{self, Name, Operator, StatementKind};
use pigiron_syntax::{Diagnostic, Result};
use pigiron_types::{Argument, BindError, Binding, Field, FunctionRef, Shape};

use crate::{Load, Op, Plan, Relation, RelationId, Step};
use builder::{Builder, Problem};
pub use builder::{MAX_EXPRESSION_DEPTH, MAX_STATEMENT_SIZE};
pub use names::NO_SCHEMA;

/// The function behind INVOKE. Its constructor argument names the method.
const INVOKE: &str = "pigiron.host.MethodCall";

/// What the planner needs to know about functions and files.
pub trait Resolver {
    fn has_function(&self, name: &str) -> bool;

    fn function(
        &self,
        function: &FunctionRef,
        arguments: &[Argument],
    ) -> std::result::Result<Binding, BindError>;

    /// The [whole](Load::whole) of a location. Without USING there is no loader. `declared` is its AS clause.
    fn load(
        &self,
        location: &str,
        loader: Option<&FunctionRef>,
        declared: Option<&[Field]>,
    ) -> std::result::Result<Load, BindError>;

    /// The delimiter that a STREAM's USING clause names.
    fn delimiter(&self, serializer: &FunctionRef) -> std::result::Result<u8, BindError> {
        Err(BindError::new(format!("{serializer} is not known here")))
    }
}

#[derive(Default)]
pub struct Planner {
    plan: Plan,
    /// As in Pig, a wrong field or type in a statement counts only once an output needs its relation.
    aliases: HashMap<Arc<str>, Result<Table>>,
    /// The alias that `@` stands for.
    previous: Option<Arc<str>>,
    functions: HashMap<Arc<str>, FunctionRef>,
    commands: HashMap<Arc<str>, ast::StreamCommand>,
    /// The projection that serves each `relation.field`.
    scalars: HashMap<(RelationId, usize), RelationId>,
    fields: names::FieldIndex,
    unnamed_relations: usize,
    unreported: Vec<Diagnostic>,
    /// Every mistake is an error at its own statement, which then changes nothing.
    pub is_strict: bool,
    /// Scalars that look like a slip for a field of the row. Only running tells whether they fail.
    pub doubtful_scalars: Vec<Diagnostic>,
}

/// A relation as the script knows it.
#[derive(Clone, Debug)]
pub struct Table {
    pub id: RelationId,
    /// Names its bag after GROUP and prefixes its fields after JOIN.
    pub alias: Arc<str>,
    /// `FLATTEN(STRSPLIT(s)) AS (a, b)` names two pieces, but Pig stores however many there were.
    /// This relation has the columns of `id`, then each such row in full as a ragged tuple.
    unpadded: Option<RelationId>,
    /// The bags that its FOREACH block named, for `DESCRIBE alias::local`.
    locals: Vec<(Arc<str>, Shape)>,
}

impl Planner {
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Takes a statement that gives a name a meaning. STORE and commands are the caller's.
    pub fn define(&mut self, statement: &StatementKind, resolver: &dyn Resolver) -> Result<()> {
        match statement {
            StatementKind::Assign(alias, relation) => self.assign(alias.as_ref(), relation, resolver)?,
            StatementKind::Split(split) => self.split(split, resolver)?,
            StatementKind::Assert { input, condition, message } => {
                self.assert(input, condition, message.as_deref(), resolver)?;
            }
            StatementKind::DefineFunction(name, definition) => {
                self.functions.insert(name.text.clone(), self.function(&definition.function));
            }
            StatementKind::DefineCommand(name, command) => {
                self.commands.insert(name.text.clone(), command.clone());
            }
            StatementKind::Store(_) | StatementKind::Command(_) => {}
        }
        Ok(())
    }

    /// `alias = relation;`
    pub fn assign(
        &mut self,
        alias: Option<&Name>,
        relation: &ast::Relation,
        resolver: &dyn Resolver,
    ) -> Result<()> {
        let alias = alias.map_or_else(|| self.invent_alias(), |alias| alias.text.clone());
        let table = Builder::new(self, resolver).relation(relation, Some(alias.clone()));
        self.bind(alias, table)
    }

    fn split(&mut self, split: &ast::Split, resolver: &dyn Resolver) -> Result<()> {
        let branches = Builder::new(self, resolver).split(split)?;
        if let Some(problem) =
            branches.iter().find_map(|(_, table)| table.as_ref().err()).filter(|_| self.is_strict)
        {
            return Err(problem.diagnostic.clone());
        }
        for (alias, table) in branches {
            self.bind(alias.text.clone(), table)?;
        }
        Ok(())
    }

    /// From here on the alias stands for its checked rows.
    fn assert(
        &mut self,
        input: &ast::Relation,
        condition: &ast::Expr,
        message: Option<&str>,
        resolver: &dyn Resolver,
    ) -> Result<()> {
        let alias = self.alias_of(input)?.unwrap_or_else(|| self.invent_alias());
        let table = Builder::new(self, resolver).assert(input, condition, message);
        self.bind(alias, table)
    }

    /// What a function's name stands for. As in Pig, a DEFINE also decides the arguments.
    pub fn function(&self, function: &FunctionRef) -> FunctionRef {
        self.functions.get(&*function.name).unwrap_or(function).clone()
    }

    /// The relation that an output needs.
    pub fn table(&mut self, relation: &ast::Relation, resolver: &dyn Resolver) -> Result<Table> {
        Ok(Builder::new(self, resolver).input(relation)?)
    }

    /// The rows of `table` for a format that has no schema to pad them to.
    pub fn rows_as_text(&mut self, table: &Table) -> RelationId {
        table.unpadded.map_or(table.id, |wide| builder::last_column(&mut self.plan, wide))
    }

    /// The same rows, with `b::k` named `k` at every depth.
    pub fn without_prefixes(&mut self, input: RelationId) -> RelationId {
        let Relation { shape, origin, parallel, .. } = &self.plan[input];
        let shape = names::without_prefixes(shape);
        let columns = value::Value::all_of(&shape, 0).into_iter().map(|value| value.expr).collect();
        let op = Op::Step(input, Step::Project(columns));
        self.plan.add(Relation { op, shape, origin: origin.clone(), parallel: *parallel })
    }

    /// The line that DESCRIBE prints.
    pub fn describe(&mut self, relation: &ast::Relation, resolver: &dyn Resolver) -> Result<String> {
        let (name, shape) = match self.local_bag(relation) {
            Some(local) => local,
            None => {
                let table = self.table(relation, resolver)?;
                (self.alias_of(relation)?.unwrap_or(table.alias), self.plan[table.id].shape.clone())
            }
        };
        Ok(match shape {
            Shape::Known(_) => format!("{name}: {{{shape}}}"),
            Shape::Ragged(_) => format!("Schema for {name} unknown."),
        })
    }

    /// Every alias, in alphabetical order.
    pub fn aliases(&self) -> Vec<&str> {
        let mut aliases: Vec<_> = self.aliases.keys().map(|alias| &**alias).collect();
        aliases.sort_unstable();
        aliases
    }

    /// An alias's rows, unless its statement has an error.
    pub fn shape_of(&self, alias: &str) -> Option<&Shape> {
        Some(&self.plan[self.aliases.get(alias)?.as_ref().ok()?.id].shape)
    }

    /// The names that DEFINE has given to functions and commands.
    pub fn defined(&self) -> impl Iterator<Item = &str> {
        self.functions.keys().chain(self.commands.keys()).map(|name| &**name)
    }

    /// To go on after a statement that failed: whatever uses its alias has the same error.
    pub fn skip(&mut self, alias: &Name, error: Diagnostic) {
        self.aliases.insert(alias.text.clone(), Err(error));
        self.previous = Some(alias.text.clone());
    }

    /// The errors in statements that no output has needed.
    pub fn take_unreported(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.unreported)
    }

    fn bind(&mut self, alias: Arc<str>, table: builder::Result<Table>) -> Result<()> {
        let table = match table {
            Err(Problem { diagnostic, deferred }) if !deferred || self.is_strict => return Err(diagnostic),
            other => other.map_err(Diagnostic::from),
        };
        if let Err(error) = &table
            && !self.unreported.contains(error)
        {
            self.unreported.push(error.clone());
        }
        self.aliases.insert(alias.clone(), table);
        self.previous = Some(alias);
        Ok(())
    }

    /// In Pig's style, and not a name that a script could write.
    fn invent_alias(&mut self) -> Arc<str> {
        self.unnamed_relations += 1;
        format!("1-{}", self.unnamed_relations).into()
    }

    /// The key in `aliases` that a name refers to.
    fn known_alias(&self, name: &Name) -> Option<Arc<str>> {
        [&name.text, &name.written].into_iter().find(|alias| self.aliases.contains_key(*alias)).cloned()
    }

    /// The key in `aliases` for a relation that is an alias or `@`.
    fn alias_of(&self, relation: &ast::Relation) -> Result<Option<Arc<str>>> {
        let alias = match &*relation.operator {
            Operator::Alias(name) => self.known_alias(name).ok_or_else(|| {
                Diagnostic::new(name.span, format!("no relation is named `{name}`"))
                    .suggesting(&name.written, self.aliases())
            }),
            Operator::Previous => (self.previous.clone())
                .ok_or_else(|| Diagnostic::new(relation.span, "no relation has been defined yet")),
            _ => return Ok(None),
        };
        alias.map(Some)
    }

    fn local_bag(&self, relation: &ast::Relation) -> Option<(Arc<str>, Shape)> {
        let Operator::Alias(name) = &*relation.operator else { return None };
        let (alias, local) = name.text.split_once("::")?;
        let locals = &self.aliases.get(alias)?.as_ref().ok()?.locals;
        let (_, shape) = locals.iter().rfind(|(name, _)| **name == *local)?;
        Some((name.text.clone(), shape.clone()))
    }
}
