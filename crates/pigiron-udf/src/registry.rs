//! What a session has registered, and which of it a function's name may refer to.

use std::path::{Path, PathBuf};

use pigiron_types::Properties;
use pigiron_values::{Result, ValueError};

use crate::jars::Jars;
use crate::task_folder::Links;
use crate::{cache, class_path};

const BUILTIN: &str = "org.apache.pig.builtin.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Jython,
    JavaScript,
    Python,
}

impl Language {
    /// By the word after USING, or by the name of Pig's class for it.
    pub fn named(engine: &str) -> Result<Language> {
        match engine.rsplit('.').next().unwrap_or(engine).to_lowercase().as_str() {
            "jython" | "jythonscriptengine" => Ok(Language::Jython),
            "javascript" | "js" | "jsscriptengine" => Ok(Language::JavaScript),
            "python" | "streaming_python" | "pythonscriptengine" => Ok(Language::Python),
            _ => Err(ValueError::new(format!(
                "pigiron runs functions in python, jython and javascript, but not in {engine}"
            ))),
        }
    }
}

#[derive(Clone)]
pub struct Script {
    pub path: PathBuf,
    pub language: Language,
    pub namespace: Option<String>,
    /// It is the program that drives Pig. Loading it for a name that it does not define would run it twice.
    pub is_driver: bool,
    pub source: String,
}

impl Script {
    /// Whether it names one of the things that Jython keeps once for all the interpreters of a JVM.
    pub fn reaches_whole_process(&self) -> bool {
        ["__builtin", "environ", "putenv", "register_dialect", "setProperty"]
            .iter()
            .any(|name| self.source.contains(name))
    }

    fn defines(&self, name: &str) -> bool {
        let words: Vec<&str> = self
            .source
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .filter(|word| !word.is_empty())
            .collect();
        words.windows(2).any(|pair| matches!(pair[0], "def" | "function") && pair[1] == name)
    }

    /// Jython knows what a Java package holds only from an index of all jars, which is slow to load.
    pub fn imports_java_package(&self) -> bool {
        let is_java = |module: &str| {
            let root = module.split(['.', ',']).next().unwrap_or(module);
            ["java", "javax", "com", "org", "net", "edu"].contains(&root)
        };
        self.source.lines().any(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
            // The host lists this one itself.
            ["from", "org.apache.pig.scripting", ..] => false,
            ["from", module, "import", "*", ..] => is_java(module) || module.contains('.'),
            ["import", ref modules @ ..] => modules.iter().any(|module| is_java(module)),
            _ => false,
        })
    }
}

#[derive(Default)]
pub struct Registry {
    pub jars: Vec<PathBuf>,
    /// Those of `pig.additional.jars`, which come before all others.
    pub additional: Vec<PathBuf>,
    pub scripts: Vec<Script>,
    /// For the cache and ship files of the classes that are in use.
    pub links: Links,
    contents: Jars,
}

impl Registry {
    pub fn add_jar(&mut self, path: &Path) {
        if !self.jars.iter().any(|known| known == path) {
            self.jars.push(path.to_owned());
        }
    }

    pub fn uses(&self, language: Language) -> bool {
        self.scripts.iter().any(|script| script.language == language)
    }

    /// The scripts that may have this function, the latest first. Each comes with its place and the bare name.
    pub fn scripts_for<'a>(&self, name: &'a str, is_built_in: bool) -> Vec<(usize, Script, &'a str)> {
        let (namespace, bare) =
            name.rsplit_once('.').map_or((None, name), |(space, bare)| (Some(space), bare));
        let may_have = |script: &Script| {
            script.namespace.as_deref() == namespace
                && (script.defines(bare) || !is_built_in && !script.is_driver)
        };
        let scripts = self.scripts.iter().enumerate().rev().filter(|(_, script)| may_have(script));
        scripts.map(|(place, script)| (place, script.clone(), bare)).collect()
    }

    /// The classes that a name may stand for, or none if it surely stands for none. What pigiron has built in gives
    /// way only to a class in a user's own jar that has the same short name.
    pub fn classes_for(&mut self, name: &str, is_built_in: bool, properties: &Properties) -> Vec<String> {
        let imports = properties.get("udf.import.list").map_or("", String::as_str).split(':').map(str::trim);
        let prefixes = imports
            .filter(|package| !package.is_empty())
            .map(|package| format!("{}.", package.trim_end_matches('.')));
        let mut classes: Vec<String> =
            [String::new()].into_iter().chain(prefixes).map(|prefix| prefix + name).collect();
        if is_built_in {
            let rebuilt = ["org.apache.", "parquet.", "com.twitter.elephantbird."];
            classes.retain(|class| !rebuilt.iter().any(|package| class.starts_with(package)));
        } else {
            classes.push(format!("{BUILTIN}{name}"));
        }
        let jars = [self.additional.clone(), self.jars.clone()].concat();
        let is_in_jar =
            jars.iter().any(|jar| classes.iter().any(|class| self.contents.has_class(jar, class)));
        let is_ours = |class: &String| {
            ["api", "host"]
                .iter()
                .any(|part| cache::has_source(&format!("java/{part}/{}.java", class.replace('.', "/"))))
        };
        let may_exist =
            is_in_jar || !is_built_in && (classes.iter().any(is_ours) || !class_path::installed().is_empty());
        if may_exist { classes } else { Vec::new() }
    }

    /// A jar that cannot be opened hides its classes; this says which and why.
    pub fn unreadable_jar(&mut self) -> Option<String> {
        let mut files =
            self.jars.iter().filter(|jar| jar.extension().is_some_and(|extension| extension == "jar"));
        files.find_map(|jar| {
            self.contents.open(jar).err().map(|why| format!("{} is not a readable jar: {why}", jar.display()))
        })
    }

    pub fn resource(&mut self, name: &str, limit: u64) -> Option<Vec<u8>> {
        let jars = [self.additional.clone(), self.jars.clone()].concat();
        jars.iter().find_map(|jar| self.contents.read(jar, name.trim_start_matches('/'), limit))
    }
}
