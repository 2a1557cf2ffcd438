//! What serves one thread of the engine: a process of its own, or one thread of a JVM that all share.

use std::sync::Arc;

use parking_lot::Mutex;
use pigiron_values::Result;

use crate::connection::Connection;
use crate::message::Message;

pub struct Worker {
    pub connection: Arc<Connection>,
    /// Locked for each exchange. `None` is the process's main thread.
    lane: Mutex<Option<usize>>,
}

impl Worker {
    pub fn new(connection: Arc<Connection>, lane: Option<usize>) -> Worker {
        Worker { connection, lane: Mutex::new(lane) }
    }

    pub fn exchange(&self, message: Message) -> Result<Message> {
        let lane = self.lane.lock();
        self.connection.exchange(&message.with("lane", *lane))
    }
}
