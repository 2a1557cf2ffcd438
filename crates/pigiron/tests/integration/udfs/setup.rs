//! The cache of built hosts, and what users are told when something is not installed.

use std::fs;

use super::{misbehaving, misbehaving_in, on_words, sandbox};
use crate::sandbox::{BINARY, Run, Sandbox};

tests![
    two_runs_can_race_to_fill_the_cache,
    a_jar_alone_needs_no_java,
    a_missing_runtime_is_named,
    a_missing_library_names_its_package,
    a_missing_class_names_its_jars,
];

fn two_runs_can_race_to_fill_the_cache() {
    let cache = Sandbox::new();
    cache.file("pigiron/.building-of-a-killed-run/Main.class", "");
    let race = || {
        let sandbox = sandbox();
        sandbox.file("script.pig", on_words("REGISTER sample.jar;", "sample.Count()"));
        Run::of(sandbox.command(BINARY).arg("script.pig").env("XDG_CACHE_HOME", cache.path(""))).success();
        assert_eq!(sandbox.parts("out"), ["1\n2\n3\n"]);
    };
    std::thread::scope(|scope| {
        scope.spawn(race);
        race();
    });
    let built = fs::read_dir(cache.path("pigiron")).unwrap().map(|entry| entry.unwrap().file_name());
    let mut kinds: Vec<_> =
        built.map(|name| name.to_string_lossy().split('-').next().map(str::to_owned)).collect();
    kinds.sort();
    assert_eq!(kinds, ["Java", "logging"].map(|kind| Some(kind.to_owned())));
}

fn without_programs(sandbox: &Sandbox, script: &str) -> Run {
    let mut command = sandbox.file("script.pig", script).command(BINARY);
    Run::of(command.arg("script.pig").env("PATH", sandbox.path("none")).env_remove("JAVA_HOME"))
}

fn a_jar_alone_needs_no_java() {
    let sandbox = sandbox();
    without_programs(&sandbox, &on_words("REGISTER sample.jar;", "UPPER(w)")).success();
    assert_eq!(sandbox.parts("out"), ["GOOD\nBAD\nFINE\n"]);
}

fn a_missing_runtime_is_named() {
    let sandbox = sandbox();
    without_programs(&sandbox, &misbehaving("throw")).assert_fails(6, "install a JDK");
    without_programs(&sandbox, &misbehaving_in("python", "pass", &sandbox)).assert_fails(6, "install Python");
}

fn a_missing_library_names_its_package() {
    let sandbox = sandbox();
    let run = |script: &str, class_path: &str| {
        let mut command = sandbox.file("script.pig", script).command(BINARY);
        Run::of(
            command.args(["-Dpigiron.java.libraries=none", "script.pig"]).env("PIG_CLASSPATH", class_path),
        )
    };
    run(&misbehaving("throw"), "").assert_fails(6, "libjoda-time-java");
    let required = "/usr/share/java/joda-time*:/usr/share/java/commons-logging*";
    run(&misbehaving_in("jython", "pass", &sandbox), required).assert_fails(6, "the package jython");
}

fn a_missing_class_names_its_jars() {
    let sandbox = sandbox();
    sandbox.script(&misbehaving("link")).assert_fails(2, "hbase.Region needs HBase's client jars");
    sandbox
        .script(&on_words("", "sample.Count()"))
        .assert_fails(6, "REGISTER the jar that holds sample.Count");
    let table = "'hbase://t' USING org.apache.pig.backend.hadoop.hbase.HBaseStorage('f:c')";
    for script in [format!("a = LOAD {table}; DUMP a;"), format!("STORE (LOAD 'words.txt') INTO {table};")] {
        sandbox.script(&script).assert_fails(6, "needs the jars of Pig, Hadoop and HBase");
    }
}
