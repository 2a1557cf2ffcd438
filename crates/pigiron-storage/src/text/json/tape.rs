//! The values of a buffer's lines in the order of the text. An object or array is followed by what it holds.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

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
    /// Without its quotes, and empty in an array.
    pub key: Span,
    /// A text's without its quotes, and empty for null.
    pub value: Span,
    /// The first node after all that this one holds.
    pub next: NodeId,
    pub kind: Kind,
    pub is_key_escaped: bool,
}

#[derive(Clone, Copy)]
pub struct Tape<'a> {
    /// With its padding.
    pub text: &'a [u8],
    pub nodes: &'a [Node],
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
            next = self.node(child).next;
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
    pub fn key(self, id: NodeId) -> Cow<'a, [u8]> {
        let Node { key, is_key_escaped, .. } = self.node(id);
        if !is_key_escaped {
            return self.text[key.range()].into();
        }
        let mut text = Vec::new();
        unescape(&self.text[key.range()], &mut text);
        text.into()
    }

    /// Appends the members of an object. Of those with one key, the last counts.
    pub fn push_entries(self, object: NodeId, entries: &mut Vec<NodeId>) {
        let (start, mut seen, mut may_repeat) = (entries.len(), [0u64; 64], false);
        for member in self.children(object) {
            let hash = FixedState::default().hash_one(self.key(member)) as usize;
            let (word, bit) = (&mut seen[hash / 64 % 64], 1 << (hash % 64));
            may_repeat |= *word & bit != 0;
            *word |= bit;
            entries.push(member);
        }
        if may_repeat {
            let members = entries.split_off(start);
            let last: HashMap<_, _> = members.iter().map(|member| (self.key(*member), *member)).collect();
            entries.extend(members.iter().filter(|member| last.get(&self.key(**member)) == Some(member)));
        }
    }
}
