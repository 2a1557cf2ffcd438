//! Runs a loop with the widest vector instructions that this CPU has.

/// `work` and what it calls must be `#[inline(always)]`, so that each is compiled once per instruction set.
/// It should own the numbers that it uses: a borrowed one is loaded again after every store.
/// Rust never fuses or reorders arithmetic, so the result is that of calling it plainly.
#[inline(always)]
#[allow(unsafe_code)]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,bmi1,bmi2")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
        {
            // SAFETY: the CPU has these features.
            return unsafe { with_avx2(work) };
        }
    }
    work()
}

/// `f` of each value, in a loop that vectorizes.
#[inline(always)]
pub fn map_values<T: Copy, R: Copy + Default>(values: &[T], f: impl Fn(T) -> R) -> Vec<R> {
    let mut results = vec![R::default(); values.len()];
    vectorized(
        #[inline(always)]
        || {
            for (result, value) in results.iter_mut().zip(values) {
                *result = f(*value);
            }
        },
    );
    results
}

#[cfg(test)]
mod tests {
    use super::map_values;

    #[test]
    fn gives_what_a_plain_loop_does() {
        let values: Vec<f64> = (-500..500).map(|n| f64::from(n) / 7.0).chain([f64::INFINITY, -0.0]).collect();
        let f = |value: f64| (value * 1.1 + 0.3).floor().to_bits();
        let plain: Vec<u64> = values.iter().map(|value| std::hint::black_box(f(*value))).collect();
        assert_eq!(map_values(&values, f), plain);
    }
}
