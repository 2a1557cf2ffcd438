//! Name resolution, casts, the typed plan and its rewrites.
//!
//! ```text
//! statements ─ planner ─▶ Plan ─ rewrite ─▶ Plan ─▶ the engine, or EXPLAIN
//! ```

mod explain;
mod expr;
mod plan;
mod planner;
pub mod rewrite;
mod statements;
mod walk;

pub use explain::Explanation;
pub use expr::{Call, Expr, ExprOp};
pub use plan::{
    AggregateCall, GroupInput, Join, JoinKind, Load, LoadColumn, Op, Origin, Part, Plan, Relation,
    RelationId, SortKey, Step,
};
pub use planner::{MAX_EXPRESSION_DEPTH, MAX_STATEMENT_SIZE, NO_SCHEMA, Planner, Resolver, Table};
pub use statements::Statement;
