//! A relation held in memory, for timing expressions apart from reading and writing.

use std::sync::Arc;
use std::time::{Duration, Instant};

use pigiron_plan::{Expr, Origin, Plan, RelationId};
use pigiron_types::Properties;

use crate::batch::Batch;
use crate::error::Result;
use crate::eval::Program;
use crate::job::{Job, Surroundings};
use crate::run::rows_of;
use crate::spill::read_each;

pub struct InMemory {
    batches: Vec<Batch>,
    job: Arc<Job>,
}

impl InMemory {
    /// The relation must have a schema.
    pub fn compute(plan: &Plan, relation: RelationId, properties: &Properties) -> Result<InMemory> {
        let (parcels, job, _) =
            rows_of(plan, relation, &Surroundings { properties: properties.clone(), ..Default::default() })?;
        let pieces = crate::batch::expand(read_each(parcels), |batch| Ok(batch.pieces()));
        Ok(InMemory { batches: pieces.collect::<Result<_>>()?, job })
    }

    /// The time that one thread takes to evaluate expressions over all rows. It leaves out fetching their
    /// columns: as in a job, each batch has just been made and lies in the CPU's cache.
    pub fn time(&self, exprs: &[Expr]) -> Result<Duration> {
        let (start, used) = (Instant::now(), exprs.iter().flat_map(Expr::columns).collect::<Vec<_>>());
        let program = Program::new(exprs, &Origin::default(), &self.job)?;
        let mut total = start.elapsed();
        for mut batch in self.batches.iter().cloned() {
            let fresh = batch.select(&used).copy(&(0..batch.rows as u32).collect::<Vec<_>>())?;
            used.iter().zip(fresh.columns).for_each(|(at, column)| batch.columns[*at] = column);
            let start = Instant::now();
            std::hint::black_box(program.columns(&batch)?);
            total += start.elapsed();
        }
        Ok(total)
    }
}
