//! Piggybank's `multiple_schemas`: one schema that can read every file.

use super::schema::{Member, Node, Schema};
use crate::binary::MAX_DEPTH;

/// Numbers widen in this order, and become text beside text.
const WIDENING: [Node; 5] = [Node::Int, Node::Long, Node::Float, Node::Double, Node::String];

/// Makes `merged` cover `other` too.
pub fn merge(merged: &mut Schema, other: &Schema) -> Result<(), String> {
    let mut merger = Merger { shift: merged.records.len(), merged, open: Vec::new() };
    for record in &other.records {
        let field = |field: &Member| Member { node: merger.shifted(&field.node), ..field.clone() };
        let fields = record.fields.iter().map(field).collect();
        merger.merged.add_record(&record.name, fields);
    }
    let (root, other_root) = (merger.merged.root.clone(), merger.shifted(&other.root));
    merger.merged.root = merger.node(&root, &other_root, "the row")?;
    Ok(())
}

struct Merger<'a> {
    merged: &'a mut Schema,
    /// Where the other schema's records start among those of `merged`.
    shift: usize,
    /// The pairs of records that are being merged, and what each pair becomes.
    open: Vec<((usize, usize), Node)>,
}

impl Merger<'_> {
    fn shifted(&self, node: &Node) -> Node {
        match node {
            Node::Record(at) => Node::Record(at + self.shift),
            Node::Array(items) => Node::Array(self.shifted(items).into()),
            Node::Map(values) => Node::Map(self.shifted(values).into()),
            Node::Union(branches) => {
                Node::Union(branches.iter().map(|branch| self.shifted(branch)).collect())
            }
            simple => simple.clone(),
        }
    }

    /// Null is left out: whatever a reader's schema says, a null is read as one.
    fn node(&mut self, a: &Node, b: &Node, field: &str) -> Result<Node, String> {
        let rank = |node: &Node| match node {
            Node::Enum(..) => Some(WIDENING.len() - 1),
            _ => WIDENING.iter().position(|known| known == node),
        };
        Ok(match (a.without_null(), b.without_null()) {
            (a, b) if a == b => a.clone(),
            (Node::Null, other) | (other, Node::Null) => other.clone(),
            (Node::Record(a), Node::Record(b)) if self.open.len() < MAX_DEPTH => self.record(*a, *b)?,
            (Node::Array(a), Node::Array(b)) => Node::Array(self.node(a, b, field)?.into()),
            (Node::Map(a), Node::Map(b)) => Node::Map(self.node(a, b, field)?.into()),
            (a @ Node::Fixed(..), Node::Fixed(..)) => a.clone(),
            (a, b) => match rank(a).zip(rank(b)) {
                Some((a, b)) => WIDENING[a.max(b)].clone(),
                None => {
                    return Err(format!(
                        "{field} is {} in it, but {} in an earlier file",
                        b.keyword(),
                        a.keyword()
                    ));
                }
            },
        })
    }

    fn record(&mut self, a: usize, b: usize) -> Result<Node, String> {
        if let Some((_, merged)) = self.open.iter().find(|(pair, _)| *pair == (a, b)) {
            return Ok(merged.clone());
        }
        let (at, mut record) = (self.merged.records.len(), self.merged.records[a].clone());
        let node = self.merged.add_record(&record.name, Vec::new());
        self.open.push(((a, b), node.clone()));
        for field in self.merged.records[b].fields.clone() {
            match record.fields.iter_mut().find(|known| known.name == field.name) {
                Some(known) => {
                    known.node = self.node(&known.node, &field.node, &field.name)?;
                    known.default = known.default.take().or(field.default);
                }
                None => record.fields.push(field),
            }
        }
        self.open.pop();
        self.merged.records[at] = record;
        Ok(node)
    }
}
