//! The things that examples should show of each operator.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use pigiron_plan::{ExprOp, GroupInput, Op, Plan, RelationId, Step};
use pigiron_values::encode_keys;

use crate::batch::Batch;
use crate::error::Result;
use crate::eval::Program;
use crate::job::Job;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Case {
    /// A row comes out.
    Row,
    /// Two do, so that an order shows.
    TwoRows,
    Dropped,
    /// Two rows become one group, or one distinct row.
    Merged,
    /// Rows of both inputs have the same key.
    Matched,
    /// A row of this input has no partner.
    Unmatched(usize),
}

pub type Cases = BTreeSet<(RelationId, Case)>;

pub struct Outcome {
    /// By relation.
    pub rows: Vec<Batch>,
    pub cases: Cases,
    /// For each join and each of its sides: the rows without a partner.
    pub unmatched: BTreeMap<RelationId, [Vec<usize>; 2]>,
}

/// The two inputs of a JOIN or COGROUP by a key.
pub fn sides(op: &Op) -> Option<[&GroupInput; 2]> {
    let sides = match op {
        Op::Join(join) => [&join.left, &join.right],
        Op::Group(inputs) => [inputs.first()?, inputs.get(1)?],
        _ => return None,
    };
    sides.iter().all(|side| side.keys.iter().any(|key| !key.is_constant())).then_some(sides)
}

/// All that could come up.
pub fn possible(op: &Op) -> Vec<Case> {
    match op {
        _ if sides(op).is_some() => vec![Case::Matched, Case::Unmatched(0), Case::Unmatched(1), Case::Row],
        Op::Step(_, Step::Filter(condition))
            if !matches!(condition.op, ExprOp::Assert(_) | ExprOp::Literal(_)) =>
        {
            vec![Case::Row, Case::Dropped]
        }
        Op::Group(_) | Op::Step(_, Step::Distinct) => vec![Case::Row, Case::Merged],
        Op::Step(_, Step::Order(_)) | Op::Rank { .. } => vec![Case::Row, Case::TwoRows],
        _ => vec![Case::Row],
    }
}

impl Outcome {
    pub fn judge(plan: &Plan, rows: Vec<Batch>, job: &Job) -> Result<Outcome> {
        let (mut cases, mut unmatched) = (Cases::new(), BTreeMap::new());
        for (id, relation) in plan.iter() {
            let (inputs, count) = (relation.op.inputs(), rows[id.0].rows);
            let taken: usize = inputs.iter().map(|input| rows[input.0].rows).sum();
            if let Some(sides) = sides(&relation.op) {
                let keys = |side: &GroupInput| key_bytes(plan, id, side, &rows[side.relation.0], job);
                let (left, right) = (keys(sides[0])?, keys(sides[1])?);
                unmatched.insert(id, [without_partner(&left, &right), without_partner(&right, &left)]);
            }
            let alone =
                |side: usize| unmatched.get(&id).map_or(0, |sides: &[Vec<usize>; 2]| sides[side].len());
            let came_up = |case: &Case| match *case {
                Case::Row => count > 0,
                Case::TwoRows => count > 1,
                Case::Dropped | Case::Merged => count < taken,
                Case::Matched => alone(0) < rows[inputs[0].0].rows,
                Case::Unmatched(side) => alone(side) > 0,
            };
            cases.extend(possible(&relation.op).into_iter().filter(came_up).map(|case| (id, case)));
        }
        Ok(Outcome { rows, cases, unmatched })
    }
}

/// `None` for a key that is null in some part, and so matches nothing.
fn key_bytes(
    plan: &Plan,
    id: RelationId,
    side: &GroupInput,
    rows: &Batch,
    job: &Job,
) -> Result<Vec<Option<Vec<u8>>>> {
    let columns = Program::new(&side.keys, &plan[id].origin, job)?.evaluate(rows)?.columns;
    let keys = encode_keys(&columns, &vec![false; columns.len()])?;
    let key = |row| columns.iter().all(|column| column.is_valid(row)).then(|| keys.get(row).to_vec());
    Ok((0..rows.rows).map(key).collect())
}

fn without_partner(own: &[Option<Vec<u8>>], others: &[Option<Vec<u8>>]) -> Vec<usize> {
    let others: HashSet<_> = others.iter().flatten().collect();
    (0..own.len()).filter(|row| !own[*row].as_ref().is_some_and(|key| others.contains(key))).collect()
}
