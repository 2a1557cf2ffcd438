//! Records whose fields were all found as they were read: the groups of a pattern, or an XML element.

use arrow::buffer::OffsetBuffer;
use pigiron_types::Type;
use pigiron_values::{Converted, Settings, ragged_array};

use super::advice;
use super::columns::{null_unless, of_rows};
use super::index::Span;
use super::lines::Lines;
use crate::error::Result;
use crate::loader::{Chunk, Flaw};

type Rewrite = fn(&[u8], &mut Vec<u8>);

pub struct Table {
    pub lines: Lines,
    pub width: usize,
    /// Where each row lies in the buffer.
    pub rows: Vec<Span>,
    /// Row after row.
    pub fields: Vec<Option<Span>>,
    /// Appends the value of a field, where that is not simply its bytes.
    pub rewrite: Option<Rewrite>,
}

impl Table {
    pub fn new(lines: Lines, width: usize) -> Table {
        Table { lines, width, rows: Vec::new(), fields: Vec::new(), rewrite: None }
    }

    fn field(&self, row: usize, field: usize) -> Option<Span> {
        self.fields[row * self.width..][..self.width].get(field).copied().flatten()
    }

    fn convert(&self, fields: &[Option<Span>], ty: &Type, settings: &Settings) -> Result<Converted> {
        let spans: Vec<Span> = fields.iter().map(|field| field.unwrap_or_default()).collect();
        let text = self.lines.text(None);
        let converted = match self.rewrite {
            Some(rewrite) => {
                text.convert_rewritten(&spans, ty, settings, |_, bytes, out| rewrite(bytes, out))?
            }
            None => text.convert(&spans, ty, settings)?,
        };
        null_unless(converted, |at| fields[at].is_some())
    }
}

impl Chunk for Table {
    fn len(&self) -> usize {
        self.rows.len()
    }

    fn width(&self) -> Option<usize> {
        Some(self.width)
    }

    fn column(
        &self,
        field: Option<usize>,
        ty: &Type,
        rows: Option<&[u32]>,
        settings: &Settings,
    ) -> Result<Converted> {
        if let Some(field) = field {
            return self.convert(&of_rows(rows, self.len(), |row| self.field(row, field)), ty, settings);
        }
        let records = of_rows(rows, self.len(), |row| &self.fields[row * self.width..][..self.width]);
        let fields = self.convert(&records.concat(), &Type::Bytes, settings)?.array;
        Ok(Converted::clean(ragged_array(
            OffsetBuffer::from_repeated_length(self.width, records.len()),
            fields,
            None,
        )))
    }

    fn lines_before(&self, row: usize) -> usize {
        self.lines.ended_before(self.rows.get(row).copied())
    }

    fn flaws(&self) -> &[Flaw] {
        &self.lines.flaws
    }

    fn field_text(&self, field: usize, row: usize) -> String {
        self.lines.shown(self.field(row, field).unwrap_or_default())
    }

    fn advice(&self, wanted: &[(usize, Type)]) -> Vec<String> {
        advice::encoding(&self.lines, wanted)
    }
}
