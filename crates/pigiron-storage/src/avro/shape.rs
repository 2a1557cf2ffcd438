//! The Pig schema of Avro data. The two classes agree on types, but not on the names of what lies in
//! bags and maps.

use pigiron_types::{Content, Field, Shape, Type};

use super::options::Dialect;
use super::schema::{Node, Schema};

const ITEM: &str = "ARRAY_ELEM";
const WRAPPER: &str = "PIG_WRAPPER";

pub fn pig_shape(schema: &Schema, dialect: Dialect, allows_recursion: bool) -> Result<Shape, String> {
    let mut translator = Translator { schema, dialect, allows_recursion, open: Vec::new() };
    let name = if dialect == Dialect::Piggybank { "FIELD" } else { schema.name_of(&schema.root) };
    match translator.pig_type(&schema.root, name)? {
        Type::Tuple(Shape::Ragged(_)) => Err("the Avro schema has no fields".into()),
        Type::Tuple(shape) => Ok(shape),
        ty => Ok(Shape::of([Field::new(name, ty)])),
    }
}

/// The Pig type of the Avro types that hold no others.
pub fn simple_type(node: &Node) -> Option<Type> {
    Some(match node {
        Node::Boolean => Type::Boolean,
        Node::Int => Type::Int,
        Node::Long => Type::Long,
        Node::Float => Type::Float,
        Node::Double => Type::Double,
        Node::Bytes | Node::Fixed(..) => Type::Bytes,
        Node::String | Node::Enum(..) => Type::CharArray,
        Node::Null | Node::Array(_) | Node::Map(_) | Node::Union(_) | Node::Record(_) => return None,
    })
}

struct Translator<'a> {
    schema: &'a Schema,
    dialect: Dialect,
    allows_recursion: bool,
    open: Vec<usize>,
}

impl Translator<'_> {
    fn pig_type(&mut self, node: &Node, field: &str) -> Result<Type, String> {
        let (node, is_piggybank) = (node.without_null(), self.dialect == Dialect::Piggybank);
        Ok(match node {
            Node::Record(record) => match self.record(*record)? {
                Shape::Ragged(_) if is_piggybank && self.open.contains(record) => Type::Any,
                shape => Type::Tuple(shape),
            },
            Node::Array(items) => self.bag(items.without_null(), field)?,
            Node::Map(values) => {
                let (ty, values) = (self.pig_type(values, field)?, values.without_null());
                let label = if ty.is_complex() {
                    Some(self.schema.name_of(values))
                } else {
                    ty.is_bytearray().then_some("")
                };
                if is_piggybank {
                    Type::map(Type::Any)
                } else {
                    Type::labelled_map(ty, label.map(Into::into))
                }
            }
            Node::Union(branches) if !is_piggybank && branches.iter().all(Node::is_simple) => Type::Any,
            Node::Union(branches) => {
                let names: Vec<_> = branches.iter().map(|branch| self.schema.name_of(branch)).collect();
                let remedy = match branches.iter().all(Node::is_simple) {
                    true => "load it with Pig's own AvroStorage, not piggybank's",
                    false => "give AvroStorage a schema without that field",
                };
                return Err(format!(
                    "{field} is an Avro union of {}, which has no Pig type; {remedy}",
                    names.join(", ")
                ));
            }
            _ => simple_type(node).unwrap_or(if is_piggybank { Type::Int } else { Type::Any }),
        })
    }

    fn record(&mut self, at: usize) -> Result<Shape, String> {
        let record = &self.schema.records[at];
        if self.open.contains(&at) && !self.allows_recursion {
            let name = &record.name;
            return Err(format!(
                "the Avro schema is recursive: {name} contains itself; allow that with AvroStorage('', '-r')"
            ));
        }
        if self.open.contains(&at) || record.fields.is_empty() {
            return Ok(Shape::Ragged(Content::Any));
        }
        self.open.push(at);
        let fields = record
            .fields
            .iter()
            .map(|field| Ok(Field::new(&field.name, self.pig_type(&field.node, &field.name)?)));
        let shape = fields.collect::<Result<_, String>>().map(Shape::Known);
        self.open.pop();
        shape
    }

    fn bag(&mut self, item: &Node, field: &str) -> Result<Type, String> {
        let name = self.schema.name_of(item);
        let (shape, tuple_name) = match (item, self.dialect) {
            (Node::Record(record), Dialect::BuiltIn) => (self.record(*record)?, Some(name)),
            (Node::Record(record), Dialect::Piggybank) => (self.record(*record)?, Some(ITEM)),
            (_, Dialect::Piggybank) => {
                (Shape::of([Field::new(ITEM, self.pig_type(item, field)?)]), Some(WRAPPER))
            }
            (Node::Array(_) | Node::Map(_), _) => {
                (Shape::of([Field::new(name, self.pig_type(item, field)?)]), Some(name))
            }
            _ => (Shape::unnamed([self.pig_type(item, field)?]), None),
        };
        Ok(Type::Bag(shape, tuple_name.map(Into::into)))
    }
}
