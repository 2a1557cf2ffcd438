//! The text formats on files as people really have them, in splits, and with values that could pass for syntax.

use std::path::PathBuf;

use crate::findings::assert_mentions;
use crate::sandbox::{Run, Sandbox, files_under};

tests![
    every_loader_reads_a_file_however_it_was_saved,
    splits_never_start_inside_quotes,
    splits_never_start_inside_an_element,
    lines_that_are_lost_are_counted_with_the_first,
    misread_files_get_advice,
    a_quote_that_is_never_closed_fails_the_job,
    a_record_without_an_end_is_refused,
    json_members_go_by_name_where_the_keys_allow,
    json_without_a_schema_is_a_map_of_texts,
    nested_json_is_maps_and_bags,
    a_map_has_every_key_that_any_output_uses,
    rows_without_a_schema_are_stored,
    stored_values_come_back_as_they_were,
    values_that_a_storer_spoils_are_counted,
    no_key_leads_out_of_the_output,
    a_keys_rows_keep_their_order_whether_few_or_many,
    keys_outnumber_the_open_files,
];

const MAP_LOADER: &str = "com.twitter.elephantbird.pig.load.JsonLoader";
const MULTILINE: &str = "CSVExcelStorage(',', 'YES_MULTILINE', 'NOCHANGE', 'SKIP_INPUT_HEADER')";

fn in_splits(sandbox: &Sandbox, size: &str, script: &str) -> Run {
    let size = format!("-Dpigiron.split.size={size}");
    sandbox.file("script.pig", script).run(&["-Dpigiron.threads=3", &size, "script.pig"])
}

fn load(content: impl AsRef<[u8]>, using: &str) -> Run {
    Sandbox::new().file("in", content).script(&format!("a = LOAD 'in' USING {using}; DUMP a;"))
}

