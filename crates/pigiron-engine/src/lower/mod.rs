//! From the rewritten plan to stages.
//!
//! Each relation is lowered by a small future of its own, which waits for its inputs, asks for stages to be run
//! and waits for what they measured. When all futures wait, the stages that they asked for run together.

mod flow;
mod group;
mod hosted;
mod join;
mod measured;
mod order;
mod output;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use futures::channel::oneshot;
use futures::executor::LocalPool;
use futures::future::{Either, join_all, select, try_join_all};
use futures::task::LocalSpawnExt;
use pigiron_plan::{Load, Op, Origin, Plan, Relation, RelationId, Step};
use pigiron_types::Type;
use pigiron_values::arrow_type;

use self::flow::{Flow, Kept, Lane};
pub use self::output::{Delivered, Destination, Output, Phase};
use crate::error::{Blame, Detail, EngineError, Result};
use crate::job::Job;
use crate::operators::Streaming;
use crate::schedule::{Scheduler, Stage};
use crate::sinks::{Enough, Keep, Sink};
use crate::sources::{Scan, plan_tasks};
use crate::spill::{Parcel, Router, read_all};

/// Buckets this size are sorted, joined or grouped within the CPU's caches.
const BUCKET_BYTES: usize = 2 << 20;

/// Below this, one task is quicker than several.
const SMALL_BYTES: usize = 512 << 10;

/// More buckets would make each task's share of them too small. Larger ones are divided again when they are read.
const MOST_BUCKETS: usize = 512;

const MOST_LANES_PER_STEM: usize = 16;

struct Lowering {
    plan: Plan,
    job: Arc<Job>,
    /// Shuffles whose result is stored in several files, and how many.
    files: HashMap<RelationId, usize>,
    /// By relation: every use of its rows ends in an aggregate.
    is_only_folded: Vec<bool>,
    given: Vec<Given>,
    requests: RefCell<Vec<Request>>,
}

/// Rows that the caller supplies for a relation, beside its own or in their place.
pub struct Given {
    pub relation: RelationId,
    pub partitions: Vec<Vec<Parcel>>,
    pub replaces: bool,
}

struct Request {
    stage: Stage,
    turn: Turn,
    reply: oneshot::Sender<Result<()>>,
}

/// Stages of an earlier turn run first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    /// Reads rows that a later stage reads again.
    Trial,
    Plain,
    /// Reads a shared relation, and waits as long as it can for the other readers to be ready too.
    Shared,
}

/// Computes the outputs. One that fails does not stop the others, unless the job says so.
pub fn run(
    plan: Plan,
    outputs: Vec<Output>,
    given: Vec<Given>,
    job: &Arc<Job>,
) -> Result<Vec<Result<Delivered>>> {
    let files = outputs.iter().filter_map(|output| output.shuffle_and_files(&plan)).collect();
    let is_only_folded = only_folded(&plan, &outputs);
    let lowering = Rc::new(Lowering {
        plan,
        job: job.clone(),
        files,
        is_only_folded,
        given,
        requests: RefCell::default(),
    });
    let results =
        Rc::new(RefCell::new(outputs.iter().map(|_| None).collect::<Vec<Option<Result<Delivered>>>>()));
    let mut pool = LocalPool::new();
    let spawner = pool.spawner();
    let unspawned = |_| EngineError::internal("a relation cannot be lowered");

    let mut readers: Vec<Vec<oneshot::Sender<Result<Flow>>>> =
        lowering.plan.iter().map(|_| Vec::new()).collect();
    let read = |readers: &mut Vec<Vec<_>>, relation: RelationId| {
        let (sender, receiver) = oneshot::channel();
        readers[relation.0].push(sender);
        async { receiver.await.unwrap_or_else(|_| Err(EngineError::internal("an input was abandoned"))) }
    };
    for (at, output) in outputs.into_iter().enumerate() {
        let (flow, lowering, results) =
            (read(&mut readers, output.relation), lowering.clone(), results.clone());
        let deliver = async move {
            let result = async { lowering.deliver(flow.await?, output).await }.await;
            results.borrow_mut()[at] = Some(result);
        };
        spawner.spawn_local(deliver).map_err(unspawned)?;
    }
    for (id, relation) in lowering.plan.iter().rev() {
        let senders = std::mem::take(&mut readers[id.0]);
        let sources: Vec<_> =
            (relation.op.sources().into_iter().filter(|_| lowering.replacement(id).is_none()))
                .map(|source| read(&mut readers, source))
                .collect();
        let lowering = lowering.clone();
        spawner
            .spawn_local(async move { lowering.serve(id, try_join_all(sources), senders).await })
            .map_err(unspawned)?;
    }

    let scheduler = Scheduler::new(job)?;
    let must_stop = || {
        let stops_all = |error: &EngineError| job.config.stop_on_failure || error.is_ragged_input();
        results.borrow().iter().flatten().any(|result| result.as_ref().is_err_and(stops_all))
    };
    loop {
        pool.run_until_stalled();
        if must_stop() || !lowering.run_next_turn(&scheduler) {
            break;
        }
    }
    let stopped = || Err(EngineError::new("stopped because another output failed"));
    Ok(results.take().into_iter().map(|result| result.unwrap_or_else(stopped)).collect())
}

