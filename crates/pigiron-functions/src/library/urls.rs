//! Piggybank's functions on the referrers of a web server's log.

use std::borrow::Cow;

use pigiron_types::{Field, Type};
use pigiron_values::regex::Regex;

use super::search_engines::{engine_name, takes_search_terms};
use crate::catalog::Catalog;

/// The protocols that Java's `URL` knows.
const SCHEMES: [&str; 7] = ["http", "https", "ftp", "file", "jar", "mailto", "netdoc"];

pub(super) fn declare(catalog: &mut Catalog) {
    catalog
        .add(
            ".util.apachelogparser.HostExtractor",
            "The host of a URL in lower case; null without a known scheme.",
        )
        .example("HostExtractor('http://WWW.Example.com/a')", "www.example.com")
        .form("chararray -> chararray", |call| call.map::<&str, _>(|text| Some(Url::parse(text)?.host)));
    catalog
        .add(
            ".util.apachelogparser.SearchEngineExtractor",
            "The name of the search engine at a URL, or null.",
        )
        .example("SearchEngineExtractor('http://www.google.de/search?q=tea')", "Google Germany")
        .form("chararray -> chararray", |call| {
            call.map::<&str, _>(|text| engine_name(Url::parse(text)?.site()))
        });
    catalog
        .add(".util.apachelogparser.SearchTermExtractor", "What a search engine's URL asks for, or null.")
        .example("SearchTermExtractor('http://www.google.com/search?q=green+tea')", "green tea")
        .form("chararray -> chararray", |call| call.map::<&str, _>(search_terms));
    catalog
        .add(
            ".util.SearchQuery",
            "The `q` or `p` parameter of a URL in lower case, without punctuation, cut to 80 characters.",
        )
        .example("SearchQuery('http://example.com/?q=Green+Tea!')", "green tea")
        .form("chararray -> chararray", |call| {
            let regex = call.compiled(r#"[&?](?:as_)?[pq]=([^&"]*)"#, Regex::new);
            let mut searcher = regex.get()?.searcher();
            call.map::<&str, pigiron_values::Result<_>>(|text| {
                let url = text.trim().to_lowercase();
                let query =
                    searcher.find(&url, 0, 1)?.and(searcher.group(1)).map(|query| plain_words(&url[query]));
                Ok(if text.is_empty() { Some(url) } else { query })
            })
        })
        .returns(|_| Ok(Field::new("query", Type::CharArray)));
}

struct Url<'a> {
    /// In lower case.
    host: Cow<'a, str>,
    path: &'a str,
    query: &'a str,
}

impl Url<'_> {
    fn parse(text: &str) -> Option<Url<'_>> {
        let (scheme, rest) = text.trim().split('#').next()?.split_once(':')?;
        SCHEMES.iter().find(|known| known.eq_ignore_ascii_case(scheme))?;
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = match rest.strip_prefix("//") {
            Some(rest) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
            None => ("", rest),
        };
        let address = authority.rsplit('@').next()?;
        let end = if address.starts_with('[') {
            address.find(']')? + 1
        } else {
            address.find(':').unwrap_or(address.len())
        };
        let (host, port) = address.split_at(end);
        if port.len() > 1 {
            port.strip_prefix(':')?.parse::<u32>().ok()?;
        }
        let is_lower = host.is_ascii() && !host.bytes().any(|byte| byte.is_ascii_uppercase());
        Some(Url { host: if is_lower { host.into() } else { host.to_lowercase().into() }, path, query })
    }

    fn site(&self) -> &str {
        self.host.strip_prefix("www.").unwrap_or(&self.host)
    }
}

fn search_terms(text: &str) -> Option<String> {
    let url = Url::parse(text)?;
    let parameter = |names: &[&str]| {
        let mut pairs = url.query.split('&').filter_map(|pair| pair.split_once('='));
        pairs.find(|(name, value)| names.contains(name) && !value.is_empty()).map(|(_, value)| value)
    };
    if url.site().ends_with("feedster.com") || url.site().ends_with("technorati.com") {
        return Some(decode(url.path.strip_prefix("/search/").unwrap_or(url.path)));
    }
    let terms = parameter(&["q", "buscar", "key", "qry", "qs", "query", "s", "searchfor", "su", "w"])
        .or_else(|| parameter(&["p"]));
    terms.filter(|_| takes_search_terms(url.site())).map(decode)
}

fn plain_words(query: &str) -> String {
    let words = decode(query).replace(|character: char| character.is_ascii_punctuation(), "");
    words.split_ascii_whitespace().collect::<Vec<_>>().join(" ").chars().take(80).collect()
}

/// Undoes a form's encoding. A `%` without two hexadecimal digits stands for itself.
fn decode(text: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    while let Some(&byte) = rest.split_off_first() {
        let digit = |at: usize| char::from(*rest.get(at)?).to_digit(16);
        match (byte, digit(0), digit(1)) {
            (b'%', Some(high), Some(low)) => {
                bytes.push((high * 16 + low) as u8);
                rest = &rest[2..];
            }
            (b'+', ..) => bytes.push(b' '),
            _ => bytes.push(byte),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
