//! Hashes, Bloom filters, and sets of lines in files.
//!
//! A Bloom filter is the text `bloom:HASHES:BITS`, with four bits to a letter, so that any storer keeps it whole.

use std::f64::consts::LN_2;
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use arrow::array::{ArrayRef, BooleanArray};
use pigiron_types::Type;
use pigiron_values::{Cell, Reader, Result, ValueError, Views, print};

use crate::call::Call;
use crate::catalog::Catalog;
use crate::rows::Writer;

const MAX_BLOOM_BITS: u64 = 1 << 31;
const MAX_BLOOM_HASHES: u64 = 1000;

pub(super) fn declare(catalog: &mut Catalog) {
    catalog
        .add(
            ".string.HashFNV .string.HashFNV1 .string.HashFNV2",
            "Piggybank's variant of the 32-bit FNV-1 hash, never negative, and below `modulus` if that is positive.",
        )
        .example("HashFNV('a', 100)", "68")
        .form("chararray, modulus: int = 0 -> long", |call| {
            call.map::<(&[u8], i32), _>(|(text, modulus)| {
                let step = |hash: i32, &byte: &u8| hash.wrapping_mul(0x0100_0193) ^ i32::from(byte as i8);
                let hash = text.iter().fold(33_554_467, step).unsigned_abs();
                i64::from(if modulus > 0 { hash % modulus as u32 } else { hash })
            })
        });
    catalog
        .add("BuildBloom", "A Bloom filter of a bag's tuples, for Bloom.")
        .options(&[
            "a hash's name, which is ignored",
            "the number of keys, or 'fixed'",
            "the rate of false positives, or the bits",
            "with 'fixed', the number of hashes",
        ])
        .example("DEFINE build BuildBloom('murmur', 'fixed', '16', '1'); SIZE(build({(1)}))", "12")
        .form("bag -> bytearray", build_bloom);
    catalog
        .add("Bloom", "Whether a key may be in a filter. The filter is the first argument, unless the constructor names its folder.")
        .options(&["the local folder that the filter was stored in"])
        .example("DEFINE build BuildBloom('jenkins', '100', '0.01'); Bloom(build({(1), (2)}), 2)", "true")
        .form("any, any... -> boolean", bloom);
    catalog
        .add(".string.LookupInFiles", "1 if the value is a line of any of the files, and 0 if not.")
        .example("LookupInFiles('ash')", "0")
        .form("any, files: chararray... -> int", lookup_in_files);
}

fn unreadable(path: &str, error: &io::Error) -> ValueError {
    ValueError::new(format!("cannot read '{path}': {error}"))
}

fn lookup_in_files(call: &Call<'_>) -> Result<ArrayRef> {
    let read = |path: &str| {
        let text = fs::read(call.site.settings.side_file(path)?).map_err(|error| unreadable(path, &error))?;
        Ok(String::from_utf8_lossy(&text).lines().map(str::to_owned).collect::<foldhash::HashSet<_>>())
    };
    let files: Vec<_> =
        call.readers(1)?.iter().map(|(path, _)| call.compiled(&path.cell(0).to_string(), read)).collect();
    let files = files.iter().map(|file| file.get()).collect::<Result<Vec<_>>>()?;
    let args = [call.cast_column(call.arg(0)?, &Type::CharArray)?];
    Call { args: &args, ..*call }
        .map::<&str, _>(|text| i32::from(files.iter().any(|lines| lines.contains(text))))
}

