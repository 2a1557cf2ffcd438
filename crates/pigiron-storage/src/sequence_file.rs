//! Piggybank's SequenceFileLoader: each of Hadoop's pairs is a row of two values with no schema.

use std::io;
use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray};
use pigiron_types::{Content, Shape};
use pigiron_values::datetime::{DAY, DateTime, Zone};
use pigiron_values::{AnyBuilder, BytesBuilder, Cell, bytes_to_text};

use crate::binary::chunk::{self, ColumnSource, Columns, Stored};
use crate::binary::cursor::Cursor;
use crate::binary::window::Window;
use crate::binary::{CHUNK_BYTES, CHUNK_ROWS, PerFile, damaged};
use crate::codec::Codec;
use crate::error::{AtPath, Result, invalid};
use crate::files::Input;
use crate::loader::{ChunkReader, LoadFormat, SchemaParser, Split, WantedField};

const MAGIC: &[u8] = b"SEQ\x06";

/// In place of a record's length, it says that the file's marker follows.
const ESCAPE: [u8; 4] = [0xff; 4];

const CLASSES: [(&str, Class); 10] = [
    ("org.apache.hadoop.io.Text", Class::Text),
    ("org.apache.hadoop.io.BytesWritable", Class::Bytes),
    ("org.apache.hadoop.io.BooleanWritable", Class::Boolean),
    ("org.apache.hadoop.io.ByteWritable", Class::Byte),
    ("org.apache.hadoop.io.IntWritable", Class::Int),
    ("org.apache.hadoop.io.LongWritable", Class::Long),
    ("org.apache.hadoop.io.FloatWritable", Class::Float),
    ("org.apache.hadoop.io.DoubleWritable", Class::Double),
    ("org.apache.hadoop.io.NullWritable", Class::Null),
    ("org.apache.pig.backend.hadoop.DateTimeWritable", Class::DateTime),
];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Class {
    Text,
    Bytes,
    Boolean,
    Byte,
    Int,
    Long,
    Float,
    Double,
    DateTime,
    Null,
    Unknown,
}

#[derive(Debug, Default)]
pub struct SequenceFileLoader {
    headers: PerFile<Header>,
}

#[derive(Debug)]
struct Header {
    classes: [Class; 2],
    value_class_name: String,
    codec: Option<Codec>,
    /// Many keys are compressed together, and many values. Otherwise only each value is.
    has_blocks: bool,
    marker: [u8; 16],
    marker_position: u64,
}

impl SequenceFileLoader {
    pub fn new(arguments: &[String]) -> Result<SequenceFileLoader> {
        if arguments.is_empty() {
            Ok(SequenceFileLoader::default())
        } else {
            invalid("SequenceFileLoader takes no arguments")
        }
    }
}

impl LoadFormat for SequenceFileLoader {
    fn shape(&self, _: Input, _: SchemaParser) -> Result<Shape> {
        Ok(Shape::Ragged(Content::Any))
    }

    fn open(&self, split: &Split, source: &Shape, _: &[WantedField]) -> Result<Box<dyn ChunkReader>> {
        let path = split.path();
        let (header, mut window) =
            split.after_header(&self.headers, Header::read, |it| it.marker_position)?;
        let end = split.open_end();
        let has_pairs = window.find(&header.marker, end).cannot("read", path)?;
        if has_pairs {
            window.take(header.marker.len()).cannot("read", path)?;
        }
        Ok(chunk::reader(path, source, Pairs { header, window, end, is_done: !has_pairs }))
    }
}

impl Header {
    /// Stops before the marker.
    fn read(window: &mut Window) -> io::Result<Header> {
        if !window.peek(MAGIC.len())?.starts_with(MAGIC) {
            return Err(io::Error::other("it is not a SequenceFile of version 6"));
        }
        let name = |cursor: &mut Cursor| sized(cursor).map(|name| String::from_utf8_lossy(name).into_owned());
        let (key, value, has_blocks, codec) = window.parse(|cursor| {
            cursor.take(MAGIC.len())?;
            let (key, value, [is_compressed, has_blocks]) = (name(cursor)?, name(cursor)?, cursor.array()?);
            let codec = (is_compressed != 0).then(|| name(cursor)).transpose()?;
            for _ in 0..u32::from_be_bytes(cursor.array()?) {
                sized(cursor).and_then(|_| sized(cursor))?;
            }
            Ok((key, value, has_blocks != 0, codec))
        })?;
        let unsupported = |what, name: &str| {
            io::Error::other(format!("the class of its {what}, {name:?}, is not supported"))
        };
        let class = |name: &str| CLASSES.iter().find(|(known, _)| *known == name).map(|(_, class)| *class);
        Ok(Header {
            classes: [
                class(&key).ok_or_else(|| unsupported("keys", &key))?,
                class(&value).unwrap_or(Class::Unknown),
            ],
            value_class_name: value,
            codec: codec
                .map(|name| Codec::of_class(&name).ok_or_else(|| unsupported("codec", &name)))
                .transpose()?,
            has_blocks,
            marker: window.parse(|cursor| { *cursor }.array())?,
            marker_position: window.position(),
        })
    }
}

/// Hadoop's number of one to nine bytes, where it may not be negative.
fn length(cursor: &mut Cursor) -> io::Result<usize> {
    match cursor.byte()? as i8 {
        length @ 0.. => Ok(length as usize),
        first @ -120..-112 => Ok(cursor
            .take((-112 - first) as usize)?
            .iter()
            .fold(0, |sum, byte| sum << 8 | usize::from(*byte))),
        _ => Err(damaged("a length is negative")),
    }
}

