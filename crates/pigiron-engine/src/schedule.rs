//! Runs stages on this machine's threads.
//!
//! A task is one partition of a stage, from its source to its sink, on one thread. Partitions of different
//! stages that stem from the same shared rows form one task, so those rows are used while they are in the cache.

use std::collections::VecDeque;
use std::panic::AssertUnwindSafe;
use std::sync::mpsc::Receiver;
use std::sync::{Arc, OnceLock};

use datafusion_execution::TaskContext;
use datafusion_physical_plan::ExecutionPlan;
use foldhash::HashMap;
use futures::FutureExt;
use futures::future::join_all;
use parking_lot::Mutex;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

use crate::error::{EngineError, Result};
use crate::job::Job;
use crate::progress::Progress;
use crate::sinks::Sink;

/// Deep expressions and long chains of operators recurse. Untouched stack costs nothing.
const STACK_BYTES: usize = 128 << 20;

/// A partition of a shared relation: the relation's number and the partition's.
pub type SharedRows = (usize, usize);

tokio::task_local! {
    static THREAD: usize;
}

/// Which of the job's threads calls this. A job with a single task uses only number 0.
pub fn thread_number() -> usize {
    THREAD.try_with(|number| *number).unwrap_or(0)
}

/// Does some of the calling task's work on a spare thread. The job does not end before it has.
pub fn in_background<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Receiver<T> {
    let ((sender, result), number) = (std::sync::mpsc::channel(), thread_number());
    tokio::task::spawn_blocking(move || sender.send(THREAD.sync_scope(number, work)).is_ok());
    result
}

pub struct Stage {
    pub plan: Arc<dyn ExecutionPlan>,
    pub sink: Arc<dyn Sink>,
    /// For each partition, the shared rows that it stems from.
    pub stems: Vec<Option<SharedRows>>,
}

struct Running {
    stage: Stage,
    error: OnceLock<EngineError>,
    failed: CancellationToken,
}

type Task = Vec<(Arc<Running>, usize)>;

pub struct Scheduler {
    runtime: Runtime,
    context: Arc<TaskContext>,
    threads: usize,
    progress: Arc<Progress>,
}

impl Scheduler {
    pub fn new(job: &Arc<Job>) -> Result<Scheduler> {
        let threads = job.config.threads;
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(threads)
            .thread_stack_size(STACK_BYTES)
            .build();
        let runtime =
            runtime.map_err(|cause| EngineError::new(format!("cannot start {threads} threads: {cause}")))?;
        Ok(Scheduler { runtime, context: job.context(), threads, progress: job.progress.clone() })
    }

    /// Runs the stages together. One that fails stops at once, and the others go on.
    pub fn run(&self, stages: Vec<Stage>) -> Vec<Result<()>> {
        let start =
            |stage| Arc::new(Running { stage, error: OnceLock::new(), failed: CancellationToken::new() });
        let stages: Vec<_> = stages.into_iter().map(start).collect();
        let tasks = tasks(&stages);
        let workers = self.threads.min(tasks.len());
        self.progress.tasks.restart(tasks.len() as u64);
        let tasks = Arc::new(Mutex::new(tasks));
        let worker = |number| {
            let (tasks, context, progress) = (tasks.clone(), self.context.clone(), self.progress.clone());
            self.runtime.spawn(THREAD.scope(number, async move {
                while let Some(task) = { tasks.lock().pop_front() } {
                    // All readers open before any reads, so that each knows of the others.
                    let opened: Vec<_> =
                        task.iter().map(|(stage, partition)| stage.run(*partition, &context)).collect();
                    join_all(opened).await;
                    progress.tasks.advance(1);
                }
            }))
        };
        let all_ended =
            self.runtime.block_on(join_all((0..workers).map(worker))).iter().all(|ended| ended.is_ok());
        let outcome = |stage: &Arc<Running>| match stage.error.get() {
            Some(error) => Err(error.clone()),
            None if all_ended => Ok(()),
            None => Err(EngineError::internal("a thread stopped unexpectedly")),
        };
        stages.iter().map(outcome).collect()
    }
}

fn tasks(stages: &[Arc<Running>]) -> VecDeque<Task> {
    let (mut tasks, mut by_stem) = (VecDeque::<Task>::new(), HashMap::default());
    for stage in stages {
        for (partition, stem) in stage.stage.stems.iter().enumerate() {
            let at = stem.map_or(tasks.len(), |stem| *by_stem.entry(stem).or_insert(tasks.len()));
            if at == tasks.len() {
                tasks.push_back(Vec::new());
            }
            tasks[at].push((stage.clone(), partition));
        }
    }
    tasks
}

impl Running {
    /// A failed stage still opens its partitions and drops them, which tells a shared source to keep nothing for it.
    fn run(&self, partition: usize, context: &Arc<TaskContext>) -> impl Future<Output = ()> + use<'_> {
        let rows = self.stage.plan.execute(partition, context.clone());
        let work = async move { self.stage.sink.consume(partition, rows?).await };
        async move {
            let error = match self.failed.run_until_cancelled(AssertUnwindSafe(work).catch_unwind()).await {
                None | Some(Ok(Ok(()))) => return,
                Some(Ok(Err(error))) => error,
                Some(Err(_)) => EngineError::internal("a task stopped unexpectedly"),
            };
            self.error.get_or_init(|| error);
            self.failed.cancel();
        }
    }
}
