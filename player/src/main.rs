fn main() -> std::process::ExitCode {
    pml_player::run(std::env::args_os())
}
