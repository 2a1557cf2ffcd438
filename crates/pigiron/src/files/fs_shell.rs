//! `fs`, Hadoop's file shell, on local files: `fs -rm -r -f out/2021-*`.

use std::fs;
use std::io::{Read, Seek, SeekFrom, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use pigiron_storage::{Base, Codec, Location};
use pigiron_types::nearest;

use super::operations::{
    Attempt, check_apart, check_expendable, children, copy, exists, inside, remove, rename,
};
use super::{Files, Result, contents};

/// Each command with the flags that it takes, and the least number of other arguments.
const COMMANDS: [(&str, &[&str], usize); 27] = [
    ("-appendToFile", &[], 2),
    ("-cat", &["-ignoreCrc"], 1),
    ("-chmod", &["-R"], 2),
    ("-copyFromLocal", &["-f", "-p", "-l", "-d"], 1),
    ("-copyToLocal", &["-f", "-p", "-ignoreCrc", "-crc"], 1),
    ("-count", &[], 1),
    ("-cp", &["-f", "-p", "-d"], 2),
    ("-du", &["-s"], 0),
    ("-dus", &[], 0),
    ("-expunge", &[], 0),
    ("-get", &["-f", "-p", "-ignoreCrc", "-crc"], 1),
    ("-getmerge", &["-nl"], 2),
    ("-ls", &["-R", "-d", "-h"], 0),
    ("-lsr", &[], 0),
    ("-mkdir", &["-p"], 1),
    ("-moveFromLocal", &[], 2),
    ("-mv", &[], 2),
    ("-put", &["-f", "-p", "-l", "-d"], 1),
    ("-rm", &["-f", "-r", "-R", "-skipTrash"], 1),
    ("-rmdir", &[], 1),
    ("-rmr", &["-f", "-skipTrash"], 1),
    ("-setrep", &["-R", "-w"], 2),
    ("-tail", &[], 1),
    ("-test", &["-d", "-e", "-f", "-s", "-z"], 1),
    ("-text", &["-ignoreCrc"], 1),
    ("-touch", &[], 1),
    ("-touchz", &[], 1),
];

/// What `-tail` prints.
const TAIL_BYTES: u64 = 1024;

/// A path that a glob matched.
pub(super) struct Match {
    pub path: PathBuf,
    /// Relative if the glob was.
    pub shown: PathBuf,
}

impl Files<'_> {
    pub(super) fn fs(&mut self, name: &str, arguments: &[String]) -> Result<()> {
        let (flags, operands) =
            arguments.split_at(arguments.iter().take_while(|word| word.starts_with('-')).count());
        check_usage(name, flags, operands)?;
        let has = |flag: &str| flags.iter().any(|given| given == flag);
        let here = [".".to_owned()];
        let operands = if operands.is_empty() { &here[..] } else { operands };
        let (sources, target) = if let [sources @ .., target] = operands
            && !sources.is_empty()
        {
            (sources, target)
        } else {
            (operands, &here[0])
        };
        match name {
            "-cp" | "-put" | "-get" | "-copyFromLocal" | "-copyToLocal" => {
                self.transfer(sources, target, has("-f"), copy)
            }
            "-mv" | "-moveFromLocal" => self.transfer(sources, target, false, rename),
            "-getmerge" | "-appendToFile" => self.merge(sources, target, name == "-appendToFile", has("-nl")),
            "-rm" | "-rmr" => self.delete(operands, name == "-rmr" || has("-r") || has("-R"), has("-f")),
            "-mkdir" | "-touch" | "-touchz" => operands.iter().try_for_each(|text| {
                let path = self.resolve(text)?;
                create(name, &path, has("-p")).to("create", &path)
            }),
            "-test" => self.test(flags, &operands[0]),
            "-chmod" => {
                let mode = u32::from_str_radix(&operands[0], 8)
                    .map_err(|_| "fs -chmod takes an octal mode, such as 755")?;
                self.matching(&operands[1..])?
                    .iter()
                    .try_for_each(|found| chmod(&found.path, mode, has("-R")))
            }
            // Local files have no copies and no trash.
            "-setrep" | "-expunge" => Ok(()),
            _ => self.matching(operands)?.iter().try_for_each(|found| match name {
                "-ls" | "-lsr" => self.list(found, name == "-lsr" || has("-R"), has("-d")),
                "-du" | "-dus" => self.usage(found, name == "-dus" || has("-s")),
                "-count" => self.count(found),
                "-rmdir" => fs::remove_dir(&found.path).to("remove", &found.path),
                _ => self.show(name, &found.path).to("print", &found.path),
            }),
        }
    }

    fn matches(&self, pattern: &str) -> Result<Vec<Match>> {
        let found = Base { folder: self.folder, properties: &Default::default() }
            .matches(pattern)
            .map_err(|error| error.to_string())?;
        let found = found.iter().filter_map(|entry| Some(entry.path.as_local()?.to_owned()));
        let is_relative = !pattern.starts_with('/') && !pattern.starts_with("file:");
        let shown = |path: &Path| match path.strip_prefix(&**self.folder) {
            Ok(relative) if is_relative => relative.to_owned(),
            _ => path.to_owned(),
        };
        Ok(found.map(|path| Match { shown: shown(&path), path }).collect())
    }

    /// Each pattern must match something.
    fn matching(&self, patterns: &[String]) -> Result<Vec<Match>> {
        let mut all = Vec::new();
        for pattern in patterns {
            all.extend(
                Some(self.matches(pattern)?)
                    .filter(|found| !found.is_empty())
                    .ok_or_else(|| missing(pattern))?,
            );
        }
        Ok(all)
    }

    fn transfer(
        &self,
        sources: &[String],
        target: &str,
        overwrite: bool,
        action: fn(&Path, &Path) -> Result<()>,
    ) -> Result<()> {
        let (sources, folder) = (self.matching(sources)?, self.resolve(target)?);
        if sources.len() > 1 && !folder.is_dir() {
            return Err(format!("{target} must be a folder, to take several files"));
        }
        sources.iter().try_for_each(|source| match inside(folder.clone(), &source.path) {
            to if exists(&to) && !overwrite => Err(format!("{} already exists", to.display())),
            to => action(&source.path, &to),
        })
    }

    fn merge(&self, sources: &[String], target: &str, append: bool, with_newlines: bool) -> Result<()> {
        let target = self.resolve(target)?;
        let mut parts = Vec::new();
        for source in self.matching(sources)? {
            parts.extend(contents(source.path)?.into_iter().filter(|part| !part.is_dir()));
        }
        parts.iter().try_for_each(|part| check_apart(part, &target))?;
        let write = || {
            target.parent().map_or(Ok(()), fs::create_dir_all)?;
            let mut merged = fs::File::options()
                .create(true)
                .write(true)
                .append(append)
                .truncate(!append)
                .open(&target)?;
            parts.iter().try_for_each(|part| {
                std::io::copy(&mut fs::File::open(part)?, &mut merged)?;
                merged.write_all(if with_newlines { b"\n" } else { b"" })
            })
        };
        write().to("write", &target)
    }

    fn delete(&mut self, patterns: &[String], recursive: bool, force: bool) -> Result<()> {
        for pattern in patterns {
            let found = self.matches(pattern)?;
            if found.is_empty() && !force {
                return Err(missing(pattern));
            }
            found.iter().try_for_each(|found| check_expendable(&found.path))?;
            for Match { path, shown } in found {
                if !recursive && path.is_dir() && !path.is_symlink() {
                    return Err(format!("{} is a folder; `fs -rm -r` removes one", shown.display()));
                }
                remove(&path)?;
                self.print(&format!("Deleted {}", shown.display()))?;
            }
        }
        Ok(())
    }

    fn test(&self, flags: &[String], pattern: &String) -> Result<()> {
        let [flag] = flags else { return Err("fs -test takes one of -d, -e, -f, -s and -z".to_owned()) };
        for Match { path, shown } in self.matching(std::slice::from_ref(pattern))? {
            let metadata = path.metadata().to("read", &path)?;
            let (holds, problem) = match flag.as_str() {
                "-d" => (metadata.is_dir(), "is not a folder"),
                "-f" => (metadata.is_file(), "is not a file"),
                "-s" => (metadata.len() > 0, "is empty"),
                "-z" => (metadata.len() == 0, "is not empty"),
                _ => (true, ""),
            };
            if !holds {
                return Err(format!("{} {problem}", shown.display()));
            }
        }
        Ok(())
    }

    /// `-cat`, `-tail`, and `-text`, which decompresses.
    fn show(&mut self, name: &str, path: &Path) -> std::io::Result<()> {
        let mut file = fs::File::open(path)?;
        if name == "-tail" {
            file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
        }
        let codec = if name == "-text" {
            Codec::of_input(&Location::local(path)).map_err(std::io::Error::other)?
        } else {
            None
        };
        let mut content: Box<dyn Read> = match codec {
            Some(codec) => codec.decoder(file),
            None => Box::new(file),
        };
        std::io::copy(&mut content, self.out).map(drop)
    }
}

