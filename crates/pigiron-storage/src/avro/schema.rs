//! Avro schemas, from and to JSON. Logical types are ignored, as in Pig.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::binary::MAX_DEPTH;

/// A few named types can stand for a vast tree, and every reader of a schema walks that tree.
const MAX_EXPANDED_NODES: usize = 500_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Node {
    #[default]
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Bytes,
    String,
    Fixed(Arc<str>, usize),
    Enum(Arc<str>, Arc<[String]>),
    Array(Arc<Node>),
    Map(Arc<Node>),
    Union(Arc<[Node]>),
    /// One of the schema's records, which may contain itself.
    Record(usize),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    pub root: Node,
    pub records: Vec<Record>,
    /// The records, enums and fixed types, by their full names.
    pub named: Vec<(Arc<str>, Node)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// With its namespace.
    pub name: Arc<str>,
    pub fields: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: String,
    pub node: Node,
    pub aliases: Vec<String>,
    pub default: Option<Json>,
}

const PRIMITIVES: [Node; 8] =
    [Node::Null, Node::Boolean, Node::Int, Node::Long, Node::Float, Node::Double, Node::Bytes, Node::String];

impl Node {
    pub fn keyword(&self) -> &'static str {
        match self {
            Node::Null => "null",
            Node::Boolean => "boolean",
            Node::Int => "int",
            Node::Long => "long",
            Node::Float => "float",
            Node::Double => "double",
            Node::Bytes => "bytes",
            Node::String => "string",
            Node::Fixed(..) => "fixed",
            Node::Enum(..) => "enum",
            Node::Array(_) => "array",
            Node::Map(_) => "map",
            Node::Union(_) => "union",
            Node::Record(_) => "record",
        }
    }

    /// A union's types, or else this one.
    pub fn branches(&self) -> &[Node] {
        if let Node::Union(branches) = self { branches } else { std::slice::from_ref(self) }
    }

    /// The type itself, where a union only adds null to it.
    pub fn without_null(&self) -> &Node {
        match self.branches() {
            [only] | [Node::Null, only] | [only, Node::Null] => only,
            _ => self,
        }
    }

    pub fn or_null(self) -> Node {
        Node::Union([Node::Null, self].into())
    }

    pub fn is_simple(&self) -> bool {
        !matches!(self, Node::Array(_) | Node::Map(_) | Node::Union(_) | Node::Record(_))
    }
}

impl Member {
    pub fn new(name: String, node: Node) -> Member {
        Member { name, node, aliases: Vec::new(), default: None }
    }
}

impl Record {
    /// Where this record has the field that a reader's schema asks for.
    pub fn position_of(&self, wanted: &Member) -> Option<usize> {
        let position = |name: &String| self.fields.iter().position(|field| field.name == *name);
        wanted.aliases.iter().chain([&wanted.name]).find_map(position)
    }
}

