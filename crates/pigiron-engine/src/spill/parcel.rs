//! A batch that waits, in memory or in a spill file.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use arrow::buffer::Buffer;
use arrow::datatypes::DataType;
use parking_lot::Mutex;
use pigiron_values::packed::{Deal, pack, pack_each, unpack};

use crate::batch::{Batch, Batches};
use crate::error::{EngineError, Result};
use crate::keys::{Segments, prefetch};
use crate::profile::Meter;

/// What a parcel costs in memory beyond its block. It matters when many buckets make small parcels.
const OVERHEAD: usize = 256;

/// Small parcels are read together, as one batch of up to this size.
const MERGED_BYTES: usize = 4 << 20;

/// The CPU fetches the rest of a longer block ahead by itself.
const PREFETCHED_LINES: usize = 256;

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
    meter: Option<Arc<Meter>>,
}

impl Budget {
    pub fn new(limit: usize, folder: PathBuf) -> Arc<Budget> {
        Arc::new(Budget { limit, used: AtomicUsize::new(0), spilled: AtomicU64::new(0), folder })
    }

    pub fn reserve(self: &Arc<Budget>, bytes: usize) -> Option<Reservation> {
        let grown = |used: usize| used.checked_add(bytes).filter(|total| *total <= self.limit);
        crate::pages::note_waiting_bytes(self.used.fetch_update(Relaxed, Relaxed, grown).ok()? + bytes);
        Some(Reservation {
            budget: self.clone(),
            bytes,
            meter: Meter::current().inspect(|meter| meter.hold(bytes)),
        })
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
        self.meter.iter().for_each(|meter| meter.release(self.bytes));
    }
}

#[derive(Clone)]
pub struct Parcel {
    pub rows: usize,
    /// The size of its rows as arrays.
    pub bytes: usize,
    place: Place,
}

#[derive(Clone)]
enum Place {
    Arrays(Arc<Batch>),
    Memory(Arc<(Buffer, Types, Reservation)>),
    Disk { file: Arc<SpillFile>, offset: u64, len: usize },
}

/// The types of a spool's columns, which packed blocks do not record.
type Types = Arc<[DataType]>;

/// It has no name in the file system, so it vanishes with its last parcel, or with the process.
struct SpillFile {
    file: File,
    end: AtomicU64,
    types: Types,
    budget: Arc<Budget>,
}

impl Parcel {
    /// Rows that a task holds within its own allowance.
    pub fn unbudgeted(batch: Batch) -> Parcel {
        Parcel { rows: batch.rows, bytes: batch.bytes(), place: Place::Arrays(Arc::new(batch)) }
    }

    pub fn read(&self) -> Result<Batch> {
        read_together(std::slice::from_ref(self), &[])
    }
}

fn read_together(parcels: &[Parcel], types: &[DataType]) -> Result<Batch> {
    let is_packed = |parcel: &Parcel| !matches!(parcel.place, Place::Arrays(_));
    let mut batches = Vec::new();
    for alike in parcels.chunk_by(|a, b| is_packed(a) == is_packed(b)) {
        let (mut blocks, mut types) = (Vec::new(), types);
        for parcel in alike {
            let block;
            (block, types) = match &parcel.place {
                Place::Arrays(batch) => {
                    batches.push(Batch::clone(batch));
                    continue;
                }
                Place::Memory(held) => {
                    // Unpacking goes from block to block for each column, and would wait for memory at every step.
                    held.0.chunks(64).take(PREFETCHED_LINES).for_each(|line| prefetch(line.first()));
                    (held.0.clone(), &held.1[..])
                }
                Place::Disk { file, offset, len } => {
                    let mut block = vec![0; *len];
                    file.file
                        .read_exact_at(&mut block, *offset)
                        .map_err(|cause| file.budget.failure(cause))?;
                    (Buffer::from_vec(block), &file.types[..])
                }
            };
            blocks.push((block, parcel.rows));
        }
        if !blocks.is_empty() {
            batches.push(Batch::new(unpack(&blocks, types)?, total_rows(alike)));
        }
    }
    Batch::concat(&batches, types)
}

