//! The built-in storage functions, by the names that scripts give them.

use std::sync::Arc;

use pigiron_types::{FunctionRef, Properties, Shape, nearest};

use crate::avro::{AvroLoader, AvroStorer, Dialect};
use crate::bin_storage::{BinLoader, BinStorer};
use crate::error::{Result, invalid};
use crate::files::Location;
use crate::loader::{LoadFormat, Loader};
use crate::orc::{OrcLoader, OrcStorer};
use crate::parquet::{ParquetLoader, ParquetStorer};
use crate::sequence_file::SequenceFileLoader;
use crate::storer::{StoreFormat, Storer};
use crate::text::{
    CsvLoader, CsvStorer, FixedWidthLoader, FixedWidthStorer, JsonLoader, JsonMapLoader, JsonStorer,
    MultiStorer, PatternLoader, TextLoader, TextStorer, XmlLoader,
};

const BUILTIN: &[&str] = &["org.apache.pig.builtin"];
const PIGGYBANK: &[&str] = &["org.apache.pig.piggybank.storage"];
const APACHE_LOGS: &[&str] = &["org.apache.pig.piggybank.storage.apachelog"];
const ELEPHANT_BIRD: &[&str] = &["com.twitter.elephantbird.pig.load"];
const PARQUET: &[&str] = &["org.apache.parquet.pig", "parquet.pig"];

/// A short name stands for the first class that has it.
const FORMATS: &[Format] = &[
    Format::new(BUILTIN, "PigStorage")
        .loads(|arguments, properties| loading(TextLoader::delimited(arguments, properties)))
        .stores(|arguments, to| storing(TextStorer::new(arguments, to))),
    Format::new(BUILTIN, "TextLoader")
        .loads(|arguments, properties| loading(TextLoader::lines(arguments, properties)))
        .pairs_with("PigStorage"),
    Format::new(BUILTIN, "JsonLoader")
        .loads(|arguments, properties| loading(JsonLoader::new(arguments, properties)))
        .pairs_with("JsonStorage"),
    Format::new(BUILTIN, "JsonStorage")
        .stores(|arguments, to| storing(JsonStorer::new(arguments, to)))
        .pairs_with("JsonLoader"),
    Format::new(ELEPHANT_BIRD, "JsonLoader")
        .loads(|arguments, properties| loading(JsonMapLoader::new(arguments, properties)))
        .pairs_with("JsonStorage"),
    Format::new(PIGGYBANK, "CSVExcelStorage")
        .loads(|arguments, properties| loading(CsvLoader::excel(arguments, properties)))
        .stores(|arguments, to| storing(CsvStorer::new(arguments, to))),
    Format::new(PIGGYBANK, "CSVLoader")
        .loads(|arguments, properties| loading(CsvLoader::plain(arguments, properties)))
        .pairs_with("CSVExcelStorage"),
    Format::new(PIGGYBANK, "FixedWidthLoader")
        .loads(|arguments, properties| loading(FixedWidthLoader::new(arguments, properties)))
        .pairs_with("FixedWidthStorer"),
    Format::new(PIGGYBANK, "FixedWidthStorer")
        .stores(|arguments, to| storing(FixedWidthStorer::new(arguments, to)))
        .pairs_with("FixedWidthLoader"),
    Format::new(PIGGYBANK, "MultiStorage").stores(|arguments, to| storing(MultiStorer::new(arguments, to))),
    Format::new(PIGGYBANK, "MyRegExLoader")
        .loads(|arguments, properties| loading(PatternLoader::custom(arguments, properties))),
    Format::new(PIGGYBANK, "XMLLoader").loads(|arguments, _| loading(XmlLoader::new(arguments))),
    Format::new(APACHE_LOGS, "CommonLogLoader")
        .loads(|arguments, properties| loading(PatternLoader::common_log(arguments, properties))),
    Format::new(APACHE_LOGS, "CombinedLogLoader")
        .loads(|arguments, properties| loading(PatternLoader::combined_log(arguments, properties))),
    Format::new(PARQUET, "ParquetLoader")
        .loads(|arguments, _| loading(ParquetLoader::new(arguments)))
        .pairs_with("ParquetStorer"),
    Format::new(PARQUET, "ParquetStorer")
        .stores(|arguments, to| storing(ParquetStorer::new(arguments, to)))
        .pairs_with("ParquetLoader"),
    Format::new(BUILTIN, "AvroStorage")
        .loads(|arguments, _| loading(AvroLoader::new(Dialect::BuiltIn, arguments)))
        .stores(|arguments, to| storing(AvroStorer::new(Dialect::BuiltIn, arguments, to))),
    Format::new(&["org.apache.pig.piggybank.storage.avro"], "AvroStorage")
        .loads(|arguments, _| loading(AvroLoader::new(Dialect::Piggybank, arguments)))
        .stores(|arguments, to| storing(AvroStorer::new(Dialect::Piggybank, arguments, to))),
    Format::new(BUILTIN, "OrcStorage")
        .loads(|arguments, properties| loading(OrcLoader::new(arguments, properties)))
        .stores(|arguments, to| storing(OrcStorer::new(arguments, to))),
    Format::new(BUILTIN, "BinStorage")
        .loads(|arguments, _| loading(BinLoader::new(arguments)))
        .stores(|arguments, to| storing(BinStorer::new(arguments, to))),
    Format::new(PIGGYBANK, "SequenceFileLoader")
        .loads(|arguments, _| loading(SequenceFileLoader::new(arguments))),
];

