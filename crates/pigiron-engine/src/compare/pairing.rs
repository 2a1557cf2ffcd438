//! Pairs off the rows of two sides, which arrive together in the order of their keys.

use std::collections::VecDeque;

use super::form::without_numbers;

/// Under a tolerance a row's partner may come later. This many different rows of one form wait for theirs.
const MOST_WAITING: usize = 256;

#[derive(Debug, Default)]
pub struct Comparison {
    pub rows: [u64; 2],
    pub unpaired: [Unpaired; 2],
}

#[derive(Debug, Default)]
pub struct Unpaired {
    pub count: u64,
    pub examples: Vec<String>,
}

pub struct Row<'a> {
    pub key: &'a [u8],
    pub numbers: &'a [u8],
    pub shown: &'a [u8],
}

/// Equal rows without a partner so far.
struct Waiting {
    numbers: Vec<u8>,
    shown: Vec<u8>,
    count: u64,
}

pub struct Pairing {
    tolerance: f64,
    examples: usize,
    form: Vec<u8>,
    waiting: [VecDeque<Waiting>; 2],
    comparison: Comparison,
}

impl Pairing {
    pub fn new(tolerance: f64, examples: usize) -> Pairing {
        Pairing {
            tolerance,
            examples,
            form: Vec::new(),
            waiting: Default::default(),
            comparison: Comparison::default(),
        }
    }

    pub fn push(&mut self, side: usize, Row { key, numbers, shown }: Row) {
        self.comparison.rows[side] += 1;
        if without_numbers(key) != self.form {
            self.give_up_beyond(0);
            without_numbers(key).clone_into(&mut self.form);
        }
        let others = &mut self.waiting[1 - side];
        if let Some(at) = others.iter().position(|other| are_close(&other.numbers, numbers, self.tolerance)) {
            others[at].count -= 1;
            if others[at].count == 0 {
                others.remove(at);
            }
        } else if let Some(same) = self.waiting[side].iter_mut().rfind(|own| own.numbers == numbers) {
            same.count += 1;
        } else {
            self.waiting[side].push_back(Waiting {
                numbers: numbers.to_vec(),
                shown: shown.to_vec(),
                count: 1,
            });
            self.give_up_beyond(MOST_WAITING);
        }
    }

    pub fn finish(mut self) -> Comparison {
        self.give_up_beyond(0);
        self.comparison
    }

    fn give_up_beyond(&mut self, kept: usize) {
        for (waiting, unpaired) in self.waiting.iter_mut().zip(&mut self.comparison.unpaired) {
            for row in waiting.drain(..waiting.len().saturating_sub(kept)) {
                unpaired.count += row.count;
                if unpaired.examples.len() < self.examples {
                    unpaired.examples.push(String::from_utf8_lossy(&row.shown).into());
                }
            }
        }
    }
}

fn are_close(first: &[u8], second: &[u8], tolerance: f64) -> bool {
    let numbers = |bytes| <[u8]>::as_chunks(bytes).0.iter().map(|number| f64::from_le_bytes(*number));
    numbers(first)
        .zip(numbers(second))
        .all(|(a, b)| (a - b).abs() <= tolerance * a.abs().max(b.abs()).max(1.0))
}
