//! Records into columns. A [`Decoder`] is planned for each field of the file, and either builds an array of
//! the type that was written or passes over the value. Widening is left to a cast of the whole array.

use std::io;
use std::sync::Arc;

use arrow::array::{
    ArrayRef, AsArray, BooleanArray, BooleanBufferBuilder, Float32Array, Float64Array, Int32Array,
    Int64Array, StringViewArray, UInt32Array,
};
use arrow::buffer::NullBuffer;
use pigiron_types::{Content, Shape, Type};
use pigiron_values::{BytesBuilder, Column, Lists, Value, ValueError, build, bytes_to_text, tuple_array};

use super::schema::{Member, Node};
use super::values::{Schemas, blocks, bytes, check_count, choice, length, skip};
use crate::binary::cursor::Cursor;
use crate::binary::damaged;

type Built<T> = Result<T, ValueError>;

pub struct Decoder {
    /// For a union of one type and null: which of the two branches is null.
    null_branch: Option<usize>,
    kind: Kind,
    null_rows: Vec<usize>,
}

#[repr(u8)]
enum Kind {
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
    decoders: Vec<Decoder>,
    /// In the reader's order.
    origins: Vec<Origin>,
    rows: usize,
}

enum Origin {
    Decoder(usize),
    Default(ArrayRef),
    Unwanted,
}

struct Items {
    keys: Option<Decoder>,
    values: Decoder,
    offsets: Vec<usize>,
    are_tuples: bool,
}

struct General {
    written: Node,
    wanted: Node,
    field: String,
    values: Vec<Value>,
    ty: Type,
}

struct Planner<'a> {
    schemas: Schemas<'a>,
    /// The file's records that are being planned.
    open: Vec<usize>,
}

