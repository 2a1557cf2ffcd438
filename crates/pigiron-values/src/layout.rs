//! Which Arrow type holds which Pig type. The mapping is one to one, names aside.
//!
//! | Pig | Arrow |
//! | --- | --- |
//! | chararray, raw bytearray | `Utf8View`, `BinaryView` |
//! | bytearray of any real type | `LargeBinary`, tagged with that type |
//! | datetime | `Decimal128`: the instant above, the zone below |
//! | biginteger, bigdecimal | `LargeUtf8`, `Utf8`: the text that Java prints, which keeps the scale |
//! | tuple | `Struct` with fields `0`, `1`, ..., or `List` when it has no schema |
//! | bag, map | `LargeList` of tuples, `Map` with text keys |

use std::sync::Arc;

use arrow::array::{ArrayRef, LargeListArray, ListArray, MapArray, StructArray};
use arrow::buffer::{NullBuffer, OffsetBuffer};
use arrow::datatypes::{DataType, Field, FieldRef, Fields};
use pigiron_types::{Content, Shape, Type};

pub(crate) const DATETIME: DataType = DataType::Decimal128(38, 0);

pub fn arrow_type(ty: &Type) -> DataType {
    match ty {
        Type::Boolean => DataType::Boolean,
        Type::Int => DataType::Int32,
        Type::Long => DataType::Int64,
        Type::Float => DataType::Float32,
        Type::Double => DataType::Float64,
        Type::BigInteger => DataType::LargeUtf8,
        Type::BigDecimal => DataType::Utf8,
        Type::DateTime => DATETIME,
        Type::CharArray => DataType::Utf8View,
        Type::Bytes => DataType::BinaryView,
        Type::Any => DataType::LargeBinary,
        Type::Tuple(shape) => tuple_type(shape),
        Type::Bag(shape, _) => DataType::LargeList(item(tuple_type(shape))),
        Type::Map(values) => DataType::Map(entry(entry_fields(arrow_type(values))), false),
    }
}

/// The inverse of [`arrow_type`], without names. Types that it never gives read as `Any`.
pub fn pig_type(ty: &DataType) -> Type {
    match ty {
        DataType::Boolean => Type::Boolean,
        DataType::Int32 => Type::Int,
        DataType::Int64 => Type::Long,
        DataType::Float32 => Type::Float,
        DataType::Float64 => Type::Double,
        DataType::LargeUtf8 => Type::BigInteger,
        DataType::Utf8 => Type::BigDecimal,
        DataType::Decimal128(..) => Type::DateTime,
        DataType::Utf8View => Type::CharArray,
        DataType::BinaryView => Type::Bytes,
        DataType::Struct(_) | DataType::List(_) => Type::Tuple(shape_of(ty)),
        DataType::LargeList(tuple) => Type::bag(shape_of(tuple.data_type())),
        DataType::Map(entry, _) => match entry.data_type() {
            DataType::Struct(fields) if fields.len() == 2 => Type::map(pig_type(fields[1].data_type())),
            _ => Type::Any,
        },
        _ => Type::Any,
    }
}

/// Tuples of one or more members.
pub fn tuple_array(members: Vec<ArrayRef>, nulls: Option<NullBuffer>) -> ArrayRef {
    let fields = member_fields(members.iter().map(|member| member.data_type().clone()));
    Arc::new(StructArray::new(fields, members, nulls))
}

pub fn ragged_array(offsets: OffsetBuffer<i32>, members: ArrayRef, nulls: Option<NullBuffer>) -> ArrayRef {
    Arc::new(ListArray::new(item(members.data_type().clone()), offsets, members, nulls))
}

pub fn bag_array(offsets: OffsetBuffer<i64>, tuples: ArrayRef, nulls: Option<NullBuffer>) -> ArrayRef {
    Arc::new(LargeListArray::new(item(tuples.data_type().clone()), offsets, tuples, nulls))
}

/// Keys are text, never null, and distinct within a map.
pub fn map_array(
    offsets: OffsetBuffer<i32>,
    keys: ArrayRef,
    values: ArrayRef,
    nulls: Option<NullBuffer>,
) -> ArrayRef {
    let fields = entry_fields(values.data_type().clone());
    let entries = StructArray::new(fields.clone(), vec![keys, values], None);
    Arc::new(MapArray::new(entry(fields), offsets, entries, nulls, false))
}

fn tuple_type(shape: &Shape) -> DataType {
    match shape {
        Shape::Known(fields) => DataType::Struct(member_fields(fields.iter().map(|f| arrow_type(&f.ty)))),
        Shape::Ragged(content) => DataType::List(item(arrow_type(&content.ty()))),
    }
}

fn shape_of(tuple: &DataType) -> Shape {
    match tuple {
        DataType::Struct(fields) => Shape::unnamed(fields.iter().map(|field| pig_type(field.data_type()))),
        DataType::List(member) if member.data_type() == &DataType::BinaryView => Shape::Ragged(Content::Raw),
        _ => Shape::Ragged(Content::Any),
    }
}

fn member_fields(types: impl Iterator<Item = DataType>) -> Fields {
    types.enumerate().map(|(index, ty)| Field::new(index.to_string(), ty, true)).collect()
}

fn item(ty: DataType) -> FieldRef {
    Arc::new(Field::new_list_field(ty, true))
}

fn entry_fields(values: DataType) -> Fields {
    vec![Field::new("key", DataType::Utf8View, false), Field::new("value", values, true)].into()
}

fn entry(fields: Fields) -> FieldRef {
    Arc::new(Field::new("entries", DataType::Struct(fields), false))
}
