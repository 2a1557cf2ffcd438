//! Statements on standard input.

use crate::sandbox::Sandbox;

tests![each_statement_runs_when_it_is_whole, a_mistake_stops_the_rest_only_if_asked];

fn each_statement_runs_when_it_is_whole() {
    let sandbox = Sandbox::new();
    let input = "a = LOAD 'a.txt'\n  AS (k:chararray); -- a comment; with a semicolon\n\
        b = FOREACH a { u = CONCAT(k, ';'); GENERATE u; }\nSTORE b INTO 'out';\ncat out\nquit\nDUMP a;\n";
    assert_eq!(sandbox.file("a.txt", "x\n").piped(input, &[]).success(), "x;\n");
}

fn a_mistake_stops_the_rest_only_if_asked() {
    let sandbox = Sandbox::new();
    sandbox.file("a.txt", "x\n");
    let input = "a = LOAD 'a.txt' AS (k);\na = FILTER a BY absent > 1;\nDUMP a;\n";
    for (arguments, printed) in [(&[][..], "(x)\n"), (&["-F"], "")] {
        let run = sandbox.piped(input, arguments);
        assert!(run.code != Some(0) && run.stderr.contains("<stdin>:2"), "{}", run.stderr);
        assert_eq!(run.stdout, printed.as_bytes());
    }
}
