fn main() -> std::process::ExitCode {
    // Without a desktop session, Mesa's layer for choosing a GPU prints an error about Wayland, though all is well.
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread exists yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    pml_player::run(std::env::args_os())
}
