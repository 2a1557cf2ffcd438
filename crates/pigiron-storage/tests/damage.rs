//! Files that are cut or changed at every byte: a loader fails and names the file, or gives every row.
//! It never panics, and never sets aside much memory because a damaged length says so.
#![cfg(test)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::path::Path;

use pigiron_storage::{Base, Codec, Filter, Scan, StorageError, WantedField};
use pigiron_types::{FunctionRef, Properties};
use pigiron_values::{Settings, Value};

const MOST_BYTES_AT_ONCE: usize = 32 << 20;

/// So small that most blocks and many markers lie across two splits.
const SPLIT_BYTES: u64 = 61;

struct Watched;

thread_local!(static LARGEST: Cell<usize> = const { Cell::new(0) });

#[global_allocator]
static ALLOCATOR: Watched = Watched;

// SAFETY: every call is passed on unchanged.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LARGEST.set(LARGEST.get().max(layout.size()));
        // SAFETY: as above.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(memory, layout) }
    }
}

/// The text of every row.
fn load(loader: &str, path: &Path, split_bytes: u64) -> Result<Vec<String>, StorageError> {
    let properties = Properties::new();
    let input = Base { folder: "/", properties: &properties }.input(path.to_str().unwrap());
    let loader = pigiron_storage::loader(&FunctionRef::new(loader), &properties)?;
    let (shape, files) = (loader.shape(input, &|_| Err(String::new()))?, input.files()?);
    let loader = loader.for_scan(Scan { input, files: &files, filter: Filter::default() })?.unwrap_or(loader);
    let fields = shape.fields().unwrap_or_default().iter().enumerate();
    let wanted: Vec<_> = fields
        .map(|(field, it)| WantedField { field, ty: it.ty.clone(), is_only_counted: false, only_keys: None })
        .collect();
    let mut rows = Vec::new();
    for split in loader.splits(&files[0], split_bytes)? {
        let mut chunks = loader.open(&split, &shape, &wanted)?;
        while let Some(chunk) = chunks.next_chunk()? {
            let mut texts = vec![String::new(); chunk.len()];
            for (at, field) in shape.columns().iter().enumerate() {
                let column =
                    chunk.column(shape.fields().map(|_| at), &field.ty, None, &Settings::default())?.array;
                (0..chunk.len()).for_each(|row| texts[row] += &format!("{};", Value::at(&column, row)));
            }
            rows.extend(texts);
        }
    }
    Ok(rows)
}

/// `ends` is at how many places, its own end aside, a file of this format may end unnoticed.
fn check(loader: &str, name: &str, whole: &[u8], ends: usize) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(Path::new(name).file_name().unwrap());
    let attempt = |content: &[u8], at: usize, what: &str| {
        std::fs::write(&path, content).unwrap();
        LARGEST.set(0);
        let outcome =
            load(loader, &path, if at.is_multiple_of(2) { SPLIT_BYTES } else { u64::from(u32::MAX) });
        assert!(LARGEST.get() <= MOST_BYTES_AT_ONCE, "{name} {what} at {at} took {} bytes", LARGEST.get());
        let named = |error: StorageError| {
            assert!(error.to_string().contains(path.to_str().unwrap()), "{name} {what} at {at}: {error}")
        };
        outcome.map_err(named).ok()
    };
    let rows = attempt(whole, 1, "whole").unwrap();
    assert!(!rows.is_empty());
    for split_bytes in 1..SPLIT_BYTES {
        assert_eq!(load(loader, &path, split_bytes).unwrap(), rows, "{name} in splits of {split_bytes}");
    }

    let unnoticed: Vec<_> = (1..whole.len()).filter_map(|at| attempt(&whole[..at], at, "cut")).collect();
    assert!(
        unnoticed.len() <= ends && unnoticed.iter().all(|first| rows.starts_with(first)),
        "{name}: {unnoticed:?}"
    );

    for (at, change) in (0..whole.len()).flat_map(|at| [0x01, 0x7e, 0xff].map(|change| (at, change))) {
        let mut changed = whole.to_vec();
        changed[at] ^= change;
        let found = attempt(&changed, at + usize::from(change), "changed");
        // Hadoop's snappy and lz4 have no checksum, so a line's end can change like any other byte.
        let may_differ = name.ends_with(".snappy") || name.ends_with(".lz4");
        assert!(
            may_differ || found.is_none_or(|found| found.len() == rows.len()),
            "{name} ^{change} at {at}"
        );
    }
}

fn check_samples(loader: &str, samples: &[(&str, usize)]) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/conformance/data/formats");
    for (name, ends) in samples {
        check(loader, name, &std::fs::read(folder.join(name)).unwrap(), *ends);
    }
}

#[test]
fn avro() {
    let samples = ["all-types.avro", "containers.avro", "enum-fixed.avro", "mixed-union.avro"];
    check_samples("AvroStorage", &samples.map(|name| (name, 1)));
    let samples = ["recursive.avro", "codecs/snappy.avro", "codecs/deflate.avro", "codecs/bzip2.avro"];
    check_samples("org.apache.pig.piggybank.storage.avro.AvroStorage", &samples.map(|name| (name, 1)));
}

#[test]
fn orc() {
    check_samples("OrcStorage", &[("all-types.orc", 0), ("hive-types.orc", 0), ("sales.orc", 0)]);
}

#[test]
fn parquet() {
    check_samples(
        "ParquetLoader",
        &[("standard-nesting.parquet", 0), ("sales.parquet", 0), ("decimal.parquet", 0)],
    );
}

#[test]
fn bin_storage() {
    check_samples("BinStorage", &[("all-types.bin", 3), ("sales.bin", 5)]);
}

#[test]
fn sequence_files() {
    let samples = [
        ("text-text.seq", 8),
        ("long-bytes.seq", 4),
        ("record-compressed.seq", 3),
        ("block-compressed.seq", 2),
    ];
    check_samples("SequenceFileLoader", &samples);
}

#[test]
fn compressed_text() {
    let text: String = (0..40).map(|number| format!("{number}\tfig and kiwi\n")).collect();
    for codec in [Codec::Gzip, Codec::Bzip2, Codec::Deflate, Codec::Snappy, Codec::Lz4, Codec::Zstd] {
        check(
            "PigStorage",
            &format!("text{}", codec.extension()),
            &codec.compress(text.as_bytes()).unwrap(),
            0,
        );
    }
}
