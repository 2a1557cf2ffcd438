//! `fs`, Hadoop's file shell: `fs -rm -r -f out/2021-*`.

use pigiron_storage::{Base, Codec, Entry, InputFile, Location};
use pigiron_types::nearest;

use super::operations::{check_apart, check_expendable, copy, inside, is_folder, remove, rename};
use super::{Files, Result, files_in, missing, refuse};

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
    pub entry: Entry,
    /// Relative if the glob was.
    pub shown: String,
}

impl Files<'_> {
    pub(super) fn fs(&mut self, name: &str, arguments: &[String]) -> Result<()> {
        let (flags, operands) = check_fs(name, arguments)?;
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
        let from = self.side(matches!(name, "-put" | "-copyFromLocal" | "-moveFromLocal" | "-appendToFile"));
        let target = || self.side(matches!(name, "-get" | "-copyToLocal" | "-getmerge")).resolve(target);
        match name {
            "-cp" | "-put" | "-get" | "-copyFromLocal" | "-copyToLocal" => {
                transfer(matching(from, sources)?, target()?, has("-f"), copy)
            }
            "-mv" | "-moveFromLocal" => transfer(matching(from, sources)?, target()?, false, rename),
            "-getmerge" | "-appendToFile" => {
                merge(matching(from, sources)?, target()?, name == "-appendToFile", has("-nl"))
            }
            "-rm" | "-rmr" => self.delete(operands, name == "-rmr" || has("-r") || has("-R"), has("-f")),
            "-mkdir" => operands.iter().try_for_each(|text| make_folder(&from.resolve(text)?, has("-p"))),
            "-touch" | "-touchz" => {
                operands.iter().try_for_each(|text| touch(&from.resolve(text)?, name == "-touchz"))
            }
            "-test" => test(flags, matching(from, &operands[..1])?),
            "-chmod" => {
                let mode = u32::from_str_radix(&operands[0], 8)
                    .or_else(|_| refuse("fs -chmod takes an octal mode, such as 755"))?;
                let change = |entry: &Entry| entry.path.set_mode(mode);
                matching(from, &operands[1..])?
                    .iter()
                    .try_for_each(|found| visit(&found.entry, has("-R"), &change))
            }
            "-setrep" => {
                let copies =
                    operands[0].parse().or_else(|_| refuse("fs -setrep takes a number of copies"))?;
                let change = |entry: &Entry| entry.path.set_copies(copies);
                matching(from, &operands[1..])?
                    .iter()
                    .try_for_each(|found| visit(&found.entry, true, &change))
            }
            // Nothing goes to a trash.
            "-expunge" => Ok(()),
            _ => matching(from, operands)?.iter().try_for_each(|found| match name {
                "-ls" | "-lsr" => self.list(found, name == "-lsr" || has("-R"), has("-d")),
                "-du" | "-dus" => self.usage(found, name == "-dus" || has("-s")),
                "-count" => self.count(found),
                "-rmdir" if found.entry.is_real_folder() && found.entry.path.children()?.is_empty() => {
                    remove(&found.entry)
                }
                "-rmdir" => refuse(format!("{} is not an empty folder", found.shown)),
                _ => self.show_file(name, found),
            }),
        }
    }

    fn delete(&mut self, patterns: &[String], recursive: bool, force: bool) -> Result<()> {
        for pattern in patterns {
            let found = matches(self.base(), pattern)?;
            if found.is_empty() && !force {
                return missing(pattern);
            }
            found.iter().try_for_each(|found| check_expendable(&found.entry.path))?;
            for Match { entry, shown } in found {
                if !recursive && entry.is_real_folder() {
                    return refuse(format!("{shown} is a folder; `fs -rm -r` removes one"));
                }
                remove(&entry)?;
                self.print(&format!("Deleted {shown}"))?;
            }
        }
        Ok(())
    }

    /// `-cat`, `-tail`, and `-text`, which decompresses.
    fn show_file(&mut self, name: &str, Match { entry, shown }: &Match) -> Result<()> {
        if entry.status.is_folder {
            return refuse(format!("{shown} is a folder"));
        }
        let file = InputFile::from(entry.clone());
        let start = if name == "-tail" { file.size.saturating_sub(TAIL_BYTES) } else { 0 };
        let content = file.open()?.reader(start..file.size);
        match if name == "-text" { Codec::of_input(&file.path)? } else { None } {
            Some(codec) => self.show(&file.path, codec.decoder(content)),
            None => self.show(&file.path, content),
        }
    }
}

fn matches(base: Base, pattern: &str) -> Result<Vec<Match>> {
    let (is_uri, here) = (pattern.contains(":/"), base.resolve(".")?);
    let start = if pattern.starts_with('/') { here.join("/") } else { here };
    let shown =
        |path: &Location| match path.below(&start).filter(|_| !is_uri && !pattern.starts_with("file:")) {
            Some(rest) => format!("{}{}", if pattern.starts_with('/') { "/" } else { "" }, rest.display()),
            None => path.to_string(),
        };
    Ok(base.matches(pattern)?.into_iter().map(|entry| Match { shown: shown(&entry.path), entry }).collect())
}

