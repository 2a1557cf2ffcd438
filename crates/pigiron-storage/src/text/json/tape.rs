//! The values of a buffer's lines in the order of the text. An object or array is followed by what it holds.

use foldhash::HashMap;

use super::keys::{KeyId, Keys};
use super::strings::unescape;
use crate::text::index::Span;

/// A place on the tape.
pub type NodeId = u32;

/// The first node, which stands for any value that a line lacks.
pub const ABSENT: NodeId = 0;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    Null,
    Boolean,
    /// A whole number of up to 9 digits.
    Int,
    /// Of up to 18.
    Long,
    /// Any other number.
    Decimal,
    Text,
    EscapedText,
    Object,
    Array,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Node {
    /// An element has its array's.
    pub key: KeyId,
    /// A text's without its quotes, and empty for null.
    pub value: Span,
    /// The first node after all that this one holds.
    pub next: NodeId,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub struct Tape<'a> {
    pub text: &'a [u8],
    pub nodes: &'a [Node],
    pub keys: &'a Keys,
}

impl<'a> Tape<'a> {
    #[inline(always)]
    pub fn node(self, id: NodeId) -> &'a Node {
        &self.nodes[id as usize]
    }

    /// The members of an object or the elements of an array; nothing for other values.
    #[inline(always)]
    pub fn children(self, id: NodeId) -> impl Iterator<Item = NodeId> + Clone + 'a {
        let (mut next, end) = (id + 1, self.node(id).next);
        std::iter::from_fn(move || {
            let child = Some(next).filter(|child| *child < end)?;
            let node = self.node(child);
            // A branch that the CPU can guess, so that it need not wait for each node to find the next.
            next = if matches!(node.kind, Kind::Object | Kind::Array) {
                std::hint::cold_path();
                node.next
            } else {
                child + 1
            };
            Some(child)
        })
    }

    /// As the line has it.
    #[inline(always)]
    pub fn raw(self, id: NodeId) -> &'a [u8] {
        &self.text[self.node(id).value.range()]
    }

    /// Appends a text's characters, and any other value as the line has it.
    #[inline]
    pub fn write_value(self, id: NodeId, out: &mut Vec<u8>) {
        match self.node(id).kind {
            Kind::EscapedText => unescape(self.raw(id), out),
            _ => out.extend_from_slice(self.raw(id)),
        }
    }

    #[inline]
    pub fn key(self, id: NodeId) -> &'a str {
        self.keys.name(self.node(id).key)
    }

    /// Appends members of one object. Of those with one key, the last counts.
    #[inline]
    pub fn push_entries(self, members: impl Iterator<Item = NodeId>, entries: &mut Vec<NodeId>) {
        let (start, mut seen, mut may_repeat) = (entries.len(), [0u64; 8], false);
        for member in members {
            let key = self.node(member).key as usize;
            let (word, bit) = (&mut seen[key / 64 % 8], 1 << (key % 64));
            may_repeat |= *word & bit != 0;
            *word |= bit;
            entries.push(member);
        }
        if may_repeat {
            let members = entries.split_off(start);
            let last: HashMap<_, _> =
                members.iter().map(|member| (self.node(*member).key, *member)).collect();
            entries
                .extend(members.iter().filter(|member| last.get(&self.node(**member).key) == Some(member)));
        }
    }
}
