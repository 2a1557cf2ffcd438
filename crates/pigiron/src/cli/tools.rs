//! The commands beside Pig's own command line: `pigiron audit` and `pigiron diff`.

use std::io::{IsTerminal, Write};
use std::path::Path;

use pigiron_engine::Surroundings;
use pigiron_storage::parse_delimiter;
use pigiron_syntax::File;

use super::options::Options;
use super::{all_properties, usage_failure};
use crate::Interrupt;
use crate::audit::{Audit, Format, Given};
use crate::diff::Diff;
use crate::failure::{Cause, Result};
use crate::progress::with_bar;
use crate::session::{read_file, starting_folder};

/// The exit code that says: it ran, and the answer is no.
const FOUND_SOMETHING: u8 = 1;

const AUDIT_USAGE: &str = "\
Tells whether scripts will run, without their data and without running anything.

Usage: pigiron audit [options] PATH...     scripts, and folders with .pig, .piglatin and .macro files

Options:
  --format FORM             text, json, or github for annotations in GitHub Actions
  --strict                  fail also if a script needs something or has a warning
  -p, -m, -D, -P            parameters and properties, as for a run

Exit codes: 0 no script is blocked, 1 some are, 5 a path cannot be read, 7 a bad command line.
";

const DIFF_USAGE: &str = "\
Compares two outputs, whatever the order of their rows, bags and part files.

Usage: pigiron diff [options] FIRST SECOND     files, folders or globs, on any file system

Options:
  --tolerance T             fractional numbers may differ by this share, or by this much if they are below 1
  --delimiter C             of text; a tab by default
  --using LOADER            for formats that their files do not give away, such as 'CSVExcelStorage()'
  --using-second LOADER     another for SECOND
  --examples N              how many differing rows of each to show; 10 by default
  -D, -P, -x                properties and the mode, as for a run

Exit codes: 0 the same rows, 1 not the same, 5 an output cannot be read, 7 a bad command line.
";

/// A tool's own options by name, and the rest as a run takes them.
struct Arguments {
    own: Vec<(String, String)>,
    operands: Vec<String>,
    common: Options,
}

/// `None` unless the first argument names a tool. A script of that name in the working folder comes first.
pub fn run(arguments: &[String], defined: &[String], interrupt: &Interrupt) -> Option<Result<u8>> {
    let (name, rest) = arguments.split_first().filter(|(name, _)| !Path::new(name).is_file())?;
    let parsed = |switches: &[&str], valued: &[&str]| {
        Arguments::parse(defined.iter().chain(rest), switches, valued)
            .map_err(|why| usage_failure(&why, &format!("pigiron {name}")))
    };
    let asks_help = rest.iter().any(|word| ["-h", "-help", "--help"].contains(&word.as_str()));
    let outcome = match name.as_str() {
        "audit" | "diff" if asks_help => {
            Ok((if name == "audit" { AUDIT_USAGE } else { DIFF_USAGE }.to_owned(), true))
        }
        "audit" => parsed(&["strict"], &["format"]).and_then(audit),
        "diff" => parsed(&[], &["tolerance", "delimiter", "using", "using-second", "examples"])
            .and_then(|it| diff(it, interrupt)),
        _ => return None,
    };
    Some(outcome.map(|(text, is_clean)| {
        // The reader may have seen enough.
        let _ = std::io::stdout().write_all(text.as_bytes());
        if is_clean { 0 } else { FOUND_SOMETHING }
    }))
}

fn audit(arguments: Arguments) -> Result<(String, bool)> {
    let formats = [("text", Format::Text), ("json", Format::Json), ("github", Format::GitHub)];
    let format = arguments
        .value("format", "text, json or github", |name| Some(formats.iter().find(|it| it.0 == name)?.1))?;
    if arguments.operands.is_empty() {
        return Err(usage_failure("audit needs a folder or a script", "pigiron audit"));
    }
    let (Options { parameter_files, parameters, .. }, properties) =
        (&arguments.common, all_properties(&arguments.common)?);
    let files = parameter_files.iter().map(|path| read_file(Path::new(path), &properties));
    let parameters = files.chain(parameters.iter().map(|text| Ok(File::new("-param", text.as_str()))));
    let parameters =
        parameters.collect::<std::result::Result<_, _>>().map_err(|why| Cause::Environment.general(why))?;
    let audit = Audit::of(&arguments.operands, &Given { parameters, properties })
        .map_err(|why| Cause::Environment.general(why))?;
    Ok((audit.render(format.unwrap_or_default()), audit.passes(arguments.text("strict").is_some())))
}

fn diff(arguments: Arguments, interrupt: &Interrupt) -> Result<(String, bool)> {
    let locations = arguments
        .operands
        .clone()
        .try_into()
        .map_err(|_| usage_failure("diff compares two outputs", "pigiron diff"))?;
    let tolerance = |text: &str| text.parse().ok().filter(|share| (0.0..1.0).contains(share));
    let diff = Diff {
        locations,
        loaders: [arguments.text("using"), arguments.text("using-second").or(arguments.text("using"))],
        delimiter: arguments
            .value("delimiter", "one character", |text| parse_delimiter(text).ok())?
            .unwrap_or(b'\t'),
        tolerance: arguments
            .value("tolerance", "a number from 0 to below 1, such as 1e-9", tolerance)?
            .unwrap_or(0.0),
        examples: arguments.value("examples", "a count", |text| text.parse().ok())?.unwrap_or(10),
    };
    let properties = all_properties(&arguments.common)?;
    let folder = starting_folder(&properties).map_err(|why| Cause::Environment.general(why))?;
    let surroundings =
        Surroundings { properties, cancel: interrupt.cancel.clone(), ..Surroundings::default() };
    let compare = || diff.compare(&folder, &surroundings).map_err(|why| Cause::Environment.general(why));
    let comparison = match std::io::stderr().is_terminal() {
        true => interrupt.during(|| with_bar(&surroundings.progress, &mut std::io::sink(), |_| compare()))?,
        false => compare()?,
    };
    Ok((diff.describe(&comparison), comparison.unpaired.iter().all(|side| side.count == 0)))
}

impl Arguments {
    fn parse<'a>(
        words: impl Iterator<Item = &'a String>,
        switches: &[&str],
        valued: &[&str],
    ) -> std::result::Result<Arguments, String> {
        let (mut words, mut own, mut rest) = (words.cloned(), Vec::new(), Vec::new());
        while let Some(word) = words.next() {
            let flag = word.strip_prefix('-').map_or("", |flag| flag.trim_start_matches('-'));
            let (name, attached) =
                flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value.to_owned())));
            if switches.contains(&name) {
                own.push((name.to_owned(), String::new()));
            } else if valued.contains(&name) {
                own.push((
                    name.to_owned(),
                    attached.or_else(|| words.next()).ok_or_else(|| format!("{word} needs a value"))?,
                ));
            } else {
                rest.push(word);
            }
        }
        let common = Options::parse(rest)?;
        Ok(Arguments { own, operands: common.operands(), common })
    }

    fn text(&self, name: &str) -> Option<String> {
        self.own.iter().rfind(|(known, _)| known == name).map(|(_, value)| value.clone())
    }

    fn value<T>(&self, name: &str, wanted: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        let parsed = |text: String| {
            parse(&text).ok_or_else(|| Cause::Usage.general(format!("--{name} takes {wanted}, not `{text}`")))
        };
        self.text(name).map(parsed).transpose()
    }
}
