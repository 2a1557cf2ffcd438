//! The library through its public interface. Answers are pinned by the conformance cases; these
//! tests hold the reference current and check what must be true of every function.

use std::collections::HashSet;
use std::path::Path;

use arrow::array::{Array, ArrayRef};
use pigiron_functions::{KernelArg, accumulator, bind, examples, kernel, reference};
use pigiron_types::{Argument, BindError, Binding, Content, Field, FunctionRef, Shape, Type};
use pigiron_values::{Column, Settings, Value, arrow_type, build, cast};

#[cfg(test)]
mod helpers {
    use super::*;

    pub fn bound(name: &str, types: &[Type]) -> Result<Binding, BindError> {
        let argument =
            |ty: &Type| Argument { field: Field::unnamed(ty.clone()), constant: None, spread: false };
        bind(&FunctionRef::new(name), &types.iter().map(argument).collect::<Vec<_>>(), &|_| {
            Err("no schemas".into())
        })
    }

    pub fn column(ty: &Type, texts: &[&str]) -> ArrayRef {
        let value = |text: &&str| if *text == "null" { Value::Null } else { Value::Text(text.to_string()) };
        build(ty, texts.iter().map(value)).unwrap()
    }

    pub fn printed(array: &ArrayRef) -> Vec<String> {
        (0..array.len()).map(|row| Value::at(array, row).to_string()).collect()
    }

    pub fn run(
        binding: &Binding,
        arrays: &[ArrayRef],
        rows: usize,
        constant: &[bool],
    ) -> Result<ArrayRef, String> {
        let settings = Settings::default();
        let args: Vec<_> = binding
            .parameters
            .iter()
            .map(|ty| KernelArg { ty: ty.clone(), constant: None, spread: false })
            .collect();
        let column = |index: usize| {
            let array = cast(&arrays[index], &binding.parameters[index], &settings).unwrap().array;
            if constant.get(index) == Some(&true) {
                Column::Constant(array.slice(0, 1))
            } else {
                Column::Array(array)
            }
        };
        let kernel = kernel(&binding.function, &args, &binding.result.ty, &settings).unwrap();
        kernel
            .call(&(0..arrays.len()).map(column).collect::<Vec<_>>(), rows)
            .map_err(|error| error.to_string())
    }
}
use helpers::{bound, column, printed, run};

#[test]
fn the_reference_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/functions.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, reference()).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == reference(), "run again with UPDATE_DOCS=1");
}

#[test]
fn every_example_calls_its_function() {
    for example in examples() {
        assert!(format!("{}{}", example.setup, example.expression).contains(example.function), "{example:?}");
    }
}

#[test]
fn errors_name_the_remedy() {
    let help = |name, types: &[Type]| bound(name, types).unwrap_err().help.unwrap();
    assert_eq!(help("upper", &[]), "did you mean UPPER? Function names are case-sensitive.");
    assert!(
        help("SUBSTRING", &[Type::CharArray, Type::Int, Type::Long])
            .ends_with("write (int) before argument 3 to cast it")
    );
    assert!(help("GetYear", &[Type::CharArray]).ends_with("with ToDate"));
    assert!(help("COUNT", &[Type::Int]).contains("GROUP"));
}

#[test]
fn a_bad_pattern_fails_only_when_a_row_reaches_it() {
    let binding = bound("REGEX_EXTRACT", &[Type::CharArray, Type::CharArray, Type::Int]).unwrap();
    let call = |text| {
        let arrays = [
            column(&Type::CharArray, &[text]),
            column(&Type::CharArray, &["(a"]),
            column(&Type::Int, &["1"]),
        ];
        run(&binding, &arrays, 1, &[false, true, true])
    };
    assert_eq!(call("null").unwrap().null_count(), 1);
    assert_eq!(
        call("a").unwrap_err(),
        "REGEX_EXTRACT: '(a' is not a valid regular expression: a '(' is not closed"
    );
}

#[test]
fn deep_xml_and_deep_paths_do_not_overflow_the_stack() {
    let binding = bound("XPath", &[Type::CharArray, Type::CharArray]).unwrap();
    let xml = format!("{}x{}", "<a>".repeat(50_000), "</a>".repeat(50_000));
    let paths = ["a/a".to_owned(), "(".repeat(50_000), "1+".repeat(50_000) + "1", "-".repeat(50_000) + "1"];
    let paths = column(&Type::CharArray, &paths.each_ref().map(String::as_str));
    let result = run(&binding, &[column(&Type::CharArray, &[&xml]), paths], 4, &[true]).unwrap();
    assert_eq!(printed(&result), ["x", "", "", ""]);
}

