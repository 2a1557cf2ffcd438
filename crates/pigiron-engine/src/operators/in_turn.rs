//! GROUP with users' Accumulators. The input has each key's rows together, so a group is handed on as it comes,
//! and may be of any size.

use std::sync::Arc;

use pigiron_plan::{AggregateCall, Expr, Origin};
use pigiron_udf::Accumulating;

use super::{Operator, Transform};
use crate::batch::{Batch, Batches, no_batches, one_batch};
use crate::error::Result;
use crate::eval::Program;
use crate::job::Job;
use crate::keys::KeyTable;

/// Columns: the key's, then each call's result.
#[derive(Debug)]
pub struct InTurn {
    pub keys: Vec<Expr>,
    pub calls: Vec<AggregateCall>,
    pub origin: Origin,
}

impl Operator for InTurn {
    fn start(self: Arc<Self>, job: &Arc<Job>) -> Result<Box<dyn Transform>> {
        Ok(Box::new(Turns {
            keys: Program::new(&self.keys, &self.origin, job)?,
            tuples: Program::new(self.calls.iter().map(|call| &call.value), &self.origin, job)?,
            functions: self
                .calls
                .iter()
                .map(|call| Accumulating::new(&call.function, &call.ty, &job.site))
                .collect(),
            last: None,
        }))
    }
}

struct Turns {
    keys: Program,
    tuples: Program,
    functions: Vec<Accumulating>,
    /// The latest row, whose group has not ended yet.
    last: Option<Batch>,
}

impl Turns {
    /// `ends` are the rows of `batch` before which a group ends, and `keys` those groups' keys.
    fn results(&mut self, batch: &Batch, ends: &[u32], mut keys: Batch) -> Result<Batch> {
        for (function, tuples) in self.functions.iter_mut().zip(&self.tuples.evaluate(batch)?.columns) {
            keys.columns.push(function.push(tuples, ends)?);
        }
        Ok(keys)
    }

    fn advance(&mut self, batch: Batch) -> Result<Batch> {
        let before =
            self.last.replace(batch.copy(&[batch.rows as u32 - 1])?).unwrap_or_else(|| batch.slice(0, 1));
        let keys = Batch::concat(&[self.keys.evaluate(&before)?, self.keys.evaluate(&batch)?], &[])?;
        let numbers = KeyTable::for_rows(keys.rows).insert(&keys)?.numbers;
        let ends: Vec<u32> = (0..batch.rows as u32)
            .filter(|row| numbers[*row as usize] != numbers[*row as usize + 1])
            .collect();
        self.results(&batch, &ends, keys.take(&ends.clone().into())?)
    }
}

impl Transform for Turns {
    /// A spilled key comes back in long batches, and a function is given each piece as one bag.
    fn push(&mut self, _: usize, batch: Batch) -> Result<Batches> {
        let results = batch.pieces().map(|piece| self.advance(piece?)).collect::<Result<Vec<_>>>()?;
        Ok(Box::new(results.into_iter().map(Ok)))
    }

    fn finish(&mut self) -> Result<Batches> {
        let Some(last) = self.last.take() else { return Ok(no_batches()) };
        self.results(&last.slice(0, 0), &[0], self.keys.evaluate(&last)?).map(one_batch)
    }
}
