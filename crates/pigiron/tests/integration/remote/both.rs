//! What must hold on every remote file system.

use std::fs;
use std::io::Write;

use libtest_mimic::Trial;

use super::{Place, lines};
use crate::sandbox::{BINARY, Run};

pub fn trials() -> Vec<Trial> {
    macro_rules! named {
        ($($test:ident),* $(,)?) => { [$((stringify!($test), $test as fn(Place))),*] };
    }
    let tests = named![
        large_files_come_and_go_whole,
        every_format_gives_the_local_rows,
        globs_lists_and_hidden_names,
        a_folder_of_five_thousand_files,
        scripts_parameters_imports_and_code_may_be_remote,
        a_users_loader_and_storer_reach_it,
        functions_read_their_side_files,
        file_commands,
        a_move_mixes_no_folders_and_keeps_the_parent,
        a_failed_run_leaves_nothing,
        one_of_two_racing_runs_succeeds,
        an_output_is_refused_or_replaced,
    ];
    let systems = [("s3", Place::s3 as fn() -> Place), ("hdfs", Place::hdfs)];
    let on = |(system, place): (&'static str, fn() -> Place)| {
        tests.map(|(name, test)| {
            Trial::test(format!("remote::{system}::{name}"), move || {
                test(place());
                Ok(())
            })
        })
    };
    systems.into_iter().flat_map(on).collect()
}

fn large_files_come_and_go_whole(place: Place) {
    let text = lines(200_000);
    place.local.file("a.txt", &text);
    place.run("a = LOAD 'a.txt'; STORE a INTO '$R/out'; b = LOAD '$R/out'; STORE b INTO 'back';").success();
    assert!(place.local.parts("back") == [text]);
    assert_eq!(place.listing(), ["out", "out/_SUCCESS", "out/part-m-00000"]);
}

fn every_format_gives_the_local_rows(place: Place) {
    place.local.file("a.txt", (0..3000).map(|row| format!("{row}\tname {}\n", row % 7)).collect::<String>());
    let formats = [
        ("schema", "PigStorage(',', '-schema')", "PigStorage(',')"),
        ("text.gz", "PigStorage('\\t', '-schema')", "PigStorage()"),
        ("parquet", "ParquetStorer()", "ParquetLoader()"),
        ("avro", "AvroStorage()", "AvroStorage()"),
        ("orc", "OrcStorage()", "OrcStorage()"),
        ("bin", "BinStorage()", "BinStorage()"),
        ("json", "JsonStorage()", "JsonLoader()"),
        ("csv", "CSVExcelStorage()", "CSVExcelStorage(',', 'YES_MULTILINE')"),
    ];
    let script = |folder: &str| {
        let round_trip = |(name, storer, loader)| {
            format!(
                "STORE a INTO '{folder}/{name}' USING {storer}; exec; b = LOAD '{folder}/{name}' USING {loader};
                DESCRIBE b; DUMP (FILTER b BY (int)$0 % 1000 == 1);"
            )
        };
        format!(
            "SET pigiron.split.size 4000; a = LOAD 'a.txt' AS (n:int, name:chararray); {}",
            formats.map(round_trip).concat()
        )
    };
    let expected = place.run(&script("local")).success();
    assert_eq!(expected.matches("(2001,name 6)").count(), formats.len());
    assert_eq!(place.run(&script("$R")).success(), expected);
}

fn globs_lists_and_hidden_names(place: Place) {
    for name in ["2021/a", "2021/deep/b c%20+é", "2021/_skipped/x", "2021/.hidden", "2021-more/c", "2022/a"]
    {
        place.local.file(format!("in/{name}"), name);
    }
    place.run("fs -put in $R/in; mkdir $R/in/2021/empty;").success();
    let load = |location: &str| place.run(&format!("DUMP (LOAD '{location}');"));
    assert_eq!(load("$R/in/2021").success(), "(2021/a)\n(2021/deep/b c%20+é)\n");
    assert_eq!(load("$R/in/202?/a,in/2021-more").success(), "(2021/a)\n(2022/a)\n(2021-more/c)\n");
    assert_eq!(load("$R/in/{2022,2021-*}/../2022/").success(), "(2022/a)\n");
    load("$R/in/2023").assert_fails(6, "/in/2023 does not exist");
    load("$R/in/*/z").assert_fails(6, "matches no files");
    let tagged = place.run("DUMP (LOAD '$R/in/2022' USING PigStorage(',', '-tagPath'));").success();
    assert_eq!(tagged, format!("({}/in/2022/a,2022/a)\n", place.uri));
}

