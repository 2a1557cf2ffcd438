//! The messages for the classic mistakes.

use crate::sandbox::Sandbox;
use crate::snapshot::assert_snapshot;

tests![classic_mistakes_are_explained];

const LOADS: &str = "\
users = LOAD 'users.txt' AS (id:int, name:chararray, joined:chararray);
orders = LOAD 'orders.txt' AS (id:int, total:double);
";

const MISTAKES: [(&str, &str); 8] = [
    ("a relation's field as a scalar", "r = FILTER orders BY orders.total > 5;\nDUMP r;"),
    ("a scalar with many rows", "r = FOREACH orders GENERATE total, users.name;\nDUMP r;"),
    ("COUNT without GROUP", "r = FOREACH users GENERATE COUNT(users);\nDUMP r;"),
    ("a name in the wrong case", "r = FOREACH users GENERATE upper(name);\nDUMP r;"),
    ("no matching overload", "r = FOREACH users GENERATE UPPER(id);\nDUMP r;"),
    ("an ambiguous field", "j = JOIN users BY id, orders BY id;\nr = FOREACH j GENERATE id;\nDUMP r;"),
    ("a date that does not parse", "r = FOREACH users GENERATE ToDate(joined, 'yyyy-MM-dd');\nDUMP r;"),
    ("an output that exists", "STORE users INTO 'orders.txt';"),
];

fn classic_mistakes_are_explained() {
    let message = |(title, statements): (&str, &str)| {
        let sandbox = Sandbox::new();
        sandbox
            .file("users.txt", "1\tann\t2020-01-31\n2\tbo\t31/01/2020\n")
            .file("orders.txt", "1\t9.5\n2\t3\n");
        let run = sandbox.script(&format!("{LOADS}{statements}\n"));
        assert_ne!(run.code, Some(0), "{title}");
        let message = run.stderr.replace(&*sandbox.path("").to_string_lossy(), "");
        format!("== {title} (exit code {})\n{message}", run.code.unwrap())
    };
    assert_snapshot("errors", &MISTAKES.map(message).join("\n"));
}
