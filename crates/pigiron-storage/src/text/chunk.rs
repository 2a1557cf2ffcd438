//! A buffer of indexed records, as the engine sees it.

use std::sync::{Arc, OnceLock};

use arrow::array::{ArrayRef, BinaryViewArray, UInt32Array};
use arrow::buffer::OffsetBuffer;
use pigiron_types::{Shape, Type};
use pigiron_values::{Converted, Settings, cast, ragged_array};

use super::advice;
use super::columns::{Text, flawless};
use super::index::Index;
use super::masks::Level;
use super::records::Records;
use crate::error::Result;
use crate::loader::Chunk;

pub struct TextChunk {
    pub records: Records,
    pub index: Index,
    pub is_utf8: OnceLock<bool>,
    /// `None` for TextLoader, whose one field is the line.
    pub delimiter: Option<u8>,
    /// The value of a first field that the file does not hold.
    pub tag: Option<Vec<u8>>,
    pub source: Shape,
    pub level: Level,
}

impl TextChunk {
    pub fn new(delimiter: Option<u8>, source: Shape) -> TextChunk {
        let (records, index, is_utf8) = Default::default();
        TextChunk { records, index, is_utf8, delimiter, tag: None, source, level: Level::best() }
    }
    pub fn bytes(&self) -> &[u8] {
        &self.records.buffer[..self.records.len]
    }

    pub fn is_utf8(&self) -> bool {
        self.index.is_ascii || *self.is_utf8.get_or_init(|| simdutf8::basic::from_utf8(self.bytes()).is_ok())
    }

    fn text(&self, as_chararray: bool) -> Text<'_> {
        // A delimiter above 127 could cut a character of a valid buffer in two.
        let is_utf8 = as_chararray && self.delimiter.is_none_or(|byte| byte.is_ascii()) && self.is_utf8();
        Text {
            buffer: &self.records.buffer,
            is_utf8,
            empty_is_null: self.delimiter.is_some(),
            level: self.level,
        }
    }

    /// A field's position in the file; `None` for the tag.
    pub fn position(&self, field: usize) -> Option<usize> {
        field.checked_sub(usize::from(self.tag.is_some()))
    }

    fn field(&self, field: usize, ty: &Type, rows: Option<&[u32]>, settings: &Settings) -> Result<Converted> {
        if let Some(position) = self.position(field) {
            let mut text = self.text(*ty == Type::CharArray);
            // TextLoader's only field may be empty, but any other is absent.
            text.empty_is_null |= position > 0;
            return text.convert(&self.index.spans(position, rows), ty, settings);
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
        let (mut spans, mut offsets) = (Vec::with_capacity(count * self.index.width(0)), vec![0]);
        for at in 0..count {
            self.index.push_record(rows.map_or(at, |rows| rows[at] as usize), &mut spans);
            offsets.push(spans.len() as i32);
        }
        let records =
            ragged_array(OffsetBuffer::new(offsets.into()), Arc::new(self.text(false).bytes(&spans)), None);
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
        self.index.len()
    }

    fn width(&self) -> Option<usize> {
        Some(self.index.common_width()? + usize::from(self.tag.is_some()))
    }

    fn column(
        &self,
        field: Option<usize>,
        ty: &Type,
        rows: Option<&[u32]>,
        settings: &Settings,
    ) -> Result<Converted> {
        let Some(field) = field else { return Ok(flawless(self.whole_records(rows)?)) };
        // A saved schema types the text first, and the script's own type is a cast of that.
        match self.source.fields().and_then(|fields| fields.get(field)) {
            Some(saved) if !saved.ty.same_layout(ty) && saved.ty != Type::Bytes => {
                let first = self.field(field, &saved.ty, rows, settings)?;
                let second = cast(&first.array, ty, settings)?;
                let first_failure = first.first_failure.into_iter().chain(second.first_failure).min();
                Ok(Converted {
                    array: second.array,
                    failures: first.failures + second.failures,
                    first_failure,
                })
            }
            _ => self.field(field, ty, rows, settings),
        }
    }

    fn field_text(&self, field: usize, row: usize) -> String {
        let bytes = match self.position(field) {
            Some(position) => &self.bytes()[self.index.span(row, position).range()],
            None => self.tag.as_deref().unwrap_or_default(),
        };
        String::from_utf8_lossy(bytes).into_owned()
    }

    fn advice(&self, wanted: &[(usize, Type)]) -> Vec<String> {
        advice::advise(self, wanted)
    }
}
