//! OrcStorage as a loader. A split has the stripes that start within it.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use orc_rust::proto::stream::Kind as Stream;
use orc_rust::proto::{StripeFooter, StripeInformation};
use pigiron_types::{Field, Properties, Schema, Shape};
use pigiron_values::Settings;

use super::decode::{Decoder, Place, Streams};
use super::statistics;
use super::store::Options;
use super::tail::{Column, Tail, stripe_footer};
use crate::binary::chunk::{self, ColumnSource, Columns, Stored};
use crate::binary::filter::Filter;
use crate::binary::{CHUNK_BYTES, CHUNK_ROWS, PerFile, damaged};
use crate::error::{AtPath, Result, invalid};
use crate::files::Input;
use crate::files::{InputFile, OpenFile};
use crate::loader::{ChunkReader, LoadFormat, Loader, Scan, SchemaParser, Split, WantedField};

#[derive(Debug)]
pub struct OrcLoader {
    settings: Settings,
    filter: Filter,
    tails: PerFile<Tail>,
}

impl OrcLoader {
    pub fn new(arguments: &[String], properties: &Properties) -> Result<OrcLoader> {
        Options::parse(arguments, &Properties::new())?;
        Ok(OrcLoader {
            settings: Settings::new(properties)?,
            filter: Filter::default(),
            tails: PerFile::default(),
        })
    }
}

/// Hive leaves a file of no bytes for a bucket without rows.
fn has_content(file: &InputFile) -> bool {
    file.size > 0
}

impl LoadFormat for OrcLoader {
    /// That of the newest file that has columns.
    fn shape(&self, input: Input, _: SchemaParser) -> Result<Shape> {
        let mut files = input.files()?;
        files.sort_by_key(|file| file.modified);
        for file in files.iter().rev().filter(|file| has_content(file)) {
            let root = Tail::read(&file.open()?).cannot("read", &file.path)?.root;
            if root.is_tuple() {
                return Ok(root.shape());
            }
        }
        invalid(format!("{} holds no ORC file to take a schema from", input.location))
    }

    fn for_scan(&self, scan: Scan) -> Result<Option<Loader>> {
        let (settings, filter) = (self.settings.clone(), scan.filter);
        Ok(Some(Arc::new(OrcLoader { settings, filter, tails: PerFile::default() })))
    }

    fn open(&self, split: &Split, source: &Shape, fields: &[WantedField]) -> Result<Box<dyn ChunkReader>> {
        let (path, file, declared) = (split.path(), split.file.open()?, source.columns());
        if !has_content(&split.file) {
            return Ok(chunk::reader(path, source, NoRows));
        }
        let tail = self.tails.get(split, || Tail::read(&file).cannot("read", path))?;
        let columns = tail.root.members_for(&declared);
        let may_pass = |at: usize, stripe: &StripeInformation| {
            self.filter.may_pass(&declared, fields, |field| {
                let column = (*columns.get(field)?)?;
                statistics::read(
                    tail.statistics.get(at)?.col_stats.get(column.id)?,
                    column,
                    stripe.number_of_rows(),
                )
            })
        };
        let stripes = (tail.stripes.iter().enumerate())
            .filter(|(at, stripe)| {
                split.range.contains(&stripe.offset().min(split.file.size - 1)) && may_pass(*at, stripe)
            })
            .map(|(_, stripe)| stripe.clone())
            .collect();
        let wanted = |(field, column): (usize, &Option<&Column>)| {
            let (column, mut uses) =
                ((*column)?, fields.iter().filter(|wanted| wanted.field == field).peekable());
            let (ty, _) = (column.pig_type(), uses.peek()?);
            let is_unconverted = !ty.is_complex() && ty == declared[field].ty;
            let is_only_counted =
                is_unconverted && uses.all(|wanted| wanted.is_only_counted && wanted.ty == ty);
            Some(Wanted { column: column.clone(), is_only_counted })
        };
        let wanted = columns.iter().enumerate().map(wanted).collect();
        let (settings, is_remote) = (self.settings.clone(), path.is_remote());
        Ok(chunk::reader(
            path,
            source,
            Stripes { file, is_remote, tail, stripes, declared, wanted, settings, current: None },
        ))
    }
}

struct NoRows;

impl ColumnSource for NoRows {
    fn next_columns(&mut self) -> io::Result<Option<Columns>> {
        Ok(None)
    }
}

