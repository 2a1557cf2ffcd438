//! Local copies of remote files, for programs that read only this machine's: a JVM, a CPython or a STREAM command.

use std::collections::BTreeMap;
use std::path::PathBuf;

use parking_lot::Mutex;
use pigiron_types::Properties;
use pigiron_values::{SideFiles, ValueError};

use super::commit::Scratch;
use super::input::InputFile;
use super::location::{Entry, Location};
use super::overlap::each;
use super::paths::{Base, remote_home};
use super::system::Status;
use crate::error::Result;

/// They last as long as this does.
#[derive(Debug, Default)]
pub struct LocalCopies {
    scratch: Mutex<Option<Scratch>>,
    /// What the original of each was like.
    made: Mutex<BTreeMap<Location, Status>>,
}

impl LocalCopies {
    /// Where a copy of `path` would be. That of a local path is the path itself.
    pub fn place_of(&self, path: &Location, properties: &Properties) -> Result<PathBuf> {
        if !path.is_remote() {
            return Ok(path.path.clone());
        }
        let scratch = &mut *self.scratch.lock();
        let scratch = match scratch {
            Some(scratch) => scratch,
            None => scratch.insert(Scratch::for_transit(properties)?),
        };
        // No colon: Java would take it for the end of a class path's entry.
        let system =
            path.system.identity().replace(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c), "_");
        Ok(scratch.folder.path.join(system).join(path.path.strip_prefix("/").unwrap_or(&path.path)))
    }

    /// The place of a file or folder, at which it now is as it is in the original.
    pub fn of(&self, original: &Entry, properties: &Properties) -> Result<PathBuf> {
        let place = self.place_of(&original.path, properties)?;
        if original.path.is_remote() {
            self.update(original, &Location::local(&place))?;
        }
        Ok(place)
    }

    /// The same for a path as a script writes it. A plain one that this machine lacks is looked for on the default
    /// file system, where Pig keeps cache files.
    pub fn find(&self, path: &str, properties: &Properties) -> Result<PathBuf> {
        let here = Base { folder: ".", properties }.resolve(path)?;
        let mut found = here.entry()?;
        if let (None, Some(home)) = (&found, remote_home(properties)?) {
            found = Base { folder: &home, properties }.resolve(path)?.entry()?;
        }
        found.map_or_else(|| self.place_of(&here, properties), |found| self.of(&found, properties))
    }

    fn update(&self, original: &Entry, place: &Location) -> Result<()> {
        let made = &mut *self.made.lock();
        let (mut open, mut current) = (vec![(original.clone(), place.clone())], BTreeMap::new());
        while let Some((entry, place)) = open.pop() {
            if entry.status.is_folder {
                place.create_folder()?;
                let children = entry.path.children()?.into_iter();
                open.extend(children.map(|child| (child.clone(), child.path.in_folder(&place))));
            } else {
                current.insert(place, entry);
            }
        }
        let is_outdated = |copy: &Location, status: &mut Status| {
            copy.below(place).is_some() && current.get(copy).is_none_or(|entry| entry.status != *status)
        };
        for (copy, _) in made.extract_if(.., is_outdated) {
            copy.entry()?.map_or(Ok(()), |copy| copy.remove())?;
        }
        let missing: Vec<_> = current.into_iter().filter(|(copy, _)| !made.contains_key(copy)).collect();
        let fetch = |(copy, entry): (Location, Entry)| {
            InputFile::from(entry.clone()).copy_to(&copy).map(|()| (copy, entry.status))
        };
        made.extend(each(true, missing, fetch)?);
        Ok(())
    }

    /// For a copy whose original is gone.
    pub fn discard(&self, copy: &Entry) -> Result<()> {
        self.made.lock().retain(|made, _| made.below(&copy.path).is_none());
        copy.remove()
    }
}

impl SideFiles for LocalCopies {
    fn local_path(&self, path: &str, properties: &Properties) -> pigiron_values::Result<PathBuf> {
        self.find(path, properties).map_err(|why| ValueError::new(why.to_string()))
    }
}
