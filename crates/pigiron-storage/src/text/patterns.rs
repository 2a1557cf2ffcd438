//! Piggybank's MyRegExLoader and its loaders for Apache's logs. The groups of a line's first match are
//! its fields, and a line without a match gives no row.

use std::sync::Arc;

use pigiron_types::{Content, Properties, Shape};
use pigiron_values::regex::{Regex, Searcher};

use super::index::Span;
use super::input::{TextFormat, TextInput};
use super::table::Table;
use super::terminator::Terminator;
use crate::error::{Result, invalid};
use crate::files::Input;
use crate::loader::{Chunk, ChunkReader, SchemaParser, Split, WantedField};

const UNMATCHED: &str = "that the loader's pattern does not match, and that gave no row";

/// A log's pattern is in two forms. The second is all that Pig accepts. The first takes only lines as Apache
/// writes them, for which it gives the same groups many times sooner.
type LogForms = [&'static str; 2];

/// Address, identity, user and time.
const CLIENT: LogForms =
    [r"^(\S+) (\S+) (\S+) \[(\S+ [-+0-9]+)\] ", r"^(\S+)\s+(\S+)\s+(\S+)\s+.(\S+\s+\S+).\s+"];

/// Method, path, protocol, status and size.
const COMMON: LogForms =
    [r#""(\S+) (\S+) (HTTP/[0-9.]+)" (\S+) (\S+)$"#, r".(\S+)\s+(\S+)\s+(\S+.\S+).\s+(\S+)\s+(\S+)$"];

/// The same, then referrer and agent.
const COMBINED: LogForms = [
    r#""(\S+) (\S+) (HTTP/[0-9.]+)" (\S+) (\S+) "([^"]*)" "([ !#-~]*)"$"#,
    r#""(\S+)\s+(.+?)\s+(HTTP[^"]+)"\s+(\S+)\s+(\S+)\s+"([^"]*)"\s+"(.*)"$"#,
];

#[derive(Debug)]
pub struct PatternLoader {
    patterns: Patterns,
    input: TextInput,
}

/// Tried in turn.
#[derive(Clone)]
struct Patterns(Arc<[Regex]>);

impl std::fmt::Debug for Patterns {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} patterns", self.0.len())
    }
}

impl PatternLoader {
    pub fn custom(arguments: &[String], properties: &Properties) -> Result<PatternLoader> {
        let [pattern] = arguments else { return invalid("MyRegExLoader takes one argument, a pattern") };
        // Pig undoes one more level of backslashes here.
        PatternLoader::new(&[pattern.replace(r"\\", r"\")], properties)
    }

    pub fn common_log(arguments: &[String], properties: &Properties) -> Result<PatternLoader> {
        PatternLoader::log(COMMON, arguments, properties)
    }

    pub fn combined_log(arguments: &[String], properties: &Properties) -> Result<PatternLoader> {
        PatternLoader::log(COMBINED, arguments, properties)
    }

    fn log(request: LogForms, arguments: &[String], properties: &Properties) -> Result<PatternLoader> {
        if !arguments.is_empty() {
            return invalid("the loaders for Apache's logs take no arguments");
        }
        PatternLoader::new(&[0, 1].map(|form| [CLIENT[form], request[form]].concat()), properties)
    }

    fn new(patterns: &[String], properties: &Properties) -> Result<PatternLoader> {
        let patterns = patterns.iter().map(|pattern| Ok(Regex::new(pattern)?)).collect::<Result<_>>()?;
        Ok(PatternLoader {
            patterns: Patterns(patterns),
            input: TextInput::new(Terminator::of_lines(properties)),
        })
    }
}

impl TextFormat for PatternLoader {
    fn input(&self) -> &TextInput {
        &self.input
    }

    fn shape(&self, _: Input, _: SchemaParser) -> Result<Shape> {
        Ok(Shape::Ragged(Content::Raw))
    }

    fn open(&self, split: &Split, _: &Shape, _: &[WantedField]) -> Result<Box<dyn ChunkReader>> {
        let table = Table::new(self.input.lines(split)?, self.patterns.0[0].groups());
        Ok(Box::new(PatternReader { patterns: self.patterns.clone(), table }))
    }
}

struct PatternReader {
    patterns: Patterns,
    table: Table,
}

impl ChunkReader for PatternReader {
    fn next_chunk(&mut self) -> Result<Option<&dyn Chunk>> {
        let Table { lines, width, rows, fields, .. } = &mut self.table;
        if !lines.next_decoded()? {
            return Ok(None);
        }
        rows.clear();
        fields.clear();
        let mut searchers: Vec<_> = self.patterns.0.iter().map(Regex::searcher).collect();
        let (text, mut unmatched) = (lines.as_str(), Vec::new());
        for line in (0..lines.index.len()).map(|row| lines.index.record(row)) {
            let Some(searcher) = first_match(&mut searchers, &text[line.range()], *width)? else {
                unmatched.extend(Some(line).filter(|line| !text[line.range()].trim_ascii().is_empty()));
                continue;
            };
            let placed = |group: Span| Span { start: line.start + group.start, ..group };
            fields.extend((1..=*width).map(|group| searcher.group(group).map(Span::of).map(placed)));
            rows.push(line);
        }
        unmatched.into_iter().for_each(|line| lines.note_flaw(UNMATCHED, line));
        Ok(Some(&self.table))
    }
}

fn first_match<'s, 'r>(
    searchers: &'s mut [Searcher<'r>],
    line: &str,
    groups: usize,
) -> Result<Option<&'s Searcher<'r>>> {
    for searcher in searchers {
        if searcher.find(line, 0, groups)?.is_some() {
            return Ok(Some(searcher));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn assert_forms_agree(loader: &PatternLoader, line: &str) {
        let groups = |regex: &Regex| {
            let mut searcher = regex.searcher();
            searcher.find(line, 0, regex.groups()).unwrap().expect(line);
            (1..=regex.groups()).map(|group| searcher.group(group)).collect::<Vec<_>>()
        };
        assert_eq!(groups(&loader.patterns.0[0]), groups(&loader.patterns.0[1]), "{line}");
    }

    #[test]
    fn the_quick_form_of_a_log_gives_the_groups_of_the_full_one() {
        let [common, combined] =
            [COMMON, COMBINED].map(|log| PatternLoader::log(log, &[], &Properties::new()).unwrap());
        let start =
            r#"W W W \[W [-+0-9]{1,5}\] "W W HTTP/[0-9.]{1,3}" W W"#.replace('W', r#"(["\[\]a-]|HTTP){1,3}"#);
        let lines = (proptest::string::string_regex(&start).unwrap(), r#" "[a H]{0,6}" "[a H]{0,6}""#);
        let config = ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() };
        proptest!(config, |((start, rest) in lines)| {
            assert_forms_agree(&common, &start);
            assert_forms_agree(&combined, &(start + &rest));
        });
    }
}
