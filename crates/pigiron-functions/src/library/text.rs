//! Case, parts and positions of text. Positions count UTF-16 units, as Java's do.

use std::borrow::Cow;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray};
use arrow::buffer::BooleanBuffer;
use memchr::memmem;
use pigiron_types::Type;
use pigiron_values::{Column, Result, TextBuilder, ValueError, Views, utf16_length};

use super::sizes::size;
use crate::call::Call;
use crate::catalog::Catalog;
use crate::rows::{Writer, Written};

pub(super) fn declare(catalog: &mut Catalog) {
    declare_case(catalog);
    declare_parts(catalog);
    declare_searches(catalog);
}

fn declare_case(catalog: &mut Catalog) {
    catalog
        .add("UPPER .string.UPPER", "In upper case, by Unicode's full mapping.")
        .example("UPPER('straße')", "STRASSE")
        .form("chararray -> chararray", |call| recase(call, true));
    catalog
        .add("LOWER .string.LOWER", "In lower case, by Unicode's full mapping.")
        .example("LOWER('École')", "école")
        .form("chararray -> chararray", |call| recase(call, false));
    catalog
        .add("UCFIRST .string.UcFirst", "With the first character in upper case.")
        .example("UCFIRST('élan vital')", "Élan vital")
        .form("chararray -> chararray", |call| recase_first(call, upper));
    catalog
        .add("LCFIRST .string.LcFirst", "With the first character in lower case.")
        .example("LCFIRST('ABC')", "aBC")
        .form("chararray -> chararray", |call| recase_first(call, lower));
    catalog
        .add("EqualsIgnoreCase", "Whether two texts are equal but for case, character by character.")
        .example("EqualsIgnoreCase('Été', 'éTÉ')", "true")
        .form("chararray, chararray -> boolean", |call| {
            if Views::of(call.arg(0)?.array())?.all_ascii() && Views::of(call.arg(1)?.array())?.all_ascii() {
                return call.map::<(&[u8], &[u8]), _>(|(a, b)| a.eq_ignore_ascii_case(b));
            }
            call.map::<(&str, &str), _>(|(a, b)| {
                let fold = |character| lower(upper(character));
                a.eq_ignore_ascii_case(b)
                    || !(a.is_ascii() && b.is_ascii()) && a.chars().map(fold).eq(b.chars().map(fold))
            })
        });
}

fn declare_parts(catalog: &mut Catalog) {
    catalog
        .add("CONCAT StringConcat", "The arguments joined together; null if any is null.")
        .example("CONCAT('a', '-', 'b')", "a-b")
        .form("chararray, chararray, chararray... -> chararray", |call| Ok(concat(call)?.into_text()))
        .form("bytearray, bytearray, bytearray... -> bytearray", |call| Ok(concat(call)?.into_bytes()));
    catalog
        .add(
            "SUBSTRING .string.SUBSTRING",
            "From `start` up to but not including `end`, which may lie past the text. Null if `start` is out of range.",
        )
        .example("SUBSTRING('watermelon', 2, 5)", "ter")
        .form("chararray, start: int, end: int -> chararray", |call| {
            let ascii = Views::of(call.arg(0)?.array())?.all_ascii();
            call.map::<(&str, i32, i32), _>(|(text, start, end)| {
                let (start, end) = (usize::try_from(start).ok()?, usize::try_from(end).ok()?);
                if ascii { text.get(start..end.min(text.len())).map(Cow::Borrowed) } else { substring(text, start, end) }
            })
        });
    catalog
        .add("TRIM .string.Trim", "Without the spaces and control characters at both ends.")
        .example("TRIM('  a b ')", "a b")
        .form("chararray -> chararray", |call| {
            call.map::<&str, _>(|text| trim(text, |byte| byte <= b' ', |byte| byte <= b' '))
        });
    catalog
        .add("LTRIM", "Without the spaces at the start.")
        .example("LTRIM('  a b')", "a b")
        .form("chararray -> chararray", |call| {
            call.map::<&str, _>(|text| trim(text, |byte| byte == b' ', |_| false))
        });
    catalog
        .add("RTRIM", "Without the spaces at the end.")
        .example("RTRIM('a b  ')", "a b")
        .form("chararray -> chararray", |call| {
            call.map::<&str, _>(|text| trim(text, |_| false, |byte| byte == b' '))
        });
    catalog
        .add(".string.LENGTH", "The length, as an int.")
        .example("LENGTH('été')", "3")
        .form("chararray -> int", |call| call.cast(&size(call)?, &Type::Int));
    catalog
        .add(".string.Reverse", "The characters in reverse order.")
        .example("Reverse('stressed')", "desserts")
        .form("chararray -> chararray", |call| {
            call.map::<&str, _>(|text| {
                Written(|out| {
                    match text.is_ascii() {
                        true => {
                            let start = out.len();
                            out.extend_from_slice(text.as_bytes());
                            out[start..].reverse();
                        }
                        false => text.chars().rev().for_each(|character| push_char(character, out)),
                    }
                    Ok(true)
                })
            })
        });
    catalog
        .add(
            ".string.Stuff",
            "Deletes `length` characters at `start` and puts other text, if not null, in their place.",
        )
        .example("Stuff('abcdef', 1, 2, 'XYZ')", "aXYZdef")
        .form("chararray, start: double, length: double, chararray -> chararray", |call| {
            call.map::<(&str, f64, f64, Option<&str>), _>(|(text, start, length, inserted)| {
                stuff(text, start as i32, length as i32, inserted.unwrap_or_default())
            })
        });
}

