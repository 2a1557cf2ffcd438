//! What is particular to an object store: faults on the way, and a commit without a rename.

use std::io::Write;

use super::proxy::{Direction, Proxy, Rule};
use super::servers::{BUCKET, Minio};
use super::{Place, lines};

tests![
    cut_connections_are_retried,
    an_upload_that_is_always_cut_leaves_nothing,
    a_failed_commit_is_taken_back,
    nothing_is_visible_while_the_job_runs,
    half_of_an_output_is_not_loaded,
    a_file_that_arrives_during_a_move_stays,
    the_three_schemes_are_one_bucket,
    a_missing_bucket_or_server_is_named,
];

const COPY: &str = "SET fs.s3a.attempts.maximum 3; a = LOAD 'a.txt'; STORE a INTO '$R/out';";

fn behind(minio: &Minio, cuts: usize, rule: Rule) -> (Place, Proxy) {
    let proxy = Proxy::start(minio, cuts, rule);
    (Place::new(&format!("s3://{BUCKET}"), &proxy.endpoint), proxy)
}

fn cut_connections_are_retried() {
    let in_upload: Rule = |direction, _, before| direction == Direction::Request && before > 3 << 20;
    let in_download: Rule = |direction, _, before| direction == Direction::Answer && before > 1 << 20;
    let text = lines(200_000);
    for rule in [in_upload, in_download] {
        let (place, proxy) = behind(Minio::shared(), 2, rule);
        place.local.file("a.txt", &text);
        place.run(&format!("{COPY} STORE (LOAD '$R/out') INTO 'back';")).success();
        assert!(place.local.parts("back") == [text.as_str()]);
        assert_eq!(proxy.cuts(), 2);
    }
}

fn an_upload_that_is_always_cut_leaves_nothing() {
    let minio = Minio::start();
    let (place, _) = behind(&minio, usize::MAX, |direction, _, before| {
        direction == Direction::Request && before > 3 << 20
    });
    place.local.file("a.txt", lines(200_000));
    place.run(COPY).assert_fails(2, &format!("{}/out", place.uri));
    assert_eq!((minio.keys(&place.name), minio.unfinished_uploads()), (vec![], 0));
}

fn a_failed_commit_is_taken_back() {
    let is_last_step: Rule = |_, bytes, _| {
        let line = bytes.split(|byte| *byte == b'\r').next().unwrap_or_default();
        line.starts_with(b"PUT ") && line.ends_with(b"/_SUCCESS HTTP/1.1")
    };
    let (place, proxy) = behind(Minio::shared(), usize::MAX, is_last_step);
    place.local.file("a.txt", "1\n");
    place.run(COPY).assert_fails(2, "cannot create");
    assert!(proxy.cuts() > 0);
    assert_eq!(Minio::shared().keys(&place.name), [""; 0]);
}

fn nothing_is_visible_while_the_job_runs() {
    let minio = Minio::start();
    let place = Place::new(&format!("s3://{BUCKET}"), &minio.endpoint());
    std::thread::scope(|scope| {
        let (mut pipe, run) = place.start_on_pipe(scope, "a.txt", place.command(COPY));
        pipe.write_all(lines(100_000).as_bytes()).unwrap();
        while minio.unfinished_uploads() == 0 {
            assert!(!run.is_finished());
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        assert_eq!(minio.keys(&place.name), [""; 0]);
        drop(pipe);
        run.join().unwrap().success();
    });
    assert_eq!(minio.keys(&place.name), ["out/_SUCCESS", "out/part-m-00000"]);
}

/// As a run leaves it that is killed in the middle of its commit.
fn half_of_an_output_is_not_loaded() {
    let place = Place::s3();
    place.local.file("out/part-m-00000", "1\n").file("out/_pigiron_committing", "mark");
    place.run("fs -put out $R/out").success();
    for location in ["$R/out", "$R", "$R/out/part-*"] {
        place.run(&format!("DUMP (LOAD '{location}');")).assert_fails(6, "has not finished");
    }
    place.run("fs -getmerge $R/out all").assert_fails(5, "has not finished");
    assert_eq!(place.run("fs -touchz $R/out/_SUCCESS; DUMP (LOAD '$R/out');").success(), "(1)\n");
}

fn a_file_that_arrives_during_a_move_stays() {
    static LATE: std::sync::OnceLock<String> = std::sync::OnceLock::new();
    let adds_a_file: Rule = |_, bytes, _| {
        if String::from_utf8_lossy(bytes).contains("x-amz-copy-source") {
            Place::s3().run(&format!("fs -touchz {}", LATE.get().unwrap())).success();
        }
        false
    };
    let (place, _) = behind(Minio::shared(), 0, adds_a_file);
    LATE.set(format!("{}/in/late", place.uri)).unwrap();
    place.local.file("in/early", "1\n");
    place.run("fs -put in $R/in; mv $R/in $R/done").success();
    assert_eq!(Minio::shared().keys(&place.name), ["done/early", "in/late"]);
}

fn the_three_schemes_are_one_bucket() {
    let place = Place::s3();
    let at = |scheme: &str| place.uri.replacen("s3", scheme, 1);
    place.local.file("a.txt", "1\n");
    let script = format!(
        "STORE (LOAD 'a.txt') INTO '{}/out'; STORE (LOAD '{}/out') INTO 'back';",
        at("s3n"),
        at("s3a")
    );
    place.run(&script).success();
    assert_eq!(place.local.parts("back"), ["1\n"]);
}

fn a_missing_bucket_or_server_is_named() {
    Place::s3()
        .run("DUMP (LOAD 's3://absent/x');")
        .assert_fails(6, "s3://absent/x: The specified bucket does not exist");
    let (place, _) = behind(Minio::shared(), usize::MAX, |_, _, _| true);
    place
        .run("SET fs.s3a.attempts.maximum 1; DUMP (LOAD '$R/x');")
        .assert_fails(6, &format!("cannot read {}/x", place.uri));
}
