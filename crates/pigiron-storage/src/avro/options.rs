//! The arguments of both classes.
//!
//! ```text
//! AvroStorage('{"type": ...}')    AvroStorage('RecordName', '-n namespace -d')
//! piggybank's: AvroStorage('schema', '{...}', 'no_schema_check')    AvroStorage('{"schema": {...}}')
//! ```

use serde_json::Value as Json;

use super::container::Header;
use super::schema::{Schema, parse_json};
use crate::binary::flags::{self, Flag};
use crate::error::{AtPath, Result, StorageError, invalid};
use crate::files::paths::Base;

const SCHEMA_FILE_BYTES: u64 = 16 << 20;

const FLAGS: [Flag; 6] = [
    Flag::valued("n", "namespace"),
    Flag::valued("f", "schemafile"),
    Flag::valued("c", "schemaclass"),
    Flag::valued("e", "examplefile"),
    Flag::switch("r", "allowrecursive"),
    Flag::switch("d", "doublecolons"),
];

const SWITCHES: [&str; 3] = ["no_schema_check", "ignore_bad_files", "multiple_schemas"];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Dialect {
    #[default]
    BuiltIn,
    Piggybank,
}

#[derive(Clone, Debug)]
pub enum SchemaSource {
    Text(String),
    /// The path of a file that holds the text.
    File(String),
    /// The path of Avro data.
    Example(String),
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub dialect: Dialect,
    pub schema: Option<SchemaSource>,

    pub record_name: Option<String>,
    pub namespace: Option<String>,
    pub allows_recursion: bool,
    pub replaces_colons: bool,

    pub skips_schema_check: bool,
    pub ignores_bad_files: bool,
    pub merges_schemas: bool,
    pub forbids_nulls: bool,
    /// What `fieldN` says for some fields of a derived schema.
    pub field_types: Vec<(usize, String)>,
    /// The types that `def:NAME` in `field_types` refers to.
    pub definitions: Option<SchemaSource>,
}

impl Options {
    pub fn parse(dialect: Dialect, arguments: &[String]) -> Result<Options> {
        let options = match dialect {
            Dialect::BuiltIn => Options::built_in(arguments)?,
            Dialect::Piggybank => Options::piggybank(arguments)?,
        };
        if let Some(SchemaSource::Text(text)) = &options.schema {
            Schema::parse(text.as_bytes()).map_err(StorageError::Invalid)?;
        }
        Ok(options)
    }

    fn built_in(arguments: &[String]) -> Result<Options> {
        if arguments.len() > 2 {
            return invalid(
                "AvroStorage takes at most two arguments: a schema or a record's name, and a text of options",
            );
        }
        let flags = flags::parse("AvroStorage", &FLAGS, arguments.get(1).map_or("", String::as_str))?;
        if flags.contains_key("c") {
            return invalid(
                "AvroStorage cannot take its schema from a Java class; name a schema file with -f",
            );
        }
        let value = |flag| flags.get(flag).map(|value| value.to_string());
        let first = arguments.first().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
        let is_schema = |text: &String| text.starts_with(['{', '[', '"', '/']);
        let from_file = value("f").map(SchemaSource::File).or(value("e").map(SchemaSource::Example));
        Ok(Options {
            schema: from_file.or(first.clone().filter(is_schema).map(SchemaSource::Text)),
            record_name: first.filter(|text| !is_schema(text)),
            namespace: value("n"),
            allows_recursion: flags.contains_key("r"),
            replaces_colons: flags.contains_key("d"),
            ..Options::default()
        })
    }

    fn piggybank(arguments: &[String]) -> Result<Options> {
        let mut options =
            Options { dialect: Dialect::Piggybank, allows_recursion: true, ..Options::default() };
        if let [text] = arguments
            && text.trim_start().starts_with('{')
        {
            let json = parse_json(text.as_bytes()).map_err(StorageError::Invalid)?;
            for (name, value) in json.as_object().into_iter().flatten() {
                options.set(name, Json::as_str(value).map_or_else(|| value.to_string(), str::to_owned))?;
            }
            return Ok(options);
        }
        let mut words = arguments.iter().map(|word| word.trim());
        while let Some(name) = words.next() {
            let is_switch = SWITCHES.iter().any(|switch| switch.eq_ignore_ascii_case(name));
            let value = if is_switch { Some("true") } else { words.next() };
            options.set(name, value.unwrap_or_default().to_owned())?;
            if value.is_none() {
                return invalid(format!("AvroStorage's parameter {name} needs a value after it"));
            }
        }
        Ok(options)
    }

    fn set(&mut self, name: &str, value: String) -> Result<()> {
        let is_on = value.eq_ignore_ascii_case("true");
        match name.trim().to_lowercase().as_str() {
            "no_schema_check" => self.skips_schema_check = is_on,
            "ignore_bad_files" => self.ignores_bad_files = is_on,
            "multiple_schemas" => self.merges_schemas = is_on,
            "nullable" => self.forbids_nulls = !is_on,
            "schema" => self.schema = Some(SchemaSource::Text(value)),
            "schema_uri" => self.schema = Some(SchemaSource::File(value)),
            "same" => self.schema = Some(SchemaSource::Example(value)),
            "schema_file" => self.definitions = Some(SchemaSource::File(value)),
            "data" => self.definitions = Some(SchemaSource::Example(value)),
            "debug" | "index" => {}
            other => match other.strip_prefix("field").and_then(|number| number.parse().ok()) {
                Some(field) => self.field_types.push((field, value)),
                None => {
                    return invalid(format!(
                        "AvroStorage has no parameter {name}; it has schema, schema_uri, same, fieldN, data, \
                         schema_file, nullable, {}",
                        SWITCHES.join(", ")
                    ));
                }
            },
        }
        Ok(())
    }
}

impl SchemaSource {
    /// The schema, and its text.
    pub fn read(&self, base: Base) -> Result<(Schema, Vec<u8>)> {
        let last_file = |path: &str| match base.input(path).files()?.pop() {
            Some(file) => Ok(file),
            None => invalid(format!("{path} holds no file to take an Avro schema from")),
        };
        let (text, origin) = match self {
            SchemaSource::Text(text) => (text.clone().into_bytes(), "the schema"),
            SchemaSource::File(path) => (last_file(path)?.read(SCHEMA_FILE_BYTES)?, path.as_str()),
            SchemaSource::Example(path) => (Header::of(&last_file(path)?)?.schema_text, path.as_str()),
        };
        let json = parse_json(&text).cannot("read", &origin)?.to_string().into_bytes();
        Ok((Schema::parse(&json).cannot("read", &origin)?, json))
    }
}
