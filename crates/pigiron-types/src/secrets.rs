//! Keeps credentials out of what is shown.

use std::borrow::Cow;
use std::sync::{LazyLock, RwLock};

use regex::{Captures, Regex};

/// In each, the one group that matches is the secret.
const PLACES: [&str; 4] = [
    // s3n://KEY:SECRET@bucket, where the secret may hold slashes, and any other URI with a password.
    r#"\bs3[an]?://([^\s'"/:@]+:[^\s'"@]+)@"#,
    r#"\w://([^\s'"/:@]+:[^\s'"/@]+)@"#,
    // As in a JDBC address.
    r#"[?&;]password=([^\s'"&;]+)"#,
    concat!(
        // A property, a parameter of the script, or one in capitals at the start of a line ...
        r#"(?:(?:\bset\s+'?|-D\s*|(?m:^))\w+\.|%(?:declare|default)\s+|(?m:^)(?-i:[A-Z]+_))"#,
        r"[\w.-]*(?:secret|access[._]?key|token|password|credential|(?:account|encryption|private)\.key|\.sas\.)[\w.-]*",
        // ... and its value.
        r#"'?(?:\s*=\s*|\s+)('[^'\n]*|"[^"\n]*|[^\s;]+)"#,
    ),
];

/// How the name of a parameter ends if its value is a secret.
const NAME_ENDINGS: [&str; 8] =
    ["secret", "password", "passwd", "token", "credential", "secretkey", "accesskey", "apikey"];

/// A shorter value would be found within ordinary words.
const SHORTEST_VALUE: usize = 6;

/// Once a parameter is filled in, nothing in the text around it says that it is a secret.
static KNOWN_VALUES: RwLock<Vec<String>> = RwLock::new(Vec::new());

/// If the parameter's name says that it is a secret, its value is hidden from now on, wherever it stands.
pub fn note_parameter(name: &str, value: &str) {
    let name = name.to_ascii_lowercase().replace('_', "");
    if value.len() >= SHORTEST_VALUE
        && NAME_ENDINGS.iter().any(|ending| name.ends_with(ending))
        && let Ok(mut known) = KNOWN_VALUES.write()
        && !known.iter().any(|other| other == value)
    {
        // The longest first, as it may hold another.
        let at = known.partition_point(|other| other.len() > value.len());
        known.insert(at, value.to_owned());
    }
}

/// Each byte of a credential becomes `*`, so that positions in the text still hold.
pub fn without_secrets(text: &str) -> Cow<'_, str> {
    let mut shown = hidden_by_place(text);
    for value in KNOWN_VALUES.read().iter().flat_map(|known| known.iter()) {
        if shown.contains(value) {
            shown = shown.replace(value, &"*".repeat(value.len())).into();
        }
    }
    shown
}

fn hidden_by_place(text: &str) -> Cow<'_, str> {
    static ANY_PLACE: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(&format!("(?i){}", PLACES.join("|"))).ok());

    // Compiling the pattern takes as long as a small script.
    let lower = text.to_ascii_lowercase();
    let may_have = ["@", "secret", "key", "token", "password", "credential", ".sas."]
        .iter()
        .any(|sign| lower.contains(sign));
    let Some(places) = may_have.then(|| ANY_PLACE.as_ref()).flatten() else { return text.into() };
    places.replace_all(text, |found: &Captures| {
        let (whole, mut shown) = (found.get_match(), found[0].to_owned());
        for secret in found.iter().skip(1).flatten() {
            let start =
                secret.start() - whole.start() + usize::from(secret.as_str().starts_with(['\'', '"']));
            let range = start..secret.end() - whole.start();
            shown.replace_range(range.clone(), &"*".repeat(range.len()));
        }
        shown
    })
}

#[cfg(test)]
mod tests {
    use super::without_secrets;

    #[test]
    fn hides_credentials_and_nothing_else() {
        for (text, shown) in [
            ("LOAD 's3n://ID:a/é@logs/x'", "LOAD 's3n://*******@logs/x'"),
            ("SET fs.s3a.secret.key 'a b'; x", "SET fs.s3a.secret.key '***'; x"),
            ("set 'fs.s3n.awsAccessKeyId' abc;", "set 'fs.s3n.awsAccessKeyId' ***;"),
            ("fs -Dfs.s3a.bucket.b.session.token=abc -ls", "fs -Dfs.s3a.bucket.b.session.token=*** -ls"),
            (
                "fs.azure.account.key.me.dfs.core.windows.net=abc",
                "fs.azure.account.key.me.dfs.core.windows.net=***",
            ),
            ("SET fs.s3a.secret.key\n 'abc' x;", "SET fs.s3a.secret.key\n '***' x;"),
            ("a=1\ndfs.adls.oauth2.credential=abc", "a=1\ndfs.adls.oauth2.credential=***"),
            ("AWS_SECRET_ACCESS_KEY='abc", "AWS_SECRET_ACCESS_KEY='***"),
            ("'jdbc:db://h/d?user=u&password=abc&ssl'", "'jdbc:db://h/d?user=u&password=***&ssl'"),
            ("%default AWS_SECRET 'abc'", "%default AWS_SECRET '***'"),
        ] {
            assert_eq!(without_secrets(text), shown);
        }
        for text in [
            "hdfs://host:8020/user/a@b",
            "abfs://box@me/x",
            "`fs.s3a.secret.key` is",
            "fs.s3a.endpoint=x",
            "all_tokens = FOREACH a GENERATE b.token AS t;",
        ] {
            assert_eq!(without_secrets(text), text);
        }
    }
}
