//! Which member of an object is which field of a schema, and whether its value can be that field's.

use foldhash::HashMap;
use pigiron_types::{Field, Shape, Type};
use pigiron_values::datetime::{Zone, parse_strict_iso};
use pigiron_values::{big, parse};

use super::tape::{ABSENT, Kind, NodeId, Tape};

/// Members go by name if the object's keys include the schema's names, or are among them. Otherwise they go
/// by position, as they always do in Pig.
pub struct Matcher {
    names: HashMap<Vec<u8>, usize>,
    width: usize,
    /// Those of the object before, which most share.
    usual: Vec<Member>,
}

struct Member {
    key: Key,
    /// What `key` has no room for.
    key_rest: Vec<u8>,
    /// Beyond the schema if it is no field.
    field: usize,
}

/// Enough of a key as it is written that most compare without a loop.
#[derive(PartialEq)]
struct Key {
    head: u128,
    len: u32,
}

impl Key {
    #[inline(always)]
    fn of(tape: Tape<'_>, member: NodeId) -> (Key, &[u8]) {
        const HEADS: [u128; 17] = {
            let (mut masks, mut bytes) = ([0; 17], 1);
            while bytes <= 16 {
                masks[bytes] = u128::MAX >> (128 - 8 * bytes);
                bytes += 1;
            }
            masks
        };
        let span = tape.node(member).key;
        let (text, len) = (&tape.text[span.start as usize..], span.len as usize);
        let head = text.first_chunk().map_or(0, |bytes| u128::from_le_bytes(*bytes)) & HEADS[len.min(16)];
        (Key { head, len: span.len }, if len > 16 { &text[16..len] } else { &[] })
    }
}

impl Matcher {
    pub fn new(fields: &[Field]) -> Matcher {
        let name = |(at, field): (usize, &Field)| Some((field.name.as_deref()?.into(), at));
        Matcher {
            names: fields.iter().enumerate().filter_map(name).collect(),
            width: fields.len(),
            usual: Vec::new(),
        }
    }

    /// Puts an object's members into the slots of their fields, which must all be [`ABSENT`].
    #[inline]
    pub fn assign(&mut self, tape: Tape, object: NodeId, slots: &mut [NodeId]) {
        if !self.assign_as_usual(tape, object, slots) {
            slots.fill(ABSENT);
            self.learn(tape, object);
            self.assign_as_usual(tape, object, slots);
        }
    }

    #[inline(always)]
    fn assign_as_usual(&self, tape: Tape, object: NodeId, slots: &mut [NodeId]) -> bool {
        let mut members = tape.children(object);
        for usual in &self.usual {
            let Some(member) = members.next() else { return false };
            let (key, rest) = Key::of(tape, member);
            if key != usual.key || !(rest.is_empty() || *rest == usual.key_rest) {
                return false;
            }
            if let Some(slot) = slots.get_mut(usual.field) {
                *slot = member;
            }
        }
        members.next().is_none()
    }

    #[inline(never)]
    fn learn(&mut self, tape: Tape, object: NodeId) {
        let member = |member: NodeId| {
            let (key, rest) = Key::of(tape, member);
            let field = self.names.get(&*tape.key(member)).copied().unwrap_or(self.width);
            Member { key, key_rest: rest.to_vec(), field }
        };
        self.usual.clear();
        self.usual.extend(tape.children(object).map(member));
        if self.usual.iter().any(|member| member.field == self.width) {
            let mut is_named = vec![false; self.width + 1];
            self.usual.iter().for_each(|member| is_named[member.field] = true);
            if is_named.contains(&false) {
                self.usual.iter_mut().enumerate().for_each(|(at, member)| member.field = at);
            }
        }
    }
}

/// Tells the values at which Pig stops reading a line.
struct Check {
    ty: Type,
    /// A bit for each [`Kind`] that always passes.
    passing: u16,
    /// For a tuple, or for a bag's.
    members: Option<Box<TupleCheck>>,
    slots: Vec<NodeId>,
}

