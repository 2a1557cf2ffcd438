//! The commands that look at a relation: SHOW, EXPLAIN and ILLUSTRATE.

use std::path::Path;
use std::time::Instant;

use pigiron_engine::{ExampleRow, Illustration, Rows};
use pigiron_plan::rewrite::{self, Rewritten};
use pigiron_plan::{Explanation, Expr, Op, Origin, RelationId, Step};
use pigiron_syntax::Span;
use pigiron_syntax::ast::{Inspect, Operator, PlanFormat, Relation};
use pigiron_types::{Literal, without_secrets};
use pigiron_values::Value;

use super::Session;
use crate::failure::{Cause, Result};
use crate::report::skew_text;
use crate::table::table;
use crate::words::{counted, shortened};

const SHOWN_ROWS: usize = 20;

/// A table is held in memory to be aligned.
const MOST_SHOWN_ROWS: usize = 100_000;

/// Of each kind. A condition on a count may need many.
const EXAMPLE_ROWS: usize = 8;

/// Relations, each with what is done to it.
type Subjects = Vec<(RelationId, String)>;

impl Session<'_> {
    pub(super) fn show(&mut self, relation: &Relation, count: Option<usize>, span: Span) -> Result<()> {
        let (id, count) = (self.planner.table(relation, &self.world)?.id, count.unwrap_or(SHOWN_ROWS));
        if count > MOST_SHOWN_ROWS {
            return Err(Cause::Script
                .at(span, format!("SHOW takes at most {MOST_SHOWN_ROWS} rows; DUMP prints any number")));
        }
        if self.check_only {
            return Ok(());
        }
        self.run_pending()?;
        let start = Instant::now();
        let Rows { columns, count: found, findings } = self.job(|plan, surroundings, _| {
            let (mut plan, all) = rewrite::in_key_order(plan, id);
            // One more tells whether that is all.
            let op = Op::Step(all, Step::Limit(Expr::literal(Literal::Long(count as i64 + 1))));
            let first = plan.add(pigiron_plan::Relation { op, ..plan[all].clone() });
            pigiron_engine::rows(&plan, first, surroundings)
        })?;
        self.note_printed(id, start, findings);
        let values = |row| columns.iter().map(|column| Value::at(column, row)).collect::<Vec<_>>();
        let rows: Vec<_> = (0..found.min(count)).map(values).collect();
        let text =
            table(&self.planner.plan()[id].shape, &rows.iter().map(|row| (&row[..], "")).collect::<Vec<_>>());
        let extent = if found > count { "the first " } else { "" };
        self.print_data(&format!("{text}\n({extent}{})", counted(rows.len() as u64, "row")))
    }

    pub(super) fn explain(&mut self, inspect: &Inspect, span: Span) -> Result<()> {
        let text = self.with_subjects(inspect, span, |session, subjects| {
            let (written, roots) =
                (session.planner.plan(), subjects.iter().map(|(root, _)| *root).collect::<Vec<_>>());
            let Rewritten { plan, roots } =
                pigiron_engine::optimized(written, &roots, &session.world.properties)?;
            let outputs = roots.into_iter().zip(subjects.iter().map(|(_, action)| action.as_str())).collect();
            let place = &|origin: &Origin| session.place(origin, inspect, span);
            Ok(Explanation { written, plan: &plan, outputs, place }.render(inspect.format, inspect.is_brief))
        })?;
        let name = if inspect.format == PlanFormat::Dot { "plan.dot" } else { "plan.txt" };
        self.deliver(&without_secrets(&text), inspect, name, span)
    }

    pub(super) fn illustrate(&mut self, inspect: &Inspect, span: Span) -> Result<()> {
        let runs = !self.check_only;
        if runs && inspect.relation.is_some() {
            self.run_pending()?;
        }
        let text = self.with_subjects(inspect, span, |session, subjects| {
            let roots: Vec<_> = subjects.iter().map(|(root, _)| *root).filter(|_| runs).collect();
            let steps = session
                .job(|plan, surroundings, _| pigiron_engine::illustrate(plan, &roots, surroundings))?;
            Ok(steps
                .iter()
                .map(|step| session.illustration(step, inspect, span))
                .collect::<Vec<_>>()
                .join("\n"))
        })?;
        self.deliver(&text, inspect, "examples.txt", span)
    }

    /// The named relation, or else the pending STOREs, or else the last relation; with `-script`, those of that script.
    fn with_subjects<T>(
        &mut self,
        inspect: &Inspect,
        span: Span,
        look: impl FnOnce(&mut Self, Subjects) -> Result<T>,
    ) -> Result<T> {
        let look = |session: &mut Self| {
            let previous = Relation { operator: Box::new(Operator::Previous), parallel: None, span };
            let subjects = match inspect.relation.as_ref().or(session.pending.is_empty().then_some(&previous))
            {
                Some(relation) => {
                    let table = session.planner.table(relation, &session.world)?;
                    vec![(table.id, table.alias.to_string())]
                }
                None => (session.pending.iter())
                    .map(|store| {
                        (store.relation, format!("STORE INTO '{}' USING {}", store.path, store.storer))
                    })
                    .collect(),
            };
            look(session, subjects)
        };
        if inspect.invocation.script.is_none() {
            return look(self);
        }
        self.isolated(|session| {
            let was_checking = std::mem::replace(&mut session.check_only, true);
            let planned = session.invoke(&inspect.invocation, span);
            session.check_only = was_checking;
            planned.and_then(|()| look(session))
        })
    }

    /// Prints, or writes to the file or into the folder of `-out`.
    fn deliver(&mut self, text: &str, inspect: &Inspect, name: &str, span: Span) -> Result<()> {
        let Some(out) = inspect.out.as_ref().filter(|_| !self.check_only) else {
            return self.print_data(text.trim_end());
        };
        let path = if Path::new(out).is_dir() { Path::new(out).join(name) } else { out.into() };
        std::fs::write(&path, text)
            .map_err(|error| Cause::Environment.at(span, format!("cannot write {}: {error}", path.display())))
    }

    /// `line 3`, after its file's name if that is another than the script's.
    fn place(&self, origin: &Origin, inspect: &Inspect, command: Span) -> String {
        let sources = &self.reader.sources;
        let script = inspect.invocation.script.as_deref().or(sources.place(command).map(|place| place.file));
        match sources.place(origin.span) {
            Some(place) if Some(place.file) == script => format!("line {}", place.line),
            Some(place) => format!("{} line {}", place.file, place.line),
            None => String::new(),
        }
    }

    fn illustration(&self, step: &Illustration, inspect: &Inspect, command: Span) -> String {
        let statement =
            self.reader.sources.text(step.origin.span).split_whitespace().collect::<Vec<_>>().join(" ");
        let statement = shortened(&without_secrets(&statement), 100);
        let mark = |row: &ExampleRow| if row.is_made_up { "(made up)" } else { "" };
        let rows: Vec<_> =
            step.rows.iter().take(EXAMPLE_ROWS).map(|row| (&row.values[..], mark(row))).collect();
        let mut lines = vec![
            format!("{} = {statement}  -- {}", step.origin.alias, self.place(&step.origin, inspect, command)),
            table(&step.shape, &rows),
        ];
        match step.rows.len() {
            0 => lines.push("no row of the sample gets this far, and none could be made up".into()),
            all if all > rows.len() => {
                lines.push(format!("and {}", counted((all - rows.len()) as u64, "more row")))
            }
            _ => {}
        }
        for (rows, fate) in [(&step.dropped, "dropped from"), (&step.unmatched, "no partner for this row of")]
        {
            lines.extend(rows.iter().take(EXAMPLE_ROWS).map(|(input, row)| {
                let text = match &row.values[..] {
                    [whole @ Value::Tuple(_)] => whole.to_string(),
                    fields => Value::Tuple(fields.to_vec()).to_string(),
                };
                format!("{fate} {}: {}  {}", input.alias, shortened(&text, 200), mark(row))
                    .trim_end()
                    .to_owned()
            }));
        }
        lines.extend(
            step.skewed_keys.iter().map(|key| format!("skew in a sample of the input: {}", skew_text(key))),
        );
        lines.join("\n") + "\n"
    }
}
