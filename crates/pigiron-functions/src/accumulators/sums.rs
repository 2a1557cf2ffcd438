//! COUNT, SUM, AVG, VARIANCE and STDEV.

use std::marker::PhantomData;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, ArrowPrimitiveType, Int64Array};
use arrow::datatypes::{ArrowNativeTypeOp, DataType, Float32Type, Float64Type, Int32Type, Int64Type};
use pigiron_types::Type;
use pigiron_values::{Result, pig_type};

use super::big::BigTotal;
use super::{Accumulator, States, column, numbers, state};

pub(crate) fn count(with_nulls: bool) -> Box<dyn Accumulator> {
    Box::new(Count { counts: States::new(0), with_nulls })
}

/// The sum, or with `mean` the average.
pub(crate) fn total(value: &Type, mean: bool) -> Box<dyn Accumulator> {
    match value {
        Type::Int => Total::<Int32Type, Int64Type>::boxed(mean),
        Type::Long => Total::<Int64Type, Int64Type>::boxed(mean),
        Type::Float => Total::<Float32Type, Float64Type>::boxed(mean),
        Type::BigInteger | Type::BigDecimal => Box::new(BigTotal::new(value, mean)),
        _ => Total::<Float64Type, Float64Type>::boxed(mean),
    }
}

/// A function of the sample variance.
pub(crate) fn spread(of_variance: fn(f64) -> f64) -> Box<dyn Accumulator> {
    Box::new(Variance { moments: States::new(Moments::default()), of_variance })
}

struct Count {
    counts: States<i64>,
    with_nulls: bool,
}

impl Accumulator for Count {
    fn update(&mut self, values: &ArrayRef, groups: &[u32], group_count: usize) -> Result<()> {
        let nulls = values.nulls().filter(|_| !self.with_nulls);
        if group_count == 1 {
            let counted = values.len() - nulls.map_or(0, |nulls| nulls.null_count());
            self.counts.fold([counted as i64].into_iter(), None, (&[0], 1), |count, more| *count += more);
        } else {
            self.counts.fold(0..groups.len(), nulls, (groups, group_count), |count, _| *count += 1);
        }
        Ok(())
    }

    fn merge(&mut self, states: &[ArrayRef], groups: &[u32], group_count: usize) -> Result<()> {
        let counts = state::<Int64Type>(states, 0)?.values().iter();
        self.counts.fold(counts, None, (groups, group_count), |count, more| *count += more);
        Ok(())
    }

    fn state_types(&self) -> Vec<DataType> {
        vec![DataType::Int64]
    }

    fn take_states(&mut self, group_count: usize) -> Result<Vec<ArrayRef>> {
        Ok(vec![self.finish(group_count)?])
    }

    fn finish(&mut self, group_count: usize) -> Result<ArrayRef> {
        Ok(Arc::new(Int64Array::from(self.counts.take(group_count))))
    }

    fn bytes(&self) -> usize {
        self.counts.bytes()
    }
}

trait Summed: ArrowPrimitiveType {
    fn to_double(sum: Self::Native) -> f64;
}

impl Summed for Int64Type {
    fn to_double(sum: i64) -> f64 {
        sum as f64
    }
}

impl Summed for Float64Type {
    fn to_double(sum: f64) -> f64 {
        sum
    }
}

/// Values of type `V` summed as `S`. A group's sum and count lie side by side, in one cache line.
struct Total<V, S: Summed> {
    totals: States<(S::Native, i64)>,
    mean: bool,
    value: PhantomData<fn(V)>,
}

impl<V: ArrowPrimitiveType, S: Summed<Native: From<V::Native>>> Total<V, S> {
    fn boxed(mean: bool) -> Box<dyn Accumulator> {
        Box::new(Self { totals: States::new(Default::default()), mean, value: PhantomData })
    }
}

impl<V: ArrowPrimitiveType, S: Summed<Native: From<V::Native>>> Accumulator for Total<V, S> {
    fn update(&mut self, values: &ArrayRef, groups: &[u32], group_count: usize) -> Result<()> {
        let values = numbers::<V>(values, &pig_type(&V::DATA_TYPE))?;
        self.totals.fold(values.values().iter(), values.nulls(), (groups, group_count), |total, &value| {
            *total = (total.0.add_wrapping(value.into()), total.1 + 1);
        });
        Ok(())
    }

