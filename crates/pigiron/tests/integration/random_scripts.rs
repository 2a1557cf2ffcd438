//! Seeded random scripts must give the same rows however the engine runs them: with and without
//! rewrites, on one thread and on four, in memory and with every operator spilling.

use std::fmt::Write;

use fastrand::Rng;

use crate::sandbox::Sandbox;

tests![all_settings_give_the_same_rows];

const SCRIPTS: u64 = 120;

/// The first is the plan as written, and the standard for the others.
const SETTINGS: [&[&str]; 4] = [
    &["-Dpigiron.rewrites=false", "-Dpigiron.threads=1"],
    &["-Dpigiron.threads=1"],
    &["-Dpigiron.threads=4", "-Dpigiron.split.size=500", "-Dpigiron.memory.limit=40k"],
    &[
        "-Dpigiron.rewrites=false",
        "-Dpigiron.threads=4",
        "-Dpigiron.split.size=700",
        "-Dpigiron.memory.limit=20k",
    ],
];

/// Every relation has these fields, so that any statement can follow any other.
const FIELDS: &str = "k:int, s:chararray, n:long, d:double";

const CONDITIONS: [&str; 10] = [
    "k > 2",
    "s IS NOT NULL",
    "s MATCHES 'a.*' OR n < 10",
    "NOT (k == 1 AND d > 1.0)",
    "k IN (0, 3, 5)",
    "n % 2 == 0 AND SIZE(s) > 1",
    "(k IS NULL ? 1 : k) < 4",
    "d <= 5.0 AND k != 2",
    "UPPER(s) != 'B'",
    "n > 1000",
];

const KEYS: [&str; 6] = ["k", "s", "(k, s)", "n % 3", "(s, (d > 2.0 ? 1 : 0))", "TOTUPLE(k, s)"];

