//! What a session tells the user at its end:
//!
//! ```text
//! stored 1,204,311 rows in /data/sessions (38.2 MB in 1 file, 0.41 s)
//! warning: 2 values of `ms` in `clicks` are not of type int and became null; the first is 'n/a', in /data/clicks.tsv line 17
//! ```

use std::time::Duration;

use pigiron_engine::{Advice, Findings, Loss, Losses, Store, Written};
use pigiron_udf::{Remarks, Warning};

use crate::Log;
use crate::failure::{Cause, Result};
use crate::words::{counted, size};

/// More fields than this are counted in one line. A header line fails once for every field.
const LISTED_FIELDS: usize = 50;

#[derive(Default)]
pub(super) struct Summary {
    pub outputs: Vec<Stored>,
    losses: Vec<Losses>,
    advice: Vec<Advice>,
    spilled_bytes: u64,
}

pub(super) struct Stored {
    pub store: Store,
    pub outcome: pigiron_engine::Result<Written>,
    /// That of its whole batch.
    pub time: Duration,
}

impl Stored {
    fn line(&self) -> String {
        let (path, seconds) = (&self.store.path, self.time.as_secs_f64());
        let Ok(Written { rows, bytes, files }) = self.outcome else {
            return format!("failed to store {path}");
        };
        let files = if files > 0 {
            format!("{} in {}, ", size(bytes), counted(files as u64, "file"))
        } else {
            String::new()
        };
        format!("stored {} in {path} ({files}{seconds:.2} s)", counted(rows, "row"))
    }
}

impl Summary {
    /// Reading an input again finds the same things, which are told once.
    pub fn note(&mut self, mut findings: Findings) {
        findings.losses.retain(|losses| !self.losses.contains(losses));
        findings.advice.retain(|advice| !self.advice.contains(advice));
        self.losses.extend(findings.losses);
        self.advice.extend(findings.advice);
        self.spilled_bytes += findings.spilled_bytes;
    }

    pub fn outcome(&self) -> Result<()> {
        let failed = self.outputs.iter().filter(|output| output.outcome.is_err()).count();
        let message = format!("{failed} of {} failed", counted(self.outputs.len() as u64, "STORE"));
        match failed {
            0 => Ok(()),
            failed if failed == self.outputs.len() => Err(Cause::EveryStoreFailed.general(message)),
            _ => Err(Cause::SomeStoresFailed.general(message)),
        }
    }

    pub fn write(&self, log: &Log, remarks: &Remarks) {
        self.outputs.iter().for_each(|output| log.info(&output.line()));
        remarks.counters.iter().for_each(|(name, count)| log.info(&format!("counter {name} = {count}")));
        for (source, Warning { count, first }) in &remarks.warnings {
            log.warn(&format!("{source} warned {}; the first: {first}", counted(*count as u64, "time")));
        }
        if self.spilled_bytes > 0 {
            log.info(&format!("spilled {} to disk", size(self.spilled_bytes)));
        }
        let (listed, rest) = self.losses.split_at(self.losses.len().min(LISTED_FIELDS));
        listed.iter().for_each(|losses| log.warn(&loss_line(losses)));
        if !rest.is_empty() {
            let values = counted(rest.iter().map(|losses| losses.count).sum(), "value");
            log.warn(&format!("{values} in {} became null too", counted(rest.len() as u64, "more field")));
        }
        self.advice.iter().for_each(|advice| log.warn(&format!("{}: {}", advice.file, advice.text)));
    }
}

fn loss_line(losses: &Losses) -> String {
    let Losses { alias, loss, count, value, file, line } = losses;
    let (verb, first) = if *count == 1 { ("is", "it") } else { ("are", "the first") };
    let lost = match loss {
        Loss::Values { field, ty } => {
            format!(
                "{} of `{field}` in `{alias}` {verb} not of type {ty} and became null",
                counted(*count, "value")
            )
        }
        Loss::Lines(what) => format!("the input of `{alias}` has {} {what}", counted(*count, "line")),
    };
    let file = file.as_ref().map_or(String::new(), |file| format!(", in {file}"));
    let line = line.map_or(String::new(), |line| format!(" line {line}"));
    format!("{lost}; {first} is '{}'{file}{line}", value.escape_debug().to_string().replace("\\\"", "\""))
}
