//! Lets a test that needs an outside program step aside, and say so, on a machine that lacks it.
//!
//! The tests of other crates include this file.

use std::io::Write;
use std::process::Command;

/// Whether one of `programs` is missing, so that `test` must be skipped.
///
/// # Panics
/// If so, and `SYSYC_SKIP_NOTHING` is set.
#[allow(unreachable_pub)]
pub fn skips(test: &str, programs: &[&str]) -> bool {
    let is_missing = |program: &&str| Command::new(program).arg("--version").output().is_err();
    let missing: Vec<&str> = programs.iter().copied().filter(is_missing).collect();
    if missing.is_empty() {
        return false;
    }
    let message = format!("skipped for want of {}: {test}", missing.join(" and "));
    assert!(
        std::env::var_os("SYSYC_SKIP_NOTHING").is_none(),
        "{message}"
    );
    // `eprintln!` would be captured.
    writeln!(std::io::stderr(), "{message}").expect("standard error is open");
    true
}
