//! One borrowed value, wherever it lives: in a typed array or in the `Any` encoding.
//! Printing, keys and the encoding itself are each written once, over [`Cell`].

use std::ops::Range;

use arrow::array::{Array, AsArray, LargeBinaryArray, LargeStringArray, StringArray};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::datatypes::{DataType, Decimal128Type, Float32Type, Float64Type, Int32Type, Int64Type};

use crate::datetime::DateTime;
use crate::{Result, ValueError, Views, any};

#[derive(Clone)]
pub enum Cell<'a> {
    Null,
    Boolean(bool),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    DateTime(DateTime),
    Bytes(&'a [u8]),
    /// UTF-8.
    Text(&'a [u8]),
    /// Big numbers come as the text that they print.
    BigInteger(&'a [u8]),
    BigDecimal(&'a [u8]),
    /// (key, value) tuples.
    Map(Items<'a>),
    Tuple(Items<'a>),
    Bag(Items<'a>),
}

impl<'a> Cell<'a> {
    pub fn is_null(&self) -> bool {
        matches!(self, Cell::Null)
    }

    /// What a map, tuple or bag holds; nothing for other values.
    pub fn items(self) -> Items<'a> {
        match self {
            Cell::Map(items) | Cell::Tuple(items) | Cell::Bag(items) => items,
            _ => Items::encoded(&[]),
        }
    }

    /// A map entry's key and value.
    pub fn entry(self) -> (Cell<'a>, Cell<'a>) {
        let mut parts = self.items();
        (parts.next().unwrap_or(Cell::Null), parts.next().unwrap_or(Cell::Null))
    }
}

#[derive(Clone)]
pub struct Items<'a>(Source<'a>);

#[derive(Clone)]
enum Source<'a> {
    Columns(std::slice::Iter<'a, Reader<'a>>, usize),
    Rows(&'a Reader<'a>, Range<usize>),
    Encoded(&'a [u8]),
}

impl<'a> Items<'a> {
    pub(crate) fn encoded(bytes: &'a [u8]) -> Items<'a> {
        Items(Source::Encoded(bytes))
    }

    pub(crate) fn as_encoded(&self) -> Option<&'a [u8]> {
        if let Source::Encoded(bytes) = self.0 { Some(bytes) } else { None }
    }
}

impl<'a> Iterator for Items<'a> {
    type Item = Cell<'a>;

    fn next(&mut self) -> Option<Cell<'a>> {
        match &mut self.0 {
            Source::Columns(columns, row) => Some(columns.next()?.cell(*row)),
            Source::Rows(reader, rows) => Some(reader.cell(rows.next()?)),
            Source::Encoded(bytes) => any::next_item(bytes).map(any::decode),
        }
    }

    fn count(mut self) -> usize {
        match &mut self.0 {
            Source::Columns(columns, _) => columns.len(),
            Source::Rows(_, rows) => rows.len(),
            Source::Encoded(bytes) => std::iter::from_fn(|| any::next_item(bytes)).count(),
        }
    }
}

/// An array of any Pig type, downcast once.
pub struct Reader<'a> {
    nulls: Option<&'a NullBuffer>,
    pub(crate) data: Data<'a>,
}

pub(crate) enum Data<'a> {
    Boolean(&'a BooleanBuffer),
    Int(&'a [i32]),
    Long(&'a [i64]),
    Float(&'a [f32]),
    Double(&'a [f64]),
    DateTime(&'a [i128]),
    Bytes(Views<'a>),
    Text(Views<'a>),
    BigInteger(&'a LargeStringArray),
    BigDecimal(&'a StringArray),
    Any(&'a LargeBinaryArray),
    Tuple(Vec<Reader<'a>>),
    Ragged(&'a [i32], Box<Reader<'a>>),
    Bag(&'a [i64], Box<Reader<'a>>),
    Map(&'a [i32], Box<Reader<'a>>),
}

impl<'a> Reader<'a> {
    pub fn new(array: &'a dyn Array) -> Result<Reader<'a>> {
        let child = |array: &'a dyn Array| Reader::new(array).map(Box::new);
        let data = match array.data_type() {
            DataType::Boolean => Data::Boolean(array.as_boolean().values()),
            DataType::Int32 => Data::Int(array.as_primitive::<Int32Type>().values()),
            DataType::Int64 => Data::Long(array.as_primitive::<Int64Type>().values()),
            DataType::Float32 => Data::Float(array.as_primitive::<Float32Type>().values()),
            DataType::Float64 => Data::Double(array.as_primitive::<Float64Type>().values()),
            DataType::Decimal128(..) => Data::DateTime(array.as_primitive::<Decimal128Type>().values()),
            DataType::BinaryView => Data::Bytes(Views::of(array)?),
            DataType::Utf8View => Data::Text(Views::of(array)?),
            DataType::LargeUtf8 => Data::BigInteger(array.as_string()),
            DataType::Utf8 => Data::BigDecimal(array.as_string()),
            DataType::LargeBinary => Data::Any(array.as_binary()),
            DataType::Struct(_) => Data::Tuple(Reader::all(array.as_struct().columns())?),
            DataType::List(_) => {
                Data::Ragged(array.as_list().offsets(), child(array.as_list::<i32>().values())?)
            }
            DataType::LargeList(_) => {
                Data::Bag(array.as_list().offsets(), child(array.as_list::<i64>().values())?)
            }
            DataType::Map(..) => Data::Map(array.as_map().offsets(), child(array.as_map().entries())?),
            other => return Err(ValueError::new(format!("Arrow's {other} is not a Pig type"))),
        };
        Ok(Reader { nulls: array.nulls().filter(|nulls| nulls.null_count() > 0), data })
    }

    pub fn all(arrays: &'a [arrow::array::ArrayRef]) -> Result<Vec<Reader<'a>>> {
        arrays.iter().map(|array| Reader::new(array.as_ref())).collect()
    }

    #[inline(always)]
    pub fn is_null(&self, row: usize) -> bool {
        self.nulls.is_some_and(|nulls| nulls.is_null(row))
    }

    #[inline]
    pub fn cell(&self, row: usize) -> Cell<'_> {
        if self.is_null(row) {
            return Cell::Null;
        }
        let run = |items, start, end| Items(Source::Rows(items, start..end));
        match &self.data {
            Data::Boolean(values) => Cell::Boolean(values.value(row)),
            Data::Int(values) => Cell::Int(values[row]),
            Data::Long(values) => Cell::Long(values[row]),
            Data::Float(values) => Cell::Float(values[row]),
            Data::Double(values) => Cell::Double(values[row]),
            Data::DateTime(values) => Cell::DateTime(DateTime::unpack(values[row])),
            Data::Bytes(views) => Cell::Bytes(views.get(row)),
            Data::Text(views) => Cell::Text(views.get(row)),
            Data::BigInteger(values) => Cell::BigInteger(values.value(row).as_bytes()),
            Data::BigDecimal(values) => Cell::BigDecimal(values.value(row).as_bytes()),
            Data::Any(values) => any::decode(values.value(row)),
            Data::Tuple(members) => Cell::Tuple(Items(Source::Columns(members.iter(), row))),
            Data::Ragged(at, items) => Cell::Tuple(run(items, at[row] as usize, at[row + 1] as usize)),
            Data::Bag(at, items) => Cell::Bag(run(items, at[row] as usize, at[row + 1] as usize)),
            Data::Map(at, items) => Cell::Map(run(items, at[row] as usize, at[row + 1] as usize)),
        }
    }
}
