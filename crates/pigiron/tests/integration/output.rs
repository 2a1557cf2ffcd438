//! Output appears whole or not at all, in the files and the order that scripts rely on.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use crate::sandbox::{BINARY, Run, Sandbox};

tests![
    the_example_runs_twice,
    a_damaged_input_leaves_nothing,
    a_write_that_fails_leaves_nothing,
    an_interrupt_leaves_nothing,
    a_killed_run_looks_unfinished_and_the_next_one_tidies_up,
    a_failed_overwrite_keeps_the_old_rows,
    an_output_inside_another_survives_overwriting,
    a_batch_may_have_more_outputs_than_open_files,
    rows_keep_their_order_across_threads,
    parallel_decides_the_files_and_a_key_stays_in_one,
    a_sorted_output_is_sorted_across_its_files,
];

const SMALL_SPLITS: [&str; 2] = ["-Dpigiron.threads=4", "-Dpigiron.split.size=4k"];

fn numbered_rows(count: usize) -> String {
    (0..count).map(|row| format!("{row}\tkey{}\n", row * 7 % 101)).collect()
}

fn names(sandbox: &Sandbox) -> Vec<PathBuf> {
    let mut names: Vec<PathBuf> =
        fs::read_dir(sandbox.path("")).unwrap().map(|entry| entry.unwrap().file_name().into()).collect();
    names.sort();
    names
}

fn the_example_runs_twice() {
    let sandbox = Sandbox::new();
    sandbox.file("examples/sessions.pig", include_str!("../../../../examples/sessions.pig"));
    sandbox.file("examples/clicks.tsv", include_str!("../../../../examples/clicks.tsv"));
    let first = sandbox.run(&["examples/sessions.pig"]).success();
    assert_eq!(first.lines().count(), 5);
    assert_eq!(sandbox.run(&["examples/sessions.pig"]).success(), first);
    assert!(sandbox.path("output/sessions/part-r-00000.snappy.parquet").exists());
}

fn a_damaged_input_leaves_nothing() {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(numbered_rows(100_000).as_bytes()).unwrap();
    let whole = encoder.finish().unwrap();
    let sandbox = Sandbox::new();
    sandbox.file("cut.gz", &whole[..whole.len() - 100]);
    sandbox.script("a = LOAD 'cut.gz'; STORE a INTO 'new/folder/out';").assert_fails(2, "cut.gz");
    assert_eq!(names(&sandbox), ["cut.gz", "script.pig"].map(PathBuf::from));
}

/// A limit on the size of files stands in for a full disk.
fn a_write_that_fails_leaves_nothing() {
    for storer in ["PigStorage", "ParquetStorer"] {
        let sandbox = Sandbox::new();
        sandbox.file("a.txt", numbered_rows(100_000));
        sandbox.file(
            "script.pig",
            format!("a = LOAD 'a.txt' AS (n:long, k); STORE a INTO 'out' USING {storer}();"),
        );
        let run =
            Run::of(sandbox.command("sh").args(["-c", "ulimit -f 64 && exec \"$0\" script.pig", BINARY]));
        run.assert_fails(2, "cannot write");
        assert_eq!(names(&sandbox), ["a.txt", "script.pig"].map(PathBuf::from));
    }
}

/// A run that has written rows and waits for more from a pipe.
fn start_copying(sandbox: &Sandbox) -> (Child, File) {
    sandbox.file("script.pig", "a = LOAD '$IN'; STORE a INTO 'out';");
    assert!(Command::new("mkfifo").arg(sandbox.path("pipe")).status().unwrap().success());
    let child =
        sandbox.command(BINARY).args(["-p", "IN=pipe", "script.pig"]).stderr(Stdio::null()).spawn().unwrap();
    let mut pipe = File::options().write(true).open(sandbox.path("pipe")).unwrap();
    pipe.write_all(numbered_rows(200_000).as_bytes()).unwrap();
    assert!(sandbox.files().iter().any(|file| file.ends_with("part-m-00000")));
    (child, pipe)
}

fn an_interrupt_leaves_nothing() {
    for signal in ["INT", "TERM"] {
        let sandbox = Sandbox::new();
        let (mut child, pipe) = start_copying(&sandbox);
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -s {signal} {}", child.id())])
                .status()
                .unwrap()
                .success()
        );
        drop(pipe);
        assert!(!child.wait().unwrap().success());
        assert_eq!(names(&sandbox), ["pipe", "script.pig"].map(PathBuf::from));
    }
}

fn a_killed_run_looks_unfinished_and_the_next_one_tidies_up() {
    let sandbox = Sandbox::new();
    let (mut child, _pipe) = start_copying(&sandbox);
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(!sandbox.path("out").exists());
    assert!(!sandbox.files().iter().any(|file| file.ends_with("_SUCCESS")));
    sandbox.file("a.txt", "1\n").run(&["-p", "IN=a.txt", "script.pig"]).success();
    assert_eq!(names(&sandbox), ["a.txt", "out", "pipe", "script.pig"].map(PathBuf::from));
    assert_eq!(sandbox.parts("out"), ["1\n"]);
}

