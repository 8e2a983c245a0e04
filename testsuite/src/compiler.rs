//! Lets a test executable stand in for the `sysyc` binary.

use std::env;
use std::process::{Command, ExitCode};

/// Set for the process that is to act as the compiler.
const ACT_AS_COMPILER: &str = "SYSYC_TEST_ACT_AS_COMPILER";

/// The `main` of a test executable: the compiler if started by [`command`], and `tests` otherwise.
pub fn main(tests: impl FnOnce() -> Vec<libtest_mimic::Trial>) -> ExitCode {
    main_with(&sysyc::Registry::default(), tests)
}

/// Like [`main`], for a compiler with the passes of `registry`.
pub fn main_with(
    registry: &sysyc::Registry,
    tests: impl FnOnce() -> Vec<libtest_mimic::Trial>,
) -> ExitCode {
    if env::var_os(ACT_AS_COMPILER).is_some() {
        return sysyc::main(registry);
    }
    libtest_mimic::run(&libtest_mimic::Arguments::from_args(), tests()).exit_code()
}

/// A command that runs the compiler. Only for executables that use [`main`].
pub fn command() -> Command {
    let mut command = Command::new(env::current_exe().expect("the test executable has a path"));
    std::os::unix::process::CommandExt::arg0(&mut command, "sysyc");
    command
        .env(ACT_AS_COMPILER, "1")
        .env("NO_COLOR", "1")
        .env_remove("RUST_BACKTRACE");
    command
}
