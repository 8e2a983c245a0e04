//! Runs a command with a time limit, so that a hang fails one test and not the whole run.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

/// Far more than any test needs, even under emulation on a busy machine.
const TIME_LIMIT: Duration = Duration::from_secs(300);
const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// Runs `command` to its end and collects its output.
///
/// # Errors
/// If it cannot start or does not end in time.
pub fn run(command: &mut Command) -> io::Result<Output> {
    // Files, unlike pipes, never fill up while we wait.
    let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?);
    let mut child = command.spawn().map_err(|error| {
        io::Error::new(
            error.kind(),
            format!("cannot run {}: {error}", command.get_program().display()),
        )
    })?;
    let start = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(Output {
                status,
                stdout: contents(stdout)?,
                stderr: contents(stderr)?,
            });
        }
        if start.elapsed() > TIME_LIMIT {
            child.kill()?;
            child.wait()?;
            return Err(io::Error::other(format!(
                "{command:?} ran for more than {TIME_LIMIT:?}"
            )));
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

/// Runs a command that must succeed.
///
/// # Errors
/// With its standard error, if it does not.
pub fn succeed(command: &mut Command) -> io::Result<()> {
    let Output { status, stderr, .. } = run(command)?;
    if !status.success() {
        let stderr = String::from_utf8_lossy(&stderr);
        return Err(io::Error::other(format!(
            "{command:?} ended with {status}\n{stderr}"
        )));
    }
    Ok(())
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