/// Pig's other built-in storage functions, which are no misspelling of ours.
const PLANNED: [&str; 1] = ["TrevniStorage"];

/// What a STORE gives its storer besides the arguments.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub shape: &'a Shape,
    /// The output folder. Files are written elsewhere first.
    pub output: &'a Location,
    /// Where relative paths among the arguments start.
    pub folder: &'a str,
    pub properties: &'a Properties,
}

type NewLoader = fn(&[String], &Properties) -> Result<Loader>;
type NewStorer = fn(&[String], Target) -> Result<Storer>;

struct Format {
    packages: &'static [&'static str],
    class: &'static str,
    load: Option<NewLoader>,
    store: Option<NewStorer>,
    /// For a class that goes one way only: the one that goes the other.
    partner: Option<&'static str>,
}

impl Format {
    const fn new(packages: &'static [&'static str], class: &'static str) -> Format {
        Format { packages, class, load: None, store: None, partner: None }
    }

    const fn loads(self, load: NewLoader) -> Format {
        Format { load: Some(load), ..self }
    }

    const fn stores(self, store: NewStorer) -> Format {
        Format { store: Some(store), ..self }
    }

    const fn pairs_with(self, partner: &'static str) -> Format {
        Format { partner: Some(partner), ..self }
    }

    fn named(name: &str) -> Result<&'static Format> {
        let (package, class) = name.rsplit_once('.').unwrap_or(("", name));
        let in_package = || FORMATS.iter().filter(|it| package.is_empty() || it.packages.contains(&package));
        if let Some(format) = in_package().find(|format| format.class == class) {
            return Ok(format);
        }
        match nearest(class, in_package().map(|format| format.class)) {
            _ if PLANNED.contains(&class) => invalid(format!("the storage function {name} is not supported")),
            Some(near) => invalid(format!("there is no storage function {name}; did you mean {near}?")),
            None => invalid(format!("there is no storage function {name}")),
        }
    }

    fn only<T>(&self, does: &str, wanted: &str) -> Result<T> {
        let remedy = self.partner.map_or(String::new(), |partner| format!("; {wanted} with {partner}"));
        invalid(format!("{} only {does}{remedy}", self.class))
    }
}

fn loading(format: Result<impl LoadFormat + 'static>) -> Result<Loader> {
    Ok(Arc::new(format?))
}

fn storing(format: Result<impl StoreFormat + 'static>) -> Result<Storer> {
    Ok(Arc::new(format?))
}

/// The short name of every loader and storer.
pub fn format_names() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().map(|format| format.class)
}

/// Fails unless this loader or storer is one of ours.
pub fn check_built_in(name: &str) -> Result<()> {
    Format::named(name).map(drop)
}

pub fn loader(function: &FunctionRef, properties: &Properties) -> Result<Loader> {
    let format = Format::named(&function.name)?;
    format.load.map_or_else(|| format.only("stores", "load"), |load| load(&function.options, properties))
}

pub fn storer(function: &FunctionRef, target: Target) -> Result<Storer> {
    let format = Format::named(&function.name)?;
    format.store.map_or_else(|| format.only("loads", "store"), |store| store(&function.options, target))
}

/// The name of the function that loads what this one stores.
pub fn loader_of(storer: &str) -> &str {
    let one_way = Format::named(storer).ok().filter(|format| format.load.is_none());
    one_way.and_then(|format| format.partner).unwrap_or(storer)
}
