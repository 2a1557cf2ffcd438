//! Finds the keys that hold far more than their share of the rows, in little memory.

use std::sync::Arc;

use foldhash::HashMap;
use pigiron_values::Value;

/// Past this many keys the lighter half is forgotten. A key with a tenth of the rows is never among them for long.
const MOST_KEYS: usize = 4096;

/// A key is skewed if it has this share of the rows, and this many times the rows of an average other key.
const LEAST_SHARE: f64 = 0.1;
const LEAST_LEAD: f64 = 5.0;

/// Fewer rows than this say nothing.
const LEAST_ROWS: f64 = 100.0;

#[derive(Clone, Debug, PartialEq)]
pub struct SkewedKey {
    /// The alias whose rows have the key.
    pub input: Arc<str>,
    /// As DUMP prints it; `None` for null.
    pub key: Option<String>,
    /// From 0 to 1.
    pub share: f64,
}

#[derive(Debug, Default)]
pub struct KeySample {
    /// How many rows each key stands for.
    weights: HashMap<Value, f64>,
    total: f64,
}

impl KeySample {
    pub fn add(&mut self, key: Value, weight: f64) {
        self.total += weight;
        *self.weights.entry(key).or_default() += weight;
        if self.weights.len() > MOST_KEYS {
            let mut heaviest: Vec<_> = self.weights.drain().collect();
            heaviest.sort_by(|a, b| b.1.total_cmp(&a.1));
            self.weights.extend(heaviest.into_iter().take(MOST_KEYS / 2));
        }
    }

    /// The heaviest first.
    pub fn skewed(&self, input: &Arc<str>) -> Vec<SkewedKey> {
        let others = (self.weights.len() as f64 - 1.0).max(1.0);
        let is_skewed = |weight: f64| {
            weight >= LEAST_SHARE * self.total && weight >= LEAST_LEAD * (self.total - weight) / others
        };
        let heavy = self.weights.iter().filter(|(_, weight)| self.total >= LEAST_ROWS && is_skewed(**weight));
        let described = |(key, weight): (&Value, &f64)| SkewedKey {
            input: input.clone(),
            key: (!key.is_null()).then(|| key.to_string()),
            share: weight / self.total,
        };
        let mut skewed: Vec<_> = heavy.map(described).collect();
        skewed.sort_by(|a, b| b.share.total_cmp(&a.share).then_with(|| a.key.cmp(&b.key)));
        skewed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn skewed(key_of_row: impl Fn(i32) -> i32) -> Vec<(String, i32)> {
        let mut sample = KeySample::default();
        (0..50_000).for_each(|row| sample.add(Value::Int(key_of_row(row)), 1.0));
        sample
            .skewed(&"a".into())
            .into_iter()
            .map(|it| (it.key.unwrap(), (it.share * 100.0).round() as i32))
            .collect()
    }

    #[test]
    fn few_even_keys_are_no_skew_and_a_late_heavy_one_is_found() {
        assert_eq!(skewed(|row| row % 3), []);
        assert_eq!(skewed(|row| row), []);
        assert_eq!(
            skewed(|row| if row >= 30_000 && row % 2 == 0 { -1 } else { row }),
            [("-1".to_owned(), 20)]
        );
    }
}
