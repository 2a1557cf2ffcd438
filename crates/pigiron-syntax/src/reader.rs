//! Hands out a script's statements one at a time, expanding macro calls and imports on the way.
//!
//! Parameters are filled in when a script is opened, so one without a value stops the script before
//! it starts. Parsing is lazy, so a syntax error stops it only on arrival, as in Pig.

use std::collections::HashSet;

use crate::ast::{Command, Name, Statement, StatementKind};
use crate::limits::{MAX_EXPANSION_DEPTH, MAX_MACRO_CALLS};
use crate::macros::{MacroCall, Mask};
use crate::parser::{Parsed, Parser};
use crate::substitute::substitute;
use crate::{Diagnostic, Macros, Parameters, Result, Sources, Span};

/// A script or a parameter file.
#[derive(Clone, Debug)]
pub struct File {
    /// What errors call it.
    pub name: String,
    pub content: Vec<u8>,
    /// For a part of a longer text, such as one statement on standard input.
    pub lines_before: usize,
}

impl File {
    pub fn new(name: impl Into<String>, content: impl Into<Vec<u8>>) -> File {
        File { name: name.into(), content: content.into(), lines_before: 0 }
    }
}

/// What reading a script needs from the world. Each error is a message for the user.
pub trait Host {
    /// Whether `declare`, `default` or `import` may be used.
    fn permit(&mut self, command: &str) -> std::result::Result<(), String>;

    /// The output of a command in backquotes.
    fn shell(&mut self, command: &str) -> std::result::Result<String, String>;

    /// The file that IMPORT names. One that has the name of an earlier import is skipped.
    fn import(&mut self, path: &str) -> std::result::Result<File, String>;
}

#[derive(Debug, Default)]
pub struct Reader {
    pub sources: Sources,
    pub parameters: Parameters,
    pub macros: Macros,
    macro_calls: usize,
}

/// How far a script has been read.
#[derive(Debug)]
pub struct Script {
    /// The script with its parameters filled in.
    pub substituted: Span,
    /// The unread rest of the script, then of each import and macro body that is open within it.
    open: Vec<Open>,
    /// One for each open macro body, outermost first.
    masks: Vec<Mask>,
    /// The private aliases in the last statement.
    renamed: Vec<Name>,
}

#[derive(Debug)]
struct Open {
    rest: Span,
    is_macro: bool,
}

impl Reader {
    /// Takes the parameters in a parameter file, or in the argument of `-param`.
    pub fn assign(&mut self, file: &File, host: &mut dyn Host) -> Result<()> {
        let whole = self.sources.add_file(file)?;
        self.parameters.assign_all(self.sources.text(whole), whole.source, host)
    }

    pub fn open(&mut self, file: &File, host: &mut dyn Host) -> Result<Script> {
        let substituted = self.substitute_file(file, host)?;
        Ok(Script {
            substituted,
            open: vec![Open { rest: substituted, is_macro: false }],
            masks: Vec::new(),
            renamed: Vec::new(),
        })
    }

    /// The next statement, or `None` at the end of the script.
    pub fn next(&mut self, script: &mut Script, host: &mut dyn Host) -> Result<Option<Statement>> {
        while let Some(open) = script.open.last_mut() {
            let (text, in_macro) = (self.sources.whole(open.rest), open.is_macro);
            let mut parser = Parser::new(&text, open.rest, &mut script.masks, self.sources.lossy);
            let parsed = parser.statement()?;
            (open.rest, script.renamed) = (parser.rest(), parser.renamed);
            match parsed {
                Parsed::End => {
                    script.open.pop();
                    script.masks.truncate(script.masks.len() - usize::from(in_macro));
                }
                Parsed::Statement(Statement { kind: StatementKind::Command(command), span })
                    if in_macro && !matches!(command, Command::Register { .. }) =>
                {
                    return Err(Diagnostic::new(span, "a macro cannot hold commands of the shell")
                        .with_help("move this line to where the macro is called"));
                }
                Parsed::Statement(statement) => return Ok(Some(statement)),
                Parsed::Macro(definition) if in_macro => {
                    let message = "a macro cannot be defined inside another";
                    return Err(Diagnostic::new(definition.name.span, message));
                }
                Parsed::Macro(definition) => self.macros.define(definition, &self.sources)?,
                Parsed::Call(call) => self.expand(&call, script, host)?,
                Parsed::Import(path, span) => self.import(&path, span, script, host)?,
            }
        }
        Ok(None)
    }

