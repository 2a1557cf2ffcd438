//! Where Java classes come from: the jars that users supply, and the libraries that Pig used to bring.

use std::path::{Path, PathBuf};

use pigiron_storage::{Base, Entry, Location};
use pigiron_types::Properties;
use pigiron_values::{Result, ValueError};

const LIBRARY_PROPERTY: &str = "pigiron.java.libraries";
const LIBRARY_FOLDERS: &str = "/usr/share/java:/usr/local/share/java";

pub struct Library {
    name: &'static str,
    /// Its jar's name before any version. Some have several.
    stems: &'static [&'static str],
    /// The start of its classes' names.
    package: &'static str,
    debian: &'static str,
}

macro_rules! library {
    ($name:literal, $stems:expr, $package:literal, $debian:literal) => {
        Library { name: $name, stems: &$stems, package: $package, debian: $debian }
    };
}

/// Pig's own API has types of these.
pub const REQUIRED: [Library; 2] = [
    library!("Joda-Time", ["joda-time"], "org.joda.time.", "libjoda-time-java"),
    library!(
        "Commons Logging",
        ["commons-logging"],
        "org.apache.commons.logging.",
        "libcommons-logging-java"
    ),
];
pub const JYTHON: Library = library!("Jython 2.7", ["jython-standalone", "jython"], "org.python.", "jython");
pub const RHINO: Library = library!("Rhino", ["js", "rhino"], "org.mozilla.javascript.", "librhino-java");

/// Every Pig installation has these, so jars use them without saying.
pub const USUAL: [Library; 12] = [
    library!("Guava", ["guava"], "com.google.common.", "libguava-java"),
    library!("Commons Lang 2", ["commons-lang"], "org.apache.commons.lang.", "libcommons-lang-java"),
    library!("Commons Lang 3", ["commons-lang3"], "org.apache.commons.lang3.", "libcommons-lang3-java"),
    library!("Commons Codec", ["commons-codec"], "org.apache.commons.codec.", "libcommons-codec-java"),
    library!("Commons IO", ["commons-io"], "org.apache.commons.io.", "libcommons-io-java"),
    library!("Commons CLI", ["commons-cli"], "org.apache.commons.cli.", "libcommons-cli-java"),
    library!("Commons Math 3", ["commons-math3"], "org.apache.commons.math3.", "libcommons-math3-java"),
    // It was part of Java 8.
    library!("JAXB", ["jaxb-api"], "javax.xml.bind.", "libjaxb-api-java"),
    library!("SLF4J", ["slf4j-api"], "org.slf4j.", "libslf4j-java"),
    library!("Log4j 1.2", ["log4j"], "org.apache.log4j.", "liblog4j1.2-java"),
    library!("JSON.simple", ["json-simple"], "org.json.simple.", "libjson-simple-java"),
    library!(
        "Jackson 1",
        ["jackson-core-asl", "jackson-mapper-asl"],
        "org.codehaus.jackson.",
        "libjackson-json-java"
    ),
];

/// A part of a class's name, and the jars that only a user can supply for it.
const INSTALLATIONS: [(&str, &str); 8] = [
    ("HBaseStorage", "the jars of Pig, Hadoop and HBase"),
    ("AccumuloStorage", "the jars of Pig, Hadoop and Accumulo"),
    ("org.apache.hadoop.hbase.", "HBase's client jars"),
    ("org.apache.accumulo.", "Accumulo's client jars"),
    ("org.apache.hadoop.hive.", "Hive's jars"),
    ("org.apache.pig.piggybank.", "piggybank.jar"),
    ("org.apache.hadoop.", "Hadoop's own jars"),
    ("org.apache.pig.", "Pig's own jars"),
];

/// The remedy for a class that is missing.
pub fn where_to_find(class: &str) -> String {
    let mut libraries = REQUIRED.iter().chain(&USUAL).chain([&JYTHON, &RHINO]);
    match INSTALLATIONS.iter().find(|(part, _)| class.contains(part)) {
        Some((_, jars)) => format!("{class} needs {jars}, in PIG_HOME or PIG_CLASSPATH"),
        None => libraries
            .find(|library| class.starts_with(library.package))
            .map_or_else(|| format!("REGISTER the jar that holds {class}"), Library::remedy),
    }
}

