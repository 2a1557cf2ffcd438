//! The commands of Grunt, Pig's shell. One ends at a `;` or with its line, and most take words
//! rather than tokens: in `fs -rm logs/*.gz` nothing is an operator or a comment.

use super::Parser;
use crate::ast::{Command, FileCommand, Inspect, Invocation, Operator, PlanFormat, Relation};
use crate::lexer::{Kind, comment_length, is_reserved, quoted_length, run};
use crate::{Diagnostic, Result, Span};

const COMMANDS: [&str; 17] = [
    "dump",
    "show",
    "describe",
    "explain",
    "illustrate",
    "set",
    "register",
    "exec",
    "run",
    "sh",
    "sql",
    "kill",
    "history",
    "aliases",
    "clear",
    "help",
    "quit",
];
const SHORTCUTS: [(&str, &str); 5] =
    [("d", "dump"), ("de", "describe"), ("e", "explain"), ("i", "illustrate"), ("q", "quit")];

pub(crate) fn command_names<'a>() -> impl Iterator<Item = &'a str> {
    COMMANDS.into_iter().chain(FileCommand::ALL.map(FileCommand::name))
}

struct Word<'a> {
    /// Without the single quotes around it, if it has them.
    text: &'a str,
    span: Span,
}

impl<'a> Parser<'a, '_> {
    /// The command that comes next, if one does.
    pub(super) fn command(&mut self) -> Result<Option<Command>> {
        let start = self.token.start;
        let Some(name) = self.command_name() else { return Ok(None) };
        let usage = |parser: &Self, arguments: &str| {
            Diagnostic::new(parser.span_from(start), format!("`{name}` takes {arguments}"))
        };
        if let Some(command) = FileCommand::named(name) {
            let words = self.words();
            let (counts, arguments) = match command {
                FileCommand::Pwd => (0..=0, "no arguments"),
                FileCommand::Cd => (0..=1, "one folder"),
                FileCommand::Ls => (0..=usize::MAX, "paths"),
                FileCommand::Cp | FileCommand::Mv | FileCommand::CopyFromLocal | FileCommand::CopyToLocal => {
                    (2..=2, "a source and a destination")
                }
                FileCommand::Fs => (1..=usize::MAX, "a command such as `-ls`"),
                _ => (1..=usize::MAX, "one or more paths"),
            };
            if !counts.contains(&words.len()) {
                return Err(usage(self, arguments));
            }
            return Ok(Some(Command::File(command, words)));
        }
        let command = match name {
            "dump" => Command::Dump(self.subject(start)?),
            "show" => {
                let is_bare = self.token.kind == Kind::Number && !self.on_new_line();
                let relation = if is_bare { self.previous(start) } else { self.subject(start)? };
                let has_count = self.token.kind == Kind::Number && !self.on_new_line();
                Command::Show(relation, has_count.then(|| self.count()).transpose()?)
            }
            "describe" => Command::Describe(self.subject(start)?),
            "explain" => Command::Explain(self.inspect()?),
            "illustrate" => Command::Illustrate(self.inspect()?),
            "exec" => Command::Exec(self.invocation()?),
            "run" => Command::Run(self.invocation()?),
            "sh" => Command::Shell(self.line().ok_or_else(|| usage(self, "a command"))?),
            "sql" => Command::Sql(self.until_semicolon()),
            _ => match (name, &self.words()[..]) {
                ("set", words @ ([] | [_] | [_, _])) => {
                    Command::Set { key: words.first().cloned(), value: words.get(1).cloned() }
                }
                ("set", _) => {
                    return Err(usage(self, "a key and one value").with_help(
                        "write `set key 'the value'`: no `=`, and quotes around a value with spaces",
                    ));
                }
                ("register", words) => {
                    register(words).ok_or_else(|| usage(self, "a path [USING engine [AS name]]"))?
                }
                ("kill", [job]) => Command::Kill(job.clone()),
                ("kill", _) => return Err(usage(self, "the id of a job")),
                ("history", []) => Command::History { numbered: true },
                ("history", [flag]) if flag == "-n" => Command::History { numbered: false },
                ("aliases", []) => Command::Aliases,
                ("clear", []) => Command::Clear,
                ("help", topic @ ([] | [_])) => Command::Help(topic.first().cloned()),
                ("help", _) => return Err(usage(self, "the name of one function or command")),
                ("quit", []) => Command::Quit,
                _ => return Err(usage(self, "no arguments")),
            },
        };
        Ok(Some(command))
    }

    fn command_name(&mut self) -> Option<&'static str> {
        let next = self.after(self.token);
        let name = if self.token.text == "\\" {
            let (_, name) = SHORTCUTS.into_iter().find(|(letters, _)| next.is(letters))?;
            self.take();
            name
        } else {
            let calls_macro = next.is("(") && !self.token.is_any(&["dump", "describe", "sh"])
                // A script may have a macro named `show`.
                && !(self.at("show") && is_reserved(self.after(next).text));
            command_names().find(|name| self.at(name) && !calls_macro)?
        };
        self.take();
        Some(name)
    }

    /// The relation after DUMP or DESCRIBE. The last one is meant if there is none.
    fn subject(&mut self, start: usize) -> Result<Relation> {
        if self.on_new_line() || self.at(";") || self.token.kind == Kind::End {
            return Ok(self.previous(start));
        }
        self.input()
    }

    fn previous(&self, start: usize) -> Relation {
        Relation { operator: Box::new(Operator::Previous), parallel: None, span: self.span_from(start) }
    }

    fn inspect(&mut self) -> Result<Inspect> {
        let mut inspect = Inspect::default();
        while self.at("-") && !self.on_new_line() {
            let Some(flag) = self.word() else { break };
            match &*flag.text.to_ascii_lowercase() {
                "-brief" => inspect.is_brief = true,
                "-dot" => inspect.format = PlanFormat::Dot,
                "-xml" => return Err(Diagnostic::new(flag.span, "pigiron's EXPLAIN has no -xml form")),
                "-out" => inspect.out = Some(self.value_of(&flag)?),
                "-script" => inspect.invocation.script = Some(self.value_of(&flag)?),
                _ => self.parameter_option(&flag, &mut inspect.invocation)?,
            }
        }
        if !(self.on_new_line() || self.at(";") || self.token.kind == Kind::End) {
            inspect.relation = Some(self.input()?);
        }
        Ok(inspect)
    }

    fn invocation(&mut self) -> Result<Invocation> {
        let mut invocation = Invocation::default();
        while invocation.script.is_none()
            && let Some(word) = self.word()
        {
            match word.text.starts_with('-') {
                true => self.parameter_option(&word, &mut invocation)?,
                false => invocation.script = Some(word.text.to_owned()),
            }
        }
        Ok(invocation)
    }

    fn parameter_option(&mut self, flag: &Word, invocation: &mut Invocation) -> Result<()> {
        match &*flag.text.to_ascii_lowercase() {
            "-param" | "-p" => invocation.parameters.push(self.value_of(flag)?),
            "-param_file" | "-m" => invocation.parameter_files.push(self.value_of(flag)?),
            _ => {
                return Err(Diagnostic::new(flag.span, format!("`{}` is not an option here", flag.text))
                    .suggesting(flag.text, ["-param", "-param_file"]));
            }
        }
        Ok(())
    }

    fn value_of(&mut self, flag: &Word) -> Result<String> {
        let missing = || Diagnostic::new(flag.span, format!("`{}` needs a value", flag.text));
        self.word().map(|word| word.text.to_owned()).ok_or_else(missing)
    }

    fn words(&mut self) -> Vec<String> {
        std::iter::from_fn(|| self.word()).map(|word| word.text.to_owned()).collect()
    }

    /// The remaining words as they are written.
    fn line(&mut self) -> Option<String> {
        let first = self.word()?;
        while self.word().is_some() {}
        Some(self.text[first.span.start as usize..self.taken].to_owned())
    }

    fn until_semicolon(&mut self) -> String {
        let start = self.token.start;
        while !self.at(";") && self.token.kind != Kind::End {
            self.take();
        }
        self.text[self.span_from(start).range()].to_owned()
    }

    fn word(&mut self) -> Option<Word<'a>> {
        let text = self.text;
        let mut start = self.taken;
        loop {
            start += run(&text[start..], |byte| matches!(byte, b' ' | b'\t'));
            match comment_length(&text[start..]) {
                Some(length) => start += length,
                None => break,
            }
        }
        let mut end = start;
        while let Some(next) = text[end..].chars().next().filter(|c| !c.is_ascii_whitespace() && *c != ';') {
            let quoted = matches!(next, '\'' | '"').then(|| quoted_length(&text[end..])).flatten();
            // An apostrophe inside a word is just a letter, unless it closes on the same line.
            end += quoted
                .filter(|length| end == start || !text[end..end + length].contains('\n'))
                .unwrap_or(next.len_utf8());
        }
        let whole = Some(&text[start..end]).filter(|whole| !whole.is_empty())?;
        self.move_to(end);
        let quoted = whole.starts_with('\'') && quoted_length(whole) == Some(whole.len());
        Some(Word {
            text: if quoted { &whole[1..whole.len() - 1] } else { whole },
            span: self.span_from(start),
        })
    }
}

fn register(words: &[String]) -> Option<Command> {
    let after = |keyword: &str, at: usize| match &words[at.min(words.len())..] {
        [] => Some(None),
        [word, value, ..] if word.eq_ignore_ascii_case(keyword) => Some(Some(value.clone())),
        _ => None,
    };
    let path = words.first().filter(|_| words.len() <= 5)?.clone();
    Some(Command::Register { path, engine: after("using", 1)?, namespace: after("as", 3)? })
}
