//! Our operators. Each is plain data that starts a [`Transform`] per partition, and one `ExecutionPlan`
//! serves them all. None knows which partition it runs on, because a cluster renumbers them.

mod aggregate;
mod arrange;
mod coalesce;
mod exec;
mod group;
mod in_turn;
mod join;
mod rank;
mod rows;
mod shortlist;
mod stream;

use std::fmt::Debug;
use std::sync::Arc;

use arrow::datatypes::DataType;
use pigiron_plan::Expr;
use pigiron_values::pig_type;

pub use self::aggregate::{FinalAggregate, PartialAggregate};
pub use self::arrange::Arrange;
use self::coalesce::Coalescing;
pub(crate) use self::exec::physical_plan;
pub use self::exec::{OperatorExec, batch_stream, plan_properties};
pub use self::group::Group;
pub use self::in_turn::InTurn;
pub use self::join::{BroadcastJoin, BucketJoin};
pub use self::rank::{CountKeys, Rank};
pub use self::rows::Rows;
pub use self::shortlist::Shortlist;
pub use self::stream::Streaming;
use crate::batch::{Batch, Batches, no_batches};
use crate::error::Result;
use crate::job::Job;
use crate::spill::{Bucket, Parcel, Spool};

pub trait Operator: Debug + Send + Sync {
    fn start(self: Arc<Self>, job: &Arc<Job>) -> Result<Box<dyn Transform>>;
}

/// Inputs are pushed one after the other. All that a push yields is taken before the next.
pub trait Transform: Send {
    fn push(&mut self, input: usize, batch: Batch) -> Result<Batches>;

    fn finish(&mut self) -> Result<Batches> {
        Ok(no_batches())
    }
}

/// Where an input of a keyed operator has its key, and the columns that reach the result.
#[derive(Clone, Debug)]
pub struct Keyed {
    pub types: Vec<DataType>,
    pub keys: Vec<usize>,
    pub carried: Vec<usize>,
}

impl Keyed {
    pub fn key_exprs(&self) -> Vec<Expr> {
        self.keys.iter().map(|at| Expr::column(*at, pig_type(&self.types[*at]))).collect()
    }

    pub fn carried_types(&self) -> Vec<DataType> {
        self.carried.iter().map(|at| self.types[*at].clone()).collect()
    }
}

/// An operator that needs all of its partition before it can answer.
pub trait BucketOperator: Debug + Send + Sync + 'static {
    fn inputs(&self) -> usize;

    fn process(self: Arc<Self>, bucket: Bucket, job: Arc<Job>) -> Result<Batches>;
}

impl<T: BucketOperator> Operator for T {
    fn start(self: Arc<Self>, job: &Arc<Job>) -> Result<Box<dyn Transform>> {
        let inputs = vec![Vec::new(); self.inputs()];
        let spools = inputs.iter().map(|_| Spool::new(&job.budget)).collect();
        Ok(Box::new(Gathering { operator: self, job: job.clone(), inputs, held: 0, spools }))
    }
}

struct Gathering<T> {
    operator: Arc<T>,
    job: Arc<Job>,
    inputs: Vec<Vec<Parcel>>,
    held: usize,
    spools: Vec<Arc<Spool>>,
}

impl<T: BucketOperator> Transform for Gathering<T> {
    fn push(&mut self, input: usize, batch: Batch) -> Result<Batches> {
        let fits = self.held < self.job.config.task_bytes();
        let parcel = if fits { Parcel::unbudgeted(batch) } else { self.spools[input].keep_all(&batch)? };
        self.held += parcel.bytes;
        self.inputs[input].push(parcel);
        Ok(no_batches())
    }

    fn finish(&mut self) -> Result<Batches> {
        let bucket = Bucket { inputs: std::mem::take(&mut self.inputs), is_one_key: false };
        self.operator.clone().process(bucket, self.job.clone())
    }
}
