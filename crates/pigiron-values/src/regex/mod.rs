//! Java's regular expressions, run by a finite automaton where they can be, and by a backtracker
//! where they use lookaround, backreferences or possessive parts.

mod classes;
mod straight;
mod translate;

use std::ops::Range;
use std::sync::OnceLock;

use memchr::memmem::Finder;
use parking_lot::Mutex;
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::{Input, meta};

use crate::{Result, ValueError};
use straight::Straight;
use translate::{LineEnds, translate};

/// Steps that the backtracker may take on one text before the search fails.
const BACKTRACK_LIMIT: usize = 100_000_000;

pub struct Regex {
    source: String,
    whole: bool,
    names: Vec<Option<String>>,
    /// Plain text needs no engine.
    literal: Option<Finder<'static>>,
    single_byte: Option<u8>,
    straight: Option<Straight>,
    /// Unless the pattern needs backtracking.
    automaton: Option<meta::Regex>,
    /// Java's `$` also matches before a final line end, which an automaton cannot see.
    sees_line_ends: bool,
    backtracker: OnceLock<Result<fancy_regex::Regex, String>>,
    /// A thread takes one for a whole batch.
    caches: Mutex<Vec<meta::Cache>>,
}

impl Regex {
    /// One that may match anywhere.
    pub fn new(pattern: &str) -> Result<Regex> {
        Regex::compile(pattern, false)
    }

    /// One that must match the whole text.
    pub fn whole(pattern: &str) -> Result<Regex> {
        Regex::compile(pattern, true)
    }

    fn compile(pattern: &str, whole: bool) -> Result<Regex> {
        let translated =
            translate(pattern, whole, LineEnds::NotAtEnd).map_err(|why| invalid(pattern, &why))?;
        let literal = literal_text(pattern).filter(|text| !whole && text.len() > 1);
        let wants_automaton = literal.is_none() && !translated.backtracks;
        let regex = Regex {
            literal: literal.map(|text| Finder::new(&text).into_owned()),
            straight: wants_automaton.then(|| Straight::new(&translated.pattern)).flatten(),
            single_byte: literal_text(pattern)
                .filter(|text| !whole && text.len() == 1)
                .map(|text| text.as_bytes()[0]),
            source: pattern.to_owned(),
            whole,
            names: translated.names,
            automaton: wants_automaton.then(|| meta::Regex::new(&translated.pattern).ok()).flatten(),
            sees_line_ends: translated.sees_line_ends,
            backtracker: OnceLock::new(),
            caches: Mutex::default(),
        };
        if regex.automaton.is_none() && regex.literal.is_none() {
            regex.backtracker()?;
        }
        Ok(regex)
    }

    fn backtracker(&self) -> Result<&fancy_regex::Regex> {
        let compiled = self.backtracker.get_or_init(|| {
            let pattern = translate(&self.source, self.whole, LineEnds::Anywhere)?.pattern;
            let built = fancy_regex::RegexBuilder::new(&pattern).backtrack_limit(BACKTRACK_LIMIT).build();
            built.map_err(|error| error.to_string())
        });
        compiled.as_ref().map_err(|why| invalid(&self.source, why))
    }

    /// The byte that it matches, if that is all it does.
    #[inline]
    pub fn single_byte(&self) -> Option<u8> {
        self.single_byte
    }

    /// Not counting the whole match.
    pub fn groups(&self) -> usize {
        self.names.len()
    }

    pub fn group_named(&self, name: &str) -> Option<usize> {
        Some(self.names.iter().position(|known| known.as_deref() == Some(name))? + 1)
    }

    pub fn searcher(&self) -> Searcher<'_> {
        let spare = self.caches.lock().pop();
        let cache = spare.or_else(|| self.automaton.as_ref().map(meta::Regex::create_cache));
        Searcher { regex: self, cache, slots: vec![None; 2 * self.groups() + 2] }
    }
}

fn invalid(pattern: &str, why: &str) -> ValueError {
    ValueError::new(format!("'{pattern}' is not a valid regular expression: {why}"))
}

/// One thread's use of a [`Regex`].
pub struct Searcher<'r> {
    regex: &'r Regex,
    cache: Option<meta::Cache>,
    slots: Vec<Option<NonMaxUsize>>,
}

