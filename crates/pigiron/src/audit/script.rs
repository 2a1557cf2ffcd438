//! The audit of one script, with those that it imports and runs.

use std::path::Path;

use pigiron_plan::{NO_SCHEMA, Planner};
use pigiron_syntax::ast::{
    Command, Expr, ExprKind, Invocation, Name, Operator, Relation, Statement, StatementKind,
};
use pigiron_syntax::{Diagnostic, File, Reader, Span};
use pigiron_types::Literal;

use super::needs::{Needs, own_calls, with_parts};
use super::offline::{Offline, UNCHECKED, check_storer, is_remote};
use super::traps::{Traps, semicolons_in_values};
use super::{Audited, Finding, Given, Kind, Remark, Status};
use crate::session::read_file;

struct Auditor {
    reader: Reader,
    planner: Planner,
    world: Offline,
    traps: Traps,
    remarks: Vec<Remark>,
    findings: Vec<Finding>,
    /// Each is read once, which also ends a script that runs itself.
    scripts_seen: Vec<String>,
    /// A script that it runs could not be read, and may define any alias.
    has_unseen_aliases: bool,
    is_partly_checked: bool,
}

pub fn audit(path: &Path, root: &Path, given: &Given) -> Audited {
    let mut auditor = Auditor {
        reader: Reader::default(),
        planner: Planner::default(),
        world: Offline::new(path, root, given.properties.clone()),
        traps: Traps::default(),
        remarks: Vec::new(),
        findings: Vec::new(),
        scripts_seen: Vec::new(),
        has_unseen_aliases: false,
        is_partly_checked: false,
    };
    auditor.reader.parameters.tolerate_missing();
    auditor.assign(&given.parameters);
    match read_file(path, &given.properties) {
        Ok(file) => auditor.script(&file),
        Err(why) => auditor.remarks.push(Remark::of(Kind::Error, Diagnostic::general(why))),
    }
    auditor.finish(path.to_string_lossy().into())
}

impl Auditor {
    fn assign(&mut self, parameters: &[File]) {
        for file in parameters {
            let refused = self.reader.assign(file, &mut self.world).err();
            self.remarks.extend(refused.map(|error| Remark::of(Kind::Error, error)));
        }
    }

    fn script(&mut self, file: &File) {
        self.scripts_seen.push(file.name.clone());
        self.findings.extend(semicolons_in_values(&String::from_utf8_lossy(&file.content), &file.name));
        let read = self.reader.open(file, &mut self.world).and_then(|mut script| {
            while let Some(statement) = self.reader.next(&mut script, &mut self.world)? {
                if statement.kind == StatementKind::Command(Command::Quit) {
                    break;
                }
                self.statement(&statement);
            }
            Ok(())
        });
        let Err(error) = read else { return };
        let unread = |error: Diagnostic, why: &str| {
            Remark::of(
                Kind::Warning,
                Diagnostic { message: format!("the rest is unchecked, because {why}"), help: None, ..error },
            )
        };
        self.remarks.push(match self.world.missing_import.take() {
            _ if self.is_guessed(error.span) => unread(error, "this depends on a parameter's value"),
            Some(path) if is_remote(&path) || self.world.has_unseen_code => {
                unread(error, &format!("{path} cannot be read here"))
            }
            Some(path) => Remark::need(Kind::File, &path, error),
            None => Remark::of(Kind::Error, error),
        });
    }

    fn statement(&mut self, statement: &Statement) {
        let is_guessed = self.is_guessed(Some(statement.span));
        let mut needs =
            Needs { world: &mut self.world, planner: &self.planner, is_guessed, found: Vec::new() }
                .of(statement);
        let is_explained = needs.iter().any(|need| need.kind.status() == Status::Blocked);
        self.remarks.append(&mut needs);
        self.remarks.extend(self.traps.of(statement).into_iter().map(|trap| Remark::of(Kind::Warning, trap)));

        let outcome = match is_explained {
            true => Err(Diagnostic::new(statement.span, UNCHECKED)),
            false => self.plan(statement),
        };
        if let Err(error) = outcome {
            defined_aliases(statement).into_iter().for_each(|alias| self.planner.skip(alias, error.clone()));
            self.error(error, Kind::Error);
        }
    }

    fn plan(&mut self, statement: &Statement) -> pigiron_syntax::Result<()> {
        match &statement.kind {
            StatementKind::Command(Command::Set { key: Some(key), value: Some(value) }) => {
                self.world.properties.insert(key.clone(), value.clone());
            }
            StatementKind::Command(Command::Run(invocation)) => {
                self.invoke(invocation, statement.span, false)
            }
            StatementKind::Command(Command::Exec(invocation)) => {
                self.invoke(invocation, statement.span, true)
            }
            StatementKind::Command(Command::Describe(relation)) => {
                self.planner.describe(relation, &self.world)?;
            }
            StatementKind::Store(store) => {
                let table = statement.relation().map(|relation| self.planner.table(relation, &self.world));
                if let (Some(table), Some(using)) = (table.transpose()?, &store.using) {
                    let (storer, rows) =
                        (self.planner.function(&using.function), &self.planner.plan()[table.id].shape);
                    check_storer(&storer, &store.location, rows)
                        .map_err(|why| Diagnostic::new(using.span, why))?;
                }
            }
            StatementKind::Command(_) => {
                statement.relation().map(|relation| self.planner.table(relation, &self.world)).transpose()?;
            }
            StatementKind::Assign(alias, relation)
                if let Some(plain) = self.without_own_condition(relation) =>
            {
                self.is_partly_checked = true;
                self.planner.assign(alias.as_ref(), &plain, &self.world)?;
            }
            definition => self.planner.define(definition, &self.world)?,
        }
        Ok(())
    }

