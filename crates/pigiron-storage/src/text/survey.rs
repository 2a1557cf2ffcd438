//! Splits a file in which a record's start cannot be told from the bytes around it: a line end may lie
//! within quotes, and an XML element within another. A quick pass from the file's start finds places
//! between records. It goes only as far as a split has asked, so it runs just ahead of the readers.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

use super::records::{CHUNK_BYTES, RecordReader, Records};
use super::terminator::Terminator;
use crate::error::{AtPath, Result};
use crate::files::Location;
use crate::loader::Split;

/// Places between records, ascending from 0. Each follows from the one before, whoever asked for it.
type Cuts = Vec<u64>;

#[derive(Debug, Default)]
pub struct Survey {
    files: Mutex<BTreeMap<Location, Arc<Mutex<Cuts>>>>,
}

impl Survey {
    /// The split's range, with each end moved on to the next cut.
    pub fn records_of(&self, split: &Split, terminator: &Terminator) -> Result<Range<u64>> {
        let Split { file, range } = split;
        let cuts = self.files.lock().entry(file.path.clone()).or_default().clone();
        let (mut cuts, open) = (cuts.lock(), file.open()?);
        if cuts.is_empty() {
            cuts.push(0);
        }
        let mut records = Records::default();
        while let Some(&last) = cuts.last().filter(|last| **last < range.end) {
            let input = open.reader(last..last + CHUNK_BYTES as u64);
            let next = RecordReader::new(input, terminator.clone(), CHUNK_BYTES).next(records);
            let next = next.cannot("read", &file.path)?;
            cuts.push(next.as_ref().map_or(file.size, |records| file.size.min(last + records.len as u64)));
            records = next.unwrap_or_default();
        }
        let cut_from = |position: u64| cuts[cuts.partition_point(|cut| *cut < position)];
        Ok(cut_from(range.start)..cut_from(range.end))
    }
}
