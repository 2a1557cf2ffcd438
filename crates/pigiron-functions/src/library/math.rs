//! Mathematical functions as in Java's `Math`. Outside its domain a function gives NaN or an infinity.

use std::f64::consts::PI;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray, GenericStringArray, OffsetSizeTrait};
use arrow::datatypes::{ArrowPrimitiveType, Float32Type, Float64Type, Int32Type, Int64Type};
use pigiron_values::big::RoundingMode;
use pigiron_values::digits::Digits;
use pigiron_values::{Result, ValueError, vectorized};

use crate::call::Call;
use crate::catalog::{Catalog, Function};

pub(super) fn declare(catalog: &mut Catalog) {
    declare_rounding(catalog);
    catalog.add("SQRT .math.SQRT", "The square root.").example("SQRT(16)", "4.0").of_double(f64::sqrt);
    catalog.add("CBRT .math.CBRT", "The cube root.").example("CBRT(-8)", "-2.0").of_double(cube_root);
    catalog.add("EXP .math.EXP", "e to this power.").example("EXP(0)", "1.0").of_double(f64::exp);
    catalog.add(".math.EXPM1", "e to this power, less 1.").example("EXPM1(0)", "0.0").of_double(f64::exp_m1);
    catalog.add("LOG .math.LOG", "The natural logarithm.").example("LOG(0)", "-Infinity").of_double(f64::ln);
    catalog
        .add("LOG10 .math.LOG10", "The logarithm to base 10.")
        .example("LOG10(1000)", "3.0")
        .of_double(f64::log10);
    catalog
        .add(".math.LOG1P", "The natural logarithm of 1 more.")
        .example("LOG1P(0)", "0.0")
        .of_double(f64::ln_1p);
    catalog
        .add(".math.POW", "The first to the power of the second.")
        .example("POW(2, 10)", "1024.0")
        .of_doubles(power);
    catalog
        .add("SIN .math.SIN", "The sine of an angle in radians.")
        .example("SIN(0)", "0.0")
        .of_double(f64::sin);
    catalog.add("COS .math.COS", "The cosine.").example("COS(0)", "1.0").of_double(f64::cos);
    catalog.add("TAN .math.TAN", "The tangent.").example("TAN(0)", "0.0").of_double(f64::tan);
    catalog.add("ASIN .math.ASIN", "The arc sine.").example("ASIN(2)", "NaN").of_double(f64::asin);
    catalog
        .add("ACOS .math.ACOS", "The arc cosine.")
        .example("ACOS(-1)", "3.141592653589793")
        .of_double(f64::acos);
    catalog.add("ATAN .math.ATAN", "The arc tangent.").example("ATAN(0)", "0.0").of_double(f64::atan);
    catalog
        .add(".math.ATAN2", "The angle of a point, y first.")
        .example("ATAN2(0, 1)", "0.0")
        .of_doubles(f64::atan2);
    catalog.add("SINH .math.SINH", "The hyperbolic sine.").example("SINH(0)", "0.0").of_double(f64::sinh);
    catalog.add("COSH .math.COSH", "The hyperbolic cosine.").example("COSH(0)", "1.0").of_double(f64::cosh);
    catalog
        .add("TANH .math.TANH", "The hyperbolic tangent.")
        .example("TANH(100)", "1.0")
        .of_double(f64::tanh);
    catalog
        .add(".math.HYPOT", "The length of a hypotenuse.")
        .example("HYPOT(3, 4)", "5.0")
        .of_doubles(f64::hypot);
    catalog
        .add(".math.toDegrees", "Radians as degrees.")
        .example("toDegrees(ACOS(-1))", "180.0")
        .of_double(|radians| radians * 180.0 / PI);
    catalog
        .add(".math.toRadians", "Degrees as radians.")
        .example("toRadians(180)", "3.141592653589793")
        .of_double(|degrees| degrees / 180.0 * PI);
}

