//! Functions that take a Java regular expression.

use std::ops::Range;

use arrow::array::{Array, ArrayRef, AsArray};
use pigiron_types::{Content, Field, Shape, Type};
use pigiron_values::regex::{Regex, Searcher};
use pigiron_values::{
    Column, Delimiters, Lists, ListsBuilder, Result, TextBuilder, ValueError, Views, mask_of, member, pick,
    vectorized, weave,
};

use super::constructors::in_tuples;
use crate::call::Call;
use crate::catalog::Catalog;
use crate::rows::{Args, Output};

pub(super) fn declare(catalog: &mut Catalog) {
    let pieces = || Type::Tuple(Shape::Ragged(Content::Any));
    catalog
        .add(
            "REPLACE .string.REPLACE",
            "Replaces every match. `$1` and `${name}` stand for groups. A malformed regex gives null.",
        )
        .example("REPLACE('a.b.c', '[.]', '-')", "a-b-c")
        .form("chararray, regex: chararray, replacement: chararray -> chararray", replace);
    catalog
        .add(
            ".string.REPLACE_MULTI",
            "Replaces the matches of each key of a map with its value. A null map changes nothing.",
        )
        .example("REPLACE_MULTI('cat 12', ['[0-9]+'#'N'])", "cat N")
        .form("chararray, map -> chararray", replace_multi);
    catalog
        .add(
            "REGEX_EXTRACT .string.RegexExtract",
            "A group of the first match, where 0 is all of it; null if there is none.",
        )
        .options(&["'true' to match only the whole text"])
        .example("REGEX_EXTRACT('host:80', ':([0-9]+)', 1)", "80")
        .form("chararray, regex: chararray, group: int -> chararray", extract);
    catalog
        .add(
            "REGEX_EXTRACT_ALL .string.RegexExtractAll",
            "All groups, if the whole text matches; otherwise null.",
        )
        .options(&["'false' to take the first match anywhere"])
        .example("REGEX_EXTRACT_ALL('k=7', '(.)=(.)')", "(k,7)")
        .form("chararray, regex: chararray -> tuple", extract_all)
        .returns_type(pieces());
    catalog
        .add("REGEX_SEARCH", "The first group of every match; null if there is none.")
        .example("REGEX_SEARCH('#a and #b', '#(.)')", "{(a),(b)}")
        .form("chararray, regex: chararray -> bag", search)
        .returns(|_| Ok(Field::new("bag_0", Type::bag(Shape::of([Field::new("match", Type::CharArray)])))));
    catalog
        .add(".string.RegexMatch", "1 if the whole text matches, and 0 if not.")
        .example("RegexMatch('ab12', '[a-z]+[0-9]+')", "1")
        .form("chararray, regex: chararray -> int", |call| {
            let (text, pattern) = (call.arg(0)?, call.arg(1)?);
            let matcher = match call.runs(1)?.as_slice() {
                [(_, Some(only))] => call.kept(only, || pigiron_values::Matcher::new(Some(only))),
                _ => pigiron_values::Matcher::new(None).into(),
            };
            matcher.matches(text, pattern)
        });
    catalog
        .add(
            "STRSPLIT .string.Split",
            "The parts between matches: at most `limit` if that is positive, and without trailing empty ones if it is 0.",
        )
        .example("STRSPLIT('a;;b;', ';')", "(a,,b)")
        .form(r"chararray, regex: chararray = '\\s', limit: int = 0 -> tuple", |call| split(call)?.into_ragged())
        .returns_type(pieces());
    catalog
        .add("STRSPLITTOBAG", "The parts that STRSPLIT gives, each in a tuple of its own.")
        .example("STRSPLITTOBAG('a;b', ';')", "{(a),(b)}")
        .form(r"chararray, regex: chararray = '\\s', limit: int = 0 -> bag", |call| {
            Ok(in_tuples(split(call)?))
        })
        .returns_type(Type::undeclared_bag(Content::Any));
}

#[derive(Clone, Copy, PartialEq)]
enum BadRegex {
    Fails,
    GivesNull,
}

/// Visits every row: with its text and a searcher for its regex, or with neither if the result is null.
fn each_row<'a>(
    call: &Call<'a>,
    whole: bool,
    bad: BadRegex,
    mut visit: impl FnMut(usize, Option<(&'a str, &mut Searcher<'_>)>) -> Result<()>,
) -> Result<()> {
    let texts = <&str>::readers(call.args)?;
    for (rows, pattern) in call.runs(1)? {
        let regex =
            pattern.map(|pattern| call.compiled(pattern, if whole { Regex::whole } else { Regex::new }));
        let mut searcher = regex.as_ref().and_then(|regex| regex.get().ok()).map(Regex::searcher);
        for row in rows {
            let text = <&str as Args>::get(&texts, row);
            if let (Some(_), Some(regex), None, BadRegex::Fails) = (text, &regex, &searcher, bad) {
                regex.get()?;
            }
            visit(row, text.zip(searcher.as_mut()))?;
        }
    }
    Ok(())
}

