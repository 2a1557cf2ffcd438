//! Compares two sets of rows, whatever their order and that of the tuples in their bags.
//!
//! Every row is brought into a [canonical form](Form), the forms of both sides are sorted together, with spilling
//! like any ORDER, and one pass pairs them off.

mod form;
mod pairing;

use std::sync::Arc;

use arrow::array::{AsArray, BooleanArray};
use parking_lot::Mutex;
use pigiron_plan::{Expr, Op, Plan, Relation, RelationId, SortKey, Step};
use pigiron_types::{Shape, Type};
use pigiron_values::{BytesBuilder, Cell, Reader, print};

use self::form::Form;
pub use self::form::Likeness;
pub use self::pairing::{Comparison, Unpaired};
use self::pairing::{Pairing, Row};
use crate::batch::Batch;
use crate::error::{EngineError, Result};
use crate::job::{Job, Surroundings};
use crate::lower::{self, Destination, Given, Output};
use crate::report::Losses;
use crate::spill::{Parcel, Spool, read_each};

/// Of a row, for an example.
const SHOWN_BYTES: usize = 2000;

pub struct Side {
    pub relation: RelationId,
    /// For a relation of whole lines.
    pub lines: Option<Lines>,
}

#[derive(Clone, Copy)]
pub enum Lines {
    Delimited(u8),
    Json,
}

/// `examples` is how many unpaired rows of each side are kept.
pub fn compare(
    plan: &Plan,
    sides: [Side; 2],
    likeness: Likeness,
    examples: usize,
    surroundings: &Surroundings,
) -> Result<Comparison> {
    let job = Job::new(surroundings)?;
    let rows_of = |plan: Plan, relation: RelationId, given| {
        let output =
            Output { relation, origin: plan[relation].origin.clone(), destination: Destination::Caller };
        lower::run(plan, vec![output], given, &job)?.remove(0)?.into_rows()
    };
    let mut partitions = Vec::new();
    for (number, side) in sides.iter().enumerate() {
        let rows = rows_of(plan.clone(), side.relation, Vec::new())?;
        refuse_losses(&job, number)?;
        let is_ragged = plan[side.relation].shape.fields().is_none();
        let forms = |batch: &Batch| forms(batch, (number == 1, side.lines, is_ragged), likeness);
        partitions.extend(in_parallel(rows, &forms, &job)?);
    }

    // Columns: the key, the numbers, the row as it is shown, and whether it is of the second side.
    let shape = Shape::unnamed([Type::Bytes, Type::Bytes, Type::Bytes, Type::Boolean]);
    let mut sorting = Plan::default();
    let all = sorting.add(Relation {
        op: Op::Union(Vec::new()),
        shape,
        origin: Default::default(),
        parallel: None,
    });
    let by_key = Step::Order(vec![SortKey { expr: Expr::column(0, Type::Bytes), descending: false }]);
    let sorted = sorting.add(Relation { op: Op::Step(all, by_key), ..sorting[all].clone() });
    let given = vec![Given { relation: all, partitions, replaces: true }];

    let mut pairing = Pairing::new(likeness.tolerance, examples);
    for batch in read_each(rows_of(sorting, sorted, given)?) {
        job.check_cancelled()?;
        let Batch { columns, rows } = batch?;
        let ([key, numbers, shown], is_second) =
            ([0, 1, 2].map(|at| columns[at].as_binary_view()), columns[3].as_boolean());
        for row in 0..rows {
            let (key, numbers, shown) = (key.value(row), numbers.value(row), shown.value(row));
            pairing.push(usize::from(is_second.value(row)), Row { key, numbers, shown });
        }
    }
    Ok(pairing.finish())
}

/// What a loader drops or turns into null could hide a difference.
fn refuse_losses(job: &Job, side: usize) -> Result<()> {
    let Some(Losses { value, .. }) = job.tally.findings(0).losses.pop() else { return Ok(()) };
    let side = ["first", "second"][side];
    Err(EngineError::new(format!(
        "the loader cannot read all of the {side} output, such as '{value}', so the two cannot be compared"
    )))
}

/// A partition of results for each thread.
fn in_parallel(
    parcels: Vec<Parcel>,
    convert: &(dyn Fn(&Batch) -> Result<Batch> + Sync),
    job: &Arc<Job>,
) -> Result<Vec<Vec<Parcel>>> {
    let (waiting, spool) = (Mutex::new(parcels.into_iter()), Spool::new(&job.budget));
    let work = || {
        let mut done = Vec::new();
        while let Some(parcel) = { waiting.lock().next() } {
            job.check_cancelled()?;
            done.push(spool.keep_all(&convert(&parcel.read()?)?)?);
        }
        Ok(done)
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..job.config.threads).map(|_| scope.spawn(work)).collect();
        let stopped = |_| Err(EngineError::internal("a thread stopped unexpectedly"));
        threads.into_iter().map(|thread| thread.join().unwrap_or_else(stopped)).collect()
    })
}

fn forms(
    batch: &Batch,
    (is_second, lines, is_ragged): (bool, Option<Lines>, bool),
    likeness: Likeness,
) -> Result<Batch> {
    let readers =
        batch.columns.iter().map(|column| Reader::new(column)).collect::<std::result::Result<Vec<_>, _>>()?;
    let mut columns = [(); 3].map(|()| BytesBuilder::new(batch.rows));
    let (mut form, mut shown) = (Form::new(likeness), Vec::new());
    for row in 0..batch.rows {
        let cells = || readers.iter().map(|reader| reader.cell(row));
        shown.clear();
        match lines {
            Some(lines) => {
                // A loader without a schema gives each line in a tuple.
                for cell in cells() {
                    match cell {
                        Cell::Tuple(line) => line.for_each(|line| print::cell(line, &mut shown)),
                        line => print::cell(line, &mut shown),
                    }
                }
                match lines {
                    Lines::Delimited(delimiter) => form.of_line(&shown, delimiter),
                    Lines::Json => form.of_json(&shown),
                }
            }
            None if is_ragged => cells().for_each(|whole| {
                print::cell(whole.clone(), &mut shown);
                form.of_tuple(whole);
            }),
            None => {
                print::listed(*b"()", b",", cells(), &mut shown, print::cell);
                form.of_fields(cells());
            }
        }
        shown.truncate(SHOWN_BYTES);
        let (key, numbers) = form.finish();
        columns.iter_mut().zip([key, numbers, &shown]).for_each(|(column, bytes)| column.push(bytes));
    }
    let side = Arc::new(BooleanArray::from(vec![is_second; batch.rows]));
    Ok(Batch::new(columns.into_iter().map(|column| column.finish()).chain([side as _]).collect(), batch.rows))
}
