//! The file systems' settings in `core-site.xml` and `hdfs-site.xml`. The rest of those files is about Hadoop itself.

use std::path::{Path, PathBuf};

use pigiron_storage::SETTING_PREFIXES;
use pigiron_types::Properties;

pub fn read() -> Result<Properties, String> {
    let mut all = Properties::new();
    let folder = std::env::var_os("HADOOP_CONF_DIR").map(PathBuf::from);
    let files =
        folder.iter().flat_map(|folder| ["core-site.xml", "hdfs-site.xml"].map(|name| folder.join(name)));
    for file in files.filter(|file| file.is_file()) {
        all.extend(entries(&file).map_err(|why| format!("cannot read {}: {why}", file.display()))?);
    }
    let wanted = all.iter().filter(|(key, _)| SETTING_PREFIXES.iter().any(|prefix| key.starts_with(prefix)));
    Ok(wanted.map(|(key, value)| (key.clone(), expanded(value, &all))).collect())
}

fn entries(file: &Path) -> Result<Properties, Box<dyn std::error::Error>> {
    let text = std::fs::read_to_string(file)?;
    let document = roxmltree::Document::parse(&text)?;
    let entry = |property: roxmltree::Node| {
        let part = |name| {
            let child = property.children().find(|child| child.has_tag_name(name));
            child
                .and_then(|child| child.text())
                .or(property.attribute(name))
                .map(|text| text.trim().to_owned())
        };
        part("name").zip(part("value"))
    };
    Ok(document.descendants().filter(|node| node.has_tag_name("property")).filter_map(entry).collect())
}

/// Fills in `${other.property}` and `${env.VARIABLE}`.
fn expanded(value: &str, all: &Properties) -> String {
    let mut pieces = value.split("${");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |text, piece| {
        let known = piece.split_once('}').and_then(|(name, rest)| {
            let value = name
                .strip_prefix("env.")
                .map_or_else(|| all.get(name).cloned(), |name| std::env::var(name).ok());
            Some(value? + rest)
        });
        text + &known.unwrap_or_else(|| format!("${{{piece}"))
    })
}
