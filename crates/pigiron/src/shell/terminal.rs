//! The prompt: editing over several lines, history, colours and completion.

use std::borrow::Cow;
use std::path::PathBuf;

use pigiron_syntax::File;
use pigiron_syntax::typing::{self, WordKind};
use pigiron_types::without_secrets;
use rustyline::completion::{Completer, Pair};
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::history::DefaultHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{ColorMode, CompletionType, Config, Context, Editor, Helper};

use super::completion::complete;
use crate::Log;
use crate::failure::{Cause, Result};
use crate::log::wants_colour;
use crate::session::{Names, Session};

const PROMPT: &str = "grunt> ";
const HISTORY_ENTRIES: usize = 5000;

/// `is_stopped` tells of a signal other than Ctrl-C.
pub fn run_terminal(session: &mut Session, log: &Log, is_stopped: &dyn Fn() -> bool) -> Result<()> {
    let failed = |error| Cause::Environment.general(format!("cannot use the terminal: {error}"));
    let config = Config::builder()
        .completion_type(CompletionType::List)
        .color_mode(if wants_colour() { ColorMode::Enabled } else { ColorMode::Disabled })
        .max_history_size(HISTORY_ENTRIES);
    let mut editor =
        Editor::<Typing, DefaultHistory>::with_config(config.map_err(failed)?.build()).map_err(failed)?;
    // The shell works without a history, so a failure to keep one is none of its own.
    let history = history_file();
    let _ = history.as_ref().map(|file| editor.load_history(file));
    log.info(concat!(
        "pigiron ",
        env!("CARGO_PKG_VERSION"),
        ". Tab completes, `help` explains, and `quit` leaves."
    ));

    let mut lines_before = 0;
    while !session.has_quit() && !is_stopped() {
        editor.set_helper(Some(Typing(session.names())));
        let text = match editor.readline(PROMPT) {
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => break,
            text => text.map_err(failed)?,
        };
        if without_secrets(&text) == text && editor.add_history_entry(&text).is_ok() {
            let _ = history.as_ref().map(|file| editor.append_history(file));
        }
        if text.trim().trim_end_matches(';').eq_ignore_ascii_case("clear") {
            editor.clear_screen().map_err(failed)?;
        }
        // The session has shown any failure.
        let _ = session.enter(&File { lines_before, ..File::new("grunt", text.as_str()) });
        lines_before += text.lines().count();
    }
    Ok(())
}

fn history_file() -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let folder =
        variable("XDG_STATE_HOME").or_else(|| Some(variable("HOME")?.join(".local/state")))?.join("pigiron");
    std::fs::create_dir_all(&folder).ok().map(|()| folder.join("history"))
}

struct Typing(Names);

impl Helper for Typing {}

impl Hinter for Typing {
    type Hint = String;
}

impl Validator for Typing {
    fn validate(&self, entry: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(if typing::is_complete(entry.input()) {
            ValidationResult::Valid(None)
        } else {
            ValidationResult::Incomplete
        })
    }
}

impl Completer for Typing {
    type Candidate = Pair;

    fn complete(&self, text: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        let (start, words) = complete(text, cursor, &self.0);
        Ok((start, words.into_iter().map(|word| Pair { display: word.clone(), replacement: word }).collect()))
    }
}

impl Highlighter for Typing {
    fn highlight<'a>(&self, text: &'a str, _: usize) -> Cow<'a, str> {
        let (mut coloured, mut done) = (String::new(), 0);
        for (range, kind) in typing::highlights(text) {
            let colour = match kind {
                WordKind::Keyword => "1;34",
                WordKind::Function => "36",
                WordKind::Text => "32",
                WordKind::Number => "35",
                WordKind::Comment => "90",
            };
            coloured += &format!("{}\x1b[{colour}m{}\x1b[0m", &text[done..range.start], &text[range.clone()]);
            done = range.end;
        }
        (coloured + &text[done..]).into()
    }

    /// Any key may turn a word into another kind.
    fn highlight_char(&self, _: &str, _: usize, command: CmdKind) -> bool {
        command != CmdKind::MoveCursor
    }
}
