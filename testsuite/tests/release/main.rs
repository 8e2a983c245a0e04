//! What users made with release 0.1.0 keeps working: their files, command lines and programs.
//!
//! `testsuite/releases/0.1.0/` holds what that release wrote and accepted. Nothing there is ever
//! edited, so a failure here is a broken promise, to be mended in the compiler.

#[path = "../../releases/0.1.0/api.rs"]
#[rustfmt::skip]
mod api;
mod commands;
mod examples;
mod files;
mod scratch;

use std::process::ExitCode;

use sysyc_testsuite::compiler;

fn main() -> ExitCode {
    examples::run_if_asked().unwrap_or_else(|| {
        compiler::main(|| {
            let trials = [files::trials(), commands::trials(), examples::trials()];
            trials.into_iter().flatten().collect()
        })
    })
}
