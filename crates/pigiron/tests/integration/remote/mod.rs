//! S3 and HDFS, against a real MinIO and a real NameNode and DataNode on this machine's loopback address.

mod both;
mod credentials;
mod hdfs;
mod proxy;
mod s3;
mod servers;

use std::fs::File;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{Scope, ScopedJoinHandle};

use libtest_mimic::Trial;

use self::servers::{ACCESS_KEY, BUCKET, Hdfs, Minio, SECRET_KEY};
use crate::sandbox::{BINARY, Run, Sandbox};

pub fn trials() -> Vec<Trial> {
    let all = [both::trials(), credentials::trials(), hdfs::trials(), s3::trials()];
    all.into_iter().flatten().map(|trial| trial.with_ignored_flag(true)).collect()
}

/// A sandbox with a remote folder of its own, which its scripts call `$R`.
struct Place {
    local: Sandbox,
    uri: String,
    /// The last part of `uri`.
    name: String,
    endpoint: String,
}

impl Place {
    fn new(root: &str, endpoint: &str) -> Place {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("test-{}", COUNT.fetch_add(1, Ordering::Relaxed));
        Place { local: Sandbox::new(), uri: format!("{root}/{name}"), name, endpoint: endpoint.to_owned() }
    }

    fn s3() -> Place {
        Place::new(&format!("s3://{BUCKET}"), &Minio::shared().endpoint())
    }

    fn hdfs() -> Place {
        Place::new(&Hdfs::shared().root(), "")
    }

    fn command(&self, script: &str) -> Command {
        let mut command = self.local.command(BINARY);
        command.env("AWS_ACCESS_KEY_ID", ACCESS_KEY).env("AWS_SECRET_ACCESS_KEY", SECRET_KEY);
        if !self.endpoint.is_empty() {
            command.env("AWS_ENDPOINT_URL", &self.endpoint);
        }
        command.args(["-e", &script.replace("$R", &self.uri)]);
        command
    }

    fn run(&self, script: &str) -> Run {
        Run::of(&mut self.command(script))
    }

    /// Its files and folders at any depth, hidden ones too.
    fn listing(&self) -> Vec<String> {
        let listed = String::from_utf8(self.run("fs -ls -R $R").stdout).unwrap();
        listed.lines().map(|line| line.split_once(&format!("{}/", self.uri)).unwrap().1.to_owned()).collect()
    }

    /// Starts a script that loads the pipe `name`, and gives the pipe once the job has begun to read it.
    fn start_on_pipe<'a>(
        &self,
        scope: &'a Scope<'a, '_>,
        name: &str,
        mut command: Command,
    ) -> (File, ScopedJoinHandle<'a, Run>) {
        Run::of(self.local.command("mkfifo").arg(name)).success();
        let run = scope.spawn(move || Run::of(&mut command));
        (File::options().write(true).open(self.local.path(name)).unwrap(), run)
    }
}

/// Numbered lines of 100 bytes.
fn lines(count: usize) -> String {
    (0..count).map(|row| format!("{row:09}\t{row:089}\n")).collect()
}
