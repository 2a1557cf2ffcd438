//! Asks a worker about a function, loader or storer while the script is planned.

use std::sync::Arc;

use pigiron_storage::{Base, SchemaParser};
use pigiron_types::{Argument, Binding, Field, FunctionRef, Hosted, Properties, Shape, Type};
use pigiron_values::{Result, Settings, Value, ValueError, literal};

use crate::hosts::Hosts;
use crate::instance::{ask, failure, file_failure, runtime};
use crate::message::Message;
use crate::registry::Language;
use crate::{fields, stand_in, task_folder};

/// `None` where users have no code of that name.
pub type Found<T> = Result<Option<T>>;

pub struct Binder<'a> {
    pub hosts: &'a Hosts,
    pub properties: &'a Properties,
    /// Whether pigiron has something of the name built in.
    pub is_built_in: bool,
}

impl Binder<'_> {
    /// Whether the name starts with what some file was registered AS.
    pub fn is_in_namespace(&self, name: &str) -> bool {
        !self.hosts.registry.lock().scripts_for(name, false).is_empty()
    }

    /// Whether some registered file may have code of this name. No worker is started to find out.
    pub fn may_exist(&self, name: &str) -> bool {
        let registry = &mut *self.hosts.registry.lock();
        !registry.scripts_for(name, self.is_built_in).is_empty()
            || !registry.classes_for(name, self.is_built_in, self.properties).is_empty()
    }

    /// What may be why a class was not found.
    pub fn obstacle(&self) -> Option<String> {
        self.hosts.registry.lock().unreadable_jar()
    }

    pub fn function(
        &self,
        function: &FunctionRef,
        arguments: &[Argument],
        parse_schema: SchemaParser,
    ) -> Found<Binding> {
        let has_schema = !arguments.iter().any(|argument| argument.spread);
        let given = has_schema
            .then(|| arguments.iter().map(|argument| fields::of_field(&argument.field)).collect::<Value>());
        let recipe = self.recipe(function).with("arguments", given);
        let found = match self.in_scripts(&function.name, &recipe)? {
            None => self.in_classes(&function.name, Message::request("bind").with("recipe", recipe))?,
            found => found,
        };
        let Some(reply) = found else { return Ok(None) };
        let result = result(reply.get("result"), parse_schema).map_err(|why| failure(&function.name, why))?;
        let cast = fields::shape(reply.part("recipe").get("arguments"));
        let parameter = |(at, argument): (usize, &Argument)| {
            let is_own = |wanted: &&Field| {
                fields::loosened(&Shape::of([argument.field.clone()]))
                    .same_layout(&Shape::of([Field::clone(wanted)]))
            };
            cast.fields()
                .and_then(|cast| cast.get(at))
                .filter(|wanted| !is_own(wanted))
                .unwrap_or(&argument.field)
                .ty
                .clone()
        };
        let mut parameters: Vec<Type> = arguments.iter().enumerate().map(parameter).collect();
        // The constants after an Accumulator's bag become part of the function, which then takes just the bag.
        let constants = constants_after_bag(arguments, &parameters).filter(|_| reply.is("accumulates"));
        parameters.truncate(if constants.is_some() { 1 } else { arguments.len() });
        let recipe =
            reply.part("recipe").with("result", fields::of_field(&result)).with("constants", constants);
        let hosted = Hosted {
            recipe: Value::from(recipe).encoded(),
            keeps_state: match self.properties.get("pigiron.udf.parallel") {
                Some(choice) => !choice.trim().eq_ignore_ascii_case("true"),
                None => reply.is("keeps_state"),
            },
            is_algebraic: reply.is("is_algebraic") && arguments.len() == 1,
            accumulates: reply.is("accumulates"),
        };
        let takes_one_bag = parameters.len() == 1 && matches!(arguments[0].field.ty, Type::Bag(..));
        Ok(Some(Binding {
            aggregate: takes_one_bag && (hosted.is_algebraic || hosted.accumulates),
            function: FunctionRef { hosted: Some(Arc::new(hosted)), ..function.clone() },
            parameters,
            result,
            // Nothing tells which of users' functions print, count or roll dice.
            volatile: true,
        }))
    }

    /// The loader, and its rows: those of its own schema, or else as `declared`.
    pub fn loader(
        &self,
        loader: &FunctionRef,
        folder: &str,
        location: &str,
        declared: Option<&[Field]>,
    ) -> Found<(FunctionRef, Shape)> {
        let found = self.at_location("bind_loader", loader, self.recipe(loader), folder, location)?;
        Ok(found.map(|reply| {
            let shape = match (fields::shape(reply.get("schema")), declared) {
                (Shape::Ragged(_), Some(declared)) => fields::loosened(&Shape::of(declared.iter().cloned())),
                (own, _) => own,
            };
            (hosted(loader, &reply), shape)
        }))
    }

    pub fn storer(
        &self,
        storer: &FunctionRef,
        folder: &str,
        location: &str,
        rows: &Shape,
    ) -> Found<FunctionRef> {
        let recipe = self.recipe(storer).with("schema", fields::of_shape(rows));
        Ok(self
            .at_location("bind_storer", storer, recipe, folder, location)?
            .map(|reply| hosted(storer, &reply)))
    }

    /// A class whose files are remote is given a local place that stands in for them.
    fn at_location(
        &self,
        action: &str,
        function: &FunctionRef,
        recipe: Message,
        folder: &str,
        location: &str,
    ) -> Found<Message> {
        let base = Base { folder, properties: self.properties };
        let local_folder = base.on_this_machine().resolve(".").map_err(file_failure)?.to_string();
        let request = Message::request(action).with("folder", local_folder).with("location", location);
        let bind = |request: Message| self.in_classes(&function.name, request);
        if !stand_in::is_needed(base.input(location)) {
            return bind(request.with("recipe", recipe));
        }
        // Only the class knows whether a plain name is a path or, say, a table.
        let Some(trial) = bind(request.clone().with("recipe", recipe.clone()).with("only_locates", true))?
        else {
            return Ok(None);
        };
        if !trial.text("location").is_some_and(|located| located.starts_with('/') || located.contains(":/")) {
            return bind(request.with("recipe", recipe));
        }
        let (input, copies) = (base.input(location), &self.hosts.copies);
        if action == "bind_loader" {
            stand_in::fetch(input, copies).map_err(file_failure)?;
        }
        let request = request.with("location", stand_in::location(input, copies).map_err(file_failure)?);
        bind(request.with("recipe", recipe.with("has_stand_in", true)))
    }

    fn recipe(&self, function: &FunctionRef) -> Message {
        let signature = format!("use-{}", self.hosts.unique_number());
        Message::default()
            .with("signature", signature)
            .with("options", function.options.iter().map(String::as_str).collect::<Value>())
    }

    fn in_scripts(&self, name: &str, recipe: &Message) -> Found<Message> {
        let scripts = self.hosts.registry.lock().scripts_for(name, self.is_built_in);
        for (version, script, bare) in scripts {
            let recipe = recipe
                .clone()
                .with("script", &*script.path.to_string_lossy())
                .with("version", version)
                .with("name", bare);
            let recipe = match script.language {
                Language::Python => recipe.with("is_cpython", true),
                Language::Jython => recipe.with("language", "pigiron.jython.JythonScript"),
                Language::JavaScript => recipe.with("language", "pigiron.rhino.RhinoScript"),
            };
            if let Some(reply) = self.ask(name, Message::request("bind").with("recipe", recipe))? {
                return Ok(Some(reply));
            }
        }
        Ok(None)
    }

    fn in_classes(&self, name: &str, request: Message) -> Found<Message> {
        self.hosts.follow(self.properties)?;
        let classes = self.hosts.registry.lock().classes_for(name, self.is_built_in, self.properties);
        if classes.is_empty() {
            Ok(None)
        } else {
            self.ask(name, request.with("classes", classes.into_iter().collect::<Value>()))
        }
    }

    fn ask(&self, name: &str, request: Message) -> Found<Message> {
        let worker = self.hosts.worker(runtime(&request.part("recipe")), 0, self.properties);
        let worker = worker.map_err(|why| ValueError::new(format!("{name} cannot run: {why}")))?;
        let reply =
            ask(&worker, self.hosts.introduced(request, &Settings::new(self.properties)?), name, &|_| None)?;
        if let context @ Value::Map(_) = reply.get("context") {
            *self.hosts.context.lock() = context.clone();
        }
        let files: Vec<String> = reply.list("files").iter().map(Value::to_string).collect();
        let links = task_folder::links(
            files.iter().map(String::as_str).filter(|file| !file.ends_with(".jar")),
            &self.hosts.copies,
            self.properties,
        );
        let known = &mut self.hosts.registry.lock().links;
        links.and_then(|links| task_folder::merge(known, links)).map_err(|why| failure(name, why))?;
        Ok(Some(reply).filter(|reply| !reply.is("is_absent")))
    }
}

