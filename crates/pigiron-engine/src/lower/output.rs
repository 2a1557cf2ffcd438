//! The last stage of a STORE or DUMP.
//!
//! Scripts name part files, so their names and number follow the script as written, never the thread count
//! or the method that was chosen for a join.

use std::collections::HashSet;
use std::sync::Arc;

use pigiron_plan::{Op, Origin, Plan, RelationId, Step};
use pigiron_storage::Location;

use super::{Flow, Lowering};
use crate::config::{Config, PARALLEL_LIMIT};
use crate::error::{Blame, EngineError, Result};
use crate::output_format::OutputFormat;
use crate::report::Written;
use crate::sinks::{Enough, HostedWrite, Parts, Write};
use crate::spill::Parcel;

pub const MAP_PART_BYTES: u64 = 128 << 20;
pub const REDUCE_PART_BYTES: u64 = 1 << 30;

const SAMPLE_ROWS: usize = 64_000;
const SAMPLE_SPOTS: usize = 64;

#[derive(Clone)]
pub struct Output {
    pub relation: RelationId,
    pub origin: Origin,
    pub destination: Destination,
}

#[derive(Clone)]
pub enum Destination {
    /// `folder` is where files are staged.
    Stored {
        format: OutputFormat,
        folder: Option<Location>,
        phase: Phase,
    },
    Caller,
    /// The same, but only some rows of a large relation, from all over it.
    Sample,
}

/// Which half of a MapReduce job would have written the files.
#[derive(Clone, Copy)]
pub enum Phase {
    Map,
    Reduce { files: Option<usize> },
}

pub enum Delivered {
    Files(Written),
    Rows(Vec<Parcel>),
}

impl Delivered {
    pub fn into_rows(self) -> Result<Vec<Parcel>> {
        match self {
            Delivered::Rows(parcels) => Ok(parcels),
            Delivered::Files(_) => Err(EngineError::internal("rows were written to files")),
        }
    }
}

impl Phase {
    /// `plan` is the script's own, before any rewrite.
    pub fn of(plan: &Plan, relation: RelationId, config: &Config) -> Result<Phase> {
        let Some(shuffle) = plan.last_shuffle(relation).map(|id| &plan[id]) else { return Ok(Phase::Map) };
        let has_one_key = match &shuffle.op {
            Op::Step(_, Step::Limit(_)) => true,
            Op::Group(inputs) => inputs.iter().all(|input| input.keys.iter().all(|key| key.is_constant())),
            _ => false,
        };
        let files = if has_one_key {
            Some(1)
        } else {
            shuffle.parallel.filter(|files| *files > 0).or(config.default_parallel)
        };
        if let Some(files @ PARALLEL_LIMIT..) = files {
            let message = format!(
                "PARALLEL {files} would make that many part files; it must be less than {PARALLEL_LIMIT}"
            );
            return Err(EngineError::new(message)).at(&shuffle.origin);
        }
        Ok(Phase::Reduce { files })
    }

    fn parts(self, flow: &Flow, any_order: bool) -> Parts {
        match self {
            Phase::Reduce { files } => {
                let count = files.unwrap_or(
                    (flow.input_bytes.div_ceil(REDUCE_PART_BYTES) as usize).clamp(1, PARALLEL_LIMIT),
                );
                let of_partition =
                    (0..flow.lanes.len()).map(|partition| partition * count / flow.lanes.len()).collect();
                Parts { prefix: "part-r-", count, of_partition, any_order }
            }
            Phase::Map => {
                let (mut part, mut filled) = (0, 0);
                let of_partition = flow.lanes.iter().map(|lane| {
                    if filled >= MAP_PART_BYTES {
                        (part, filled) = (part + 1, 0);
                    }
                    filled += lane.input_bytes;
                    part
                });
                Parts {
                    prefix: "part-m-",
                    of_partition: of_partition.collect(),
                    count: part + 1,
                    any_order: false,
                }
            }
        }
    }
}

impl Output {
    /// Where the script asks for several files: the shuffle that must then keep each key's rows in one of them.
    pub(super) fn shuffle_and_files(&self, plan: &Plan) -> Option<(RelationId, usize)> {
        match self.destination {
            Destination::Stored { phase: Phase::Reduce { files: Some(files @ 2..) }, .. } => {
                Some((plan.last_shuffle(self.relation)?, files))
            }
            _ => None,
        }
    }
}

impl Lowering {
    pub(super) async fn deliver(&self, mut flow: Flow, output: Output) -> Result<Delivered> {
        flow = flow.read_by(&output.origin);
        let (storer, folder, phase) = match output.destination {
            Destination::Stored { format: OutputFormat::BuiltIn(storer), folder, phase } => {
                (storer, folder.ok_or_else(|| EngineError::internal("an output has no folder"))?, phase)
            }
            Destination::Stored { format: OutputFormat::Hosted { storer, ragged }, folder, phase } => {
                let parts = phase.parts(&flow, false).count;
                let write = async {
                    let flow = self.in_runs(flow, parts, &output.origin).await?;
                    let sink = Arc::new(HostedWrite::begin(
                        &storer,
                        ragged,
                        folder,
                        matches!(phase, Phase::Reduce { .. }),
                        &self.job,
                    )?);
                    self.run_stage(flow, sink.clone(), false).await?;
                    sink.commit()
                };
                return write.await.map(Delivered::Files).at(&output.origin);
            }
            destination @ (Destination::Caller | Destination::Sample) => {
                let every = flow.lanes.len().div_ceil(SAMPLE_SPOTS).max(1);
                let spots =
                    Enough::Spots { rows: SAMPLE_ROWS / flow.lanes.len().div_ceil(every).max(1), every };
                let enough = if matches!(destination, Destination::Sample) { spots } else { Enough::Never };
                let kept = self.collect(flow, enough).await.at(&output.origin)?;
                return Ok(Delivered::Rows(kept.partitions.concat()));
            }
        };
        let any_order =
            self.plan.last_shuffle(output.relation).is_some_and(|shuffle| match &self.plan[shuffle].op {
                Op::Aggregate(..) | Op::Step(_, Step::Distinct) => true,
                Op::Join(join) => !join.keeps_order,
                _ => false,
            });
        let sink =
            Arc::new(Write::new(storer, folder, phase.parts(&flow, any_order), &output.origin, &self.job));
        // Partitions of the same shared rows run together, however far apart they lie in a file. What the later
        // ones wrote would wait for its turn outside the budget.
        let mut stems = HashSet::new();
        let is_interleaved = flow.lanes.iter().filter_map(|lane| lane.stem).any(|stem| !stems.insert(stem));
        if is_interleaved && flow.bytes > self.job.config.memory / 8 {
            flow = self.collect(flow, Enough::Never).await.at(&output.origin)?.into_flow();
        }
        self.run_stage(flow, sink.clone(), false)
            .await
            .and_then(|()| sink.finish())
            .map(Delivered::Files)
            .at(&output.origin)
    }
}
