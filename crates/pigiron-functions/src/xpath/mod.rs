//! XPath 1.0, without variables and the namespace axis.
//!
//! ```text
//! XML text ─ document ─▶ Document ─┐
//! expression ─ syntax ─▶ Expr ─────┴─ evaluate ─▶ Outcome
//! ```

mod document;
mod evaluate;
mod functions;
mod syntax;

pub(crate) use document::{Document, Kind};
pub(crate) use evaluate::{Evaluator, Outcome};
pub(crate) use syntax::parse;
