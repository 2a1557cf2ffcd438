//! GROUP with aggregates, and DISTINCT, without bags.
//!
//! Each scanning task folds its rows into states, one row per key. A shuffle brings a key's states together,
//! and they are merged.

use std::sync::{Arc, OnceLock};

use arrow::array::UInt32Array;
use arrow::datatypes::DataType;
use pigiron_functions::{Accumulator, accumulator};
use pigiron_plan::{AggregateCall, Expr, Origin};
use pigiron_values::arrow_type;

use super::{BucketOperator, Operator, Transform};
use crate::batch::{Batch, Batches, expand, no_batches, one_batch};
use crate::error::Result;
use crate::eval::Program;
use crate::job::Job;
use crate::keys::KeyTable;
use crate::spill::{Bucket, Division, read_each};

/// Past this many keys a table leaves the CPU's caches, and shuffling its states is cheaper than growing it.
const PARTIAL_KEYS: usize = 1 << 18;

/// With fewer rows per key than this, folding does not repay its lookups.
const WORTHWHILE_ROWS_PER_KEY: f64 = 1.25;

/// After folding proved useless, this many rows pass unfolded before it is tried again.
const PASSED_ROWS: usize = 16 * PARTIAL_KEYS;

/// Keys and their states.
struct Groups {
    table: KeyTable,
    keys: Vec<Batch>,
    key_bytes: usize,
    accumulators: Vec<Box<dyn Accumulator>>,
}

impl Groups {
    fn new(calls: &[AggregateCall]) -> Result<Groups> {
        let accumulators =
            calls.iter().map(|call| Ok(accumulator(&call.function, &call.value.ty, &call.ty)?));
        Ok(Groups {
            table: KeyTable::default(),
            keys: Vec::new(),
            key_bytes: 0,
            accumulators: accumulators.collect::<Result<_>>()?,
        })
    }

    fn number(&mut self, keys: &Batch) -> Result<Vec<u32>> {
        let inserted = self.table.insert(keys)?;
        if !inserted.new_rows.is_empty() {
            let new_keys = keys.take(&inserted.new_rows.into())?.compact()?;
            self.key_bytes += new_keys.bytes();
            self.keys.push(new_keys);
        }
        Ok(inserted.numbers)
    }

    fn bytes(&self) -> usize {
        self.table.bytes()
            + self.key_bytes
            + self.accumulators.iter().map(|state| state.bytes()).sum::<usize>()
    }

    fn take_keys(&mut self) -> Result<Batch> {
        self.table.clear();
        self.key_bytes = 0;
        Batch::concat(&std::mem::take(&mut self.keys), &[])
    }

    fn with_states(&mut self, mut keys: Batch) -> Result<Batch> {
        for accumulator in &mut self.accumulators {
            keys.columns.extend(accumulator.take_states(keys.rows)?);
        }
        Ok(keys)
    }
}

/// Columns: the key's, then each call's states.
pub struct PartialAggregate {
    keys: Vec<Expr>,
    calls: Vec<AggregateCall>,
    origin: Origin,
    compiled: OnceLock<Result<Arc<Compiled>>>,
}

/// Calls with the same filter are evaluated together, and those with none together with the key.
struct Compiled {
    key_and_values: Program,
    unfiltered: Vec<usize>,
    filtered: Vec<(Program, Program, Vec<usize>)>,
}

impl PartialAggregate {
    pub fn new(keys: Vec<Expr>, calls: Vec<AggregateCall>, origin: &Origin) -> PartialAggregate {
        PartialAggregate { keys, calls, origin: origin.clone(), compiled: OnceLock::new() }
    }

    pub fn types(&self) -> Result<Vec<DataType>> {
        let states = Groups::new(&self.calls)?.accumulators.into_iter().flat_map(|state| state.state_types());
        Ok(self.keys.iter().map(|key| arrow_type(&key.ty)).chain(states).collect())
    }

    fn compile(&self, job: &Job) -> Result<Arc<Compiled>> {
        let with_filter = |filter: Option<&Expr>| -> Vec<usize> {
            (0..self.calls.len()).filter(|at| self.calls[*at].filter.as_ref() == filter).collect()
        };
        let values = |calls: &[usize]| calls.iter().map(|at| &self.calls[*at].value).collect::<Vec<_>>();
        let mut filtered = Vec::new();
        for (at, call) in self.calls.iter().enumerate() {
            let calls = with_filter(call.filter.as_ref());
            if let Some(filter) = call.filter.as_ref().filter(|_| calls[0] == at) {
                filtered.push((
                    Program::new([filter], &self.origin, job)?,
                    Program::new(values(&calls), &self.origin, job)?,
                    calls,
                ));
            }
        }
        let unfiltered = with_filter(None);
        let key_and_values = Program::new(self.keys.iter().chain(values(&unfiltered)), &self.origin, job)?;
        Ok(Arc::new(Compiled { key_and_values, unfiltered, filtered }))
    }
}

