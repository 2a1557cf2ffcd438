//! A Python program that drives the session through `org.apache.pig.scripting.Pig`.

use std::time::Instant;

use pigiron_plan::{Op, Plan, Relation, Resolver};
use pigiron_syntax::{File, Severity};
use pigiron_types::FunctionRef;
use pigiron_udf::Message;
use pigiron_values::Value;

use super::Session;
use super::summary::Stored;
use crate::failure::{Cause, Result};

impl Session<'_> {
    /// `arguments` are the program's file and what followed it on the command line.
    pub fn drive(&mut self, arguments: &[String]) -> Result<()> {
        let (hosts, properties) = (self.world.hosts.clone(), self.world.properties.clone());
        let mut arguments = arguments.to_vec();
        if arguments[0].contains("://") {
            let copy = hosts
                .copies
                .find(&arguments[0], &properties)
                .map_err(|why| Cause::Environment.general(why))?;
            arguments[0] = copy.to_string_lossy().into();
        }
        let parameters = self.reader.parameters.iter().map(|(name, value)| (name.to_owned(), value.into()));
        let parameters = Value::Map(parameters.collect());
        let answer = |request: &Message| {
            let reply = self.answer(request);
            reply.map_err(|failure| failure.diagnostic.render(Severity::Error, &self.reader.sources, false))
        };
        pigiron_udf::drive(&hosts, &arguments, parameters, &properties, answer)
            .map_err(|why| Cause::Script.general(why))
    }

    fn answer(&mut self, request: &Message) -> Result<Message> {
        let text = |name| request.text(name).unwrap_or_default();
        let reply = Message::default();
        match text("do") {
            action @ ("set" | "register") => {
                self.world.restrictions.permit_command(action).map_err(|why| Cause::Script.general(why))?;
                if action == "set" {
                    self.world.set(text("key"), text("value"));
                    return Ok(reply);
                }
                let namespace = request.text("namespace").filter(|namespace| !namespace.is_empty());
                let registered = self.register(text("path"), request.text("engine"), namespace);
                registered.map(|()| reply).map_err(|why| Cause::Environment.general(why))
            }
            "fs" => {
                let command = format!(
                    "fs -{}",
                    text("command").trim_start().trim_start_matches('-').replace('$', "\\$")
                );
                let outcome = self.run(&File::new("Pig.fs", command));
                if let Err(failure) = &outcome {
                    self.log.warn_at(&failure.diagnostic, &self.reader.sources);
                }
                Ok(reply.with("succeeded", outcome.is_ok()))
            }
            "run" => {
                let (earlier, start) = (self.summary.outputs.len(), Instant::now());
                self.embedded(request, self.check_only, Session::run_pending)?;
                let outputs = self.summary.outputs.iter().enumerate().skip(earlier).map(described);
                Ok(reply
                    .with("outputs", outputs.collect::<Value>())
                    .with("millis", start.elapsed().as_millis() as usize))
            }
            "inspect" => self
                .embedded(request, true, |session| session.run(&File::new("the driver", text("command"))))
                .map(|()| reply),
            _ => self.stored_rows(request.count("output").unwrap_or(0)),
        }
    }

    /// Runs the request's script with aliases and parameters of its own, and `then` while they last.
    fn embedded(
        &mut self,
        request: &Message,
        check_only: bool,
        then: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let parameters = self.reader.parameters.clone();
        request
            .part("parameters")
            .values
            .iter()
            .for_each(|(name, value)| self.reader.parameters.set(name, &value.to_string()));
        let file = |name: &str, part| File::new(name, request.text(part).unwrap_or_default());
        let result = self.isolated(|session| {
            let was_checking = std::mem::replace(&mut session.check_only, check_only);
            let planned = (session.run(&file("Pig.define", "definitions")))
                .and_then(|()| session.run(&file(request.text("name").unwrap_or_default(), "script")));
            session.check_only = was_checking;
            planned.and_then(|()| then(session))
        });
        self.reader.parameters = parameters;
        result
    }

    /// Loads an output with the function that stored it.
    fn stored_rows(&mut self, output: usize) -> Result<Message> {
        let Some(Stored { store, .. }) = self.summary.outputs.get(output) else {
            return Err(Cause::Script.general("the driver asks for an output that was never stored"));
        };
        let name = pigiron_storage::loader_of(&store.storer.name);
        let loader = FunctionRef { options: store.storer.options.clone(), ..FunctionRef::new(name) };
        let location = pigiron_storage::paths::as_pattern(&store.path);
        let load = self
            .world
            .load(&location, Some(&loader), None)
            .map_err(|why| Cause::Script.at(store.origin.span, why))?;
        let (mut plan, shape) = (Plan::default(), load.source.clone());
        let spread = shape.fields().is_none().then_some(0).into_iter().collect::<Value>();
        let relation =
            plan.add(Relation { op: Op::Load(load), shape, origin: store.origin.clone(), parallel: None });
        let surroundings = self.world.surroundings();
        let pigiron_engine::Rows { columns, count: rows, .. } =
            self.interrupt.during(|| pigiron_engine::rows(&plan, relation, &surroundings))?;
        Ok(Message::default().with("rows", rows).with("spread", spread).with_columns(columns))
    }
}

fn described((number, Stored { store, outcome, .. }): (usize, &Stored)) -> Message {
    let written = outcome.clone().unwrap_or_default();
    Message::default()
        .with("number", number)
        .with("alias", &*store.origin.alias)
        .with("location", &*store.path.to_string())
        .with("rows", written.rows as usize)
        .with("bytes", written.bytes as usize)
        .with("error", outcome.as_ref().err().map(ToString::to_string))
}
