//! Between Pig's types and the types that Parquet files hold.

use std::sync::Arc;

use arrow::datatypes::{DataType, Field as ArrowField, Fields, TimeUnit};
use pigiron_types::{Field, Shape, Type};

use crate::error::{Result, invalid};

/// What Pig makes of a column of a file that carries no Pig schema. Dates and times stay numbers.
pub fn pig_field(field: &ArrowField) -> Result<Field> {
    use DataType::*;
    let ty = match field.data_type() {
        Boolean => Type::Boolean,
        Int8 | Int16 | Int32 | UInt8 | UInt16 | Date32 | Time32(_) | Null => Type::Int,
        Int64 | UInt32 | Date64 | Time64(_) | Timestamp(..) | Duration(_) => Type::Long,
        UInt64 => Type::BigInteger,
        Float16 | Float32 => Type::Float,
        Float64 => Type::Double,
        Decimal32(..) | Decimal64(..) | Decimal128(..) | Decimal256(..) => Type::BigDecimal,
        Utf8 | Utf8View => Type::CharArray,
        Binary | BinaryView | FixedSizeBinary(_) => Type::Bytes,
        Struct(members) => Type::Tuple(pig_shape(members)?),
        List(item) => Type::Bag(Shape::of([pig_field(item)?]), Some("list".into())),
        Map(entries, _) => match entries.data_type() {
            Struct(pair) if pair.len() == 2 => Type::map(pig_field(&pair[1])?.ty),
            _ => return invalid(format!("the map {} has no values", field.name())),
        },
        other => {
            return invalid(format!("the column {} has the type {other}, which Pig lacks", field.name()));
        }
    };
    Ok(Field::new(field.name(), ty))
}

pub fn pig_shape(fields: &Fields) -> Result<Shape> {
    Ok(Shape::Known(fields.iter().map(|field| pig_field(field)).collect::<Result<_>>()?))
}

/// The Pig type whose arrays have the layout of [`file_type`]. Big numbers are kept as text, which loses nothing.
pub fn storable(ty: &Type) -> Type {
    let members = |shape: &Shape| Shape::unnamed(shape.columns().iter().map(|field| storable(&field.ty)));
    match ty {
        Type::BigInteger | Type::BigDecimal => Type::CharArray,
        Type::DateTime => Type::Long,
        Type::Any => Type::Bytes,
        Type::Tuple(shape) => Type::Tuple(members(shape)),
        Type::Bag(shape, _) => Type::bag(members(shape)),
        Type::Map(values) => Type::map(storable(values)),
        simple => simple.clone(),
    }
}

/// For a shape whose fields all have names.
pub fn file_fields(shape: &Shape) -> Fields {
    let field = |field: &Field| {
        ArrowField::new(field.name.as_deref().unwrap_or_default(), file_type(&field.ty), true)
    };
    shape.columns().iter().map(field).collect()
}

fn file_type(ty: &Type) -> DataType {
    match ty {
        Type::DateTime => DataType::Timestamp(TimeUnit::Millisecond, Some("UTC".into())),
        Type::Tuple(shape) => DataType::Struct(file_fields(shape)),
        Type::Bag(shape, _) => {
            DataType::LargeList(Arc::new(ArrowField::new_struct("element", file_fields(shape), true)))
        }
        Type::Map(values) => {
            let pair = vec![
                ArrowField::new("key", DataType::Utf8View, false),
                ArrowField::new("value", file_type(values), true),
            ];
            DataType::Map(Arc::new(ArrowField::new_struct("key_value", pair, false)), false)
        }
        simple => pigiron_values::arrow_type(&storable(simple)),
    }
}

/// Whether Apache Pig can read a file of ours by its Pig schema.
pub fn is_like_pigs(ty: &Type) -> bool {
    match ty {
        Type::Tuple(shape) => shape.columns().iter().all(|field| is_like_pigs(&field.ty)),
        Type::Map(values) => is_like_pigs(values),
        Type::Bag(..) | Type::DateTime | Type::BigInteger | Type::BigDecimal => false,
        _ => true,
    }
}
