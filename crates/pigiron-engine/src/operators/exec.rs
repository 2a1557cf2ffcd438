//! The `ExecutionPlan` around an [`Operator`], and the parts that our other plans share.

use std::collections::VecDeque;
use std::sync::Arc;

use arrow::datatypes::SchemaRef;
use datafusion_execution::{SendableRecordBatchStream, TaskContext};
use datafusion_physical_expr::EquivalenceProperties;
use datafusion_physical_plan::execution_plan::{Boundedness, EmissionType};
use datafusion_physical_plan::stream::RecordBatchStreamAdapter;
use datafusion_physical_plan::{ExecutionPlan, Partitioning, PlanProperties};
use futures::{Stream, StreamExt, TryStreamExt};
use pigiron_plan::Origin;

use super::{Operator, Transform};
use crate::batch::{Batch, Batches, no_batches};
use crate::error::{Blame, Result};
use crate::job::Job;
use crate::profile::{Meter, metered};

/// Implements `ExecutionPlan` for a type with the fields `inputs` and `properties`, and a method `open`.
macro_rules! physical_plan {
    ($plan:ident) => {
        const _: () = {
            use std::fmt;
            use std::sync::Arc;

            use datafusion_common::Result;
            use datafusion_common::tree_node::TreeNodeRecursion;
            use datafusion_execution::{SendableRecordBatchStream, TaskContext};
            use datafusion_physical_plan::{
                DisplayAs, DisplayFormatType, ExecutionPlan, PhysicalExpr, PlanProperties,
            };

            impl DisplayAs for $plan {
                fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
                    f.write_str(self.name())
                }
            }

            impl ExecutionPlan for $plan {
                fn name(&self) -> &str {
                    stringify!($plan)
                }

                fn properties(&self) -> &Arc<PlanProperties> {
                    &self.properties
                }

                fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
                    self.inputs.iter().collect()
                }

                fn with_new_children(
                    self: Arc<Self>,
                    inputs: Vec<Arc<dyn ExecutionPlan>>,
                ) -> Result<Arc<dyn ExecutionPlan>> {
                    Ok(Arc::new($plan { inputs, ..Arc::unwrap_or_clone(self) }))
                }

                /// Our plans hold Pig's expressions, and none of DataFusion's.
                fn apply_expressions(
                    &self,
                    _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
                ) -> Result<TreeNodeRecursion> {
                    Ok(TreeNodeRecursion::Continue)
                }

                fn execute(
                    &self,
                    partition: usize,
                    context: Arc<TaskContext>,
                ) -> Result<SendableRecordBatchStream> {
                    Ok(self.open(partition, context)?)
                }
            }
        };
    };
}
pub(crate) use physical_plan;

pub fn plan_properties(schema: SchemaRef, partitions: usize) -> Arc<PlanProperties> {
    let partitioning = Partitioning::UnknownPartitioning(partitions);
    Arc::new(PlanProperties::new(
        EquivalenceProperties::new(schema),
        partitioning,
        EmissionType::Both,
        Boundedness::Bounded,
    ))
}

pub fn batch_stream(
    schema: SchemaRef,
    batches: impl Stream<Item = Result<Batch>> + Send + 'static,
) -> SendableRecordBatchStream {
    let declared = schema.clone();
    Box::pin(RecordBatchStreamAdapter::new(
        declared,
        batches.map(move |batch| Ok(batch?.into_record_batch(&schema)?)),
    ))
}

#[derive(Clone, Debug)]
pub struct OperatorExec {
    operator: Arc<dyn Operator>,
    origin: Origin,
    inputs: Vec<Arc<dyn ExecutionPlan>>,
    properties: Arc<PlanProperties>,
}

physical_plan!(OperatorExec);

impl OperatorExec {
    pub fn new(
        operator: Arc<dyn Operator>,
        origin: &Origin,
        inputs: Vec<Arc<dyn ExecutionPlan>>,
        runs: usize,
        schema: SchemaRef,
    ) -> Self {
        OperatorExec { operator, origin: origin.clone(), inputs, properties: plan_properties(schema, runs) }
    }

    /// Each partition of the result is made from a run of consecutive partitions of the inputs.
    pub fn run(number: usize, runs: usize, partitions: usize) -> std::ops::Range<usize> {
        number * partitions / runs..(number + 1) * partitions / runs
    }

    fn open(&self, partition: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let job = Job::of(&context)?;
        let mut inputs = VecDeque::new();
        for (number, input) in self.inputs.iter().enumerate() {
            for partition in
                Self::run(partition, self.properties.partitioning.partition_count(), partitions(input))
            {
                inputs.push_back((number, input.execute(partition, context.clone())?));
            }
        }
        let transform = self.operator.clone().start(&job).at(&self.origin)?;
        let running = Running {
            transform: Some(transform),
            inputs,
            ready: no_batches(),
            origin: self.origin.clone(),
            meter: job.meter(&self.origin),
            job,
        };
        let batches = futures::stream::try_unfold(running, |mut running| async move {
            let batch = running.next().await.at(&running.origin)?;
            Ok(batch.map(|batch| (batch, running)))
        });
        Ok(batch_stream(self.schema(), batches))
    }
}

fn partitions(plan: &Arc<dyn ExecutionPlan>) -> usize {
    plan.properties().partitioning.partition_count()
}

struct Running {
    transform: Option<Box<dyn Transform>>,
    inputs: VecDeque<(usize, SendableRecordBatchStream)>,
    ready: Batches,
    origin: Origin,
    meter: Option<Arc<Meter>>,
    job: Arc<Job>,
}

impl Running {
    async fn next(&mut self) -> Result<Option<Batch>> {
        loop {
            self.job.check_cancelled()?;
            match metered(&self.meter, || self.ready.next()).transpose()? {
                Some(batch) if batch.rows == 0 => continue,
                Some(batch) => return Ok(Some(batch)),
                // What made the batches may point into a scan's buffer, which the scan wants back.
                None => self.ready = no_batches(),
            }
            let Some(transform) = &mut self.transform else { return Ok(None) };
            let Some((number, input)) = self.inputs.front_mut() else {
                self.ready = metered(&self.meter, || transform.finish())?;
                self.transform = None;
                continue;
            };
            match input.try_next().await? {
                Some(batch) => self.ready = metered(&self.meter, || transform.push(*number, batch.into()))?,
                None => drop(self.inputs.pop_front()),
            }
        }
    }
}
