//! A working folder like a Hadoop task's, for code that asks for files under names of its own.
//!
//! It holds those links, and a link to everything in the real working folder. What the code adds to it moves
//! to the real one at the end.

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use pigiron_storage::LocalCopies;
use pigiron_types::Properties;
use pigiron_values::{Result, ValueError};

/// Files by the name under which they must appear.
pub type Links = BTreeMap<String, PathBuf>;

/// The links that `path` or `path#name` entries need: none for a file that is in the working folder already.
pub fn links<'a>(
    entries: impl IntoIterator<Item = &'a str>,
    copies: &LocalCopies,
    properties: &Properties,
) -> Result<Links> {
    let mut links = Links::new();
    for entry in entries {
        let unusable =
            |why: &dyn ToString| ValueError::new(format!("cannot use the file {entry}: {}", why.to_string()));
        let (path, name) = entry.rsplit_once('#').unwrap_or((entry, entry));
        let here = std::env::current_dir().map_err(|why| unusable(&why))?;
        let path = copies.find(path, properties).map_err(|why| unusable(&why))?;
        let target = path.canonicalize().map_err(|why| unusable(&why))?;
        let name = Path::new(name).file_name().ok_or_else(|| unusable(&"it has no name"))?;
        if here.join(name).canonicalize().ok().as_ref() != Some(&target) {
            merge(&mut links, [(name.to_string_lossy().into(), target)].into())?;
        }
    }
    Ok(links)
}

/// One name cannot stand for two files.
pub fn merge(links: &mut Links, more: Links) -> Result<()> {
    for (name, target) in more {
        let known = links.entry(name.clone()).or_insert_with(|| target.clone());
        if *known != target {
            let (known, target) = (known.display(), target.display());
            return Err(ValueError::new(format!(
                "{known} and {target} are both wanted under the name {name}"
            )));
        }
    }
    Ok(())
}

pub struct TaskFolder {
    folder: tempfile::TempDir,
    private: Vec<String>,
}

impl TaskFolder {
    /// Files with the `private` names are this folder's alone, and end with it.
    pub fn new(links: &Links, private: Vec<String>) -> io::Result<TaskFolder> {
        let folder = tempfile::Builder::new().prefix("pigiron-task-").tempdir()?;
        links.iter().try_for_each(|(name, target)| symlink(target, folder.path().join(name)))?;
        let folder = TaskFolder { folder, private };
        folder.catch_up().map(|()| folder)
    }

    /// Links what is new in the real working folder, such as an earlier STORE's output.
    pub fn catch_up(&self) -> io::Result<()> {
        for entry in fs::read_dir(std::env::current_dir()?)? {
            let entry = entry?;
            let link = self.path().join(entry.file_name());
            if !self.is_private(&entry) && link.symlink_metadata().is_err() {
                symlink(entry.path(), link)?;
            }
        }
        Ok(())
    }

    fn is_private(&self, entry: &fs::DirEntry) -> bool {
        self.private.iter().any(|name| entry.file_name() == **name)
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for TaskFolder {
    fn drop(&mut self) {
        let is_added = |entry: &fs::DirEntry| !entry.path().is_symlink() && !self.is_private(entry);
        for entry in fs::read_dir(self.path()).into_iter().flatten().flatten().filter(is_added) {
            // `mv` also moves between file systems. It replaces nothing, and reports its own failure.
            let _ = std::process::Command::new("mv").arg("-n").arg(entry.path()).arg(".").status();
        }
    }
}
