//! GROUP with aggregates, and DISTINCT, without bags.
//!
//! Each scanning task folds its rows into states, one row per key. A shuffle brings a key's states together,
//! and they are merged.

use std::sync::{Arc, OnceLock};

use arrow::array::UInt32Array;
use arrow::buffer::Buffer;
use arrow::datatypes::DataType;
use pigiron_functions::{Accumulator, accumulator};
use pigiron_plan::{AggregateCall, Expr, Origin};
use pigiron_values::arrow_type;
use pigiron_values::packed::{pack, unpack};

use super::{BucketOperator, Coalescing, Operator, Transform};
use crate::batch::{Batch, Batches, expand, no_batches, one_batch};
use crate::error::Result;
use crate::eval::Program;
use crate::job::Job;
use crate::keys::{Inserted, KeyTable};
use crate::spill::{Bucket, Division, Parcel, read_all, read_each, total_rows};

/// A table of this many keys still lies in the CPU's cache. It is the first size at which growing must pay.
const FIRST_LIMIT: usize = 1 << 14;

/// Past this many keys most lookups miss the cache, unless nearly all rows have a few popular keys.
const USUAL_LIMIT: usize = 1 << 17;
const POPULAR_NOVELTY: f64 = 0.15;
const LAST_LIMIT: usize = 1 << 20;

/// Where more of the rows than this bring a new key, folding does not repay its lookups.
const USELESS_NOVELTY: f64 = 0.7;

/// After folding proved useless, this many rows pass unfolded before it is tried again.
const PASSED_ROWS: usize = 1 << 22;

fn accumulators(calls: &[AggregateCall], job: &Job) -> Result<Vec<Box<dyn Accumulator>>> {
    let new = |call: &AggregateCall| match call.function.hosted {
        Some(_) => Ok(Box::new(pigiron_udf::Folding::new(&call.function, &call.ty, &job.site)) as _),
        None => Ok(accumulator(&call.function, &call.value.ty, &call.ty)?),
    };
    calls.iter().map(new).collect()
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

    pub fn types(&self, job: &Job) -> Result<Vec<DataType>> {
        let states = accumulators(&self.calls, job)?.into_iter().flat_map(|state| state.state_types());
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
        let is_hosted = self.calls.iter().any(|call| call.function.hosted.is_some());
        let folding = Box::new(Folding {
            compiled: self.compiled.get_or_init(|| self.compile(job)).clone()?,
            key_types: self.keys.iter().map(|key| arrow_type(&key.ty)).collect(),
            table: KeyTable::default(),
            keys: Vec::new(),
            key_bytes: 0,
            accumulators: accumulators(&self.calls, job)?,
            byte_limit: job.config.task_bytes(),
            growth: Growth::default(),
            rows_to_pass: 0,
        });
        Ok(if is_hosted { Coalescing::around(folding) } else { folding })
    }
}

/// Decides how large a table is worth having, by watching whether fewer rows bring a new key as it doubles.
/// They do for popular keys, such as words. For keys that come and go, such as sessions, they do not.
#[derive(Default)]
struct Growth {
    doublings: u32,
    is_settled: bool,
    /// Since the table was half as large.
    rows: usize,
    new_keys: usize,
    last_novelty: Option<f64>,
}

impl Growth {
    fn limit(&self) -> usize {
        FIRST_LIMIT << self.doublings
    }

    /// The share of the latest rows that brought a new key.
    fn take_novelty(&mut self) -> f64 {
        std::mem::take(&mut self.new_keys) as f64 / std::mem::take(&mut self.rows) as f64
    }

    fn tries_to_double(&mut self, novelty: f64) -> bool {
        let helped = |last: f64| novelty < 0.85 * last || 1.0 - novelty > (1.6 * (1.0 - last)).max(0.03);
        let most = if novelty < POPULAR_NOVELTY { LAST_LIMIT } else { USUAL_LIMIT };
        self.is_settled |= self.limit() >= most || !self.last_novelty.replace(novelty).is_none_or(helped);
        self.doublings += u32::from(!self.is_settled);
        !self.is_settled
    }
}

struct Folding {
    compiled: Arc<Compiled>,
    key_types: Vec<DataType>,
    table: KeyTable,
    /// The table's keys as they were first seen, packed.
    keys: Vec<(Buffer, usize)>,
    key_bytes: usize,
    accumulators: Vec<Box<dyn Accumulator>>,
    byte_limit: usize,
    growth: Growth,
    rows_to_pass: usize,
}

