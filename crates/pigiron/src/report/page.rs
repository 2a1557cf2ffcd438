//! The report as one page, with no script and nothing to fetch. All that comes from users passes [`escaped`].

use super::{Job, Report, Step, graph};
use crate::words::{counted, grouped, printable, size};

const STYLE: &str = include_str!("page.css");

impl Report {
    pub fn page(&self) -> String {
        let script = escaped(&self.script);
        let (class, outcome) = match self.exit_code {
            0 => ("succeeded", "Succeeded".to_owned()),
            code => ("failed", format!("Failed with exit code {code}")),
        };
        let error =
            self.error.as_ref().map(|error| format!(r#"<pre class="error">{}</pre>"#, escaped(error)));
        let jobs = self.jobs.iter().enumerate().map(|(number, job)| job.section(number + 1, self.jobs.len()));
        let body: String = error
            .into_iter()
            .chain([self.totals(), self.skew(), self.failures(), self.advice()])
            .chain(jobs)
            .collect();
        format!(
            r#"<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{script}: pigiron run</title><style>{STYLE}</style></head>
<body><header><h1>{script}</h1><span class="outcome {class}">{outcome}</span>
<p>pigiron {version}, started {started}</p></header>
<main>{body}</main></body></html>
"#,
            version = env!("CARGO_PKG_VERSION"),
            started = self.started.replace('T', " ").replace('Z', " UTC"),
        )
    }

    fn steps(&self) -> impl Iterator<Item = &Step> {
        self.jobs.iter().flat_map(|job| &job.steps)
    }

    fn totals(&self) -> String {
        let outputs = || self.steps().filter_map(|step| step.output.as_ref());
        let read = self.steps().filter(|step| step.inputs.is_empty()).filter_map(|step| step.rows).sum();
        let totals = [
            ("Time", seconds(self.seconds)),
            ("Rows read", grouped(read)),
            ("Rows stored", grouped(outputs().map(|output| output.rows).sum())),
            ("Stored", amount(outputs().map(|output| output.bytes).sum())),
            ("Peak memory", amount(self.peak_memory_bytes.unwrap_or(0))),
            ("Spilled", amount(self.spilled_bytes)),
        ];
        format!(
            "<dl>{}</dl>",
            totals.map(|(name, value)| format!("<div><dt>{name}</dt><dd>{value}</dd></div>")).concat()
        )
    }

    fn skew(&self) -> String {
        let rows = self.steps().flat_map(|step| step.skewed_keys.iter().map(move |skew| (step, skew))).map(
            |(step, skew)| {
                let key = skew.key.as_ref().map_or("<i>null</i>".to_owned(), |key| code(key));
                vec![code(&step.alias), code(&skew.input), key, format!("{:.0}%", 100.0 * skew.share)]
            },
        );
        section("Skewed keys", &["Step", "Rows of", "Key", "#Share"], rows.collect())
    }

    fn failures(&self) -> String {
        let rows = self.conversion_failures.iter().map(|failure| {
            let line = failure.line.map_or(String::new(), |line| format!(" line {}", grouped(line)));
            vec![
                code(&failure.alias),
                failure.field.as_deref().map(code).unwrap_or_default(),
                escaped(&failure.problem),
                grouped(failure.count),
                code(&failure.example),
                failure.file.as_deref().map(escaped).unwrap_or_default() + &line,
            ]
        });
        section(
            "Values that did not convert",
            &["Step", "Field", "Problem", "#Count", "First example", "Found in"],
            rows.collect(),
        )
    }

    fn advice(&self) -> String {
        let rows = self.advice.iter().map(|advice| vec![escaped(&advice.file), escaped(&advice.text)]);
        section("Files to look at", &["File", "Why"], rows.collect())
    }
}

impl Job {
    fn section(&self, number: usize, count: usize) -> String {
        let anchor = |step: usize| format!("step-{number}-{step}");
        let row = |(at, step): (usize, &Step)| {
            let remark = match (&step.output, &step.remark) {
                (Some(super::Output { error: Some(error), .. }), _) => {
                    format!(r#"<p class="failed">{}</p>"#, escaped(error))
                }
                (Some(output), _) => {
                    format!(
                        "<p>{} in {} at {}</p>",
                        size(output.bytes),
                        counted(output.files as u64, "file"),
                        escaped(&output.path)
                    )
                }
                (None, remark) => {
                    remark.as_ref().map(|remark| format!("<p>{}</p>", escaped(remark))).unwrap_or_default()
                }
            };
            vec![
                format!(r#"<span id="{}" title="{}">{}</span>"#, anchor(at), escaped(&step.file), step.line),
                code(&step.alias),
                format!("<pre>{}</pre>{remark}", escaped(&step.statement)),
                step.rows.map_or("–".into(), grouped),
                step.rows.map_or("–".into(), |_| seconds(step.seconds)),
                amount(step.memory_bytes),
                amount(step.spilled_bytes),
            ]
        };
        let title = if count == 1 { "Steps".to_owned() } else { format!("Job {number} of {count}") };
        format!(
            r#"<section><h2>{title} <small>{}</small></h2><div class="graph">{}</div>{}
<p class="legend">A step's time is summed over the threads, and the bar shows its share. Its memory is the most that
its waiting rows and shared tables held at once.</p></section>"#,
            seconds(self.seconds),
            graph::svg(self, &anchor),
            table(
                &["#Line", "Alias", "Statement", "#Rows", "#Time", "#Memory", "#Spilled"],
                self.steps.iter().enumerate().map(row).collect()
            ),
        )
    }
}

/// Nothing, if there are no rows.
fn section(title: &str, columns: &[&str], rows: Vec<Vec<String>>) -> String {
    if rows.is_empty() {
        String::new()
    } else {
        format!("<section><h2>{title}</h2>{}</section>", table(columns, rows))
    }
}

/// A `#` before a column's name says that it holds numbers. The cells are HTML.
fn table(columns: &[&str], rows: Vec<Vec<String>>) -> String {
    let row = |tag: &str, cells: &[String]| {
        let class = |column: &str| if column.starts_with('#') { r#" class="number""# } else { "" };
        let cells =
            columns.iter().zip(cells).map(|(column, cell)| format!("<{tag}{}>{cell}</{tag}>", class(column)));
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    let head =
        row("th", &columns.iter().map(|name| name.trim_start_matches('#').to_owned()).collect::<Vec<_>>());
    let body: String = rows.iter().map(|cells| row("td", cells)).collect();
    format!(r#"<div class="table"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>"#)
}

fn code(text: &str) -> String {
    format!("<code>{}</code>", escaped(&printable(text)))
}

fn amount(bytes: u64) -> String {
    if bytes == 0 { "–".to_owned() } else { size(bytes) }
}

pub fn seconds(seconds: f64) -> String {
    match seconds {
        ..0.0005 => "&lt; 1 ms".to_owned(),
        ..0.9995 => format!("{:.0} ms", 1000.0 * seconds),
        ..120.0 => format!("{seconds:.2} s"),
        _ => format!("{} min {} s", seconds as u64 / 60, seconds as u64 % 60),
    }
}

pub fn escaped(text: &str) -> String {
    quick_xml::escape::escape(text).into_owned()
}
