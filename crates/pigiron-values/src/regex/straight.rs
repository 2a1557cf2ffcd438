//! A shortcut for patterns that never need a second try, such as `(\S+) \[([^\]]+)\] (\d+)`: a row
//! of plain texts and repeated classes, where no class can take the start of what follows it.
//! Those are most patterns for logs and URLs, and a match is then one scan for each part.

use regex_automata::util::primitives::NonMaxUsize;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look};

/// What a byte says about its character being in a class.
const IN: u8 = 0;
const OUT: u8 = 1;
/// Only some of the characters that start with the byte are.
const UNSURE: u8 = 3;

pub(super) struct Straight {
    parts: Vec<Part>,
    /// The bytes that a match can start with; `None` if it can only start where the text does.
    starts: Option<Box<[u8; 256]>>,
}

enum Part {
    Byte(u8),
    Run { table: Box<[u8; 256]>, stops: Option<Box<Stops>>, least: usize, most: usize },
    Slot(usize),
    Start,
    End,
}

/// The shortcut cannot tell, and a full engine has to.
pub(super) struct Unsure;

impl Straight {
    /// From a pattern in Rust's syntax.
    pub fn new(pattern: &str) -> Option<Straight> {
        let mut parts = Vec::new();
        flatten(&regex_syntax::parse(pattern).ok()?, &mut parts)?;
        for (index, part) in parts.iter().enumerate() {
            if let Part::Run { table, least, most, .. } = part
                && least < most
                && (0..=255)
                    .zip(first_bytes(&parts[index + 1..])?)
                    .any(|(byte, next)| next != OUT && table[byte] != OUT)
            {
                return None;
            }
        }
        let starts = match parts.iter().find(|part| !matches!(part, Part::Slot(_)))? {
            Part::Start => None,
            Part::End => return None,
            _ => Some(Box::new(first_bytes(&parts)?)),
        };
        Some(Straight { parts, starts })
    }

    /// Whether there is a match at or after `from`. If so, `slots` has its groups.
    #[inline]
    pub fn find(&self, text: &[u8], from: usize, slots: &mut [Option<NonMaxUsize>]) -> Result<bool, Unsure> {
        let (mut start, mut wasted) = (from, 0);
        loop {
            if let Some(starts) = &self.starts {
                start += span(&text[start..], |byte| starts[usize::from(byte)] != OUT);
            }
            let mut end = start;
            if self.matches_at(text, &mut end, slots)? {
                (slots[0], slots[1]) = (NonMaxUsize::new(start), NonMaxUsize::new(end));
                return Ok(true);
            }
            if self.starts.is_none() || start == text.len() {
                return Ok(false);
            }
            // Long failed tries from every start would take quadratic time.
            wasted += end - start;
            if wasted > 4 * (end - from) + 64 {
                return Err(Unsure);
            }
            start += 1;
        }
    }

    #[inline(always)]
    fn matches_at(
        &self,
        text: &[u8],
        at: &mut usize,
        slots: &mut [Option<NonMaxUsize>],
    ) -> Result<bool, Unsure> {
        for part in &self.parts {
            match part {
                Part::Slot(slot) => slots[*slot] = NonMaxUsize::new(*at),
                Part::Byte(byte) if text.get(*at) == Some(byte) => *at += 1,
                Part::Start if *at == 0 => {}
                Part::End if *at == text.len() => {}
                Part::Run { table, stops, least, most } => {
                    let allowed = &text[*at..text.len().min(at.saturating_add(*most))];
                    let is_stop = |byte: u8| table[usize::from(byte)] & OUT == OUT;
                    let mut length = stops.as_ref().map_or(0, |stops| stops.skip(allowed));
                    if allowed.get(length).is_some_and(|byte| !is_stop(*byte)) {
                        length += span(&allowed[length..], is_stop);
                    }
                    if allowed.get(length).is_some_and(|&byte| table[usize::from(byte)] == UNSURE) {
                        return Err(Unsure);
                    }
                    *at += length;
                    if length < *least {
                        return Ok(false);
                    }
                }
                _ => return Ok(false),
            }
        }
        Ok(true)
    }
}

/// A few ranges that hold every byte at which a run may stop. Each is its first byte and its width less one,
/// repeated to fill a vector.
struct Stops([[[u8; 16]; 2]; 3]);

impl Stops {
    fn new(table: &[u8; 256]) -> Option<Stops> {
        let mut ranges: Vec<[u8; 2]> = Vec::new();
        // UTF-8 has no other bytes. Rare ones between two stops may as well count as stops.
        for byte in (0..0xc0).chain(0xc2..0xf5).filter(|byte| table[usize::from(*byte)] != IN) {
            match ranges.last_mut() {
                Some([_, last]) if *last + 1 == byte || *last >= 0x7f || byte <= b' ' => *last = byte,
                _ => ranges.push([byte, byte]),
            }
        }
        let range = |at: usize| ranges.get(at).map_or([0xff, 0], |[first, last]| [*first, last - first]);
        (ranges.len() <= 3).then(|| Stops(std::array::from_fn(|at| range(at).map(|byte| [byte; 16]))))
    }

