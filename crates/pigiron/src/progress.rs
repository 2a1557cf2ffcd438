//! The progress bar of a job: first its input, and when all of that is read, the tasks of what remains.
//!
//! ```text
//! reading ━━━━━━━━━━━━━━━━━━╸─────────── 6.21 GB of 10.00 GB, 1.84 GB/s, 2s left
//! ```

use std::io::Write;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use pigiron_engine::Progress;

/// A shorter job shows no bar, which would only flicker.
const DELAY: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

const READING: &str = "reading {wide_bar:.cyan/dim} {decimal_bytes} of {decimal_total_bytes}, {decimal_bytes_per_sec}, {eta} left";
const WORKING: &str = "working {wide_bar:.cyan/dim} {pos} of {len} tasks, {eta} left in this stage";
/// Until a task has ended, there is nothing to estimate from.
const STARTING: &str = "working {wide_bar:.cyan/dim} {pos} of {len} tasks";

/// Shows the bar on stderr until `job` ends or first writes to its output.
pub fn with_bar<T>(progress: &Progress, out: &mut dyn Write, job: impl FnOnce(&mut dyn Write) -> T) -> T {
    let (running, ended) = channel::<()>();
    std::thread::scope(|scope| {
        let drawing = scope
            .spawn(move || draw(progress, |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout)));
        let stop = move || {
            drop(running);
            let _ = drawing.join();
        };
        let mut out = AfterBar { out, stop: Some(stop) };
        let result = job(&mut out);
        out.stop_bar();
        result
    })
}

/// `goes_on` waits, and says whether the job still runs.
fn draw(progress: &Progress, goes_on: impl Fn(Duration) -> bool) {
    if !goes_on(DELAY) {
        return;
    }
    let (bar, mut shown) = (ProgressBar::new(0), ("", 0));
    loop {
        let (template, (done, total)) = match progress.bytes.get() {
            (read, total) if read < total => (READING, (read, total)),
            _ => match progress.tasks.get() {
                (0, total) => (STARTING, (0, total)),
                tasks => (WORKING, tasks),
            },
        };
        if (template, total) != std::mem::replace(&mut shown, (template, total)) || done < bar.position() {
            ProgressStyle::with_template(template)
                .into_iter()
                .for_each(|style| bar.set_style(style.progress_chars("━╸─")));
            bar.update(|state| {
                state.set_len(total);
                state.set_pos(done);
            });
            bar.reset_eta();
        }
        bar.set_position(done);
        bar.tick();
        if !goes_on(TICK) {
            return bar.finish_and_clear();
        }
    }
}

struct AfterBar<'a, F> {
    out: &'a mut dyn Write,
    stop: Option<F>,
}

impl<F: FnOnce()> AfterBar<'_, F> {
    fn stop_bar(&mut self) {
        self.stop.take().into_iter().for_each(|stop| stop());
    }
}

impl<F: FnOnce()> Write for AfterBar<'_, F> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.stop_bar();
        self.out.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.out.flush()
    }
}
