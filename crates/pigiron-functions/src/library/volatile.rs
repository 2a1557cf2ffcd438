//! Functions that give each row something new.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use arrow::array::{ArrayRef, Float64Array};
use parking_lot::Mutex;
use pigiron_types::{Field, Type};
use pigiron_values::{Result, ValueError, print};

use crate::call::Call;
use crate::catalog::Catalog;
use crate::rows::Writer;

pub(super) fn declare(catalog: &mut Catalog) {
    catalog
        .add(
            "RANDOM .math.RANDOM",
            "A random number from 0 up to 1. With a seed, the sequence is that of Java's `Random`.",
        )
        .options(&["a seed"])
        .example("DEFINE seeded RANDOM('42'); seeded()", "0.7275636800328681")
        .volatile()
        .form("-> double", random);
    catalog
        .add("UniqueID", "Text that differs for every row: two numbers and a dash between them.")
        .example("(UniqueID() MATCHES '[0-9]+-[0-9]+' ? 'ok' : 'odd')", "ok")
        .volatile()
        .form("-> chararray", unique_id)
        .returns(|_| Ok(Field::new("uniqueid", Type::CharArray)));
}

/// The linear congruential generator that the documentation of `java.util.Random` specifies.
struct JavaRandom(u64);

impl JavaRandom {
    const MULTIPLIER: u64 = 0x5_DEEC_E66D;

    fn bits(&mut self, count: u32) -> u64 {
        self.0 = self.0.wrapping_mul(Self::MULTIPLIER).wrapping_add(11) & ((1 << 48) - 1);
        self.0 >> (48 - count)
    }

    fn double(&mut self) -> f64 {
        (self.bits(26) << 27 | self.bits(27)) as f64 / (1u64 << 53) as f64
    }
}

fn random(call: &Call<'_>) -> Result<ArrayRef> {
    let Some(seed) = call.option(0) else {
        let mut random = fastrand::Rng::new();
        return Ok(Arc::new(Float64Array::from_iter_values((0..call.rows).map(|_| random.f64()))));
    };
    let seed: i64 =
        seed.parse().map_err(|_| ValueError::new(format!("the seed '{seed}' is not a whole number")))?;
    let shared = call.kept("", || Mutex::new(JavaRandom(seed as u64 ^ JavaRandom::MULTIPLIER)));
    let mut random = shared.lock();
    Ok(Arc::new(Float64Array::from_iter_values((0..call.rows).map(|_| random.double()))))
}

/// Each running copy of the call takes a number of its own, and counts its rows.
fn unique_id(call: &Call<'_>) -> Result<ArrayRef> {
    static COPIES: AtomicI64 = AtomicI64::new(0);
    let shared = call.kept("", || (COPIES.fetch_add(1, Ordering::Relaxed), AtomicI64::new(0)));
    let first = shared.1.fetch_add(call.rows as i64, Ordering::Relaxed);
    let mut ids = Writer::new(call.rows);
    for row in first..first + call.rows as i64 {
        ids.write(|out| {
            print::long(shared.0, out);
            out.push(b'-');
            print::long(row, out);
            Ok(true)
        })?;
    }
    Ok(ids.into_text())
}
