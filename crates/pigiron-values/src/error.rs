//! What can go wrong while computing a value.

use arrow::array::Array;
use arrow::error::ArrowError;

pub type Result<T, E = ValueError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum ValueError {
    /// The script or its data is at fault; the message is for the user.
    #[error("{0}")]
    Invalid(String),
    /// The same, where a text that may stand in an input file is at fault.
    #[error("{message}")]
    BadText { text: String, message: String },
    #[error(transparent)]
    Arrow(#[from] ArrowError),
}

impl ValueError {
    pub fn new(message: impl Into<String>) -> ValueError {
        ValueError::Invalid(message.into())
    }

    /// `why` follows the text, as in `is not a date`.
    #[cold]
    pub fn bad_text(text: &[u8], why: impl std::fmt::Display) -> ValueError {
        let text = String::from_utf8_lossy(text).into_owned();
        ValueError::BadText { message: format!("'{text}' {why}"), text }
    }

    /// Names the function that it came from.
    pub fn within(self, function: &str) -> ValueError {
        let message = format!("{function}: {self}");
        match self {
            ValueError::BadText { text, .. } => ValueError::BadText { text, message },
            _ => ValueError::Invalid(message),
        }
    }

    pub fn expected(wanted: &str, found: &dyn Array) -> ValueError {
        ValueError::new(format!("expected {wanted}, found {}", crate::pig_type(found.data_type()).keyword()))
    }
}
