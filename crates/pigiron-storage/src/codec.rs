//! Compression of whole text files, known by the file's extension.

mod block;
mod framing;

use std::io::{self, BufRead, BufReader, Read};

use pigiron_types::{Properties, nearest};

pub(crate) use self::block::BlockCodec;
use self::block::{read_all, through};
use crate::binary::MAX_RECORD_BYTES;
use crate::error::{Result, invalid};
use crate::files::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    Gzip,
    Bzip2,
    Deflate,
    Snappy,
    Lz4,
    Zstd,
}

const EXTENSIONS: [(&str, Codec); 8] = [
    ("gz", Codec::Gzip),
    ("bz2", Codec::Bzip2),
    ("bz", Codec::Bzip2),
    ("deflate", Codec::Deflate),
    ("snappy", Codec::Snappy),
    ("lz4", Codec::Lz4),
    ("zst", Codec::Zstd),
    ("zstd", Codec::Zstd),
];

/// Read as text, these would give rows of garbage.
const UNSUPPORTED_EXTENSIONS: [&str; 4] = ["lzo", "lzo_deflate", "xz", "zip"];

const CLASSES: [(&str, Codec); 7] = [
    ("org.apache.hadoop.io.compress.GzipCodec", Codec::Gzip),
    ("org.apache.hadoop.io.compress.BZip2Codec", Codec::Bzip2),
    ("org.apache.hadoop.io.compress.DefaultCodec", Codec::Deflate),
    ("org.apache.hadoop.io.compress.DeflateCodec", Codec::Deflate),
    ("org.apache.hadoop.io.compress.SnappyCodec", Codec::Snappy),
    ("org.apache.hadoop.io.compress.Lz4Codec", Codec::Lz4),
    ("org.apache.hadoop.io.compress.ZStandardCodec", Codec::Zstd),
];

/// Each property that turns output compression on, and the one that names its codec.
const PIG_SWITCH: (&str, &str) = ("output.compression.enabled", "output.compression.codec");
const HADOOP_SWITCHES: [(&str, &str); 2] = [
    ("mapreduce.output.fileoutputformat.compress", "mapreduce.output.fileoutputformat.compress.codec"),
    ("mapred.output.compress", "mapred.output.compression.codec"),
];

const READ_BUFFER: usize = 128 << 10;

impl Codec {
    pub fn of_input(path: &Location) -> Result<Option<Codec>> {
        match path.extension() {
            Some(extension) if UNSUPPORTED_EXTENSIONS.contains(&extension) => invalid(format!(
                "cannot read {path}: .{extension} files are not supported; use gzip, bzip2, deflate, snappy, lz4 or zstd"
            )),
            _ => Ok(Codec::of_extension(path)),
        }
    }

    /// Pig's own properties come first, then the folder's extension, then Hadoop's properties.
    pub fn of_output(folder: &Location, properties: &Properties) -> Result<Option<Codec>> {
        match Codec::of_extension(folder).filter(|codec| *codec != Codec::Deflate) {
            _ if is_on(properties, PIG_SWITCH.0) => Codec::of_output_class(properties.get(PIG_SWITCH.1)),
            None => Codec::of_hadoop_output(properties),
            by_extension => Ok(by_extension),
        }
    }

    /// Some storers heed only Hadoop's properties.
    pub fn of_hadoop_output(properties: &Properties) -> Result<Option<Codec>> {
        match Codec::is_asked_of_hadoop(properties) {
            true => Codec::of_output_class(HADOOP_SWITCHES.iter().find_map(|(_, key)| properties.get(*key))),
            false => Ok(None),
        }
    }

    fn of_output_class(class: Option<&String>) -> Result<Option<Codec>> {
        let Some(class) = class else { return Ok(Some(Codec::Deflate)) };
        if let Some(codec) = Codec::of_class(class) {
            return Ok(Some(codec));
        }
        let example = nearest(class, CLASSES.map(|(name, _)| name)).unwrap_or(CLASSES[0].0);
        invalid(format!("the output codec {class} is not supported; try {example}"))
    }

    pub(crate) fn is_asked_of_hadoop(properties: &Properties) -> bool {
        HADOOP_SWITCHES.iter().any(|(switch, _)| is_on(properties, switch))
    }

    pub(crate) fn of_class(class: &str) -> Option<Codec> {
        CLASSES.iter().find(|(name, _)| *name == class).map(|(_, codec)| *codec)
    }

