//! What pigiron and a worker say to each other: named values, and columns of rows.
//!
//! ```text
//! message   u32 bytes that follow, a column whose one value is the map of named values, then the other columns
//! column    u32 rows, u32 bytes of values, an i32 for each row, the values
//! ```
//!
//! Values are in the encoding of `Any`, and each i32 is a value's bytes less one. Numbers are little-endian.

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, LargeBinaryArray};
use arrow::buffer::{BooleanBuffer, Buffer, NullBuffer, OffsetBuffer};
use pigiron_types::Type;
use pigiron_values::{Result, Settings, Value, ValueError, build, cast};

const BYTE_LIMIT: usize = 1 << 30;

#[derive(Clone, Debug, Default)]
pub struct Message {
    pub values: BTreeMap<String, Value>,
    /// Of any type when sent, and of type `Any` when received.
    pub columns: Vec<ArrayRef>,
}

impl Message {
    pub fn request(action: &str) -> Message {
        Message::default().with("do", action)
    }

    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Message {
        self.values.insert(name.to_owned(), value.into());
        self
    }

    pub fn with_columns(self, columns: Vec<ArrayRef>) -> Message {
        Message { columns, ..self }
    }

    pub fn get(&self, name: &str) -> &Value {
        self.values.get(name).unwrap_or(&Value::Null)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        if let Value::Text(text) = self.get(name) { Some(text) } else { None }
    }

    pub fn is(&self, name: &str) -> bool {
        matches!(self.get(name), Value::Boolean(true))
    }

    /// `None` for a negative number too.
    pub fn count(&self, name: &str) -> Option<usize> {
        match *self.get(name) {
            Value::Int(count) => count.try_into().ok(),
            Value::Long(count) => count.try_into().ok(),
            _ => None,
        }
    }

    pub fn list(&self, name: &str) -> &[Value] {
        if let Value::Tuple(members) = self.get(name) { members } else { &[] }
    }

    pub fn part(&self, name: &str) -> Message {
        self.get(name).clone().into()
    }

    /// The reply's column at `index`, which must have this many rows.
    pub(crate) fn column(&self, index: usize, rows: usize) -> Result<&ArrayRef> {
        let column = self.columns.get(index).filter(|column| column.len() == rows);
        column.ok_or_else(|| ValueError::new("internal error: a worker's reply lacks rows"))
    }

    pub(crate) fn encode(&self) -> Result<Vec<u8>> {
        let mut frame = vec![0; 4];
        write_column(&build(&Type::Any, [Value::Map(self.values.clone())])?, &mut frame)?;
        self.columns.iter().try_for_each(|column| write_column(column, &mut frame))?;
        let length = (frame.len() - 4) as u32;
        frame[..4].copy_from_slice(&length.to_le_bytes());
        Ok(frame)
    }

    pub(crate) fn read(input: &mut impl Read) -> io::Result<Message> {
        let mut length = [0; 4];
        input.read_exact(&mut length)?;
        let mut frame = vec![0; u32::from_le_bytes(length) as usize];
        input.read_exact(&mut frame)?;
        let (mut rest, mut columns) = (Buffer::from_vec(frame), Vec::new());
        while !rest.is_empty() || columns.is_empty() {
            let column = read_column(&mut rest).filter(|column| !columns.is_empty() || column.len() == 1);
            columns.push(column.ok_or(io::ErrorKind::InvalidData)?);
        }
        Ok(Message::from(Value::at(&columns.remove(0), 0)).with_columns(columns))
    }
}

impl From<Value> for Message {
    fn from(value: Value) -> Message {
        let values = if let Value::Map(values) = value { values } else { BTreeMap::new() };
        Message { values, columns: Vec::new() }
    }
}

impl From<Message> for Value {
    fn from(message: Message) -> Value {
        Value::Map(message.values)
    }
}

fn write_column(column: &ArrayRef, frame: &mut Vec<u8>) -> Result<()> {
    let encoded = cast(column, &Type::Any, &Settings::default())?.array;
    let encoded = encoded.as_binary::<i64>();
    let lengths = || encoded.iter().map(|value| value.map_or(0, <[u8]>::len));
    let bytes: usize = lengths().sum();
    if frame.len() + bytes > BYTE_LIMIT {
        return Err(ValueError::new("the arguments for one batch of rows pass the limit of 1 GiB"));
    }
    frame.reserve(8 + 4 * encoded.len() + bytes);
    frame.extend([encoded.len(), bytes].iter().flat_map(|count| (*count as u32).to_le_bytes()));
    lengths().for_each(|length| frame.extend_from_slice(&(length as i32 - 1).to_le_bytes()));
    let all = &encoded.values()[encoded.offsets()[0] as usize..encoded.offsets()[encoded.len()] as usize];
    if all.len() == bytes {
        frame.extend_from_slice(all);
    } else {
        // A null's slot may hold junk.
        encoded.iter().flatten().for_each(|value| frame.extend_from_slice(value));
    }
    Ok(())
}

fn read_column(rest: &mut Buffer) -> Option<ArrayRef> {
    let (words, _) = rest.as_chunks::<4>();
    let [rows, bytes] = words.first_chunk()?.map(|word| u32::from_le_bytes(word) as usize);
    let sizes = words.get(2..2 + rows)?;
    let length = |row: usize| u32::from_le_bytes(sizes[row]).wrapping_add(1) as usize;
    let nulls = NullBuffer::new(BooleanBuffer::collect_bool(rows, |row| length(row) > 0));
    let (offsets, start) = (OffsetBuffer::from_lengths((0..rows).map(length)), 8 + 4 * rows);
    rest.get(start..start + bytes)?;
    let values = rest.slice_with_length(start, bytes);
    *rest = rest.slice(start + bytes);
    let nulls = Some(nulls).filter(|nulls| nulls.null_count() > 0);
    Some(Arc::new(LargeBinaryArray::try_new(offsets, values, nulls).ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_comes_back_whole_and_a_cut_one_does_not() {
        let values = [Value::from("é"), Value::Null, Value::Tuple(vec![Value::Null, true.into()])];
        let column = build(&Type::Any, values.clone()).unwrap();
        let frame = Message::request("call").with_columns(vec![column.slice(1, 2)]).encode().unwrap();
        let message = Message::read(&mut &frame[..]).unwrap();
        assert_eq!(message.text("do"), Some("call"));
        assert_eq!([0, 1].map(|row| Value::at(message.column(0, 2).unwrap(), row)), values[1..]);
        assert!((0..frame.len()).all(|length| Message::read(&mut &frame[..length]).is_err()));
    }
}
