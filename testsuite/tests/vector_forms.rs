//! Every vector operation, with each mix of vectors, variables and constants as its operands.
//!
//! RVV has only some of these forms, and no SysY program is sure to reach them all. The interpreter
//! gives the right answers, which the simulator and, through GNU as, QEMU must give too.

use std::process::ExitCode;

use libtest_mimic::{Failed, Trial};
use sysyc_testsuite::{GCC, QEMU, compiler, program_test, tools, vector_forms};

fn main() -> ExitCode {
    compiler::main(|| {
        let lacks_qemu = tools::skips("vector forms under QEMU", &[GCC, QEMU]);
        vec![
            Trial::test("simulated", || check("sim")),
            Trial::test("emulated", || check("qemu")).with_ignored_flag(lacks_qemu),
        ]
    })
}

fn check(runner: &str) -> Result<(), Failed> {
    let options = format!("-march=rv64gcv --verify-each --runner={runner}");
    vector_forms::programs().try_for_each(|program| {
        let folder = tempfile::tempdir()?;
        let case = program_test::interpreted_case(&program, folder.path())?;
        program_test::test(&case, &options, None)
    })
}
