//! `pigiron audit`: whether scripts will run, told without their data and without running anything.
//!
//! A script is read and planned as for a run, but by a host that starts no program and a resolver that opens no input.
//! What depends on those, such as the fields of a Parquet file, stays unchecked.

mod needs;
mod offline;
mod output;
mod script;
mod traps;

use std::path::{Path, PathBuf};

use pigiron_syntax::{Diagnostic, File, Sources};
use pigiron_types::{Properties, without_secrets};
use serde::Serialize;

pub use self::output::Format;
use crate::STACK_BYTES;

const EXTENSIONS: [&str; 3] = ["pig", "piglatin", "macro"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Error,
    /// Something that pigiron lacks.
    Feature,
    Jar,
    File,
    Parameter,
    Warning,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ready,
    /// It will run once it is given a jar, a file or a parameter.
    Needs,
    Blocked,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Finding {
    kind: Kind,
    /// What is needed.
    name: Option<String>,
    message: String,
    help: Option<String>,
    /// The script, or a file that it imports or runs.
    file: String,
    line: usize,
    column: usize,
}

#[derive(Debug, Serialize)]
pub struct Audited {
    path: String,
    status: Status,
    /// Some fields and types depend on data or on users' code.
    partly_checked: bool,
    findings: Vec<Finding>,
}

/// What every script is given.
#[derive(Default)]
pub struct Given {
    /// Files of parameters, and `name=value` texts.
    pub parameters: Vec<File>,
    pub properties: Properties,
}

pub struct Audit {
    scripts: Vec<Audited>,
}

impl Audit {
    /// Of files, and of the scripts at any depth in folders.
    pub fn of(places: &[String], given: &Given) -> Result<Audit, String> {
        let mut paths = Vec::new();
        for place in places.iter().map(Path::new) {
            let root = if place.is_dir() { place } else { Path::new(".") };
            let found = if place.is_dir() {
                scripts_in(place)
            } else {
                place.metadata().map(|_| vec![place.to_owned()])
            };
            let found = found.map_err(|error| format!("cannot read {}: {error}", place.display()))?;
            paths.extend(found.into_iter().map(|path| (path, root)));
        }
        if paths.is_empty() {
            return Err(format!("there is no .pig file in {}", places.join(", ")));
        }
        let share = paths.len().div_ceil(std::thread::available_parallelism().map_or(1, usize::from));
        let audit_all = |paths: &[(PathBuf, &Path)]| {
            paths.iter().map(|(path, root)| script::audit(path, root, given)).collect()
        };
        let shares: Option<Vec<Vec<Audited>>> = std::thread::scope(|scope| {
            let start = |paths| {
                std::thread::Builder::new()
                    .stack_size(STACK_BYTES)
                    .spawn_scoped(scope, move || audit_all(paths))
            };
            let threads: Vec<_> = paths.chunks(share).map(start).collect();
            threads.into_iter().map(|thread| thread.ok()?.join().ok()).collect()
        });
        Ok(Audit { scripts: shares.ok_or("a thread of the audit failed")?.into_iter().flatten().collect() })
    }

    /// With `is_strict`, only scripts that are ready and have no warning pass.
    pub fn passes(&self, is_strict: bool) -> bool {
        self.scripts
            .iter()
            .all(|script| script.status != Status::Blocked && (!is_strict || script.findings.is_empty()))
    }
}

/// In name order. Hidden folders, such as `.git`, and links to folders are passed over.
fn scripts_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let (mut entries, mut scripts) = (std::fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?, Vec::new());
    entries.sort_by_key(|entry| entry.file_name());
    for entry in entries.iter().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
        let path = entry.path();
        if entry.file_type()?.is_dir() {
            scripts.extend(scripts_in(&path)?);
        } else if path.is_file()
            && path.extension().is_some_and(|end| EXTENSIONS.iter().any(|it| end.eq_ignore_ascii_case(it)))
        {
            scripts.push(path.strip_prefix(".").unwrap_or(&path).to_owned());
        }
    }
    Ok(scripts)
}

impl Kind {
    fn status(self) -> Status {
        match self {
            Kind::Error | Kind::Feature => Status::Blocked,
            Kind::Jar | Kind::File | Kind::Parameter => Status::Needs,
            Kind::Warning => Status::Ready,
        }
    }
}

/// A finding, before its place is looked up.
struct Remark {
    kind: Kind,
    name: Option<String>,
    diagnostic: Diagnostic,
}

impl Remark {
    fn of(kind: Kind, diagnostic: Diagnostic) -> Remark {
        Remark { kind, name: None, diagnostic }
    }

    fn need(kind: Kind, name: &str, diagnostic: Diagnostic) -> Remark {
        Remark { kind, name: Some(name.to_owned()), diagnostic }
    }

    fn placed(self, sources: &Sources, script: &str) -> Finding {
        let place = self.diagnostic.span.and_then(|span| sources.place(span));
        let (file, line, column) =
            place.map_or((script, 1, 1), |place| (place.file, place.line, place.column));
        let shown = |text: String| without_secrets(&text).into_owned();
        let Diagnostic { message, help, .. } = self.diagnostic;
        Finding {
            kind: self.kind,
            name: self.name.map(shown),
            message: shown(message),
            help: help.map(shown),
            file: file.into(),
            line,
            column,
        }
    }
}
