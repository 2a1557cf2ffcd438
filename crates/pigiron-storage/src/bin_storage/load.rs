//! BinStorage as a loader.

use std::io;
use std::ops::Range;

use pigiron_types::{Shape, Type};
use pigiron_values::{Converted, Settings, Value, cast, recast};

use super::columns::array;
use super::encoding::{NULL, ROW_MARK, count, skip, tag, value};
use super::shape::shape_of;
use crate::binary::cursor::Cursor;
use crate::binary::window::Window;
use crate::binary::{CHUNK_BYTES, CHUNK_ROWS, MAX_RECORD_BYTES, damaged};
use crate::error::{AtPath, Result, invalid};
use crate::files::Input;
use crate::files::{InputFile, Location, OpenFile};
use crate::loader::{Chunk, ChunkReader, Flaw, LoadFormat, SchemaParser, Split, WantedField};

const CONVERTERS: [&str; 2] = ["Utf8StorageConverter", "org.apache.pig.builtin.Utf8StorageConverter"];

/// A value may hold the mark of a row, so a mark counts only if this many bytes after it are whole rows.
const PROOF_BYTES: usize = 64 << 10;

#[derive(Debug)]
pub struct BinLoader {
    converts_bytes: bool,
}

impl BinLoader {
    pub fn new(arguments: &[String]) -> Result<BinLoader> {
        match arguments {
            [] => Ok(BinLoader { converts_bytes: false }),
            [converter] if CONVERTERS.contains(&converter.as_str()) => Ok(BinLoader { converts_bytes: true }),
            _ => invalid(format!("BinStorage takes no argument but '{}'", CONVERTERS[0])),
        }
    }

    fn reader(&self, split: &Split, source: &Shape) -> Result<RowReader> {
        let (path, file, range) = (split.path().clone(), split.file.open()?, &split.range);
        let mut window = Window::new(file.reader(range.clone()), range.start);
        if range.start > 0 {
            find_row(&mut window, range.end).cannot("read", &path)?;
        }
        let (bytes, starts, rows, flaw) = Default::default();
        let chunk = Rows {
            path,
            source: source.clone(),
            converts_bytes: self.converts_bytes,
            bytes,
            starts,
            rows,
            flaw,
        };
        Ok(RowReader { file, window, end: split.open_end(), has_rows: false, chunk })
    }
}

impl LoadFormat for BinLoader {
    /// Unknown while the input does not exist, as in Pig.
    fn shape(&self, input: Input, _: SchemaParser) -> Result<Shape> {
        let unknown = shape_of([].iter());
        let Some(file) = input.files().unwrap_or_default().into_iter().find(|file| file.size > 0) else {
            return Ok(unknown);
        };
        let mut reader =
            self.reader(&Split { range: 0..file.size.min(CHUNK_BYTES as u64), file }, &unknown)?;
        reader.read().cannot("read", &reader.chunk.path)?;
        let rows = (0..reader.chunk.len()).map(|row| reader.chunk.row(row)).collect::<io::Result<Vec<_>>>();
        Ok(shape_of(rows.cannot("read", &reader.chunk.path)?.iter()))
    }

    fn open(&self, split: &Split, source: &Shape, _: &[WantedField]) -> Result<Box<dyn ChunkReader>> {
        Ok(Box::new(self.reader(split, source)?))
    }

    fn expanded_size(&self, file: &InputFile) -> u64 {
        file.size
    }
}

/// Moves to the first row that starts before `end`, or else to `end` or beyond.
fn find_row(window: &mut Window, end: u64) -> io::Result<()> {
    while window.find(&ROW_MARK, end)? {
        let mut length = PROOF_BYTES;
        let is_row = loop {
            let ahead = window.peek(length)?;
            let mut cursor = Cursor::new(ahead);
            let is_whole_file = ahead.len() < length;
            let mut outcome = Ok(());
            while outcome.is_ok()
                && ahead.len() - cursor.rest.len() < PROOF_BYTES
                && !(is_whole_file && cursor.rest.is_empty())
            {
                outcome = read_row(&mut cursor, |_| {});
            }
            match outcome {
                Err(error) if error.kind() == io::ErrorKind::UnexpectedEof && !is_whole_file => {
                    length = (2 * ahead.len()).min(MAX_RECORD_BYTES).max(ahead.len() + 1)
                }
                outcome => break outcome.is_ok(),
            }
        };
        if is_row {
            break;
        }
        window.take(1)?;
    }
    Ok(())
}

/// Tells for each field how many bytes were left where it starts.
#[inline(always)]
fn read_row(cursor: &mut Cursor, mut field: impl FnMut(usize)) -> io::Result<()> {
    if cursor.array()? != ROW_MARK {
        return Err(io::Error::other("it is damaged, or was not written by BinStorage"));
    }
    for _ in 0..count(cursor)? {
        field(cursor.rest.len());
        skip(cursor)?;
    }
    Ok(())
}

struct RowReader {
    file: OpenFile,
    window: Window,
    end: u64,
    has_rows: bool,
    chunk: Rows,
}

