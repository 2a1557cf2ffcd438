//! The text of tuples, bags and maps, such as `{(1,[k#v])}`.
//!
//! Pig scans such text rather than parsing it: it skips to the opening bracket, looks for the next
//! delimiter that the schema calls for, and ignores what follows the closing bracket. The scan here
//! finds one level of parts, as views into the text. It recurses only as deep as the schema is,
//! however deep the brackets in the data go.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray};
use pigiron_types::{Shape, Type};

use crate::{BytesBuilder, ListsBuilder, Result, Views, bytes_to_text, tuple_array};

/// Values of the complex type `to`, except that their parts are still raw bytes. Null where malformed.
pub(super) fn split(array: &ArrayRef, to: &Type) -> Result<ArrayRef> {
    let (views, rows, nulls) = (Views::of(array)?, array.len(), array.nulls());
    let width = match to {
        Type::Tuple(Shape::Known(fields)) | Type::Bag(Shape::Known(fields), _) => fields.len(),
        Type::Map(_) => 2,
        _ => 1,
    };
    let mut columns: Vec<_> = (0..width).map(|_| BytesBuilder::sharing(views, rows * 4)).collect();
    let (mut lists, mut parts) = (ListsBuilder::new(rows), Vec::new());
    for row in 0..rows {
        parts.clear();
        let valid =
            nulls.is_none_or(|nulls| nulls.is_valid(row)) && scan(views.get(row), to, &mut parts).is_some();
        match to {
            Type::Tuple(Shape::Known(_)) if !valid => columns.iter_mut().for_each(BytesBuilder::push_null),
            _ if !valid => {}
            Type::Map(_) => push_entries(row, parts.as_chunks().0, &mut columns),
            _ => {
                for (index, column) in columns.iter_mut().enumerate() {
                    let mut column = column.parts_of(row);
                    for member in parts.iter().skip(index).step_by(width) {
                        column.push(member);
                    }
                }
            }
        }
        lists.end(columns[0].count(), valid);
    }
    let mut columns: Vec<_> = columns.into_iter().map(BytesBuilder::finish).collect();
    let lists = lists.finish(Arc::clone(&columns[0]));
    match to {
        Type::Tuple(Shape::Known(_)) => Ok(tuple_array(columns, lists.nulls)),
        Type::Tuple(Shape::Ragged(_)) => lists.into_ragged(),
        Type::Bag(Shape::Known(_), _) => Ok(lists.with_items(tuple_array(columns, None)).into_bag()),
        Type::Bag(ragged, _) => {
            Ok(lists.with_items(split(&columns[0], &Type::Tuple(ragged.clone()))?).into_bag())
        }
        _ => {
            columns[0] = Arc::new(bytes_to_text(columns[0].as_binary_view()));
            lists.with_items(tuple_array(columns, None)).into_map()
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
            None => entries[index + 1..].iter().any(|[later, _]| later.last() == key.last() && later == key),
        };
        if !replaced {
            columns[0].push_part(row, key);
            if value.is_empty() { columns[1].push_null() } else { columns[1].push_part(row, value) }
        }
    }
}

type Parts<'a> = Vec<&'a [u8]>;

/// Adds the parts of the complex value in `text`, and returns what follows it. The parts of a bag are
/// the members of its tuples, or those tuples if they are ragged; a map's are keys and values in turn.
fn scan<'a>(text: &'a [u8], ty: &Type, parts: &mut Parts<'a>) -> Option<&'a [u8]> {
    match ty {
        Type::Tuple(shape) => match until(text, b'(', b'}')? {
            (_, b'(', members) => scan_members(members, shape, parts),
            _ => None,
        },
        Type::Bag(shape, _) => scan_bag(text, shape, parts),
        Type::Map(values) => scan_map(text, values, parts),
        _ => Some(text),
    }
}

/// What follows the value, if it is complex.
#[inline(always)]
fn skip<'a>(text: &'a [u8], ty: &Type, parts: &mut Parts<'a>) -> Option<&'a [u8]> {
    if !matches!(ty, Type::Tuple(_) | Type::Bag(..) | Type::Map(_)) {
        return Some(text);
    }
    let known = parts.len();
    let rest = scan(text, ty, parts);
    parts.truncate(known);
    rest
}

