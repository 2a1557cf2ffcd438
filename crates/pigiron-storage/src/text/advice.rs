//! Says why a file's rows are evidently not what the script meant. It never changes a row: the script
//! decides delimiter and schema, as in Pig. Only the first lines of a file are looked at.

use pigiron_types::Type;
use pigiron_values::parse;

use super::index::Span;
use super::lines::Lines;

const SAMPLE_LINES: usize = 200;

/// Lines before the data that can pass for a title and a header.
const HEADING_LINES: usize = 5;

/// The number of its line in the file, and its fields.
struct Row {
    line: usize,
    fields: Vec<Vec<u8>>,
}

/// Decides which remedy fits.
#[derive(Clone, Copy, PartialEq)]
pub enum Loaded {
    Plainly,
    AsCsv { skips_header: bool },
    ByWidth { skips_header: bool },
}

/// `wanted` are the fields in use. Bytes that stay bytes come to no harm.
pub fn encoding(lines: &Lines, wanted: &[(usize, Type)]) -> Vec<String> {
    let start = &lines.bytes()[..lines.records.len.min(16)];
    let is_wide =
        start.len() == 16 && [0, 1].iter().any(|odd| (0..16).all(|at| (start[at] == 0) == (at % 2 == *odd)));
    let advice = if is_wide {
        "it seems to be UTF-16 without a byte-order mark; convert it, for example with `iconv`"
    } else if lines.is_mended || (wanted.iter().any(|(_, ty)| *ty == Type::CharArray) && !lines.is_utf8()) {
        "some text is not UTF-8, and its odd bytes became U+FFFD; convert the file, for example with `iconv`"
    } else {
        return Vec::new();
    };
    vec![advice.to_owned()]
}

pub struct Sample(Vec<Row>);

impl Sample {
    /// The first records, with what `value` makes of each field.
    pub fn of(lines: &Lines, value: impl Fn(Span) -> Vec<u8>) -> Sample {
        let index = &lines.index;
        Sample::of_rows(lines, |row| (0..index.width(row)).map(|at| value(index.span(row, at))).collect())
    }

    pub fn of_rows(lines: &Lines, fields: impl Fn(usize) -> Vec<Vec<u8>>) -> Sample {
        let row = |row| Row { line: lines.before_row(row) + 1, fields: fields(row) };
        Sample((0..lines.index.len().min(SAMPLE_LINES)).map(row).collect())
    }

    /// `wanted` are the positions in use. Fields of fixed width have no `delimiter` to speak of.
    pub fn advise(&self, loaded: Loaded, delimiter: u8, wanted: &[(usize, Type)]) -> Vec<String> {
        let numbers: Vec<usize> = wanted.iter().filter(|(_, ty)| ty.is_number()).map(|(at, _)| *at).collect();
        let mut advice = Vec::new();
        if wanted.iter().any(|(position, _)| *position > 0) {
            advice.extend(self.other_delimiter(loaded, delimiter));
            advice.extend(self.blank_lines());
        }
        advice.extend(self.quotes(delimiter).filter(|_| loaded == Loaded::Plainly));
        advice.extend(self.heading(loaded, delimiter, &numbers));
        advice.extend(self.number_spelling(&numbers));
        advice
    }

    fn other_delimiter(&self, loaded: Loaded, delimiter: u8) -> Option<String> {
        let loader = match loaded {
            Loaded::Plainly => "PigStorage",
            Loaded::AsCsv { .. } => "CSVExcelStorage",
            Loaded::ByWidth { .. } => return None,
        };
        let filled: Vec<_> = self.0.iter().filter(|row| row.filled_fields() > 0).collect();
        let in_most =
            |test: &dyn Fn(&Row) -> bool| filled.iter().filter(|row| test(row)).count() * 2 > filled.len();
        let divides = |other: &u8| *other != delimiter && in_most(&|row| row.fields[0].contains(other));
        if in_most(&|row| row.fields.len() == 1) {
            let other = spelling(*b"\t\x01;|, ".iter().find(|other| divides(other))?);
            return Some(format!(
                "its lines are one field each but hold '{other}'; load it USING {loader}('{other}')"
            ));
        }
        // Where decimal commas are usual, so are semicolons between fields.
        let count = |row: &Row| row.fields.iter().flatten().filter(|byte| **byte == b';').count();
        (delimiter == b',' && divides(&b';') && filled.iter().all(|row| count(row) == count(filled[0]))).then(
            || format!("each line holds as many ';'; if they divide its fields, load it USING {loader}(';')"),
        )
    }

