//! Reads one split. Each part of the filter builds only its own columns, for the rows that the parts
//! before it kept; the other columns are built last, for the rows that passed.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use arrow::array::{ArrayRef, NullArray};
use arrow::compute::FilterBuilder;
use pigiron_plan::{Load, LoadColumn, Origin, Part, RelationId};
use pigiron_storage::{Chunk, ChunkReader, Loader, Split, WantedField};
use pigiron_types::Type;

use crate::batch::Batch;
use crate::error::{EngineError, Result};
use crate::eval::Program;
use crate::job::Job;
use crate::profile::{Meter, metered};
use crate::report::{Failed, Loss, Place};

/// What all splits of a scan share.
pub struct Recipe {
    /// Under which a profile gets its rows. A user's loader is counted like any operator.
    id: Option<RelationId>,
    meter: Option<Arc<Meter>>,
    load: Arc<Load>,
    origin: Origin,
    job: Arc<Job>,
    conditions: Vec<Condition>,
    fields: Vec<(usize, Type)>,
}

struct Condition {
    meter: Option<Arc<Meter>>,
    program: Program,
    columns: Vec<usize>,
    /// For each column of the load, whether anything after this condition uses it.
    wanted_later: Vec<bool>,
}

impl Recipe {
    pub fn new(id: Option<RelationId>, load: &Arc<Load>, origin: &Origin, job: &Arc<Job>) -> Result<Recipe> {
        let mut wanted: Vec<bool> = (0..load.columns.len()).map(|at| at < load.kept).collect();
        let mut conditions = Vec::new();
        for (condition, origin) in load.filters.iter().rev() {
            let (program, columns) = (Program::new([condition], origin, job)?, condition.columns());
            let wanted_later = wanted.clone();
            columns.iter().for_each(|at| wanted[*at] = true);
            conditions.insert(0, Condition { meter: job.meter(origin), program, columns, wanted_later });
        }
        let fields = load
            .columns
            .iter()
            .filter_map(|column| Some((column.part.field()?, column.ty.clone())))
            .collect();
        Ok(Recipe {
            id,
            meter: job.meter(origin),
            load: load.clone(),
            origin: origin.clone(),
            job: job.clone(),
            conditions,
            fields,
        })
    }

    pub fn batch(&self, chunk: &dyn Chunk, place: &impl Fn(usize) -> Option<Place>) -> Result<Batch> {
        if self.load.assumed_width.is_some_and(|width| chunk.width() != Some(width)) {
            return Err(EngineError::ragged_input());
        }
        let mut rows: Option<Vec<u32>> = None;
        let mut built: Vec<Option<ArrayRef>> = vec![None; self.load.columns.len()];
        let count = |rows: &Option<Vec<u32>>| rows.as_ref().map_or(chunk.len(), Vec::len);
        let build = |at: usize, built: &mut Vec<Option<ArrayRef>>, rows: &Option<Vec<u32>>| -> Result<()> {
            if built[at].is_none() {
                built[at] = Some(self.column(chunk, &self.load.columns[at], rows.as_deref(), place)?);
            }
            Ok(())
        };
        let note_rows = |meter: &Option<Arc<Meter>>, step: usize, rows: usize| {
            if let (Some(profile), Some(meter), Some(id)) = (&self.job.profile, meter, self.id) {
                profile.count_rows(meter, (id, step), rows);
            }
        };
        note_rows(&self.meter, 0, chunk.len());
        for (step, condition) in self.conditions.iter().enumerate() {
            condition.columns.iter().try_for_each(|at| build(*at, &mut built, &rows))?;
            let unbuilt: ArrayRef = Arc::new(NullArray::new(count(&rows)));
            let columns = built.iter().map(|column| column.as_ref().unwrap_or(&unbuilt).clone()).collect();
            let keep =
                metered(&condition.meter, || condition.program.holds(&Batch::new(columns, count(&rows))))?;
            let passed = keep.true_count();
            note_rows(&condition.meter, 1 + step, passed);
            if passed == keep.len() {
                continue;
            }
            let passed = keep.values().set_indices_u32();
            rows = Some(match &rows {
                Some(rows) => passed.map(|at| rows[at as usize]).collect(),
                None => passed.collect(),
            });
            let keep = FilterBuilder::new(&keep).build();
            for (column, wanted) in built.iter_mut().zip(&condition.wanted_later) {
                *column = column.take().filter(|_| *wanted).map(|column| keep.filter(&column)).transpose()?;
            }
        }
        (0..self.load.kept).try_for_each(|at| build(at, &mut built, &rows))?;
        Ok(Batch::new(built.into_iter().take(self.load.kept).flatten().collect(), count(&rows)))
    }

