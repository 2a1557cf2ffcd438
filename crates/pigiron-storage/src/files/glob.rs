//! Hadoop's globs: `*`, `?`, `[a-c]`, `[^a]`, `[!a]`, nested `{a,b/c}` and backslash escapes.

use regex::Regex;

use super::location::{Entry, Location};
use super::overlap::each;
use super::remote;
use super::system::Status;
use crate::error::{AtPath, Result, StorageError, invalid};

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

/// What an absolute pattern without braces matches. Only folders with a wildcard beneath them are listed.
/// With `is_for_rows`, one that holds half of an output is an error.
pub fn expand(pattern: &Location, is_for_rows: bool) -> Result<Vec<Entry>> {
    let mut found = vec![(pattern.at("/".into()), None)];
    for component in pattern.path.iter().skip(1).map(|component| component.to_string_lossy()) {
        if !has_wildcards(&component) {
            let name = remove_escapes(&component);
            found.iter_mut().for_each(|place| *place = (place.0.join(&name), None));
            continue;
        }
        let (matcher, mut folders) = (name_matcher(&component)?, existing(found)?);
        folders.retain(|entry| entry.status.is_folder);
        let children = each(pattern.is_remote(), folders, |folder| folder.path.children())?;
        for listing in children.iter().filter(|_| is_for_rows) {
            remote::check_finished(listing.iter().map(|child| &*child.path.path)).cannot("read", pattern)?;
        }
        let fitting = children.into_iter().flatten().filter(|child| matcher.is_match(&child.path.name()));
        found = fitting.map(|Entry { path, status }| (path, Some(status))).collect();
    }
    existing(found)
}

/// A place that came from a listing has its status already.
fn existing(places: Vec<(Location, Option<Status>)>) -> Result<Vec<Entry>> {
    let must_ask = places.iter().any(|(path, status)| path.is_remote() && status.is_none());
    let entry = |(path, status): (Location, _)| match status {
        Some(status) => Ok(Some(Entry { path, status })),
        None => path.entry(),
    };
    Ok(each(must_ask, places, entry)?.into_iter().flatten().collect())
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
