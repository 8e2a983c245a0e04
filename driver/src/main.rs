//! The `sysyc` command.

/// Passes make and drop many small tables, and the system's allocator slows as its heap grows.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    sysyc::main(&sysyc::Registry::default())
}
