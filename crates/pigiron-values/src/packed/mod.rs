//! Rows that wait, in the least memory that is still quick to make and to read.
//!
//! A block holds some rows of a batch, column after column. Numbers take only the bytes that their spread
//! needs, and text lies end to end, so a block is about the size of its rows as text; as arrays they would
//! take twice that. Blocks live no longer than their job, in memory or in a spill file.

mod numbers;
mod read;
mod write;

pub use read::unpack;
pub use write::{Deal, pack, pack_each};

/// Spare bytes at the end of a block, so that its last text can be read as a whole word.
const PADDING: usize = 16;

#[cfg(test)]
mod tests {
    use arrow::array::{Array, ArrayRef, UInt32Array};
    use pigiron_types::{Content, Shape, Type};

    use super::*;
    use crate::{Settings, Value, build, cast};

    #[test]
    fn blocks_give_what_take_and_concat_give() {
        let texts = ["", "7", "-300", "70000", "9000000000", "1.5", "true", "2021-03-04T05:06:07+01:00", "é"]
            .map(str::to_owned)
            .into_iter()
            .chain([13, 33, 300].map(|length| "x".repeat(length)))
            .chain(
                ["(1,a text of some length)", "{(1,a),(2,)}", "{}", "[k#1,other#2]", "-9223372036854775808"]
                    .map(str::to_owned),
            );
        let bytes =
            build(&Type::Bytes, texts.map(|text| Value::Bytes(text.into_bytes())).chain([Value::Null]))
                .unwrap();
        let pair = Shape::unnamed([Type::Int, Type::CharArray]);
        let others = [Type::Any, Type::map(Type::Long)];
        let nested = [Type::Tuple(pair.clone()), Type::bag(pair), Type::Tuple(Shape::Ragged(Content::Raw))];
        let column =
            |ty: &Type| cast(&bytes, ty, &Settings::default()).unwrap().array.slice(1, bytes.len() - 1);
        let columns: Vec<ArrayRef> = Type::SIMPLE.iter().chain(&others).chain(&nested).map(column).collect();

        let all: Vec<u32> = (0..columns[0].len() as u32).rev().collect();
        let picks: [&[u32]; 6] = [&all, &[], &[0, 0], &[0, 1], &[2, 12], &[16]];
        let blocks: Vec<_> = picks.iter().map(|rows| (pack(&columns, rows).unwrap().0, rows.len())).collect();
        let types: Vec<_> = columns.iter().map(|column| column.data_type().clone()).collect();
        for (unpacked, column) in unpack(&blocks, &types).unwrap().iter().zip(&columns) {
            unpacked.to_data().validate_full().unwrap();
            let taken = arrow::compute::take(column, &UInt32Array::from(picks.concat()), None).unwrap();
            assert_eq!(unpacked.to_data(), taken.to_data());
        }

        let of_rows: Vec<u32> = (0..all.len() as u32).map(|row| row % 2 * 2).collect();
        let [even, odd] = [0, 1].map(|first| (first..all.len() as u32).step_by(2).collect::<Vec<_>>());
        let offsets = [0, even.len(), even.len(), all.len()].map(|end| end as u32);
        let deal = Deal { rows: &[&even[..], &odd].concat(), offsets: &offsets, blocks: Some(&of_rows) };
        let apart = [&even[..], &[], &odd].map(|rows| pack(&columns, rows).unwrap());
        assert_eq!(pack_each(&columns, deal).unwrap(), apart);
    }
}
