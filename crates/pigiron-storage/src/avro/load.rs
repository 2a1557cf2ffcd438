//! AvroStorage as a loader. Every file is read by one schema: the given one, or that of one of the files.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;

use pigiron_types::Shape;

use super::container::Header;
use super::decode::Fields;
use super::merge::merge;
use super::options::{Dialect, Options, SchemaSource};
use super::schema::{Node, Schema};
use super::shape::pig_shape;
use super::values::Schemas;
use crate::binary::chunk::{self, ColumnSource, Columns, Stored};
use crate::binary::window::Window;
use crate::binary::{CHUNK_BYTES, CHUNK_ROWS, PerFile, damaged};
use crate::error::{AtPath, Result, StorageError, invalid};
use crate::files::Input;
use crate::files::InputFile;
use crate::loader::{ChunkReader, LoadFormat, Loader, Scan, SchemaParser, Split, WantedField};

#[derive(Debug)]
pub struct AvroLoader {
    options: Options,
    /// Known once the files are. Without it, each file is read by its own schema.
    schema: Option<Arc<Schema>>,
    headers: PerFile<Header>,
}

impl AvroLoader {
    pub fn new(dialect: Dialect, arguments: &[String]) -> Result<AvroLoader> {
        Ok(AvroLoader {
            options: Options::parse(dialect, arguments)?,
            schema: None,
            headers: PerFile::default(),
        })
    }

    fn given_schema(&self, input: Input) -> Result<Option<Schema>> {
        // Piggybank's `same` is for storing only.
        let applies = |source: &&SchemaSource| {
            self.options.dialect == Dialect::BuiltIn || !matches!(source, SchemaSource::Example(_))
        };
        self.options.schema.as_ref().filter(applies).map(|source| Ok(source.read(input.base)?.0)).transpose()
    }

    /// Pig's own class takes the newest file's. Piggybank's takes the last of a folder's, and compares folders.
    fn schema_of(&self, input: Input, files: &[InputFile]) -> Result<Option<Schema>> {
        let options = &self.options;
        let folders = || files.chunk_by(|a, b| a.path.parent() == b.path.parent());
        let (mut chosen, mut seen) = (None::<Schema>, HashSet::new());
        let groups: Vec<&[InputFile]> = match options.dialect {
            Dialect::BuiltIn => {
                files.iter().max_by_key(|file| file.modified).map(std::slice::from_ref).into_iter().collect()
            }
            Dialect::Piggybank if options.merges_schemas => files.chunks(1).collect(),
            Dialect::Piggybank => folders().collect(),
        };
        for group in groups {
            let mut headers = group.iter().rev().map(|file| Header::of(file).map(|header| (file, header)));
            let Some(found) = headers.find(|header| header.is_ok() || !options.ignores_bad_files) else {
                continue;
            };
            let (file, header) = found?;
            match &mut chosen {
                _ if !seen.insert(header.schema_text) => {}
                None => chosen = Some(header.schema),
                Some(merged) if options.merges_schemas => {
                    merge(merged, &header.schema).cannot("read", &file.path)?
                }
                Some(first) if *first == header.schema => {}
                Some(_) if input.roots()?.len() > 1 => break,
                Some(_) => {
                    return invalid(format!(
                        "{} has a different schema than an earlier folder; give AvroStorage 'multiple_schemas' to merge \
                         them, or 'no_schema_check' to use the first",
                        file.path
                    ));
                }
            }
            if options.skips_schema_check && !options.merges_schemas {
                break;
            }
        }
        Ok(chosen)
    }

    fn blocks(&self, split: &Split, source: &Shape, fields: &[WantedField]) -> Result<Blocks> {
        let (path, end) = (split.path(), split.open_end());
        let (header, mut window) =
            split.after_header(&self.headers, Header::read, |it| it.marker_position)?;
        window.find(&header.marker, end).cannot("read", path)?;
        let is_merged = self.options.merges_schemas;
        let schemas = Schemas {
            written: &header.schema,
            wanted: self.schema.as_deref().unwrap_or(&header.schema),
            is_merged,
        };
        let members = match schemas.wanted.root.without_null() {
            Node::Record(record) => &schemas.wanted.records[*record].fields[..],
            _ => &[],
        };
        let mut wanted = vec![None; source.columns().len()];
        for (at, declared) in
            fields.iter().filter_map(|wanted| Some((wanted.field, source.fields()?.get(wanted.field)?)))
        {
            wanted[at] = members.iter().find(|member| Some(member.name.as_str()) == declared.name.as_deref());
        }
        let fields = Fields::of_rows(schemas, &wanted).cannot("read", path)?;
        Ok(Blocks {
            header,
            wanted: self.schema.clone(),
            is_merged,
            window,
            end,
            block: Vec::new(),
            bytes_read: 0,
            records_due: 0,
            fields,
        })
    }
}

