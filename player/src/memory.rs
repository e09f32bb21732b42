//! The process's memory: how much of it documents may take, and handing back what they have freed. The GNU C library
//! would keep that for later, and a daemon would never shrink.

use std::sync::LazyLock;

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// The stacks of the threads that are started for each core: two of lavapipe's, and those of the voices and the stage.
const CORE_STACK_BYTES: usize = 20 << 20;
/// A software adapter's driver and targets, and the bundled cast's textures on it.
const DRAWING_BYTES: usize = 512 << 20;
/// Less than this is taken for a size without its unit.
const LEAST_LIMIT_BYTES: u64 = 1 << 20;

/// Reads `--memory-limit`.
pub(crate) fn parse_limit(text: &str) -> Result<u64, String> {
    match text.trim().parse::<bytesize::ByteSize>() {
        Ok(size) if size.0 >= LEAST_LIMIT_BYTES && size.0 < u64::MAX => Ok(size.0),
        _ => Err("expected a size of at least 1 MiB with its unit, such as 800MB or 2GiB".into()),
    }
}

/// Half of what the process may have, after what drawing takes if the stage `is_drawn`. The other half is for the
/// program and its cast, for what is estimated too low, and for the rest of the machine.
pub(crate) fn default_limit(is_drawn: bool) -> u64 {
    static PHYSICAL_BYTES: LazyLock<Option<u64>> = LazyLock::new(physical_bytes);
    let drawing = if is_drawn { DRAWING_BYTES } else { 0 };
    // Stacks count against a limit on address space whether they are used or not.
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let stacks = pml_server::STACK_BYTES + cores * CORE_STACK_BYTES;
    let without = |limit: u64, fixed: usize| limit.saturating_sub(fixed as u64).max(limit / 4);
    let physical = without(PHYSICAL_BYTES.unwrap_or(4 << 30), drawing);
    address_space_limit().map_or(physical, |limit| without(limit, drawing + stacks).min(physical)) / 2
}

/// The machine's memory, or that of the process's control group if that is less.
fn physical_bytes() -> Option<u64> {
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, ProcessRefreshKind::nothing());
    let groups = [system.process(own).and_then(|it| it.cgroup_limits()), system.cgroup_limits()];
    let sizes = groups.into_iter().flatten().map(|it| it.total_memory).chain([system.total_memory()]);
    sizes.filter(|&bytes| bytes > 0).min()
}

/// The lower of `ulimit -v` and `ulimit -d`.
#[cfg(unix)]
fn address_space_limit() -> Option<u64> {
    let limits = [rlimit::Resource::AS, rlimit::Resource::DATA].map(|resource| resource.get_soft().ok());
    limits.into_iter().flatten().filter(|&bytes| bytes != rlimit::INFINITY).min()
}

#[cfg(not(unix))]
fn address_space_limit() -> Option<u64> {
    None
}

/// Under a limit on address space, has the GNU C library waste none. It would give threads up to eight arenas a core, of
/// 64 MiB each, and put blocks of up to 32 MiB in a heap that seldom shrinks. To be called before a second thread starts.
pub(crate) fn tune_allocator() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if address_space_limit().is_some() {
        use std::ffi::c_int;
        const M_MMAP_THRESHOLD: c_int = -3;
        const M_ARENA_MAX: c_int = -8;
        // SAFETY: this is its signature in glibc, and it checks its arguments.
        unsafe extern "C" {
            safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
        }
        mallopt(M_ARENA_MAX, 2);
        mallopt(M_MMAP_THRESHOLD, 128 << 10);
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
