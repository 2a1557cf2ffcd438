//! Making, copying, moving and removing files and folders, on one file system or between two.

use std::io::{self, ErrorKind};

use super::input::InputFile;
use super::location::{Entry, Location};
use super::overlap::each;
use super::system::Access;
use super::writer::FileWriter;
use crate::error::{AtPath, Result, invalid};

/// Sees a source and its target, and may refuse them.
type Check<'a> = &'a dyn Fn(&Location, &Location) -> Result<()>;

const COPY_BUFFER: usize = 256 << 10;

impl Location {
    /// With the folders above it. That it exists is no error.
    pub fn create_folder(&self) -> Result<()> {
        self.system.create_folder(&self.path).cannot("create", self)
    }

    /// Writes on at the end of a file, which is created if need be.
    pub fn append(&self) -> Result<FileWriter> {
        Ok(FileWriter::new(self.clone(), self.system.append(&self.path).cannot("append to", self)?))
    }

    pub fn access(&self) -> Result<Access> {
        self.system.access(&self.path).cannot("read", self)
    }

    pub fn set_mode(&self, mode: u32) -> Result<()> {
        self.system.set_mode(&self.path, mode).cannot("change the mode of", self)
    }

    pub fn set_copies(&self, copies: u32) -> Result<()> {
        self.system.set_copies(&self.path, copies).cannot("change the replication of", self)
    }

    fn is_beside(&self, other: &Location) -> bool {
        self.system.identity() == other.system.identity()
    }
}

impl Entry {
    /// Not a link to one.
    pub fn is_real_folder(&self) -> bool {
        self.status.is_folder && !self.status.is_link
    }

    /// With all that is in it. A link goes, and what it points to stays.
    pub fn remove(&self) -> Result<()> {
        self.path.system.remove(&self.path.path, &self.status).cannot("remove", &self.path)
    }

    /// A folder is merged into one that exists, and a file replaces one. Nothing is copied unless all pass `check`.
    pub fn copy_to(&self, target: &Location, check: Check) -> Result<()> {
        self.copy_tree(target, check).map(drop)
    }

    /// One rename where that can be done. Otherwise it is a copy, after which only what was copied is removed.
    pub fn move_to(&self, target: &Location, check: Check) -> Result<()> {
        let (from, system) = (&self.path, &self.path.system);
        check(from, target)?;
        if from.is_beside(target) && system.as_bucket().is_none() {
            target.parent().map_or(Ok(()), |parent| parent.create_folder())?;
            match system.rename(&from.path, &target.path) {
                Err(error) if error.kind() == ErrorKind::CrossesDevices => {}
                moved => return moved.cannot("move", &format_args!("{from} to {target}")),
            }
        }
        // A copy would mix two folders, and under another name of its server the target may be the source itself.
        if target.entry()?.is_some_and(|old| old.status.is_folder || from.is_remote() || target.is_remote()) {
            return invalid(format!("cannot move {from} to {target}, which already exists"));
        }
        let (folders, files): (Vec<_>, Vec<_>) =
            self.copy_tree(target, check)?.into_iter().partition(Entry::is_real_folder);
        let paths =
            |entries: Vec<Entry>| entries.into_iter().rev().map(|entry| entry.path.path).collect::<Vec<_>>();
        system.remove_only(&from.path, &paths(files), &paths(folders)).cannot("remove", from)
    }

    /// Gives what was copied, a folder before what it holds, but nothing beyond a link.
    fn copy_tree(&self, target: &Location, check: Check) -> Result<Vec<Entry>> {
        let (mut open, mut files, mut empty) =
            (vec![(self.clone(), target.clone(), true)], Vec::new(), Vec::new());
        let mut copied = Vec::new();
        while let Some((from, to, is_own)) = open.pop() {
            check(&from.path, &to)?;
            copied.extend(is_own.then(|| from.clone()));
            if !from.status.is_folder {
                files.push((InputFile::from(from), to));
                continue;
            }
            let (children, are_own) = (from.path.children()?, is_own && !from.status.is_link);
            empty.extend(children.is_empty().then(|| to.clone()));
            open.extend(
                children.into_iter().map(|child| (child.clone(), child.path.in_folder(&to), are_own)),
            );
        }
        empty.iter().try_for_each(Location::create_folder)?;
        let is_remote = self.path.is_remote() || target.is_remote();
        each(is_remote, files, |(from, to)| from.copy_to(&to)).map(|_| copied)
    }
}

impl InputFile {
    pub fn copy_to(&self, target: &Location) -> Result<()> {
        let both = format!("{} to {target}", self.path);
        if self.path.is_beside(target) && target.system.copy(self, &target.path).cannot("copy", &both)? {
            return Ok(());
        }
        let mut copy = target.create()?;
        self.copy_into(&mut copy).and_then(|()| copy.finish()).map(drop)
    }

    pub fn copy_into(&self, target: &mut FileWriter) -> Result<()> {
        let copied = io::copy(&mut io::BufReader::with_capacity(COPY_BUFFER, self.reader()?), target);
        copied.map(drop).cannot("copy", &format_args!("{} to {}", self.path, target.location()))
    }
}