/// `@` is the new alias, `A` and `B` are two earlier ones, `¿` is a condition, `#` a key, and `~` names the fields.
/// An ORDER before a LIMIT lists every field, so that ties cannot differ.
const STATEMENTS: [&str; 38] = [
    "@ = FILTER A BY ¿;",
    "@ = FOREACH A GENERATE (k + 1) % 7 AS k, CONCAT(s, 'x') AS s, n - k AS n, d * 2 AS d;",
    "@ = FOREACH A GENERATE (int)n AS k, (chararray)k AS s, SIZE(s) AS n, (¿ ? d : -d) AS d;",
    "@ = FOREACH A GENERATE k, FLATTEN(TOKENIZE(s)) AS s, n, d;",
    "@ = DISTINCT A;",
    "@ = UNION A, B;",
    "@ = ORDER A BY s DESC, n;",
    "o = ORDER A BY d DESC, s, k, n; @ = LIMIT o 37;",
    "SPLIT A INTO x IF ¿, y OTHERWISE ALL; z = FOREACH y GENERATE k, s, -n, d; @ = UNION x, z;",
    "r = RANK A BY s, k DESC; @ = FOREACH r GENERATE k, s, $0 AS n, d;",
    "r = RANK A BY d DENSE; @ = FOREACH r GENERATE k, s, $0 AS n, d;",
    "t = FOREACH (GROUP B ALL) GENERATE COUNT(B) AS c; @ = FOREACH A GENERATE k, s, n + t.c AS n, d;",
    "j = JOIN A BY (k, n), B BY (k, n); @ = FOREACH j GENERATE A::k AS k, B::s AS s, A::n AS n, B::d AS d;",
    "j = JOIN A BY n LEFT, B BY n; f = FILTER j BY A::k > 0 AND B::s IS NULL; @ = FOREACH f GENERATE A::k AS k, A::s AS s, B::n AS n, A::d AS d;",
    "j = JOIN A BY (s, n) RIGHT, B BY (s, n); @ = FOREACH j GENERATE B::k AS k, A::s AS s, B::n AS n, A::d AS d;",
    "j = JOIN A BY (n, d) FULL, B BY (n, d); @ = FOREACH j GENERATE A::k AS k, B::s AS s, A::n AS n, B::d AS d;",
    "u = DISTINCT (FOREACH B GENERATE k); j = JOIN A BY k, u BY k USING 'replicated'; @ = FOREACH j GENERATE u::k AS k, s AS s, n AS n, d AS d;",
    "t = FOREACH (GROUP B BY (k > 2 ? 1 : 0)) GENERATE MAX(B.d) AS m; c = CROSS A, t; @ = FOREACH c GENERATE k AS k, s AS s, n AS n, m AS d;",
    "g = GROUP A BY #; @ = FOREACH g GENERATE MIN(A.k) AS k, MAX(A.s) AS s, COUNT(A) AS n, SUM(A.d) AS d;",
    "g = GROUP A BY (k, s); @ = FOREACH g GENERATE FLATTEN(group) AS (k, s), SUM(A.n) AS n, MAX(A.d) AS d;",
    "g = GROUP A ALL; @ = FOREACH g GENERATE MAX(A.k) AS k, group AS s, COUNT_STAR(A) AS n, MIN(A.d) AS d;",
    "g = GROUP A BY s; f = FILTER g BY COUNT(A) > 2; @ = FOREACH f GENERATE MIN(A.k) AS k, group AS s, SIZE(A) AS n, SUM(A.d) AS d;",
    "g = GROUP A BY #; @ = FOREACH g { f = FILTER A BY ¿; GENERATE MAX(f.k) AS k, MIN(A.s) AS s, COUNT(f) AS n, SUM(f.d) AS d; }",
    "g = GROUP A BY k; @ = FOREACH g { u = DISTINCT A.s; GENERATE group AS k, MAX(u.s) AS s, COUNT(u) AS n, 0.5 AS d; }",
    "g = GROUP A BY #; @ = FOREACH g { f = FILTER A BY ¿; u = DISTINCT f.s; v = DISTINCT A.n; GENERATE (int)COUNT(u) AS k, MIN(u.s) AS s, COUNT(v) AS n, SUM(A.d) AS d; }",
    "g = GROUP A BY #; @ = FOREACH g { o = ORDER A BY n DESC, s, k, d; l = LIMIT o 2; GENERATE FLATTEN(l) AS ~; }",
    "g = GROUP A BY k; @ = FOREACH g { f = FILTER A BY ¿; o = ORDER f BY d, n, s; l = LIMIT o 3; GENERATE group AS k, FLATTEN(l.(s, n)) AS (s, n), MAX(A.d) AS d; }",
    "g = GROUP A BY s; @ = FOREACH g { o = ORDER A BY n, k, d; l = LIMIT o 3; GENERATE MAX(l.k) AS k, group AS s, COUNT(A) AS n, SUM(l.d) AS d; }",
    "g = GROUP A BY k; @ = FOREACH g { o = ORDER A BY n DESC; l = LIMIT o 4; GENERATE group AS k, BagToString(l.n) AS s, 1L AS n, 1.0 AS d; }",
    "g = GROUP A BY k; @ = FOREACH g { u = DISTINCT A.s; o = ORDER u BY s; GENERATE group AS k, BagToString(o) AS s, COUNT(A) AS n, 1.0 AS d; }",
    "g = GROUP A BY s; t = FOREACH g GENERATE group AS s, FLATTEN(TOP(2, 0, A.n)) AS n; @ = FOREACH t GENERATE 1 AS k, s, n, 1.0 AS d;",
    "g = GROUP A BY #; @ = FOREACH g GENERATE FLATTEN(A.(k, s)) AS (k, s), COUNT(A) AS n, SUM(A.d) AS d;",
    "g = GROUP A BY k; @ = FOREACH g { u = DISTINCT A.(s, n); GENERATE group AS k, FLATTEN(u) AS (s, n), 2.0 AS d; }",
    "g = GROUP A BY s; @ = FOREACH g { m = FOREACH A GENERATE n * 2 AS n, FLATTEN(TOKENIZE(s)) AS w; GENERATE 0 AS k, MAX(m.w) AS s, SUM(m.n) AS n, 0.0 AS d; }",
    "g = COGROUP A BY n, B BY n; f = FILTER g BY IsEmpty(B); @ = FOREACH f GENERATE FLATTEN(A) AS ~;",
    "g = COGROUP A BY (k, s), B BY (k, s); @ = FOREACH g GENERATE FLATTEN(group) AS (k, s), COUNT(A) - COUNT_STAR(B) AS n, MAX(B.d) AS d;",
    "g = COGROUP A BY (k, n) INNER, B BY (k, n); @ = FOREACH g GENERATE group.k AS k, FLATTEN(A.s) AS s, group.n AS n, FLATTEN(B.d) AS d;",
    "g = COGROUP A BY s, B BY s; @ = FOREACH g { u = DISTINCT B.k; GENERATE (int)COUNT(u) AS k, group AS s, SUM(A.n) AS n, (IsEmpty(A) ? 0.0 : MAX(A.d)) AS d; }",
];

