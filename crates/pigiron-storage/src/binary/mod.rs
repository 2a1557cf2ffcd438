//! What the binary formats share.

pub mod chunk;
pub mod cursor;
pub mod filter;
pub mod flags;
pub mod maps;
pub mod names;
pub mod part;
pub mod window;

use std::cell::Cell;
use std::collections::HashMap;
use std::fmt::Display;
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, Once};

use parking_lot::Mutex;

use self::window::Window;
use crate::error::{AtPath, Result};
use crate::files::{Location, OpenFile};
use crate::loader::Split;

/// The limit for one record, value or block, compressed or not.
pub const MAX_RECORD_BYTES: usize = 256 << 20;

/// Values and schemas are read by recursion, so a file must not choose the depth.
pub const MAX_DEPTH: usize = 200;

/// A chunk ends with this many rows, or when it has read this many bytes.
pub const CHUNK_ROWS: usize = 8192;
pub const CHUNK_BYTES: usize = 1 << 20;

const USUAL_HEADER_BYTES: u64 = 16 << 10;

#[cold]
pub fn damaged(what: impl Display) -> io::Error {
    io::Error::other(format!("it is damaged: {what}"))
}

#[cold]
pub fn cut_short() -> io::Error {
    io::Error::other("it is cut short or damaged")
}

#[cold]
pub fn too_large(what: &str, limit: usize) -> io::Error {
    match limit {
        MAX_RECORD_BYTES => {
            io::Error::other(format!("it is damaged, or has {what} over the limit of {} MiB", limit >> 20))
        }
        _ => damaged(format_args!("{what} is larger than the file allows")),
    }
}

#[cold]
pub fn too_deep() -> io::Error {
    io::Error::other(format!("its values are nested deeper than the limit of {MAX_DEPTH} levels"))
}

/// Runs a library that panics on some damaged input, and makes an ordinary error of that.
pub fn unwinding<T>(read: impl FnOnce() -> T) -> io::Result<T> {
    thread_local!(static IS_EXPECTED: Cell<bool> = const { Cell::new(false) });
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_EXPECTED.get() {
                report(panic)
            }
        }));
    });
    let was_expected = IS_EXPECTED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(read));
    IS_EXPECTED.set(was_expected);
    outcome.map_err(|_| damaged("its parts do not fit together"))
}

/// The header or footer of each file that has several splits, which all need it.
#[derive(Debug)]
pub struct PerFile<T>(Mutex<HashMap<Location, Arc<T>>>);

impl<T> Default for PerFile<T> {
    fn default() -> Self {
        PerFile(Mutex::default())
    }
}

impl<T> PerFile<T> {
    pub fn get(&self, split: &Split, read: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        if let Some(known) = self.0.lock().get(split.path()) {
            return Ok(known.clone());
        }
        let value = Arc::new(read()?);
        if split.range != (0..split.file.size) {
            self.0.lock().insert(split.path().clone(), value.clone());
        }
        Ok(value)
    }
}

pub fn header_window(file: &OpenFile) -> Window {
    Window::new(file.reader(0..USUAL_HEADER_BYTES.min(file.size())), 0)
}

impl Split {
    /// The file's header, and a window at the first byte of the split that is past it.
    pub(crate) fn after_header<H>(
        &self,
        headers: &PerFile<H>,
        read: fn(&mut Window) -> io::Result<H>,
        header_end: fn(&H) -> u64,
    ) -> Result<(Arc<H>, Window)> {
        let (file, range) = (self.file.open()?, &self.range);
        if range.start == 0 {
            let mut window = Window::new(file.reader(range.clone()), 0);
            return Ok((Arc::new(read(&mut window).cannot("read", self.path())?), window));
        }
        let header = headers.get(self, || read(&mut header_window(&file)).cannot("read", self.path()))?;
        let start = range.start.max(header_end(&header));
        Ok((header, Window::new(file.reader(start..range.end.max(start)), start)))
    }

    /// The last split goes on for as long as the file does, which for a pipe is not known.
    pub(crate) fn open_end(&self) -> u64 {
        if self.range.end < self.file.size { self.range.end } else { u64::MAX }
    }
}
