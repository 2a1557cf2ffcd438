//! Looks into jars without a JVM, so that a script that only names one never starts Java.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use zip::ZipArchive;

/// Each jar's list of entries is read once.
#[derive(Default)]
pub struct Jars(HashMap<PathBuf, ZipArchive<BufReader<File>>>);

impl Jars {
    pub fn open(&mut self, jar: &Path) -> io::Result<&mut ZipArchive<BufReader<File>>> {
        use std::collections::hash_map::Entry::{Occupied, Vacant};
        Ok(match self.0.entry(jar.to_owned()) {
            Occupied(known) => known.into_mut(),
            Vacant(place) => place.insert(ZipArchive::new(BufReader::new(File::open(jar)?))?),
        })
    }

    /// `jar` may also be a folder of classes.
    pub fn has_class(&mut self, jar: &Path, class: &str) -> bool {
        let entry = format!("{}.class", class.replace('.', "/"));
        jar.join(&entry).is_file() || self.open(jar).is_ok_and(|jar| jar.index_for_name(&entry).is_some())
    }

    /// The first `limit` bytes of an entry.
    pub fn read(&mut self, jar: &Path, entry: &str, limit: u64) -> Option<Vec<u8>> {
        let mut content = Vec::new();
        self.open(jar).ok()?.by_name(entry).ok()?.take(limit).read_to_end(&mut content).ok()?;
        Some(content)
    }
}
