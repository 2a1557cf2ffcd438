//! What users' code needs of the lowering: its own splits, and tasks as large as Pig's.

use std::sync::Arc;

use arrow::array::Int64Array;
use arrow::datatypes::DataType;
use pigiron_plan::{Load, Origin, RelationId};
use pigiron_udf::Splits;

use super::output::{MAP_PART_BYTES, REDUCE_PART_BYTES};
use super::{Flow, Kept, Lowering};
use crate::batch::Batch;
use crate::error::Result;
use crate::sinks::Enough;
use crate::sources::HostedScan;
use crate::spill::Parcel;

/// Small splits share a task up to this size.
const TASK_BYTES: u64 = 8 << 20;

impl Lowering {
    /// A source of split numbers, and an operator that reads the splits.
    pub(super) fn hosted_scan(&self, load: &Load, origin: &Origin, types: Vec<DataType>) -> Result<Flow> {
        let fields = load.columns.iter().filter_map(|column| column.part.field()).collect();
        let splits = Splits::plan(&load.loader, self.job.input(load), &load.source, fields, &self.job.site)?;
        let mut tasks = vec![(Vec::new(), 0)];
        for (split, size) in (0..).zip(&splits.sizes) {
            match tasks.last_mut().filter(|(task, bytes)| task.is_empty() || bytes + size <= TASK_BYTES) {
                // A split of unknown size may well be large.
                Some((task, bytes)) if *size > 0 || task.is_empty() => {
                    task.push(split);
                    *bytes += size;
                }
                _ => tasks.push((vec![split], *size)),
            }
        }
        let numbers = |(task, _): &(Vec<i64>, u64)| {
            vec![Parcel::unbudgeted(Batch::new(vec![Arc::new(Int64Array::from(task.clone()))], task.len()))]
        };
        let input_bytes = splits.sizes.iter().sum();
        let partitions = tasks.iter().map(numbers).collect();
        let mut flow =
            Kept { partitions, types: vec![DataType::Int64], input_bytes, hashed_by: None }.into_flow();
        flow.lanes.iter_mut().zip(tasks).for_each(|(lane, (_, bytes))| lane.input_bytes = bytes);
        flow.bytes = input_bytes as usize;
        Ok(flow.then(
            HostedScan { load: Arc::new(load.clone()), origin: origin.clone(), splits },
            origin,
            types,
        ))
    }

    /// Code that remembers earlier rows gives Pig's answers only if it sees as many in a row as it does there: a
    /// map task's share of the input, or a reducer's.
    pub(super) async fn in_pig_tasks(&self, flow: Flow, id: RelationId, origin: &Origin) -> Result<Flow> {
        let tasks = match self.plan.last_shuffle(id) {
            Some(shuffle) => self.files(shuffle).max(flow.input_bytes.div_ceil(REDUCE_PART_BYTES) as usize),
            None => flow.input_bytes.div_ceil(MAP_PART_BYTES) as usize,
        };
        self.in_runs(flow, tasks.max(1), origin).await
    }

    /// The same rows in the same order, in at most `count` partitions.
    pub(super) async fn in_runs(&self, flow: Flow, count: usize, origin: &Origin) -> Result<Flow> {
        Ok(match flow.is_shared() {
            _ if flow.lanes.len() <= count => flow,
            true => self.collect(flow, Enough::Never).await?.merged(count).into_flow().hashed(None),
            false => flow.in_runs(count, origin),
        })
    }
}
