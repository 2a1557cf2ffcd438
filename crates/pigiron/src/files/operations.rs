//! Copying, moving and removing whole trees, with the guards that keep a slip from losing data.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::Result;

pub(super) trait Attempt<T> {
    /// Names the action and the path in an error.
    fn to(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> Attempt<T> for std::io::Result<T> {
    fn to(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|error| format!("cannot {action} {}: {error}", path.display()))
    }
}

/// A broken link counts.
pub(super) fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

pub(super) fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    pigiron_storage::paths::children(folder).map_err(|error| error.to_string())
}

/// Where `source` goes: into `target` if that is a folder, else in its place.
pub(super) fn inside(target: PathBuf, source: &Path) -> PathBuf {
    match source.file_name() {
        Some(name) if target.is_dir() => target.join(name),
        _ => target,
    }
}

/// A link goes, and what it points to stays.
pub(super) fn remove(path: &Path) -> Result<()> {
    if path.parent().is_none() {
        return Err("refusing to remove the root folder".to_owned());
    }
    let is_folder = path.symlink_metadata().to("remove", path)?.is_dir();
    if is_folder { fs::remove_dir_all(path) } else { fs::remove_file(path) }.to("remove", path)
}

pub(super) fn copy(from: &Path, to: &Path) -> Result<()> {
    prepare(from, to)?;
    copy_tree(from, to)
}

pub(super) fn rename(from: &Path, to: &Path) -> Result<()> {
    prepare(from, to)?;
    match fs::rename(from, to) {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
            copy_tree(from, to).and_then(|()| remove(from))
        }
        result => result.to(&format!("move {} to", from.display()), to),
    }
}

/// Refuses a target that is the source or lies within it, by whatever links.
pub(super) fn check_apart(from: &Path, to: &Path) -> Result<()> {
    let identity = |path: &Path| path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()));
    let nearest = to.ancestors().find_map(|path| path.canonicalize().ok()).unwrap_or_default();
    if identity(from).is_some_and(|source| nearest.ancestors().any(|path| identity(path) == Some(source))) {
        return Err(format!("cannot put {} into itself", from.display()));
    }
    Ok(())
}

fn prepare(from: &Path, to: &Path) -> Result<()> {
    check_apart(from, to)?;
    to.parent().map_or(Ok(()), |parent| fs::create_dir_all(parent).to("create", parent))
}

fn copy_tree(from: &Path, to: &Path) -> Result<()> {
    check_apart(from, to)?;
    if !from.is_dir() {
        return fs::copy(from, to).map(drop).to(&format!("copy {} to", from.display()), to);
    }
    fs::create_dir_all(to).to("create", to)?;
    children(from)?.iter().try_for_each(|child| copy_tree(child, &inside(to.to_owned(), child)))
}
