//! Finds the file and line of a value that stopped a job, such as a text that is no date.
//!
//! Rows do not carry their place, which would cost every job. So the input is searched, after the failure.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use arrow::array::AsArray;
use pigiron_plan::{Load, Op, Origin, Plan};
use pigiron_storage::{InputFile, Split, WantedField};
use pigiron_types::Type;

use crate::error::{Detail, EngineError, Result};
use crate::job::Job;

const PATIENCE: Duration = Duration::from_secs(5);

/// Adds to each such error the first place at which a field of the statement's inputs has the value.
pub fn locate<'a>(errors: impl Iterator<Item = &'a mut EngineError>, plan: &Plan, job: &Job) {
    let (deadline, mut places) = (Instant::now() + PATIENCE, HashMap::new());
    for error in errors {
        if let (Detail::BadValue(value), Some(origin)) = (&error.detail, &error.origin) {
            let place =
                places.entry(value.clone()).or_insert_with(|| place(value, origin, plan, job, deadline));
            error.message.extend(place.as_ref().map(|place| format!("; it first occurs in {place}")));
        }
    }
}

fn place(value: &str, origin: &Origin, plan: &Plan, job: &Job, deadline: Instant) -> Option<String> {
    let unfinished: HashSet<_> = job.tally.unfinished_files().into_iter().collect();
    loads_behind(plan, origin).into_iter().find_map(|load| {
        let mut files = job.input_files(load).ok()?.to_vec();
        files.sort_by_key(|file| !unfinished.contains(&file.path));
        let mut readable = files.iter().filter(|file| !file.is_pipe());
        readable.find_map(|file| {
            Some(format!("{} line {}", file.path, first_line(load, file, value, job, deadline).ok()??))
        })
    })
}

fn loads_behind<'a>(plan: &'a Plan, origin: &Origin) -> Vec<&'a Load> {
    let (mut loads, mut is_behind) = (Vec::new(), vec![false; plan.iter().len()]);
    for (id, relation) in plan.iter().rev() {
        let has_condition =
            matches!(&relation.op, Op::Load(load) if load.filters.iter().any(|(_, it)| it == origin));
        match &relation.op {
            _ if !(is_behind[id.0] || relation.origin == *origin || has_condition) => {}
            Op::Load(load) => loads.extend(load.loader.hosted.is_none().then_some(load)),
            op => op.inputs().iter().for_each(|input| is_behind[input.0] = true),
        }
    }
    loads
}

fn first_line(
    load: &Load,
    file: &InputFile,
    value: &str,
    job: &Job,
    deadline: Instant,
) -> Result<Option<usize>> {
    let texts = load.columns.iter().filter(|column| matches!(column.ty, Type::CharArray | Type::Bytes));
    let wanted = |field| WantedField { field, ty: Type::CharArray, is_only_counted: false, only_keys: None };
    let fields: Vec<_> = texts.filter_map(|column| column.part.field()).map(wanted).collect();
    if Instant::now() > deadline {
        return Ok(None);
    }
    let whole = Split { file: file.clone(), range: 0..file.size };
    let mut chunks =
        pigiron_storage::loader(&load.loader, &job.properties)?.open(&whole, &load.source, &fields)?;
    let mut lines = 0;
    while let Some(chunk) = chunks.next_chunk()?.filter(|_| Instant::now() < deadline) {
        job.check_cancelled()?;
        let mut rows = Vec::new();
        for WantedField { field, ty, .. } in &fields {
            let column = chunk.column(Some(*field), ty, None, &job.settings)?.array;
            rows.extend(column.as_string_view().iter().position(|text| text == Some(value)));
        }
        if let Some(row) = rows.into_iter().min() {
            return Ok(Some(lines + chunk.lines_before(row) + 1));
        }
        lines += chunk.lines_before(chunk.len());
    }
    Ok(None)
}