/// Each pattern must match something.
fn matching(base: Base, patterns: &[String]) -> Result<Vec<Match>> {
    let mut all = Vec::new();
    for pattern in patterns {
        match matches(base, pattern)? {
            found if found.is_empty() => return missing(pattern),
            found => all.extend(found),
        }
    }
    Ok(all)
}

fn transfer(
    sources: Vec<Match>,
    target: Location,
    overwrite: bool,
    action: fn(&Entry, &Location) -> Result<()>,
) -> Result<()> {
    if sources.len() > 1 && !is_folder(&target)? {
        return refuse(format!("{target} must be a folder, to take several files"));
    }
    sources.iter().try_for_each(|Match { entry, .. }| match inside(target.clone(), entry)? {
        to if !overwrite && to.entry()?.is_some() => refuse(format!("{to} already exists")),
        to => action(entry, &to),
    })
}

fn merge(sources: Vec<Match>, target: Location, append: bool, with_newlines: bool) -> Result<()> {
    // Listing a folder's rows refuses one that holds half of an output.
    sources
        .iter()
        .filter(|it| it.entry.path.is_remote())
        .try_for_each(|it| it.entry.clone().files().map(drop))?;
    let parts =
        sources.into_iter().map(|source| files_in(source.entry)).collect::<Result<Vec<_>>>()?.concat();
    parts.iter().try_for_each(|part| check_apart(&part.path, &target))?;
    let mut merged = if append { target.append()? } else { target.create()? };
    for part in parts {
        part.copy_into(&mut merged)?;
        merged.append(if with_newlines { b"\n" } else { b"" })?;
    }
    merged.finish().map(drop)
}

fn test(flags: &[String], found: Vec<Match>) -> Result<()> {
    let [flag] = flags else { return refuse("fs -test takes one of -d, -e, -f, -s and -z") };
    for Match { entry: Entry { status, .. }, shown } in found {
        let (holds, problem) = match flag.as_str() {
            "-d" => (status.is_folder, "is not a folder"),
            "-f" => (!status.is_folder, "is not a file"),
            "-s" => (status.size > 0, "is empty"),
            "-z" => (status.size == 0, "is not empty"),
            _ => (true, ""),
        };
        if !holds {
            return refuse(format!("{shown} {problem}"));
        }
    }
    Ok(())
}

/// The flags, and the other arguments.
pub(crate) fn check_fs<'a>(name: &str, arguments: &'a [String]) -> Result<(&'a [String], &'a [String])> {
    let (flags, operands) =
        arguments.split_at(arguments.iter().take_while(|word| word.starts_with('-')).count());
    let Some((_, known, least)) = COMMANDS.iter().find(|(known, ..)| *known == name) else {
        let names = COMMANDS.map(|(name, ..)| name);
        return refuse(match nearest(name, names) {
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
        return refuse(format!("{flag} is not a flag of `fs {name}`; {others}"));
    }
    if operands.len() < *least {
        return refuse(format!(
            "`fs {name}` needs {}",
            if *least == 1 { "a path" } else { "two arguments or more" }
        ));
    }
    Ok((flags, operands))
}

fn make_folder(path: &Location, with_parents: bool) -> Result<()> {
    if !with_parents && path.entry()?.is_some() {
        return refuse(format!("{path} already exists"));
    }
    match path.parent() {
        Some(parent) if !with_parents && !is_folder(&parent)? => {
            refuse(format!("{parent} is no folder; `fs -mkdir -p` makes it too"))
        }
        _ => path.create_folder(),
    }
}

fn touch(path: &Location, must_be_empty: bool) -> Result<()> {
    match (path.entry()?, path.as_local()) {
        (None, _) => path.write(&[]),
        (Some(entry), _) if must_be_empty && entry.status.size > 0 => {
            refuse(format!("{path} exists and is not empty"))
        }
        (Some(_), Some(local)) => std::fs::File::open(local)
            .and_then(|file| file.set_modified(std::time::SystemTime::now()))
            .or_else(|why| refuse(format!("cannot touch {path}: {why}"))),
        (Some(_), None) => Ok(()),
    }
}

/// Children first, in case a new mode closes the folder. Links inside are not followed.
fn visit(entry: &Entry, recursive: bool, change: &dyn Fn(&Entry) -> Result<()>) -> Result<()> {
    if recursive && entry.status.is_folder {
        let children = entry.path.children()?;
        children
            .iter()
            .filter(|child| !child.status.is_link)
            .try_for_each(|child| visit(child, true, change))?;
    }
    change(entry)
}
