//! Compression of whole text files, known by the file's extension.

use std::io::{self, BufRead, BufReader, Read, Write};

use pigiron_types::{Properties, nearest};

use crate::error::{Result, invalid};
use crate::files::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    Gzip,
    Bzip2,
    Deflate,
}

const EXTENSIONS: [(&str, Codec); 4] =
    [("gz", Codec::Gzip), ("bz2", Codec::Bzip2), ("bz", Codec::Bzip2), ("deflate", Codec::Deflate)];

/// Read as text, these would give rows of garbage.
const UNSUPPORTED_EXTENSIONS: [&str; 7] = ["snappy", "lz4", "zst", "lzo", "lzo_deflate", "xz", "zip"];

const CLASSES: [(&str, Codec); 4] = [
    ("org.apache.hadoop.io.compress.GzipCodec", Codec::Gzip),
    ("org.apache.hadoop.io.compress.BZip2Codec", Codec::Bzip2),
    ("org.apache.hadoop.io.compress.DefaultCodec", Codec::Deflate),
    ("org.apache.hadoop.io.compress.DeflateCodec", Codec::Deflate),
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
                "cannot read {path}: .{extension} files are not supported yet; use gzip, bzip2 or deflate"
            )),
            _ => Ok(Codec::of_extension(path)),
        }
    }

    /// Pig's own properties come first, then the folder's extension, then Hadoop's properties.
    pub fn of_output(folder: &Location, properties: &Properties) -> Result<Option<Codec>> {
        let is_on = |(switch, _): &(&str, &str)| {
            properties.get(*switch).is_some_and(|v| v.eq_ignore_ascii_case("true"))
        };
        let by_extension = Codec::of_extension(folder).filter(|codec| *codec != Codec::Deflate);
        let class = match by_extension {
            _ if is_on(&PIG_SWITCH) => properties.get(PIG_SWITCH.1),
            None if HADOOP_SWITCHES.iter().any(is_on) => {
                HADOOP_SWITCHES.iter().find_map(|(_, key)| properties.get(*key))
            }
            _ => return Ok(by_extension),
        };
        let Some(class) = class else { return Ok(Some(Codec::Deflate)) };
        if let Some((_, codec)) = CLASSES.iter().find(|(name, _)| name == class) {
            return Ok(Some(*codec));
        }
        let example = nearest(class, CLASSES.map(|(name, _)| name)).unwrap_or(CLASSES[0].0);
        invalid(format!("the output codec {class} is not supported; try {example}"))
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
        }
    }

    /// Reads concatenated streams to the end of the last.
    pub fn decoder(self, input: impl Read + Send + 'static) -> Box<dyn Read + Send> {
        let input = BufReader::with_capacity(READ_BUFFER, input);
        match self {
            Codec::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(input)),
            Codec::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(input)),
            Codec::Deflate => Box::new(MultiZlibDecoder { input, stream: None }),
        }
    }

    /// One complete stream. Threads compress pieces of one file apart, and the streams are concatenated.
    pub fn compress(self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        fn through<W: Write>(mut encoder: W, bytes: &[u8]) -> io::Result<W> {
            encoder.write_all(bytes).map(|()| encoder)
        }
        let level = flate2::Compression::default();
        match self {
            Codec::Gzip => through(flate2::write::GzEncoder::new(Vec::new(), level), bytes)?.finish(),
            Codec::Deflate => through(flate2::write::ZlibEncoder::new(Vec::new(), level), bytes)?.finish(),
            Codec::Bzip2 => {
                through(bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::best()), bytes)?.finish()
            }
        }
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
        for codec in [Codec::Gzip, Codec::Bzip2, Codec::Deflate] {
            let pieces = ["one\n", "", "two\n"].map(|text| codec.compress(text.as_bytes()).unwrap()).concat();
            assert_eq!(decode(codec, &pieces).unwrap(), b"one\ntwo\n");
            assert!(decode(codec, &pieces[..pieces.len() - 3]).is_err(), "{codec:?}");
        }
    }
}
