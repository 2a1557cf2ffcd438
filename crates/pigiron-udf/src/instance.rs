//! One task's use of a class or function: an object in one worker, from `open` to `close`.

use std::sync::Arc;

use parking_lot::Mutex;
use pigiron_types::FunctionRef;
use pigiron_values::{Result, Settings, Value, ValueError};

use crate::class_path::where_to_find;
use crate::conform::shortened;
use crate::hosts::Hosts;
use crate::launch::Runtime;
use crate::message::Message;
use crate::worker::Worker;

/// Where a job runs users' code.
#[derive(Clone)]
pub struct Site {
    pub hosts: Arc<Hosts>,
    pub settings: Settings,
    /// The number of the calling thread among the job's.
    pub thread: fn() -> usize,
    /// The first failure of an object that was closed by being dropped.
    pub late_failure: Arc<Mutex<Option<String>>>,
}

pub(crate) fn recipe(function: &FunctionRef) -> Message {
    function.hosted.as_ref().map_or(Value::Null, |hosted| Value::decode(&hosted.recipe)).into()
}

pub(crate) fn runtime(recipe: &Message) -> Runtime {
    if recipe.is("is_cpython") { Runtime::Python } else { Runtime::Java }
}

/// Asks a worker. Its error names `subject`, and the row that `input` shows, if one was at fault.
pub(crate) fn ask(
    worker: &Worker,
    request: Message,
    subject: &str,
    input: &dyn Fn(usize) -> Option<String>,
) -> Result<Message> {
    let reply = worker.exchange(request).map_err(|why| failure(subject, why))?;
    let Some(error) = reply.text("error") else { return Ok(reply) };
    let input =
        reply.count("row").and_then(input).map_or(String::new(), |row| format!(" on {}", shortened(&row)));
    let remedy = reply.text("missing").map_or(String::new(), |class| format!("\n{}", where_to_find(class)));
    Err(ValueError::new(format!("{subject} failed{input}: {error}{remedy}")))
}

pub(crate) fn failure(subject: &str, why: ValueError) -> ValueError {
    ValueError::new(format!("{subject} failed: {why}"))
}

pub(crate) fn file_failure(why: pigiron_storage::StorageError) -> ValueError {
    ValueError::new(why.to_string())
}

/// It is opened by its first request, so a task without rows costs nothing.
pub(crate) struct Instance {
    pub site: Site,
    pub name: String,
    opening: Message,
    number: usize,
    worker: Option<Arc<Worker>>,
}

impl Instance {
    /// `opening` has the role and whatever that needs besides the function's recipe.
    pub fn new(function: &FunctionRef, mut opening: Message, site: &Site) -> Instance {
        let number = site.hosts.unique_number();
        opening.values.entry("task".into()).or_insert(number.into());
        let opening = opening.with("do", "open").with("recipe", recipe(function)).with("instance", number);
        let opening = opening.with("keeps_state", function.hosted.as_ref().is_some_and(|it| it.keeps_state));
        Instance { site: site.clone(), name: function.name.clone(), opening, number, worker: None }
    }

    pub fn open(&mut self) -> Result<Arc<Worker>> {
        if let Some(worker) = &self.worker {
            return Ok(worker.clone());
        }
        let Site { hosts, settings, thread, .. } = &self.site;
        let worker = hosts.worker(runtime(&self.opening.part("recipe")), thread(), &settings.properties);
        let worker = worker.map_err(|why| failure(&self.name, why))?;
        ask(&worker, hosts.introduced(self.opening.clone(), settings), &self.name, &|_| None)?;
        Ok(self.worker.insert(worker).clone())
    }

    pub fn ask(&mut self, request: Message, input: &dyn Fn(usize) -> Option<String>) -> Result<Message> {
        ask(&*self.open()?, request.with("instance", self.number), &self.name, input)
    }

    /// `completed` is false for a task that was given up.
    pub fn close(&mut self, completed: bool) -> Result<()> {
        let Some(worker) = self.worker.take() else { return Ok(()) };
        let request = Message::request("close").with("instance", self.number).with("completed", completed);
        ask(&worker, request, &self.name, &|_| None).map(|reply| self.site.hosts.note(&reply))
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if let Err(error) = self.close(false) {
            self.site.late_failure.lock().get_or_insert(error.to_string());
        }
    }
}
