//! The signals that end a run: Ctrl-C, SIGTERM, and the closing of the terminal or the console.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Signals this close together are one: a terminal that closes sends two, and so does `timeout`.
const ECHO: Duration = Duration::from_millis(100);

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Makes the first signal end the run in good order, and the second at once.
pub fn catch_signals() {
    // SAFETY: no handler is installed. `nohup` has set SIGHUP to be ignored, which ctrlc would undo.
    #[cfg(unix)]
    let ignores_hangup = unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) } == libc::SIG_IGN;
    let mut first = None;
    let outcome = ctrlc::set_handler(move || {
        INTERRUPTED.store(true, Ordering::Relaxed);
        if first.get_or_insert_with(Instant::now).elapsed() > ECHO {
            std::process::exit(130);
        }
    });
    if let Err(error) = outcome {
        log::warn!("signals will end the player at once: {error}");
    }
    #[cfg(unix)]
    if ignores_hangup {
        // SAFETY: as above.
        unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    }
    #[cfg(windows)]
    outlast_console();
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

/// When its console closes, Windows ends a process as soon as a handler returns, and else after 5 s.
#[cfg(windows)]
fn outlast_console() {
    /// Lower events are Ctrl-C and Ctrl-Break, and higher ones logging off and shutting down.
    const CTRL_CLOSE_EVENT: u32 = 2;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetConsoleCtrlHandler(handler: extern "system" fn(u32) -> i32, add: i32) -> i32;
    }
    extern "system" fn on_event(event: u32) -> i32 {
        if event < CTRL_CLOSE_EVENT {
            // On to ctrlc's handler.
            return 0;
        }
        INTERRUPTED.store(true, Ordering::Relaxed);
        loop {
            std::thread::park();
        }
    }
    // SAFETY: the handler is a plain function, and runs on a thread that Windows starts for it.
    unsafe { SetConsoleCtrlHandler(on_event, 1) };
}
