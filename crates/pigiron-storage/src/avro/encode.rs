//! Pig's values in Avro's encoding, by a schema whose fields are matched by position.

use pigiron_values::{Cell, print};

use super::schema::{Member, Node, Schema};
use super::values::{put_bytes, put_long};

/// A value that its Avro type cannot hold.
pub struct Misfit {
    /// The innermost first.
    fields: Vec<String>,
    value: String,
    expected: String,
}

type Outcome = Result<(), Box<Misfit>>;

const SHOWN_CHARACTERS: usize = 60;

impl std::fmt::Display for Misfit {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let path: Vec<_> = self.fields.iter().rev().map(String::as_str).collect();
        let place = if path.is_empty() { "a row".into() } else { format!("the field {}", path.join(".")) };
        write!(f, "{place} is {}, which does not fit the Avro type {}", self.value, self.expected)
    }
}

#[cold]
fn misfit(schema: &Schema, node: &Node, cell: Cell) -> Box<Misfit> {
    let shown: String = cell.to_string().chars().take(SHOWN_CHARACTERS).collect();
    let value = match cell {
        Cell::Null => "null".into(),
        Cell::Text(_) => format!("the chararray '{shown}'"),
        Cell::Bytes(_) => format!("the bytearray '{shown}'"),
        _ => shown,
    };
    let names: Vec<_> = node.branches().iter().map(|branch| schema.name_of(branch)).collect();
    Box::new(Misfit { fields: Vec::new(), value, expected: names.join(" or ") })
}

/// Values beyond the record's fields are left out, as in Pig.
pub fn record<'a>(
    schema: &Schema,
    at: usize,
    mut cells: impl Iterator<Item = Cell<'a>>,
    out: &mut Vec<u8>,
) -> Outcome {
    for field in &schema.records[at].fields {
        value(schema, &field.node, cells.next().unwrap_or(Cell::Null), out).map_err(|mut misfit| {
            misfit.fields.push(field.name.clone());
            misfit
        })?;
    }
    Ok(())
}

pub fn value(schema: &Schema, node: &Node, cell: Cell, out: &mut Vec<u8>) -> Outcome {
    let cell = unwrapped(node, cell);
    let branch = match node {
        Node::Union(branches) => {
            let Some(at) = choose(schema, branches, &cell) else { return Err(misfit(schema, node, cell)) };
            put_long(at as i64, out);
            &branches[at]
        }
        _ => node,
    };
    match (branch, cell) {
        (Node::Null, Cell::Null) => {}
        (Node::Int | Node::Long, Cell::Int(value)) => put_long(value.into(), out),
        (Node::Long, Cell::Long(value)) => put_long(value, out),
        (Node::Double, Cell::Double(value)) => out.extend(value.to_le_bytes()),
        (Node::String, Cell::Text(bytes)) | (Node::Bytes, Cell::Bytes(bytes)) => put_bytes(bytes, out),
        (Node::Record(at), Cell::Tuple(members)) => record(schema, *at, members, out)?,
        (Node::Array(node), Cell::Bag(items)) | (Node::Map(node), Cell::Map(items)) => {
            let count = items.clone().count();
            if count > 0 {
                put_long(count as i64, out);
            }
            for mut item in items {
                if let Node::Map(_) = branch {
                    let (key, entry) = item.entry();
                    value(schema, &Node::String, key, out)?;
                    item = entry;
                }
                value(schema, node, item, out)?;
            }
            put_long(0, out);
        }
        (_, cell) => converted(branch, &cell, out).ok_or_else(|| misfit(schema, node, cell))?,
    }
    Ok(())
}

/// A tuple of one member stands for that member where no record is expected, as in a bag of scalars.
#[inline]
fn unwrapped<'a>(node: &Node, cell: Cell<'a>) -> Cell<'a> {
    match &cell {
        Cell::Tuple(members)
            if !node.branches().iter().any(|node| matches!(node, Node::Record(_)))
                && members.clone().count() == 1 =>
        {
            members.clone().next().unwrap_or(Cell::Null)
        }
        _ => cell,
    }
}

/// The branch of the value's own type, or else the first that it converts to.
#[inline]
fn choose(schema: &Schema, branches: &[Node], cell: &Cell) -> Option<usize> {
    let is_own = |node: &Node| match (node, cell) {
        (Node::Record(at), Cell::Tuple(members)) => {
            let fields = &schema.records[*at].fields;
            let fits =
                |(field, cell): (&Member, Cell)| choose(schema, field.node.branches(), &cell).is_some();
            fields.len() == members.clone().count() && fields.iter().zip(members.clone()).all(fits)
        }
        _ => matches!(
            (node, cell),
            (Node::Null, Cell::Null)
                | (Node::Boolean, Cell::Boolean(_))
                | (Node::Int, Cell::Int(_))
                | (Node::Long, Cell::Long(_) | Cell::DateTime(_))
                | (Node::Float, Cell::Float(_))
                | (Node::Double, Cell::Double(_))
                | (Node::Bytes, Cell::Bytes(_))
                | (Node::String, Cell::Text(_))
                | (Node::Array(_), Cell::Bag(_))
                | (Node::Map(_), Cell::Map(_))
        ),
    };
    match branches {
        [Node::Null, _] => Some(usize::from(!cell.is_null())),
        [_, Node::Null] => Some(usize::from(cell.is_null())),
        _ => (branches.iter().position(is_own))
            .or_else(|| branches.iter().position(|node| converted(node, cell, &mut Vec::new()).is_some())),
    }
}

/// The rarer simple values, and those of another type than the schema's.
fn converted(node: &Node, cell: &Cell, out: &mut Vec<u8>) -> Option<()> {
    let (whole, real) = match *cell {
        Cell::Int(value) => (Some(value.into()), Some(value.into())),
        Cell::Long(value) => (Some(value), Some(value as f64)),
        Cell::Float(value) => (Some(value as i64), Some(value.into())),
        Cell::Double(value) => (Some(value as i64), Some(value)),
        Cell::DateTime(value) => (Some(value.millis), None),
        _ => (None, None),
    };
    match (node, cell) {
        (Node::Boolean, Cell::Boolean(value)) => out.push((*value).into()),
        (Node::Boolean, Cell::Int(value)) => out.push((*value != 0).into()),
        (Node::Int, _) => put_long(i32::try_from(whole?).ok()?.into(), out),
        (Node::Long, _) => put_long(whole?, out),
        (Node::Float, _) => out.extend((real? as f32).to_le_bytes()),
        (Node::Double, _) => out.extend(real?.to_le_bytes()),
        (Node::String, Cell::Bytes(bytes)) => put_bytes(String::from_utf8_lossy(bytes).as_bytes(), out),
        (Node::Fixed(_, size), Cell::Bytes(bytes) | Cell::Text(bytes)) if bytes.len() == *size => {
            out.extend(*bytes)
        }
        (Node::Enum(_, symbols), Cell::Bytes(bytes) | Cell::Text(bytes)) => {
            put_long(symbols.iter().position(|symbol| symbol.as_bytes() == *bytes)? as i64, out)
        }
        (Node::Bytes, _) if !cell.is_null() => {
            let mut text = Vec::new();
            print::cell(cell.clone(), &mut text);
            put_bytes(&text, out);
        }
        _ => return None,
    }
    Some(())
}
