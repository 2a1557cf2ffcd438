//! The keys that a file's objects have had, each under a number, and which came after which. Most objects
//! repeat those before them, so one comparison usually passes a comma, a key and its colon.

use foldhash::HashMap;

use super::strings::unescape;

pub type KeyId = u32;

/// The key of a line's own object.
pub const ROOT: KeyId = 0;

/// Objects whose keys are data would fill the memory with them.
const MOST_KEYS: usize = 1 << 14;

const LEAD_BYTES: usize = 32;

/// A place between members, named after the key before it.
#[derive(Clone, Copy)]
pub struct Gap(usize);

impl Gap {
    #[inline(always)]
    pub fn after(key: KeyId) -> Gap {
        Gap(2 * key as usize)
    }

    /// At the start of the key's own value.
    #[inline(always)]
    pub fn inside(key: KeyId) -> Gap {
        Gap(2 * key as usize + 1)
    }

    pub fn is_inside(self) -> bool {
        self.0 % 2 == 1
    }
}

/// The text from a gap to the next value, such as `,"id": `.
#[derive(Clone, Copy)]
struct Lead {
    /// Both are zero beyond the text's length.
    text: [u8; LEAD_BYTES],
    mask: [u8; LEAD_BYTES],
    len: u32,
    key: KeyId,
}

/// No text matches it.
const NO_LEAD: Lead = Lead { text: [1; LEAD_BYTES], mask: [0; LEAD_BYTES], len: 0, key: ROOT };

pub struct Keys {
    /// By depth and name, since inner objects often share names with outer ones but not their order.
    ids: HashMap<Vec<u8>, KeyId>,
    names: Vec<Box<str>>,
    /// By gap.
    leads: Vec<Lead>,
    sought: Vec<u8>,
    /// It changes when the numbers do.
    pub generation: usize,
}

impl Default for Keys {
    fn default() -> Keys {
        let (ids, sought) = Default::default();
        Keys { ids, names: vec!["".into()], leads: vec![NO_LEAD; 2], sought, generation: 0 }
    }
}

impl Keys {
    /// For when no number is in use.
    pub fn forget_if_many(&mut self) {
        if self.names.len() > MOST_KEYS {
            *self = Keys { generation: self.generation + 1, ..Keys::default() };
        }
    }

    #[inline]
    pub fn name(&self, key: KeyId) -> &str {
        &self.names[key as usize]
    }

    /// In the order of their numbers.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(AsRef::as_ref)
    }

    /// If `text` starts as it last did at this gap: the key there, and how far it is to the value.
    #[inline(always)]
    pub fn expected(&self, gap: Gap, text: &[u8]) -> Option<(KeyId, usize)> {
        let (lead, text) = (self.leads.get(gap.0)?, text.first_chunk::<LEAD_BYTES>()?);
        let is_same = (0..LEAD_BYTES).fold(true, |all, at| all & (text[at] & lead.mask[at] == lead.text[at]));
        is_same.then_some((lead.key, lead.len as usize))
    }

    /// The number of a key as it is `written`, and expects its `lead` at this gap from now on.
    pub fn learn(&mut self, gap: Gap, lead: &[u8], written: &[u8], depth: u8) -> KeyId {
        self.sought.clear();
        self.sought.push(depth);
        unescape(written, &mut self.sought);
        let key = self.ids.get(&self.sought).copied().unwrap_or_else(|| {
            self.ids.insert(self.sought.clone(), self.names.len() as KeyId);
            self.names.push(String::from_utf8_lossy(&self.sought[1..]).into());
            self.leads.resize(2 * self.names.len().min(MOST_KEYS), NO_LEAD);
            self.names.len() as KeyId - 1
        });
        if let Some(expected) = self.leads.get_mut(gap.0).filter(|_| lead.len() <= LEAD_BYTES) {
            let (mut text, mut mask) = ([0; LEAD_BYTES], [0; LEAD_BYTES]);
            text[..lead.len()].copy_from_slice(lead);
            mask[..lead.len()].fill(u8::MAX);
            *expected = Lead { text, mask, len: lead.len() as u32, key };
        }
        key
    }
}
