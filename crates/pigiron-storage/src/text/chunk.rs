//! The records of PigStorage and TextLoader, as the engine sees them.

use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryViewArray, UInt32Array};
use arrow::buffer::OffsetBuffer;
use pigiron_types::{Shape, Type};
use pigiron_values::{Converted, Settings, cast, ragged_array};

use super::advice::{self, Loaded, Sample};
use super::columns::Text;
use super::lines::Lines;
use super::schema_file;
use crate::error::Result;
use crate::loader::{Chunk, ChunkReader, Flaw};

pub struct TextChunk {
    pub lines: Lines,
    /// `None` for TextLoader, whose one field is the line.
    pub delimiter: Option<u8>,
    /// The value of a first field that the file does not hold.
    pub tag: Option<Vec<u8>>,
    pub source: Shape,
    pub notes_empty_lines: bool,
}

impl ChunkReader for TextChunk {
    fn next_chunk(&mut self) -> Result<Option<&dyn Chunk>> {
        if !self.lines.next(self.delimiter)? {
            return Ok(None);
        }
        if self.notes_empty_lines {
            self.lines.note_empty_lines();
        }
        Ok(Some(self))
    }
}

impl TextChunk {
    fn text(&self) -> Text<'_> {
        Text { empty_is_null: self.delimiter.is_some(), ..self.lines.text(self.delimiter) }
    }

    /// A field's position in the file; `None` for the tag.
    fn position(&self, field: usize) -> Option<usize> {
        field.checked_sub(usize::from(self.tag.is_some()))
    }

    fn field(&self, field: usize, ty: &Type, rows: Option<&[u32]>, settings: &Settings) -> Result<Converted> {
        if let Some(position) = self.position(field) {
            let mut text = self.text();
            // TextLoader's only field may be empty, but any other is absent.
            text.empty_is_null |= position > 0;
            return text.convert(&self.lines.index.spans(position, rows), ty, settings);
        }
        let repeat = UInt32Array::from_value(0, rows.map_or(self.len(), <[u32]>::len));
        Ok(cast(
            &arrow::compute::take(&BinaryViewArray::from_iter_values(&self.tag), &repeat, None)?,
            ty,
            settings,
        )?)
    }

    fn whole_records(&self, rows: Option<&[u32]>) -> Result<ArrayRef> {
        let count = rows.map_or(self.len(), <[u32]>::len);
        let (spans, offsets) = self.lines.all_fields(rows, |_, _| {});
        let records = ragged_array(offsets, Arc::new(self.text().bytes(&spans)), None);
        let Some(tag) = &self.tag else { return Ok(records) };
        let tags = Arc::new(BinaryViewArray::from_iter_values(std::iter::repeat_n(tag, count)));
        Ok(pigiron_values::concat(&[
            ragged_array(OffsetBuffer::from_repeated_length(1, count), tags, None),
            records,
        ])?)
    }
}

impl Chunk for TextChunk {
    fn len(&self) -> usize {
        self.lines.index.len()
    }

    fn width(&self) -> Option<usize> {
        Some(self.lines.index.common_width()? + usize::from(self.tag.is_some()))
    }

    fn column(
        &self,
        field: Option<usize>,
        ty: &Type,
        rows: Option<&[u32]>,
        settings: &Settings,
    ) -> Result<Converted> {
        let Some(field) = field else { return Ok(Converted::clean(self.whole_records(rows)?)) };
        schema_file::as_saved(&self.source, field, ty, settings, |ty| self.field(field, ty, rows, settings))
    }

    fn flaws(&self) -> &[Flaw] {
        &self.lines.flaws
    }

    fn field_text(&self, field: usize, row: usize) -> String {
        let bytes = match self.position(field) {
            Some(position) => self.lines.get(self.lines.index.span(row, position)),
            None => self.tag.as_deref().unwrap_or_default(),
        };
        String::from_utf8_lossy(bytes).into_owned()
    }

    fn advice(&self, wanted: &[(usize, Type)]) -> Vec<String> {
        let mut advice = advice::encoding(&self.lines, wanted);
        if let Some(delimiter) = self.delimiter.filter(|delimiter| *delimiter != b'\n') {
            let wanted = wanted.iter().filter_map(|(field, ty)| Some((self.position(*field)?, ty.clone())));
            let sample = Sample::of(&self.lines, |span| self.lines.get(span).to_vec());
            advice.extend(sample.advise(Loaded::Plainly, delimiter, &wanted.collect::<Vec<_>>()));
        }
        advice
    }
}
