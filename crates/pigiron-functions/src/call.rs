//! What a kernel is given: a batch of arguments, and what lasts from batch to batch.

use std::any::{Any, TypeId};
use std::ops::Range;
use std::sync::Arc;

use arrow::array::{Array, ArrayRef, ArrowPrimitiveType, AsArray, PrimitiveArray};
use parking_lot::Mutex;
use pigiron_types::Type;
use pigiron_values::{
    Column, Lists, Reader, Result, Settings, ValueError, Views, cast, map_values, member, zip_values,
};

use crate::rows::{Args, Output};

/// Compiled patterns kept for one call in a script. Past this many, they are compiled afresh.
const KEPT_PATTERNS: usize = 1000;

type Kept = foldhash::HashMap<String, Arc<dyn Any + Send + Sync>>;

/// One call in a script.
pub(crate) struct Site {
    pub options: Vec<String>,
    pub settings: Settings,
    kept: Mutex<foldhash::HashMap<TypeId, Kept>>,
}

impl Site {
    pub fn new(options: Vec<String>, settings: Settings) -> Site {
        Site { options, settings, kept: Mutex::default() }
    }
}

pub(crate) struct Call<'a> {
    pub args: &'a [Column],
    /// At least one.
    pub rows: usize,
    pub result: &'a Type,
    pub site: &'a Site,
}

