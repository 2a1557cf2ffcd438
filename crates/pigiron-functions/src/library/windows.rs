//! Piggybank's window functions: Over computes a value for each tuple of a bag, and Stitch puts
//! such bags side by side.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, ArrowPrimitiveType, AsArray, Float64Array, Int32Array, Int64Array};
use arrow::datatypes::{ArrowNativeTypeOp, Float64Type, Int64Type};
use pigiron_types::{BindError, Field, Shape, Type};
use pigiron_values::big::{self, BigDecimal};
use pigiron_values::{
    Cell, Lists, Reader, Result, Value, ValueError, concat, encode_keys, member, pick, pig_type, tuple_array,
};

use super::bags::{content_of_bags, keys_of};
use super::constructors::in_tuples;
use crate::accumulators::average;
use crate::call::Call;
use crate::catalog::{Catalog, Typing};

pub(super) fn declare(catalog: &mut Catalog) {
    catalog
        .add(
            ".Over",
            "A value for each tuple of a bag, over the rows from `before` it to `after` it, where -1 is unbounded. \
             The functions are `count`, `sum(TYPE)`, `avg(TYPE)`, `min(TYPE)`, `max(TYPE)`, `row_number`, \
             `first_value`, `last_value`, `lead` and `lag` (with a distance and a default), `rank`, `dense_rank` and \
             `percent_rank` (with column numbers), `ntile` (with a count) and `cume_dist`.",
        )
        .options(&["the result as 'TYPE' or 'NAME:TYPE', or 'true' for the input's type"])
        .example("Over({(3), (1), (2)}, 'sum(int)')", "{(3),(4),(6)}")
        .form("bag, function: chararray, before: int = -1, after: int = 0, arguments: any... -> bag", over)
        .returns(|call| Ok(Field::unnamed(Type::bag(Shape::of([over_field(call)?])))));
    catalog
        .add(".Stitch", "The tuples of bags joined by position, as many as the first bag has.")
        .example("Stitch({('a'), ('b')}, {(1), (2)})", "{(a,1),(b,2)}")
        .form("bag, bag... -> bag", stitch)
        .returns(|call| {
            let fields =
                call.types().map(|ty| if let Type::Bag(shape, _) = ty { shape.fields() } else { None });
            let shape = match fields.collect::<Option<Vec<_>>>() {
                Some(fields) => Shape::of(fields.concat()),
                None => Shape::Ragged(content_of_bags(call)),
            };
            Ok(Field::new("stitched", Type::bag(shape)))
        });
}

fn over_field(call: &Typing<'_>) -> Result<Field, BindError> {
    let Some(declared) = call.options.first() else { return Ok(Field::unnamed(Type::Any)) };
    if declared.eq_ignore_ascii_case("true") {
        let Type::Bag(Shape::Known(fields), _) = call.field(0).ty else {
            return Ok(Field::unnamed(Type::Any));
        };
        return Ok(Field::new(
            &format!("{}_over", fields[0].name.as_deref().unwrap_or("null")),
            fields[0].ty.clone(),
        ));
    }
    let (name, ty) = declared.split_once(':').unwrap_or(("result", declared));
    let shape = (call.parse_schema)(&format!("result: {ty}"));
    let ty = shape.ok().and_then(|shape| Some(shape.fields()?.first()?.ty.clone()));
    let ty = ty.ok_or_else(|| BindError::new(format!("cannot give '{declared}', which is not a type")))?;
    Ok(Field::new(name, if ty.is_bytearray() { Type::Any } else { ty }))
}

fn stitch(call: &Call<'_>) -> Result<ArrayRef> {
    let (first, tuple) = (call.lists(0)?, call.result_tuple());
    let (mut members, mut ragged) = (Vec::new(), Vec::new());
    for index in 0..call.args.len() {
        let bags = call.lists(index)?;
        let partners = bags
            .ranges()
            .zip(first.ranges())
            .flat_map(|(own, first)| own.map(Some).chain(std::iter::repeat(None)).take(first.len()));
        let tuples = if bags.offsets == first.offsets {
            Arc::clone(&bags.items)
        } else {
            pick(&bags.items, partners)?
        };
        match (&tuple, tuples.as_struct_opt()) {
            (Type::Tuple(Shape::Known(_)), Some(known)) => {
                members.extend((0..known.num_columns()).map(|column| member(&tuples, column)));
            }
            _ => {
                ragged.push(Lists { nulls: None, ..Lists::of(&call.cast(&tuples, &tuple)?)? }.into_ragged()?)
            }
        }
    }
    let tuples = if ragged.is_empty() {
        tuple_array(members.into_iter().collect::<Result<_>>()?, None)
    } else {
        concat(&ragged)?
    };
    Ok(first.with_items(tuples).into_bag())
}