    fn column(
        &self,
        chunk: &dyn Chunk,
        column: &LoadColumn,
        rows: Option<&[u32]>,
        place: &impl Fn(usize) -> Option<Place>,
    ) -> Result<ArrayRef> {
        let converted = chunk.column(column.part.field(), &column.ty, rows, &self.job.settings)?;
        if let (1.., Part::Field(field)) = (converted.failures, column.part) {
            let row = converted.first_failure.map(|at| rows.map_or(at, |rows| rows[at] as usize));
            self.job.tally.failed(Failed {
                origin: &self.origin,
                loss: Loss::Values {
                    field: column.name.as_deref().map_or_else(|| format!("${field}"), str::to_owned),
                    ty: column.ty.clone(),
                },
                count: converted.failures,
                value: row.map(|row| chunk.field_text(field, row)).unwrap_or_default(),
                place: row.and_then(place),
            });
        }
        Ok(converted.array)
    }
}

pub struct SplitReader {
    recipe: Arc<Recipe>,
    split: Split,
    chunks: Box<dyn ChunkReader>,
    lines_read: u64,
    bytes_read: Arc<AtomicU64>,
    /// How many of the split's bytes the progress has been told of.
    bytes_told: u64,
    is_finished: bool,
}

impl SplitReader {
    pub fn open(recipe: Arc<Recipe>, loader: &Loader, split: Split) -> Result<SplitReader> {
        let wanted = |column: &LoadColumn| {
            Some(WantedField {
                field: column.part.field()?,
                ty: column.ty.clone(),
                is_only_counted: column.is_only_counted,
                only_keys: column.only_keys.clone(),
            })
        };
        let fields: Vec<_> = recipe.load.columns.iter().filter_map(wanted).collect();
        let bytes_read = Arc::new(AtomicU64::new(0));
        let split = Split { file: split.file.counted(bytes_read.clone()), ..split };
        let chunks = metered(&recipe.meter, || loader.open(&split, &recipe.load.source, &fields))?;
        Ok(SplitReader {
            recipe,
            split,
            chunks,
            lines_read: 0,
            bytes_read,
            bytes_told: 0,
            is_finished: false,
        })
    }

    fn read(&mut self) -> Result<Option<Batch>> {
        let SplitReader { recipe, split, chunks, lines_read, bytes_read, bytes_told, is_finished } = self;
        let (tally, size) = (&recipe.job.tally, split.range.end - split.range.start);
        let mut tell =
            |bytes: u64| recipe.job.progress.bytes.advance(bytes - std::mem::replace(bytes_told, bytes));
        while let Some(chunk) = chunks.next_chunk()? {
            recipe.job.check_cancelled()?;
            tell(bytes_read.load(Relaxed).min(size));
            if (split.range.start, *lines_read) == (0, 0) && tally.wants_advice() {
                tally.advise(split.path(), chunk.advice(&recipe.fields));
            }
            let place = |lines_before: usize| Place {
                file: split.path().clone(),
                split_start: split.range.start,
                line_in_split: *lines_read + lines_before as u64,
            };
            for flaw in chunk.flaws() {
                tally.failed(Failed {
                    origin: &recipe.origin,
                    loss: Loss::Lines(flaw.what.clone()),
                    count: flaw.count,
                    value: flaw.text.clone(),
                    place: Some(place(flaw.lines_before)),
                });
            }
            let batch = recipe.batch(chunk, &|row| Some(place(chunk.lines_before(row))))?;
            *lines_read += chunk.lines_before(chunk.len()) as u64;
            if batch.rows > 0 {
                return Ok(Some(batch));
            }
        }
        tally.advise(split.path(), chunks.skipped().into_iter().collect());
        tally.finished(split, *lines_read);
        tell(size);
        *is_finished = true;
        Ok(None)
    }
}

impl Iterator for SplitReader {
    type Item = Result<Batch>;

    fn next(&mut self) -> Option<Result<Batch>> {
        metered(&self.recipe.meter.clone(), || self.read()).transpose()
    }
}

impl Drop for SplitReader {
    fn drop(&mut self) {
        if !self.is_finished {
            self.recipe.job.tally.abandoned(&self.split);
        }
    }
}
