//! The Avro schema that a STORE writes when it is given none.

use pigiron_types::{Field, Shape, Type};
use serde_json::json;

use super::options::{Dialect, Options};
use super::schema::{Member, Node, Schema, parse_json, short_name};
use crate::binary::names::fields_of;
use crate::error::{Result, StorageError, invalid};

/// `definitions` has the types that piggybank's `def:NAME` may refer to.
pub fn derive(shape: &Shape, options: &Options, definitions: Schema) -> Result<Schema> {
    let mut deriver = Deriver { schema: definitions, options };
    let fields = fields_of("AvroStorage", shape, "the relation")?;
    deriver.schema.root = match fields {
        [only] if options.dialect == Dialect::Piggybank && options.field_types.is_empty() => {
            deriver.optional(&only.ty, only.name.as_deref().unwrap_or("$0"), !options.forbids_nulls)?
        }
        _ => {
            let name = deriver.avro_name(options.record_name.as_deref().unwrap_or("pig_output"))?;
            deriver.record(fields, &name, &options.field_types)?
        }
    };
    Ok(deriver.schema)
}

struct Deriver<'a> {
    schema: Schema,
    options: &'a Options,
}

impl Deriver<'_> {
    fn is_piggybank(&self) -> bool {
        self.options.dialect == Dialect::Piggybank
    }

    fn avro_name(&self, name: &str) -> Result<String> {
        let name = if self.options.replaces_colons { name.replace("::", "__") } else { name.to_owned() };
        if name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && !name.starts_with(|c: char| c.is_ascii_digit())
        {
            return Ok(name);
        }
        let or_option =
            if name.contains("::") && !self.is_piggybank() { ", or use AvroStorage('', '-d')" } else { "" };
        invalid(format!("the name {name} is not allowed in Avro; rename it with AS{or_option}"))
    }

    fn record(&mut self, fields: &[Field], name: &str, given: &[(usize, String)]) -> Result<Node> {
        let mut members = Vec::new();
        for (at, field) in fields.iter().enumerate() {
            let name = match &field.name {
                Some(name) => self.avro_name(name)?,
                None => format!("{}_{at}", if self.is_piggybank() { "FIELD" } else { name }),
            };
            let node = match given.iter().find(|(field, _)| *field == at) {
                Some((_, text)) => self.given(text, &field.ty, &name)?,
                None => self.optional(&field.ty, &name, !self.options.forbids_nulls)?,
            };
            members.push(Member::new(name, node));
        }
        // A name may be used again only for the same fields.
        let namespace =
            self.options.namespace.as_ref().map_or(String::new(), |namespace| format!("{namespace}."));
        let mut number = 0;
        loop {
            let name = match number {
                _ if self.is_piggybank() => format!("TUPLE_{number}"),
                0 => format!("{namespace}{name}"),
                _ => format!("{namespace}{name}_{number}"),
            };
            match self.schema.find(&name) {
                None => return Ok(self.schema.add_record(&name, members)),
                Some(Node::Record(at)) if self.schema.records[*at].fields == members => {
                    return Ok(Node::Record(*at));
                }
                Some(_) => number += 1,
            }
        }
    }

    /// The type that piggybank's `fieldN` gives.
    fn given(&mut self, text: &str, ty: &Type, name: &str) -> Result<Node> {
        if text.eq_ignore_ascii_case("NOTNULL") {
            return self.optional(ty, name, false);
        }
        let Some(path) = text.strip_prefix("def:") else {
            let json = parse_json(text.as_bytes()).unwrap_or_else(|_| json!(text));
            return self.schema.add(&json).map_err(StorageError::Invalid);
        };
        let schema = &self.schema;
        let named = schema.named.iter().find(|(name, _)| short_name(name) == path).map(|(_, node)| node);
        let field = path.split('.').try_fold(&schema.root, |node, name| {
            let Node::Record(at) = node.without_null() else { return None };
            schema.records[*at].fields.iter().find(|field| field.name == name).map(|field| &field.node)
        });
        match named.or(field) {
            Some(node) => Ok(node.clone()),
            None => invalid(format!(
                "{path} is no type or field of the schema that 'data' or 'schema_file' names"
            )),
        }
    }

    fn optional(&mut self, ty: &Type, name: &str, allows_null: bool) -> Result<Node> {
        let node = match ty {
            Type::Boolean => Node::Boolean,
            Type::Int => Node::Int,
            Type::Long | Type::DateTime => Node::Long,
            Type::Float => Node::Float,
            Type::Double => Node::Double,
            Type::CharArray => Node::String,
            Type::Bytes | Type::Any => Node::Bytes,
            Type::BigInteger | Type::BigDecimal => {
                return invalid(format!(
                    "AvroStorage cannot store the {ty} {name}; cast it to chararray or double"
                ));
            }
            Type::Tuple(shape) => {
                self.record(fields_of("AvroStorage", shape, &format!("the tuple {name}"))?, name, &[])?
            }
            Type::Bag(shape, tuple) => {
                let fields = fields_of("AvroStorage", shape, &format!("the bag {name}"))?;
                let item = match (self.options.dialect, fields) {
                    (Dialect::BuiltIn, _) => self.record(fields, name, &[])?,
                    (_, [only]) if tuple.as_deref() == Some("PIG_WRAPPER") => {
                        self.optional(&only.ty, name, allows_null)?
                    }
                    _ => self.optional(&Type::Tuple(shape.clone()), name, allows_null)?,
                };
                Node::Array(item.into())
            }
            Type::Map(values) if values.has_schema() => {
                Node::Map(self.optional(values, name, allows_null)?.into())
            }
            Type::Map(_) => {
                return invalid(format!(
                    "AvroStorage cannot store the map {name}, whose values are untyped; cast it, as in \
                     (map[chararray]){name}, or give a schema"
                ));
            }
        };
        Ok(if allows_null { node.or_null() } else { node })
    }
}
