//! The built side of a join, and the matching of a batch against it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use arrow::array::{AsArray, UInt32Array, new_null_array};
use arrow::buffer::{BooleanBuffer, NullBuffer};
use arrow::datatypes::{DataType, Int32Type, Int64Type};

use crate::batch::{BATCH_ROWS, Batch, Batches, one_batch};
use crate::error::Result;
use crate::keys::{KeyTable, MISSING, Segments, null_keys, prefetch};
use crate::operators::Keyed;

/// Whole numbers that fill at least this share of their range index an array, with no hashing.
const SPARSEST: usize = 8;

const NO_NUMBER: i64 = i64::MIN;

pub struct JoinTable {
    rows: Batch,
    index: Index,
    /// The rows of each key number. `None` where every row's number is the row itself.
    duplicates: Option<Segments>,
    /// For an outer join on this side: which rows found a partner.
    matched: Vec<AtomicBool>,
}

enum Index {
    Hashed(KeyTable),
    Dense { lowest: i64, numbers: Vec<u32> },
}

impl JoinTable {
    pub fn new(batch: &Batch, side: &Keyed, tracks_matches: bool) -> Result<JoinTable> {
        let (index, numbers, count) = Index::build(&batch.select(&side.keys))?;
        Ok(JoinTable {
            rows: batch.select(&side.carried),
            index,
            duplicates: (!numbers.iter().copied().eq(0..batch.rows as u32))
                .then(|| Segments::by_number(&numbers, count)),
            matched: (0..if tracks_matches { batch.rows } else { 0 })
                .map(|_| AtomicBool::new(false))
                .collect(),
        })
    }
}

impl Index {
    /// The index, each row's key number, and how many there are.
    fn build(keys: &Batch) -> Result<(Index, Vec<u32>, usize)> {
        let values = whole_numbers(keys).filter(|_| null_keys(keys).is_none()).unwrap_or_default();
        let (lowest, highest) =
            values.iter().fold((i64::MAX, i64::MIN), |(low, high), x| (low.min(*x), high.max(*x)));
        if values.is_empty()
            || lowest == NO_NUMBER
            || highest.abs_diff(lowest) > (SPARSEST * values.len()) as u64
        {
            let mut table = KeyTable::for_rows(keys.rows);
            let (numbers, count) = (table.insert(keys)?.numbers, table.len());
            return Ok((Index::Hashed(table), numbers, count));
        }
        let (mut numbers, mut count) = (vec![MISSING; (highest - lowest) as usize + 1], 0);
        let number = |value: &i64| {
            let number = &mut numbers[(value - lowest) as usize];
            if *number == MISSING {
                (*number, count) = (count, count + 1);
            }
            *number
        };
        let of_rows = values.iter().map(number).collect();
        Ok((Index::Dense { lowest, numbers }, of_rows, count as usize))
    }

    fn find(&self, keys: &Batch) -> Result<Vec<u32>> {
        let mut found = match self {
            Index::Hashed(table) => table.find(keys)?,
            Index::Dense { lowest, numbers } => {
                let number = |value: i64| {
                    numbers.get(value.wrapping_sub(*lowest) as usize).copied().unwrap_or(MISSING)
                };
                whole_numbers(keys).unwrap_or_default().into_iter().map(number).collect()
            }
        };
        if let Some(nulls) = null_keys(keys) {
            (!nulls.inner()).set_indices().for_each(|row| found[row] = MISSING);
        }
        Ok(found)
    }
}

fn whole_numbers(keys: &Batch) -> Option<Vec<i64>> {
    let [column] = &keys.columns[..] else { return None };
    match column.data_type() {
        DataType::Int32 => {
            Some(column.as_primitive::<Int32Type>().values().iter().map(|x| i64::from(*x)).collect())
        }
        DataType::Int64 => Some(column.as_primitive::<Int64Type>().values().to_vec()),
        DataType::BinaryView => {
            Some(column.as_binary_view().views().iter().map(|view| spelt_number(*view)).collect())
        }
        DataType::Utf8View => {
            Some(column.as_string_view().views().iter().map(|view| spelt_number(*view)).collect())
        }
        _ => None,
    }
}

/// Ids without a type are text. One of up to eight digits and no leading zero is the only spelling of its
/// number, and can stand for it. All other text gives [`NO_NUMBER`].
#[inline(always)]
fn spelt_number(view: u128) -> i64 {
    let (length, text) = (view as u32, (view >> 32) as u64);
    let (number, is_digits) = pigiron_values::parse::eight_digits(
        (text ^ 0x3030_3030_3030_3030).wrapping_shl(64u32.wrapping_sub(length.wrapping_mul(8))),
    );
    let is_plain = is_digits & (length.wrapping_sub(1) < 8) & ((text as u8 != b'0') | (length == 1));
    std::hint::select_unpredictable(is_plain, number.into(), NO_NUMBER)
}

