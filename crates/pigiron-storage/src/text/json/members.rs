//! Which member of an object is which field of a schema, and whether its value can be that field's.

use std::sync::Arc;

use foldhash::HashMap;
use pigiron_types::{Field, Shape, Type};
use pigiron_values::datetime::{Zone, parse_strict_iso};
use pigiron_values::{big, parse};

use super::keys::KeyId;
use super::tape::{ABSENT, Kind, NodeId, Tape};

/// Members go by name if the object's keys include the schema's names, or are among them. Otherwise they go
/// by position, as they always do in Pig.
pub struct Matcher {
    names: HashMap<Arc<str>, usize>,
    /// The field of each key that has been looked up, or the schema's width if it names none.
    fields: Vec<Option<usize>>,
    generation: usize,
    /// The keys of the object before, which most share, and its members.
    usual: Vec<(KeyId, NodeId)>,
    /// For each field, its place among those.
    sources: Vec<usize>,
}

const NO_SOURCE: usize = usize::MAX;

impl Matcher {
    pub fn new(fields: &[Field]) -> Matcher {
        let names =
            fields.iter().enumerate().filter_map(|(at, field)| Some((field.name.clone()?, at))).collect();
        Matcher {
            names,
            fields: Vec::new(),
            generation: 0,
            usual: Vec::new(),
            sources: vec![NO_SOURCE; fields.len()],
        }
    }

    /// Puts an object's members into the slots of the first fields.
    #[inline(always)]
    pub fn assign(&mut self, tape: Tape, object: NodeId, slots: &mut [NodeId]) {
        let mut members = tape.children(object);
        let is_usual = self.usual.iter_mut().all(|(key, member)| {
            *member = members.next().unwrap_or(ABSENT);
            tape.node(*member).key == *key
        });
        if !is_usual || members.next().is_some() || self.generation != tape.keys.generation {
            self.learn(tape, object);
        }
        for (slot, source) in slots.iter_mut().zip(&self.sources) {
            *slot = self.usual.get(*source).map_or(ABSENT, |(_, member)| *member);
        }
    }

    #[inline(never)]
    fn learn(&mut self, tape: Tape, object: NodeId) {
        let Matcher { names, fields, generation, usual, sources } = self;
        if std::mem::replace(generation, tape.keys.generation) != tape.keys.generation {
            fields.clear();
        }
        usual.clear();
        usual.extend(tape.children(object).map(|member| (tape.node(member).key, member)));
        sources.fill(NO_SOURCE);
        let (width, mut has_other_keys) = (sources.len(), false);
        for (at, (key, _)) in usual.iter().enumerate() {
            fields.resize(fields.len().max(*key as usize + 1), None);
            let look_up = || names.get(tape.keys.name(*key)).copied().unwrap_or(width);
            match sources.get_mut(*fields[*key as usize].get_or_insert_with(look_up)) {
                Some(source) => *source = at,
                None => has_other_keys = true,
            }
        }
        if has_other_keys && sources.contains(&NO_SOURCE) {
            sources.iter_mut().enumerate().for_each(|(field, source)| *source = field);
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
    /// With their fields, and without those that nothing fails.
    checks: Vec<(usize, Check)>,
}

impl TupleCheck {
    /// It checks the first `checked` fields only.
    pub fn new(fields: &[Field], checked: usize) -> TupleCheck {
        let checks = fields.iter().take(checked).map(|field| Check::new(&field.ty));
        let checks = checks.enumerate().filter(|(_, check)| check.passing != u16::MAX).collect();
        TupleCheck { matcher: Matcher::new(fields), checks }
    }

    /// Assigns an object's members, and gives the first field whose value fails.
    #[inline]
    pub fn assign(&mut self, tape: Tape, object: NodeId, slots: &mut [NodeId]) -> Option<usize> {
        self.matcher.assign(tape, object, slots);
        self.checks
            .iter_mut()
            .find_map(|(field, check)| (!check.passes(tape, slots[*field])).then_some(*field))
    }

    /// `value` is an object, or else as in an array of scalars the first field.
    fn passes(&mut self, tape: Tape, value: NodeId, slots: &mut Vec<NodeId>) -> bool {
        if tape.node(value).kind != Kind::Object {
            return self
                .checks
                .first_mut()
                .is_none_or(|(field, check)| *field > 0 || check.passes(tape, value));
        }
        slots.resize(self.matcher.sources.len(), ABSENT);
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
        let passing =
            if members.as_ref().is_some_and(|tuple| tuple.checks.is_empty()) { u16::MAX } else { passing };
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