#[inline(always)]
fn scan_members<'a>(mut rest: &'a [u8], shape: &Shape, parts: &mut Parts<'a>) -> Option<&'a [u8]> {
    let Shape::Known(fields) = shape else {
        loop {
            let (member, delimiter, after) = until_unbracketed(rest, b')')?;
            parts.push(member);
            rest = after;
            if delimiter == b')' {
                return Some(rest);
            }
        }
    };
    for (index, field) in fields.iter().enumerate() {
        let delimiter = if index + 1 == fields.len() { b')' } else { b',' };
        let (_, _, after) = split_at_any(skip(rest, &field.ty, parts)?, [(0xff, delimiter)])?;
        parts.push(&rest[..rest.len() - after.len() - 1]);
        rest = after;
    }
    Some(rest)
}

fn scan_bag<'a>(text: &'a [u8], shape: &Shape, parts: &mut Parts<'a>) -> Option<&'a [u8]> {
    let (_, _, mut rest) = until(text, b'{', b'{')?;
    loop {
        let (known, (_, opener, members)) = (parts.len(), until(rest, b'(', b'}')?);
        if opener == b'}' {
            return Some(members);
        }
        let after_tuple = scan_members(members, shape, parts)?;
        if let Shape::Ragged(_) = shape {
            parts.truncate(known);
            parts.push(&rest[..rest.len() - after_tuple.len()]);
        }
        match until(after_tuple, b',', b'}')? {
            (_, b'}', after) => return Some(after),
            (_, _, after) => rest = after,
        }
    }
}

fn scan_map<'a>(text: &'a [u8], values: &Type, parts: &mut Parts<'a>) -> Option<&'a [u8]> {
    let (_, _, mut rest) = until(text, b'[', b'[')?;
    if let [b']', after @ ..] = rest {
        return Some(after);
    }
    loop {
        let (key, _, after_key) = split_at_any(rest, [(0xff, b'#')]).filter(|(key, ..)| !key.is_empty())?;
        let (value, delimiter, after) = until_unbracketed(after_key, b']')?;
        if !value.is_empty() {
            skip(value, values, parts)?;
        }
        parts.extend([key, value]);
        rest = after;
        if delimiter == b']' {
            return Some(rest);
        }
    }
}

/// What is before a delimiter, which one it is, and what is after.
type Split<'a> = (&'a [u8], u8, &'a [u8]);

/// Splits at the first of two bytes, which in tidy text is the very next.
#[inline(always)]
fn until(text: &[u8], one: u8, other: u8) -> Option<Split<'_>> {
    let at = text.iter().position(|&byte| byte == one || byte == other)?;
    Some((&text[..at], text[at], &text[at + 1..]))
}

/// Splits at the first byte that, under one of the masks, is that mask's byte. It looks at 16 at once.
#[inline(always)]
fn split_at_any<const N: usize>(text: &[u8], wanted: [(u8, u8); N]) -> Option<Split<'_>> {
    const ONES: u128 = u128::from_le_bytes([1; 16]);
    let mut at = 0;
    while let Some(block) = text[at..].first_chunk() {
        let differences = wanted
            .map(|(mask, byte)| u128::from_le_bytes(*block) & (ONES * mask as u128) ^ (ONES * byte as u128));
        let found =
            differences.iter().fold(0, |found, bits| found | bits.wrapping_sub(ONES) & !bits) & (ONES * 0x80);
        at += found.trailing_zeros() as usize / 8;
        if found != 0 {
            return Some((&text[..at], text[at], &text[at + 1..]));
        }
    }
    at += text[at..].iter().position(|byte| wanted.iter().any(|(mask, wanted)| byte & mask == *wanted))?;
    Some((&text[..at], text[at], &text[at + 1..]))
}

/// Splits at the first comma or `closer` outside all brackets.
#[inline(always)]
fn until_unbracketed(text: &[u8], closer: u8) -> Option<Split<'_>> {
    const COMMA_OR_BRACKET: [(u8, u8); 4] = [(0xff, b','), (0xfe, b'('), (0xdf, b'['), (0xdf, b']')];
    let first = split_at_any(text, COMMA_OR_BRACKET)?;
    if first.1 == b',' || first.1 == closer { Some(first) } else { past_brackets(text, closer) }
}

fn past_brackets(text: &[u8], closer: u8) -> Option<Split<'_>> {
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
