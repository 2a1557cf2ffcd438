//! Records into columns. A [`Decoder`] is planned for each field of the file, and either builds an array of
//! the type that was written or passes over the value. Widening is left to a cast of the whole array.

use std::io;
use std::sync::Arc;

use arrow::array::{
    ArrayRef, AsArray, BooleanArray, BooleanBufferBuilder, Float32Array, Float64Array, Int32Array,
    Int64Array, StringViewArray, UInt32Array,
};
use arrow::buffer::NullBuffer;
use pigiron_types::Type;
use pigiron_values::{BytesBuilder, Column, Lists, Value, ValueError, build, bytes_to_text, tuple_array};

use super::schema::Node;
use super::values::{Schemas, blocks, bytes, choice, length, skip};
use crate::binary::chunk::bag_tuples;
use crate::binary::cursor::Cursor;
use crate::binary::damaged;

type Built<T> = Result<T, ValueError>;

pub struct Decoder {
    /// For a union of one type and null: which of the two branches is null.
    pub null_branch: Option<usize>,
    pub kind: Kind,
    pub null_rows: Vec<usize>,
}

#[repr(u8)]
pub enum Kind {
    SkipVarint,
    SkipBytes,
    SkipFixed(usize),
    Skip(Node),
    Boolean(Vec<bool>),
    Int(Vec<i32>),
    Long(Vec<i64>),
    Float(Vec<f32>),
    Double(Vec<f64>),
    Bytes(Box<BytesBuilder<'static>>),
    Text(Box<BytesBuilder<'static>>),
    Fixed(Box<BytesBuilder<'static>>, usize),
    Enum(Vec<u32>, Arc<[String]>),
    Record(Box<Fields>),
    Array(Box<Items>),
    Map(Box<Items>),
    General(Box<General>),
}

/// The fields of a record, or of a row.
pub struct Fields {
    /// In the file's order.
    pub decoders: Vec<Decoder>,
    /// In the reader's order.
    pub origins: Vec<Origin>,
    pub rows: usize,
}

pub enum Origin {
    Decoder(usize),
    Default(ArrayRef),
    Unwanted,
}

pub struct Items {
    pub keys: Option<Decoder>,
    pub values: Decoder,
    pub offsets: Vec<usize>,
    pub are_tuples: bool,
}

pub struct General {
    pub written: Node,
    pub wanted: Node,
    pub field: String,
    pub values: Vec<Value>,
    pub ty: Type,
}

impl Fields {
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Reads rows from the start of `records`, and gives how many bytes they had.
    pub fn read_rows(&mut self, schemas: Schemas, count: usize, records: &[u8]) -> io::Result<usize> {
        let (mut cursor, root) = (Cursor::new(records), &schemas.written.root);
        let is_optional_record = matches!((root, root.without_null()), (Node::Union(_), Node::Record(_)));
        for _ in 0..count {
            match is_optional_record && *choice(&mut cursor, root.branches())? == Node::Null {
                true => self.push_null(),
                false => self.read(&schemas, &mut cursor)?,
            }
        }
        Ok(records.len() - cursor.rest.len())
    }

    #[inline(always)]
    fn read(&mut self, schemas: &Schemas, cursor: &mut Cursor) -> io::Result<()> {
        self.rows += 1;
        for decoder in &mut self.decoders {
            decoder.read(schemas, cursor)?;
        }
        Ok(())
    }

    fn push_null(&mut self) {
        self.rows += 1;
        self.decoders.iter_mut().for_each(Decoder::push_null);
    }

    /// The columns so far, and nothing for those that are not wanted.
    pub fn finish(&mut self) -> Built<Vec<Option<ArrayRef>>> {
        let rows = std::mem::take(&mut self.rows);
        let built = self.decoders.iter_mut().map(Decoder::finish).collect::<Built<Vec<_>>>()?;
        let column = |origin: &Origin| match origin {
            Origin::Decoder(at) => Ok(built[*at].clone()),
            Origin::Default(value) => Column::Constant(value.clone()).into_array(rows).map(Some),
            Origin::Unwanted => Ok(None),
        };
        self.origins.iter().map(column).collect()
    }
}

impl Decoder {
    #[inline(always)]
    fn read(&mut self, schemas: &Schemas, cursor: &mut Cursor) -> io::Result<()> {
        if let Some(null_branch) = self.null_branch {
            let branch = length(cursor)?;
            if branch != null_branch ^ 1 {
                self.push_null();
                return if branch == null_branch {
                    Ok(())
                } else {
                    Err(damaged("a union has no such choice"))
                };
            }
        }
        match &mut self.kind {
            Kind::SkipVarint => drop(cursor.varint()?),
            Kind::SkipBytes => drop(bytes(cursor)?),
            Kind::SkipFixed(size) => drop(cursor.take(*size)?),
            Kind::Int(values) => values.push(cursor.signed_varint()? as i32),
            Kind::Long(values) => values.push(cursor.signed_varint()?),
            Kind::Float(values) => values.push(f32::from_le_bytes(cursor.array()?)),
            Kind::Double(values) => values.push(f64::from_le_bytes(cursor.array()?)),
            Kind::Bytes(values) | Kind::Text(values) => values.push(bytes(cursor)?),
            // By value, so that the caller's cursor can stay in registers.
            other => *cursor = other.read(schemas, *cursor)?,
        }
        Ok(())
    }

    fn push_null(&mut self) {
        fn pad<T: Default>(values: &mut Vec<T>) -> usize {
            values.push(T::default());
            values.len() - 1
        }
        let row = match &mut self.kind {
            Kind::SkipVarint | Kind::SkipBytes | Kind::SkipFixed(_) | Kind::Skip(_) => return,
            Kind::Bytes(values) | Kind::Text(values) | Kind::Fixed(values, _) => return values.push_null(),
            Kind::General(general) => return general.values.push(Value::Null),
            Kind::Boolean(values) => pad(values),
            Kind::Int(values) => pad(values),
            Kind::Long(values) => pad(values),
            Kind::Float(values) => pad(values),
            Kind::Double(values) => pad(values),
            Kind::Enum(values, _) => pad(values),
            Kind::Record(fields) => {
                fields.push_null();
                fields.rows - 1
            }
            Kind::Array(items) | Kind::Map(items) => {
                items.end_row(0);
                items.offsets.len() - 2
            }
        };
        self.null_rows.push(row);
    }

    fn finish(&mut self) -> Built<Option<ArrayRef>> {
        fn taken<T>(values: &mut Vec<T>) -> Vec<T> {
            std::mem::replace(values, Vec::with_capacity(values.len() * 9 / 8))
        }
        let viewed = |values: &mut BytesBuilder| {
            std::mem::replace(values, BytesBuilder::new(values.count() * 9 / 8)).finish()
        };
        let mut nulls = |rows: usize| {
            let mut valid = BooleanBufferBuilder::new(rows);
            valid.append_n(rows, true);
            self.null_rows.drain(..).for_each(|row| valid.set_bit(row, false));
            Some(NullBuffer::new(valid.finish())).filter(|nulls| nulls.null_count() > 0)
        };
        macro_rules! array {
            ($array:ty, $values:expr) => {{
                let nulls = nulls($values.len());
                Arc::new(<$array>::new(taken($values).into(), nulls))
            }};
        }
        Ok(Some(match &mut self.kind {
            Kind::SkipVarint | Kind::SkipBytes | Kind::SkipFixed(_) | Kind::Skip(_) => return Ok(None),
            Kind::Boolean(values) => array!(BooleanArray, values),
            Kind::Int(values) => array!(Int32Array, values),
            Kind::Long(values) => array!(Int64Array, values),
            Kind::Float(values) => array!(Float32Array, values),
            Kind::Double(values) => array!(Float64Array, values),
            Kind::Bytes(values) | Kind::Fixed(values, _) => viewed(values),
            Kind::Text(values) => Arc::new(bytes_to_text(viewed(values).as_binary_view())),
            Kind::Enum(choices, symbols) => {
                let symbols = StringViewArray::from_iter_values(symbols.iter());
                let choices: ArrayRef = array!(UInt32Array, choices);
                arrow::compute::take(&symbols, &choices, None)?
            }
            Kind::Record(fields) => {
                let nulls = nulls(fields.rows);
                tuple_array(fields.finish()?.into_iter().flatten().collect(), nulls)
            }
            Kind::Array(items) | Kind::Map(items) => {
                let nulls = nulls(items.offsets.len() - 1);
                items.finish(nulls)?
            }
            Kind::General(general) => build(&general.ty, general.values.drain(..))?,
        }))
    }
}

impl Kind {
    #[inline(never)]
    fn read<'a>(&mut self, schemas: &Schemas, mut cursor: Cursor<'a>) -> io::Result<Cursor<'a>> {
        match self {
            Kind::Skip(node) => skip(schemas.written, node, &mut cursor, 0)?,
            Kind::Boolean(values) => values.push(cursor.byte()? == 1),
            Kind::Fixed(values, size) => values.push(cursor.take(*size)?),
            Kind::Enum(choices, symbols) => match length(&mut cursor)? {
                choice if choice < symbols.len() => choices.push(choice as u32),
                _ => return Err(damaged("an enum has no such choice")),
            },
            Kind::Record(fields) => fields.read(schemas, &mut cursor)?,
            Kind::Array(items) | Kind::Map(items) => {
                let count = blocks(&mut cursor, |cursor| {
                    if let Some(keys) = &mut items.keys {
                        keys.read(schemas, cursor)?;
                    }
                    items.values.read(schemas, cursor)
                })?;
                items.end_row(count);
            }
            Kind::General(general) => {
                let General { written, wanted, field, values, .. } = &mut **general;
                values.push(schemas.value((written, wanted), field, &mut cursor, 0)?);
            }
            _ => {}
        }
        Ok(cursor)
    }
}

impl Items {
    fn end_row(&mut self, count: usize) {
        self.offsets.push(self.offsets[self.offsets.len() - 1] + count);
    }

    fn finish(&mut self, nulls: Option<NullBuffer>) -> Built<ArrayRef> {
        let offsets = std::mem::replace(&mut self.offsets, vec![0]);
        let built = self.keys.iter_mut().chain([&mut self.values]).map(Decoder::finish);
        let members: Vec<_> = built.filter_map(Result::transpose).collect::<Built<_>>()?;
        let items = match &members[..] {
            [records] if self.are_tuples => bag_tuples(records)?,
            _ => tuple_array(members, None),
        };
        let lists = Lists { offsets, items, nulls };
        if self.keys.is_some() { lists.into_map() } else { Ok(lists.into_bag()) }
    }
}
