//! Grunt's file commands: `cat`, `cd`, `cp`, `ls`, `mkdir`, `mv`, `pwd`, `rm` and `rmf`.
//!
//! As in Pig they take plain paths, so `rmf out*` removes only a folder with that very name.
//! Globs belong to `fs`.

mod fs_shell;
mod listing;
mod operations;

use std::io::{Read, Write};
use std::sync::Arc;

use pigiron_storage::{Base, Entry, InputFile, Location, StorageError, paths};
use pigiron_syntax::ast::FileCommand;
use pigiron_types::Properties;

pub(crate) use fs_shell::check_fs;
pub(crate) use operations::check_expendable;
use operations::{copy, inside, remove, rename};

type Result<T> = pigiron_storage::Result<T>;

fn refuse<T>(message: impl Into<String>) -> Result<T> {
    Err(StorageError::Invalid(message.into()))
}

pub(crate) struct Files<'a> {
    pub folder: &'a mut Arc<str>,
    pub properties: Properties,
    pub out: &'a mut dyn Write,
}

impl Files<'_> {
    /// The parser has checked the number of arguments.
    pub fn run(&mut self, command: FileCommand, arguments: &[String]) -> Result<()> {
        let result = match (command, arguments) {
            (FileCommand::Fs, [flag, setting, rest @ ..]) if flag == "-D" && !rest.is_empty() => {
                self.with_setting(setting, rest)
            }
            (FileCommand::Fs, [flag, rest @ ..])
                if flag.starts_with("-D") && flag != "-D" && !rest.is_empty() =>
            {
                self.with_setting(&flag[2..], rest)
            }
            (FileCommand::Fs, [name, rest @ ..]) => self.fs(name, rest),
            (FileCommand::Pwd, _) => self.print(&self.base().resolve(".")?.uri()),
            (FileCommand::Cd, []) => {
                match paths::remote_home(&self.properties)?.or(std::env::var("HOME").ok()) {
                    Some(home) if home.starts_with('/') => self.change_folder(&format!("file:{home}")),
                    Some(home) => self.change_folder(&home),
                    None => refuse("HOME is not set"),
                }
            }
            (FileCommand::Ls, []) => self.on_path(command, "."),
            (
                FileCommand::Mv | FileCommand::Cp | FileCommand::CopyFromLocal | FileCommand::CopyToLocal,
                [from, to],
            ) => {
                let from = existing(self.side(command == FileCommand::CopyFromLocal), from)?;
                let to = inside(self.side(command == FileCommand::CopyToLocal).resolve(to)?, &from)?;
                if command == FileCommand::Mv { rename(&from, &to) } else { copy(&from, &to) }
            }
            _ => arguments.iter().try_for_each(|text| self.on_path(command, text)),
        };
        result.and_then(|()| self.out.flush().or_else(cannot_print))
    }

    fn with_setting(&mut self, setting: &str, arguments: &[String]) -> Result<()> {
        self.properties.extend(setting.split_once('=').map(|(key, value)| (key.into(), value.into())));
        self.run(FileCommand::Fs, arguments)
    }

    fn on_path(&mut self, command: FileCommand, text: &str) -> Result<()> {
        let base = self.base();
        match command {
            FileCommand::Cd => self.change_folder(text),
            FileCommand::Rm => remove(&existing(base, text)?),
            FileCommand::Rmf => base.resolve(text)?.entry()?.as_ref().map_or(Ok(()), remove),
            FileCommand::Mkdir => base.resolve(text)?.create_folder(),
            FileCommand::Cat => files_in(existing(base, text)?)?
                .iter()
                .try_for_each(|file| self.show(&file.path, file.reader()?)),
            _ => contents(existing(base, text)?)?.iter().try_for_each(|Entry { path, status }| {
                let detail = match status.is_folder {
                    true => "\t<dir>".to_owned(),
                    false => format!("<r {}>\t{}", path.access()?.copies, status.size),
                };
                self.print(&format!("{}{detail}", path.uri()))
            }),
        }
    }

    fn change_folder(&mut self, text: &str) -> Result<()> {
        let Entry { path, status } = existing(self.base(), text)?;
        if !status.is_folder {
            return refuse(format!("{text} is not a folder"));
        }
        *self.folder = paths::as_folder(&path).into();
        Ok(())
    }

    fn base(&self) -> Base<'_> {
        Base { folder: self.folder, properties: &self.properties }
    }

    /// For one side of a command such as `copyToLocal`.
    fn side(&self, is_local: bool) -> Base<'_> {
        if is_local { self.base().on_this_machine() } else { self.base() }
    }

    fn show(&mut self, path: &Location, mut content: impl Read) -> Result<()> {
        std::io::copy(&mut content, self.out)
            .map(drop)
            .or_else(|why| refuse(format!("cannot print {path}: {why}")))
    }

    fn print(&mut self, line: &str) -> Result<()> {
        writeln!(self.out, "{line}").or_else(cannot_print)
    }
}

fn existing(base: Base, text: &str) -> Result<Entry> {
    base.resolve(text)?.entry()?.map_or_else(|| missing(text), Ok)
}

fn missing<T>(text: &str) -> Result<T> {
    refuse(format!("{text} does not exist"))
}

fn cannot_print(error: std::io::Error) -> Result<()> {
    refuse(format!("cannot print: {error}"))
}

/// A file itself, or what a folder holds. Hadoop hides its checksum files.
fn contents(entry: Entry) -> Result<Vec<Entry>> {
    if !entry.status.is_folder {
        return Ok(vec![entry]);
    }
    let is_checksum = |path: &Location| path.is_hidden() && path.extension() == Some("crc");
    Ok(entry.path.children()?.into_iter().filter(|child| !is_checksum(&child.path)).collect())
}

fn files_in(entry: Entry) -> Result<Vec<InputFile>> {
    Ok(contents(entry)?.into_iter().filter(|entry| !entry.status.is_folder).map(InputFile::from).collect())
}
