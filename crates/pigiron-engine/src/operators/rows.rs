//! FILTER, FOREACH and FLATTEN: any number of them in a row, as one operator.

use std::sync::{Arc, OnceLock};

use pigiron_plan::{Origin, Step};

use super::{Coalescing, Operator, Transform};
use crate::batch::{BATCH_ROWS, Batch, Batches, expand, no_batches, one_batch};
use crate::error::Result;
use crate::eval::{RowStep, Unnested};
use crate::job::Job;

pub struct Rows {
    steps: Vec<(Step, Origin)>,
    compiled: OnceLock<Result<Arc<[RowStep]>>>,
}

impl Rows {
    pub fn new(steps: Vec<(Step, Origin)>) -> Rows {
        Rows { steps, compiled: OnceLock::new() }
    }
}

impl std::fmt::Debug for Rows {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.steps.fmt(f)
    }
}

impl Operator for Rows {
    fn start(self: Arc<Self>, job: &Arc<Job>) -> Result<Box<dyn Transform>> {
        let compile = || -> Result<Arc<[RowStep]>> {
            self.steps.iter().map(|(step, origin)| RowStep::new(step, origin, job)).collect()
        };
        // As in Pig, each task has its own objects of users' functions.
        if self.steps.iter().any(|(step, _)| step.runs_user_code()) {
            return Ok(Coalescing::around(Box::new(compile()?)));
        }
        Ok(Box::new(self.compiled.get_or_init(compile).clone()?))
    }
}

impl Transform for Arc<[RowStep]> {
    fn push(&mut self, _: usize, batch: Batch) -> Result<Batches> {
        apply(self, 0, batch)
    }
}

fn apply(steps: &Arc<[RowStep]>, from: usize, mut batch: Batch) -> Result<Batches> {
    for (at, step) in steps.iter().enumerate().skip(from) {
        batch = match step {
            _ if batch.rows == 0 => return Ok(no_batches()),
            RowStep::Filter(condition) => batch.filter(&condition.holds(&batch)?)?,
            RowStep::Project(program) => program.evaluate(&batch)?,
            RowStep::Unnest(column) => {
                let steps = steps.clone();
                return Ok(expand(Unnested::new(batch, *column, BATCH_ROWS), move |piece| {
                    apply(&steps, at + 1, piece)
                }));
            }
        };
    }
    Ok(one_batch(batch))
}
