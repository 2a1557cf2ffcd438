//! The steps that need one row at a time, shared by relations and nested blocks.

use arrow::array::{Array, AsArray, LargeListArray, UInt32Array};
use pigiron_plan::{Origin, Step};

use super::Program;
use crate::batch::Batch;
use crate::error::{EngineError, Result};
use crate::job::Job;

pub enum RowStep {
    Filter(Program),
    Project(Program),
    Unnest(usize),
}

impl RowStep {
    pub fn new(step: &Step, origin: &Origin, job: &Job) -> Result<RowStep> {
        match step {
            Step::Filter(condition) => Ok(RowStep::Filter(Program::new([condition], origin, job)?)),
            Step::Project(exprs) => Ok(RowStep::Project(Program::new(exprs, origin, job)?)),
            Step::Unnest(column) => Ok(RowStep::Unnest(*column)),
            _ => Err(EngineError::internal("this step needs more than one row")),
        }
    }
}

/// The rows of [`Step::Unnest`], in pieces: several FLATTENs multiply, and one bag may be huge.
pub struct Unnested {
    others: Batch,
    bags: LargeListArray,
    column: usize,
    piece_rows: usize,
    row: usize,
    /// Tuples of the current row's bag that earlier pieces hold.
    done: usize,
}

impl Unnested {
    pub fn new(mut batch: Batch, column: usize, piece_rows: usize) -> Unnested {
        let bags = batch.columns.remove(column).as_list::<i64>().clone();
        Unnested { others: batch, bags, column, piece_rows, row: 0, done: 0 }
    }

    /// How many rows an input row becomes.
    pub fn rows_from(&self, row: usize) -> usize {
        if self.bags.is_null(row) { 1 } else { self.bags.value_length(row) as usize }
    }

    fn piece(&mut self) -> Result<Batch> {
        let first = self.bags.offsets()[self.row] as usize + self.done;
        let (mut parents, mut null_rows, mut rows) = (Vec::new(), Vec::new(), 0);
        let mut spans = Vec::new();
        while self.row < self.bags.len() && rows < self.piece_rows {
            let left = self.rows_from(self.row) - self.done;
            let count = left.min(self.piece_rows - rows);
            if !self.others.columns.is_empty() {
                parents.extend(std::iter::repeat_n(self.row as u32, count));
            }
            if self.bags.nulls().is_some() {
                let start = self.bags.offsets()[self.row] as u32 + self.done as u32;
                spans.extend(start..start + count as u32);
                null_rows.extend(self.bags.is_null(self.row).then_some(rows));
            }
            rows += count;
            (self.row, self.done) =
                if count == left { (self.row + 1, 0) } else { (self.row, self.done + count) };
        }
        let tuples = if null_rows.is_empty() {
            self.bags.values().slice(first, rows)
        } else {
            let mut picks: Vec<_> = spans.into_iter().map(Some).collect();
            null_rows.into_iter().for_each(|row| picks[row] = None);
            arrow::compute::take(self.bags.values(), &UInt32Array::from(picks), None)?
        };
        let mut batch = self.others.take(&parents.into())?;
        batch.columns.insert(self.column, tuples);
        Ok(Batch::new(batch.columns, rows))
    }
}

impl Iterator for Unnested {
    type Item = Result<Batch>;

    fn next(&mut self) -> Option<Result<Batch>> {
        (self.row < self.bags.len()).then(|| self.piece())
    }
}
