//! Numbers and runs of bytes from memory that may be damaged: every read is checked.

use std::io;

use super::damaged;

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a [u8],
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Cursor<'a> {
        Cursor { rest: bytes }
    }

    #[inline(always)]
    pub fn take(&mut self, length: usize) -> io::Result<&'a [u8]> {
        let (taken, rest) = self.rest.split_at_checked(length).ok_or_else(overrun)?;
        self.rest = rest;
        Ok(taken)
    }

    #[inline(always)]
    pub fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let (taken, rest) = self.rest.split_first_chunk().ok_or_else(overrun)?;
        self.rest = rest;
        Ok(*taken)
    }

    #[inline(always)]
    pub fn byte(&mut self) -> io::Result<u8> {
        self.array().map(|[byte]| byte)
    }

    /// Seven bits a byte, lowest first. Up to eight bytes are read without a branch on how many there are.
    #[inline(always)]
    pub fn varint(&mut self) -> io::Result<u64> {
        let word = self.rest.first_chunk().map_or(u64::MAX, |word| u64::from_le_bytes(*word));
        let ends = !word & 0x8080_8080_8080_8080;
        if ends == 0 {
            let (value, length) = slow_varint(self.rest)?;
            self.take(length)?;
            return Ok(value as u64);
        }
        self.take(ends.trailing_zeros() as usize / 8 + 1)?;
        let bits = word & (ends ^ (ends - 1));
        let bits = (bits & 0x7f00_7f00_7f00_7f00) >> 1 | bits & 0x007f_007f_007f_007f;
        let bits = (bits & 0x3fff_0000_3fff_0000) >> 2 | bits & 0x0000_3fff_0000_3fff;
        Ok((bits & 0x0fff_ffff_0000_0000) >> 4 | bits & 0x0fff_ffff)
    }

    /// A [`Cursor::varint`] that usually has one byte, so that the CPU can guess where the next value starts.
    #[inline(always)]
    pub fn short_varint(&mut self) -> io::Result<u64> {
        match self.rest {
            [byte @ ..0x80, rest @ ..] => {
                self.rest = rest;
                Ok(u64::from(*byte))
            }
            _ => self.varint(),
        }
    }

    #[inline(always)]
    pub fn signed_varint(&mut self) -> io::Result<i64> {
        self.varint().map(unzigzag)
    }

    pub fn wide_signed_varint(&mut self) -> io::Result<i128> {
        let (value, length) = slow_varint(self.rest)?;
        self.take(length)?;
        Ok((value >> 1) as i128 ^ -((value & 1) as i128))
    }
}

#[inline(never)]
fn slow_varint(bytes: &[u8]) -> io::Result<(u128, usize)> {
    let mut value = 0;
    for (shift, (at, byte)) in (0..u128::BITS).step_by(7).zip(bytes.iter().enumerate()) {
        value |= u128::from(byte & 0x7f) << shift;
        if *byte < 0x80 {
            return Ok((value, at + 1));
        }
    }
    Err(overrun())
}

/// Its kind tells a caller who holds only the start of a file that more of it may help.
#[cold]
fn overrun() -> io::Error {
    io::Error::new(io::ErrorKind::UnexpectedEof, damaged("a value runs past the end of its data"))
}

#[inline(always)]
pub fn zigzag(value: i64) -> u64 {
    (value << 1 ^ value >> 63) as u64
}

#[inline(always)]
pub fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

#[inline(always)]
pub fn put_varint(mut value: u64, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

pub fn put_wide_signed_varint(value: i128, out: &mut Vec<u8>) {
    let mut value = (value << 1 ^ value >> 127) as u128;
    while value > u64::MAX.into() {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    put_varint(value as u64, out);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn varints_of_every_length_read_back(value: i128, shift in 0..128, after in vec_of_bytes()) {
            let (wide, mut bytes) = (value >> shift, Vec::new());
            put_wide_signed_varint(wide, &mut bytes);
            put_varint(zigzag(wide as i64), &mut bytes);
            put_varint(wide as u64, &mut bytes);
            bytes.extend(&after);
            let mut cursor = Cursor::new(&bytes);
            prop_assert_eq!(cursor.wide_signed_varint()?, wide);
            prop_assert_eq!(cursor.signed_varint()?, wide as i64);
            prop_assert_eq!(cursor.short_varint()?, wide as u64);
            prop_assert_eq!(cursor.rest, after);
        }
    }

    fn vec_of_bytes() -> impl Strategy<Value = Vec<u8>> {
        proptest::collection::vec(any::<u8>(), 0..10)
    }
}
