//! The escapes of JSON's texts, read and written.

use std::io::Write;

/// Each letter that may follow a backslash, but for `u`, and what it stands for.
const SHORT_ESCAPES: [(u8, u8); 8] = [
    (b'"', b'"'),
    (b'\\', b'\\'),
    (b'/', b'/'),
    (b'n', b'\n'),
    (b't', b'\t'),
    (b'r', b'\r'),
    (b'b', 8),
    (b'f', 12),
];

/// The UTF-16 unit of the escape that `text` starts with, and its length.
#[inline]
fn escaped_unit(text: &[u8]) -> Option<(u16, usize)> {
    match text {
        [b'\\', b'u', rest @ ..] => {
            let digit = |unit: u16, digit: &u8| Some(unit << 4 | char::from(*digit).to_digit(16)? as u16);
            Some((rest.get(..4)?.iter().try_fold(0, digit)?, 6))
        }
        [b'\\', letter, ..] => {
            SHORT_ESCAPES.iter().find(|(known, _)| known == letter).map(|(_, byte)| ((*byte).into(), 2))
        }
        _ => None,
    }
}

/// `None` if it is no escape.
#[inline]
pub fn escape_length(text: &[u8]) -> Option<usize> {
    Some(escaped_unit(text)?.1)
}

/// Half a surrogate pair becomes `?`, as when Java writes it.
pub fn unescape(mut text: &[u8], out: &mut Vec<u8>) {
    while let Some(at) = text.iter().position(|byte| *byte == b'\\') {
        out.extend_from_slice(&text[..at]);
        text = &text[at..];
        let units = std::iter::from_fn(|| {
            let (unit, length) = escaped_unit(text)?;
            text = &text[length..];
            Some(unit)
        });
        let before = out.len();
        for character in char::decode_utf16(units) {
            out.extend_from_slice(character.unwrap_or('?').encode_utf8(&mut [0; 4]).as_bytes());
        }
        if out.len() == before {
            break;
        }
    }
    out.extend_from_slice(text);
}

/// Appends a text in quotes. Besides what JSON demands, it escapes the characters that `also` picks.
pub fn quote(text: &[u8], also: impl Fn(char) -> bool, out: &mut Vec<u8>) {
    out.push(b'"');
    let is_plain = |byte: &u8| {
        (b' '..=b'~').contains(byte) & (*byte != b'"') & (*byte != b'\\') & !also(char::from(*byte))
    };
    if text.iter().fold(true, |all, byte| all & is_plain(byte)) {
        out.extend_from_slice(text);
    } else {
        for character in String::from_utf8_lossy(text).chars() {
            match matches!(character, ..' ' | '"' | '\\') || also(character) {
                true => escape(character, out),
                false => out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
    }
    out.push(b'"');
}

fn escape(character: char, out: &mut Vec<u8>) {
    match SHORT_ESCAPES.iter().find(|(_, byte)| char::from(*byte) == character) {
        Some((letter, _)) => out.extend([b'\\', *letter]),
        None => {
            character.encode_utf16(&mut [0; 2]).iter().for_each(|unit| drop(write!(out, "\\u{unit:04X}")))
        }
    }
}