/// The bits of a key. Its fields count by their text, so an int finds the same long.
fn bits_of<'a>(
    key: impl Iterator<Item = Cell<'a>>,
    hashes: u64,
    bits: u64,
    text: &mut Vec<u8>,
) -> impl Iterator<Item = usize> {
    text.clear();
    for field in key {
        print::cell(field, text);
        text.push(0);
    }
    // FNV-1a, then a mix for each bit: filters are stored, so the hash must never change.
    let hash = text
        .iter()
        .fold(0xcbf2_9ce4_8422_2325u64, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    (1..=hashes).map(move |round| {
        let mixed = hash.wrapping_add(round.wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let mixed = (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
        ((u128::from((mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93)) * u128::from(bits)) >> 64)
            as usize
    })
}

/// The bits and hashes that the constructor asks for.
fn bloom_size(options: &[String]) -> Option<(u64, u64)> {
    let (bits, hashes) = match options {
        [_, _, bits, hashes] => (bits.parse().ok()?, hashes.parse().ok()?),
        [_, keys, rate] => {
            let (keys, rate) = (keys.parse::<u32>().ok()?, rate.parse::<f64>().ok()?);
            let bits_per_key = -rate.ln() / (LN_2 * LN_2);
            ((bits_per_key * f64::from(keys)) as u64, (bits_per_key * LN_2).ceil() as u64)
        }
        _ => return None,
    };
    ((1..=MAX_BLOOM_BITS).contains(&bits) && (1..=MAX_BLOOM_HASHES).contains(&hashes))
        .then(|| (bits.next_multiple_of(4), hashes))
}

fn build_bloom(call: &Call<'_>) -> Result<ArrayRef> {
    let (bits, hashes) = bloom_size(&call.site.options).ok_or_else(|| {
        ValueError::new("its constructor needs a size, as in ('jenkins', '1000', '0.01') or ('murmur', 'fixed', '8192', '4')")
    })?;
    let bags = call.lists(0)?;
    let (tuples, mut filters, mut text) = (Reader::new(&bags.items)?, Writer::new(call.rows), Vec::new());
    for keys in bags.ranges() {
        filters.write(|out| {
            out.extend(format!("bloom:{hashes}:").bytes());
            let start = out.len();
            out.resize(start + bits as usize / 4, b'@');
            for key in keys {
                bits_of(tuples.cell(key).items(), hashes, bits, &mut text)
                    .for_each(|bit| out[start + bit / 4] |= 1 << (bit % 4));
            }
            Ok(true)
        })?;
    }
    Ok(filters.into_bytes())
}

fn bloom(call: &Call<'_>) -> Result<ArrayRef> {
    let stored = call.option(0).map(|folder| {
        call.compiled(folder, |folder| {
            first_part(&call.site.settings.side_file(folder)?).map_err(|error| unreadable(folder, &error))
        })
    });
    let stored = stored.as_ref().map(|stored| stored.get()).transpose()?;
    let given = if stored.is_none() { Some(call.cast_column(call.arg(0)?, &Type::Bytes)?) } else { None };
    let given = given
        .as_ref()
        .map(|given| Ok::<_, ValueError>((Views::of(given.array())?, given.mask())))
        .transpose()?;
    let (key, mut text) = (call.readers(usize::from(stored.is_none()))?, Vec::new());
    let contains = |row: usize| {
        let filter = given
            .map(|(filters, mask)| filters.get(row & mask))
            .or(stored.map(|stored| stored.trim_ascii_end()));
        let (hashes, letters) = filter
            .and_then(split_filter)
            .ok_or_else(|| ValueError::new("the filter was not made by BuildBloom"))?;
        let fields = key.iter().map(|(reader, mask)| reader.cell(row & mask));
        Ok(Some(
            bits_of(fields, hashes, 4 * letters.len() as u64, &mut text)
                .all(|bit| letters[bit / 4] >> (bit % 4) & 1 == 1),
        ))
    };
    Ok(Arc::new((0..call.rows).map(contains).collect::<Result<BooleanArray>>()?))
}

fn split_filter(filter: &[u8]) -> Option<(u64, &[u8])> {
    let rest = filter.strip_prefix(b"bloom:")?;
    let (hashes, letters) = rest.split_at(rest.iter().position(|&byte| byte == b':')?);
    let hashes = str::from_utf8(hashes).ok()?.parse().ok().filter(|&hashes| hashes <= MAX_BLOOM_HASHES)?;
    (letters.len() > 1).then(|| (hashes, &letters[1..]))
}

/// The first part file that is not empty.
fn first_part(folder: &Path) -> io::Result<Vec<u8>> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().starts_with("part") && entry.metadata()?.len() > 0 {
            return fs::read(entry.path());
        }
    }
    Err(io::Error::other("it has no part file"))
}
