//! A key's columns reduced to three kinds, in which equal bits mean equal keys.

use std::hash::{BuildHasher, Hasher};

use arrow::array::{Array, ArrayRef, AsArray, BinaryViewArray};
use arrow::buffer::{NullBuffer, ScalarBuffer};
use arrow::datatypes::{DataType, Float32Type, Float64Type, Int32Type, Int64Type};
use pigiron_values::Views;

use crate::batch::Batch;
use crate::error::Result;

/// The longest text that lies in its view.
const INLINE: u32 = 12;

/// The value of a null row is junk.
pub struct Lane {
    pub values: Values,
    pub nulls: Option<NullBuffer>,
}

pub enum Values {
    Narrow(ScalarBuffer<i32>),
    Wide(ScalarBuffer<i64>),
    Text(BinaryViewArray),
}

impl Lane {
    pub fn null_rows(&self) -> impl Iterator<Item = usize> + use<> {
        let missing = self.nulls.as_ref().map(|nulls| (!nulls.inner()).set_indices().collect::<Vec<_>>());
        missing.into_iter().flatten()
    }
}

pub fn lanes(keys: &Batch) -> Result<Vec<Lane>> {
    let mut lanes = Vec::new();
    keys.columns.iter().try_for_each(|column| push_lanes(column, None, &mut lanes))?;
    Ok(lanes)
}

fn push_lanes(array: &ArrayRef, outer_nulls: Option<&NullBuffer>, lanes: &mut Vec<Lane>) -> Result<()> {
    let nulls = NullBuffer::union(outer_nulls, array.nulls()).filter(|nulls| nulls.null_count() > 0);
    let values = match array.data_type() {
        DataType::Int32 => Values::Narrow(array.as_primitive::<Int32Type>().values().clone()),
        DataType::Int64 => Values::Wide(array.as_primitive::<Int64Type>().values().clone()),
        DataType::Boolean => Values::Narrow(array.as_boolean().values().iter().map(i32::from).collect()),
        // All NaNs are one key, and 0.0 and -0.0 are two.
        DataType::Float32 => {
            let bits = |x: &f32| if x.is_nan() { -1 } else { x.to_bits() as i32 };
            Values::Narrow(array.as_primitive::<Float32Type>().values().iter().map(bits).collect())
        }
        DataType::Float64 => {
            let bits = |x: &f64| if x.is_nan() { -1 } else { x.to_bits() as i64 };
            Values::Wide(array.as_primitive::<Float64Type>().values().iter().map(bits).collect())
        }
        DataType::Utf8View => Values::Text(array.as_string_view().clone().to_binary_view()),
        DataType::BinaryView => Values::Text(array.as_binary_view().clone()),
        DataType::Struct(_) => {
            array
                .as_struct()
                .columns()
                .iter()
                .try_for_each(|member| push_lanes(member, nulls.as_ref(), lanes))?;
            // This lane tells a null tuple from a tuple of nulls.
            Values::Narrow(vec![0; array.len()].into())
        }
        _ => {
            let encoded = pigiron_values::encode_keys(std::slice::from_ref(array), &[false])?;
            Values::Text(BinaryViewArray::from_iter_values((0..array.len()).map(|row| encoded.get(row))))
        }
    };
    lanes.push(Lane { values, nulls });
    Ok(())
}

/// Arbitrary odd numbers with well-spread bits. They are fixed, so that every process sends a key to the same bucket.
const SEEDS: [u64; 4] =
    [0x9E37_79B9_7F4A_7C15, 0xD6E8_FEB8_6659_FD93, 0xA076_1D64_78BD_642F, 0xE703_7ED1_A0B4_28DB];

#[inline(always)]
pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ SEEDS[0]) * u128::from(b ^ SEEDS[1]);
    product as u64 ^ (product >> 64) as u64
}

/// Four words that between them hold all of a text of 8 to 32 bytes.
#[inline(always)]
fn words(text: &[u8]) -> [u64; 4] {
    let word = |at: usize| text[at..].first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes));
    let last = text.len().saturating_sub(8);
    [word(0), word(last.min(8)), word(last.saturating_sub(8)), word(last)]
}

#[inline(always)]
pub fn hash_long_text(text: &[u8]) -> u64 {
    if text.len() <= 32 {
        let [a, b, c, d] = words(text);
        return mix(a, b.wrapping_add(text.len() as u64)) ^ mix(c ^ SEEDS[2], d);
    }
    let mut hasher = foldhash::fast::FixedState::with_seed(SEEDS[2]).build_hasher();
    hasher.write(text);
    hasher.finish()
}

/// For texts of at least 8 bytes.
#[inline(always)]
pub fn same_text(a: &[u8], b: &[u8]) -> bool {
    if a.len() > 32 || a.len() != b.len() {
        return a == b;
    }
    let (a, b) = (words(a), words(b));
    (a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3]) == 0
}

#[inline(always)]
fn hash_text(views: Views, row: usize) -> u64 {
    match views.view(row) {
        view if view as u32 <= INLINE => mix(view as u64, (view >> 64) as u64),
        _ => hash_long_text(views.get(row)),
    }
}

/// The hash that picks a row's bucket. It is unrelated to the one by which a table then places the row.
pub fn hash_rows(keys: &Batch) -> Result<Vec<u64>> {
    let mut hashes = vec![SEEDS[3]; keys.rows];
    for lane in lanes(keys)? {
        let at_nulls: Vec<_> = lane.null_rows().map(|row| (row, mix(hashes[row], SEEDS[2]))).collect();
        let rows = hashes.iter_mut();
        match &lane.values {
            Values::Narrow(values) => {
                rows.zip(values).for_each(|(hash, value)| *hash = mix(*hash, *value as u64))
            }
            Values::Wide(values) => {
                rows.zip(values).for_each(|(hash, value)| *hash = mix(*hash, *value as u64))
            }
            Values::Text(array) => {
                let views = Views::new(array);
                rows.enumerate().for_each(|(row, hash)| *hash = mix(*hash, hash_text(views, row)));
            }
        }
        at_nulls.into_iter().for_each(|(row, hash)| hashes[row] = hash);
    }
    Ok(hashes)
}
