//! Output appears whole or not at all.
//!
//! Part files are written in a hidden folder on the output's file system, which one rename turns
//! into the output. Dropping the last [`Staging`] in it removes it. The owner holds a lock on the folder, so the
//! next run can tell what a killed process left behind from what a live one is writing.

use std::collections::hash_map::{Entry, HashMap};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use super::location::Location;
use crate::error::{AtPath, Result, StorageError, invalid};

const PREFIX: &str = ".pigiron-staging-";

/// The hidden folders of one batch. Outputs in the same place share one, and so one open file.
#[derive(Default)]
pub struct StagingArea {
    by_home: HashMap<PathBuf, Arc<Scratch>>,
    outputs: usize,
}

#[derive(Debug)]
struct Scratch {
    folder: TempDir,
    _lock: File,
}

#[derive(Debug)]
pub struct Staging {
    _scratch: Arc<Scratch>,
    files: PathBuf,
    output: PathBuf,
    overwrite: bool,
}

impl StagingArea {
    /// `outermost` is the output itself, or another of the batch that holds it and may be replaced.
    pub fn begin(&mut self, location: &Location, outermost: &Location, overwrite: bool) -> Result<Staging> {
        Staging::check(location, overwrite)?;
        let (output, outermost) = (&location.path, &outermost.path);
        // Missing parents are made at the commit, so that a failure leaves none.
        let Some(home) = outermost.ancestors().skip(1).find(|folder| folder.exists()) else {
            return invalid(format!("cannot store into {}", output.display()));
        };
        let scratch = match self.by_home.entry(home.to_owned()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(place) => {
                place.insert(Arc::new(Scratch::new(home).cannot("create", &output.display())?)).clone()
            }
        };
        self.outputs += 1;
        let files = scratch.folder.path().join(format!("_{}", self.outputs));
        fs::create_dir(&files).cannot("create", &output.display())?;
        Ok(Staging { _scratch: scratch, files, output: output.to_owned(), overwrite })
    }
}

impl Scratch {
    fn new(home: &Path) -> std::io::Result<Scratch> {
        remove_abandoned(home);
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(home)?;
        let lock = File::open(folder.path())?;
        // Where locks do not work, no other run can take this one either, and so none removes the folder.
        let _ = lock.lock();
        Ok(Scratch { folder, _lock: lock })
    }
}

impl Staging {
    /// Refuses an output that exists, unless it may be overwritten.
    pub fn check(output: &Location, overwrite: bool) -> Result<()> {
        if !overwrite && output.entry()?.is_some() {
            return Err(StorageError::OutputExists(output.to_owned()));
        }
        Ok(())
    }

    /// Where the output's files are written.
    pub fn folder(&self) -> Location {
        Location::local(&self.files)
    }

    pub fn commit(self) -> Result<()> {
        let output = &self.output;
        File::create(self.files.join("_SUCCESS")).cannot("write", &output.display())?;
        if let Some(parent) = output.parent() {
            fs::create_dir_all(parent).cannot("create", &parent.display())?;
        }
        let replaced = self.files.with_extension("replaced");
        let replacing = self.overwrite && output.symlink_metadata().is_ok();
        if replacing {
            fs::rename(output, &replaced).cannot("replace", &output.display())?;
        }
        // A folder with files in it is never renamed over, so of two racing runs only one succeeds.
        let Err(error) = fs::rename(&self.files, output) else { return Ok(()) };
        if replacing {
            fs::rename(&replaced, output).cannot("restore", &output.display())?;
        }
        match error.kind() {
            ErrorKind::DirectoryNotEmpty | ErrorKind::AlreadyExists => {
                Err(StorageError::OutputExists(Location::local(self.output)))
            }
            _ => Err(error).cannot("create", &output.display()),
        }
    }
}

/// Tidying is a courtesy: what cannot be removed does not fail this run.
fn remove_abandoned(home: &Path) {
    let entries = fs::read_dir(home).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())) {
        let path = entry.path();
        // An empty folder may be one whose owner has not locked it yet.
        let in_use = !fs::read_dir(&path).is_ok_and(|mut inside| inside.next().is_some());
        if !in_use && File::open(&path).is_ok_and(|folder| folder.try_lock().is_ok()) {
            let _ = fs::remove_dir_all(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn children(folder: &Path) -> Result<Vec<PathBuf>> {
        Ok(Location::local(folder).children()?.into_iter().map(|child| child.path.path).collect())
    }

    fn begin(output: &Path) -> Staging {
        let output = Location::local(output);
        StagingArea::default().begin(&output, &output, false).unwrap()
    }

    #[test]
    fn an_abandoned_output_leaves_nothing() {
        let root = tempfile::tempdir().unwrap();
        let staging = begin(&root.path().join("a/b/out"));
        staging.folder().join("part-m-00000").write(b"x").unwrap();
        drop(staging);
        assert!(children(root.path()).unwrap().is_empty());
    }

    #[test]
    fn only_one_of_two_racing_runs_commits() {
        let root = tempfile::tempdir().unwrap();
        let output = root.path().join("out");
        let (first, second) = (begin(&output), begin(&output));
        first.folder().join("first").write(b"").unwrap();
        second.folder().join("second").write(b"").unwrap();
        first.commit().unwrap();
        assert!(matches!(second.commit(), Err(StorageError::OutputExists(_))));
        assert_eq!(children(&output).unwrap(), [output.join("_SUCCESS"), output.join("first")]);
        assert_eq!(children(root.path()).unwrap(), [output]);
    }
}