fn declare_searches(catalog: &mut Catalog) {
    catalog
        .add("INDEXOF .string.INDEXOF", "Where plain text first occurs at or after `start`, or -1.")
        .example("INDEXOF('banana', 'an', 2)", "3")
        .form("chararray, wanted: chararray, start: int = 0 -> int", index_of);
    catalog
        .add("LAST_INDEX_OF .string.LASTINDEXOF", "Where plain text last occurs, or -1.")
        .example("LAST_INDEX_OF('banana', 'an')", "3")
        .form("chararray, wanted: chararray -> int", |call| {
            call.map::<(&[u8], &[u8]), _>(|(text, wanted)| match wanted {
                [byte] => position(text, memchr::memrchr(*byte, text)),
                _ => position(text, memmem::rfind(text, wanted)),
            })
        });
    catalog
        .add("STARTSWITH", "Whether the text starts with this plain text.")
        .example("STARTSWITH('report.csv', 'rep')", "true")
        .form("chararray, prefix: chararray -> boolean", |call| {
            let (texts, prefixes) = (call.array(0)?, call.arg(1)?);
            let (texts, mask, prefixes) = (Views::of(&texts)?, prefixes.mask(), Views::of(prefixes.array())?);
            let starts = match (mask, prefixes.get(0)) {
                (0, only) => BooleanBuffer::collect_bool(call.rows, |row| texts.starts_with(row, only)),
                _ => BooleanBuffer::collect_bool(call.rows, |row| {
                    texts.get(row).starts_with(prefixes.get(row))
                }),
            };
            Ok(Arc::new(BooleanArray::new(starts, Column::nulls_of(call.args, call.rows))))
        });
    catalog
        .add("ENDSWITH", "Whether the text ends with this plain text.")
        .example("ENDSWITH('report.csv', '.txt')", "false")
        .form("chararray, suffix: chararray -> boolean", |call| {
            call.map::<(&[u8], &[u8]), _>(|(text, suffix)| text.ends_with(suffix))
        });
}

/// The byte offset of a position, and whether the position splits the character that starts there.
fn locate(text: &str, position: usize) -> Option<(usize, bool)> {
    let mut units = 0;
    for (offset, character) in text.char_indices() {
        units += character.len_utf16();
        if units > position {
            return Some((offset, units - character.len_utf16() < position));
        }
    }
    (units == position).then_some((text.len(), false))
}

/// Half of a surrogate pair becomes `?`, which is what Java writes for it.
pub(super) fn substring(text: &str, start: usize, end: usize) -> Option<Cow<'_, str>> {
    let (from, splits_first) = locate(text, start).filter(|_| start <= end)?;
    let (to, splits_last) = locate(text, end).unwrap_or((text.len(), false));
    if start == end || !splits_first && !splits_last {
        return Some(Cow::Borrowed(&text[from..to]));
    }
    let half = |split| if split { "?" } else { "" };
    let whole = &text[from + 4 * usize::from(splits_first)..to];
    Some(Cow::Owned([half(splits_first), whole, half(splits_last)].concat()))
}

