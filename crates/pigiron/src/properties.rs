//! Properties from outside a script, in Java's file format:
//!
//! ```text
//! # a comment
//! pig.blacklist = sh, \
//!                 rm
//! ```

use std::path::{Path, PathBuf};

use pigiron_types::Properties;

/// The files that Pig reads unasked. Each overrides the ones before it.
pub fn default_files() -> Vec<PathBuf> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let installed = variable("PIG_HOME").map(|home| home.join("conf")).filter(|conf| conf.is_dir());
    let conf = variable("PIG_CONF_DIR").or(installed).unwrap_or_else(|| "/etc/pig".into());
    let class_path = std::env::var_os("PIG_CLASSPATH").unwrap_or_default();
    let folders = std::iter::once(PathBuf::new()).chain(std::env::split_paths(&class_path)).chain([conf]);
    let files = folders.map(|folder| folder.join("pig.properties"));
    variable("HOME")
        .map(|home| home.join(".pigrc"))
        .into_iter()
        .chain(files)
        .filter(|file| file.is_file())
        .collect()
}

pub fn read(path: &Path) -> Result<Properties, String> {
    let content = std::fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    Ok(parse(&String::from_utf8_lossy(&content)))
}

fn parse(text: &str) -> Properties {
    let mut properties = Properties::new();
    let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim_start);
    while let Some(first) = lines.next() {
        if first.is_empty() || first.starts_with(['#', '!']) {
            continue;
        }
        let mut entry = first.to_owned();
        while (entry.len() - entry.trim_end_matches('\\').len()) % 2 == 1 {
            entry.pop();
            entry.extend(lines.next());
        }
        let (key, rest) = unescape_until(&entry, |next| matches!(next, '=' | ':') || next.is_whitespace());
        let rest = rest.trim_start();
        let value = rest.strip_prefix(['=', ':']).unwrap_or(rest).trim_start();
        properties.insert(key, unescape_until(value, |_| false).0);
    }
    properties
}

/// The text before the first unescaped character that `ends` it, and the rest.
fn unescape_until(text: &str, ends: impl Fn(char) -> bool) -> (String, &str) {
    let mut plain = String::new();
    let mut rest = text.chars();
    while let Some(next) = rest.clone().next().filter(|next| !ends(*next)) {
        rest.next();
        if next != '\\' {
            plain.push(next);
            continue;
        }
        plain.extend(match rest.next() {
            Some('t') => Some('\t'),
            Some('n') => Some('\n'),
            Some('r') => Some('\r'),
            Some('f') => Some('\u{c}'),
            Some('u') => {
                let digits: String = rest.by_ref().take(4).collect();
                u32::from_str_radix(&digits, 16).ok().and_then(char::from_u32).or(Some('\u{fffd}'))
            }
            other => other,
        });
    }
    (plain, rest.as_str())
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_javas_format() {
        let parsed = super::parse("\u{feff}a=1\r\n ! note\nb : x \\\n  y\nc\\ d \\u0041\\t\\\\\nempty");
        let entries: Vec<_> = parsed.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect();
        assert_eq!(entries, [("a", "1"), ("b", "x y"), ("c d", "A\t\\"), ("empty", "")]);
    }
}