fn declare_rounding(catalog: &mut Catalog) {
    catalog
        .add(
            "ABS IntAbs LongAbs FloatAbs DoubleAbs BigIntegerAbs BigDecimalAbs \
             .math.ABS .math.IntAbs .math.LongAbs .math.FloatAbs .math.DoubleAbs",
            "The absolute value. That of the least int or long is itself.",
        )
        .example("ABS(-3)", "3")
        .of_double(f64::abs)
        .form("int -> int", |call| call.unary::<Int32Type, Int32Type>(i32::wrapping_abs))
        .form("long -> long", |call| call.unary::<Int64Type, Int64Type>(i64::wrapping_abs))
        .form("float -> float", |call| call.unary::<Float32Type, Float32Type>(f32::abs))
        .form("biginteger -> biginteger", without_sign::<i64>)
        .form("bigdecimal -> bigdecimal", without_sign::<i32>);
    catalog.add("CEIL .math.CEIL", "Rounded up.").example("CEIL(1.2)", "2.0").of_double(f64::ceil);
    catalog.add("FLOOR .math.FLOOR", "Rounded down.").example("FLOOR(-1.2)", "-2.0").of_double(f64::floor);
    catalog.add(".math.RINT", "Rounded half to even.").example("RINT(2.5)", "2.0").of_double(nearest_even);
    catalog
        .add(
            "ROUND FloatRound DoubleRound .math.ROUND .math.FloatRound .math.DoubleRound",
            "Rounded half toward positive infinity. NaN gives 0. An int or long goes through float.",
        )
        .example("ROUND(-2.5)", "-2")
        .form("double -> long", |call| match all_below::<Float64Type>(call, SMALL)? {
            true => call.unary::<Float64Type, Int64Type>(small_whole),
            false => call.unary::<Float64Type, Int64Type>(|value| half_up(value) as i64),
        })
        .form("float -> int", |call| match all_below::<Float32Type>(call, i32::MAX.into())? {
            true => call.unary::<Float32Type, Int32Type>(|value| small_whole(value.into()) as i32),
            false => call.unary::<Float32Type, Int32Type>(|value| half_up(value.into()) as i32),
        });
    catalog
        .add(
            "ROUND_TO FloatRoundTo DoubleRoundTo",
            "Rounds the digits that a number prints. Modes 0 to 7 are up, down, ceiling, floor, half up, half down, \
             half even and exact.",
        )
        .example("ROUND_TO(2.675, 2)", "2.68")
        .form("double, places: int, mode: int = 6 -> double", |call| {
            let mut digits = Digits::default();
            call.map::<(f64, i32, i32), _>(|(value, places, mode)| round_to(value, places, mode, &mut digits))
        })
        .form("float, places: int, mode: int = 6 -> float", |call| {
            let mut digits = Digits::default();
            call.map::<(f32, i32, i32), _>(|(value, places, mode)| {
                round_to(value.into(), places, mode, &mut digits).map(|rounded| rounded as f32)
            })
        });
}

impl Function {
    pub(super) fn of_double(&mut self, f: impl Fn(f64) -> f64 + Send + Sync + 'static) -> &mut Self {
        self.form("double -> double", move |call| call.unary::<Float64Type, Float64Type>(&f))
    }

    pub(super) fn of_doubles(&mut self, f: impl Fn(f64, f64) -> f64 + Send + Sync + 'static) -> &mut Self {
        self.form("double, double -> double", move |call| call.binary::<Float64Type, Float64Type>(&f))
    }
}

/// Big numbers are held as their text.
fn without_sign<O: OffsetSizeTrait>(call: &Call<'_>) -> Result<ArrayRef> {
    let numbers = call.array(0)?;
    let magnitudes = numbers.as_string::<O>().iter().map(|text| Some(text?.trim_start_matches('-')));
    Ok(Arc::new(magnitudes.collect::<GenericStringArray<O>>()))
}

/// Adding 2^52 leaves no room for a fraction. Unlike the library's calls, this vectorizes on any processor.
#[inline(always)]
fn nearest_even(value: f64) -> f64 {
    const WHOLE: f64 = (1u64 << 52) as f64;
    if value.abs() < WHOLE { (value.abs() + WHOLE - WHOLE).copysign(value) } else { value }
}

#[inline(always)]
fn half_up(value: f64) -> f64 {
    let nearest = nearest_even(value);
    if value - nearest == 0.5 { nearest + 1.0 } else { nearest }
}

const SMALL: f64 = (1u64 << 50) as f64;

