//! Other people's code, in child processes.
//!
//! ```text
//! the planner ─ bind ─▶ a worker ─▶ a recipe, which the plan holds as plain bytes
//! a task ─ open(recipe) ─▶ its thread's worker ─ batches in, batches out ─ close
//! ```
//!
//! A worker is a JVM, for Java, Jython and JavaScript, or a CPython. Their sources are in `java/` and
//! `python/`. Each serves one thread of the engine, so that users' code has its process to itself, as on Hadoop.

mod aggregate;
mod bind;
mod cache;
mod class_path;
mod conform;
mod connection;
mod driver;
mod fields;
mod function;
mod hosts;
mod instance;
mod jars;
mod launch;
mod load;
mod message;
mod process;
mod registry;
mod stand_in;
mod store;
mod stream;
mod task_folder;
mod worker;

pub use aggregate::{Accumulating, Folding};
pub use bind::{Binder, Found};
pub use class_path::where_to_find;
pub use driver::drive;
pub use function::Function;
pub use hosts::{Hosts, Remarks, Warning};
pub use instance::Site;
pub use load::{Rows, SplitReader, Splits};
pub use message::Message;
pub use registry::Language;
pub use store::{PartWriter, StoreJob, store_location};
pub use stream::Stream;
