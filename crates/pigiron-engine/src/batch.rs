//! Some rows, as columns. A `RecordBatch` without the schema, which operators have no use for.

use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, AsArray, BooleanArray, RecordBatch, RecordBatchOptions, UInt32Array, new_empty_array,
};
use arrow::compute::FilterBuilder;
use arrow::datatypes::{DataType, Field, Schema, SchemaRef};

use pigiron_values::packed::{pack, unpack};

use crate::error::Result;

/// Rows in a batch that an operator makes up itself.
pub const BATCH_ROWS: usize = 8192;

#[derive(Clone, Debug, Default)]
pub struct Batch {
    pub columns: Vec<ArrayRef>,
    pub rows: usize,
}

/// Output that is computed only as it is taken, so that one input batch may yield any number of rows.
pub type Batches = Box<dyn Iterator<Item = Result<Batch>> + Send>;

pub fn no_batches() -> Batches {
    Box::new(std::iter::empty())
}

pub fn one_batch(batch: Batch) -> Batches {
    Box::new(std::iter::once(Ok(batch)))
}

/// `flat_map` for items and functions that may fail.
pub fn expand<T: 'static>(
    items: impl Iterator<Item = Result<T>> + Send + 'static,
    mut each: impl FnMut(T) -> Result<Batches> + Send + 'static,
) -> Batches {
    Box::new(items.flat_map(move |item| {
        item.and_then(&mut each).unwrap_or_else(|error| Box::new(std::iter::once(Err(error))))
    }))
}

pub fn schema_of(types: impl IntoIterator<Item = DataType>) -> SchemaRef {
    let fields = types.into_iter().enumerate().map(|(at, ty)| Field::new(at.to_string(), ty, true));
    Arc::new(Schema::new(fields.collect::<Vec<_>>()))
}

pub fn types_of(schema: &Schema) -> Vec<DataType> {
    schema.fields().iter().map(|field| field.data_type().clone()).collect()
}

impl Batch {
    pub fn new(columns: Vec<ArrayRef>, rows: usize) -> Batch {
        Batch { columns, rows }
    }

    pub fn empty(types: &[DataType]) -> Batch {
        Batch::new(types.iter().map(new_empty_array).collect(), 0)
    }

    pub fn into_record_batch(self, schema: &SchemaRef) -> Result<RecordBatch> {
        let options = RecordBatchOptions::new().with_row_count(Some(self.rows));
        Ok(RecordBatch::try_new_with_options(schema.clone(), self.columns, &options)?)
    }

    pub fn select(&self, columns: &[usize]) -> Batch {
        Batch::new(columns.iter().map(|at| self.columns[*at].clone()).collect(), self.rows)
    }

    pub fn beside(mut self, right: Batch) -> Batch {
        self.columns.extend(right.columns);
        self
    }

    pub fn slice(&self, start: usize, rows: usize) -> Batch {
        Batch::new(self.columns.iter().map(|column| column.slice(start, rows)).collect(), rows)
    }

    /// Pieces of at most [`BATCH_ROWS`].
    pub fn pieces(self) -> Batches {
        let starts = (0..self.rows).step_by(BATCH_ROWS);
        Box::new(starts.map(move |start| Ok(self.slice(start, BATCH_ROWS.min(self.rows - start)))))
    }

    /// A null index gives a row of nulls.
    pub fn take(&self, rows: &UInt32Array) -> Result<Batch> {
        self.map(rows.len(), |column| Ok(arrow::compute::take(column, rows, None)?))
    }

    /// The rows in this order, a piece at a time, so that each piece is still in the cache when it is used.
    pub fn take_pieces(self, rows: Vec<u32>) -> Batches {
        let rows = UInt32Array::from(rows);
        let starts = (0..rows.len()).step_by(BATCH_ROWS);
        Box::new(starts.map(move |start| self.take(&rows.slice(start, BATCH_ROWS.min(rows.len() - start)))))
    }

    pub fn filter(&self, keep: &BooleanArray) -> Result<Batch> {
        let keep = FilterBuilder::new(keep).optimize().build();
        self.map(keep.count(), |column| Ok(keep.filter(column)?))
    }

    pub fn concat(batches: &[Batch], types: &[DataType]) -> Result<Batch> {
        match batches {
            [] => return Ok(Batch::empty(types)),
            [only] => return Ok(only.clone()),
            _ => {}
        }
        let column = |at: usize| {
            let parts: Vec<&dyn Array> = batches.iter().map(|batch| batch.columns[at].as_ref()).collect();
            Ok(arrow::compute::concat(&parts)?)
        };
        let columns = (0..batches[0].columns.len()).map(column).collect::<Result<_>>()?;
        Ok(Batch::new(columns, batches.iter().map(|batch| batch.rows).sum()))
    }

    /// These rows with their own copy of their text. A view keeps alive the whole buffer that it points into.
    pub fn copy(&self, rows: &[u32]) -> Result<Batch> {
        Ok(Batch::new(unpack(&[(pack(&self.columns, rows)?.0, rows.len())], &self.types())?, rows.len()))
    }

    pub fn types(&self) -> Vec<DataType> {
        self.columns.iter().map(|column| column.data_type().clone()).collect()
    }

    /// The size of its own values, without the rest of the buffers that they lie in.
    pub fn bytes(&self) -> usize {
        self.rows / 8 + self.columns.iter().map(|column| bytes(column)).sum::<usize>()
    }

    fn map(&self, rows: usize, each: impl FnMut(&ArrayRef) -> Result<ArrayRef>) -> Result<Batch> {
        Ok(Batch::new(self.columns.iter().map(each).collect::<Result<_>>()?, rows))
    }
}

impl From<RecordBatch> for Batch {
    fn from(batch: RecordBatch) -> Batch {
        let (_, columns, rows) = batch.into_parts();
        Batch { columns, rows }
    }
}

fn bytes(array: &dyn Array) -> usize {
    let views = |views: &[u128]| {
        let outside = |view: &u128| if *view as u32 > 12 { *view as u32 as usize } else { 0 };
        16 * views.len() + views.iter().map(outside).sum::<usize>()
    };
    match array.data_type() {
        DataType::Utf8View => views(array.as_string_view().views()),
        DataType::BinaryView => views(array.as_binary_view().views()),
        ty if ty.is_nested() => {
            8 * array.len() + members(array).iter().map(|member| bytes(member)).sum::<usize>()
        }
        ty => match ty.primitive_width() {
            Some(width) => width * array.len(),
            None => {
                array.to_data().get_slice_memory_size().unwrap_or_else(|_| array.get_buffer_memory_size())
            }
        },
    }
}

/// The parts of a nested array's children that it uses.
fn members(array: &dyn Array) -> Vec<ArrayRef> {
    let used = |child: &dyn Array, first: usize, last: usize| vec![child.slice(first, last - first)];
    let end = array.len();
    match array.data_type() {
        DataType::Struct(_) => array.as_struct().columns().to_vec(),
        DataType::List(_) => {
            let list = array.as_list::<i32>();
            used(list.values(), list.offsets()[0] as usize, list.offsets()[end] as usize)
        }
        DataType::LargeList(_) => {
            let list = array.as_list::<i64>();
            used(list.values(), list.offsets()[0] as usize, list.offsets()[end] as usize)
        }
        DataType::Map(..) => {
            let map = array.as_map();
            used(map.entries(), map.offsets()[0] as usize, map.offsets()[end] as usize)
        }
        _ => Vec::new(),
    }
}