#[derive(Clone)]
pub struct Probe {
    pub table: Arc<JoinTable>,
    pub input: Keyed,
    pub table_is_left: bool,
    /// Streamed rows that match nothing are kept.
    pub is_outer: bool,
}

impl Probe {
    pub fn join(&self, batch: &Batch) -> Result<Batches> {
        let mut numbers = self.table.index.find(&batch.select(&self.input.keys))?;
        let streamed = batch.select(&self.input.carried);
        if let Some(duplicates) = &self.table.duplicates {
            // A pass of its own, so that its cache misses overlap.
            let run = |number: &u32| {
                let ends =
                    duplicates.offsets[(*number as usize).min(duplicates.offsets.len() - 2)..].first_chunk();
                let ends = std::hint::select_unpredictable(
                    *number == MISSING,
                    [0; 2],
                    ends.copied().unwrap_or_default(),
                );
                prefetch(duplicates.rows.get(ends[0] as usize));
                ends
            };
            return Ok(Box::new(Pairs {
                probe: self.clone(),
                streamed,
                runs: numbers.iter().map(run).collect(),
                row: 0,
            }));
        }
        if self.is_outer || !numbers.contains(&MISSING) {
            return Ok(one_batch(self.paired(streamed, numbers)?));
        }
        // Without a branch: whether a row matches is often a coin toss.
        let (mut rows, mut kept) = (vec![0; numbers.len()], 0);
        for row in 0..numbers.len() {
            (rows[kept], numbers[kept]) = (row as u32, numbers[row]);
            kept += usize::from(numbers[kept] != MISSING);
        }
        rows.truncate(kept);
        numbers.truncate(kept);
        Ok(one_batch(self.paired(streamed.take(&rows.into())?, numbers)?))
    }

    pub fn unmatched_table_rows(&self) -> Batches {
        let unmatched =
            (0..).zip(&self.table.matched).filter(|(_, matched)| !matched.load(Relaxed)).map(|(row, _)| row);
        let probe = self.clone();
        Box::new(self.table.rows.clone().take_pieces(unmatched.collect()).map(move |rows| {
            let rows = rows?;
            Ok(probe.in_order(nulls(&probe.input.carried_types(), rows.rows), rows))
        }))
    }

    /// Each streamed row beside its partner in the table, or beside nulls for [`MISSING`].
    fn paired(&self, streamed: Batch, mut partners: Vec<u32>) -> Result<Batch> {
        let table = &self.table;
        if table.rows.rows == 0 {
            let types = table.rows.types();
            return Ok(self.in_order(streamed, nulls(&types, partners.len())));
        }
        if !table.matched.is_empty() {
            partners
                .iter()
                .filter_map(|row| table.matched.get(*row as usize))
                .for_each(|matched| matched.store(true, Relaxed));
        }
        let found = self.is_outer.then(|| {
            NullBuffer::new(BooleanBuffer::collect_bool(partners.len(), |at| partners[at] != MISSING))
        });
        if found.is_some() {
            partners.iter_mut().for_each(|row| *row = if *row == MISSING { 0 } else { *row });
        }
        Ok(self.in_order(streamed, table.rows.take(&UInt32Array::new(partners.into(), found))?))
    }

    fn in_order(&self, streamed: Batch, from_table: Batch) -> Batch {
        if self.table_is_left { from_table.beside(streamed) } else { streamed.beside(from_table) }
    }
}

fn nulls(types: &[DataType], rows: usize) -> Batch {
    Batch::new(types.iter().map(|ty| new_null_array(ty, rows)).collect(), rows)
}

/// The matches of one batch against a table with repeated keys, in pieces.
struct Pairs {
    probe: Probe,
    streamed: Batch,
    /// For each row, where its partners that are still to come lie in the table's duplicates.
    runs: Vec<[u32; 2]>,
    row: usize,
}

impl Iterator for Pairs {
    type Item = Result<Batch>;

    fn next(&mut self) -> Option<Result<Batch>> {
        let duplicates = &self.probe.table.duplicates.as_ref()?.rows;
        let (mut rows, mut partners, mut count) = (vec![0; BATCH_ROWS], vec![0; BATCH_ROWS], 0);
        // One partner a turn, without a branch: how many a row has is often a coin toss.
        while let Some([next, end]) = self.runs.get_mut(self.row).filter(|_| count < BATCH_ROWS) {
            let has_partner = *next < *end;
            rows[count] = self.row as u32;
            partners[count] = duplicates[*next as usize] | u32::from(!has_partner).wrapping_neg();
            count += usize::from(has_partner | self.probe.is_outer);
            *next += 1;
            self.row += usize::from(*next >= *end);
        }
        rows.truncate(count);
        partners.truncate(count);
        (count > 0).then(|| self.probe.paired(self.streamed.take(&rows.into())?, partners))
    }
}
