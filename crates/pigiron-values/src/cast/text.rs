//! The text of tuples, bags and maps, such as `{(1,[k#v])}`.
//!
//! Pig scans such text rather than parsing it: it skips to the opening bracket, looks for the next
//! delimiter that the schema calls for, and ignores what follows the closing bracket. The scan here
//! finds one level of parts, as views into the text. It recurses only as deep as the schema is,
//! however deep the brackets in the data go.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, NullBufferBuilder};
use pigiron_types::{Shape, Type};

use crate::{BytesBuilder, ListsBuilder, Result, Views, bytes_to_text, tuple_array};

/// Values of the complex type `to`, except that their parts are still raw bytes. Null where malformed.
pub(super) fn split(array: &ArrayRef, to: &Type) -> Result<ArrayRef> {
    let (views, rows) = (Views::of(array)?, array.len());
    let width = match to {
        Type::Tuple(Shape::Known(fields)) => fields.len(),
        Type::Map(_) => 2,
        _ => 1,
    };
    let mut columns: Vec<_> = (0..width).map(|_| BytesBuilder::sharing(views, rows)).collect();
    let (mut lists, mut valid_rows) = (ListsBuilder::new(rows), NullBufferBuilder::new(rows));
    let mut parts = Vec::new();
    for row in 0..rows {
        parts.clear();
        let valid = array.is_valid(row) && scan(views.get(row), to, &mut |part| parts.push(part)).is_some();
        match to {
            Type::Tuple(Shape::Known(_)) if !valid => columns.iter_mut().for_each(BytesBuilder::push_null),
            _ if !valid => {}
            Type::Tuple(Shape::Known(_)) => {
                columns.iter_mut().zip(&parts).for_each(|(column, part)| column.push_part(row, part));
            }
            Type::Map(_) => push_entries(row, parts.as_chunks().0, &mut columns),
            _ => parts.iter().for_each(|part| columns[0].push_part(row, part)),
        }
        lists.end(columns[0].count(), valid);
        valid_rows.append(valid);
    }
    let mut columns: Vec<_> = columns.into_iter().map(BytesBuilder::finish).collect();
    match to {
        Type::Tuple(Shape::Known(_)) => Ok(tuple_array(columns, valid_rows.finish())),
        Type::Tuple(Shape::Ragged(_)) => lists.finish(columns.remove(0)).into_ragged(),
        Type::Bag(shape, _) => Ok(lists.finish(split(&columns[0], &Type::Tuple(shape.clone()))?).into_bag()),
        _ => {
            columns[0] = Arc::new(bytes_to_text(columns[0].as_binary_view()));
            lists.finish(tuple_array(columns, None)).into_map()
        }
    }
}

/// The last entry of a key wins, and an empty value is null.
fn push_entries(row: usize, entries: &[[&[u8]; 2]], columns: &mut [BytesBuilder<'_>]) {
    let last_of_key: Option<foldhash::HashMap<&[u8], usize>> = (entries.len() > 16)
        .then(|| entries.iter().enumerate().map(|(index, [key, _])| (*key, index)).collect());
    for (index, [key, value]) in entries.iter().enumerate() {
        let replaced = match &last_of_key {
            Some(last) => last.get(key) != Some(&index),
            None => entries[index + 1..].iter().any(|[later, _]| later == key),
        };
        if !replaced {
            columns[0].push_part(row, key);
            if value.is_empty() { columns[1].push_null() } else { columns[1].push_part(row, value) }
        }
    }
}

type Found<'f, 'a> = &'f mut dyn FnMut(&'a [u8]);

/// Reports the parts of the complex value in `text`, and returns what follows it.
fn scan<'a>(text: &'a [u8], ty: &Type, found: Found<'_, 'a>) -> Option<&'a [u8]> {
    match ty {
        Type::Tuple(shape) => scan_tuple(text, shape, found),
        Type::Bag(shape, _) => scan_bag(text, shape, found),
        Type::Map(values) => scan_map(text, values, found),
        _ => Some(text),
    }
}

fn scan_tuple<'a>(text: &'a [u8], shape: &Shape, found: Found<'_, 'a>) -> Option<&'a [u8]> {
    let (_, b'(', mut rest) = until(text, b'(', b'}')? else { return None };
    let Shape::Known(fields) = shape else {
        loop {
            let (member, delimiter, after) = until_unbracketed(rest, b')')?;
            found(member);
            rest = after;
            if delimiter == b')' {
                return Some(rest);
            }
        }
    };
    for (index, field) in fields.iter().enumerate() {
        let delimiter = if index + 1 == fields.len() { b')' } else { b',' };
        let (_, _, after) = until(scan(rest, &field.ty, &mut |_| ())?, delimiter, delimiter)?;
        found(&rest[..rest.len() - after.len() - 1]);
        rest = after;
    }
    Some(rest)
}

fn scan_bag<'a>(text: &'a [u8], shape: &Shape, found: Found<'_, 'a>) -> Option<&'a [u8]> {
    let (_, _, mut rest) = until(text, b'{', b'{')?;
    loop {
        if let (_, b'}', after) = until(rest, b'(', b'}')? {
            return Some(after);
        }
        let after_tuple = scan_tuple(rest, shape, &mut |_| ())?;
        found(&rest[..rest.len() - after_tuple.len()]);
        match until(after_tuple, b',', b'}')? {
            (_, b'}', after) => return Some(after),
            (_, _, after) => rest = after,
        }
    }
}

/// Reports keys and values in turn.
fn scan_map<'a>(text: &'a [u8], values: &Type, found: Found<'_, 'a>) -> Option<&'a [u8]> {
    let (_, _, mut rest) = until(text, b'[', b'[')?;
    if let [b']', after @ ..] = rest {
        return Some(after);
    }
    loop {
        let (key, _, after_key) = until(rest, b'#', b'#').filter(|(key, ..)| !key.is_empty())?;
        let (value, delimiter, after) = until_unbracketed(after_key, b']')?;
        if !value.is_empty() {
            scan(value, values, &mut |_| ())?;
        }
        found(key);
        found(value);
        rest = after;
        if delimiter == b']' {
            return Some(rest);
        }
    }
}

/// Splits at the first of two bytes: what is before it, which one it is, and what is after.
#[inline]
fn until(text: &[u8], one: u8, other: u8) -> Option<(&[u8], u8, &[u8])> {
    let at = text.iter().position(|&byte| byte == one || byte == other)?;
    Some((&text[..at], text[at], &text[at + 1..]))
}

/// Splits at the first comma or `closer` outside all brackets.
fn until_unbracketed(text: &[u8], closer: u8) -> Option<(&[u8], u8, &[u8])> {
    let mut awaited = Vec::new();
    for (at, &byte) in text.iter().enumerate() {
        match byte {
            b'(' => awaited.push(b')'),
            b'[' => awaited.push(b']'),
            b'{' => awaited.push(b'}'),
            _ if awaited.is_empty() && (byte == b',' || byte == closer) => {
                return Some((&text[..at], byte, &text[at + 1..]));
            }
            b')' | b']' | b'}' if *awaited.last()? == byte => drop(awaited.pop()),
            // A stray bracket spoils a tuple, but inside brackets a map passes over it.
            b')' | b']' | b'}' if closer == b')' => return None,
            _ => {}
        }
    }
    None
}
