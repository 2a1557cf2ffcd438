//! `pigiron audit`.

use serde_json::Value;

use crate::sandbox::Sandbox;
use crate::snapshot::assert_snapshot;

tests![each_script_gets_a_verdict, the_exit_code_suits_ci, nothing_is_run, an_annotation_is_one_line];

fn collection() -> Sandbox {
    let sandbox = Sandbox::new();
    let scripts = [
        ("ready", "a = LOAD 's3://logs/day' AS (k, n:int);\nSTORE a INTO 'out';"),
        (
            "jar",
            "REGISTER lib/geo.jar;\na = LOAD 'in' AS (ip);\nb = FOREACH a GENERATE com.acme.Geo(ip);\nDUMP b;",
        ),
        ("parquet", "a = LOAD 'in' USING ParquetLoader();\nb = FOREACH a GENERATE k;\nDUMP b;"),
        ("option", "a = LOAD 'in';\nSTORE a INTO 'out' USING PigStorage('abc');"),
        ("parameter", "a = LOAD '$input';\nDUMP a;"),
        ("feature", "a = LOAD 'in';\nb = MAPREDUCE 'w.jar' STORE a INTO 'i' LOAD 'o' `Count i o`;\nDUMP b;"),
        (
            "mistake",
            "a = LOAD 'in' AS (name); a = FILTER a BY com.acme.IsHuman(name);\nb = FOREACH a GENERATE nmae;\nDUMP b;",
        ),
        (
            "traps",
            "%default day 2020;\nSET default_paralel 4;\na = LOAD 'in' AS (k);\nb = FILTER a BY k == null;\n\
             c = LIMIT b 10;\nSTORE c INTO 'out/$day';",
        ),
    ];
    for (name, text) in scripts {
        sandbox.file(format!("jobs/{name}.pig"), text);
    }
    sandbox
}

fn each_script_gets_a_verdict() {
    for format in ["text", "json", "github"] {
        let run = collection().run(&["audit", "--format", format, "jobs"]);
        assert_eq!(run.code, Some(1), "{}", run.stderr);
        assert_snapshot(&format!("audit-{format}"), str::from_utf8(&run.stdout).unwrap());
    }
}

fn the_exit_code_suits_ci() {
    let sandbox = collection();
    let code = |arguments: &[&str]| sandbox.run(&[&["audit"], arguments].concat()).code.unwrap();
    assert_eq!(code(&["jobs/ready.pig", "jobs/jar.pig", "jobs/traps.pig"]), 0);
    assert_eq!(code(&["--strict", "jobs/traps.pig"]), 1);
    assert_eq!(code(&["--strict", "jobs/parameter.pig"]), 1);
    assert_eq!(code(&["--strict", "-p", "input=in", "jobs/parameter.pig"]), 0);
    assert_eq!([code(&["absent"]), code(&[])], [5, 7]);
}

fn nothing_is_run() {
    let sandbox = Sandbox::new();
    sandbox
        .file("in", "1\n")
        .file("f.py", "open('python-ran', 'w')\n@outputSchema('n:int')\ndef f(x): return 1\n");
    sandbox.file(
        "job.pig",
        "%declare day `touch declared`\nsh touch shelled\nfs -mkdir made\nrmf in\n\
         REGISTER f.py USING streaming_python AS py;\na = LOAD 'in' AS (k);\nb = FOREACH a GENERATE py.f(k);\n\
         c = STREAM b THROUGH `touch streamed`;\nSTORE c INTO 'out-$day';\nDUMP c;\nEXPLAIN -out plan c;",
    );
    let before = sandbox.files();
    let audit: Value =
        serde_json::from_str(&sandbox.run(&["audit", "--format=json", "."]).success()).unwrap();
    assert_eq!(audit["scripts"][0]["status"], "ready", "{audit}");
    assert!(sandbox.files() == before && !sandbox.path("made").exists());
}

fn an_annotation_is_one_line() {
    let sandbox = Sandbox::new();
    let printed =
        sandbox.file("a,b\n::error::c.pig", "DUMP x;").run(&["audit", "--format", "github", "."]).stdout;
    let printed = String::from_utf8(printed).unwrap();
    assert!(printed.starts_with("::error file=a%2Cb%0A%3A%3Aerror%3A%3Ac.pig,"), "{printed}");
    assert_eq!(printed.lines().filter(|line| line.starts_with("::")).count(), 1, "{printed}");
}
