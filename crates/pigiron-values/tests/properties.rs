//! What must hold for all values, on seeded random ones.
#![cfg(test)]

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BinaryViewArray};
use pigiron_types::{Comparison, Content, Shape, Type};
use pigiron_values::big::BigDecimal;
use pigiron_values::datetime::{Date, DateTime, Zone};
use pigiron_values::regex::Regex;
use pigiron_values::{
    BytesBuilder, Column, Format, RowWriter, Settings, Value, Views, arrow_type, build, bytes_to_text, cast,
    compare, encode_keys, parse, pig_type,
};
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn types() -> impl Strategy<Value = Type> {
    proptest::sample::select(Type::SIMPLE.to_vec()).prop_recursive(3, 8, 3, |inner| {
        let shape = vec(inner.clone(), 1..4).prop_map(Shape::unnamed);
        prop_oneof![shape.clone().prop_map(Type::Tuple), shape.prop_map(Type::bag), inner.prop_map(Type::map)]
    })
}

/// Printable values have no nulls, and no text that could be taken for a delimiter.
fn values(ty: &Type, printable: bool) -> BoxedStrategy<Value> {
    let whole = || prop_oneof![-2..3i64, any::<i64>()];
    let real =
        || prop_oneof![(-300..300).prop_map(|cents| f64::from(cents) / 100.0), proptest::num::f64::ANY];
    let text = || if printable { "[a-cé😀 ]{1,20}" } else { "a{0,14}[\0\u{1}\u{2}é😀\u{ff21}]{0,2}" };
    let tuples = |shape: &Shape| {
        let members: Vec<_> = shape.columns().iter().map(|field| values(&field.ty, printable)).collect();
        members.prop_map(Value::Tuple)
    };
    let present = match ty {
        Type::Boolean => any::<bool>().prop_map(Value::Boolean).boxed(),
        Type::Int => whole().prop_map(|number| Value::Int(number as i32)).boxed(),
        Type::Long => whole().prop_map(Value::Long).boxed(),
        Type::Float => real().prop_map(|number| Value::Float(number as f32)).boxed(),
        Type::Double => real().prop_map(Value::Double).boxed(),
        Type::BigInteger => (whole(), whole())
            .prop_map(|(a, b)| Value::BigInteger((i128::from(a) * i128::from(b)).into()))
            .boxed(),
        Type::BigDecimal => (whole(), 0..3u32, -9..30i64)
            .prop_map(|(digits, zeros, scale)| {
                Value::BigDecimal(BigDecimal::new((i128::from(digits) * 10i128.pow(zeros)).into(), scale))
            })
            .boxed(),
        Type::DateTime => (whole(), -600..600i64)
            .prop_map(|(millis, minutes)| {
                Value::DateTime(DateTime { millis: millis / 2, zone: Zone::fixed(minutes * 60_000) })
            })
            .boxed(),
        Type::CharArray => text().prop_map(Value::Text).boxed(),
        Type::Bytes => text().prop_map(|text| Value::Bytes(text.into())).boxed(),
        Type::Any => types().prop_flat_map(move |ty| values(&ty, printable)).boxed(),
        Type::Tuple(shape) => tuples(shape).boxed(),
        Type::Bag(shape, _) => vec(tuples(shape), 0..3).prop_map(Value::Bag).boxed(),
        Type::Map(inner) => {
            btree_map("[ab]{1,2}", values(inner, printable), 0..3).prop_map(Value::Map).boxed()
        }
    };
    if printable { present } else { prop_oneof![5 => present, 1 => Just(Value::Null)].boxed() }
}

fn columns(printable: bool) -> impl Strategy<Value = (Type, Vec<Value>)> {
    let ty =
        if printable { types().boxed() } else { prop_oneof![4 => types(), 1 => Just(Type::Any)].boxed() };
    ty.prop_flat_map(move |ty| (Just(ty.clone()), vec(values(&ty, printable), 1..8)))
}

/// As a slice, which no kernel may mind.
fn array(ty: &Type, values: &[Value]) -> ArrayRef {
    build(ty, values.iter().rev().take(1).chain(values).cloned()).unwrap().slice(1, values.len())
}

