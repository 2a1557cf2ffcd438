//! The primitives of the scanner, once per instruction set: 64 bytes to bit masks, and a mask to positions.
//!
//! The vector versions are several times as fast as [`Portable`], their safe twin, which the tests of
//! `index` hold them equal to.
#![allow(unsafe_code)]

/// Bit `n` speaks of byte `n` of a block.
#[derive(Clone, Copy, Default)]
pub struct Masks {
    pub delimiter: u64,
    pub line_feed: u64,
    pub carriage_return: u64,
    pub non_ascii: u64,
}

/// A value of an implementing type proves that the CPU has its instructions.
pub trait Instructions: Copy {
    fn masks(self, block: &[u8; 64], delimiter: u8) -> Masks;

    /// The bytes of a block that pass a test. The compiler makes vector comparisons of a simple one.
    #[inline(always)]
    fn passing(self, block: &[u8; 64], test: impl Fn(u8) -> bool) -> u64 {
        let mut marks = [0; 64];
        for (mark, byte) in marks.iter_mut().zip(block) {
            *mark = if test(*byte) { 0xFF } else { 0 };
        }
        self.masks(&marks, 0).non_ascii
    }

    /// The bits that have an odd number of set bits at or below them.
    #[inline(always)]
    fn odd_so_far(self, mask: u64) -> u64 {
        [1, 2, 4, 8, 16, 32].iter().fold(mask, |odd, step| odd ^ odd << step)
    }

    /// Writes `base` plus the position of each set bit to the front of `out`, and junk after them.
    #[inline(always)]
    fn positions(self, mut mask: u64, base: u32, out: &mut [u32; 64]) {
        // Eight at a time whether needed or not: a loop that stopped exactly would be mispredicted in most blocks.
        for eight in out.as_chunks_mut::<8>().0 {
            for position in eight {
                *position = base + mask.trailing_zeros();
                mask &= mask.wrapping_sub(1);
            }
            if mask == 0 {
                break;
            }
        }
    }
}

