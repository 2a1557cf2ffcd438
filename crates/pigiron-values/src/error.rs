//! What can go wrong while computing a value.

use arrow::array::Array;
use arrow::error::ArrowError;

pub type Result<T, E = ValueError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum ValueError {
    /// The script or its data is at fault; the message is for the user.
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Arrow(#[from] ArrowError),
}

impl ValueError {
    pub fn new(message: impl Into<String>) -> ValueError {
        ValueError::Invalid(message.into())
    }

    pub fn expected(wanted: &str, found: &dyn Array) -> ValueError {
        ValueError::new(format!("expected {wanted}, found {}", crate::pig_type(found.data_type()).keyword()))
    }
}
