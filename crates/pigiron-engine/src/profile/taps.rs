//! Operators that pass their rows on, and tell the profile of them.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use pigiron_plan::{Expr, Origin, RelationId};
use pigiron_values::{Reader, Value};

use super::{Meter, Profile};
use crate::batch::{Batch, Batches, one_batch};
use crate::error::{EngineError, Result};
use crate::eval::Program;
use crate::job::Job;
use crate::operators::{Operator, Transform};

/// Of each task, the first rows all count, and then one in this many.
const FIRST_ROWS: usize = 20_000;
const LATER_STEP: usize = 64;

#[derive(Debug)]
pub struct CountRows {
    pub relation: RelationId,
    pub origin: Origin,
}

/// `origin` is the statement that has the keys, and `input` the alias whose rows pass.
#[derive(Debug)]
pub struct SampleKeys {
    pub keys: Vec<Expr>,
    pub origin: Origin,
    pub input: Arc<str>,
}

struct Tap<F>(F);

impl<F: FnMut(&Batch) + Send> Transform for Tap<F> {
    fn push(&mut self, _: usize, batch: Batch) -> Result<Batches> {
        (self.0)(&batch);
        Ok(one_batch(batch))
    }
}

fn profile(job: &Job, origin: &Origin) -> Result<(Arc<Profile>, Arc<Meter>)> {
    let profile = job.profile.clone().ok_or_else(|| EngineError::internal("a tap has no profile"))?;
    Ok((profile.clone(), profile.meter(origin)))
}

impl Operator for CountRows {
    fn start(self: Arc<Self>, job: &Arc<Job>) -> Result<Box<dyn Transform>> {
        let ((profile, meter), at) = (profile(job, &self.origin)?, (self.relation, 0));
        profile.count_rows(&meter, at, 0);
        Ok(Box::new(Tap(move |batch: &Batch| profile.count_rows(&meter, at, batch.rows))))
    }
}

impl Operator for SampleKeys {
    fn start(self: Arc<Self>, job: &Arc<Job>) -> Result<Box<dyn Transform>> {
        let (profile, meter) = profile(job, &self.origin)?;
        let (keys, mut seen) = (Program::new(&self.keys, &self.origin, job)?.uncounted(), 0);
        let mut random = fastrand::Rng::with_seed(0);
        let mut sample = move |batch: &Batch| -> Result<()> {
            let step = if seen < FIRST_ROWS { 1 } else { LATER_STEP };
            seen += batch.rows;
            // At random within each step, so that rows which repeat in a cycle cannot deceive.
            let rows = (0..batch.rows).step_by(step).map(|start| start + random.usize(..step));
            let keys = keys
                .evaluate_rows(batch, rows.filter(|row| *row < batch.rows).map(|row| row as u32).collect())?;
            let readers = keys
                .columns
                .iter()
                .map(|column| Reader::new(column))
                .collect::<std::result::Result<Vec<_>, _>>()?;
            let key = |row| match &readers[..] {
                [only] => only.cell(row).into(),
                parts => parts.iter().map(|part| part.cell(row)).collect::<Value>(),
            };
            let samples = &mut *meter.keys.lock();
            let sample = samples.entry(self.input.clone()).or_default();
            (0..keys.rows).for_each(|row| sample.add(key(row), step as f64));
            Ok(())
        };
        // A key that fails does so again in the operator that it belongs to.
        Ok(Box::new(Tap(move |batch: &Batch| {
            drop((!profile.is_in_trial.load(Relaxed)).then(|| sample(batch)))
        })))
    }
}
