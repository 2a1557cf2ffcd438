//! One part of a MultiStorage, which is a file for each key. With many keys each batch has little for any
//! one file, so lines gather until a write, and a compressed stream, are worth their cost.

use std::collections::hash_map::Entry;

use arrow::array::ArrayRef;
use foldhash::HashMap;
use pigiron_values::{Reader, RowWriter, Settings, Views};

use super::MultiStorer;
use crate::codec::Codec;
use crate::error::Result;
use crate::files::{FileWriter, Location};
use crate::storer::{PartEncoder, PartFile, Piece, foreign_piece};
use crate::text::output::{COMPRESSED_PIECE, compressed};

/// About what a key costs besides its lines.
const KEY_BYTES: usize = 100;

const WORTH_WRITING: usize = 32 << 10;

/// Of all of a part's files together.
const MOST_GATHERED: usize = 32 << 20;

/// What a piece has for one file.
pub struct Share {
    /// Each key as a name, followed by a slash.
    folders: Vec<u8>,
    content: Vec<u8>,
    /// It was worth writing, and so is compressed if the file is.
    is_finished: bool,
}

impl Share {
    pub fn bytes(&self) -> usize {
        KEY_BYTES + self.content.len()
    }
}

pub struct MultiPart {
    storer: MultiStorer,
    folder: Location,
    number: u32,
    files: HashMap<Vec<u8>, KeyFile>,
    /// What has gathered since all files were last written to.
    gathered: usize,
}

struct KeyFile {
    file: FileWriter,
    lines: Vec<u8>,
}

impl KeyFile {
    fn write_lines(&mut self, codec: Option<Codec>) -> Result<()> {
        match std::mem::take(&mut self.lines) {
            lines if lines.is_empty() => Ok(()),
            lines => self.file.append(&compressed(lines, codec, self.file.location())?),
        }
    }
}

impl MultiPart {
    pub fn new(storer: MultiStorer, folder: Location, number: u32) -> MultiPart {
        MultiPart { storer, folder, number, files: HashMap::default(), gathered: 0 }
    }

    fn file(&mut self, folders: Vec<u8>) -> Result<&mut KeyFile> {
        let new = match self.files.entry(folders) {
            Entry::Occupied(file) => return Ok(file.into_mut()),
            Entry::Vacant(new) => new,
        };
        // Pig gives the folders the codec's extension too.
        let (folders, extension) =
            (String::from_utf8_lossy(new.key()), self.storer.codec.map_or("", Codec::extension));
        let (path, stem) = (folders.replace('/', &format!("{extension}/")), folders.replace('/', "-"));
        let file = self.folder.join(format!("{path}{stem}{:04}{extension}", self.number)).create()?;
        Ok(new.insert(KeyFile { file, lines: Vec::new() }))
    }

    fn write_all_lines(&mut self) -> Result<()> {
        self.gathered = 0;
        self.files.values_mut().try_for_each(|file| file.write_lines(self.storer.codec))
    }
}

impl PartFile for MultiPart {
    fn encoder(&self, _: &Settings) -> Box<dyn PartEncoder> {
        let (storer, output) = (self.storer.clone(), self.folder.clone());
        Box::new(MultiEncoder { storer, output, lines: HashMap::default(), bytes: 0 })
    }

    fn append(&mut self, piece: Piece) -> Result<()> {
        let (Piece::Shares(shares), codec) = (piece, self.storer.codec) else { return foreign_piece() };
        for Share { folders, content, is_finished } in shares {
            let file = self.file(folders)?;
            if is_finished {
                file.write_lines(codec)?;
                file.file.append(&content)?;
            } else {
                file.lines.extend_from_slice(&content);
                self.gathered += content.len();
            }
        }
        if self.gathered < MOST_GATHERED { Ok(()) } else { self.write_all_lines() }
    }

    fn close(&mut self) -> Result<u64> {
        self.write_all_lines()?;
        self.files.values_mut().map(|file| file.file.finish()).sum()
    }

    fn files(&self) -> usize {
        self.files.len()
    }
}

struct MultiEncoder {
    storer: MultiStorer,
    output: Location,
    lines: HashMap<Vec<u8>, Vec<u8>>,
    bytes: usize,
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
        let share = |(folders, lines): (Vec<u8>, Vec<u8>)| {
            let is_finished = lines.len() >= WORTH_WRITING;
            let content = compressed(lines, self.storer.codec.filter(|_| is_finished), &self.output)?;
            Ok(Share { folders, content, is_finished })
        };
        Ok(Some(Piece::Shares(
            std::mem::take(&mut self.lines).into_iter().map(share).collect::<Result<_>>()?,
        )))
    }
}
