//! From the paths that a script writes to files, by Hadoop's rules.
//!
//! `input_files("/data", "logs/2021-*,extra.txt")` lists every visible file beneath the matches.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::error::{AtPath, Result, invalid};
use crate::glob;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputFile {
    pub path: PathBuf,
    pub size: u64,
}

/// The absolute path that `text` names from the working folder. Dots are resolved in the text, as Hadoop does.
pub fn resolve(folder: &str, text: &str) -> Result<PathBuf> {
    Ok(without_dots(&Path::new(folder).join(local_part(text)?)))
}

/// The files and folders that one path or glob matches, in name order. None is not an error.
pub fn matches(folder: &str, pattern: &str) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for alternative in glob::alternatives(local_part(pattern)?)? {
        let absolute = Path::new(&glob::escape(folder)).join(alternative);
        found.extend(glob::expand(&without_dots(&absolute))?);
    }
    found.sort();
    found.dedup();
    Ok(found)
}

/// The LOAD location that matches just this path.
pub fn as_pattern(path: &Path) -> String {
    glob::escape(&path.to_string_lossy())
}

/// The entries of a LOAD location: commas separate them, except inside braces. Spaces around them go.
pub fn entries(location: &str) -> Vec<&str> {
    glob::split_outside_braces(location).into_iter().map(str::trim).collect()
}

/// What each entry of a LOAD location matches. An entry that matches nothing is an error.
pub fn input_roots(folder: &str, location: &str) -> Result<Vec<PathBuf>> {
    let mut roots = Vec::new();
    for entry in entries(location) {
        let mut found = matches(folder, entry)?;
        if found.is_empty() {
            let problem = if glob::has_wildcards(entry) { "matches no files" } else { "does not exist" };
            return invalid(format!("the input {} {problem}", resolve(folder, entry)?.display()));
        }
        let any_match = found.first().cloned();
        found.retain(|path| !is_hidden(path));
        if let (true, false, Some(path)) = (found.is_empty(), glob::has_wildcards(entry), any_match) {
            let path = path.display();
            return invalid(format!(
                "the input {path} is hidden: LOAD skips names that start with `_` or `.`"
            ));
        }
        roots.append(&mut found);
    }
    Ok(roots)
}

/// The files that a LOAD of `location` reads, in order.
pub fn input_files(folder: &str, location: &str) -> Result<Vec<InputFile>> {
    let mut files = Vec::new();
    for root in input_roots(folder, location)? {
        collect_files(root, &mut files)?;
    }
    Ok(files)
}

/// The visible files beneath a folder, in order.
pub fn files_under(folder: &Path) -> Result<Vec<InputFile>> {
    let mut files = Vec::new();
    collect_files(folder.to_owned(), &mut files).map(|()| files)
}

/// Hadoop skips these names in every input, which keeps `_SUCCESS` and unfinished output out of the rows.
pub fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| matches!(name.as_encoded_bytes().first(), Some(b'_' | b'.')))
}

/// A folder's entries in name order.
pub fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).cannot("list", folder)?;
    let mut paths =
        entries.map(|entry| Ok(entry.cannot("list", folder)?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn collect_files(path: PathBuf, files: &mut Vec<InputFile>) -> Result<()> {
    // A cycle of links ends here too, with the system's "too many levels" error.
    let metadata = fs::metadata(&path).cannot("read", &path)?;
    if !metadata.is_dir() {
        files.push(InputFile { path, size: metadata.len() });
        return Ok(());
    }
    let mut visible = children(&path)?.into_iter().filter(|child| !is_hidden(child));
    visible.try_for_each(|child| collect_files(child, files))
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
    use super::*;

    #[test]
    fn resolves_dots_and_file_uris() {
        for text in ["./x/../a//b/", "file:///w/a/b", "file:/w/a/b", "../w/a/b"] {
            assert_eq!(resolve("/w", text).unwrap(), Path::new("/w/a/b"));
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
        assert_eq!(files, [InputFile { path: folder.join("a.txt"), size: 1 }]);
    }

    #[test]
    fn naming_a_hidden_file_is_an_error_not_an_empty_input() {
        let root = tempfile::tempdir().unwrap();
        fs::write(root.path().join("_a"), "x").unwrap();
        let error = input_files(root.path().to_str().unwrap(), "_a").unwrap_err();
        assert!(error.to_string().contains("hidden"));
    }
}
