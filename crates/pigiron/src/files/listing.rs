//! `fs -ls`, `-du` and `-count`, laid out as Hadoop prints them:
//!
//! ```text
//! Found 1 items
//! -rw-r--r--   1 ann staff          4 2021-03-04 11:41 out/part-r-00000
//! ```

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use chrono::{DateTime, Local};

use super::fs_shell::Match;
use super::operations::Attempt;
use super::{Files, Result, contents};

#[derive(Default)]
struct Totals {
    folders: u64,
    files: u64,
    bytes: u64,
}

impl Match {
    fn contents(&self) -> Result<Vec<Match>> {
        let entry = |path: std::path::PathBuf| match path.strip_prefix(&self.path) {
            Ok(name) if path != self.path => Match { shown: self.shown.join(name), path },
            _ => Match { shown: self.shown.clone(), path },
        };
        Ok(contents(self.path.clone())?.into_iter().map(entry).collect())
    }
}

impl Files<'_> {
    pub(super) fn list(&mut self, found: &Match, recursive: bool, itself: bool) -> Result<()> {
        if itself || !found.path.is_dir() {
            return self.print(&long_line(found)?);
        }
        let entries = found.contents()?;
        if !recursive && !entries.is_empty() {
            self.print(&format!("Found {} items", entries.len()))?;
        }
        for entry in entries {
            self.print(&long_line(&entry)?)?;
            if recursive && is_real_folder(&entry.path) {
                self.list(&entry, true, false)?;
            }
        }
        Ok(())
    }

    pub(super) fn usage(&mut self, found: &Match, summed: bool) -> Result<()> {
        let children = if summed { Vec::new() } else { found.contents()? };
        let entries = children.iter().chain(summed.then_some(found));
        let sizes = entries.map(|entry| Ok((totals(&entry.path)?.bytes.to_string(), &entry.shown)));
        let sizes = sizes.collect::<Result<Vec<_>>>()?;
        let width = sizes.iter().map(|(size, _)| size.len()).max().unwrap_or(0);
        sizes.iter().try_for_each(|(size, shown)| self.print(&format!("{size:width$}  {}", shown.display())))
    }

    pub(super) fn count(&mut self, found: &Match) -> Result<()> {
        let Totals { folders, files, bytes } = totals(&found.path)?;
        self.print(&format!("{folders:12} {files:12} {bytes:18} {}", found.shown.display()))
    }
}

fn is_real_folder(path: &Path) -> bool {
    path.is_dir() && !path.is_symlink()
}

fn totals(path: &Path) -> Result<Totals> {
    if !is_real_folder(path) {
        return Ok(Totals { files: 1, bytes: path.metadata().to("read", path)?.len(), folders: 0 });
    }
    contents(path.to_owned())?.iter().try_fold(Totals { folders: 1, ..Totals::default() }, |sum, child| {
        let Totals { folders, files, bytes } = totals(child)?;
        Ok(Totals { folders: sum.folders + folders, files: sum.files + files, bytes: sum.bytes + bytes })
    })
}

fn long_line(entry: &Match) -> Result<String> {
    let metadata = entry.path.metadata().to("read", &entry.path)?;
    let (kind, copies) = if metadata.is_dir() { ('d', '-') } else { ('-', '1') };
    let allowed =
        |(bit, letter): (usize, char)| if metadata.mode() & (0o400 >> bit) != 0 { letter } else { '-' };
    let mode: String = "rwxrwxrwx".chars().enumerate().map(allowed).collect();
    let (user, group) = (account("/etc/passwd", metadata.uid()), account("/etc/group", metadata.gid()));
    let time = DateTime::<Local>::from(metadata.modified().to("read", &entry.path)?).format("%Y-%m-%d %H:%M");
    Ok(format!(
        "{kind}{mode}   {copies} {user} {group} {:10} {time} {}",
        metadata.len(),
        entry.shown.display()
    ))
}

/// The name that a table of users or groups gives a number, or else the number.
fn account(table: &str, id: u32) -> String {
    let (table, id) = (std::fs::read_to_string(table).unwrap_or_default(), id.to_string());
    let line = table.lines().find(|line| line.split(':').nth(2) == Some(&id));
    line.and_then(|line| line.split(':').next()).map_or(id.clone(), String::from)
}
