//! BinStorage: each row is a mark and then a tuple, in which every value has its type before it.

mod columns;
mod encoding;
mod load;
mod shape;

use std::io;

use pigiron_values::Reader;

pub use self::load::BinLoader;
use crate::binary::part::{self, RowEncoder};
use crate::error::Result;
use crate::files::Location;
use crate::formats::Target;
use crate::storer::{PartFile, StoreFormat};

#[derive(Clone, Debug)]
pub struct BinStorer {
    is_ragged: bool,
}

impl BinStorer {
    pub fn new(arguments: &[String], to: Target) -> Result<BinStorer> {
        BinLoader::new(arguments).map(|_| BinStorer { is_ragged: to.shape.fields().is_none() })
    }
}

impl StoreFormat for BinStorer {
    fn create(&self, folder: &Location, stem: &str) -> Result<Box<dyn PartFile>> {
        part::create(&folder.join(stem), &[], self.clone())
    }
}

impl RowEncoder for BinStorer {
    fn encode(&mut self, columns: &[Reader], row: usize, out: &mut Vec<u8>) -> io::Result<()> {
        match columns {
            [tuples] if self.is_ragged => encoding::put_row(tuples.cell(row).items(), out),
            _ => encoding::put_row(columns.iter().map(|column| column.cell(row)), out),
        }
    }
}
