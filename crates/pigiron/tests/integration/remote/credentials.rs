//! Where S3's credentials come from, and that they go nowhere else.

use std::io::{BufRead, BufReader, Write};
use std::process::Command;

use super::Place;
use super::servers::{ACCESS_KEY, BUCKET, SECRET_KEY, listen, site_file};
use crate::sandbox::Run;

tests![
    every_source_is_read,
    a_missing_or_unusable_source_is_named,
    the_machines_role_comes_last,
    none_is_ever_shown
];

const LOAD: &str = "DUMP (LOAD '$R/a.txt');";

fn place() -> Place {
    let place = Place::s3();
    place.local.file("a.txt", "1\n");
    place.run("fs -put a.txt $R/a.txt").success();
    place
}

fn without_keys(place: &Place, script: &str) -> Command {
    let mut command = place.command(script);
    command.env_remove("AWS_ACCESS_KEY_ID").env_remove("AWS_SECRET_ACCESS_KEY");
    command
}

fn every_source_is_read() {
    let place = place();
    let set =
        |id: &str, secret: &str| format!("SET {id} '{ACCESS_KEY}'; SET {secret} '{SECRET_KEY}'; {LOAD}");
    let bucket = format!("fs.s3a.bucket.{BUCKET}");
    for script in [
        set("fs.s3a.access.key", "fs.s3a.secret.key"),
        set("fs.s3n.awsAccessKeyId", "fs.s3n.awsSecretAccessKey"),
        "SET fs.s3a.secret.key wrong;".to_owned()
            + &set(&format!("{bucket}.access.key"), &format!("{bucket}.secret.key")),
        format!("cd s3n://{ACCESS_KEY}:{SECRET_KEY}@{BUCKET}; DUMP (LOAD '{}/a.txt');", place.name),
        format!("DUMP (LOAD 's3n://{ACCESS_KEY}:{SECRET_KEY}@{BUCKET}/{}/a.txt');", place.name),
    ] {
        let mut command = place.command(&script);
        command.env("AWS_SECRET_ACCESS_KEY", "wrong").env("AWS_SESSION_TOKEN", "of-other-keys");
        assert_eq!(Run::of(&mut command).success(), "(1)\n");
    }

    let profile = format!("[work]\naws_access_key_id = {ACCESS_KEY}\naws_secret_access_key = {SECRET_KEY}\n");
    place.local.file(".home/.aws/credentials", format!("[default]\naws_access_key_id = other\n{profile}"));
    assert_eq!(Run::of(without_keys(&place, LOAD).env("AWS_PROFILE", "work")).success(), "(1)\n");

    let settings =
        [("access.key", ACCESS_KEY), ("secret.key", "${env.SECRET}"), ("endpoint", &place.endpoint)];
    place.local.file(
        "conf/core-site.xml",
        site_file(&settings.map(|(key, value)| (format!("fs.s3a.{key}"), value.into()))),
    );
    let mut command = without_keys(&place, LOAD);
    assert_eq!(Run::of(command.env("HADOOP_CONF_DIR", "conf").env("SECRET", SECRET_KEY)).success(), "(1)\n");
}

/// Stands in for the service that gives an EC2 machine its role's keys. It counts its visits in a channel.
fn role_service() -> (String, std::sync::mpsc::Receiver<()>) {
    let ((listener, port), (sender, visits)) = (listen(), std::sync::mpsc::channel());
    std::thread::spawn(move || {
        for mut client in listener.incoming().flatten() {
            let request: Vec<_> = BufReader::new(&client)
                .lines()
                .map_while(|line| line.ok().filter(|it| !it.is_empty()))
                .collect();
            let keys = format!(
                r#"{{"AccessKeyId":"{ACCESS_KEY}","SecretAccessKey":"{SECRET_KEY}","Token":"","Expiration":"2999-01-01T00:00:00Z"}}"#
            );
            let body = if request[0].contains("/the-role ") { &keys } else { "the-role" };
            let _ = sender.send(());
            write!(
                client,
                "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
            )
            .unwrap();
        }
    });
    (format!("http://127.0.0.1:{port}"), visits)
}

