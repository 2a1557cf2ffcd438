//! What a file system must do. Paths are absolute, and errors need not name them.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::location::is_hidden;
use super::reader::OpenFile;
use super::writer::NewFile;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    /// Also for a link to one.
    pub is_folder: bool,
    pub is_link: bool,
    pub size: u64,
    pub modified: SystemTime,
}

pub type Listing = Vec<(PathBuf, Status)>;

pub trait FileSystem: Send + Sync {
    /// What goes before a path to make its URI, such as `s3://bucket`.
    fn root(&self) -> &str;

    fn status(&self, path: &Path) -> io::Result<Option<Status>>;

    /// In any order.
    fn children(&self, folder: &Path) -> io::Result<Listing>;

    /// The files at any depth, in any order, without those that LOAD skips.
    fn visible_files(&self, folder: &Path) -> io::Result<Listing> {
        let (mut files, mut folders) = (Vec::new(), vec![folder.to_owned()]);
        while let Some(folder) = folders.pop() {
            for (path, status) in self.children(&folder)?.into_iter().filter(|(path, _)| !is_hidden(path)) {
                if status.is_folder { folders.push(path) } else { files.push((path, status)) }
            }
        }
        Ok(files)
    }

    fn open(&self, path: &Path, size: u64) -> io::Result<OpenFile>;

    /// With the folders above it. An existing file is replaced.
    fn create(&self, path: &Path) -> io::Result<Box<dyn NewFile>>;
}