struct Wanted {
    column: Column,
    is_only_counted: bool,
}

struct Stripes {
    file: OpenFile,
    is_remote: bool,
    tail: Arc<Tail>,
    stripes: VecDeque<StripeInformation>,
    declared: Schema,
    /// For each declared field.
    wanted: Vec<Option<Wanted>>,
    settings: Settings,
    current: Option<OpenStripe>,
}

struct OpenStripe {
    /// For each declared field, how it is read or else what stands for it.
    fields: Vec<std::result::Result<Decoder, Stored>>,
    rows_left: u64,
    chunk_rows: u64,
}

impl Stripes {
    /// On a remote system, two requests: one for the stripe's footer, and one for the streams in use.
    fn open(&self, stripe: &StripeInformation) -> io::Result<OpenStripe> {
        let (compression, footer_range) = (self.tail.compression, stripe_footer(stripe));
        let footer: StripeFooter = compression.read_message(self.file.read_range(footer_range.clone())?)?;
        let has_nulls = |column: &Column| {
            footer
                .streams
                .iter()
                .any(|it| it.column() as usize == column.id && it.kind == Some(Stream::Present as i32))
        };
        let is_read = |wanted: &&Wanted| !wanted.is_only_counted || has_nulls(&wanted.column);
        let mut is_fetched = vec![false; footer.columns.len()];
        self.wanted.iter().flatten().filter(is_read).for_each(|wanted| mark(&wanted.column, &mut is_fetched));

        let (mut keys, mut ranges, mut end) = (Vec::new(), Vec::new(), stripe.offset());
        for stream in &footer.streams {
            let (column, start) = (stream.column() as usize, end);
            end = end.saturating_add(stream.length());
            let kind = Stream::try_from(stream.kind.unwrap_or_default())
                .ok()
                .filter(|kind| *kind < Stream::RowIndex);
            if let (Some(kind), Some(true)) = (kind, is_fetched.get(column)) {
                keys.push((column, kind));
                ranges.push(start..end);
            }
        }
        if end != footer_range.start {
            return Err(damaged("a stripe's streams do not add up to its length"));
        }
        let places: Vec<_> = match self.is_remote {
            true => self.file.read_ranges(&ranges)?.into_iter().map(Place::Fetched).collect(),
            false => ranges.iter().cloned().map(Place::InFile).collect(),
        };
        let (places, zone) = (keys.into_iter().zip(places).collect(), self.settings.zone());
        let streams = Streams { footer: &footer, file: &self.file, places, compression, zone };
        let field = |(wanted, declared): (&Option<Wanted>, &Field)| match wanted {
            Some(wanted) if is_read(&wanted) => streams.decoder(&wanted.column, &declared.ty).map(Ok),
            Some(_) => Ok(Err(Stored::Counted)),
            None => Ok(Err(Stored::Nothing)),
        };
        let rows = stripe.number_of_rows();
        let row_bytes = ranges.iter().map(|range| range.end - range.start).sum::<u64>() / rows.max(1);
        Ok(OpenStripe {
            fields: self.wanted.iter().zip(self.declared.iter()).map(field).collect::<io::Result<_>>()?,
            rows_left: rows,
            chunk_rows: (CHUNK_BYTES as u64 / row_bytes.max(1)).clamp(1, CHUNK_ROWS as u64),
        })
    }
}

fn mark(column: &Column, marks: &mut [bool]) {
    marks.get_mut(column.id).into_iter().for_each(|mark| *mark = true);
    column.members.iter().for_each(|member| mark(member, marks));
}

impl ColumnSource for Stripes {
    fn next_columns(&mut self) -> io::Result<Option<Columns>> {
        loop {
            if let Some(stripe) = self.current.as_mut().filter(|stripe| stripe.rows_left > 0) {
                let rows = stripe.rows_left.min(stripe.chunk_rows) as usize;
                stripe.rows_left -= rows as u64;
                let fields = stripe.fields.iter_mut().map(|field| match field {
                    Ok(decoder) => decoder.read(rows).map(Stored::Values),
                    Err(unread) => Ok(unread.clone()),
                });
                return Ok(Some(Columns { rows, fields: fields.collect::<io::Result<_>>()? }));
            }
            self.current = None;
            let Some(stripe) = self.stripes.pop_front() else { return Ok(None) };
            self.current = Some(self.open(&stripe)?);
        }
    }
}
