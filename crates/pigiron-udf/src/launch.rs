//! The command line of a worker. Equal ones give workers that can stand in for each other.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use pigiron_types::Properties;
use pigiron_values::{Result, ValueError};

use crate::cache;
use crate::class_path::{self, JYTHON, REQUIRED, RHINO, USUAL};
use crate::process;
use crate::registry::{Language, Registry, Script};
use crate::task_folder::Links;

const JAVA_OPTIONS: [&str; 12] = [
    // Little outlives a row, so collections are too short to share out.
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-Dfile.encoding=UTF-8",
    "-Djava.awt.headless=true",
    "-Djava.util.logging.SimpleFormatter.format=%4$s %3$s: %5$s%6$s%n",
    // Libraries of Hadoop's day reach into the JDK. Versions that allow that ignore these.
    "-XX:+IgnoreUnrecognizedVMOptions",
    "--add-opens=java.base/java.lang=ALL-UNNAMED",
    "--add-opens=java.base/java.util=ALL-UNNAMED",
    "--add-opens=java.base/java.io=ALL-UNNAMED",
    "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
    "--sun-misc-unsafe-memory-access=allow",
    "--enable-native-access=ALL-UNNAMED",
];

/// Small enough for new objects to stay in the CPU's cache.
const YOUNG_MEGABYTES_PER_THREAD: usize = 32;

const PYTHON_START: &str =
    "import sys; sys.path[0] = sys.argv.pop(); from pigiron_worker.worker import main; main()";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Runtime {
    Java,
    Python,
}

#[derive(Clone, PartialEq)]
pub struct Launch {
    pub runtime: Runtime,
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
    pub links: Links,
    /// Whether one process serves all threads.
    pub is_shared: bool,
}

impl Launch {
    pub fn new(runtime: Runtime, registry: &Registry, properties: &Properties) -> Result<Launch> {
        match runtime {
            Runtime::Java => java(registry, properties),
            Runtime::Python => python(properties),
        }
    }
}

fn python(properties: &Properties) -> Result<Launch> {
    const PROPERTY: &str = "pig.streaming.udf.python.command";
    let name = properties.get(PROPERTY).map_or("python3", String::as_str);
    let program = on_path(name).ok_or_else(|| {
        ValueError::new(format!(
            "there is no {name} on the PATH; install Python 3.9 or later, or name it in {PROPERTY}"
        ))
    })?;
    let arguments = vec!["-c".into(), PYTHON_START.into(), python_sources()?.into()];
    Ok(Launch { runtime: Runtime::Python, program, arguments, links: Links::new(), is_shared: false })
}

fn python_sources() -> Result<PathBuf> {
    cache::built("Python", (), |folder| cache::unpack("python", folder).map(drop))
}

fn java(registry: &Registry, properties: &Properties) -> Result<Launch> {
    let in_home = std::env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin/java"));
    let program = in_home.filter(|java| java.is_file()).or_else(|| on_path("java")).ok_or_else(|| {
        ValueError::new("there is no Java; install a JDK, version 8 or later, or set JAVA_HOME")
    })?;
    let supplied = [registry.additional.clone(), class_path::installed()].concat();
    let candidates = [supplied.clone(), registry.jars.clone(), class_path::system(properties)].concat();
    let mut libraries =
        REQUIRED.iter().map(|library| library.required_among(&candidates)).collect::<Result<Vec<_>>>()?;
    let host = compiled("Java", &["java/api", "java/host"], &program, &libraries)?;

    let mut arguments: Vec<OsString> = JAVA_OPTIONS.map(Into::into).into();
    // Compiling Jython to machine code takes seconds, which one JVM spends once. Each thread has an interpreter of
    // its own, but the static fields of users' classes cannot be kept apart.
    let is_shared = registry.uses(Language::Jython)
        && !registry.uses(Language::JavaScript)
        && !registry.scripts.iter().any(Script::reaches_whole_process)
        && supplied.is_empty()
        && registry.jars.is_empty();
    let own =
        properties.get("pigiron.java.options").map_or(Some(Vec::new()), |options| shlex::split(options));
    let own = own.ok_or_else(|| ValueError::new("pigiron.java.options has a quote that is never closed"))?;
    let may_grow = is_shared && !own.iter().any(|option| option.starts_with("-Xmx"));
    let threads = if may_grow { std::thread::available_parallelism().map_or(1, usize::from) } else { 1 };
    arguments.push(format!("-Xmn{}m", YOUNG_MEGABYTES_PER_THREAD * threads.min(8)).into());
    let mut languages = Vec::new();
    for (language, library, sources) in
        [(Language::Jython, JYTHON, "java/jython"), (Language::JavaScript, RHINO, "java/rhino")]
    {
        if registry.uses(language) {
            let jar = library.required_among(&candidates)?;
            let needed = [&libraries[..REQUIRED.len()], &[host.clone(), jar.clone()]].concat();
            languages.push(compiled(&format!("{language:?}"), &[sources], &program, &needed)?);
            if language == Language::Jython {
                arguments.extend(jython_options(&jar)?);
                let needs_index = registry.scripts.iter().any(Script::imports_java_package);
                arguments.push(format!("-Dpython.cachedir.skip={}", !needs_index).into());
            }
            libraries.push(jar);
        }
    }
    libraries.extend(USUAL.iter().flat_map(|library| library.among(&candidates)));
    libraries.push(cache::built("logging", (), |folder| cache::unpack("java/logging", folder).map(drop))?);
    // Real jars replace our versions of Pig's and Hadoop's classes, except those through which a driver reaches us.
    let class_path = [languages, supplied, vec![host], registry.jars.clone(), libraries].concat();
    arguments.extend(own.into_iter().map(Into::into));
    arguments.extend(["-cp".into(), joined(&class_path)?, "pigiron.host.Main".into()]);
    Ok(Launch { runtime: Runtime::Java, program, arguments, links: registry.links.clone(), is_shared })
}

