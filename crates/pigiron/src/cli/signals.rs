//! Ctrl-C and its kin. While a job runs they cancel it, so that it removes what it has written;
//! at any other time there is nothing to clean up, and the process ends at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::{SigId, flag};

use crate::Interrupt;

/// The exit code for the signal that came, or 0.
pub struct Caught {
    code: Arc<AtomicUsize>,
    second_ctrl_c: Option<SigId>,
}

impl Caught {
    pub fn exit_code(&self) -> Option<u8> {
        u8::try_from(self.code.load(Ordering::SeqCst)).ok().filter(|code| *code != 0)
    }

    /// For a shell, which no Ctrl-C ends.
    pub fn outlast_ctrl_c(&self) {
        self.second_ctrl_c.map(signal_hook::low_level::unregister);
        let _ = self.code.compare_exchange(128 + SIGINT as usize, 0, Ordering::SeqCst, Ordering::SeqCst);
    }
}

pub fn install(interrupt: &Interrupt) -> std::io::Result<Caught> {
    let (caught, mut second_ctrl_c) = (Arc::new(AtomicUsize::new(0)), None);
    for signal in [SIGINT, SIGTERM].into_iter().chain((!hangup_is_ignored()).then_some(SIGHUP)) {
        let code = 128 + signal;
        flag::register_conditional_shutdown(signal, code, interrupt.idle.clone())?;
        if signal == SIGINT {
            // Pressed again, it does not wait for a server that is slow to answer.
            second_ctrl_c = Some(flag::register_conditional_shutdown(signal, code, interrupt.cancel.flag())?);
        }
        flag::register_usize(signal, caught.clone(), code as usize)?;
        flag::register(signal, interrupt.cancel.flag())?;
    }
    // With any handler, a write past the limit on file size fails as a write to a full disk does.
    flag::register(SIGXFSZ, Arc::default())?;
    Ok(Caught { code: caught, second_ctrl_c })
}

/// Under `nohup` a job must outlive its terminal, which a handler would undo.
fn hangup_is_ignored() -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask =
        status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    // Without that file, tell by what nohup does to the output.
    mask.map_or_else(
        || !std::io::IsTerminal::is_terminal(&std::io::stdout()),
        |mask| mask >> (SIGHUP - 1) & 1 == 1,
    )
}
