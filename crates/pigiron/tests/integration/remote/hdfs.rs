//! What is particular to HDFS: Hadoop's own view of our files, the default file system, and a server that dies.

use std::io::Write;

use super::servers::{Hdfs, site_file};
use super::{Place, lines};
use crate::sandbox::{BINARY, Run};

tests![
    hadoop_reads_what_we_write_and_we_what_it_writes,
    plain_paths_follow_the_default_file_system,
    permissions_and_appends,
    two_names_of_one_server_lose_nothing,
    a_copy_has_its_name_only_when_it_is_whole,
    a_data_node_that_dies_in_mid_upload_leaves_nothing,
];

fn hadoop_reads_what_we_write_and_we_what_it_writes() {
    let (place, hdfs, text) = (Place::hdfs(), Hdfs::shared(), lines(100_000));
    place.local.file("in/a.txt", &text);
    hdfs.shell(&place.local, &["-put", "in", &place.uri]);
    place.run("STORE (LOAD '$R/a.txt') INTO '$R/out';").success();
    assert!(hdfs.shell(&place.local, &["-cat", &format!("{}/out/part-*", place.uri)]) == text);
    let words = |listing: String| listing.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
    let theirs = hdfs.shell(&place.local, &["-ls", &place.uri]);
    assert_eq!(words(place.run("fs -ls $R").success()), words(theirs));
}

fn plain_paths_follow_the_default_file_system() {
    let (place, root) = (Place::hdfs(), Hdfs::shared().root());
    let (_, port) = root.rsplit_once(':').unwrap();
    let local = &place.local;
    local.file("conf/core-site.xml", site_file(&[("fs.defaultFS".into(), "hdfs://service".into())]));
    let service = [
        ("dfs.ha.namenodes.service", "one".into()),
        ("dfs.namenode.rpc-address.service.one", format!("127.0.0.1:{port}")),
    ];
    local.file("conf/hdfs-site.xml", site_file(&service.map(|(key, value)| (key.into(), value))));
    local.file("a.txt", "local\n").file("b.txt", "remote\n").file("macros.pig", "");
    let run = |mode: &str, script: &str| {
        let mut command = local.command(BINARY);
        Run::of(command.env("HADOOP_CONF_DIR", "conf").args(["-x", mode, "-e", script])).success()
    };
    let home = run("mapreduce", "pwd").trim().strip_prefix("hdfs://service").unwrap().to_owned();
    assert!(home.starts_with("/user/"));
    let script = format!(
        "IMPORT 'macros.pig'; copyFromLocal b.txt a.txt; STORE (LOAD 'a.txt') INTO 'out';
        DUMP (LOAD 'out,{home}/a.txt,hdfs://{home}/a.txt,file:a.txt');"
    );
    assert_eq!(run("tez", &script), "(remote)\n(remote)\n(remote)\n(local)\n");
    assert_eq!(run("local", "DUMP (LOAD 'a.txt');"), "(local)\n");
    assert!(!local.path("out").exists());
}

fn permissions_and_appends() {
    let place = Place::hdfs();
    place.local.file("a.txt", "1\n");
    let script =
        "fs -appendToFile a.txt $R/log; fs -appendToFile a.txt $R/log; cat $R/log; fs -chmod -R 700 $R";
    assert_eq!(place.run(script).success(), "1\n1\n");
    let refused = Run::of(place.command("DUMP (LOAD '$R/log');").env("HADOOP_USER_NAME", "stranger"));
    refused.assert_fails(6, "Permission denied: user=stranger");
    assert!(!refused.stderr.contains("\tat "));
}

fn two_names_of_one_server_lose_nothing() {
    let place = Place::hdfs();
    let other = place.uri.replace("127.0.0.1", "localhost");
    place.local.file("in/a", "1\n");
    place.run(&format!("fs -put in $R/in; mv $R/in {other}")).assert_fails(5, "already exists");
    place.run(&format!("mv $R/in {other}/in/deeper")).success();
    assert_eq!(place.listing(), ["in", "in/deeper", "in/deeper/a"]);
}

fn a_copy_has_its_name_only_when_it_is_whole() {
    let place = Place::hdfs();
    std::thread::scope(|scope| {
        let (mut pipe, run) = place.start_on_pipe(scope, "pipe", place.command("fs -put pipe $R/a"));
        pipe.write_all(lines(100_000).as_bytes()).unwrap();
        assert_eq!(place.listing(), ["._COPYING_.a"]);
        drop(pipe);
        run.join().unwrap().success();
    });
    assert_eq!(place.listing(), ["a"]);
}

fn a_data_node_that_dies_in_mid_upload_leaves_nothing() {
    let mut hdfs = Hdfs::start();
    let (place, text) = (Place::new(&hdfs.root(), ""), lines(200_000));
    place.run("mkdir $R").success();
    std::thread::scope(|scope| {
        let (mut pipe, run) =
            place.start_on_pipe(scope, "a.txt", place.command("STORE (LOAD 'a.txt') INTO '$R/out';"));
        pipe.write_all(text.as_bytes()).unwrap();
        assert!(place.listing().iter().any(|name| name.ends_with("part-m-00000")));
        hdfs.data_node = None;
        // The job may end before it has read this.
        let _ = pipe.write_all(text.as_bytes());
        drop(pipe);
        run.join().unwrap().assert_fails(2, "cannot write");
    });
    assert_eq!(place.listing(), [""; 0]);
}
