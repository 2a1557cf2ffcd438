//! A file as the Parquet library reads it.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use arrow::datatypes::{DataType, Field, Schema, TimeUnit};
use bytes::{Buf, Bytes};
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions};
use parquet::basic::Type as Physical;
use parquet::errors::Result;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{ChunkReader, Length};

use crate::binary::cursor::Cursor;
use crate::binary::{MAX_RECORD_BYTES, damaged, too_large, unwinding};
use crate::files::OpenFile;

/// The library asks for each page on its own, so from a remote system whole columns are fetched beforehand.
pub struct Source {
    file: OpenFile,
    /// Each with its position.
    fetched: Vec<(u64, Bytes)>,
    /// While pages are read: the size of the largest column, uncompressed.
    largest_column: Option<i64>,
}

impl Source {
    /// For the pages of these columns of a row group.
    pub fn of_pages(file: &OpenFile, chunks: &[&ColumnChunkMetaData], is_remote: bool) -> io::Result<Source> {
        let range = |chunk: &&ColumnChunkMetaData| {
            chunk_start(chunk)..chunk_start(chunk).saturating_add(chunk.compressed_size() as u64)
        };
        let ranges: Vec<_> = chunks.iter().filter(|_| is_remote).map(range).collect();
        let fetched = ranges.iter().map(|range| range.start).zip(file.read_ranges(&ranges)?).collect();
        Ok(Source {
            file: file.clone(),
            fetched,
            largest_column: chunks.iter().map(|chunk| chunk.uncompressed_size()).max(),
        })
    }

    fn fetched_from(&self, position: u64) -> Option<Bytes> {
        self.fetched.iter().find_map(|(start, bytes)| {
            let offset = position.checked_sub(*start).filter(|offset| *offset < bytes.len() as u64)?;
            Some(bytes.slice(offset as usize..))
        })
    }
}

pub fn chunk_start(chunk: &ColumnChunkMetaData) -> u64 {
    chunk.dictionary_page_offset().filter(|offset| *offset != 0).unwrap_or(chunk.data_page_offset()) as u64
}

/// The library sets aside as much memory as a page's header asks for. In Thrift's compact form, the header
/// starts with four integers at most: the page's kind, its two sizes and its checksum.
fn check_page(header: &[u8], largest_column: i64) -> io::Result<()> {
    const NEXT_INTEGER: u8 = 0x15;
    const DICTIONARY_PAGE: i64 = 2;
    let integer = |cursor: &mut Cursor| {
        let rest = cursor.rest.strip_prefix(&[NEXT_INTEGER])?;
        *cursor = Cursor::new(rest);
        cursor.signed_varint().ok()
    };
    let mut cursor = Cursor::new(header);
    let [Some(kind), Some(size), ..] = [(); 4].map(|()| integer(&mut cursor)) else { return Ok(()) };
    if !(0..=largest_column.max(MAX_RECORD_BYTES as i64)).contains(&size) {
        return Err(too_large("a page", MAX_RECORD_BYTES));
    }
    // A dictionary's own part starts with the number of its values.
    match cursor.byte().ok().and_then(|_| integer(&mut cursor)) {
        Some(values) if kind == DICTIONARY_PAGE && values > 8 * size => {
            Err(damaged("a dictionary exceeds its page"))
        }
        _ => Ok(()),
    }
}

/// Checks a page's header on the first read. The library also opens readers elsewhere, which it never reads.
pub struct HeaderReader {
    bytes: Box<dyn BufRead + Send>,
    largest_column: Option<i64>,
}

impl Read for HeaderReader {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if let Some(largest_column) = self.largest_column.take() {
            check_page(self.bytes.fill_buf()?, largest_column)?;
        }
        self.bytes.read(out)
    }
}

impl Length for Source {
    fn len(&self) -> u64 {
        self.file.size()
    }
}

impl ChunkReader for Source {
    type T = HeaderReader;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        let bytes: Box<dyn BufRead + Send> = match self.fetched_from(start) {
            Some(bytes) => Box::new(bytes.reader()),
            None => Box::new(BufReader::new(self.file.reader(start..start))),
        };
        Ok(HeaderReader { bytes, largest_column: self.largest_column })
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
    let (options, source) = (
        ArrowReaderOptions::new().with_skip_arrow_metadata(true),
        Source { file: file.clone(), fetched: Vec::new(), largest_column: None },
    );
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