fn constants_after_bag(arguments: &[Argument], parameters: &[Type]) -> Option<Value> {
    let (_, rest) = arguments.split_first().filter(|(first, _)| matches!(first.field.ty, Type::Bag(..)))?;
    let constant =
        |(argument, ty): (&Argument, _)| Some(Value::at(&literal(argument.constant.as_ref()?, ty), 0));
    rest.iter().zip(&parameters[1..]).map(constant).collect()
}

fn hosted(function: &FunctionRef, reply: &Message) -> FunctionRef {
    let hosted = Hosted { recipe: reply.get("recipe").encoded(), ..Hosted::default() };
    FunctionRef { hosted: Some(Arc::new(hosted)), ..function.clone() }
}

/// From a schema or its text. Several fields are one tuple.
fn result(declared: &Value, parse_schema: SchemaParser) -> Result<Field> {
    let shape = match declared {
        Value::Text(text) => fields::loosened(&parse_schema(text).map_err(ValueError::new)?),
        schema => fields::shape(schema),
    };
    Ok(match shape.fields() {
        None => Field::unnamed(Type::Any),
        Some([Field { name: None, ty }]) if matches!(declared, Value::Text(_)) => {
            Field::new(&format!("{}_0", if ty.is_complex() { ty.keyword() } else { "val" }), ty.clone())
        }
        Some([only]) => only.clone(),
        Some(_) => Field::unnamed(Type::Tuple(shape)),
    })
}
