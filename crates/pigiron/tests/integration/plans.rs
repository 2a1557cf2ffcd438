//! EXPLAIN shows the rewrites that speed and bounded memory depend on.

use crate::sandbox::Sandbox;

tests![
    fields_and_filters_reach_the_scan,
    common_uses_of_a_group_build_no_bag,
    a_batch_reads_its_input_once,
    positions_across_a_join_are_right_when_rows_turn_ragged,
    a_join_on_unique_keys_is_right_when_their_hashes_collide,
    a_guard_still_runs_first_after_the_rewrites,
    a_pipe_is_never_read_again,
    a_random_key_is_drawn_once,
    long_chains_finish,
    untyped_ids_match_only_their_own_spelling,
];

const LOAD: &str = "a = LOAD 'a.txt' AS (k:chararray, n:int, unused:double);";

fn fields_and_filters_reach_the_scan() {
    let typed = format!("{LOAD} f = FILTER a BY n > 1; r = FOREACH f GENERATE k; EXPLAIN r;");
    let plan = Sandbox::new().script(&typed).success();
    assert!(
        plan.contains("reads k: chararray, n: int\n    skips unused\n    keeps rows where n > 1"),
        "{plan}"
    );
    let plan = Sandbox::new()
        .script("a = LOAD 'a.txt'; f = FILTER a BY $7 > 1; r = FOREACH f GENERATE $2; EXPLAIN r;")
        .success();
    assert!(plan.contains("reads $2: bytearray, $7: int\n    keeps rows where $7 > 1"), "{plan}");
    let loose = "a = LOAD 'a.json' USING com.twitter.elephantbird.pig.load.JsonLoader();";
    let plan = Sandbox::new().script(&format!("{loose} r = FOREACH a GENERATE $0#'k'; EXPLAIN r;")).success();
    assert!(plan.contains("reads $0: map[]"), "{plan}");
}

fn common_uses_of_a_group_build_no_bag() {
    let uses = [
        "r = FOREACH g GENERATE group, COUNT(a), AVG(a.n);",
        "r = FOREACH (FILTER g BY COUNT(a) > 1) GENERATE FLATTEN(a.n);",
        "r = FOREACH g { f = FILTER a BY n > 0; d = DISTINCT f.n; GENERATE group, COUNT(d), SUM(a.n); }",
        "r = FOREACH g { o = ORDER a BY n; l = LIMIT o 3; GENERATE FLATTEN(l.n); }",
        "r = FOREACH g GENERATE FLATTEN(TOP(3, 1, a.(k, n)));",
        "b = LOAD 'b.txt' AS (k:chararray); r = FOREACH (FILTER (COGROUP a BY k, b BY k) BY IsEmpty(b)) GENERATE FLATTEN(a.n);",
    ];
    for statement in uses {
        let plan =
            Sandbox::new().script(&format!("{LOAD} g = GROUP a BY k; {statement} EXPLAIN r;")).success();
        assert!(
            plan.contains("without bags") && !plan.contains("into bags") && !plan.contains("unused:"),
            "{plan}"
        );
    }
}

/// A pipe can be read only once.
fn a_batch_reads_its_input_once() {
    let sandbox = Sandbox::new();
    let script = "a = LOAD '/dev/stdin' AS (k:chararray, n:int);
        SPLIT a INTO low IF n < 2, high OTHERWISE;
        totals = FOREACH (GROUP a BY k) GENERATE group, SUM(a.n);
        shares = JOIN a BY k, totals BY group;
        STORE low INTO 'low'; STORE high INTO 'high'; STORE shares INTO 'shares';";
    let plan = sandbox.file("batch.pig", script).run(&["-e", "explain -script batch.pig"]).success();
    assert!(plan.matches("LOAD").count() == 1 && plan.contains("computed once for 4 readers"), "{plan}");
    let pipeline = "printf 'x\\t1\\nx\\t2\\n' | \"$0\" batch.pig";
    crate::sandbox::Run::of(sandbox.command("sh").args(["-c", pipeline, crate::sandbox::BINARY])).success();
    assert_eq!([sandbox.parts("low"), sandbox.parts("high")], [["x\t1\n"], ["x\t2\n"]]);
    assert_eq!(sandbox.sorted_rows("shares"), ["x\t1\tx\t3", "x\t2\tx\t3"]);
}

fn positions_across_a_join_are_right_when_rows_turn_ragged() {
    let sandbox = Sandbox::new();
    sandbox.file("a.txt", "k\tv\n".repeat(100_000) + "k\n").file("b.txt", "k\tright\n");
    let script = "a = LOAD 'a.txt'; b = LOAD 'b.txt'; j = JOIN a BY $0, b BY $0;
        r = FOREACH (GROUP j BY $2) GENERATE group, COUNT(j); DUMP r;";
    assert_eq!(sandbox.script(script).success(), "(k,100000)\n(right,1)\n");
}

