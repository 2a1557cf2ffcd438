//! An audit for a person, a program or GitHub.

use std::collections::BTreeMap;

use serde_json::json;

use super::{Audit, Audited, Finding, Kind, Status};
use crate::words::{counted, grouped, printable};

/// Of the things that most scripts need, the text lists this many.
const COMMON_NEEDS: usize = 15;

#[derive(Clone, Copy, Default)]
pub enum Format {
    #[default]
    Text,
    Json,
    /// The workflow commands of GitHub Actions, which become annotations.
    GitHub,
}

impl Audit {
    pub fn render(&self, format: Format) -> String {
        let lines: Vec<String> = match format {
            Format::Text => self
                .scripts
                .iter()
                .flat_map(script_lines)
                .chain([String::new()])
                .chain(self.common_needs())
                .collect(),
            Format::GitHub => self.findings().map(annotation).collect(),
            Format::Json => {
                let [ready, needs, blocked] = self.totals();
                let totals = json!({"scripts": self.scripts.len(), "ready": ready, "needs": needs, "blocked": blocked, "warnings": self.warnings()});
                return format!("{:#}\n", json!({"version": 1, "scripts": self.scripts, "totals": totals}));
            }
        };
        let [ready, needs, blocked] = self.totals().map(grouped);
        let total = format!(
            "{}: {ready} ready, {needs} in need of a jar, file or parameter, {blocked} blocked; {}",
            counted(self.scripts.len() as u64, "script"),
            counted(self.warnings(), "warning")
        );
        lines.iter().chain([&total]).map(|line| printable(line) + "\n").collect()
    }

    fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.scripts.iter().flat_map(|script| &script.findings)
    }

    fn totals(&self) -> [u64; 3] {
        let count = |status| self.scripts.iter().filter(|script| script.status == status).count() as u64;
        [Status::Ready, Status::Needs, Status::Blocked].map(count)
    }

    fn warnings(&self) -> u64 {
        self.findings().filter(|finding| finding.kind == Kind::Warning).count() as u64
    }

    /// What to fetch or replace first, if several scripts share it.
    fn common_needs(&self) -> Vec<String> {
        let mut scripts = BTreeMap::<_, u64>::new();
        for finding in self.findings().filter(|finding| finding.kind != Kind::Parameter) {
            finding.name.iter().for_each(|name| *scripts.entry((finding.kind, name)).or_default() += 1);
        }
        let mut common: Vec<_> = scripts.into_iter().filter(|(_, count)| *count > 1).collect();
        common.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        let line = |((kind, name), count): &((Kind, &String), u64)| {
            format!("{} need the {} {name}", counted(*count, "script"), word(*kind))
        };
        common.iter().take(COMMON_NEEDS).map(line).collect()
    }
}

fn script_lines(script: &Audited) -> Vec<String> {
    let status = match script.status {
        Status::Ready => "ready",
        Status::Needs => "needs",
        Status::Blocked => "blocked",
    };
    let line = |finding: &Finding| {
        format!(
            "         {}:{}:{}: {}: {}",
            finding.file,
            finding.line,
            finding.column,
            word(finding.kind),
            text(finding)
        )
    };
    let caveat = if script.partly_checked && script.status == Status::Ready {
        " (as far as can be told without its data and code)"
    } else {
        ""
    };
    [format!("{status:8} {}{caveat}", script.path)]
        .into_iter()
        .chain(script.findings.iter().map(line))
        .collect()
}

fn annotation(finding: &Finding) -> String {
    let level = match finding.kind {
        Kind::Error | Kind::Feature => "error",
        Kind::Parameter => "notice",
        Kind::Jar | Kind::File | Kind::Warning => "warning",
    };
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let file = data(&finding.file).replace(':', "%3A").replace(',', "%2C");
    let Finding { line, column, kind, .. } = finding;
    format!(
        "::{level} file={file},line={line},col={column},title=pigiron {}::{}",
        word(*kind),
        data(&text(finding))
    )
}

fn text(finding: &Finding) -> String {
    finding.help.iter().fold(finding.message.clone(), |message, help| format!("{message}; {help}"))
}

fn word(kind: Kind) -> String {
    format!("{kind:?}").to_lowercase()
}
