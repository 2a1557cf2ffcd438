//! The binary from outside: flags, exit codes, what goes to which stream, and how errors look.

use std::io::Write;
use std::process::Stdio;

use crate::sandbox::{BINARY, Run, Sandbox};

tests![
    exit_codes_are_pigs,
    an_error_shows_the_line_and_the_near_name,
    what_is_not_built_is_refused_by_name,
    the_summary_goes_to_stderr,
    a_type_error_that_no_output_needs_is_a_warning,
    a_script_can_come_on_stdin,
    it_works_under_the_name_pig,
    default_files_are_read,
    a_closed_pipe_is_not_an_error,
    explain_runs_nothing,
    dryrun_writes_out_macro_calls,
    scripts_past_a_limit_get_an_error,
    scripts_at_the_limits_run,
    file_commands_refuse_to_lose_data,
    the_working_and_home_folders_stay,
    a_blank_parameter_removes_nothing,
    parquet_can_be_loaded_right_after_its_store,
    a_null_number_stays_apart_from_its_subtotal,
    nested_operators_can_use_the_outer_row,
];

const LOAD: &str = "a = LOAD 'a.txt' AS (name:chararray, amount:int);";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.file("a.txt", "fig\t1\nkiwi\tmany\nfig\t3\n");
    sandbox
}

fn run(statements: &str) -> Run {
    sandbox().script(&format!("{LOAD}\n{statements}"))
}

fn exit_codes_are_pigs() {
    run("b = LOAD 'none'; STORE b INTO 'x';").assert_fails(2, "none");
    run("b = LOAD 'none'; STORE b INTO 'x'; STORE a INTO 'y';").assert_fails(3, "1 of 2 STOREs failed");
    run("rm none").assert_fails(5, "none does not exist");
    run("DUMP $what;").assert_fails(5, "`what` has no value");
    run("DUMP b;").assert_fails(6, "no relation is named `b`");
    run("STORE a INTO 'a.txt';").assert_fails(6, "already exists");
    sandbox().run(&["none.pig"]).assert_fails(5, "none.pig");
    sandbox().run(&["-parm", "a=1"]).assert_fails(7, "did you mean -param?");
    assert!(sandbox().run(&["-version"]).success().starts_with("pigiron "));
}

fn an_error_shows_the_line_and_the_near_name() {
    let expected = "\
error: `amont` is not a field of `a`
 --> script.pig:2:24
  |
2 | b = FOREACH a GENERATE amont; DUMP b;
  |                        ^^^^^
  |
  = help: did you mean `amount`?
";
    assert_eq!(run("b = FOREACH a GENERATE amont; DUMP b;").stderr, expected);
}

fn what_is_not_built_is_refused_by_name() {
    run("REGISTER 'a.txt' USING jruby AS f;").assert_fails(5, "but not in jruby");
    run("REGISTER /opt/none/piggybank.jar; REGISTER 'parquet-pig-bundle-1.8.jar';").success();
}

fn the_summary_goes_to_stderr() {
    let run = run("STORE a INTO 'out';");
    assert_eq!(run.success(), "");
    for part in ["stored 3 rows in ", "1 value of `amount`", "'many'", "a.txt line 2"] {
        assert!(run.stderr.contains(part), "{}", run.stderr);
    }
}

fn a_type_error_that_no_output_needs_is_a_warning() {
    let run = run("b = FILTER a BY name > 1; c = LIMIT a 1; DUMP c;");
    assert_eq!(run.success(), "(fig,1)\n");
    assert!(run.stderr.contains("warning: `>` cannot compare"), "{}", run.stderr);
}

