//! Gives a function's results the type that it declared. Pig passes on whatever was returned, so nothing may be
//! lost here: a short tuple is padded, and a value that the type cannot hold is an error.

use arrow::array::{Array, ArrayRef};
use pigiron_types::{Content, Field, Shape, Type};
use pigiron_values::{Cell, Lists, Reader, Result, Settings, Value, ValueError, cast, member, tuple_array};

/// `results` are of type `Any`.
pub fn conform(results: &ArrayRef, ty: &Type, settings: &Settings) -> Result<ArrayRef> {
    let loose = |loose: &Type| {
        let converted = cast(results, loose, settings)?;
        converted.first_failure.map_or(Ok(converted.array), |row| Err(misfit(results, row, ty)))
    };
    match ty {
        Type::Tuple(Shape::Known(fields)) => {
            tuples(&loose(&Type::Tuple(Shape::Ragged(Content::Any)))?, fields, settings)
        }
        Type::Bag(Shape::Known(fields), _) => {
            let bags = Lists::of(&loose(&Type::undeclared_bag(Content::Any))?)?;
            let tuples = tuples(&bags.items, fields, settings)?;
            Ok(bags.with_items(tuples).into_bag())
        }
        Type::Map(values) if **values != Type::Any => {
            let maps = Lists::of(&loose(&Type::map(Type::Any))?)?;
            let entries = vec![member(&maps.items, 0)?, conform(&member(&maps.items, 1)?, values, settings)?];
            maps.with_items(tuple_array(entries, None)).into_map()
        }
        Type::Int | Type::Long => {
            let reader = Reader::new(results)?;
            match (0..results.len()).find(|row| !is_whole_within(&reader.cell(*row), ty)) {
                Some(row) => Err(misfit(results, row, ty)),
                None => loose(ty),
            }
        }
        _ => loose(ty),
    }
}

fn tuples(ragged: &ArrayRef, fields: &[Field], settings: &Settings) -> Result<ArrayRef> {
    if let Some(row) = Lists::of(ragged)?.ranges().position(|members| members.len() > fields.len()) {
        return Err(misfit(ragged, row, &Type::Tuple(Shape::of(fields.iter().cloned()))));
    }
    let conformed = |(at, field): (usize, &Field)| conform(&member(ragged, at)?, &field.ty, settings);
    Ok(tuple_array(fields.iter().enumerate().map(conformed).collect::<Result<_>>()?, ragged.nulls().cloned()))
}

/// A cast would cut these short without failing.
fn is_whole_within(cell: &Cell, ty: &Type) -> bool {
    let whole = |value: f64| Some(value as i64).filter(|whole| *whole as f64 == value);
    let number = match *cell {
        Cell::Long(value) => Some(value),
        Cell::Float(value) => whole(value.into()),
        Cell::Double(value) => whole(value),
        Cell::BigInteger(_) | Cell::BigDecimal(_) => cell.to_string().parse().ok(),
        Cell::Text(_) | Cell::Bytes(_) => {
            let number = cell.to_string().trim().parse::<f64>();
            return !number.is_ok_and(|number| number.fract() != 0.0);
        }
        _ => return true,
    };
    number.is_some_and(|number| *ty == Type::Long || i32::try_from(number).is_ok())
}

fn misfit(results: &ArrayRef, row: usize, ty: &Type) -> ValueError {
    let value = shortened(&Value::at(results, row).to_string());
    ValueError::new(format!("it gave '{value}' where its schema says {ty}; declare a type that holds that"))
}

pub fn shortened(text: &str) -> String {
    match text.char_indices().nth(300) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
