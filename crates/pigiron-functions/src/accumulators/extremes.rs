//! MIN and MAX. The state is the result so far, so merging is updating.

use std::cmp::Ordering;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, ArrowPrimitiveType, AsArray};
use arrow::datatypes::{DataType, Decimal128Type, Float32Type, Float64Type, Int32Type, Int64Type};
use pigiron_types::Type;
use pigiron_values::{BytesBuilder, Ordered, Reader, Result, Value, Views, arrow_type, build, bytes_to_text};

use super::{Accumulator, States, any_state, column, numbers};

pub(crate) fn extreme<const MAX: bool>(value: &Type) -> Box<dyn Accumulator> {
    fn fixed<T: Contender, const MAX: bool>(ty: Type) -> Box<dyn Accumulator> {
        let worst = if MAX { T::LOWEST } else { T::HIGHEST };
        Box::new(Extreme { best: Fixed::<T, MAX>(States::new((worst, false))), ty })
    }
    let ty = value.clone();
    match value {
        Type::Int => fixed::<Int32Type, MAX>(ty),
        Type::Long => fixed::<Int64Type, MAX>(ty),
        Type::Float => fixed::<Float32Type, MAX>(ty),
        Type::DateTime => fixed::<Decimal128Type, MAX>(ty),
        Type::CharArray => {
            Box::new(Extreme { best: Texts::<MAX> { places: States::new(None), arena: Vec::new() }, ty })
        }
        Type::BigInteger | Type::BigDecimal => {
            Box::new(Extreme { best: Values::<MAX>(States::new(Value::Null)), ty })
        }
        _ => fixed::<Float64Type, MAX>(Type::Double),
    }
}

/// The best value of each group.
trait Best: Send {
    fn offer(&mut self, values: &ArrayRef, ty: &Type, groups: (&[u32], usize)) -> Result<()>;
    fn take(&mut self, ty: &Type, group_count: usize) -> Result<ArrayRef>;
    fn bytes(&self) -> usize;
}

struct Extreme<B> {
    best: B,
    ty: Type,
}

impl<B: Best> Accumulator for Extreme<B> {
    fn update(&mut self, values: &ArrayRef, groups: &[u32], group_count: usize) -> Result<()> {
        self.best.offer(values, &self.ty, (groups, group_count))
    }

    fn merge(&mut self, states: &[ArrayRef], groups: &[u32], group_count: usize) -> Result<()> {
        self.update(any_state(states, 0)?, groups, group_count)
    }

    fn state_types(&self) -> Vec<DataType> {
        vec![arrow_type(&self.ty)]
    }

    fn take_states(&mut self, group_count: usize) -> Result<Vec<ArrayRef>> {
        Ok(vec![self.finish(group_count)?])
    }

    fn finish(&mut self, group_count: usize) -> Result<ArrayRef> {
        self.best.take(&self.ty, group_count)
    }

    fn bytes(&self) -> usize {
        self.best.bytes()
    }
}

/// A fixed-width type whose values compete as integers, which needs no branch.
trait Contender: ArrowPrimitiveType {
    type Key: Ord + Copy + Send;
    const LOWEST: Self::Key;
    const HIGHEST: Self::Key;

    fn key<const MAX: bool>(value: Self::Native) -> Self::Key;
    fn value(key: Self::Key) -> Self::Native;
}

macro_rules! contenders {
    ($($arrow:ty, $integer:ty, |$value:ident| $to_key:expr, |$key:ident| $to_value:expr;)*) => {$(
        impl Contender for $arrow {
            type Key = $integer;
            const LOWEST: $integer = <$integer>::MIN;
            const HIGHEST: $integer = <$integer>::MAX;

            #[inline(always)]
            fn key<const MAX: bool>($value: Self::Native) -> $integer {
                $to_key
            }

            fn value($key: $integer) -> Self::Native {
                $to_value
            }
        }
    )*};
}

contenders! {
    Int32Type, i32, |value| value, |key| key;
    Int64Type, i64, |value| value, |key| key;
    // Packed datetimes order by instant first.
    Decimal128Type, i128, |value| value, |key| key;
    // One NaN makes the minimum NaN as well as the maximum. Both extreme keys turn back into NaN.
    Float32Type, i32, |value| if !MAX && value.is_nan() { i32::MIN } else { value.rank() },
        |key| f32::from_bits((key ^ (key >> 31) & i32::MAX) as u32);
    Float64Type, i64, |value| if !MAX && value.is_nan() { i64::MIN } else { value.rank() },
        |key| f64::from_bits((key ^ (key >> 63) & i64::MAX) as u64);
}