impl<'a> Call<'a> {
    pub fn option(&self, index: usize) -> Option<&'a str> {
        self.site.options.get(index).map(String::as_str)
    }

    pub fn arg(&self, index: usize) -> Result<&'a Column> {
        self.args.get(index).ok_or_else(|| ValueError::new(format!("argument {} is missing", index + 1)))
    }

    /// With a value for every row, even if constant.
    pub fn array(&self, index: usize) -> Result<ArrayRef> {
        self.arg(index)?.clone().into_array(self.rows)
    }

    pub fn arrays(&self) -> Result<Vec<ArrayRef>> {
        (0..self.args.len()).map(|index| self.array(index)).collect()
    }

    pub fn lists(&self, index: usize) -> Result<Lists> {
        Lists::of(&self.array(index)?)
    }

    /// Bags, with the first field of each tuple as this type in place of the tuple.
    pub fn column(&self, index: usize, ty: &Type) -> Result<Lists> {
        let bags = self.lists(index)?;
        let values = self.cast(&member(&bags.items, 0)?, ty)?;
        Ok(bags.with_items(values))
    }

    /// Each argument from `first` on, with its [`Column::mask`].
    pub fn readers(&self, first: usize) -> Result<Vec<(Reader<'a>, usize)>> {
        self.args.iter().skip(first).map(|arg| Ok((Reader::new(arg.array())?, arg.mask()))).collect()
    }

    pub fn cast(&self, array: &ArrayRef, to: &Type) -> Result<ArrayRef> {
        Ok(cast(array, to, &self.site.settings)?.array)
    }

    pub fn cast_column(&self, column: &Column, to: &Type) -> Result<Column> {
        let array = self.cast(column.array(), to)?;
        Ok(if column.is_constant() { Column::Constant(array) } else { Column::Array(array) })
    }

    /// The type of the tuples in a result that is a bag.
    pub fn result_tuple(&self) -> Type {
        match self.result {
            Type::Bag(shape, _) => Type::Tuple(shape.clone()),
            other => other.clone(),
        }
    }

    /// What `make` gave for this key and type before, or gives now.
    pub fn kept<T: Any + Send + Sync>(&self, key: &str, make: impl FnOnce() -> T) -> Arc<T> {
        let mut kept = self.site.kept.lock();
        let kept = kept.entry(TypeId::of::<T>()).or_default();
        if let Some(known) = kept.get(key).and_then(|known| Arc::clone(known).downcast().ok()) {
            return known;
        }
        if kept.len() >= KEPT_PATTERNS {
            kept.clear();
        }
        let made = Arc::new(make());
        kept.insert(key.to_owned(), made.clone());
        made
    }

    /// A pattern compiled once, or why it is bad.
    pub fn compiled<T: Any + Send + Sync>(
        &self,
        pattern: &str,
        compile: impl FnOnce(&str) -> Result<T>,
    ) -> Compiled<T> {
        Compiled(self.kept(pattern, || compile(pattern).map_err(|error| error.to_string())))
    }

    /// Stretches of rows in which a text argument stays the same: just one for a constant.
    pub fn runs(&self, index: usize) -> Result<Vec<(Range<usize>, Option<&'a str>)>> {
        let column = self.arg(index)?;
        let texts = column
            .array()
            .as_string_view_opt()
            .ok_or_else(|| ValueError::expected("text", column.array()))?;
        let mut runs: Vec<(Range<usize>, _)> = Vec::new();
        for (row, text) in texts.iter().enumerate() {
            let end = if column.is_constant() { self.rows } else { row + 1 };
            match runs.last_mut() {
                Some((rows, same)) if *same == text => rows.end = end,
                _ => runs.push((row..end, text)),
            }
        }
        Ok(runs)
    }

    /// A builder of results; text that is part of the first argument is not copied.
    pub fn output<R: Output<'a>>(&self) -> R::Builder {
        R::builder(
            self.args
                .first()
                .and_then(|first| Views::of(first.array()).ok().filter(|_| !first.is_constant())),
            self.rows,
        )
    }

    /// Applies `f` to the first arguments of each row. A row where one is null gives null, unless
    /// that argument is taken as an `Option`.
    #[inline]
    pub fn map<A: Args<'a>, R: Output<'a>>(&self, f: impl FnMut(A) -> R) -> Result<ArrayRef> {
        let mut out = self.output::<R>();
        self.map_rows(0..self.rows, &mut out, f)?;
        Ok(R::finish(out))
    }

    #[inline]
    pub fn map_rows<A: Args<'a>, R: Output<'a>>(
        &self,
        rows: Range<usize>,
        out: &mut R::Builder,
        mut f: impl FnMut(A) -> R,
    ) -> Result<()> {
        let readers = A::readers(self.args)?;
        for row in rows {
            match A::get(&readers, row) {
                Some(args) => f(args).push(out, row)?,
                None => R::push_null(out),
            }
        }
        Ok(())
    }

    /// Applies `f` to every slot of two columns of one type, with no branch for nulls.
    #[inline]
    pub fn binary<T: ArrowPrimitiveType, R: ArrowPrimitiveType>(
        &self,
        f: impl Fn(T::Native, T::Native) -> R::Native,
    ) -> Result<ArrayRef> {
        let values = |index| {
            let array = self.arg(index)?.array();
            array
                .as_primitive_opt::<T>()
                .map(|array| &array.values()[..])
                .ok_or_else(|| ValueError::expected("a number", array))
        };
        let results = zip_values(values(0)?, values(1)?, f);
        Ok(Arc::new(PrimitiveArray::<R>::new(results.into(), Column::nulls_of(self.args, self.rows))))
    }

    /// Applies `f` to every slot of one number column, in a loop that vectorizes.
    #[inline]
    pub fn unary<T: ArrowPrimitiveType, R: ArrowPrimitiveType>(
        &self,
        f: impl Fn(T::Native) -> R::Native,
    ) -> Result<ArrayRef> {
        let array = self.array(0)?;
        let values = array.as_primitive_opt::<T>().ok_or_else(|| ValueError::expected("a number", &array))?;
        Ok(Arc::new(PrimitiveArray::<R>::new(map_values(values.values(), f).into(), array.nulls().cloned())))
    }
}

pub(crate) struct Compiled<T>(Arc<Result<T, String>>);

impl<T> Compiled<T> {
    #[inline]
    pub fn get(&self) -> Result<&T> {
        self.0.as_ref().as_ref().map_err(ValueError::new)
    }
}
