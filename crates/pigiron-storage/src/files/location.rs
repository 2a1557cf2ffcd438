//! An absolute path on some file system.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::input::InputFile;
use super::local::Local;
use super::system::{FileSystem, Listing, Status};
use super::writer::FileWriter;
use crate::error::{AtPath, Result};

/// Shown as a plain path if it is local, and else as a URI without credentials.
#[derive(Clone)]
pub struct Location {
    pub(super) system: Arc<dyn FileSystem>,
    pub(super) path: PathBuf,
}

/// A file or folder that exists.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub path: Location,
    pub status: Status,
}

impl Location {
    pub fn local(path: impl Into<PathBuf>) -> Location {
        Location { system: Arc::new(Local), path: path.into() }
    }

    pub fn as_local(&self) -> Option<&Path> {
        (!self.is_remote()).then_some(&self.path)
    }

    pub fn is_remote(&self) -> bool {
        !self.system.root().is_empty()
    }

    /// With `file:` before a local path, as Hadoop shows it.
    pub fn uri(&self) -> String {
        format!("{}{self}", if self.is_remote() { "" } else { "file:" })
    }

    pub(super) fn at(&self, path: PathBuf) -> Location {
        Location { system: self.system.clone(), path }
    }

    pub fn join(&self, relative: impl AsRef<Path>) -> Location {
        self.at(self.path.join(relative))
    }

    /// The place of the same name in another folder.
    pub fn in_folder(&self, folder: &Location) -> Location {
        folder.join(self.path.file_name().unwrap_or_default())
    }

    pub fn parent(&self) -> Option<Location> {
        Some(self.at(self.path.parent()?.to_owned()))
    }

    /// Itself first, the root last.
    pub fn ancestors(&self) -> impl Iterator<Item = Location> + use<> {
        std::iter::successors(Some(self.clone()), Location::parent)
    }

    /// The way from `folder` down to this, if it lies there.
    pub fn below(&self, folder: &Location) -> Option<&Path> {
        self.path.strip_prefix(&folder.path).ok().filter(|_| self.key().0 == folder.key().0)
    }

    /// Empty for a root.
    pub fn name(&self) -> Cow<'_, str> {
        self.path.file_name().unwrap_or_default().to_string_lossy()
    }

    pub fn extension(&self) -> Option<&str> {
        self.path.extension()?.to_str()
    }

    pub fn is_hidden(&self) -> bool {
        is_hidden(&self.path)
    }

    /// `None` if nothing is there.
    pub fn entry(&self) -> Result<Option<Entry>> {
        let status = self.system.status(&self.path).cannot("read", self)?;
        Ok(status.map(|status| Entry { path: self.clone(), status }))
    }

    /// A folder's entries in name order.
    pub fn children(&self) -> Result<Vec<Entry>> {
        self.system.children(&self.path).cannot("list", self).map(|listing| self.sorted(listing))
    }

    fn sorted(&self, mut listing: Listing) -> Vec<Entry> {
        listing.sort_by(|a, b| a.0.cmp(&b.0));
        listing.into_iter().map(|(path, status)| Entry { path: self.at(path), status }).collect()
    }

    /// `None` if nothing is there, or a folder.
    pub fn file(&self) -> Result<Option<InputFile>> {
        Ok(self.entry()?.filter(|entry| !entry.status.is_folder).map(InputFile::from))
    }

    /// With the folders above it. An existing file is replaced.
    pub fn create(&self) -> Result<FileWriter> {
        Ok(FileWriter::new(self.clone(), self.system.create(&self.path).cannot("create", self)?))
    }

    pub fn write(&self, content: &[u8]) -> Result<()> {
        let mut file = self.create()?;
        file.append(content).and_then(|()| file.finish()).map(drop)
    }

    fn key(&self) -> (&str, &Path) {
        (self.system.identity(), &self.path)
    }
}

/// Hadoop skips these names in every input, which keeps `_SUCCESS` and unfinished output out of the rows.
pub(super) fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes().first(), Some(b'_' | b'.')))
}

impl Entry {
    /// The file itself, or the visible files beneath the folder, in order.
    pub fn files(self) -> Result<Vec<InputFile>> {
        if !self.status.is_folder {
            return Ok(vec![self.into()]);
        }
        let folder = &self.path;
        let listing = folder.system.visible_files(&folder.path).cannot("list", folder)?;
        Ok(folder.sorted(listing).into_iter().map(InputFile::from).collect())
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", self.system.root(), self.path.display())
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Location) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Location {}

impl PartialOrd for Location {
    fn partial_cmp(&self, other: &Location) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Location {
    fn cmp(&self, other: &Location) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl Hash for Location {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}
