//! A world in which nothing runs and no data exists.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use pigiron_plan::{Load, Resolver};
use pigiron_storage::{Base, Location, StorageError, Target};
use pigiron_syntax::{File, Host, UNKNOWN_VALUE, parse_schema};
use pigiron_types::{Argument, BindError, Binding, Field, FunctionRef, Properties, Shape};
use pigiron_udf::{Binder, Hosts};

use crate::session::{READ_LIMIT, default_storage, read_file, stream_delimiter};

/// The message of an error that only says: this takes data or users' code to know.
pub const UNCHECKED: &str = "unchecked";

pub struct Offline {
    pub properties: Properties,
    pub hosts: Arc<Hosts>,
    /// Where a script may be run from.
    folders: Vec<PathBuf>,
    /// Some parameter's value is a stand-in.
    pub has_guessed: bool,
    /// Some jar or file of functions could not be looked into, so any name may be in it.
    pub has_unseen_code: bool,
    /// The last IMPORT that failed.
    pub missing_import: Option<String>,
}

impl Offline {
    pub fn new(script: &Path, root: &Path, properties: Properties) -> Offline {
        let above = script
            .ancestors()
            .skip(1)
            .take_while(|folder| folder.starts_with(root) || root == Path::new("."));
        let folders = above.chain([Path::new("")]).map(Path::to_owned).collect();
        Offline {
            properties,
            hosts: Arc::default(),
            folders,
            has_guessed: false,
            has_unseen_code: false,
            missing_import: None,
        }
    }

    /// The local files that a path or glob stands for: from the script's folder, one above it, or the working one.
    pub fn find(&self, pattern: &str) -> Vec<PathBuf> {
        let matches = |folder: &PathBuf| {
            let folder = Path::new(".").join(folder);
            let base = Base { folder: &folder.to_string_lossy(), properties: &self.properties };
            let found = base.matches(pattern).ok().filter(|found| !found.is_empty())?;
            let here = std::env::current_dir().ok()?;
            let local = found.iter().filter_map(|entry| entry.path.as_local());
            Some(local.map(|path| path.strip_prefix(&here).unwrap_or(path).to_owned()).collect())
        };
        self.folders.iter().filter(|_| !is_remote(pattern)).find_map(matches).unwrap_or_default()
    }

    pub fn read(&self, path: &str) -> Option<File> {
        read_file(self.find(path).first().filter(|path| path.is_file())?, &self.properties).ok()
    }

    pub fn has_own(&self, name: &str, is_built_in: bool) -> bool {
        Binder { hosts: &self.hosts, properties: &self.properties, is_built_in }.may_exist(name)
    }
}

pub fn is_remote(path: &str) -> bool {
    path.contains(":/") && !path.starts_with("file:")
}

/// Whether a built-in function takes these options and rows. A file that an option names may be elsewhere.
pub fn check_storer(storer: &FunctionRef, location: &str, shape: &Shape) -> Result<(), String> {
    let may_name_file = |option: &String| option.len() > 1 && option.contains(['/', '.']);
    if pigiron_storage::check_built_in(&storer.name).is_err() || storer.options.iter().any(may_name_file) {
        return Ok(());
    }
    let output = &Location::local(Path::new("/").join(location));
    match pigiron_storage::storer(
        storer,
        Target { shape, output, folder: "/", properties: &Properties::new() },
    ) {
        Err(StorageError::Invalid(why)) => Err(why),
        _ => Ok(()),
    }
}

impl Host for Offline {
    fn permit(&mut self, _: &str) -> Result<(), String> {
        Ok(())
    }

    fn shell(&mut self, _: &str) -> Result<String, String> {
        self.has_guessed = true;
        Ok(UNKNOWN_VALUE.to_owned())
    }

    fn import(&mut self, path: &str) -> Result<File, String> {
        let search_path = self.properties.get("pig.import.search.path").map_or("", String::as_str);
        let mut places = [""].into_iter().chain(search_path.split(',').map(str::trim));
        let found = places.find_map(|folder| self.read(&Path::new(folder).join(path).to_string_lossy()));
        let in_jar = || Some(File::new(path, self.hosts.resource(path, READ_LIMIT, &Properties::new())?));
        let found = found.or_else(in_jar);
        self.missing_import = found.is_none().then(|| path.to_owned());
        found.ok_or_else(|| format!("it imports {path}, which is not here"))
    }
}

impl Resolver for Offline {
    fn has_function(&self, name: &str) -> bool {
        pigiron_functions::is_known(name)
    }

    fn function(&self, function: &FunctionRef, arguments: &[Argument]) -> Result<Binding, BindError> {
        if !self.has_function(&function.name) || self.has_own(&function.name, true) {
            return Err(BindError::new(UNCHECKED));
        }
        pigiron_functions::bind(function, arguments, &parse_schema)
    }

    fn load(
        &self,
        location: &str,
        loader: Option<&FunctionRef>,
        declared: Option<&[Field]>,
    ) -> Result<Load, BindError> {
        let usual = || default_storage(&self.properties, "pig.default.load.func");
        let loader = loader.cloned().map_or_else(usual, Ok).map_err(BindError::new)?;
        let own_shape = match pigiron_storage::check_built_in(&loader.name) {
            Ok(()) if !loader.options.iter().any(|option| is_remote(option)) => {
                let refusal = |error: StorageError| BindError::new(error.to_string());
                let format = pigiron_storage::loader(&loader, &self.properties).map_err(refusal)?;
                // A format that needs a file to know its rows finds none here.
                format.shape(Base { folder: "/", properties: &self.properties }.input(""), &parse_schema).ok()
            }
            _ => None,
        };
        let source = own_shape.or(declared.map(|fields| Shape::of(fields.iter().cloned())));
        Ok(Load::whole(
            location.to_owned(),
            "/".into(),
            loader,
            source.ok_or_else(|| BindError::new(UNCHECKED))?,
        ))
    }

    fn delimiter(&self, serializer: &FunctionRef) -> Result<u8, BindError> {
        stream_delimiter(serializer)
    }
}
