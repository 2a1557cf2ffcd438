//! A JVM or a CPython, and the socket on which it answers.

use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use pigiron_values::{Result, ValueError};

use crate::launch::{Launch, Runtime};
use crate::message::Message;
use crate::process::{PATIENCE, Process};
use crate::task_folder::TaskFolder;

/// For shutdown hooks and the flushing of files.
const TIME_TO_END: Duration = Duration::from_secs(5);

pub struct Worker {
    socket: UnixStream,
    process: Process,
    runtime: Runtime,
    cancel: Arc<AtomicBool>,
    /// Why it cannot be asked anything more.
    failure: Option<String>,
}

impl Worker {
    pub fn start(launch: &Launch, cancel: &Arc<AtomicBool>) -> Result<Worker> {
        let start = || {
            let (socket, theirs) = UnixStream::pair()?;
            socket.set_read_timeout(Some(PATIENCE))?;
            socket.set_write_timeout(Some(PATIENCE))?;
            let mut command = Command::new(&launch.program);
            command.args(&launch.arguments).stdin(OwnedFd::from(theirs));
            // Pig drops what these functions print.
            if launch.runtime == Runtime::Python {
                command.stdout(io::stderr());
            }
            let folder = (!launch.links.is_empty()).then(|| TaskFolder::new(&launch.links, Vec::new()));
            let process = Process::start(command, folder.transpose()?)?;
            Ok(Worker { socket, process, runtime: launch.runtime, cancel: cancel.clone(), failure: None })
        };
        start().map_err(|why: io::Error| {
            ValueError::new(format!("cannot start {}: {why}", launch.program.display()))
        })
    }

    /// Readies it for another task, if it can take one.
    pub fn resume(&self) -> bool {
        self.failure.is_none() && self.process.folder.iter().all(|folder| folder.catch_up().is_ok())
    }

    /// Sends a message and waits for the next one.
    pub fn exchange(&mut self, message: &Message) -> Result<Message> {
        if let Some(failure) = &self.failure {
            return Err(ValueError::new(failure));
        }
        let frame = message.encode()?;
        self.write_all(&frame).and_then(|()| Message::read(self)).map_err(|cause| {
            let failure = self.explain(&cause);
            ValueError::new(&*self.failure.insert(failure))
        })
    }

    fn explain(&mut self, cause: &io::Error) -> String {
        if self.cancel.load(Ordering::Relaxed) {
            return "interrupted".to_owned();
        }
        match self.process.status_within(TIME_TO_END) {
            Some(status) => format!("the {:?} process ended unexpectedly ({status})", self.runtime),
            None => format!("the {:?} process stopped answering: {cause}", self.runtime),
        }
    }

    /// Waits for as long as the job runs and the process lives. One that it started may hold the socket open.
    fn patiently<T>(&mut self, mut attempt: impl FnMut(&mut UnixStream) -> io::Result<T>) -> io::Result<T> {
        loop {
            match attempt(&mut self.socket) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                result => return result,
            }
            if self.cancel.load(Ordering::Relaxed) || self.process.child.try_wait()?.is_some() {
                return Err(ErrorKind::BrokenPipe.into());
            }
        }
    }
}

impl Read for Worker {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.patiently(|socket| socket.read(bytes))
    }
}

impl Write for Worker {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.patiently(|socket| socket.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if self.failure.is_none() && self.socket.shutdown(Shutdown::Write).is_ok() {
            self.process.status_within(TIME_TO_END);
        }
    }
}
