//! Values on the tape to arrays, a column at a time. What a value of another form fills is null, and counted.

use arrow::array::ArrayRef;
use arrow::buffer::{BooleanBuffer, NullBuffer};
use pigiron_types::{Shape, Type};
use pigiron_values::{Converted, Lists, ListsBuilder, Settings, TextBuilder, recast, tuple_array};

use super::members::Matcher;
use super::tape::{ABSENT, Kind, NodeId, Tape};
use crate::error::Result;
use crate::text::columns::{counted, null_unless};
use crate::text::lines::Lines;

#[derive(Clone, Copy)]
pub struct Columns<'a> {
    pub lines: &'a Lines,
    pub tape: Tape<'a>,
    pub settings: &'a Settings,
}

impl Columns<'_> {
    pub fn build(self, values: &[NodeId], ty: &Type) -> Result<Converted> {
        let mut converted = match ty {
            Type::Tuple(shape) => {
                let objects =
                    BooleanBuffer::collect_bool(values.len(), |at| self.kind(values[at]) == Kind::Object);
                let only_objects = |(value, is_object)| if is_object { value } else { ABSENT };
                let values: Vec<_> = values.iter().copied().zip(&objects).map(only_objects).collect();
                self.tuples(&values, shape, Some(objects.into()))?
            }
            Type::Bag(shape, _) => {
                let push = |array, elements: &mut Vec<_>| elements.extend(self.tape.children(array));
                let (bags, elements) = self.lists(values, Kind::Array, push);
                listed(bags, self.tuples(&elements, shape, None)?, |bags| Ok(bags.into_bag()))?
            }
            Type::Map(of) => self.maps(values, |_| true, |members| self.build(members, of))?,
            Type::BigInteger => {
                return Ok(recast(self.scalars(values, &Type::BigDecimal)?, ty, self.settings)?);
            }
            _ => return self.scalars(values, ty),
        };
        converted.absorb(&counted(converted.array.clone(), |at| self.kind(values[at]) != Kind::Null));
        Ok(converted)
    }

    /// Of the members that `is_wanted` picks, whose values `build` makes.
    pub fn maps(
        self,
        values: &[NodeId],
        is_wanted: impl Fn(&NodeId) -> bool,
        build: impl Fn(&[NodeId]) -> Result<Converted>,
    ) -> Result<Converted> {
        let (maps, members) = self.lists(values, Kind::Object, |object, all| {
            self.tape.push_entries(self.tape.children(object).filter(&is_wanted), all)
        });
        let mut keys = TextBuilder::new(members.len());
        members.iter().for_each(|member| keys.push(self.tape.key(*member)));
        let values = build(&members)?;
        listed(
            maps,
            Converted { array: tuple_array(vec![keys.finish(), values.array], None), ..values },
            Lists::into_map,
        )
    }

    #[inline(always)]
    fn kind(self, value: NodeId) -> Kind {
        self.tape.node(value).kind
    }

    /// An object or array where a scalar belongs is its JSON text.
    fn scalars(self, values: &[NodeId], ty: &Type) -> Result<Converted> {
        let mut kinds = 0u16;
        let span = |value: &NodeId| {
            kinds |= 1 << self.kind(*value) as u8;
            self.tape.node(*value).value
        };
        let (spans, text): (Vec<_>, _) = (values.iter().map(span).collect(), self.lines.text(None));
        let has = |kind: Kind| kinds >> kind as u8 & 1 == 1;
        let converted = match has(Kind::EscapedText) {
            true => text.convert_rewritten(&spans, ty, self.settings, |at, _, out| {
                self.tape.write_value(values[at], out)
            })?,
            false => text.convert(&spans, ty, self.settings)?,
        };
        // An empty text is no number, so those are null already.
        match has(Kind::Null) && !ty.is_number() {
            true => null_unless(converted, |at| self.kind(values[at]) != Kind::Null),
            false => Ok(converted),
        }
    }

    /// A value that is no object is its tuple's first field.
    fn tuples(self, values: &[NodeId], shape: &Shape, nulls: Option<NullBuffer>) -> Result<Converted> {
        let is_object = |value: NodeId| self.kind(value) == Kind::Object;
        let Some(fields) = shape.fields() else {
            let (mut tuples, mut members) = (ListsBuilder::new(values.len()), Vec::new());
            for (at, value) in values.iter().copied().enumerate() {
                let is_valid = nulls.as_ref().is_none_or(|nulls| nulls.is_valid(at));
                match is_object(value) {
                    true => members.extend(self.tape.children(value)),
                    false => members.extend(is_valid.then_some(value)),
                }
                tuples.end(members.len(), is_valid);
            }
            return listed(tuples, self.scalars(&members, &Type::Bytes)?, Lists::into_ragged);
        };
        let (mut matcher, mut slots) = (Matcher::new(fields), vec![ABSENT; values.len() * fields.len()]);
        for (value, slots) in values.iter().zip(slots.chunks_exact_mut(fields.len())) {
            if is_object(*value) { matcher.assign(self.tape, *value, slots) } else { slots[0] = *value }
        }
        let member = |at: usize| {
            self.build(
                &slots.chunks_exact(fields.len()).map(|row| row[at]).collect::<Vec<_>>(),
                &fields[at].ty,
            )
        };
        let members = (0..fields.len()).map(member).collect::<Result<Vec<_>>>()?;
        let mut tuples =
            Converted::clean(tuple_array(members.iter().map(|member| member.array.clone()).collect(), nulls));
        members.iter().for_each(|member| tuples.absorb(member));
        Ok(tuples)
    }

    /// A run of items for each value of this kind, and null for the others.
    fn lists(
        self,
        values: &[NodeId],
        kind: Kind,
        push: impl Fn(NodeId, &mut Vec<NodeId>),
    ) -> (ListsBuilder, Vec<NodeId>) {
        let (mut lists, mut items) = (ListsBuilder::new(values.len()), Vec::new());
        for value in values {
            if self.kind(*value) == kind {
                push(*value, &mut items);
            }
            lists.end(items.len(), self.kind(*value) == kind);
        }
        (lists, items)
    }
}

fn listed(
    lists: ListsBuilder,
    items: Converted,
    finish: fn(Lists) -> pigiron_values::Result<ArrayRef>,
) -> Result<Converted> {
    let lists = lists.finish(items.array);
    let first_failure = items.first_failure.map(|item| lists.row_of(item));
    Ok(Converted { array: finish(lists)?, failures: items.failures, first_failure })
}
