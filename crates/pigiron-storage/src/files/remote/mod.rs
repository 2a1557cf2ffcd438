//! File systems across a network, and which one a URI names.

mod bucket;
mod hdfs;
mod network;
mod read_ahead;
mod spool;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use pigiron_types::Properties;

pub(super) use bucket::{Bucket, HeldOutput, check_finished};
pub(super) use read_ahead::{Fetch, ReadAhead, fetch_ranges, prefetched};

use super::system::FileSystem;
use crate::error::{Result, StorageError, invalid};

const SCHEMES: [&str; 7] = ["s3", "s3a", "s3n", "hdfs", "gs", "abfs", "abfss"];

/// Of Hadoop's properties, those that matter to a client.
pub const SETTING_PREFIXES: [&str; 4] = ["fs.", "dfs.", "hadoop.security.auth", "hadoop.rpc."];

const SPOOL_FOLDER: &str = "pigiron.spill.dir";

/// What a URI has before its path.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Address {
    scheme: String,
    authority: String,
    /// As in `s3n://KEY:SECRET@bucket`.
    keys: Option<(String, String)>,
}

impl Address {
    /// The address and the path after it, unless `text` is a plain path.
    pub fn split(text: &str) -> Result<Option<(Address, &str)>> {
        let Some((scheme, rest)) = text.split_once(":/").filter(|(scheme, _)| is_scheme(scheme)) else {
            return Ok(None);
        };
        let (path_alone, scheme) = (&text[scheme.len() + 1..], scheme.to_ascii_lowercase());
        let is_known = SCHEMES.contains(&scheme.as_str());
        let Some(rest) = rest.strip_prefix('/') else {
            return Ok(
                is_known.then(|| (Address { scheme, authority: String::new(), keys: None }, path_alone))
            );
        };
        if !is_known {
            return invalid(format!(
                "there is no file system {scheme}://; pigiron has file, {}",
                SCHEMES.join(", ")
            ));
        }
        // A secret may hold slashes, and no bucket's name holds a colon.
        let with_keys = rest.split_once(':').filter(|(id, _)| scheme.starts_with("s3") && !id.contains('/'));
        let (keys, rest) = match with_keys.map(|(id, rest)| (id, rest.split_once('@'))) {
            Some((id, Some((secret, rest)))) => {
                let secret = percent_encoding::percent_decode_str(secret).decode_utf8_lossy();
                (Some((id.to_owned(), secret.into_owned())), rest)
            }
            Some(_) => {
                return invalid("a bucket's name holds no colon; a server is named in `fs.s3a.endpoint`");
            }
            None => (None, rest),
        };
        let (authority, path) = rest.find('/').map_or((rest, "/"), |at| rest.split_at(at));
        Ok(Some((Address { scheme, authority: authority.to_owned(), keys }, path)))
    }

    /// A client, which lasts as long as the process.
    pub fn connect(mut self, properties: &Properties) -> Result<Arc<dyn FileSystem>> {
        static CLIENTS: Mutex<BTreeMap<(Address, Properties), Arc<dyn FileSystem>>> =
            Mutex::new(BTreeMap::new());

        if self.authority.is_empty() {
            self = self.completed(properties)?;
        }
        // A SET of anything else keeps the client and its connections.
        let is_setting = |(key, _): &(&String, &String)| {
            *key == SPOOL_FOLDER || SETTING_PREFIXES.iter().any(|start| key.starts_with(start))
        };
        let settings = properties.iter().filter(is_setting).map(|(key, value)| (key.clone(), value.clone()));
        let (key, clients) = ((self, settings.collect::<Properties>()), &mut *CLIENTS.lock());
        if let Some(client) = clients.get(&key) {
            return Ok(client.clone());
        }
        let (address, settings) = &key;
        let spool_folder = spool_folder(settings);
        let client = match address.scheme.as_str() {
            "hdfs" => {
                hdfs::Hdfs::new(address, settings, spool_folder).map(|it| Arc::new(it) as Arc<dyn FileSystem>)
            }
            _ => Bucket::new(address, settings, spool_folder).map(|it| Arc::new(it) as Arc<dyn FileSystem>),
        };
        let client =
            client.map_err(|why| StorageError::Invalid(format!("cannot use {}: {why}", address.root())))?;
        Ok(clients.entry(key).or_insert(client).clone())
    }

    /// `hdfs:///data` means the default file system.
    fn completed(self, properties: &Properties) -> Result<Address> {
        let default = default_system(properties).map(Address::split).transpose()?.flatten();
        match default.filter(|(default, _)| default.scheme == self.scheme && !default.authority.is_empty()) {
            Some((default, _)) => Ok(default),
            None if self.scheme == "hdfs" => invalid(
                "hdfs:/// names no NameNode; write hdfs://HOST:PORT/, or give fs.defaultFS in HADOOP_CONF_DIR",
            ),
            None => invalid(format!("{0}:/// names no bucket; write {0}://BUCKET/", self.scheme)),
        }
    }

    pub fn root(&self) -> String {
        format!("{}://{}", self.scheme, self.authority)
    }

    pub fn root_with_keys(&self) -> String {
        let Some((id, secret)) = &self.keys else { return self.root() };
        let secret = percent_encoding::utf8_percent_encode(secret, percent_encoding::NON_ALPHANUMERIC);
        format!("{}://{id}:{secret}@{}", self.scheme, self.authority)
    }
}

pub(super) fn spool_folder(properties: &Properties) -> PathBuf {
    properties.get(SPOOL_FOLDER).map_or_else(std::env::temp_dir, PathBuf::from)
}

pub(super) fn default_system(properties: &Properties) -> Option<&str> {
    ["fs.defaultFS", "fs.default.name"].iter().find_map(|key| properties.get(*key)).map(|uri| uri.trim())
}

fn is_scheme(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_no_part_of_the_root() {
        for text in ["s3n://ID:a/b+c@logs/x@y:z", "s3n://ID:a%2Fb+c@logs/x@y:z"] {
            let (address, path) = Address::split(text).unwrap().unwrap();
            assert_eq!((address.root().as_str(), path), ("s3n://logs", "/x@y:z"));
            assert_eq!(address.keys, Some(("ID".into(), "a/b+c".into())));
        }
    }

    #[test]
    fn tells_uris_from_paths() {
        let split = |text| Address::split(text).unwrap().map(|(address, path)| (address.root(), path));
        assert_eq!(
            split("abfs://box@me.dfs.core.windows.net"),
            Some(("abfs://box@me.dfs.core.windows.net".into(), "/"))
        );
        assert_eq!(split("s3://logs/12:00@a"), Some(("s3://logs".into(), "/12:00@a")));
        assert_eq!(split("hdfs:/data"), Some(("hdfs://".into(), "/data")));
        assert_eq!([split("at:/noon"), split("a/b://c")], [None, None]);
        assert!(Address::split("ftp://host/x").is_err());
    }
}
