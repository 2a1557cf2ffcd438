//! Reads what an earlier stage kept. Each partition is read once, and released as it goes.

use std::sync::Arc;

use arrow::array::Int64Array;
use arrow::datatypes::SchemaRef;
use datafusion_execution::{SendableRecordBatchStream, TaskContext};
use datafusion_physical_plan::{ExecutionPlan, PlanProperties};
use parking_lot::Mutex;

use crate::batch::Batch;
use crate::error::Result;
use crate::operators::{batch_stream, physical_plan, plan_properties};
use crate::spill::{Parcel, read_each};

#[derive(Clone, Debug)]
pub struct KeptExec {
    partitions: Arc<[Mutex<Vec<Parcel>>]>,
    /// A number for each partition, which its rows get as a last column. That is how an operator learns
    /// its place in the whole from the data, rather than from a partition number.
    labels: Option<Vec<i64>>,
    inputs: Vec<Arc<dyn ExecutionPlan>>,
    properties: Arc<PlanProperties>,
}

physical_plan!(KeptExec);

impl KeptExec {
    pub fn new(partitions: Vec<Vec<Parcel>>, labels: Option<Vec<i64>>, schema: SchemaRef) -> KeptExec {
        let properties = plan_properties(schema, partitions.len());
        KeptExec {
            partitions: partitions.into_iter().map(Mutex::new).collect(),
            labels,
            inputs: Vec::new(),
            properties,
        }
    }

    fn open(&self, partition: usize, _: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let label = self.labels.as_ref().map(|labels| labels[partition]);
        let labelled = move |mut batch: Batch| {
            batch.columns.extend(label.map(|label| Arc::new(Int64Array::from_value(label, batch.rows)) as _));
            batch
        };
        let batches = read_each(std::mem::take(&mut self.partitions[partition].lock()))
            .map(move |batch| batch.map(labelled));
        Ok(batch_stream(self.schema(), futures::stream::iter(batches)))
    }
}
