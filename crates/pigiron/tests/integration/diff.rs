//! `pigiron diff`.

use crate::sandbox::Sandbox;

tests![
    order_does_not_count,
    every_other_difference_does,
    differences_are_shown,
    a_tolerance_is_for_fractions,
    formats_are_told_from_the_files,
    json_is_compared_as_written,
    what_could_hide_a_difference_is_refused,
    more_rows_than_fit_in_memory,
];

fn are_same(first: &str, second: &str, options: &[&str]) -> bool {
    let run = Sandbox::new().file("a", first).file("b", second).run(&[&["diff", "a", "b"], options].concat());
    assert!(matches!(run.code, Some(0 | 1)), "{}", run.stderr);
    run.code == Some(0)
}

fn order_does_not_count() {
    let sandbox = Sandbox::new();
    sandbox
        .file("a/part-0", "x\t{(1),(2,{(3),(4)})}\n")
        .file("a/part-1", "y\t[p#1,q#2]\n")
        .file("a/_SUCCESS", "");
    sandbox.file("b/part-r-0", "y\t[q#2,p#1]\nx\t{(2,{(4),(3)}),(1)}\n");
    assert_eq!(sandbox.run(&["diff", "a", "b"]).success(), "the same 2 rows in both\n");
}

fn every_other_difference_does() {
    let pairs = [
        ("x\nx\ny\n", "x\ny\ny\n"),
        ("(1,2)\n", "(2,1)\n"),
        ("{(1),(1),(2)}\n", "{(1),(2),(2)}\n"),
        ("a\tbc\n", "ab\tc\n"),
        ("[p#1,q#2]\n", "[p#2,q#1]\n"),
        ("1.0\n", "1.00000001\n"),
        ("x\n", ""),
    ];
    for (first, second) in pairs {
        assert!(!are_same(first, second, &[]), "{first} and {second}");
    }
}

fn differences_are_shown() {
    let run =
        Sandbox::new().file("a", "x\t1\ny\t2\n").file("b", "y\t2\nx\t3\nz\t4\n").run(&["diff", "a", "b"]);
    let expected = "1 row only in a, such as\n< x\t1\n2 rows only in b, such as\n> x\t3\n> z\t4\n\
        a has 2 rows, b has 3 rows, and 1 row in both\n";
    assert_eq!((run.code, str::from_utf8(&run.stdout).unwrap()), (Some(1), expected));
}

fn a_tolerance_is_for_fractions() {
    let options = ["--tolerance", "1e-6"];
    assert!(are_same("k\t0.3\t{(2.5),(1.5)}\n", "k\t0.30000000000000004\t{(1.5000001),(2.5)}\n", &options));
    let dense = |shift: f64| {
        (0..3000).map(|n| format!("{:.9}\n", f64::from(n * 7 % 3000) * 4e-7 + shift)).collect::<String>()
    };
    assert!(are_same(&dense(0.0), &dense(9e-7), &options));
    assert!(!are_same("k\t0.3\n", "k\t0.3001\n", &options));
    assert!(!are_same("1000000000\n", "1000000001\n", &options));
}

fn formats_are_told_from_the_files() {
    let sandbox = Sandbox::new();
    sandbox.file("in", "x\t1\t{(2.5),(1.0)}\ny\t\t{}\n").file("other", "x\t1\t{(2.5)}\ny\t\t{}\n");
    let storers = ["ParquetStorer", "AvroStorage", "OrcStorage", "BinStorage", "JsonStorage"];
    let stores = storers.map(|storer| format!("STORE a INTO '{storer}' USING {storer}();")).concat();
    let load = "a = LOAD 'in' AS (k:chararray, n:int, b:{t:(v:double)});";
    sandbox.script(&format!("{load} {stores} STORE a INTO 'zipped.gz';")).success();
    for output in storers.into_iter().chain(["zipped.gz"]) {
        assert_eq!(sandbox.run(&["diff", "in", output]).success(), "the same 2 rows in both\n", "{output}");
        assert_eq!(sandbox.run(&["diff", "other", output]).code, Some(1), "{output}");
    }
}

fn json_is_compared_as_written() {
    assert!(are_same(r#"{"a":[{"n":1},{"n":2}],"b":"x,]"}"#, r#"{"b":"x,]", "a":[{"n":2},{"n":1}]}"#, &[]));
    let pairs = [
        (r#"{"a":1}"#, r#"{"a":"1"}"#),
        (r#"{"a":1,"b":2}"#, r#"{"a":2,"b":1}"#),
        (r#"{"a":"[1,2]"}"#, r#"{"a":"[2,1]"}"#),
        ("{\"a\":1}\tx", "{\"a\":1}\ty"),
        ("{\"a\":1}\n{\"a\":", "{\"a\":1}"),
    ];
    for (first, second) in pairs {
        assert!(!are_same(first, second, &[]), "{first} and {second}");
    }
}

fn what_could_hide_a_difference_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.file("a", "{\"n\":1}\nbroken\n").file("b", "{\"n\":1}\ncut\n").file("failed/_temporary/0", "");
    sandbox.run(&["diff", "--using", "JsonLoader('n:int')", "a", "b"]).assert_fails(5, "'broken'");
    sandbox.run(&["diff", "failed", "failed"]).assert_fails(5, "neither a data file nor _SUCCESS");
    let script = "a = LOAD 'in' AS (x:int, y:int); b = LOAD 'in' AS (y:int, x:int);
        STORE a INTO 'xy' USING ParquetStorer(); STORE b INTO 'yx' USING ParquetStorer();";
    sandbox.file("in", "1\t2\n").script(script).success();
    sandbox.run(&["diff", "xy", "yx"]).assert_fails(5, "different orders");
}

fn more_rows_than_fit_in_memory() {
    let row = |number: usize| format!("{number}\t{}\n", "x".repeat(200));
    let (first, second): (String, String) =
        ((0..60_000).map(row).collect(), (1..=60_000).rev().map(row).collect());
    let run = Sandbox::new().file("a", first).file("b", second).run(&[
        "diff",
        "-Dpigiron.memory.limit=16m",
        "a",
        "b",
    ]);
    let printed = String::from_utf8_lossy(&run.stdout);
    assert!(printed.contains("\n< 0\t") && printed.contains("\n> 60000\t"), "{printed}{}", run.stderr);
    assert!(printed.ends_with("and 59,999 rows in both\n"), "{printed}");
}
