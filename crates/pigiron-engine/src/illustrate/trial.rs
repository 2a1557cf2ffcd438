//! Runs a plan on chosen rows, and keeps what every relation gave.

use std::sync::Arc;
use std::time::Instant;

use pigiron_plan::rewrite::{self, Rewritten};
use pigiron_plan::{Plan, RelationId};
use pigiron_values::{Value, arrow_type};

use super::cases::Outcome;
use crate::batch::Batch;
use crate::error::Result;
use crate::job::Job;
use crate::lower::{self, Delivered, Destination, Given, Output};
use crate::spill::{Parcel, read_all};

#[derive(Clone)]
pub struct Examples {
    /// In place of each LOAD's rows.
    pub real: Vec<(RelationId, Batch)>,
    /// Added to the rows of any relation.
    pub made_up: Vec<(RelationId, Batch)>,
}

#[derive(Clone, Copy)]
pub struct Trials<'a> {
    pub plan: &'a Plan,
    pub job: &'a Arc<Job>,
    pub deadline: Instant,
}

impl Trials<'_> {
    pub fn sample(&self, inputs: &[RelationId]) -> Result<Vec<(RelationId, Batch)>> {
        let Rewritten { plan, roots } = rewrite::reachable(self.plan, inputs);
        let rows = rows_of(&plan, &roots, Destination::Sample, Vec::new(), self.job)?;
        Ok(inputs.iter().copied().zip(rows).collect())
    }

    pub fn run(&self, Examples { real, made_up }: &Examples) -> Result<Outcome> {
        let given = |replaces| {
            move |(relation, rows): &(RelationId, Batch)| Given {
                relation: *relation,
                partitions: vec![vec![Parcel::unbudgeted(rows.clone())]],
                replaces,
            }
        };
        // A LOAD with an AS clause is two relations, and the first must not be read.
        let is_replaced =
            |id: RelationId| real.iter().any(|(input, _)| self.plan[*input].origin == self.plan[id].origin);
        let nothing = self.plan.iter().filter(|(id, _)| is_replaced(*id));
        let nothing =
            nothing.map(|(relation, _)| Given { relation, partitions: vec![Vec::new()], replaces: true });
        let given =
            nothing.chain(real.iter().map(given(true))).chain(made_up.iter().map(given(false))).collect();
        let all: Vec<_> = self.plan.iter().map(|(id, _)| id).collect();
        Outcome::judge(self.plan, rows_of(self.plan, &all, Destination::Caller, given, self.job)?, self.job)
    }

    /// `None` if the script fails on these rows, or there is no time left to try.
    pub fn attempt(&self, examples: &Examples) -> Result<Option<Outcome>> {
        self.job.check_cancelled()?;
        Ok((!self.is_out_of_time()).then(|| self.run(examples).ok()).flatten())
    }

    pub fn is_out_of_time(&self) -> bool {
        Instant::now() >= self.deadline
    }
}

fn rows_of(
    plan: &Plan,
    roots: &[RelationId],
    to: Destination,
    given: Vec<Given>,
    job: &Arc<Job>,
) -> Result<Vec<Batch>> {
    let output = |root: &RelationId| Output {
        relation: *root,
        origin: plan[*root].origin.clone(),
        destination: to.clone(),
    };
    let delivered = lower::run(plan.clone(), roots.iter().map(output).collect(), given, job)?;
    let batch = |(root, delivered): (&RelationId, Result<Delivered>)| {
        let types: Vec<_> = plan[*root].shape.columns().iter().map(|field| arrow_type(&field.ty)).collect();
        read_all(delivered?.into_rows()?, &types)
    };
    roots.iter().zip(delivered).map(batch).collect()
}

pub fn values(batch: &Batch) -> Vec<Vec<Value>> {
    (0..batch.rows).map(|row| batch.columns.iter().map(|column| Value::at(column, row)).collect()).collect()
}
