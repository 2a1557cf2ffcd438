//! Reading a remote file in blocks, several of which are on their way while one is being read.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use bytes::{Buf, Bytes};
use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt, TryFutureExt, TryStreamExt};

use super::network::{self, Task};

/// With these a reader holds 32 MB, which is within what the engine sets aside for each thread.
const BLOCK_BYTES: u64 = 8 << 20;
const BLOCKS_AHEAD: usize = 3;

/// The first block past the expected end. Each further one is twice as large.
const FIRST_EXTRA_BYTES: u64 = 64 << 10;

/// Skipping fewer bytes than this costs more than reading them.
const SMALL_GAP: u64 = 256 << 10;

/// Gives a range of one file, in the pieces in which it arrived.
pub type Fetch = Arc<dyn Fn(Range<u64>) -> BoxFuture<'static, io::Result<Vec<Bytes>>> + Send + Sync>;

pub struct ReadAhead {
    fetch: Fetch,
    arrived: VecDeque<Bytes>,
    coming: VecDeque<Task<Vec<Bytes>>>,
    /// From the first byte that was not asked for to the end of the file.
    rest: Range<u64>,
    expected_end: u64,
    extra_bytes: u64,
}

impl ReadAhead {
    pub fn new(fetch: Fetch, expected: Range<u64>, size: u64) -> ReadAhead {
        ReadAhead {
            fetch,
            arrived: VecDeque::new(),
            coming: VecDeque::new(),
            rest: expected.start..size,
            expected_end: expected.end.min(size),
            extra_bytes: FIRST_EXTRA_BYTES,
        }
    }

    fn ask_for(&mut self, bytes: u64) {
        let range = self.rest.start..self.rest.end.min(self.rest.start + bytes);
        self.rest.start = range.end;
        self.coming.push_back(network::start(whole(&self.fetch, range)));
    }

    fn ask_ahead(&mut self) {
        while self.coming.len() <= BLOCKS_AHEAD && self.rest.start < self.expected_end {
            let left = self.expected_end - self.rest.start;
            self.ask_for(if left < BLOCK_BYTES + SMALL_GAP { left } else { BLOCK_BYTES });
        }
        if self.coming.is_empty() && !self.rest.is_empty() {
            self.ask_for(self.extra_bytes);
            self.extra_bytes = BLOCK_BYTES.min(2 * self.extra_bytes);
        }
    }
}

impl Read for ReadAhead {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.arrived.front_mut() {
                Some(piece) if piece.is_empty() => drop(self.arrived.pop_front()),
                Some(piece) => return piece.reader().read(bytes),
                None => {
                    self.ask_ahead();
                    let Some(block) = self.coming.pop_front() else { return Ok(0) };
                    self.arrived = block.wait()?.into();
                }
            }
        }
    }
}

/// A short answer is an error, never a short file.
fn whole(fetch: &Fetch, range: Range<u64>) -> impl Future<Output = io::Result<Vec<Bytes>>> + use<> {
    let wanted = range.end - range.start;
    fetch(range).and_then(move |pieces| async move {
        match pieces.iter().map(|piece| piece.len() as u64).sum::<u64>() == wanted {
            true => Ok(pieces),
            false => Err(io::Error::other("it changed while it was being read")),
        }
    })
}

/// Ranges that lie close together are one request, and a long one is several.
pub fn fetch_ranges(fetch: &Fetch, ranges: &[Range<u64>]) -> io::Result<Vec<Bytes>> {
    let mut spans: Vec<_> = ranges.iter().filter(|range| !range.is_empty()).cloned().collect();
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, span| {
        let is_close = next.start <= span.end + SMALL_GAP;
        span.end = if is_close { span.end.max(next.end) } else { span.end };
        is_close
    });
    let blocks = spans.iter().enumerate().flat_map(|(at, span)| {
        let starts = span.clone().step_by(BLOCK_BYTES as usize);
        starts.map(move |start| {
            whole(fetch, start..span.end.min(start + BLOCK_BYTES)).map_ok(move |it| (at, it))
        })
    });
    let blocks: Vec<BoxFuture<_>> = blocks.map(FutureExt::boxed).collect();
    let empty: Vec<_> =
        spans.iter().map(|span| Vec::with_capacity((span.end - span.start) as usize)).collect();
    let filled =
        futures::stream::iter(blocks).buffered(BLOCKS_AHEAD).try_fold(empty, |mut all, (at, pieces)| {
            pieces.iter().for_each(|piece| all[at].extend_from_slice(piece));
            futures::future::ok(all)
        });
    let contents: Vec<Bytes> = network::wait(filled.boxed())?.into_iter().map(Bytes::from).collect();
    let cut = |range: &Range<u64>| match spans.partition_point(|span| span.end < range.end) {
        _ if range.is_empty() => Bytes::new(),
        at => contents[at]
            .slice((range.start - spans[at].start) as usize..(range.end - spans[at].start) as usize),
    };
    Ok(ranges.iter().map(cut).collect())
}

/// The same file, all of which is fetched from now on.
pub fn prefetched(fetch: &Fetch, size: u64) -> Fetch {
    let content = whole(fetch, 0..size).map_ok(|pieces| Bytes::from(pieces.concat()));
    let content = network::start(content).map_err(Arc::new).shared();
    Arc::new(move |range| {
        let cut = move |content: Bytes| vec![content.slice(range.start as usize..range.end as usize)];
        content.clone().map_ok(cut).map_err(|error| network::copied(&error)).boxed()
    })
}

#[cfg(test)]
mod tests {
    use parking_lot::Mutex;
    use proptest::prelude::*;

    use super::*;

    const SIZE: u64 = 3 * BLOCK_BYTES + 5;

    fn content(range: Range<u64>) -> Bytes {
        static ALL: std::sync::LazyLock<Bytes> =
            std::sync::LazyLock::new(|| (0..SIZE).map(|at| (at % 251) as u8).collect());
        ALL.slice(range.start as usize..range.end as usize)
    }

    fn file() -> (Fetch, Arc<Mutex<Vec<Range<u64>>>>) {
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = requests.clone();
        let fetch = move |range: Range<u64>| {
            log.lock().push(range.clone());
            futures::future::ok(vec![Bytes::new(), content(range)]).boxed()
        };
        (Arc::new(fetch), requests)
    }

    #[test]
    fn asks_ahead_up_to_the_expected_end_and_reads_on_past_it() {
        let (fetch, requests) = file();
        let (mut reader, mut read) = (ReadAhead::new(fetch, 7..2 * BLOCK_BYTES, SIZE), vec![0]);
        reader.read_exact(&mut read).unwrap();
        assert_eq!(*requests.lock(), [7..BLOCK_BYTES + 7, BLOCK_BYTES + 7..2 * BLOCK_BYTES]);
        reader.read_to_end(&mut read).unwrap();
        assert!(read == content(7..SIZE));
    }

    #[test]
    fn a_short_answer_is_an_error() {
        let fetch: Fetch = Arc::new(|_| futures::future::ok(vec![Bytes::from("a")]).boxed());
        assert!(ReadAhead::new(fetch, 0..2, 2).read_to_end(&mut Vec::new()).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(20))]
        #[test]
        fn any_ranges_come_back_in_order(starts in prop::collection::vec((0..SIZE, 0..24u32), 0..6)) {
            let ranges: Vec<_> = starts.iter().map(|(start, bits)| *start..SIZE.min(start + (1 << bits) - 1)).collect();
            let fetched = fetch_ranges(&file().0, &ranges).unwrap();
            prop_assert!(fetched == ranges.into_iter().map(content).collect::<Vec<_>>());
        }
    }
}