fn jython_options(jar: &Path) -> Result<Vec<OsString>> {
    let define = |key: &str, path: &Path| OsString::from(format!("-D{key}={}", path.display()));
    let mut options = vec![
        define("pigiron.python.path", &python_sources()?),
        define("python.cachedir", &cache::folder()?.join("Jython-packages")),
        "-Dpython.console.encoding=UTF-8".into(),
        "-Dpython.verbose=error".into(),
        // Jython's calls go deep, and inlining as much as for Java costs more to compile than it saves.
        "-XX:FreqInlineSize=120".into(),
        "-XX:InlineSmallCode=1000".into(),
    ];
    // A jar without the standard library has it beside itself, or as Debian's, beside its folder.
    let homes =
        jar.parent().into_iter().flat_map(|folder| [folder.to_owned(), folder.with_file_name("jython")]);
    options.extend(
        homes.filter(|home| home.join("Lib/os.py").is_file()).map(|home| define("python.home", &home)),
    );
    Ok(options)
}

/// The folder of classes that this JDK makes of some sources.
fn compiled(name: &str, sources: &[&str], java: &Path, class_path: &[PathBuf]) -> Result<PathBuf> {
    let java = java.canonicalize().unwrap_or_else(|_| java.to_owned());
    let joined = joined(class_path)?;
    let changed = java.metadata().and_then(|file| file.modified()).ok();
    cache::built(name, (&java, changed, &joined), |classes| {
        // Java 8 keeps `java` in a `jre` folder inside the JDK.
        let beside =
            java.ancestors().skip(2).take(2).map(|home| home.join("bin/javac")).find(|javac| javac.is_file());
        let javac = beside.ok_or_else(|| {
            io::Error::other(format!(
                "{} has no javac beside it; install a full JDK, or set JAVA_HOME to one",
                java.display()
            ))
        })?;
        let (unpacked, mut command) = (tempfile::tempdir_in(classes)?, Command::new(javac));
        command.args([
            "-J-XX:+UseSerialGC",
            "-J-XX:TieredStopAtLevel=1",
            "-g",
            "-nowarn",
            "-proc:none",
            "-encoding",
            "UTF-8",
        ]);
        command.arg("-cp").arg(&joined).arg("-d").arg(classes).stdin(Stdio::null());
        for folder in sources {
            command.args(cache::unpack(folder, unpacked.path())?);
        }
        process::run(command)
    })
}

fn joined(paths: &[PathBuf]) -> Result<OsString> {
    std::env::join_paths(paths).map_err(|_| ValueError::new("Java cannot use a jar whose path holds a colon"))
}

pub fn on_path(name: &str) -> Option<PathBuf> {
    let folders = if name.contains('/') { ".".into() } else { std::env::var_os("PATH")? };
    let found =
        std::env::split_paths(&folders).map(|folder| folder.join(name)).find(|program| program.is_file());
    std::path::absolute(found?).ok()
}
