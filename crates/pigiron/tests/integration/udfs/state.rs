//! A function that remembers earlier rows sees its input as one sequence, as it does in one of Pig's tasks.

use super::{SMALL_TASKS, numbers, sandbox};
use crate::sandbox::Sandbox;

tests![
    a_java_field_is_state,
    every_place_where_python_keeps_state_counts,
    every_place_where_javascript_keeps_state_counts,
    each_use_in_python_starts_afresh,
    imports_and_constants_are_no_state,
    threads_that_share_a_jvm_share_no_variables,
];

/// `call` must give each row's number.
fn assert_counts(sandbox: &Sandbox, definitions: &str, call: &str, rows: usize) {
    let script = format!(
        "{SMALL_TASKS} {definitions} a = LOAD 'a.txt' AS (n:long); b = FOREACH a GENERATE n, (long){call} AS seen;
        DUMP (FOREACH (GROUP (FILTER b BY n == seen) ALL) GENERATE COUNT($1));"
    );
    let counted = sandbox.file("a.txt", numbers(rows)).script(&script).success();
    assert_eq!(counted, format!("({rows})\n"), "{definitions}");
}

fn a_java_field_is_state() {
    assert_counts(&sandbox(), "REGISTER sample.jar;", "sample.Count()", 500_000);
}

const PYTHON_COUNTERS: [(&str, &str); 6] = [
    ("variable", "n = 0\ndef f():\n global n\n n += 1\n return n"),
    ("default", "def f(seen=[]):\n seen.append(1)\n return len(seen)"),
    ("attribute", "def f():\n f.n = getattr(f, 'n', 0) + 1\n return f.n"),
    ("list_of_class", "class C:\n seen = []\ndef f():\n C.seen.append(1)\n return len(C.seen)"),
    ("closure", "def make(seen):\n return lambda: seen.append(1) or len(seen)\nf = make([])"),
    ("imported", "import variable\ndef f():\n return variable.f()"),
];

fn every_place_where_python_keeps_state_counts() {
    let sandbox = Sandbox::new();
    for (name, source) in PYTHON_COUNTERS {
        sandbox.file(format!("{name}.py"), source);
        assert_counts(&sandbox, &format!("REGISTER '{name}.py' USING python AS udfs;"), "udfs.f()", 20_000);
    }
    assert_counts(&sandbox, "REGISTER 'closure.py' USING jython AS udfs;", "udfs.f()", 20_000);
}

fn every_place_where_javascript_keeps_state_counts() {
    let sandbox = Sandbox::new();
    for (name, source) in [
        ("variable", "var n = 0; function f() { return ++n; }"),
        ("property", "f.n = 0; function f() { return ++f.n; }"),
        ("closure", "var f = (function () { var n = 0; return function () { return ++n; }; })();"),
    ] {
        sandbox.file(format!("{name}.js"), format!("{source} f.outputSchema = 'n:long';"));
        assert_counts(
            &sandbox,
            &format!("REGISTER '{name}.js' USING javascript AS udfs;"),
            "udfs.f()",
            20_000,
        );
    }
}

/// Pig starts a process for each.
fn each_use_in_python_starts_afresh() {
    let sandbox = Sandbox::new();
    sandbox.file("udfs.py", PYTHON_COUNTERS[0].1).file("a.txt", numbers(2));
    let script = "SET pigiron.threads 1; REGISTER 'udfs.py' USING python AS udfs;
        b = FOREACH (LOAD 'a.txt') GENERATE udfs.f(); DUMP b; DUMP b;";
    assert_eq!(sandbox.script(script).success(), "(1)\n(2)\n".repeat(2));
}

/// Each call leaves its argument in the file's variable and in a module's, and gives what it then finds there.
fn threads_that_share_a_jvm_share_no_variables() {
    const ROWS: usize = 60_000;
    let source = "import string
from java.lang import Thread
from java.lang.management import ManagementFactory
@outputSchema('t:(is_kept:boolean, process:chararray, thread:chararray)')
def f(n):
    global last
    last = string.last = n
    getattr(Thread, 'yield')()
    process = ManagementFactory.getRuntimeMXBean().getName() if n % 100 == 0 else None
    return last == string.last == n, process, Thread.currentThread().getName()";
    let script = format!(
        "{SMALL_TASKS} SET pigiron.udf.parallel true; REGISTER 'udfs.py' USING jython AS udfs;
        b = FOREACH (LOAD 'a.txt' AS (n:int)) GENERATE FLATTEN(udfs.f(n));
        c = FOREACH (GROUP b ALL) {{
            kept = FILTER b BY is_kept; processes = DISTINCT b.process; threads = DISTINCT b.thread;
            GENERATE COUNT(kept), COUNT(processes), (COUNT(threads) > 1 ? 'several' : 'one');
        }}
        DUMP c;"
    );
    let sandbox = Sandbox::new();
    sandbox.file("udfs.py", source).file("a.txt", numbers(ROWS));
    assert_eq!(sandbox.script(&script).success(), format!("({ROWS},1,several)\n"));
}

/// A function that is taken for one with state loses its threads, and no result shows that.
fn imports_and_constants_are_no_state() {
    let source = "import collections, module_state, re, sys
from math import sqrt
from pig_util import outputSchema
Pair, WORD, LIMITS = collections.namedtuple('Pair', 'a b'), re.compile('a'), (1, 2.5)
@outputSchema('state:boolean')
def f():
    return module_state.may_keep_state(globals())";
    let sandbox = Sandbox::new();
    sandbox.file("udfs.py", source).file("a.txt", "1");
    for language in ["python", "jython"] {
        let script = format!(
            "REGISTER 'udfs.py' USING {language} AS udfs; DUMP (FOREACH (LOAD 'a.txt') GENERATE udfs.f());"
        );
        assert_eq!(sandbox.script(&script).success(), "(false)\n", "{language}");
    }
}
