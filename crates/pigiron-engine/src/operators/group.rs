//! GROUP and COGROUP where the bags are really needed.

use std::sync::Arc;

use arrow::array::{ArrayRef, Int32Array};
use pigiron_types::Type;
use pigiron_values::{Value, tuple_array};

use super::{BucketOperator, Keyed};
use crate::batch::{Batch, Batches, expand};
use crate::error::{EngineError, Result};
use crate::eval::Bags;
use crate::job::Job;
use crate::keys::{KeyTable, Segments, null_keys};
use crate::spill::{Bucket, Division, read_all, total_rows};

/// A bag is copied twice on its way, so a third of the budget is the most that one may take.
const COPIES: usize = 3;

/// Bags this small are built whatever the budget.
const ALWAYS_BUILT: usize = 16 << 20;

/// Columns: the key, then a bag of the given type for each input.
#[derive(Debug)]
pub struct Group {
    pub inputs: Vec<(Keyed, Type)>,
}

impl BucketOperator for Group {
    fn inputs(&self) -> usize {
        self.inputs.len()
    }

    fn process(self: Arc<Self>, bucket: Bucket, job: Arc<Job>) -> Result<Batches> {
        let limit = (job.config.memory / COPIES).max(ALWAYS_BUILT);
        let pieces = Division::by(self.inputs.iter().map(|(keyed, _)| keyed.keys.clone()).collect())
            .pieces(bucket, job);
        Ok(expand(pieces, move |piece| {
            if piece.bytes() > limit {
                return Err(self.too_large(&piece)?);
            }
            Ok(self.build(piece)?.pieces())
        }))
    }
}

impl Group {
    fn build(&self, bucket: Bucket) -> Result<Batch> {
        let mut table = KeyTable::for_rows(total_rows(&bucket.inputs[0]));
        let (mut new_keys, mut numbered) = (Vec::new(), Vec::new());
        for (input, (parcels, (keyed, _))) in bucket.inputs.into_iter().zip(&self.inputs).enumerate() {
            let rows = read_all(parcels, &keyed.types)?;
            let keys = rows.select(&keyed.keys);
            let apart = (self.inputs.len() > 1).then(|| input_of_null_keys(&keys, input));
            let inserted =
                table.insert(&keys.clone().beside(Batch::new(apart.into_iter().collect(), keys.rows)))?;
            new_keys.push(keys.take(&inserted.new_rows.into())?);
            numbered.push((rows.select(&keyed.carried), inserted.numbers));
        }
        let mut columns = vec![whole_key(Batch::concat(&new_keys, &[])?)];
        for ((rows, numbers), (_, ty)) in numbered.into_iter().zip(&self.inputs) {
            let Segments { rows: order, offsets } = Segments::by_number(&numbers, table.len());
            columns.push(Bags { tuples: rows.take(&order.into())?, offsets }.close(ty, None));
        }
        Ok(Batch::new(columns, table.len()))
    }

    fn too_large(&self, bucket: &Bucket) -> Result<EngineError> {
        let first = bucket
            .inputs
            .iter()
            .zip(&self.inputs)
            .find_map(|(parcels, (keyed, _))| Some((parcels.first()?, keyed)));
        let Some((parcel, keyed)) = first else {
            return Ok(EngineError::internal("an empty group is too large"));
        };
        let key = Value::at(&whole_key(parcel.read()?.select(&keyed.keys)), 0);
        let key = if key == Value::Null { "null".to_owned() } else { format!("'{key}'") };
        Ok(EngineError::new(format!(
            "the group with the key {key} is one value of {} MB, more than a third of the memory limit; \
             aggregate or FLATTEN its bag in the next FOREACH, or raise pigiron.memory.limit",
            bucket.bytes() >> 20
        )))
    }
}

fn whole_key(mut parts: Batch) -> ArrayRef {
    if parts.columns.len() == 1 { parts.columns.remove(0) } else { tuple_array(parts.columns, None) }
}

/// One more part for the key, by which null keys of different inputs differ.
fn input_of_null_keys(keys: &Batch, input: usize) -> ArrayRef {
    Arc::new(match null_keys(keys) {
        Some(nulls) => {
            Int32Array::from_iter_values(nulls.iter().map(|valid| if valid { -1 } else { input as i32 }))
        }
        None => Int32Array::from_value(-1, keys.rows),
    })
}
