//! The end of an ORC file, which has its types and says where its stripes are.

use std::io;
use std::ops::Range;

use orc_rust::proto::r#type::Kind;
use orc_rust::proto::{self, CompressionKind, Footer, Metadata, PostScript, StripeInformation};
use pigiron_types::{Field, Shape, Type};
use prost::Message;

use super::MAGIC;
use super::stream::{Compression, MAX_BLOCK_BYTES, USUAL_BLOCK_BYTES};
use crate::binary::{MAX_DEPTH, cut_short, damaged, too_deep};
use crate::files::OpenFile;

const USUAL_TAIL_BYTES: u64 = 32 << 10;

#[derive(Debug)]
pub struct Tail {
    pub compression: Compression,
    pub root: Column,
    pub stripes: Vec<StripeInformation>,
    /// For each stripe, or for none.
    pub statistics: Vec<proto::StripeStatistics>,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub id: usize,
    pub kind: Kind,
    /// Empty unless it is a struct's member.
    pub name: String,
    pub members: Vec<Column>,
}

impl Tail {
    pub fn read(file: &OpenFile) -> io::Result<Tail> {
        let not_orc = || io::Error::other("it is not an ORC file, or it is cut short");
        let last_start = file.size().saturating_sub(USUAL_TAIL_BYTES);
        let last = file.read_range(last_start..file.size())?;
        let (length, rest) = last.split_last().ok_or_else(not_orc)?;
        let start = rest.len().checked_sub(usize::from(*length)).ok_or_else(not_orc)?;
        let postscript = PostScript::decode(&rest[start..]).map_err(|_| not_orc())?;
        // Hive 0.11 has the mark only at the start of the file.
        if postscript.magic() != MAGIC && (postscript.magic.is_some() || file.read_range(0..3)? != MAGIC) {
            return Err(not_orc());
        }
        let compression = Compression {
            kind: CompressionKind::try_from(postscript.compression.unwrap_or_default())
                .map_err(|_| io::Error::other("its kind of compression is not supported"))?,
            block_bytes: (postscript.compression_block_size)
                .map_or(USUAL_BLOCK_BYTES, |size| (size as usize).min(MAX_BLOCK_BYTES + 1)),
        };

        let mut end = last_start + start as u64;
        let mut before = |length: u64| {
            let range = end.checked_sub(length).ok_or_else(cut_short)?..end;
            end = range.start;
            match range.start.checked_sub(last_start) {
                Some(start) => Ok(last.slice(start as usize..(start + length) as usize)),
                None => file.read_range(range),
            }
        };
        let footer: Footer = compression.read_message(before(postscript.footer_length())?)?;
        let metadata: Metadata = compression.read_message(before(postscript.metadata_length())?)?;
        if footer.encryption.is_some() {
            return Err(io::Error::other("it is encrypted, which is not supported"));
        }
        check_stripes(&footer, end)?;
        let root = Column::read(&footer.types, String::new(), &mut 0, 0)?;
        if root.kind != Kind::Struct {
            return Err(io::Error::other("its rows are not structs"));
        }
        // The first writers got the bounds of text wrong.
        let is_sound = postscript.writer_version() > 0 && metadata.stripe_stats.len() == footer.stripes.len();
        let statistics = if is_sound { metadata.stripe_stats } else { Vec::new() };
        Ok(Tail { compression, root, stripes: footer.stripes, statistics })
    }
}

pub fn stripe_footer(stripe: &StripeInformation) -> Range<u64> {
    let start = stripe.offset().saturating_add(stripe.index_length()).saturating_add(stripe.data_length());
    start..start.saturating_add(stripe.footer_length())
}

fn check_stripes(footer: &Footer, end_of_data: u64) -> io::Result<()> {
    let (mut end, mut rows) = (0, 0u64);
    for stripe in &footer.stripes {
        let next = stripe_footer(stripe).end;
        if stripe.offset() < end || next > end_of_data {
            return Err(cut_short());
        }
        (end, rows) = (next, rows.saturating_add(stripe.number_of_rows()));
    }
    if rows == footer.number_of_rows() {
        Ok(())
    } else {
        Err(damaged("its stripes do not add up to its rows"))
    }
}

impl Column {
    /// Types are numbered in the order in which they are met, which rules out a cycle.
    fn read(types: &[proto::Type], name: String, next: &mut usize, depth: usize) -> io::Result<Column> {
        let (id, invalid) = (*next, || damaged("its types do not form a tree"));
        let ty = types.get(id).ok_or_else(invalid)?;
        let kind = Kind::try_from(ty.kind.unwrap_or_default())
            .map_err(|_| io::Error::other(format!("the type of its column {name} is not supported")))?;
        let width = match kind {
            _ if depth > MAX_DEPTH => return Err(too_deep()),
            Kind::List => 1,
            Kind::Map => 2,
            Kind::Struct => ty.field_names.len(),
            Kind::Union => ty.subtypes.len(),
            _ => 0,
        };
        *next += 1;
        let member = |at: usize| match ty.subtypes.get(at) {
            Some(id) if *id as usize == *next => {
                Column::read(types, ty.field_names.get(at).cloned().unwrap_or_default(), next, depth + 1)
            }
            _ => Err(invalid()),
        };
        Ok(Column { id, kind, members: (0..width).map(member).collect::<io::Result<_>>()?, name })
    }

    pub fn is_tuple(&self) -> bool {
        self.kind == Kind::Struct && !self.members.is_empty()
    }

    /// What Pig has no type for is a bytearray, and fails only a script that uses it.
    pub fn pig_type(&self) -> Type {
        match self.kind {
            Kind::Boolean => Type::Boolean,
            Kind::Byte | Kind::Short | Kind::Int => Type::Int,
            Kind::Long => Type::Long,
            Kind::Float => Type::Float,
            Kind::Double => Type::Double,
            Kind::String | Kind::Varchar | Kind::Char => Type::CharArray,
            Kind::Timestamp | Kind::TimestampInstant | Kind::Date => Type::DateTime,
            Kind::Decimal => Type::BigDecimal,
            Kind::List if self.members[0].is_tuple() => Type::bag(self.members[0].shape()),
            Kind::List => Type::bag(Shape::unnamed([self.members[0].pig_type()])),
            Kind::Map => match self.members[1].pig_type() {
                Type::Bytes => Type::labelled_map(Type::Bytes, Some("".into())),
                values => Type::map(values),
            },
            Kind::Struct if self.is_tuple() => Type::Tuple(self.shape()),
            Kind::Binary | Kind::Union | Kind::Struct => Type::Bytes,
        }
    }

    pub fn shape(&self) -> Shape {
        Shape::of(self.members.iter().map(|member| Field::new(&member.name, member.pig_type())))
    }

    /// The member for each field. Pig goes by position, which would swap the values of reordered members, so
    /// names count where one list of them is among the other.
    pub fn members_for(&self, fields: &[Field]) -> Vec<Option<&Column>> {
        let is_at = |at: usize, field: &Field| {
            self.members.get(at).filter(|member| field.name.as_deref() == Some(&member.name))
        };
        let named = |(at, field)| {
            is_at(at, field).or_else(|| (0..self.members.len()).find_map(|at| is_at(at, field)))
        };
        let by_name: Vec<_> = fields.iter().enumerate().map(named).collect();
        if by_name.iter().flatten().count() >= fields.len().min(self.members.len()) {
            return by_name;
        }
        (0..fields.len()).map(|at| self.members.get(at)).collect()
    }
}
