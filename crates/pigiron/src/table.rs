//! Rows as an aligned table:
//!
//! ```text
//! name      │ amount
//! chararray │    int
//! ──────────┼───────
//! ann       │     12
//! bob       │   null
//! ```

use pigiron_types::Shape;
use pigiron_values::Value;
use unicode_width::UnicodeWidthStr;

use crate::words::shortened;

const CELL_LENGTH: usize = 60;

/// `rows` have one value for each of the shape's columns. A row's remark follows it.
pub fn table(shape: &Shape, rows: &[(&[Value], &str)]) -> String {
    let fields = |values: &[Value]| match (shape.fields(), values) {
        (None, [Value::Tuple(members)]) => members.iter().map(cell).collect(),
        _ => values.iter().map(cell).collect::<Vec<_>>(),
    };
    let body: Vec<_> = rows.iter().map(|(values, remark)| (fields(values), *remark)).collect();
    let declared = shape.fields().unwrap_or_default();
    let count = body.iter().map(|(cells, _)| cells.len()).chain([declared.len(), 1]).max().unwrap_or(1);
    let name = |at: usize| {
        declared.get(at).and_then(|field| field.name.as_deref()).map_or(format!("${at}"), Into::into)
    };
    let types = declared.iter().map(|field| field.ty.keyword().to_owned()).collect::<Vec<_>>();
    let head: Vec<Vec<String>> =
        [(0..count).map(name).collect(), types].into_iter().filter(|row| !row.is_empty()).collect();

    let width = |at: usize| {
        let all = head.iter().chain(body.iter().map(|(cells, _)| cells));
        all.filter_map(|cells| Some(cells.get(at)?.width())).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..count).map(width).collect();
    let line = |cells: &[String], remark: &str| {
        let padded = |(at, width): (usize, &usize)| {
            let text = cells.get(at).map_or("", String::as_str);
            let padding = " ".repeat(width - text.width());
            if declared.get(at).is_some_and(|field| field.ty.is_number()) {
                padding + text
            } else {
                format!("{text}{padding}")
            }
        };
        let cells: Vec<_> = widths.iter().enumerate().map(padded).collect();
        format!("{}  {remark}", cells.join(" │ ")).trim_end().to_owned()
    };
    let rule = widths.iter().map(|width| "─".repeat(*width)).collect::<Vec<_>>().join("─┼─");
    let lines = head.iter().map(|cells| line(cells, "")).chain([rule]);
    lines.chain(body.iter().map(|(cells, remark)| line(cells, remark))).collect::<Vec<_>>().join("\n")
}

fn cell(value: &Value) -> String {
    if value.is_null() { "null".to_owned() } else { shortened(&value.to_string(), CELL_LENGTH) }
}