fn a_missing_or_unusable_source_is_named() {
    let (place, (service, visits)) = (Place::s3(), role_service());
    let run = |name, value| {
        Run::of(
            without_keys(&place, LOAD).env("AWS_EC2_METADATA_SERVICE_ENDPOINT", &service).env(name, value),
        )
    };
    place.local.file(".home/.aws/config", "[profile sso]\nsso_session = work\n");
    run("AWS_EC2_METADATA_DISABLED", "true").assert_fails(6, "there are no AWS credentials");
    run("AWS_PROFILE", "absent").assert_fails(6, "no AWS profile named absent");
    run("AWS_PROFILE", "sso").assert_fails(6, "aws configure export-credentials");
    run("AWS_ACCESS_KEY_ID", "alone").assert_fails(6, "must be given together");
    assert!(visits.try_recv().is_err());

    let (mut command, (listener, port)) = (without_keys(&place, LOAD), listen());
    command.env("AWS_EC2_METADATA_SERVICE_ENDPOINT", format!("http://127.0.0.1:{port}"));
    std::thread::spawn(move || listener.incoming().for_each(drop));
    Run::of(command.env("AWS_EC2_METADATA_DISABLED", "false")).assert_fails(6, "the machine has no role");
}

fn the_machines_role_comes_last() {
    let (place, (service, visits)) = (place(), role_service());
    let run = |mut command: Command| {
        command.env("AWS_EC2_METADATA_SERVICE_ENDPOINT", &service).env("AWS_EC2_METADATA_DISABLED", "false");
        (Run::of(&mut command).success(), visits.try_recv().is_ok())
    };
    assert_eq!(run(place.command(LOAD)), ("(1)\n".into(), false));
    assert_eq!(run(without_keys(&place, LOAD)), ("(1)\n".into(), true));
}

fn none_is_ever_shown() {
    let place = place();
    let uri = |secret: &str| format!("s3n://{ACCESS_KEY}:{secret}@{BUCKET}/{}", place.name);
    let (right, wrong) = (uri(SECRET_KEY), uri(&format!("{SECRET_KEY}x")));
    let set = format!("SET fs.s3a.access.key '{ACCESS_KEY}'; SET fs.s3a.secret.key '{SECRET_KEY}x';");
    for (script, expected) in [
        (
            format!(
                "a = LOAD '{right}/a.txt'; STORE a INTO '{right}/out'; EXPLAIN; history; exec; ls {right}"
            ),
            "stored 1 row",
        ),
        (format!("a = LOAD '{right}/a.txt'; EXPLAIN -out plan a; cat plan"), "LOAD"),
        (format!("DUMP (LOAD '{right}/absent');"), "does not exist"),
        (format!("DUMP (LOAD '{right}/a{{');"), "never closed"),
        (format!("%default WHERE '{right}'\na = LOAD '$WHERE/a.txt' USING Nothing();"), "Nothing"),
        (format!("rm {right}/absent"), "does not exist"),
        (format!("fs -ls {right}"), "a.txt"),
        (format!("REGISTER '{right}/absent.jar';"), "no such file"),
        (format!("run {wrong}/absent.pig"), "access is denied"),
        (format!("{set} set; set fs.s3a.secret.key; {LOAD}"), "access is denied"),
        (format!("{set} ls s3://{BUCKET}/"), "SignatureDoesNotMatch"),
    ] {
        let run = place.run(&script);
        let shown = String::from_utf8_lossy(&run.stdout).into_owned() + &run.stderr;
        assert!(
            shown.contains(expected) && !shown.contains("secret+") && !shown.contains(ACCESS_KEY),
            "{shown}"
        );
    }
}