fn a_folder_of_five_thousand_files(place: Place) {
    for number in 0..5000 {
        place.local.file(format!("many/{number:04}"), number.to_string());
    }
    let expected: String = (0..5000).map(|number| format!("({number})\n")).collect();
    place.run("fs -put many $R/many").success();
    assert!(place.run("DUMP (LOAD '$R/many');").success() == expected);
    assert!(place.run("DUMP (LOAD '$R/many/*');").success() == expected);
    place.run("rmf $R/many").success();
    assert_eq!(place.listing(), [""; 0]);
}

fn scripts_parameters_imports_and_code_may_be_remote(place: Place) {
    let script = "IMPORT '$R/app/macros.pig'; REGISTER '$R/app/udfs.py' USING python AS udfs;
        DEFINE with_table `cat table -` CACHE('$R/app/side.txt#table');
        a = shouted('$R/app/$NAME'); DUMP (STREAM a THROUGH with_table); run $R/app/last.pig";
    let local = &place.local;
    local.file("app/main.pig", script.replace("$R", &place.uri)).file("app/parameters", "NAME=a.txt");
    local.file("app/macros.pig", "DEFINE shouted(path) RETURNS b { $b = FOREACH (LOAD '$path' AS (s:chararray)) GENERATE udfs.shout(s); };");
    local.file("app/udfs.py", "def shout(s: str) -> str: return s.upper()").file("app/a.txt", "row");
    local.file("app/side.txt", "side\n").file("app/last.pig", "sh echo last").file("spill/.keep", "");
    place.run("fs -moveFromLocal app $R/app").success();

    let (mut command, app) = (local.command(BINARY), format!("{}/app", place.uri));
    command.envs(place.command("").get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.args(["-Dpigiron.spill.dir=spill", "-param_file", &format!("{app}/parameters")]);
    assert_eq!(Run::of(command.args(["-f", &format!("{app}/main.pig")])).success(), "(side)\n(ROW)\nlast\n");
    assert_eq!(local.files(), ["spill/.keep".into()].into());
}

fn a_users_loader_and_storer_reach_it(place: Place) {
    place.local.file("sample.jar", crate::udfs::jar()).file("a.txt", "good\nfine\n");
    place.run("fs -moveFromLocal sample.jar $R/sample.jar").success();
    let script = "REGISTER '$R/*.jar'; STORE (LOAD 'a.txt') INTO '$R/out' USING sample.PickyStorer();
        b = LOAD '$R/out' USING sample.PickyStorer(); DUMP b;
        rmf $R/out; STORE (LIMIT (LOAD 'a.txt') 1) INTO '$R/out'; DUMP b;";
    assert_eq!(place.run(script).success(), "(good)\n(fine)\n(good)\n");
    assert_eq!(place.listing(), ["out", "out/_SUCCESS", "out/part-r-00000", "sample.jar"]);
}

fn functions_read_their_side_files(place: Place) {
    place.local.file("known.txt", "ash\n").file("a.txt", "ash\nelm\n");
    let script = "fs -put known.txt $R/known; DEFINE build BuildBloom('jenkins', '10', '0.001');
        STORE (FOREACH (GROUP (LOAD 'known.txt' AS (s:chararray)) ALL) GENERATE build($1.s)) INTO '$R/filter'; exec;
        DEFINE may_hold Bloom('$R/filter');
        DUMP (FOREACH (LOAD 'a.txt' AS (s:chararray)) GENERATE may_hold(s), LookupInFiles(s, '$R/known'));";
    assert_eq!(place.run(script).success(), "(true,1)\n(false,0)\n");
}

fn file_commands(place: Place) {
    place.local.file("a.txt", "1\n").file("b.txt", "22\n");
    let script = "mkdir $R/in; cd $R/in; pwd; copyFromLocal a.txt .; fs -put b.txt .; fs -touchz empty;
        cp $R/in ../copy; mv ../copy ../moved; fs -mv ../moved/a.txt ../moved/c.txt; cat ../moved;
        fs -du ../in/*.txt; fs -count .; fs -test -z empty; fs -tail b.txt; fs -getmerge . all.txt;
        copyToLocal ../moved here; fs -rm *.txt; fs -mkdir -p x/y; fs -rmdir x/y; DUMP (LOAD '../moved/c.txt');";
    let printed = place.run(script).success().split_whitespace().collect::<Vec<_>>().join(" ");
    let expected = "$R/in 22 1 2 a.txt 3 b.txt 1 3 5 22 Deleted a.txt Deleted b.txt (1)";
    assert_eq!(printed, expected.replace("$R", &place.uri));
    assert_eq!(fs::read_to_string(place.local.path("all.txt")).unwrap(), "1\n22\n");
    assert_eq!(fs::read_to_string(place.local.path("here/c.txt")).unwrap(), "1\n");

    place.run("cp $R/moved $R/moved/inner").assert_fails(5, "into itself");
    place.run("rmf $R/..").assert_fails(5, "refusing to remove");
    place.run("rm $R/in; rm $R/moved/b.txt").success();
    assert_eq!(place.listing(), ["moved", "moved/c.txt", "moved/empty"]);
}

fn a_move_mixes_no_folders_and_keeps_the_parent(place: Place) {
    place.local.file("new/out/a", "new\n").file("old/out/a", "old\n").file("old/out/b", "");
    place.run("fs -put new $R/new; fs -put old $R/old").success();
    place.run("mv $R/new/out $R/old").assert_fails(5, "cannot move");
    assert_eq!(place.run("cat $R/old/out; mv $R/new/out $R/moved; DUMP (LOAD '$R/new');").success(), "old\n");
    assert_eq!(place.listing(), ["moved", "moved/a", "new", "old", "old/out", "old/out/a", "old/out/b"]);
}

fn a_failed_run_leaves_nothing(place: Place) {
    place.local.file("a.txt", lines(120_000));
    let script =
        "SET pigiron.threads 1; a = LOAD 'a.txt' AS (n:int, text); ASSERT a BY n < 119999, 'too large';
        STORE a INTO '$R/deep/out';";
    assert_ne!(place.run(script).code, Some(0));
    let script = "SET pigiron.threads 1; a = STREAM (LOAD 'a.txt') THROUGH `sh -c \"cat; exit 1\"`; STORE a INTO '$R/out';";
    place.run(script).assert_fails(2, "exit");
    assert!(!place.listing().iter().any(|name| name.contains("part-") || name.contains("staging")));
}

fn one_of_two_racing_runs_succeeds(place: Place) {
    let codes = std::thread::scope(|scope| {
        let start = |name| {
            let script =
                format!("STORE (LOAD '{name}' AS (n:int)) INTO '$R/out' USING PigStorage(',', '-schema');");
            place.start_on_pipe(scope, name, place.command(&script))
        };
        let (mut pipes, runs): (Vec<_>, Vec<_>) = ["0", "1"].map(start).into_iter().unzip();
        pipes.iter_mut().enumerate().for_each(|(number, pipe)| writeln!(pipe, "{number}").unwrap());
        drop(pipes);
        runs.into_iter().map(|run| run.join().unwrap()).collect::<Vec<_>>()
    });
    let winner = codes.iter().position(|run| run.code == Some(0)).unwrap();
    codes[1 - winner].assert_fails(2, "already exists");
    assert_eq!(place.run("DUMP (LOAD '$R/out');").success(), format!("({winner})\n"));
    assert_eq!(
        place.listing(),
        ["out", "out/.pig_header", "out/.pig_schema", "out/_SUCCESS", "out/part-m-00000"]
    );
}

fn an_output_is_refused_or_replaced(place: Place) {
    place.local.file("a.txt", "1\n2\n");
    place.run("STORE (DISTINCT (LOAD 'a.txt') PARALLEL 2) INTO '$R/out';").success();
    place.run("STORE (LOAD 'a.txt') INTO '$R/out';").assert_fails(6, "already exists");
    let script = "a = LOAD '$R/out' AS (n:int); b = DISTINCT (FILTER a BY n > 1);
        STORE b INTO '$R/out' USING PigStorage(',', '-overwrite true'); exec; DUMP a;";
    assert_eq!(place.run(script).success(), "(2)\n");
    assert_eq!(place.listing(), ["out", "out/_SUCCESS", "out/part-r-00000"]);
}
