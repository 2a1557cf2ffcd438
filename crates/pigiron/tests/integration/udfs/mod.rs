//! Users' own code. The Java classes that these tests call are in `tests/java`.

mod aggregates;
mod failures;
mod java;
mod processes;
mod python;
mod setup;
mod state;
mod stream;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use libtest_mimic::Trial;

use crate::sandbox::{Run, Sandbox, files_under};

/// Make several tasks of a small input.
const SMALL_TASKS: &str = "SET pigiron.threads 3; SET pigiron.split.size 20000;";

pub fn trials() -> Vec<Trial> {
    let needing_more = [
        aggregates::trials(),
        failures::trials(),
        java::trials(),
        processes::trials(),
        python::trials(),
        setup::trials(),
        state::trials(),
    ];
    let needing_more = needing_more.into_iter().flatten();
    needing_more.map(|trial| trial.with_ignored_flag(true)).chain(stream::trials()).collect()
}

/// It holds `sample.jar`, and `words.txt` with a bad word among good ones.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.file("sample.jar", jar()).file("words.txt", "good\nbad\nfine\n");
    sandbox
}

pub fn jar() -> &'static [u8] {
    static JAR: LazyLock<Vec<u8>> = LazyLock::new(sample_jar);
    &JAR
}

fn sample_jar() -> Vec<u8> {
    let (root, build) = (Path::new(env!("CARGO_MANIFEST_DIR")), Sandbox::new());
    let (samples, absent) = (root.join("tests/java/sample"), root.join("tests/java/absent"));
    let mut javac = Command::new("javac");
    javac.args(["-J-XX:TieredStopAtLevel=1", "-implicit:none", "-encoding", "UTF-8", "-sourcepath"]);
    javac.arg(std::env::join_paths([root.join("../pigiron-udf/java/api"), absent]).unwrap());
    javac.args(["-cp", "/usr/share/java/joda-time.jar:/usr/share/java/commons-logging.jar"]);
    javac.arg("-d").arg(build.path("")).args(files_under(&samples).iter().map(|file| samples.join(file)));
    Run::of(&mut javac).success();
    Run::of(build.command("jar").args(["cf", "sample.jar", "sample"])).success();
    fs::read(build.path("sample.jar")).unwrap()
}

/// A script of four lines, whose third makes `call` of each word `w`. The results are stored in `out`.
fn on_words(definitions: &str, call: &str) -> String {
    format!(
        "{definitions}\na = LOAD 'words.txt' AS (w:chararray);\nb = FOREACH a GENERATE {call};\nSTORE b INTO 'out';"
    )
}

fn misbehaving(how: &str) -> String {
    on_words(&format!("REGISTER sample.jar; DEFINE f sample.Misbehave('{how}');"), "f(w)")
}

/// Runs `body` for the bad word, in a function `udfs.f` that is registered USING `language`.
fn misbehaving_in(language: &str, body: &str, sandbox: &Sandbox) -> String {
    let source = format!(
        "import os\n@outputSchema('w:chararray')\ndef f(w):\n    if w == 'bad':\n        {body}\n    return w\n"
    );
    sandbox.file("udfs.py", source);
    on_words(&format!("REGISTER 'udfs.py' USING {language} AS udfs;"), "udfs.f(w)")
}

fn numbers(count: usize) -> String {
    (1..=count).map(|number| format!("{number}\n")).collect()
}