fn a_script_can_come_on_stdin() {
    let sandbox = sandbox();
    let mut command = sandbox.command(BINARY);
    let mut child = command
        .args(["-x", "tez"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    write!(child.stdin.take().unwrap(), "{LOAD} DESCRIBE a").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.stdout, b"a: {name: chararray,amount: int}\n");
    assert!(String::from_utf8_lossy(&output.stderr).contains("in this process"));
}

fn it_works_under_the_name_pig() {
    let sandbox = sandbox();
    std::os::unix::fs::symlink(BINARY, sandbox.path("pig")).unwrap();
    assert_eq!(
        Run::of(sandbox.command(sandbox.path("pig")).args(["-e", "set", "x"])).success(),
        "x is not defined\n"
    );
}

fn default_files_are_read() {
    let sandbox = sandbox();
    sandbox.file(".conf/pig.properties", "a=conf\nb=conf\n").file(".home/.pigbootup", "set c boot\n");
    assert_eq!(sandbox.run(&["-Db=flag", "-e", "set a; set b; set c"]).success(), "a=conf\nb=flag\nc=boot\n");
}

fn a_closed_pipe_is_not_an_error() {
    let sandbox = sandbox();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let script = format!("{LOAD} DESCRIBE a; DUMP a; cat a.txt; STORE a INTO 'out';");
    let status =
        sandbox.command(BINARY).args(["-e", &script]).stdout(writer).stderr(Stdio::null()).status().unwrap();
    assert!(status.success() && sandbox.path("out/_SUCCESS").exists());
}

fn explain_runs_nothing() {
    let sandbox = sandbox();
    sandbox.file("job.pig", format!("rm a.txt\n{LOAD} STORE a INTO '$out';"));
    let plan = sandbox.run(&["-e", "explain -param out=result -script job.pig"]).success();
    assert!(plan.contains("a.txt") && plan.contains("result"), "{plan}");
    assert!(sandbox.path("a.txt").exists() && !sandbox.path("result").exists());
}

fn dryrun_writes_out_macro_calls() {
    let sandbox = Sandbox::new();
    sandbox.file("job.pig", "DEFINE m(r) RETURNS o { g = GROUP $r ALL; $o = LIMIT g $n; } b = m(a); DUMP b");
    sandbox.run(&["-dryrun", "-p", "n=2", "job.pig"]).success();
    let expanded = std::fs::read_to_string(sandbox.path("job.pig.expanded")).unwrap();
    assert_eq!(expanded, "macro_m_g_0 = GROUP a ALL;\nb = LIMIT macro_m_g_0 2;\nDUMP b;\n");
}

fn scripts_past_a_limit_get_an_error() {
    run(&format!("b = FILTER a BY {};", "(".repeat(1_000_000))).assert_fails(6, "limit of 1000 levels");
    run(&format!("b = FOREACH a GENERATE 1{};", " + amount".repeat(100_000)))
        .assert_fails(6, "limit of 5000 levels");
    run("run script.pig").assert_fails(6, "limit of 100");
}

fn scripts_at_the_limits_run() {
    let first_value =
        |expr: String| run(&format!("b = FOREACH (LIMIT a 1) GENERATE {expr}; DUMP b;")).success();
    assert_eq!(first_value(format!("0{}", " + amount".repeat(4_900))), "(4900)\n");
    assert_eq!(first_value(format!("{}7{}", "(amount == 0 ? 0 : ".repeat(990), ")".repeat(990))), "(7)\n");
    assert_eq!(first_value(format!("({}amount == 1 ? 1 : 0)", "amount == 0 OR ".repeat(10_000))), "(1)\n");
    let chain =
        "a = FOREACH a GENERATE name, amount + 1 AS amount; a = FILTER a BY amount > 0;".repeat(2_500);
    assert_eq!(run(&format!("{chain} DUMP a;")).success(), "(fig,2501)\n(fig,2503)\n");
}

fn file_commands_refuse_to_lose_data() {
    let sandbox = sandbox();
    sandbox.file("in/b.txt", "b");
    sandbox.script("cp a.txt ./a.txt").assert_fails(5, "into itself");
    sandbox.script("cp in in/deeper").assert_fails(5, "into itself");
    sandbox.script("fs -getmerge in in/b.txt").assert_fails(5, "into itself");
    sandbox.script("rmf ''").assert_fails(5, "empty");
    sandbox.script("fs -rm in").assert_fails(5, "is a folder");
    sandbox.script("fs -mv a.txt in/b.txt").assert_fails(5, "already exists");
    assert_eq!(
        sandbox.script("rmf i*\ncat in\nfs -Da=b -D c=d -du -s in a.txt").success(),
        "b1  in\n22  a.txt\n"
    );
}

fn the_working_and_home_folders_stay() {
    let sandbox = sandbox();
    sandbox.file(".home/kept", "").file("in/b.txt", "");
    for script in ["rmf .", "rm in/..", "fs -rm -r {in,.}", "cd in\nrmf ..", "mv . in/up"] {
        sandbox.script(script).assert_fails(5, "the working folder");
    }
    let overwrite = "STORE (LOAD 'a.txt') INTO '.' USING PigStorage(',', '-overwrite true');";
    sandbox.script(overwrite).assert_fails(6, "the working folder");
    sandbox.script("rmf .home").assert_fails(5, "the home folder");
    std::os::unix::fs::symlink(sandbox.path(""), sandbox.path("link")).unwrap();
    sandbox.script("rmf link/").success();
    assert!(!sandbox.path("link").is_symlink() && sandbox.path("in/b.txt").exists());
}

fn a_blank_parameter_removes_nothing() {
    let sandbox = sandbox();
    sandbox.file("logs/monday/a", "");
    let run = |value, line| sandbox.script(&format!("%declare day '{value}'\n{line}"));
    for line in [
        "rmf logs/$day",
        "rm a.txt logs/${day}/",
        "fs -rm -r logs/$day/*",
        "fs -D a=b -rmr logs/$day*",
        "sh rm -r logs/$day",
    ] {
        run("", line).assert_fails(5, "is blank");
    }
    run(" ", "rmf logs/$day/pigiron-test-absent").assert_fails(5, "is blank");
    run("", "rmf logs/tuesday$day logs/$day/tuesday -- logs/$day").success();
    assert!(sandbox.path("logs/monday/a").exists() && sandbox.path("a.txt").exists());
}

fn parquet_can_be_loaded_right_after_its_store() {
    let script = "STORE a INTO 'p' USING ParquetStorer(); b = LOAD 'p' USING ParquetLoader(); DESCRIBE b;";
    assert_eq!(run(script).success(), "b: {name: chararray,amount: int}\n");
}

fn a_null_number_stays_apart_from_its_subtotal() {
    let script =
        "c = FOREACH (CUBE a BY CUBE(amount)) GENERATE group, COUNT_STAR(cube); d = ORDER c BY *; DUMP d;";
    assert_eq!(run(script).success(), "(,1)\n(,3)\n(1,1)\n(3,1)\n");
}

fn nested_operators_can_use_the_outer_row() {
    let script = "b = FOREACH (GROUP a BY name) {
        most = MAX(a.amount);
        best = FILTER a BY amount == most;
        shares = FOREACH a GENERATE group, amount * 100 / most;
        GENERATE best, shares;
    } DUMP b;";
    assert_eq!(run(script).success(), "({(fig,3)},{(fig,33),(fig,100)})\n({},{(kiwi,)})\n");
}
