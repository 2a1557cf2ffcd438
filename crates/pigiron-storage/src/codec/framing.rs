//! Snappy and LZ4 as streams. Neither says where a block ends, so Hadoop frames them in its own way,
//! and so does each of their command-line tools, under the same extensions.

use std::io::{self, BufRead, Read};

use super::block::BlockCodec;
use crate::binary::{MAX_RECORD_BYTES, cut_short, damaged, too_large};

/// Hadoop reads a block into a buffer of 256 KB, which must also hold it compressed.
const BLOCK_BYTES: usize = 128 << 10;

/// As a length in Hadoop's framing, the first is too large and the second has never been a buffer's size.
const SNAPPY_FRAME: [u8; 4] = [0xff, 0x06, 0, 0];
const LZ4_FRAME: [u8; 4] = [0x04, 0x22, 0x4d, 0x18];

/// In Hadoop's framing: the length of a block's content, then compressed parts, each after its own length.
pub fn compress(codec: BlockCodec, bytes: &[u8]) -> io::Result<Vec<u8>> {
    if bytes.is_empty() {
        return Ok(vec![0; 4]);
    }
    let mut framed = Vec::new();
    for block in bytes.chunks(BLOCK_BYTES) {
        let part = codec.compress(block)?;
        framed.extend([block.len(), part.len()].iter().flat_map(|length| (*length as u32).to_be_bytes()));
        framed.extend(part);
    }
    Ok(framed)
}

pub fn decoder<'a>(
    codec: BlockCodec,
    mut input: impl BufRead + Send + 'a,
) -> io::Result<Box<dyn Read + Send + 'a>> {
    let mut start = Vec::new();
    input.by_ref().take(4).read_to_end(&mut start)?;
    let (is_snappy_frame, is_lz4_frame) = (start == SNAPPY_FRAME, start == LZ4_FRAME);
    let input = io::Cursor::new(start).chain(input);
    Ok(match codec {
        BlockCodec::Snappy if is_snappy_frame => Box::new(snap::read::FrameDecoder::new(input)),
        BlockCodec::Lz4 if is_lz4_frame => Box::new(Lz4Frames {
            frames: lz4_flex::frame::FrameDecoder::new(MustGoOn(input)),
            is_done: false,
        }),
        _ => {
            Box::new(HadoopBlocks { codec, input, due: 0, part: Vec::new(), content: io::Cursor::default() })
        }
    })
}

struct HadoopBlocks<R> {
    codec: BlockCodec,
    input: R,
    /// How much of the current block's content is still to come.
    due: usize,
    part: Vec<u8>,
    content: io::Cursor<Vec<u8>>,
}

impl<R: BufRead> HadoopBlocks<R> {
    fn length(&mut self) -> io::Result<usize> {
        let mut length = [0; 4];
        MustGoOn(&mut self.input).read_exact(&mut length)?;
        let length = u32::from_be_bytes(length) as usize;
        if length > MAX_RECORD_BYTES { Err(too_large("a block", MAX_RECORD_BYTES)) } else { Ok(length) }
    }

    fn read_part(&mut self) -> io::Result<()> {
        let length = self.length()?;
        self.part.clear();
        MustGoOn(&mut self.input).take(length as u64).read_to_end(&mut self.part)?;
        self.content.set_position(0);
        let content = self.content.get_mut();
        content.clear();
        self.codec.decompress(&self.part, self.due, content)?;
        if content.is_empty() {
            return Err(damaged("a block is shorter than it says"));
        }
        self.due -= content.len();
        Ok(())
    }
}

impl<R: BufRead> Read for HadoopBlocks<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while self.content.fill_buf()?.is_empty() {
            match self.due {
                0 if self.input.fill_buf()?.is_empty() => return Ok(0),
                0 => self.due = self.length()?,
                _ => self.read_part()?,
            }
        }
        self.content.read(out)
    }
}

/// `lz4_flex` stops after one frame, and takes the end of its input for the end of a frame.
struct Lz4Frames<R: Read> {
    frames: lz4_flex::frame::FrameDecoder<MustGoOn<R>>,
    is_done: bool,
}

impl<R: BufRead> Read for Lz4Frames<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        while !self.is_done && !out.is_empty() {
            match self.frames.read(out)? {
                0 => self.is_done = self.frames.get_mut().0.fill_buf()?.is_empty(),
                length => return Ok(length),
            }
        }
        Ok(0)
    }
}

/// A reader for which the end is an error.
struct MustGoOn<R>(R);

impl<R: Read> Read for MustGoOn<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        match self.0.read(out)? {
            0 if !out.is_empty() => Err(cut_short()),
            length => Ok(length),
        }
    }
}