impl Fields {
    /// For whole rows. Only the `wanted` fields that are present are built.
    pub fn of_rows(schemas: Schemas, wanted: &[Option<&Member>]) -> io::Result<Fields> {
        let mut planner = Planner { schemas, open: Vec::new() };
        match (schemas.written.root.without_null(), schemas.wanted.root.without_null()) {
            (Node::Record(written), Node::Record(_)) => planner.fields(*written, wanted),
            (_, root) => {
                let decoder = planner.decoder(&schemas.written.root, root, schemas.wanted.name_of(root))?;
                Ok(Fields { decoders: vec![decoder], origins: vec![Origin::Decoder(0)], rows: 0 })
            }
        }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Reads a block of rows.
    pub fn read_rows(&mut self, schemas: Schemas, count: usize, block: &[u8]) -> io::Result<()> {
        check_count(count, block)?;
        let (mut cursor, root) = (Cursor::new(block), &schemas.written.root);
        let is_optional_record = matches!((root, root.without_null()), (Node::Union(_), Node::Record(_)));
        for _ in 0..count {
            match is_optional_record && *choice(&mut cursor, root.branches())? == Node::Null {
                true => self.push_null(),
                false => self.read(&schemas, &mut cursor)?,
            }
        }
        if cursor.rest.is_empty() { Ok(()) } else { Err(damaged("a block is longer than its records")) }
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

impl Planner<'_> {
    fn fields(&mut self, record: usize, wanted: &[Option<&Member>]) -> io::Result<Fields> {
        let written = &self.schemas.written.records[record];
        let mut decoders: Vec<_> =
            written.fields.iter().map(|field| Decoder::skipping(&field.node)).collect();
        self.open.push(record);
        let mut origins = Vec::new();
        for field in wanted {
            origins.push(match field.map(|field| (field, written.position_of(field))) {
                None => Origin::Unwanted,
                Some((field, Some(at))) => {
                    decoders[at] = self.decoder(&written.fields[at].node, &field.node, &field.name)?;
                    Origin::Decoder(at)
                }
                Some((field, None)) => {
                    let ty = simple_type(field.node.without_null()).unwrap_or(Type::Any);
                    Origin::Default(build(&ty, [self.schemas.default(field)?]).map_err(io::Error::other)?)
                }
            });
        }
        self.open.pop();
        Ok(Fields { decoders, origins, rows: 0 })
    }

    fn decoder(&mut self, written: &Node, wanted: &Node, field: &str) -> io::Result<Decoder> {
        let (null_branch, plain) = split_null(written);
        let general = |ty| {
            let (written, wanted, field) = (written.clone(), wanted.clone(), field.to_owned());
            Ok(Decoder::new(
                None,
                Kind::General(General { written, wanted, field, values: Vec::new(), ty }.into()),
            ))
        };
        if matches!(plain, Node::Union(_) | Node::Null) || matches!(wanted.without_null(), Node::Union(_)) {
            return general(Type::Any);
        }
        let builder = || Box::new(BytesBuilder::new(0));
        let kind = match (plain, self.schemas.counterpart(plain, wanted, field)?) {
            (Node::Boolean, _) => Kind::Boolean(Vec::new()),
            (Node::Int, _) => Kind::Int(Vec::new()),
            (Node::Long, _) => Kind::Long(Vec::new()),
            (Node::Float, _) => Kind::Float(Vec::new()),
            (Node::Double, _) => Kind::Double(Vec::new()),
            (Node::Bytes | Node::String, Node::Bytes) => Kind::Bytes(builder()),
            (Node::Bytes | Node::String, _) => Kind::Text(builder()),
            (Node::Fixed(_, size), _) => Kind::Fixed(builder(), *size),
            (Node::Enum(_, symbols), _) => Kind::Enum(Vec::new(), symbols.clone()),
            (Node::Array(written), Node::Array(wanted)) => {
                Kind::Array(self.items(None, written, wanted, field)?)
            }
            (Node::Map(written), Node::Map(wanted)) => Kind::Map(self.items(
                Some(Decoder::new(None, Kind::Text(builder()))),
                written,
                wanted,
                field,
            )?),
            (Node::Record(written), Node::Record(wanted))
                if !self.open.contains(written)
                    && !self.schemas.wanted.records[*wanted].fields.is_empty() =>
            {
                let wanted: Vec<_> = self.schemas.wanted.records[*wanted].fields.iter().map(Some).collect();
                Kind::Record(self.fields(*written, &wanted)?.into())
            }
            _ => return general(Type::Tuple(Shape::Ragged(Content::Any))),
        };
        Ok(Decoder::new(null_branch, kind))
    }

    fn items(
        &mut self,
        keys: Option<Decoder>,
        written: &Node,
        wanted: &Node,
        field: &str,
    ) -> io::Result<Box<Items>> {
        let (values, are_tuples) =
            (self.decoder(written, wanted, field)?, matches!(wanted.without_null(), Node::Record(_)));
        Ok(Box::new(Items { keys, values, offsets: vec![0], are_tuples }))
    }
}

/// The Pig type of the Avro types that hold no others.
pub fn simple_type(node: &Node) -> Option<Type> {
    Some(match node {
        Node::Boolean => Type::Boolean,
        Node::Int => Type::Int,
        Node::Long => Type::Long,
        Node::Float => Type::Float,
        Node::Double => Type::Double,
        Node::Bytes | Node::Fixed(..) => Type::Bytes,
        Node::String | Node::Enum(..) => Type::CharArray,
        Node::Null | Node::Array(_) | Node::Map(_) | Node::Union(_) | Node::Record(_) => return None,
    })
}

fn split_null(node: &Node) -> (Option<usize>, &Node) {
    match node.branches() {
        [Node::Null, plain] => (Some(0), plain),
        [plain, Node::Null] => (Some(1), plain),
        _ => (None, node),
    }
}

impl Decoder {
    fn new(null_branch: Option<usize>, kind: Kind) -> Decoder {
        Decoder { null_branch, kind, null_rows: Vec::new() }
    }

    fn skipping(node: &Node) -> Decoder {
        let (null_branch, plain) = split_null(node);
        let kind = match plain {
            Node::Int | Node::Long | Node::Enum(..) => Kind::SkipVarint,
            Node::Bytes | Node::String => Kind::SkipBytes,
            Node::Boolean => Kind::SkipFixed(1),
            Node::Float => Kind::SkipFixed(4),
            Node::Double => Kind::SkipFixed(8),
            _ => Kind::Skip(plain.clone()),
        };
        Decoder::new(null_branch, kind)
    }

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
            [records] if self.are_tuples => crate::binary::chunk::bag_tuples(records)?,
            _ => tuple_array(members, None),
        };
        let lists = Lists { offsets, items, nulls };
        if self.keys.is_some() { lists.into_map() } else { Ok(lists.into_bag()) }
    }
}
