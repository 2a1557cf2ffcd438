//! Piggybank's MultiStorage: delimited text in a folder for each key, as `out/KEY/KEY-0000`.

mod part;

use std::io::Write;

use pigiron_values::{Cell, Reader, java, print};

use self::part::MultiPart;
pub use self::part::Share;
use super::options::parse_delimiter;
use super::output::values_of;
use crate::codec::Codec;
use crate::error::{Result, invalid};
use crate::files::Location;
use crate::formats::Target;
use crate::storer::{PartFile, StoreFormat};

#[derive(Clone, Debug)]
pub struct MultiStorer {
    keys: Vec<usize>,
    codec: Option<Codec>,
    delimiter: u8,
    removes_keys: bool,
    is_ragged: bool,
}

impl MultiStorer {
    pub fn new(arguments: &[String], to: Target) -> Result<MultiStorer> {
        if !(2..=5).contains(&arguments.len()) {
            return invalid(
                "MultiStorage takes a folder and the keys' positions, then perhaps a compression, a delimiter, \
                 and 'true' to leave out the keys",
            );
        }
        let Ok(keys) = arguments[1].split(',').map(|key| key.trim().parse()).collect() else {
            return invalid(format!(
                "MultiStorage's keys are positions such as '0' or '0,2', not '{}'",
                arguments[1]
            ));
        };
        // Pig passes over any other word.
        let codec = match arguments.get(2).map(|name| name.to_ascii_lowercase()).as_deref() {
            Some("gz") => Some(Codec::Gzip),
            Some("bz" | "bz2") => Some(Codec::Bzip2),
            _ => Codec::of_hadoop_output(to.properties)?,
        };
        Ok(MultiStorer {
            keys,
            codec,
            delimiter: arguments.get(3).map_or(Ok(b'\t'), |text| parse_delimiter(text))?,
            removes_keys: arguments.get(4).is_some_and(|word| word.eq_ignore_ascii_case("true")),
            is_ragged: to.shape.fields().is_none(),
        })
    }

    /// Appends the row's keys, each made a folder's name and followed by a slash.
    fn write_folders(&self, columns: &[Reader], row: usize, out: &mut Vec<u8>) -> Result<()> {
        for key in &self.keys {
            let start = out.len();
            let value = match self.is_ragged {
                true => values_of(columns, true, row).nth(*key),
                false => columns.get(*key).map(|column| column.cell(row)),
            };
            match value {
                None => return invalid(format!("MultiStorage's key is ${key}, and a row has no such field")),
                Some(Cell::Null) => out.extend_from_slice(b"null"),
                Some(value) => java::to_string(value, out),
            }
            make_safe(out, start);
            out.push(b'/');
        }
        Ok(())
    }

    /// Where the last field is a key, Pig ends the line with a delimiter.
    fn write_without_keys(&self, columns: &[Reader], row: usize, out: &mut Vec<u8>) {
        let mut follows_value = false;
        for (at, value) in values_of(columns, self.is_ragged, row).enumerate() {
            if follows_value {
                out.push(self.delimiter);
            }
            follows_value = !self.keys.contains(&at);
            if follows_value {
                print::cell(value, out);
            }
        }
    }
}

/// Makes the bytes from `start` on one name that leads nowhere else, and that LOAD does not skip.
fn make_safe(name: &mut Vec<u8>, start: usize) {
    let is_unsafe = |(at, byte): (usize, &u8)| byte.is_ascii_control() || (at == 0 && b"._".contains(byte));
    if name.len() == start {
        name.extend_from_slice(b"empty");
    }
    name[start..].iter_mut().filter(|byte| **byte == b'/').for_each(|byte| *byte = b'-');
    if name[start..].iter().enumerate().any(is_unsafe) {
        for (at, byte) in name.split_off(start).iter().enumerate() {
            match is_unsafe((at, byte)) {
                true => drop(write!(name, "%{byte:02X}")),
                false => name.push(*byte),
            }
        }
    }
}

impl StoreFormat for MultiStorer {
    fn create(&self, folder: &Location, stem: &str) -> Result<Box<dyn PartFile>> {
        let number = stem.rsplit('-').next().and_then(|digits| digits.parse().ok()).unwrap_or(0);
        Ok(Box::new(MultiPart::new(self.clone(), folder.clone(), number)))
    }
}
