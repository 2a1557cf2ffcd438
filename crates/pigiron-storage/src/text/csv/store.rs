//! CSVExcelStorage as a storer. A value is quoted only where it must be.

use arrow::array::{Array, ArrayRef, AsArray};
use pigiron_types::{Shape, Type};
use pigiron_values::{BytesBuilder, Lists, Reader, RowWriter, Views, java, pig_type, tuple_array};

use super::{HeaderRule, LineEnds, Options};
use crate::codec::Codec;
use crate::error::Result;
use crate::files::Location;
use crate::formats::Target;
use crate::storer::{PartFile, StoreFormat};
use crate::text::output::{LineFormat, Losses, names, values_of};
use crate::text::special::special_rows;

#[derive(Clone, Debug)]
pub struct CsvStorer {
    options: Options,
    codec: Option<Codec>,
    shape: Shape,
    bare_line_breaks: Losses,
}

impl CsvStorer {
    pub fn new(arguments: &[String], to: Target) -> Result<CsvStorer> {
        let (options, codec) = (Options::parse(arguments)?, Codec::of_output(to.output, to.properties)?);
        Ok(CsvStorer { options, codec, shape: to.shape.clone(), bare_line_breaks: Losses::default() })
    }

    /// The values, such that printing them plainly gives CSV.
    fn escaped(&self, values: &ArrayRef) -> Result<ArrayRef> {
        let delimiter = self.options.delimiter;
        let texts = match pig_type(values.data_type()) {
            ty if ty.is_number() && !delimiter.is_ascii_alphanumeric() && !b"+-.".contains(&delimiter) => {
                return Ok(values.clone());
            }
            Type::CharArray | Type::Bytes => values.clone(),
            _ => java::strings(values)?,
        };
        let is_special =
            move |byte: u8| (byte == delimiter) | (byte == b'"') | (byte == b'\n') | (byte == b'\r');
        let special = special_rows(&texts, is_special)?;
        if !special.contains(&true) {
            return Ok(texts);
        }
        let views = Views::of(&texts)?;
        let mut escaped = BytesBuilder::sharing(views, texts.len());
        for (row, is_special) in special.into_iter().enumerate() {
            match is_special {
                _ if texts.is_null(row) => escaped.push_null(),
                false => escaped.push_part(row, views.get(row)),
                true => escaped.push_with(|out| {
                    self.write_special(views.get(row), out);
                    Ok(true)
                })?,
            }
        }
        Ok(escaped.finish())
    }

    fn with_escaped_members(&self, tuples: &ArrayRef) -> Result<ArrayRef> {
        if let Some(tuples) = tuples.as_struct_opt() {
            let members = tuples.columns().iter().map(|member| self.escaped(member));
            return Ok(tuple_array(members.collect::<Result<_>>()?, tuples.nulls().cloned()));
        }
        let tuples = Lists::of(tuples)?;
        let members = self.escaped(&tuples.items)?;
        Ok(tuples.with_items(members).into_ragged()?)
    }

    fn write_special(&self, value: &[u8], out: &mut Vec<u8>) {
        let Options { delimiter, is_multiline, line_ends, .. } = self.options;
        let has_break = memchr::memchr2(b'\n', b'\r', value).is_some();
        if has_break && !is_multiline {
            self.bare_line_breaks.add_one();
        }
        let is_quoted = (has_break && is_multiline) || memchr::memchr2(delimiter, b'"', value).is_some();
        out.extend(is_quoted.then_some(b'"'));
        for (at, byte) in value.iter().enumerate() {
            match (byte, line_ends) {
                (b'"', _) => out.extend_from_slice(b"\"\""),
                (b'\n', LineEnds::Windows) if !value[..at].ends_with(b"\r") => out.extend_from_slice(b"\r\n"),
                (b'\r', LineEnds::Unix) if value.get(at + 1) == Some(&b'\n') => {}
                _ => out.push(*byte),
            }
        }
        out.extend(is_quoted.then_some(b'"'));
    }
}

impl StoreFormat for CsvStorer {
    fn create(&self, folder: &Location, stem: &str) -> Result<Box<dyn PartFile>> {
        self.create_part(folder, stem, self.codec)
    }

    fn advice(&self) -> Vec<String> {
        let what = "with a line break, which splits the row; store it with 'YES_MULTILINE'";
        self.bare_line_breaks.advice(what).into_iter().collect()
    }
}

impl LineFormat for CsvStorer {
    fn write(&self, columns: &[ArrayRef], out: &mut Vec<u8>) -> Result<()> {
        let is_ragged = self.shape.fields().is_none();
        let escaped =
            |column| if is_ragged { self.with_escaped_members(column) } else { self.escaped(column) };
        let columns = columns.iter().map(escaped).collect::<Result<Vec<_>>>()?;
        let writer = RowWriter::store(self.options.delimiter);
        if self.options.line_ends != LineEnds::Windows {
            return Ok(writer.write(&columns, is_ragged, out)?);
        }
        let lines = writer.lines_of(&columns, is_ragged)?;
        let (views, readers) = (Views::of(&lines)?, Reader::all(&columns)?);
        let ending = if is_ragged { &readers } else { &readers[readers.len() - 1..] };
        for row in 0..lines.len() {
            // Pig adds the CR to the last value, so a row without one gets none.
            let has_last = values_of(ending, is_ragged, row).last().is_some_and(|value| !value.is_null());
            out.extend_from_slice(views.get(row));
            out.extend_from_slice(if has_last { b"\r\n" } else { b"\n" });
        }
        Ok(())
    }

    fn header(&self) -> Option<Vec<u8>> {
        let fields = self.shape.fields().filter(|_| self.options.header == HeaderRule::Write)?;
        let mut header = Vec::new();
        for name in names(fields) {
            self.write_special(name.as_bytes(), &mut header);
            header.push(self.options.delimiter);
        }
        *header.last_mut()? = b'\n';
        Some(header)
    }
}
