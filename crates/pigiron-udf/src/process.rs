//! A child process that cannot outlive pigiron, nor can any that it starts.
//!
//! They form a process group with a small shell, which waits on a pipe from pigiron. However pigiron ends, even
//! by `kill -9`, that pipe closes and the shell kills the group.

use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::task_folder::TaskFolder;

/// How long a wait lasts before it looks whether the job was cancelled.
pub const PATIENCE: Duration = Duration::from_millis(100);

/// `$1` is the task folder, if there is one.
const WATCHDOG: &str = r#"trap '' HUP INT TERM; read -r _; [ -z "$1" ] || rm -rf "$1"; kill -s KILL 0"#;

pub struct Process {
    pub child: Child,
    pub folder: Option<TaskFolder>,
    watchdog: Child,
}

impl Process {
    pub fn start(mut command: Command, folder: Option<TaskFolder>) -> io::Result<Process> {
        let path = folder.as_ref().map(TaskFolder::path);
        let mut watchdog = Command::new("/bin/sh");
        watchdog.args(["-c", WATCHDOG, "pigiron-watchdog"]).args(path).process_group(0);
        let mut watchdog =
            watchdog.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        if let Some(path) = path {
            command.current_dir(path).env("PWD", path);
        }
        match command.process_group(watchdog.id() as i32).spawn() {
            Ok(child) => Ok(Process { child, folder, watchdog }),
            Err(error) => watchdog.wait().and(Err(error)),
        }
    }

    /// `None` if it is still running after that long.
    pub fn status_within(&mut self, time: Duration) -> Option<ExitStatus> {
        let start = Instant::now();
        loop {
            match self.child.try_wait() {
                Ok(None) if start.elapsed() < time => std::thread::sleep(Duration::from_millis(1)),
                status => return status.ok().flatten(),
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
        self.folder = None;
        // Waiting closes its input first.
        let _ = self.watchdog.wait();
    }
}

/// Runs a tool to its end. If it fails, the error is what it complained of.
pub fn run(mut command: Command) -> io::Result<()> {
    command.stdout(Stdio::null()).stderr(Stdio::piped());
    let (mut process, mut complaint) = (Process::start(command, None)?, Vec::new());
    process.child.stderr.take().map(|mut stderr| stderr.read_to_end(&mut complaint)).transpose()?;
    let status = process.child.wait()?;
    let failure = || io::Error::other(format!("{status}\n{}", String::from_utf8_lossy(&complaint)));
    status.success().then_some(()).ok_or_else(failure)
}
