//! Where a stage's rows come from.

mod kept;
mod scan;
mod tee;

pub use kept::KeptExec;
pub use scan::{HostedScan, Scan, plan_tasks, storage_filter};
pub use tee::TeeExec;
