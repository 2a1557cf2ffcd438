//! Functions that pick from, compare and flatten bags. They work on all the tuples of a batch at once.

use std::collections::hash_map::Entry;

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::datatypes::{ArrowPrimitiveType, DataType, Float64Type, Int32Type, Int64Type};
use pigiron_types::{BindError, Content, Field, Shape, Type};
use pigiron_values::Ordered;
use pigiron_values::{Keys, Lists, Reader, Result, ValueError, encode_keys, member, or_empty, pick, print};

use super::constructors::{in_tuples, select};
use crate::call::Call;
use crate::catalog::{Catalog, Typing};
use crate::rows::{Args, Writer};
use crate::signature::content_of;

pub(super) fn declare(catalog: &mut Catalog) {
    catalog
        .add(
            "TOP .util.Top",
            "The tuples with the greatest values in a column counted from 0, the greatest first.",
        )
        .options(&["'ASC' for the least"])
        .example("TOP(2, 0, {(5), (9), (7)})", "{(9),(7)}")
        .form("count: int, column: int, bag -> bag", top)
        .returns(|call| Ok(call.field(2)));
    catalog
        .add(
            ".ExtremalTupleByNthField .MaxTupleBy1stField",
            "The first tuple with the greatest value in a column, skipping nulls; null if there is none.",
        )
        .options(&["the column, counted from 1", "'min' or 'desc' for the least"])
        .example("ExtremalTupleByNthField({(1, 'a'), (7, 'b')})", "(7,b)")
        .form("bag -> tuple", extremal)
        .returns(|call| match call.field(0) {
            Field { name, ty: Type::Bag(shape, _) } => Ok(Field { name, ty: Type::Tuple(shape) }),
            _ => Err(BindError::new("needs a bag")),
        });
    catalog
        .add("Distinct", "The bag without repeated tuples. A null bag counts as empty.")
        .example("org.apache.pig.builtin.Distinct({(1), (1), (2)})", "{(1),(2)}")
        .form("bag -> bag", |call| Ok(distinct(&Lists::of(&or_empty(&call.array(0)?)?)?)?.into_bag()))
        .returns(undeclared);
    catalog
        .add(
            "DIFF",
            "The distinct tuples that are in just one of two bags; or two other values, if they differ.",
        )
        .example("DIFF({(1), (2)}, {(2), (3)})", "{(1),(3)}")
        .form("bag, bag -> bag", |call| difference(call, [call.lists(0)?, call.lists(1)?], true))
        .returns(undeclared)
        .form("any, any -> bag", |call| {
            let single = |index| Lists::of(&in_tuples(Lists::across(&[call.array(index)?], None)?));
            difference(call, [single(0)?, single(1)?], true)
        })
        .returns(|call| Ok(Field::unnamed(Type::undeclared_bag(content_of(call.types())))));
    catalog
        .add(
            "SUBTRACT",
            "The distinct tuples of the first bag that the second lacks. A null bag counts as empty.",
        )
        .example("SUBTRACT({(1), (2)}, {(2), (3)})", "{(1)}")
        .form("bag, bag -> bag", |call| difference(call, [call.lists(0)?, call.lists(1)?], false))
        .returns(undeclared);
    catalog
        .add("BagToString", "All fields of all tuples as one text. A null field is written `null`.")
        .example("BagToString({(1, 'a'), (2, 'b')}, '-')", "1-a-2-b")
        .form("bag, delimiter: chararray = '_' -> chararray", bag_to_string);
    catalog
        .add("BagToTuple", "All fields of all tuples as one tuple.")
        .example("BagToTuple({(1, 'a'), (2, 'b')})", "(1,a,2,b)")
        .form("bag -> tuple", |call| {
            let bags = call.lists(0)?;
            let tuples = Lists::of(&call.cast(&bags.items, call.result)?)?;
            let offsets = bags.offsets.iter().map(|&tuple| tuples.offsets[tuple]).collect();
            Lists { offsets, items: tuples.items, nulls: bags.nulls }.into_ragged()
        })
        .returns(|call| Ok(Field::unnamed(Type::Tuple(Shape::Ragged(content_of_bags(call))))));
}

/// What a bytearray must be able to hold to take any field of the bags.
pub(super) fn content_of_bags(call: &Typing<'_>) -> Content {
    let content = |ty: &Type| match ty {
        Type::Bag(Shape::Ragged(content), _) => *content,
        Type::Bag(Shape::Known(fields), _) => content_of(fields.iter().map(|field| &field.ty)),
        _ => Content::Any,
    };
    call.types().map(content).max().unwrap_or(Content::Raw)
}

fn undeclared(call: &Typing<'_>) -> Result<Field, BindError> {
    Ok(Field::unnamed(Type::undeclared_bag(content_of_bags(call))))
}

pub(super) fn keys_of(values: &ArrayRef) -> Result<Keys> {
    encode_keys(std::slice::from_ref(values), &[])
}

/// Keeps the first of equal items.
pub(super) fn distinct(lists: &Lists) -> Result<Lists> {
    let (keys, mut seen) = (keys_of(&lists.items)?, foldhash::HashSet::default());
    select(lists, |row, kept| {
        reset(&mut seen);
        kept.extend(lists.range(row).filter(|&item| seen.insert(keys.get(item))));
    })
}

/// Clearing costs as much as the table is large, so one huge bag must not leave it so.
fn reset<T: Eq + std::hash::Hash>(set: &mut foldhash::HashSet<T>) {
    set.clear();
    set.shrink_to(256);
}

