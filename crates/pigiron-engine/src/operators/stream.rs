//! STREAM. Each partition that has rows gets a process of its own.

use std::sync::Arc;

use parking_lot::Mutex;
use pigiron_types::StreamCommand;
use pigiron_udf::{Site, Stream};

use super::{Operator, Transform};
use crate::batch::{Batch, Batches, no_batches};
use crate::error::Result;
use crate::job::Job;

#[derive(Debug)]
pub struct Streaming(pub Arc<StreamCommand>);

impl Operator for Streaming {
    fn start(self: Arc<Self>, job: &Arc<Job>) -> Result<Box<dyn Transform>> {
        Ok(Box::new(Piping { command: self.0.clone(), site: job.site.clone(), stream: None }))
    }
}

struct Piping {
    command: Arc<StreamCommand>,
    site: Site,
    stream: Option<Arc<Mutex<Stream>>>,
}

impl Transform for Piping {
    fn push(&mut self, _: usize, batch: Batch) -> Result<Batches> {
        let stream = match &self.stream {
            _ if batch.rows == 0 => return Ok(no_batches()),
            Some(stream) => stream.clone(),
            None => {
                self.stream.insert(Arc::new(Mutex::new(Stream::start(&self.command, &self.site)?))).clone()
            }
        };
        stream.lock().write(&batch.columns)?;
        Ok(output(stream))
    }

    fn finish(&mut self) -> Result<Batches> {
        let Some(stream) = self.stream.take() else { return Ok(no_batches()) };
        stream.lock().end_input()?;
        Ok(output(stream))
    }
}

fn output(stream: Arc<Mutex<Stream>>) -> Batches {
    let rows = std::iter::from_fn(move || stream.lock().next_rows().transpose());
    Box::new(rows.map(|rows| Ok(rows.map(|rows| Batch::new(vec![rows.clone()], rows.len()))?)))
}
