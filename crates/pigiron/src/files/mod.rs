//! Grunt's file commands: `cat`, `cd`, `cp`, `ls`, `mkdir`, `mv`, `pwd`, `rm` and `rmf`.
//!
//! As in Pig they take plain paths, so `rmf out*` removes only a folder with that very name.
//! Globs belong to `fs`.

mod fs_shell;
mod listing;
mod operations;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pigiron_storage::{Base, Location};
use pigiron_syntax::ast::FileCommand;

pub(crate) use operations::check_expendable;
use operations::{Attempt, children, copy, exists, inside, remove, rename};

/// The error is a message for the user.
type Result<T> = std::result::Result<T, String>;

pub(crate) struct Files<'a> {
    pub folder: &'a mut Arc<str>,
    pub out: &'a mut dyn Write,
}

impl Files<'_> {
    /// The parser has checked the number of arguments.
    pub fn run(&mut self, command: FileCommand, arguments: &[String]) -> Result<()> {
        let result = match (command, arguments) {
            // Hadoop's own settings, such as the number of copies, mean nothing for local files.
            (FileCommand::Fs, [flag, rest @ ..])
                if flag.starts_with("-D") && rest.len() > usize::from(flag == "-D") =>
            {
                self.run(command, &rest[usize::from(flag == "-D")..])
            }
            (FileCommand::Fs, [name, rest @ ..]) => self.fs(name, rest),
            (FileCommand::Pwd, _) => self.print(&format!("file:{}", self.folder)),
            (FileCommand::Cd, []) => {
                self.change_folder(&std::env::var("HOME").map_err(|_| "HOME is not set")?)
            }
            (FileCommand::Ls, []) => self.on_path(command, "."),
            (FileCommand::Mv, [from, to]) => {
                let from = self.existing(from)?;
                rename(&from, &inside(self.resolve(to)?, &from))
            }
            (FileCommand::Cp | FileCommand::CopyFromLocal | FileCommand::CopyToLocal, [from, to]) => {
                let from = self.existing(from)?;
                copy(&from, &inside(self.resolve(to)?, &from))
            }
            _ => arguments.iter().try_for_each(|text| self.on_path(command, text)),
        };
        result.and_then(|()| self.out.flush().map_err(cannot_print))
    }

    fn on_path(&mut self, command: FileCommand, text: &str) -> Result<()> {
        match command {
            FileCommand::Cd => self.change_folder(text),
            FileCommand::Rm => remove(&self.existing(text)?),
            FileCommand::Rmf => {
                Some(self.resolve(text)?).filter(|path| exists(path)).map_or(Ok(()), |path| remove(&path))
            }
            FileCommand::Mkdir => {
                let path = self.resolve(text)?;
                std::fs::create_dir_all(&path).to("create", &path)
            }
            FileCommand::Cat => contents(self.existing(text)?)?
                .iter()
                .filter(|path| !path.is_dir())
                .try_for_each(|path| self.cat(path)),
            _ => contents(self.existing(text)?)?.iter().try_for_each(|path| {
                let metadata = path.metadata().to("read", path)?;
                let detail = if metadata.is_dir() {
                    "\t<dir>".to_owned()
                } else {
                    format!("<r 1>\t{}", metadata.len())
                };
                self.print(&format!("file:{}{detail}", path.display()))
            }),
        }
    }

    fn change_folder(&mut self, text: &str) -> Result<()> {
        let path = self.existing(text)?;
        if !path.is_dir() {
            return Err(format!("{text} is not a folder"));
        }
        *self.folder = path.to_string_lossy().into();
        Ok(())
    }

    fn resolve(&self, text: &str) -> Result<PathBuf> {
        let base = Base { folder: self.folder, properties: &Default::default() };
        base.resolve(text).map(|path| path.to_string().into()).map_err(|error| error.to_string())
    }

    fn existing(&self, text: &str) -> Result<PathBuf> {
        Some(self.resolve(text)?).filter(|path| exists(path)).ok_or_else(|| format!("{text} does not exist"))
    }

    fn cat(&mut self, path: &Path) -> Result<()> {
        std::fs::File::open(path)
            .and_then(|mut file| std::io::copy(&mut file, self.out))
            .map(drop)
            .to("print", path)
    }

    fn print(&mut self, line: &str) -> Result<()> {
        writeln!(self.out, "{line}").map_err(cannot_print)
    }
}

fn cannot_print(error: std::io::Error) -> String {
    format!("cannot print: {error}")
}

/// A file itself, or what a folder holds. Hadoop hides its checksum files.
fn contents(path: PathBuf) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path]);
    }
    let is_checksum = |path: &PathBuf| {
        Location::local(path).is_hidden() && path.extension().is_some_and(|end| end == "crc")
    };
    Ok(children(&path)?.into_iter().filter(|child| !is_checksum(child)).collect())
}
