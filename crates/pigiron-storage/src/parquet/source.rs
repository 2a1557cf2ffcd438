//! A file as the Parquet library reads it.

use std::io::{self, BufReader, Read};
use std::ops::Range;
use std::sync::Arc;

use arrow::datatypes::{DataType, Field, Schema, TimeUnit};
use bytes::{Buf, Bytes};
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::basic::Type as Physical;
use parquet::errors::Result;
use parquet::file::reader::{ChunkReader, Length};

use crate::binary::{damaged, unwinding};
use crate::files::OpenFile;

/// The library asks for each page on its own, so from a remote system whole columns are fetched beforehand.
pub struct Source {
    file: OpenFile,
    /// Each with its position.
    fetched: Vec<(u64, Bytes)>,
}

impl Source {
    pub fn new(file: &OpenFile, fetched: &[Range<u64>]) -> io::Result<Source> {
        let fetched = fetched.iter().map(|range| range.start).zip(file.read_ranges(fetched)?).collect();
        Ok(Source { file: file.clone(), fetched })
    }

    fn fetched_from(&self, position: u64) -> Option<Bytes> {
        self.fetched.iter().find_map(|(start, bytes)| {
            let offset = position.checked_sub(*start).filter(|offset| *offset < bytes.len() as u64)?;
            Some(bytes.slice(offset as usize..))
        })
    }
}

impl Length for Source {
    fn len(&self) -> u64 {
        self.file.size()
    }
}

impl ChunkReader for Source {
    type T = Box<dyn Read + Send>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        Ok(match self.fetched_from(start) {
            Some(bytes) => Box::new(bytes.reader()),
            None => Box::new(BufReader::new(self.file.reader(start..start))),
        })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        match self.fetched_from(start).filter(|bytes| bytes.len() >= length) {
            Some(bytes) => Ok(bytes.slice(..length)),
            None => Ok(self.file.read_range(start..start.saturating_add(length as u64))?),
        }
    }
}

/// The footer, set to give text as views, which is what the engine holds. `is_datetime` tells by position and
/// name which columns will be datetimes: as nanoseconds, Hive's INT96 would not reach the year 9999.
pub fn read_footer(
    file: &OpenFile,
    is_datetime: impl Fn(usize, &str) -> bool,
) -> io::Result<ArrowReaderMetadata> {
    let (options, source) =
        (ArrowReaderOptions::new().with_skip_arrow_metadata(true), Source::new(file, &[])?);
    let footer = unwinding(|| ArrowReaderMetadata::load(&source, options.clone()))??;
    let rows = footer.metadata().row_groups().iter().map(|group| i128::from(group.num_rows()));
    // Some writers leave the total at zero.
    if ![0, rows.sum()].contains(&footer.metadata().file_metadata().num_rows().into()) {
        return Err(damaged("its row groups do not add up to its rows"));
    }
    let roots = footer.parquet_schema().root_schema().get_fields();
    let is_int96 = |at: usize| {
        roots.get(at).is_some_and(|it| it.is_primitive() && it.get_physical_type() == Physical::INT96)
    };
    let wanted = |(at, field): (usize, &Arc<Field>)| {
        field.as_ref().clone().with_data_type(match field.data_type() {
            DataType::Utf8 => DataType::Utf8View,
            DataType::Binary => DataType::BinaryView,
            DataType::Timestamp(..) if is_int96(at) && is_datetime(at, field.name()) => {
                DataType::Timestamp(TimeUnit::Millisecond, None)
            }
            other => other.clone(),
        })
    };
    let schema = Schema::new(footer.schema().fields().iter().enumerate().map(wanted).collect::<Vec<_>>());
    Ok(unwinding(|| {
        ArrowReaderMetadata::try_new(footer.metadata().clone(), options.with_schema(Arc::new(schema)))
    })??)
}
