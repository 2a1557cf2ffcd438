//! What a statement needs that may not be there: code of the user's own, or a feature that pigiron lacks.
//!
//! It is read off the syntax, so it is found also in statements that cannot be planned.

use pigiron_plan::Planner;
use pigiron_syntax::ast::{
    Command, Expr, ExprKind, FileCommand, Function, Local, Operator, Relation, Statement, StatementKind,
};
use pigiron_syntax::{Diagnostic, Span};
use pigiron_types::{FunctionRef, nearest};
use pigiron_udf::{Language, where_to_find};

use super::offline::{Offline, is_remote};
use super::{Kind, Remark};
use crate::session::is_built_in_jar;

/// Classes that no jar makes work, by their short names, and what they are for.
const LACKING: [(&str, &str); 7] = [
    ("HCatLoader", "HCatalog"),
    ("HCatStorer", "HCatalog"),
    ("TrevniStorage", "Trevni files"),
    ("HiveUDF", "Hive's functions"),
    ("HiveUDAF", "Hive's functions"),
    ("HiveUDTF", "Hive's functions"),
    ("InvokerGenerator", "InvokerGenerator"),
];

pub struct Needs<'a> {
    pub world: &'a mut Offline,
    pub planner: &'a Planner,
    /// Whether a stand-in for some parameter is part of the statement.
    pub is_guessed: bool,
    pub found: Vec<Remark>,
}

impl Needs<'_> {
    pub fn of(mut self, statement: &Statement) -> Vec<Remark> {
        let span = statement.span;
        match &statement.kind {
            StatementKind::Store(store) => store.using.iter().for_each(|using| self.format(using)),
            StatementKind::Command(Command::Register { path, engine, namespace }) => {
                self.register(path, engine.as_deref(), namespace.as_deref(), span);
            }
            StatementKind::Command(Command::Sql(_)) => self.lack("HCatalog", span),
            StatementKind::Command(Command::Kill(_)) => self.lack("kill", span),
            StatementKind::Command(Command::File(FileCommand::Fs, words))
                if !self.is_guessed && !words[0].starts_with("-D") =>
            {
                let unusable = crate::files::check_fs(&words[0], &words[1..]).err();
                let name = format!("fs {}", words[0]);
                self.found.extend(
                    unusable.map(|why| {
                        Remark::need(Kind::Feature, &name, Diagnostic::new(span, why.to_string()))
                    }),
                );
            }
            _ => {}
        }
        relations(statement).into_iter().for_each(|relation| self.relation(relation));
        for (name, span) in own_calls(exprs(statement), self.planner) {
            self.class(&name, span, pigiron_functions::names());
        }
        self.found
    }

    fn relation(&mut self, relation: &Relation) {
        let has_comparator = match &*relation.operator {
            Operator::Load(load) => return load.using.iter().for_each(|using| self.format(using)),
            Operator::Native { .. } => return self.lack("MAPREDUCE", relation.span),
            Operator::Order(_, order) => order.comparator.is_some(),
            Operator::Foreach(_, block) => (block.locals.iter())
                .any(|(_, local)| matches!(local, Local::Order(_, order) if order.comparator.is_some())),
            _ => false,
        };
        if has_comparator {
            self.lack("ORDER with a comparator", relation.span);
        }
    }

    fn format(&mut self, using: &Function) {
        let name = self.planner.function(&using.function).name;
        if pigiron_storage::check_built_in(&name).is_err() {
            self.class(&name, using.span, pigiron_storage::format_names());
        }
    }

    /// For a name that is not built in.
    fn class(&mut self, name: &str, span: Span, built_in: impl Iterator<Item = &'static str>) {
        let short = name.rsplit('.').next().unwrap_or(name);
        if let Some((_, feature)) = LACKING.iter().find(|(class, _)| *class == short) {
            return self.lack(feature, span);
        }
        let near = nearest(name, built_in);
        let may_be_unseen =
            self.world.has_unseen_code && !near.is_some_and(|near| near.eq_ignore_ascii_case(name));
        if may_be_unseen || self.world.has_own(name, false) {
            return;
        }
        self.found.push(match near {
            _ if name.contains('.') || name == "HBaseStorage" => {
                Remark::need(Kind::Jar, name, Diagnostic::new(span, where_to_find(name)))
            }
            Some(near) => Remark::of(
                Kind::Error,
                Diagnostic::new(span, format!("there is no function named {name}"))
                    .with_help(format!("did you mean {near}?")),
            ),
            None => {
                Remark::of(Kind::Error, Diagnostic::new(span, format!("there is no function named {name}")))
            }
        });
    }

    fn register(&mut self, path: &str, engine: Option<&str>, namespace: Option<&str>, span: Span) {
        let language = engine.map(Language::named).transpose();
        let files = self.world.find(path);
        let is_optional = engine.is_none() && is_built_in_jar(path);
        self.world.has_unseen_code |= (files.is_empty() && !is_optional) || language.is_err();
        match language {
            _ if path.starts_with("ivy:") => {
                self.found.push(Remark::need(
                    Kind::Jar,
                    path,
                    Diagnostic::new(
                        span,
                        format!("pigiron downloads nothing; fetch {path} and REGISTER its path"),
                    ),
                ));
            }
            Err(_) => self.lack(&format!("functions in {}", engine.unwrap_or_default()), span),
            Ok(_) if files.is_empty() && (is_optional || is_remote(path) || self.is_guessed) => {}
            Ok(language) if files.is_empty() => {
                let kind = if language.is_some() { Kind::File } else { Kind::Jar };
                self.found.push(Remark::need(
                    kind,
                    path,
                    Diagnostic::new(span, format!("it registers {path}, which is not here")),
                ));
            }
            Ok(None) => files.iter().for_each(|jar| self.world.hosts.register_jar(jar)),
            Ok(Some(language)) => {
                let unread = files
                    .iter()
                    .find_map(|file| self.world.hosts.register_script(file, language, namespace).err());
                self.found.extend(
                    unread.map(|why| Remark::need(Kind::File, path, Diagnostic::new(span, why.to_string()))),
                );
            }
        }
    }

    fn lack(&mut self, feature: &str, span: Span) {
        self.found.push(Remark::need(
            Kind::Feature,
            feature,
            Diagnostic::new(span, format!("pigiron does not have {feature}")),
        ));
    }
}

