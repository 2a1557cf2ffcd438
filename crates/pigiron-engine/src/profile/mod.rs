//! What each statement cost, for a report. Without one, a job measures nothing.
//!
//! While a thread works for a statement, that statement's [`Meter`] is the thread's current one. The time, and the
//! memory and spill space taken meanwhile, go to it.

mod heavy_keys;
mod taps;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use pigiron_plan::{Op, Origin, Plan, RelationId, Step};

use self::heavy_keys::KeySample;
pub use self::heavy_keys::SkewedKey;
pub use self::taps::{CountRows, SampleKeys};

#[derive(Clone, Debug, Default)]
pub struct StatementProfile {
    pub origin: Origin,
    /// `None` for a statement that became part of another.
    pub rows: Option<u64>,
    /// Summed over the threads.
    pub time: Duration,
    /// The most that its waiting rows and shared tables held at once.
    pub memory_bytes: u64,
    pub spilled_bytes: u64,
    pub skewed_keys: Vec<SkewedKey>,
    /// The later filters that ran before it, so that it had fewer rows than the script reads as.
    pub filtered_early_by: Vec<Arc<str>>,
    /// For such a filter: the statements that it ran ahead of.
    pub ran_before: Vec<Arc<str>>,
}

#[derive(Default)]
pub struct Profile {
    meters: Mutex<Vec<(Origin, Arc<Meter>)>>,
    /// While rows are read that will be read again.
    is_in_trial: AtomicBool,
}

#[derive(Debug, Default)]
pub struct Meter {
    nanoseconds: AtomicU64,
    held_bytes: AtomicU64,
    most_bytes: AtomicU64,
    spilled_bytes: AtomicU64,
    /// By the relation, and by the condition within a scan. The last is the statement's result.
    rows: Mutex<BTreeMap<(RelationId, usize), u64>>,
    keys: Mutex<BTreeMap<Arc<str>, KeySample>>,
}

thread_local! {
    /// And since when it has been the current one.
    static CURRENT: RefCell<Option<(Arc<Meter>, Instant)>> = const { RefCell::new(None) };
}

/// Does some work for a statement, if it has a meter.
pub fn metered<T>(meter: &Option<Arc<Meter>>, work: impl FnOnce() -> T) -> T {
    let outer = meter.as_ref().map(|meter| switch_to(Some(meter.clone())));
    let result = work();
    outer.map(switch_to);
    result
}

impl Meter {
    pub fn current() -> Option<Arc<Meter>> {
        CURRENT.with_borrow(|current| current.as_ref().map(|(meter, _)| meter.clone()))
    }

    pub fn hold(&self, bytes: usize) {
        self.most_bytes.fetch_max(self.held_bytes.fetch_add(bytes as u64, Relaxed) + bytes as u64, Relaxed);
    }

    pub fn release(&self, bytes: usize) {
        self.held_bytes.fetch_sub(bytes as u64, Relaxed);
    }

    pub fn spill(&self, bytes: usize) {
        self.spilled_bytes.fetch_add(bytes as u64, Relaxed);
    }
}

fn switch_to(next: Option<Arc<Meter>>) -> Option<Arc<Meter>> {
    let now = Instant::now();
    let (last, since) = CURRENT.replace(next.map(|meter| (meter, now)))?;
    last.nanoseconds.fetch_add((now - since).as_nanos() as u64, Relaxed);
    Some(last)
}

impl Profile {
    pub fn meter(&self, origin: &Origin) -> Arc<Meter> {
        let meters = &mut *self.meters.lock();
        match meters.iter().find(|(known, _)| known == origin) {
            Some((_, meter)) => meter.clone(),
            None => meters.push_mut((origin.clone(), Arc::default())).1.clone(),
        }
    }

    pub fn set_trial(&self, is_in_trial: bool) {
        self.is_in_trial.store(is_in_trial, Relaxed);
    }

    pub fn count_rows(&self, meter: &Meter, at: (RelationId, usize), rows: usize) {
        *meter.rows.lock().entry(at).or_default() +=
            if self.is_in_trial.load(Relaxed) { 0 } else { rows as u64 };
    }

    /// `written` is the script's plan, and `ran` what the rewrites made of it.
    pub fn statements(&self, written: &Plan, ran: &Plan) -> Vec<StatementProfile> {
        let (by_script, as_run) = (Upstream::of(written), Upstream::of(ran));
        let profile = |(origin, meter): &(Origin, Arc<Meter>)| {
            let (expected, actual) = (by_script.of_statement(origin), as_run.of_statement(origin));
            let only_in = |these: &[Origin], those: &[Origin], plan: &Upstream, is_filter: bool| {
                let counts = |other: &&Origin| {
                    !those.contains(other) && as_run.has(other) && plan.is_filter(other) == is_filter
                };
                these.iter().filter(counts).map(|other| other.alias.clone()).collect()
            };
            StatementProfile {
                origin: origin.clone(),
                rows: meter.rows.lock().last_key_value().map(|(_, rows)| *rows),
                time: Duration::from_nanos(meter.nanoseconds.load(Relaxed)),
                memory_bytes: meter.most_bytes.load(Relaxed),
                spilled_bytes: meter.spilled_bytes.load(Relaxed),
                skewed_keys: meter.keys.lock().iter().flat_map(|(input, keys)| keys.skewed(input)).collect(),
                filtered_early_by: only_in(&actual, &expected, &by_script, true),
                ran_before: match by_script.is_filter(origin) {
                    true => only_in(&expected, &actual, &by_script, false),
                    false => Vec::new(),
                },
            }
        };
        self.meters.lock().iter().map(profile).collect()
    }
}

/// For each operator of a plan, and each condition in a scan: its statement, and those whose rows reach it.
struct Upstream(Vec<(Origin, bool, Vec<Origin>)>);

impl Upstream {
    fn of(plan: &Plan) -> Upstream {
        let (mut steps, mut of_relation) = (Vec::new(), Vec::<Vec<Origin>>::new());
        for (_, relation) in plan.iter() {
            let mut before: Vec<Origin> = Vec::new();
            for origin in relation.op.inputs().iter().flat_map(|input| &of_relation[input.0]) {
                before.extend((!before.contains(origin)).then(|| origin.clone()));
            }
            let conditions = if let Op::Load(load) = &relation.op { &load.filters[..] } else { &[] };
            let own = (&relation.origin, matches!(relation.op, Op::Step(_, Step::Filter(_))));
            for (origin, is_filter) in
                [own].into_iter().chain(conditions.iter().map(|(_, origin)| (origin, true)))
            {
                before.extend((!before.contains(origin)).then(|| origin.clone()));
                steps.push((origin.clone(), is_filter, before.clone()));
            }
            of_relation.push(before);
        }
        Upstream(steps)
    }

    fn last(&self, origin: &Origin) -> Option<&(Origin, bool, Vec<Origin>)> {
        self.0.iter().rfind(|(known, ..)| known == origin)
    }

    fn has(&self, origin: &Origin) -> bool {
        self.last(origin).is_some()
    }

    fn is_filter(&self, origin: &Origin) -> bool {
        self.last(origin).is_some_and(|(_, is_filter, _)| *is_filter)
    }

    fn of_statement(&self, origin: &Origin) -> Vec<Origin> {
        self.last(origin).map_or_else(Vec::new, |(.., before)| before.clone())
    }
}
