//! Hadoop's globs: `*`, `?`, `[a-c]`, `[^a]`, `[!a]`, nested `{a,b/c}` and backslash escapes.

use std::path::{Path, PathBuf};

use regex::Regex;

use crate::error::{Result, StorageError, invalid};
use crate::paths::children;

/// Braces multiply, so a short pattern could otherwise stand for billions of paths.
const ALTERNATIVE_LIMIT: usize = 1_000_000;

pub fn escape(text: &str) -> String {
    text.chars().flat_map(|c| "\\*?[]{},".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

pub fn has_wildcards(pattern: &str) -> bool {
    unescaped(pattern).any(|(_, c)| "*?[{".contains(c))
}

pub fn split_outside_braces(text: &str) -> Vec<&str> {
    let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0usize);
    for (at, c) in unescaped(text) {
        match c {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            ',' if depth == 0 => {
                pieces.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    pieces.push(&text[start..]);
    pieces
}

/// The patterns without braces that `pattern` stands for.
pub fn alternatives(pattern: &str) -> Result<Vec<String>> {
    let (mut open, mut done) = (vec![pattern.to_owned()], Vec::new());
    while let Some(text) = open.pop() {
        let Some((start, _)) = unescaped(&text).find(|(_, c)| *c == '{') else {
            done.push(text);
            continue;
        };
        let mut depth = 0;
        let Some((length, _)) = unescaped(&text[start..]).find(|(_, c)| {
            depth += i32::from(*c == '{') - i32::from(*c == '}');
            depth == 0
        }) else {
            return invalid(format!("the pattern {pattern} has a {{ that is never closed"));
        };
        let (before, inside, after) =
            (&text[..start], &text[start + 1..start + length], &text[start + length + 1..]);
        open.extend(split_outside_braces(inside).iter().map(|choice| format!("{before}{choice}{after}")));
        if open.len() + done.len() > ALTERNATIVE_LIMIT {
            return invalid(format!("the pattern {pattern} has more than {ALTERNATIVE_LIMIT} alternatives"));
        }
    }
    Ok(done)
}

/// The existing paths that an absolute pattern without braces matches.
pub fn expand(pattern: &Path) -> Result<Vec<PathBuf>> {
    let mut found = vec![PathBuf::new()];
    for component in pattern.iter().map(|component| component.to_string_lossy()) {
        if !has_wildcards(&component) {
            let name = remove_escapes(&component);
            found.iter_mut().for_each(|path| path.push(&name));
            continue;
        }
        let matcher = name_matcher(&component)?;
        let fits =
            |path: &PathBuf| path.file_name().is_some_and(|name| matcher.is_match(&name.to_string_lossy()));
        let mut next = Vec::new();
        for folder in found.iter().filter(|path| path.is_dir()) {
            next.extend(children(folder)?.into_iter().filter(fits));
        }
        found = next;
    }
    // A path that we may not look at is kept, so that reading it reports the real cause.
    let absent = |error: std::io::Error| {
        matches!(error.kind(), std::io::ErrorKind::NotFound | std::io::ErrorKind::NotADirectory)
    };
    found.retain(|path| !path.symlink_metadata().is_err_and(absent));
    Ok(found)
}

fn name_matcher(pattern: &str) -> Result<Regex> {
    let literal = |c: char| regex::escape(c.encode_utf8(&mut [0; 4]));
    let (mut regex, mut in_class) = (String::from("(?s)^"), false);
    let mut chars = pattern.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\\' => regex += &literal(chars.next().unwrap_or('\\')),
            '*' if !in_class => regex += ".*",
            '?' if !in_class => regex += ".",
            '[' if !in_class => {
                in_class = true;
                regex += if chars.next_if(|c| "^!".contains(*c)).is_some() { "[^" } else { "[" };
            }
            ']' | '-' if in_class => {
                in_class = c == '-';
                regex.push(c);
            }
            _ => regex += &literal(c),
        }
    }
    Regex::new(&(regex + "$")).map_err(|_| {
        StorageError::Invalid(format!("the pattern {pattern} has a [ ] that is unclosed or empty"))
    })
}

/// The characters that no backslash makes literal, with their positions.
fn unescaped(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut escaped = false;
    text.char_indices().filter(move |(_, c)| {
        let literal = escaped;
        escaped = !escaped && *c == '\\';
        !literal
    })
}

fn remove_escapes(text: &str) -> String {
    let mut chars = text.chars();
    std::iter::from_fn(|| chars.next().map(|c| if c == '\\' { chars.next().unwrap_or(c) } else { c }))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_nest_and_escape() {
        let mut found = alternatives(r"a{b,c{d/e,},\{}z").unwrap();
        found.sort();
        assert_eq!(found, [r"a\{z", "abz", "acd/ez", "acz"]);
    }

    #[test]
    fn broken_patterns_are_named() {
        assert!(alternatives("a{b").unwrap_err().to_string().contains("a{b"));
        assert!(name_matcher("a[b").unwrap_err().to_string().contains("a[b"));
    }
}
