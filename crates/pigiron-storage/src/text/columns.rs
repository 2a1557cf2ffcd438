//! Fields to arrays, a column at a time. Text becomes views into the buffer, without a copy.

use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryViewArray, PrimitiveArray};
use arrow::buffer::{BooleanBuffer, Buffer, NullBuffer};
use arrow::datatypes::{ArrowPrimitiveType, Float32Type, Float64Type, Int32Type, Int64Type};
use pigiron_types::Type;
use pigiron_values::{Converted, Settings, bytes_to_text, cast, parse, view_at, with_nulls};

use super::digits::{Number, PlainNumbers};
use super::index::Span;
use super::lines::Lines;
use super::masks::Level;
use super::records::{PADDING, Records};
use crate::error::Result;

/// A padded buffer that spans point into.
pub struct Text<'a> {
    pub buffer: &'a Buffer,
    /// If these are UTF-8, so is every field.
    pub whole: Option<&'a Lines>,
    /// PigStorage gives null for an empty field, and TextLoader an empty value.
    pub empty_is_null: bool,
    pub level: Level,
}

impl Text<'_> {
    pub fn convert(&self, spans: &[Span], ty: &Type, settings: &Settings) -> Result<Converted> {
        Ok(match ty {
            Type::Int => self.numbers::<Int32Type>(spans, parse::int),
            Type::Long => self.numbers::<Int64Type>(spans, parse::long),
            Type::Float => self.numbers::<Float32Type>(spans, parse::float),
            Type::Double => self.numbers::<Float64Type>(spans, parse::double),
            Type::Bytes => Converted::clean(Arc::new(self.bytes(spans))),
            Type::CharArray => Converted::clean(self.text(spans)),
            _ => cast(&(Arc::new(self.bytes(spans)) as ArrayRef), ty, settings)?,
        })
    }

    /// Converts what `write` makes of each span's bytes, which must be UTF-8 if they are.
    pub fn convert_rewritten(
        &self,
        spans: &[Span],
        ty: &Type,
        settings: &Settings,
        mut write: impl FnMut(usize, &[u8], &mut Vec<u8>),
    ) -> Result<Converted> {
        let mut text =
            Vec::with_capacity(spans.iter().map(|span| span.len as usize).sum::<usize>() + PADDING);
        let rewrite = |(at, span): (usize, &Span)| {
            let start = text.len();
            write(at, &self.buffer[span.range()], &mut text);
            Span::of(start..text.len())
        };
        let spans: Vec<_> = spans.iter().enumerate().map(rewrite).collect();
        Text { buffer: &Records::of(text).buffer, ..*self }.convert(&spans, ty, settings)
    }

    fn numbers<T: ArrowPrimitiveType<Native: Number>>(
        &self,
        spans: &[Span],
        general: fn(&[u8]) -> Option<T::Native>,
    ) -> Converted {
        let text = self.buffer.as_slice();
        let mut numbers = PlainNumbers::new(text, spans);
        self.level.run(&mut numbers);
        let PlainNumbers { mut values, plain: mut valid, .. } = numbers;
        let others = !&BooleanBuffer::new(Buffer::from_slice_ref(&valid), 0, spans.len());
        let (mut failures, mut first_failure) = (0, None);
        for row in others.set_indices() {
            let number = (spans[row].len > 0).then(|| general(&text[spans[row].range()]));
            values[row] = number.flatten().unwrap_or_default();
            match number {
                Some(Some(_)) => valid[row / 64] |= 1 << (row % 64),
                Some(None) => (failures, first_failure) = (failures + 1, first_failure.or(Some(row))),
                None => {}
            }
        }
        let nulls = Some(NullBuffer::new(BooleanBuffer::new(valid.into(), 0, spans.len())))
            .filter(|nulls| nulls.null_count() > 0);
        Converted { array: Arc::new(PrimitiveArray::<T>::new(values.into(), nulls)), failures, first_failure }
    }

    #[allow(unsafe_code)]
    pub fn bytes(&self, spans: &[Span]) -> BinaryViewArray {
        let text = self.buffer.as_slice();
        let views: Vec<u128> =
            spans.iter().map(|span| view_at(&text[span.start as usize..], span.len, 0, span.start)).collect();
        let (shortest, longest) =
            spans.iter().fold((u32::MAX, 0), |(low, high), span| (low.min(span.len), high.max(span.len)));
        let nulls = (self.empty_is_null && shortest == 0)
            .then(|| NullBuffer::new(BooleanBuffer::collect_bool(spans.len(), |row| spans[row].len > 0)));
        // Short values lie in their views, and then the array need not keep the buffer alive.
        let buffers = if longest > 12 { vec![self.buffer.clone()] } else { Vec::new() };
        // SAFETY: `view_at` builds each view from a span of the buffer. Checking them again would double this
        // function's time; the test below does it.
        unsafe { BinaryViewArray::new_unchecked(views.into(), buffers, nulls) }
    }

    #[allow(unsafe_code)]
    fn text(&self, spans: &[Span]) -> ArrayRef {
        let bytes = self.bytes(spans);
        // Values that all lie in their views are sooner checked than the buffer.
        let is_long = !bytes.data_buffers().is_empty();
        if !self.whole.is_some_and(|lines| lines.index.is_ascii || (is_long && lines.is_utf8())) {
            return Arc::new(bytes_to_text(&bytes));
        }
        // SAFETY: the whole buffer was validated at once, which is many times quicker than field by field.
        Arc::new(unsafe { bytes.to_string_view_unchecked() })
    }
}

/// Counts as failures the rows that are null although they had a value.
pub fn counted(array: ArrayRef, had_value: impl Fn(usize) -> bool) -> Converted {
    let nulls = array.nulls().map(|nulls| !nulls.inner());
    let mut failed =
        nulls.iter().flat_map(BooleanBuffer::set_indices).filter(|row| had_value(*row)).peekable();
    let first_failure = failed.peek().copied();
    Converted { failures: failed.count(), first_failure, array }
}

pub fn null_unless(converted: Converted, is_present: impl Fn(usize) -> bool) -> Result<Converted> {
    let present = NullBuffer::new(BooleanBuffer::collect_bool(converted.array.len(), is_present));
    Ok(Converted { array: with_nulls(&converted.array, Some(&present))?, ..converted })
}

/// Each of `rows`, or of all `count`.
pub fn of_rows<T>(rows: Option<&[u32]>, count: usize, of_row: impl Fn(usize) -> T) -> Vec<T> {
    match rows {
        Some(rows) => rows.iter().map(|row| of_row(*row as usize)).collect(),
        None => (0..count).map(of_row).collect(),
    }
}

#[cfg(test)]
mod tests {
    use arrow::array::{Array, StringViewArray};

    use super::*;
    use crate::text::records::RecordReader;
    use crate::text::terminator::Terminator;

    #[test]
    fn unchecked_views_equal_checked_ones() {
        let line = "a quick brown fox jumps over the lazy dog";
        let input = Box::new(std::io::Cursor::new(line));
        let mut lines = Lines::new(String::new(), RecordReader::new(input, Terminator::Line, 100));
        lines.next(None).unwrap();
        let spans: Vec<_> = (0..20).flat_map(|start| (0..20).map(move |len| Span { start, len })).collect();
        let fast = Text { empty_is_null: true, ..lines.text(None) }.text(&spans);
        fast.to_data().validate_full().unwrap();
        let safe: StringViewArray =
            spans.iter().map(|span| (span.len > 0).then(|| &line[span.range()])).collect();
        assert_eq!(fast.to_data(), safe.to_data());
    }
}
