//! What Java classes can do besides computing a value.

use std::path::PathBuf;

use super::{numbers, on_words, sandbox};
use crate::sandbox::files_under;

tests![
    only_the_fields_in_use_cross,
    cache_and_ship_files_appear_beside_the_others,
    a_storer_writes_each_part,
    a_storer_that_fails_leaves_nothing,
    methods_of_the_jdk_can_be_invoked,
    the_results_of_one_batch_may_exceed_the_heap,
    a_tuple_that_its_schema_calls_a_bag_is_a_tuple,
    the_first_stage_gets_the_arguments_after_the_bag,
];

fn only_the_fields_in_use_cross() {
    let load = "REGISTER sample.jar; a = LOAD 'words.txt' USING sample.Opaque() AS (w:chararray, opaque);";
    let sandbox = sandbox();
    assert_eq!(
        sandbox.script(&format!("{load} DUMP (FOREACH a GENERATE w);")).success(),
        "(good)\n(bad)\n(fine)\n"
    );
    sandbox.script(&format!("{load} DUMP a;")).assert_fails(6, "java.lang.Object, which is not a Pig type");
}

fn cache_and_ship_files_appear_beside_the_others() {
    let sandbox = sandbox();
    sandbox.file("far/one.txt", "cached\n").file("far/two.txt", "shipped\n");
    let script = "REGISTER sample.jar; DEFINE read sample.SideFile('far/one.txt#nick', 'far/two.txt');
        a = LIMIT (LOAD 'words.txt') 1;
        STORE (FOREACH a GENERATE read('nick'), read('two.txt'), read('words.txt')) INTO 'out';
        exec;
        DUMP (FOREACH a GENERATE read('out/part-r-00000'));";
    assert_eq!(sandbox.script(script).success(), "(cached\tshipped\tgood)\n");
    assert!(!sandbox.path("nick").exists() && !sandbox.path("two.txt").exists());
    let absent = "REGISTER sample.jar; DEFINE read sample.SideFile('none#nick', 'words.txt');";
    sandbox.script(&on_words(absent, "read(w)")).assert_fails(6, "cannot use the file none#nick");
}

fn a_storer_writes_each_part() {
    let sandbox = sandbox();
    let script = "REGISTER sample.jar; a = FOREACH (LOAD 'a.txt' AS (n:int)) GENERATE n, -n;
        STORE (ORDER a BY n PARALLEL 3) INTO 'out' USING sample.PickyStorer();";
    sandbox.file("a.txt", numbers(3000)).script(script).success();
    let names = ["_SUCCESS", "part-r-00000", "part-r-00001", "part-r-00002"];
    assert_eq!(files_under(&sandbox.path("out")), names.map(PathBuf::from).into());
    assert!(sandbox.parts("out").iter().all(|part| !part.is_empty()));
    assert_eq!(sandbox.parts("out").concat(), (1..=3000).map(|n| format!("{n}|-{n}\n")).collect::<String>());
}

fn a_storer_that_fails_leaves_nothing() {
    let sandbox = sandbox();
    let script = "REGISTER sample.jar; a = DISTINCT (LOAD 'words.txt' AS (w:chararray)) PARALLEL 3;
        STORE a INTO 'out' USING sample.PickyStorer();";
    let before = sandbox.file("script.pig", script).files();
    sandbox.script(script).assert_fails(2, "sample.PickyStorer failed on (bad)");
    assert!(sandbox.files() == before && !sandbox.path("out").exists());
}

fn methods_of_the_jdk_can_be_invoked() {
    let sandbox = sandbox();
    let definitions = "DEFINE decode InvokeForString('java.net.URLDecoder.decode', 'String String');
        DEFINE parse InvokeForLong('java.lang.Long.parseLong', 'String int');";
    let calls = "decode('a%20b', 'UTF-8'), parse('ff', 16), INVOKE&Math.abs(-3), INVOKE(w)concat('!')";
    sandbox.script(&on_words(definitions, calls)).success();
    assert_eq!(
        sandbox.parts("out"),
        [["good", "bad", "fine"].map(|w| format!("a b\t255\t3\t{w}!\n")).concat()]
    );
    sandbox.script(&on_words("", "INVOKE&Math.abs(w)")).assert_fails(6, "there is no method Math.abs");
}

fn on_all_words(expression: &str) -> String {
    let script = format!(
        "REGISTER sample.jar; a = LOAD 'words.txt' AS (w:chararray);
        DUMP (FOREACH (GROUP a ALL) GENERATE {expression});"
    );
    sandbox().script(&script).success()
}

fn a_tuple_that_its_schema_calls_a_bag_is_a_tuple() {
    assert_eq!(
        on_all_words("sample.First(a), sample.First(a).w, FLATTEN(sample.First(a))"),
        "((good),good,good)\n"
    );
}

fn the_first_stage_gets_the_arguments_after_the_bag() {
    assert_eq!(on_all_words("sample.Weight(a, 10)"), "(31)\n");
}

fn the_results_of_one_batch_may_exceed_the_heap() {
    let script = "SET pigiron.java.options '-Xmn8m -Xmx128m'; REGISTER sample.jar;
        a = FOREACH (LOAD 'a.txt' AS (n:int)) GENERATE n, sample.Padding(n * 1000) AS padding;
        DUMP (FOREACH (GROUP (FILTER a BY SIZE(padding) == n * 1000) ALL) GENERATE COUNT($1));";
    assert_eq!(sandbox().file("a.txt", numbers(500)).script(script).success(), "(500)\n");
}
