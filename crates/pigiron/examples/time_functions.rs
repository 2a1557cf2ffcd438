//! Times expressions over a table in memory, on one thread, for `bench/run --functions`.
//!
//! `time_functions DIR` loads `DIR/columns.tsv` with the schema in `DIR/columns.schema`. For each line
//! `name<TAB>expression` of its input it prints `name<TAB>seconds` or `name<TAB>error: ...`.

use std::error::Error;

use std::path::Path;
use std::time::Duration;

use pigiron_engine::InMemory;
use pigiron_plan::{Load, Op, Planner, RelationId, Resolver, Step};
use pigiron_syntax::ast::StatementKind;
use pigiron_syntax::{Diagnostic, File, Host, Reader};
use pigiron_types::{Argument, BindError, Binding, Content, FunctionRef, Properties, Shape};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const RUNS: usize = 5;

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

fn main() -> Result<()> {
    let folder = std::fs::canonicalize(std::env::args().nth(1).ok_or("usage: time_functions DIR")?)?;
    let schema = std::fs::read_to_string(folder.join("columns.schema"))?;
    let (mut planner, mut folder) = (Planner::default(), Folder(&folder));
    let table = plan(&format!("t = LOAD 'columns.tsv' AS ({schema});"), &mut planner, &mut folder)?;
    let table = InMemory::compute(planner.plan(), table, &Properties::new())?;
    for line in std::io::stdin().lines() {
        let line = line?;
        let (name, text) = line.split_once('\t').ok_or("a line must be name<TAB>expression")?;
        match time(text, &table, &mut planner, &mut folder) {
            Ok(best) => println!("{name}\t{}", best.as_secs_f64()),
            Err(error) => println!("{name}\terror: {}", error.to_string().replace('\n', " ")),
        }
    }
    Ok(())
}

fn time(text: &str, table: &InMemory, planner: &mut Planner, folder: &mut Folder<'_>) -> Result<Duration> {
    let (defines, expression) = text.split_at(text.rfind("); ").map_or(0, |at| at + 3));
    let result = plan(&format!("{defines} result = FOREACH t GENERATE {expression};"), planner, folder)?;
    let Op::Step(_, Step::Project(exprs)) = &planner.plan()[result].op else {
        return Err("it is not a plain expression".into());
    };
    let mut best = Duration::MAX;
    for _ in 0..RUNS {
        best = best.min(table.time(exprs)?);
    }
    Ok(best)
}

/// Adds the statements to the plan, and gives its last relation.
fn plan(script: &str, planner: &mut Planner, folder: &mut Folder<'_>) -> Result<RelationId> {
    let (mut reader, message) = (Reader::default(), |diagnostic: Diagnostic| diagnostic.message);
    let mut script = reader.open(&File::new("expression", script), folder).map_err(message)?;
    let mut last = None;
    while let Some(statement) = reader.next(&mut script, folder).map_err(message)? {
        match statement.kind {
            StatementKind::Assign(alias, relation) => {
                planner.assign(alias.as_ref(), &relation, folder).map_err(message)?;
                last = Some(planner.table(&relation, folder).map_err(message)?.id);
            }
            StatementKind::DefineFunction(..) => planner.define(&statement.kind, folder).map_err(message)?,
            _ => return Err("only DEFINE may come before the expression".into()),
        }
    }
    Ok(last.ok_or("there is no relation")?)
}

struct Folder<'a>(&'a Path);

impl Resolver for Folder<'_> {
    fn function(&self, function: &FunctionRef, arguments: &[Argument]) -> Result<Binding, BindError> {
        pigiron_functions::bind(function, arguments, &|_| Err("schemas are not read here".into()))
    }

    fn has_function(&self, name: &str) -> bool {
        pigiron_functions::is_known(name)
    }

    fn load(
        &self,
        location: &str,
        _: Option<&FunctionRef>,
        _: Option<&[pigiron_types::Field]>,
    ) -> Result<Load, BindError> {
        let (folder, loader) = (self.0.to_string_lossy().into(), FunctionRef::new("PigStorage"));
        Ok(Load::whole(location.into(), folder, loader, Shape::Ragged(Content::Raw)))
    }
}

impl Host for Folder<'_> {
    fn permit(&mut self, _: &str) -> Result<(), String> {
        Ok(())
    }

    fn shell(&mut self, _: &str) -> Result<String, String> {
        Err("an expression runs no programs".into())
    }

    fn import(&mut self, _: &str) -> Result<File, String> {
        Err("an expression imports nothing".into())
    }
}
