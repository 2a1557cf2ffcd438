//! With a tiny budget every operator spills, and gives the rows that it gives in memory.

use crate::sandbox::Sandbox;

tests![
    every_operator_spills_to_the_same_rows,
    a_bag_larger_than_memory_is_refused_with_its_key,
    a_spill_folder_that_is_missing_is_named
];

/// Half of the rows have one key, and a tenth have none.
fn skewed_rows() -> String {
    let key = |row: usize| match row % 10 {
        0..5 => "heavy".to_owned(),
        5 => String::new(),
        _ => format!("a key of some length {}", row % 997),
    };
    (0..6000)
        .map(|row| format!("{}\t{}\t{}\t({row},[m#{}])\n", key(row), row * 7919 % 6007, row % 13, row % 3))
        .collect()
}

/// Each makes `r` from `a` and `b`, and says whether the order of its rows is promised.
const JOBS: [(&str, bool); 17] = [
    ("r = ORDER a BY k DESC, n;", true),
    ("r = ORDER a BY k;", true),
    ("r = LIMIT (ORDER a BY few, n DESC) 4000;", true),
    ("r = LIMIT a 5000;", true),
    ("r = RANK a;", true),
    ("r = RANK a BY k;", true),
    ("r = RANK a BY k, few DENSE;", true),
    ("r = DISTINCT (UNION a, b);", false),
    ("r = JOIN a BY n, b BY n USING 'replicated';", false),
    ("c = FILTER b BY n < 30; r = JOIN a BY k FULL, c BY k;", false),
    (
        "c = FILTER a BY few < 2; d = FILTER b BY few == 3; r = FOREACH (JOIN c BY k LEFT, d BY k) GENERATE c::n + d::n;",
        false,
    ),
    (
        "c = FILTER b BY n < 1000; d = FILTER a BY n < 400; r = FILTER (CROSS c, d) BY c::n == d::n + 1;",
        false,
    ),
    ("r = FOREACH (GROUP a BY n) GENERATE group, COUNT(a), MAX(a.k);", false),
    (
        "r = FOREACH (GROUP a BY k) { x = DISTINCT a.n; y = DISTINCT a.few; GENERATE group, COUNT(x), COUNT(y), SUM(a.n); }",
        false,
    ),
    ("r = FOREACH (GROUP a ALL) { o = ORDER a BY few, n; GENERATE FLATTEN(o), COUNT(a); }", true),
    ("r = COGROUP a BY k, b BY k;", false),
    ("t = FOREACH (GROUP a ALL) GENERATE MAX(a.n) AS top; r = FOREACH a GENERATE k, t.top - n, extra;", true),
];

fn every_operator_spills_to_the_same_rows() {
    for (job, is_ordered) in JOBS {
        let sandbox = Sandbox::new();
        let load = "LOAD 'a.txt' AS (k:chararray, n:long, few:int, extra:(row:int, m:map[int]))";
        sandbox
            .file("a.txt", skewed_rows())
            .file("script.pig", format!("a = {load}; b = {load}; {job} STORE r INTO '$OUT';"));
        sandbox.run(&["-p", "OUT=roomy", "script.pig"]).success();
        let tight = sandbox.run(&[
            "-Dpigiron.memory.limit=64k",
            "-Dpigiron.threads=2",
            "-Dpigiron.split.size=16k",
            "-p",
            "OUT=tight",
            "script.pig",
        ]);
        tight.success();
        assert!(tight.stderr.to_lowercase().contains("spilled"), "{job}\n{}", tight.stderr);
        assert!(!sandbox.sorted_rows("roomy").is_empty(), "{job}");
        assert!(sandbox.sorted_rows("tight") == sandbox.sorted_rows("roomy"), "{job}");
        assert!(!is_ordered || sandbox.parts("tight") == sandbox.parts("roomy"), "{job}");
    }
}

fn a_bag_larger_than_memory_is_refused_with_its_key() {
    let sandbox = Sandbox::new();
    sandbox.file("a.txt", format!("heavy\t{}\n", "x".repeat(1000)).repeat(20_000));
    sandbox.file("script.pig", "a = LOAD 'a.txt' AS (k, v); by_key = GROUP a BY k; STORE by_key INTO 'out';");
    let run = sandbox.run(&["-Dpigiron.memory.limit=8m", "script.pig"]);
    run.assert_fails(2, "'heavy'");
    run.assert_fails(2, "by_key");
}

fn a_spill_folder_that_is_missing_is_named() {
    let sandbox = Sandbox::new();
    sandbox
        .file("a.txt", skewed_rows())
        .file("script.pig", "a = LOAD 'a.txt'; o = ORDER a BY $1; STORE o INTO 'out';");
    sandbox
        .run(&["-Dpigiron.memory.limit=64k", "-Dpigiron.spill.dir=nowhere", "script.pig"])
        .assert_fails(2, "cannot spill to nowhere");
    assert!(!sandbox.path("out").exists());
}
