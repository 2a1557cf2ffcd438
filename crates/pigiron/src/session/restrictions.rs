//! `pig.blacklist` and `pig.whitelist`: which operators and commands a script may use.
//!
//! The lists that a session starts with hold to its end, and so do those that `.pigbootup` sets. A
//! script's own SET adds another pair, and a statement has to get past all, so it can only tighten them.

use pigiron_syntax::ast::{Command, FileCommand, Local, Operator, Relation, Statement, StatementKind};
use pigiron_syntax::{Diagnostic, Span};
use pigiron_types::Properties;

const BLACKLIST: &str = "pig.blacklist";
const WHITELIST: &str = "pig.whitelist";

#[derive(Default)]
pub(super) struct Restrictions {
    outside: Lists,
    /// What the start-up script has set.
    start_up: Lists,
    inside: Lists,
}

#[derive(Default)]
struct Lists {
    black: Vec<String>,
    /// Empty allows everything.
    white: Vec<String>,
}

/// Something that a statement does, under each name by which a list can mean it.
#[derive(Clone, Copy)]
enum Use<'a> {
    Operator(&'a [&'a str]),
    /// As in Pig, a whitelist that the script sets covers only operators.
    Command(&'a [&'a str]),
    /// Pig's whitelists need not name it, so only a blacklist refuses it.
    Unlisted(&'a [&'a str]),
}

impl Lists {
    fn set(&mut self, key: &str, value: &str) {
        let names =
            value.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect();
        match key {
            BLACKLIST => self.black = names,
            WHITELIST => self.white = names,
            _ => {}
        }
    }

    fn check(&self, names: &[&str], needs_whitelist: bool) -> Result<(), String> {
        let means = |listed: &&String| names.iter().any(|name| name.eq_ignore_ascii_case(listed));
        if let Some(listed) = self.black.iter().find(means) {
            return Err(format!("`{}` is not permitted: {BLACKLIST} names `{listed}`", names[0]));
        }
        if needs_whitelist && !self.white.is_empty() && !self.white.iter().any(|listed| means(&listed)) {
            return Err(format!("`{}` is not permitted: {WHITELIST} does not name it", names[0]));
        }
        Ok(())
    }
}

impl Restrictions {
    pub fn new(properties: &Properties) -> Restrictions {
        let mut restrictions = Restrictions::default();
        properties.iter().for_each(|(key, value)| restrictions.outside.set(key, value));
        restrictions
    }

    /// Takes note of a script's SET.
    pub fn set(&mut self, key: &str, value: &str) {
        self.inside.set(key, value);
    }

    /// Puts the lists that SET has made so far out of the reach of later ones.
    pub fn end_start_up(&mut self) {
        self.start_up = std::mem::take(&mut self.inside);
    }

    pub fn permit_command(&self, name: &str) -> Result<(), String> {
        self.permit(Use::Command(&[name]))
    }

    fn permit(&self, used: Use) -> Result<(), String> {
        let (names, outside, inside) = match used {
            Use::Operator(names) => (names, true, true),
            Use::Command(names) => (names, true, false),
            Use::Unlisted(names) => (names, false, false),
        };
        self.outside.check(names, outside)?;
        self.start_up.check(names, inside)?;
        self.inside.check(names, inside)
    }

    fn permit_at(&self, span: Span, used: Use) -> Result<(), Diagnostic> {
        self.permit(used).map_err(|why| Diagnostic::new(span, why))
    }

    pub fn check(&self, statement: &Statement) -> Result<(), Diagnostic> {
        let permit = |used| self.permit_at(statement.span, used);
        match &statement.kind {
            StatementKind::Assign(..) => {}
            StatementKind::Command(command) => self.check_command(command, statement.span)?,
            StatementKind::Split(_) => permit(Use::Operator(&["split"]))?,
            StatementKind::Assert { .. } => permit(Use::Operator(&["assert", "filter"]))?,
            StatementKind::Store(_) => permit(Use::Operator(&["store"]))?,
            StatementKind::DefineFunction(..) => permit(Use::Unlisted(&["define"]))?,
            StatementKind::DefineCommand(..) => permit(Use::Unlisted(&["define", "sh"]))?,
        }
        statement.relation().map_or(Ok(()), |relation| self.check_relation(relation))
    }

    fn check_command(&self, command: &Command, span: Span) -> Result<(), Diagnostic> {
        let names: &[&str] = match command {
            Command::Dump(_) => &["dump"],
            Command::Show(..) => &["show", "dump"],
            Command::Describe(_) => return self.permit_at(span, Use::Unlisted(&["describe"])),
            Command::Explain(_) => &["explain"],
            Command::Illustrate(_) => &["illustrate"],
            Command::Set { .. } => &["set"],
            Command::Register { .. } => &["register"],
            Command::Exec(_) => &["exec"],
            Command::Run(_) => &["run"],
            Command::File(FileCommand::Rm, _) => &["rm", "rmf"],
            Command::File(FileCommand::Rmf, _) => &["rmf", "rm"],
            Command::File(command, _) => &[command.name()],
            Command::Shell(_) => &["sh"],
            Command::Sql(_) => &["sql", "sh"],
            Command::Kill(_) => &["kill"],
            Command::History { .. }
            | Command::Aliases
            | Command::Clear
            | Command::Help(_)
            | Command::Quit => {
                return Ok(());
            }
        };
        self.permit_at(span, Use::Command(names))
    }

    fn check_relation(&self, relation: &Relation) -> Result<(), Diagnostic> {
        let names: &[&str] = match &*relation.operator {
            Operator::Alias(_) | Operator::Previous => return Ok(()),
            Operator::Load(_) => &["load"],
            Operator::Filter(..) => &["filter"],
            Operator::Foreach(..) => &["foreach"],
            Operator::Distinct(_) => &["distinct"],
            Operator::Limit(..) => &["limit"],
            Operator::Sample(..) => &["sample", "filter"],
            Operator::Order(..) => &["order"],
            Operator::Rank { .. } => &["rank"],
            Operator::Group { .. } => &["group", "cogroup"],
            Operator::Join { .. } => &["join"],
            Operator::Cross(_) => &["cross"],
            Operator::Union { .. } => &["union"],
            Operator::Cube(..) => &["cube"],
            Operator::Stream { .. } => &["stream"],
            Operator::Native { .. } => &["mapreduce", "native"],
        };
        self.permit_at(relation.span, Use::Operator(names))?;
        match &*relation.operator {
            Operator::Stream { .. } | Operator::Native { .. } => {
                self.permit_at(relation.span, Use::Unlisted(&[names[0], "sh"]))?;
            }
            Operator::Foreach(_, block) => {
                for (alias, local) in &block.locals {
                    nested_name(local)
                        .map_or(Ok(()), |name| self.permit_at(alias.span, Use::Unlisted(&[name])))?;
                }
            }
            _ => {}
        }
        relation.operator.inputs().into_iter().try_for_each(|input| self.check_relation(input))
    }
}

fn nested_name(local: &Local) -> Option<&'static str> {
    match local {
        Local::Value(_) | Local::Foreach(..) => None,
        Local::Filter(..) => Some("filter"),
        Local::Order(..) => Some("order"),
        Local::Distinct(_) => Some("distinct"),
        Local::Limit(..) => Some("limit"),
        Local::Cross(_) => Some("cross"),
    }
}
