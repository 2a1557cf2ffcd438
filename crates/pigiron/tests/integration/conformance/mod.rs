//! Runs each case under `tests/conformance/cases` as one test, against Apache Pig's recorded answer.
//!
//! A case in `known-failures.txt` must fail, so that the list only shrinks.

mod case;
mod compare;

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use libtest_mimic::Trial;

use crate::sandbox::{Run, Sandbox, files_under};
use case::Case;

/// Stands for the rows of a format that is not text.
const BINARY_ROWS: &[u8] = b"(binary)\n";

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/conformance")
}

pub fn trials() -> Vec<Trial> {
    let list = fs::read_to_string(root().join("known-failures.txt")).unwrap();
    let mut listed: HashSet<_> =
        list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let mut trials = Vec::new();
    for path in files_under(&root().join("cases")) {
        let topic = path.with_extension("");
        for case in Case::all_in(&fs::read_to_string(root().join("cases").join(path)).unwrap()) {
            let id = format!("{}/{}", topic.display(), case.name);
            let is_listed = listed.remove(&*id);
            let needs_more =
                case.header("needs").split([' ', ',']).any(|program| !matches!(program, "" | "sh"));
            let trial =
                Trial::test(format!("conformance::{id}"), move || match (problem(&case), is_listed) {
                    (Some(problem), false) => Err(problem.into()),
                    (None, true) => Err("it passes now: remove it from known-failures.txt".into()),
                    _ => Ok(()),
                });
            trials.push(trial.with_ignored_flag(needs_more));
        }
    }
    let strays: Vec<_> = listed.into_iter().map(String::from).collect();
    trials.push(Trial::test("conformance::every-known-failure-is-a-case", move || match strays.is_empty() {
        true => Ok(()),
        false => Err(format!("there are no such cases: {strays:?}").into()),
    }));
    trials
}

/// How the run differs from Pig's, if it does.
fn problem(case: &Case) -> Option<String> {
    let sandbox = Sandbox::new();
    let arguments =
        Some(case.header("args")).filter(|args| !args.is_empty()).unwrap_or("-x local script.pig");
    let mut texts = case.files.iter().map(|(_, content)| &content[..]).chain([arguments.as_bytes()]);
    if texts.any(|text| text.windows(5).any(|window| window == b"data/")) {
        for path in files_under(&root().join("data")) {
            sandbox.file(Path::new("data").join(&path), fs::read(root().join("data").join(path)).unwrap());
        }
    }
    for (name, content) in &case.files {
        sandbox.file(name, content);
    }
    let before = sandbox.files();
    let run = Run::of(sandbox.command(crate::sandbox::BINARY).args(shlex::split(arguments).unwrap()));

    let mut stored = BTreeMap::<String, Vec<u8>>::new();
    for path in sandbox.files().difference(&before) {
        let folder = path.parent().unwrap().to_str().unwrap();
        if folder.is_empty() || path.iter().any(|part| part.to_str().unwrap().starts_with(['.', '_'])) {
            continue;
        }
        let (all, rows) = (stored.entry(folder.to_owned()).or_default(), decompressed(&sandbox.path(path)));
        let magic_numbers: [&[u8]; 5] = [b"PAR1", b"ORC", b"Obj\x01", b"SEQ", b"\x01\x02\x03"];
        match magic_numbers.iter().any(|magic| rows.starts_with(magic)) {
            true => *all = BINARY_ROWS.to_vec(),
            false => all.extend(rows),
        }
    }
    compare::difference(case, &run, &stored)
}

fn decompressed(path: &Path) -> Vec<u8> {
    let file = fs::File::open(path).unwrap();
    let mut reader: Box<dyn Read> = match path.extension().and_then(|extension| extension.to_str()) {
        Some("gz") => Box::new(flate2::read::MultiGzDecoder::new(file)),
        Some("bz2" | "bz") => Box::new(bzip2::read::MultiBzDecoder::new(file)),
        _ => Box::new(file),
    };
    let mut content = Vec::new();
    reader.read_to_end(&mut content).unwrap();
    content
}