    /// Whatever a user's function in a FILTER gives, the fields stay, and so what follows can be checked.
    fn without_own_condition(&self, relation: &Relation) -> Option<Relation> {
        let Operator::Filter(input, condition) = &*relation.operator else { return None };
        let calls = own_calls(with_parts(vec![condition], Expr::parts), &self.planner);
        (!calls.is_empty()).then(|| {
            let always =
                Expr { kind: Box::new(ExprKind::Literal(Literal::Boolean(true))), span: condition.span };
            Relation { operator: Box::new(Operator::Filter(input.clone(), always)), ..*relation }
        })
    }

    fn invoke(
        &mut self,
        Invocation { script, parameters, parameter_files }: &Invocation,
        span: Span,
        is_apart: bool,
    ) {
        let Some(path) = script else { return };
        let Some(file) = self.world.read(path) else {
            self.has_unseen_aliases |= !is_apart;
            let is_checkable = !is_remote(path) && !self.is_guessed(Some(span));
            let missing = Diagnostic::new(span, format!("it runs {path}, which is not here"));
            return self.remarks.extend(is_checkable.then(|| Remark::need(Kind::File, path, missing)));
        };
        if self.scripts_seen.contains(&file.name) {
            self.has_unseen_aliases |= !is_apart;
            return;
        }
        let outer_parameters = self.reader.parameters.clone();
        let files = parameter_files.iter().filter_map(|path| self.world.read(path));
        self.assign(
            &files
                .chain(parameters.iter().map(|text| File::new("-param", text.as_str())))
                .collect::<Vec<_>>(),
        );
        let outer =
            is_apart.then(|| (std::mem::take(&mut self.planner), std::mem::take(&mut self.reader.macros)));
        self.script(&file);
        if let Some(outer) = outer {
            self.end_of_aliases();
            (self.planner, self.reader.macros) = outer;
        }
        self.reader.parameters = outer_parameters;
    }

    /// Whether a stand-in for some parameter's value is part of this text, or of its line.
    fn is_guessed(&self, span: Option<Span>) -> bool {
        let has_stand_ins = self.world.has_guessed || !self.reader.parameters.missing().is_empty();
        has_stand_ins
            && span.and_then(|span| self.reader.sources.place(span)).is_some_and(|place| place.has_parameter)
    }

    fn error(&mut self, mut error: Diagnostic, mut kind: Kind) {
        if error.message == UNCHECKED || self.has_unseen_aliases || self.is_guessed(error.span) {
            self.is_partly_checked = true;
            return;
        }
        if error.message.ends_with(NO_SCHEMA) {
            (kind, error.help) = (
                Kind::Warning,
                Some("it runs only if a .pig_schema file beside the input names the fields".into()),
            );
        }
        if !self.remarks.iter().any(|known| known.diagnostic == error) {
            self.remarks.push(Remark::of(kind, error));
        }
    }

    /// As in a run, a wrong field or type that no output needs stops nothing.
    fn end_of_aliases(&mut self) {
        self.planner.take_unreported().into_iter().for_each(|error| self.error(error, Kind::Warning));
        let doubts = std::mem::take(&mut self.planner.doubtful_scalars);
        self.remarks.extend(doubts.into_iter().map(|doubt| Remark::of(Kind::Warning, doubt)));
    }

    fn finish(mut self, path: String) -> Audited {
        self.end_of_aliases();
        for (name, span) in self.reader.parameters.missing() {
            let diagnostic = Diagnostic::new(span, format!("the parameter `{name}` has no value"));
            self.remarks.push(Remark::need(Kind::Parameter, &name, diagnostic));
        }
        let mut findings = self.findings;
        for finding in self.remarks.into_iter().map(|remark| remark.placed(&self.reader.sources, &path)) {
            let is_known = |known: &Finding| {
                *known == finding
                    || known.name.is_some() && (known.kind, &known.name) == (finding.kind, &finding.name)
            };
            if !findings.iter().any(is_known) {
                findings.push(finding);
            }
        }
        findings.sort_by_key(|finding| {
            (finding.file != path, finding.file.clone(), finding.line, finding.column)
        });
        let status = findings.iter().map(|finding| finding.kind.status()).max().unwrap_or(Status::Ready);
        Audited { path, status, partly_checked: self.is_partly_checked, findings }
    }
}

fn defined_aliases(statement: &Statement) -> Vec<&Name> {
    match &statement.kind {
        StatementKind::Assign(alias, _) => alias.iter().collect(),
        StatementKind::Split(split) => split
            .branches
            .iter()
            .map(|(alias, _)| alias)
            .chain(split.otherwise.as_ref().map(|rest| &rest.alias))
            .collect(),
        _ => Vec::new(),
    }
}
