//! The file around the records: a header, then blocks, each followed by the header's marker.

use std::io;

use super::schema::Schema;
use super::values::{blocks, bytes, check_count, length, put_bytes, put_long};
use crate::binary::cursor::Cursor;
use crate::binary::window::Window;
use crate::binary::{MAX_RECORD_BYTES, cut_short, damaged, header_window};
use crate::codec::BlockCodec;
use crate::error::{AtPath, Result};
use crate::files::InputFile;

const MAGIC: &[u8] = b"Obj\x01";
const SCHEMA_KEY: &str = "avro.schema";
const CODEC_KEY: &str = "avro.codec";

pub const DEFLATE_LEVEL: u32 = 3;

pub const CODECS: [(&str, Option<BlockCodec>); 6] = [
    ("null", None),
    ("deflate", Some(BlockCodec::Deflate(DEFLATE_LEVEL))),
    ("snappy", Some(BlockCodec::Snappy)),
    ("bzip2", Some(BlockCodec::Bzip2)),
    ("xz", Some(BlockCodec::Xz)),
    ("zstandard", Some(BlockCodec::Zstd)),
];

pub type Marker = [u8; 16];

#[derive(Debug)]
pub struct Header {
    pub schema: Schema,
    pub schema_text: Vec<u8>,
    codec: Option<BlockCodec>,
    pub marker: Marker,
    /// Where the header's own marker starts.
    pub marker_position: u64,
}

impl Header {
    pub fn of(file: &InputFile) -> Result<Header> {
        Header::read(&mut header_window(&file.open()?)).cannot("read", &file.path)
    }

    /// Stops before the marker.
    pub fn read(window: &mut Window) -> io::Result<Header> {
        if !window.peek(MAGIC.len())?.starts_with(MAGIC) {
            return Err(io::Error::other("it is not an Avro data file"));
        }
        let (schema_text, codec_name) = window.parse(|cursor| {
            let (mut schema, mut codec) = (&[][..], &b"null"[..]);
            cursor.take(MAGIC.len())?;
            blocks(cursor, |cursor| {
                match (bytes(cursor)?, bytes(cursor)?) {
                    (key, value) if key == SCHEMA_KEY.as_bytes() => schema = value,
                    (key, value) if key == CODEC_KEY.as_bytes() => codec = value,
                    _ => {}
                }
                Ok(())
            })?;
            Ok((schema.to_vec(), String::from_utf8_lossy(codec).into_owned()))
        })?;
        let Some((_, codec)) = CODECS.into_iter().find(|(name, _)| *name == codec_name) else {
            return Err(io::Error::other(format!("its codec {codec_name:?} is not supported")));
        };
        let marker = window.parse(|cursor| { *cursor }.array())?;
        let schema = Schema::parse(&schema_text).map_err(damaged)?;
        Ok(Header { schema, schema_text, codec, marker, marker_position: window.position() })
    }

    /// Reads the block after the marker at which `window` stands, and stops before the next marker.
    /// Gives the number of records, which is zero at the end of the file.
    pub fn next_block(&self, window: &mut Window, records: &mut Vec<u8>) -> io::Result<usize> {
        records.clear();
        window.take(self.marker.len())?;
        if window.is_at_end()? {
            return Ok(0);
        }
        let (count, size) = window.parse(|cursor| Ok((length(cursor)?, length(cursor)?)))?;
        let mut ahead = Cursor::new(window.peek(size.saturating_add(self.marker.len()))?);
        match ahead.take(size).and_then(|_| ahead.array()) {
            Ok(marker) if marker == self.marker => {}
            Ok(_) => return Err(damaged("a block does not end with the file's marker")),
            Err(_) => return Err(cut_short()),
        }
        let block = window.take(size)?;
        let (block, checksum) = match block.split_last_chunk() {
            Some((block, checksum)) if self.codec == Some(BlockCodec::Snappy) => (block, Some(*checksum)),
            _ => (block, None),
        };
        match self.codec {
            Some(codec) => codec.decompress(block, MAX_RECORD_BYTES, records)?,
            None => records.extend_from_slice(block),
        }
        if checksum.is_some_and(|checksum| checksum != snappy_checksum(records)) {
            return Err(damaged("a block's checksum is wrong"));
        }
        check_count(count, records).map(|()| count)
    }
}

fn snappy_checksum(records: &[u8]) -> [u8; 4] {
    let mut checksum = flate2::Crc::new();
    checksum.update(records);
    checksum.sum().to_be_bytes()
}

pub fn header(schema: &[u8], codec: &str, extra: &[(String, String)], marker: &Marker) -> Vec<u8> {
    let mut out = MAGIC.to_vec();
    put_long(extra.len() as i64 + 2, &mut out);
    let extra = extra.iter().map(|(key, value)| (key.as_str(), value.as_bytes()));
    for (key, value) in [(SCHEMA_KEY, schema), (CODEC_KEY, codec.as_bytes())].into_iter().chain(extra) {
        put_bytes(key.as_bytes(), &mut out);
        put_bytes(value, &mut out);
    }
    put_long(0, &mut out);
    out.extend(marker);
    out
}

pub fn put_block(
    count: usize,
    records: &[u8],
    codec: Option<BlockCodec>,
    marker: &Marker,
    out: &mut Vec<u8>,
) -> io::Result<()> {
    let mut compressed = codec.map(|codec| codec.compress(records)).transpose()?;
    if let (Some(block), Some(BlockCodec::Snappy)) = (&mut compressed, codec) {
        block.extend(snappy_checksum(records));
    }
    put_long(count as i64, out);
    put_bytes(compressed.as_deref().unwrap_or(records), out);
    out.extend(marker);
    Ok(())
}