pub fn short_name(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

impl Schema {
    pub fn parse(text: &[u8]) -> Result<Schema, String> {
        let mut schema = Schema::default();
        schema.root = schema.add(&parse_json(text)?)?;
        Ok(schema)
    }

    /// A type that may use the named types of this schema.
    pub fn add(&mut self, json: &Json) -> Result<Node, String> {
        let node = self.node(json, "")?;
        match self.fits(&node, &mut Vec::new(), 0, &mut { MAX_EXPANDED_NODES }) {
            true => Ok(node),
            false => Err(format!(
                "the Avro schema is over the limit of {MAX_EXPANDED_NODES} fields or {MAX_DEPTH} levels"
            )),
        }
    }

    pub fn add_record(&mut self, name: &str, fields: Vec<Member>) -> Node {
        let node = Node::Record(self.records.len());
        self.records.push(Record { name: name.into(), fields });
        self.named.push((name.into(), node.clone()));
        node
    }

    pub fn find(&self, name: &str) -> Option<&Node> {
        self.named.iter().find(|(known, _)| **known == *name).map(|(_, node)| node)
    }

    /// A named type's name without its namespace, and any other's keyword.
    pub fn name_of<'a>(&'a self, node: &'a Node) -> &'a str {
        self.full_name(node).map_or(node.keyword(), short_name)
    }

    fn full_name<'a>(&'a self, node: &'a Node) -> Option<&'a str> {
        match node {
            Node::Fixed(name, _) | Node::Enum(name, _) => Some(name),
            Node::Record(record) => Some(&self.records[*record].name),
            _ => None,
        }
    }

    fn node(&mut self, json: &Json, namespace: &str) -> Result<Node, String> {
        let object = match json {
            Json::String(name) => {
                let primitive = PRIMITIVES.into_iter().find(|primitive| primitive.keyword() == name);
                let named = || self.find(&format!("{namespace}.{name}")).or_else(|| self.find(name)).cloned();
                return primitive
                    .or_else(named)
                    .ok_or_else(|| format!("the Avro type {name} is not defined"));
            }
            Json::Array(branches) if !branches.iter().any(Json::is_array) => {
                let branches = branches.iter().map(|branch| self.node(branch, namespace));
                return branches.collect::<Result<_, _>>().map(Node::Union);
            }
            Json::Object(_) => json,
            _ => return Err(format!("{json} is not an Avro type")),
        };
        let kind = required(object, "type", Some)?;
        let mut inner = |key| self.node(required(object, key, Some)?, namespace).map(Arc::new);
        match kind.as_str() {
            Some("array") => inner("items").map(Node::Array),
            Some("map") => inner("values").map(Node::Map),
            Some(kind @ ("record" | "error" | "enum" | "fixed")) => self.named_node(kind, object, namespace),
            _ => self.node(kind, namespace),
        }
    }

    fn named_node(&mut self, kind: &str, object: &Json, namespace: &str) -> Result<Node, String> {
        let name = required(object, "name", Json::as_str)?;
        let name: Arc<str> = match object["namespace"].as_str().unwrap_or(namespace) {
            namespace if namespace.is_empty() || name.contains('.') => name.into(),
            namespace => format!("{namespace}.{name}").into(),
        };
        let node = match kind {
            "enum" => Node::Enum(name.clone(), required(object, "symbols", texts)?.into()),
            "fixed" => Node::Fixed(name.clone(), required(object, "size", Json::as_u64)? as usize),
            _ => {
                let (at, node) = (self.records.len(), self.add_record(&name, Vec::new()));
                let namespace = name.rsplit_once('.').map_or("", |(namespace, _)| namespace);
                for field in required(object, "fields", Json::as_array)? {
                    let member = Member {
                        name: required(field, "name", Json::as_str)?.to_owned(),
                        node: self.node(required(field, "type", Some)?, namespace)?,
                        aliases: texts(&field["aliases"]).unwrap_or_default(),
                        default: field.get("default").cloned(),
                    };
                    self.records[at].fields.push(member);
                }
                return Ok(node);
            }
        };
        self.named.push((name, node.clone()));
        Ok(node)
    }

    fn fits(&self, node: &Node, open: &mut Vec<usize>, depth: usize, budget: &mut usize) -> bool {
        *budget = budget.saturating_sub(1);
        match node {
            _ if *budget == 0 || depth > MAX_DEPTH => false,
            Node::Array(inner) | Node::Map(inner) => self.fits(inner, open, depth + 1, budget),
            Node::Union(branches) => branches.iter().all(|branch| self.fits(branch, open, depth + 1, budget)),
            Node::Record(record) if !open.contains(record) => {
                open.push(*record);
                let mut fields = self.records[*record].fields.iter();
                let fits = fields.all(|field| self.fits(&field.node, open, depth + 1, budget));
                open.pop();
                fits
            }
            _ => true,
        }
    }

    pub fn to_json(&self) -> String {
        self.json(&self.root, &mut HashSet::new()).to_string()
    }

    /// A named type is spelt out where it is first used.
    fn json<'a>(&'a self, node: &'a Node, defined: &mut HashSet<&'a str>) -> Json {
        let mut json = match node {
            _ if self.full_name(node).is_some_and(|name| !defined.insert(name)) => {
                return json!(self.full_name(node));
            }
            Node::Union(branches) => return branches.iter().map(|node| self.json(node, defined)).collect(),
            Node::Fixed(_, size) => json!({"size": size}),
            Node::Enum(_, symbols) => json!({"symbols": symbols[..]}),
            Node::Array(items) => json!({"items": self.json(items, defined)}),
            Node::Map(values) => json!({"values": self.json(values, defined)}),
            Node::Record(record) => {
                let field = |field: &'a Member| {
                    let mut json = json!({"name": field.name, "type": self.json(&field.node, defined)});
                    if let Some(default) = &field.default {
                        json["default"] = default.clone();
                    }
                    json
                };
                json!({"fields": self.records[*record].fields.iter().map(field).collect::<Json>()})
            }
            _ => return json!(node.keyword()),
        };
        json["type"] = json!(node.keyword());
        if let Some(name) = self.full_name(node) {
            let (namespace, name) = name.rsplit_once('.').unwrap_or(("", name));
            json["name"] = json!(name);
            if !namespace.is_empty() {
                json["namespace"] = json!(namespace);
            }
        }
        json
    }
}

