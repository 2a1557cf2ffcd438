//! The functions, by topic, in the order of the reference.

mod aggregates;
mod constructors;
mod datetime_fields;
mod dimensions;
mod regex;
mod sizes;
mod text;
mod tokenize;
mod volatile;

use crate::catalog::Catalog;

pub(crate) fn declare(catalog: &mut Catalog) {
    catalog.section("Aggregates");
    aggregates::declare(catalog);
    catalog.section("Tuples, bags and maps");
    constructors::declare(catalog);
    sizes::declare(catalog);
    dimensions::declare(catalog);
    catalog.section("Text");
    text::declare(catalog);
    tokenize::declare(catalog);
    catalog.section("Regular expressions");
    regex::declare(catalog);
    catalog.section("Dates and times");
    datetime_fields::declare(catalog);
    catalog.section("Other functions");
    volatile::declare(catalog);
}
