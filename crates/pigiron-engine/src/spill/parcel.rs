//! A batch that waits, in memory or in a spill file.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use arrow::buffer::{Buffer, MutableBuffer};
use arrow::datatypes::DataType;
use arrow::ipc::reader::StreamDecoder;
use arrow::ipc::writer::StreamWriter;
use parking_lot::Mutex;

use crate::batch::{Batch, Batches, schema_of};
use crate::error::{EngineError, Result};

/// What an array costs in memory beyond its values. It matters when many buckets make small parcels.
const ARRAY_OVERHEAD: usize = 256;

/// The memory that waiting rows may take.
pub struct Budget {
    limit: usize,
    used: AtomicUsize,
    spilled: AtomicU64,
    folder: PathBuf,
}

pub struct Reservation {
    budget: Arc<Budget>,
    bytes: usize,
}

impl Budget {
    pub fn new(limit: usize, folder: PathBuf) -> Arc<Budget> {
        Arc::new(Budget { limit, used: AtomicUsize::new(0), spilled: AtomicU64::new(0), folder })
    }

    pub fn reserve(self: &Arc<Budget>, bytes: usize) -> Option<Reservation> {
        let grown = |used: usize| used.checked_add(bytes).filter(|total| *total <= self.limit);
        self.used
            .fetch_update(Relaxed, Relaxed, grown)
            .ok()
            .map(|_| Reservation { budget: self.clone(), bytes })
    }

    pub fn spilled_bytes(&self) -> u64 {
        self.spilled.load(Relaxed)
    }

    fn failure(&self, cause: std::io::Error) -> EngineError {
        let folder = self.folder.display();
        EngineError::new(format!(
            "cannot spill to {folder}: {cause}; choose another folder with -Dpigiron.spill.dir"
        ))
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.bytes, Relaxed);
    }
}

#[derive(Clone)]
pub struct Parcel {
    pub rows: usize,
    pub bytes: usize,
    place: Place,
}

#[derive(Clone)]
enum Place {
    Memory(Arc<(Batch, Option<Reservation>)>),
    Disk { file: Arc<SpillFile>, offset: u64, len: usize },
}

/// It has no name in the file system, so it vanishes with its last parcel, or with the process.
struct SpillFile {
    file: File,
    end: AtomicU64,
    budget: Arc<Budget>,
}

impl Parcel {
    /// Rows that a task holds within its own allowance.
    pub fn unbudgeted(batch: Batch) -> Parcel {
        Parcel { rows: batch.rows, bytes: batch.bytes(), place: Place::Memory(Arc::new((batch, None))) }
    }

    pub fn read(&self) -> Result<Batch> {
        let (file, offset, len) = match &self.place {
            Place::Memory(held) => return Ok(held.0.clone()),
            Place::Disk { file, offset, len } => (file, *offset, *len),
        };
        let mut bytes = MutableBuffer::from_len_zeroed(len);
        file.file.read_exact_at(&mut bytes, offset).map_err(|cause| file.budget.failure(cause))?;
        let batch = StreamDecoder::new().decode(&mut Buffer::from(bytes))?;
        batch.map(Batch::from).ok_or_else(|| EngineError::internal("a spilled batch is incomplete"))
    }
}

pub fn total_bytes(parcels: &[Parcel]) -> usize {
    parcels.iter().map(|parcel| parcel.bytes).sum()
}

pub fn total_rows(parcels: &[Parcel]) -> usize {
    parcels.iter().map(|parcel| parcel.rows).sum()
}

/// Each parcel is released once it is read.
pub fn read_each(parcels: Vec<Parcel>) -> Batches {
    Box::new(parcels.into_iter().map(|parcel| parcel.read()))
}

pub fn read_all(parcels: Vec<Parcel>, types: &[DataType]) -> Result<Batch> {
    Batch::concat(&read_each(parcels).collect::<Result<Vec<_>>>()?, types)
}

/// Makes parcels. Those that do not fit the budget share one spill file.
pub struct Spool {
    budget: Arc<Budget>,
    file: Mutex<Option<Arc<SpillFile>>>,
}

impl Spool {
    pub fn new(budget: &Arc<Budget>) -> Arc<Spool> {
        Arc::new(Spool { budget: budget.clone(), file: Mutex::new(None) })
    }

    pub fn keep(&self, batch: &Batch) -> Result<Parcel> {
        let batch = batch.compact()?;
        let (rows, bytes) = (batch.rows, batch.bytes());
        let place = match self.budget.reserve(bytes + ARRAY_OVERHEAD * batch.columns.len()) {
            Some(reservation) => Place::Memory(Arc::new((batch, Some(reservation)))),
            None => self.spill(batch, bytes)?,
        };
        Ok(Parcel { rows, bytes, place })
    }

    fn spill(&self, batch: Batch, bytes: usize) -> Result<Place> {
        let schema = schema_of(batch.columns.iter().map(|column| column.data_type().clone()));
        let space = Vec::with_capacity(bytes + 1024 * (1 + batch.columns.len()));
        let mut writer = StreamWriter::try_new(space, &schema)?;
        writer.write(&batch.into_record_batch(&schema)?)?;
        let encoded = writer.into_inner()?;
        let file = self.file()?;
        let offset = file.end.fetch_add(encoded.len() as u64, Relaxed);
        file.file.write_all_at(&encoded, offset).map_err(|cause| self.budget.failure(cause))?;
        self.budget.spilled.fetch_add(encoded.len() as u64, Relaxed);
        Ok(Place::Disk { file, offset, len: encoded.len() })
    }

    fn file(&self) -> Result<Arc<SpillFile>> {
        let mut slot = self.file.lock();
        if let Some(file) = &*slot {
            return Ok(file.clone());
        }
        let file = tempfile::tempfile_in(&self.budget.folder).map_err(|cause| self.budget.failure(cause))?;
        Ok(slot
            .insert(Arc::new(SpillFile { file, end: AtomicU64::new(0), budget: self.budget.clone() }))
            .clone())
    }
}

impl std::fmt::Debug for Parcel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} rows", self.rows)
    }
}
