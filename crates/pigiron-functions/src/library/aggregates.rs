//! Aggregates of a bag's first field. On real bags they use the accumulators that GROUP does.

use arrow::array::ArrayRef;
use pigiron_values::{Result, member, pig_type, with_nulls};

use super::sizes::size;
use crate::accumulators::{count, extreme, spread, total};
use crate::call::Call;
use crate::catalog::{Catalog, Function, NewAccumulator};

const COMPARABLE: &[&str] = &[
    "{double} -> double",
    "{int} -> int",
    "{long} -> long",
    "{float} -> float",
    "{biginteger} -> biginteger",
    "{bigdecimal} -> bigdecimal",
    "{chararray} -> chararray",
    "{datetime} -> datetime",
];

pub(super) fn declare(catalog: &mut Catalog) {
    catalog
        .add("COUNT", "The number of tuples whose first field is not null.")
        .example("COUNT({(1), (null), (3)})", "2")
        .folds(&["bag -> long"], |_| count(false));
    catalog
        .add("COUNT_STAR", "The number of tuples.")
        .example("COUNT_STAR({(1), (null), (3)})", "3")
        .form("bag -> long", size)
        .accumulator = Some(|_| count(true));
    catalog
        .add(
            "SUM IntSum LongSum FloatSum DoubleSum BigIntegerSum BigDecimalSum",
            "The sum of the values that are not null, or null if there are none. Longs wrap around.",
        )
        .example("SUM({(1), (2), (4)})", "7")
        .folds(
            &[
                "{double} -> double",
                "{int} -> long",
                "{long} -> long",
                "{float} -> double",
                "{biginteger} -> biginteger",
                "{bigdecimal} -> bigdecimal",
            ],
            |value| total(value, false),
        );
    catalog
        .add(
            "AVG IntAvg LongAvg FloatAvg DoubleAvg BigIntegerAvg BigDecimalAvg",
            "The mean of the values that are not null. That of big numbers has up to 34 digits.",
        )
        .example("AVG({(1), (2)})", "1.5")
        .folds(
            &[
                "{double} -> double",
                "{int} -> double",
                "{long} -> double",
                "{float} -> double",
                "{biginteger} -> bigdecimal",
                "{bigdecimal} -> bigdecimal",
            ],
            |value| total(value, true),
        );
    catalog
        .add(
            "MIN IntMin LongMin FloatMin DoubleMin BigIntegerMin BigDecimalMin StringMin DateTimeMin",
            "The least value that is not null; NaN if any is NaN.",
        )
        .example("MIN({(3), (1), (2)})", "1")
        .folds(COMPARABLE, extreme::<false>);
    catalog
        .add(
            "MAX IntMax LongMax FloatMax DoubleMax BigIntegerMax BigDecimalMax StringMax DateTimeMax",
            "The greatest value that is not null; NaN if any is NaN.",
        )
        .example("MAX({('ash'), ('oak')})", "oak")
        .folds(COMPARABLE, extreme::<true>);
    catalog
        .add("VARIANCE", "The sample variance, or null for fewer than two values. Not in Apache Pig.")
        .example("VARIANCE({(2), (4), (6)})", "4.0")
        .folds(&["{double} -> double"], |_| spread(|variance| variance));
    catalog
        .add("STDEV", "The sample standard deviation, or null for fewer than two values. Not in Apache Pig.")
        .example("STDEV({(2), (4), (6)})", "2.0")
        .folds(&["{double} -> double"], |_| spread(f64::sqrt));
}

impl Function {
    fn folds(&mut self, signatures: &[&'static str], new: NewAccumulator) {
        self.accumulator = Some(new);
        for signature in signatures {
            self.form(signature, move |call| fold_bags(call, new));
        }
    }
}

fn fold_bags(call: &Call<'_>, new: NewAccumulator) -> Result<ArrayRef> {
    let bags = call.lists(0)?;
    let values = member(&bags.items, 0)?;
    // A tuple's group is the number of bags that end at or before it. No branch depends on a bag's size.
    let (mut groups, mut ended) = (vec![0u32; values.len() + 1], 0);
    bags.offsets[1..].iter().for_each(|&end| groups[end] += 1);
    groups.pop();
    for group in &mut groups {
        ended += *group;
        *group = ended;
    }
    let mut accumulator = new(&pig_type(values.data_type()));
    accumulator.update(&values, &groups, call.rows)?;
    with_nulls(&accumulator.finish(call.rows)?, bags.nulls.as_ref())
}
