//! Nested operators. They work on all bags of a batch at once: the tuples as one batch, and offsets that
//! say where each bag starts.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, UInt32Array};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::datatypes::DataType;
use pigiron_plan::{Origin, Step};
use pigiron_types::{Shape, Type};
use pigiron_values::{bag_array, member, tuple_array};

use super::{Program, RowStep, Unnested};
use crate::batch::Batch;
use crate::error::{EngineError, Result};
use crate::job::Job;
use crate::keys::{KeyTable, Segments};

/// Rows are numbered with 32 bits inside a batch.
const TUPLE_LIMIT: usize = i32::MAX as usize;

pub enum NestedStep {
    Rows(RowStep),
    Order(Program, Vec<bool>),
    Distinct,
    Limit(Program),
}

impl NestedStep {
    pub fn new(step: &Step, origin: &Origin, job: &Job) -> Result<NestedStep> {
        Ok(match step {
            Step::Order(keys) => NestedStep::Order(
                Program::new(keys.iter().map(|key| &key.expr), origin, job)?,
                keys.iter().map(|key| key.descending).collect(),
            ),
            Step::Distinct => NestedStep::Distinct,
            Step::Limit(count) => NestedStep::Limit(Program::new([count], origin, job)?),
            _ => NestedStep::Rows(RowStep::new(step, origin, job)?),
        })
    }

    pub fn apply(&self, array: &ArrayRef, ty: &Type) -> Result<ArrayRef> {
        let Bags { tuples, offsets } = Bags::open(array)?;
        let picked = |segments: Segments| {
            Ok(Bags { tuples: tuples.take(&segments.rows.into())?, offsets: segments.offsets })
        };
        let result: Result<Bags> = match self {
            NestedStep::Rows(RowStep::Project(program)) => {
                Ok(Bags { tuples: program.evaluate(&tuples)?, offsets })
            }
            NestedStep::Rows(RowStep::Filter(program)) => {
                let keep = program.holds(&tuples)?;
                picked(Segments::of_rows(keep.values().set_indices_u32().collect(), &offsets))
            }
            NestedStep::Rows(RowStep::Unnest(column)) => unnest(&tuples, &offsets, *column),
            NestedStep::Order(program, descending) => picked(Segments::consecutive(offsets).sorted(
                &program.evaluate(&tuples)?,
                descending,
                usize::MAX,
            )?),
            NestedStep::Limit(count) => picked(Segments::consecutive(offsets).truncated(count.count()?)),
            NestedStep::Distinct => {
                let bag_of_row =
                    offsets.windows(2).zip(0..).flat_map(|(ends, bag)| (ends[0]..ends[1]).map(move |_| bag));
                let bag_of_row: ArrayRef = Arc::new(arrow::array::Int32Array::from_iter_values(bag_of_row));
                let keys = Batch::new(vec![bag_of_row], tuples.rows).beside(tuples.clone());
                let mut firsts = KeyTable::for_rows(keys.rows).insert(&keys)?.new_rows;
                firsts.sort_unstable();
                picked(Segments::of_rows(firsts, &offsets))
            }
        };
        Ok(result?.close(ty, array.nulls().cloned()))
    }
}

pub struct Bags {
    pub tuples: Batch,
    pub offsets: Vec<u32>,
}

impl Bags {
    /// Only the tuples that belong to a bag: an array may be a slice, and a null bag may cover some.
    fn open(array: &ArrayRef) -> Result<Bags> {
        let lists = array.as_list::<i64>();
        let (first, last) = (lists.offsets()[0] as usize, lists.offsets()[lists.len()] as usize);
        let length = |row: usize| if lists.is_valid(row) { lists.value_length(row) as usize } else { 0 };
        let offsets = offsets_of((0..lists.len()).map(length))?;
        let mut child = lists.values().slice(first, last - first);
        if offsets[lists.len()] as usize != child.len() {
            let keep = (0..lists.len())
                .flat_map(|row| std::iter::repeat_n(lists.is_valid(row), lists.value_length(row) as usize));
            child = arrow::compute::filter(&child, &keep.collect::<BooleanArray>())?;
        }
        let columns = match child.data_type() {
            DataType::Struct(fields) => {
                (0..fields.len()).map(|at| Ok(member(&child, at)?)).collect::<Result<_>>()?
            }
            _ => vec![child.clone()],
        };
        Ok(Bags { tuples: Batch::new(columns, child.len()), offsets })
    }

    pub fn close(mut self, ty: &Type, nulls: Option<NullBuffer>) -> ArrayRef {
        let tuples = match ty {
            Type::Bag(Shape::Ragged(_), _) => self.tuples.columns.remove(0),
            _ => tuple_array(self.tuples.columns, None),
        };
        bag_array(OffsetBuffer::new(self.offsets.into_iter().map(i64::from).collect()), tuples, nulls)
    }
}

fn unnest(tuples: &Batch, offsets: &[u32], column: usize) -> Result<Bags> {
    let rows = Unnested::new(tuples.clone(), column, usize::MAX);
    let offsets = offsets_of(
        offsets.windows(2).map(|ends| (ends[0]..ends[1]).map(|row| rows.rows_from(row as usize)).sum()),
    )?;
    let mut types = tuples.types();
    types[column] = tuples.columns[column].as_list::<i64>().value_type();
    Ok(Bags { tuples: Batch::concat(&rows.collect::<Result<Vec<_>>>()?, &types)?, offsets })
}

pub fn cross(arrays: &[ArrayRef], ty: &Type) -> Result<ArrayRef> {
    let mut product = Bags::open(&arrays[0])?;
    for array in &arrays[1..] {
        let right = Bags::open(array)?;
        let pairs = || {
            product.offsets.windows(2).zip(right.offsets.windows(2)).map(|(a, b)| (a[0]..a[1], b[0]..b[1]))
        };
        let offsets = offsets_of(pairs().map(|(a, b)| a.len() * b.len()))?;
        let rows =
            pairs().flat_map(|(a, b)| a.flat_map(move |left| b.clone().map(move |right| (left, right))));
        let (left_rows, right_rows): (Vec<u32>, Vec<u32>) = rows.unzip();
        let tuples = product
            .tuples
            .take(&UInt32Array::from(left_rows))?
            .beside(right.tuples.take(&right_rows.into())?);
        product = Bags { tuples, offsets };
    }
    Ok(product.close(ty, None))
}

fn offsets_of(lengths: impl Iterator<Item = usize>) -> Result<Vec<u32>> {
    let mut total = 0usize;
    let ends = lengths.map(|length| {
        total = total.saturating_add(length);
        total as u32
    });
    let offsets = std::iter::once(0).chain(ends).collect();
    if total > TUPLE_LIMIT {
        return Err(EngineError::new(format!(
            "a nested block made {total} tuples at once; the limit is {TUPLE_LIMIT}"
        )));
    }
    Ok(offsets)
}
