//! Pig Latin text to a syntax tree: parameters, macros, lexer and parser.

mod span;

pub use span::Span;
