//! What goes wrong with files, in words for the user.

use std::fmt::Display;

use pigiron_values::ValueError;

use crate::files::Location;

pub type Result<T> = std::result::Result<T, StorageError>;

#[derive(Debug, thiserror::Error)]
pub enum StorageError {
    #[error("cannot {action} {path}: {cause}")]
    File { action: &'static str, path: String, cause: String },
    #[error("the output {0} already exists; remove it first, for example with `rmf`")]
    OutputExists(Location),
    /// A location, option or schema that the script got wrong.
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Value(#[from] ValueError),
}

impl From<arrow::error::ArrowError> for StorageError {
    fn from(error: arrow::error::ArrowError) -> StorageError {
        StorageError::Value(error.into())
    }
}

pub(crate) fn invalid<T>(message: impl Into<String>) -> Result<T> {
    Err(StorageError::Invalid(message.into()))
}

/// Names the file in a library's error.
pub(crate) trait AtPath<T> {
    fn cannot(self, action: &'static str, path: &dyn Display) -> Result<T>;
}

impl<T, E: Display> AtPath<T> for std::result::Result<T, E> {
    fn cannot(self, action: &'static str, path: &dyn Display) -> Result<T> {
        self.map_err(|cause| StorageError::File { action, path: path.to_string(), cause: cause.to_string() })
    }
}
