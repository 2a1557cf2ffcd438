//! What a name in a script stands for: users' own code if they have any of that name, or else what is built in.

use pigiron_plan::{Load, Resolver};
use pigiron_storage::parse_delimiter;
use pigiron_syntax::parse_schema;
use pigiron_types::{Argument, BindError, Binding, Field, FunctionRef, Shape};
use pigiron_udf::{Binder, where_to_find};

use super::world::World;

fn refusal(cause: impl ToString) -> BindError {
    BindError::new(cause.to_string())
}

impl World {
    fn binder(&self, is_built_in: bool) -> Binder<'_> {
        Binder { hosts: &self.hosts, properties: &self.properties, is_built_in }
    }

    /// Says where a class that is not there might be found.
    fn unknown(&self, name: &str, error: BindError) -> BindError {
        let is_class = name.contains('.') && !self.binder(false).is_in_namespace(name);
        // A class of the user's own is no misspelling of one of Pig's.
        let near = error.help.filter(|_| !is_class || name.starts_with("org.apache.pig."));
        let remedy = self.binder(false).obstacle().or(near).or(is_class.then(|| where_to_find(name)));
        BindError { help: remedy, ..error }
    }

    /// A user's class, bound to this STORE, or else the name as it is.
    pub fn storer(
        &self,
        storer: FunctionRef,
        location: &str,
        rows: &Shape,
    ) -> Result<FunctionRef, BindError> {
        let is_built_in = pigiron_storage::check_built_in(&storer.name);
        match self
            .binder(is_built_in.is_ok())
            .storer(&storer, &self.folder, location, rows)
            .map_err(refusal)?
        {
            Some(hosted) => Ok(hosted),
            None => is_built_in.map_err(|error| self.unknown(&storer.name, refusal(error))).map(|()| storer),
        }
    }
}

impl Resolver for World {
    fn has_function(&self, name: &str) -> bool {
        pigiron_functions::is_known(name)
    }

    fn function(&self, function: &FunctionRef, arguments: &[Argument]) -> Result<Binding, BindError> {
        let is_built_in = self.has_function(&function.name);
        if let Some(hosted) =
            self.binder(is_built_in).function(function, arguments, &parse_schema).map_err(refusal)?
        {
            return Ok(hosted);
        }
        let binding = pigiron_functions::bind(function, arguments, &parse_schema);
        binding.map_err(|error| if is_built_in { error } else { self.unknown(&function.name, error) })
    }

    fn load(
        &self,
        location: &str,
        loader: Option<&FunctionRef>,
        declared: Option<&[Field]>,
    ) -> Result<Load, BindError> {
        let loader = match loader {
            Some(loader) => loader.clone(),
            None => {
                super::default_storage(&self.properties, "pig.default.load.func").map_err(BindError::new)?
            }
        };
        let is_built_in = pigiron_storage::check_built_in(&loader.name);
        let (loader, source) = match self
            .binder(is_built_in.is_ok())
            .loader(&loader, &self.folder, location, declared)
            .map_err(refusal)?
        {
            Some(hosted) => hosted,
            None => {
                is_built_in.map_err(|error| self.unknown(&loader.name, refusal(error)))?;
                let format = pigiron_storage::loader(&loader, &self.properties).map_err(refusal)?;
                (loader, format.shape(self.base().input(location), &parse_schema).map_err(refusal)?)
            }
        };
        Ok(Load::whole(location.to_owned(), self.folder.clone(), loader, source))
    }

    fn delimiter(&self, serializer: &FunctionRef) -> Result<u8, BindError> {
        stream_delimiter(serializer)
    }
}

pub(crate) fn stream_delimiter(serializer: &FunctionRef) -> Result<u8, BindError> {
    match (serializer.name.trim_start_matches("org.apache.pig.builtin."), &serializer.options[..]) {
        ("PigStreaming" | "PigStorage", []) => Ok(b'\t'),
        ("PigStreaming" | "PigStorage", [delimiter]) => parse_delimiter(delimiter).map_err(refusal),
        _ => Err(refusal(format!(
            "STREAM writes and reads rows with PigStreaming(DELIMITER), not {serializer}"
        ))),
    }
}