fn only_folded(plan: &Plan, outputs: &[Output]) -> Vec<bool> {
    let mut is_only_folded = vec![true; plan.iter().len()];
    outputs.iter().for_each(|output| is_only_folded[output.relation.0] = false);
    for (id, relation) in plan.iter().rev() {
        let folds = match relation.op {
            Op::Aggregate(..) | Op::Step(_, Step::Distinct) => true,
            Op::Step(_, Step::Filter(_) | Step::Project(_) | Step::Unnest(_)) => is_only_folded[id.0],
            _ => false,
        };
        relation.op.sources().into_iter().for_each(|source| is_only_folded[source.0] &= folds);
    }
    is_only_folded
}

impl Lowering {
    /// Whether there was anything to run.
    fn run_next_turn(&self, scheduler: &Scheduler) -> bool {
        let mut requests = self.requests.borrow_mut();
        requests.retain(|request| !request.reply.is_canceled());
        let Some(turn) = requests.iter().map(|request| request.turn).min() else { return false };
        let due = requests.extract_if(.., |request| request.turn == turn);
        let (stages, replies): (Vec<_>, Vec<_>) = due.map(|request| (request.stage, request.reply)).unzip();
        let outcomes = if turn == Turn::Trial {
            self.job.uncounted(|| scheduler.run(stages))
        } else {
            scheduler.run(stages)
        };
        replies.into_iter().zip(outcomes).for_each(|(reply, outcome)| drop(reply.send(outcome)));
        true
    }

    /// Lowers a relation for its readers, unless all of them fail first.
    async fn serve(
        &self,
        id: RelationId,
        sources: impl Future<Output = Result<Vec<Flow>>>,
        mut readers: Vec<oneshot::Sender<Result<Flow>>>,
    ) {
        let lowered = Box::pin(async { self.rows_of(id, sources.await?).await.at(&self.plan[id].origin) });
        let lowered =
            match select(join_all(readers.iter_mut().map(|reader| reader.cancellation())), lowered).await {
                Either::Left(_) => return,
                Either::Right((lowered, _)) => lowered,
            };
        // Once rows are shared, their partitions cannot be joined any more.
        let lengthened = |flow: Flow| match readers.len() > 1 && self.is_only_folded[id.0] {
            true => {
                let runs = flow.long_runs(&self.job);
                flow.in_runs(runs, &self.plan[id].origin)
            }
            false => flow,
        };
        match lowered.map(lengthened) {
            Ok(flow) => flow
                .shared(id.0, readers.len(), &self.job)
                .into_iter()
                .zip(readers)
                .for_each(|(flow, reader)| drop(reader.send(Ok(flow)))),
            Err(error) => readers.into_iter().for_each(|reader| drop(reader.send(Err(error.clone())))),
        }
    }

    fn replacement(&self, id: RelationId) -> Option<&Given> {
        self.given.iter().rfind(|given| given.relation == id && given.replaces)
    }

    async fn rows_of(&self, id: RelationId, sources: Vec<Flow>) -> Result<Flow> {
        let flow = |given: &Given| {
            let (partitions, types) =
                (given.partitions.clone(), self.column_types(id).iter().map(arrow_type).collect());
            Kept { partitions, types, input_bytes: 0, hashed_by: None }.into_flow()
        };
        let own = match self.replacement(id) {
            Some(given) => flow(given),
            None => self.counted(id, self.lower(id, sources).await?),
        };
        let added: Vec<_> =
            self.given.iter().filter(|given| given.relation == id && !given.replaces).map(flow).collect();
        if added.is_empty() { Ok(own) } else { Flow::union([vec![own], added].concat()) }
    }

