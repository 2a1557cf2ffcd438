//! STORE through a user's StoreFunc.

use std::path::Path;

use arrow::array::ArrayRef;
use pigiron_types::FunctionRef;
use pigiron_values::Result;

use crate::function::send_rows;
use crate::instance::{Instance, Site, recipe};
use crate::message::Message;

/// Where a storer writes, unless that is a folder. Only those can be staged; for any other place, such as
/// a table, the storer's own committer decides what a failure leaves.
pub fn store_location(storer: &FunctionRef) -> Option<String> {
    let recipe = recipe(storer);
    recipe.text("location").filter(|_| !recipe.is("is_staged")).map(Into::into)
}

/// It is aborted if it is dropped before its commit.
pub struct StoreJob {
    instance: Instance,
    storer: FunctionRef,
    opening: Message,
}

pub struct PartWriter(Instance);

impl StoreJob {
    pub fn begin(
        storer: &FunctionRef,
        staging: Option<&Path>,
        reduces: bool,
        site: &Site,
    ) -> Result<StoreJob> {
        let opening =
            Message::default().with("staging", staging.map(|folder| folder.to_string_lossy().into_owned()));
        let mut instance = Instance::new(storer, opening.clone().with("role", "store"), site);
        let context = instance.ask(Message::request("prepare"), &|_| None)?.get("context").clone();
        let opening = opening.with("role", "write").with("reduces", reduces).with("context", context);
        Ok(StoreJob { instance, storer: storer.clone(), opening })
    }

    pub fn part(&self, number: usize) -> PartWriter {
        PartWriter(Instance::new(
            &self.storer,
            self.opening.clone().with("task", number),
            &self.instance.site,
        ))
    }

    pub fn commit(&mut self) -> Result<()> {
        self.instance.close(true)
    }
}

impl PartWriter {
    /// With `ragged`, the one column holds whole rows.
    pub fn write(&mut self, columns: Vec<ArrayRef>, ragged: bool, rows: usize) -> Result<()> {
        send_rows(&mut self.0, Message::request("write"), columns, if ragged { &[0] } else { &[] }, rows)
            .map(drop)
    }

    /// A part without rows is written too.
    pub fn finish(mut self) -> Result<()> {
        self.0.open()?;
        self.0.close(true)
    }
}
