//! What a session tells the user at its end:
//!
//! ```text
//! stored 1,204,311 rows in /data/sessions (38.2 MB in 1 file, 0.41 s)
//! warning: 2 values of `ms` in `clicks` are not of type int and became null; the first is 'n/a', in /data/clicks.tsv line 17
//! ```

use std::path::Path;
use std::time::Duration;

use pigiron_engine::{Advice, ConversionFailures, Findings, Written};

use crate::Log;
use crate::failure::{Cause, Result};

/// More fields than this are counted in one line. A header line fails once for every field.
const LISTED_FIELDS: usize = 50;

#[derive(Default)]
pub(super) struct Summary {
    outputs: Vec<String>,
    failed: usize,
    conversions: Vec<ConversionFailures>,
    advice: Vec<Advice>,
    spilled_bytes: u64,
}

impl Summary {
    /// `written` is `None` for a STORE that failed. `time` is that of its whole batch.
    pub fn record(&mut self, path: &Path, written: Option<Written>, time: Duration) {
        let path = path.display();
        self.failed += usize::from(written.is_none());
        self.outputs.push(match written {
            Some(Written { rows, bytes, files }) => {
                let (rows, files) = (counted(rows, "row"), counted(files as u64, "file"));
                format!("stored {rows} in {path} ({} in {files}, {:.2} s)", size(bytes), time.as_secs_f64())
            }
            None => format!("failed to store {path}"),
        });
    }

    /// Reading an input again finds the same things, which are told once.
    pub fn note(&mut self, mut findings: Findings) {
        findings.conversions.retain(|failures| !self.conversions.contains(failures));
        findings.advice.retain(|advice| !self.advice.contains(advice));
        self.conversions.extend(findings.conversions);
        self.advice.extend(findings.advice);
        self.spilled_bytes += findings.spilled_bytes;
    }

    pub fn outcome(&self) -> Result<()> {
        let message = format!("{} of {} failed", self.failed, counted(self.outputs.len() as u64, "STORE"));
        match self.failed {
            0 => Ok(()),
            failed if failed == self.outputs.len() => Err(Cause::EveryStoreFailed.general(message)),
            _ => Err(Cause::SomeStoresFailed.general(message)),
        }
    }

    pub fn write(&self, log: &Log) {
        self.outputs.iter().for_each(|line| log.info(line));
        if self.spilled_bytes > 0 {
            log.info(&format!("spilled {} to disk", size(self.spilled_bytes)));
        }
        let (listed, rest) = self.conversions.split_at(self.conversions.len().min(LISTED_FIELDS));
        listed.iter().for_each(|failures| log.warn(&conversion_line(failures)));
        if !rest.is_empty() {
            let values = counted(rest.iter().map(|failures| failures.count).sum(), "value");
            log.warn(&format!("{values} in {} became null too", counted(rest.len() as u64, "more field")));
        }
        self.advice
            .iter()
            .for_each(|advice| log.warn(&format!("{}: {}", advice.file.display(), advice.text)));
    }
}

fn conversion_line(failures: &ConversionFailures) -> String {
    let ConversionFailures { alias, field, ty, count, value, file, line } = failures;
    let (values, value) = (counted(*count, "value"), value.escape_debug());
    let (verb, first) = if *count == 1 { ("is", "it") } else { ("are", "the first") };
    let file = file.as_ref().map_or(String::new(), |file| format!(", in {}", file.display()));
    let line = line.map_or(String::new(), |line| format!(" line {line}"));
    format!(
        "{values} of `{field}` in `{alias}` {verb} not of type {ty} and became null; {first} is '{value}'{file}{line}"
    )
}

/// `1 row`, `12,345 rows`
fn counted(count: u64, noun: &str) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len().div_ceil(3)).map(|group| digits.len() - 3 * group).collect::<Vec<_>>() {
        digits.insert(at, ',');
    }
    format!("{digits} {noun}{}", if count == 1 { "" } else { "s" })
}

fn size(bytes: u64) -> String {
    let units = [("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)];
    match units.into_iter().find(|(_, unit)| bytes as f64 >= *unit) {
        Some((name, unit)) => format!("{:.1} {name}", bytes as f64 / unit),
        None => counted(bytes, "byte"),
    }
}

#[cfg(test)]
mod tests {
    use super::{counted, size};

    #[test]
    fn numbers_are_easy_to_read() {
        assert_eq!(
            [0, 1, 999, 1_234_567].map(|n| counted(n, "row")),
            ["0 rows", "1 row", "999 rows", "1,234,567 rows"]
        );
        assert_eq!([12, 38_240_000].map(size), ["12 bytes", "38.2 MB"]);
    }
}
