//! An operand: a value per row, or one for all rows.

use arrow::array::{ArrayRef, UInt32Array};
use arrow::buffer::NullBuffer;
use arrow::compute::take;

use crate::Result;

#[derive(Clone, Debug)]
pub enum Column {
    Array(ArrayRef),
    /// One row.
    Constant(ArrayRef),
}

impl Column {
    pub fn into_array(self, rows: usize) -> Result<ArrayRef> {
        match self {
            Column::Constant(value) if rows != 1 => {
                Ok(take(&value, &UInt32Array::from(vec![0; rows]), None)?)
            }
            Column::Array(array) | Column::Constant(array) => Ok(array),
        }
    }

    /// The array as it is held: one row for a constant.
    #[inline]
    pub fn array(&self) -> &ArrayRef {
        let (Column::Array(array) | Column::Constant(array)) = self;
        array
    }

    pub fn is_constant(&self) -> bool {
        matches!(self, Column::Constant(_))
    }

    /// `row & mask` is where a row lies in [`Column::array`].
    #[inline]
    pub fn mask(&self) -> usize {
        if self.is_constant() { 0 } else { usize::MAX }
    }

    /// The rows where any of the columns is null.
    pub fn nulls_of<'a>(columns: impl IntoIterator<Item = &'a Column>, rows: usize) -> Option<NullBuffer> {
        let mut nulls = None;
        for column in columns.into_iter().filter(|column| column.array().null_count() > 0) {
            if column.is_constant() {
                return Some(NullBuffer::new_null(rows));
            }
            nulls = NullBuffer::union(nulls.as_ref(), column.array().nulls());
        }
        nulls
    }
}

/// The rows and the nulls of a binary operator's result.
pub(crate) fn outline(left: &Column, right: &Column) -> (usize, Option<NullBuffer>) {
    let rows = if left.is_constant() { right } else { left }.array().len();
    (rows, Column::nulls_of([left, right], rows))
}