    /// Lines with nothing at all on them are counted throughout the file.
    fn blank_lines(&self) -> Option<String> {
        let line = self.0.iter().find(|row| row.filled_fields() == 0 && row.fields != [b""])?.line;
        Some(format!("line {line} has no values, and Pig reads such a line as a row; FILTER those out"))
    }

    fn quotes(&self, delimiter: u8) -> Option<String> {
        // Logs with spaces for delimiters are split inside their quotes on purpose.
        let opens = |field: &Vec<u8>| field.starts_with(b"\"") && delimiter != b' ';
        let is_quoted = |row: &&Row| {
            row.fields.iter().any(opens) && row.fields.iter().any(|field| field.ends_with(b"\""))
        };
        Some(format!(
            "line {} has quoted fields, but PigStorage keeps the quotes and splits fields inside them; load it \
             USING CSVExcelStorage('{}', 'YES_MULTILINE')",
            self.0.iter().find(is_quoted)?.line,
            spelling(delimiter)
        ))
    }

    fn heading(&self, loaded: Loaded, delimiter: u8, numbers: &[usize]) -> Option<String> {
        let numbers = if numbers.is_empty() { &self.columns_of_numbers() } else { numbers };
        let has_number = |row: &Row| row.at(numbers).any(|field| parse::double(field).is_some());
        let (heading, data) = self.0.split_at(self.0.iter().take(HEADING_LINES + 1).position(has_number)?);
        let has_word = |row: &Row| row.at(numbers).any(|field| !field.is_empty());
        let is_title = |row: &Row| row.filled_fields() == 1 && data[0].filled_fields() > 1;
        let remedy = match loaded {
            _ if heading.len() > 1 => String::new(),
            Loaded::Plainly | Loaded::AsCsv { skips_header: false } => format!(
                ", or load it USING CSVExcelStorage('{}', 'YES_MULTILINE', 'NOCHANGE', 'SKIP_INPUT_HEADER')",
                spelling(delimiter)
            ),
            Loaded::ByWidth { skips_header: false } => ", or give the loader 'SKIP_HEADER'".to_owned(),
            _ => String::new(),
        };
        heading.iter().any(|row| has_word(row) || is_title(row)).then(|| {
            format!(
                "it seems to have a header or title before line {}, which Pig reads as rows; FILTER them out{remedy}",
                data[0].line
            )
        })
    }

    /// The positions that hold a number in each of several rows after the first.
    fn columns_of_numbers(&self) -> Vec<usize> {
        let [first, data @ ..] = &self.0[..] else { return Vec::new() };
        let is_number =
            |row: &Row, at: usize| row.fields.get(at).is_some_and(|field| parse::double(field).is_some());
        (0..first.fields.len())
            .filter(|at| data.len() > 1 && data.iter().all(|row| is_number(row, *at)))
            .collect()
    }

    fn number_spelling(&self, numbers: &[usize]) -> Option<String> {
        let is_grouped = |field: &&[u8]| {
            let digits: Vec<u8> = field.iter().copied().filter(|byte| !b",.".contains(byte)).collect();
            field.contains(&b',') && parse::double(&digits).is_some()
        };
        Some(format!(
            "numbers such as {} have a decimal comma or thousands separators, and became null; load them as chararray, \
             REPLACE the separators and cast",
            String::from_utf8_lossy(self.0.iter().flat_map(|row| row.at(numbers)).find(is_grouped)?)
        ))
    }
}

impl Row {
    fn at(&self, positions: &[usize]) -> impl Iterator<Item = &[u8]> {
        positions.iter().filter_map(|at| self.fields.get(*at)).map(Vec::as_slice)
    }

    fn filled_fields(&self) -> usize {
        self.fields.iter().filter(|field| !field.trim_ascii().is_empty()).count()
    }
}

/// A delimiter as a script writes it.
fn spelling(delimiter: u8) -> String {
    match delimiter {
        b'\t' => "\\t".to_owned(),
        b' '..=b'~' if !b"'\\".contains(&delimiter) => char::from(delimiter).to_string(),
        _ => format!("\\u{delimiter:04X}"),
    }
}
