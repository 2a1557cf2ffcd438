//! Pig Latin text to a syntax tree: parameters, macros, lexer and parser.
//!
//! ```text
//! file ─ substitute ─▶ text ─ lexer ─▶ tokens ─ parser ─▶ one statement at a time
//!             ▲                                    │
//!             └────── macro calls and IMPORT ──────┘
//! ```
//!
//! A [`Reader`] drives the stages. It opens no file and starts no program itself: it asks a [`Host`].
//! Every text that it derives remembers where its pieces came from, so that a [`Diagnostic`]
//! shows the line that the user wrote.

pub mod ast;
mod diagnostic;
mod lexer;
pub mod limits;
mod macros;
mod parameters;
mod parser;
mod reader;
mod sources;
mod span;
mod substitute;
pub mod typing;

pub use diagnostic::{Diagnostic, Result, Severity};
pub use macros::Macros;
pub use parameters::{Parameters, UNKNOWN_VALUE};
pub use parser::{parse_function, parse_schema};
pub use reader::{File, Host, Reader, Script};
pub use sources::{Place, Sources};
pub use span::Span;
