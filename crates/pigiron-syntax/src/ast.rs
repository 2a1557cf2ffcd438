//! The syntax tree. Parameters and macros are gone; names are not yet resolved.

use std::fmt;
use std::sync::Arc;

use pigiron_types::{Arithmetic, Comparison, FunctionRef, Literal, Schema, Type};

use crate::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StatementKind {
    /// `alias = ...`, or `=> ...` with no alias.
    Assign(Option<Name>, Relation),
    Split(Split),
    Assert {
        input: Relation,
        condition: Expr,
        message: Option<String>,
    },
    Store(Store),
    DefineFunction(Name, Function),
    DefineCommand(Name, StreamCommand),
    Command(Command),
}

impl Statement {
    /// The relation that it defines or uses. Any others are that one's [inputs](Operator::inputs).
    pub fn relation(&self) -> Option<&Relation> {
        match &self.kind {
            StatementKind::Assign(_, input)
            | StatementKind::Split(Split { input, .. })
            | StatementKind::Assert { input, .. }
            | StatementKind::Store(Store { input, .. })
            | StatementKind::Command(
                Command::Dump(input) | Command::Show(input, _) | Command::Describe(input),
            ) => Some(input),
            StatementKind::Command(Command::Explain(inspect) | Command::Illustrate(inspect)) => {
                inspect.relation.as_ref()
            }
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    /// With the prefix that a macro's private aliases get.
    pub text: Arc<str>,
    /// As it stands in the script.
    pub written: Arc<str>,
    pub span: Span,
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}

/// A function, loader or storer after USING or DEFINE.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub function: FunctionRef,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Relation {
    pub operator: Box<Operator>,
    pub parallel: Option<usize>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operator {
    Alias(Name),
    /// `@`
    Previous,
    Load(Load),
    Filter(Relation, Expr),
    Foreach(Relation, Block),
    Distinct(Relation),
    Limit(Relation, Expr),
    Sample(Relation, Expr),
    Order(Relation, Order),
    Rank {
        input: Relation,
        keys: Vec<SortKey>,
        dense: bool,
    },
    Group {
        inputs: Vec<Keyed>,
        strategy: Option<Name>,
    },
    Join {
        inputs: Vec<Keyed>,
        outer: Option<Outer>,
        strategy: Option<Name>,
    },
    Cross(Vec<Relation>),
    Union {
        inputs: Vec<Relation>,
        by_name: bool,
    },
    Cube(Relation, Vec<Dimensions>),
    Stream {
        input: Relation,
        through: Through,
        schema: Option<Declared>,
    },
    /// MAPREDUCE, also called NATIVE.
    Native {
        jar: String,
        paths: Vec<String>,
        store: Box<Store>,
        load: Load,
        arguments: Option<String>,
    },
}

impl Operator {
    /// The relations that it reads, which are aliases or inline operators.
    pub fn inputs(&self) -> Vec<&Relation> {
        match self {
            Operator::Alias(_) | Operator::Previous | Operator::Load(_) => Vec::new(),
            Operator::Filter(input, _)
            | Operator::Foreach(input, _)
            | Operator::Distinct(input)
            | Operator::Limit(input, _)
            | Operator::Sample(input, _)
            | Operator::Order(input, _)
            | Operator::Cube(input, _)
            | Operator::Rank { input, .. }
            | Operator::Stream { input, .. } => vec![input],
            Operator::Group { inputs, .. } | Operator::Join { inputs, .. } => {
                inputs.iter().map(|keyed| &keyed.input).collect()
            }
            Operator::Cross(inputs) | Operator::Union { inputs, .. } => inputs.iter().collect(),
            Operator::Native { store, .. } => vec![&store.input],
        }
    }

    /// Its own expressions, apart from sort keys, which are plain fields.
    pub fn exprs(&self) -> Vec<&Expr> {
        fn of_items(items: &[Item]) -> impl Iterator<Item = &Expr> {
            items.iter().map(|item| &item.expr)
        }
        fn of_local(local: &Local) -> Vec<&Expr> {
            match local {
                Local::Value(only) | Local::Order(only, _) | Local::Distinct(only) => vec![only],
                Local::Filter(bag, other) | Local::Limit(bag, other) => vec![bag, other],
                Local::Cross(bags) => bags.iter().collect(),
                Local::Foreach(bag, items) => [bag].into_iter().chain(of_items(items)).collect(),
            }
        }
        match self {
            Operator::Filter(_, only) | Operator::Limit(_, only) | Operator::Sample(_, only) => vec![only],
            Operator::Foreach(_, Block { locals, items }) => {
                locals.iter().flat_map(|(_, local)| of_local(local)).chain(of_items(items)).collect()
            }
            Operator::Group { inputs, .. } | Operator::Join { inputs, .. } => {
                inputs.iter().flat_map(|keyed| &keyed.keys).collect()
            }
            Operator::Cube(_, dimensions) => dimensions.iter().flat_map(|each| &each.fields).collect(),
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Load {
    pub location: String,
    pub location_span: Span,
    pub using: Option<Function>,
    pub schema: Option<Declared>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Store {
    pub input: Relation,
    pub location: String,
    pub location_span: Span,
    pub using: Option<Function>,
}

/// An AS clause. A field without a type is a [`Type::Bytes`].
#[derive(Clone, Debug, PartialEq)]
pub struct Declared {
    pub fields: Schema,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    pub input: Relation,
    pub branches: Vec<(Name, Expr)>,
    pub otherwise: Option<Otherwise>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Otherwise {
    pub alias: Name,
    /// `OTHERWISE ALL` also takes rows whose conditions are null.
    pub all: bool,
}

/// One input of GROUP or JOIN.
#[derive(Clone, Debug, PartialEq)]
pub struct Keyed {
    pub input: Relation,
    /// Empty for `ALL`.
    pub keys: Vec<Expr>,
    pub inner: bool,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outer {
    Left,
    Right,
    Full,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    pub keys: Vec<SortKey>,
    pub comparator: Option<Function>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SortKey {
    pub expr: Expr,
    pub descending: bool,
}

/// `CUBE(a, b)` or `ROLLUP(a, b)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Dimensions {
    pub rollup: bool,
    pub fields: Vec<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Through {
    Command(String),
    Defined(Name),
}

/// `` DEFINE name `command` SHIP(...) ... ``
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StreamCommand {
    pub command: String,
    pub ship: Vec<String>,
    pub cache: Vec<String>,
    pub inputs: Vec<StreamEnd>,
    pub outputs: Vec<StreamEnd>,
    pub log_folder: Option<String>,
    pub log_limit: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StreamEnd {
    /// `None` for stdin and stdout.
    pub file: Option<String>,
    pub using: Option<Function>,
}

/// What follows `FOREACH input`. Without braces there are no locals.
#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub locals: Vec<(Name, Local)>,
    pub items: Vec<Item>,
}

/// The right side of an assignment in a FOREACH block.
#[derive(Clone, Debug, PartialEq)]
pub enum Local {
    Value(Expr),
    Filter(Expr, Expr),
    Order(Expr, Order),
    Distinct(Expr),
    Limit(Expr, Expr),
    Cross(Vec<Expr>),
    Foreach(Expr, Vec<Item>),
}

/// One item of GENERATE.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub expr: Expr,
    pub flatten: bool,
    pub declared: Option<Declared>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: Box<ExprKind>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Literal(Literal),
    /// The digits of a biginteger or a bigdecimal.
    BigNumber(String, Type),
    Column(Column),
    /// `a .. b`, where either end may be open. `*` has neither.
    Range(Option<Column>, Option<Column>),
    /// `t.a` or `t.(a, b)`
    Members(Expr, Vec<Column>),
    /// `m#'key'`, or `m#null`.
    Lookup(Expr, Option<String>),
    Call(Name, Vec<Expr>),
    /// `INVOKE&Class.method(...)`, or `INVOKE(target)method(...)`.
    Invoke {
        target: Option<Expr>,
        method: Name,
        arguments: Vec<Expr>,
    },
    Cast(Type, Expr),
    Negate(Expr),
    /// Operators of one precedence, from left to right. A list, so that a long sum is not a deep tree.
    Arithmetic(Expr, Vec<(Arithmetic, Expr)>),
    Compare(Comparison, Expr, Expr),
    Matches(Expr, Expr),
    IsNull(Expr),
    In(Expr, Vec<Expr>),
    Not(Expr),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    /// CASE, and `(condition ? a : b)`. With a subject, each branch starts with a value to equal.
    Case {
        subject: Option<Expr>,
        branches: Vec<(Expr, Expr)>,
        otherwise: Option<Expr>,
    },
    Parenthesized(Expr),
    Tuple(Vec<Expr>),
    Bag(Vec<Expr>),
    /// Keys and values in turn. `constant` is the `['k'#1]` form.
    Map {
        items: Vec<Expr>,
        constant: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    Named(Name),
    Position(usize, Span),
}

impl Column {
    pub fn span(&self) -> Span {
        match self {
            Column::Named(name) => name.span,
            Column::Position(_, span) => *span,
        }
    }
}

impl Expr {
    /// The expressions directly within it.
    pub fn parts(&self) -> Vec<&Expr> {
        use ExprKind::*;
        match &*self.kind {
            Literal(_) | BigNumber(..) | Column(_) | Range(..) => Vec::new(),
            Members(only, _) | Lookup(only, _) | Cast(_, only) => vec![only],
            Negate(only) | IsNull(only) | Not(only) | Parenthesized(only) => vec![only],
            Compare(_, left, right) | Matches(left, right) => vec![left, right],
            Call(_, all) | And(all) | Or(all) | Tuple(all) | Bag(all) | Map { items: all, .. } => {
                all.iter().collect()
            }
            Invoke { target, arguments, .. } => target.iter().chain(arguments).collect(),
            Arithmetic(first, rest) => [first].into_iter().chain(rest.iter().map(|(_, next)| next)).collect(),
            In(first, rest) => [first].into_iter().chain(rest).collect(),
            Case { subject, branches, otherwise } => subject
                .iter()
                .chain(branches.iter().flat_map(|(when, then)| [when, then]))
                .chain(otherwise)
                .collect(),
        }
    }

    /// Whether it is written with literals alone.
    pub fn is_constant(&self) -> bool {
        match &*self.kind {
            ExprKind::Literal(_) | ExprKind::BigNumber(..) => true,
            ExprKind::Tuple(items) | ExprKind::Bag(items) | ExprKind::Map { items, .. } => {
                items.iter().all(Expr::is_constant)
            }
            _ => false,
        }
    }
}

/// A command of Grunt, Pig's shell.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Dump(Relation),
    /// With how many rows.
    Show(Relation, Option<usize>),
    Describe(Relation),
    Explain(Inspect),
    Illustrate(Inspect),
    /// With no value it shows a property, and with no key all of them.
    Set {
        key: Option<String>,
        value: Option<String>,
    },
    Register {
        path: String,
        engine: Option<String>,
        namespace: Option<String>,
    },
    Exec(Invocation),
    Run(Invocation),
    File(FileCommand, Vec<String>),
    /// The rest of the line after `sh`.
    Shell(String),
    Sql(String),
    Kill(String),
    History {
        numbered: bool,
    },
    Aliases,
    Clear,
    /// With the name of a function or a command.
    Help(Option<String>),
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileCommand {
    Cat,
    Cd,
    CopyFromLocal,
    CopyToLocal,
    Cp,
    Fs,
    Ls,
    Mkdir,
    Mv,
    Pwd,
    Rm,
    Rmf,
}

impl FileCommand {
    pub const ALL: [FileCommand; 12] = {
        use FileCommand::*;
        [Cat, Cd, CopyFromLocal, CopyToLocal, Cp, Fs, Ls, Mkdir, Mv, Pwd, Rm, Rmf]
    };

    pub fn name(self) -> &'static str {
        match self {
            FileCommand::Cat => "cat",
            FileCommand::Cd => "cd",
            FileCommand::CopyFromLocal => "copyFromLocal",
            FileCommand::CopyToLocal => "copyToLocal",
            FileCommand::Cp => "cp",
            FileCommand::Fs => "fs",
            FileCommand::Ls => "ls",
            FileCommand::Mkdir => "mkdir",
            FileCommand::Mv => "mv",
            FileCommand::Pwd => "pwd",
            FileCommand::Rm => "rm",
            FileCommand::Rmf => "rmf",
        }
    }

    pub(crate) fn named(word: &str) -> Option<FileCommand> {
        FileCommand::ALL.into_iter().find(|command| command.name().eq_ignore_ascii_case(word))
    }
}

/// Another script, with parameters for this one call.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Invocation {
    pub script: Option<String>,
    /// Each is `name=value`.
    pub parameters: Vec<String>,
    pub parameter_files: Vec<String>,
}

/// The arguments of EXPLAIN and ILLUSTRATE.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inspect {
    pub relation: Option<Relation>,
    pub invocation: Invocation,
    pub out: Option<String>,
    pub format: PlanFormat,
    pub is_brief: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PlanFormat {
    #[default]
    Text,
    /// For Graphviz.
    Dot,
}