/// Java's parser also takes comments, which schema files often have, and line breaks inside a text.
pub fn parse_json(text: &[u8]) -> Result<Json, String> {
    let (mut plain, mut rest, mut is_quoted) = (Vec::with_capacity(text.len()), text, false);
    while let [byte, after @ ..] = rest {
        let past =
            |end: &[u8]| memchr::memmem::find(after, end).map_or(&[][..], |at| &after[at + end.len()..]);
        rest = match (byte, after) {
            (b'/', [b'/', ..]) if !is_quoted => past(b"\n"),
            (b'/', [b'*', ..]) if !is_quoted => past(b"*/"),
            (b'\\', [escaped, after @ ..]) => {
                plain.extend([byte, escaped]);
                after
            }
            _ => {
                is_quoted ^= *byte == b'"';
                plain.push(if is_quoted && byte.is_ascii_control() { b' ' } else { *byte });
                after
            }
        };
    }
    serde_json::from_slice(&plain).map_err(|error| format!("the Avro schema is not JSON: {error}"))
}

fn required<'a, T>(object: &'a Json, key: &str, read: fn(&'a Json) -> Option<T>) -> Result<T, String> {
    object.get(key).and_then(read).ok_or_else(|| match object["name"].as_str() {
        Some(name) => format!("{name} in the Avro schema has no valid \"{key}\""),
        None => format!("a type in the Avro schema has no valid \"{key}\""),
    })
}

fn texts(json: &Json) -> Option<Vec<String>> {
    json.as_array()?.iter().map(|text| text.as_str().map(str::to_owned)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_comments_and_recursion_survive_printing() {
        let text = br#"/* A list. */ {"type": "record", "name": "Link", "namespace": "a.b", "fields": [
            {"name": "state", "type": {"type": "enum", "name": "State", "symbols": ["x//y"]}}, // Used twice.
            {"name": "states", "type": {"type": "map", "values": "a.b.State"}},
            {"name": "next", "type": ["null", "Link"], "default": null}]}"#;
        let schema = Schema::parse(text).unwrap();
        assert_eq!(schema.records[0].fields[2].node, Node::Record(0).or_null());
        assert_eq!(Schema::parse(schema.to_json().as_bytes()).unwrap(), schema);
    }

    #[test]
    fn a_short_schema_that_stands_for_a_vast_one_is_refused() {
        let mut json = json!({"type": "record", "name": "r0", "fields": []});
        for level in 1..30 {
            let fields =
                json!([{"name": "a", "type": json}, {"name": "b", "type": format!("r{}", level - 1)}]);
            json = json!({"type": "record", "name": format!("r{level}"), "fields": fields});
        }
        assert!(Schema::parse(json.to_string().as_bytes()).unwrap_err().contains("limit"));
    }
}
