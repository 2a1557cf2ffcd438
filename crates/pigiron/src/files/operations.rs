//! Copying, moving and removing whole trees, with the guards that keep a slip from losing data.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use pigiron_storage::{Entry, Location, paths};

use super::{Result, refuse};

/// Where `source` goes: into `target` if that is a folder, else in its place.
pub(super) fn inside(target: Location, source: &Entry) -> Result<Location> {
    Ok(if is_folder(&target)? { source.path.in_folder(&target) } else { target })
}

pub(super) fn is_folder(path: &Location) -> Result<bool> {
    Ok(path.entry()?.is_some_and(|entry| entry.status.is_folder))
}

/// Refuses the working folder, the home folder and every folder above them, which no script means to lose.
pub(crate) fn check_expendable(path: &Location) -> Result<()> {
    let kept = match path.as_local() {
        Some(local) => kept_in(local),
        None if path.parent().is_none() => Some("everything there"),
        None => paths::home_beside(path).below(path).map(|_| "the home folder"),
    };
    kept.map_or(Ok(()), |kept| {
        refuse(format!("refusing to remove, move or replace {path}: {kept} would go with it"))
    })
}

fn kept_in(path: &Path) -> Option<&'static str> {
    let real = path.canonicalize().ok().filter(|_| !path.is_symlink())?;
    let holds = |folder: &Path| folder.canonicalize().is_ok_and(|folder| folder.starts_with(&real));
    let holds_home = || std::env::var_os("HOME").is_some_and(|home| holds(Path::new(&home)));
    if holds(Path::new(".")) { Some("the working folder") } else { holds_home().then_some("the home folder") }
}

pub(super) fn remove(entry: &Entry) -> Result<()> {
    check_expendable(&entry.path).and_then(|()| entry.remove())
}

pub(super) fn copy(from: &Entry, to: &Location) -> Result<()> {
    from.copy_to(to, &check_apart)
}

pub(super) fn rename(from: &Entry, to: &Location) -> Result<()> {
    check_expendable(&from.path).and_then(|()| from.move_to(to, &check_apart))
}

/// Refuses a target that is the source or lies within it, by whatever links.
pub(super) fn check_apart(from: &Location, to: &Location) -> Result<()> {
    let identity = |path: &Path| path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()));
    let is_within = match from.as_local().and_then(identity).zip(to.as_local()) {
        Some((source, to)) => {
            let nearest = to.ancestors().find_map(|path| path.canonicalize().ok()).unwrap_or_default();
            nearest.ancestors().any(|path| identity(path) == Some(source))
        }
        None => to.below(from).is_some(),
    };
    if is_within { refuse(format!("cannot put {from} into itself")) } else { Ok(()) }
}
