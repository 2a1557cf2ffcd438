//! Pig's command line. Every flag has a letter and a word, and takes one dash or two.

use pigiron_types::nearest;

pub const USAGE: &str = "\
Runs Pig Latin scripts, without Hadoop.

Usage: pigiron [options] [-f] SCRIPT     run a script
       pigiron [options] -e STATEMENTS   run the rest of the command line
       pigiron [options]                 open the shell, or run what comes on standard input
       pigiron [options] DRIVER.py ARGS  run a Python program that embeds Pig
       pigiron audit PATH...             tell whether scripts will run; see `pigiron audit -help`
       pigiron diff FIRST SECOND         compare two outputs; see `pigiron diff -help`

Options:
  -p, -param NAME=VALUE     give $NAME a value
  -m, -param_file FILE      read NAME=VALUE lines from a file
  -D KEY=VALUE              set a property
  -P, -propertyFile FILE    read properties from a file
  -c, -check                find the script's errors and run nothing
  -r, -dryrun               only write SCRIPT.substituted and, if it calls macros, SCRIPT.expanded
  -F, -stop_on_failure      stop at the first STORE that fails
  -t, -optimizer_off RULE   `All` runs the plan without its rewrites; Pig's other rules are accepted
  -x, -exectype MODE        local ignores fs.defaultFS; Pig's other modes also run in this process
  -g, -embedded jython      the file is such a program, whatever its name
      --report FILE         write what each step did and cost, to a .html or .json file
  -l, -logfile FILE         also write errors to a file
  -d, -debug LEVEL          WARN hides the summary, and ERROR the warnings too
  -i, -version              print the version
  -h, -help                 print this

Accepted for Pig's sake, with no effect:
  -M, -no_multiquery   -N, -no_fetch   -w, -warning   -b, -brief   -v, -verbose   -4, -log4jconf FILE

Exit codes: 0 success, 2 every STORE failed, 3 some failed, 5 a file, command or parameter failed,
6 an error in the script, 7 a bad command line, 128 + N stopped by signal N.
";

const MODES: [&str; 7] = ["local", "mapreduce", "mapred", "tez", "tez_local", "spark", "spark_local"];

#[derive(Debug, Default, PartialEq)]
pub struct Options {
    pub action: Action,
    pub input: Input,
    pub parameters: Vec<String>,
    pub parameter_files: Vec<String>,
    /// From `-D`, in order.
    pub properties: Vec<(String, String)>,
    pub property_files: Vec<String>,
    pub stop_on_failure: bool,
    pub without_rewrites: bool,
    pub is_embedded: bool,
    /// `-x local` and its kin, in which plain paths are always this machine's.
    pub is_local: bool,
    /// A mode of `-x` that Pig would run on a cluster.
    pub cluster_mode: Option<String>,
    pub reports: Vec<String>,
    pub log_file: Option<String>,
    pub log_level: Option<String>,
    /// What follows the script's name. A driver gets it as its arguments.
    pub extra: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Action {
    #[default]
    Run,
    Check,
    DryRun,
    Version,
    Help,
}

#[derive(Debug, Default, PartialEq)]
pub enum Input {
    #[default]
    Stdin,
    File(String),
    Text(String),
}

/// Each flag's letter and word, and whether a value follows it.
const FLAGS: [(&str, &str, bool); 22] = [
    ("4", "log4jconf", true),
    ("b", "brief", false),
    ("c", "check", false),
    ("d", "debug", true),
    ("e", "execute", false),
    ("f", "file", true),
    ("g", "embedded", true),
    ("h", "help", false),
    ("i", "version", false),
    ("l", "logfile", true),
    ("m", "param_file", true),
    ("p", "param", true),
    ("r", "dryrun", false),
    ("t", "optimizer_off", true),
    ("v", "verbose", false),
    ("w", "warning", false),
    ("x", "exectype", true),
    ("F", "stop_on_failure", false),
    ("M", "no_multiquery", false),
    ("N", "no_fetch", false),
    ("P", "propertyFile", true),
    ("report", "report", true),
];

impl Options {
    pub fn parse(arguments: impl IntoIterator<Item = String>) -> Result<Options, String> {
        let mut options = Options::default();
        let mut arguments = arguments.into_iter();
        while let Some(argument) = arguments.next() {
            let mut value = || arguments.next().ok_or_else(|| format!("{argument} needs a value"));
            if let Some(attached) = argument.strip_prefix("-D") {
                options.define(&if attached.is_empty() { value()? } else { attached.to_owned() })?;
                continue;
            }
            if !argument.starts_with('-') {
                match options.input {
                    Input::Stdin => options.input = Input::File(argument),
                    _ => options.extra.push(argument),
                }
                continue;
            }
            let name = argument.trim_start_matches('-');
            if name.is_empty() {
                continue;
            }
            match FLAGS.iter().find(|(letter, word, _)| [*letter, *word].contains(&name)) {
                Some((_, "execute", _)) => {
                    options.input = Input::Text(arguments.by_ref().collect::<Vec<_>>().join(" "))
                }
                Some((_, word, true)) => options.set(word, value()?)?,
                Some((_, word, false)) => options.set(word, String::new())?,
                None => return Err(unknown(&argument, name)),
            }
        }
        Ok(options)
    }

