//! Output appears whole or not at all.
//!
//! Part files are written in a hidden folder on the output's file system, which one rename turns into the output.
//! Dropping the last [`Staging`] in it removes it. On a local disk the owner holds a lock on the folder, so the next
//! run can tell what a killed process left behind from what a live one is writing. An object store has no rename,
//! and [its own way](HeldOutput).

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use pigiron_types::Properties;

use super::location::Location;
use super::remote::{self, HeldOutput};
use crate::error::{AtPath, Result, StorageError, invalid};

pub(super) const SUCCESS: &str = "_SUCCESS";
const PREFIX: &str = ".pigiron-staging-";

/// The hidden folders of one batch. Outputs in the same place share one, and so one open file.
#[derive(Default)]
pub struct StagingArea {
    by_home: HashMap<Location, Arc<Scratch>>,
    outputs: usize,
}

/// A hidden folder that is removed when this is dropped.
#[derive(Debug)]
pub struct Scratch {
    pub(super) folder: Location,
    _lock: Option<File>,
}

pub struct Staging {
    files: Files,
    output: Location,
    overwrite: bool,
}

enum Files {
    Hidden { folder: Location, _scratch: Arc<Scratch> },
    Held(HeldOutput),
}

impl StagingArea {
    /// `outermost` is the output itself, or another of the batch that holds it and may be replaced.
    pub fn begin(&mut self, output: &Location, outermost: &Location, overwrite: bool) -> Result<Staging> {
        Staging::check(output, overwrite)?;
        let files = match output.system.as_bucket() {
            Some(bucket) => Files::Held(HeldOutput::new(bucket, &output.path)),
            None => {
                let scratch = self.scratch(output, outermost)?;
                self.outputs += 1;
                let folder = scratch.folder.join(format!("_{}", self.outputs));
                folder.system.create_folder(&folder.path).cannot("create", output)?;
                Files::Hidden { folder, _scratch: scratch }
            }
        };
        Ok(Staging { files, output: output.clone(), overwrite })
    }

    fn scratch(&mut self, output: &Location, outermost: &Location) -> Result<Arc<Scratch>> {
        // Missing parents are made at the commit, so that a failure leaves none.
        let Some(home) = outermost.ancestors().skip(1).find_map(|folder| folder.entry().transpose()) else {
            return invalid(format!("cannot store into {output}"));
        };
        let home = home?.path;
        if let Some(known) = self.by_home.get(&home) {
            return Ok(known.clone());
        }
        let scratch = Arc::new(Scratch::new(&home).cannot("create", output)?);
        Ok(self.by_home.entry(home).or_insert(scratch).clone())
    }
}

impl Scratch {
    /// For what waits on its way to or from a remote file system.
    pub fn for_transit(properties: &Properties) -> Result<Scratch> {
        let home = remote::spool_folder(properties);
        Scratch::private(&home).cannot("write in", &home.display())
    }

    pub fn path(&self) -> &Path {
        &self.folder.path
    }

    /// On this machine, and closed to other users.
    pub(super) fn private(home: &Path) -> io::Result<Scratch> {
        let scratch = Scratch::new(&Location::local(std::path::absolute(home)?))?;
        scratch.folder.system.set_mode(&scratch.folder.path, 0o700).map(|()| scratch)
    }

    fn new(home: &Location) -> io::Result<Scratch> {
        home.as_local().inspect(|home| remove_abandoned(home));
        let folder = home.join(format!("{PREFIX}{:016x}", fastrand::u64(..)));
        folder.system.create_folder(&folder.path)?;
        let lock = folder.as_local().map(File::open).transpose()?;
        // Where locks do not work, no other run can take this one either, and so none removes the folder.
        let _ = lock.as_ref().map(File::lock);
        Ok(Scratch { folder, _lock: lock })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = self.folder.entry().map(|entry| entry.map(|entry| entry.remove()));
    }
}

impl Staging {
    /// Refuses an output that exists, unless it may be overwritten.
    pub fn check(output: &Location, overwrite: bool) -> Result<()> {
        if !overwrite && output.entry()?.is_some() {
            return Err(StorageError::OutputExists(output.clone()));
        }
        Ok(())
    }

    /// Where the output's files are written.
    pub fn folder(&self) -> Location {
        match &self.files {
            Files::Hidden { folder, .. } => folder.clone(),
            Files::Held(held) => held.folder(),
        }
    }

    pub fn commit(self) -> Result<()> {
        let committed = match &self.files {
            Files::Hidden { folder, .. } => self.rename(folder)?,
            Files::Held(held) => held.commit(self.overwrite),
        };
        match committed {
            Err(error) if matches!(error.kind(), ErrorKind::DirectoryNotEmpty | ErrorKind::AlreadyExists) => {
                Err(StorageError::OutputExists(self.output))
            }
            committed => committed.cannot("create", &self.output),
        }
    }

    /// The inner result is that of the rename itself.
    fn rename(&self, files: &Location) -> Result<io::Result<()>> {
        let (output, system) = (&self.output, &self.output.system);
        files.join(SUCCESS).write(&[])?;
        output.parent().map_or(Ok(()), |parent| parent.create_folder())?;
        let replaced = files.path.with_extension("replaced");
        let replacing = self.overwrite && output.entry()?.is_some();
        if replacing {
            system.rename(&output.path, &replaced).cannot("replace", output)?;
        }
        // A folder with files in it is never renamed over, so of two racing runs only one succeeds.
        let renamed = system.rename(&files.path, &output.path);
        if replacing && renamed.is_err() {
            system.rename(&replaced, &output.path).cannot("restore", output)?;
        }
        Ok(renamed)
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
    use std::path::PathBuf;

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
