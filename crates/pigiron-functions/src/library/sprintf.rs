//! SPRINTF.

use arrow::array::ArrayRef;
use pigiron_values::digits::Digits;
use pigiron_values::{Column, Format, Result};

use crate::call::Call;
use crate::catalog::Catalog;
use crate::rows::Writer;

pub(super) fn declare(catalog: &mut Catalog) {
    catalog
        .add("SPRINTF", "The arguments in a format of Java's `Formatter`; null if any is null.")
        .example("SPRINTF('%s: %,.2f', 'total', 1234.5)", "total: 1,234.50")
        .form("format: chararray, any... -> chararray", sprintf);
}

fn sprintf(call: &Call<'_>) -> Result<ArrayRef> {
    let (arguments, nulls) = (call.readers(1)?, Column::nulls_of(call.args, call.rows));
    let (mut texts, mut digits) = (Writer::new(call.rows), Digits::default());
    for (rows, format) in call.runs(0)? {
        let format = call.compiled(format.unwrap_or_default(), Format::new);
        for row in rows {
            texts.write(|out| {
                if nulls.as_ref().is_some_and(|nulls| nulls.is_null(row)) {
                    return Ok(false);
                }
                let argument =
                    |index: usize| arguments.get(index).map(|(reader, mask)| reader.cell(row & mask));
                format.get()?.write(argument, || call.zone(), &mut digits, out).map(|()| true)
            })?;
        }
    }
    Ok(texts.into_text())
}