/// The calls among `exprs` of functions that are not built in, by the names that DEFINE gives them.
pub fn own_calls(exprs: Vec<&Expr>, planner: &Planner) -> Vec<(String, Span)> {
    let own = |expr: &Expr| {
        let ExprKind::Call(name, _) = &*expr.kind else { return None };
        let function = planner.function(&FunctionRef::new(&name.written));
        (!pigiron_functions::is_known(&function.name)).then(|| (function.name.to_string(), name.span))
    };
    exprs.into_iter().filter_map(own).collect()
}

/// Its own relation, and the inline ones within that.
pub fn relations(statement: &Statement) -> Vec<&Relation> {
    with_parts(statement.relation().into_iter().collect(), |relation| relation.operator.inputs())
}

/// Every expression in it, at any depth.
pub fn exprs(statement: &Statement) -> Vec<&Expr> {
    let mut whole: Vec<_> =
        relations(statement).into_iter().flat_map(|relation| relation.operator.exprs()).collect();
    match &statement.kind {
        StatementKind::Split(split) => whole.extend(split.branches.iter().map(|(_, condition)| condition)),
        StatementKind::Assert { condition, .. } => whole.push(condition),
        _ => {}
    }
    with_parts(whole, Expr::parts)
}

pub fn with_parts<'a, T>(mut all: Vec<&'a T>, parts: impl Fn(&'a T) -> Vec<&'a T>) -> Vec<&'a T> {
    let mut done = 0;
    while let Some(next) = all.get(done) {
        all.extend(parts(next));
        done += 1;
    }
    all
}
