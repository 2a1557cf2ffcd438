//! This machine's files.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::reader::OpenFile;
use super::system::{FileSystem, Listing, Status};
use super::writer::NewFile;

pub struct Local;

impl FileSystem for Local {
    fn root(&self) -> &str {
        ""
    }

    fn status(&self, path: &Path) -> io::Result<Option<Status>> {
        let own = match path.symlink_metadata() {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            own => own?,
        };
        let is_link = own.is_symlink();
        // A broken link, or the end of a cycle, passes for a file. Opening it reports the cause.
        let target = if is_link { path.metadata().unwrap_or(own) } else { own };
        Ok(Some(Status {
            is_folder: target.is_dir(),
            is_link,
            size: target.len(),
            modified: target.modified()?,
        }))
    }

    fn children(&self, folder: &Path) -> io::Result<Listing> {
        let mut children = Vec::new();
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            children.extend(self.status(&path)?.map(|status| (path, status)));
        }
        Ok(children)
    }

    fn open(&self, path: &Path, size: u64) -> io::Result<OpenFile> {
        Ok(OpenFile::local(Arc::new(File::open(path)?), size))
    }

    fn create(&self, path: &Path) -> io::Result<Box<dyn NewFile>> {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        File::create(path)?;
        Ok(Box::new(LocalFile { path: path.to_owned(), handle: None }))
    }
}

/// Open only from a write to the next flush: a batch may have more outputs than a process may have open files.
struct LocalFile {
    path: PathBuf,
    handle: Option<File>,
}

impl Write for LocalFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let handle = self.handle.take().map_or_else(|| File::options().append(true).open(&self.path), Ok)?;
        self.handle.insert(handle).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.handle = None;
        Ok(())
    }
}

impl NewFile for LocalFile {
    fn finish(&mut self) -> io::Result<()> {
        self.flush()
    }
}
