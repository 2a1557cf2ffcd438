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

use std::collections::{BTreeSet, VecDeque};
use std::time::{Duration, Instant};

use arrow::array::UInt32Array;
use pigiron_plan::rewrite::{self, Rewritten};
use pigiron_plan::{Op, Origin, Plan, RelationId, Statement};
use pigiron_types::Shape;
use pigiron_values::Value;

use self::cases::{Case, Cases, Outcome};
use self::trial::{Examples, Trials, values};
use crate::batch::Batch;
use crate::error::Result;
use crate::job::{Job, Surroundings};
use crate::profile::SkewedKey;

/// After this, rows are shown as they are.
const PATIENCE: Duration = Duration::from_secs(10);

/// In any relation of a trial.
const MOST_ROWS: usize = 300_000;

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
    let sample = affordable(&trials, &trials.sample(&inputs)?)?;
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

/// As much of the sample as the script can take. A CROSS, or a join on a skewed key, multiplies its rows.
fn affordable(trials: &Trials, sample: &[(RelationId, Batch)]) -> Result<Examples> {
    let (mut size, mut most_before) = (2, 1);
    loop {
        let spread =
            |(input, rows): &(RelationId, Batch)| Ok((*input, rows.take(&scattered(size, rows.rows))?));
        let examples =
            Examples { real: sample.iter().map(spread).collect::<Result<_>>()?, made_up: Vec::new() };
        if sample.iter().all(|(_, rows)| rows.rows <= size) {
            return Ok(examples);
        }
        let outcome = trials.attempt(&examples)?;
        let most = outcome
            .iter()
            .flat_map(|outcome| &outcome.rows)
            .map(|rows| rows.rows)
            .fold(most_before, usize::max);
        // The next doubling is taken to multiply the rows as much as the last did.
        if most.saturating_mul(most.div_ceil(most_before)) > MOST_ROWS || trials.is_out_of_time() {
            return Ok(examples);
        }
        (size, most_before) = (2 * size, most);
    }
}

/// About `count` positions below `end`, ascending. Even steps could keep time with a pattern in the rows.
fn scattered(count: usize, end: usize) -> UInt32Array {
    if count >= end {
        return (0..end as u32).collect();
    }
    let position = |at: usize| ((at as f64 * std::f64::consts::GOLDEN_RATIO).fract() * end as f64) as u32;
    (0..count).map(position).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Drops ever smaller runs of rows, as long as every case still comes up.
fn shrunk(trials: &Trials, mut examples: Examples, cases: &Cases) -> Result<Examples> {
    let mut run = examples.real.iter().map(|(_, rows)| rows.rows).max().unwrap_or(0);
    while run > 1 {
        run = run.div_ceil(2);
        for input in 0..examples.real.len() {
            // From the end, so that the first rows of a file are kept.
            for start in (0..examples.real[input].1.rows).step_by(run).rev() {
                if trials.is_out_of_time() {
                    return Ok(examples);
                }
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
        let mut real = real.map_or_else(VecDeque::new, |real| values(&real.rows[id.0]).into());
        let row = |values: Vec<Value>| ExampleRow { is_made_up: !remove_one(&mut real, &values), values };
        values(&all.rows[id.0]).into_iter().map(row).collect::<Vec<_>>()
    };
    let (mut dropped, mut unmatched) = (Vec::new(), Vec::new());
    for id in &statement.relations {
        let inputs = plan[*id].op.inputs();
        if all.cases.contains(&(*id, Case::Dropped)) {
            let mut passed = values(&all.rows[id.0]).into();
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

/// Quick where rows are asked for in their own order.
fn remove_one(rows: &mut VecDeque<Vec<Value>>, row: &[Value]) -> bool {
    rows.iter().position(|other| other == row).and_then(|at| rows.remove(at)).is_some()
}
