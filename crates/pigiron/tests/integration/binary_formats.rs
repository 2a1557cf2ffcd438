//! Avro, ORC and BinStorage at a size that has many blocks and splits, and with damage.

use std::fs;

use crate::sandbox::Sandbox;

tests![
    every_split_of_every_format_gives_its_rows_once,
    a_cut_file_fails_the_run_and_leaves_no_output,
    ignore_bad_files_keeps_the_good_blocks_and_says_so,
    bin_storage_is_not_misled_by_its_mark_within_a_value,
    bin_storage_counts_rows_wider_than_its_schema,
    a_length_over_the_limit_is_refused,
    values_that_a_format_cannot_hold_fail_the_store,
    schema_files_are_found_from_the_working_folder,
];

const FORMATS: [&str; 3] = ["AvroStorage()", "OrcStorage('-k -s 100000')", "BinStorage()"];
const LOAD: &str =
    "a = LOAD 'in.txt' AS (n:int, s:chararray, g:{(d:double, t:(l:long, b:boolean))}, m:map[int]);";

/// With `in.txt`, and its rows in `stored`.
fn stored_as(format: &str) -> (Sandbox, String) {
    let line = |n: usize| match n % 7 {
        3 => format!("{n}\t\t\t\n"),
        size => {
            format!("{n}\ttext number {}\t{{{}}}\t[k#{n}]\n", n % 900, vec!["(0.5,(9,true))"; size].join(","))
        }
    };
    let (sandbox, text) = (Sandbox::new(), (1..20_000).map(line).collect::<String>());
    sandbox.file("in.txt", &text).script(&format!("{LOAD} STORE a INTO 'stored' USING {format};")).success();
    (sandbox, text)
}

fn cut_stored_file(sandbox: &Sandbox) -> String {
    let part =
        sandbox.files().into_iter().find(|file| file.to_string_lossy().starts_with("stored/part-")).unwrap();
    let whole = fs::read(sandbox.path(&part)).unwrap();
    sandbox.file(&part, &whole[..whole.len() - 7]);
    part.to_string_lossy().into_owned()
}

fn every_split_of_every_format_gives_its_rows_once() {
    for format in FORMATS {
        let (sandbox, text) = stored_as(format);
        let script =
            format!("SET pigiron.split.size 30011; b = LOAD 'stored' USING {format}; STORE b INTO 'out';");
        sandbox.script(&script).success();
        assert!(sandbox.parts("out").concat() == text, "{format}");
    }
}

fn a_cut_file_fails_the_run_and_leaves_no_output() {
    for format in FORMATS {
        let (sandbox, _) = stored_as(format);
        let part = cut_stored_file(&sandbox);
        let run = sandbox.script(&format!("b = LOAD 'stored' USING {format}; STORE b INTO 'out';"));
        assert!(
            run.code != Some(0) && run.stderr.contains(&part) && run.stderr.contains("cut short"),
            "{}",
            run.stderr
        );
        assert!(!sandbox.path("out").exists());
    }
}

fn ignore_bad_files_keeps_the_good_blocks_and_says_so() {
    let (sandbox, text) = stored_as("AvroStorage()");
    let part = cut_stored_file(&sandbox);
    let run = sandbox.file("stored/zz", "not Avro").script(
        "b = LOAD 'stored' USING org.apache.pig.piggybank.storage.avro.AvroStorage('ignore_bad_files'); STORE b INTO 'out';",
    );
    run.success();
    let kept = sandbox.parts("out").concat();
    assert!(text.starts_with(&kept) && kept.len() > text.len() * 3 / 4 && kept != text);
    for file in [part.as_str(), "stored/zz"] {
        assert!(run.stderr.contains(&format!("{file}: some of it was skipped")), "{}", run.stderr);
    }
}

fn bin_storage_is_not_misled_by_its_mark_within_a_value() {
    let sandbox = Sandbox::new();
    // As bytes, the long is the mark and the start of a row without fields.
    let text = format!("{}\t1\n", 0x0102_036e_0000_0000i64).repeat(5000);
    let script = "a = LOAD 'in.txt' AS (l:long, n:int); STORE a INTO 'stored' USING BinStorage(); exec;
        SET pigiron.split.size 1001; b = LOAD 'stored' USING BinStorage(); STORE b INTO 'out';";
    sandbox.file("in.txt", &text).script(script).success();
    assert!(sandbox.parts("out").concat() == text);
}

fn bin_storage_counts_rows_wider_than_its_schema() {
    let sandbox = Sandbox::new();
    let script = "a = LOAD 'in.txt'; STORE a INTO 'stored' USING BinStorage(); exec;
        b = LOAD 'stored' USING BinStorage(); STORE b INTO 'out';";
    let run = sandbox.file("in.txt", "x\n".repeat(9000) + "x\ty\n").script(script);
    run.success();
    assert!(run.stderr.contains("had more than the 1 fields"), "{}", run.stderr);
}

fn a_length_over_the_limit_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.file("in", b"\x01\x02\x03\x6e\0\0\0\x01\x32\x7f\xff\xff\xff").file("in.lz4", b"\x7f\xff\xff\xff");
    for load in ["'in' USING BinStorage()", "'in.lz4'"] {
        let run = sandbox.script(&format!("a = LOAD {load}; DUMP a;"));
        assert!(run.code != Some(0) && run.stderr.contains("over the limit of 256 MiB"), "{}", run.stderr);
    }
}

fn values_that_a_format_cannot_hold_fail_the_store() {
    let sandbox = Sandbox::new();
    sandbox.file("in.txt", "123456789012345678901\t9000000000\n");
    let store = |field: &str, format: &str| {
        let load = "a = LOAD 'in.txt' AS (exact:bigdecimal, large:long);";
        sandbox.script(&format!("{load} b = FOREACH a GENERATE {field}; STORE b INTO 'out' USING {format};"))
    };
    store("exact", "OrcStorage()").assert_fails(2, "exact has a value with more than 20 digits");
    let schema = r#"{"type": "record", "name": "R", "fields": [{"name": "small", "type": ["null", "int"]}]}"#;
    store("large", &format!("AvroStorage('{schema}')")).assert_fails(2, "the field small is 9000000000");
    assert!(!sandbox.path("out").exists());
}

fn schema_files_are_found_from_the_working_folder() {
    let sandbox = Sandbox::new();
    sandbox.file("work/in.txt", "1\n").file(
        "work/row.avsc",
        r#"// One number.
        {"type": "record", "name": "R", "fields": [{"name": "wide", "type": "double"}]}"#,
    );
    let script = "cd work; a = LOAD 'in.txt' AS (n:int); STORE a INTO 'out' USING AvroStorage('', '-f row.avsc'); exec;
        b = LOAD 'out' USING AvroStorage('', '--schemafile row.avsc'); DESCRIBE b; DUMP b;";
    assert_eq!(sandbox.script(script).success(), "b: {wide: double}\n(1.0)\n");
}