    /// The rest of a script with its macro calls written out, or `None` if it has none.
    pub fn expanded(&mut self, script: &mut Script, host: &mut dyn Host) -> Result<Option<String>> {
        let (mut expanded, earlier_calls) = (String::new(), self.macro_calls);
        while let Some(Statement { mut span, .. }) = self.next(script, host)? {
            script.renamed.sort_by_key(|name| name.span.start);
            for name in &script.renamed {
                expanded.extend([self.sources.text(Span { end: name.span.start, ..span }), &name.text]);
                span.start = name.span.end;
            }
            expanded.extend([self.sources.text(span), ";\n"]);
        }
        Ok((self.macro_calls > earlier_calls).then_some(expanded))
    }

    fn substitute_file(&mut self, file: &File, host: &mut dyn Host) -> Result<Span> {
        let whole = self.sources.add_file(file)?;
        let derived = substitute(self.sources.text(whole), whole, &mut self.parameters, host)?;
        self.sources.add_derived(whole, derived, None)
    }

    fn import(&mut self, path: &str, span: Span, script: &mut Script, host: &mut dyn Host) -> Result<()> {
        let file = host.permit("import").and_then(|()| host.import(path));
        let file = file.map_err(|why| Diagnostic::new(span, why))?;
        if !self.macros.imported.insert(file.name.clone()) {
            return Ok(());
        }
        let rest = self.substitute_file(&file, host)?;
        script.enter(Open { rest, is_macro: false }, span)
    }

    /// Pig lets a call come before the definition, so the rest of each open file is searched.
    fn define_ahead(&mut self, script: &Script) -> Result<()> {
        for open in script.open.iter().filter(|open| !open.is_macro) {
            let text = self.sources.whole(open.rest);
            let mut parser = Parser::new(&text, open.rest, &mut [], false);
            // A syntax error is reported when the script gets there.
            while let Some(parsed) = parser.statement().ok().filter(|parsed| !matches!(parsed, Parsed::End)) {
                if let Parsed::Macro(definition) = parsed {
                    self.macros.define(definition, &self.sources)?;
                }
            }
        }
        Ok(())
    }

    fn expand(&mut self, call: &MacroCall, script: &mut Script, host: &mut dyn Host) -> Result<()> {
        if script.masks.iter().any(|mask| mask.macro_name == call.name.written) {
            return Err(Diagnostic::new(call.name.span, format!("the macro `{}` calls itself", call.name)));
        }
        self.macro_calls += 1;
        if self.macro_calls > MAX_MACRO_CALLS {
            let message = format!("the script makes more than the limit of {MAX_MACRO_CALLS} macro calls");
            return Err(Diagnostic::new(call.span, message));
        }
        if !self.macros.has(&call.name.written) {
            self.define_ahead(script)?;
        }
        let called = self.macros.call(call)?;
        let mut values = Vec::new();
        for argument in &call.arguments {
            values.push(self.parameters.evaluate(*argument, host)?);
        }
        values.extend(call.results.iter().map(|result| result.written.to_string()));
        let mut parameters = self.parameters.clone();
        for (name, value) in called.parameters.iter().chain(&called.returns).zip(&values) {
            parameters.set(&name.written, value);
        }
        let derived = substitute(&self.sources.whole(called.body), called.body, &mut parameters, host)?;
        let rest = self.sources.add_derived(called.body, derived, Some(call.span))?;
        script.masks.push(Mask::new(called, HashSet::from_iter(values)));
        script.enter(Open { rest, is_macro: true }, call.span)
    }
}

impl Script {
    fn enter(&mut self, open: Open, span: Span) -> Result<()> {
        if self.open.len() > MAX_EXPANSION_DEPTH {
            let message = format!("macros and imports nest deeper than the limit of {MAX_EXPANSION_DEPTH}");
            return Err(Diagnostic::new(span, message));
        }
        self.open.push(open);
        Ok(())
    }
}
