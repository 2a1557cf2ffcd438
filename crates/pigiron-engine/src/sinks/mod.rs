//! Where a stage's rows go.

mod hosted;
mod keep;
mod write;

use datafusion_execution::SendableRecordBatchStream;
use futures::future::BoxFuture;

pub use self::hosted::HostedWrite;
pub use self::keep::{Enough, Keep};
pub use self::write::{Parts, Write};
use crate::error::Result;

pub trait Sink: Send + Sync {
    /// Takes one partition. Several are consumed at once, and one may be left unread.
    fn consume(&self, partition: usize, rows: SendableRecordBatchStream) -> BoxFuture<'_, Result<()>>;
}
