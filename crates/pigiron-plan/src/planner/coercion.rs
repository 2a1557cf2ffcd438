//! Pig's rules for the type that two values meet in, and for what a cast may do.
//!
//! A `bytearray` takes the type of what it meets; numbers widen from int to bigdecimal.

use pigiron_types::{Content, Field, Shape, Type};

/// What the members of a ragged tuple hold when it is made from a tuple of this shape.
pub(super) fn content(shape: &Shape) -> Content {
    match shape {
        Shape::Known(fields) if fields.iter().all(|field| field.ty == Type::Bytes) => Content::Raw,
        Shape::Known(_) => Content::Any,
        Shape::Ragged(content) => *content,
    }
}

/// What a bytearray holds when it is made from a value of this type.
pub(super) fn content_of(ty: &Type) -> Content {
    if *ty == Type::Bytes { Content::Raw } else { Content::Any }
}

/// `ty` for values that are cast from a bytearray with this content: if that may hold anything,
/// so may the bytearrays inside.
fn holding(ty: &Type, content: Content) -> Type {
    let shape = |shape: &Shape| match shape {
        Shape::Known(fields) => Shape::of(
            fields.iter().map(|field| Field { name: field.name.clone(), ty: holding(&field.ty, content) }),
        ),
        Shape::Ragged(_) => Shape::Ragged(content),
    };
    match ty {
        _ if content == Content::Raw => ty.clone(),
        Type::Bytes => Type::Any,
        Type::Tuple(inner) => Type::Tuple(shape(inner)),
        Type::Bag(inner, name) => Type::Bag(shape(inner), name.clone()),
        Type::Map(values) => values.retyped(holding(values, content)),
        _ => ty.clone(),
    }
}

/// The rule for every pair but two tuples, two bags or two maps.
fn promoted(a: &Type, b: &Type) -> Option<Type> {
    match (a, b) {
        _ if a.same_layout(b) => Some(a.clone()),
        _ if a.is_bytearray() && b.is_bytearray() => Some(Type::Any),
        (loose, other) | (other, loose) if loose.is_bytearray() => Some(holding(other, content_of(loose))),
        _ => Some(if a.number_rank()? > b.number_rank()? { a } else { b }.clone()),
    }
}

/// Two tuples, bags or maps without their inner schemas, so that no value inside is converted.
fn without_schema(a: &Type, b: &Type) -> Option<Type> {
    let ragged = |a: &Shape, b: &Shape| Shape::Ragged(content(a).max(content(b)));
    match (a, b) {
        (Type::Tuple(a), Type::Tuple(b)) => Some(Type::Tuple(ragged(a, b))),
        (Type::Bag(a, _), Type::Bag(b, _)) => Some(Type::bag(ragged(a, b))),
        (Type::Map(a), Type::Map(b)) => Some(Type::map(content_of(a).max(content_of(b)).ty())),
        _ => None,
    }
}

/// For operands and keys. Nothing inside a tuple or map is promoted, so 1 differs from 1L there.
pub(super) fn compared(a: &Type, b: &Type) -> Option<Type> {
    promoted(a, b).or_else(|| without_schema(a, b))
}

/// For the branches of a choice. Pig asks only that tuples are equally wide, and converts nothing
/// inside them, so members that have no common type become bytearrays that keep their own.
pub(super) fn chosen(a: &Type, b: &Type) -> Option<Type> {
    fn inner(a: &Type, b: &Type) -> Option<Type> {
        match (a, b) {
            (Type::Bytes | Type::Any, _) => Some(content_of(a).max(content_of(b)).ty()),
            _ => chosen(a, b).or(Some(Type::Any)),
        }
    }
    let shape = |a: &Shape, b: &Shape| match (a, b) {
        (Shape::Known(_), Shape::Known(fields)) => pairwise(a, &without_names(fields), inner),
        (Shape::Known(_), Shape::Ragged(content)) => pairwise(a, a, |ty, _| Some(holding(ty, *content))),
        (Shape::Ragged(first), _) => Some(Shape::Ragged(content(b).max(*first))),
    };
    match (a, b) {
        (Type::Tuple(a), Type::Tuple(b)) => shape(a, b).map(Type::Tuple),
        (Type::Bag(a, name), Type::Bag(b, _)) => Some(Type::Bag(shape(a, b)?, name.clone())),
        (Type::Map(a), Type::Map(b)) => inner(a, b).map(|values| a.retyped(values)),
        _ => promoted(a, b),
    }
}

