//! Statistics that need a whole bag at once.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Float64Array, StringViewArray};
use arrow::datatypes::Float64Type;
use pigiron_types::{Content, Type};
use pigiron_values::{Lists, ListsBuilder, Ordered, Result, ValueError, tuple_array};

use crate::call::Call;
use crate::catalog::Catalog;
use crate::rows::Args;

const COLUMNS: &str = "{double}, {double}, {double}... -> bag";

pub(super) fn declare(catalog: &mut Catalog) {
    catalog
        .add(
            "MEDIAN",
            "The middle of the values that are not null, or the mean of the middle two. Not in Apache Pig.",
        )
        .example("MEDIAN({(1), (2), (4), (9)})", "3.0")
        .form("{double} -> double", |call| percentiles(call, |_| Some(0.5)));
    catalog
        .add(
            "PERCENTILE",
            "The value this far, from 0 to 1, through the sorted values, interpolated. Not in Apache Pig.",
        )
        .example("PERCENTILE({(10), (20), (30)}, 0.75)", "25.0")
        .form("{double}, fraction: double -> double", |call| {
            let fractions = f64::readers(&call.args[1..])?;
            percentiles(call, |row| f64::get(&fractions, row))
        });
    catalog
        .add(
            "COV .stats.COV",
            "The population covariance of each pair of columns, as (name, name, value) tuples.",
        )
        .options(&["the names of the columns..."])
        .example("COV({(1), (3)}, {(2), (6)})", "{(var0,var1,2.0)}")
        .form(COLUMNS, |call| pairwise(call, |sums| sums.comoment() / (sums.n * sums.n)))
        .returns_type(Type::undeclared_bag(Content::Any));
    catalog
        .add(
            "COR .stats.COR",
            "Pearson's correlation of each pair of columns, as (name, name, value) tuples.",
        )
        .options(&["the names of the columns..."])
        .example("COR({(1), (3)}, {(2), (6)})", "{(var0,var1,1.0)}")
        .form(COLUMNS, |call| {
            pairwise(call, |of| {
                of.comoment() / ((of.n * of.xx - of.x * of.x) * (of.n * of.yy - of.y * of.y)).sqrt()
            })
        })
        .returns_type(Type::undeclared_bag(Content::Any));
}

fn values(bags: &Lists, row: usize) -> impl Iterator<Item = Option<f64>> {
    let values = bags.items.as_primitive::<Float64Type>();
    bags.range(row).map(|item| values.is_valid(item).then(|| values.value(item)))
}

fn percentiles(call: &Call<'_>, fraction: impl Fn(usize) -> Option<f64>) -> Result<ArrayRef> {
    let (bags, mut sorted) = (call.column(0, &Type::Double)?, Vec::new());
    let percentile = |row| {
        sorted.clear();
        sorted.extend(values(&bags, row).flatten());
        let Some(fraction) = fraction(row).filter(|_| !sorted.is_empty()) else { return Ok(None) };
        if !(0.0..=1.0).contains(&fraction) {
            return Err(ValueError::new(format!("the fraction is {fraction}, not from 0 to 1")));
        }
        let place = fraction * (sorted.len() - 1) as f64;
        let (_, &mut below, above) = sorted.select_nth_unstable_by_key(place as usize, |value| value.rank());
        let above = above
            .iter()
            .min_by_key(|value| value.rank())
            .filter(|&&above| place.fract() > 0.0 && above != below);
        Ok(Some(above.map_or(below, |above| below + (above - below) * place.fract())))
    };
    Ok(Arc::new((0..call.rows).map(percentile).collect::<Result<Float64Array>>()?))
}

#[derive(Default)]
struct Sums {
    n: f64,
    x: f64,
    y: f64,
    xx: f64,
    yy: f64,
    xy: f64,
}

impl Sums {
    fn add(self, (x, y): (f64, f64)) -> Sums {
        let Sums { n, xx, yy, xy, .. } = self;
        Sums { n: n + 1.0, x: self.x + x, y: self.y + y, xx: xx + x * x, yy: yy + y * y, xy: xy + x * y }
    }

    fn comoment(&self) -> f64 {
        self.n * self.xy - self.x * self.y
    }
}

/// Positions where either value is null are left out.
fn pairwise(call: &Call<'_>, statistic: fn(Sums) -> f64) -> Result<ArrayRef> {
    let columns =
        (0..call.args.len()).map(|index| call.column(index, &Type::Double)).collect::<Result<Vec<_>>>()?;
    let names: Vec<_> = (0..columns.len())
        .map(|index| call.option(index).map_or(format!("var{index}"), str::to_owned))
        .collect();
    let (mut bags, mut results) = (ListsBuilder::new(call.rows), Vec::new());
    for row in 0..call.rows {
        let valid = columns.iter().all(|column| column.is_valid(row));
        for (i, j) in
            (0..columns.len()).flat_map(|i| (i + 1..columns.len()).map(move |j| (i, j))).filter(|_| valid)
        {
            let pairs = values(&columns[i], row).zip(values(&columns[j], row)).filter_map(|(x, y)| x.zip(y));
            results.push((i, j, statistic(pairs.fold(Sums::default(), Sums::add))));
        }
        bags.end(results.len(), valid);
    }
    let members: Vec<ArrayRef> = vec![
        Arc::new(StringViewArray::from_iter_values(results.iter().map(|result| &names[result.0]))),
        Arc::new(StringViewArray::from_iter_values(results.iter().map(|result| &names[result.1]))),
        Arc::new(Float64Array::from_iter_values(results.iter().map(|result| result.2))),
    ];
    Ok(bags.finish(tuple_array(members, None)).into_bag())
}
