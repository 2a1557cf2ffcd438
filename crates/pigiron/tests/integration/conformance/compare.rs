//! Judges a run against a case. Rows, and tuples in bags, may come in any order unless the case
//! says otherwise; the entries of a map always may.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::case::Case;
use crate::sandbox::Run;

pub fn difference(case: &Case, run: &Run, stored: &BTreeMap<String, Vec<u8>>) -> Option<String> {
    let word = case.header("mentions");
    let complaint = match run.code {
        None => "it crashed or hung".to_owned(),
        _ if run.stderr.contains("panicked at") => "it panicked".to_owned(),
        Some(0) if case.fails => "it succeeded, but Apache Pig fails".to_owned(),
        Some(1..) if !case.fails => "it failed".to_owned(),
        _ if case.fails && !run.stderr.contains(word) => format!("the error does not mention {word:?}"),
        _ if !stored.keys().eq(case.stored.keys()) => {
            format!("it stored {:?} instead of {:?}", stored.keys(), case.stored.keys())
        }
        _ => {
            let printed = (!case.fails).then_some(("stdout", &case.stdout, &run.stdout));
            let folders = case.stored.iter().map(|(folder, rows)| (folder.as_str(), rows, &stored[folder]));
            printed.into_iter().chain(folders).find_map(|(place, expected, actual)| {
                let (expected, actual) = (rows(expected, case), rows(actual, case));
                (expected != actual).then(|| {
                    format!("{place} should be\n{}\nbut is\n{}", expected.join("\n"), actual.join("\n"))
                })
            })?
        }
    };
    Some(format!("{complaint}\n{}", run.stderr))
}

/// The lines in a form that is equal wherever the case allows them to differ.
fn rows(content: &[u8], case: &Case) -> Vec<String> {
    static DECIMAL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[0-9]+\.[0-9]+(E-?[0-9]+)?").unwrap());
    let mut text = String::new();
    for chunk in content.utf8_chunks() {
        text.extend([chunk.valid(), &chunk.invalid().escape_ascii().to_string()]);
    }
    if let Ok(digits) = case.header("digits").parse::<usize>() {
        let round = |number: &Captures| format!("{:.*e}", digits - 1, number[0].parse::<f64>().unwrap());
        text = DECIMAL.replace_all(&text, round).into();
    }
    let bags_are_ordered = case.header("order").contains("bags");
    let mut rows: Vec<_> =
        text.split('\n').map(|line| items(&mut &*line, None, bags_are_ordered).0.join(",")).collect();
    if !case.header("order").contains("rows") {
        rows.sort();
    }
    rows
}

/// Takes comma-separated items from `text` up to `closer`, sorting within their brackets.
/// Also says whether the closer came.
fn items(text: &mut &str, closer: Option<char>, bags_are_ordered: bool) -> (Vec<String>, bool) {
    let mut all = vec![String::new()];
    while let Some(next) = text.chars().next() {
        let from_here = *text;
        *text = &text[next.len_utf8()..];
        let item = all.last_mut().unwrap();
        match [('(', ')'), ('{', '}'), ('[', ']')].into_iter().find(|(opener, _)| *opener == next) {
            Some((opener, end)) => match items(text, Some(end), bags_are_ordered) {
                (mut inside, true) => {
                    let is_map = opener == '[' && inside.iter().all(|entry| entry.contains('#'));
                    let is_bag = opener == '{' && inside.iter().all(|entry| entry.starts_with('('));
                    if is_map || (is_bag && !bags_are_ordered) {
                        inside.sort();
                    }
                    item.push_str(&format!("{opener}{}{end}", inside.join(",")));
                }
                (_, false) => item.push_str(from_here),
            },
            None if Some(next) == closer => return (all, true),
            None if next == ',' => all.push(String::new()),
            None => item.push(next),
        }
    }
    (all, false)
}
