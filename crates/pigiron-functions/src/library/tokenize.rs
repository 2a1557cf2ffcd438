//! TOKENIZE. The tokens are views into the text, found 64 bytes at a time.

use arrow::array::{Array, ArrayRef, AsArray};
use pigiron_types::{Field, Shape, Type};
use pigiron_values::{ListsBuilder, Result, TextBuilder, Views, mask_of};

use super::constructors::in_tuples;
use crate::call::Call;
use crate::catalog::Catalog;

pub(super) fn declare(catalog: &mut Catalog) {
    catalog
        .add("TOKENIZE", "The words between any of a set of delimiter characters. No word is empty.")
        .example("TOKENIZE('to be, or')", "{(to),(be),(or)}")
        .form("chararray, delimiters: chararray = ' \",()*' -> bag", tokenize)
        .returns(|call| {
            let name = format!("bag_of_tokenTuples_from_{}", call.field(0).name.as_deref().unwrap_or("null"));
            let token = Shape::of([Field::new("token", Type::CharArray)]);
            Ok(Field::new(&name, Type::Bag(token, Some("tuple_of_tokens".into()))))
        });
}

fn tokenize(call: &Call<'_>) -> Result<ArrayRef> {
    let texts = call.array(0)?;
    let (views, texts) = (Views::of(&texts)?, texts.as_string_view());
    let expected = texts.total_bytes_len() / 5 + call.rows;
    let (mut bags, mut tokens) = (ListsBuilder::new(call.rows), TextBuilder::sharing(views, expected));
    for (rows, delimiters) in call.runs(1)? {
        let ascii = delimiters.filter(|delimiters| delimiters.is_ascii()).map(str::as_bytes);
        for row in rows {
            let text = texts.value(row);
            match (delimiters.filter(|_| texts.is_valid(row)), ascii) {
                (None, _) => {}
                (_, Some(delimiters)) => {
                    let mut tokens = tokens.parts_of(row);
                    words(
                        views.rest(row),
                        delimiters,
                        #[inline(always)]
                        |start, end| tokens.push(&text[start..end]),
                    )
                }
                (Some(delimiters), None) => (text.split(|character| delimiters.contains(character)))
                    .filter(|token| !token.is_empty())
                    .for_each(|token| tokens.push_part(row, token)),
            }
            bags.end(tokens.count(), delimiters.is_some() && texts.is_valid(row));
        }
    }
    Ok(in_tuples(bags.finish(tokens.finish())))
}

/// Reports each word of the first `length` bytes. A bit per byte says whether it is in a word, so
/// words start and end where the bits change.
#[inline(always)]
fn words((bytes, length): (&[u8], usize), delimiters: &[u8], mut found: impl FnMut(usize, usize)) {
    let mut open = None;
    for base in (0..length).step_by(64) {
        let mut padded = [0; 64];
        let block = bytes[base..].first_chunk().unwrap_or_else(|| {
            padded[..length - base].copy_from_slice(&bytes[base..length]);
            &padded
        });
        let mut flags = [false; 64];
        for &delimiter in delimiters {
            flags.iter_mut().zip(block).for_each(|(flag, &byte)| *flag |= byte == delimiter);
        }
        let inside = !mask_of(&flags) & u64::MAX >> 64usize.saturating_sub(length - base);
        let mut edges = inside ^ (inside << 1 | u64::from(open.is_some()));
        let mut next_edge = || {
            let edge = (edges != 0).then(|| base + edges.trailing_zeros() as usize);
            edges &= edges.wrapping_sub(1);
            edge
        };
        open = open.or_else(&mut next_edge);
        while let (Some(start), Some(end)) = (open, next_edge()) {
            found(start, end);
            open = next_edge();
        }
    }
    if let Some(start) = open {
        found(start, length);
    }
}

#[cfg(test)]
mod tests {
    use super::words;

    #[test]
    fn finds_what_a_plain_split_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let alphabet =
                [&b"ab ,"[..], b"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa "][random.usize(..2)];
            let bytes: Vec<u8> =
                (0..random.usize(..260)).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            let length = random.usize(..=bytes.len());
            let mut found = Vec::new();
            words((&bytes, length), b" ,", |start, end| found.push(&bytes[start..end]));
            let plain = bytes[..length].split(|byte| b" ,".contains(byte)).filter(|word| !word.is_empty());
            assert_eq!(found, plain.collect::<Vec<_>>());
        }
    }
}