fn every_loader_reads_a_file_however_it_was_saved() {
    let log = "é - - [04/Mar/2021:05:06:07 +0000] \"GET / HTTP/1.1\" 200 5";
    let files = [
        ("PigStorage()", "é\t1\n😀\t2\n".to_owned(), "(é,1)\n(😀,2)\n"),
        ("TextLoader()", "é\n😀\n".into(), "(é)\n(😀)\n"),
        ("CSVLoader()", "\"é\",1\n😀,\"2\"\n".into(), "(é,1)\n(😀,2)\n"),
        (MULTILINE, "s,n\n\"é\n\",1\n😀,\"2\"\n".into(), "(é\n,1)\n(😀,2)\n"),
        ("JsonLoader('s:chararray')", "{\"s\":\"é\"}\n{\"s\":2}\n".into(), "(é)\n(2)\n"),
        (MAP_LOADER, "{\"s\":\"é\"}\n{\"s\":2}\n".into(), "([s#é])\n([s#2])\n"),
        ("FixedWidthLoader('1-2,3-')", "é 1\n😀2\n".into(), "(é,1)\n(😀,2)\n"),
        ("MyRegExLoader('^(.)(.*)')", "é1\n😀2\n".into(), "(é,1)\n(😀,2)\n"),
        ("XMLLoader('it')", "<it>é\n</it>\n<it/>\n".into(), "(<it>é</it>)\n(<it/>)\n"),
        (
            "CommonLogLoader()",
            format!("{log}\n"),
            "(é,-,-,04/Mar/2021:05:06:07 +0000,GET,/,HTTP/1.1,200,5)\n",
        ),
    ];
    for (using, text, rows) in files {
        let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        let sandbox = Sandbox::new();
        sandbox.file("in/bom-and-crlf", &windows).file("in/no-last-newline", text.trim_end());
        sandbox.file("in/utf-16le", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        sandbox.file("in/utf-16be", windows.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
        for size in ["5", "1m"] {
            let run = in_splits(&sandbox, size, &format!("a = LOAD 'in' USING {using}; DUMP a;"));
            assert_eq!((run.success(), &*run.stderr), (rows.repeat(4), ""), "{using} in splits of {size}");
        }
    }
}

/// Each value is several lines that could pass for records.
fn splits_never_start_inside_quotes() {
    let value = |id: usize| format!("{id},a,1\n").repeat(if id % 1000 == 7 { 20_000 } else { id % 9 });
    let record = |id| format!("{id},\"{}\",{}\n", value(id), if id == 2500 { "n/a" } else { "1" });
    let sandbox = Sandbox::new();
    sandbox.file("in", format!("id,s,n\n{}", (0..3000).map(record).collect::<String>()));
    let script = format!(
        "a = LOAD 'in' USING {MULTILINE} AS (id:int, s:chararray, n:int); b = FOREACH a GENERATE id, SIZE(s), n; DUMP b;"
    );
    let run = in_splits(&sandbox, "50k", &script);
    let row = |id| format!("({id},{},{})\n", value(id).len(), if id == 2500 { "" } else { "1" });
    assert_eq!(run.success(), (0..3000).map(row).collect::<String>());
    let line = 2 + (0..2500).map(|id| record(id).lines().count()).sum::<usize>();
    assert_mentions(&run.stderr, &["n/a", &format!("line {line}")]);
}

fn splits_never_start_inside_an_element() {
    let element = |id: usize| format!("<it id='{id}'>{}</it>", "\n<it>inner</it>".repeat(id % 50));
    let sandbox = Sandbox::new();
    sandbox.file("in", format!("<all>{}</all>", (0..2000).map(element).collect::<String>()));
    let run = in_splits(&sandbox, "50k", "a = LOAD 'in' USING XMLLoader('it'); DUMP a;");
    let row = |id| format!("({})\n", element(id).replace('\n', ""));
    assert_eq!(run.success(), (0..2000).map(row).collect::<String>());
}

fn lines_that_are_lost_are_counted_with_the_first() {
    let files = [
        ("MyRegExLoader('(\\\\d)')", "1\nnoise\n2\nmore\n", ["2 lines", "does not match", "'noise'"]),
        ("CSVLoader() AS (n, s)", "1,a\n\r\n\n", ["2 lines", "left blank", "''"]),
        ("CSVExcelStorage()", "1,a\n2,\"b\nc\"\n", ["2 lines", "YES_MULTILINE", "'2,\"b'"]),
        ("JsonLoader('n:int')", "{\"n\":1}\n{\"n\":\"2\"}\n", ["1 line", "`n` is not of type int", "\"2\""]),
        ("JsonLoader('n:int')", "{\"n\":1}\n{\"n\":\n", ["1 line", "broken JSON", "'{\"n\":'"]),
        ("JsonLoader('n:int')", "{\"n\":1}\n{}{}\n", ["1 line", "more after", "'{}{}'"]),
        ("JsonLoader('n:int')", "{\"n\":1}\n\n\n", ["2 lines", "without a JSON object", "''"]),
        (MAP_LOADER, "{}\n[1]\n\n", ["1 line", "no row", "'[1]'"]),
        ("XMLLoader('it')", "<it/>\n<it>open\n<it/>\n", ["1 line", "never closed", "'<it>open'"]),
    ];
    for (using, text, words) in files {
        let script = format!("a = LOAD 'in' USING {using}; DUMP a;");
        let run = in_splits(Sandbox::new().file("in", text), "3", &script);
        run.success();
        assert_mentions(&run.stderr, &[&words[..], &["in line 2"]].concat());
    }
}

fn misread_files_get_advice() {
    let csv = "CSVExcelStorage() AS (name:chararray, price:double)";
    let files: [(&str, &[u8], &str); 11] = [
        (csv, b"fig;2\nkiwi;3\n", "CSVExcelStorage(';')"),
        (csv, b"fig;1,5\nkiwi;3,5\n", "CSVExcelStorage(';')"),
        (csv, b"name,price\nfig,1.5\n", "SKIP_INPUT_HEADER"),
        (csv, b"fig,\"1,5\"\n", "decimal comma"),
        (csv, b"fig,1\n,\n", "line 2 has no values"),
        ("PigStorage(',')", b"\"fig, ripe\",1\n", "CSVExcelStorage(',', 'YES_MULTILINE')"),
        ("FixedWidthLoader('1-4,5-') AS (s, n:int)", b"namesize\nfig 1\n", "SKIP_HEADER"),
        ("JsonLoader('s:chararray')", b"{\"s\":\"p\xEAche\"}\n", "not UTF-8"),
        ("JsonLoader('s:chararray')", b"{\n  \"s\": 1\n}\n", "jq -c ."),
        (MAP_LOADER, b"[{}, {}]\n", "JSON array"),
        ("TextLoader()", b"n\0o\0 \0m\0a\0r\0k\0\n\0", "UTF-16 without"),
    ];
    for (using, content, advice) in files {
        assert_mentions(&load(content, using).stderr, &["/in: ", advice]);
    }
}

fn a_quote_that_is_never_closed_fails_the_job() {
    load("s,n\na,1\n5\" nail,2\nb,3\n", MULTILINE)
        .assert_fails(6, "/in: a quote is never closed in the record at '5");
}

fn a_record_without_an_end_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.file("in", "<it>\"\n");
    std::fs::File::options().write(true).open(sandbox.path("in")).unwrap().set_len(1 << 40).unwrap();
    for (using, cause) in [(MULTILINE, "quote that is not closed"), ("XMLLoader('it')", "element at '<it>")] {
        let run = in_splits(&sandbox, "512g", &format!("a = LOAD 'in' USING {using}; DUMP a;"));
        run.assert_fails(6, "limit of 256 MiB");
        run.assert_fails(6, cause);
    }
}

fn json_members_go_by_name_where_the_keys_allow() {
    let lines = [
        r#"{"t":{"y":2,"x":1},"b":2,"a":1}"#,
        r#"{"b":2}"#,
        r#"{"extra":[{}],"\u0061":1,"b":2,"t":{"y":2}}"#,
        r#"{"first":1,"b":2,"third":{"p":1,"q":2}}"#,
    ];
    let run = load(lines.join("\n"), "JsonLoader('a:int, b:int, t:(x:int, y:int)')");
    assert_eq!(run.success(), "(1,2,(1,2))\n(,2,)\n(1,2,(,2))\n(1,2,(1,2))\n");
}

const TWEET: &str =
    r#"{"id":1,"id":007,"at":1e3,"user":{"site":"a/b","name":"é\n"},"tags":[{"t":"x"},2],"no":null}"#;

fn json_without_a_schema_is_a_map_of_texts() {
    let run = Sandbox::new().file("in", TWEET).script(&format!(
        "a = LOAD 'in' USING {MAP_LOADER}('-includeString') AS (m:map[], line:chararray);
         b = FOREACH a GENERATE (int)m#'id' + 1, m#'at', m#'user', m#'tags', m#'no' IS NULL, SIZE(m), line; DUMP b;"
    ));
    let expected = format!(r#"(8,1000.0,{{"site":"a\/b","name":"é\n"}},[{{"t":"x"}},2],true,5,{TWEET})"#);
    assert_eq!(run.success().trim_end(), expected);
}

fn nested_json_is_maps_and_bags() {
    let run = Sandbox::new().file("in", TWEET).script(&format!(
        "REGISTER elephant-bird-pig-4.17.jar; a = LOAD 'in' USING {MAP_LOADER}('-nestedLoad');
         b = FOREACH a GENERATE $0#'user'#'site', FLATTEN($0#'tags'); DUMP b;"
    ));
    assert_eq!(run.success(), "(a/b,[t#x])\n(a/b,2)\n");
}

fn a_map_has_every_key_that_any_output_uses() {
    let sandbox = Sandbox::new();
    let load = format!(
        "a = LOAD 'in' USING {MAP_LOADER}('-nestedLoad') AS (m:map[]); b = FILTER a BY m#'at' == '1000.0';"
    );
    let by_key = "STORE (FOREACH b GENERATE m#'id') INTO 'id'; STORE (FOREACH a GENERATE m#'user'#'site') INTO 'site';";
    sandbox.file("in", TWEET).script(&format!("{load} {by_key}")).success();
    assert_eq!([sandbox.parts("id"), sandbox.parts("site")], [["7\n"], ["a/b\n"]]);
    let whole = sandbox.script(&format!("{load} DUMP (FOREACH b GENERATE SIZE(m), m#'id');"));
    assert_eq!(whole.success(), "(5,7)\n");
}

fn rows_without_a_schema_are_stored() {
    let sandbox = Sandbox::new();
    let long = "x".repeat(70);
    let script = "a = LOAD 'in'; b = FOREACH a GENERATE 1.5, $0..;
        STORE a INTO 'a' USING CSVExcelStorage(',', 'NO_MULTILINE', 'WINDOWS'); STORE b INTO 'b' USING CSVExcelStorage('.');
        c = FOREACH a GENERATE 1, $0.., 'k'; STORE c INTO 'c' USING MultiStorage('c', '0', 'none', '|', 'true');";
    sandbox.file("in", format!("a,b\t\n{long}\"\n")).script(script).success();
    assert_eq!(sandbox.parts("a"), [format!("\"a,b\",\n\"{long}\"\"\"\r\n")]);
    let keyed = std::fs::read_to_string(sandbox.path("c/1/1-0000")).unwrap();
    assert_eq!(keyed, format!("a,b||k\n{long}\"|k\n"));
    assert_eq!(sandbox.parts("b"), [format!("\"1.5\".a,b.\n\"1.5\".\"{long}\"\"\"\n")]);
}

fn stored_values_come_back_as_they_were() {
    let values =
        ["a,\\\"b", "\\\"},{\\\"s\\\":1", "one\\n2,two", "\\\"", "\\\\", "\\u0000\\t\\uD83D\\uDE00", ""];
    let json: String = values.iter().map(|value| format!("{{\"s\":\"{value}\",\"n\":1}}\n")).collect();
    let sandbox = Sandbox::new();
    let script = format!(
        "a = LOAD 'in' USING JsonLoader('s:chararray, n:int');
         STORE a INTO 'csv.gz' USING CSVExcelStorage(',', 'YES_MULTILINE', 'WINDOWS', 'WRITE_OUTPUT_HEADER');
         b = LOAD 'csv.gz' USING {MULTILINE} AS (s:chararray, n:int);
         STORE b INTO 'json' USING JsonStorage();"
    );
    sandbox.file("in", &json).script(&script).success();
    assert_eq!(sandbox.parts("json"), [json]);
}

fn values_that_a_storer_spoils_are_counted() {
    let sandbox = Sandbox::new();
    let run = sandbox.file("in", "{\"s\":\"one\\ntwo\",\"d\":-0.12345}").script(
        "a = LOAD 'in' USING JsonLoader('s:chararray, d:double');
         STORE a INTO 'csv' USING CSVExcelStorage(); STORE a INTO 'fixed' USING FixedWidthStorer('1-2,3-7');",
    );
    assert_mentions(&run.stderr, &["/csv: ", "1 value with a line break", "YES_MULTILINE"]);
    assert_mentions(&run.stderr, &["/fixed: ", "1 value left blank"]);
    assert_eq!(sandbox.parts("fixed"), ["  -0.12\n"]);
}

fn no_key_leads_out_of_the_output() {
    let sandbox = Sandbox::new();
    let run = sandbox.file("in", "../x\n..\n/etc\n\n_SUCCESS\na\0b\n").script(
        "a = LOAD 'in' USING TextLoader(); STORE a INTO 'deep/out' USING MultiStorage('out', '0');
         b = LOAD 'deep/out' USING TextLoader(); n = FOREACH (GROUP b ALL) GENERATE COUNT_STAR(b); DUMP n;",
    );
    assert_eq!(run.success(), "(6)\n");
    let keys = ["%2E.-x", "%2E.", "-etc", "empty", "%5FSUCCESS", "a%00b"];
    let files =
        keys.map(|key| format!("out/{key}/{key}-0000")).into_iter().chain(["out/_SUCCESS".to_owned()]);
    assert_eq!(files_under(&sandbox.path("deep")), files.map(PathBuf::from).collect());
}

fn a_keys_rows_keep_their_order_whether_few_or_many() {
    let key = |row: usize| if (20_000..50_000).contains(&row) || row.is_multiple_of(100) { "a" } else { "b" };
    let sandbox = Sandbox::new();
    sandbox.file("in", (0..70_000).map(|row| format!("{}\t{row}\n", key(row))).collect::<String>());
    let script = "a = LOAD 'in'; STORE a INTO 'out' USING MultiStorage('out', '0', 'gz'); exec;
        b = LOAD 'out/a.gz/a-0000.gz'; DUMP b;";
    let rows = (0..70_000).filter(|row| key(*row) == "a").map(|row| format!("(a,{row})\n"));
    assert_eq!(in_splits(&sandbox, "64k", script).success(), rows.collect::<String>());
}

fn keys_outnumber_the_open_files() {
    let sandbox = Sandbox::new();
    sandbox.file("in", (0..9000).map(|row| format!("{}\t{row}\n", row % 3000)).collect::<String>());
    sandbox.file("script.pig", "a = LOAD 'in'; STORE a INTO 'out' USING MultiStorage('out', '0');");
    let command =
        format!("ulimit -n 64 && exec '{}' -Dpigiron.split.size=20k script.pig", crate::sandbox::BINARY);
    let run = Run::of(sandbox.command("sh").args(["-c", &command]));
    run.success();
    assert_mentions(&run.stderr, &["9,000 rows", "3,000 files"]);
    assert_eq!(
        std::fs::read_to_string(sandbox.path("out/17/17-0000")).unwrap(),
        "17\t17\n17\t3017\n17\t6017\n"
    );
}
