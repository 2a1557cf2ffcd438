//! `pig.blacklist` and `pig.whitelist` from outside a script hold wherever the script leads.

use crate::sandbox::Sandbox;

tests![
    blocking_sh_blocks_every_program,
    operators_are_found_wherever_they_stand,
    a_script_can_only_tighten_the_lists,
    the_start_up_script_sets_lists_for_good,
];

fn blocking_sh_blocks_every_program() {
    let sandbox = Sandbox::new();
    sandbox.file("a.txt", "1\n").file(".conf/pig.properties", "pig.blacklist=sh\n");
    sandbox
        .file("sh.pig", "sh touch ran\n")
        .file("quote.pig", "%declare x `touch ran`\n")
        .file("p", "x=`touch ran`\n");
    for script in [
        "sh touch ran",
        "%default x `touch ran`",
        "set pig.blacklist ''\nsh touch ran",
        "set pig.blacklist ''\nrun quote.pig",
        "exec sh.pig",
        "run -param_file p a.txt",
        "run -param x=`true` a.txt",
        "IMPORT 'quote.pig';",
        "DEFINE m() RETURNS void {\n%declare x `touch ran`\n} m();",
        "explain -script quote.pig",
        "DEFINE c `touch ran`;",
        "a = STREAM (LOAD 'a.txt') THROUGH `touch ran`;",
    ] {
        let run = sandbox.script(script);
        assert!(run.code != Some(0) && run.stderr.contains("is not permitted"), "{script}: {}", run.stderr);
        assert!(!sandbox.path("ran").exists(), "{script}");
    }
}

fn operators_are_found_wherever_they_stand() {
    for statement in [
        "DUMP (DISTINCT (CROSS a, b));",
        "c = FOREACH (COGROUP a ALL, b ALL) { x = CROSS a, b; GENERATE x; }",
        "DEFINE m(a, b) RETURNS c { $c = CROSS $a, $b; } c = m(a, b);",
    ] {
        let script = format!("a = LOAD 'a'; b = LOAD 'b'; {statement}");
        Sandbox::new()
            .run(&["-Dpig.blacklist=Cross", "-e", &script])
            .assert_fails(6, "`cross` is not permitted");
    }
}

fn a_script_can_only_tighten_the_lists() {
    let run = |script| Sandbox::new().run(&["-Dpig.whitelist=set,load,filter", "-e", script]);
    run("a = FILTER (LOAD 'a') BY true;").success();
    run("set pig.whitelist 'load,limit'; a = LIMIT (LOAD 'a') 1;")
        .assert_fails(6, "`limit` is not permitted");
    run("set pig.whitelist load; a = FILTER (LOAD 'a') BY true;")
        .assert_fails(6, "`filter` is not permitted");
}

fn the_start_up_script_sets_lists_for_good() {
    let sandbox = Sandbox::new();
    sandbox.file(".home/.pigbootup", "set pig.blacklist sh\n").file("quote.pig", "%declare x `touch ran`\n");
    sandbox.script("set pig.blacklist ''\nsh touch ran").assert_fails(6, "`sh` is not permitted");
    sandbox.run(&["-dryrun", "quote.pig"]).assert_fails(5, "`sh` is not permitted");
    assert!(!sandbox.path("ran").exists());
}
