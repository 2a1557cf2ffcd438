//! `help`, `help COMMAND` and `help FUNCTION`.

use pigiron_types::nearest;

const COMMANDS: &str = "\
dump ALIAS                  print a relation's rows
show ALIAS [N]              print its first 20 or N rows as a table
describe ALIAS              print its schema
illustrate [-script FILE] [-out FILE] [ALIAS]
                            follow a few example rows through every step
explain [-script FILE] [-out FILE] [-brief] [-dot] [ALIAS]
                            print the plan of a relation, or of the pending STOREs
set [KEY [VALUE]]           show or set a property
register PATH [USING LANGUAGE AS NAME]
                            add a jar, or a file of functions
exec [-param N=V] [-param_file FILE] [SCRIPT]
                            run the pending STOREs, and then a script with its own aliases
run [-param N=V] [-param_file FILE] SCRIPT
                            run a script as if it stood here
cat, cd, cp, copyFromLocal, copyToLocal, ls, mkdir, mv, pwd, rm, rmf
                            work with files and folders
fs -COMMAND ...             Hadoop's file commands, which take globs
sh COMMAND                  run a program
aliases, history, clear, quit
                            list the aliases or the statements, clear the screen, leave
help [NAME]                 explain a function, an operator or a command; `help functions` lists the functions";

const OPERATORS: [&str; 17] = [
    "a = LOAD 'path' [USING PigStorage(',')] [AS (name:chararray, n:int)];",
    "b = FILTER a BY n > 0 AND name IS NOT NULL;",
    "b = FOREACH a GENERATE name, n * 2 AS twice, FLATTEN(TOKENIZE(name));",
    "g = GROUP a BY name;  -- or ALL; gives (group, a), where a is a bag of rows",
    "g = COGROUP a BY name, b BY name;  -- gives (group, a, b)",
    "j = JOIN a BY name [LEFT | RIGHT | FULL], b BY name;  -- gives a::name, b::name, ...",
    "c = CROSS a, b;",
    "u = UNION [ONSCHEMA] a, b;",
    "b = ORDER a BY n DESC, name;",
    "b = RANK a [BY n DESC [DENSE]];",
    "b = LIMIT a 10;",
    "b = DISTINCT a;",
    "b = SAMPLE a 0.01;",
    "c = CUBE a BY CUBE(name, n);  -- or ROLLUP(name, n)",
    "b = STREAM a THROUGH `program` [AS (name:chararray)];",
    "SPLIT a INTO b IF n > 0, c OTHERWISE;",
    "STORE a INTO 'path' [USING ParquetStorer()];",
];

/// The error suggests another name.
pub fn help(topic: Option<&str>) -> Result<String, String> {
    let Some(topic) = topic else {
        return Ok(format!("Statements end in `;`. Commands end in `;` or with their line.\n\n{COMMANDS}"));
    };
    if topic.eq_ignore_ascii_case("functions") {
        let mut names: Vec<_> = pigiron_functions::names().collect();
        names.sort_unstable();
        names.dedup();
        return Ok(names.chunks(6).map(|line| line.join(", ")).collect::<Vec<_>>().join(",\n"));
    }
    let is_topic = |word: &str| word.trim_end_matches(',').eq_ignore_ascii_case(topic);
    let operator =
        OPERATORS.iter().find(|form| form.split(' ').find(|word| word.len() > 1).is_some_and(is_topic));
    let lines: Vec<_> = COMMANDS.lines().collect();
    let names_it = |entry: &&[&str]| {
        entry[0]
            .split(' ')
            .take(if entry[0].contains(", ") && entry.len() > 1 { usize::MAX } else { 1 })
            .any(is_topic)
    };
    let command =
        lines.chunk_by(|_, next| next.starts_with(' ')).find(names_it).map(|entry| entry.join("\n"));
    pigiron_functions::help(topic).or(operator.map(|form| form.to_string())).or(command).ok_or_else(|| {
        match nearest(topic, pigiron_functions::names()) {
            Some(near) => format!("there is no help on {topic}; did you mean {near}?"),
            None => format!(
                "there is no help on {topic}; `help` lists the commands, and `help functions` the functions"
            ),
        }
    })
}