impl RowReader {
    fn read(&mut self) -> io::Result<()> {
        let Rows { bytes, starts, rows, .. } = &mut self.chunk;
        bytes.clear();
        starts.clear();
        rows.clear();
        while rows.len() < CHUNK_ROWS
            && bytes.len() < CHUNK_BYTES
            && self.window.position() < self.end
            && !self.window.is_at_end()?
        {
            let (tuple, first) = (bytes.len() + ROW_MARK.len() - 1, starts.len());
            self.window.parse(|cursor| {
                let ahead = cursor.rest;
                starts.truncate(first);
                read_row(cursor, |left| starts.push(bytes.len() + ahead.len() - left))?;
                bytes.extend_from_slice(&ahead[..ahead.len() - cursor.rest.len()]);
                Ok(())
            })?;
            rows.push((tuple, first..starts.len()));
        }
        Ok(())
    }

    /// The next split guesses where its first row starts. This one knows, and so can tell if rows would be
    /// lost or made up.
    fn check_next_split(&self) -> io::Result<()> {
        let mut next = Window::new(self.file.reader(self.end..self.end + PROOF_BYTES as u64), self.end);
        find_row(&mut next, self.window.position() + 1)?;
        if next.position() == self.window.position() {
            return Ok(());
        }
        Err(damaged(format_args!(
            "its rows cannot be told apart after byte {}. If it holds BinStorage's own rows as values, \
             SET pigiron.split.size to more than its size",
            self.end
        )))
    }
}

impl ChunkReader for RowReader {
    fn next_chunk(&mut self) -> Result<Option<&dyn Chunk>> {
        self.read().cannot("read", &self.chunk.path)?;
        if !self.chunk.is_empty() {
            (self.has_rows, self.chunk.flaw) = (true, self.chunk.wider_rows());
            return Ok(Some(&self.chunk));
        }
        if self.has_rows && self.end != u64::MAX {
            self.check_next_split().cannot("read", &self.chunk.path)?;
        }
        Ok(None)
    }
}

struct Rows {
    path: Location,
    source: Shape,
    converts_bytes: bool,
    bytes: Vec<u8>,
    /// Where each field starts in `bytes`.
    starts: Vec<usize>,
    /// Where each row's tuple starts, and its part of `starts`.
    rows: Vec<(usize, Range<usize>)>,
    flaw: Option<Flaw>,
}

impl Rows {
    /// A field that the row lacks is null.
    #[inline]
    fn field(&self, row: usize, field: usize) -> Cursor<'_> {
        let start = self.starts[self.rows[row].1.clone()].get(field);
        Cursor::new(start.map_or(NULL, |start| &self.bytes[*start..]))
    }

    fn wider_rows(&self) -> Option<Flaw> {
        let width = self.source.fields()?.len();
        let mut wider = (0..self.len()).filter(|row| self.rows[*row].1.len() > width);
        let first = wider.next()?;
        Some(Flaw {
            what: format!("had more than the {width} fields of the first rows, and lost the others").into(),
            count: 1 + wider.count(),
            text: self.row(first).ok()?.to_string(),
            lines_before: first,
        })
    }

    fn tuple(&self, row: usize) -> Cursor<'_> {
        Cursor::new(&self.bytes[self.rows[row].0..])
    }

    fn row(&self, row: usize) -> io::Result<Value> {
        value(&mut self.tuple(row), 0)
    }
}

impl Chunk for Rows {
    fn len(&self) -> usize {
        self.rows.len()
    }

    fn width(&self) -> Option<usize> {
        let width = self.rows.first()?.1.len();
        self.rows.iter().all(|row| row.1.len() == width).then_some(width)
    }

    fn column(
        &self,
        field: Option<usize>,
        ty: &Type,
        rows: Option<&[u32]>,
        settings: &Settings,
    ) -> Result<Converted> {
        let rows =
            (0..rows.map_or(self.len(), <[u32]>::len)).map(|at| rows.map_or(at, |rows| rows[at] as usize));
        let Some(field) = field else {
            let tuples: Vec<_> = rows.map(|row| self.tuple(row)).collect();
            return Ok(cast(&array(&tuples, 0).cannot("read", &self.path)?, ty, settings)?);
        };
        let cells: Vec<_> = rows.map(|row| self.field(row, field)).collect();
        if !self.converts_bytes && !ty.is_bytearray() && cells.iter().any(|cell| cell.rest[0] == tag::BYTES) {
            return invalid(format!(
                "cannot cast the bytes in ${field} of {} to {ty}: BinStorage does not know what they hold; \
                 if it is text, load with BinStorage('{}')",
                self.path, CONVERTERS[0]
            ));
        }
        let stored = array(&cells, 0).cannot("read", &self.path)?;
        // Values that keep their own types need not pass through `Any`.
        match self.source.fields().and_then(|fields| fields.get(field)).filter(|it| it.ty != Type::Any) {
            Some(declared) => Ok(recast(cast(&stored, &declared.ty, settings)?, ty, settings)?),
            None => Ok(cast(&stored, ty, settings)?),
        }
    }

    fn flaws(&self) -> &[Flaw] {
        self.flaw.as_slice()
    }

    fn field_text(&self, field: usize, row: usize) -> String {
        value(&mut self.field(row, field), 0).map(|value| value.to_string()).unwrap_or_default()
    }
}