#[test]
fn merging_partial_aggregates_gives_the_whole() {
    let mut random = fastrand::Rng::with_seed(3);
    let texts: Vec<_> = (0..200)
        .map(|_| if random.u8(..5) == 0 { "null".into() } else { random.i32(1..3000).to_string() })
        .collect();
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    let types = [
        Type::Int,
        Type::Long,
        Type::Float,
        Type::Double,
        Type::Bytes,
        Type::CharArray,
        Type::DateTime,
        Type::BigInteger,
        Type::BigDecimal,
    ];
    for (name, ty) in ["COUNT", "COUNT_STAR", "SUM", "AVG", "MIN", "MAX", "STDEV"]
        .iter()
        .flat_map(|name| types.iter().map(move |ty| (name, ty)))
    {
        let Ok(binding) = bound(name, &[Type::bag(Shape::unnamed([ty.clone()]))]) else { continue };
        for group_count in [1, 7] {
            let groups: Vec<u32> =
                texts.iter().map(|_| random.u32(..(group_count as u32 - 1).max(1))).collect();
            let (values, new) =
                (column(ty, &texts), || accumulator(&binding.function, ty, &binding.result.ty).unwrap());
            let (mut whole, mut part, mut merged) = (new(), new(), new());
            whole.update(&values, &groups, group_count).unwrap();
            for start in [0, 100] {
                part.update(&values.slice(start, 100), &groups[start..][..100], group_count).unwrap();
                let states = part.take_states(group_count).unwrap();
                assert_eq!(
                    states.iter().map(|state| state.data_type().clone()).collect::<Vec<_>>(),
                    part.state_types()
                );
                merged.merge(&states, &(0..group_count as u32).collect::<Vec<_>>(), group_count).unwrap();
            }
            let [whole, merged] = [whole, merged].map(|mut done| done.finish(group_count).unwrap());
            assert_eq!(whole.data_type(), &arrow_type(&binding.result.ty), "{name} of {ty}");
            let rounded = |array| {
                printed(array).iter().map(|text| text.chars().take(12).collect()).collect::<Vec<String>>()
            };
            assert_eq!(rounded(&whole), rounded(&merged), "{name} of {ty}");
        }
    }
}

/// Awkward values of each type, in every overload: no panic, the declared type, and a batch that
/// agrees with its rows taken one by one.
#[test]
fn batches_agree_with_single_rows() {
    let numbers = &[
        "0",
        "-1",
        "1",
        "2",
        "2147483647",
        "-2147483648",
        "9223372036854775807",
        "1e308",
        "NaN",
        "0.5",
        "null",
    ][..];
    let texts = &[
        "",
        "a",
        "é😀 b,c",
        "null",
        "a text of more than twelve bytes",
        "(",
        "(a)|\\s",
        "$1",
        "%s %5.2s",
        "%1$tF",
        "yyyy-MM-dd z",
        "2021-03-04",
        "P9999999999Y",
        "P1D",
        "UTC",
        "sum(int)",
        "lag",
        "<a b='1'>c</a>",
        "//@*",
        "http://google.com/?q=%é",
    ][..];
    let pair = Shape::unnamed([Type::Int, Type::CharArray]);
    let bags = &["{}", "null", "{(1,a),(,b),(1,a)}", "{(2,c)}"][..];
    let kinds = [
        (Type::Int, numbers),
        (Type::Long, numbers),
        (Type::Float, numbers),
        (Type::Double, numbers),
        (Type::BigDecimal, numbers),
        (Type::CharArray, texts),
        (Type::CharArray, texts),
        (Type::Bytes, texts),
        (Type::Any, numbers),
        (Type::Boolean, &["true", "false", "null"][..]),
        (Type::DateTime, &["2020-02-29T01:02+03:00", "-291000000-01-01", "291000000-12-31", "null"][..]),
        (Type::Tuple(pair.clone()), &["(1,a)", "null"][..]),
        (Type::bag(pair), bags),
        (Type::bag(Shape::unnamed([Type::Double])), &["{}", "null", "{(1),(),(3)}"][..]),
        (Type::bag(Shape::Ragged(Content::Raw)), bags),
        (Type::map(Type::Bytes), &["[]", "null", "[a#1,b#,c#1]"][..]),
    ];
    let (mut random, mut called) = (fastrand::Rng::with_seed(4), HashSet::new());
    for name in examples().map(|example| example.function) {
        let mut calls = 0;
        for _ in 0..3000 {
            let chosen: Vec<_> =
                (0..random.usize(..5)).map(|_| &kinds[random.usize(..kinds.len())]).collect();
            let Ok(binding) = bound(name, &chosen.iter().map(|kind| kind.0.clone()).collect::<Vec<_>>())
            else {
                continue;
            };
            let mut sample = |(ty, texts): &(Type, &[&str])| {
                column(ty, &[(); 4].map(|()| texts[random.usize(..texts.len())])).slice(1, 3)
            };
            let arrays: Vec<_> = chosen.into_iter().map(&mut sample).collect();
            // Over and LookupInFiles take their settings from the first row.
            let constant: Vec<_> =
                (0..arrays.len()).map(|index| random.bool() || index > 0 && name == "Over").collect();
            let Ok(batch) = run(&binding, &arrays, 3, &constant) else { continue };
            assert_eq!((batch.len(), batch.data_type()), (3, &arrow_type(&binding.result.ty)), "{name}");
            batch.to_data().validate_full().unwrap();
            for row in (0..3).filter(|_| !binding.volatile) {
                let single: Vec<_> = arrays
                    .iter()
                    .zip(&constant)
                    .map(|(array, &same)| array.slice(if same { 0 } else { row }, 1))
                    .collect();
                assert_eq!(
                    printed(&run(&binding, &single, 1, &[]).unwrap())[0],
                    printed(&batch)[row],
                    "{name} of {single:?}"
                );
            }
            called.insert(name);
            calls += 1;
            if calls == 25 {
                break;
            }
        }
    }
    // Some need constructor arguments or text of one form.
    assert!(called.len() + 12 > examples().count(), "only {} were called", called.len());
}