fn without_names(fields: &[Field]) -> Shape {
    Shape::unnamed(fields.iter().map(|field| field.ty.clone()))
}

/// For a column of UNION. An inner schema survives only if both sides agree on its types.
pub(super) fn united(a: &Type, b: &Type) -> Option<Type> {
    fn agreed(a: &Type, b: &Type) -> Option<Type> {
        match (a, b) {
            (Type::Tuple(a @ Shape::Known(_)), Type::Tuple(b @ Shape::Known(_))) => {
                pairwise(a, b, agreed).map(Type::Tuple)
            }
            (Type::Bag(a @ Shape::Known(_), name), Type::Bag(b @ Shape::Known(_), other)) => {
                Some(Type::Bag(pairwise(a, b, agreed)?, name.clone().or_else(|| other.clone())))
            }
            (Type::Bag(a, name), Type::Bag(b, other)) => Some(Type::Bag(
                Shape::Ragged(content(a).max(content(b))),
                name.clone().or_else(|| other.clone()),
            )),
            (Type::Map(a), Type::Map(b)) if a.has_schema() && b.has_schema() => {
                agreed(a, b).map(|values| a.retyped(values))
            }
            _ => compared(a, b).filter(|_| a.keyword() == b.keyword()),
        }
    }
    agreed(a, b).or_else(|| compared(a, b))
}

/// Merges two known shapes of one width field by field. A name comes from the first that has one.
pub(super) fn pairwise(a: &Shape, b: &Shape, merge: impl Fn(&Type, &Type) -> Option<Type>) -> Option<Shape> {
    let (a, b) = a.fields().zip(b.fields()).filter(|(a, b)| a.len() == b.len())?;
    let field = |(a, b): (&Field, &Field)| {
        Some(Field { name: a.name.clone().or_else(|| b.name.clone()), ty: merge(&a.ty, &b.ty)? })
    };
    a.iter().zip(b).map(field).collect::<Option<_>>().map(Shape::Known)
}

/// Where a type was written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Written {
    /// `AS name:type`: whatever it leaves open stays as it is.
    As,
    /// `(type)value`: whatever it leaves open becomes a bytearray.
    Cast,
}

/// The type that `actual` becomes under a type that the script wrote, if it can be converted.
pub(super) fn converted(actual: &Type, wanted: &Type, written: Written) -> Option<Type> {
    let shape = |actual: &Shape, wanted: &Shape| match (actual, wanted) {
        (_, Shape::Ragged(_)) if written == Written::As => Some(actual.clone()),
        (_, Shape::Ragged(_)) => Some(Shape::Ragged(content(actual))),
        (Shape::Ragged(content), _) => pairwise(wanted, wanted, |ty, _| Some(holding(ty, *content))),
        (Shape::Known(fields), _) => {
            pairwise(wanted, &without_names(fields), |wanted, actual| converted(actual, wanted, written))
        }
    };
    match (actual, wanted) {
        (_, Type::Bytes) if written == Written::As => Some(actual.clone()),
        (_, Type::Bytes) => Some(content_of(actual).ty()),
        (Type::Bytes | Type::Any, _) => Some(holding(wanted, content_of(actual))),
        (Type::Tuple(actual), Type::Tuple(wanted)) => shape(actual, wanted).map(Type::Tuple),
        (Type::Bag(actual, old), Type::Bag(wanted, new)) => {
            let result = shape(actual, wanted)?;
            let kept = old.clone().filter(|_| written == Written::As && result.same_layout(actual));
            Some(Type::Bag(result, new.clone().or(kept)))
        }
        (Type::Map(actual), Type::Map(wanted)) => {
            let declared = if wanted.has_schema() || written == Written::Cast { wanted } else { actual };
            converted(actual, wanted, written).map(|values| declared.retyped(values))
        }
        (Type::Boolean, Type::DateTime) | (Type::DateTime, Type::Boolean) => None,
        _ => (!actual.is_complex() && !wanted.is_complex()).then(|| wanted.clone()),
    }
}

/// A type in a sentence: `an int`, `a bag {(n: int)}`.
pub(super) fn described(ty: &Type) -> String {
    match ty {
        Type::Int => "an int".to_owned(),
        Type::Tuple(_) | Type::Bag(..) => format!("a {} {ty}", ty.keyword()),
        _ => format!("a {ty}"),
    }
}
