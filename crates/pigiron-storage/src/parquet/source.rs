//! A file as the Parquet library reads it.

use std::io::BufReader;

use bytes::Bytes;
use parquet::errors::Result;
use parquet::file::reader::{ChunkReader, Length};

use crate::files::{FileReader, OpenFile};

impl Length for OpenFile {
    fn len(&self) -> u64 {
        self.size()
    }
}

impl ChunkReader for OpenFile {
    type T = BufReader<FileReader>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        Ok(BufReader::new(self.reader(start..start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        Ok(self.read_range(start..start.saturating_add(length as u64))?)
    }
}
