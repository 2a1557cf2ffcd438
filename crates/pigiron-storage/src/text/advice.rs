//! Says why a file's rows are evidently not what the script meant. It never changes a row: the script
//! decides delimiter and schema, as in Pig. Only the first lines of a file are looked at.

use pigiron_types::Type;
use pigiron_values::parse;

use super::chunk::TextChunk;

const SAMPLE_LINES: usize = 200;

/// Lines before the data that can pass for a title and a header.
const HEADING_LINES: usize = 5;

type Line<'a> = Vec<&'a [u8]>;

pub fn advise(chunk: &TextChunk, wanted: &[(usize, Type)]) -> Vec<String> {
    let mut advice = Vec::new();
    if wanted.iter().any(|(_, ty)| *ty == Type::CharArray)
        && !chunk.is_utf8()
        && chunk.delimiter.is_none_or(|d| d.is_ascii())
    {
        advice.push("some text is not UTF-8, and its odd bytes became U+FFFD; convert the file, for example with `iconv`".into());
    }
    let Some(delimiter) = chunk.delimiter.filter(|delimiter| *delimiter != b'\n') else { return advice };
    let line = |row| {
        (0..chunk.index.width(row)).map(|at| &chunk.bytes()[chunk.index.span(row, at).range()]).collect()
    };
    let lines: Vec<Line> = (0..chunk.index.len().min(SAMPLE_LINES)).map(line).collect();
    let positions = |keep: fn(&Type) -> bool| -> Vec<usize> {
        wanted.iter().filter(|(_, ty)| keep(ty)).filter_map(|(field, _)| chunk.position(*field)).collect()
    };
    let numbers = positions(Type::is_number);
    if positions(|_| true).iter().any(|position| *position > 0) {
        advice.extend(other_delimiter(&lines, delimiter));
        advice.extend(blank_lines(&lines));
    }
    advice.extend(quotes(&lines, delimiter));
    advice.extend(heading(&lines, &numbers));
    advice.extend(number_spelling(&lines, &numbers));
    advice
}

fn other_delimiter(lines: &[Line], delimiter: u8) -> Option<String> {
    let filled: Vec<_> = lines.iter().filter(|line| !is_blank(line)).collect();
    if filled.is_empty() || filled.iter().filter(|line| line.len() == 1).count() * 2 <= filled.len() {
        return None;
    }
    let others = [(b'\t', "\\t"), (1, "\\u0001"), (b';', ";"), (b'|', "|"), (b',', ","), (b' ', " ")];
    let in_most = |byte: &u8| filled.iter().filter(|line| line[0].contains(byte)).count() * 2 > filled.len();
    let (_, spelling) = others.iter().find(|(byte, _)| *byte != delimiter && in_most(byte))?;
    Some(format!(
        "its lines are one field each but hold '{spelling}'; load it USING PigStorage('{spelling}')"
    ))
}

fn blank_lines(lines: &[Line]) -> Option<String> {
    let blank = lines.iter().position(is_blank)?;
    Some(format!(
        "line {} is blank, and Pig reads a blank line as a row of nulls; FILTER such rows out",
        blank + 1
    ))
}

fn quotes(lines: &[Line], delimiter: u8) -> Option<String> {
    // Logs with spaces for delimiters are split inside their quotes on purpose.
    let quoted = |field: &&[u8]| field.starts_with(b"\"") && delimiter != b' ';
    let line = lines
        .iter()
        .position(|line| line.iter().any(quoted) && line.iter().any(|field| field.ends_with(b"\"")))?;
    Some(format!(
        "line {} has quoted fields, but PigStorage knows no quoting: the quotes stay in the values, and a delimiter \
         or line break inside them splits the field",
        line + 1
    ))
}

fn heading(lines: &[Line], numbers: &[usize]) -> Option<String> {
    let has_number = |line: &Line| {
        numbers.iter().any(|at| line.get(*at).is_some_and(|field| parse::double(field).is_some()))
    };
    let first_data = lines.iter().take(HEADING_LINES + 1).position(has_number)?;
    let has_word =
        |line: &Line| numbers.iter().any(|at| line.get(*at).is_some_and(|field| !field.is_empty()));
    let is_title = |line: &Line| filled_fields(line) == 1 && filled_fields(&lines[first_data]) > 1;
    lines[..first_data].iter().any(|line| has_word(line) || is_title(line)).then(|| {
        format!(
            "it seems to have a header or title before line {}, which Pig reads as rows; FILTER them out",
            first_data + 1
        )
    })
}

fn number_spelling(lines: &[Line], numbers: &[usize]) -> Option<String> {
    let is_grouped = |field: &[u8]| {
        let digits: Vec<u8> = field.iter().copied().filter(|byte| !b",.".contains(byte)).collect();
        field.contains(&b',') && parse::double(&digits).is_some()
    };
    let field = lines
        .iter()
        .flat_map(|line| numbers.iter().filter_map(|at| line.get(*at)))
        .find(|field| is_grouped(field))?;
    Some(format!(
        "numbers such as {} have a decimal comma or thousands separators, and became null; load them as chararray, \
         REPLACE the separators and cast",
        String::from_utf8_lossy(field)
    ))
}

fn is_blank(line: &Line) -> bool {
    filled_fields(line) == 0
}

fn filled_fields(line: &Line) -> usize {
    line.iter().filter(|field| !field.trim_ascii().is_empty()).count()
}