impl LoadFormat for AvroLoader {
    fn shape(&self, input: Input, _: SchemaParser) -> Result<Shape> {
        let schema = match self.given_schema(input)? {
            None => self.schema_of(input, &input.files()?)?,
            given => given,
        };
        let Some(schema) = schema else {
            return invalid(format!(
                "{} holds no Avro file to take a schema from; give AvroStorage one",
                input.location
            ));
        };
        pig_shape(&schema, self.options.dialect, self.options.allows_recursion).map_err(StorageError::Invalid)
    }

    fn for_scan(&self, scan: Scan) -> Result<Option<Loader>> {
        let schema = match self.given_schema(scan.input)? {
            None => self.schema_of(scan.input, scan.files)?,
            given => given,
        };
        let (options, schema) = (self.options.clone(), schema.map(Arc::new));
        Ok(Some(Arc::new(AvroLoader { options, schema, headers: PerFile::default() })))
    }

    fn open(&self, split: &Split, source: &Shape, fields: &[WantedField]) -> Result<Box<dyn ChunkReader>> {
        let blocks = self.blocks(split, source, fields);
        if self.options.ignores_bad_files {
            let blocks = blocks.map_err(|error| match error {
                StorageError::File { cause, .. } => cause,
                other => other.to_string(),
            });
            return Ok(chunk::reader(split.path(), source, Forgiving(blocks)));
        }
        Ok(chunk::reader(split.path(), source, blocks?))
    }
}

/// The blocks of a split: those after a marker that starts within it.
struct Blocks {
    header: Arc<Header>,
    wanted: Option<Arc<Schema>>,
    is_merged: bool,
    window: Window,
    end: u64,
    /// The current block, of which `records_due` records are left after `bytes_read`.
    block: Vec<u8>,
    bytes_read: usize,
    records_due: usize,
    fields: Fields,
}

impl Blocks {
    /// Reads until it has this many bytes, or enough rows.
    fn read(&mut self, enough_bytes: usize) -> io::Result<Option<Columns>> {
        let written = &self.header.schema;
        let schemas =
            Schemas { written, wanted: self.wanted.as_deref().unwrap_or(written), is_merged: self.is_merged };
        let mut bytes = 0;
        while self.fields.rows() < CHUNK_ROWS && bytes < enough_bytes {
            if self.records_due == 0 {
                if self.window.position() >= self.end || self.window.is_at_end()? {
                    break;
                }
                self.records_due = self.header.next_block(&mut self.window, &mut self.block)?;
                self.bytes_read = 0;
            }
            // Some programs write a whole file as one block.
            let rest = &self.block[self.bytes_read..];
            let count = self.records_due.div_ceil(rest.len().div_ceil(CHUNK_BYTES).max(1)).min(CHUNK_ROWS);
            let length = self.fields.read_rows(schemas, count, rest)?;
            (self.records_due, self.bytes_read, bytes) =
                (self.records_due - count, self.bytes_read + length, bytes + length);
            if self.records_due == 0 && length < rest.len() {
                return Err(damaged("a block is longer than its records"));
            }
        }
        let (rows, columns) = (self.fields.rows(), self.fields.finish().map_err(io::Error::other)?);
        let fields =
            columns.into_iter().map(|column| column.map_or(Stored::Nothing, Stored::Values)).collect();
        Ok((rows > 0).then_some(Columns { rows, fields }))
    }
}

impl ColumnSource for Blocks {
    fn next_columns(&mut self) -> io::Result<Option<Columns>> {
        self.read(CHUNK_BYTES)
    }
}

/// For `ignore_bad_files`: a split ends at its first bad block, and says why.
struct Forgiving(std::result::Result<Blocks, String>);

impl ColumnSource for Forgiving {
    fn next_columns(&mut self) -> io::Result<Option<Columns>> {
        let Ok(blocks) = &mut self.0 else { return Ok(None) };
        // One block at a time, so that no good one is lost with a bad one.
        blocks.read(1).or_else(|error| {
            self.0 = Err(error.to_string());
            Ok(None)
        })
    }

    fn skipped(&self) -> Option<String> {
        self.0
            .as_ref()
            .err()
            .map(|cause| format!("some of it was skipped, as ignore_bad_files asks: {cause}"))
    }
}