const LOADS: [&str; 4] = [
    "@ = LOAD '&' AS (*);",
    "raw = LOAD '&'; @ = FOREACH raw GENERATE (int)$0 AS k, (chararray)$1 AS s, (long)$2 AS n, (double)$3 AS d;",
    "raw = LOAD '&' AS (k, s, n, d); f = FILTER raw BY n > 2; @ = FOREACH f GENERATE (int)k, (chararray)s, (long)n, d + 0.0 AS d;",
    "p = LOAD '&'; q = LOAD 'b.txt'; j = JOIN p BY ($1, $2), q BY ($1, $2); @ = FOREACH j GENERATE (int)$0 AS k, (chararray)$5 AS s, (long)$2 AS n, (double)$7 AS d;",
];

/// Skewed keys, nulls, junk and text on both sides of the length that a view holds. Doubles are quarters,
/// whose sums are exact in any order. Half of the files have a few ragged rows near their end.
fn rows(random: &mut Rng) -> String {
    let texts = [
        "a",
        "a",
        "a",
        "b",
        "a b",
        "é",
        "a text of more than twelve bytes",
        "a text of more than twelve bites",
    ];
    let (count, is_ragged) = (random.usize(..300), random.bool());
    let mut text = String::new();
    for row in 0..count {
        let skewed = random.u8(..8) * random.u8(..2);
        let fields = [
            skewed.to_string(),
            texts[random.usize(..texts.len())].to_owned(),
            random.u8(..40).to_string(),
            (f64::from(random.i8(-8..40)) / 4.0).to_string(),
        ];
        let spoil = |field: String| match random.u8(..30) {
            0..3 => String::new(),
            3 => "junk".to_owned(),
            _ => field,
        };
        let width = if is_ragged && row + 20 > count && row % 7 == 0 { 3 } else { 4 };
        writeln!(text, "{}", fields.map(spoil)[..width].join("\t")).unwrap();
    }
    text
}

fn script(random: &mut Rng, seed: usize) -> (String, Vec<String>) {
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let mut script = String::new();
    for (alias, file) in [("r0", "a.txt"), ("r1", "b.txt")] {
        writeln!(script, "{}", pick(&LOADS).replace('@', alias).replace('&', file).replace('*', FIELDS))
            .unwrap();
    }
    let count = 2 + random.usize(1..5);
    for number in 2..count {
        // Each template gets its turn as a script's last statement.
        let template =
            STATEMENTS[if number + 1 == count { seed } else { random.usize(..) } % STATEMENTS.len()];
        let (a, b) = (format!("r{}", number - 1), format!("r{}", random.usize(..number - 1)));
        let words = template.split_inclusive(|c: char| !c.is_alphanumeric());
        let statement: String = words
            .map(|word| match word.trim_end_matches(|c: char| !c.is_alphanumeric()) {
                "A" => word.replace('A', &a),
                "B" => word.replace('B', &b),
                _ => word.to_owned(),
            })
            .collect();
        let (condition, key) =
            (CONDITIONS[random.usize(..CONDITIONS.len())], KEYS[random.usize(..KEYS.len())]);
        let statement = statement.replace('@', &format!("r{number}")).replace('~', "(k, s, n, d)");
        writeln!(script, "{}", statement.replace('¿', condition).replace('#', key)).unwrap();
    }
    let stored: Vec<String> = (0..count)
        .filter(|number| number + 1 == count || random.u8(..4) == 0)
        .map(|number| format!("r{number}"))
        .collect();
    stored.iter().for_each(|alias| writeln!(script, "STORE {alias} INTO '$OUT/{alias}';").unwrap());
    (script, stored)
}

fn all_settings_give_the_same_rows() {
    let mut rows_seen = 0;
    for seed in 0..std::env::var("RANDOM_SCRIPTS").map_or(SCRIPTS, |count| count.parse().unwrap()) {
        let (random, folder) = (&mut Rng::with_seed(seed), Sandbox::new());
        folder.file("a.txt", rows(random));
        folder.file("b.txt", rows(random));
        let (script, stored) = script(random, seed as usize);
        folder.file("script.pig", &script);
        let results = SETTINGS.iter().enumerate().map(|(at, settings)| {
            let run = folder.run(&[settings, &["-p", &format!("OUT=out{at}"), "script.pig"][..]].concat());
            assert!(run.code == Some(0), "seed {seed}, {settings:?}\n{script}\n{}", run.stderr);
            stored.iter().map(|alias| folder.sorted_rows(&format!("out{at}/{alias}"))).collect::<Vec<_>>()
        });
        let results: Vec<_> = results.collect();
        for (result, settings) in results.iter().zip(SETTINGS) {
            assert!(
                *result == results[0],
                "seed {seed}: {settings:?} gives other rows\n{script}\n{result:?}\n{:?}",
                results[0]
            );
        }
        rows_seen += results[0].concat().len();
    }
    assert!(rows_seen > 1000, "the scripts gave only {rows_seen} rows");
}
