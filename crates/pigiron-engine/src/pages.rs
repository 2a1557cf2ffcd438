//! Small memory pages for small jobs.
//!
//! The allocator asks Linux for 2 MB pages, which must be cleared whole. A job that holds few rows leaves a third
//! of its memory untouched, and on a virtual machine clearing that can take longer than the job itself.

use std::sync::atomic::{AtomicBool, Ordering};

/// From this many bytes of waiting rows on, large pages save more faults than they waste.
const LARGE_JOB_BYTES: usize = 96 << 20;

static ARE_SMALL: AtomicBool = AtomicBool::new(false);

/// For the whole process, until a job grows large.
pub fn start_with_small_pages() {
    ARE_SMALL.store(forbid_large_pages(true), Ordering::Relaxed);
}

pub fn note_waiting_bytes(bytes: usize) {
    if bytes > LARGE_JOB_BYTES && ARE_SMALL.swap(false, Ordering::Relaxed) {
        forbid_large_pages(false);
    }
}

/// Whether that changed anything. A hint only: every result is the same without it.
#[allow(unsafe_code, unused_variables)]
fn forbid_large_pages(forbid: bool) -> bool {
    #[cfg(target_os = "linux")]
    {
        let (wanted, unused) = (libc::c_ulong::from(forbid), 0 as libc::c_ulong);
        // SAFETY: these two operations take only numbers, and touch none of our memory.
        unsafe {
            libc::prctl(libc::PR_GET_THP_DISABLE, unused, unused, unused, unused) != i32::from(forbid)
                && libc::prctl(libc::PR_SET_THP_DISABLE, wanted, unused, unused, unused) == 0
        }
    }
    #[cfg(not(target_os = "linux"))]
    false
}
