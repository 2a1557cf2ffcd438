//! Aggregates that fold values into a state per group, so that no bag has to be built.

mod big;
mod extremes;
mod sums;

use arrow::array::{Array, ArrayRef, ArrowPrimitiveType, AsArray, PrimitiveArray};
use arrow::buffer::NullBuffer;
use arrow::datatypes::DataType;
pub(crate) use big::average;
pub(crate) use extremes::extreme;
use pigiron_types::Type;
use pigiron_values::{Result, Settings, ValueError, cast};
pub(crate) use sums::{count, spread, total};

/// `groups` gives each row's group, a number below `group_count`. A group that saw no rows gives
/// what an empty bag does.
pub trait Accumulator: Send {
    fn update(&mut self, values: &ArrayRef, groups: &[u32], group_count: usize) -> Result<()>;
    /// Folds in what [`Accumulator::take_states`] gave elsewhere.
    fn merge(&mut self, states: &[ArrayRef], groups: &[u32], group_count: usize) -> Result<()>;
    fn state_types(&self) -> Vec<DataType>;
    /// A row per group. Leaves the accumulator empty.
    fn take_states(&mut self, group_count: usize) -> Result<Vec<ArrayRef>>;
    /// The result of each group. Leaves the accumulator empty.
    fn finish(&mut self, group_count: usize) -> Result<ArrayRef>;
    /// The memory held.
    fn bytes(&self) -> usize;
}

/// A state per group.
struct States<S> {
    states: Vec<S>,
    empty: S,
}

impl<S: Clone> States<S> {
    fn new(empty: S) -> States<S> {
        States { states: Vec::new(), empty }
    }

    /// Steps each row's group by its value, unless that is null.
    #[inline(always)]
    fn fold<V>(
        &mut self,
        values: impl Iterator<Item = V>,
        nulls: Option<&NullBuffer>,
        (groups, group_count): (&[u32], usize),
        mut step: impl FnMut(&mut S, V),
    ) {
        if self.states.len() < group_count {
            self.states.resize(group_count, self.empty.clone());
        }
        match (nulls.filter(|nulls| nulls.null_count() > 0), &mut self.states[..]) {
            // A local stays in registers, where the slot would be stored and loaded for every row.
            (None, [only]) => {
                let mut state = only.clone();
                values.for_each(|value| step(&mut state, value));
                *only = state;
            }
            (None, states) => {
                values.zip(groups).for_each(|(value, &group)| step(&mut states[group as usize], value))
            }
            (Some(nulls), [only]) => {
                values.zip(nulls).filter(|(_, valid)| *valid).for_each(|(value, _)| step(only, value))
            }
            (Some(nulls), states) => (values.zip(groups).zip(nulls).filter(|(_, valid)| *valid))
                .for_each(|((value, &group), _)| step(&mut states[group as usize], value)),
        }
    }

    fn take(&mut self, group_count: usize) -> Vec<S> {
        self.states.resize(group_count, self.empty.clone());
        std::mem::take(&mut self.states)
    }

    fn bytes(&self) -> usize {
        self.states.capacity() * size_of::<S>()
    }
}

/// The values as `T`. Bytearrays and narrower numbers are cast.
fn numbers<T: ArrowPrimitiveType>(values: &ArrayRef, ty: &Type) -> Result<PrimitiveArray<T>> {
    match values.as_primitive_opt::<T>() {
        Some(numbers) => Ok(numbers.clone()),
        None => Ok(state::<T>(&[cast(values, ty, &Settings::default())?.array], 0)?.clone()),
    }
}

fn state<T: ArrowPrimitiveType>(states: &[ArrayRef], index: usize) -> Result<&PrimitiveArray<T>> {
    any_state(states, index)?
        .as_primitive_opt()
        .ok_or_else(|| ValueError::expected("a number", &states[index]))
}

fn any_state(states: &[ArrayRef], index: usize) -> Result<&ArrayRef> {
    states.get(index).ok_or_else(|| ValueError::new("a part of an aggregate's state is missing"))
}

/// A column with a value for each state, null where there is `None`.
#[inline]
fn column<S, T: ArrowPrimitiveType>(
    states: &[S],
    value: impl Fn(&S) -> Option<T::Native>,
) -> PrimitiveArray<T> {
    let valid =
        arrow::buffer::BooleanBuffer::collect_bool(states.len(), |group| value(&states[group]).is_some());
    let values = states.iter().map(|state| value(state).unwrap_or_default()).collect();
    let array = PrimitiveArray::<T>::new(values, Some(valid.into()));
    if array.null_count() == 0 { PrimitiveArray::new(array.into_parts().1, None) } else { array }
}
