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
pub fn parse<'a>(function: &str, flags: &[Flag], text: &'a str) -> Result<HashMap<&'static str, &'a str>> {
    let (mut given, mut words) = (HashMap::new(), text.split_whitespace());
    while let Some(word) = words.next() {
        let (name, joined) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
        let name = name.trim_start_matches('-');
        let Some(flag) = flags.iter().find(|flag| name == flag.short || name == flag.long) else {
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
