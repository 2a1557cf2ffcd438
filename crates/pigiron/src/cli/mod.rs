//! The command line: options and property files in, one [`Session`], an exit code out.

mod options;
mod signals;
mod tools;

use std::io::{IsTerminal, Read, Write};
use std::path::{Path, PathBuf};

use pigiron_storage::Base;
use pigiron_syntax::{Diagnostic, File, Sources};
use pigiron_types::Properties;

use crate::failure::{Cause, Failure, Result};
use crate::{
    Interrupt, Level, Log, Report, STACK_BYTES, Session, Settings, hadoop_settings, properties, shell,
};
use options::{Action, Input, Options, USAGE};
use signals::Caught;

/// Runs as the process's arguments say, and gives the exit code.
pub fn main() -> u8 {
    let interrupt = Interrupt::default();
    let start = || {
        let caught = signals::install(&interrupt)?;
        std::thread::scope(|scope| {
            let session = std::thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, || run(&interrupt, &caught))?;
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

fn run(interrupt: &Interrupt, caught: &Caught) -> u8 {
    report(arguments().and_then(|(defined, arguments)| {
        if let Some(outcome) = tools::run(&arguments, &defined, interrupt) {
            return outcome;
        }
        let options = Options::parse(defined.into_iter().chain(arguments))
            .map_err(|why| usage_failure(&why, "pigiron"))?;
        let mut stdout = std::io::stdout();
        let text = match options.action {
            Action::Help => USAGE,
            Action::Version => concat!("pigiron ", env!("CARGO_PKG_VERSION"), " (Apache Pig version 0.18)\n"),
            _ => return run_session(&options, interrupt, caught, &mut stdout),
        };
        // The reader may have seen enough.
        let _ = stdout.write_all(text.as_bytes());
        Ok(0)
    }))
}

fn usage_failure(message: &str, command: &str) -> Failure {
    Cause::Usage
        .because(Diagnostic::general(message).with_help(format!("`{command} -help` lists the options")))
}

/// The `-D` options of `$PIG_OPTS`, and the process's own arguments.
fn arguments() -> Result<(Vec<String>, Vec<String>)> {
    // Pig's launcher hands these to Java, where a -D sets a property.
    let java_options =
        std::env::var("PIG_OPTS").ok().and_then(|text| shlex::split(&text)).unwrap_or_default();
    let defined = java_options.into_iter().filter(|option| option.starts_with("-D") && option.contains('='));
    let arguments = std::env::args_os().skip(1).map(|argument| argument.into_string());
    let arguments: std::result::Result<Vec<_>, _> = arguments.collect();
    let arguments = arguments
        .map_err(|argument| usage_failure(&format!("the argument {argument:?} is not UTF-8"), "pigiron"))?;
    Ok((defined.collect(), arguments))
}

fn run_session(
    options: &Options,
    interrupt: &Interrupt,
    caught: &Caught,
    stdout: &mut dyn Write,
) -> Result<u8> {
    let (log, properties) = (log(options), all_properties(options)?);
    if let Some(mode) = &options.cluster_mode {
        log.info(&format!("-x {mode}: pigiron needs no cluster, and runs the script in this process"));
    }
    if !options.extra.is_empty() && options.driver().is_none() {
        log.warn(&format!("ignoring what follows the script: {}", options.extra.join(" ")));
    }
    let home = || std::env::var_os("HOME").map(|home| Path::new(&home).join(".pigbootup"));
    let bootup = properties.get("pig.load.default.statements").map(PathBuf::from).or_else(home);
    let settings = Settings {
        properties: properties.clone(),
        check_only: matches!(options.action, Action::Check | Action::DryRun),
        log: log.clone(),
        interrupt: interrupt.clone(),
        shows_progress: log.level == Level::Info && std::io::stderr().is_terminal(),
    };

    let mut session = Session::new(settings, stdout)?;
    if !options.reports.is_empty() {
        session.start_report(Report::begin(options.operands().first().map_or("Pig Latin", String::as_str)));
    }
    let result =
        start_up(&mut session, options, bootup.filter(|path| path.is_file())).and_then(|()| {
            match (options.action, &options.input) {
                (Action::Run, Input::Stdin) => run_shell(&mut session, &log, caught),
                _ => run_script(&mut session, options, &log).map(|()| None),
            }
        });
    // A shell has shown its failures already.
    let shown = result.as_ref().ok().copied().flatten();
    let code = session.close(result.map(drop)).err().or(shown).map_or(0, |cause| cause as u8);
    let Some(mut report) = session.take_report() else { return Ok(code) };
    report.end(caught.exit_code().unwrap_or(code));
    let write = |path: &String| {
        let text = if path.ends_with(".json") { report.json() } else { report.page() };
        Base { folder: ".", properties: &properties }.resolve(path)?.write(text.as_bytes())
    };
    let written = options.reports.iter().try_for_each(write).map_err(|why| Cause::Environment.general(why));
    let unwritten = self::report(written.map(|()| 0));
    Ok(if code == 0 { unwritten } else { code })
}

fn start_up(session: &mut Session, options: &Options, bootup: Option<PathBuf>) -> Result<()> {
    session.assign(&options.parameter_files, &options.parameters)?;
    let bootup = bootup.map(|path| session.read(&path)).transpose()?;
    bootup.map_or(Ok(()), |bootup| session.start_up(&bootup))
}

/// The cause of the first failure among piped statements.
fn run_shell(session: &mut Session, log: &Log, caught: &Caught) -> Result<Option<Cause>> {
    if !std::io::stdin().is_terminal() {
        return shell::run_piped(session, &|| caught.exit_code().is_some());
    }
    let is_stopped = || {
        caught.outlast_ctrl_c();
        caught.exit_code().is_some()
    };
    shell::run_terminal(session, log, &is_stopped).map(|()| None)
}

fn run_script(session: &mut Session, options: &Options, log: &Log) -> Result<()> {
    let script = script(session, &options.input)?;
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
        Input::Stdin if std::io::stdin().is_terminal() => {
            Err(Cause::Usage.general("-check and -dryrun need a script"))
        }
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