/// For each row, the parts of its text that `find` adds; it gives false for null.
fn parts(
    call: &Call<'_>,
    whole: bool,
    bad: BadRegex,
    mut find: impl FnMut(usize, &str, &mut Searcher<'_>, &mut Vec<Option<Range<usize>>>) -> Result<bool>,
) -> Result<Lists> {
    let source = call.arg(0)?;
    let mut texts = TextBuilder::sharing(Views::of(source.array())?, call.rows);
    let (mut lists, mut found) = (ListsBuilder::new(call.rows), Vec::new());
    each_row(call, whole, bad, |row, input| {
        found.clear();
        let mut valid = false;
        if let Some((text, searcher)) = input {
            valid = find(row, text, searcher, &mut found)?;
            for part in found.drain(..) {
                match part {
                    Some(part) => texts.push_part(row & source.mask(), &text[part]),
                    None => texts.push_null(),
                }
            }
        }
        lists.end(texts.count(), valid);
        Ok(())
    })?;
    Ok(lists.finish(texts.finish()))
}

fn flag(call: &Call<'_>, default: bool) -> bool {
    call.option(0).map_or(default, |flag| flag.eq_ignore_ascii_case("true"))
}

fn extract(call: &Call<'_>) -> Result<ArrayRef> {
    let (groups, mut out) = (i32::readers(&call.args[2..])?, call.output::<&str>());
    each_row(call, flag(call, false), BadRegex::Fails, |row, input| {
        let group = <i32 as Args>::get(&groups, row).and_then(|group| usize::try_from(group).ok());
        let part = match input.zip(group) {
            Some(((text, searcher), group)) => {
                searcher.find(text, 0, group)?.and(searcher.group(group)).map(|part| &text[part])
            }
            None => None,
        };
        part.push(&mut out, row)
    })?;
    Ok(<&str>::finish(out))
}

fn extract_all(call: &Call<'_>) -> Result<ArrayRef> {
    let groups = parts(call, flag(call, true), BadRegex::Fails, |_, text, searcher, found| {
        let count = searcher.regex().groups();
        let matched = searcher.find(text, 0, count)?.is_some();
        found.extend((1..=count).filter(|_| matched).map(|group| searcher.group(group)));
        Ok(matched)
    });
    groups?.into_ragged()
}

fn search(call: &Call<'_>) -> Result<ArrayRef> {
    let matches = parts(call, false, BadRegex::Fails, |_, text, searcher, found| {
        let mut next = searcher.find(text, 0, 1)?;
        while let Some(previous) = next {
            if searcher.regex().groups() == 0 {
                return Err(ValueError::new("the regular expression needs a group in parentheses"));
            }
            found.push(searcher.group(1));
            next = searcher.find_after(text, &previous, 1)?;
        }
        Ok(!found.is_empty())
    });
    Ok(in_tuples(matches?))
}

fn split(call: &Call<'_>) -> Result<Lists> {
    let limits = i32::readers(&call.args[2..])?;
    if let ([(_, Some(pattern))], true) = (&call.runs(1)?[..], call.arg(2)?.is_constant())
        && let Some(limit @ ..=0) = <i32 as Args>::get(&limits, 0)
        && let Some(byte) = call.compiled(pattern, Regex::new).get().ok().and_then(Regex::single_byte)
        && let Some(delimiter) = Delimiters::new(&[byte])
    {
        return split_at(call, delimiter, (limit == 0).then_some(byte.into()));
    }
    parts(call, false, BadRegex::GivesNull, |row, text, searcher, found| {
        let Some(limit) = <i32 as Args>::get(&limits, row) else { return Ok(false) };
        let (mut start, mut next) = (0, searcher.find(text, 0, 0)?);
        while let Some(delimiter) = next.filter(|_| limit <= 0 || found.len() + 1 < limit as usize) {
            if delimiter.end > 0 {
                found.push(Some(start..delimiter.start));
                start = delimiter.end;
            }
            next = searcher.find_after(text, &delimiter, 0)?;
        }
        found.push(Some(start..text.len()));
        while limit == 0
            && start > 0
            && found.pop_if(|last| last.as_ref().is_some_and(Range::is_empty)).is_some()
        {}
        Ok(true)
    })
}

/// The usual split, at one character. Empty parts at the end are dropped if they end with `trimmed`.
fn split_at(call: &Call<'_>, delimiter: Delimiters, trimmed: Option<char>) -> Result<Lists> {
    let texts = call.array(0)?;
    let mut parts = TextBuilder::sharing(Views::of(&texts)?, 4 * call.rows);
    let (mut lists, texts) = (ListsBuilder::new(call.rows), texts.as_string_view());
    vectorized(
        #[inline(always)]
        || {
            for row in 0..call.rows {
                let whole = texts.value(row);
                let text = trimmed.map_or(whole, |trimmed| whole.trim_end_matches(trimmed));
                if texts.is_valid(row) && (whole.is_empty() || !text.is_empty()) {
                    parts.push_split(row, text, delimiter, true);
                }
                lists.end(parts.count(), texts.is_valid(row));
            }
        },
    );
    Ok(lists.finish(parts.finish()))
}

/// Reports where a byte occurs, with no branch for the bytes between.
#[inline(always)]
fn positions(text: &[u8], wanted: u8, mut found: impl FnMut(usize)) {
    for (index, block) in text.chunks(64).enumerate() {
        let mut flags = [false; 64];
        flags.iter_mut().zip(block).for_each(|(flag, &byte)| *flag = byte == wanted);
        let mut mask = mask_of(&flags);
        while mask != 0 {
            found(64 * index + mask.trailing_zeros() as usize);
            mask &= mask - 1;
        }
    }
}

fn replace(call: &Call<'_>) -> Result<ArrayRef> {
    let (replacements, mut out) = (<&str>::readers(&call.args[2..])?, call.output::<&str>());
    let mut buffer = String::new();
    each_row(call, false, BadRegex::GivesNull, |row, input| match input {
        Some((text, searcher)) => {
            replace_all(text, searcher, <&str as Args>::get(&replacements, row), &mut buffer)?
                .push(&mut out, row)
        }
        None => None::<&str>.push(&mut out, row),
    })?;
    Ok(<&str>::finish(out))
}

/// REPLACE for the first entry of every map, then for the second, and so on.
fn replace_multi(call: &Call<'_>) -> Result<ArrayRef> {
    let (mut texts, maps) = (call.array(0)?, call.arg(1)?);
    let entries = Lists::of(maps.array())?;
    let parts = [member(&entries.items, 0)?, call.cast(&member(&entries.items, 1)?, &Type::CharArray)?];
    for turn in 0..entries.ranges().map(|entries| entries.len()).max().unwrap_or(0) {
        let mut args = vec![Column::Array(texts.clone())];
        for part in &parts {
            let part = pick(part, entries.ranges().map(|mut entries| entries.nth(turn)))?;
            args.push(if maps.is_constant() { Column::Constant(part) } else { Column::Array(part) });
        }
        let replaced = replace(&Call { args: &args, ..*call })?;
        let has_entry = |row: usize| usize::from(turn < entries.range(row & maps.mask()).len());
        texts = weave(&[&texts, &replaced], call.rows, 1, |row, _| (has_entry(row), row))?;
    }
    Ok(texts)
}

/// A replacement that is null or malformed gives null, but only where something matches.
#[inline]
fn replace_all<'t>(
    text: &'t str,
    searcher: &mut Searcher<'_>,
    replacement: Option<&str>,
    out: &'t mut String,
) -> Result<Option<&'t str>> {
    let plain =
        replacement.filter(|replacement| !replacement.bytes().any(|byte| matches!(byte, b'$' | b'\\')));
    if let (Some(byte), Some(plain)) = (searcher.regex().single_byte(), plain) {
        let mut copied = 0;
        out.clear();
        positions(text.as_bytes(), byte, |at| {
            out.extend([&text[std::mem::replace(&mut copied, at + 1)..at], plain])
        });
        out.push_str(&text[copied..]);
        return Ok(Some(out));
    }
    let groups = if plain.is_some() { 0 } else { searcher.regex().groups() };
    let (mut copied, mut next) = (0, searcher.find(text, 0, groups)?);
    if next.is_none() {
        return Ok(Some(text));
    }
    out.clear();
    while let Some(found) = next {
        out.push_str(&text[copied..found.start]);
        match plain {
            Some(plain) => out.push_str(plain),
            None if replacement
                .and_then(|replacement| expand(replacement, text, searcher, out))
                .is_none() =>
            {
                return Ok(None);
            }
            None => {}
        }
        copied = found.end;
        next = searcher.find_after(text, &found, groups)?;
    }
    out.push_str(&text[copied..]);
    Ok(Some(out))
}

/// A group's number takes as many digits as still name a group.
fn expand(replacement: &str, text: &str, searcher: &Searcher<'_>, out: &mut String) -> Option<()> {
    let (regex, mut characters) = (searcher.regex(), replacement.chars());
    while let Some(character) = characters.next() {
        if character != '$' {
            out.push(if character == '\\' { characters.next()? } else { character });
            continue;
        }
        let mut group = None;
        if let Some(named) = characters.as_str().strip_prefix('{') {
            let (name, rest) = named.split_once('}')?;
            (group, characters) = (regex.group_named(name), rest.chars());
        } else {
            while let Some(digit) = characters.clone().next().and_then(|digit| digit.to_digit(10))
                && group.unwrap_or(0) * 10 + digit as usize <= regex.groups()
            {
                group = Some(group.unwrap_or(0) * 10 + digit as usize);
                characters.next();
            }
        }
        out.push_str(&text[searcher.group(group?).unwrap_or_default()]);
    }
    Some(())
}
