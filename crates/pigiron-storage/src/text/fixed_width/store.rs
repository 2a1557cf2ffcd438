//! Stores columns of fixed width, right-justified. What is too wide is rounded if it can be, or else left blank.

use std::ops::Range;
use std::sync::Arc;

use arrow::array::ArrayRef;
use pigiron_types::Schema;
use pigiron_values::big::{self, RoundingMode};
use pigiron_values::datetime::{DateTime, Zone};
use pigiron_values::{Cell, Reader, java, utf16_length};

use super::{OPEN, parse_columns};
use crate::codec::Codec;
use crate::error::{Result, invalid};
use crate::files::Location;
use crate::formats::Target;
use crate::storer::{PartFile, StoreFormat};
use crate::text::output::{LineFormat, Losses, names};

#[derive(Clone, Debug)]
pub struct FixedWidthStorer {
    columns: Arc<[Range<usize>]>,
    writes_header: bool,
    fields: Schema,
    codec: Option<Codec>,
    rounded: Losses,
    blanked: Losses,
}

impl FixedWidthStorer {
    pub fn new(arguments: &[String], to: Target) -> Result<FixedWidthStorer> {
        if !(1..=2).contains(&arguments.len()) {
            return invalid(
                "FixedWidthStorer takes columns such as '1-5, 7', then perhaps 'WRITE_HEADER' or 'NO_HEADER'",
            );
        }
        let columns = parse_columns(&arguments[0])?;
        let Some(fields) = to.shape.fields() else {
            return invalid("FixedWidthStorer needs rows with a schema");
        };
        if fields.len() > columns.len() {
            return invalid(format!(
                "FixedWidthStorer has {} columns for {} fields",
                columns.len(),
                fields.len()
            ));
        }
        Ok(FixedWidthStorer {
            columns: columns.into(),
            writes_header: arguments.get(1).is_some_and(|word| word.eq_ignore_ascii_case("WRITE_HEADER")),
            fields: fields.into(),
            codec: Codec::of_hadoop_output(to.properties)?,
            rounded: Losses::default(),
            blanked: Losses::default(),
        })
    }

    fn write_line<'a>(&self, values: impl Iterator<Item = Cell<'a>>, text: &mut Vec<u8>, out: &mut Vec<u8>) {
        let mut position = 0;
        for (value, column) in values.zip(self.columns.iter()) {
            text.clear();
            self.fit(value, column.len(), text);
            let padding = if column.end == OPEN { 0 } else { column.len() - utf16_length(text) };
            out.resize(out.len() + column.start.saturating_sub(position) + padding, b' ');
            out.extend_from_slice(text);
            position = column.end;
        }
        out.push(b'\n');
    }

    fn fit(&self, value: Cell, width: usize, text: &mut Vec<u8>) {
        let (value, decimal) = match value {
            Cell::DateTime(time) => (Cell::DateTime(DateTime { zone: Zone::UTC, ..time }), None),
            Cell::Float(number) => (value, Some(f64::from(number))),
            Cell::Double(number) => (value, Some(number)),
            _ => (value, None),
        };
        java::to_string(value, text);
        if utf16_length(text) > width {
            let rounded = decimal.and_then(|number| rounded(number, width));
            if rounded.is_some() { &self.rounded } else { &self.blanked }.add_one();
            *text = rounded.unwrap_or_default().into_bytes();
        }
    }
}

/// With as many decimals as fit.
fn rounded(number: f64, width: usize) -> Option<String> {
    let exact = big::from_double(number)?;
    let with_decimals =
        |count: usize| exact.with_scale_round(count as i64, RoundingMode::HalfUp).to_plain_string();
    (0..width.saturating_sub(1).max(1)).rev().map(with_decimals).find(|text| text.len() <= width)
}

impl StoreFormat for FixedWidthStorer {
    fn create(&self, folder: &Location, stem: &str) -> Result<Box<dyn PartFile>> {
        self.create_part(folder, stem, self.codec)
    }

    fn advice(&self) -> Vec<String> {
        let blanked = self.blanked.advice("left blank for lack of room; widen the column");
        blanked.into_iter().chain(self.rounded.advice("rounded for lack of room")).collect()
    }
}

impl LineFormat for FixedWidthStorer {
    fn write(&self, columns: &[ArrayRef], out: &mut Vec<u8>) -> Result<()> {
        let (readers, mut text) = (Reader::all(columns)?, Vec::new());
        for row in 0..columns.first().map_or(0, |column| column.len()) {
            self.write_line(readers.iter().map(|reader| reader.cell(row)), &mut text, out);
        }
        Ok(())
    }

    fn header(&self) -> Option<Vec<u8>> {
        let (names, mut header) = (self.writes_header.then(|| names(&self.fields))?, Vec::new());
        self.write_line(names.iter().map(|name| Cell::Text(name.as_bytes())), &mut Vec::new(), &mut header);
        Some(header)
    }
}
