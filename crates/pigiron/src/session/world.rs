//! A session's properties and working folder, and what the reader may ask of the outside: files and programs.

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use pigiron_engine::{Cancel, Surroundings};
use pigiron_storage::{Base, paths};
use pigiron_syntax::limits::MAX_SCRIPT_BYTES;
use pigiron_syntax::{File, Host, parse_function};
use pigiron_types::{FunctionRef, Properties, without_secrets};
use pigiron_udf::Hosts;

use super::restrictions::Restrictions;

/// Enough of a script to know that it is too large.
pub(crate) const READ_LIMIT: u64 = MAX_SCRIPT_BYTES as u64 + 1;

pub(super) struct World {
    pub properties: Properties,
    pub restrictions: Restrictions,
    /// Where the paths of data start; `cd` changes it. Scripts and programs keep the process's own.
    pub folder: Arc<str>,
    pub hosts: Arc<Hosts>,
    cancel: Cancel,
}

impl World {
    pub fn new(properties: Properties, cancel: &Cancel) -> Result<World, String> {
        let folder = starting_folder(&properties)?.into();
        Ok(World {
            restrictions: Restrictions::new(&properties),
            properties,
            folder,
            hosts: Hosts::new(cancel.flag()),
            cancel: cancel.clone(),
        })
    }

    pub fn surroundings(&self) -> Surroundings {
        Surroundings {
            properties: self.properties.clone(),
            cancel: self.cancel.clone(),
            hosts: self.hosts.clone(),
            ..Surroundings::default()
        }
    }

    pub fn base(&self) -> Base<'_> {
        Base { folder: &self.folder, properties: &self.properties }
    }

    pub fn set(&mut self, key: &str, value: &str) {
        self.restrictions.set(key, value);
        self.properties.insert(key.to_owned(), value.to_owned());
    }

    /// Whether a property is `true`, or else its default.
    pub fn is_on(&self, key: &str, default: bool) -> bool {
        self.properties.get(key).map_or(default, |value| value.trim().eq_ignore_ascii_case("true"))
    }
}

/// The storage function of a LOAD or STORE without USING, which the property `key` may name.
pub(crate) fn default_storage(properties: &Properties, key: &str) -> Result<FunctionRef, String> {
    let named = properties.get(key).map_or("PigStorage", String::as_str);
    parse_function(named).map_err(|why| format!("{key}: {why}"))
}

/// Where the plain paths of data start.
pub(crate) fn starting_folder(properties: &Properties) -> Result<String, String> {
    let folder =
        std::env::current_dir().map_err(|error| format!("cannot find the working folder: {error}"))?;
    let folder = folder.to_str().ok_or("the name of the working folder is not UTF-8")?;
    let remote = paths::remote_home(properties).map_err(|why| format!("fs.defaultFS: {why}"))?;
    Ok(remote.unwrap_or(folder.to_owned()))
}

/// A script or a file of parameters. A plain path is local.
pub(crate) fn read_file(path: &Path, properties: &Properties) -> Result<File, String> {
    let name = without_secrets(&path.to_string_lossy()).into_owned();
    let content = match path.to_str().filter(|text| text.contains(":/")) {
        Some(uri) => {
            let file = Base { folder: ".", properties }.resolve(uri).and_then(|path| path.file());
            let content = file.and_then(|file| file.map(|file| file.read(READ_LIMIT)).transpose());
            content
                .map_err(|why| why.to_string())?
                .ok_or_else(|| format!("cannot read {name}: there is no such file"))?
        }
        None => {
            let mut content = Vec::new();
            let read =
                std::fs::File::open(path).and_then(|file| file.take(READ_LIMIT).read_to_end(&mut content));
            read.map(|_| content).map_err(|error| format!("cannot read {name}: {error}"))?
        }
    };
    Ok(File::new(name, content))
}

/// Runs a command in the first of `shells` that exists, and hands its output to `consume`.
pub(super) fn run_program(
    shells: &[&str],
    command: &str,
    consume: impl FnOnce(&mut dyn Read) -> std::io::Result<()>,
) -> Result<(), String> {
    let start = |shell| {
        Command::new(shell).arg("-c").arg(command).stdin(Stdio::null()).stdout(Stdio::piped()).spawn()
    };
    let started = shells
        .iter()
        .map(start)
        .find(|child| !child.as_ref().is_err_and(|e| e.kind() == ErrorKind::NotFound));
    let status = started.unwrap_or_else(|| Err(ErrorKind::NotFound.into())).and_then(|mut child| {
        let consumed = child.stdout.take().map_or(Ok(()), |mut output| consume(&mut output));
        child.wait().and_then(|status| consumed.map(|()| status))
    });
    match status {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("the command `{command}` failed ({status})")),
        Err(error) => Err(format!("cannot run `{command}`: {error}")),
    }
}

impl Host for World {
    fn permit(&mut self, command: &str) -> Result<(), String> {
        self.restrictions.permit_command(command)
    }

    fn shell(&mut self, command: &str) -> Result<String, String> {
        self.permit("sh")?;
        let mut output = Vec::new();
        run_program(&["bash", "sh"], command, |pipe| {
            pipe.take(READ_LIMIT).read_to_end(&mut output).map(drop)
        })?;
        Ok(String::from_utf8_lossy(&output).into())
    }

    fn import(&mut self, path: &str) -> Result<File, String> {
        let search_path = self.properties.get("pig.import.search.path").map_or("", String::as_str);
        let folders = std::iter::once("").chain(search_path.split(',').map(str::trim));
        let is_uri = |path: &Path| path.to_string_lossy().contains(":/");
        let is_there = |path: &PathBuf| match is_uri(path) {
            // Reading reports what keeps us from looking.
            true => {
                !matches!(self.base().resolve(&path.to_string_lossy()).and_then(|it| it.file()), Ok(None))
            }
            false => path.is_file(),
        };
        let found = folders.map(|folder| Path::new(folder).join(path)).find(is_there);
        // One spelling for each file, so that a second import of it is skipped.
        let plain = |path: &PathBuf| {
            let (full, here) = (path.canonicalize().ok()?, std::env::current_dir().ok()?);
            Some(full.strip_prefix(here).unwrap_or(&full).to_owned())
        };
        let in_jar = || self.hosts.resource(path, READ_LIMIT, &self.properties);
        if let Some(content) = found.is_none().then(in_jar).flatten() {
            return Ok(File::new(path, content));
        }
        read_file(&found.as_ref().and_then(plain).or(found).unwrap_or_else(|| path.into()), &self.properties)
    }
}
