//! File tests: a `.sy` or `.ir` file that holds its own command line.
//!
//! | In a comment line | Means |
//! |---|---|
//! | `RUN: ARGUMENTS` | Runs `sysyc ARGUMENTS FILE` in the file's folder. There may be several. |
//! | `CHECK: TEXT` | A later line of the output holds the text. `{{.*}}` matches anything. |
//! | `CHECK-NEXT: TEXT` | The next line does. |
//! | `CHECK-NOT: TEXT` | No line does, between the matches before and after. |
//!
//! The output is standard output, then standard error, then the exit status unless that is 0, for
//! each run in turn. If `NAME.expected` exists, the output must equal it. Blessing rewrites that
//! file but never a check, so checks are the place for what a test is about. A test needs at least
//! one of the two, and with checks alone each run must succeed.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Stdio;

use libtest_mimic::Failed;

use crate::directives::Directives;
use crate::{compiler, difference, process};

/// Runs the test in `path`. With `bless`, its expected output is rewritten if the checks hold, and
/// created if it has no checks.
///
/// # Errors
/// If the test fails or is malformed.
pub fn run(path: &Path, bless: bool) -> Result<(), Failed> {
    let directives = Directives::parse(&String::from_utf8_lossy(&fs::read(path)?))?;
    if directives.runs.is_empty() {
        return Err("the test has no `RUN:` line".into());
    }
    let expected_path = path.with_extension("expected");
    let has_checks_only = !expected_path.exists() && !directives.checks.is_empty();

    let (folder, name) = path.parent().zip(path.file_name()).ok_or("not a file")?;
    let mut output = String::new();
    for arguments in &directives.runs {
        let mut command = compiler::command();
        let result = process::run(
            command
                .args(arguments)
                .arg(name)
                .current_dir(folder)
                .stdin(Stdio::null()),
        )?;
        if directives.runs.len() > 1 {
            writeln!(output, "--- sysyc {}", arguments.join(" "))?;
        }
        output += &String::from_utf8_lossy(&result.stdout);
        if !result.stderr.is_empty() {
            write!(
                output,
                "--- stderr\n{}",
                String::from_utf8_lossy(&result.stderr)
            )?;
        }
        match result.status.code() {
            Some(0) => {}
            // A crash or an internal error is never the right result.
            Some(status @ (1 | 2)) if !has_checks_only => {
                writeln!(output, "--- exit status {status}")?
            }
            _ => return Err(format!("sysyc ended with {}\n{output}", result.status).into()),
        }
    }
    let output: String = output
        .lines()
        .flat_map(|line| [line.trim_end(), "\n"])
        .collect();

    directives
        .check(&output)
        .map_err(|error| format!("{error}\n{output}"))?;
    if has_checks_only {
        return Ok(());
    }
    if bless {
        return Ok(fs::write(expected_path, output)?);
    }
    let expected = fs::read_to_string(&expected_path).map_err(|error| {
        format!("the test has no check and no expected output ({error}); see `--bless`")
    })?;
    if expected != output {
        return Err(difference(&expected, &output).into());
    }
    Ok(())
}
