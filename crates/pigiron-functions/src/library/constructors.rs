//! Functions that make a tuple, bag or map of their arguments.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, new_empty_array};
use pigiron_types::{BindError, Content, Field, Shape, Type};
use pigiron_values::regex::Regex;
use pigiron_values::{
    AnyBuilder, Lists, ListsBuilder, Result, Views, arrow_type, concat, member, pick, pig_type, tuple_array,
};

use crate::call::Call;
use crate::catalog::{Catalog, Typing};
use crate::signature::content_of;

pub(super) fn declare(catalog: &mut Catalog) {
    catalog
        .add(
            "TOTUPLE .util.ToTuple",
            "A tuple of the arguments, with their names and types. It is never null.",
        )
        .example("TOTUPLE(1, 'a')", "(1,a)")
        .form("any... -> tuple", |call| tuples(call, call.arrays()?))
        .returns(|call| Ok(Field::unnamed(tuple_type(call, call.fields().collect()))));
    catalog
        .add("TOBAG", "A bag with a tuple for each argument, null or not. An argument that is a tuple goes in as it is.")
        .example("TOBAG(1, 2)", "{(1),(2)}")
        .form("any... -> bag", to_bag)
        .returns(|call| Ok(Field::unnamed(Type::bag(bag_shape(call)))));
    catalog
        .add(".util.ToBag", "A bag with a tuple for each argument that is not null.")
        .example("ToBag(1, null, 2)", "{(1),(2)}")
        .form("any... -> bag", to_bag_without_nulls)
        .returns(|call| Ok(Field::unnamed(Type::undeclared_bag(content_of(call.types())))));
    catalog
        .add(
            "TOMAP",
            "A map of keys and values in turn, or of a bag of (key, value) tuples. A key's last value wins.",
        )
        .example("TOMAP('a', 1, 'a', 2)", "[a#2]")
        .form("pairs: bag -> map", map_of_bag)
        .returns(|call| match call.field(0).ty {
            Type::Bag(Shape::Ragged(content), _) => Ok(Field::unnamed(Type::map(content.ty()))),
            Type::Bag(Shape::Known(pair), _) if pair.len() == 2 => map_type(&[&pair[0].ty, &pair[1].ty]),
            _ => Err(BindError::new("needs a bag whose tuples have two fields, a key and a value")),
        })
        .form("key: any, value: any, more: any... -> map", map_of_pairs)
        .returns(|call| map_type(&call.types().collect::<Vec<_>>()));
    catalog
        .add("PluckTuple", "A tuple of the arguments whose names start with a prefix or match it as a regex.")
        .options(&["the prefix", "'false' to keep the others instead"])
        .example("DEFINE pluck PluckTuple('x', 'false'); pluck(1, 2)", "(1,2)")
        .form("any... -> tuple", |call| {
            let plucked =
                call.option(2).unwrap_or_default().split(',').filter_map(|index| index.parse().ok());
            tuples(call, plucked.map(|index| call.array(index)).collect::<Result<_>>()?)
        })
        .configures(|call| {
            let indexes: Vec<_> = plucked(call)?.iter().map(usize::to_string).collect();
            Ok(vec![
                call.options[0].clone(),
                call.options.get(1).map_or("true", String::as_str).into(),
                indexes.join(","),
            ])
        })
        .returns(|call| {
            let fields = plucked(call)?.into_iter().map(|index| call.field(index)).collect();
            Ok(Field::new("plucked", tuple_type(call, fields)))
        });
}

fn tuple_type(call: &Typing<'_>, fields: Vec<Field>) -> Type {
    match call.spread || fields.is_empty() {
        true => Type::Tuple(Shape::Ragged(content_of(fields.iter().map(|field| &field.ty)))),
        false => Type::Tuple(Shape::of(fields)),
    }
}

fn tuples(call: &Call<'_>, members: Vec<ArrayRef>) -> Result<ArrayRef> {
    if members.is_empty() {
        return empty_lists(call, &Type::Bytes).into_ragged();
    }
    Ok(tuple_array(members, None))
}

fn empty_lists(call: &Call<'_>, item: &Type) -> Lists {
    Lists { offsets: vec![0; call.rows + 1], items: new_empty_array(&arrow_type(item)), nulls: None }
}

fn plucked(call: &Typing<'_>) -> Result<Vec<usize>, BindError> {
    let prefix =
        call.options.first().ok_or_else(|| BindError::new("needs a prefix as its constructor argument"))?;
    if call.spread {
        return Err(BindError::new("needs fields with names"));
    }
    let keep_matches = call.options.get(1).is_none_or(|keep| keep.eq_ignore_ascii_case("true"));
    let regex = Regex::whole(prefix).map_err(|error| BindError::new(format!("cannot be used: {error}")))?;
    let matches = |name: &str| name.starts_with(prefix) || regex.searcher().is_match(name).unwrap_or(false);
    let kept = |field: &Field| field.name.as_deref().is_some_and(matches) == keep_matches;
    Ok(call.fields().enumerate().filter(|(_, field)| kept(field)).map(|(index, _)| index).collect())
}

/// The one type of all the values, or else a bytearray that can hold them.
fn common_type<'a>(mut types: impl Iterator<Item = &'a Type> + Clone) -> Type {
    match types.clone().next() {
        Some(first) if types.all(|ty| ty.same_layout(first)) => first.clone(),
        _ => Type::Any,
    }
}

fn bag_shape(call: &Typing<'_>) -> Shape {
    match common_type(call.types()) {
        Type::Tuple(shape) => shape,
        _ if call.types().any(|ty| matches!(ty, Type::Tuple(_))) => Shape::Ragged(Content::Any),
        ty => Shape::unnamed([ty]),
    }
}