    async fn lower(&self, id: RelationId, mut inputs: Vec<Flow>) -> Result<Flow> {
        let relation @ Relation { op, origin, .. } = &self.plan[id];
        let scalars = inputs.split_off(op.inputs().len());
        try_join_all(op.scalars().into_iter().zip(scalars).map(|(scalar, flow)| self.scalar(scalar, flow)))
            .await?;
        let types = relation.shape.columns().iter().map(|field| arrow_type(&field.ty)).collect();
        if op.keeps_state() {
            let inputs_and_ids = inputs.into_iter().zip(op.inputs());
            inputs = try_join_all(inputs_and_ids.map(|(flow, input)| self.in_pig_tasks(flow, input, origin)))
                .await?;
        }
        inputs.iter_mut().for_each(|input| input.can_sample &= !op.runs_user_code());
        let mut inputs =
            self.with_key_samples(id, inputs.into_iter().map(|input| input.read_by(origin)).collect());
        match op {
            Op::Load(load) if load.loader.hosted.is_some() => self.hosted_scan(load, origin, types),
            Op::Load(load) => self.scan(id, load, origin),
            Op::Stream(_, command) => Ok(inputs.remove(0).then(Streaming(command.clone()), origin, types)),
            Op::Union(_) => self.union(id, inputs).await,
            Op::Join(join) => self.join(id, join, inputs, types).await,
            Op::Group(groups) => self.group(id, groups, inputs, types).await,
            Op::Aggregate(input, calls) => {
                self.aggregate(id, input.keys.clone(), calls, inputs.remove(0), types).await
            }
            Op::Arrange { input, order, limit } => {
                self.arrange(id, input, order, limit.as_ref(), inputs.remove(0)).await
            }
            Op::Rank { keys, dense, .. } => self.rank(id, keys, *dense, inputs.remove(0), types).await,
            Op::Step(_, Step::Order(keys)) => self.order(id, keys, inputs.remove(0)).await,
            Op::Step(_, Step::Limit(count)) => self.limit(self.count(count, origin)?, inputs.remove(0)).await,
            Op::Step(_, Step::Distinct) => {
                self.aggregate(id, relation.column_exprs(), &[], inputs.remove(0), types).await
            }
            Op::Step(_, step) => Ok(inputs.remove(0).step(step.clone(), origin, types)),
        }
    }

    fn scan(&self, id: RelationId, load: &Load, origin: &Origin) -> Result<Flow> {
        let loader = pigiron_storage::loader(&load.loader, &self.job.properties)?;
        let input = self.job.input(load);
        let files = self.job.input_files(load)?;
        let scan =
            pigiron_storage::Scan { input, files: &files, filter: crate::sources::storage_filter(load) };
        let loader = loader.for_scan(scan)?.unwrap_or(loader);
        let tasks = plan_tasks(&loader, &files, &self.job)?;
        let lane = |splits: &Vec<pigiron_storage::Split>| Lane {
            input_bytes: splits.iter().map(|split| split.range.end - split.range.start).sum(),
            stem: None,
        };
        let lanes: Vec<Lane> = tasks.iter().map(lane).collect();
        let bytes = files.iter().map(|file| loader.expanded_size(file)).sum::<u64>() as usize;
        let input_bytes = lanes.iter().map(|lane| lane.input_bytes).sum();
        self.job.progress.bytes.expect(input_bytes);
        // A pipe has no size, and the start of one large file that cannot be split says little about the rest.
        let can_sample = files.iter().all(|file| file.size > 0)
            && lanes.iter().all(|lane| 8 * lane.input_bytes <= input_bytes);
        Ok(Flow::source(
            Scan::plan(id, load, loader, origin, tasks, &self.job),
            lanes,
            bytes,
            input_bytes,
            can_sample,
        ))
    }