fn difference(call: &Call<'_>, sides: [Lists; 2], both_ways: bool) -> Result<ArrayRef> {
    let keys = [keys_of(&sides[0].items)?, keys_of(&sides[1].items)?];
    let tuple = call.result_tuple();
    let items = arrow::compute::concat(&[
        &call.cast(&sides[0].items, &tuple)?,
        &call.cast(&sides[1].items, &tuple)?,
    ])?;
    let mut seen = foldhash::HashSet::default();
    let chosen = select(&Lists { offsets: vec![0; call.rows + 1], items, nulls: None }, |row, kept| {
        for side in 0..=usize::from(both_ways) {
            reset(&mut seen);
            seen.extend(sides[1 - side].range(row).map(|item| keys[1 - side].get(item)));
            let new = sides[side].range(row).filter(|&item| seen.insert(keys[side].get(item)));
            kept.extend(new.map(|item| item + side * keys[0].len()));
        }
    });
    Ok(chosen?.into_bag())
}

fn top(call: &Call<'_>) -> Result<ArrayRef> {
    let (bags, arguments) = (call.lists(2)?, <(i32, i32)>::readers(call.args)?);
    let ascending = call.option(0).is_some_and(|order| order.eq_ignore_ascii_case("asc"));
    let mut keys_by_column = foldhash::HashMap::default();
    for (_, column) in (0..call.rows).filter_map(|row| <(i32, i32)>::get(&arguments, row)) {
        if let Entry::Vacant(entry) = keys_by_column.entry(column) {
            let index = usize::try_from(column)
                .map_err(|_| ValueError::new(format!("there is no column {column}")))?;
            entry.insert(encode_keys(&[member(&bags.items, index)?], &[!ascending])?);
        }
    }
    let chosen = select(&bags, |row, kept| {
        let Some((count @ 1.., column)) = <(i32, i32)>::get(&arguments, row) else { return };
        let (keys, start, count) = (&keys_by_column[&column], kept.len(), count as usize);
        let order = |a: &usize, b: &usize| keys.get(*a).cmp(keys.get(*b)).then(a.cmp(b));
        kept.extend(bags.range(row));
        if count < kept.len() - start {
            kept[start..].select_nth_unstable_by(count, order);
            kept.truncate(start + count);
        }
        kept[start..].sort_unstable_by(order);
    });
    Ok(chosen?.into_bag())
}

fn extremal(call: &Call<'_>) -> Result<ArrayRef> {
    let column = call.option(0).unwrap_or("1");
    let index = column.parse::<usize>().ok().and_then(|column| column.checked_sub(1));
    let index = index.ok_or_else(|| ValueError::new(format!("'{column}' is not a column counted from 1")))?;
    let order = call.option(1).unwrap_or_default().trim().to_lowercase();
    let least = ["min", "desc", "-", "small", "least"].iter().any(|word| order.starts_with(word));
    let bags = call.lists(0)?;
    let values = member(&bags.items, index)?;
    let flip = if least { 0 } else { -1 };
    match values.data_type() {
        DataType::Int32 => least_by(&bags, &values, rank::<Int32Type>(&values, flip)),
        DataType::Int64 => least_by(&bags, &values, rank::<Int64Type>(&values, flip)),
        DataType::Float64 => least_by(&bags, &values, rank::<Float64Type>(&values, flip)),
        _ => {
            let keys = encode_keys(std::slice::from_ref(&values), &[!least])?;
            least_by(&bags, &values, |tuple| keys.get(tuple))
        }
    }
}

/// With all bits of `flip` set, the order is reversed.
fn rank<T: ArrowPrimitiveType<Native: Ordered<Rank: Into<i64>>>>(
    values: &ArrayRef,
    flip: i64,
) -> impl Fn(usize) -> i64 {
    let values = &values.as_primitive::<T>().values()[..];
    move |at| values[at].rank().into() ^ flip
}

/// Each bag's first tuple with the least key, among those whose value is not null.
fn least_by<K: Ord + Copy>(bags: &Lists, values: &ArrayRef, key: impl Fn(usize) -> K) -> Result<ArrayRef> {
    let nulls = values.nulls();
    let least = |tuples: std::ops::Range<usize>| {
        let keyed = tuples
            .filter(|&tuple| nulls.is_none_or(|nulls| nulls.is_valid(tuple)))
            .map(|tuple| (key(tuple), tuple));
        Some(keyed.reduce(|best, next| std::hint::select_unpredictable(next.0 < best.0, next, best))?.1)
    };
    pick(&bags.items, bags.ranges().map(least))
}

fn bag_to_string(call: &Call<'_>) -> Result<ArrayRef> {
    let (bags, delimiters) = (call.lists(0)?, <&[u8]>::readers(&call.args[1..])?);
    let column = bags
        .items
        .as_struct_opt()
        .filter(|tuples| tuples.num_columns() == 1)
        .map(|_| member(&bags.items, 0))
        .transpose()?;
    let (items, mut texts) = (Reader::new(column.as_ref().unwrap_or(&bags.items))?, Writer::new(call.rows));
    for row in 0..call.rows {
        texts.write(|out| {
            let Some(delimiter) = <&[u8]>::get(&delimiters, row) else { return Ok(false) };
            let mut before: &[u8] = b"";
            let mut start_field = |is_null: bool, out: &mut Vec<u8>| {
                std::mem::replace(&mut before, delimiter).iter().for_each(|&byte| out.push(byte));
                if is_null {
                    out.extend_from_slice(b"null");
                }
            };
            for item in bags.range(row) {
                if column.is_some() {
                    start_field(items.is_null(item), out);
                    items.print(item, out);
                    continue;
                }
                for field in items.cell(item).items() {
                    start_field(field.is_null(), out);
                    print::cell(field, out);
                }
            }
            Ok(bags.is_valid(row))
        })?;
    }
    Ok(texts.into_text())
}
