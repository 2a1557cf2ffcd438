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
    let children = pigiron_storage::Location::local(folder).children().map_err(|error| error.to_string())?;
    Ok(children.iter().filter_map(|child| Some(child.path.as_local()?.to_owned())).collect())
}

/// Where `source` goes: into `target` if that is a folder, else in its place.
pub(super) fn inside(target: PathBuf, source: &Path) -> PathBuf {
    match source.file_name() {
        Some(name) if target.is_dir() => target.join(name),
        _ => target,
    }
}

/// Refuses the working folder, the home folder and every folder above them, which no script means to lose.
pub(crate) fn check_expendable(path: &Path) -> Result<()> {
    let Some(real) = path.canonicalize().ok().filter(|_| !path.is_symlink()) else { return Ok(()) };
    let holds = |folder: &Path| folder.canonicalize().is_ok_and(|folder| folder.starts_with(&real));
    let kept = if holds(Path::new(".")) {
        "the working folder"
    } else if std::env::var_os("HOME").is_some_and(|home| holds(Path::new(&home))) {
        "the home folder"
    } else {
        return Ok(());
    };
    Err(format!("refusing to remove, move or replace {}: {kept} would go with it", path.display()))
}

/// A link goes, and what it points to stays.
pub(super) fn remove(path: &Path) -> Result<()> {
    check_expendable(path)?;
    let is_folder = path.symlink_metadata().to("remove", path)?.is_dir();
    if is_folder { fs::remove_dir_all(path) } else { fs::remove_file(path) }.to("remove", path)
}

pub(super) fn copy(from: &Path, to: &Path) -> Result<()> {
    prepare(from, to)?;
    copy_tree(from, to)
}

pub(super) fn rename(from: &Path, to: &Path) -> Result<()> {
    check_expendable(from)?;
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
