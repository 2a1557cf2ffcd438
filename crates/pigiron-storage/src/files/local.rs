//! This machine's files.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::input::InputFile;
use super::reader::OpenFile;
use super::system::{Access, FileSystem, Listing, Status};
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
            version: None,
        }))
    }

    fn access(&self, path: &Path) -> io::Result<Access> {
        let file = path.metadata()?;
        let (owner, group) = (account("/etc/passwd", file.uid()), account("/etc/group", file.gid()));
        Ok(Access { mode: file.mode(), owner, group, copies: 1 })
    }

    fn children(&self, folder: &Path) -> io::Result<Listing> {
        let mut children = Vec::new();
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            children.extend(self.status(&path)?.map(|status| (path, status)));
        }
        Ok(children)
    }

    fn open(&self, file: &InputFile) -> io::Result<OpenFile> {
        Ok(OpenFile::local(Arc::new(File::open(&file.path.path)?), file.size))
    }

    fn create(&self, path: &Path) -> io::Result<Box<dyn NewFile>> {
        create_parent(path).and_then(|()| File::create(path))?;
        Ok(Box::new(LocalFile::at(path)))
    }

    fn append(&self, path: &Path) -> io::Result<Box<dyn NewFile>> {
        create_parent(path).and_then(|()| File::options().create(true).append(true).open(path))?;
        Ok(Box::new(LocalFile::at(path)))
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        fs::create_dir_all(path)
    }

    fn remove(&self, path: &Path, status: &Status) -> io::Result<()> {
        if status.is_folder && !status.is_link { fs::remove_dir_all(path) } else { fs::remove_file(path) }
    }

    fn remove_only(&self, _: &Path, files: &[PathBuf], folders: &[PathBuf]) -> io::Result<()> {
        files.iter().try_for_each(fs::remove_file)?;
        folders.iter().try_for_each(|folder| match fs::remove_dir(folder) {
            Err(error) if error.kind() == ErrorKind::DirectoryNotEmpty => Ok(()),
            removed => removed,
        })
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn copy(&self, from: &InputFile, to: &Path) -> io::Result<bool> {
        create_parent(to).and_then(|()| fs::copy(&from.path.path, to)).map(|_| true)
    }

    fn set_mode(&self, path: &Path, mode: u32) -> io::Result<()> {
        fs::set_permissions(path, fs::Permissions::from_mode(mode))
    }
}

fn create_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// The name that a table of users or groups gives a number, or else the number.
fn account(table: &str, id: u32) -> String {
    let (table, id) = (fs::read_to_string(table).unwrap_or_default(), id.to_string());
    let line = table.lines().find(|line| line.split(':').nth(2) == Some(&id));
    line.and_then(|line| line.split(':').next()).map_or(id.clone(), String::from)
}

/// Open only from a write to the next flush: a batch may have more outputs than a process may have open files.
pub struct LocalFile {
    path: PathBuf,
    handle: Option<File>,
}

impl LocalFile {
    /// The file exists.
    pub fn at(path: &Path) -> LocalFile {
        LocalFile { path: path.to_owned(), handle: None }
    }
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
