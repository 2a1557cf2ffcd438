//! PigStorage as a storer.

use arrow::array::ArrayRef;
use pigiron_types::Shape;
use pigiron_values::RowWriter;

use super::options::Options;
use super::output::LineFormat;
use super::schema_file;
use crate::codec::Codec;
use crate::error::Result;
use crate::files::Location;
use crate::formats::Target;
use crate::storer::{PartFile, StoreFormat};

#[derive(Clone, Debug)]
pub struct TextStorer {
    options: Options,
    codec: Option<Codec>,
    shape: Shape,
}

impl TextStorer {
    pub fn new(arguments: &[String], to: Target) -> Result<TextStorer> {
        let (options, codec) = (Options::parse(arguments)?, Codec::of_output(to.output, to.properties)?);
        Ok(TextStorer { options, codec, shape: to.shape.clone() })
    }
}

impl StoreFormat for TextStorer {
    fn overwrites(&self) -> bool {
        self.options.overwrite
    }

    fn needs_schema(&self) -> bool {
        self.options.schema_file == Some(true)
    }

    fn delimiter(&self) -> Option<u8> {
        Some(self.options.delimiter)
    }

    fn create(&self, folder: &Location, stem: &str) -> Result<Box<dyn PartFile>> {
        self.create_part(folder, stem, self.codec)
    }

    fn write_side_files(&self, folder: &Location) -> Result<()> {
        match self.shape.fields() {
            Some(fields) if self.needs_schema() => schema_file::write(folder, fields, self.options.delimiter),
            _ => Ok(()),
        }
    }
}

impl LineFormat for TextStorer {
    fn write(&self, columns: &[ArrayRef], out: &mut Vec<u8>) -> Result<()> {
        Ok(RowWriter::store(self.options.delimiter).write(columns, self.shape.fields().is_none(), out)?)
    }
}
