//! What a footer says of a column in a row group.

use arrow::datatypes::DataType;
use parquet::arrow::arrow_reader::ArrowReaderMetadata;
use parquet::basic::Type as Physical;
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::statistics::{Statistics as Stored, ValueStatistics};
use pigiron_values::Value;

use super::schema::pig_field;
use crate::binary::filter::Statistics;

/// The first of the leaves that a column at the top level has.
fn leaf_of(footer: &ArrowReaderMetadata, column: usize) -> Option<usize> {
    let leaves = footer.parquet_schema();
    (0..leaves.num_columns()).find(|leaf| leaves.get_column_root_idx(*leaf) == column)
}

/// Nothing for a nested column, whose leaves count their own nulls.
pub fn statistics(
    footer: &ArrowReaderMetadata,
    group: &RowGroupMetaData,
    column: usize,
) -> Option<Statistics> {
    let field = footer.schema().field(column);
    let ty = pig_field(field).ok().map(|field| field.ty).filter(|ty| !ty.is_complex())?;
    let chunk = group.columns().get(leaf_of(footer, column)?)?;
    let stored = chunk.statistics()?;
    // Old writers ordered text by signed bytes, and unsigned numbers by signed ones.
    let bounds = match (field.data_type(), stored) {
        _ if chunk.column_type() == Physical::INT96 => None,
        (DataType::Int8 | DataType::Int16 | DataType::Int32 | DataType::Date32, Stored::Int32(it)) => {
            bounds(it, |int| Some(Value::Int(*int)))
        }
        (DataType::Int64 | DataType::Timestamp(..), Stored::Int64(it)) => {
            bounds(it, |long| Some(Value::Long(*long)))
        }
        (DataType::Boolean, Stored::Boolean(it)) => bounds(it, |flag| Some(Value::Boolean(*flag))),
        (DataType::Float32, Stored::Float(it)) => bounds(it, |float| Some(Value::Float(*float))),
        (DataType::Float64, Stored::Double(it)) => bounds(it, |double| Some(Value::Double(*double))),
        (DataType::Utf8View, Stored::ByteArray(it)) if !stored.is_min_max_deprecated() => {
            bounds(it, |text| text.as_utf8().ok().map(Value::from))
        }
        _ => None,
    };
    Some(Statistics { ty, rows: group.num_rows() as u64, nulls: stored.null_count_opt(), bounds })
}

fn bounds<T>(stored: &ValueStatistics<T>, value: fn(&T) -> Option<Value>) -> Option<(Value, Value)> {
    value(stored.min_opt()?).zip(value(stored.max_opt()?))
}
