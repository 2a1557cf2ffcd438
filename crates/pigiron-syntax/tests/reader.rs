//! The reader as a session uses it: whole scripts in, statements and rendered errors out.

use pigiron_syntax::ast::{Command, FileCommand, Operator, Statement, StatementKind};
use pigiron_syntax::limits::{MAX_NESTING, STACK_BYTES};
use pigiron_syntax::{File, Host, Reader, Severity, parse_schema};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// Its shell answers with the command in capitals, and its one file defines a macro.
struct FakeHost;

impl Host for FakeHost {
    fn permit(&mut self, _: &str) -> Result<(), String> {
        Ok(())
    }

    fn shell(&mut self, command: &str) -> Result<String, String> {
        Ok(format!(" {} \n", command.to_uppercase()))
    }

    fn import(&mut self, path: &str) -> Result<File, String> {
        Ok(File::new(path, "DEFINE few(r) RETURNS o {\n  s = ORDER $r BY $0;\n  $o = LIMIT s 3;\n}"))
    }
}

/// The statements, or the error as the user sees it.
fn read(script: impl Into<Vec<u8>>) -> Result<Vec<Statement>, String> {
    let mut reader = Reader::default();
    let statements = reader.open(&File::new("t.pig", script), &mut FakeHost).and_then(|mut script| {
        std::iter::from_fn(|| reader.next(&mut script, &mut FakeHost).transpose()).collect()
    });
    statements.map_err(|error| error.render(Severity::Error, &reader.sources, false))
}

fn substituted(parameters: &str, script: &str) -> Option<String> {
    let mut reader = Reader::default();
    reader.assign(&File::new("p", parameters), &mut FakeHost).ok()?;
    let script = reader.open(&File::new("t.pig", script), &mut FakeHost).ok()?;
    Some(reader.sources.text(script.substituted).trim().to_owned())
}

#[test]
fn parameters_are_text_outside_comments() {
    let filled =
        |script| substituted("\u{feff}a = 1\r\n# note\r\nb='x $a' # note\r\nc=`echo $a`", script).unwrap();
    assert_eq!(filled("'$b' ${a}_ $$a \\$a $c -- $none"), "'x 1' 1_ $1 $a ECHO 1 -- $none");
    assert_eq!(filled("%default a 2\n%declare b 3;\n$a $b"), "1 3;");
    assert_eq!(filled("rm x/*/$a/*/y"), "rm x/*/1/*/y");
}

#[test]
fn private_aliases_of_macros_are_renamed() {
    let script = "IMPORT 'm'; DEFINE two(r) RETURNS o { h = few($r); $o = few(h); } b = two(a);";
    let aliases: Vec<_> = (read(script).unwrap().into_iter())
        .filter_map(|statement| match statement.kind {
            StatementKind::Assign(alias, _) => alias.map(|alias| alias.text.to_string()),
            _ => None,
        })
        .collect();
    assert_eq!(aliases, ["macro_two_macro_few_s_0_0", "macro_two_h_0", "macro_two_macro_few_s_1_0", "b"]);
}

#[test]
fn commands_take_words_and_may_be_aliases() {
    let statements = read("fs -rm logs/*.gz 'a b' -- old\nrun = LOAD 'x/*/y';").unwrap();
    let words = ["-rm", "logs/*.gz", "a b"].map(String::from).to_vec();
    assert_eq!(statements[0].kind, StatementKind::Command(Command::File(FileCommand::Fs, words)));
    assert!(
        matches!(&statements[1].kind, StatementKind::Assign(_, r) if matches!(*r.operator, Operator::Load(_)))
    );
}

#[test]
fn an_error_shows_the_line_before_substitution() {
    let expected = "\
error: `strng` is not a type
 --> t.pig:2:20
  |
2 | a = LOAD 'x' AS (n:$type);
  |                    ^^^^^
  |
  = note: with its parameters filled in: a = LOAD 'x' AS (n:strng);";
    assert_eq!(read("%declare type strng\na = LOAD 'x' AS (n:$type);").unwrap_err(), expected);
}

#[test]
fn an_error_in_a_macro_shows_the_call() {
    let error = read("IMPORT 'lib.pig';\nb = few('1 +');").unwrap_err();
    assert!(error.contains("lib.pig:2:13") && error.contains("2 | b = few('1 +');"), "{error}");
}

