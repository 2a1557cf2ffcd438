//! Why a run did not succeed, in the classes that Pig's exit codes tell apart.

use pigiron_engine::EngineError;
use pigiron_syntax::{Diagnostic, Span};

#[derive(Debug, thiserror::Error)]
#[error("{diagnostic}")]
pub struct Failure {
    pub cause: Cause,
    pub diagnostic: Diagnostic,
}

/// The discriminant is the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    EveryStoreFailed = 2,
    SomeStoresFailed = 3,
    /// A file, a command or a parameter.
    Environment = 5,
    Script = 6,
    Usage = 7,
}

pub(crate) type Result<T> = std::result::Result<T, Failure>;

impl Cause {
    pub(crate) fn because(self, diagnostic: Diagnostic) -> Failure {
        Failure { cause: self, diagnostic }
    }

    pub(crate) fn general(self, message: impl ToString) -> Failure {
        self.because(Diagnostic::general(message.to_string()))
    }

    pub(crate) fn at(self, span: Span, message: impl ToString) -> Failure {
        self.because(Diagnostic::new(span, message.to_string()))
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Failure {
        Cause::Script.because(diagnostic)
    }
}

impl From<EngineError> for Failure {
    fn from(error: EngineError) -> Failure {
        Diagnostic { message: error.message, span: error.origin.map(|origin| origin.span), help: None }.into()
    }
}