    /// Each SPLIT and UNION of the same rows doubles the partitions that one task must read. Before they
    /// get out of hand, the rows are computed and dealt into few partitions again.
    async fn union(&self, id: RelationId, inputs: Vec<Flow>) -> Result<Flow> {
        let flow = Flow::union(inputs)?;
        let stems: Vec<_> = flow.lanes.iter().filter_map(|lane| lane.stem).collect();
        if stems.len() <= MOST_LANES_PER_STEM * stems.iter().collect::<HashSet<_>>().len() {
            return Ok(flow);
        }
        let kept = self.collect(flow, Enough::Never).await?;
        let count = self.buckets(id, kept.bytes()).min(kept.partitions.len());
        Ok(kept.merged(count).into_flow())
    }

    async fn scalar(&self, id: RelationId, flow: Flow) -> Result<()> {
        let types = flow.types.clone();
        let rows = read_all(self.collect(flow, Enough::Rows(2)).await?.partitions.concat(), &types)?;
        let value = match rows.rows {
            0 => arrow::array::new_null_array(&types[0], 1),
            1 => rows.columns[0].clone(),
            _ => {
                let show = |row| pigiron_values::Value::at(&rows.columns[0], row);
                let alias = &self.plan[id].origin.alias;
                let message = format!(
                    "`{alias}` is used as a scalar, so it may have only one row, but it has more than one row: ({}), ({}), ...",
                    show(0),
                    show(1)
                );
                return Err(EngineError { detail: Detail::WideScalar, ..EngineError::new(message) });
            }
        };
        self.job.set_scalar(id, value);
        Ok(())
    }

    async fn run_stage(&self, flow: Flow, sink: Arc<dyn Sink>, is_trial: bool) -> Result<()> {
        let stems: Vec<_> = flow.lanes.iter().map(|lane| lane.stem).collect();
        let turn = match stems.iter().any(Option::is_some) {
            _ if is_trial => Turn::Trial,
            true => Turn::Shared,
            false => Turn::Plain,
        };
        let (reply, outcome) = oneshot::channel();
        self.requests.borrow_mut().push(Request {
            stage: Stage { plan: flow.into_plan(), sink, stems },
            turn,
            reply,
        });
        outcome.await.unwrap_or_else(|_| Err(EngineError::internal("a stage was abandoned")))
    }

    async fn keep(
        &self,
        flow: Flow,
        router: Router,
        keys: &[usize],
        enough: Enough,
    ) -> Result<(Arc<Keep>, Kept)> {
        let sink =
            Arc::new(Keep::new(router, keys.to_vec(), enough, flow.lanes.len(), &flow.reader, &self.job));
        let kept = Kept {
            partitions: Vec::new(),
            types: flow.types.clone(),
            input_bytes: flow.input_bytes,
            hashed_by: flow.hashed_by.clone(),
        };
        self.run_stage(flow, sink.clone(), matches!(enough, Enough::Sample(_))).await?;
        Ok((sink, kept))
    }

    /// Runs the flow and keeps its partitions as they are.
    async fn collect(&self, flow: Flow, enough: Enough) -> Result<Kept> {
        let (sink, kept) = self.keep(flow, Router::Hash { buckets: 1 }, &[], enough).await?;
        Ok(Kept { partitions: sink.partitions(), ..kept })
    }

    async fn shuffle(&self, flow: Flow, router: Router, keys: &[usize]) -> Result<Kept> {
        let hashed_by = matches!(router, Router::Hash { .. }).then(|| keys.to_vec());
        let (sink, kept) = self.keep(flow, router, keys, Enough::Never).await?;
        Ok(Kept { partitions: sink.buckets(), hashed_by, ..kept })
    }

    /// How many buckets the shuffle of relation `id` gets, for about `bytes` of rows. It is the number of files
    /// times a power of two, so that a count for fewer bytes divides it.
    fn buckets(&self, id: RelationId, bytes: usize) -> usize {
        let config = &self.job.config;
        let size = BUCKET_BYTES.min(config.task_bytes().div_ceil(2));
        let for_threads = if bytes > SMALL_BYTES { 4 * config.threads } else { 1 };
        let (count, files) = ((bytes / size).min(MOST_BUCKETS).max(for_threads), self.files(id));
        files << (count / files).max(1).ilog2()
    }

    fn files(&self, id: RelationId) -> usize {
        self.files.get(&id).copied().unwrap_or(1)
    }

    fn column_types(&self, id: RelationId) -> Vec<Type> {
        self.plan[id].shape.columns().iter().map(|field| field.ty.clone()).collect()
    }
}
