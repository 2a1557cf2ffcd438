//! Owned values: the general path for rare types, and for tests.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use arrow::array::{
    Array, ArrayRef, BooleanArray, Float32Array, Float64Array, Int32Array, Int64Array, StringViewArray,
    new_null_array,
};
use pigiron_types::{Literal, Type};

use crate::any::{self, tag};
use crate::big::{self, BigDecimal, BigInt};
use crate::datetime::DateTime;
use crate::{
    AnyBuilder, AnyWriter, Cell, Ordered, Reader, Result, Settings, arrow_type, cast, print, write_key,
};

/// Equal, ordered and hashed as Pig's keys are.
#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    Boolean(bool),
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    DateTime(DateTime),
    Bytes(Vec<u8>),
    Text(String),
    BigInteger(BigInt),
    BigDecimal(BigDecimal),
    Map(BTreeMap<String, Value>),
    Tuple(Vec<Value>),
    /// Tuples.
    Bag(Vec<Value>),
}

impl Value {
    /// Null for an array that holds no Pig type. For many rows, make one [`Reader`].
    pub fn at(array: &dyn Array, row: usize) -> Value {
        Reader::new(array).map_or(Value::Null, |reader| reader.cell(row).into())
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    /// Lends the value as a [`Cell`].
    pub fn with_cell<T>(&self, use_cell: impl FnOnce(Cell<'_>) -> T) -> T {
        use_cell(any::decode(&self.encoded()))
    }

    /// In the encoding of `Any`.
    pub fn encoded(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.encode(&mut bytes);
        bytes
    }

    pub fn decode(bytes: &[u8]) -> Value {
        any::decode(bytes).into()
    }

    fn encode(&self, out: &mut Vec<u8>) {
        match self {
            Value::Null => {}
            Value::Boolean(value) => any::encode(Cell::Boolean(*value), out),
            Value::Int(value) => any::encode(Cell::Int(*value), out),
            Value::Long(value) => any::encode(Cell::Long(*value), out),
            Value::Float(value) => any::encode(Cell::Float(*value), out),
            Value::Double(value) => any::encode(Cell::Double(*value), out),
            Value::DateTime(value) => any::encode(Cell::DateTime(*value), out),
            Value::Bytes(bytes) => any::encode(Cell::Bytes(bytes), out),
            Value::Text(text) => any::encode(Cell::Text(text.as_bytes()), out),
            Value::BigInteger(value) => any::encode(Cell::BigInteger(value.to_string().as_bytes()), out),
            Value::BigDecimal(value) => any::encode(Cell::BigDecimal(big::print(value).as_bytes()), out),
            Value::Tuple(items) | Value::Bag(items) => {
                out.push(self.tag());
                items.iter().for_each(|item| any::write_item(out, |out| item.encode(out)));
            }
            Value::Map(entries) => AnyWriter(out).map(entries.iter(), |value, out| value.encode(out.0)),
        }
    }

    fn tag(&self) -> u8 {
        match self {
            Value::Null => tag::NULL,
            Value::Boolean(_) => tag::BOOLEAN,
            Value::Int(_) => tag::INT,
            Value::Long(_) => tag::LONG,
            Value::Float(_) => tag::FLOAT,
            Value::Double(_) => tag::DOUBLE,
            Value::DateTime(_) => tag::DATETIME,
            Value::Bytes(_) => tag::BYTES,
            Value::Text(_) => tag::TEXT,
            Value::BigInteger(_) => tag::BIGINTEGER,
            Value::BigDecimal(_) => tag::BIGDECIMAL,
            Value::Map(_) => tag::MAP,
            Value::Tuple(_) => tag::TUPLE,
            Value::Bag(_) => tag::BAG,
        }
    }
}

impl From<Cell<'_>> for Value {
    fn from(cell: Cell<'_>) -> Value {
        match cell {
            Cell::Null => Value::Null,
            Cell::Boolean(value) => Value::Boolean(value),
            Cell::Int(value) => Value::Int(value),
            Cell::Long(value) => Value::Long(value),
            Cell::Float(value) => Value::Float(value),
            Cell::Double(value) => Value::Double(value),
            Cell::DateTime(value) => Value::DateTime(value),
            Cell::Bytes(bytes) => Value::Bytes(bytes.to_vec()),
            Cell::Text(text) => Value::Text(String::from_utf8_lossy(text).into_owned()),
            Cell::BigInteger(text) => big::parse_integer(text).map_or(Value::Null, Value::BigInteger),
            Cell::BigDecimal(text) => big::parse_decimal(text).map_or(Value::Null, Value::BigDecimal),
            Cell::Tuple(items) => Value::Tuple(items.map(Value::from).collect()),
            Cell::Bag(items) => Value::Bag(items.map(Value::from).collect()),
            Cell::Map(items) => Value::Map(
                items.map(Cell::entry).map(|(key, value)| (key.to_string(), value.into())).collect(),
            ),
        }
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Value {
        Value::Boolean(value)
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Value {
        i32::try_from(count).map_or(Value::Long(count as i64), Value::Int)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::Text(text.to_owned())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Value {
        Value::Text(text)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Value {
        value.map_or(Value::Null, Into::into)
    }
}

/// A tuple.
impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(members: I) -> Value {
        Value::Tuple(members.into_iter().map(Into::into).collect())
    }
}

/// Different types go by type; tuples, bags and maps by size first.
impl Ord for Value {
    fn cmp(&self, other: &Value) -> Ordering {
        fn sorted(tuples: &[Value]) -> Vec<&Value> {
            let mut tuples: Vec<_> = tuples.iter().collect();
            tuples.sort();
            tuples
        }
        match (self, other) {
            (Value::Boolean(a), Value::Boolean(b)) => a.cmp(b),
            (Value::Int(a), Value::Int(b)) => a.cmp(b),
            (Value::Long(a), Value::Long(b)) => a.cmp(b),
            (Value::Float(a), Value::Float(b)) => a.rank().cmp(&b.rank()),
            (Value::Double(a), Value::Double(b)) => a.rank().cmp(&b.rank()),
            (Value::DateTime(a), Value::DateTime(b)) => a.millis.cmp(&b.millis),
            (Value::Bytes(a), Value::Bytes(b)) => a.cmp(b),
            (Value::Text(a), Value::Text(b)) => a.cmp(b),
            (Value::BigInteger(a), Value::BigInteger(b)) => a.cmp(b),
            (Value::BigDecimal(a), Value::BigDecimal(b)) => a.cmp(b),
            (Value::Map(a), Value::Map(b)) => (a.len(), a).cmp(&(b.len(), b)),
            (Value::Tuple(a), Value::Tuple(b)) => (a.len(), a).cmp(&(b.len(), b)),
            (Value::Bag(a), Value::Bag(b)) => a.len().cmp(&b.len()).then_with(|| sorted(a).cmp(&sorted(b))),
            _ => self.tag().cmp(&other.tag()),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let mut key = Vec::new();
        self.with_cell(|cell| write_key(cell, &mut key));
        state.write(&key);
    }
}

/// As DUMP prints it.
impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = Vec::new();
        print::cell(self.clone(), &mut text);
        f.write_str(&String::from_utf8_lossy(&text))
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.with_cell(|cell| cell.fmt(f))
    }
}

/// An array of these values. One of another type is cast.
pub fn build(ty: &Type, values: impl IntoIterator<Item = Value>) -> Result<ArrayRef> {
    let values = values.into_iter();
    let mut encoded = AnyBuilder::new(values.size_hint().0);
    values.for_each(|value| encoded.push_with(|out| value.encode(out)));
    Ok(cast(&encoded.finish(), ty, &Settings::default())?.array)
}

/// One row. `ty` is the literal's own type, or any type for a null.
pub fn literal(literal: &Literal, ty: &Type) -> ArrayRef {
    let null = || new_null_array(&arrow_type(ty), 1);
    let array: ArrayRef = match literal {
        Literal::Null => return null(),
        Literal::Boolean(value) => Arc::new(BooleanArray::from(vec![*value])),
        Literal::Int(value) => Arc::new(Int32Array::from(vec![*value])),
        Literal::Long(value) => Arc::new(Int64Array::from(vec![*value])),
        Literal::Float(value) => Arc::new(Float32Array::from(vec![*value])),
        Literal::Double(value) => Arc::new(Float64Array::from(vec![*value])),
        Literal::Text(text) => Arc::new(StringViewArray::from_iter_values([text])),
    };
    cast(&array, ty, &Settings::default()).map_or_else(|_| null(), |converted| converted.array)
}