/// The function and its arguments are those of the batch's first row.
fn over(call: &Call<'_>) -> Result<ArrayRef> {
    let bags = call.lists(0)?;
    let setting = |index: usize| call.args.get(index).map(|arg| Value::at(arg.array(), 0));
    let number = |index| match setting(index) {
        None => Ok(None),
        Some(Value::Int(number)) => Ok(Some(i64::from(number))),
        Some(other) => Err(ValueError::new(format!("argument {} must be an int, not '{other}'", index + 1))),
    };
    let bound = |index| Ok::<_, ValueError>(number(index)?.filter(|&rows| rows != -1));
    let window = Window { bags: &bags, before: bound(2)?, after: bound(3)? };
    let values = member(&bags.items, 0)?;
    let name = setting(1).unwrap_or_default().to_string();
    let columns = || {
        (4..call.args.len().max(5)).map(|index| {
            let column = number(index)?.and_then(|column| usize::try_from(column).ok());
            member(
                &bags.items,
                column.ok_or_else(|| ValueError::new(format!("{name} needs the numbers of its columns")))?,
            )
        })
    };
    let ints = |values: Vec<usize>| {
        Arc::new(Int32Array::from_iter_values(values.into_iter().map(|value| value as i32)))
    };
    let lower = name.to_lowercase();
    let results: ArrayRef =
        match lower.strip_suffix(')').and_then(|rest| rest.split_once('(')).unwrap_or((&lower, "")) {
            ("count", "") => Arc::new(Int64Array::from(
                window.fold(0, |count, item| *count += i64::from(values.is_valid(item))),
            )),
            (function @ ("sum" | "avg"), "int" | "long") => window.total::<Int64Type>(
                &call.cast(&values, &Type::Long)?,
                (function == "avg").then_some(|sum| sum as f64),
            ),
            (function @ ("sum" | "avg"), "float" | "double" | "bytearray") => window.total::<Float64Type>(
                &call.cast(&values, &Type::Double)?,
                (function == "avg").then_some(|sum| sum),
            ),
            (function @ ("sum" | "avg"), "bigdecimal") => {
                window.big_total(&call.cast(&values, &Type::BigDecimal)?, function == "avg")?
            }
            (function @ ("min" | "max"), ty) if let Some(ty) = crate::signature::simple_type(ty) => window
                .extreme(
                    &call.cast(&values, if ty.is_bytearray() { &Type::Double } else { &ty })?,
                    function == "max",
                )?,
            ("row_number", "") => ints(window.places().map(|(item, bag)| item - bag.start + 1).collect()),
            ("first_value", "") => pick(
                &values,
                window.places().map(|(item, bag)| match window.before {
                    Some(before) => step(item, -before, &bag),
                    None => Some(bag.start),
                }),
            )?,
            ("last_value", "") => {
                pick(&values, window.places().map(|(item, bag)| window.frame(item, &bag).last()))?
            }
            (function @ ("lead" | "lag"), "") => {
                let distance = number(4)?.unwrap_or(1) * if function == "lag" { -1 } else { 1 };
                shifted(call, &values, window.places().map(|(item, bag)| step(item, distance, &bag)))?
            }
            ("rank", "") => ints(window.ranks(columns(), false)?),
            ("dense_rank", "") => ints(window.ranks(columns(), true)?),
            ("percent_rank", "") => {
                let ranks = window.ranks(columns(), false)?.into_iter().zip(window.places());
                Arc::new(Float64Array::from_iter_values(
                    ranks.map(|(rank, (_, bag))| (rank - 1) as f64 / (bag.len() - 1) as f64),
                ))
            }
            ("cume_dist", "") => Arc::new(Float64Array::from_iter_values(
                window.places().map(|(item, bag)| (item - bag.start + 1) as f64 / bag.len() as f64),
            )),
            ("ntile", "") => {
                let tiles = number(4)?
                    .filter(|&tiles| tiles > 0)
                    .ok_or_else(|| ValueError::new("ntile needs a count above 0"))?;
                ints(
                    window
                        .places()
                        .map(|(item, bag)| (item - bag.start) * bag.len().min(tiles as usize) / bag.len() + 1)
                        .collect(),
                )
            }
            _ => {
                return Err(ValueError::new(format!(
                    "'{name}' is not one of its functions, such as 'sum(int)' or 'row_number'"
                )));
            }
        };
    Ok(in_tuples(bags.with_items(results)))
}

/// The item this far on, if it is in the bag.
fn step(item: usize, distance: i64, bag: &Range<usize>) -> Option<usize> {
    item.checked_add_signed(distance as isize).filter(|item| bag.contains(item))
}

