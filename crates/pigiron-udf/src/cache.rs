//! The workers' sources, and what is built from them once into the user's cache.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io};

use pigiron_values::{Result, ValueError};

/// Each file's path in this crate, and its text.
const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

const UNFINISHED: &str = ".building-";

pub fn has_source(path: &str) -> bool {
    SOURCES.iter().any(|(known, _)| *known == path)
}

/// Writes the sources beneath `folder` to `destination`, and gives their new paths.
pub fn unpack(folder: &str, destination: &Path) -> io::Result<Vec<PathBuf>> {
    let wanted =
        SOURCES.iter().filter_map(|(path, text)| Some((Path::new(path).strip_prefix(folder).ok()?, text)));
    let write = |(path, text)| {
        let path = destination.join(path);
        fs::create_dir_all(path.parent().unwrap_or(destination))?;
        fs::write(&path, text).map(|()| path)
    };
    wanted.map(write).collect()
}

pub fn folder() -> Result<PathBuf> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let caches = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
    let caches =
        caches.ok_or_else(|| ValueError::new("there is no folder for a cache; set XDG_CACHE_HOME"))?;
    Ok(caches.join("pigiron"))
}

/// The folder that `build` has filled for these sources and `inputs`. It appears whole, by one rename, so
/// of two runs that race, each uses the winner's. The lock only spares the loser the work.
pub fn built(name: &str, inputs: impl Hash, build: impl FnOnce(&Path) -> io::Result<()>) -> Result<PathBuf> {
    static OF_SOURCES: LazyLock<u64> = LazyLock::new(|| digest(SOURCES));
    let cache = folder()?;
    let target = cache.join(format!("{name}-{:016x}", digest((*OF_SOURCES, inputs))));
    let fill = || {
        fs::create_dir_all(&cache)?;
        let turn = fs::File::open(&cache)?;
        if turn.lock().is_ok() {
            if target.is_dir() {
                return Ok(());
            }
            remove_unfinished(&cache)?;
        }
        let unfinished = tempfile::Builder::new().prefix(UNFINISHED).tempdir_in(&cache)?;
        build(unfinished.path())?;
        fs::rename(unfinished.path(), &target)
            .or_else(|error| if target.is_dir() { Ok(()) } else { Err(error) })
    };
    if !target.is_dir() {
        fill().map_err(|why| {
            ValueError::new(format!(
                "cannot build the {name} host in {}, which XDG_CACHE_HOME can move: {why}",
                cache.display()
            ))
        })?;
    }
    Ok(target)
}

/// What killed runs have left.
fn remove_unfinished(cache: &Path) -> io::Result<()> {
    for entry in fs::read_dir(cache)?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(UNFINISHED) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
    Ok(())
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
