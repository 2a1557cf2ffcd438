//! The combinations of dimensions behind CUBE and ROLLUP.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, StringViewArray};
use pigiron_types::{BindError, Field, Shape, Type};
use pigiron_values::{Lists, Result, pig_type, tuple_array, weave};

use crate::call::Call;
use crate::catalog::{Catalog, Typing};
use crate::signature::content_of;

/// A cube of this many dimensions already makes 65,536 rows of each.
const MAX_CUBE_DIMENSIONS: usize = 16;

pub(super) fn declare(catalog: &mut Catalog) {
    catalog
        .add("CubeDimensions", "Every combination of the arguments and nulls. Null text becomes `unknown`.")
        .options(&["the text to use in place of null"])
        .example("CubeDimensions('a', 'b')", "{(a,b),(a,),(,b),(,)}")
        .form("any, any... -> bag", |call| {
            let last = call.args.len() - 1;
            combinations(call, 2 << last, |combination, dimension| combination >> (last - dimension) & 1 == 0)
        })
        .returns(|call| match call.arguments.len() {
            ..=MAX_CUBE_DIMENSIONS => Ok(result(call)),
            _ => Err(BindError::new(format!("takes at most {MAX_CUBE_DIMENSIONS} dimensions"))),
        });
    catalog
        .add(
            "RollupDimensions",
            "The arguments, then with ever more nulls from the right. Null text becomes `unknown`.",
        )
        .options(&["the text to use in place of null"])
        .example("RollupDimensions('a', 'b')", "{(a,b),(a,),(,)}")
        .form("any, any... -> bag", |call| {
            combinations(call, call.args.len() + 1, |combination, dimension| {
                dimension + combination < call.args.len()
            })
        })
        .returns(|call| Ok(result(call)));
}

fn holds_text(ty: &Type) -> bool {
    *ty == Type::CharArray || ty.is_bytearray()
}

fn result(call: &Typing<'_>) -> Field {
    let with_room = |field: Field| match call.options.is_empty() || holds_text(&field.ty) {
        true => field,
        false => Field { ty: Type::Any, ..field },
    };
    let shape = if call.spread {
        Shape::Ragged(content_of(call.types()))
    } else {
        Shape::of(call.fields().map(with_room))
    };
    Field::new("dimensions", Type::bag(shape))
}

fn combinations(call: &Call<'_>, count: usize, keeps: impl Fn(usize, usize) -> bool) -> Result<ArrayRef> {
    let mut columns = Vec::new();
    for (dimension, mut values) in call.arrays()?.into_iter().enumerate() {
        let mut ty = pig_type(values.data_type());
        let unknown = holds_text(&ty).then_some("unknown");
        if call.option(0).is_some() && !holds_text(&ty) {
            ty = Type::Any;
            values = call.cast(&values, &ty)?;
        }
        let markers =
            call.cast(&(Arc::new(StringViewArray::from(vec![call.option(0), unknown])) as ArrayRef), &ty)?;
        let (kept, nulls): (Vec<_>, _) =
            ((0..count).map(|combination| keeps(combination, dimension)).collect(), values.nulls());
        let place = |row, combination: usize| match kept[combination] {
            false => (1, 0),
            true if nulls.is_some_and(|nulls| nulls.is_null(row)) => (1, 1),
            true => (0, row),
        };
        columns.push(weave(&[&values as &dyn Array, &markers], call.rows, count, place)?);
    }
    let offsets = (0..call.rows + 1).map(|row| row * count).collect();
    Ok(Lists { offsets, items: tuple_array(columns, None), nulls: None }.into_bag())
}
