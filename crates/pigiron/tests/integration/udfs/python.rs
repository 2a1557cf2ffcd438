//! Functions on CPython and Jython.

use crate::sandbox::Sandbox;

tests![
    type_hints_stand_for_a_schema,
    a_result_may_be_the_same_object_each_time,
    jython_imports_whole_java_packages
];

fn output(source: &str, calls: &str) -> String {
    let script = format!(
        "REGISTER 'udfs.py' USING python AS udfs; a = LOAD 'a.txt' AS (w:chararray);
        b = FOREACH a GENERATE {calls}; DESCRIBE b; DUMP b;"
    );
    Sandbox::new().file("a.txt", "é b\nc\n").file("udfs.py", source).script(&script).success()
}

fn type_hints_stand_for_a_schema() {
    let source = "
from __future__ import annotations
from typing import Iterator, NamedTuple, Optional

class Word(NamedTuple):
    text: str
    size: int

def half(w: OnlyForTypeCheckers) -> Optional[float]:
    return len(w) / 2 if ' ' in w else None

def words(w: str) -> Iterator[Word]:
    yield from (Word(word, len(word)) for word in w.split())

def facts(w: str) -> dict[str, bool]:
    return {'short': len(w) == 1}
";
    let expected = "b: {double,{(text: chararray,size: long)},map[boolean]}
(1.5,{(é,1),(b,1)},[short#false])
(,{(c,1)},[short#true])
";
    assert_eq!(output(source, "udfs.half(w), udfs.words(w), udfs.facts(w)"), expected);
}

fn a_result_may_be_the_same_object_each_time() {
    let source = "seen = []\n@outputSchema('s:{(w:chararray)}')\ndef f(w):\n seen.append(w)\n return seen";
    assert_eq!(output(source, "udfs.f(w)"), "b: {s: {(w: chararray)}}\n({(é b)})\n({(é b),(c)})\n");
}

fn jython_imports_whole_java_packages() {
    let source = "import java.text
from java.util import *
def f():
    return java.text.MessageFormat.format('{0}!', [TreeSet(['b', 'a'])])";
    let script = "REGISTER 'udfs.py' USING jython AS udfs; DUMP (FOREACH (LOAD 'a.txt') GENERATE udfs.f());";
    assert_eq!(
        Sandbox::new().file("a.txt", "1").file("udfs.py", source).script(script).success(),
        "([a, b]!)\n"
    );
}
