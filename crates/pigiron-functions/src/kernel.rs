//! Turning a bound call into something that runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, new_empty_array};
use arrow::compute::interleave;
use arrow::datatypes::DataType;
use pigiron_types::{Argument, Field, FunctionRef, Type};
use pigiron_values::{
    Column, Lists, Result, Settings, ValueError, arrow_type, cast, literal, pick, pig_type,
};

use crate::Accumulator;
use crate::bind::typed;
use crate::call::{Call, Site};
use crate::catalog::{CATALOG, Form, Function, Typing};

pub trait Kernel: Send + Sync {
    /// Gives `rows` rows of the call's result type.
    fn call(&self, args: &[Column], rows: usize) -> Result<ArrayRef>;

    /// For a caller that only casts members of the result, a ragged tuple: they may have the type that they
    /// really are, such as STRSPLIT's text, in place of `Any`.
    fn call_for_members(&self, args: &[Column], rows: usize) -> Result<ArrayRef> {
        self.call(args, rows)
    }
}

#[derive(Clone, Debug)]
pub struct KernelArg {
    pub ty: Type,
    /// One row.
    pub constant: Option<ArrayRef>,
    pub spread: bool,
}

/// `function` and the types are those of a [`Binding`](pigiron_types::Binding). Patterns are compiled
/// when the first row reaches them, and kept.
pub fn kernel(
    function: &FunctionRef,
    args: &[KernelArg],
    result: &Type,
    settings: &Settings,
) -> Result<Arc<dyn Kernel>> {
    let declared = find(function)?;
    let site = Site::new(function.options.clone(), settings.clone());
    if args.iter().any(|arg| arg.spread) {
        let spread = args.iter().map(|arg| arg.spread).collect();
        return Ok(Arc::new(Spread { function: declared, spread, result: result.clone(), site }));
    }
    let types: Vec<_> = args.iter().map(|arg| arg.ty.clone()).collect();
    Ok(Arc::new(Direct { overload: Overload::new(declared, &types, result.clone())?, site }))
}

/// For a function whose binding says `aggregate`. `value` is the type of the bag's first field.
pub fn accumulator(function: &FunctionRef, value: &Type, result: &Type) -> Result<Box<dyn Accumulator>> {
    let new = find(function)?.accumulator;
    new.map(|new| new(value))
        .ok_or_else(|| ValueError::new(format!("{function} is no aggregate giving {result}")))
}

fn find(function: &FunctionRef) -> Result<&'static Function> {
    CATALOG
        .find(&function.name)
        .ok_or_else(|| ValueError::new(format!("there is no function named {}", function.name)))
}

struct Overload {
    function: &'static Function,
    form: &'static Form,
    defaults: Vec<Column>,
    result: Type,
}

impl Overload {
    fn new(function: &'static Function, types: &[Type], result: Type) -> Result<Overload> {
        let unfit =
            || ValueError::new(format!("{} was bound to arguments that do not fit it", function.name()));
        let (form, _) = function.resolve(types).ok_or_else(unfit)?;
        let defaults =
            form.signature.defaults(types.len()).map(|value| Column::Constant(literal(&value, &value.ty())));
        Ok(Overload { function, form, defaults: defaults.collect(), result })
    }

    fn run(&self, args: &[Column], rows: usize, site: &Site, for_members: bool) -> Result<ArrayRef> {
        if rows == 0 {
            return Ok(new_empty_array(&arrow_type(&self.result)));
        }
        let args = [args, &self.defaults].concat();
        let once = !self.function.volatile && args.iter().all(Column::is_constant);
        let call = Call { args: &args, rows: if once { 1 } else { rows }, result: &self.result, site };
        let array = (self.form.run)(&call).map_err(|error| error.within(self.function.name()))?;
        // A kernel may give the natural type of its values where the call's type is looser.
        let is_kept = for_members && matches!(array.data_type(), DataType::List(_));
        let array = if is_kept { array } else { cast(&array, &self.result, &site.settings)?.array };
        if once { Column::Constant(array).into_array(rows) } else { Ok(array) }
    }
}

struct Direct {
    overload: Overload,
    site: Site,
}

impl Kernel for Direct {
    fn call(&self, args: &[Column], rows: usize) -> Result<ArrayRef> {
        self.overload.run(args, rows, &self.site, false)
    }

    fn call_for_members(&self, args: &[Column], rows: usize) -> Result<ArrayRef> {
        self.overload.run(args, rows, &self.site, true)
    }
}

/// A call such as `f(*)` on rows without a schema. Rows of each width are bound and run on their own.
struct Spread {
    function: &'static Function,
    spread: Vec<bool>,
    result: Type,
    site: Site,
}

impl Kernel for Spread {
    fn call(&self, args: &[Column], rows: usize) -> Result<ArrayRef> {
        let arrays = args.iter().map(|arg| arg.clone().into_array(rows)).collect::<Result<Vec<_>>>()?;
        let tuples = arrays
            .iter()
            .zip(&self.spread)
            .map(|(array, spread)| spread.then(|| Lists::of(array)).transpose());
        let tuples = tuples.collect::<Result<Vec<_>>>()?;
        let mut by_widths = BTreeMap::<Vec<usize>, Vec<usize>>::new();
        for row in 0..rows {
            by_widths
                .entry(tuples.iter().flatten().map(|tuples| tuples.range(row).len()).collect())
                .or_default()
                .push(row);
        }
        let (mut results, mut places) =
            (vec![new_empty_array(&arrow_type(&self.result))], vec![(0, 0); rows]);
        for rows in by_widths.values() {
            let mut columns = Vec::new();
            for (array, tuples) in arrays.iter().zip(&tuples) {
                let Some(tuples) = tuples else {
                    columns.push(pick(array, rows.iter().copied().map(Some))?);
                    continue;
                };
                for member in 0..tuples.range(rows[0]).len() {
                    columns.push(pick(
                        &tuples.items,
                        rows.iter().map(|&row| Some(tuples.offsets[row] + member)),
                    )?);
                }
            }
            rows.iter().enumerate().for_each(|(index, &row)| places[row] = (results.len(), index));
            results.push(self.run(&columns, rows.len())?);
        }
        Ok(interleave(&results.iter().map(AsRef::as_ref).collect::<Vec<&dyn Array>>(), &places)?)
    }
}

impl Spread {
    fn run(&self, columns: &[ArrayRef], rows: usize) -> Result<ArrayRef> {
        let (function, site) = (self.function, &self.site);
        let argument = |column: &ArrayRef| Argument {
            field: Field::unnamed(pig_type(column.data_type())),
            constant: None,
            spread: false,
        };
        let arguments: Vec<_> = columns.iter().map(argument).collect();
        let parse_schema = &|schema: &str| {
            Err(format!("the schema '{schema}' cannot be used with `*` on rows that have none"))
        };
        let call = Typing { arguments: &arguments, options: &site.options, spread: false, parse_schema };
        let bound = typed(function, function.name(), &call);
        let (types, result) = bound.map_err(|error| ValueError::new(error.message))?;
        let args = columns
            .iter()
            .zip(&types)
            .map(|(column, ty)| Ok(Column::Array(cast(column, ty, &site.settings)?.array)));
        let array = Overload::new(function, &types, result.ty)?.run(
            &args.collect::<Result<Vec<_>>>()?,
            rows,
            site,
            false,
        )?;
        Ok(cast(&array, &self.result, &site.settings)?.array)
    }
}
