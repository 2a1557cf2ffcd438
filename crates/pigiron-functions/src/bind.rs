//! Choosing a call's overload and result type, or saying why there is none.

use pigiron_types::{Argument, BindError, Binding, Field, FunctionRef, Shape, Type, nearest};

use crate::catalog::{CATALOG, Form, Function, Typing, class_name, short_name};
use crate::signature::simple_type;

/// How many members of a spread argument are tried in search of an overload.
const SPREAD_WIDTHS: usize = 6;

pub fn is_known(name: &str) -> bool {
    CATALOG.find(name).is_some()
}

/// `parse_schema` reads a schema that a constructor argument holds.
pub fn bind(
    reference: &FunctionRef,
    arguments: &[Argument],
    parse_schema: &dyn Fn(&str) -> Result<Shape, String>,
) -> Result<Binding, BindError> {
    let function = CATALOG.find(&reference.name).ok_or_else(|| unknown(&reference.name))?;
    let name = short_name(&reference.name);
    let repeats = function.options.last().is_some_and(|option| option.ends_with("..."));
    if reference.options.len() > function.options.len() && !repeats {
        return Err(BindError::new(match function.options {
            [] => format!("{name} takes no constructor arguments"),
            options => format!("{name} takes only these constructor arguments: {}", options.join(", ")),
        }));
    }
    let spread = arguments.iter().any(|argument| argument.spread);
    let call = Typing { arguments, options: &reference.options, spread, parse_schema };
    let attempt = |arguments: &[Argument]| typed(function, name, &Typing { arguments, ..call });
    let (parameters, result) = match spread {
        false => attempt(arguments)?,
        true => {
            let mut attempts = (1..=SPREAD_WIDTHS).map(|width| attempt(&spread_out(arguments, width)));
            let (_, result) =
                attempts.find(Result::is_ok).unwrap_or_else(|| attempt(&spread_out(arguments, 1)))?;
            (arguments.iter().map(|argument| argument.field.ty.clone()).collect(), result)
        }
    };
    let options =
        function.configure.map_or_else(|| Ok(reference.options.clone()), |configure| configure(&call))?;
    Ok(Binding {
        function: FunctionRef { options, ..FunctionRef::new(&function.class()) },
        parameters,
        result,
        volatile: function.volatile,
        aggregate: function.accumulator.is_some() && !spread,
    })
}

pub(crate) fn typed(
    function: &Function,
    name: &str,
    call: &Typing<'_>,
) -> Result<(Vec<Type>, Field), BindError> {
    let given: Vec<_> = call.types().cloned().collect();
    // SUM needs a bag of one column, where a typed name such as LongSum takes the first of several.
    let has_columns =
        given.iter().any(|ty| matches!(ty, Type::Bag(Shape::Known(fields), _) if fields.len() > 1));
    let too_wide = |form: &Form| has_columns && form.signature.0.starts_with('{') && name == function.name();
    let resolved = function.resolve(&given).filter(|(form, _)| !too_wide(form));
    let (form, parameters) = resolved.ok_or_else(|| mismatch(function, name, &given))?;
    let Some(typer) = &form.typer else {
        return Ok((parameters, Field::unnamed(simple_type(form.signature.result()).unwrap_or(Type::Any))));
    };
    let mut arguments = call.arguments.to_vec();
    arguments.iter_mut().zip(&parameters).for_each(|(argument, ty)| argument.field.ty = ty.clone());
    let result = typer(&Typing { arguments: &arguments, ..*call });
    Ok((
        parameters,
        result.map_err(|error| BindError { message: format!("{name} {}", error.message), ..error })?,
    ))
}

fn spread_out(arguments: &[Argument], width: usize) -> Vec<Argument> {
    let members = |argument: &Argument| match &argument.field.ty {
        Type::Tuple(Shape::Ragged(content)) if argument.spread => {
            vec![Argument { field: Field::unnamed(content.ty()), constant: None, spread: false }; width]
        }
        _ => vec![argument.clone()],
    };
    arguments.iter().flat_map(members).collect()
}

fn unknown(name: &str) -> BindError {
    let error = BindError::new(format!("there is no function named {name}"));
    let known = CATALOG.functions.iter().flat_map(Function::names);
    let Some(near) = nearest(short_name(name), known.clone().map(short_name)) else { return error };
    let class = known.filter(|_| name.contains('.')).find(|known| short_name(known) == near).map(class_name);
    let note = if near != short_name(name) && near.eq_ignore_ascii_case(short_name(name)) {
        " Function names are case-sensitive."
    } else {
        ""
    };
    error.with_help(format!("did you mean {}?{note}", class.as_deref().unwrap_or(near)))
}

fn mismatch(function: &Function, name: &str, given: &[Type]) -> BindError {
    let describe = |ty: &Type| match ty {
        Type::Bag(..) => format!("bag{ty}"),
        Type::Tuple(_) => format!("tuple{ty}"),
        _ => ty.to_string(),
    };
    let types: Vec<_> = given.iter().map(describe).collect();
    if function.accumulator.is_some() && !given.iter().any(|ty| matches!(ty, Type::Bag(..))) {
        let argument = if name.starts_with("COUNT") { "rows" } else { "rows.amount" };
        return BindError::new(format!(
            "{name} takes a bag of rows, and is given one row's ({})",
            types.join(", ")
        ))
        .with_help(format!("GROUP first: `g = GROUP rows ALL; FOREACH g GENERATE {name}({argument});`"));
    }
    let forms: Vec<_> =
        function.forms.iter().map(|form| format!("({})", form.signature.parameter_list())).collect();
    let mut help = format!("it takes {}", forms.join(" or "));
    match (function.forms.iter().find_map(|form| form.signature.remedy(given)), given) {
        (Some((index, Type::DateTime)), _) => {
            help += &format!("; make argument {} a datetime with ToDate", index + 1)
        }
        (Some((index, ty)), _) => help += &format!("; write ({ty}) before argument {} to cast it", index + 1),
        (None, [Type::Bag(..)]) if function.accumulator.is_some() => {
            help += &format!("; pick one column of such a type, as in {name}(rows.amount)");
        }
        _ => {}
    }
    BindError::new(format!("{name} cannot be called with ({})", types.join(", "))).with_help(help)
}
