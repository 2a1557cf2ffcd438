//! What a file system must do. Paths are absolute, and errors need not name them.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use super::input::InputFile;
use super::location::is_hidden;
use super::overlap::each;
use super::reader::OpenFile;
use super::remote::Bucket;
use super::writer::NewFile;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    /// Also for a link to one.
    pub is_folder: bool,
    pub is_link: bool,
    pub size: u64,
    pub modified: SystemTime,
    /// Another content would have another.
    pub(super) version: Option<Arc<str>>,
}

/// What `fs -ls` shows besides the status.
pub struct Access {
    pub mode: u32,
    pub owner: String,
    pub group: String,
    pub copies: u32,
}

pub type Listing = Vec<(PathBuf, Status)>;

pub trait FileSystem: Send + Sync {
    /// What goes before a path to make its URI, such as `s3://bucket`.
    fn root(&self) -> &str;

    /// The same for all roots that reach the same files, such as `s3://bucket` and `s3a://bucket`.
    fn identity(&self) -> &str {
        self.root()
    }

    /// The root as it was written, with any credentials.
    fn root_with_keys(&self) -> &str {
        self.root()
    }

    fn as_bucket(&self) -> Option<&Bucket> {
        None
    }

    fn status(&self, path: &Path) -> io::Result<Option<Status>>;

    fn access(&self, path: &Path) -> io::Result<Access>;

    /// In any order.
    fn children(&self, folder: &Path) -> io::Result<Listing>;

    /// The files at any depth, in any order, without those that LOAD skips.
    fn visible_files(&self, folder: &Path) -> io::Result<Listing> {
        let (mut files, mut folders) = (Vec::new(), vec![folder.to_owned()]);
        while !folders.is_empty() {
            let listings = each(!self.root().is_empty(), folders, |folder| self.children(&folder))?;
            let visible = listings.into_iter().flatten().filter(|(path, _)| !is_hidden(path));
            let (deeper, found): (Listing, Listing) = visible.partition(|(_, status)| status.is_folder);
            files.extend(found);
            folders = deeper.into_iter().map(|(path, _)| path).collect();
        }
        Ok(files)
    }

    fn open(&self, file: &InputFile) -> io::Result<OpenFile>;

    /// With the folders above it. An existing file is replaced.
    fn create(&self, path: &Path) -> io::Result<Box<dyn NewFile>>;

    /// A missing file is created.
    fn append(&self, _path: &Path) -> io::Result<Box<dyn NewFile>> {
        Err(io::Error::new(ErrorKind::Unsupported, "an object cannot grow"))
    }

    /// With the folders above it. That it exists is no error.
    fn create_folder(&self, path: &Path) -> io::Result<()>;

    fn remove(&self, path: &Path, status: &Status) -> io::Result<()>;

    /// Removes these files at or beneath `top`, and then those of these folders that are empty.
    fn remove_only(&self, top: &Path, files: &[PathBuf], folders: &[PathBuf]) -> io::Result<()>;

    /// In one step, and never over a folder that holds anything.
    fn rename(&self, _from: &Path, _to: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }

    /// Copies a file without its bytes passing through pigiron, and says whether it could.
    fn copy(&self, _from: &InputFile, _to: &Path) -> io::Result<bool> {
        Ok(false)
    }

    /// As in Hadoop, a system that has no modes ignores this.
    fn set_mode(&self, _path: &Path, _mode: u32) -> io::Result<()> {
        Ok(())
    }

    fn set_copies(&self, _path: &Path, _copies: u32) -> io::Result<()> {
        Ok(())
    }
}
