//! Casts between any two types. A value that does not convert becomes null and is counted.
//!
//! Every cast works on whole arrays: a complex value is taken apart one level, its parts are cast
//! as arrays of their own, and it is put together again.

mod dynamic;
mod scalar;
mod text;

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, new_null_array};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::datatypes::DataType;
use pigiron_types::{Shape, Type};

use crate::any::tag;
use crate::{
    AnyBuilder, BytesBuilder, Lists, Reader, Result, Settings, Views, arrow_type, bytes_to_text, member,
    pick, tuple_array,
};

#[derive(Clone, Debug)]
pub struct Converted {
    pub array: ArrayRef,
    /// Values, at any depth, that became null. Empty text is a missing value, not a failure.
    pub failures: usize,
    /// The first row with such a value.
    pub first_failure: Option<usize>,
}

impl Converted {
    pub fn clean(array: ArrayRef) -> Converted {
        Converted { array, failures: 0, first_failure: None }
    }

    /// Counts the rows that are null in `array` but were not in `source`.
    fn checked(source: &ArrayRef, array: ArrayRef) -> Converted {
        if array.null_count() == source.null_count() {
            return Converted::clean(array);
        }
        let text = Views::of(source).ok();
        let had_value =
            |row: usize| source.is_valid(row) && text.is_none_or(|text| !text.get(row).is_empty());
        let mut failed = (0..array.len()).filter(|&row| array.is_null(row) && had_value(row)).peekable();
        let first_failure = failed.peek().copied();
        Converted { failures: failed.count(), first_failure, array }
    }

    /// Adds the failures of a part with the same rows.
    pub fn absorb(&mut self, part: &Converted) {
        self.failures += part.failures;
        self.first_failure = self.first_failure.into_iter().chain(part.first_failure).min();
    }
}

pub fn cast(array: &ArrayRef, to: &Type, settings: &Settings) -> Result<Converted> {
    let target = arrow_type(to);
    let converted = match (array.data_type(), to) {
        (from, _) if *from == target => Arc::clone(array),
        _ if array.null_count() == array.len() => new_null_array(&target, array.len()),
        (DataType::Utf8View | DataType::BinaryView, Type::Any) => {
            let tag = if array.data_type() == &DataType::Utf8View { tag::TEXT } else { tag::BYTES };
            let (views, mut any) = (Views::of(array)?, AnyBuilder::new(array.len()));
            let nulls = array.nulls();
            for row in 0..array.len() {
                any.push_with(|out| {
                    if nulls.is_none_or(|nulls| nulls.is_valid(row)) {
                        out.push(tag);
                        views.append_to::<32>(row, out);
                    }
                });
            }
            any.finish()
        }
        (_, Type::Any) => {
            let (reader, mut any) = (Reader::new(array)?, AnyBuilder::new(array.len()));
            (0..array.len()).for_each(|row| any.push(reader.cell(row)));
            any.finish()
        }
        (DataType::LargeBinary, _) => return dynamic::cast_any(array, to, settings),
        (_, Type::Bytes) => printed(array)?,
        (_, Type::CharArray) => Arc::new(bytes_to_text(printed(array)?.as_binary_view())),
        (DataType::Utf8View | DataType::BinaryView, _) if to.is_complex() => {
            let parts = text::split(array, to)?;
            let mut converted = cast(&parts, to, settings)?;
            converted.absorb(&Converted::checked(array, parts));
            return Ok(converted);
        }
        (DataType::Struct(_) | DataType::List(_), Type::Tuple(shape)) => {
            return cast_tuple(array, shape, settings);
        }
        (DataType::LargeList(_), Type::Bag(shape, _)) => {
            return cast_items(array, &Type::Tuple(shape.clone()), settings, |bags| Ok(bags.into_bag()));
        }
        (DataType::Map(..), Type::Map(values)) => {
            let entry = Type::Tuple(Shape::unnamed([Type::CharArray, Type::clone(values)]));
            return cast_items(array, &entry, settings, Lists::into_map);
        }
        _ => scalar::convert(array, to, settings)?,
    };
    Ok(Converted::checked(array, converted))
}