/// Rounds a number below [`SMALL`]. Adding the shift leaves it in the low bits; a cast would not vectorize.
#[inline(always)]
fn small_whole(value: f64) -> i64 {
    const SHIFT: f64 = 6.0 * SMALL;
    let nearest = value + SHIFT;
    nearest.to_bits() as i64 - SHIFT.to_bits() as i64 + i64::from(value - (nearest - SHIFT) == 0.5)
}

fn all_below<T: ArrowPrimitiveType<Native: Into<f64>>>(call: &Call<'_>, limit: f64) -> Result<bool> {
    let numbers = call.array(0)?;
    let values = numbers.as_primitive::<T>().values();
    Ok(vectorized(
        #[inline(always)]
        || values.iter().fold(true, |all, value| all & ((*value).into().abs() < limit)),
    ))
}

/// Kahan's method, which Java uses too, so that the last digit agrees.
#[inline(always)]
fn cube_root(value: f64) -> f64 {
    let is_tiny = value.abs() < f64::MIN_POSITIVE;
    let size = value.abs() * if is_tiny { (1u64 << 54) as f64 } else { 1.0 };
    // A third of the exponent is right to 5 bits, a rational correction to 23, and Halley's step to all.
    let rough = f64::from_bits(u64::from((size.to_bits() >> 32) as u32 / 3 + 715_094_163) << 32);
    let excess = 19.0 / 35.0 + rough * rough / size * rough;
    let better = rough * (5.0 / 14.0 + 45.0 / 28.0 / (excess + 99.0 / 70.0 - 864.0 / 1225.0 / excess));
    let above = f64::from_bits(((better.to_bits() >> 32) + 1) << 32);
    let below = size / (above * above);
    let root = above + above * ((below - above) / (above + above + below));
    let root = root * if is_tiny { 1.0 / f64::from(1 << 18) } else { 1.0 };
    if value == 0.0 || !value.is_finite() { value } else { root.copysign(value) }
}

/// Unlike C, Java gives NaN for 1 to a power that is not finite.
fn power(base: f64, exponent: f64) -> f64 {
    if base.abs() == 1.0 && !exponent.is_finite() { f64::NAN } else { base.powf(exponent) }
}

#[inline]
fn round_to(value: f64, places: i32, mode: i32, digits: &mut Digits) -> Result<f64> {
    use RoundingMode::{Ceiling, Down, Floor, HalfDown, HalfEven, HalfUp, Up};
    const MODES: [RoundingMode; 8] = [Up, Down, Ceiling, Floor, HalfUp, HalfDown, HalfEven, Down];
    const SCALES: [f64; 10] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9];
    // Well away from a tie, binary arithmetic gives what the digits would.
    if let (4..=6, Some(scale)) = (mode, SCALES.get(places as usize)) {
        let scaled = value * scale;
        if scaled.abs() < 1e12 && (scaled - nearest_even(scaled)).abs() < 0.499 {
            return Ok(nearest_even(scaled) / scale + 0.0);
        }
    }
    let rounding =
        MODES.get(mode as usize).ok_or_else(|| ValueError::new(format!("the mode is {mode}, not 0 to 7")))?;
    if !value.is_finite() {
        return Ok(value);
    }
    digits.set_double(value);
    if digits.round(places.into(), *rounding) && mode == 7 {
        return Err(ValueError::new(format!("{value} is not exact to {places} places, as mode 7 demands")));
    }
    Ok(digits.to_double())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quick_rounding_agrees_with_the_plain_kind() {
        let (mut random, mut digits) = (fastrand::Rng::with_seed(2), Digits::default());
        for _ in 0..20_000 {
            let value =
                random.i64(-99_999..99_999) as f64 / [1.0, 2.0, 1e3, 7.0, 1e-9, 1e9][random.usize(..6)];
            assert_eq!(small_whole(value), (value + 0.5).floor() as i64, "{value}");
            assert!((cube_root(value) - value.cbrt()).abs() <= value.cbrt().abs() * f64::EPSILON, "{value}");
            assert_eq!(nearest_even(value).to_bits(), value.round_ties_even().to_bits());
            let places = random.i32(0..5);
            let quick = round_to(value, places, 6, &mut digits).unwrap();
            digits.set_double(value);
            digits.round(places.into(), RoundingMode::HalfEven);
            assert_eq!(quick.to_bits(), digits.to_double().to_bits(), "{value} to {places}");
        }
    }
}
