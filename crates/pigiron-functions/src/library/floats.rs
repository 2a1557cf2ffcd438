//! Piggybank's functions on pairs of numbers and on the bits of floating-point numbers.

use arrow::array::ArrayRef;
use arrow::datatypes::{Float32Type, Float64Type, Int32Type};
use pigiron_values::{Ordered, Result};

use crate::call::Call;
use crate::catalog::Catalog;
use crate::rows::{Args, Output};

pub(super) fn declare(catalog: &mut Catalog) {
    catalog
        .add(
            ".math.MAX .math.IntMax .math.LongMax .math.FloatMax .math.DoubleMax",
            "The greater of two numbers, or the one that is not null.",
        )
        .example("org.apache.pig.piggybank.evaluation.math.MAX(1, 2)", "2")
        .form("double, double -> double", greater::<f64>)
        .form("int, int -> int", greater::<i32>)
        .form("long, long -> long", greater::<i64>)
        .form("float, float -> float", greater::<f32>);
    catalog
        .add(
            ".math.MIN .math.IntMin .math.LongMin .math.FloatMin .math.DoubleMin",
            "The lesser of two numbers.",
        )
        .example("org.apache.pig.piggybank.evaluation.math.MIN(1, 2)", "1")
        .form("double, double -> double", lesser::<f64>)
        .form("int, int -> int", lesser::<i32>)
        .form("long, long -> long", lesser::<i64>)
        .form("float, float -> float", lesser::<f32>);
    catalog
        .add(".math.SIGNUM .math.FloatSignum .math.DoubleSignum", "1, -1 or a zero, by the sign.")
        .example("SIGNUM(-3.5)", "-1.0")
        .of_double(signum)
        .form("float -> float", |call| {
            call.unary::<Float32Type, Float32Type>(|value| signum(value.into()) as f32)
        });
    catalog
        .add(
            ".math.copySign .math.FloatCopySign .math.DoubleCopySign",
            "The first with the sign of the second.",
        )
        .example("copySign(7.0, -1.0)", "-7.0")
        .of_doubles(f64::copysign)
        .form("float, float -> float", |call| call.map::<(f32, f32), _>(|(size, sign)| size.copysign(sign)));
    catalog
        .add(".math.IEEEremainder", "The remainder after the nearest whole quotient, so it may be negative.")
        .example("IEEEremainder(5, 3)", "-1.0")
        .of_doubles(remainder);
    catalog
        .add(".math.SCALB", "The first times 2 to the power of the second.")
        .example("SCALB(1.5, 3)", "12.0")
        .of_doubles(|value, power| {
            // In steps, since the power of two alone may not be a double.
            let power = (power as i32).clamp(-2200, 2200);
            value * 2f64.powi(power % 3) * 2f64.powi(power / 3) * 2f64.powi(power / 3) * 2f64.powi(power / 3)
        });
    catalog
        .add(".math.getExponent .math.FloatGetExponent .math.DoubleGetExponent", "The binary exponent.")
        .example("getExponent(10.0)", "3")
        .form("double -> int", |call| {
            call.unary::<Float64Type, Int32Type>(|value| (value.abs().to_bits() >> 52) as i32 - 1023)
        })
        .form("float -> int", |call| {
            call.unary::<Float32Type, Int32Type>(|value| (value.abs().to_bits() >> 23) as i32 - 127)
        });
    catalog
        .add(".math.NEXTUP .math.FloatNextup .math.DoubleNextup", "The next larger number of the type.")
        .example("NEXTUP(1.0)", "1.0000000000000002")
        .of_double(f64::next_up)
        .form("float -> float", |call| call.unary::<Float32Type, Float32Type>(f32::next_up));
    catalog
        .add(
            ".math.nextAfter .math.FloatNextAfter .math.DoubleNextAfter",
            "The next number of the type toward the second.",
        )
        .example("nextAfter(1.0, 0.0)", "0.9999999999999999")
        .of_doubles(|from, to| {
            toward(from.partial_cmp(&to), [from.next_up(), to, from.next_down(), f64::NAN])
        })
        .form("float, double -> float", |call| {
            call.map::<(f32, f64), _>(|(from, to)| {
                toward(
                    f64::from(from).partial_cmp(&to),
                    [from.next_up(), to as f32, from.next_down(), f32::NAN],
                )
            })
        });
    catalog
        .add(".math.ULP .math.FloatUlp .math.DoubleUlp", "The distance to the next number of greater size.")
        .example("ULP(1.0)", "2.220446049250313E-16")
        .of_double(|value| {
            (f64::from_bits(value.to_bits() & 0x7ff << 52) * f64::EPSILON).max(0f64.next_up()) + nan_of(value)
        })
        .form("float -> float", |call| {
            call.unary::<Float32Type, Float32Type>(|value| {
                (f32::from_bits(value.to_bits() & 0xff << 23) * f32::EPSILON).max(0f32.next_up())
                    + nan_of(value.into()) as f32
            })
        });
}

/// NaN for NaN, and otherwise zero.
fn nan_of(value: f64) -> f64 {
    if value.is_nan() { value } else { 0.0 }
}

fn signum(value: f64) -> f64 {
    if value == 0.0 { value } else { value.signum() }
}

/// The choice for less, equal, greater or unordered.
fn toward<F: Copy>(order: Option<std::cmp::Ordering>, choices: [F; 4]) -> F {
    choices[order.map_or(3, |order| (order as i8 + 1) as usize)]
}

/// NaN ranks above every number, so it wins here, as in Java.
fn greater<N: Ordered + for<'a> Args<'a> + for<'a> Output<'a>>(call: &Call<'_>) -> Result<ArrayRef> {
    call.map::<(Option<N>, Option<N>), _>(|(a, b)| std::cmp::max_by_key(a, b, |value| value.map(N::rank)))
}

fn lesser<N: Ordered + PartialOrd + for<'a> Args<'a> + for<'a> Output<'a>>(
    call: &Call<'_>,
) -> Result<ArrayRef> {
    call.map::<(N, N), _>(|(a, b)| if (a.rank() < b.rank()) == a.partial_cmp(&b).is_some() { a } else { b })
}

fn remainder(dividend: f64, divisor: f64) -> f64 {
    // Within two divisors, the rest also tells whether the quotient is odd.
    let divisor = divisor.abs();
    let mut rest = dividend.abs() % (2.0 * divisor);
    if rest > divisor / 2.0 {
        rest -= divisor;
        if rest >= divisor / 2.0 {
            rest -= divisor;
        }
    }
    if dividend.is_sign_negative() { -rest } else { rest }
}