fn a_failed_overwrite_keeps_the_old_rows() {
    let sandbox = Sandbox::new();
    sandbox.file("out/part-m-00000", "old\n");
    let script = "a = LOAD 'absent'; STORE a INTO 'out' USING PigStorage(',', '-overwrite true');";
    sandbox.script(script).assert_fails(2, "absent");
    assert_eq!(sandbox.parts("out"), ["old\n"]);
}

fn run_in_small_splits(sandbox: &Sandbox, script: &str) -> String {
    sandbox.file("script.pig", script).run(&[&SMALL_SPLITS[..], &["script.pig"]].concat()).success()
}

fn rows_keep_their_order_across_threads() {
    let (sandbox, rows) = (Sandbox::new(), numbered_rows(30_000));
    sandbox
        .file("a.txt", &rows)
        .file("keys.txt", (0..101).map(|key| format!("key{key}\n")).collect::<String>());
    let printed = run_in_small_splits(
        &sandbox,
        "a = LOAD 'a.txt' AS (n:int, k:chararray);
         keys = LOAD 'keys.txt' AS (k:chararray);
         j = FOREACH (JOIN a BY k, keys BY k USING 'replicated') GENERATE n, keys::k;
         r = FILTER (RANK a) BY $0 != n + 1;
         STORE a INTO 'copy'; STORE j INTO 'joined'; STORE r INTO 'misranked'; STORE a INTO 'parquet' USING ParquetStorer();
         exec;
         back = LOAD 'parquet' USING ParquetLoader();
         STORE back INTO 'back';
         first = LIMIT (FILTER a BY n % 1000 == 0) 3;
         DUMP first;",
    );
    for folder in ["copy", "joined", "back"] {
        assert!(sandbox.parts(folder) == [rows.as_str()], "{folder}");
    }
    assert_eq!(sandbox.parts("misranked"), [""]);
    assert_eq!(printed, "(0,key0)\n(1000,key31)\n(2000,key62)\n");
}

fn parallel_decides_the_files_and_a_key_stays_in_one() {
    let sandbox = Sandbox::new();
    sandbox.file("a.txt", numbered_rows(5000));
    run_in_small_splits(
        &sandbox,
        "a = LOAD 'a.txt' AS (n:int, k:chararray);
         keys = DISTINCT (FOREACH a GENERATE k);
         j = FOREACH (JOIN a BY k, keys BY k PARALLEL 3) GENERATE a::k;
         g = FOREACH (GROUP a BY k PARALLEL 3) GENERATE FLATTEN(a.k);
         STORE j INTO 'joined'; STORE g INTO 'grouped'; STORE keys INTO 'keys';",
    );
    for folder in ["joined", "grouped"] {
        let parts = sandbox.parts(folder);
        let keys: Vec<usize> =
            parts.iter().map(|part| part.lines().collect::<std::collections::HashSet<_>>().len()).collect();
        assert!(
            keys.len() == 3 && !keys.contains(&0) && keys.iter().sum::<usize>() == 101,
            "{folder}: {keys:?}"
        );
        assert!(sandbox.path(folder).join("part-r-00002").exists());
    }
    assert_eq!(sandbox.parts("keys").len(), 1);
}

fn a_sorted_output_is_sorted_across_its_files() {
    let sandbox = Sandbox::new();
    sandbox.file("a.txt", numbered_rows(20_000));
    run_in_small_splits(
        &sandbox,
        "a = LOAD 'a.txt' AS (n:int, k); o = ORDER a BY k DESC, n PARALLEL 4; STORE o INTO 'out';",
    );
    let parts = sandbox.parts("out");
    let row = |line: &str| {
        line.split_once('\t').map(|(n, k)| (std::cmp::Reverse(k.to_owned()), n.parse::<u32>().unwrap()))
    };
    let rows: Vec<_> = parts.concat().lines().map(row).collect();
    assert!(parts.len() == 4 && parts.iter().all(|part| !part.is_empty()));
    assert!(rows.len() == 20_000 && rows.is_sorted());
}

fn an_output_inside_another_survives_overwriting() {
    let (sandbox, using) = (Sandbox::new(), "USING PigStorage(',', '-overwrite true')");
    for rows in ["old\n", "new\n"] {
        let script =
            format!("a = LOAD 'a.txt'; STORE a INTO 'out/inner' {using}; STORE a INTO 'out' {using};");
        sandbox.file("a.txt", rows).script(&script).success();
        assert_eq!([sandbox.parts("out"), sandbox.parts("out/inner")], [[rows], [rows]]);
    }
}

fn a_batch_may_have_more_outputs_than_open_files() {
    let sandbox = Sandbox::new();
    let stores: String = (0..100).map(|number| format!("STORE a INTO 'out/{number}';")).collect();
    sandbox.file("a.txt", "1\n").file("script.pig", format!("a = LOAD 'a.txt'; {stores}"));
    Run::of(sandbox.command("sh").args(["-c", "ulimit -n 40 && exec \"$0\" script.pig", BINARY])).success();
    assert_eq!(sandbox.parts("out/99"), ["1\n"]);
}
