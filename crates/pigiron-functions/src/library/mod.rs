//! The functions, by topic, in the order of the reference.

mod aggregates;
mod bags;
mod choices;
mod constructors;
mod datetime;
mod datetime_fields;
mod dimensions;
mod floats;
mod iso_text;
mod maps;
mod math;
mod membership;
mod regex;
mod search_engines;
mod sizes;
mod sprintf;
mod statistics;
mod text;
mod tokenize;
mod urls;
mod volatile;
mod windows;
mod xml;

use crate::catalog::Catalog;

type Declare = fn(&mut Catalog);

const SECTIONS: &[(&str, &[Declare])] = &[
    ("Aggregates and statistics", &[aggregates::declare, statistics::declare]),
    (
        "Tuples, bags and maps",
        &[constructors::declare, sizes::declare, bags::declare, maps::declare, dimensions::declare],
    ),
    ("Windows", &[windows::declare]),
    ("Text", &[text::declare, tokenize::declare, sprintf::declare]),
    ("Regular expressions", &[regex::declare]),
    ("Numbers", &[math::declare, floats::declare]),
    ("Dates and times", &[datetime::declare, datetime_fields::declare]),
    ("Dates and times as text", &[iso_text::declare]),
    ("Tests and choices", &[choices::declare]),
    ("Hashes, filters and identifiers", &[membership::declare, volatile::declare]),
    ("URLs and XML", &[urls::declare, xml::declare]),
];

pub(crate) fn declare(catalog: &mut Catalog) {
    for (title, topics) in SECTIONS {
        catalog.section(title);
        topics.iter().for_each(|declare| declare(catalog));
    }
}
