//! Nothing that pigiron starts outlives it.

use std::fs;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::{misbehaving, misbehaving_in, sandbox};
use crate::sandbox::{BINARY, Sandbox};

tests![a_jvm_ends_with_pigiron, a_python_ends_with_pigiron, a_pipeline_ends_with_pigiron];

/// Notes its parent, itself and a child that ignores polite signals, and then waits.
const HANG: &str = "#!/bin/sh\ntrap '' INT TERM HUP\nsleep 300 &\necho $PPID $$ $! >pids\nwait\n";

fn a_jvm_ends_with_pigiron() {
    assert_all_end(|_| misbehaving("hang"));
}

fn a_python_ends_with_pigiron() {
    assert_all_end(|sandbox| misbehaving_in("python", "os.system('exec ./hang.sh')", sandbox));
}

fn a_pipeline_ends_with_pigiron() {
    assert_all_end(|_| "STORE (STREAM (LOAD 'words.txt') THROUGH `cat | hang.sh | cat`) INTO 'out';".into());
}

fn assert_all_end(script: impl Fn(&Sandbox) -> String) {
    for signal in ["KILL", "INT"] {
        let sandbox = sandbox();
        sandbox.file("hang.sh", HANG).file("script.pig", script(&sandbox));
        let mut pigiron = sandbox.command(BINARY).arg("script.pig").stderr(Stdio::null()).spawn().unwrap();
        let pids = || fs::read_to_string(sandbox.path("pids")).unwrap_or_default();
        let has_started = eventually(|| pids().ends_with('\n'));
        let were_running = pids().split_whitespace().all(is_running);
        Command::new("sh").args(["-c", &format!("kill -s {signal} {}", pigiron.id())]).status().unwrap();
        assert!(eventually(|| pigiron.try_wait().unwrap().is_some()), "it ignored {signal}");
        assert!(has_started && were_running && !pigiron.wait().unwrap().success());
        assert!(
            eventually(|| !pids().split_whitespace().any(is_running)),
            "{signal} left some of {}",
            pids()
        );
        assert!(!sandbox.path("out").exists());
    }
}

/// A process that has ended may wait a long time for a container's first process to collect it.
fn is_running(pid: &str) -> bool {
    let status = fs::read_to_string(format!("/proc/{pid}/status"));
    status.is_ok_and(|status| !status.contains("(zombie)"))
}

fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !holds() && start.elapsed() < Duration::from_secs(90) {
        std::thread::sleep(Duration::from_millis(10));
    }
    holds()
}
