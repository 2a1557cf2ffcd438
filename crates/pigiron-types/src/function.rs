//! What the planner and a function library say to each other about a call.

use std::fmt;
use std::sync::Arc;

use crate::{Field, Literal, Type};

/// A function, loader or storer by name, with the constructor arguments from DEFINE or USING.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionRef {
    pub name: String,
    pub options: Vec<String>,
    /// Set once it is bound to a user's own code.
    pub hosted: Option<Arc<Hosted>>,
}

/// One use of code that runs in another process.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Hosted {
    /// All that a worker needs to make the function again. Only workers read it.
    pub recipe: Vec<u8>,
    /// One row may affect the next, so it must see rows as one of Pig's tasks would.
    pub keeps_state: bool,
    pub is_algebraic: bool,
    /// It can take a bag in pieces.
    pub accumulates: bool,
}

/// The program of a STREAM.
#[derive(Clone, Debug, PartialEq)]
pub struct StreamCommand {
    /// For the shell.
    pub text: String,
    /// From SHIP and CACHE.
    pub files: Vec<String>,
    /// The rows that it is given have no schema.
    pub ragged: bool,
    pub input: StreamEnd,
    pub output: StreamEnd,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StreamEnd {
    /// `None` for stdin and stdout.
    pub file: Option<String>,
    pub delimiter: u8,
}

impl FunctionRef {
    pub fn new(name: &str) -> FunctionRef {
        FunctionRef { name: name.to_owned(), options: Vec::new(), hosted: None }
    }
}

impl fmt::Display for FunctionRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options: Vec<_> =
            self.options.iter().map(|text| Literal::Text(text.clone()).to_string()).collect();
        write!(f, "{}({})", self.name, options.join(", "))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub field: Field,
    /// Set where the script wrote a constant.
    pub constant: Option<Literal>,
    /// `*` or an open range over ragged rows: a ragged tuple whose members are the real arguments.
    pub spread: bool,
}

/// A call with its overload chosen. With the argument types it is all that a worker needs to run it.
#[derive(Clone, Debug, PartialEq)]
pub struct Binding {
    /// Under its canonical name, whichever name the script used.
    pub function: FunctionRef,
    /// The type to cast each argument to.
    pub parameters: Vec<Type>,
    pub result: Field,
    /// Two calls with equal arguments may differ, so a call must not be repeated or moved.
    pub volatile: bool,
    /// It folds the first field of one bag, and can do so in stages without the bag being built.
    pub aggregate: bool,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct BindError {
    pub message: String,
    /// The remedy, such as a near name or a cast.
    pub help: Option<String>,
}

impl BindError {
    pub fn new(message: impl Into<String>) -> BindError {
        BindError { message: message.into(), help: None }
    }

    pub fn with_help(self, help: impl Into<String>) -> BindError {
        BindError { help: Some(help.into()), ..self }
    }
}
