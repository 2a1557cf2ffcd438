//! A relation held in memory, for tools that evaluate expressions over the same rows again and again.

use std::sync::Arc;

use arrow::array::ArrayRef;
use pigiron_plan::{Expr, Origin, Plan, RelationId};
use pigiron_types::Properties;

use crate::batch::Batch;
use crate::error::Result;
use crate::eval::Program;
use crate::job::{Cancel, Job};
use crate::run::rows_of;
use crate::spill::read_each;

pub struct InMemory {
    batches: Vec<Batch>,
    job: Arc<Job>,
}

impl InMemory {
    /// The relation must have a schema.
    pub fn compute(plan: &Plan, relation: RelationId, properties: &Properties) -> Result<InMemory> {
        let (parcels, job) = rows_of(plan, relation, properties, &Cancel::default())?;
        let pieces = crate::batch::expand(read_each(parcels), |batch| Ok(batch.pieces()));
        Ok(InMemory { batches: pieces.collect::<Result<_>>()?, job })
    }

    /// The values of expressions over the relation's columns, a batch at a time, on the caller's thread.
    pub fn evaluate(&self, exprs: &[Expr]) -> Result<impl Iterator<Item = Result<Vec<ArrayRef>>>> {
        let program = Program::new(exprs, &Origin::default(), &self.job)?;
        Ok(self.batches.iter().map(move |batch| Ok(program.evaluate(batch)?.columns)))
    }
}
