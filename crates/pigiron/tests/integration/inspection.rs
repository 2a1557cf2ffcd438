//! SHOW, EXPLAIN, ILLUSTRATE and `--report`.

use serde_json::{Value, json};

use crate::sandbox::{BINARY, Run, Sandbox};
use crate::snapshot::assert_snapshot;

tests![
    show_aligns_a_table,
    a_peek_does_not_read_to_the_end,
    explain_speaks_in_aliases_and_lines,
    explain_takes_pigs_flags,
    illustrate_has_passing_and_failing_rows,
    illustrate_marks_what_it_makes_up,
    illustrate_tells_of_skew,
    a_json_report_has_each_alias,
    a_report_tells_an_order_from_its_limit,
    a_failed_run_has_a_report_too,
    a_secret_parameter_is_used_but_never_shown,
];

const SCRIPT: &str = "\
users = LOAD 'users.txt' AS (id:int, name:chararray, age:int, unused:chararray);
orders = LOAD 'orders.txt' AS (user:int, total:double);
joined = JOIN users BY id, orders BY user;
adults = FILTER joined BY age >= 18;
by_name = GROUP adults BY name;
totals = FOREACH by_name GENERATE group AS name, SUM(adults.total) AS total;
";

fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.file("users.txt", "1\tann\t34\tx\n2\t李明\t12\ty\n3\tcy\t\tz\n");
    sandbox.file("orders.txt", "1\t9.5\n1\t100\n2\t3\n9\tfree\n");
    sandbox
}

fn show_aligns_a_table() {
    assert_snapshot(
        "show",
        &shop().script(&format!("{SCRIPT}SHOW users; SHOW orders 2; SHOW by_name;")).success(),
    );
}

/// This input has no end.
fn a_peek_does_not_read_to_the_end() {
    let sandbox = Sandbox::new();
    for (peek, expected) in [("l = LIMIT a 2; DUMP l;", "(y)\n(y)\n"), ("SHOW a 2;", "(the first 2 rows)\n")]
    {
        sandbox
            .file("peek.pig", format!("SET opt.fetch true; a = LOAD '/dev/stdin' AS (k:chararray); {peek}"));
        let printed = Run::of(sandbox.command("sh").args(["-c", "yes | \"$0\" peek.pig", BINARY])).success();
        assert!(printed.ends_with(expected), "{printed}");
    }
}

fn explain_speaks_in_aliases_and_lines() {
    assert_snapshot(
        "explain",
        &shop().script(&format!("{SCRIPT}EXPLAIN totals; EXPLAIN -brief totals;")).success(),
    );
}

fn explain_takes_pigs_flags() {
    let sandbox = shop();
    sandbox.file("job.pig", format!("{SCRIPT}STORE totals INTO '$out';"));
    assert_eq!(sandbox.run(&["-e", "explain -script job.pig -param out=o -out plan.dot -dot"]).success(), "");
    assert_snapshot(
        "explain-dot",
        &read(&sandbox, "plan.dot").replace(&*sandbox.path("").to_string_lossy(), ""),
    );
    assert!(!sandbox.path("o").exists());
}

fn illustrate_has_passing_and_failing_rows() {
    assert_snapshot("illustrate", &shop().script(&format!("{SCRIPT}ILLUSTRATE totals;")).success());
}

fn illustrate_marks_what_it_makes_up() {
    let script = format!("{SCRIPT}old = FILTER users BY age > 120 AND name == 'zed'; ILLUSTRATE old;");
    assert_snapshot("illustrate-made-up", &shop().script(&script).success());
}

fn skewed() -> Sandbox {
    let sandbox = shop();
    let orders = (0..20_000).map(|row| format!("{}\t1.5\n", if row % 4 == 0 { row + 10 } else { 1 }));
    sandbox.file("orders.txt", orders.collect::<String>() + "2\tfree\n");
    sandbox
}

fn illustrate_tells_of_skew() {
    let text = skewed().script(&format!("{SCRIPT}ILLUSTRATE joined;")).success();
    assert!(text.contains("75% of the rows of orders have the key '1'"), "{text}");
    // The whole sample would make hundreds of millions of rows.
    let script = format!(
        "{SCRIPT}again = FOREACH orders GENERATE *; j = JOIN orders BY user, again BY user; ILLUSTRATE j;"
    );
    let text = skewed().script(&script).success();
    assert!(text.contains("% of the rows of orders have the key '1'"), "{text}");
}

fn a_json_report_has_each_alias() {
    let sandbox = skewed();
    sandbox
        .file("job.pig", format!("{SCRIPT}STORE totals INTO 'out';"))
        .run(&["--report", "run.json", "job.pig"])
        .success();
    assert_eq!(sandbox.sorted_rows("out"), ["ann\t22500.0"]);
    let report: Value = serde_json::from_str(&read(&sandbox, "run.json")).unwrap();
    let steps = report["jobs"][0]["steps"].as_array().unwrap();
    let step = |alias: &str| steps.iter().find(|step| step["alias"] == alias).unwrap();
    assert_eq!([&step("orders")["rows"], &step("totals")["rows"], &step("totals")["line"]], [20_001, 1, 6]);
    assert_eq!(step("joined")["skewed_keys"][0]["key"], "1");
    assert_eq!(steps.last().unwrap()["output"]["rows"], 1);
    let failure = &report["conversion_failures"][0];
    assert_eq!(json!([failure["field"], failure["example"], failure["count"]]), json!(["total", "free", 1]));
}

fn a_report_tells_an_order_from_its_limit() {
    let sandbox = shop();
    sandbox.file("job.pig", format!("{SCRIPT}o = ORDER orders BY total; l = LIMIT o 3; DUMP l;"));
    sandbox.run(&["--report", "run.json", "job.pig"]).success();
    let report: Value = serde_json::from_str(&read(&sandbox, "run.json")).unwrap();
    let rows: Vec<_> =
        report["jobs"][0]["steps"].as_array().unwrap().iter().map(|step| &step["rows"]).collect();
    assert_eq!(rows, [4, 4, 3]);
}

fn a_failed_run_has_a_report_too() {
    let sandbox = Sandbox::new();
    let run = sandbox.run(&["--report", "run.json", "-e", "a = LOAD 'absent'; STORE a INTO 'out';"]);
    let report: Value = serde_json::from_str(&read(&sandbox, "run.json")).unwrap();
    assert_eq!(report["exit_code"], run.code.filter(|code| *code != 0).unwrap());
    assert!(report["error"].as_str().unwrap().contains("absent"), "{report}");
}

fn a_secret_parameter_is_used_but_never_shown() {
    let sandbox = shop();
    let signed = "signed = FOREACH users GENERATE SIZE(CONCAT(name, '$API_TOKEN'));";
    sandbox.file("job.pig", format!("{SCRIPT}{signed} EXPLAIN signed; ILLUSTRATE signed; DUMP signed;"));
    for report in ["run.json", "run.html"] {
        let run = sandbox.run(&["-p", "API_TOKEN=opensesame", "--report", report, "job.pig"]);
        let shown = run.success() + &run.stderr + &read(&sandbox, report);
        assert!(
            shown.contains("(13)\n") && shown.contains("**********") && !shown.contains("opensesame"),
            "{shown}"
        );
    }
}

fn read(sandbox: &Sandbox, name: &str) -> String {
    std::fs::read_to_string(sandbox.path(name)).unwrap()
}
