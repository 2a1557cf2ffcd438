//! Piggybank's CSVExcelStorage and CSVLoader.

mod load;
mod quotes;
mod store;

pub use load::CsvLoader;
pub use store::CsvStorer;

use super::options::parse_delimiter;
use crate::error::{Result, invalid};

/// `CSVExcelStorage(',', 'YES_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER')`, or the first few of these.
#[derive(Clone, Copy, Debug)]
struct Options {
    delimiter: u8,
    is_multiline: bool,
    line_ends: LineEnds,
    header: HeaderRule,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum LineEnds {
    Unchanged,
    Unix,
    Windows,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum HeaderRule {
    Neither,
    Skip,
    Write,
}

impl Options {
    fn parse(arguments: &[String]) -> Result<Options> {
        if arguments.len() > 4 {
            return invalid("CSVExcelStorage takes at most a delimiter and three options");
        }
        let multiline = [("NO_MULTILINE", false), ("YES_MULTILINE", true)];
        let line_ends =
            [("NOCHANGE", LineEnds::Unchanged), ("UNIX", LineEnds::Unix), ("WINDOWS", LineEnds::Windows)];
        let headers = [
            ("DEFAULT", HeaderRule::Neither),
            ("READ_INPUT_HEADER", HeaderRule::Neither),
            ("SKIP_INPUT_HEADER", HeaderRule::Skip),
            ("WRITE_OUTPUT_HEADER", HeaderRule::Write),
            ("SKIP_OUTPUT_HEADER", HeaderRule::Neither),
        ];
        Ok(Options {
            delimiter: arguments.first().map_or(Ok(b','), |text| parse_delimiter(text))?,
            is_multiline: choice(arguments, 1, &multiline)?,
            line_ends: choice(arguments, 2, &line_ends)?,
            header: choice(arguments, 3, &headers)?,
        })
    }
}

/// The first word is the default.
fn choice<T: Copy>(arguments: &[String], position: usize, words: &[(&str, T)]) -> Result<T> {
    let given = arguments.get(position).map_or(words[0].0, String::as_str);
    match words.iter().find(|(word, _)| word.eq_ignore_ascii_case(given)) {
        Some((_, meaning)) => Ok(*meaning),
        None => invalid(format!(
            "argument {} of CSVExcelStorage cannot be {given}; it is one of {}",
            position + 1,
            words.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(", ")
        )),
    }
}
