//! Macros: their definitions, and the renaming that keeps a body's aliases private.
//!
//! In the first call of `DEFINE tidy(rel) RETURNS out { kept = FILTER $rel BY ...; ... }`,
//! `kept` becomes `macro_tidy_kept_0`. DESCRIBE shows such names, so they are Pig's.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::ast::Name;
use crate::parameters::Value;
use crate::{Diagnostic, Result, Sources, Span};

/// The macros that a script has defined, and the files that it has imported.
#[derive(Debug, Default)]
pub struct Macros {
    defined: HashMap<Arc<str>, Macro>,
    pub(crate) imported: HashSet<String>,
}

#[derive(Debug)]
pub(crate) struct Macro {
    pub name: Name,
    pub parameters: Vec<Name>,
    pub returns: Vec<Name>,
    /// Between the braces.
    pub body: Span,
    pub calls: usize,
}

/// `a, b = name(x, 'y');`
pub(crate) struct MacroCall<'a> {
    pub name: Name,
    pub arguments: Vec<Value<'a>>,
    pub results: Vec<Name>,
    pub span: Span,
}

impl Macros {
    pub(crate) fn define(&mut self, new: Macro, sources: &Sources) -> Result<()> {
        let (name, body) = (&new.name, sources.text(new.body));
        if let Some(old) = self.defined.get(&name.written) {
            // It may have been found ahead of an earlier call, or its script may be run twice.
            if sources.text(old.name.span.to(old.body)) == sources.text(name.span.to(new.body)) {
                return Ok(());
            }
            return Err(Diagnostic::new(name.span, format!("the macro `{name}` is already defined")));
        }
        let is_used =
            |alias: &&Name| body.contains(&format!("${alias}")) || body.contains(&format!("${{{alias}}}"));
        if let Some(alias) = new.returns.iter().find(|alias| !is_used(alias)) {
            let message = format!("the macro `{name}` returns `{alias}`, but never assigns it");
            return Err(Diagnostic::new(alias.span, message).with_help(format!("write `${alias} = ...;`")));
        }
        self.defined.insert(name.written.clone(), new);
        Ok(())
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.defined.contains_key(name)
    }

    /// The macro that `call` names, if the call fits it. Counts the call.
    pub(crate) fn call(&mut self, call: &MacroCall) -> Result<&Macro> {
        let name = &call.name;
        if let Some(found) = self.defined.get_mut(&name.written) {
            found.calls += 1;
        }
        let found = self.defined.get(&name.written).ok_or_else(|| {
            Diagnostic::new(name.span, format!("no macro is named `{name}`"))
                .with_help("DEFINE it, or IMPORT its file above this line")
                .suggesting(&name.written, self.defined.keys().map(|name| &**name))
        })?;
        for (verb, declared, given) in [
            ("takes", &found.parameters, call.arguments.len()),
            ("returns", &found.returns, call.results.len()),
        ] {
            if declared.len() != given {
                let names: Vec<_> = declared.iter().map(|name| &*name.written).collect();
                let (count, names) = (names.len(), names.join(", "));
                let message =
                    format!("the macro `{name}` {verb} {count} ({names}), but this call has {given}");
                return Err(Diagnostic::new(call.span, message));
            }
        }
        Ok(found)
    }
}

/// The renaming of one call's aliases.
#[derive(Debug)]
pub(crate) struct Mask {
    pub macro_name: Arc<str>,
    call_number: usize,
    /// The caller's names: arguments and results.
    public: HashSet<String>,
    private: HashSet<String>,
}

impl Mask {
    pub fn new(called: &Macro, public: HashSet<String>) -> Mask {
        let macro_name = called.name.written.clone();
        Mask { macro_name, call_number: called.calls - 1, public, private: HashSet::new() }
    }

    /// Notes that the body assigns this alias.
    pub fn declare(&mut self, alias: &str) {
        if !self.public.contains(alias) {
            self.private.insert(alias.to_owned());
        }
    }

    /// Whether the body was given this alias or has assigned it.
    pub fn sees(&self, alias: &str) -> bool {
        self.public.contains(alias) || self.private.contains(alias)
    }

    /// Renames the private aliases in `name`, which may have `::` prefixes.
    pub fn apply(&self, name: &str) -> String {
        let rename = |part: &str| match self.private.contains(part) {
            true => format!("macro_{}_{part}_{}", self.macro_name, self.call_number),
            false => part.to_owned(),
        };
        name.split("::").map(rename).collect::<Vec<_>>().join("::")
    }
}
