//! One JSON object per line: Pig's JsonLoader and JsonStorage, and elephant-bird's JsonLoader.
//!
//! ```text
//! lines ─ parse ─▶ a tape of values ─ members ─▶ the value of each field ─ columns ─▶ arrays
//! ```

mod columns;
mod keys;
mod load;
mod maps;
mod members;
mod parse;
mod store;
mod strings;
mod tape;

pub use load::JsonLoader;
pub use maps::JsonMapLoader;
pub use store::JsonStorer;

use pigiron_types::Type;

use super::advice;
use super::lines::Lines;

/// JSON that was printed for people, or is one array, is the usual cause of lines that are no objects.
fn advise(lines: &Lines, wanted: &[(usize, Type)]) -> Vec<String> {
    let first = lines.get(lines.index.record(0)).trim_ascii();
    let remedy = match first {
        [b'[', ..] => Some(
            "it is a JSON array, but each line must be an object; convert it, for example with `jq -c '.[]'`",
        ),
        b"{" => Some(
            "its objects span lines, but each must have one line; convert it, for example with `jq -c .`",
        ),
        _ => None,
    };
    advice::encoding(lines, wanted).into_iter().chain(remedy.map(str::to_owned)).collect()
}
