//! Whether any row of a row group or stripe can pass a scan's filters, going by its statistics.

use std::cmp::Ordering;

use pigiron_types::{Comparison, Field, Type};
use pigiron_values::Value;

use crate::loader::WantedField;

/// What every row that a scan keeps satisfies. It may say less than the scan's filters do.
#[derive(Clone, Debug)]
pub enum Filter {
    All(Vec<Filter>),
    Any(Vec<Filter>),
    IsNull(usize),
    IsNotNull(usize),
    /// A field with a constant, in the constant's type.
    Compare(usize, Comparison, Value),
}

impl Default for Filter {
    fn default() -> Filter {
        Filter::All(Vec::new())
    }
}

/// What a file says of one field in some rows.
pub struct Statistics {
    /// The type that the file's values have in Pig.
    pub ty: Type,
    pub rows: u64,
    pub nulls: Option<u64>,
    /// The least and the greatest value, or values beyond them. NaN is not taken into account.
    pub bounds: Option<(Value, Value)>,
}

/// Whether a cast keeps the order of values and makes none null, and a chain of such casts equals a single one.
pub fn keeps_order(from: &Type, to: &Type) -> bool {
    use Type::*;
    from == to || matches!((from, to), (Int, Long) | (Int | Long | Float, Double))
}

/// The value after a cast that [`keeps_order`].
pub fn widened(value: Value, to: &Type) -> Value {
    match (value, to) {
        (Value::Int(value), Type::Long) => Value::Long(value.into()),
        (Value::Int(value), Type::Double) => Value::Double(value.into()),
        (Value::Long(value), Type::Double) => Value::Double(value as f64),
        (Value::Float(value), Type::Double) => Value::Double(value.into()),
        (value, _) => value,
    }
}

impl Filter {
    /// `declared` are the types of the source's fields, through which each value passes on its way to `wanted`.
    pub fn may_pass(
        &self,
        declared: &[Field],
        wanted: &[WantedField],
        statistics: impl Fn(usize) -> Option<Statistics>,
    ) -> bool {
        self.may_hold(&|field| {
            let (statistics, declared) = (statistics(field)?, &declared.get(field)?.ty);
            let mut uses = wanted.iter().filter(|wanted| wanted.field == field);
            (keeps_order(&statistics.ty, declared) && uses.all(|wanted| keeps_order(declared, &wanted.ty)))
                .then_some(statistics)
        })
    }

    fn may_hold(&self, statistics: &dyn Fn(usize) -> Option<Statistics>) -> bool {
        let has_values = |known: &Statistics| known.nulls != Some(known.rows);
        match self {
            Filter::All(filters) => filters.iter().all(|filter| filter.may_hold(statistics)),
            Filter::Any(filters) => filters.iter().any(|filter| filter.may_hold(statistics)),
            Filter::IsNull(field) => statistics(*field).is_none_or(|known| known.nulls != Some(0)),
            Filter::IsNotNull(field) => statistics(*field).is_none_or(|known| has_values(&known)),
            Filter::Compare(field, comparison, constant) => statistics(*field).is_none_or(|known| {
                has_values(&known)
                    && known.bounds.is_none_or(|bounds| may_compare(bounds, *comparison, constant))
            }),
        }
    }
}

fn may_compare((least, greatest): (Value, Value), comparison: Comparison, constant: &Value) -> bool {
    let may_be_nan = matches!(least, Value::Float(_) | Value::Double(_));
    let (ty, constant) = match constant {
        Value::Long(_) => (Type::Long, constant.clone()),
        Value::Float(_) | Value::Double(_) => (Type::Double, widened(constant.clone(), &Type::Double)),
        _ => (Type::Int, constant.clone()),
    };
    let (least, greatest) = match (widened(least, &ty), widened(greatest, &ty)) {
        (Value::Double(a), _) if a.is_nan() => return true,
        // Writers take the two zeros for one.
        (Value::Double(a), Value::Double(b)) => {
            (Value::Double(if a == 0.0 { -0.0 } else { a }), Value::Double(if b == 0.0 { 0.0 } else { b }))
        }
        bounds => bounds,
    };
    if std::mem::discriminant(&least) != std::mem::discriminant(&constant) || least > greatest {
        return true;
    }
    let within = |least: Ordering, greatest: Ordering| match comparison {
        Comparison::Equal => least.is_le() && greatest.is_ge(),
        Comparison::NotEqual => least.is_ne() || greatest.is_ne(),
        Comparison::Less => least.is_lt(),
        Comparison::LessOrEqual => least.is_le(),
        Comparison::Greater => greatest.is_gt(),
        Comparison::GreaterOrEqual => greatest.is_ge(),
    };
    // In Pig, NaN is above every other number.
    let nan = Value::Double(f64::NAN).cmp(&constant);
    within(least.cmp(&constant), greatest.cmp(&constant)) || (may_be_nan && within(nan, nan))
}

#[cfg(test)]
mod tests {
    use pigiron_types::Comparison::*;

    use super::*;

    #[test]
    fn bounds_rule_out_only_what_pig_would() {
        let doubles = |a, b| (Value::Double(a), Value::Double(b));
        assert!(!may_compare((Value::Int(1), Value::Int(5)), Greater, &Value::Double(5.0)));
        assert!(may_compare((Value::Int(1), Value::Int(5)), Greater, &Value::Long(4)));
        assert!(!may_compare((Value::Int(5), Value::Int(5)), NotEqual, &Value::Int(5)));
        assert!(!may_compare(doubles(1.0, 2.0), Equal, &Value::Double(3.0)));
        assert!(may_compare(doubles(1.0, 2.0), Greater, &Value::Double(3.0)), "NaN is greater");
        assert!(may_compare(doubles(0.0, 2.0), Less, &Value::Double(0.0)), "-0.0 is less");
        assert!(may_compare(doubles(f64::NAN, f64::NAN), Less, &Value::Double(0.0)));
        assert!(!may_compare(("a".into(), "z".into()), GreaterOrEqual, &"é".into()));
    }
}
