//! A JVM or a CPython, and the socket on which it answers. Several threads may wait for it, each on its own lane.

use std::collections::HashMap;
use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use pigiron_values::{Result, ValueError};

use crate::launch::{Launch, Runtime};
use crate::message::Message;
use crate::process::{PATIENCE, Process};
use crate::task_folder::TaskFolder;

/// For shutdown hooks and the flushing of files.
const TIME_TO_END: Duration = Duration::from_secs(5);

pub struct Connection {
    socket: UnixStream,
    process: Mutex<Process>,
    runtime: Runtime,
    cancel: Arc<AtomicBool>,
    sending: Mutex<()>,
    inbox: Mutex<Inbox>,
    inbox_changed: Condvar,
    /// Why it cannot be asked anything more.
    failure: OnceLock<String>,
}

/// One of the threads that wait reads the socket for all.
#[derive(Default)]
struct Inbox {
    by_lane: HashMap<usize, Message>,
    has_reader: bool,
    /// A message may be half read.
    is_broken: bool,
}

impl Connection {
    pub fn start(launch: &Launch, cancel: &Arc<AtomicBool>) -> Result<Connection> {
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
            Ok(Connection {
                socket,
                process: Mutex::new(Process::start(command, folder.transpose()?)?),
                runtime: launch.runtime,
                cancel: cancel.clone(),
                sending: Mutex::default(),
                inbox: Mutex::default(),
                inbox_changed: Condvar::new(),
                failure: OnceLock::new(),
            })
        };
        start().map_err(|why: io::Error| {
            ValueError::new(format!("cannot start {}: {why}", launch.program.display()))
        })
    }

    /// Readies it for another task, if it can take one.
    pub fn resume(&self) -> bool {
        self.failure.get().is_none()
            && self.process.lock().folder.iter().all(|folder| folder.catch_up().is_ok())
    }

    /// Sends a message and waits for the next one on its lane, which no other thread may be using.
    pub fn exchange(&self, message: &Message) -> Result<Message> {
        if let Some(failure) = self.failure.get() {
            return Err(ValueError::new(failure));
        }
        let frame = message.encode()?;
        let reply = self.send(&frame).and_then(|()| self.receive(lane(message)));
        reply.map_err(|cause| ValueError::new(self.failure.get_or_init(|| self.explain(&cause))))
    }

    fn send(&self, frame: &[u8]) -> io::Result<()> {
        let _alone = self.sending.lock();
        (&mut &*self).write_all(frame)
    }

    fn receive(&self, own_lane: usize) -> io::Result<Message> {
        let mut inbox = self.inbox.lock();
        loop {
            if let Some(reply) = inbox.by_lane.remove(&own_lane) {
                return Ok(reply);
            }
            if inbox.is_broken {
                return Err(ErrorKind::BrokenPipe.into());
            }
            if inbox.has_reader {
                self.inbox_changed.wait(&mut inbox);
                continue;
            }
            inbox.has_reader = true;
            let reply = MutexGuard::unlocked(&mut inbox, || Message::read(&mut &*self));
            inbox.has_reader = false;
            self.inbox_changed.notify_all();
            inbox.is_broken = reply.is_err();
            let reply = reply?;
            inbox.by_lane.insert(lane(&reply), reply);
        }
    }

    fn explain(&self, cause: &io::Error) -> String {
        if self.cancel.load(Ordering::Relaxed) {
            return "interrupted".to_owned();
        }
        match self.process.lock().status_within(TIME_TO_END) {
            Some(status) => format!("the {:?} process ended unexpectedly ({status})", self.runtime),
            None => format!("the {:?} process stopped answering: {cause}", self.runtime),
        }
    }

    /// Waits for as long as the job runs and the process lives. One that it started may hold the socket open.
    fn patiently<T>(&self, mut attempt: impl FnMut(&UnixStream) -> io::Result<T>) -> io::Result<T> {
        loop {
            match attempt(&self.socket) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                result => return result,
            }
            if self.cancel.load(Ordering::Relaxed) || self.process.lock().child.try_wait()?.is_some() {
                return Err(ErrorKind::BrokenPipe.into());
            }
        }
    }
}

fn lane(message: &Message) -> usize {
    message.count("lane").unwrap_or(0)
}

impl Read for &Connection {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.patiently(|mut socket| socket.read(bytes))
    }
}

impl Write for &Connection {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.patiently(|mut socket| socket.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if self.failure.get().is_none() && self.socket.shutdown(Shutdown::Write).is_ok() {
            self.process.get_mut().status_within(TIME_TO_END);
        }
    }
}
