//! Algebraic functions and Accumulators give what the built-in SUM does, however their groups are cut up.

use super::{SMALL_TASKS, sandbox};

tests![every_way_to_run_agrees_with_sum, one_group_may_be_larger_than_memory];

const TOTAL: &str =
    "REGISTER sample.jar; DEFINE fold sample.Total(); DEFINE accumulate sample.RunningTotal();";

/// Half of the rows have one key, and a tenth have none.
fn skewed_rows(count: usize) -> String {
    let key = |row: usize| match row % 10 {
        0..5 => "heavy".to_owned(),
        5 => String::new(),
        _ => format!("key {}", row % 1499),
    };
    (0..count).map(|row| format!("{}\t{}\n", key(row), row * 7919 % 1009)).collect()
}

/// `F[bag]` stands for the function under test.
const JOBS: [&str; 8] = [
    "FOREACH (GROUP a BY k) GENERATE group, F[a.n], COUNT(a), MAX(a.n)",
    "FOREACH (GROUP a ALL) GENERATE F[a.n]",
    "FOREACH (COGROUP a BY k, b BY k) GENERATE group, F[a.n], F[b.n], COUNT(b)",
    "FOREACH (GROUP a BY k) { x = FILTER a BY n < 90; GENERATE group, F[x.n], F[a.n]; }",
    "FOREACH (GROUP a BY k) { x = DISTINCT a.n; GENERATE group, F[x], COUNT(x); }",
    "FOREACH (GROUP a BY k) { o = ORDER a BY n DESC; x = LIMIT o 3; GENERATE group, F[x.n]; }",
    "FOREACH (GROUP a BY k) GENERATE group, (COUNT(a) > 5 ? F[a.n] : -1L)",
    "FOREACH (GROUP b BY (k, n % 2)) GENERATE FLATTEN(b), F[b.n]",
];

fn every_way_to_run_agrees_with_sum() {
    let sandbox = sandbox();
    sandbox.file("a.txt", skewed_rows(12_000));
    let call = regex::Regex::new(r"F\[(.*?)\]").unwrap();
    let run = |output: &str, function: &str, option: &str| {
        let stores = JOBS.iter().enumerate().map(|(number, job)| {
            format!("r = {}; STORE r INTO '{output}/{number}';\n", call.replace_all(job, function))
        });
        let script = format!(
            "{SMALL_TASKS} {TOTAL} a = LOAD 'a.txt' AS (k:chararray, n:long); b = FILTER a BY n > 900; {}",
            stores.collect::<String>().replace("};", "}")
        );
        sandbox.file("script.pig", script).run(&[option, "script.pig"]).success();
        (0..JOBS.len()).map(|number| sandbox.sorted_rows(&format!("{output}/{number}"))).collect::<Vec<_>>()
    };
    let expected = run("sum", "(IsEmpty($1) ? 1L : SUM($1) + 1)", "-Dpigiron.rewrites=false");
    for (function, call) in
        [("fold", "fold($1)"), ("accumulate", "accumulate($1)"), ("scaled", "sample.ScaledTotal($1, 1)")]
    {
        for option in ["-Dpigiron.rewrites=true", "-Dpigiron.rewrites=false", "-Dpigiron.memory.limit=1m"] {
            let actual = run(&format!("{function}{option}"), call, option);
            for (job, (actual, expected)) in JOBS.iter().zip(actual.iter().zip(&expected)) {
                assert!(!expected.is_empty() && actual == expected, "{function} with {option}: {job}");
            }
        }
    }
}

fn one_group_may_be_larger_than_memory() {
    const ROWS: usize = 300_000;
    let script = format!(
        "{TOTAL} g = GROUP (LOAD 'a.txt' AS (n:long)) ALL; DUMP (FOREACH g GENERATE fold($1), accumulate($1),
        sample.ScaledTotal($1, 2));"
    );
    let sandbox = sandbox();
    sandbox.file("a.txt", super::numbers(ROWS)).file("script.pig", script);
    let limits = ["-Dpigiron.memory.limit=256k", "-Dpigiron.java.options=-Xmn4m -Xmx16m"];
    let total = ROWS * (ROWS + 1) / 2 + 1;
    assert_eq!(
        sandbox.run(&[&limits[..], &["script.pig"]].concat()).success(),
        format!("({total},{total},{})\n", 2 * total - 1)
    );
}
