//! SUM and AVG of big numbers.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, Int64Array};
use arrow::datatypes::{DataType, Int64Type};
use pigiron_types::Type;
use pigiron_values::big::{self, BigDecimal, RoundingMode, Signed};
use pigiron_values::{Cell, Reader, Result};

use super::{Accumulator, States, any_state, state};

/// The significant digits of an average.
const PRECISION: i64 = 34;

pub(super) struct BigTotal {
    totals: States<(BigDecimal, i64)>,
    integers: bool,
    mean: bool,
}

impl BigTotal {
    pub fn new(value: &Type, mean: bool) -> BigTotal {
        BigTotal { totals: States::new(Default::default()), integers: *value == Type::BigInteger, mean }
    }

    fn add(&mut self, sums: &ArrayRef, count: impl Fn(usize) -> i64, groups: (&[u32], usize)) -> Result<()> {
        let reader = Reader::new(sums)?;
        self.totals.fold(0..sums.len(), sums.nulls(), groups, |total, row| {
            if let Cell::BigInteger(text) | Cell::BigDecimal(text) = reader.cell(row) {
                *total =
                    (big::add(&total.0, &big::parse_decimal(text).unwrap_or_default()), total.1 + count(row));
            }
        });
        Ok(())
    }
}

impl Accumulator for BigTotal {
    fn update(&mut self, values: &ArrayRef, groups: &[u32], group_count: usize) -> Result<()> {
        self.add(values, |_| 1, (groups, group_count))
    }

    fn merge(&mut self, states: &[ArrayRef], groups: &[u32], group_count: usize) -> Result<()> {
        let counts = state::<Int64Type>(states, 1)?;
        self.add(any_state(states, 0)?, |row| counts.value(row), (groups, group_count))
    }

    fn state_types(&self) -> Vec<DataType> {
        vec![DataType::Utf8, DataType::Int64]
    }

    fn take_states(&mut self, group_count: usize) -> Result<Vec<ArrayRef>> {
        let (sums, counts): (Vec<_>, Vec<_>) = self.totals.take(group_count).into_iter().unzip();
        Ok(vec![big::decimal_array(sums.into_iter().map(Some))?, Arc::new(Int64Array::from(counts))])
    }

    fn finish(&mut self, group_count: usize) -> Result<ArrayRef> {
        let totals =
            self.totals.take(group_count).into_iter().map(|total| Some(total).filter(|total| total.1 > 0));
        match (self.mean, self.integers) {
            (true, _) => {
                big::decimal_array(totals.map(|total| total.map(|(sum, count)| average(&sum, count))))
            }
            (false, true) => Ok(big::integer_array(totals.map(|total| Some(big::truncate(&total?.0))))),
            (false, false) => big::decimal_array(totals.map(|total| Some(total?.0))),
        }
    }

    fn bytes(&self) -> usize {
        // Each sum's digits take about as much again.
        2 * self.totals.bytes()
    }
}

/// Rounded half to even. An exact quotient keeps no more zeros than the sum's scale calls for.
pub(crate) fn average(sum: &BigDecimal, count: i64) -> BigDecimal {
    let scale = sum.fractional_digit_count() + PRECISION + 20;
    let (mut quotient, exact) = big::divide(sum, &count.into(), scale);
    if !exact {
        // A further digit keeps what was cut off from looking like a tie.
        quotient = big::add(&quotient, &BigDecimal::new(sum.signum().into_bigint_and_scale().0, scale + 1));
    }
    let surplus = (quotient.digits() as i64 - PRECISION).max(0);
    let rounded =
        quotient.with_scale_round(quotient.fractional_digit_count() - surplus, RoundingMode::HalfEven);
    if !exact {
        return rounded;
    }
    let shortest = rounded.normalized().fractional_digit_count().max(sum.fractional_digit_count());
    rounded.with_scale(shortest.min(rounded.fractional_digit_count()))
}
