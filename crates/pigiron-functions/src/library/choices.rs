//! Functions that test a value, or choose a label for it.

use arrow::array::{Array, ArrayRef, AsArray};
use pigiron_types::{BindError, Comparison, Field, Type};
use pigiron_values::{Column, Result, ValueError, compare, parse, weave, with_nulls};

use crate::call::Call;
use crate::catalog::{Catalog, Function, Typing};

pub(super) fn declare(catalog: &mut Catalog) {
    catalog
        .add(
            ".decode.Decode",
            "The label after the first key that equals the value, type included, or else the last argument.",
        )
        .example("Decode('g', 'r', 'red', 'g', 'green', 'other')", "green")
        .form("value: any, keys and labels: any... -> chararray", |call| {
            choose(call, 2, |label| holds(call, Comparison::Equal, label - 1, &Type::Any))
        })
        .returns(|call| labelled(call, 0, "a value, pairs of a key and a label, and a default"));
    catalog
        .add(
            ".decode.Bin",
            "The first label whose following bound is not below the value, or else the last label.",
        )
        .example("Bin(15, 'low', 10, 'mid', 20, 'high')", "mid")
        .form("value: double, labels and bounds: any... -> chararray", |call| {
            choose(call, 1, |label| holds(call, Comparison::LessOrEqual, label + 1, &Type::Double))
        })
        .returns(|call| labelled(call, 0, "a value, then labels with a bound between each two"));
    catalog
        .add(".decode.BinCond", "The label after the first true condition, or else the last argument.")
        .example("BinCond(false, 'a', true, 'b', 'c')", "b")
        .form("condition: boolean, labels and conditions: any... -> chararray", |call| {
            choose(call, 1, |label| call.cast(&call.array(label - 1)?, &Type::Boolean))
        })
        .returns(|call| labelled(call, 1, "pairs of a condition and a label, and a default"));
    catalog
        .add(".IsInt", "Whether the text is digits, with any sign, that fit an int. False for null.")
        .example("IsInt('1.0')", "false")
        .tests_text(|text| text.parse::<i32>().is_ok());
    catalog
        .add(".IsLong", "Whether the text is digits, with any sign, that fit a long. False for null.")
        .example("IsLong('3000000000')", "true")
        .tests_text(|text| text.parse::<i64>().is_ok());
    catalog
        .add(".IsDouble .IsFloat", "Whether Java reads the text as a floating-point number. False for null.")
        .example("IsDouble('1e3')", "true")
        .tests_text(|text| parse::double(text.as_bytes()).is_some());
    catalog
        .add(".IsNumeric", "Whether the text is digits, with any minus sign and fraction. False for null.")
        .example("IsNumeric('-1.50')", "true")
        .tests_text(|text| {
            let mut parts = text.strip_prefix('-').unwrap_or(text).splitn(2, '.');
            parts.all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit()))
        });
    catalog
        .add("Assert", "True if the condition is; otherwise it fails the job with the message.")
        .example("org.apache.pig.builtin.Assert(true)", "true")
        .form("boolean, message: chararray = 'the condition is not true' -> boolean", |call| {
            call.map::<(Option<bool>, Option<&str>), _>(|(condition, message)| {
                condition.filter(|&holds| holds).ok_or_else(|| ValueError::new(message.unwrap_or_default()))
            })
        });
}

impl Function {
    fn tests_text(&mut self, test: impl Fn(&str) -> bool + Send + Sync + 'static) {
        self.form("chararray -> boolean", move |call| {
            call.map::<Option<&str>, _>(|text| text.is_some_and(&test))
        });
    }
}

fn labelled(call: &Typing<'_>, parity: usize, wanted: &str) -> Result<Field, BindError> {
    match call.arguments.len() {
        count @ 3.. if count % 2 == parity => Ok(Field::unnamed(Type::CharArray)),
        _ => Err(BindError::new(format!("needs {wanted}"))),
    }
}

/// Compares the first argument with another, as `common` unless they have one type.
fn holds(call: &Call<'_>, comparison: Comparison, other: usize, common: &Type) -> Result<ArrayRef> {
    let (value, other) = (Column::Array(call.array(0)?), call.arg(other)?);
    if value.array().data_type() == other.array().data_type() {
        return compare(comparison, &value, other);
    }
    compare(comparison, &call.cast_column(&value, common)?, &call.cast_column(other, common)?)
}

/// Labels are every other argument from `first`, and the last is the default. `test` says where one
/// applies. A null first argument gives null.
fn choose(call: &Call<'_>, first: usize, test: impl Fn(usize) -> Result<ArrayRef>) -> Result<ArrayRef> {
    let default = call.args.len() - 1;
    let positions: Vec<_> = (first..default).step_by(2).collect();
    let tests = positions.iter().map(|&label| test(label)).collect::<Result<Vec<_>>>()?;
    // Later labels are set first, so that earlier ones replace them.
    let mut chosen = vec![tests.len(); call.rows];
    for (label, test) in tests.iter().enumerate().rev() {
        let test = test.as_boolean();
        let holds = test.nulls().map_or_else(|| test.values().clone(), |nulls| test.values() & nulls.inner());
        holds.set_indices().for_each(|row| chosen[row] = label);
    }
    let labels = positions
        .iter()
        .chain([&default])
        .map(|&label| call.cast_column(&call.args[label], &Type::CharArray));
    let labels = labels.collect::<Result<Vec<_>>>()?;
    let sources: Vec<&dyn Array> = labels.iter().map(|label| label.array().as_ref()).collect();
    let masks: Vec<_> = labels.iter().map(Column::mask).collect();
    let texts = weave(&sources, call.rows, 1, |row, _| (chosen[row], row & masks[chosen[row]]))?;
    with_nulls(&texts, call.array(0)?.nulls())
}
