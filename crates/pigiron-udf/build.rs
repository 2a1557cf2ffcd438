//! Lists the Java and Python sources, which travel inside the binary.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const KINDS: [&str; 3] = ["java", "properties", "py"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (root, mut paths) = (PathBuf::from(env::var("CARGO_MANIFEST_DIR")?), Vec::new());
    for folder in ["java", "python"] {
        println!("cargo::rerun-if-changed={folder}");
        list(&root.join(folder), &mut paths)?;
    }
    paths.sort();
    let mut entries = String::new();
    for path in &paths {
        // Relative, because checkouts that share a build folder also share this list.
        let path = path.strip_prefix(&root)?;
        entries +=
            &format!("({path:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), '/', {path:?}))),\n");
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("sources.rs"), format!("&[{entries}]"))?)
}

fn list(folder: &Path, paths: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            list(&path, paths)?;
        } else if path.extension().is_some_and(|found| KINDS.iter().any(|kind| found == *kind)) {
            paths.push(path);
        }
    }
    Ok(())
}
