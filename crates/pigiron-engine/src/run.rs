//! The engine's entry points: a batch of STOREs, a DUMP, a relation's rows, and the plan for EXPLAIN.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::io::Write;
use std::sync::Arc;

use arrow::array::ArrayRef;
use pigiron_plan::rewrite::{self, Printing, Rewritten};
use pigiron_plan::{Load, Op, Origin, Plan, RelationId};
use pigiron_storage::{Location, Staging, StagingArea};
use pigiron_types::{FunctionRef, Properties};
use pigiron_values::{RowWriter, arrow_type};

use crate::config::Config;
use crate::culprit;
use crate::error::{Blame, EngineError, Result};
use crate::job::{Job, Surroundings};
use crate::lower::{self, Delivered, Destination, Output, Phase};
use crate::output_format::OutputFormat;
use crate::profile::StatementProfile;
use crate::report::{Findings, Written};
use crate::spill::{Parcel, read_all, read_each};

#[derive(Clone, Debug)]
pub struct Store {
    pub relation: RelationId,
    /// The output folder, or any other place that a user's storer writes to.
    pub path: Location,
    /// The working folder at the STORE statement.
    pub folder: Arc<str>,
    pub storer: FunctionRef,
    /// The STORE statement.
    pub origin: Origin,
}

#[derive(Debug)]
pub struct BatchReport {
    /// For each STORE in order. One that failed left nothing behind.
    pub outputs: Vec<Result<Written>>,
    pub findings: Findings,
}

/// Runs STOREs together, reading each input once. An error means that nothing ran: an output exists, say.
/// With the property `stop.on.failure`, one failed STORE discards them all.
pub fn store(plan: &Plan, stores: &[Store], surroundings: &Surroundings) -> Result<BatchReport> {
    let config = Config::new(&surroundings.properties)?;
    let (mut checked, mut all_paths, mut area) = (Vec::new(), HashSet::new(), StagingArea::default());
    for store in stores {
        let mut check = || {
            let storer = checked_format(plan, store, &surroundings.properties)?;
            if storer.is_staged() && !all_paths.insert(&store.path) {
                return Err(EngineError::new(format!("two STOREs write to {}", store.path)));
            }
            Ok((storer, Phase::of(plan, store.relation, &config)?))
        };
        checked.push(check().at(&store.origin)?);
    }
    let roots: Vec<_> = stores.iter().map(|store| store.relation).collect();
    let delimiters: Vec<_> = checked.iter().map(|(storer, _)| storer.delimiter()).collect();
    let Attempt { delivered, guards: stagings, job, statements } =
        attempt(plan, &roots, &delimiters, surroundings, |at, relation| {
            let ((storer, phase), Store { path, origin, .. }) = (checked[at].clone(), &stores[at]);
            let outermost =
                path.ancestors().filter(|folder| all_paths.contains(folder)).last().unwrap_or(path.clone());
            let staging = storer.is_staged().then(|| area.begin(path, &outermost, storer.overwrites()));
            let staging = staging.transpose().map_err(EngineError::from).at(origin)?;
            let folder = staging.as_ref().map(Staging::folder);
            let destination = Destination::Stored { format: storer, folder, phase };
            Ok((Output { relation, origin: origin.clone(), destination }, staging))
        })?;

    let discard_all = config.stop_on_failure && delivered.iter().any(Result::is_err);
    let mut finished: Vec<_> = delivered.into_iter().zip(stagings).enumerate().collect();
    // One output may lie inside another, which must then appear first.
    finished.sort_by_key(|(at, _)| &stores[*at].path);
    let commit = |delivered, staging: Option<Staging>| match (delivered?, staging) {
        (Delivered::Files(written), None) => Ok(written),
        (Delivered::Files(written), Some(staging)) if !discard_all => {
            Ok(staging.commit().map(|()| written)?)
        }
        _ => Err(EngineError::new("discarded because another output failed")),
    };
    job.check_cancelled()?;
    let mut outputs: Vec<_> = finished
        .into_iter()
        .map(|(at, (delivered, staging))| (at, commit(delivered, staging).at(&stores[at].origin)))
        .collect();
    outputs.sort_by_key(|(at, _)| *at);
    for (at, _) in outputs.iter().filter(|(_, output)| output.is_ok()) {
        job.tally.advise(&stores[*at].path, checked[*at].0.advice());
    }
    Ok(BatchReport {
        outputs: outputs.into_iter().map(|(_, output)| output).collect(),
        findings: findings(&job, statements),
    })
}

/// Fails as [`store`] would before it runs anything.
pub fn check_output(plan: &Plan, store: &Store, properties: &Properties) -> Result<()> {
    checked_format(plan, store, properties).map(drop).at(&store.origin)
}

fn checked_format(plan: &Plan, store: &Store, properties: &Properties) -> Result<OutputFormat> {
    let format = OutputFormat::new(store, &plan[store.relation].shape, properties)?;
    if format.is_staged() {
        Staging::check(&store.path, format.overwrites())?;
    }
    Ok(format)
}

pub struct Rows {
    pub columns: Vec<ArrayRef>,
    pub count: usize,
    pub findings: Findings,
}

/// A relation, whole.
pub fn rows(plan: &Plan, relation: RelationId, surroundings: &Surroundings) -> Result<Rows> {
    let types: Vec<_> = plan[relation].shape.columns().iter().map(|field| arrow_type(&field.ty)).collect();
    let (parcels, _, findings) = rows_of(plan, relation, surroundings)?;
    read_all(parcels, &types).map(|batch| Rows { columns: batch.columns, count: batch.rows, findings })
}

