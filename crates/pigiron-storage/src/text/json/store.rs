//! JsonStorage. Tuples are objects, bags are arrays of them, and a map's values are always texts.

use std::sync::Arc;

use arrow::array::{ArrayRef, AsArray};
use arrow::datatypes::Float64Type;
use pigiron_types::{Field, Schema, Type};
use pigiron_values::{Cell, Reader, java, pig_type, print};

use super::strings::quote;
use crate::codec::Codec;
use crate::error::{Result, invalid};
use crate::files::Location;
use crate::formats::Target;
use crate::storer::{PartFile, StoreFormat};
use crate::text::output::{LineFormat, names};
use crate::text::schema_file;
use crate::text::special::special_rows;

#[derive(Clone, Debug)]
pub struct JsonStorer {
    fields: Schema,
    members: Arc<[Member]>,
    codec: Option<Codec>,
}

#[derive(Debug)]
struct Member {
    name: String,
    /// What comes before the value, such as `,"id":`.
    lead: Vec<u8>,
    /// A bytearray is a text, whatever it really holds.
    is_untyped: bool,
    /// Those of a tuple or of a bag's tuples, if they have a schema.
    members: Option<Vec<Member>>,
}

impl JsonStorer {
    pub fn new(arguments: &[String], to: Target) -> Result<JsonStorer> {
        match to.shape.fields() {
            _ if !arguments.is_empty() => invalid("JsonStorage takes no arguments"),
            None => invalid("JsonStorage needs rows with a schema; name their fields with AS"),
            Some(fields) => Ok(JsonStorer {
                fields: fields.into(),
                members: members_of(fields).into(),
                codec: Codec::of_hadoop_output(to.properties)?,
            }),
        }
    }
}

fn members_of(fields: &[Field]) -> Vec<Member> {
    let member = |(at, (field, name)): (usize, (&Field, String))| {
        let mut lead = vec![if at == 0 { b'{' } else { b',' }];
        write_text(name.as_bytes(), &mut lead);
        lead.push(b':');
        let members = match &field.ty {
            Type::Tuple(shape) | Type::Bag(shape, _) => shape.fields().map(members_of),
            _ => None,
        };
        Member { name, lead, is_untyped: field.ty.is_bytearray(), members }
    };
    fields.iter().zip(names(fields)).enumerate().map(member).collect()
}

#[inline]
fn write_object<'a>(
    members: &[Member],
    mut values: impl Iterator<Item = Cell<'a>>,
    out: &mut Vec<u8>,
) -> Result<()> {
    for member in members {
        out.extend_from_slice(&member.lead);
        member.write(values.next().unwrap_or(Cell::Null), out)?;
    }
    out.push(b'}');
    Ok(())
}

impl Member {
    #[inline]
    fn write(&self, value: Cell, out: &mut Vec<u8>) -> Result<()> {
        match value {
            _ if self.is_untyped => write_as_text(value, out),
            Cell::Int(_) | Cell::Long(_) | Cell::Boolean(_) | Cell::BigInteger(_) | Cell::BigDecimal(_) => {
                print::cell(value, out)
            }
            Cell::Float(number) if number.is_finite() => print::float(number, out),
            Cell::Double(number) if number.is_finite() => print::double(number, out),
            Cell::Tuple(_) | Cell::Bag(_) => self.write_tuples(value, out)?,
            Cell::Map(entries) => {
                print::listed(*b"{}", b",", java::entries(entries), out, |(key, value), out| {
                    write_as_text(key, out);
                    out.push(b':');
                    write_as_text(value, out);
                })
            }
            _ => write_as_text(value, out),
        }
        Ok(())
    }

    fn write_tuples(&self, value: Cell, out: &mut Vec<u8>) -> Result<()> {
        let Some(members) = &self.members else {
            return invalid(format!(
                "JsonStorage needs the names of the fields in `{}`; give them with AS",
                self.name
            ));
        };
        let Cell::Bag(tuples) = value else { return write_object(members, value.items(), out) };
        out.push(b'[');
        for (at, tuple) in tuples.enumerate() {
            out.extend((at > 0).then_some(b','));
            write_object(members, tuple.items(), out)?;
        }
        out.push(b']');
        Ok(())
    }
}

#[inline]
fn write_as_text(value: Cell, out: &mut Vec<u8>) {
    match value {
        Cell::Null => out.extend_from_slice(b"null"),
        Cell::Text(text) | Cell::Bytes(text) => write_text(text, out),
        _ => {
            let mut text = Vec::new();
            java::to_string(value, &mut text);
            write_text(&text, out);
        }
    }
}

/// Pig escapes the characters that are two units in Java.
#[inline]
fn write_text(text: &[u8], out: &mut Vec<u8>) {
    quote(text, |character| character.len_utf16() == 2, out)
}

impl StoreFormat for JsonStorer {
    fn create(&self, folder: &Location, stem: &str) -> Result<Box<dyn PartFile>> {
        self.create_part(folder, stem, self.codec)
    }

    fn write_side_files(&self, folder: &Location) -> Result<()> {
        schema_file::write(folder, &self.fields, b'\t')
    }
}

impl LineFormat for JsonStorer {
    fn write(&self, columns: &[ArrayRef], out: &mut Vec<u8>) -> Result<()> {
        let readers = Reader::all(columns)?;
        let forms = columns.iter().map(Form::of).collect::<Result<Vec<_>>>()?;
        for row in 0..columns.first().map_or(0, |column| column.len()) {
            for ((member, reader), form) in self.members.iter().zip(&readers).zip(&forms) {
                out.extend_from_slice(&member.lead);
                match form {
                    _ if reader.is_null(row) => out.extend_from_slice(b"null"),
                    Form::Number => reader.print(row, out),
                    Form::Text { needs_escapes } if !needs_escapes[row] => {
                        out.push(b'"');
                        reader.print(row, out);
                        out.push(b'"');
                    }
                    _ => member.write(reader.cell(row), out)?,
                }
            }
            out.extend_from_slice(b"}\n");
        }
        Ok(())
    }
}

/// The usual columns are written as they print.
enum Form {
    Number,
    Text { needs_escapes: Vec<bool> },
    Other,
}

impl Form {
    fn of(column: &ArrayRef) -> Result<Form> {
        Ok(match pig_type(column.data_type()) {
            Type::Int | Type::Long => Form::Number,
            Type::Double if column.as_primitive::<Float64Type>().values().iter().all(|it| it.is_finite()) => {
                Form::Number
            }
            Type::CharArray | Type::Bytes => {
                let is_special = |byte: u8| !(b' '..=b'~').contains(&byte) | (byte == b'"') | (byte == b'\\');
                Form::Text { needs_escapes: special_rows(column, is_special)? }
            }
            _ => Form::Other,
        })
    }
}
