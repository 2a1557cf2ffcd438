//! Rows as lines of text: the hot path of STORE and DUMP.

use arrow::array::ArrayRef;

use crate::cell::Data;
use crate::{Reader, Result, ValueError, Views, print};

#[derive(Clone, Copy, Debug)]
pub struct RowWriter {
    delimiter: u8,
    parentheses: bool,
}

impl RowWriter {
    pub fn store(delimiter: u8) -> RowWriter {
        RowWriter { delimiter, parentheses: false }
    }

    pub fn dump() -> RowWriter {
        RowWriter { delimiter: b',', parentheses: true }
    }

    /// Appends a line per row. With `ragged`, the members of the one column are the row.
    pub fn write(&self, columns: &[ArrayRef], ragged: bool, out: &mut Vec<u8>) -> Result<()> {
        let rows = columns.first().map_or(0, |column| column.len());
        let readers = Reader::all(columns)?;
        out.reserve(rows * (columns.len() * 12 + 3));
        match readers.as_slice() {
            _ if !ragged => {
                for row in 0..rows {
                    self.line(readers.iter().map(|reader| (reader, row)), out);
                }
            }
            [tuples @ Reader { data: Data::Ragged(offsets, members), .. }] => {
                for row in 0..rows {
                    let end = offsets[if tuples.is_null(row) { row } else { row + 1 }];
                    self.line((offsets[row]..end).map(|member| (&**members, member as usize)), out);
                }
            }
            _ => return Err(ValueError::new("rows without a schema must be one column of tuples")),
        }
        Ok(())
    }

    #[inline(always)]
    fn line<'a>(&self, fields: impl ExactSizeIterator<Item = (&'a Reader<'a>, usize)>, out: &mut Vec<u8>) {
        if self.parentheses {
            out.push(b'(');
        }
        let last_delimiter = fields.len().min(1);
        for (reader, row) in fields {
            reader.print(row, out);
            out.push(self.delimiter);
        }
        out.truncate(out.len() - last_delimiter);
        if self.parentheses {
            out.push(b')');
        }
        out.push(b'\n');
    }
}

impl Reader<'_> {
    /// Appends the value's text.
    #[inline(always)]
    pub fn print(&self, row: usize, out: &mut Vec<u8>) {
        if self.is_null(row) {
            return;
        }
        match &self.data {
            Data::Text(views) | Data::Bytes(views) => views.append_to(row, out),
            Data::Int(values) => print::long(values[row].into(), out),
            Data::Long(values) => print::long(values[row], out),
            Data::Double(values) => print::double(values[row], out),
            _ => self.print_other(row, out),
        }
    }

    #[inline(never)]
    fn print_other(&self, row: usize, out: &mut Vec<u8>) {
        print::cell(self.cell(row), out);
    }
}

impl Views<'_> {
    /// Short values are copied as blocks of a fixed size, which needs no call and no loop.
    #[inline(always)]
    pub fn append_to(&self, row: usize, out: &mut Vec<u8>) {
        let (rest, length) = self.rest(row);
        match (rest.first_chunk::<12>(), rest.first_chunk::<48>()) {
            (Some(block), _) if length <= 12 => print::prefix(block, length, out),
            (_, Some(block)) if length <= 48 => print::prefix(block, length, out),
            _ => out.extend_from_slice(&rest[..length]),
        }
    }
}