impl<'r> Searcher<'r> {
    pub fn regex(&self) -> &'r Regex {
        self.regex
    }

    #[inline]
    pub fn is_match(&mut self, text: &str) -> Result<bool> {
        if let Some(literal) = &self.regex.literal {
            return Ok(literal.find(text.as_bytes()).is_some());
        }
        if let (Some(automaton), Some(cache)) = (self.regex.automaton_for(text), &mut self.cache) {
            let quick = self
                .regex
                .straight
                .as_ref()
                .and_then(|quick| quick.find(text.as_bytes(), 0, &mut self.slots).ok());
            return Ok(quick.unwrap_or_else(|| {
                automaton.search_half_with(cache, &Input::new(text).earliest(true)).is_some()
            }));
        }
        self.regex.backtracker()?.is_match(text).map_err(|error| self.regex.gave_up(&error))
    }

    /// The first match at or after `from`. Groups up to `groups` are then known; asking for none is quickest.
    #[inline]
    pub fn find(&mut self, text: &str, from: usize, groups: usize) -> Result<Option<Range<usize>>> {
        if let Some(literal) = &self.regex.literal {
            let start = literal.find(&text.as_bytes()[from..]).map(|at| from + at);
            self.slots[0] = start.and_then(NonMaxUsize::new);
            self.slots[1] = start.and_then(|start| NonMaxUsize::new(start + literal.needle().len()));
            return Ok(self.group(0));
        }
        let wanted = self.slots.len().min(2 * groups + 2);
        if let (Some(automaton), Some(cache)) = (self.regex.automaton_for(text), &mut self.cache) {
            if let Some(Ok(found)) =
                self.regex.straight.as_ref().map(|quick| quick.find(text.as_bytes(), from, &mut self.slots))
            {
                return Ok(self.group(0).filter(|_| found));
            }
            let input = Input::new(text).range(from..);
            let found = automaton.search_slots_with(cache, &input, &mut self.slots[..wanted]);
            return Ok(found.and_then(|_| self.group(0)));
        }
        let found = self.regex.backtracker()?.captures_from_pos(text, from);
        let Some(captures) = found.map_err(|error| self.regex.gave_up(&error))? else { return Ok(None) };
        for (index, slots) in self.slots[..wanted].chunks_mut(2).enumerate() {
            slots[0] = captures.get(index).and_then(|group| NonMaxUsize::new(group.start()));
            slots[1] = captures.get(index).and_then(|group| NonMaxUsize::new(group.end()));
        }
        Ok(self.group(0))
    }

    /// The match after `previous`, as Java steps: an empty match may directly follow another match.
    #[inline]
    pub fn find_after(
        &mut self,
        text: &str,
        previous: &Range<usize>,
        groups: usize,
    ) -> Result<Option<Range<usize>>> {
        if !previous.is_empty() {
            return self.find(text, previous.end, groups);
        }
        match text[previous.end..].chars().next() {
            Some(skipped) => self.find(text, previous.end + skipped.len_utf8(), groups),
            None => Ok(None),
        }
    }

    /// Where a group of the last match is, if it took part.
    #[inline]
    pub fn group(&self, index: usize) -> Option<Range<usize>> {
        Some((*self.slots.get(2 * index)?)?.get()..(*self.slots.get(2 * index + 1)?)?.get())
    }
}

impl Regex {
    #[inline]
    fn automaton_for(&self, text: &str) -> Option<&meta::Regex> {
        let ends_line = || text.is_empty() || text.ends_with(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}']);
        self.automaton.as_ref().filter(|_| !(self.sees_line_ends && ends_line()))
    }

    fn gave_up(&self, error: &fancy_regex::Error) -> ValueError {
        ValueError::new(format!("the regular expression '{}' could not finish: {error}", self.source))
    }
}

impl Drop for Searcher<'_> {
    fn drop(&mut self) {
        self.regex.caches.lock().extend(self.cache.take());
    }
}

/// The one text that a pattern matches, if it has only plain and escaped characters.
pub fn literal_text(pattern: &str) -> Option<String> {
    let (mut text, mut characters) = (String::new(), pattern.chars());
    while let Some(character) = characters.next() {
        text.push(match character {
            '\\' => match characters.next()? {
                't' => '\t',
                'n' => '\n',
                escaped => Some(escaped).filter(|escaped| !escaped.is_ascii_alphanumeric())?,
            },
            '.' | '*' | '+' | '?' | '(' | ')' | '[' | '{' | '|' | '^' | '$' => return None,
            plain => plain,
        });
    }
    Some(text)
}
