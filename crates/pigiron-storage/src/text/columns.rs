//! Fields to arrays, a column at a time. Text becomes views into the buffer, without a copy.

use std::sync::Arc;

use arrow::array::{ArrayRef, BinaryViewArray, PrimitiveArray};
use arrow::buffer::{BooleanBuffer, Buffer, NullBuffer};
use arrow::datatypes::{ArrowPrimitiveType, Float32Type, Float64Type, Int32Type, Int64Type};
use pigiron_types::Type;
use pigiron_values::{Converted, Settings, cast, parse};

use super::digits;
use super::index::Span;
use crate::error::Result;

/// A padded buffer that spans point into.
pub struct Text<'a> {
    pub buffer: &'a Buffer,
    /// Every field is valid UTF-8.
    pub is_utf8: bool,
    /// PigStorage gives null for an empty field, and TextLoader an empty value.
    pub empty_is_null: bool,
}

impl Text<'_> {
    pub fn convert(&self, spans: &[Span], ty: &Type, settings: &Settings) -> Result<Converted> {
        let int = |text: &[u8], span| digits::long(text, span).and_then(|long| i32::try_from(long).ok());
        Ok(match ty {
            Type::Int => self.numbers::<Int32Type>(spans, int, parse::int),
            Type::Long => self.numbers::<Int64Type>(spans, digits::long, parse::long),
            Type::Float => self.numbers::<Float32Type>(spans, digits::float, parse::float),
            Type::Double => self.numbers::<Float64Type>(spans, digits::double, parse::double),
            Type::Bytes => flawless(Arc::new(self.bytes(spans))),
            Type::CharArray if self.is_utf8 => flawless(self.valid_text(spans)),
            _ => cast(&(Arc::new(self.bytes(spans)) as ArrayRef), ty, settings)?,
        })
    }

    fn numbers<T: ArrowPrimitiveType>(
        &self,
        spans: &[Span],
        plain: impl Fn(&[u8], Span) -> Option<T::Native>,
        general: fn(&[u8]) -> Option<T::Native>,
    ) -> Converted {
        let text = self.buffer.as_slice();
        let mut values = vec![T::Native::default(); spans.len()];
        let mut valid = vec![u64::MAX; spans.len().div_ceil(64)];
        let (mut nulls, mut failures, mut first_failure) = (0, 0, None);
        for (row, (span, value)) in spans.iter().zip(&mut values).enumerate() {
            if span.len > 0 {
                if let Some(number) = plain(text, *span).or_else(|| general(&text[span.range()])) {
                    *value = number;
                    continue;
                }
                failures += 1;
                first_failure.get_or_insert(row);
            }
            valid[row / 64] &= !(1 << (row % 64));
            nulls += 1;
        }
        let nulls = (nulls > 0).then(|| NullBuffer::new(BooleanBuffer::new(valid.into(), 0, spans.len())));
        Converted { array: Arc::new(PrimitiveArray::<T>::new(values.into(), nulls)), failures, first_failure }
    }

    #[allow(unsafe_code)]
    pub fn bytes(&self, spans: &[Span]) -> BinaryViewArray {
        let text = self.buffer.as_slice();
        let views: Vec<u128> = spans.iter().map(|span| view(text, *span)).collect();
        let (shortest, longest) =
            spans.iter().fold((u32::MAX, 0), |(low, high), span| (low.min(span.len), high.max(span.len)));
        let nulls = (self.empty_is_null && shortest == 0)
            .then(|| NullBuffer::new(BooleanBuffer::collect_bool(spans.len(), |row| spans[row].len > 0)));
        // Short values lie in their views, and then the array need not keep the buffer alive.
        let buffers = if longest > 12 { vec![self.buffer.clone()] } else { Vec::new() };
        // SAFETY: `view` builds each view from a span of the buffer. Checking them again would double this
        // function's time; the test below does it.
        unsafe { BinaryViewArray::new_unchecked(views.into(), buffers, nulls) }
    }

    #[allow(unsafe_code)]
    fn valid_text(&self, spans: &[Span]) -> ArrayRef {
        // SAFETY: the whole buffer was validated at once, which is many times quicker than field by field.
        Arc::new(unsafe { self.bytes(spans).to_string_view_unchecked() })
    }
}

pub fn flawless(array: ArrayRef) -> Converted {
    Converted { array, failures: 0, first_failure: None }
}

/// For each length, the bytes that a view holds itself: all of up to twelve, and otherwise the first four.
const HELD: [u128; 14] = {
    let (mut masks, mut len) = ([u32::MAX as u128; 14], 0);
    while len <= 12 {
        masks[len] = (1 << (8 * len)) - 1;
        len += 1;
    }
    masks
};

/// Arrow's 16-byte view, built without a branch: short and long values often alternate.
#[inline(always)]
fn view(text: &[u8], span: Span) -> u128 {
    let start = span.start as usize;
    let head = text
        .get(start..start + 16)
        .and_then(|bytes| bytes.first_chunk())
        .map_or(0, |bytes| u128::from_le_bytes(*bytes));
    let offset = if span.len > 12 { span.start } else { 0 };
    (head & HELD[span.len.min(13) as usize]) << 32 | u128::from(span.len) | u128::from(offset) << 96
}

#[cfg(test)]
mod tests {
    use arrow::array::{Array, StringViewArray};

    use super::*;

    #[test]
    fn unchecked_views_equal_checked_ones() {
        let line = "a quick brown fox jumps over the lazy dog";
        let buffer = Buffer::from_vec(format!("{line:<120}").into_bytes());
        let spans: Vec<_> = (0..20).flat_map(|start| (0..20).map(move |len| Span { start, len })).collect();
        let fast = Text { buffer: &buffer, is_utf8: true, empty_is_null: true }.valid_text(&spans);
        fast.to_data().validate_full().unwrap();
        let safe: StringViewArray =
            spans.iter().map(|span| (span.len > 0).then(|| &line[span.range()])).collect();
        assert_eq!(fast.to_data(), safe.to_data());
    }
}
