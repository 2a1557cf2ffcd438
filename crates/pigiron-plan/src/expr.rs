//! Typed expressions over the columns of one input. Names are resolved and every cast is explicit.

use std::sync::Arc;

use pigiron_types::{Arithmetic, Comparison, FunctionRef, Literal, Type};

use crate::{RelationId, Step};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    pub op: ExprOp,
    pub args: Vec<Expr>,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprOp {
    /// One of the input's [columns](pigiron_types::Shape::columns).
    Column(usize),
    /// `Null` may have any type.
    Literal(Literal),
    /// The value in a relation of one column: null for no rows, an error for two.
    Scalar(RelationId),
    /// To the expression's type. Values that fail are counted under this field name.
    Cast(Option<Arc<str>>),
    /// Both arguments have the result's type.
    Arithmetic(Arithmetic),
    Negate,
    /// Both arguments have one type.
    Compare(Comparison),
    /// Text and pattern.
    Matches,
    /// Two or more conditions. Each sees only the rows that the earlier ones left open.
    And,
    Or,
    Not,
    IsNull,
    /// Condition, value, condition, value, ..., otherwise. A null condition gives null.
    /// Each argument sees only the rows that reach it.
    If,
    /// True where the condition is; anything else fails the job with this message.
    Assert(Arc<str>),
    Call(Call),

    /// The arguments as PigStorage prints them on one line, as raw bytes. Only rewrites make it.
    Line {
        delimiter: u8,
        ragged: bool,
    },

    /// A tuple of the arguments.
    Tuple,
    /// A member of a tuple; null for a null tuple and past the end of a ragged one.
    Member(usize),
    /// The members of a ragged tuple from this position on.
    Tail(usize),
    /// The members of all arguments as one ragged tuple. The arguments are ragged tuples
    /// of the result's type; a null one adds one null member.
    Concat,
    /// A map's value for this key.
    Lookup(Arc<str>),
    /// A map as a bag of (key, value) tuples.
    Entries,
    /// The rows that FLATTEN makes of an `Any`, as a bag of ragged tuples: a bag is itself,
    /// a tuple is one row, a map is its entries, and anything else is a row of one member.
    Rows,

    /// An operator applied to each bag on its own. Its expressions see the columns of the
    /// bag's tuples and nothing else, and the result's type says what its columns form.
    /// A null bag stays null.
    Nested(Box<Step>),
    /// The product of two or more bags, whose tuples have all the arguments' columns.
    NestedCross,
    /// The bag, or an empty one in place of null.
    OrEmpty,
}

/// The outcome of [binding](pigiron_types::Binding) a function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub function: FunctionRef,
    /// The positions of [spread](pigiron_types::Argument::spread) arguments.
    pub spread: Vec<usize>,
    pub volatile: bool,
    pub aggregate: bool,
}

impl Expr {
    pub fn new(op: ExprOp, args: Vec<Expr>, ty: Type) -> Expr {
        Expr { op, args, ty }
    }

    pub fn column(index: usize, ty: Type) -> Expr {
        Expr::new(ExprOp::Column(index), Vec::new(), ty)
    }

    pub fn literal(literal: Literal) -> Expr {
        let ty = literal.ty();
        Expr::new(ExprOp::Literal(literal), Vec::new(), ty)
    }

    pub fn null(ty: Type) -> Expr {
        Expr::new(ExprOp::Literal(Literal::Null), Vec::new(), ty)
    }

    /// `op` applied to this expression alone.
    pub fn then(self, op: ExprOp, ty: Type) -> Expr {
        Expr::new(op, vec![self], ty)
    }

    /// A cast, unless only names change.
    pub fn cast(self, ty: Type, field: Option<Arc<str>>) -> Expr {
        if self.ty.same_layout(&ty) {
            return Expr { ty, ..self };
        }
        match self.op {
            ExprOp::Literal(Literal::Null) => Expr::null(ty),
            _ => self.then(ExprOp::Cast(field), ty),
        }
    }
}
