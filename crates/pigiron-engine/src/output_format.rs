//! What writes a STORE: one of our formats, or a user's class.

use pigiron_storage::{Storer, Target};
use pigiron_types::{FunctionRef, Properties, Shape};

use crate::Store;
use crate::error::Result;

#[derive(Clone)]
pub enum OutputFormat {
    BuiltIn(Storer),
    /// `ragged` says that the rows have no schema.
    Hosted {
        storer: FunctionRef,
        ragged: bool,
    },
}

impl OutputFormat {
    pub fn new(store: &Store, rows: &Shape, properties: &Properties) -> Result<OutputFormat> {
        let Store { storer, path: output, folder, .. } = store;
        Ok(match storer.hosted {
            Some(_) => OutputFormat::Hosted { storer: storer.clone(), ragged: rows.fields().is_none() },
            None => OutputFormat::BuiltIn(pigiron_storage::storer(
                storer,
                Target { shape: rows, output, folder, properties },
            )?),
        })
    }

    /// Whether it writes a folder, which is staged and then committed.
    pub fn is_staged(&self) -> bool {
        !matches!(self, OutputFormat::Hosted { storer, .. } if pigiron_udf::store_location(storer).is_some())
    }

    pub fn overwrites(&self) -> bool {
        matches!(self, OutputFormat::BuiltIn(storer) if storer.overwrites())
    }

    pub fn advice(&self) -> Vec<String> {
        if let OutputFormat::BuiltIn(storer) = self { storer.advice() } else { Vec::new() }
    }

    pub fn delimiter(&self) -> Option<u8> {
        if let OutputFormat::BuiltIn(storer) = self { storer.delimiter() } else { None }
    }
}