#[inline(always)]
fn trim(text: &str, leading: impl Fn(u8) -> bool, trailing: impl Fn(u8) -> bool) -> &str {
    let text = &text[text.bytes().take_while(|&byte| leading(byte)).count()..];
    &text[..text.len() - text.bytes().rev().take_while(|&byte| trailing(byte)).count()]
}

fn stuff(text: &str, start: i32, length: i32, inserted: &str) -> Result<String> {
    let units = utf16_length(text.as_bytes());
    let (Some(start), Ok(length)) =
        (usize::try_from(start).ok().filter(|&start| start < units), usize::try_from(length))
    else {
        return Err(ValueError::new(format!("start {start} and length {length} are not within '{text}'")));
    };
    let part = |start, end| substring(text, start, end).unwrap_or_default();
    Ok([&part(0, start), inserted, &part(start + length, usize::MAX)].concat())
}

#[inline]
fn position(text: &[u8], offset: Option<usize>) -> i32 {
    offset.map_or(-1, |offset| utf16_length(&text[..offset]) as i32)
}

fn index_of(call: &Call<'_>) -> Result<ArrayRef> {
    let wanted = call.arg(1)?;
    let constant = Views::of(wanted.array())?.get(0);
    let finder = wanted.is_constant().then(|| memmem::Finder::new(constant));
    call.map::<(&str, &[u8], i32), _>(|(text, wanted, start)| {
        let from = match locate(text, start.max(0) as usize) {
            Some((offset, splits)) => offset + 4 * usize::from(splits),
            None => text.len(),
        };
        let rest = &text.as_bytes()[from..];
        let found = finder.as_ref().map_or_else(|| memmem::find(rest, wanted), |finder| finder.find(rest));
        position(text.as_bytes(), found.map(|offset| from + offset))
    })
}

fn concat(call: &Call<'_>) -> Result<Writer> {
    let parts =
        call.args.iter().map(|arg| Ok((Views::of(arg.array())?, arg.mask()))).collect::<Result<Vec<_>>>()?;
    let (nulls, mut out) = (Column::nulls_of(call.args, call.rows), Writer::new(call.rows));
    for row in 0..call.rows {
        out.write(|out| {
            parts.iter().for_each(|(views, mask)| views.append_to::<48>(row & mask, out));
            Ok(nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row)))
        })?;
    }
    Ok(out)
}

/// ASCII letters are changed for the whole batch at once, which vectorizes.
fn recase(call: &Call<'_>, upper: bool) -> Result<ArrayRef> {
    let texts = call.array(0)?;
    let (views, texts) = (Views::of(&texts)?, texts.as_string_view());
    let (mut out, all_ascii) = (TextBuilder::sharing(views, call.rows), views.all_ascii());
    for row in 0..call.rows {
        match texts.value(row) {
            _ if texts.is_null(row) => out.push_null(),
            text if !all_ascii && !views.is_ascii(row) => {
                out.push(&if upper { text.to_uppercase() } else { text.to_lowercase() })
            }
            text => out.push_copy(row, text),
        }
    }
    out.set_ascii_case(upper);
    Ok(out.finish())
}

fn recase_first(call: &Call<'_>, change: fn(char) -> char) -> Result<ArrayRef> {
    call.map::<&str, _>(|text| {
        Written(move |out| {
            let mut characters = text.chars();
            if let Some(first) = characters.next() {
                push_char(change(first), out);
            }
            out.extend_from_slice(characters.as_str().as_bytes());
            Ok(true)
        })
    })
}

/// Java's mappings of one character to one.
fn upper(character: char) -> char {
    let mut mapped = character.to_uppercase();
    if mapped.len() == 1 { mapped.next().unwrap_or(character) } else { character }
}

fn lower(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

fn push_char(character: char, out: &mut Vec<u8>) {
    out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
}
