//! A store's failures in few words. The library's own hold the request's URL and the whole answer, either of which
//! may repeat a key or a token.

use std::error::Error;
use std::io::{self, ErrorKind};

pub fn explained(error: object_store::Error) -> io::Error {
    use object_store::Error::*;

    let chain = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    let (whole, cause) = (error.to_string(), chain.last().map(ToString::to_string).unwrap_or_default());
    let cause = match (element(&whole, "Code"), element(&whole, "Message")) {
        (Some(code), Some(message)) => format!("{} ({code})", message.trim_end_matches('.')),
        _ => cause.split(['<', '{', '\n']).next().unwrap_or_default().trim_end_matches([' ', ':']).to_owned(),
    };
    match error {
        InvalidPath { .. } => io::Error::other(format!(
            "{cause}; rename that object with another tool, since pigiron cannot list a folder that has such a name"
        )),
        NotFound { .. } => io::Error::new(ErrorKind::NotFound, cause),
        AlreadyExists { .. } => io::Error::new(ErrorKind::AlreadyExists, cause),
        Precondition { .. } => io::Error::other("it changed while it was being read"),
        PermissionDenied { .. } | Unauthenticated { .. } => io::Error::new(
            ErrorKind::PermissionDenied,
            format!("access is denied; check the credentials and what they allow: {cause}"),
        ),
        _ => io::Error::other(cause),
    }
}

/// Its first line.
fn element<'a>(xml: &'a str, name: &str) -> Option<&'a str> {
    xml.split_once(&format!("<{name}>"))?.1.split(['<', '\n']).next()
}
