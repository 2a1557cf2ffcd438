//! The command line: options and property files in, one [`Session`], an exit code out.

mod options;
mod signals;

use std::io::{IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use pigiron_syntax::{File, Sources};
use pigiron_types::Properties;

use crate::failure::{Cause, Result};
use crate::{Interrupt, Level, Log, STACK_BYTES, Session, Settings, hadoop_settings, properties};
use options::{Action, Input, Options, USAGE};

/// Runs as the process's arguments say, and gives the exit code.
pub fn main() -> u8 {
    let interrupt = Interrupt::default();
    let start = || {
        let caught = signals::install(&interrupt)?;
        std::thread::scope(|scope| {
            let session = std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, || run(&interrupt))?;
            // Pig's code for a fault of its own.
            let code = session.join().unwrap_or(8);
            Ok::<_, std::io::Error>(caught.exit_code().unwrap_or(code))
        })
    };
    start().unwrap_or_else(|error| report(Err(Cause::Environment.general(format!("cannot start: {error}")))))
}

/// For failures that come before there is a session to report them.
fn report(result: Result<u8>) -> u8 {
    result.unwrap_or_else(|failure| {
        Log::default().error(&failure.diagnostic, &Sources::default());
        failure.cause as u8
    })
}

fn run(interrupt: &Interrupt) -> u8 {
    report(options().and_then(|options| {
        let mut stdout = std::io::stdout();
        let text = match options.action {
            Action::Help => USAGE,
            Action::Version => concat!("pigiron ", env!("CARGO_PKG_VERSION"), " (Apache Pig version 0.18)\n"),
            _ => return run_session(&options, interrupt, &mut stdout),
        };
        // The reader may have seen enough.
        let _ = stdout.write_all(text.as_bytes());
        Ok(0)
    }))
}

fn options() -> Result<Options> {
    let usage = |message: String| {
        let mut failure = Cause::Usage.general(message);
        failure.diagnostic.help = Some("`pigiron -help` lists the options".to_owned());
        failure
    };
    // Pig's launcher hands these to Java, where a -D sets a property.
    let java_options =
        std::env::var("PIG_OPTS").ok().and_then(|text| shlex::split(&text)).unwrap_or_default();
    let defined = java_options.into_iter().filter(|option| option.starts_with("-D") && option.contains('='));
    let arguments = std::env::args_os().skip(1).map(|argument| argument.into_string());
    let arguments: std::result::Result<Vec<_>, _> = arguments.collect();
    let arguments = arguments.map_err(|argument| usage(format!("the argument {argument:?} is not UTF-8")))?;
    Options::parse(defined.chain(arguments)).map_err(usage)
}

fn run_session(options: &Options, interrupt: &Interrupt, stdout: &mut dyn Write) -> Result<u8> {
    let (log, properties) = (log(options), all_properties(options)?);
    if let Some(mode) = &options.cluster_mode {
        log.info(&format!("-x {mode}: pigiron needs no cluster, and runs the script in this process"));
    }
    if !options.extra.is_empty() && options.driver().is_none() {
        log.warn(&format!("ignoring what follows the script: {}", options.extra.join(" ")));
    }
    let home = || std::env::var_os("HOME").map(|home| Path::new(&home).join(".pigbootup"));
    let bootup = properties.get("pig.load.default.statements").map(PathBuf::from).or_else(home);
    let check_only = matches!(options.action, Action::Check | Action::DryRun);
    let settings = Settings { properties, check_only, log: log.clone(), interrupt: interrupt.clone() };

    let mut session = Session::new(settings, stdout)?;
    let result = run_scripts(&mut session, options, bootup.filter(|path| path.is_file()), &log);
    Ok(session.close(result).map_or_else(|cause| cause as u8, |()| 0))
}

