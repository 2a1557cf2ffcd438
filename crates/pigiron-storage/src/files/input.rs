//! Which files a LOAD reads. The input `logs/2021-*,extra.txt` is every visible file beneath the matches of its
//! two entries.

use std::collections::VecDeque;
use std::io::{ErrorKind, Read};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::SystemTime;

use super::glob;
use super::location::{Entry, Location};
use super::overlap::each;
use super::paths::{Base, entries};
use super::reader::{FileReader, OpenFile};
use crate::error::{AtPath, Result, StorageError, invalid};

/// A remote file up to this size is fetched before its turn, and this many at most.
const SMALL_FILE: u64 = 512 << 10;
const FILES_AHEAD: usize = 16;

/// The location of a LOAD.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub base: Base<'a>,
    pub location: &'a str,
}

#[derive(Clone, Debug)]
pub struct InputFile {
    pub path: Location,
    pub size: u64,
    pub modified: SystemTime,
    pub(super) version: Option<Arc<str>>,
    prefetched: Option<OpenFile>,
    bytes_read: Option<Arc<AtomicU64>>,
}

impl Input<'_> {
    /// What each entry matches. An entry that matches nothing is an error.
    pub fn roots(self) -> Result<Vec<Entry>> {
        let mut roots = Vec::new();
        for entry in entries(self.location) {
            let mut found = self.base.expand(entry, true)?;
            let Some(path) = found.first().map(|first| first.path.clone()) else {
                let problem = if glob::has_wildcards(entry) { "matches no files" } else { "does not exist" };
                return invalid(format!("the input {} {problem}", self.base.resolve(entry)?));
            };
            found.retain(|root| !root.path.is_hidden());
            if found.is_empty() && !glob::has_wildcards(entry) {
                return invalid(format!(
                    "the input {path} is hidden: LOAD skips names that start with `_` or `.`"
                ));
            }
            roots.append(&mut found);
        }
        Ok(roots)
    }

    /// The files that are read, in order.
    pub fn files(self) -> Result<Vec<InputFile>> {
        let roots = self.roots()?;
        let is_remote = roots.iter().any(|root| root.status.is_folder && root.path.is_remote());
        Ok(each(is_remote, roots, Entry::files)?.concat())
    }

    /// The first file of this name in a folder that is matched, or beside a file that is.
    pub fn side_file(self, name: &str) -> Result<Option<InputFile>> {
        let mut folders = Vec::new();
        for entry in entries(self.location) {
            let roots = match self.base.matches(entry) {
                // Such a fault may pass, and the rows would then be read without their schema.
                Err(error @ StorageError::File { .. }) if self.base.resolve(entry)?.is_remote() => {
                    return Err(error);
                }
                // Any other is reported when a job needs the input.
                roots => roots.unwrap_or_default(),
            };
            let folder = |Entry { path, status }| if status.is_folder { Some(path) } else { path.parent() };
            folders.extend(roots.into_iter().filter_map(folder));
        }
        folders.dedup();
        let look = |folder: Location| {
            let path = folder.join(name);
            match path.system.status(&path.path) {
                // S3 denies those who may not list a folder even the answer that a file is absent.
                Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(None),
                status => Ok(status.cannot("read", &path)?.map(|status| Entry { path, status })),
            }
        };
        let found: Result<_> = each(folders.iter().any(Location::is_remote), folders, look);
        Ok(found?.into_iter().flatten().find(|entry| !entry.status.is_folder).map(InputFile::from))
    }
}

impl From<Entry> for InputFile {
    fn from(Entry { path, status }: Entry) -> InputFile {
        InputFile {
            path,
            size: status.size,
            modified: status.modified,
            version: status.version,
            prefetched: None,
            bytes_read: None,
        }
    }
}

impl InputFile {
    pub fn open(&self) -> Result<OpenFile> {
        let file = self
            .prefetched
            .clone()
            .map_or_else(|| self.path.system.open(self), Ok)
            .cannot("read", &self.path)?;
        Ok(file.counted(self.bytes_read.clone()))
    }

    /// The same file, of which all that is read is added to `bytes_read`.
    pub fn counted(self, bytes_read: Arc<AtomicU64>) -> InputFile {
        InputFile { bytes_read: Some(bytes_read), ..self }
    }

    /// From its start to its end.
    pub fn reader(&self) -> Result<FileReader> {
        Ok(self.open()?.reader(0..self.size))
    }

    /// The content of a small file, such as a schema, up to `limit` bytes.
    pub fn read(&self, limit: u64) -> Result<Vec<u8>> {
        let (mut reader, mut content) = (self.open()?.reader(0..limit).take(limit), Vec::new());
        reader.read_to_end(&mut content).map(|_| content).cannot("read", &self.path)
    }

    /// It cannot be read twice.
    pub fn is_pipe(&self) -> bool {
        self.size == 0 && self.path.as_local().is_some_and(|path| !path.is_file())
    }
}

impl PartialEq for InputFile {
    fn eq(&self, other: &InputFile) -> bool {
        (&self.path, self.size) == (&other.path, other.size)
    }
}

impl Eq for InputFile {}

/// Fetches the small remote files of a task ahead of their turn, so that it does not wait for each.
pub struct Prefetcher {
    waiting: VecDeque<InputFile>,
    started: VecDeque<InputFile>,
}

impl Prefetcher {
    pub fn new<'a>(in_order: impl Iterator<Item = &'a InputFile>) -> Prefetcher {
        let small = in_order.filter(|file| file.path.is_remote() && (1..=SMALL_FILE).contains(&file.size));
        Prefetcher { waiting: small.cloned().collect(), started: VecDeque::new() }
    }

    /// The same file, whose turn has come.
    pub fn take(&mut self, file: InputFile) -> InputFile {
        let count = self.waiting.len().min(FILES_AHEAD - self.started.len());
        let start =
            |file: InputFile| InputFile { prefetched: file.open().ok().map(OpenFile::prefetched), ..file };
        self.started.extend(self.waiting.drain(..count).map(start));
        self.started.pop_front_if(|next| *next == file).unwrap_or(file)
    }
}