fn to_bag(call: &Call<'_>) -> Result<ArrayRef> {
    let tuple = call.result_tuple();
    let arrays = call.arrays()?;
    if let Type::Tuple(Shape::Known(only)) = &tuple
        && !arrays.is_empty()
        && !arrays.iter().any(|array| matches!(pig_type(array.data_type()), Type::Tuple(_)))
    {
        let values = arrays.iter().map(|array| call.cast(array, &only[0].ty)).collect::<Result<Vec<_>>>()?;
        return Ok(in_tuples(Lists::across(&values, None)?));
    }
    let as_tuple = |array: ArrayRef| {
        // A null tuple goes in as a tuple of nulls.
        let tuples = match (pig_type(array.data_type()), &tuple) {
            (Type::Tuple(_), _) if array.null_count() == 0 => array,
            (Type::Tuple(_), Type::Tuple(Shape::Ragged(_))) => concat(&[call.cast(&array, &tuple)?])?,
            (Type::Tuple(Shape::Known(fields)), _) => tuple_array(
                (0..fields.len()).map(|index| member(&array, index)).collect::<Result<_>>()?,
                None,
            ),
            _ => tuple_array(vec![array], None),
        };
        call.cast(&tuples, &tuple)
    };
    match arrays.into_iter().map(as_tuple).collect::<Result<Vec<_>>>()?.as_slice() {
        [] => Ok(empty_lists(call, &tuple).into_bag()),
        columns => Ok(Lists::across(columns, None)?.into_bag()),
    }
}

fn to_bag_without_nulls(call: &Call<'_>) -> Result<ArrayRef> {
    let (arguments, mut values, mut bags) =
        (call.readers(0)?, AnyBuilder::new(call.rows), ListsBuilder::new(call.rows));
    for row in 0..call.rows {
        let cells = arguments.iter().map(|(reader, mask)| reader.cell(row & mask));
        cells.filter(|cell| !cell.is_null()).for_each(|cell| values.push(cell));
        bags.end(values.count(), true);
    }
    Ok(in_tuples(bags.finish(values.finish())))
}

/// The items that `choose` adds for each row that is not null.
pub(super) fn select(lists: &Lists, mut choose: impl FnMut(usize, &mut Vec<usize>)) -> Result<Lists> {
    let (mut chosen, mut items) = (ListsBuilder::new(lists.rows()), Vec::new());
    for row in 0..lists.rows() {
        if lists.is_valid(row) {
            choose(row, &mut items);
        }
        chosen.end(items.len(), lists.is_valid(row));
    }
    Ok(chosen.finish(pick(&lists.items, items.into_iter().map(Some))?))
}

/// Bags with each item in a tuple of its own.
pub(super) fn in_tuples(lists: Lists) -> ArrayRef {
    let tuples = tuple_array(vec![Arc::clone(&lists.items)], None);
    lists.with_items(tuples).into_bag()
}

/// From the types of keys and values in turn.
fn map_type(types: &[&Type]) -> Result<Field, BindError> {
    if types.len() % 2 == 1 {
        return Err(BindError::new("needs a value after every key"));
    }
    if let Some(key) = types.iter().step_by(2).find(|key| !key.is_bytearray() && ***key != Type::CharArray) {
        return Err(BindError::new(format!("needs text as keys, not {}", key.keyword()))
            .with_help("write (chararray) before the key"));
    }
    let without_schema = |ty: &&Type| match ty {
        Type::Tuple(_) => Type::Tuple(Shape::Ragged(Content::Any)),
        Type::Bag(..) => Type::undeclared_bag(Content::Any),
        Type::Map(_) => Type::map(Type::Any),
        simple => Type::clone(simple),
    };
    let values: Vec<_> = types.iter().skip(1).step_by(2).map(without_schema).collect();
    Ok(Field::unnamed(Type::map(common_type(values.iter()))))
}

fn map_of_bag(call: &Call<'_>) -> Result<ArrayRef> {
    let bags = call.lists(0)?;
    let keys = call.cast(&member(&bags.items, 0)?, &Type::CharArray)?;
    let entries = tuple_array(vec![keys, member(&bags.items, 1)?], None);
    into_map(&bags.with_items(entries))
}

fn map_of_pairs(call: &Call<'_>) -> Result<ArrayRef> {
    let values = if let Type::Map(values) = call.result { values } else { &Type::Any };
    let entry = |[key, value]: &[ArrayRef; 2]| {
        Ok(tuple_array(vec![call.cast(key, &Type::CharArray)?, call.cast(value, values)?], None))
    };
    into_map(&Lists::across(
        &call.arrays()?.as_chunks().0.iter().map(entry).collect::<Result<Vec<_>>>()?,
        None,
    )?)
}

/// Keeps each key's last entry, and none with a null key.
fn into_map(entries: &Lists) -> Result<ArrayRef> {
    let keys = entries.items.as_struct().column(0);
    let views = Views::of(keys)?;
    let distinct = select(entries, |row, kept| {
        let (start, mut seen) = (kept.len(), foldhash::HashSet::default());
        let few = entries.range(row).len() <= 16;
        for entry in entries.range(row).rev().filter(|&entry| keys.is_valid(entry)) {
            let is_last = match few {
                true => !kept[start..].iter().any(|&later| views.equals(entry, &views, later)),
                false => seen.insert(views.get(entry)),
            };
            kept.extend(is_last.then_some(entry));
        }
        kept[start..].reverse();
    });
    distinct?.into_map()
}
