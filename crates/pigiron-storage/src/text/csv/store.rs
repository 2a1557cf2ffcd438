//! CSVExcelStorage as a storer. A value is quoted only where it must be.

use arrow::array::ArrayRef;
use pigiron_types::Shape;
use pigiron_values::{Cell, Reader, java};

use super::{HeaderRule, LineEnds, Options};
use crate::codec::Codec;
use crate::error::Result;
use crate::files::Location;
use crate::formats::Target;
use crate::storer::{PartFile, StoreFormat};
use crate::text::output::{LineFormat, Losses, as_tuples, names};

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

    #[inline]
    fn write_value(&self, value: Cell, out: &mut Vec<u8>) {
        let (start, delimiter) = (out.len(), self.options.delimiter);
        java::to_string(value, out);
        let is_special =
            |byte: &u8| (*byte == delimiter) | (*byte == b'"') | (*byte == b'\n') | (*byte == b'\r');
        if out[start..].iter().fold(false, |found, byte| found | is_special(byte)) {
            self.write_special(&out.split_off(start), out);
        }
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
        let tuples = as_tuples(columns, &self.shape)?;
        let reader = Reader::new(&tuples)?;
        for row in 0..tuples.len() {
            let mut ends_in_null = true;
            for (at, value) in reader.cell(row).items().enumerate() {
                if at > 0 {
                    out.push(self.options.delimiter);
                }
                ends_in_null = value.is_null();
                self.write_value(value, out);
            }
            // Pig adds the CR to the last value, so a row without one gets none.
            if self.options.line_ends == LineEnds::Windows && !ends_in_null {
                out.push(b'\r');
            }
            out.push(b'\n');
        }
        Ok(())
    }

    fn header(&self) -> Option<Vec<u8>> {
        let fields = self.shape.fields().filter(|_| self.options.header == HeaderRule::Write)?;
        let mut header = Vec::new();
        for name in names(fields) {
            self.write_value(Cell::Text(name.as_bytes()), &mut header);
            header.push(self.options.delimiter);
        }
        *header.last_mut()? = b'\n';
        Some(header)
    }
}
