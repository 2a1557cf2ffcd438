//! Comparisons in Pig's total order: NaN equals NaN and exceeds infinity, and -0.0 is below 0.0.

use std::cmp::Ordering;
use std::sync::Arc;

use arrow::array::{ArrayRef, ArrowPrimitiveType, AsArray, BooleanArray};
use arrow::buffer::BooleanBuffer;
use arrow::datatypes::{DataType, Decimal128Type, Float32Type, Float64Type, Int32Type, Int64Type};
use pigiron_types::Comparison;

use crate::column::outline;
use crate::views::INLINE;
use crate::{Column, Result, ValueError, Views, encode_keys, vectorized};

/// A fixed-width value and the integer that sorts as it does.
pub trait Ordered: Copy {
    type Rank: Ord + Copy;

    fn rank(self) -> Self::Rank;
}

macro_rules! ordered {
    ($($native:ty => $rank:ty, |$value:ident| $body:expr;)*) => {$(
        impl Ordered for $native {
            type Rank = $rank;

            #[inline(always)]
            fn rank(self) -> $rank {
                let $value = self;
                $body
            }
        }
    )*};
}

ordered! {
    i32 => i32, |value| value;
    i64 => i64, |value| value;
    // A packed datetime goes by its instant.
    i128 => i64, |value| (value >> 64) as i64;
    f32 => i32, |value| {
        let bits = value.to_bits() as i32;
        if value.is_nan() { i32::MAX } else { bits ^ ((bits >> 31) & i32::MAX) }
    };
    f64 => i64, |value| {
        let bits = value.to_bits() as i64;
        if value.is_nan() { i64::MAX } else { bits ^ ((bits >> 63) & i64::MAX) }
    };
}

/// Both operands have one type. The result has one row if both are constant.
pub fn compare(op: Comparison, left: &Column, right: &Column) -> Result<ArrayRef> {
    if left.is_constant() && !right.is_constant() {
        return compare(op.mirrored(), right, left);
    }
    let (rows, nulls) = outline(left, right);
    let mask = right.mask();
    let values = match left.array().data_type() {
        ty if ty != right.array().data_type() => {
            return Err(ValueError::expected("operands of one type", right.array()));
        }
        DataType::Int32 => primitive::<Int32Type>(op, left, right),
        DataType::Int64 => primitive::<Int64Type>(op, left, right),
        DataType::Float32 => primitive::<Float32Type>(op, left, right),
        DataType::Float64 => primitive::<Float64Type>(op, left, right),
        DataType::Decimal128(..) => primitive::<Decimal128Type>(op, left, right),
        DataType::Utf8View | DataType::BinaryView => {
            let (a, b) = (Views::of(left.array())?, Views::of(right.array())?);
            match op {
                Comparison::Equal => equal_text(a, b, mask),
                Comparison::NotEqual => !&equal_text(a, b, mask),
                _ => ordered(op, rows, |row| a.order(row, &b, row & mask)),
            }
        }
        _ => {
            let keys = |column: &Column| encode_keys(std::slice::from_ref(column.array()), &[]);
            let (a, b) = (keys(left)?, keys(right)?);
            ordered(op, rows, |row| a.get(row).cmp(b.get(row & mask)))
        }
    };
    Ok(Arc::new(BooleanArray::new(values, nulls)))
}

fn primitive<T: ArrowPrimitiveType<Native: Ordered>>(
    op: Comparison,
    left: &Column,
    right: &Column,
) -> BooleanBuffer {
    let (a, b) = (left.array().as_primitive::<T>().values(), right.array().as_primitive::<T>().values());
    if right.is_constant() {
        let b = b[0].rank();
        return match op {
            Comparison::Equal => select(a, |a| a.rank() == b),
            Comparison::NotEqual => select(a, |a| a.rank() != b),
            Comparison::Less => select(a, |a| a.rank() < b),
            Comparison::LessOrEqual => select(a, |a| a.rank() <= b),
            Comparison::Greater => select(a, |a| a.rank() > b),
            Comparison::GreaterOrEqual => select(a, |a| a.rank() >= b),
        };
    }
    ordered(op, a.len(), |row| a[row].rank().cmp(&b[row].rank()))
}

#[inline(always)]
fn ordered(op: Comparison, rows: usize, order: impl Fn(usize) -> Ordering) -> BooleanBuffer {
    // A bit each for less, equal and greater.
    let accepted: u8 = match op {
        Comparison::Less => 0b001,
        Comparison::Equal => 0b010,
        Comparison::LessOrEqual => 0b011,
        Comparison::Greater => 0b100,
        Comparison::NotEqual => 0b101,
        Comparison::GreaterOrEqual => 0b110,
    };
    BooleanBuffer::collect_bool(rows, |row| accepted >> (order(row) as i8 + 1) & 1 == 1)
}

#[inline(always)]
pub(crate) fn select<T: Copy>(values: &[T], test: impl Fn(T) -> bool) -> BooleanBuffer {
    let mut words = vec![0; values.len().div_ceil(64)];
    vectorized(
        #[inline(always)]
        || {
            for (word, values) in words.iter_mut().zip(values.chunks(64)) {
                let mut flags = [false; 64];
                for (flag, &value) in flags.iter_mut().zip(values) {
                    *flag = test(value);
                }
                *word = mask_of(&flags);
            }
        },
    );
    BooleanBuffer::new(words.into(), 0, values.len())
}

/// A bit for each flag. Loops that set flags vectorize, and a multiplication gathers eight at once.
#[inline(always)]
pub fn mask_of(flags: &[bool; 64]) -> u64 {
    let gather =
        |eight: &[bool; 8]| u64::from_le_bytes(eight.map(u8::from)).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |word, eight| word << 8 | gather(eight))
}

fn equal_text(a: Views<'_>, b: Views<'_>, mask: usize) -> BooleanBuffer {
    if mask == 0 && b.get(0).len() <= INLINE {
        let constant = b.view(0);
        return select(a.views, |view| u128::from_le_bytes(view) == constant);
    }
    BooleanBuffer::collect_bool(a.views.len(), |row| a.equals(row, &b, row & mask))
}

impl Views<'_> {
    #[inline(always)]
    pub fn equals(&self, row: usize, other: &Views<'_>, other_row: usize) -> bool {
        let (a, b) = (self.view(row), other.view(other_row));
        if a as u32 as usize <= INLINE {
            a == b
        } else {
            a as u64 == b as u64 && self.get(row) == other.get(other_row)
        }
    }

    /// By bytes, which for text is by code point. The first four are in the view and usually decide.
    #[inline(always)]
    pub fn order(&self, row: usize, other: &Views<'_>, other_row: usize) -> Ordering {
        let prefix = |view: u128| ((view >> 32) as u32).swap_bytes();
        let by_prefix = prefix(self.view(row)).cmp(&prefix(other.view(other_row)));
        by_prefix.then_with(|| self.get(row).cmp(other.get(other_row)))
    }
}