/// A second cast, which adds its failures to those of the first.
pub fn recast(first: Converted, to: &Type, settings: &Settings) -> Result<Converted> {
    let mut second = cast(&first.array, to, settings)?;
    second.absorb(&first);
    Ok(second)
}

/// Each value's text, as raw bytes.
fn printed(array: &ArrayRef) -> Result<ArrayRef> {
    match array.data_type() {
        DataType::BinaryView => return Ok(Arc::clone(array)),
        DataType::Utf8View => return Ok(Arc::new(array.as_string_view().clone().to_binary_view())),
        _ => {}
    }
    let (reader, mut texts) = (Reader::new(array)?, BytesBuilder::new(array.len()));
    for row in 0..array.len() {
        texts.push_with(|out| {
            reader.print(row, out);
            Ok(!reader.is_null(row))
        })?;
    }
    Ok(texts.finish())
}

fn cast_items(
    array: &ArrayRef,
    item: &Type,
    settings: &Settings,
    finish: fn(Lists) -> Result<ArrayRef>,
) -> Result<Converted> {
    let lists = Lists::of(array)?;
    let Converted { array: items, failures, first_failure } = cast(&lists.items, item, settings)?;
    let first_failure = first_failure.map(|item| lists.row_of(item));
    Ok(Converted { array: finish(lists.with_items(items))?, failures, first_failure })
}

/// A tuple of another width than the schema's becomes null.
fn cast_tuple(array: &ArrayRef, to: &Shape, settings: &Settings) -> Result<Converted> {
    let width = array.as_struct_opt().map(|tuples| tuples.num_columns());
    let members = |width: usize| (0..width).map(|index| member(array, index)).collect::<Result<Vec<_>>>();
    let (types, members, nulls): (Vec<_>, _, _) = match (to, width) {
        (Shape::Ragged(content), None) => {
            return cast_items(array, &content.ty(), settings, Lists::into_ragged);
        }
        (Shape::Ragged(content), Some(width)) => {
            (vec![content.ty(); width], members(width)?, array.nulls().cloned())
        }
        (Shape::Known(fields), Some(width)) if width != fields.len() => {
            let nulls = new_null_array(&arrow_type(&Type::Tuple(to.clone())), array.len());
            return Ok(Converted::checked(array, nulls));
        }
        (Shape::Known(fields), _) => {
            let types = fields.iter().map(|field| field.ty.clone()).collect();
            match width {
                Some(width) => (types, members(width)?, array.nulls().cloned()),
                None => {
                    let (members, nulls) = columns_of_width(array, fields.len())?;
                    (types, members, Some(nulls))
                }
            }
        }
    };
    let parts = members.iter().zip(&types).map(|(member, ty)| cast(member, ty, settings));
    let parts = parts.collect::<Result<Vec<_>>>()?;
    let members: Vec<_> = parts.iter().map(|part| Arc::clone(&part.array)).collect();
    let tuples = match to {
        Shape::Known(_) => tuple_array(members, nulls),
        Shape::Ragged(_) => Lists::across(&members, nulls)?.into_ragged()?,
    };
    let mut converted = Converted::checked(array, tuples);
    parts.iter().for_each(|part| converted.absorb(part));
    Ok(converted)
}

/// The members of the ragged tuples that have this width, and which tuples those are.
fn columns_of_width(array: &ArrayRef, width: usize) -> Result<(Vec<ArrayRef>, NullBuffer)> {
    let tuples = Lists::of(array)?;
    let fits = BooleanBuffer::collect_bool(tuples.rows(), |row| tuples.range(row).len() == width);
    let column = |index: usize| {
        pick(
            &tuples.items,
            tuples.ranges().map(|range| (range.len() == width).then_some(range.start + index)),
        )
    };
    Ok(((0..width).map(column).collect::<Result<_>>()?, fits.into()))
}