    fn of_extension(path: &Location) -> Option<Codec> {
        let extension = path.extension()?;
        EXTENSIONS.iter().find(|(name, _)| extension == *name).map(|(_, codec)| *codec)
    }

    pub fn extension(self) -> &'static str {
        match self {
            Codec::Gzip => ".gz",
            Codec::Bzip2 => ".bz2",
            Codec::Deflate => ".deflate",
            Codec::Snappy => ".snappy",
            Codec::Lz4 => ".lz4",
            Codec::Zstd => ".zst",
        }
    }

    /// Reads concatenated streams to the end of the last.
    pub fn decoder(self, input: impl Read + Send + 'static) -> Box<dyn Read + Send> {
        self.open(BufReader::with_capacity(READ_BUFFER, input))
            .unwrap_or_else(|error| Box::new(Unreadable(error)))
    }

    /// The content of streams in memory, up to the limit for a record.
    pub(crate) fn decompress(self, streams: &[u8]) -> io::Result<Vec<u8>> {
        let mut content = Vec::new();
        read_all(self.open(streams)?, MAX_RECORD_BYTES, &mut content).map(|_| content)
    }

    fn open<'a>(self, input: impl BufRead + Send + 'a) -> io::Result<Box<dyn Read + Send + 'a>> {
        Ok(match self {
            Codec::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(input)),
            Codec::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(input)),
            Codec::Deflate => Box::new(MultiZlibDecoder { input, stream: None }),
            Codec::Snappy => framing::decoder(BlockCodec::Snappy, input)?,
            Codec::Lz4 => framing::decoder(BlockCodec::Lz4, input)?,
            Codec::Zstd => Box::new(zstd::Decoder::with_buffer(input)?),
        })
    }

    /// One complete stream. Threads compress pieces of one file apart, and the streams are concatenated.
    pub fn compress(self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        let level = flate2::Compression::default();
        match self {
            Codec::Gzip => through(flate2::write::GzEncoder::new(Vec::new(), level), bytes)?.finish(),
            Codec::Deflate => through(flate2::write::ZlibEncoder::new(Vec::new(), level), bytes)?.finish(),
            Codec::Bzip2 => BlockCodec::Bzip2.compress(bytes),
            Codec::Snappy => framing::compress(BlockCodec::Snappy, bytes),
            Codec::Lz4 => framing::compress(BlockCodec::Lz4, bytes),
            Codec::Zstd => BlockCodec::Zstd.compress(bytes),
        }
    }
}

fn is_on(properties: &Properties, switch: &str) -> bool {
    properties.get(switch).is_some_and(|value| value.eq_ignore_ascii_case("true"))
}

/// A decoder that could not start says so when it is read.
struct Unreadable(io::Error);

impl Read for Unreadable {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        Err(io::Error::other(self.0.to_string()))
    }
}

/// `flate2` stops after one zlib stream; Hadoop reads them all.
struct MultiZlibDecoder<R> {
    input: R,
    /// `None` between two streams.
    stream: Option<flate2::Decompress>,
}

impl<R: BufRead> Read for MultiZlibDecoder<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        loop {
            let input = self.input.fill_buf()?;
            let at_end = input.is_empty();
            if out.is_empty() || (at_end && self.stream.is_none()) {
                return Ok(0);
            }
            let stream = self.stream.get_or_insert_with(|| flate2::Decompress::new(true));
            let before = (stream.total_in(), stream.total_out());
            let status = stream.decompress(input, out, flate2::FlushDecompress::None)?;
            let produced = (stream.total_out() - before.1) as usize;
            self.input.consume((stream.total_in() - before.0) as usize);
            if status == flate2::Status::StreamEnd {
                self.stream = None;
            } else if at_end && produced == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            if produced > 0 {
                return Ok(produced);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(codec: Codec, bytes: &[u8]) -> io::Result<Vec<u8>> {
        let mut text = Vec::new();
        codec.decoder(io::Cursor::new(bytes.to_vec())).read_to_end(&mut text).map(|_| text)
    }

    #[test]
    fn concatenated_streams_are_read_whole_and_cut_ones_fail() {
        for codec in EXTENSIONS.map(|(_, codec)| codec) {
            let pieces = ["one\n", "", "two\n"].map(|text| codec.compress(text.as_bytes()).unwrap()).concat();
            assert_eq!(decode(codec, &pieces).unwrap(), b"one\ntwo\n");
            assert!(decode(codec, &pieces[..pieces.len() - 3]).is_err(), "{codec:?}");
        }
    }
}
