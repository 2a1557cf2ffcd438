//! Rows as lines of text: the hot path of STORE and DUMP.

use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryViewArray};

use crate::cell::Data;
use crate::{Reader, Result, ValueError, Views, print, view_at};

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

    /// Appends a line per row. With `ragged`, each column is a tuple, and their members are the row.
    pub fn write(&self, columns: &[ArrayRef], ragged: bool, out: &mut Vec<u8>) -> Result<()> {
        let rows = columns.first().map_or(0, |column| column.len());
        let readers = Reader::all(columns)?;
        out.reserve(rows * (columns.len() * 12 + 3));
        self.print(&readers, rows, ragged, out, |_| {});
        Ok(())
    }

    /// Each row's line, without its end, as raw bytes.
    pub fn lines_of(&self, columns: &[ArrayRef], ragged: bool) -> Result<ArrayRef> {
        let rows = columns.first().map_or(0, |column| column.len());
        let (mut text, mut ends) =
            (Vec::with_capacity(rows * (columns.len() * 12 + 3)), Vec::with_capacity(rows));
        self.print(&Reader::all(columns)?, rows, ragged, &mut text, |end| ends.push(end));
        if u32::try_from(text.len()).is_err() {
            return Err(ValueError::new("a batch of rows is more than 4 GB of text"));
        }
        text.extend_from_slice(&[0; 16]);
        let starts = std::iter::once(0).chain(ends.iter().copied());
        let views = starts
            .zip(&ends)
            .map(|(start, end)| view_at(&text[start..], (end - 1 - start) as u32, 0, start as u32))
            .collect();
        Ok(Arc::new(BinaryViewArray::try_new(views, vec![text.into()], None)?))
    }

    #[inline(always)]
    fn print(
        &self,
        readers: &[Reader],
        rows: usize,
        ragged: bool,
        out: &mut Vec<u8>,
        ended: impl FnMut(usize),
    ) {
        let delimiter = self.delimiter;
        if ragged {
            self.lines(rows, out, ended, |row, out| {
                readers.iter().for_each(|tuple| tuple.print_members(row, delimiter, out))
            });
        } else {
            self.lines(rows, out, ended, |row, out| print_each(readers, row, delimiter, out));
        }
    }

    #[inline(always)]
    fn lines(
        &self,
        rows: usize,
        out: &mut Vec<u8>,
        mut ended: impl FnMut(usize),
        fields: impl Fn(usize, &mut Vec<u8>),
    ) {
        for row in 0..rows {
            if self.parentheses {
                enclosed(*b"()", out, |out| fields(row, out));
                out.push(b'\n');
            } else {
                ended_by(b'\n', out, |out| fields(row, out));
            }
            ended(out.len());
        }
    }
}

#[inline(always)]
fn print_each(readers: &[Reader], row: usize, delimiter: u8, out: &mut Vec<u8>) {
    for reader in readers {
        reader.print(row, out);
        out.push(delimiter);
    }
}

/// `items` puts a delimiter after each item, and the last one gives way to `end`.
#[inline(always)]
fn ended_by(end: u8, out: &mut Vec<u8>, items: impl FnOnce(&mut Vec<u8>)) {
    let start = out.len();
    items(out);
    match out[start..].last_mut() {
        Some(last) => *last = end,
        None => out.push(end),
    }
}

#[inline(always)]
fn enclosed(brackets: [u8; 2], out: &mut Vec<u8>, items: impl FnOnce(&mut Vec<u8>)) {
    out.push(brackets[0]);
    ended_by(brackets[1], out, items);
}

impl Reader<'_> {
    /// Appends the value's text.
    #[inline(always)]
    pub fn print(&self, row: usize, out: &mut Vec<u8>) {
        if self.is_null(row) {
            return;
        }
        match &self.data {
            Data::Text(views) | Data::Bytes(views) => views.append_to::<48>(row, out),
            Data::Int(values) => print::long(values[row].into(), out),
            Data::Long(values) => print::long(values[row], out),
            Data::Double(values) => print::double(values[row], out),
            _ => self.print_other(row, out),
        }
    }

    #[inline(never)]
    fn print_other(&self, row: usize, out: &mut Vec<u8>) {
        match &self.data {
            Data::Tuple(members) => enclosed(*b"()", out, |out| print_each(members, row, b',', out)),
            Data::Bag(at, tuples) => enclosed(*b"{}", out, |out| {
                tuples.print_rows(at[row] as usize..at[row + 1] as usize, b',', out)
            }),
            _ => print::cell(self.cell(row), out),
        }
    }

    /// A null tuple is one null field.
    fn print_members(&self, row: usize, delimiter: u8, out: &mut Vec<u8>) {
        match &self.data {
            _ if self.is_null(row) => out.push(delimiter),
            Data::Tuple(members) => print_each(members, row, delimiter, out),
            Data::Ragged(at, members) => {
                members.print_rows(at[row] as usize..at[row + 1] as usize, delimiter, out)
            }
            _ => self.print_rows(row..row + 1, delimiter, out),
        }
    }

    fn print_rows(&self, rows: std::ops::Range<usize>, delimiter: u8, out: &mut Vec<u8>) {
        rows.for_each(|row| print_each(std::slice::from_ref(self), row, delimiter, out));
    }
}

impl Views<'_> {
    /// Values of up to `USUAL` bytes are copied as blocks of that size, which needs no call and no loop.
    #[inline(always)]
    pub fn append_to<const USUAL: usize>(&self, row: usize, out: &mut Vec<u8>) {
        let (rest, length) = self.rest_without_branch(row);
        match rest.first_chunk::<USUAL>() {
            Some(block) if length <= USUAL => print::prefix(block, length, out),
            _ => out.extend_from_slice(&rest[..length]),
        }
    }
}