impl Folding {
    fn update(&mut self, batch: &Batch, values: &Batch, numbers: &[u32], count: usize) -> Result<()> {
        for (call, values) in self.compiled.unfiltered.iter().zip(&values.columns) {
            self.accumulators[*call].update(values, numbers, count)?;
        }
        for (filter, program, calls) in &self.compiled.filtered {
            let rows: UInt32Array = filter.holds(batch)?.values().set_indices_u32().collect();
            let numbers: Vec<u32> = rows.values().iter().map(|row| numbers[*row as usize]).collect();
            for (call, values) in calls.iter().zip(&program.evaluate_rows(batch, rows)?.columns) {
                self.accumulators[*call].update(values, &numbers, count)?;
            }
        }
        Ok(())
    }

    fn with_states(&mut self, mut keys: Batch) -> Result<Batch> {
        for accumulator in &mut self.accumulators {
            keys.columns.extend(accumulator.take_states(keys.rows)?);
        }
        Ok(keys)
    }

    fn empty_if_full(&mut self) -> Result<Batches> {
        let has_room = self.bytes() < self.byte_limit;
        if has_room && self.table.len() < self.growth.limit() {
            return Ok(no_batches());
        }
        let novelty = self.growth.take_novelty();
        if has_room && self.growth.tries_to_double(novelty) {
            return Ok(no_batches());
        }
        if novelty > USELESS_NOVELTY {
            (self.rows_to_pass, self.growth) = (PASSED_ROWS, Growth::default());
        }
        self.finish()
    }

    fn bytes(&self) -> usize {
        self.table.bytes()
            + self.key_bytes
            + self.accumulators.iter().map(|state| state.bytes()).sum::<usize>()
    }
}

impl Transform for Folding {
    fn push(&mut self, _: usize, batch: Batch) -> Result<Batches> {
        let mut keys = self.compiled.key_and_values.evaluate(&batch)?;
        let values = Batch::new(keys.columns.split_off(self.key_types.len()), batch.rows);
        if self.rows_to_pass > 0 {
            self.rows_to_pass = self.rows_to_pass.saturating_sub(batch.rows);
            self.update(&batch, &values, &(0..batch.rows as u32).collect::<Vec<_>>(), batch.rows)?;
            return Ok(one_batch(self.with_states(keys)?));
        }
        let Inserted { numbers, new_rows } = self.table.insert(&keys)?;
        self.update(&batch, &values, &numbers, self.table.len())?;
        self.growth.rows += batch.rows;
        self.growth.new_keys += new_rows.len();
        // Without aggregates a key has nothing to wait for.
        if self.accumulators.is_empty() {
            drop(self.empty_if_full()?);
            return Ok(one_batch(keys.take(&new_rows.into())?));
        }
        if !new_rows.is_empty() {
            let (block, _) = pack(&keys.columns, &new_rows)?;
            self.key_bytes += block.len();
            self.keys.push((block, new_rows.len()));
        }
        self.empty_if_full()
    }

    fn finish(&mut self) -> Result<Batches> {
        let rows = self.keys.iter().map(|(_, rows)| rows).sum();
        let keys = Batch::new(unpack(&std::mem::take(&mut self.keys), &self.key_types)?, rows);
        self.table.clear();
        self.key_bytes = 0;
        Ok(self.with_states(keys)?.pieces())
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
        let pieces = Division::by(vec![(0..self.key_columns).collect()]).pieces(bucket, job.clone());
        Ok(expand(pieces, move |mut piece| self.merge(piece.inputs.remove(0), piece.is_one_key, &job)))
    }
}

impl FinalAggregate {
    fn merge(&self, partials: Vec<Parcel>, is_one_key: bool, job: &Job) -> Result<Batches> {
        let mut table = KeyTable::for_rows(total_rows(&partials));
        let mut accumulators = accumulators(&self.calls, job)?;
        let partials = if is_one_key { read_each(partials) } else { one_batch(read_all(partials, &[])?) };
        let mut firsts = (Batch::default(), Vec::new());
        for partial in partials {
            let mut keys = partial?;
            let states = keys.columns.split_off(self.key_columns);
            let Inserted { numbers, new_rows } = table.insert(&keys)?;
            let mut rest = &states[..];
            for accumulator in &mut accumulators {
                let (own, later) = rest.split_at(accumulator.state_types().len());
                accumulator.merge(own, &numbers, table.len())?;
                rest = later;
            }
            // There is one batch, or one key: either way a single batch brings all keys.
            if !new_rows.is_empty() {
                firsts = (keys, new_rows);
            }
        }
        let results = accumulators.iter_mut().map(|accumulator| Ok(accumulator.finish(table.len())?));
        let results = Batch::new(results.collect::<Result<_>>()?, table.len());
        let (keys, rows) = firsts;
        Ok(Box::new(
            keys.take_pieces(rows).zip(results.pieces()).map(|(keys, results)| Ok(keys?.beside(results?))),
        ))
    }
}