/// Work that is compiled once for each instruction set.
pub trait Kernel {
    fn run(&mut self, instructions: impl Instructions);
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2(x86::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(x86::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(arm::Neon),
}

impl Level {
    /// What this CPU can run, slowest first.
    pub fn available() -> impl Iterator<Item = Level> {
        [
            Some(Level::Portable),
            #[cfg(target_arch = "x86_64")]
            x86::Avx2::detect().map(Level::Avx2),
            #[cfg(target_arch = "x86_64")]
            x86::Avx512::detect().map(Level::Avx512),
            #[cfg(target_arch = "aarch64")]
            Some(Level::Neon(arm::Neon)),
        ]
        .into_iter()
        .flatten()
    }

    pub fn best() -> Level {
        Level::available().last().unwrap_or(Level::Portable)
    }

    pub fn run(self, kernel: &mut impl Kernel) {
        match self {
            Level::Portable => kernel.run(Portable),
            #[cfg(target_arch = "x86_64")]
            // SAFETY: the token exists only where `detect` found the features.
            Level::Avx2(token) => unsafe { token.run(kernel) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as above.
            Level::Avx512(token) => unsafe { token.run(kernel) },
            #[cfg(target_arch = "aarch64")]
            Level::Neon(token) => kernel.run(token),
        }
    }
}

#[derive(Clone, Copy)]
struct Portable;

impl Instructions for Portable {
    #[inline(always)]
    fn masks(self, block: &[u8; 64], delimiter: u8) -> Masks {
        let mask = |test: &dyn Fn(u8) -> bool| {
            block.iter().rev().fold(0, |mask, byte| mask << 1 | u64::from(test(*byte)))
        };
        Masks {
            delimiter: mask(&|byte| byte == delimiter),
            line_feed: mask(&|byte| byte == b'\n'),
            carriage_return: mask(&|byte| byte == b'\r'),
            non_ascii: mask(&|byte| !byte.is_ascii()),
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::{Instructions, Kernel, Masks};

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Avx2(());

    impl Avx2 {
        pub fn detect() -> Option<Avx2> {
            let present = is_x86_feature_detected!("avx2")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("pclmulqdq")
                && is_x86_feature_detected!("popcnt");
            present.then_some(Avx2(()))
        }

        #[target_feature(enable = "avx2,bmi1,pclmulqdq,popcnt")]
        pub fn run(self, kernel: &mut impl Kernel) {
            kernel.run(self);
        }
    }

    impl Instructions for Avx2 {
        #[inline(always)]
        fn odd_so_far(self, mask: u64) -> u64 {
            // SAFETY: `self` proves the multiplication without carries, which by all ones adds up the bits.
            unsafe {
                _mm_cvtsi128_si64(_mm_clmulepi64_si128::<0>(
                    _mm_cvtsi64_si128(mask as i64),
                    _mm_set1_epi8(-1),
                )) as u64
            }
        }

        #[inline(always)]
        fn masks(self, block: &[u8; 64], delimiter: u8) -> Masks {
            let mut masks = Masks::default();
            for (half, bytes) in block.as_chunks::<32>().0.iter().enumerate() {
                // SAFETY: `self` proves AVX2, and the load covers exactly `bytes`.
                let [delimiter, line_feed, carriage_return, non_ascii] = unsafe {
                    let bytes = _mm256_loadu_si256(bytes.as_ptr().cast());
                    [
                        _mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(delimiter as i8))),
                        _mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(b'\n' as i8))),
                        _mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(b'\r' as i8))),
                        _mm256_movemask_epi8(bytes),
                    ]
                };
                let placed = |bits: i32| u64::from(bits as u32) << (32 * half);
                masks.delimiter |= placed(delimiter);
                masks.line_feed |= placed(line_feed);
                masks.carriage_return |= placed(carriage_return);
                masks.non_ascii |= placed(non_ascii);
            }
            masks
        }
    }

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Avx512(());

    impl Avx512 {
        pub fn detect() -> Option<Avx512> {
            let present = is_x86_feature_detected!("avx512bw")
                && is_x86_feature_detected!("avx512dq")
                && is_x86_feature_detected!("avx512vl")
                && is_x86_feature_detected!("avx512vbmi2");
            Avx2::detect().filter(|_| present).map(|_| Avx512(()))
        }

        #[target_feature(enable = "avx512bw,avx512dq,avx512vl,avx512vbmi2,bmi1,pclmulqdq,popcnt")]
        pub fn run(self, kernel: &mut impl Kernel) {
            kernel.run(self);
        }
    }

    const COUNTING: [u8; 64] = {
        let (mut bytes, mut at) = ([0; 64], 0);
        while at < 64 {
            bytes[at] = at as u8;
            at += 1;
        }
        bytes
    };

    impl Instructions for Avx512 {
        #[inline(always)]
        fn odd_so_far(self, mask: u64) -> u64 {
            Avx2(()).odd_so_far(mask)
        }

        #[inline(always)]
        fn masks(self, block: &[u8; 64], delimiter: u8) -> Masks {
            // SAFETY: `self` proves AVX-512, and the load covers exactly `block`.
            unsafe {
                let bytes = _mm512_loadu_si512(block.as_ptr().cast());
                Masks {
                    delimiter: _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(delimiter as i8)),
                    line_feed: _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(b'\n' as i8)),
                    carriage_return: _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(b'\r' as i8)),
                    non_ascii: _mm512_movepi8_mask(bytes),
                }
            }
        }

        #[inline(always)]
        fn positions(self, mask: u64, base: u32, out: &mut [u32; 64]) {
            // SAFETY: `self` proves AVX-512 with VBMI2. The load covers `COUNTING`, and each store one `sixteen`.
            unsafe {
                let mut packed =
                    _mm512_maskz_compress_epi8(mask, _mm512_loadu_si512(COUNTING.as_ptr().cast()));
                for (done, sixteen) in out.as_chunks_mut::<16>().0.iter_mut().enumerate() {
                    let wide = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(packed));
                    _mm512_storeu_si512(
                        sixteen.as_mut_ptr().cast(),
                        _mm512_add_epi32(wide, _mm512_set1_epi32(base as i32)),
                    );
                    if mask.count_ones() as usize <= 16 * (done + 1) {
                        break;
                    }
                    packed = _mm512_alignr_epi32::<4>(packed, packed);
                }
            }
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod arm {
    use std::arch::aarch64::*;

    use super::{Instructions, Masks};

    /// Every aarch64 CPU has NEON.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Neon;

    impl Instructions for Neon {
        #[inline(always)]
        fn masks(self, block: &[u8; 64], delimiter: u8) -> Masks {
            // SAFETY: NEON is part of the architecture, and the load covers exactly `block`.
            unsafe {
                let bytes = vld1q_u8_x4(block.as_ptr());
                let quarters = [bytes.0, bytes.1, bytes.2, bytes.3];
                // NEON has no instruction that gathers a bit per byte: weigh the bytes, then add neighbours.
                let weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040_2010_0804_0201));
                let mask = |tests: [uint8x16_t; 4]| {
                    let [a, b, c, d] = tests.map(|test| vandq_u8(test, weights));
                    let sums = vpaddq_u8(vpaddq_u8(a, b), vpaddq_u8(c, d));
                    vgetq_lane_u64::<0>(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)))
                };
                let equal = |byte: u8| mask(quarters.map(|quarter| vceqq_u8(quarter, vdupq_n_u8(byte))));
                Masks {
                    delimiter: equal(delimiter),
                    line_feed: equal(b'\n'),
                    carriage_return: equal(b'\r'),
                    non_ascii: mask(quarters.map(|quarter| vcgeq_u8(quarter, vdupq_n_u8(0x80)))),
                }
            }
        }
    }
}
