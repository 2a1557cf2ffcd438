//! Piggybank's MultiStorage: delimited text in a folder for each key, as `out/KEY/KEY-0000`.

use std::collections::hash_map::Entry;
use std::io::Write;

use arrow::array::ArrayRef;
use foldhash::HashMap;
use pigiron_values::{Cell, Reader, RowWriter, Settings, Views, java, print};

use super::options::parse_delimiter;
use super::output::{COMPRESSED_PIECE, compressed, values_of};
use crate::codec::Codec;
use crate::error::{Result, invalid};
use crate::files::{FileWriter, Location};
use crate::formats::Target;
use crate::storer::{PartEncoder, PartFile, Piece, StoreFormat, foreign_piece};

/// About what a key costs an encoder besides its rows.
const KEY_BYTES: usize = 100;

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
        Ok(Box::new(MultiPart {
            storer: self.clone(),
            number,
            folder: folder.clone(),
            files: HashMap::default(),
        }))
    }
}

struct MultiPart {
    storer: MultiStorer,
    number: u32,
    folder: Location,
    files: HashMap<String, FileWriter>,
}

impl PartFile for MultiPart {
    fn encoder(&self, _: &Settings) -> Box<dyn PartEncoder> {
        let (storer, output) = (self.storer.clone(), self.folder.clone());
        Box::new(MultiEncoder { storer, number: self.number, output, lines: HashMap::default(), bytes: 0 })
    }

    fn append(&mut self, piece: Piece) -> Result<()> {
        let Piece::Named(files) = piece else { return foreign_piece() };
        files.into_iter().try_for_each(|(name, bytes)| match self.files.entry(name) {
            Entry::Occupied(mut file) => file.get_mut().append(&bytes),
            Entry::Vacant(name) => {
                let file = self.folder.join(name.key()).create()?;
                name.insert(file).append(&bytes)
            }
        })
    }

    fn close(&mut self) -> Result<u64> {
        self.files.values_mut().map(FileWriter::finish).sum()
    }

    fn files(&self) -> usize {
        self.files.len()
    }
}

struct MultiEncoder {
    storer: MultiStorer,
    number: u32,
    output: Location,
    /// By what `write_folders` gives.
    lines: HashMap<Vec<u8>, Vec<u8>>,
    bytes: usize,
}

impl MultiEncoder {
    /// Pig gives the folders the codec's extension too.
    fn file_name(&self, folders: &[u8]) -> String {
        let (folders, extension) =
            (String::from_utf8_lossy(folders), self.storer.codec.map_or("", Codec::extension));
        let (path, stem) = (folders.replace('/', &format!("{extension}/")), folders.replace('/', "-"));
        format!("{path}{stem}{:04}{extension}", self.number)
    }
}

impl PartEncoder for MultiEncoder {
    fn encode(&mut self, columns: &[ArrayRef]) -> Result<Option<Piece>> {
        let (readers, mut folders) = (Reader::all(columns)?, Vec::new());
        let MultiStorer { delimiter, removes_keys, is_ragged, .. } = self.storer;
        let whole_lines =
            (!removes_keys).then(|| RowWriter::store(delimiter).lines_of(columns, is_ragged)).transpose()?;
        let whole_lines = whole_lines.as_ref().map(|lines| Views::of(lines)).transpose()?;
        for row in 0..columns.first().map_or(0, |column| column.len()) {
            folders.clear();
            self.storer.write_folders(&readers, row, &mut folders)?;
            let lines = match self.lines.get_mut(&folders) {
                Some(lines) => lines,
                None => {
                    self.bytes += KEY_BYTES;
                    self.lines.entry(folders.clone()).or_default()
                }
            };
            let before = lines.len();
            match whole_lines {
                Some(whole) => lines.extend_from_slice(whole.get(row)),
                None => self.storer.write_without_keys(&readers, row, lines),
            }
            lines.push(b'\n');
            self.bytes += lines.len() - before;
        }
        if self.bytes < COMPRESSED_PIECE { Ok(None) } else { self.flush() }
    }

    fn flush(&mut self) -> Result<Option<Piece>> {
        self.bytes = 0;
        let files = std::mem::take(&mut self.lines).into_iter().map(|(folders, lines)| {
            Ok((self.file_name(&folders), compressed(lines, self.storer.codec, &self.output)?))
        });
        Ok(Some(Piece::Named(files.collect::<Result<_>>()?)))
    }
}
