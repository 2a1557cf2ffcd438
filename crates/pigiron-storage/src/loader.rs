//! Loaders: what every input format gives the engine.
//!
//! A file is cut into [`Split`]s that threads read apart. A split yields [`Chunk`]s, which convert a
//! column only when asked, and only for the rows asked, so that a filter can run before the rest is built.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

use pigiron_types::{Shape, Type};
use pigiron_values::{Converted, Settings};

use crate::binary::filter::Filter;
use crate::error::Result;
use crate::files::Input;
use crate::files::{InputFile, Location};

/// Reads Pig's schema text, such as `id:int, tags:{(tag)}`. This crate does not know Pig's syntax.
pub type SchemaParser<'a> = &'a dyn Fn(&str) -> std::result::Result<Shape, String>;

pub(crate) const USUAL_COMPRESSION: u64 = 4;

pub type Loader = Arc<dyn LoadFormat>;

pub trait LoadFormat: Debug + Send + Sync {
    /// The rows that a LOAD gives. A format that needs no file for this must not ask that one exists.
    fn shape(&self, input: Input, parse_schema: SchemaParser) -> Result<Shape>;

    /// The loader for one scan, if it depends on the scan's files or filters.
    fn for_scan(&self, _scan: Scan) -> Result<Option<Loader>> {
        Ok(None)
    }

    /// Whether the records that start within any range of this file can be found.
    fn can_split(&self, _file: &InputFile) -> Result<bool> {
        Ok(true)
    }

    /// `source` is what [`LoadFormat::shape`] gave, and `fields` are the only ones that will be asked for.
    fn open(&self, split: &Split, source: &Shape, fields: &[WantedField]) -> Result<Box<dyn ChunkReader>>;

    /// About how many bytes of rows a file holds.
    fn expanded_size(&self, file: &InputFile) -> u64 {
        file.size * USUAL_COMPRESSION
    }

    /// Cuts a file at multiples of `size` bytes, where its format allows.
    fn splits(&self, file: &InputFile, size: u64) -> Result<Vec<Split>> {
        let step = if file.size <= size || self.can_split(file)? { size } else { file.size };
        let starts = (0..file.size.max(1)).step_by(step.max(1) as usize);
        Ok(starts
            .map(|start| Split { file: file.clone(), range: start..file.size.min(start + step) })
            .collect())
    }

    /// How many fields the first records of a file have, if they agree.
    fn usual_width(&self, file: &InputFile, source: &Shape) -> Option<usize> {
        let mut chunks = self.open(&Split { file: file.clone(), range: 0..file.size }, source, &[]).ok()?;
        let chunk = chunks.next_chunk().ok()??;
        chunk.width()
    }
}

pub struct Scan<'a> {
    pub input: Input<'a>,
    pub files: &'a [InputFile],
    /// Rows that fail it may be left out.
    pub filter: Filter,
}

/// The records that start within a range of a file's bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Split {
    pub file: InputFile,
    pub range: Range<u64>,
}

pub struct WantedField {
    pub field: usize,
    pub ty: Type,
    /// Any values will do, as long as the right ones are null.
    pub is_only_counted: bool,
    /// A map may lack all other keys.
    pub only_keys: Option<Vec<Arc<str>>>,
}

/// The lines of a chunk that have the same thing wrong.
#[derive(Clone, Debug, PartialEq)]
pub struct Flaw {
    /// It follows "3 lines", and says what became of them.
    pub what: Arc<str>,
    pub count: usize,
    /// The first, and how many of the chunk's lines come before it.
    pub text: String,
    pub lines_before: usize,
}

pub trait ChunkReader: Send {
    fn next_chunk(&mut self) -> Result<Option<&dyn Chunk>>;

    /// After the last chunk: why records were left out, where the script asked to pass over damage.
    fn skipped(&self) -> Option<String> {
        None
    }
}

/// Some thousands of records. `rows` picks some of them, in order; `None` is all.
pub trait Chunk {
    fn len(&self) -> usize;

    fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// For records without a schema: how many fields they have, if all have as many.
    fn width(&self) -> Option<usize> {
        None
    }

    /// One field of each record as `ty`, or with no `field` the whole record as a ragged tuple.
    fn column(
        &self,
        field: Option<usize>,
        ty: &Type,
        rows: Option<&[u32]>,
        settings: &Settings,
    ) -> Result<Converted>;

    /// How many of the chunk's lines come before a row, or with its length for a row, how many there are.
    fn lines_before(&self, row: usize) -> usize {
        row
    }

    /// The lines that gave no row, or not the whole of one.
    fn flaws(&self) -> &[Flaw] {
        &[]
    }

    /// A field as the file has it, to show a value that did not convert.
    fn field_text(&self, field: usize, row: usize) -> String;

    /// Where these records are evidently not what the script meant: the cause and the remedy.
    /// `wanted` are the fields in use.
    fn advice(&self, _wanted: &[(usize, Type)]) -> Vec<String> {
        Vec::new()
    }
}

impl Split {
    pub fn path(&self) -> &Location {
        &self.file.path
    }
}