    /// How many of the first bytes surely are no stop.
    #[inline(always)]
    fn skip(&self, bytes: &[u8]) -> usize {
        let first_stop = |block: &[u8; 16]| {
            let mut flags = [0u8; 16];
            for [first, width] in &self.0 {
                (0..16).for_each(|at| {
                    flags[at] |= 0xff * u8::from(block[at].wrapping_sub(first[at]) <= width[at])
                });
            }
            u128::from_le_bytes(flags).trailing_zeros() as usize / 8
        };
        let mut at = 0;
        while let Some(block) = bytes[at..].first_chunk() {
            let length = first_stop(block);
            if length < 16 {
                return at + length;
            }
            at += 16;
        }
        bytes.last_chunk().map_or(0, |block| bytes.len() - 16 + first_stop(block))
    }
}

/// How many bytes come before the first that `stops`. Eight at a time, since a branch per byte
/// would be mispredicted at the end of every field.
#[inline(always)]
fn span(bytes: &[u8], stops: impl Fn(u8) -> bool) -> usize {
    let (blocks, rest) = bytes.as_chunks::<8>();
    for (index, block) in blocks.iter().enumerate() {
        let mask = block.iter().rev().fold(0, |mask, &byte| mask << 1 | u32::from(stops(byte)));
        if mask != 0 {
            return 8 * index + mask.trailing_zeros() as usize;
        }
    }
    8 * blocks.len() + rest.iter().take_while(|&&byte| !stops(byte)).count()
}

fn flatten(hir: &Hir, parts: &mut Vec<Part>) -> Option<()> {
    match hir.kind() {
        HirKind::Empty => {}
        HirKind::Literal(literal) => parts.extend(literal.0.iter().copied().map(Part::Byte)),
        HirKind::Class(_) => parts.push(run(hir, 1, 1)?),
        HirKind::Repetition(repeat) if repeat.greedy => {
            parts.push(run(
                &repeat.sub,
                repeat.min as usize,
                repeat.max.map_or(usize::MAX, |most| most as usize),
            )?);
        }
        HirKind::Look(Look::Start)
            if parts.iter().all(|part| matches!(part, Part::Slot(_) | Part::Start)) =>
        {
            parts.push(Part::Start);
        }
        HirKind::Look(Look::End) => parts.push(Part::End),
        HirKind::Capture(group) => {
            parts.push(Part::Slot(2 * group.index as usize));
            flatten(&group.sub, parts)?;
            parts.push(Part::Slot(2 * group.index as usize + 1));
        }
        HirKind::Concat(each) => each.iter().try_for_each(|hir| flatten(hir, parts))?,
        _ => return None,
    }
    Some(())
}

fn run(repeated: &Hir, least: usize, most: usize) -> Option<Part> {
    let class = match repeated.kind() {
        HirKind::Class(Class::Unicode(class)) => class.clone(),
        HirKind::Literal(literal) if literal.0.len() == 1 => {
            ClassUnicode::new([ClassUnicodeRange::new(literal.0[0].into(), literal.0[0].into())])
        }
        _ => return None,
    };
    let mut others = class.clone();
    others.negate();
    let (inside, outside) = (leading_bytes(&class), leading_bytes(&others));
    // Bytes can stand for characters only where they are not counted.
    let uncounted = least <= 1 && most == usize::MAX;
    let table = std::array::from_fn(|byte| match byte {
        0x80..0xc0 => IN,
        _ if !inside[byte] => OUT,
        _ if !outside[byte] && (byte < 0x80 || uncounted) => IN,
        _ => UNSURE,
    });
    Some(Part::Run { stops: Stops::new(&table).map(Box::new), table: Box::new(table), least, most })
}

fn leading_bytes(class: &ClassUnicode) -> [bool; 256] {
    let leading = |character: char| usize::from(character.encode_utf8(&mut [0; 4]).as_bytes()[0]);
    let mut bytes = [false; 256];
    class.ranges().iter().for_each(|range| bytes[leading(range.start())..=leading(range.end())].fill(true));
    bytes
}

/// The bytes that the parts can start with; `None` if the first of them may be empty.
fn first_bytes(parts: &[Part]) -> Option<[u8; 256]> {
    let mut bytes = [OUT; 256];
    match parts.iter().find(|part| !matches!(part, Part::Slot(_))) {
        Some(Part::Byte(byte)) => bytes[usize::from(*byte)] = IN,
        Some(Part::Run { table, least: 1.., .. }) => {
            bytes = **table;
            bytes[0x80..0xc0].fill(OUT);
        }
        Some(Part::End) | None => {}
        Some(_) => return None,
    }
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use regex_automata::{Input, meta};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 1500,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn agrees_with_the_automaton(
            pattern in r"\^?(([ab é]|\[(\^?[ab é]{1,2}|a-b)\])(\+|\*|\?|\{2\}|\{1,2\})?|\((a\+|\[\^ \]\+|\[\^é\]\*|b)\)){1,4}\$?",
            texts in proptest::collection::vec("[aaabb éè😀]{0,20}|a{0,20}[b é]a{0,40}[b é]?", 20),
        ) {
            let Some(straight) = Straight::new(&pattern) else { return Ok(()) };
            let automaton = meta::Regex::new(&pattern).unwrap();
            for text in &texts {
                let from = text.floor_char_boundary(text.len() % 3);
                let [mut ours, mut theirs] = [(); 2].map(|()| vec![None; automaton.group_info().slot_len()]);
                let expected = automaton.search_slots(&Input::new(text).range(from..), &mut theirs).map(|_| theirs);
                if let Ok(found) = straight.find(text.as_bytes(), from, &mut ours) {
                    prop_assert_eq!(found.then_some(ours), expected, "{:?}", text);
                }
            }
        }
    }
}
