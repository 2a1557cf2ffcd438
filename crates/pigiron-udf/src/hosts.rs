//! A session's workers, each started when it is first needed, and what they have to tell the user.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use parking_lot::Mutex;
use pigiron_storage::{Base, LocalCopies};
use pigiron_types::Properties;
use pigiron_values::datetime::Zone;
use pigiron_values::{Result, Settings, Value, ValueError};

use crate::class_path;
use crate::connection::Connection;
use crate::instance::file_failure;
use crate::launch::{Launch, Runtime};
use crate::message::Message;
use crate::registry::{Language, Registry, Script};
use crate::worker::Worker;

type Started = (Launch, Arc<Worker>);

#[derive(Default)]
pub struct Hosts {
    pub(crate) registry: Mutex<Registry>,
    /// Pig's UDFContext, as planning has left it.
    pub(crate) context: Mutex<Value>,
    pub(crate) cancel: Arc<AtomicBool>,
    /// By the thread that they serve.
    workers: Mutex<HashMap<(Runtime, usize), Started>>,
    /// After the workers, which end first.
    pub copies: Arc<LocalCopies>,
    additional_patterns: Mutex<Vec<String>>,
    numbers: AtomicUsize,
    remarks: Mutex<Remarks>,
}

#[derive(Default)]
pub struct Remarks {
    /// By the class and the kind of warning.
    pub warnings: BTreeMap<String, Warning>,
    pub counters: BTreeMap<String, i64>,
}

pub struct Warning {
    pub count: usize,
    pub first: String,
}

impl Hosts {
    /// Setting `cancel` ends every wait for a worker.
    pub fn new(cancel: Arc<AtomicBool>) -> Arc<Hosts> {
        Arc::new(Hosts { cancel, ..Hosts::default() })
    }

    pub fn register_jar(&self, path: &Path) {
        self.registry.lock().add_jar(path);
    }

    /// Takes note of `pig.additional.jars`, if it has changed.
    pub(crate) fn follow(&self, properties: &Properties) -> Result<()> {
        let patterns: Vec<String> = class_path::additional_patterns(properties).map(Into::into).collect();
        let followed = &mut *self.additional_patterns.lock();
        if *followed != patterns {
            let base = Base { folder: ".", properties };
            let found = patterns
                .iter()
                .map(|pattern| base.matches(pattern))
                .collect::<pigiron_storage::Result<Vec<_>>>()
                .map_err(file_failure)?;
            let jars = found.iter().flatten().map(|jar| self.copies.of(jar, properties));
            self.registry.lock().additional =
                jars.collect::<pigiron_storage::Result<_>>().map_err(file_failure)?;
            *followed = patterns;
        }
        Ok(())
    }

    /// The file is not run until one of its functions is used.
    pub fn register_script(&self, path: &Path, language: Language, namespace: Option<&str>) -> Result<()> {
        self.add_script(path, language, namespace, false)
    }

    pub(crate) fn add_script(
        &self,
        path: &Path,
        language: Language,
        namespace: Option<&str>,
        is_driver: bool,
    ) -> Result<()> {
        let source = std::fs::read(path)
            .map_err(|why| ValueError::new(format!("cannot read {}: {why}", path.display())))?;
        let (source, namespace) = (String::from_utf8_lossy(&source).into(), namespace.map(Into::into));
        self.registry.lock().scripts.push(Script {
            path: path.to_owned(),
            language,
            namespace,
            is_driver,
            source,
        });
        Ok(())
    }

    /// The first `limit` bytes of a file in one of the registered jars.
    pub fn resource(&self, name: &str, limit: u64, properties: &Properties) -> Option<Vec<u8>> {
        self.follow(properties).ok()?;
        self.registry.lock().resource(name, limit)
    }

    pub fn take_remarks(&self) -> Remarks {
        std::mem::take(&mut self.remarks.lock())
    }

    pub(crate) fn launch(&self, runtime: Runtime, properties: &Properties) -> Result<Launch> {
        self.follow(properties)?;
        Launch::new(runtime, &self.registry.lock(), properties)
    }

    /// A worker is replaced when it has failed, or when later statements have changed what it must see.
    pub(crate) fn worker(
        &self,
        runtime: Runtime,
        thread: usize,
        properties: &Properties,
    ) -> Result<Arc<Worker>> {
        let launch = self.launch(runtime, properties)?;
        let workers = &mut *self.workers.lock();
        let is_fit = |(known, worker): &&Started| *known == launch && worker.connection.resume();
        if let Some((_, worker)) = workers.get(&(runtime, thread)).filter(is_fit) {
            return Ok(worker.clone());
        }
        let connection = match workers.values().filter(|_| launch.is_shared).find(is_fit) {
            Some((_, other)) => other.connection.clone(),
            None => Arc::new(Connection::start(&launch, &self.cancel)?),
        };
        let worker = Arc::new(Worker::new(connection, launch.is_shared.then_some(thread)));
        workers.insert((runtime, thread), (launch, worker.clone()));
        Ok(worker)
    }

    /// With all that a worker must know of the job. The request may bring a context of its own.
    pub(crate) fn introduced(&self, mut request: Message, settings: &Settings) -> Message {
        let properties = settings.properties.iter().map(|(key, value)| (key.clone(), value.as_str().into()));
        request.values.entry("context".into()).or_insert_with(|| self.context.lock().clone());
        request
            .with("properties", Value::Map(properties.collect()))
            .with("zones", Zone::names().collect::<Vec<_>>().join(" "))
            .with("zone", Value::Int(settings.zone().code()))
    }

    pub(crate) fn unique_number(&self) -> usize {
        self.numbers.fetch_add(1, Ordering::Relaxed)
    }

    pub(crate) fn note(&self, reply: &Message) {
        let remarks = &mut *self.remarks.lock();
        for warning in reply.list("warnings").iter().cloned().map(Message::from) {
            let first = || Warning { count: 0, first: warning.get("first").to_string() };
            let known = remarks.warnings.entry(warning.get("source").to_string()).or_insert_with(first);
            known.count += warning.count("count").unwrap_or(0);
        }
        for (name, count) in reply.part("counters").values {
            *remarks.counters.entry(name).or_default() +=
                if let Value::Long(count) = count { count } else { 0 };
        }
    }
}