impl Library {
    fn remedy(&self) -> String {
        let Library { name, debian, .. } = self;
        format!(
            "{name} is missing; install it (on Debian, the package {debian}), or put its jar in PIG_CLASSPATH"
        )
    }

    /// Its jars among `candidates`: the first for each stem.
    pub fn among(&self, candidates: &[PathBuf]) -> Vec<PathBuf> {
        let is_named = |jar: &Path, stem: &str| {
            let rest = jar.file_name().and_then(|name| name.to_str()?.strip_prefix(stem)).unwrap_or_default();
            matches!(rest.as_bytes(), b".jar" | [b'-', b'0'..=b'9', .., b'j', b'a', b'r'])
        };
        self.stems
            .iter()
            .filter_map(|stem| candidates.iter().find(|jar| is_named(jar, stem)).cloned())
            .collect()
    }

    pub fn required_among(&self, candidates: &[PathBuf]) -> Result<PathBuf> {
        self.among(candidates).into_iter().next().ok_or_else(|| ValueError::new(self.remedy()))
    }
}

/// The paths and globs of `-Dpig.additional.jars`. A colon separates them too, except in a URI.
pub fn additional_patterns(properties: &Properties) -> impl Iterator<Item = &str> {
    let lists =
        ["pig.additional.jars", "pig.additional.jars.uris"].into_iter().filter_map(|key| properties.get(key));
    let entries = lists.flat_map(|list| list.split(',')).map(str::trim);
    entries.flat_map(|entry| match entry.contains("://") && !entry.contains("file:") {
        true => vec![entry],
        false => entry.split(':').filter(|part| !["", "file"].contains(part)).collect(),
    })
}

/// The jars and folders of `PIG_CLASSPATH` and `PIG_HOME`.
pub fn installed() -> Vec<PathBuf> {
    let variable = |name| std::env::var(name).unwrap_or_default();
    let (listed, home) = (variable("PIG_CLASSPATH"), variable("PIG_HOME"));
    let entry =
        |entry: &str| matching(&if entry.ends_with('*') { format!("{entry}.jar") } else { entry.into() });
    let mut found: Vec<PathBuf> = listed.split(':').flat_map(entry).collect();
    let in_home = |pattern| if home.is_empty() { Vec::new() } else { matching_in(&home, pattern) };
    found.extend(["pig*.jar", "lib/*.jar"].into_iter().flat_map(in_home));
    // A release brings the Hadoop that its local mode runs on, in some releases two.
    found.extend(
        ["lib/hadoop3-runtime/*.jar", "lib/hadoop2-runtime/*.jar"]
            .map(in_home)
            .into_iter()
            .find(|jars| !jars.is_empty())
            .unwrap_or_default(),
    );
    found
}

/// The files of the system's Java folders.
pub fn system(properties: &Properties) -> Vec<PathBuf> {
    let folders = properties.get(LIBRARY_PROPERTY).map_or(LIBRARY_FOLDERS, String::as_str);
    let files =
        |folder: &str| Location::local(std::path::absolute(folder).ok()?).children().ok().map(local_paths);
    folders.split(':').filter_map(files).flatten().collect()
}

fn matching(pattern: &str) -> Vec<PathBuf> {
    matching_in(".", pattern)
}

fn matching_in(folder: &str, pattern: &str) -> Vec<PathBuf> {
    let folder = std::path::absolute(folder).unwrap_or_default();
    let base = Base { folder: &folder.to_string_lossy(), properties: &Properties::new() };
    base.matches(pattern).map(local_paths).unwrap_or_default()
}

fn local_paths(entries: Vec<Entry>) -> Vec<PathBuf> {
    entries.iter().filter_map(|entry| Some(entry.path.as_local()?.to_owned())).collect()
}
