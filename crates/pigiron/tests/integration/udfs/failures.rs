//! Code that throws, dies or prints.

use std::fs;

use super::{misbehaving, misbehaving_in, on_words, sandbox};
use crate::sandbox::Sandbox;

tests![
    an_exception_shows_the_line_the_input_and_the_users_frames,
    a_worker_that_dies_leaves_no_output,
    printing_does_not_touch_the_rows,
    a_result_that_its_type_cannot_hold_is_an_error,
];

#[track_caller]
fn assert_fails_cleanly(sandbox: &Sandbox, script: &str, mentioning: &[&str]) -> String {
    let run = sandbox.script(script);
    mentioning.iter().for_each(|text| run.assert_fails(2, text));
    let mut names = fs::read_dir(sandbox.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(names.find(|name| name.to_string_lossy().contains("out")), None);
    run.stderr
}

fn an_exception_shows_the_line_the_input_and_the_users_frames() {
    let sandbox = sandbox();
    sandbox.file("udfs.js", "function f(w) {\n  if (w == 'bad') throw 'no good';\n  return w;\n}\n");
    let raising = |language| misbehaving_in(language, "raise ValueError('no good')", &sandbox);
    for (script, frames) in [
        (misbehaving("throw"), &["sample.Misbehave failed", "(Misbehave.java:", "deep down"][..]),
        (raising("python"), &["udfs.f failed", "udfs.py\", line 5"]),
        (raising("jython"), &["udfs.f failed", "udfs.py\", line 5"]),
        (on_words("REGISTER 'udfs.js' USING javascript AS udfs;", "udfs.f(w)"), &["udfs.js:2"]),
    ] {
        let expected = [&["script.pig:3", "on (bad)", "no good"], frames].concat();
        let error = assert_fails_cleanly(&sandbox, &script, &expected);
        assert!(!error.contains("pigiron.host") && !error.contains("pigiron_worker"), "{error}");
    }
}

fn a_worker_that_dies_leaves_no_output() {
    let sandbox = sandbox();
    for (how, status) in [("exit", "exit status: 0"), ("kill", "SIGKILL")] {
        assert_fails_cleanly(&sandbox, &misbehaving(how), &["Java process ended", status]);
    }
    for (body, status) in [("os._exit(0)", "exit status: 0"), ("os.kill(os.getpid(), 9)", "SIGKILL")] {
        let script = misbehaving_in("python", body, &sandbox);
        assert_fails_cleanly(&sandbox, &script, &["Python process ended", status]);
    }
}

fn printing_does_not_touch_the_rows() {
    for is_java in [true, false] {
        let sandbox = sandbox();
        let body = "os.write(1, b'\\x09\\0\\0\\0raw\\n'); print('printed', os.read(0, 9))";
        let script = if is_java { misbehaving("print") } else { misbehaving_in("python", body, &sandbox) };
        let run = sandbox.script(&script);
        assert!((run.success() + &run.stderr).contains("raw\nprinted"));
        assert_eq!(sandbox.parts("out"), ["good\nbad\nfine\n"]);
    }
}

fn a_result_that_its_type_cannot_hold_is_an_error() {
    let sandbox = sandbox();
    let script = on_words("REGISTER 'udfs.py' USING python AS udfs;", "udfs.f(w)");
    let giving = |schema: &str, value: &str| {
        sandbox.file("udfs.py", format!("@outputSchema('{schema}')\ndef f(w):\n    return {value}\n"))
    };
    for (schema, value) in
        [("n:int", "2**40"), ("n:long", "1.5"), ("n:int", "w"), ("n:int", "'1.5'"), ("t:(a, b)", "(1, 2, 3)")]
    {
        assert_fails_cleanly(giving(schema, value), &script, &["where its schema says"]);
    }
    assert_fails_cleanly(giving("x", "object()"), &script, &["on (good)", "not a Pig type"]);
    giving("t:(a:int, b:int)", "(1,)").script(&script).success();
    assert_eq!(sandbox.parts("out"), ["(1,)\n".repeat(3)]);
}
