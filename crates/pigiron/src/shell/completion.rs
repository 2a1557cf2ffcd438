//! What the word at the cursor could become.

use pigiron_storage::{Base, Entry};
use pigiron_syntax::ast::FileCommand;
use pigiron_syntax::typing::{self, statement_length};
use pigiron_types::{Field, Type};

use crate::session::Names;

/// After these comes an alias.
const BEFORE_ALIAS: &str = "DUMP SHOW DESCRIBE EXPLAIN ILLUSTRATE STORE FILTER FOREACH GROUP COGROUP JOIN CROSS UNION ORDER RANK LIMIT DISTINCT SAMPLE SPLIT STREAM";

/// Where the word starts, and its completions in order.
pub fn complete(text: &str, cursor: usize, names: &Names) -> (usize, Vec<String>) {
    let mut start = 0;
    while let Some(length) = statement_length(&text[start..cursor]).filter(|length| start + length < cursor) {
        start += length;
    }
    let before = &text[start..cursor];
    let (word, mut found) = match path_at_end(before) {
        Some((path, is_local)) => (path, paths(path, is_local, names)),
        None => {
            let word = &before[before.trim_end_matches(is_name_char).len()..];
            (word, words(&before[..before.len() - word.len()], word, &text[start..], names))
        }
    };
    found.sort();
    found.dedup();
    (cursor - word.len(), found)
}

fn is_name_char(next: char) -> bool {
    next.is_ascii_alphanumeric() || "_:".contains(next)
}

/// An open quote's text, or an argument of a command that takes paths; and whether that is of a script or jar.
fn path_at_end(statement: &str) -> Option<(&str, bool)> {
    let (command, _) = statement.trim_start().split_once(char::is_whitespace)?;
    let is_local =
        ["run", "exec", "register", "import", "sh"].iter().any(|name| command.eq_ignore_ascii_case(name));
    if statement.matches('\'').count() % 2 == 1 {
        return Some((statement.rsplit('\'').next()?, is_local));
    }
    let takes_paths =
        is_local || FileCommand::ALL.iter().any(|known| command.eq_ignore_ascii_case(known.name()));
    takes_paths.then(|| statement.rsplit(char::is_whitespace).next()).flatten().map(|path| (path, is_local))
}

fn paths(typed: &str, is_local: bool, names: &Names) -> Vec<String> {
    let (folder, start) = typed.rfind('/').map_or(("", typed), |slash| typed.split_at(slash + 1));
    // The name of a bucket or host may be half typed.
    if folder.ends_with(":/") || folder.ends_with("://") {
        return Vec::new();
    }
    let base = Base { folder: &names.folder, properties: &names.properties };
    let base = if is_local { base.on_this_machine() } else { base };
    let children =
        base.resolve(&format!("{folder}.")).and_then(|folder| folder.children()).unwrap_or_default();
    let fits = |name: &str| {
        name.starts_with(start)
            && (!name.starts_with('.') || !start.is_empty())
            && !name.contains(char::is_control)
    };
    let completed = |Entry { path, status }: &Entry| {
        format!("{folder}{}{}", path.name(), if status.is_folder { "/" } else { "" })
    };
    children.iter().filter(|child| fits(&child.path.name())).map(completed).collect()
}

fn words(before: &str, word: &str, statement: &str, names: &Names) -> Vec<String> {
    let previous =
        before.trim_end().trim_end_matches('.').rsplit(|next| !is_name_char(next)).next().unwrap_or_default();
    let is_named = |alias: &str| statement.split(|next| !is_name_char(next)).any(|other| other == alias);
    let rows = names.aliases.iter().filter(|(alias, _)| is_named(alias));
    let fields: Vec<&Field> = rows.filter_map(|(_, shape)| shape.as_ref()?.fields()).flatten().collect();
    let field_names = |fields: &[&Field]| -> Vec<String> {
        let full = fields.iter().filter_map(|field| field.name.as_deref());
        full.flat_map(|name| [name, name.rsplit(':').next().unwrap_or(name)]).map(str::to_owned).collect()
    };
    let aliases = || names.aliases.iter().map(|(alias, _)| alias.clone());
    let functions = || pigiron_functions::names().map(str::to_owned).chain(names.defined.iter().cloned());
    // Keywords follow the case that is being typed.
    let in_case = |keyword: &str| match word.contains(char::is_uppercase) {
        true if !keyword.contains(char::is_uppercase) || !keyword.contains(char::is_lowercase) => {
            keyword.to_uppercase()
        }
        false if !word.is_empty() && !keyword.contains(char::is_lowercase) => keyword.to_lowercase(),
        _ => keyword.to_owned(),
    };
    let all: Vec<String> = if before.ends_with('.') {
        let inner = fields.iter().filter(|field| field.name.as_deref() == Some(previous)).find_map(|field| {
            match &field.ty {
                Type::Bag(shape, _) | Type::Tuple(shape) => Some(shape),
                _ => None,
            }
        });
        let scalar =
            names.aliases.iter().find(|(alias, _)| alias == previous).and_then(|(_, shape)| shape.as_ref());
        field_names(
            &inner.or(scalar).and_then(|shape| shape.fields()).unwrap_or_default().iter().collect::<Vec<_>>(),
        )
    } else if previous.eq_ignore_ascii_case("USING") {
        pigiron_storage::format_names().map(str::to_owned).chain(names.defined.iter().cloned()).collect()
    } else if previous.eq_ignore_ascii_case("help") {
        functions().collect()
    } else if BEFORE_ALIAS.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(previous))
        && !statement.contains('{')
    {
        aliases().collect()
    } else {
        let own: Vec<_> =
            field_names(&fields).into_iter().chain(aliases()).filter(|name| name.starts_with(word)).collect();
        // The user's own names come first, and alone.
        if own.is_empty() || previous.is_empty() && before.trim().is_empty() {
            let functions =
                functions().filter(|_| statement.contains('=') && !before.trim_end().ends_with('='));
            typing::keywords().map(in_case).chain(functions).collect()
        } else {
            own
        }
    };
    let fits = |name: &String| name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    let (exact, loose): (Vec<_>, Vec<_>) =
        all.into_iter().filter(fits).partition(|name| name.starts_with(word));
    if exact.is_empty() { loose } else { exact }
}
