//! From the paths that a script writes to files, by Hadoop's rules.

use std::path::{Component, Path, PathBuf};

use pigiron_types::Properties;

use super::glob;
use super::input::Input;
use super::location::{Entry, Location};
use super::overlap::each;
use super::remote::{self, Address};
use crate::error::{AtPath, Result, invalid};

/// What gives a path its meaning.
#[derive(Clone, Copy)]
pub struct Base<'a> {
    /// A local path or a URI. Relative paths start here, and absolute ones at the root of its file system.
    pub folder: &'a str,
    pub properties: &'a Properties,
}

impl<'a> Base<'a> {
    /// The place that `text` names. Dots are resolved in the text, as Hadoop does.
    pub fn resolve(self, text: &str) -> Result<Location> {
        let (start, path) = self.start(text)?;
        Ok(start.at(without_dots(&start.path.join(path))))
    }

    /// The files and folders that one path or glob matches, in name order. None is not an error.
    pub fn matches(self, pattern: &str) -> Result<Vec<Entry>> {
        self.expand(pattern, false)
    }

    pub(super) fn expand(self, pattern: &str, is_for_rows: bool) -> Result<Vec<Entry>> {
        let (start, pattern) = self.start(pattern)?;
        let folder = PathBuf::from(glob::escape(&start.path.to_string_lossy()));
        let expand = |pattern| glob::expand(&start.at(without_dots(&folder.join(pattern))), is_for_rows);
        let mut found = each(start.is_remote(), glob::alternatives(pattern)?, expand)?.concat();
        found.sort_by(|a, b| a.path.cmp(&b.path));
        found.dedup_by(|a, b| a.path == b.path);
        Ok(found)
    }

    pub fn input(self, location: &'a str) -> Input<'a> {
        Input { base: self, location }
    }

    /// For paths that are local unless they are URIs, such as that of a jar.
    pub fn on_this_machine(self) -> Base<'a> {
        if self.folder.starts_with('/') { self } else { Base { folder: ".", ..self } }
    }

    /// The folder from which `text` starts, and the path in `text`.
    fn start(self, text: &str) -> Result<(Location, &str)> {
        if let Some(path) = local_uri(text)? {
            return self.on_this_machine().start(path);
        }
        let remote = |address: Address, folder: &str| {
            Ok(Location { system: address.connect(self.properties)?, path: folder.into() })
        };
        match (Address::split(text)?, Address::split(self.folder)?) {
            _ if text.is_empty() => invalid("the path is empty"),
            (Some((address, path)), _) => remote(address, "/").map(|root| (root, path)),
            (None, Some((address, folder))) => remote(address, folder).map(|folder| (folder, text)),
            (None, None) => {
                Ok((Location::local(std::path::absolute(self.folder).cannot("find", &self.folder)?), text))
            }
        }
    }
}

/// Where the user's relative paths start on the default file system, unless that is the local one.
pub fn remote_home(properties: &Properties) -> Result<Option<String>> {
    let default = remote::default_system(properties).filter(|uri| !uri.starts_with("file:"));
    let default = default.map(Address::split).transpose()?.flatten();
    Ok(default.map(|(default, _)| default.root_with_keys() + &home_path()))
}

/// The user's home folder on the remote file system of `path`.
pub fn home_beside(path: &Location) -> Location {
    path.join(home_path())
}

fn home_path() -> String {
    format!("/user/{}", std::env::var("HADOOP_USER_NAME").unwrap_or_else(|_| whoami::username()))
}

/// What [`Base::folder`] must be to start from here. It is never to be shown, because it may hold credentials.
pub fn as_folder(path: &Location) -> String {
    format!("{}{}", path.system.root_with_keys(), path.path.display())
}

/// The LOAD location that matches just this path.
pub fn as_pattern(path: &Location) -> String {
    path.system.root_with_keys().to_owned() + &glob::escape(&path.path.to_string_lossy())
}

/// The entries of a LOAD location: commas separate them, except inside braces. Spaces around them go.
pub fn entries(location: &str) -> Vec<&str> {
    glob::split_outside_braces(location).into_iter().map(str::trim).collect()
}

/// The path in a `file:` URI.
fn local_uri(text: &str) -> Result<Option<&str>> {
    let Some(rest) = text.strip_prefix("file:") else { return Ok(None) };
    let path = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    if rest.starts_with("//") && !path.starts_with('/') {
        return invalid(format!("{text} names another host; a local path is written file:///path"));
    }
    Ok(Some(path))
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
    use crate::files::InputFile;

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
        assert!(resolve("/w", "ftp://host/file").unwrap_err().to_string().contains("ftp://"));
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