/// Prints a relation as DUMP does; nothing if it fails. Printing stops quietly when the reader closes the pipe.
pub fn dump(
    plan: &Plan,
    relation: RelationId,
    surroundings: &Surroundings,
    out: &mut dyn Write,
) -> Result<Findings> {
    let ragged = plan[relation].shape.fields().is_none();
    let (plan, root) = rewrite::in_key_order(plan, relation);
    let (parcels, job, findings) = rows_of(&plan, root, surroundings)?;
    let (writer, mut text) = (RowWriter::dump(), Vec::new());
    for batch in read_each(parcels) {
        job.check_cancelled()?;
        text.clear();
        writer.write(&batch?.columns, ragged, &mut text)?;
        match out.write_all(&text).and_then(|()| out.flush()) {
            Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => break,
            result => result.map_err(|cause| EngineError::new(format!("cannot print the rows: {cause}")))?,
        }
    }
    Ok(findings)
}

pub fn rows_of(
    plan: &Plan,
    root: RelationId,
    surroundings: &Surroundings,
) -> Result<(Vec<Parcel>, Arc<Job>, Findings)> {
    let Attempt { mut delivered, job, statements, .. } =
        attempt(plan, &[root], &[], surroundings, |_, relation| {
            Ok((Output { relation, origin: plan[root].origin.clone(), destination: Destination::Caller }, ()))
        })?;
    let findings = findings(&job, statements);
    Ok((delivered.remove(0)?.into_rows()?, job, findings))
}

/// The plan that would compute these relations together.
pub fn optimized(plan: &Plan, roots: &[RelationId], properties: &Properties) -> Result<Rewritten> {
    let job = Job::new(&Surroundings { properties: properties.clone(), ..Default::default() })?;
    Ok(rewritten(plan, roots, &[], &job, true))
}

struct Attempt<Guard> {
    delivered: Vec<Result<Delivered>>,
    /// What `prepare` made for each output. Those of an attempt that is given up are dropped.
    guards: Vec<Guard>,
    job: Arc<Job>,
    statements: Vec<StatementProfile>,
}

/// Runs the plan on the assumption that the rows of each input are equally wide, where that helps,
/// and again without it if they are not.
fn attempt<Guard>(
    plan: &Plan,
    roots: &[RelationId],
    delimiters: &[Option<u8>],
    surroundings: &Surroundings,
    mut prepare: impl FnMut(usize, RelationId) -> Result<(Output, Guard)>,
) -> Result<Attempt<Guard>> {
    let mut assume_widths = true;
    loop {
        let job = Job::new(surroundings)?;
        job.progress.bytes.restart(0);
        let ran = rewritten(plan, roots, delimiters, &job, assume_widths);
        let (outputs, guards) =
            ran.roots.into_iter().enumerate().map(|(at, root)| prepare(at, root)).collect::<Result<_>>()?;
        let mut delivered = lower::run(ran.plan.clone(), outputs, Vec::new(), &job)?;
        if let Some(failure) =
            job.site.late_failure.lock().take().filter(|_| delivered.iter().all(Result::is_ok))
        {
            return Err(EngineError::new(failure));
        }
        let was_wrong =
            delivered.iter().any(|result| result.as_ref().is_err_and(EngineError::is_ragged_input));
        if !(was_wrong && std::mem::take(&mut assume_widths)) {
            culprit::locate(delivered.iter_mut().filter_map(|result| result.as_mut().err()), &ran.plan, &job);
            let statements = job
                .profile
                .as_ref()
                .map(|it| it.statements(&rewrite::reachable(plan, roots).plan, &ran.plan));
            return Ok(Attempt { delivered, guards, job, statements: statements.unwrap_or_default() });
        }
    }
}

/// `delimiters` has one for each root that is stored as delimited text.
fn rewritten(
    plan: &Plan,
    roots: &[RelationId],
    delimiters: &[Option<u8>],
    job: &Job,
    assume_widths: bool,
) -> Rewritten {
    if !job.config.rewrites {
        return rewrite::reachable(plan, roots);
    }
    let can_restart = LazyCell::new(|| assume_widths && can_run_twice(plan, roots, job));
    let optimized =
        rewrite::optimize(plan, roots, &|load| can_restart.then(|| usual_width(load, job)).flatten());
    let printing = |at: usize| Printing {
        ragged: plan[roots[at]].shape.fields().is_none(),
        delimiter: delimiters.get(at).copied().flatten(),
    };
    rewrite::for_printing(optimized, printing)
}

fn usual_width(load: &Load, job: &Job) -> Option<usize> {
    let files = job.input_files(load).ok()?;
    pigiron_storage::loader(&load.loader, &job.properties).ok()?.usual_width(files.first()?, &load.source)
}

/// A pipe cannot be read twice, and users' code may do more than give rows.
fn can_run_twice(plan: &Plan, roots: &[RelationId], job: &Job) -> bool {
    rewrite::reachable(plan, roots).plan.iter().all(|(_, relation)| match &relation.op {
        op if op.runs_user_code() => false,
        Op::Load(load) => {
            let files = job.input_files(load).unwrap_or_default();
            files.iter().all(|file| !file.is_pipe())
        }
        _ => true,
    })
}

fn findings(job: &Job, statements: Vec<StatementProfile>) -> Findings {
    Findings { statements, ..job.tally.findings(job.budget.spilled_bytes()) }
}
