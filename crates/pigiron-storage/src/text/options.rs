//! PigStorage's two arguments: `PigStorage('\\u001', '-schema -overwrite true')`.

use pigiron_types::nearest;

use crate::error::{Result, StorageError, invalid};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub delimiter: u8,
    /// `-schema` or `-noschema`.
    pub schema_file: Option<bool>,
    pub tag: Option<Tag>,
    pub overwrite: bool,
}

/// A first field that says where the row came from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tag {
    FileName,
    Path,
}

const FLAGS: [&str; 6] = ["-schema", "-noschema", "-tagFile", "-tagPath", "-tagsource", "-overwrite"];

impl Options {
    pub fn parse(arguments: &[String]) -> Result<Options> {
        let (delimiter, flags) = match arguments {
            [] => ("\t", ""),
            [delimiter] => (delimiter.as_str(), ""),
            [delimiter, flags] => (delimiter.as_str(), flags.as_str()),
            _ => return invalid("PigStorage takes at most two arguments: a delimiter and a text of options"),
        };
        let mut options = Options { delimiter: parse_delimiter(delimiter)?, ..Options::default() };
        let mut words = flags.split_whitespace().peekable();
        while let Some(word) = words.next() {
            match word.trim_start_matches('-') {
                "schema" => options.schema_file = options.schema_file.or(Some(true)),
                "noschema" => options.schema_file = Some(false),
                "tagFile" | "tagsource" => options.tag = Some(Tag::FileName),
                "tagPath" => options.tag = options.tag.or(Some(Tag::Path)),
                "overwrite" => {
                    let value = words.next_if(|value| !value.starts_with('-'));
                    options.overwrite = value.is_some_and(|value| value.eq_ignore_ascii_case("true"));
                }
                _ => {
                    let hint = nearest(word, FLAGS).map_or_else(
                        || format!("it has {}", FLAGS.join(", ")),
                        |near| format!("did you mean {near}?"),
                    );
                    return invalid(format!("PigStorage has no option {word}; {hint}"));
                }
            }
        }
        Ok(options)
    }
}

/// One character, of which the low byte counts, or `\t`, hexadecimal `\x7C`, or decimal `\u0044`.
pub fn parse_delimiter(text: &str) -> Result<u8> {
    let unquoted = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).unwrap_or(text);
    let code = match unquoted.chars().collect::<Vec<_>>()[..] {
        [single] => Some(single as u32),
        ['\\', 't'] => Some(9),
        ['\\', 'x', ..] => u32::from_str_radix(&unquoted[2..], 16).ok(),
        ['\\', 'u', ..] => unquoted[2..].parse().ok(),
        _ => None,
    };
    code.map(|code| code as u8).ok_or_else(|| {
        StorageError::Invalid(format!("PigStorage's delimiter must be one character, not '{text}'"))
    })
}
