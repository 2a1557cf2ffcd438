//! Why a job failed, and at which statement.

use datafusion_common::DataFusionError;
use pigiron_plan::Origin;
use pigiron_values::ValueError;

pub type Result<T> = std::result::Result<T, EngineError>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct EngineError {
    pub message: String,
    pub origin: Option<Origin>,
    pub detail: Detail,
}

/// The failures that someone can add to, or act on.
#[derive(Clone, Debug, PartialEq)]
pub enum Detail {
    None,
    RaggedInput,
    /// A relation that is used as a scalar has several rows.
    WideScalar,
    /// This text is not what a function needs.
    BadValue(String),
}

impl EngineError {
    pub(crate) fn new(message: impl Into<String>) -> EngineError {
        EngineError { message: message.into(), origin: None, detail: Detail::None }
    }

    /// A scan met a row of another width than the plan assumed. The batch is run again without assuming.
    pub(crate) fn ragged_input() -> EngineError {
        EngineError {
            detail: Detail::RaggedInput,
            ..EngineError::new("the rows of an input differ in width")
        }
    }

    pub(crate) fn is_ragged_input(&self) -> bool {
        self.detail == Detail::RaggedInput
    }

    /// A broken promise between the planner and the engine.
    pub(crate) fn internal(what: &str) -> EngineError {
        EngineError::new(format!("internal error: {what}"))
    }
}

pub(crate) trait Blame {
    /// Names the statement, unless one nearer to the cause is named already.
    fn at(self, origin: &Origin) -> Self;
}

impl<T> Blame for Result<T> {
    fn at(self, origin: &Origin) -> Self {
        self.map_err(|error| EngineError { origin: error.origin.or_else(|| Some(origin.clone())), ..error })
    }
}

macro_rules! from_message {
    ($($source:ty),*) => {$(
        impl From<$source> for EngineError {
            fn from(error: $source) -> EngineError {
                EngineError::new(error.to_string())
            }
        }
    )*};
}

from_message!(arrow::error::ArrowError, pigiron_storage::StorageError);

impl From<ValueError> for EngineError {
    fn from(error: ValueError) -> EngineError {
        match error {
            ValueError::BadText { text, message } => {
                EngineError { detail: Detail::BadValue(text), ..EngineError::new(message) }
            }
            other => EngineError::new(other.to_string()),
        }
    }
}

impl From<EngineError> for DataFusionError {
    fn from(error: EngineError) -> DataFusionError {
        DataFusionError::External(Box::new(error))
    }
}

impl From<DataFusionError> for EngineError {
    fn from(error: DataFusionError) -> EngineError {
        match error.find_root() {
            DataFusionError::External(cause) => {
                cause.downcast_ref().cloned().unwrap_or_else(|| EngineError::new(cause.to_string()))
            }
            other => EngineError::new(other.to_string()),
        }
    }
}