fn printed(array: &ArrayRef) -> Vec<String> {
    (0..array.len()).map(|row| Value::at(array, row).to_string()).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn values_survive_arrays_and_any((ty, values) in columns(false)) {
        let typed = array(&ty, &values);
        prop_assert_eq!(pig_type(typed.data_type()), ty.clone());
        let any = cast(&typed, &Type::Any, &Settings::default()).unwrap().array;
        let back = cast(&any, &ty, &Settings::default()).unwrap();
        back.array.to_data().validate_full().unwrap();
        prop_assert_eq!(back.failures, 0);
        prop_assert_eq!((0..values.len()).map(|row| Value::at(&back.array, row)).collect::<Vec<_>>(), values);
    }

    #[test]
    fn weaving_is_interleaving((ty, values) in columns(false)) {
        let backwards: Vec<_> = values.iter().rev().cloned().collect();
        let sources = [array(&ty, &values), array(&ty, &backwards)];
        let woven = pigiron_values::weave(&[&sources[0], &sources[1]], values.len(), 2, |row, source| (source, row)).unwrap();
        woven.to_data().validate_full().unwrap();
        let expected: Vec<_> = values.into_iter().zip(backwards).flat_map(<[Value; 2]>::from).collect();
        prop_assert_eq!((0..woven.len()).map(|row| Value::at(&woven, row)).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn values_survive_print_and_parse((ty, values) in columns(true)) {
        let (typed, mut text) = (array(&ty, &values), Vec::new());
        RowWriter::store(b'\t').write(std::slice::from_ref(&typed), false, &mut text).unwrap();
        let lines: ArrayRef = Arc::new(BinaryViewArray::from_iter_values(text.split(|&byte: &u8| byte == b'\n').take(values.len())));
        let back = cast(&lines, &ty, &Settings::default()).unwrap().array;
        prop_assert_eq!(printed(&back), printed(&typed));
        prop_assert_eq!((0..values.len()).map(|row| Value::at(&back, row)).collect::<Vec<_>>(), values);
    }

    #[test]
    fn keys_and_comparisons_agree_with_values((ty, values) in columns(false), descending: bool) {
        let typed = array(&ty, &values);
        let keys = encode_keys(&[typed.clone(), typed.clone()], &[descending]).unwrap();
        for (a, b) in (0..values.len()).flat_map(|a| (0..values.len()).map(move |b| (a, b))) {
            let order = values[a].cmp(&values[b]);
            prop_assert_eq!(keys.get(a).cmp(keys.get(b)), if descending { order.reverse() } else { order });
            for (comparison, holds) in [(Comparison::Equal, order.is_eq()), (Comparison::Less, order.is_lt())] {
                let found = compare(comparison, &Column::Constant(typed.slice(a, 1)), &Column::Array(typed.clone())).unwrap();
                let expected = (!values[a].is_null() && !values[b].is_null()).then_some(holds);
                prop_assert_eq!(found.as_boolean().iter().nth(b).unwrap(), expected);
            }
        }
    }

    #[test]
    fn any_text_casts_to_any_type(ty in types(), texts in vec(vec(proptest::sample::select(&b"(){}[],#1e.-T\xff"[..]), 0..30), 1..20)) {
        let bytes: ArrayRef = Arc::new(BinaryViewArray::from_iter_values(&texts));
        for ty in [ty, Type::bag(Shape::Ragged(Content::Any))] {
            let converted = cast(&bytes, &ty, &Settings::default()).unwrap().array;
            converted.to_data().validate_full().unwrap();
            prop_assert_eq!((converted.len(), converted.data_type()), (texts.len(), &arrow_type(&ty)));
        }
    }

    #[test]
    fn unchecked_views_pass_arrows_checks(texts in vec(vec(prop_oneof![30 => 0..128u8, 1 => any::<u8>()], 0..40), 1..6), from in 0..20usize) {
        let source = BinaryViewArray::from_iter_values(&texts);
        let text = bytes_to_text(&source);
        text.to_data().validate_full().unwrap();
        let mut parts = BytesBuilder::sharing(Views::new(&source), 0);
        let mut expected: Vec<&[u8]> = Vec::new();
        for (row, whole) in source.iter().flatten().enumerate() {
            prop_assert_eq!(text.value(row), &*String::from_utf8_lossy(whole));
            let (head, tail) = whole.split_at(from.min(whole.len()));
            expected.extend([head, tail, &texts[row]]);
            expected[3 * row..].iter().for_each(|part| parts.push_part(row, part));
        }
        let parts = parts.finish();
        parts.to_data().validate_full().unwrap();
        prop_assert_eq!(parts.as_binary_view().iter().flatten().collect::<Vec<_>>(), expected);
    }

    #[test]
    fn numbers_print_as_the_standard_library_has_them(whole: i64, shift in 0..64u32, real in proptest::num::f64::NORMAL, cents in 0..2_000_000_000) {
        prop_assert_eq!(Value::Long(whole >> shift).to_string(), (whole >> shift).to_string());
        for real in [real, f64::from(cents) / 100.0] {
            let plain = (1e-3..1e7).contains(&real.abs());
            let expected = if plain { format!("{real:?}") } else { format!("{real:E}") };
            prop_assert_eq!(Value::Double(real).to_string().replace(".0E", "E"), expected);
        }
    }

    #[test]
    fn casts_of_short_numbers_agree_with_the_general_rules(texts in vec("[0-9]{0,9}[-./:e\0]?[0-9]{0,5}", 50)) {
        let bytes: ArrayRef = Arc::new(BinaryViewArray::from_iter_values(&texts));
        let as_type = |ty| printed(&cast(&bytes, &ty, &Settings::default()).unwrap().array);
        let each = |parse: fn(&[u8]) -> Option<Value>| texts.iter().map(|text| parse(text.as_bytes()).unwrap_or_default().to_string()).collect::<Vec<_>>();
        prop_assert_eq!(as_type(Type::Int), each(|text| parse::int(text).map(Value::Int)));
        prop_assert_eq!(as_type(Type::Double), each(|text| parse::double(text).map(Value::Double)));
    }

    #[test]
    fn the_calendar_agrees_with_chrono(days in -90_000_000..90_000_000i64) {
        use chrono::Datelike;
        let (ours, theirs) = (Date::from_days(days), chrono::DateTime::from_timestamp(days * 86_400, 0).unwrap());
        prop_assert_eq!(ours.days(), days);
        prop_assert_eq!(Date::new(theirs.year().into(), theirs.month().into(), theirs.day().into()), Some(ours));
        prop_assert_eq!(ours.week(), (theirs.iso_week().year().into(), theirs.iso_week().week().into()));
    }

    #[test]
    fn bad_patterns_are_named_in_their_errors(pattern in r"[%()\[\]{}?*+|^$\\.,<>=!:&#a-dkpxQE0-2é -]{0,12}") {
        for error in [Regex::new(&pattern).err(), Format::new(&pattern).err()].into_iter().flatten() {
            prop_assert!(error.to_string().contains(&pattern));
        }
    }
}

#[test]
fn deep_brackets_need_no_stack() {
    let text = format!("{{{}{}}}", "(".repeat(200_000), ")".repeat(200_000));
    let bag = build(&Type::bag(Shape::Ragged(Content::Raw)), [Value::Text(text.clone())]).unwrap();
    assert_eq!(printed(&bag), [text]);
}

#[test]
fn failures_are_counted_at_any_depth_with_their_row() {
    let texts: ArrayRef =
        Arc::new(BinaryViewArray::from_iter_values(["{(1),()}", "", "{(2),(x),(y)}", "{("]));
    let converted = cast(&texts, &Type::bag(Shape::unnamed([Type::Int])), &Settings::default()).unwrap();
    assert_eq!((converted.failures, converted.first_failure), (3, Some(2)));
}

#[test]
fn numbers_at_the_edges() {
    assert_eq!(parse::long(b"9223372036854775808"), None);
    assert_eq!(parse::int(b"-2147483648.9"), Some(i32::MIN));
    assert_eq!(parse::double(b"0x1p-1074"), Some(5e-324));
    assert_eq!(Value::Double(5e-324).to_string(), "4.9E-324");
    assert_eq!(Value::Float(1e-45).to_string(), "1.4E-45");
    assert_eq!(pigiron_values::big::parse_decimal(b"1e999999999"), None);
}
