//! `--report`: what a run did and cost, as JSON for a scheduler or as one page for a person.

mod graph;
mod page;

use std::time::{Duration, Instant};

use pigiron_engine::{Findings, Loss, SkewedKey, StatementProfile, Written};
use pigiron_plan::{Op, Origin, Plan, RelationId, Statement};
use pigiron_syntax::Sources;
use pigiron_types::without_secrets;
use serde::Serialize;

use crate::words::shortened;

/// It changes only if a field is removed or comes to mean something else.
const VERSION: u32 = 1;

#[derive(Serialize)]
pub struct Report {
    version: u32,
    script: String,
    started: String,
    seconds: f64,
    exit_code: u8,
    error: Option<String>,
    /// Of the whole process, where the system tells.
    peak_memory_bytes: Option<u64>,
    spilled_bytes: u64,
    jobs: Vec<Job>,
    conversion_failures: Vec<ConversionFailure>,
    advice: Vec<Advice>,
    #[serde(skip)]
    start: Instant,
}

/// A batch of STOREs, a DUMP or a SHOW.
#[derive(Serialize)]
pub struct Job {
    seconds: f64,
    /// Each after its inputs.
    steps: Vec<Step>,
}

#[derive(Serialize)]
struct Step {
    alias: String,
    statement: String,
    file: String,
    line: usize,
    /// Positions among the job's steps.
    inputs: Vec<usize>,
    rows: Option<u64>,
    seconds: f64,
    memory_bytes: u64,
    spilled_bytes: u64,
    /// How the rewrites bear on its figures.
    remark: Option<String>,
    skewed_keys: Vec<Skew>,
    output: Option<Output>,
}

#[derive(Clone, Serialize)]
pub struct Output {
    path: String,
    rows: u64,
    bytes: u64,
    files: usize,
    error: Option<String>,
}

#[derive(Serialize)]
struct Skew {
    input: String,
    key: Option<String>,
    share: f64,
}

#[derive(PartialEq, Serialize)]
struct ConversionFailure {
    alias: String,
    /// Both are null where whole lines were lost.
    field: Option<String>,
    r#type: Option<String>,
    problem: String,
    count: u64,
    example: String,
    file: Option<String>,
    line: Option<u64>,
}

#[derive(PartialEq, Serialize)]
struct Advice {
    file: String,
    text: String,
}

impl Report {
    pub fn begin(script: &str) -> Report {
        Report {
            version: VERSION,
            script: without_secrets(script).into(),
            started: chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, true),
            seconds: 0.0,
            exit_code: 0,
            error: None,
            peak_memory_bytes: None,
            spilled_bytes: 0,
            jobs: Vec::new(),
            conversion_failures: Vec::new(),
            advice: Vec::new(),
            start: Instant::now(),
        }
    }

    pub(crate) fn add(&mut self, job: Job, findings: &Findings) {
        self.jobs.push(job);
        self.spilled_bytes += findings.spilled_bytes;
        for losses in &findings.losses {
            let (field, r#type, problem) = match &losses.loss {
                Loss::Values { field, ty } => {
                    (Some(field.clone()), Some(ty.to_string()), format!("not of type {ty}, so null"))
                }
                Loss::Lines(what) => (None, None, format!("lines {what}")),
            };
            let (alias, file) = (losses.alias.to_string(), losses.file.as_ref().map(ToString::to_string));
            let (count, example, line) = (losses.count, losses.value.clone(), losses.line);
            push_new(
                &mut self.conversion_failures,
                ConversionFailure { alias, field, r#type, problem, count, example, file, line },
            );
        }
        for advice in &findings.advice {
            push_new(&mut self.advice, Advice { file: advice.file.to_string(), text: advice.text.clone() });
        }
    }

    pub(crate) fn fail(&mut self, error: String) {
        self.error.get_or_insert(error);
    }

    pub fn end(&mut self, exit_code: u8) {
        (self.exit_code, self.seconds) = (exit_code, self.start.elapsed().as_secs_f64());
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let kilobytes = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
        self.peak_memory_bytes = kilobytes.map(|kilobytes: u64| kilobytes << 10);
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }
}

/// Reading an input again finds the same things.
fn push_new<T: PartialEq>(all: &mut Vec<T>, new: T) {
    if !all.contains(&new) {
        all.push(new);
    }
}

