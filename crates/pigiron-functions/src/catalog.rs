//! The declarations of all functions, and finding one by name.

use std::sync::LazyLock;

use arrow::array::ArrayRef;
use pigiron_types::{Argument, BindError, Field, Shape, Type};
use pigiron_values::Result;

use crate::Accumulator;
use crate::call::Call;
use crate::signature::Signature;

const BUILTIN: &str = "org.apache.pig.builtin.";
pub(crate) const PIGGYBANK: &str = "org.apache.pig.piggybank.evaluation.";

pub(crate) static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    let mut catalog = Catalog::default();
    crate::library::declare(&mut catalog);
    catalog
});

type Run = Box<dyn Fn(&Call<'_>) -> Result<ArrayRef> + Send + Sync>;
type Typer = Box<dyn Fn(&Typing<'_>) -> Result<Field, BindError> + Send + Sync>;
pub(crate) type ParseSchema<'a> = &'a dyn Fn(&str) -> Result<Shape, String>;
type Configure = fn(&Typing<'_>) -> Result<Vec<String>, BindError>;
/// From the type of the values.
pub(crate) type NewAccumulator = fn(&Type) -> Box<dyn Accumulator>;

#[derive(Default)]
pub(crate) struct Catalog {
    pub functions: Vec<Function>,
    by_name: foldhash::HashMap<&'static str, usize>,
    by_short_name: foldhash::HashMap<&'static str, usize>,
    section: &'static str,
}

#[derive(Default)]
pub(crate) struct Function {
    /// Separated by spaces, the canonical one first. Piggybank's start with `.` for their package.
    names: &'static str,
    pub section: &'static str,
    pub doc: &'static str,
    /// An expression on constants, after any DEFINE that it needs, and what it prints.
    pub example: (&'static str, &'static str),
    /// What its constructor arguments are.
    pub options: &'static [&'static str],
    pub forms: Vec<Form>,
    pub volatile: bool,
    pub accumulator: Option<NewAccumulator>,
    pub configure: Option<Configure>,
}

pub(crate) struct Form {
    pub signature: Signature,
    pub run: Run,
    /// For a result that is named or is not of a simple type.
    pub typer: Option<Typer>,
}

/// What a result's type may depend on.
pub(crate) struct Typing<'a> {
    /// After their casts.
    pub arguments: &'a [Argument],
    pub options: &'a [String],
    /// The arguments stand for some number of bytearrays that differs from row to row.
    pub spread: bool,
    pub parse_schema: ParseSchema<'a>,
}

impl Typing<'_> {
    pub fn types(&self) -> impl ExactSizeIterator<Item = &Type> + Clone {
        self.arguments.iter().map(|argument| &argument.field.ty)
    }

    pub fn fields(&self) -> impl Iterator<Item = Field> {
        self.arguments.iter().map(|argument| argument.field.clone())
    }

    pub fn field(&self, index: usize) -> Field {
        self.fields().nth(index).unwrap_or(Field::unnamed(Type::Bytes))
    }
}

impl Catalog {
    /// Starts a section of the reference.
    pub fn section(&mut self, title: &'static str) {
        self.section = title;
    }

    pub fn add(&mut self, names: &'static str, doc: &'static str) -> &mut Function {
        for name in names.split_whitespace() {
            self.by_name.insert(name, self.functions.len());
            self.by_short_name.insert(short_name(name), self.functions.len());
        }
        self.functions.push_mut(Function { names, section: self.section, doc, ..Function::default() })
    }

    /// By a full class name or a short one. A short name is a built-in's before it is piggybank's.
    pub fn find(&self, name: &str) -> Option<&Function> {
        let index = match name.strip_prefix(PIGGYBANK.trim_end_matches('.')) {
            Some(rest) => self.by_name.get(rest).filter(|_| rest.starts_with('.')),
            None if name.starts_with('.') => None,
            None => match name.strip_prefix(BUILTIN) {
                Some(builtin) => self.by_name.get(builtin),
                None => self.by_name.get(name).or_else(|| self.by_short_name.get(name)),
            },
        };
        self.functions.get(*index?)
    }
}

impl Function {
    pub fn example(&mut self, expression: &'static str, prints: &'static str) -> &mut Self {
        self.example = (expression, prints);
        self
    }

    pub fn options(&mut self, options: &'static [&'static str]) -> &mut Self {
        self.options = options;
        self
    }

    pub fn volatile(&mut self) -> &mut Self {
        self.volatile = true;
        self
    }

    /// Adds an overload. Among those that fit equally well, the first wins.
    pub fn form(
        &mut self,
        signature: &'static str,
        run: impl Fn(&Call<'_>) -> Result<ArrayRef> + Send + Sync + 'static,
    ) -> &mut Self {
        self.forms.push(Form { signature: Signature(signature), run: Box::new(run), typer: None });
        self
    }

    /// Gives the last form's result.
    pub fn returns(
        &mut self,
        typer: impl Fn(&Typing<'_>) -> Result<Field, BindError> + Send + Sync + 'static,
    ) -> &mut Self {
        if let Some(form) = self.forms.last_mut() {
            form.typer = Some(Box::new(typer));
        }
        self
    }

    /// Rewrites the constructor arguments, to tell the kernel what only the planner knows.
    pub fn configures(&mut self, configure: Configure) -> &mut Self {
        self.configure = Some(configure);
        self
    }

    pub fn returns_type(&mut self, ty: Type) -> &mut Self {
        self.returns(move |_| Ok(Field::unnamed(ty.clone())))
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> + Clone + use<> {
        self.names.split_whitespace()
    }

    pub fn name(&self) -> &'static str {
        short_name(self.names().next().unwrap_or_default())
    }

    pub fn class(&self) -> String {
        class_name(self.names().next().unwrap_or_default())
    }

    /// The overload that fits best, and the types to cast the arguments to.
    pub fn resolve(&self, arguments: &[Type]) -> Option<(&Form, Vec<Type>)> {
        let fits = self.forms.iter().filter_map(|form| Some((form, form.signature.fit(arguments)?)));
        fits.min_by_key(|(_, (_, cost))| *cost).map(|(form, (types, _))| (form, types))
    }
}

pub(crate) fn short_name(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

pub(crate) fn class_name(name: &str) -> String {
    name.strip_prefix('.').map_or_else(|| format!("{BUILTIN}{name}"), |rest| format!("{PIGGYBANK}{rest}"))
}