fn a_join_on_unique_keys_is_right_when_their_hashes_collide() {
    let sandbox = Sandbox::new();
    // One more in the ninth byte makes up for one less in the length.
    let colliding = format!("xxxxxxxxb{0}\nxxxxxxxxa{0}x\n", "x".repeat(16));
    sandbox.file("a.txt", (0..200).fold(colliding, |keys, number| keys + &format!("k{number}\n")));
    let script =
        "a = LOAD 'a.txt' AS (k:chararray); b = LOAD 'a.txt' AS (k:chararray); j = JOIN a BY k, b BY k;
        same = FOREACH j GENERATE (a::k == b::k ? 'same' : 'other') AS kind;
        r = FOREACH (GROUP same BY kind) GENERATE group, COUNT(same); DUMP r;";
    assert_eq!(sandbox.script(script).success(), "(same,202)\n");
}

fn a_guard_still_runs_first_after_the_rewrites() {
    let sandbox = Sandbox::new();
    sandbox.file("a.txt", "good\t2020-01-01\nbad\tjunk\n").file("b.txt", "good\n");
    let loads = "a = LOAD 'a.txt' AS (k:chararray, day:chararray); b = LOAD 'b.txt' AS (k:chararray);";
    let guarded = [
        "r = FOREACH (FILTER (JOIN a BY k, b BY k) BY GetYear(ToDate(day)) > 0) GENERATE 2020;",
        "g = FILTER (GROUP a BY k) BY group == 'good'; r = FOREACH g { y = FOREACH a GENERATE GetYear(ToDate(day)); GENERATE MAX(y); }",
        "c = FOREACH a GENERATE UPPER(k) AS k, day; r = FOREACH (FILTER c BY k == 'GOOD' AND GetYear(ToDate(day)) > 0) GENERATE 2020;",
    ];
    for statements in guarded {
        assert_eq!(
            sandbox.script(&format!("{loads} {statements} DUMP r;")).success(),
            "(2020)\n",
            "{statements}"
        );
    }
}

fn a_pipe_is_never_read_again() {
    let sandbox = Sandbox::new();
    let script =
        "a = LOAD 'a.txt'; b = LOAD '/dev/stdin'; r = FOREACH (JOIN a BY $0, b BY $0) GENERATE $2; DUMP r;";
    sandbox.file("a.txt", "x\tv\n".repeat(100_000) + "k\n").file("script.pig", script);
    let pipeline = "printf 'k\\tright\\n' | \"$0\" script.pig";
    let run = crate::sandbox::Run::of(sandbox.command("sh").args(["-c", pipeline, crate::sandbox::BINARY]));
    assert_eq!(run.success(), "(right)\n");
}

fn a_random_key_is_drawn_once() {
    let sandbox = Sandbox::new();
    sandbox.file("a.txt", "1\n".repeat(5000));
    let script = "a = LOAD 'a.txt' AS (n:int); g = GROUP a BY (int)(RANDOM() * 9);
        counts = FOREACH g GENERATE group, COUNT(a); sums = FOREACH g GENERATE group, SUM(a.n);
        STORE counts INTO 'counts'; STORE sums INTO 'sums';";
    sandbox.script(script).success();
    assert_eq!(sandbox.sorted_rows("counts"), sandbox.sorted_rows("sums"));
    assert_eq!(sandbox.sorted_rows("counts").len(), 9);
}

/// Each of these would take exponential or cubic time if a rewrite or the lowering had no bound.
fn long_chains_finish() {
    let chains = [
        ("SPLIT a INTO p IF n == 1, q OTHERWISE; a = UNION p, q;", 100),
        ("a = FILTER a BY n > 0;", 2000),
        ("g = FOREACH g { f = FILTER a BY n > 0; GENERATE group, f AS a; }", 300),
    ];
    for (statement, count) in chains {
        let sandbox = Sandbox::new();
        let chain = statement.repeat(count);
        let grouped = if statement.starts_with('g') {
            format!("g = GROUP a ALL; {chain}")
        } else {
            format!("{chain} g = GROUP a ALL;")
        };
        let script =
            format!("a = LOAD 'a.txt' AS (n:int); {grouped} r = FOREACH g GENERATE SUM(a.n); DUMP r;");
        assert_eq!(sandbox.file("a.txt", "1\n2\n").script(&script).success(), "(3)\n");
    }
}

fn untyped_ids_match_only_their_own_spelling() {
    let script = "a = LOAD 'a.txt' AS (k); b = LOAD 'b.txt' AS (k); j = JOIN a BY k, b BY k USING 'replicated'; DUMP j;";
    let sandbox = Sandbox::new();
    sandbox.file("a.txt", "0\n00\n2\n02\n2.0\n 2\n-2\n\n10\n:\n000000002\n100000002\na text that is long\n");
    assert_eq!(sandbox.file("b.txt", "0\n2\n10\n").script(script).success(), "(0,0)\n(2,2)\n(10,10)\n");
    assert_eq!(sandbox.file("b.txt", "0\n02\n").script(script).success(), "(0,0)\n(02,02)\n");
}
