//! LOAD through a user's loader: an operator that is given the numbers of splits, and gives their rows.

use std::sync::Arc;

use arrow::array::AsArray;
use arrow::datatypes::Int64Type;
use pigiron_plan::{Load, Origin};
use pigiron_udf::Splits;

use super::Recipe;
use crate::batch::{Batch, Batches, expand};
use crate::error::Result;
use crate::job::Job;
use crate::operators::{Operator, Transform};

#[derive(Debug)]
pub struct HostedScan {
    pub load: Arc<Load>,
    pub origin: Origin,
    pub splits: Splits,
}

impl Operator for HostedScan {
    fn start(self: Arc<Self>, job: &Arc<Job>) -> Result<Box<dyn Transform>> {
        let recipe = Arc::new(Recipe::new(None, &self.load, &self.origin, job)?);
        Ok(Box::new(Reading { scan: self, recipe, job: job.clone() }))
    }
}

#[derive(Clone)]
struct Reading {
    scan: Arc<HostedScan>,
    recipe: Arc<Recipe>,
    job: Arc<Job>,
}

impl Transform for Reading {
    fn push(&mut self, _: usize, numbers: Batch) -> Result<Batches> {
        let (Reading { scan, recipe, job }, numbers) =
            (self.clone(), numbers.columns[0].as_primitive::<Int64Type>().values().to_vec());
        Ok(expand(numbers.into_iter().map(Ok), move |split| {
            let (mut reader, recipe) = (scan.splits.open(split as usize, &job.site), recipe.clone());
            let chunks = std::iter::from_fn(move || reader.next_rows().transpose());
            Ok(Box::new(chunks.map(move |rows| recipe.batch(&rows?, &|_| None))))
        }))
    }
}
