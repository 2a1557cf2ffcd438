//! A number as its decimal digits. Java rounds the digits that a double prints, not its exact
//! binary value, so 2.675 rounds up to 2.68.

use crate::big::{RoundingMode, split_sign};
use crate::{parse, print};

/// `0.digits` times ten to the power `point`.
#[derive(Default)]
pub struct Digits {
    pub negative: bool,
    /// As text, with no zero first or last; none for zero.
    digits: Vec<u8>,
    point: i64,
    scratch: Vec<u8>,
}

impl Digits {
    /// Takes a finite value. One `Digits` serves many, without allocating again.
    pub fn set_double(&mut self, value: f64) {
        let mut text = std::mem::take(&mut self.scratch);
        text.clear();
        print::double(value, &mut text);
        self.set_text(&text);
        self.scratch = text;
    }

    /// Takes a number as Pig prints it.
    pub fn set_text(&mut self, text: &[u8]) {
        let (negative, text) = split_sign(text);
        let (number, exponent) =
            text.split_at(text.iter().position(|&byte| byte == b'E').unwrap_or(text.len()));
        let digits = number.iter().filter(|&&byte| byte != b'.');
        let zeros = digits.clone().take_while(|&&digit| digit == b'0').count();
        let whole = number.iter().position(|&byte| byte == b'.').unwrap_or(number.len());
        self.negative = negative;
        self.point = whole as i64 - zeros as i64 + exponent.get(1..).and_then(parse::long).unwrap_or(0);
        self.digits.clear();
        self.digits.extend(digits.skip(zeros));
        self.drop_trailing(b'0');
    }

    fn drop_trailing(&mut self, digit: u8) {
        while self.digits.pop_if(|last| *last == digit).is_some() {}
    }

    /// The power of ten of the first digit; 0 for zero.
    pub fn exponent(&self) -> i64 {
        if self.digits.is_empty() { 0 } else { self.point - 1 }
    }

    /// The digit for this power of ten.
    pub fn at(&self, power: i64) -> u8 {
        let index = usize::try_from(self.point - 1 - power).ok();
        index.and_then(|index| self.digits.get(index).copied()).unwrap_or(b'0')
    }

    /// Rounds to this many places after the point, and says whether that changed anything.
    pub fn round(&mut self, places: i64, mode: RoundingMode) -> bool {
        let kept = self.point + places;
        if self.digits.is_empty() || kept >= self.digits.len() as i64 {
            return false;
        }
        let against_half = self.at(-places - 1).cmp(&b'5').then((self.digits.len() as i64).cmp(&(kept + 1)));
        let away = match mode {
            RoundingMode::Up => true,
            RoundingMode::Down => false,
            RoundingMode::Ceiling => !self.negative,
            RoundingMode::Floor => self.negative,
            RoundingMode::HalfUp => against_half.is_ge(),
            RoundingMode::HalfDown => against_half.is_gt(),
            RoundingMode::HalfEven => {
                against_half.is_gt() || against_half.is_eq() && self.at(-places) % 2 == 1
            }
        };
        self.digits.truncate(kept.max(0) as usize);
        self.drop_trailing(if away { b'9' } else { b'0' });
        match self.digits.last_mut() {
            _ if !away => {}
            Some(last) => *last += 1,
            None => {
                self.digits.push(b'1');
                self.point = self.point.max(-places) + 1;
            }
        }
        true
    }

    /// Zero has no sign.
    pub fn to_double(&mut self) -> f64 {
        self.scratch.clear();
        self.scratch.extend_from_slice(b"0.");
        self.scratch.extend_from_slice(&self.digits);
        self.scratch.push(b'e');
        print::long(self.point, &mut self.scratch);
        let magnitude = parse::double(&self.scratch).unwrap_or(0.0);
        if self.negative { 0.0 - magnitude } else { magnitude }
    }
}