impl std::fmt::Debug for PartialAggregate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PartialAggregate").field("keys", &self.keys).field("calls", &self.calls).finish()
    }
}

impl Operator for PartialAggregate {
    fn start(self: Arc<Self>, job: &Arc<Job>) -> Result<Box<dyn Transform>> {
        Ok(Box::new(Folding {
            compiled: self.compiled.get_or_init(|| self.compile(job)).clone()?,
            key_columns: self.keys.len(),
            groups: Groups::new(&self.calls)?,
            byte_limit: job.config.task_bytes(),
            folded_rows: 0,
            rows_to_pass: 0,
        }))
    }
}

struct Folding {
    compiled: Arc<Compiled>,
    key_columns: usize,
    groups: Groups,
    byte_limit: usize,
    folded_rows: usize,
    rows_to_pass: usize,
}

impl Folding {
    fn update(&mut self, batch: &Batch, values: &Batch, numbers: &[u32], count: usize) -> Result<()> {
        let accumulators = &mut self.groups.accumulators;
        for (call, values) in self.compiled.unfiltered.iter().zip(&values.columns) {
            accumulators[*call].update(values, numbers, count)?;
        }
        for (filter, program, calls) in &self.compiled.filtered {
            let rows: UInt32Array = filter.holds(batch)?.values().set_indices_u32().collect();
            let numbers: Vec<u32> = rows.values().iter().map(|row| numbers[*row as usize]).collect();
            for (call, values) in calls.iter().zip(&program.evaluate_rows(batch, rows)?.columns) {
                accumulators[*call].update(values, &numbers, count)?;
            }
        }
        Ok(())
    }
}

impl Transform for Folding {
    fn push(&mut self, _: usize, batch: Batch) -> Result<Batches> {
        let mut keys = self.compiled.key_and_values.evaluate(&batch)?;
        let values = Batch::new(keys.columns.split_off(self.key_columns), batch.rows);
        if self.rows_to_pass > 0 {
            self.rows_to_pass = self.rows_to_pass.saturating_sub(batch.rows);
            self.update(&batch, &values, &(0..batch.rows as u32).collect::<Vec<_>>(), batch.rows)?;
            return Ok(one_batch(self.groups.with_states(keys)?));
        }
        let numbers = self.groups.number(&keys)?;
        let count = self.groups.table.len();
        self.update(&batch, &values, &numbers, count)?;
        self.folded_rows += batch.rows;
        if count < PARTIAL_KEYS && self.groups.bytes() < self.byte_limit {
            return Ok(no_batches());
        }
        if (std::mem::take(&mut self.folded_rows) as f64) < WORTHWHILE_ROWS_PER_KEY * count as f64 {
            self.rows_to_pass = PASSED_ROWS;
        }
        self.finish()
    }

    fn finish(&mut self) -> Result<Batches> {
        let keys = self.groups.take_keys()?;
        Ok(one_batch(self.groups.with_states(keys)?))
    }
}

/// Columns: the key's, then each call's result.
#[derive(Debug)]
pub struct FinalAggregate {
    pub key_columns: usize,
    pub calls: Vec<AggregateCall>,
}

impl BucketOperator for FinalAggregate {
    fn inputs(&self) -> usize {
        1
    }

    fn process(self: Arc<Self>, bucket: Bucket, job: Arc<Job>) -> Result<Batches> {
        let pieces = Division::by(vec![(0..self.key_columns).collect()]).pieces(bucket, job);
        Ok(expand(pieces, move |mut piece| Ok(self.merge(read_each(piece.inputs.remove(0)))?.pieces())))
    }
}

impl FinalAggregate {
    fn merge(&self, partials: Batches) -> Result<Batch> {
        let mut groups = Groups::new(&self.calls)?;
        let widths: Vec<usize> = groups.accumulators.iter().map(|state| state.state_types().len()).collect();
        for partial in partials {
            let mut keys = partial?;
            let states = keys.columns.split_off(self.key_columns);
            let numbers = groups.number(&keys)?;
            let mut rest = &states[..];
            for (accumulator, width) in groups.accumulators.iter_mut().zip(&widths) {
                accumulator.merge(&rest[..*width], &numbers, groups.table.len())?;
                rest = &rest[*width..];
            }
        }
        let mut result = groups.take_keys()?;
        for accumulator in &mut groups.accumulators {
            result.columns.push(accumulator.finish(result.rows)?);
        }
        Ok(result)
    }
}
