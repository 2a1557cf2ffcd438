//! Options in one text, as AvroStorage and OrcStorage take them: `-n demo --doublecolons`.

use std::collections::HashMap;

use crate::error::{Result, invalid};

pub struct Flag {
    pub short: &'static str,
    pub long: &'static str,
    pub takes_value: bool,
}

impl Flag {
    pub const fn switch(short: &'static str, long: &'static str) -> Flag {
        Flag { short, long, takes_value: false }
    }

    pub const fn valued(short: &'static str, long: &'static str) -> Flag {
        Flag { short, long, takes_value: true }
    }
}

/// The value of each flag that is given, by its short name. That of a switch is empty.
/// As in Pig, a value may be glued to a short name, and words that belong to no flag are passed over.
pub fn parse<'a>(
    function: &str,
    flags: &'static [Flag],
    text: &'a str,
) -> Result<HashMap<&'static str, &'a str>> {
    let (mut given, mut words) = (HashMap::new(), text.split_whitespace());
    while let Some(word) = words.find(|word| word.starts_with('-')) {
        let name = word.trim_start_matches('-');
        let (name, joined) = name.split_once('=').map_or((name, None), |(name, value)| (name, Some(value)));
        let whole =
            flags.iter().find(|flag| name == flag.short || name == flag.long).map(|flag| (flag, joined));
        let glued = |flag: &'static Flag| {
            Some((flag, Some(word[1..].strip_prefix(flag.short)?))).filter(|_| flag.takes_value)
        };
        let Some((flag, joined)) = whole.or_else(|| flags.iter().find_map(glued)) else {
            let known: Vec<_> =
                flags.iter().map(|flag| format!("-{} (--{})", flag.short, flag.long)).collect();
            return invalid(format!("{function} has no option {word}; it has {}", known.join(", ")));
        };
        let value = if flag.takes_value { joined.or_else(|| words.next()) } else { Some("") };
        let Some(value) = value else { return invalid(format!("{function}'s option {word} needs a value")) };
        given.insert(flag.short, value);
    }
    Ok(given)
}
