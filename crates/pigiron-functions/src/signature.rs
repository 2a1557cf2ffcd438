//! Signatures, written as the reference shows them: `text: chararray, start: int = 0 -> int`.
//!
//! Besides Pig's simple types a parameter may be `any`, `tuple`, `bag`, `map`, or `{int}` for a bag
//! whose first column is such. `...` after the last lets it repeat.

use pigiron_types::{Content, Field, Literal, Shape, Type};

/// Casting a bytearray is preferred to widening a number.
const BYTEARRAY_COST: u32 = 1;
const WIDENING_COST: u32 = 100;

#[derive(Clone, Copy)]
pub(crate) struct Signature(pub &'static str);

impl Signature {
    /// Each one's type and default.
    fn parameters(self) -> impl Iterator<Item = (&'static str, Option<&'static str>)> {
        self.parameter_list().split(", ").filter(|parameter| !parameter.is_empty()).map(|parameter| {
            let (declared, default) =
                parameter.split_once(" = ").map_or((parameter, None), |(a, b)| (a, Some(b)));
            (declared.split_once(": ").map_or(declared, |(_, ty)| ty), default)
        })
    }

    pub fn parameter_list(self) -> &'static str {
        self.0.split_once("-> ").map_or(self.0, |(parameters, _)| parameters.trim_end())
    }

    pub fn result(self) -> &'static str {
        self.0.split_once("-> ").map_or("", |(_, result)| result)
    }

    /// The type to cast each argument to and how far-fetched that is, if the arguments fit.
    pub fn fit(self, arguments: &[Type]) -> Option<(Vec<Type>, u32)> {
        let parameters: Vec<_> = self.parameters().collect();
        let repeated = parameters.last().and_then(|(ty, _)| ty.strip_suffix("..."));
        if parameters
            .iter()
            .skip(arguments.len())
            .any(|(ty, default)| default.is_none() && !ty.ends_with("..."))
        {
            return None;
        }
        let (mut types, mut total) = (Vec::new(), 0);
        for (index, argument) in arguments.iter().enumerate() {
            let wanted = parameters.get(index).map(|(ty, _)| ty.trim_end_matches("...")).or(repeated)?;
            let (ty, cost) = fit_one(wanted, argument)?;
            types.push(ty);
            total += cost;
        }
        Some((types, total))
    }

    /// The values of the parameters that a call with this many arguments leaves out.
    pub fn defaults(self, given: usize) -> impl Iterator<Item = Literal> {
        self.parameters().skip(given).filter_map(|(_, default)| default).map(|default| {
            let text = || Literal::Text(default.trim_matches('\'').replace(r"\\", r"\"));
            default
                .parse()
                .map(Literal::Int)
                .or(default.parse().map(Literal::Boolean))
                .unwrap_or_else(|_| text())
        })
    }

    /// The first argument that a cast would make fit, and the type to cast it to.
    pub fn remedy(self, arguments: &[Type]) -> Option<(usize, Type)> {
        let (index, wanted) =
            self.parameters().zip(arguments).enumerate().find_map(|(index, ((wanted, _), ty))| {
                let wanted = wanted.trim_end_matches("...");
                fit_one(wanted, ty).is_none().then_some((index, wanted))
            })?;
        let wanted =
            simple_type(wanted).filter(|wanted| !wanted.is_bytearray() && !arguments[index].is_complex())?;
        Some((index, wanted))
    }
}

pub(crate) fn simple_type(keyword: &str) -> Option<Type> {
    Type::SIMPLE.into_iter().find(|ty| ty.keyword() == keyword)
}

fn fit_one(wanted: &str, given: &Type) -> Option<(Type, u32)> {
    if wanted == "any" || wanted == given.keyword() && *given != Type::Any {
        return Some((given.clone(), 0));
    }
    if let Some(column) = wanted.strip_prefix('{') {
        return fit_column(column.trim_end_matches('}'), given);
    }
    if given.is_bytearray() {
        let content = content_of([given]);
        let ty = match wanted {
            "tuple" => Type::Tuple(Shape::Ragged(content)),
            "bag" => Type::bag(Shape::Ragged(content)),
            "map" => Type::map(content.ty()),
            _ => simple_type(wanted)?,
        };
        return Some((ty, BYTEARRAY_COST));
    }
    let wanted = simple_type(wanted)?;
    let steps = wanted.number_rank()?.checked_sub(given.number_rank()?)?;
    let loses_fraction = wanted == Type::BigInteger && matches!(given, Type::Float | Type::Double);
    (!loses_fraction).then_some((wanted, u32::from(steps) * WIDENING_COST))
}

/// A bag without a schema stays as it is, since a cast would null its wider tuples.
fn fit_column(wanted: &str, given: &Type) -> Option<(Type, u32)> {
    let (bag, cost) = fit_one("bag", given)?;
    let Type::Bag(Shape::Known(fields), name) = &bag else { return Some((bag, cost + BYTEARRAY_COST)) };
    let (first, others) = fields.split_first()?;
    let (ty, cost) = fit_one(wanted, &first.ty)?;
    let fields = [Field { ty, ..first.clone() }].into_iter().chain(others.iter().cloned());
    Some((Type::Bag(Shape::of(fields), name.clone()), cost))
}

/// What a bytearray must be able to hold to take values of all these types.
pub(crate) fn content_of<'a>(types: impl IntoIterator<Item = &'a Type>) -> Content {
    if types.into_iter().all(|ty| *ty == Type::Bytes) { Content::Raw } else { Content::Any }
}
