//! Hands freed memory back to the system. The GNU C library would keep it for later, and a daemon would never shrink.

use pml_model::SceneChange;
use pml_stage::{Direction, Order};

/// By this long after an element has gone, its sounds have faded and the graphics adapter has let go of it.
const DELAY_MS: f64 = 500.0;

#[derive(Default)]
pub(crate) struct Trimmer {
    due_ms: Option<f64>,
}

impl Trimmer {
    pub fn note(&mut self, direction: &Direction) {
        if matches!(direction.order, Order::Change(SceneChange::Undefine(_)) | Order::Clear) {
            self.due_ms = Some(direction.time_ms + DELAY_MS);
        }
    }

    /// Never waits: the work, which may take many milliseconds, gets a thread.
    pub fn step(&mut self, now_ms: f64) {
        if self.due_ms.take_if(|due_ms| *due_ms <= now_ms).is_some()
            && let Err(error) = crate::console::spawn("trim", trim)
        {
            log::debug!("{error}");
        }
    }
}

/// The most that the process has had resident. `None` on any system but Linux.
pub(crate) fn peak_bytes() -> Option<u64> {
    if !cfg!(target_os = "linux") {
        return None;
    }
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))?;
    Some(1024 * kibibytes.trim().parse::<u64>().ok()?)
}

pub(crate) fn trim() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: this is its signature in glibc, and any thread may call it at any time.
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}
