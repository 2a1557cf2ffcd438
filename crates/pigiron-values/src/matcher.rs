//! MATCHES: whether a Java regex covers the whole text.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, BooleanArray, StringViewArray};
use arrow::buffer::BooleanBuffer;
use memchr::memmem::Finder;

use crate::column::outline;
use crate::regex::{Regex, literal_text};
use crate::{Column, Result, ValueError, Views};

/// Compiles the pattern for this one batch; a [`Matcher`] keeps it.
pub fn matches(text: &Column, pattern: &Column) -> Result<ArrayRef> {
    Matcher::new(None).matches(text, pattern)
}

pub struct Matcher {
    /// A bad constant is left out, so that it fails only when a row reaches it.
    constant: Option<Test>,
}

impl Matcher {
    pub fn new(constant: Option<&str>) -> Matcher {
        Matcher { constant: constant.and_then(|pattern| Test::new(pattern).ok()) }
    }

    pub fn matches(&self, text: &Column, pattern: &Column) -> Result<ArrayRef> {
        let (rows, nulls) = outline(text, pattern);
        let (texts, patterns) = (text_of(text)?, text_of(pattern)?);
        if nulls.as_ref().is_some_and(|nulls| nulls.null_count() == rows) || rows == 0 {
            return Ok(Arc::new(BooleanArray::new_null(rows)));
        }
        let values = match &self.constant {
            Some(test) if texts.len() == rows => test.run(texts)?,
            _ if pattern.is_constant() => Test::new(patterns.value(0))?.run(texts)?,
            _ => {
                let mut tests = foldhash::HashMap::default();
                let mut test_row = |row: usize| -> Result<bool> {
                    if nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
                        return Ok(false);
                    }
                    let pattern = patterns.value(row & pattern.mask());
                    if !tests.contains_key(pattern) {
                        tests.insert(pattern, Test::new(pattern)?);
                    }
                    Ok(tests[pattern].run(&texts.slice(row & text.mask(), 1))?.value(0))
                };
                (0..rows).map(&mut test_row).collect::<Result<_>>()?
            }
        };
        Ok(Arc::new(BooleanArray::new(values, nulls)))
    }
}

fn text_of(column: &Column) -> Result<&StringViewArray> {
    column.array().as_string_view_opt().ok_or_else(|| ValueError::expected("chararray", column.array()))
}

enum Test {
    Equals(String),
    StartsWith(String),
    EndsWith(String),
    Contains(Box<Finder<'static>>),
    Regex(Box<Regex>),
}

impl Test {
    /// Around plain text `.*` also takes line ends, as it does in Pig.
    fn new(pattern: &str) -> Result<Test> {
        let (open_start, rest) = pattern.strip_prefix(".*").map_or((false, pattern), |rest| (true, rest));
        let (open_end, middle) = rest.strip_suffix(".*").map_or((false, rest), |middle| (true, middle));
        Ok(match (open_start, literal_text(middle), open_end) {
            (_, None, _) => Test::Regex(Box::new(Regex::whole(pattern)?)),
            (false, Some(text), false) => Test::Equals(text),
            (false, Some(text), true) => Test::StartsWith(text),
            (true, Some(text), false) => Test::EndsWith(text),
            (true, Some(text), true) => Test::Contains(Box::new(Finder::new(&text).into_owned())),
        })
    }

    fn run(&self, texts: &StringViewArray) -> Result<BooleanBuffer> {
        let (rows, views) = (texts.len(), Views::new(texts));
        Ok(match self {
            Test::Equals(text) => BooleanBuffer::collect_bool(rows, |row| views.get(row) == text.as_bytes()),
            Test::StartsWith(text) => {
                BooleanBuffer::collect_bool(rows, |row| views.starts_with(row, text.as_bytes()))
            }
            Test::EndsWith(text) => {
                BooleanBuffer::collect_bool(rows, |row| views.get(row).ends_with(text.as_bytes()))
            }
            Test::Contains(finder) => {
                BooleanBuffer::collect_bool(rows, |row| finder.find(views.get(row)).is_some())
            }
            Test::Regex(regex) => {
                let (mut searcher, mut outcome) = (regex.searcher(), Ok(()));
                let values = BooleanBuffer::collect_bool(rows, |row| {
                    outcome.is_ok()
                        && texts.is_valid(row)
                        && searcher.is_match(texts.value(row)).map_err(|error| outcome = Err(error))
                            == Ok(true)
                });
                outcome.map(|()| values)?
            }
        })
    }
}