pub struct TupleCheck {
    matcher: Matcher,
    checks: Vec<Check>,
}

impl TupleCheck {
    /// It checks the first `checked` fields only.
    pub fn new(fields: &[Field], checked: usize) -> TupleCheck {
        let checks = fields.iter().take(checked).map(|field| Check::new(&field.ty)).collect();
        TupleCheck { matcher: Matcher::new(fields), checks }
    }

    /// Assigns an object's members, and gives the first field whose value fails.
    #[inline]
    pub fn assign(&mut self, tape: Tape, object: NodeId, slots: &mut [NodeId]) -> Option<usize> {
        self.matcher.assign(tape, object, slots);
        self.checks.iter_mut().zip(slots).position(|(check, slot)| !check.passes(tape, *slot))
    }

    /// `value` is an object, or else as in an array of scalars the first field.
    fn passes(&mut self, tape: Tape, value: NodeId, slots: &mut Vec<NodeId>) -> bool {
        if tape.node(value).kind != Kind::Object {
            return self.checks[0].passes(tape, value);
        }
        slots.clear();
        slots.resize(self.checks.len(), ABSENT);
        self.assign(tape, value, slots).is_none()
    }
}

impl Check {
    fn new(ty: &Type) -> Check {
        let only =
            |kinds: &[Kind]| kinds.iter().fold(1 << Kind::Null as u8, |bits, kind| bits | 1 << *kind as u8);
        let (passing, fields) = match ty {
            Type::Boolean => (only(&[Kind::Boolean]), None),
            Type::Int => (only(&[Kind::Int]), None),
            Type::Long | Type::BigDecimal => (only(&[Kind::Int, Kind::Long]), None),
            Type::Float | Type::Double | Type::BigInteger => {
                (only(&[Kind::Int, Kind::Long, Kind::Decimal]), None)
            }
            Type::DateTime => (only(&[]), None),
            Type::Tuple(Shape::Known(fields)) => (!(1 << Kind::Object as u8), Some(fields)),
            Type::Bag(Shape::Known(fields), _) => (!(1 << Kind::Array as u8), Some(fields)),
            _ => (u16::MAX, None),
        };
        let members = fields.map(|fields| Box::new(TupleCheck::new(fields, fields.len())));
        let is_harmless = |tuple: &TupleCheck| tuple.checks.iter().all(|check| check.passing == u16::MAX);
        let passing = if members.as_deref().is_some_and(is_harmless) { u16::MAX } else { passing };
        Check { ty: ty.clone(), passing, members, slots: Vec::new() }
    }

    #[inline(always)]
    fn passes(&mut self, tape: Tape, value: NodeId) -> bool {
        self.passing >> tape.node(value).kind as u8 & 1 == 1 || self.passes_when_read(tape, value)
    }

    #[inline(never)]
    fn passes_when_read(&mut self, tape: Tape, value: NodeId) -> bool {
        let (kind, mut unescaped) = (tape.node(value).kind, Vec::new());
        if let Some(tuple) = &mut self.members {
            return match kind {
                Kind::Array => {
                    tape.children(value).all(|element| tuple.passes(tape, element, &mut self.slots))
                }
                _ => tuple.passes(tape, value, &mut self.slots),
            };
        }
        let text = if kind == Kind::EscapedText {
            tape.write_value(value, &mut unescaped);
            &unescaped
        } else {
            tape.raw(value)
        };
        let is_number = matches!(kind, Kind::Long | Kind::Decimal);
        match self.ty {
            Type::Int => is_number && parse::int(text).is_some(),
            Type::Long => is_number && parse::long(text).is_some(),
            Type::BigDecimal => big::parse_decimal(text).is_some(),
            Type::DateTime => parse_strict_iso(text, Zone::UTC).is_some(),
            _ => false,
        }
    }
}
