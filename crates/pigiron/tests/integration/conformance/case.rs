//! Reads a `.cases` file. `tests/conformance/README.md` describes the format.

use std::collections::BTreeMap;

#[derive(Default)]
pub struct Case {
    pub name: String,
    headers: BTreeMap<String, String>,
    pub files: Vec<(String, Vec<u8>)>,
    pub stdout: Vec<u8>,
    /// Rows by folder.
    pub stored: BTreeMap<String, Vec<u8>>,
    pub fails: bool,
}

impl Case {
    pub fn all_in(text: &str) -> Vec<Case> {
        format!("\n{text}").split("\n=== ").skip(1).map(Case::parse).collect()
    }

    /// Empty if the case lacks it.
    pub fn header(&self, key: &str) -> &str {
        self.headers.get(key).map_or("", String::as_str)
    }

    fn parse(text: &str) -> Case {
        let mut parts = text.split("\n--- ").map(|part| part.split_once('\n').unwrap_or((part, "")));
        let (name, head) = parts.next().unwrap();
        let mut case = Case { name: name.trim().to_owned(), ..Case::default() };
        for line in head.split('\n').filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let (key, value) = line.split_once(':').unwrap();
            assert!(
                ["args", "order", "digits", "mentions", "needs"].contains(&key),
                "{name}: unknown header {key}"
            );
            case.headers.insert(key.to_owned(), value.trim().to_owned());
        }
        for (title, body) in parts {
            let (title, content) = match (title.strip_suffix(" escaped"), body.trim_end_matches('\n')) {
                (Some(title), body) => (title, unescape(&body.replace('\n', ""))),
                (None, "") => (title, Vec::new()),
                (None, body) => (title, format!("{body}\n").into_bytes()),
            };
            match title.trim().split_once(' ').unwrap_or((title.trim(), "")) {
                ("script", _) => case.files.push(("script.pig".to_owned(), content)),
                ("file", path) => case.files.push((path.to_owned(), content)),
                ("stdout", _) => case.stdout = content,
                ("stored", folder) => case.stored.extend([(folder.to_owned(), content)]),
                ("fails", _) => case.fails = true,
                _ => panic!("{name}: unknown section {title}"),
            }
        }
        case
    }
}

fn unescape(mut text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = text.split_once('\\') {
        bytes.extend(plain.bytes());
        let (byte, length) = match &escape[..1] {
            "n" => (b'\n', 1),
            "r" => (b'\r', 1),
            "t" => (b'\t', 1),
            "\\" => (b'\\', 1),
            "x" => (u8::from_str_radix(&escape[1..3], 16).unwrap(), 3),
            other => panic!("unknown escape \\{other}"),
        };
        bytes.push(byte);
        text = &escape[length..];
    }
    bytes.extend(text.bytes());
    bytes
}
