//! Statements on standard input. As in Pig, each runs when it is whole, and one that fails does not stop the next.

use std::io::{BufRead, Read};

use pigiron_syntax::File;
use pigiron_syntax::typing::statement_length;

use crate::failure::{Cause, Result};
use crate::session::{READ_LIMIT, Session};

/// The cause of the first failure, if there was one. `is_stopped` tells of a signal.
pub fn run_piped(session: &mut Session, is_stopped: &dyn Fn() -> bool) -> Result<Option<Cause>> {
    let (mut input, mut waiting) = (std::io::stdin().lock(), Vec::new());
    let (mut lines_before, mut first_failure) = (0, None);
    loop {
        let room = READ_LIMIT - waiting.len() as u64;
        let read = input.by_ref().take(room).read_until(b'\n', &mut waiting);
        let read =
            read.map_err(|error| Cause::Environment.general(format!("cannot read standard input: {error}")))?;
        let line = &waiting[waiting.len() - read..];
        // Only such a line can end a long statement, which would otherwise be searched again for each.
        if read > 0 && waiting.len() > 4096 && !line.iter().any(|byte| b";})/".contains(byte)) {
            continue;
        }
        // The same length as the bytes, whatever their encoding.
        let text: String =
            waiting.iter().map(|byte| if byte.is_ascii() { char::from(*byte) } else { '?' }).collect();
        let mut done = 0;
        while done < text.len() {
            let Some(length) = statement_length(&text[done..]).or((read == 0).then_some(text.len() - done))
            else {
                break;
            };
            let content = &waiting[done..done + length];
            let outcome = session.enter(&File { lines_before, ..File::new("<stdin>", content) });
            first_failure = first_failure.or(outcome.err());
            if session.has_quit() || is_stopped() || (outcome.is_err() && session.stops_on_failure()) {
                return Ok(first_failure);
            }
            lines_before += content.iter().filter(|byte| **byte == b'\n').count();
            done += length;
        }
        if read == 0 {
            return Ok(first_failure);
        }
        waiting.drain(..done);
    }
}
