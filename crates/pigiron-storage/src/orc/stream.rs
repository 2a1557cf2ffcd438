//! Compression of ORC's streams and messages, in blocks that each have a header of three bytes.

use std::io::{self, Read};

use bytes::{Buf, Bytes};
use orc_rust::proto::CompressionKind;

use crate::binary::window::{Source, Window};
use crate::binary::{MAX_RECORD_BYTES, damaged, too_large};
use crate::codec::BlockCodec;

pub const USUAL_BLOCK_BYTES: usize = 256 << 10;

/// A header has no room for more.
pub const MAX_BLOCK_BYTES: usize = (1 << 23) - 1;

const DEFLATE_LEVEL: u32 = 3;

#[derive(Clone, Copy, Debug)]
pub struct Compression {
    pub kind: CompressionKind,
    pub block_bytes: usize,
}

impl Compression {
    fn codec(self) -> Option<BlockCodec> {
        match self.kind {
            CompressionKind::None => None,
            CompressionKind::Zlib => Some(BlockCodec::Deflate(DEFLATE_LEVEL)),
            CompressionKind::Snappy => Some(BlockCodec::Snappy),
            CompressionKind::Lzo => Some(BlockCodec::Lzo),
            CompressionKind::Lz4 => Some(BlockCodec::Lz4),
            CompressionKind::Zstd => Some(BlockCodec::Zstd),
        }
    }

    /// A stream's content, decompressed one block at a time.
    pub fn open(self, stream: impl Read + Send + 'static) -> Window {
        let stream = Window::new(stream, 0);
        match self.codec() {
            Some(codec) => Window::new(Blocks { codec, block_bytes: self.block_bytes, stream }, 0),
            None => stream,
        }
    }

    pub fn read_message<M: prost::Message + Default>(self, stream: Bytes) -> io::Result<M> {
        let mut stream = self.open(stream.reader());
        let content = stream.peek(MAX_RECORD_BYTES)?;
        if content.len() >= MAX_RECORD_BYTES {
            return Err(too_large("a footer", MAX_RECORD_BYTES));
        }
        M::decode(content).map_err(|_| damaged("a footer cannot be decoded"))
    }

    /// Appends a stream with this content, and gives its length.
    pub fn write(self, content: &[u8], out: &mut Vec<u8>) -> io::Result<u64> {
        let Some(codec) = self.codec() else {
            out.extend_from_slice(content);
            return Ok(content.len() as u64);
        };
        let start = out.len();
        for block in content.chunks(self.block_bytes) {
            let compressed = codec.compress(block)?;
            let is_plain = compressed.len() >= block.len();
            let stored = if is_plain { block } else { &compressed };
            out.extend_from_slice(&(stored.len() << 1 | usize::from(is_plain)).to_le_bytes()[..3]);
            out.extend_from_slice(stored);
        }
        Ok((out.len() - start) as u64)
    }
}

struct Blocks {
    codec: BlockCodec,
    block_bytes: usize,
    stream: Window,
}

impl Source for Blocks {
    fn append_to(&mut self, buffer: &mut Vec<u8>) -> io::Result<bool> {
        if self.stream.is_at_end()? {
            return Ok(false);
        }
        let [low, middle, high] = self.stream.parse(|cursor| cursor.array())?;
        let block = self.stream.take(u32::from_le_bytes([low, middle, high, 0]) as usize >> 1)?;
        match low & 1 {
            0 => self.codec.decompress(block, self.block_bytes, buffer)?,
            _ => buffer.extend_from_slice(block),
        }
        Ok(true)
    }
}