impl Output {
    pub(crate) fn new(path: String, outcome: &pigiron_engine::Result<Written>) -> Output {
        let Written { rows, bytes, files } = outcome.clone().unwrap_or_default();
        Output {
            path,
            rows,
            bytes,
            files,
            error: outcome.as_ref().err().map(|error| without_secrets(&error.message).into()),
        }
    }
}

impl Job {
    pub(crate) fn new(
        plan: &Plan,
        roots: &[(RelationId, Option<(&Origin, Output)>)],
        profiles: &[StatementProfile],
        sources: &Sources,
        time: Duration,
    ) -> Job {
        let statements = plan.statements(&roots.iter().map(|(root, _)| *root).collect::<Vec<_>>());
        let step = |origin: &Origin, inputs: Vec<usize>, output: Option<Output>| {
            let profile =
                profiles.iter().find(|profile| profile.origin == *origin).cloned().unwrap_or_default();
            let place = sources.place(origin.span);
            Step {
                alias: origin.alias.to_string(),
                statement: without_secrets(sources.text(origin.span)).into(),
                file: place.map(|place| place.file.to_owned()).unwrap_or_default(),
                line: place.map_or(0, |place| place.line),
                inputs,
                rows: output.as_ref().map(|output| output.rows).or(profile.rows),
                seconds: profile.time.as_secs_f64(),
                memory_bytes: profile.memory_bytes,
                spilled_bytes: profile.spilled_bytes,
                remark: remark(&profile).filter(|_| output.is_none()),
                skewed_keys: profile.skewed_keys.iter().map(Skew::from).collect(),
                output,
            }
        };
        let mut steps: Vec<_> =
            statements.iter().map(|it| step(&it.origin, it.inputs.clone(), None)).collect();
        infer_rows(&mut steps, &statements, plan);
        for (root, store) in roots {
            let input = statements.iter().position(|statement| statement.relations.contains(root));
            steps.extend(
                store
                    .as_ref()
                    .map(|(origin, output)| step(origin, input.into_iter().collect(), Some(output.clone()))),
            );
        }
        Job { seconds: time.as_secs_f64(), steps }
    }
}

/// For statements that the rewrites merged, from their neighbours.
fn infer_rows(steps: &mut [Step], statements: &[Statement], plan: &Plan) {
    use pigiron_plan::Step::{Limit, Order, Project};

    let measured: Vec<_> = steps.iter().map(|step| step.rows).collect();
    for (at, statement) in statements.iter().enumerate() {
        let Some(&input) = statement.inputs.first() else { continue };
        let ops = || statement.relations.iter().map(|id| &plan[*id].op);
        if measured[at].is_none() && ops().any(|op| matches!(op, Op::Step(_, Limit(_)))) {
            // An ORDER that took over the LIMIT after it gave only that many rows.
            steps[at].rows = measured[input];
        } else if ops().all(|op| matches!(op, Op::Step(_, Project(_) | Order(_))))
            && (measured[at].is_none() || ops().any(|op| matches!(op, Op::Step(_, Order(_)))))
        {
            steps[at].rows = steps[input].rows;
        }
    }
}

fn remark(profile: &StatementProfile) -> Option<String> {
    match profile {
        StatementProfile { rows: None, .. } => Some("ran as part of its neighbours".to_owned()),
        _ if !profile.ran_before.is_empty() => Some(format!("ran before {}", profile.ran_before.join(", "))),
        _ if !profile.filtered_early_by.is_empty() => {
            Some(format!("already filtered by {}", profile.filtered_early_by.join(", ")))
        }
        _ => None,
    }
}

impl From<&SkewedKey> for Skew {
    fn from(SkewedKey { input, key, share }: &SkewedKey) -> Skew {
        Skew { input: input.to_string(), key: key.clone(), share: *share }
    }
}

impl Skew {
    fn text(&self) -> String {
        let key = self
            .key
            .as_ref()
            .map_or("a null key".to_owned(), |key| format!("the key '{}'", shortened(key, 60)));
        format!("{:.0}% of the rows of {} have {key}", 100.0 * self.share, self.input)
    }
}

pub(crate) fn skew_text(key: &SkewedKey) -> String {
    Skew::from(key).text()
}
