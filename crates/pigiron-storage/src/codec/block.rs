//! Compression of one block in memory, as the binary formats and Hadoop's framing use it.

use std::io::{self, Read, Write};

use crate::binary::{damaged, too_large};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockCodec {
    /// Without zlib's header and checksum, and with the level to write at.
    Deflate(u32),
    Snappy,
    Lz4,
    Lzo,
    Zstd,
    Bzip2,
    Xz,
}

/// No byte of Snappy or LZ4 stands for more than this many.
const GREATEST_RATIO: usize = 256;

const XZ_LEVEL: u32 = 6;

impl BlockCodec {
    /// Appends the block's content, which may have up to `limit` bytes.
    pub fn decompress(self, block: &[u8], limit: usize, out: &mut Vec<u8>) -> io::Result<()> {
        let start = out.len();
        let room = limit.min(block.len().saturating_mul(GREATEST_RATIO));
        let length = match self {
            BlockCodec::Snappy => {
                let length = snap::raw::decompress_len(block)?;
                if length > room {
                    return Err(damaged("a Snappy block states an impossible size"));
                }
                out.resize(start + length, 0);
                snap::raw::Decoder::new().decompress(block, &mut out[start..])?
            }
            BlockCodec::Lz4 => {
                out.resize(start + room, 0);
                lz4_flex::block::decompress_into(block, &mut out[start..]).map_err(damaged)?
            }
            BlockCodec::Lzo => {
                let content = crate::binary::unwinding(|| lzokay_native::decompress_all(block, None))?;
                read_all(&content.map_err(damaged)?[..], limit, out)?
            }
            BlockCodec::Deflate(_) => inflate(block, limit, out)?,
            BlockCodec::Zstd => read_all(zstd::Decoder::with_buffer(block)?, limit, out)?,
            BlockCodec::Bzip2 => read_all(bzip2::bufread::BzDecoder::new(block), limit, out)?,
            BlockCodec::Xz => read_all(liblzma::bufread::XzDecoder::new(block), limit, out)?,
        };
        out.truncate(start + length);
        Ok(())
    }

    pub fn compress(self, bytes: &[u8]) -> io::Result<Vec<u8>> {
        match self {
            BlockCodec::Snappy => Ok(snap::raw::Encoder::new().compress_vec(bytes)?),
            BlockCodec::Lz4 => Ok(lz4_flex::block::compress(bytes)),
            BlockCodec::Lzo => Err(io::Error::other("LZO is only read")),
            BlockCodec::Deflate(level) => {
                let level = flate2::Compression::new(level);
                through(flate2::write::DeflateEncoder::new(Vec::new(), level), bytes)?.finish()
            }
            BlockCodec::Zstd => {
                let mut compressor = zstd::bulk::Compressor::new(zstd::DEFAULT_COMPRESSION_LEVEL)?;
                compressor.include_checksum(true)?;
                compressor.compress(bytes)
            }
            BlockCodec::Bzip2 => {
                through(bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::best()), bytes)?.finish()
            }
            BlockCodec::Xz => through(liblzma::write::XzEncoder::new(Vec::new(), XZ_LEVEL), bytes)?.finish(),
        }
    }
}

pub fn through<W: Write>(mut encoder: W, bytes: &[u8]) -> io::Result<W> {
    encoder.write_all(bytes).map(|()| encoder)
}

/// Appends all that a decoder gives, which may be up to `limit` bytes.
pub fn read_all(decoder: impl Read, limit: usize, out: &mut Vec<u8>) -> io::Result<usize> {
    let length = decoder.take(limit as u64 + 1).read_to_end(out)?;
    if length > limit { Err(too_large("a block", limit)) } else { Ok(length) }
}

/// Straight into `out`: a reader would copy the window after each small piece.
fn inflate(block: &[u8], limit: usize, out: &mut Vec<u8>) -> io::Result<usize> {
    let mut stream = flate2::Decompress::new(false);
    loop {
        let before = (stream.total_in(), stream.total_out());
        out.reserve((4 * block.len()).max(before.1 as usize).clamp(1 << 10, limit.max(1 << 10)));
        let status =
            stream.decompress_vec(&block[before.0 as usize..], out, flate2::FlushDecompress::None)?;
        match stream.total_out() as usize {
            length if length > limit => return Err(too_large("a block", limit)),
            length if status == flate2::Status::StreamEnd => return Ok(length),
            _ if before == (stream.total_in(), stream.total_out()) => {
                return Err(damaged("a deflate block ends too soon"));
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::BlockCodec::*;

    #[test]
    fn blocks_come_back_whole_and_within_their_limit() {
        let text = "pêche, fig and kiwi; ".repeat(5000).into_bytes();
        for codec in [Deflate(6), Snappy, Lz4, Zstd, Bzip2, Xz] {
            let (block, mut out) = (codec.compress(&text).unwrap(), b"kept".to_vec());
            codec.decompress(&block, text.len(), &mut out).unwrap();
            assert!(out == [b"kept", &text[..]].concat(), "{codec:?}");
            assert!(codec.decompress(&block, text.len() - 1, &mut out).is_err(), "{codec:?}");
            assert!(codec.decompress(&block[..block.len() - 2], text.len(), &mut out).is_err(), "{codec:?}");
        }
    }
}
