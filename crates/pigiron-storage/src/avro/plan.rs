//! Chooses a decoder for each field of a file, by the schema that the file is read with.

use std::io;

use pigiron_types::{Content, Shape, Type};
use pigiron_values::{BytesBuilder, build};

use super::decode::{Decoder, Fields, General, Items, Kind, Origin};
use super::schema::{Member, Node};
use super::shape::simple_type;
use super::values::Schemas;

impl Fields {
    /// For whole rows. Only the `wanted` fields that are present are built.
    pub fn of_rows(schemas: Schemas, wanted: &[Option<&Member>]) -> io::Result<Fields> {
        let mut planner = Planner { schemas, open: Vec::new() };
        match (schemas.written.root.without_null(), schemas.wanted.root.without_null()) {
            (Node::Record(written), Node::Record(_)) => planner.fields(*written, wanted),
            (_, root) => {
                let decoder = planner.decoder(&schemas.written.root, root, schemas.wanted.name_of(root))?;
                Ok(Fields { decoders: vec![decoder], origins: vec![Origin::Decoder(0)], rows: 0 })
            }
        }
    }
}

struct Planner<'a> {
    schemas: Schemas<'a>,
    /// The file's records that are being planned.
    open: Vec<usize>,
}

impl Planner<'_> {
    fn fields(&mut self, record: usize, wanted: &[Option<&Member>]) -> io::Result<Fields> {
        let written = &self.schemas.written.records[record];
        let mut decoders: Vec<_> =
            written.fields.iter().map(|field| Decoder::skipping(&field.node)).collect();
        self.open.push(record);
        let mut origins = Vec::new();
        for field in wanted {
            origins.push(match field.map(|field| (field, written.position_of(field))) {
                None => Origin::Unwanted,
                Some((field, Some(at))) => {
                    decoders[at] = self.decoder(&written.fields[at].node, &field.node, &field.name)?;
                    Origin::Decoder(at)
                }
                Some((field, None)) => {
                    let ty = simple_type(field.node.without_null()).unwrap_or(Type::Any);
                    Origin::Default(build(&ty, [self.schemas.default(field)?]).map_err(io::Error::other)?)
                }
            });
        }
        self.open.pop();
        Ok(Fields { decoders, origins, rows: 0 })
    }

    fn decoder(&mut self, written: &Node, wanted: &Node, field: &str) -> io::Result<Decoder> {
        let (null_branch, plain) = split_null(written);
        let general = |ty| {
            let (written, wanted, field) = (written.clone(), wanted.clone(), field.to_owned());
            Ok(Decoder::new(
                None,
                Kind::General(General { written, wanted, field, values: Vec::new(), ty }.into()),
            ))
        };
        if matches!(plain, Node::Union(_) | Node::Null) || matches!(wanted.without_null(), Node::Union(_)) {
            return general(Type::Any);
        }
        let builder = || Box::new(BytesBuilder::new(0));
        let kind = match (plain, self.schemas.counterpart(plain, wanted, field)?) {
            (Node::Boolean, _) => Kind::Boolean(Vec::new()),
            (Node::Int, _) => Kind::Int(Vec::new()),
            (Node::Long, _) => Kind::Long(Vec::new()),
            (Node::Float, _) => Kind::Float(Vec::new()),
            (Node::Double, _) => Kind::Double(Vec::new()),
            (Node::Bytes | Node::String, Node::Bytes) => Kind::Bytes(builder()),
            (Node::Bytes | Node::String, _) => Kind::Text(builder()),
            (Node::Fixed(_, size), _) => Kind::Fixed(builder(), *size),
            (Node::Enum(_, symbols), _) => Kind::Enum(Vec::new(), symbols.clone()),
            (Node::Array(written), Node::Array(wanted)) => {
                Kind::Array(self.items(None, written, wanted, field)?)
            }
            (Node::Map(written), Node::Map(wanted)) => Kind::Map(self.items(
                Some(Decoder::new(None, Kind::Text(builder()))),
                written,
                wanted,
                field,
            )?),
            (Node::Record(written), Node::Record(wanted))
                if !self.open.contains(written)
                    && !self.schemas.wanted.records[*wanted].fields.is_empty() =>
            {
                let wanted: Vec<_> = self.schemas.wanted.records[*wanted].fields.iter().map(Some).collect();
                Kind::Record(self.fields(*written, &wanted)?.into())
            }
            _ => return general(Type::Tuple(Shape::Ragged(Content::Any))),
        };
        Ok(Decoder::new(null_branch, kind))
    }

    fn items(
        &mut self,
        keys: Option<Decoder>,
        written: &Node,
        wanted: &Node,
        field: &str,
    ) -> io::Result<Box<Items>> {
        let (values, are_tuples) =
            (self.decoder(written, wanted, field)?, matches!(wanted.without_null(), Node::Record(_)));
        Ok(Box::new(Items { keys, values, offsets: vec![0], are_tuples }))
    }
}

fn split_null(node: &Node) -> (Option<usize>, &Node) {
    match node.branches() {
        [Node::Null, plain] => (Some(0), plain),
        [plain, Node::Null] => (Some(1), plain),
        _ => (None, node),
    }
}

impl Decoder {
    fn new(null_branch: Option<usize>, kind: Kind) -> Decoder {
        Decoder { null_branch, kind, null_rows: Vec::new() }
    }

    fn skipping(node: &Node) -> Decoder {
        let (null_branch, plain) = split_null(node);
        let kind = match plain {
            Node::Int | Node::Long | Node::Enum(..) => Kind::SkipVarint,
            Node::Bytes | Node::String => Kind::SkipBytes,
            Node::Boolean => Kind::SkipFixed(1),
            Node::Float => Kind::SkipFixed(4),
            Node::Double => Kind::SkipFixed(8),
            _ => Kind::Skip(plain.clone()),
        };
        Decoder::new(null_branch, kind)
    }
}
