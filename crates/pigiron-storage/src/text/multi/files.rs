//! Any number of files that grow at the same time, of which only some are being written. The others wait
//! in one spill file, and are written one by one at the end.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use crate::error::{AtPath, Result};
use crate::files::{FileWriter, Location};

pub struct ManyFiles {
    pub folder: Location,
    most_open: usize,
    open: BTreeMap<String, FileWriter>,
    /// The last piece of each other file.
    waiting: BTreeMap<String, Extent>,
    spill: Option<Spill>,
    spill_folder: PathBuf,
}

impl ManyFiles {
    pub fn new(folder: Location, most_open: usize, spill_folder: PathBuf) -> ManyFiles {
        let (open, waiting, spill) = Default::default();
        ManyFiles { folder, most_open, open, waiting, spill, spill_folder }
    }

    pub fn count(&self) -> usize {
        self.open.len() + self.waiting.len()
    }

    pub fn append(&mut self, name: String, bytes: &[u8]) -> Result<()> {
        if let Some(file) = self.open.get_mut(&name) {
            return file.append(bytes);
        }
        if self.open.len() < self.most_open {
            let file = self.folder.join(&name).create()?;
            return self.open.entry(name).or_insert(file).append(bytes);
        }
        let folder = self.spill_folder.display();
        let spill = match &mut self.spill {
            Some(spill) => spill,
            None => {
                let file = tempfile::tempfile_in(&self.spill_folder).cannot("spill to", &folder)?;
                self.spill.insert(Spill { file, size: 0 })
            }
        };
        let last = self.waiting.entry(name).or_default();
        *last = spill.append(*last, bytes).cannot("spill to", &folder)?;
        Ok(())
    }

    /// Gives the size of all files.
    pub fn finish(&mut self) -> Result<u64> {
        let mut size = self.open.values_mut().map(FileWriter::finish).sum::<Result<u64>>()?;
        let Some(spill) = &self.spill else { return Ok(size) };
        for (name, last) in &self.waiting {
            let mut file = self.folder.join(name).create()?;
            spill.copy(*last, &mut file).cannot("write", file.location())?;
            size += file.finish()?;
        }
        Ok(size)
    }
}

/// A piece's place in the spill file. An empty one stands before a file's first.
#[derive(Clone, Copy, Default)]
struct Extent {
    start: u64,
    len: u64,
}

/// Each piece is followed by the place of the one before it, so memory does not grow with their number.
struct Spill {
    file: File,
    size: u64,
}

impl Spill {
    fn append(&mut self, previous: Extent, bytes: &[u8]) -> io::Result<Extent> {
        let linked = [bytes, &previous.start.to_le_bytes(), &previous.len.to_le_bytes()].concat();
        self.file.write_all(&linked)?;
        let start = self.size;
        self.size += linked.len() as u64;
        Ok(Extent { start, len: bytes.len() as u64 })
    }

    fn copy(&self, mut last: Extent, to: &mut impl Write) -> io::Result<()> {
        let mut pieces = Vec::new();
        while last.len > 0 {
            let mut link = [[0; 8]; 2];
            self.file.read_exact_at(link.as_flattened_mut(), last.start + last.len)?;
            let [start, len] = link.map(u64::from_le_bytes);
            pieces.push(std::mem::replace(&mut last, Extent { start, len }));
        }
        pieces.iter().rev().try_for_each(|piece| {
            let mut bytes = vec![0; piece.len as usize];
            self.file.read_exact_at(&mut bytes, piece.start)?;
            to.write_all(&bytes)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_that_wait_get_their_pieces_in_order() {
        let folder = tempfile::tempdir().unwrap();
        let mut files = ManyFiles::new(Location::local(folder.path()), 1, std::env::temp_dir());
        for (name, piece) in [("a", "1"), ("b/b", "2"), ("c", "3"), ("b/b", "44"), ("a", "5"), ("b/b", "6")] {
            files.append(name.to_owned(), piece.as_bytes()).unwrap();
        }
        assert_eq!((files.finish().unwrap(), files.count()), (7, 3));
        let content =
            ["a", "b/b", "c"].map(|name| std::fs::read_to_string(folder.path().join(name)).unwrap());
        assert_eq!(content, ["15", "2446", "3"]);
    }
}
