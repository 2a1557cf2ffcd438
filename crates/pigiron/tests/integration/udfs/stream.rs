//! STREAM, with programs that every system has.

use super::{SMALL_TASKS, numbers};
use crate::sandbox::{Run, Sandbox};

tests![
    one_link_name_for_two_files_is_refused,
    programs_may_read_and_write_as_much_as_they_like,
    a_program_that_fails_leaves_no_output,
    limit_ends_a_program_that_would_not,
    shipped_and_cached_files_appear_by_their_names,
    rows_can_go_through_files,
];

/// Far more than a pipe holds.
const ROWS: usize = 200_000;

fn run(sandbox: &Sandbox, statements: &str) -> Run {
    sandbox.file("a.txt", numbers(ROWS)).script(&format!("{SMALL_TASKS} a = LOAD 'a.txt'; {statements}"))
}

fn programs_may_read_and_write_as_much_as_they_like() {
    for (command, expected) in [
        ("cat", numbers(ROWS)),
        ("sort -n", numbers(ROWS)),
        ("head -n 2", numbers(2)),
        ("tail -n 1", format!("{ROWS}\n")),
        ("seq 100000", numbers(100_000)),
        ("sed d", String::new()),
        ("true", String::new()),
        ("printf 1", numbers(1)),
    ] {
        let sandbox = Sandbox::new();
        run(&sandbox, &format!("STORE (STREAM a THROUGH `{command}`) INTO 'out';")).success();
        assert!(sandbox.parts("out").concat() == expected, "{command}");
    }
}

fn a_program_that_fails_leaves_no_output() {
    for (command, status) in [("sh -c 'cat; exit 3'", "status: 3"), ("false", "status: 1"), ("absent", "127")]
    {
        let sandbox = Sandbox::new();
        run(&sandbox, &format!("STORE (STREAM a THROUGH `{command}`) INTO 'out';")).assert_fails(2, status);
        assert!(!sandbox.path("out").exists());
    }
}

fn limit_ends_a_program_that_would_not() {
    assert_eq!(run(&Sandbox::new(), "DUMP (LIMIT (STREAM a THROUGH `yes`) 2);").success(), "(y)\n(y)\n");
}

fn shipped_and_cached_files_appear_by_their_names() {
    let sandbox = Sandbox::new();
    sandbox.file("bin/look.sh", "#!/bin/sh\ngrep -xf wanted\necho done >log\n").file("far/list.txt", "7\n");
    let script =
        "DEFINE c `look.sh` SHIP('bin/look.sh') CACHE('far/list.txt#wanted'); DUMP (STREAM a THROUGH c);";
    assert_eq!(run(&sandbox, script).success(), "(7)\n");
    assert!(sandbox.path("log").is_file() && !sandbox.path("wanted").exists());
}

fn rows_can_go_through_files() {
    let sandbox = Sandbox::new();
    let script = "DEFINE c `cp from to` INPUT('from') OUTPUT('to'); STORE (STREAM a THROUGH c) INTO 'out';";
    run(sandbox.file("from", "the user's own\n"), script).success();
    assert!(sandbox.parts("out").concat() == numbers(ROWS) && !sandbox.path("to").exists());
    assert_eq!(std::fs::read_to_string(sandbox.path("from")).unwrap(), "the user's own\n");
}

fn one_link_name_for_two_files_is_refused() {
    let script = "DEFINE look `cat table` CACHE('a.txt#table', 'b.txt#table'); DUMP (STREAM (LOAD 'a.txt') THROUGH look);";
    let run = Sandbox::new().file("a.txt", "1").file("b.txt", "2").script(script);
    run.assert_fails(6, "are both wanted under the name table");
}
