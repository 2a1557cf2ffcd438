//! A job's steps as a picture: each in the row after its last input, and near its inputs.

use super::page::{escaped, seconds};
use super::{Job, Step};
use crate::words::{counted, shortened, size};

const WIDTH: f64 = 232.0;
const HEIGHT: f64 = 82.0;
const COLUMN: f64 = WIDTH + 28.0;
const ROW: f64 = HEIGHT + 34.0;
const MARGIN: f64 = 8.0;

/// A step, or a place in a row that is kept free for an edge to pass through.
struct Slot {
    row: usize,
    inputs: Vec<usize>,
    is_step: bool,
    /// Of its middle.
    x: f64,
}

/// `anchor` gives the id of a step's row in the table.
pub fn svg(job: &Job, anchor: &dyn Fn(usize) -> String) -> String {
    let slots = laid_out(&job.steps);
    let width = slots.iter().map(|slot| slot.x + slot.width() / 2.0).fold(0.0, f64::max) + MARGIN;
    let height = slots.iter().map(|slot| slot.top() + HEIGHT).fold(0.0, f64::max) + MARGIN;
    let edge = |from: &Slot, to: &Slot| {
        let (start, end) = (from.top() + HEIGHT, to.top());
        let (middle, through) = ((start + end) / 2.0, if to.is_step { 0.0 } else { HEIGHT });
        format!(r#"<path d="M{0} {start}C{0} {middle} {1} {middle} {1} {end}v{through}"/>"#, from.x, to.x)
    };
    let edges: String =
        slots.iter().flat_map(|to| to.inputs.iter().map(|from| edge(&slots[*from], to))).collect();
    let total: f64 = job.steps.iter().map(|step| step.seconds).sum();
    let boxes = job.steps.iter().zip(&slots).enumerate();
    let boxes: String = boxes.map(|(at, (step, slot))| step_box(step, slot, total, &anchor(at))).collect();
    format!(
        r#"<svg width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" aria-label="The steps of the job"><g class="edges">{edges}</g>{boxes}</svg>"#
    )
}

impl Slot {
    fn top(&self) -> f64 {
        MARGIN + self.row as f64 * ROW
    }

    fn width(&self) -> f64 {
        if self.is_step { COLUMN } else { 24.0 }
    }
}

/// The steps' slots in their order, then the others.
fn laid_out(steps: &[Step]) -> Vec<Slot> {
    let mut rows: Vec<usize> = Vec::new();
    steps
        .iter()
        .for_each(|step| rows.push(step.inputs.iter().map(|input| rows[*input] + 1).max().unwrap_or(0)));
    // An input that is needed late is drawn late.
    for at in (0..steps.len()).rev() {
        let readers = steps.iter().zip(&rows).filter(|(step, _)| step.inputs.contains(&at));
        rows[at] = readers.map(|(_, row)| row - 1).min().unwrap_or(rows[at]);
    }
    let mut slots: Vec<_> =
        rows.iter().map(|row| Slot { row: *row, inputs: Vec::new(), is_step: true, x: 0.0 }).collect();
    for (at, step) in steps.iter().enumerate() {
        for mut input in step.inputs.iter().copied() {
            for row in rows[input] + 1..rows[at] {
                slots.push(Slot { row, inputs: vec![input], is_step: false, x: 0.0 });
                input = slots.len() - 1;
            }
            slots[at].inputs.push(input);
        }
    }
    for row in 0..=rows.iter().copied().max().unwrap_or(0) {
        let wish = |slot: &Slot| {
            (!slot.inputs.is_empty()).then(|| {
                slot.inputs.iter().map(|input| slots[*input].x).sum::<f64>() / slot.inputs.len() as f64
            })
        };
        let in_row = slots.iter().enumerate().filter(|(_, slot)| slot.row == row);
        let mut wishes: Vec<_> = in_row.map(|(at, slot)| (at, wish(slot))).collect();
        wishes.sort_by(|a, b| a.1.unwrap_or(f64::MAX).total_cmp(&b.1.unwrap_or(f64::MAX)));
        let mut free = 0.0;
        for (at, wish) in wishes {
            let half = slots[at].width() / 2.0;
            slots[at].x = wish.unwrap_or(0.0).max(free + half).round();
            free = slots[at].x + half;
        }
    }
    slots
}

fn step_box(step: &Step, slot: &Slot, total_seconds: f64, anchor: &str) -> String {
    let word =
        step.statement.split(|next: char| !next.is_alphanumeric() && next != '_').next().unwrap_or_default();
    // A branch of SPLIT starts with its own name.
    let operator = if word.is_empty() || word == step.alias { "SPLIT".into() } else { word.to_uppercase() };
    let (class, flag) = match &step.output {
        Some(output) if output.error.is_some() => ("failed", "failed"),
        Some(_) => ("output", ""),
        None if !step.skewed_keys.is_empty() => ("skewed", "skew"),
        None if step.rows.is_none() => ("merged", ""),
        None => ("", ""),
    };
    let rows = step.rows.map_or("part of its neighbours".to_owned(), |rows| counted(rows, "row"));
    let mut costs = Vec::from_iter(step.rows.map(|_| seconds(step.seconds)));
    costs.extend((step.memory_bytes > 0).then(|| size(step.memory_bytes)));
    costs.extend((step.spilled_bytes > 0).then(|| format!("{} spilled", size(step.spilled_bytes))));
    let bar = (WIDTH - 24.0) * step.seconds / total_seconds.max(f64::MIN_POSITIVE);
    format!(
        r##"<a href="#{anchor}" class="step {class}"><g transform="translate({left} {top})"><title>{statement}</title>
<rect width="{WIDTH}" height="{HEIGHT}" rx="9"/><text class="alias" x="12" y="22">{alias}</text>
<text class="operator" x="{right}" y="22">{operator}</text><text x="12" y="43">{rows}</text>
<text class="flag" x="{right}" y="43">{flag}</text><text class="costs" x="12" y="61">{costs}</text>
<rect class="share" x="12" y="69" width="{bar:.1}" height="4" rx="2"/></g></a>"##,
        left = slot.x - WIDTH / 2.0,
        top = slot.top(),
        right = WIDTH - 12.0,
        statement = escaped(&step.statement),
        alias = escaped(&shortened(&step.alias, 16)),
        operator = escaped(&shortened(&operator, 9)),
        costs = costs.join(" · "),
    )
}