fn sized<'a>(cursor: &mut Cursor<'a>) -> io::Result<&'a [u8]> {
    let length = length(cursor)?;
    cursor.take(length)
}

/// The pairs of a split: those after a marker that starts within it, and up to the next marker.
struct Pairs {
    header: Arc<Header>,
    window: Window,
    end: u64,
    is_done: bool,
}

impl ColumnSource for Pairs {
    fn next_columns(&mut self) -> io::Result<Option<Columns>> {
        let mut columns = self.header.classes.map(|class| Builder {
            class,
            texts: BytesBuilder::new(0),
            others: AnyBuilder::new(0),
        });
        let (mut rows, start) = (0, self.window.position());
        while !self.is_done && rows < CHUNK_ROWS && self.window.position() - start < CHUNK_BYTES as u64 {
            let ahead = self.window.peek(ESCAPE.len())?;
            if ahead.is_empty() {
                self.is_done = true;
            } else if ahead.starts_with(&ESCAPE) {
                self.window.take(ESCAPE.len())?;
                self.is_done = self.window.position() >= self.end;
                if self.window.take(self.header.marker.len())? != self.header.marker {
                    return Err(damaged("a marker is not the file's own"));
                }
            } else if self.header.has_blocks {
                rows += self.read_block(&mut columns)?;
            } else {
                self.read_record(&mut columns)?;
                rows += 1;
            }
        }
        Ok((rows > 0)
            .then(|| Columns { rows, fields: columns.map(|column| Stored::Values(column.finish())).into() }))
    }

    fn advice(&self) -> Vec<String> {
        let name = &self.header.value_class_name;
        let text = || format!("its values are null, as SequenceFileLoader does not know their class {name}");
        (self.header.classes[1] == Class::Unknown).then(text).into_iter().collect()
    }
}

impl Pairs {
    fn read_record(&mut self, [keys, values]: &mut [Builder; 2]) -> io::Result<()> {
        let length = u32::from_be_bytes(self.window.parse(|cursor| cursor.array())?) as usize;
        let mut record = Cursor::new(self.window.take(length + 4)?);
        let key_length = u32::from_be_bytes(record.array()?);
        keys.push(record.take(key_length as usize)?)?;
        match self.header.codec {
            Some(codec) => values.push(&codec.decompress(record.rest)?),
            None => values.push(record.rest),
        }
    }

    /// For keys and then for values, a block has their lengths and their bytes.
    fn read_block(&mut self, columns: &mut [Builder; 2]) -> io::Result<usize> {
        let codec = self.header.codec.ok_or_else(|| damaged("it has blocks but no codec"))?;
        let count = self.window.parse(length)?;
        let mut part = || {
            let length = self.window.parse(length)?;
            codec.decompress(self.window.take(length)?)
        };
        for column in columns {
            let (lengths, bytes) = (part()?, part()?);
            let (mut lengths, mut bytes) = (Cursor::new(&lengths), Cursor::new(&bytes));
            (0..count).try_for_each(|_| column.push(bytes.take(length(&mut lengths)?)?))?;
            if !lengths.rest.is_empty() || !bytes.rest.is_empty() {
                return Err(damaged("a block is longer than its records"));
            }
        }
        Ok(count)
    }
}

struct Builder {
    class: Class,
    texts: BytesBuilder<'static>,
    others: AnyBuilder,
}

impl Builder {
    fn push(&mut self, serialized: &[u8]) -> io::Result<()> {
        let mut cursor = Cursor::new(serialized);
        match self.class {
            Class::Text => self.texts.push(sized(&mut cursor)?),
            Class::Bytes => {
                let length = u32::from_be_bytes(cursor.array()?);
                self.texts.push(cursor.take(length as usize)?)
            }
            Class::Boolean => self.others.push(Cell::Boolean(cursor.byte()? != 0)),
            Class::Byte => self.others.push(Cell::Int((cursor.byte()? as i8).into())),
            Class::Int => self.others.push(Cell::Int(i32::from_be_bytes(cursor.array()?))),
            Class::Long => self.others.push(Cell::Long(i64::from_be_bytes(cursor.array()?))),
            Class::Float => self.others.push(Cell::Float(f32::from_be_bytes(cursor.array()?))),
            Class::Double => self.others.push(Cell::Double(f64::from_be_bytes(cursor.array()?))),
            Class::DateTime => {
                let (millis, offset) =
                    (i64::from_be_bytes(cursor.array()?), i32::from_be_bytes(cursor.array()?));
                // The zone's name is a position in a list that only the writing job had.
                cursor.take(4)?;
                self.others.push(
                    DateTime::new(millis, Zone::fixed(i64::from(offset) % DAY))
                        .map_or(Cell::Null, Cell::DateTime),
                )
            }
            Class::Null | Class::Unknown => {
                cursor.rest = &[];
                self.others.push(Cell::Null)
            }
        }
        if cursor.rest.is_empty() {
            Ok(())
        } else {
            Err(damaged("a record is longer than its key and value"))
        }
    }

    fn finish(self) -> ArrayRef {
        match self.class {
            Class::Text => Arc::new(bytes_to_text(self.texts.finish().as_binary_view())),
            Class::Bytes => self.texts.finish(),
            _ => self.others.finish(),
        }
    }
}