fn run_scripts(session: &mut Session, options: &Options, bootup: Option<PathBuf>, log: &Log) -> Result<()> {
    let script = script(session, &options.input)?;
    session.assign(&options.parameter_files, &options.parameters)?;
    let bootup = bootup.map(|path| session.read(&path)).transpose()?;
    bootup.map_or(Ok(()), |bootup| session.start_up(&bootup))?;
    if options.driver().is_some() && options.action != Action::Run {
        return Err(Cause::Usage
            .general("-check and -dryrun take Pig Latin; only running a driver shows its scripts"));
    }
    if options.action == Action::DryRun {
        return dry_run(session, &options.input, &script, log);
    }
    match options.driver() {
        Some(driver) => session.drive(&[&[driver.to_owned()], &options.extra[..]].concat())?,
        None => session.run(&script)?,
    }
    session.finish()?;
    if options.action == Action::Check {
        log.info(&format!("{} syntax OK", script.name));
    }
    Ok(())
}

fn dry_run(session: &mut Session, input: &Input, script: &File, log: &Log) -> Result<()> {
    let Input::File(path) = input else {
        return Err(Cause::Usage.general("-dryrun needs a script in a file"));
    };
    // The files for a remote script go to the working folder.
    let path = if path.contains("://") { path.rsplit('/').next().unwrap_or(path) } else { path };
    let write = |extension: &str, text: String| {
        let path = format!("{path}.{extension}");
        (std::fs::write(&path, text).map(|()| log.info(&format!("wrote {path}"))))
            .map_err(|error| Cause::Environment.general(format!("cannot write {path}: {error}")))
    };
    let (substituted, expanded) = session.preprocess(script)?;
    write("substituted", substituted)?;
    expanded?.map_or(Ok(()), |expanded| write("expanded", expanded))
}

fn script(session: &Session, input: &Input) -> Result<File> {
    match input {
        Input::Text(text) => Ok(File::new("-e", text.as_str())),
        Input::File(path) if [".js", ".groovy"].iter().any(|extension| path.ends_with(extension)) => {
            Err(Cause::Script.general(format!("pigiron runs drivers in Python only, and so not {path}")))
        }
        Input::File(path) => session.read(Path::new(path)),
        Input::Stdin if std::io::stdin().is_terminal() => Err(Cause::Usage
            .general("pigiron has no interactive shell yet; name a script, or give statements after -e")),
        Input::Stdin => {
            let mut content = Vec::new();
            (std::io::stdin().take(crate::session::READ_LIMIT).read_to_end(&mut content)).map_err(
                |error| Cause::Environment.general(format!("cannot read standard input: {error}")),
            )?;
            Ok(File::new("<stdin>", content))
        }
    }
}

/// As in Pig, `-P` overrides `-D`, which overrides the default files, which override Hadoop's.
fn all_properties(options: &Options) -> Result<Properties> {
    let read = |path: &Path| properties::read(path).map_err(|why| Cause::Environment.general(why));
    let mut all = hadoop_settings::read().map_err(|why| Cause::Environment.general(why))?;
    for path in properties::default_files() {
        all.extend(read(&path)?);
    }
    all.extend(options.properties.iter().cloned());
    for path in &options.property_files {
        all.extend(read(Path::new(path))?);
    }
    if options.is_local {
        all.retain(|key, _| !["fs.defaultFS", "fs.default.name"].contains(&key.as_str()));
    }
    let flags = [
        ("stop.on.failure", options.stop_on_failure, "true"),
        ("pigiron.rewrites", options.without_rewrites, "false"),
    ];
    all.extend(
        flags.into_iter().filter(|(_, given, _)| *given).map(|(key, _, value)| (key.into(), value.into())),
    );
    Ok(all)
}

fn log(options: &Options) -> Log {
    let level = match options.log_level.as_deref().map(str::to_ascii_uppercase).as_deref() {
        Some("ERROR" | "FATAL" | "OFF") => Level::Error,
        Some("WARN") => Level::Warning,
        _ => Level::Info,
    };
    let file = options.log_file.as_ref().map(PathBuf::from).map(|path| match path.is_dir() {
        true => path.join(format!("pig_{}.log", chrono::Utc::now().timestamp_millis())),
        false => path,
    });
    Log { level, file }
}
