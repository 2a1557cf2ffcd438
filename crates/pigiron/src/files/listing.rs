//! `fs -ls`, `-du` and `-count`, laid out as Hadoop prints them:
//!
//! ```text
//! Found 1 items
//! -rw-r--r--   1 ann staff          4 2021-03-04 11:41 out/part-r-00000
//! ```

use chrono::{DateTime, Local};
use pigiron_storage::{Access, Entry};

use super::fs_shell::Match;
use super::{Files, Result, contents};

#[derive(Default)]
struct Totals {
    folders: u64,
    files: u64,
    bytes: u64,
}

impl Match {
    fn contents(&self) -> Result<Vec<Match>> {
        let shown = |entry: &Entry| match self.shown.as_str() {
            folder if entry.path == self.entry.path => folder.to_owned(),
            "" => entry.path.name().into(),
            folder => format!("{}/{}", folder.trim_end_matches('/'), entry.path.name()),
        };
        Ok(contents(self.entry.clone())?
            .into_iter()
            .map(|entry| Match { shown: shown(&entry), entry })
            .collect())
    }
}

impl Files<'_> {
    pub(super) fn list(&mut self, found: &Match, recursive: bool, itself: bool) -> Result<()> {
        if itself || !found.entry.status.is_folder {
            return self.print(&long_line(found)?);
        }
        let entries = found.contents()?;
        if !recursive && !entries.is_empty() {
            self.print(&format!("Found {} items", entries.len()))?;
        }
        for child in entries {
            self.print(&long_line(&child)?)?;
            if recursive && child.entry.is_real_folder() {
                self.list(&child, true, false)?;
            }
        }
        Ok(())
    }

    pub(super) fn usage(&mut self, found: &Match, summed: bool) -> Result<()> {
        let children = if summed { Vec::new() } else { found.contents()? };
        let entries = children.iter().chain(summed.then_some(found));
        let sizes = entries.map(|each| Ok((totals(&each.entry)?.bytes.to_string(), &each.shown)));
        let sizes = sizes.collect::<Result<Vec<_>>>()?;
        let width = sizes.iter().map(|(size, _)| size.len()).max().unwrap_or(0);
        sizes.iter().try_for_each(|(size, shown)| self.print(&format!("{size:width$}  {shown}")))
    }

    pub(super) fn count(&mut self, found: &Match) -> Result<()> {
        let Totals { folders, files, bytes } = totals(&found.entry)?;
        self.print(&format!("{folders:12} {files:12} {bytes:18} {}", found.shown))
    }
}

fn totals(entry: &Entry) -> Result<Totals> {
    if !entry.is_real_folder() {
        return Ok(Totals { files: 1, bytes: entry.status.size, folders: 0 });
    }
    contents(entry.clone())?.iter().try_fold(Totals { folders: 1, ..Totals::default() }, |sum, child| {
        let Totals { folders, files, bytes } = totals(child)?;
        Ok(Totals { folders: sum.folders + folders, files: sum.files + files, bytes: sum.bytes + bytes })
    })
}

fn long_line(Match { entry: Entry { path, status }, shown }: &Match) -> Result<String> {
    let Access { mode, owner, group, copies } = path.access()?;
    let (kind, copies) = if status.is_folder { ('d', "-".into()) } else { ('-', copies.to_string()) };
    let allowed = |(bit, letter): (usize, char)| if mode & (0o400 >> bit) != 0 { letter } else { '-' };
    let mode: String = "rwxrwxrwx".chars().enumerate().map(allowed).collect();
    let time = DateTime::<Local>::from(status.modified).format("%Y-%m-%d %H:%M");
    Ok(format!("{kind}{mode} {copies:>3} {owner} {group} {:10} {time} {shown}", status.size))
}
