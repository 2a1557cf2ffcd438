//! Text to tokens, one at a time: `a::b>=1.5f` is a word, a symbol and a number.
//!
//! The lexer has no state and never fails. What is not a token comes back as [`Kind::Invalid`],
//! because only the parser knows whether a Grunt command wants that text as it stands.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A keyword or a name, with any `::` prefixes.
    Word,
    /// `$3`
    Position,
    Number,
    /// `'text'`
    Text,
    /// `` `a command` ``
    Command,
    Symbol,
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Whether this is that symbol, or that keyword in any case.
    pub fn is(&self, spelling: &str) -> bool {
        matches!(self.kind, Kind::Word | Kind::Symbol) && self.text.eq_ignore_ascii_case(spelling)
    }

    pub fn is_any(&self, spellings: &[&str]) -> bool {
        spellings.iter().any(|spelling| self.is(spelling))
    }
}

/// The first token at or after `from`.
pub(crate) fn token(text: &str, from: usize) -> Token<'_> {
    let start = skip_blanks(text, from);
    let rest = &text[start..];
    let (kind, length) = match rest.as_bytes() {
        [] => (Kind::End, 0),
        [first, ..] if first.is_ascii_alphabetic() => (Kind::Word, word_length(rest)),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number_length(rest)),
        [b'$', b'0'..=b'9', ..] => (Kind::Position, 1 + run(&rest[1..], |byte| byte.is_ascii_digit())),
        [b'\'', ..] => quoted_length(rest).map_or((Kind::Invalid, 1), |length| (Kind::Text, length)),
        [b'`', ..] => quoted_length(rest).map_or((Kind::Invalid, 1), |length| (Kind::Command, length)),
        [b'/', b'*', ..] => (Kind::Invalid, 2),
        [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'=', b'>', ..] | [b'.', b'.', ..] => (Kind::Symbol, 2),
        [first, ..] if b"()[]{},;:.=<>+-*/%?#@&$".contains(first) => (Kind::Symbol, 1),
        _ => (Kind::Invalid, rest.ceil_char_boundary(1)),
    };
    Token { kind, text: &rest[..length], start }
}

/// Passes over white space and comments.
pub(crate) fn skip_blanks(text: &str, mut at: usize) -> usize {
    loop {
        at += run(&text[at..], |byte| byte.is_ascii_whitespace());
        match comment_length(&text[at..]) {
            Some(length) => at += length,
            None => return at,
        }
    }
}

/// The length of the comment that starts `text`, without the line end after it.
pub(crate) fn comment_length(text: &str) -> Option<usize> {
    if text.starts_with("--") || text.starts_with("#!") {
        return Some(line_length(text));
    }
    text.strip_prefix("/*")?.find("*/").map(|inside| inside + 4)
}

pub(crate) fn line_length(text: &str) -> usize {
    run(text, |byte| !matches!(byte, b'\n' | b'\r'))
}

/// The length, with both quotes, of the quoted text that starts `text`.
pub(crate) fn quoted_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate();
    let (_, quote) = bytes.next()?;
    while let Some((at, byte)) = bytes.next() {
        if byte == quote {
            return Some(at + 1);
        }
        if byte == b'\\' && quote != b'`' {
            bytes.next();
        }
    }
    None
}

/// Where the first pair of braces at or after `from` closes, unless a `;` comes before it opens.
pub(crate) fn block_end(text: &str, from: usize) -> Option<usize> {
    let (mut at, mut depth) = (from, 0usize);
    loop {
        let next = token(text, at);
        at = next.end();
        match next.text {
            "" | "/*" => return None,
            ";" | "}" if depth == 0 => return None,
            "}" if depth == 1 => return Some(at),
            "}" => depth -= 1,
            "{" => depth += 1,
            _ => {}
        }
    }
}

/// How many bytes at the start of `text` pass the test.
pub(crate) fn run(text: &str, test: impl Fn(u8) -> bool) -> usize {
    text.bytes().position(|byte| !test(byte)).unwrap_or(text.len())
}

pub(crate) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn word_length(text: &str) -> usize {
    let mut length = run(text, is_name_byte);
    while let [b':', b':', next, ..] = text.as_bytes()[length..]
        && next.is_ascii_alphabetic()
    {
        length += 2 + run(&text[length + 2..], is_name_byte);
    }
    length
}

fn number_length(text: &str) -> usize {
    let digits = |from: usize| from + run(&text[from..], |byte| byte.is_ascii_digit());
    let mut length = digits(0);
    if let [b'.', b'0'..=b'9', ..] = text.as_bytes()[length..] {
        length = digits(length + 1);
    }
    match text.as_bytes()[length..] {
        [b'e' | b'E', b'0'..=b'9', ..] => length = digits(length + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => length = digits(length + 2),
        _ => {}
    }
    let has =
        |suffix: &&str| text[length..].get(..suffix.len()).is_some_and(|s| s.eq_ignore_ascii_case(suffix));
    length + ["BI", "BD", "L", "F"].into_iter().find(has).map_or(0, str::len)
}

/// Words that cannot name a relation or a field.
pub(crate) const RESERVED: &str = "ALL AND AS ASC ASSERT BAG BIGDECIMAL BIGINTEGER BOOLEAN BY BYTEARRAY CACHE CASE \
    CHARARRAY COGROUP CROSS DATETIME DEFINE DENSE DESC DISTINCT DOUBLE EQ FALSE FILTER FLATTEN FLOAT \
    FOREACH FULL GENERATE GROUP GT GTE IF IMPORT INNER INPUT INT INTO INVOKE IS JOIN LEFT LIMIT LOAD \
    LONG LT LTE MAP MAPREDUCE MATCHES NATIVE NEQ NOT NULL ONSCHEMA OR ORDER OTHERWISE OUTER OUTPUT \
    PARALLEL PARTITION REGISTER RETURNS RIGHT ROLLUP SAMPLE SHIP SPLIT STDERR STDIN STDOUT STORE \
    STREAM THROUGH TRUE TUPLE UNION USING VOID";

pub(crate) fn is_reserved(word: &str) -> bool {
    static SORTED: std::sync::LazyLock<Vec<&str>> =
        std::sync::LazyLock::new(|| RESERVED.split(' ').collect());
    let upper = || word.bytes().map(|byte| byte.to_ascii_uppercase());
    SORTED.binary_search_by(|reserved| reserved.bytes().cmp(upper())).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> Vec<&str> {
        std::iter::successors(Some(token(text, 0)), |last| Some(token(text, last.end())))
            .take_while(|token| token.kind != Kind::End)
            .map(|token| token.text)
            .collect()
    }

    #[test]
    fn splits_without_spaces() {
        assert_eq!(split("a::b>=1.5e-3f"), ["a::b", ">=", "1.5e-3f"]);
        assert_eq!(split("$1..$3,t.$0,.5"), ["$1", "..", "$3", ",", "t", ".", "$0", ",", ".5"]);
        assert_eq!(split("x--y\n/* z */'it\\'s'"), ["x", "'it\\'s'"]);
    }

    #[test]
    fn reserved_words_ignore_case() {
        assert!(["all", "Limit", "VOID", "gte"].into_iter().all(is_reserved));
        assert!(!["rank", "in", "order_id", "a::order"].into_iter().any(is_reserved));
    }
}