pub fn total_bytes(parcels: &[Parcel]) -> usize {
    parcels.iter().map(|parcel| parcel.bytes).sum()
}

pub fn total_rows(parcels: &[Parcel]) -> usize {
    parcels.iter().map(|parcel| parcel.rows).sum()
}

/// Each parcel is released once it is read.
pub fn read_each(parcels: Vec<Parcel>) -> Batches {
    let mut parcels = parcels.into_iter().peekable();
    Box::new(std::iter::from_fn(move || {
        let mut merged = vec![parcels.next()?];
        let mut bytes = merged[0].bytes;
        while let Some(next) = parcels
            .next_if(|next| bytes + next.bytes <= MERGED_BYTES && !matches!(next.place, Place::Arrays(_)))
        {
            bytes += next.bytes;
            merged.push(next);
        }
        Some(read_together(&merged, &[]))
    }))
}

pub fn read_all(parcels: Vec<Parcel>, types: &[DataType]) -> Result<Batch> {
    read_together(&parcels, types)
}

/// Makes parcels of rows that all have the same types. Those that do not fit the budget share one spill file.
pub struct Spool {
    budget: Arc<Budget>,
    types: OnceLock<Types>,
    file: Mutex<Option<Arc<SpillFile>>>,
}

impl Spool {
    pub fn new(budget: &Arc<Budget>) -> Arc<Spool> {
        Arc::new(Spool { budget: budget.clone(), types: OnceLock::new(), file: Mutex::new(None) })
    }

    pub fn is_spilling(&self) -> bool {
        self.budget.spilled_bytes() > 0
    }

    /// The parcel has its own copy of the rows: a view would keep alive the whole buffer that it points into.
    pub fn keep_all(&self, batch: &Batch) -> Result<Parcel> {
        self.keep(batch, pack(&batch.columns, &(0..batch.rows as u32).collect::<Vec<_>>())?, batch.rows)
    }

    /// Adds each row to the bucket that `routes` names.
    pub fn deal(&self, batch: &Batch, routes: &[u32], buckets: &mut [Vec<Parcel>]) -> Result<()> {
        let Segments { rows, offsets } = Segments::by_number(routes, buckets.len());
        let blocks =
            pack_each(&batch.columns, Deal { rows: &rows, offsets: &offsets, blocks: Some(routes) })?;
        for ((bucket, block), ends) in buckets.iter_mut().zip(blocks).zip(offsets.windows(2)) {
            if ends[1] > ends[0] {
                bucket.push(self.keep(batch, block, (ends[1] - ends[0]) as usize)?);
            }
        }
        Ok(())
    }

    fn keep(&self, source: &Batch, (block, bytes): (Buffer, usize), rows: usize) -> Result<Parcel> {
        let types = self.types.get_or_init(|| source.types().into());
        let place = match self.budget.reserve(block.len() + OVERHEAD) {
            Some(reservation) => Place::Memory(Arc::new((block, types.clone(), reservation))),
            None => {
                let (file, len) = (self.file(types)?, block.len());
                let offset = file.end.fetch_add(len as u64, Relaxed);
                file.file.write_all_at(&block, offset).map_err(|cause| self.budget.failure(cause))?;
                self.budget.spilled.fetch_add(len as u64, Relaxed);
                Meter::current().inspect(|meter| meter.spill(len));
                Place::Disk { file, offset, len }
            }
        };
        Ok(Parcel { rows, bytes: bytes + rows / 8, place })
    }

    fn file(&self, types: &Types) -> Result<Arc<SpillFile>> {
        let mut slot = self.file.lock();
        if let Some(file) = &*slot {
            return Ok(file.clone());
        }
        let file = tempfile::tempfile_in(&self.budget.folder).map_err(|cause| self.budget.failure(cause))?;
        let file =
            SpillFile { file, end: AtomicU64::new(0), types: types.clone(), budget: self.budget.clone() };
        Ok(slot.insert(Arc::new(file)).clone())
    }
}

impl std::fmt::Debug for Parcel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} rows", self.rows)
    }
}
