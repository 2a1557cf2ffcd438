//! ILLUSTRATE: a few rows that show what each statement does.
//!
//! ```text
//! input ─ sample ─▶ many rows ─ shrink ─▶ few rows that show as much ─ invent ─▶ rows for what is still not shown
//! ```
//!
//! Nothing here knows what an operator computes. The engine runs the script's own plan on each choice of rows, and a
//! choice is judged by the [cases](Case) that come up.

mod cases;
mod invent;
mod trial;

use std::time::{Duration, Instant};

use arrow::array::UInt32Array;
use pigiron_plan::rewrite::{self, Rewritten};
use pigiron_plan::{Op, Origin, Plan, RelationId, Statement};
use pigiron_types::Shape;
use pigiron_values::Value;

use self::cases::{Case, Cases, Outcome};
use self::trial::{Examples, Trials, values};
use crate::error::Result;
use crate::job::{Job, Surroundings};
use crate::profile::SkewedKey;

/// After this, rows are shown as they are.
const PATIENCE: Duration = Duration::from_secs(10);

pub struct Illustration {
    pub origin: Origin,
    pub shape: Shape,
    pub rows: Vec<ExampleRow>,
    /// Rows of its inputs, each with its alias: those that a filter drops, or that find no partner in a join.
    pub dropped: Vec<(Origin, ExampleRow)>,
    pub unmatched: Vec<(Origin, ExampleRow)>,
    /// In the sample of the real input.
    pub skewed_keys: Vec<SkewedKey>,
}

pub struct ExampleRow {
    /// One for each column.
    pub values: Vec<Value>,
    /// It is made up, or would not be so without a row that is.
    pub is_made_up: bool,
}

pub fn illustrate(
    plan: &Plan,
    roots: &[RelationId],
    surroundings: &Surroundings,
) -> Result<Vec<Illustration>> {
    let Rewritten { plan, roots } = rewrite::without_sampling(plan, roots);
    let statements = plan.statements(&roots);
    let is_input = |statement: &&Statement| matches!(plan[statement.relations[0]].op, Op::Load(_));
    let inputs: Vec<_> = statements.iter().filter(is_input).map(Statement::result).collect();

    let job = Job::new(&Surroundings { is_profiled: false, ..surroundings.clone() })?;
    let trials = Trials { plan: &plan, job: &job, deadline: Instant::now() + PATIENCE };
    let sample = Examples { real: trials.sample(&inputs)?, made_up: Vec::new() };
    let profiled = Job::new(&Surroundings { is_profiled: true, ..surroundings.clone() })?;
    let shown = Trials { job: &profiled, ..trials }.run(&sample)?.cases;
    let profile =
        profiled.profile.iter().flat_map(|profile| profile.statements(&plan, &plan)).collect::<Vec<_>>();

    let examples = invent::complete(&trials, shrunk(&trials, sample, &shown)?)?;
    let real = trials.run(&Examples { made_up: Vec::new(), ..examples.clone() }).ok();
    let all = trials.run(&examples)?;
    let illustration = |statement: &Statement| {
        let skew = profile.iter().find(|profile| profile.origin == statement.origin);
        let mut described = describe(&plan, statement, &all, real.as_ref());
        described.skewed_keys = skew.map_or_else(Vec::new, |profile| profile.skewed_keys.clone());
        described
    };
    Ok(statements.iter().map(illustration).collect())
}

/// Drops ever smaller runs of rows, as long as every case still comes up.
fn shrunk(trials: &Trials, mut examples: Examples, cases: &Cases) -> Result<Examples> {
    let mut run = examples.real.iter().map(|(_, rows)| rows.rows).max().unwrap_or(0);
    while run > 1 {
        run = run.div_ceil(2);
        for input in 0..examples.real.len() {
            // From the end, so that the first rows of a file are kept.
            for start in (0..examples.real[input].1.rows).step_by(run).rev() {
                let (mut fewer, rows) = (examples.clone(), &examples.real[input].1);
                let kept = (0..start).chain(start + run..rows.rows).map(|row| row as u32);
                fewer.real[input].1 = rows.take(&kept.collect::<UInt32Array>())?;
                if trials.attempt(&fewer)?.is_some_and(|outcome| outcome.cases.is_superset(cases)) {
                    examples = fewer;
                }
            }
        }
    }
    Ok(examples)
}

fn describe(plan: &Plan, statement: &Statement, all: &Outcome, real: Option<&Outcome>) -> Illustration {
    let marked = |id: RelationId| {
        let mut real = real.map_or_else(Vec::new, |real| values(&real.rows[id.0]));
        let row = |values: Vec<Value>| ExampleRow { is_made_up: !remove_one(&mut real, &values), values };
        values(&all.rows[id.0]).into_iter().map(row).collect::<Vec<_>>()
    };
    let (mut dropped, mut unmatched) = (Vec::new(), Vec::new());
    for id in &statement.relations {
        let inputs = plan[*id].op.inputs();
        if all.cases.contains(&(*id, Case::Dropped)) {
            let mut passed = values(&all.rows[id.0]);
            let rows = marked(inputs[0]).into_iter().filter(|row| !remove_one(&mut passed, &row.values));
            dropped.extend(rows.map(|row| (plan[inputs[0]].origin.clone(), row)));
        }
        for (input, rows) in inputs.iter().zip(all.unmatched.get(id).into_iter().flatten()) {
            let alone = marked(*input).into_iter().enumerate().filter(|(row, _)| rows.contains(row));
            unmatched.extend(alone.map(|(_, row)| (plan[*input].origin.clone(), row)));
        }
    }
    let result = statement.result();
    let (origin, shape) = (statement.origin.clone(), plan[result].shape.clone());
    Illustration { origin, shape, rows: marked(result), dropped, unmatched, skewed_keys: Vec::new() }
}

fn remove_one(rows: &mut Vec<Vec<Value>>, row: &[Value]) -> bool {
    rows.iter().position(|other| other == row).map(|at| rows.swap_remove(at)).is_some()
}
