//! What a batch has to tell the user besides its rows.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use pigiron_plan::Origin;
use pigiron_storage::{Location, Split};
use pigiron_types::Type;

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
    pub conversions: Vec<ConversionFailures>,
    pub advice: Vec<Advice>,
    pub spilled_bytes: u64,
}

/// The values of one field that became null because they are not of its type.
#[derive(Clone, Debug, PartialEq)]
pub struct ConversionFailures {
    pub alias: Arc<str>,
    pub field: String,
    pub ty: Type,
    pub count: u64,
    /// The first such value, shortened.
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
    failures: Vec<(ConversionFailures, Option<Place>, Origin)>,
    /// The records in each finished split, by file and start. Their sum turns a place into a line number.
    split_rows: BTreeMap<(Location, u64), (u64, u64)>,
    advice: Vec<Advice>,
    files_examined: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: Location,
    pub split_start: u64,
    pub row_in_split: u64,
}

pub struct Failed<'a> {
    pub origin: &'a Origin,
    pub field: String,
    pub ty: &'a Type,
    pub count: usize,
    pub value: String,
    pub place: Option<Place>,
}

impl Tally {
    pub fn failed(&self, failed: Failed) {
        let Failed { origin, field, ty, count, value, place } = failed;
        let (alias, count) = (origin.alias.clone(), count as u64);
        let value = value.chars().take(EXAMPLE_CHARS).collect();
        let failures = &mut self.inner.lock().failures;
        match failures
            .iter_mut()
            .find(|(known, _, statement)| statement == origin && known.field == field && known.ty == *ty)
        {
            Some((known, first, _)) => {
                known.count += count;
                if place.is_some() && (first.is_none() || place < *first) {
                    (known.value, *first) = (value, place);
                }
            }
            None => failures.push((
                ConversionFailures { alias, field, ty: ty.clone(), count, value, file: None, line: None },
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

    pub fn finished(&self, split: &Split, rows: u64) {
        if split.range.end < split.file.size {
            self.inner
                .lock()
                .split_rows
                .insert((split.path().clone(), split.range.start), (split.range.end, rows));
        }
    }

    /// Whether to look at the start of one more file.
    pub fn wants_advice(&self) -> bool {
        let inner = &mut *self.inner.lock();
        inner.files_examined += 1;
        inner.files_examined <= EXAMINED_FILES && inner.advice.len() < ADVICE_LIMIT
    }

    pub fn advise(&self, split: &Split, texts: Vec<String>) {
        self.inner
            .lock()
            .advice
            .extend(texts.into_iter().map(|text| Advice { file: split.path().clone(), text }));
    }

    pub fn findings(&self, spilled_bytes: u64) -> Findings {
        let Inner { failures, split_rows, mut advice, .. } = std::mem::take(&mut *self.inner.lock());
        let line = |place: &Place| {
            let (mut start, mut line) = (0, place.row_in_split + 1);
            while start < place.split_start {
                let (end, rows) = split_rows.get(&(place.file.clone(), start))?;
                (start, line) = (*end, line + rows);
            }
            (start == place.split_start).then_some(line)
        };
        let located = |(failures, place, _): (_, Option<Place>, _)| ConversionFailures {
            line: place.as_ref().and_then(line),
            file: place.map(|place| place.file),
            ..failures
        };
        let mut conversions: Vec<_> = failures.into_iter().map(located).collect();
        conversions.sort_by(|a, b| (&a.alias, &a.field).cmp(&(&b.alias, &b.field)));
        advice.sort();
        advice.dedup();
        Findings { conversions, advice, spilled_bytes }
    }
}
