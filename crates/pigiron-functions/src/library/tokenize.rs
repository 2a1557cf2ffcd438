//! TOKENIZE. The tokens are views into the text.

use arrow::array::{Array, ArrayRef, AsArray};
use pigiron_types::{Field, Shape, Type};
use pigiron_values::{Delimiters, ListsBuilder, Result, TextBuilder, Views, vectorized};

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
        let ascii = delimiters.and_then(|delimiters| Delimiters::new(delimiters.as_bytes()));
        vectorized(
            #[inline(always)]
            || {
                for row in rows {
                    let text = texts.value(row);
                    match (delimiters.filter(|_| texts.is_valid(row)), ascii) {
                        (None, _) => {}
                        (_, Some(delimiters)) => tokens.push_split(row, text, delimiters, false),
                        (Some(delimiters), None) => (text.split(|character| delimiters.contains(character)))
                            .filter(|token| !token.is_empty())
                            .for_each(|token| tokens.push_part(row, token)),
                    }
                    bags.end(tokens.count(), delimiters.is_some() && texts.is_valid(row));
                }
            },
        );
    }
    Ok(in_tuples(bags.finish(tokens.finish())))
}