fn missing(pattern: &str) -> String {
    format!("{pattern} does not exist")
}

fn check_usage(name: &str, flags: &[String], operands: &[String]) -> Result<()> {
    let Some((_, known, least)) = COMMANDS.iter().find(|(known, ..)| *known == name) else {
        let names = COMMANDS.map(|(name, ..)| name);
        return Err(match nearest(name, names) {
            Some(near) => format!("there is no `fs {name}`; did you mean `fs {near}`?"),
            None => format!("pigiron has no `fs {name}`; it has {}", names.join(", ")),
        });
    };
    if let Some(flag) = flags.iter().find(|flag| !known.contains(&flag.as_str())) {
        let others = if known.is_empty() {
            "it has no flags".to_owned()
        } else {
            format!("it has {}", known.join(", "))
        };
        return Err(format!("{flag} is not a flag of `fs {name}`; {others}"));
    }
    if operands.len() < *least {
        return Err(format!(
            "`fs {name}` needs {}",
            if *least == 1 { "a path" } else { "two arguments or more" }
        ));
    }
    Ok(())
}

fn create(name: &str, path: &Path, with_parents: bool) -> std::io::Result<()> {
    match name {
        "-mkdir" if with_parents => fs::create_dir_all(path),
        "-mkdir" => fs::create_dir(path),
        "-touchz" if path.metadata().is_ok_and(|metadata| metadata.len() > 0) => {
            Err(std::io::Error::other("it exists and is not empty"))
        }
        _ => fs::File::options()
            .create(true)
            .append(true)
            .open(path)?
            .set_modified(std::time::SystemTime::now()),
    }
}

/// Children first, in case the mode closes the folder. Links inside are not followed.
fn chmod(path: &Path, mode: u32, recursive: bool) -> Result<()> {
    if recursive && path.is_dir() {
        children(path)?
            .iter()
            .filter(|child| !child.is_symlink())
            .try_for_each(|child| chmod(child, mode, true))?;
    }
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).to("change the mode of", path)
}