/// With whether the group has seen a value.
struct Fixed<T: Contender, const MAX: bool>(States<(T::Key, bool)>);

impl<T: Contender, const MAX: bool> Best for Fixed<T, MAX> {
    fn offer(&mut self, values: &ArrayRef, ty: &Type, groups: (&[u32], usize)) -> Result<()> {
        let values = numbers::<T>(values, ty)?;
        let keys = values.values().iter().map(|&value| T::key::<MAX>(value));
        self.0.fold(keys, values.nulls(), groups, |best, key| {
            *best = (if MAX { best.0.max(key) } else { best.0.min(key) }, true)
        });
        Ok(())
    }

    fn take(&mut self, ty: &Type, group_count: usize) -> Result<ArrayRef> {
        let best = column::<_, T>(&self.0.take(group_count), |&(best, seen)| seen.then(|| T::value(best)));
        Ok(Arc::new(best.with_data_type(arrow_type(ty))))
    }

    fn bytes(&self) -> usize {
        self.0.bytes()
    }
}

fn wins<const MAX: bool>(order: Ordering) -> bool {
    if MAX { order.is_gt() } else { order.is_lt() }
}

/// Copies in one arena, so that no input is pinned and no group allocates.
struct Texts<const MAX: bool> {
    places: States<Option<Place>>,
    arena: Vec<u8>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    start: usize,
    length: u32,
    capacity: u32,
    /// The first four bytes, in an order that compares.
    prefix: u32,
}

impl<const MAX: bool> Best for Texts<MAX> {
    fn offer(&mut self, values: &ArrayRef, _: &Type, groups: (&[u32], usize)) -> Result<()> {
        let (views, arena) = (Views::of(values)?, &mut self.arena);
        self.places.fold(0..values.len(), values.nulls(), groups, |best, row| {
            let prefix = ((views.view(row) >> 32) as u32).swap_bytes();
            let in_full = |best: Place| views.get(row).cmp(&arena[best.start..][..best.length as usize]);
            if best.is_some_and(|best| !wins::<MAX>(prefix.cmp(&best.prefix).then_with(|| in_full(best)))) {
                return;
            }
            let (text, best) = (views.get(row), best.get_or_insert_default());
            (best.length, best.prefix) = (text.len() as u32, prefix);
            if best.length > best.capacity {
                (best.start, best.capacity) = (arena.len(), best.length.max(best.capacity.saturating_mul(2)));
                arena.resize(best.start + best.capacity as usize, 0);
            }
            arena[best.start..][..text.len()].copy_from_slice(text);
        });
        Ok(())
    }

    fn take(&mut self, _: &Type, group_count: usize) -> Result<ArrayRef> {
        let (arena, mut texts) = (std::mem::take(&mut self.arena), BytesBuilder::new(group_count));
        for best in self.places.take(group_count) {
            texts.push_option(best.map(|best| &arena[best.start..][..best.length as usize]));
        }
        Ok(Arc::new(bytes_to_text(texts.finish().as_binary_view())))
    }

    fn bytes(&self) -> usize {
        self.places.bytes() + self.arena.capacity()
    }
}

struct Values<const MAX: bool>(States<Value>);

impl<const MAX: bool> Best for Values<MAX> {
    fn offer(&mut self, values: &ArrayRef, _: &Type, groups: (&[u32], usize)) -> Result<()> {
        let reader = Reader::new(values)?;
        self.0.fold(0..values.len(), values.nulls(), groups, |best, row| {
            let value = Value::from(reader.cell(row));
            if best.is_null() || wins::<MAX>(value.cmp(best)) {
                *best = value;
            }
        });
        Ok(())
    }

    fn take(&mut self, ty: &Type, group_count: usize) -> Result<ArrayRef> {
        build(ty, self.0.take(group_count))
    }

    fn bytes(&self) -> usize {
        // Each number's digits take about as much again.
        2 * self.0.bytes()
    }
}
