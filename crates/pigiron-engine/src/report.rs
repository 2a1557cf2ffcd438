//! What a batch has to tell the user besides its rows.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use pigiron_plan::Origin;
use pigiron_storage::{Location, Split};
use pigiron_types::Type;

use crate::profile::StatementProfile;

/// How many files are named in advice. A folder of similar files would repeat it for each.
const ADVICE_LIMIT: usize = 5;

const EXAMINED_FILES: usize = 100;

const EXAMPLE_CHARS: usize = 80;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Written {
    pub rows: u64,
    pub bytes: u64,
    pub files: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub losses: Vec<Losses>,
    pub advice: Vec<Advice>,
    pub spilled_bytes: u64,
    /// Empty unless the job was profiled.
    pub statements: Vec<StatementProfile>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Loss {
    /// Values of a field became null because they are not of its type.
    Values { field: String, ty: Type },
    /// Lines gave no row, or not the whole of one. The words follow "3 lines".
    Lines(Arc<str>),
}

/// All that one statement lost in the same way.
#[derive(Clone, Debug, PartialEq)]
pub struct Losses {
    pub alias: Arc<str>,
    pub loss: Loss,
    pub count: u64,
    /// The first such value or line, shortened.
    pub value: String,
    /// Known where the value was converted as it was read.
    pub file: Option<Location>,
    /// From 1. For a binary file it counts rows.
    pub line: Option<u64>,
}

/// Why a file's rows are evidently not what the script meant, and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Advice {
    pub file: Location,
    pub text: String,
}

/// Gathers findings from all tasks.
#[derive(Default)]
pub struct Tally {
    inner: Mutex<Inner>,
}

#[derive(Default)]
struct Inner {
    failures: Vec<(Losses, Option<Place>, Origin)>,
    /// The lines in each finished split, by file and start. Their sum turns a place into a line number.
    split_lines: BTreeMap<(Location, u64), (u64, u64)>,
    advice: Vec<Advice>,
    files_examined: usize,
    unfinished_files: Vec<Location>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: Location,
    pub split_start: u64,
    pub line_in_split: u64,
}

pub struct Failed<'a> {
    pub origin: &'a Origin,
    pub loss: Loss,
    pub count: usize,
    pub value: String,
    pub place: Option<Place>,
}

impl Tally {
    pub fn failed(&self, failed: Failed) {
        let Failed { origin, loss, count, value, place } = failed;
        let (alias, count) = (origin.alias.clone(), count as u64);
        let value = value.chars().take(EXAMPLE_CHARS).collect();
        let failures = &mut self.inner.lock().failures;
        match failures.iter_mut().find(|(known, _, statement)| statement == origin && known.loss == loss) {
            Some((known, first, _)) => {
                known.count += count;
                if place.is_some() && (first.is_none() || place < *first) {
                    (known.value, *first) = (value, place);
                }
            }
            None => failures.push((
                Losses { alias, loss, count, value, file: None, line: None },
                place,
                origin.clone(),
            )),
        }
    }

    /// Discards the failures that are counted while `trial` runs: its rows will be read again.
    pub fn uncounted<T>(&self, trial: impl FnOnce() -> T) -> T {
        let counted = self.inner.lock().failures.clone();
        let result = trial();
        self.inner.lock().failures = counted;
        result
    }

    pub fn finished(&self, split: &Split, lines: u64) {
        if split.range.end < split.file.size {
            self.inner
                .lock()
                .split_lines
                .insert((split.path().clone(), split.range.start), (split.range.end, lines));
        }
    }

    pub fn abandoned(&self, split: &Split) {
        self.inner.lock().unfinished_files.push(split.path().clone());
    }

    /// Those that were being read when their stage stopped.
    pub fn unfinished_files(&self) -> Vec<Location> {
        self.inner.lock().unfinished_files.clone()
    }

    /// Whether to look at the start of one more file.
    pub fn wants_advice(&self) -> bool {
        let inner = &mut *self.inner.lock();
        inner.files_examined += 1;
        inner.files_examined <= EXAMINED_FILES && inner.advice.len() < ADVICE_LIMIT
    }

    pub fn advise(&self, file: &Location, texts: Vec<String>) {
        self.inner.lock().advice.extend(texts.into_iter().map(|text| Advice { file: file.clone(), text }));
    }

    pub fn findings(&self, spilled_bytes: u64) -> Findings {
        let Inner { failures, split_lines, mut advice, .. } = std::mem::take(&mut *self.inner.lock());
        let line = |place: &Place| {
            let (mut start, mut line) = (0, place.line_in_split + 1);
            while start < place.split_start {
                let (end, lines) = split_lines.get(&(place.file.clone(), start))?;
                (start, line) = (*end, line + lines);
            }
            (start == place.split_start).then_some(line)
        };
        let located = |(failures, place, _): (_, Option<Place>, _)| Losses {
            line: place.as_ref().and_then(line),
            file: place.map(|place| place.file),
            ..failures
        };
        let mut losses: Vec<_> = failures.into_iter().map(located).collect();
        losses.sort_by_cached_key(|losses| match &losses.loss {
            Loss::Lines(what) => (losses.alias.clone(), None, Some(what.clone())),
            Loss::Values { field, .. } => (losses.alias.clone(), Some(field.clone()), None),
        });
        advice.sort();
        advice.dedup();
        Findings { losses, advice, spilled_bytes, statements: Vec::new() }
    }
}