#[test]
fn badly_saved_files_work_or_say_why() {
    assert_eq!(read(&b"\xef\xbb\xbf-- caf\xe9\r\na = LOAD 'x';\r\n"[..]).unwrap().len(), 1);
    assert!(read(&b"a = LOAD 'caf\xe9';"[..]).unwrap_err().contains("not UTF-8"));
    assert!(read(&b"\xff\xfea\0 \0"[..]).unwrap_err().contains("not UTF-8"));
    assert!(read("a = LOAD ‘x’;").unwrap_err().contains("curly quote"));
}

#[test]
fn limits_give_errors() {
    let check = || {
        let nested =
            |open: &str, close: &str, n| format!("b = FILTER a BY {}x{};", open.repeat(n), close.repeat(n));
        assert!(read(nested("(", ")", MAX_NESTING - 1)).is_ok());
        assert!(read(nested("x + x OR ", "", 100_000)).is_ok());
        for (open, close) in
            [("(", ")"), ("f(", ")"), ("NOT ", ""), ("- ", ""), ("", ".x"), ("x IN ((", "))")]
        {
            assert!(read(nested(open, close, 100_000)).unwrap_err().contains("limit"), "{open}");
        }
        let doubling = "%declare a '$a$a'\n".repeat(40);
        assert!(read(format!("%declare a x\n{doubling}")).unwrap_err().contains("limit"));
        let fan: String =
            (1..40).map(|n| format!("DEFINE m{n}() RETURNS void {{ m{0}(); m{0}(); }}", n - 1)).collect();
        assert!(read(format!("DEFINE m0() RETURNS void {{}} {fan} m39();")).unwrap_err().contains("limit"));
    };
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(check).unwrap().join().unwrap();
}

const EVERY_FORM: &str = r"%default n '2'
REGISTER 'f.py' USING jython AS f; SET a.b 'c d'
DEFINE c `cat` SHIP('a') CACHE('b') INPUT(stdin USING X('y')) OUTPUT('o') STDERR('l' LIMIT 2);
DEFINE m(r, k) RETURNS o { p = FILTER $r BY $k > ${n}L; $o = JOIN p BY $k LEFT OUTER, $r BY $k; };
a = LOAD 'é' USING PigStorage('\t') AS (x:int, t:(y, map[]), b:bag{t:(z:[long])});
b = m(a, 'x'); /* note */
c = FOREACH (GROUP a BY (x, t.$0) INNER, b ALL USING merge PARTITION BY a.B PARALLEL 2) {
    d = ORDER a BY x DESC, $1..; e = LIMIT d 1; f = CROSS a.(x, t), b;
    GENERATE FLATTEN(e) AS (p, q), ([int])t#'k', (x IN (1, -2) ? {(1, 'a')} : null), ['k'#.5f], [x, 1BD], *,
        CASE x WHEN 1 THEN a.b.F(x % 2) ELSE invoke&a.b(x) END;
}
SPLIT c INTO d IF NOT p IS NULL AND q MATCHES '\\d', e OTHERWISE ALL; ASSERT d BY p gte 1, 'm';
=> RANK (UNION ONSCHEMA d, (CUBE e BY CUBE(p), ROLLUP(..q))) BY * DENSE;
g = STREAM @ THROUGH c AS (x); h = NATIVE 'j' STORE g INTO 'i' LOAD 'o' `x`;
explain -param a=b -script s.pig h
\d g; exec -param_file p s.pig; sh echo 'a;b' -- note
";

#[test]
fn every_form_parses() {
    assert_eq!(read(EVERY_FORM).unwrap().len(), 16);
}

fn pieces() -> Vec<&'static str> {
    EVERY_FORM.split_inclusive(|c: char| !c.is_alphanumeric()).collect()
}

proptest! {
    #![proptest_config(Config { cases: 2_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn token_soup_gives_statements_or_a_rendered_error(soup in prop::collection::vec(prop::sample::select(pieces()), 0..30)) {
        let text = soup.concat();
        prop_assert!(read(text.as_str()).err().is_none_or(|error| error.starts_with("error: ")));
        prop_assert!(parse_schema(&text).err().is_none_or(|error| error.starts_with("cannot read")));
        let _ = substituted(&text, "");
    }

    #[test]
    fn a_mutated_script_gives_statements_or_a_rendered_error(
        edits in prop::collection::vec((0..EVERY_FORM.len(), 0..6usize, prop::sample::select(pieces())), 1..4),
    ) {
        let mut script = EVERY_FORM.as_bytes().to_vec();
        for (at, removed, inserted) in edits {
            script.splice(at.min(script.len())..(at + removed).min(script.len()), inserted.bytes());
        }
        prop_assert!(read(script).err().is_none_or(|error| error.starts_with("error: ")));
    }
}
