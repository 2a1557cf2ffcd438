//! Conditions. A guard must really guard: `x != 'bad' AND ToDate(x) > y` never parses `'bad'`.

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, BooleanBufferBuilder, new_null_array};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use pigiron_plan::ExprOp;
use pigiron_types::Type;

use super::Action;
use super::frame::{Frame, Spread};
use crate::error::Result;

/// Among the rows that reached a condition: where it is true, and where false. The rest are null.
struct Outcome {
    yes: BooleanBuffer,
    no: BooleanBuffer,
}

fn test(frame: &Frame, node: usize, reached: &BooleanBuffer) -> Result<Outcome> {
    let (array, spread) = frame.guarded(node, reached)?;
    let array = array.as_boolean();
    let among_reached = |bits: BooleanBuffer| {
        let bits = array.nulls().map_or(bits.clone(), |nulls| &bits & nulls.inner());
        match spread {
            Spread::AllRows => &bits & reached,
            Spread::Constant if bits.value(0) => reached.clone(),
            Spread::Constant => BooleanBuffer::new_unset(frame.rows),
            Spread::ReachedRows => {
                let mut wide = BooleanBufferBuilder::new(frame.rows);
                wide.append_n(frame.rows, false);
                reached.set_indices().zip(&bits).for_each(|(row, bit)| wide.set_bit(row, bit));
                wide.finish()
            }
        }
    };
    Ok(Outcome { yes: among_reached(array.values().clone()), no: among_reached(!array.values()) })
}

/// A filter's condition. A null fails it at once, so later parts of an AND do not see that row either.
pub fn holds(frame: &Frame, node: usize) -> Result<BooleanBuffer> {
    let compiled = &frame.program.nodes[node];
    let parts =
        if matches!(compiled.action, Action::Plain(ExprOp::And)) { &compiled.args[..] } else { &[node] };
    parts.iter().try_fold(BooleanBuffer::new_set(frame.rows), |open, part| Ok(test(frame, *part, &open)?.yes))
}

/// OR, which a true part decides, or AND, which a false part decides.
pub fn chain(frame: &Frame, parts: &[usize], decisive: bool) -> Result<BooleanArray> {
    let mut open = BooleanBuffer::new_set(frame.rows);
    let mut all_opposite = open.clone();
    for part in parts {
        let Outcome { yes, no } = test(frame, *part, &open)?;
        let (decided, opposite) = if decisive { (yes, no) } else { (no, yes) };
        open = &open ^ &decided;
        all_opposite = &all_opposite & &opposite;
    }
    let decided = !&open;
    let nulls = Some(NullBuffer::new(&decided | &all_opposite)).filter(|nulls| nulls.null_count() > 0);
    Ok(BooleanArray::new(if decisive { decided } else { open }, nulls))
}

/// `args` is condition, value, condition, value, ..., otherwise.
pub fn choose(frame: &Frame, args: &[usize], ty: &Type) -> Result<ArrayRef> {
    let mut sources = vec![new_null_array(&pigiron_values::arrow_type(ty), 1)];
    let (mut picks, mut picked) = (vec![[0u32; 2]; frame.rows], 0);
    let mut open = BooleanBuffer::new_set(frame.rows);
    for arm in args.chunks(2) {
        let (taken, value) = match *arm {
            [condition, value] => {
                let Outcome { yes, no } = test(frame, condition, &open)?;
                open = no;
                (yes, value)
            }
            _ => (open.clone(), arm[0]),
        };
        match taken.count_set_bits() {
            0 => continue,
            count if count == frame.rows => return frame.array(value),
            _ => {}
        }
        let (array, spread) = frame.guarded(value, &taken)?;
        let source = sources.len() as u32;
        match spread {
            Spread::Constant => taken.set_indices().for_each(|row| picks[row] = [source, 0]),
            Spread::AllRows => taken.set_indices().for_each(|row| picks[row] = [source, row as u32]),
            Spread::ReachedRows => {
                taken.set_indices().zip(0..).for_each(|(row, nth)| picks[row] = [source, nth])
            }
        }
        picked += taken.count_set_bits();
        sources.push(array);
    }
    // Without the null among the sources, the result needs no record of nulls.
    if picked == frame.rows {
        sources[0] = sources[0].slice(0, 0);
    }
    let sources: Vec<&dyn Array> = sources.iter().map(AsRef::as_ref).collect();
    Ok(pigiron_values::weave(&sources, frame.rows, 1, |row, _| {
        (picks[row][0] as usize, picks[row][1] as usize)
    })?)
}
