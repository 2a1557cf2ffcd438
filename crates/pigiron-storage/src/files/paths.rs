//! From the paths that a script writes to files, by Hadoop's rules.
//!
//! The input `logs/2021-*,extra.txt` is every visible file beneath the matches of its two entries.

use std::path::{Component, Path, PathBuf};

use pigiron_types::Properties;

use super::glob;
use super::location::{Entry, InputFile, Location};
use crate::error::{Result, invalid};

/// What gives a path its meaning.
#[derive(Clone, Copy)]
pub struct Base<'a> {
    /// Where relative paths start.
    pub folder: &'a str,
    pub properties: &'a Properties,
}

/// The location of a LOAD.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub base: Base<'a>,
    pub location: &'a str,
}

impl<'a> Base<'a> {
    /// The place that `text` names. Dots are resolved in the text, as Hadoop does.
    pub fn resolve(self, text: &str) -> Result<Location> {
        Ok(Location::local(without_dots(&Path::new(self.folder).join(local_part(text)?))))
    }

    /// The files and folders that one path or glob matches, in name order. None is not an error.
    pub fn matches(self, pattern: &str) -> Result<Vec<Entry>> {
        let mut found = Vec::new();
        for alternative in glob::alternatives(local_part(pattern)?)? {
            let absolute = Path::new(&glob::escape(self.folder)).join(alternative);
            found.extend(glob::expand(&Location::local(without_dots(&absolute)))?);
        }
        found.sort_by(|a, b| a.path.cmp(&b.path));
        found.dedup_by(|a, b| a.path == b.path);
        Ok(found)
    }

    pub fn input(self, location: &'a str) -> Input<'a> {
        Input { base: self, location }
    }
}

impl Input<'_> {
    /// What each entry matches. An entry that matches nothing is an error.
    pub fn roots(self) -> Result<Vec<Entry>> {
        let mut roots = Vec::new();
        for entry in entries(self.location) {
            let mut found = self.base.matches(entry)?;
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
        let mut files = Vec::new();
        for root in self.roots()? {
            files.extend(root.files()?);
        }
        Ok(files)
    }

    /// The first file of this name in a folder that is matched, or beside a file that is.
    pub fn side_file(self, name: &str) -> Result<Option<InputFile>> {
        let mut searched = None;
        // A location that cannot be read is reported when a job needs it.
        let matches = |entry| self.base.matches(entry).unwrap_or_default();
        for Entry { path, status } in entries(self.location).into_iter().flat_map(matches) {
            let folder = if status.is_folder { Some(path) } else { path.parent() };
            if let Some(folder) = folder.as_ref().filter(|_| folder != searched)
                && let Some(file) = folder.join(name).file()?
            {
                return Ok(Some(file));
            }
            searched = folder;
        }
        Ok(None)
    }
}

/// The LOAD location that matches just this path.
pub fn as_pattern(path: &Location) -> String {
    glob::escape(&path.to_string())
}

/// The entries of a LOAD location: commas separate them, except inside braces. Spaces around them go.
pub fn entries(location: &str) -> Vec<&str> {
    glob::split_outside_braces(location).into_iter().map(str::trim).collect()
}

fn local_part(text: &str) -> Result<&str> {
    if let Some(rest) = text.strip_prefix("file:") {
        let path = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
        if rest.starts_with("//") && !path.starts_with('/') {
            return invalid(format!("{text} names another host; a local path is written file:///path"));
        }
        return local_part(path);
    }
    match text.split_once("://") {
        Some((scheme, _)) if scheme.chars().all(|c| c.is_ascii_alphanumeric()) => {
            invalid(format!("{scheme}:// paths are not supported yet; only local files are"))
        }
        _ if text.is_empty() => invalid("the path is empty"),
        _ => Ok(text),
    }
}

fn without_dots(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            clean.pop();
        } else {
            clean.push(component);
        }
    }
    clean
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn resolve(folder: &str, text: &str) -> Result<Location> {
        Base { folder, properties: &Properties::new() }.resolve(text)
    }

    fn input_files(folder: &str, location: &str) -> Result<Vec<InputFile>> {
        Base { folder, properties: &Properties::new() }.input(location).files()
    }

    #[test]
    fn resolves_dots_and_file_uris() {
        for text in ["./x/../a//b/", "file:///w/a/b", "file:/w/a/b", "../w/a/b"] {
            assert_eq!(resolve("/w", text).unwrap(), Location::local("/w/a/b"));
        }
        assert!(resolve("/w", "s3://bucket/key").unwrap_err().to_string().contains("s3://"));
        assert!(resolve("/w", "").is_err());
        assert!(resolve("/w", "file://").is_err());
    }

    #[test]
    fn the_working_folder_is_never_a_pattern() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("run[1],{a}*");
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("a.txt"), "x").unwrap();
        let files = input_files(folder.to_str().unwrap(), "*.txt").unwrap();
        assert_eq!(files, [Location::local(folder.join("a.txt")).file().unwrap().unwrap()]);
    }

    #[test]
    fn naming_a_hidden_file_is_an_error_not_an_empty_input() {
        let root = tempfile::tempdir().unwrap();
        fs::write(root.path().join("_a"), "x").unwrap();
        let error = input_files(root.path().to_str().unwrap(), "_a").unwrap_err();
        assert!(error.to_string().contains("hidden"));
    }
}