    fn merge(&mut self, states: &[ArrayRef], groups: &[u32], group_count: usize) -> Result<()> {
        let totals = state::<S>(states, 0)?.values().iter().zip(state::<Int64Type>(states, 1)?.values());
        self.totals.fold(totals, None, (groups, group_count), |total, (&sum, count)| {
            *total = (total.0.add_wrapping(sum), total.1 + count);
        });
        Ok(())
    }

    fn state_types(&self) -> Vec<DataType> {
        vec![S::DATA_TYPE, DataType::Int64]
    }

    fn take_states(&mut self, group_count: usize) -> Result<Vec<ArrayRef>> {
        let totals = self.totals.take(group_count);
        let sums = column::<_, S>(&totals, |total| Some(total.0));
        Ok(vec![Arc::new(sums), Arc::new(column::<_, Int64Type>(&totals, |total| Some(total.1)))])
    }

    fn finish(&mut self, group_count: usize) -> Result<ArrayRef> {
        let totals = self.totals.take(group_count);
        if !self.mean {
            return Ok(Arc::new(column::<_, S>(&totals, |&(sum, count)| (count > 0).then_some(sum))));
        }
        let mean = |&(sum, count): &(S::Native, i64)| (count > 0).then(|| S::to_double(sum) / count as f64);
        Ok(Arc::new(column::<_, Float64Type>(&totals, mean)))
    }

    fn bytes(&self) -> usize {
        self.totals.bytes()
    }
}

/// Deviations from a running mean, which keep their digits where sums of squares would cancel.
#[derive(Clone, Copy, Default)]
struct Moments {
    count: f64,
    mean: f64,
    squares: f64,
}

impl Moments {
    #[inline(always)]
    fn add(&mut self, other: Moments) {
        let (count, distance) = (self.count + other.count, other.mean - self.mean);
        let shift = distance * (other.count / count.max(1.0));
        *self = Moments {
            count,
            mean: self.mean + shift,
            squares: self.squares + other.squares + self.count * distance * shift,
        };
    }
}

struct Variance {
    moments: States<Moments>,
    of_variance: fn(f64) -> f64,
}

impl Accumulator for Variance {
    fn update(&mut self, values: &ArrayRef, groups: &[u32], group_count: usize) -> Result<()> {
        let values = numbers::<Float64Type>(values, &Type::Double)?;
        let each = values.values().iter().map(|&mean| Moments { count: 1.0, mean, squares: 0.0 });
        self.moments.fold(each, values.nulls(), (groups, group_count), Moments::add);
        Ok(())
    }

    fn merge(&mut self, states: &[ArrayRef], groups: &[u32], group_count: usize) -> Result<()> {
        let part = |index| state::<Float64Type>(states, index).map(|part| part.values().iter());
        let each = part(0)?.zip(part(1)?).zip(part(2)?).map(|((&count, &mean), &squares)| Moments {
            count,
            mean,
            squares,
        });
        self.moments.fold(each, None, (groups, group_count), Moments::add);
        Ok(())
    }

    fn state_types(&self) -> Vec<DataType> {
        vec![DataType::Float64; 3]
    }

    fn take_states(&mut self, group_count: usize) -> Result<Vec<ArrayRef>> {
        let moments = self.moments.take(group_count);
        let part = |get: fn(&Moments) -> f64| {
            Arc::new(column::<_, Float64Type>(&moments, |of| Some(get(of)))) as ArrayRef
        };
        Ok(vec![part(|of| of.count), part(|of| of.mean), part(|of| of.squares)])
    }

    fn finish(&mut self, group_count: usize) -> Result<ArrayRef> {
        let result =
            |of: &Moments| (of.count > 1.0).then(|| (self.of_variance)(of.squares / (of.count - 1.0)));
        Ok(Arc::new(column::<_, Float64Type>(&self.moments.take(group_count), result)))
    }

    fn bytes(&self) -> usize {
        self.moments.bytes()
    }
}
