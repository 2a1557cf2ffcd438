//! Loaders: what every input format gives the engine.
//!
//! A file is cut into [`Split`]s that threads read apart. A split yields [`Chunk`]s, which convert a
//! column only when asked, and only for the rows asked, so that a filter can run before the rest is built.

use std::ops::Range;
use std::path::PathBuf;

use pigiron_types::{FunctionRef, Properties, Shape, Type, nearest};
use pigiron_values::{Converted, Settings};

use crate::codec::Codec;
use crate::error::{Result, invalid};
use crate::parquet::ParquetLoader;
use crate::paths::InputFile;
use crate::text::TextLoader;

/// Reads Pig's schema text, such as `id:int, tags:{(tag)}`. This crate does not know Pig's syntax.
pub type SchemaParser<'a> = &'a dyn Fn(&str) -> std::result::Result<Shape, String>;

const USUAL_COMPRESSION: u64 = 4;

#[derive(Clone, Debug)]
pub enum Loader {
    Text(TextLoader),
    Parquet(ParquetLoader),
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
}

pub trait ChunkReader: Send {
    fn next_chunk(&mut self) -> Result<Option<&dyn Chunk>>;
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

    /// A field as the file has it, to show a value that did not convert.
    fn field_text(&self, field: usize, row: usize) -> String;

    /// Where these records are evidently not what the script meant: the cause and the remedy.
    /// `wanted` are the fields in use.
    fn advice(&self, _wanted: &[(usize, Type)]) -> Vec<String> {
        Vec::new()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    PigStorage,
    TextLoader,
    ParquetLoader,
    ParquetStorer,
}

const FORMATS: [(&str, Format); 4] = [
    ("PigStorage", Format::PigStorage),
    ("TextLoader", Format::TextLoader),
    ("ParquetLoader", Format::ParquetLoader),
    ("ParquetStorer", Format::ParquetStorer),
];

/// Pig's other built-in storage functions, which are no misspelling of ours.
const PLANNED: [&str; 6] =
    ["AvroStorage", "BinStorage", "JsonLoader", "JsonStorage", "OrcStorage", "TrevniStorage"];

/// Fails unless this loader or storer is one of ours.
pub fn check_built_in(name: &str) -> Result<()> {
    Format::named(name).map(drop)
}

impl Format {
    pub(crate) fn named(name: &str) -> Result<Format> {
        let packages = ["org.apache.pig.builtin.", "org.apache.parquet.pig.", "parquet.pig."];
        let short = packages.iter().find_map(|package| name.strip_prefix(package)).unwrap_or(name);
        if let Some((_, format)) = FORMATS.iter().find(|(known, _)| *known == short) {
            return Ok(*format);
        }
        let known = FORMATS.map(|(name, _)| name);
        match nearest(short, known).filter(|_| !PLANNED.contains(&short)) {
            Some(near) => invalid(format!("there is no storage function {name}; did you mean {near}?")),
            None if short.contains('.') => invalid(format!("there is no storage function {name}")),
            None => invalid(format!(
                "the storage function {name} is not supported yet; these are: {}",
                known.join(", ")
            )),
        }
    }
}

impl Loader {
    pub fn new(function: &FunctionRef, properties: &Properties) -> Result<Loader> {
        match Format::named(&function.name)? {
            Format::PigStorage => TextLoader::delimited(&function.options, properties).map(Loader::Text),
            Format::TextLoader => TextLoader::lines(&function.options, properties).map(Loader::Text),
            Format::ParquetLoader => ParquetLoader::new(&function.options).map(Loader::Parquet),
            Format::ParquetStorer => invalid("ParquetStorer only stores; load with ParquetLoader"),
        }
    }

    /// The rows that a LOAD of `location` gives. Text needs no input to exist for this.
    pub fn shape(&self, folder: &str, location: &str, parse_schema: SchemaParser) -> Result<Shape> {
        match self {
            Loader::Text(text) => text.shape(folder, location),
            Loader::Parquet(parquet) => parquet.shape(folder, location, parse_schema),
        }
    }

    /// Cuts a file at multiples of `size` bytes, where its format allows.
    pub fn splits(&self, file: &InputFile, size: u64) -> Result<Vec<Split>> {
        let step = match self {
            Loader::Text(text) if !text.can_split(&file.path)? => file.size,
            _ => size,
        };
        let starts = (0..file.size.max(1)).step_by(step.max(1) as usize);
        Ok(starts
            .map(|start| Split { file: file.clone(), range: start..file.size.min(start + step) })
            .collect())
    }

    /// `source` is what [`Loader::shape`] gave, and `fields` are the only ones that will be asked for.
    pub fn open(
        &self,
        split: &Split,
        source: &Shape,
        fields: &[WantedField],
    ) -> Result<Box<dyn ChunkReader>> {
        match self {
            Loader::Text(text) => text.open(split, source),
            Loader::Parquet(parquet) => parquet.open(split, source, fields),
        }
    }

    /// About how many bytes of rows a file holds.
    pub fn expanded_size(&self, file: &InputFile) -> u64 {
        let is_plain = matches!(self, Loader::Text(_)) && matches!(Codec::of_input(&file.path), Ok(None));
        file.size * if is_plain { 1 } else { USUAL_COMPRESSION }
    }

    /// How many fields the first records of a file have, if they agree.
    pub fn usual_width(&self, file: &InputFile, source: &Shape) -> Option<usize> {
        let mut chunks = self.open(&Split { file: file.clone(), range: 0..file.size }, source, &[]).ok()?;
        let chunk = chunks.next_chunk().ok()??;
        chunk.width()
    }
}

impl Split {
    pub fn path(&self) -> &PathBuf {
        &self.file.path
    }
}