/// The values at these places, and the call's default, if any, for `None`.
fn shifted(
    call: &Call<'_>,
    values: &ArrayRef,
    places: impl Iterator<Item = Option<usize>>,
) -> Result<ArrayRef> {
    let Some(default) = call.args.get(5).map(|default| default.array().slice(0, 1)) else {
        return pick(values, places);
    };
    let ty = if default.data_type() == values.data_type() { pig_type(values.data_type()) } else { Type::Any };
    let choices = arrow::compute::concat(&[&call.cast(values, &ty)?, &call.cast(&default, &ty)?])?;
    pick(&choices, places.map(|place| place.or(Some(values.len()))))
}

struct Window<'a> {
    bags: &'a Lists,
    /// `None` is unbounded.
    before: Option<i64>,
    after: Option<i64>,
}

impl Window<'_> {
    /// Each item with the items of its bag.
    fn places(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        self.bags.ranges().flat_map(|bag| bag.clone().map(move |item| (item, bag.clone())))
    }

    fn frame(&self, item: usize, bag: &Range<usize>) -> Range<usize> {
        let at = |distance: i64| item.saturating_add_signed(distance as isize).clamp(bag.start, bag.end);
        self.before.map_or(bag.start, |before| at(-before))..self.after.map_or(bag.end, |after| at(after + 1))
    }

    /// Folds each item's frame. A frame that only grows goes on from its neighbour's state.
    fn fold<S: Clone>(&self, empty: S, add: impl Fn(&mut S, usize)) -> Vec<S> {
        let mut states = vec![empty.clone(); self.bags.items.len()];
        let backwards = self.before.is_some() && self.after.is_none();
        for bag in self.bags.ranges() {
            let (mut state, mut covered) = (empty.clone(), 0..0);
            for turn in 0..bag.len() {
                let item = if backwards { bag.end - 1 - turn } else { bag.start + turn };
                let frame = self.frame(item, &bag);
                if covered.is_empty() || frame.start > covered.start || frame.end < covered.end {
                    (state, covered) = (empty.clone(), frame.start..frame.start);
                }
                (frame.start..covered.start)
                    .chain(covered.end..frame.end)
                    .for_each(|added| add(&mut state, added));
                (states[item], covered) = (state.clone(), frame);
            }
        }
        states
    }

    /// Sums, or means if there is a way to make a sum a double.
    fn total<T: ArrowPrimitiveType>(
        &self,
        values: &ArrayRef,
        mean: Option<fn(T::Native) -> f64>,
    ) -> ArrayRef {
        let values = values.as_primitive::<T>();
        let totals = self.fold((T::Native::ZERO, 0), |total, item| {
            if values.is_valid(item) {
                *total = (total.0.add_wrapping(values.value(item)), total.1 + 1);
            }
        });
        let totals = totals.into_iter().map(|total| Some(total).filter(|total| total.1 > 0));
        match mean {
            Some(widen) => Arc::new(
                totals
                    .map(|total| total.map(|(sum, count)| widen(sum) / f64::from(count)))
                    .collect::<Float64Array>(),
            ),
            None => Arc::new(totals.map(|total| Some(total?.0)).collect::<arrow::array::PrimitiveArray<T>>()),
        }
    }

    fn big_total(&self, values: &ArrayRef, mean: bool) -> Result<ArrayRef> {
        let values = Reader::new(values)?;
        let totals = self.fold((BigDecimal::default(), 0), |total, item| {
            if let Cell::BigDecimal(text) = values.cell(item) {
                *total = (big::add(&total.0, &big::parse_decimal(text).unwrap_or_default()), total.1 + 1);
            }
        });
        big::decimal_array(
            totals
                .into_iter()
                .map(|(sum, count)| (count > 0).then(|| if mean { average(&sum, count) } else { sum })),
        )
    }

    fn extreme(&self, values: &ArrayRef, greatest: bool) -> Result<ArrayRef> {
        let keys = encode_keys(std::slice::from_ref(values), &[greatest])?;
        let best = self.fold(None, |best: &mut Option<usize>, item| {
            if values.is_valid(item) && best.is_none_or(|best| keys.get(item) < keys.get(best)) {
                *best = Some(item);
            }
        });
        pick(values, best)
    }

    /// The rank changes wherever the columns do.
    fn ranks(&self, columns: impl Iterator<Item = Result<ArrayRef>>, dense: bool) -> Result<Vec<usize>> {
        let keys = keys_of(&tuple_array(columns.collect::<Result<_>>()?, None))?;
        let next = |rank: &mut usize, (item, bag): (usize, Range<usize>)| {
            if item == bag.start {
                *rank = 1;
            } else if keys.get(item) != keys.get(item - 1) {
                *rank = 1 + if dense { *rank } else { item - bag.start };
            }
            Some(*rank)
        };
        Ok(self.places().scan(1, next).collect())
    }
}
