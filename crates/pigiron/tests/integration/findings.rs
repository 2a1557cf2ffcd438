//! The closing summary says which values became null, and why a file was evidently misread.

use crate::sandbox::Sandbox;

tests![
    conversions_are_counted_with_the_first_value_and_its_line,
    rows_that_a_sort_samples_are_counted_once,
    an_aggregate_counts_the_text_that_it_skips,
    misread_files_get_advice_and_clean_ones_none,
    unreadable_encodings_are_refused_by_name,
];

fn summary(sandbox: &Sandbox, script: &str) -> String {
    let run = sandbox.file("script.pig", script).run(&[
        "-Dpigiron.threads=3",
        "-Dpigiron.split.size=20k",
        "script.pig",
    ]);
    run.success();
    run.stderr
}

/// 90,000 rows, of which those on lines 41,234 and 80,001 hold no number.
fn spoilt_rows() -> Sandbox {
    let sandbox = Sandbox::new();
    let row = |line: usize| match line {
        41_234 => "k\tn/a\r\n".to_owned(),
        80_001 => "k\tlater\r\n".to_owned(),
        _ => format!("k\t{line}\r\n"),
    };
    sandbox.file("a.txt", (1..=90_000).map(row).collect::<String>());
    sandbox
}

#[track_caller]
pub fn assert_mentions(summary: &str, words: &[&str]) {
    assert!(
        summary.lines().any(|line| words.iter().all(|word| line.contains(word))),
        "no line with {words:?} in:\n{summary}"
    );
}

fn conversions_are_counted_with_the_first_value_and_its_line() {
    let summary = summary(&spoilt_rows(), "a = LOAD 'a.txt' AS (k, amount:int); STORE a INTO 'out';");
    assert_mentions(&summary, &["2 values", "amount", "n/a", "a.txt", "41234"]);
}

fn rows_that_a_sort_samples_are_counted_once() {
    let summary = summary(
        &spoilt_rows(),
        "a = LOAD 'a.txt' AS (k, amount:int); o = ORDER a BY amount; STORE o INTO 'out';",
    );
    assert_mentions(&summary, &["2 values", "amount"]);
}

fn an_aggregate_counts_the_text_that_it_skips() {
    let summary =
        summary(&spoilt_rows(), "a = LOAD 'a.txt'; s = FOREACH (GROUP a ALL) GENERATE SUM(a.$1); DUMP s;");
    assert_mentions(&summary, &["2 values", "$1", "n/a", "41234"]);
}

fn misread_files_get_advice_and_clean_ones_none() {
    let files: [(&[u8], &str); 7] = [
        (b"fig,1.5\nkiwi,2\n", "PigStorage(',')"),
        (b"name\tprice\nfig\t1.5\n", "header"),
        (b"Prices of fruit\nfig\t1.5\n", "title"),
        (b"\"fig\tripe\"\t1.5\n", "quoted"),
        (b"fig\t1,5\n", "decimal comma"),
        (b"p\xEAche\t1.5\n", "not UTF-8"),
        (b"fig\t1.5\n\n", "1 line left blank"),
    ];
    let script = "a = LOAD 'a.txt' AS (name:chararray, price:double); DUMP a;";
    for (content, advice) in files {
        assert_mentions(&summary(Sandbox::new().file("a.txt", content), script), &["a.txt", advice]);
    }
    let clean =
        summary(Sandbox::new().file("a.txt", "\u{FEFF}fig, ripe\t1.5\r\npêche\t\r\n5\" nail\t2"), script);
    assert!(!clean.contains("a.txt"), "{clean}");
}

fn unreadable_encodings_are_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.file("a.lzo", "x");
    sandbox.script("a = LOAD 'a.lzo'; DUMP a;").assert_fails(6, ".lzo files are not supported");
}
