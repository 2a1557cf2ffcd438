//! `docs/functions.md` and the shell's help, made from the declarations.

use std::fmt::Write;

use crate::catalog::{CATALOG, Function, PIGGYBANK, short_name};

/// A documented call and its answer.
#[derive(Clone, Debug)]
pub struct Example {
    pub function: &'static str,
    /// DEFINE statements that the expression needs, or nothing.
    pub setup: &'static str,
    /// An expression on constants.
    pub expression: &'static str,
    pub prints: &'static str,
}

pub fn examples() -> impl Iterator<Item = Example> {
    CATALOG.functions.iter().map(|function| {
        let (text, prints) = function.example;
        let (setup, expression) = text.split_at(text.rfind("); ").map_or(0, |at| at + 3));
        Example { function: function.name(), setup, expression, prints }
    })
}

pub fn reference() -> String {
    let sections = || CATALOG.functions.chunk_by(|a, b| a.section == b.section);
    let mut page = format!(
        "# Functions

This page is generated from the declarations in `crates/pigiron-functions/src/library`. To rewrite it, run
`UPDATE_DOCS=1 cargo test -p pigiron-functions`. The tests run every example.

- Names are case-sensitive. A built-in function also has its class name, `org.apache.pig.builtin.NAME`.
- A name that starts with a dot is piggybank's: `.math.POW` is `{PIGGYBANK}math.POW`.
  It needs no jar. Its last part works alone unless a built-in has that name.
- A null argument gives null unless the description says otherwise.
- A bytearray argument is cast to the parameter's type and a number is widened. Nothing else is converted.
- `{{int}}` is a bag of one int column. `...` marks a parameter that repeats, and `=` one that may be left out.
- Constructor arguments are given with DEFINE, as in `DEFINE bottom TOP('ASC');`.
- Lengths and positions in text count UTF-16 units from 0. Regular expressions are Java's, and date patterns
  are Joda-Time's.

"
    );
    for functions in sections() {
        let title = functions[0].section;
        let _ = writeln!(page, "[{title}](#{}) ·", title.to_lowercase().replace(',', "").replace(' ', "-"));
    }
    page.truncate(page.len() - " ·\n".len());
    page.push('\n');
    for functions in sections() {
        let _ = write!(
            page,
            "\n## {}\n\n| Function | Description | Example |\n| --- | --- | --- |\n",
            functions[0].section
        );
        functions.iter().for_each(|function| page += &row(function));
    }
    page
}

/// The short name of every function.
pub fn names() -> impl Iterator<Item = &'static str> {
    CATALOG.functions.iter().flat_map(Function::names).map(short_name)
}

/// One function's entry, as plain text.
pub fn help(name: &str) -> Option<String> {
    let function = CATALOG.find(name)?;
    let forms: String = forms(function).map(|(call, result)| format!("{call} -> {result}\n")).collect();
    let (expression, prints) = function.example;
    Some(format!("{forms}\n{}\n\n    {expression}\n    gives {prints}", description(function)))
}

fn forms(function: &Function) -> impl Iterator<Item = (String, &str)> {
    let name = function.names().next().unwrap_or_default();
    function
        .forms
        .iter()
        .map(move |form| (format!("{name}({})", form.signature.parameter_list()), form.signature.result()))
}

fn description(function: &Function) -> String {
    let mut description = function.doc.to_owned();
    if !function.options.is_empty() {
        description += &format!(" Constructor: {}.", function.options.join(", "));
    }
    let aliases: Vec<_> = function.names().skip(1).map(|alias| format!("`{alias}`")).collect();
    if !aliases.is_empty() {
        description += &format!(" Also {}.", aliases.join(", "));
    }
    description
}

fn row(function: &Function) -> String {
    let forms: Vec<_> = forms(function).map(|(call, result)| format!("`{call}` → {result}")).collect();
    let (expression, prints) = function.example;
    let cells = [forms.join("<br>"), description(function), format!("`{expression}` gives `{prints}`")];
    format!("| {} |\n", cells.map(|cell| cell.replace('|', r"\|")).join(" | "))
}