    /// The arguments that are no options.
    pub fn operands(&self) -> Vec<String> {
        let first = if let Input::File(first) = &self.input { Some(first) } else { None };
        first.into_iter().chain(&self.extra).cloned().collect()
    }

    /// The file, if it is a Python program that drives Pig.
    pub fn driver(&self) -> Option<&str> {
        let Input::File(path) = &self.input else { return None };
        (self.is_embedded || path.ends_with(".py")).then_some(path)
    }

    fn define(&mut self, property: &str) -> Result<(), String> {
        let (key, value) =
            property.split_once('=').ok_or_else(|| format!("-D takes KEY=VALUE, not `{property}`"))?;
        self.properties.push((key.to_owned(), value.to_owned()));
        Ok(())
    }

    fn set(&mut self, flag: &str, value: String) -> Result<(), String> {
        match flag {
            "check" => self.action = Action::Check,
            "dryrun" => self.action = Action::DryRun,
            "version" => self.action = Action::Version,
            "help" => self.action = Action::Help,
            "file" => self.input = Input::File(value),
            "param" => self.parameters.push(value),
            "param_file" => self.parameter_files.push(value),
            "propertyFile" => self.property_files.push(value),
            "stop_on_failure" => self.stop_on_failure = true,
            "optimizer_off" => self.without_rewrites |= value.eq_ignore_ascii_case("all"),
            "report" if value.ends_with(".html") || value.ends_with(".json") => self.reports.push(value),
            "report" => {
                return Err(format!("the name of a report ends in .html or .json, and `{value}` does not"));
            }
            "logfile" => self.log_file = Some(value),
            "debug" => self.log_level = Some(value),
            "embedded" if matches!(&*value, "jython" | "python") => self.is_embedded = true,
            "embedded" => return Err(format!("pigiron runs drivers in Python only, not in {value}")),
            "exectype" => match MODES.iter().find(|mode| mode.eq_ignore_ascii_case(&value)) {
                Some(mode) => {
                    self.is_local = mode.ends_with("local");
                    self.cluster_mode = Some(value).filter(|_| *mode != "local");
                }
                None => {
                    return Err(format!("`{value}` is not a mode of -x; the modes are {}", MODES.join(", ")));
                }
            },
            _ => {}
        }
        Ok(())
    }
}

fn unknown(argument: &str, name: &str) -> String {
    if name == "useHCatalog" {
        return "pigiron does not read HCatalog tables yet".to_owned();
    }
    match nearest(name, FLAGS.map(|(_, word, _)| word)) {
        Some(near) => format!("{argument} is not an option; did you mean -{near}?"),
        None => format!("{argument} is not an option"),
    }
}
