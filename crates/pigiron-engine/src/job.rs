//! What all tasks of one batch share. It travels in DataFusion's task context.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use arrow::array::ArrayRef;
use datafusion_execution::TaskContext;
use datafusion_execution::config::SessionConfig;
use foldhash::HashMap;
use parking_lot::Mutex;
use pigiron_plan::{Load, Origin, RelationId};
use pigiron_storage::{Base, Input, InputFile};
use pigiron_types::Properties;
use pigiron_udf::{Hosts, Site};
use pigiron_values::Settings;

use crate::config::Config;
use crate::error::{EngineError, Result};
use crate::profile::{Meter, Profile};
use crate::progress::Progress;
use crate::report::Tally;
use crate::spill::Budget;

/// Stops a running batch from another thread. Its outputs are then discarded.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Lets the next job run.
    pub fn reset(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// The flag itself, for a signal handler to set.
    pub fn flag(&self) -> Arc<AtomicBool> {
        self.0.clone()
    }
}

/// What a job takes from the session that runs it.
#[derive(Clone, Default)]
pub struct Surroundings {
    pub properties: Properties,
    pub cancel: Cancel,
    pub hosts: Arc<Hosts>,
    pub progress: Arc<Progress>,
    /// Whether to measure what each statement costs.
    pub is_profiled: bool,
}

type Listing = Arc<[InputFile]>;

pub struct Job {
    pub config: Config,
    pub properties: Properties,
    pub settings: Settings,
    pub budget: Arc<Budget>,
    pub tally: Arc<Tally>,
    pub site: Site,
    pub progress: Arc<Progress>,
    pub profile: Option<Arc<Profile>>,
    /// The values of scalar relations, set before any stage that uses them runs.
    scalars: Mutex<HashMap<RelationId, ArrayRef>>,
    /// By folder and location. Listing a remote input takes many requests.
    listings: Mutex<HashMap<(Arc<str>, String), Listing>>,
    cancel: Cancel,
}

impl Job {
    pub fn new(
        Surroundings { properties, cancel, hosts, progress, is_profiled }: &Surroundings,
    ) -> Result<Arc<Job>> {
        let (config, mut settings) = (Config::new(properties)?, Settings::new(properties)?);
        settings.side_files = Some(hosts.copies.clone());
        Ok(Arc::new(Job {
            // The other half is for the rows that tasks are working on.
            budget: Budget::new(config.memory / 2, config.spill_folder.clone()),
            config,
            properties: properties.clone(),
            site: Site {
                hosts: hosts.clone(),
                settings: settings.clone(),
                thread: crate::schedule::thread_number,
                late_failure: Arc::default(),
            },
            settings,
            tally: Arc::default(),
            progress: progress.clone(),
            profile: is_profiled.then(Arc::default),
            scalars: Mutex::default(),
            listings: Mutex::default(),
            cancel: cancel.clone(),
        }))
    }

    /// For stages whose rows will be read again.
    pub fn uncounted<T>(&self, trial: impl FnOnce() -> T) -> T {
        let (bytes, set_trial) =
            (self.progress.bytes.get(), |is_on| self.profile.iter().for_each(|it| it.set_trial(is_on)));
        set_trial(true);
        let result = self.tally.uncounted(trial);
        set_trial(false);
        self.progress.bytes.restart(bytes.1);
        self.progress.bytes.advance(bytes.0);
        result
    }

    pub fn meter(&self, origin: &Origin) -> Option<Arc<Meter>> {
        self.profile.as_ref().map(|profile| profile.meter(origin))
    }

    pub fn input<'a>(&'a self, load: &'a Load) -> Input<'a> {
        Base { folder: &load.folder, properties: &self.properties }.input(&load.location)
    }

    pub fn input_files(&self, load: &Load) -> Result<Arc<[InputFile]>> {
        let (key, listings) = ((load.folder.clone(), load.location.clone()), &mut *self.listings.lock());
        if let Some(files) = listings.get(&key) {
            return Ok(files.clone());
        }
        Ok(listings.entry(key).or_insert(self.input(load).files()?.into()).clone())
    }

    pub fn check_cancelled(&self) -> Result<()> {
        if self.cancel.is_cancelled() {
            return Err(EngineError::new("interrupted"));
        }
        Ok(())
    }

    pub fn set_scalar(&self, relation: RelationId, value: ArrayRef) {
        self.scalars.lock().insert(relation, value);
    }

    pub fn scalar(&self, relation: RelationId) -> Result<ArrayRef> {
        self.scalars
            .lock()
            .get(&relation)
            .cloned()
            .ok_or_else(|| EngineError::internal("a scalar is used before it is known"))
    }

    pub fn context(self: &Arc<Job>) -> Arc<TaskContext> {
        // Our scans choose their batches by cache size, and DataFusion must not cut them again.
        let config = SessionConfig::new().with_batch_size(1 << 30).with_extension(self.clone());
        Arc::new(TaskContext::default().with_session_config(config))
    }

    pub fn of(context: &TaskContext) -> Result<Arc<Job>> {
        context.session_config().get_extension().ok_or_else(|| EngineError::internal("a task has no job"))
    }
}
