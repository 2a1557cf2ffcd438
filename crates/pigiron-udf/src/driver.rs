//! A Python program that drives Pig. It runs in a JVM of its own, and asks where a worker answers.

use std::path::Path;

use pigiron_types::Properties;
use pigiron_values::{Result, Settings, Value, ValueError};

use crate::connection::Connection;
use crate::hosts::Hosts;
use crate::launch::Runtime;
use crate::message::Message;
use crate::registry::Language;

/// Runs the program to its end. `arguments` is its `sys.argv`, and `parameters` become its variables.
pub fn drive(
    hosts: &Hosts,
    arguments: &[String],
    parameters: Value,
    properties: &Properties,
    mut answer: impl FnMut(&Message) -> std::result::Result<Message, String>,
) -> Result<()> {
    let name = &arguments[0];
    let path = std::path::absolute(Path::new(name))
        .map_err(|why| ValueError::new(format!("cannot read {name}: {why}")))?;
    hosts.add_script(&path, Language::Jython, None, true)?;
    let launch = hosts
        .launch(Runtime::Java, properties)
        .map_err(|why| ValueError::new(format!("{name} cannot run: {why}")))?;
    let worker = Connection::start(&launch, &hosts.cancel)?;
    let start =
        Message::request("drive").with("script", &*path.to_string_lossy()).with("parameters", parameters);
    let start = start.with("arguments", arguments.iter().map(String::as_str).collect::<Value>());
    let mut request = worker.exchange(&hosts.introduced(start, &Settings::new(properties)?))?;
    while request.text("do").is_some() {
        request = worker
            .exchange(&answer(&request).unwrap_or_else(|error| Message::default().with("error", error)))?;
    }
    request.text("error").map_or(Ok(()), |error| Err(ValueError::new(format!("{name} failed: {error}"))))
}
