//! A run of numbers: the high bytes that all share, a width, then that many low bytes of each.

pub fn write(values: &[i64], out: &mut Vec<u8>) {
    let Some(first) = values.first() else { return };
    let spread = values.iter().fold(0, |bits, value| bits | (value ^ first) as u64);
    let width = if spread == 0 { 0 } else { (spread.ilog2() as usize / 8 + 1).next_power_of_two() };
    let base = first & u64::MAX.unbounded_shl(8 * width as u32) as i64;
    out.extend_from_slice(&base.to_le_bytes());
    out.push(width as u8);
    match width {
        0 => {}
        1 => write_low::<1>(values, out),
        2 => write_low::<2>(values, out),
        4 => write_low::<4>(values, out),
        _ => write_low::<8>(values, out),
    }
}

fn write_low<const WIDTH: usize>(values: &[i64], out: &mut Vec<u8>) {
    let start = out.len();
    out.resize(start + WIDTH * values.len(), 0);
    for (low, value) in out[start..].as_chunks_mut::<WIDTH>().0.iter_mut().zip(values) {
        low.copy_from_slice(&value.to_le_bytes()[..WIDTH]);
    }
}

/// Appends `count` numbers, and gives the bytes that they took.
#[inline]
pub fn read<T>(
    bytes: &[u8],
    count: usize,
    convert: impl Fn(i64) -> T + Copy,
    out: &mut Vec<T>,
) -> Option<usize> {
    if count == 0 {
        return Some(0);
    }
    let (base, rest) = bytes.split_first_chunk()?;
    let (base, width) = (i64::from_le_bytes(*base), usize::from(*rest.first()?));
    let low = rest.get(1..1 + width * count)?;
    match width {
        0 => out.extend((0..count).map(|_| convert(base))),
        1 => read_low::<1, T>(low, base, convert, out),
        2 => read_low::<2, T>(low, base, convert, out),
        4 => read_low::<4, T>(low, base, convert, out),
        _ => read_low::<8, T>(low, base, convert, out),
    }
    Some(9 + low.len())
}

fn read_low<const WIDTH: usize, T>(bytes: &[u8], base: i64, convert: impl Fn(i64) -> T, out: &mut Vec<T>) {
    out.extend(bytes.as_chunks::<WIDTH>().0.iter().map(|low| {
        let mut word = [0; 8];
        word[..WIDTH].copy_from_slice(low);
        convert(base | i64::from_le_bytes(word))
    }));
}
