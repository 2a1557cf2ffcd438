//! The typed plan: a graph of relations, each made by one operator from earlier ones.
//!
//! Operators work on [columns](Shape::columns). A relation without a schema is one column of
//! ragged tuples, so no operator needs to know about missing schemas.

use std::ops::Index;
use std::sync::Arc;

use pigiron_syntax::Span;
use pigiron_types::{FunctionRef, Shape, StreamCommand, Type};

use crate::Expr;

/// Relations in an order in which each follows its inputs.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    relations: Vec<Relation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RelationId(pub usize);

#[derive(Clone, Debug)]
pub struct Relation {
    pub op: Op,
    pub shape: Shape,
    pub origin: Origin,
    /// The statement's PARALLEL clause.
    pub parallel: Option<usize>,
}

/// The statement that a relation comes from. One statement may make several.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Origin {
    pub alias: Arc<str>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Op {
    Load(Load),
    Step(RelationId, Step),
    /// GROUP and COGROUP. Columns: the key, a tuple if it has several parts, then a bag per input.
    /// A key that is null or has a null part never matches across inputs.
    Group(Vec<GroupInput>),
    /// GROUP without its bag. Columns: each part of the key, then each call. Only rewrites make it.
    Aggregate(GroupInput, Vec<AggregateCall>),
    /// Each key's rows together, in this order, and at most `limit` of them: what FLATTEN of a group's
    /// own bag gives. Only rewrites make it.
    Arrange {
        input: GroupInput,
        order: Vec<SortKey>,
        limit: Option<Expr>,
    },
    Join(Join),
    /// Its rows have no schema.
    Stream(RelationId, Arc<StreamCommand>),
    /// All inputs have the result's column types.
    Union(Vec<RelationId>),
    /// Columns: the rank, a long, then the input's. Without keys it numbers rows in input order.
    Rank {
        input: RelationId,
        keys: Vec<SortKey>,
        dense: bool,
    },
}

/// An operator that applies to a relation and, [nested](crate::ExprOp::Nested), to a bag.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Filter(Expr),
    Project(Vec<Expr>),
    /// Repeats each row for every tuple of the bag in this column, which then holds that tuple.
    /// An empty bag drops the row; a null bag keeps it, with a null tuple.
    Unnest(usize),
    Order(Vec<SortKey>),
    Distinct,
    /// A long that uses no column.
    Limit(Expr),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SortKey {
    pub expr: Expr,
    pub descending: bool,
}

/// All inputs of one operator have keys of the same types.
#[derive(Clone, Debug)]
pub struct GroupInput {
    pub relation: RelationId,
    pub keys: Vec<Expr>,
    /// The columns that reach the result, once a rewrite has pruned them. `None` is all.
    pub carried: Option<Vec<usize>>,
}

impl GroupInput {
    pub fn new(relation: RelationId, keys: Vec<Expr>) -> GroupInput {
        GroupInput { relation, keys, carried: None }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct AggregateCall {
    pub function: FunctionRef,
    pub value: Expr,
    /// Only rows where this is true count.
    pub filter: Option<Expr>,
    /// It takes one group at a time, in the order of an input that is [arranged](Op::Arrange) by the key.
    /// Either all calls of an aggregate do, or none.
    pub in_turn: bool,
    pub ty: Type,
}

/// Columns: the left input's, then the right's. Without keys it is CROSS.
/// A key that is null or has a null part matches nothing.
#[derive(Clone, Debug)]
pub struct Join {
    pub left: GroupInput,
    pub right: GroupInput,
    pub kind: JoinKind,
    /// `USING 'replicated'` or `'merge'`: the result keeps the left input's order.
    pub keeps_order: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
}

#[derive(Clone, Debug)]
pub struct Load {
    /// As the script wrote it: paths or globs, separated by commas.
    pub location: String,
    /// The working folder at the LOAD statement.
    pub folder: Arc<str>,
    pub loader: FunctionRef,
    /// The rows as the loader gives them, before any AS clause.
    pub source: Shape,
    pub columns: Vec<LoadColumn>,
    /// How many of `columns` reach the result. The rest serve the filters only.
    pub kept: usize,
    /// Conditions over `columns` that a rewrite moved into the scan, in the order that they apply.
    pub filters: Vec<(Expr, Origin)>,
    /// A rewrite relies on every row having this many fields, and the scan must check it.
    pub assumed_width: Option<usize>,
}

/// A part of the loader's row, converted to `ty` as it is read.
#[derive(Clone, Debug, PartialEq)]
pub struct LoadColumn {
    pub part: Part,
    pub ty: Type,
    /// The name under which values that fail to convert are counted.
    pub name: Option<Arc<str>>,
    /// It matters only whether each value is null.
    pub is_only_counted: bool,
    /// For a map of which no more is used than the values of these keys.
    pub only_keys: Option<Vec<Arc<str>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// All fields, as a ragged tuple.
    Row,
    Field(usize),
}

impl Part {
    pub fn field(self) -> Option<usize> {
        match self {
            Part::Row => None,
            Part::Field(field) => Some(field),
        }
    }
}

impl Load {
    /// Reads everything. An AS clause is a projection on top, which rewrites fold into the scan.
    pub fn whole(location: String, folder: Arc<str>, loader: FunctionRef, source: Shape) -> Load {
        let part = |index| source.fields().map_or(Part::Row, |_| Part::Field(index));
        let columns = (source.columns().iter().enumerate())
            .map(|(index, field)| LoadColumn {
                part: part(index),
                ty: field.ty.clone(),
                name: field.name.clone(),
                is_only_counted: false,
                only_keys: None,
            })
            .collect();
        let kept = source.columns().len();
        Load { location, folder, loader, source, columns, kept, filters: Vec::new(), assumed_width: None }
    }
}

impl Plan {
    pub fn add(&mut self, relation: Relation) -> RelationId {
        self.relations.push(relation);
        RelationId(self.relations.len() - 1)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (RelationId, &Relation)> + ExactSizeIterator {
        self.relations.iter().enumerate().map(|(index, relation)| (RelationId(index), relation))
    }
}

impl Index<RelationId> for Plan {
    type Output = Relation;

    fn index(&self, id: RelationId) -> &Relation {
        &self.relations[id.0]
    }
}
