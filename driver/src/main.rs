//! The `sysyc` command.

fn main() -> std::process::ExitCode {
    sysyc::main(&sysyc::Registry::default())
}
