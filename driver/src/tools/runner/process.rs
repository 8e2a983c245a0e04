//! Runs another process under a time limit: QEMU, a board's script, or a rival compiler.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use super::launcher::Launcher;
use super::outcome::{Finished, Stopped};
use crate::arguments::{EXECUTABLE, Runner};
use crate::console::Destination;
use crate::runtime::{MAX_OUTPUT_BYTES, too_much_output};

/// The contest's programs keep large arrays on the stack. The processor has every extension of `-march`.
const QEMU: &[&str] = &[
    "qemu-riscv64",
    "-s",
    "1024M",
    "-cpu",
    "rv64,v=true,vext_spec=v1.0,zba=true,zbb=true",
];
/// Half of its address space would be too much for a stack.
const QEMU_RV32: &[&str] = &["qemu-riscv32", "-s", "512M"];
/// How an ELF file of 32 bits starts.
const ELF32: &[u8] = b"\x7fELF\x01";
/// `exec` keeps the process the one that a time limit stops. The hard limit is mostly none.
const NATIVE: &[&str] = &["sh", "-c", r#"ulimit -s "$(ulimit -H -s)"; exec "$0" "$@""#];
/// The status with which a shell says that a file cannot be run.
const CANNOT_EXECUTE: u8 = 126;
const POLL_INTERVAL: Duration = Duration::from_millis(1);

pub(super) fn run_executable(
    launcher: &Launcher,
    bytes: &[u8],
    input: Option<&[u8]>,
) -> Result<Finished, Stopped> {
    let folder = tempfile::tempdir().map_err(|error| format!("cannot make a folder: {error}"))?;
    let path = folder.path().join("program");
    let written = Destination::File(path.clone()).write_executable(bytes);
    written.map_err(|failure| failure.summary())?;
    let before_path = |words: &[&str]| {
        words
            .iter()
            .map(OsString::from)
            .chain([path.clone().into()])
            .collect()
    };
    let words: Vec<OsString> = match &launcher.runner {
        Runner::Command(words) => words
            .iter()
            .map(|it| fill_in(it, &[(EXECUTABLE, &path)]))
            .collect(),
        Runner::Qemu if bytes.starts_with(ELF32) => before_path(QEMU_RV32),
        Runner::Qemu => before_path(QEMU),
        _ => before_path(NATIVE),
    };
    let mut command = Command::new(&words[0]);
    let finished = run(
        command
            .args(&words[1..])
            .args(launcher.arguments.iter().skip(1)),
        input,
        launcher.limits.timeout,
        "the program",
    )?;
    if launcher.runner == Runner::Native
        && finished.status == CANNOT_EXECUTE
        && !cfg!(target_arch = "riscv64")
    {
        return Err("this machine cannot run RISC-V programs natively"
            .to_owned()
            .into());
    }
    Ok(finished)
}

/// `word` with each placeholder replaced by its path. A path is never searched in turn.
pub(super) fn fill_in(word: &str, places: &[(&str, &Path)]) -> OsString {
    let Some(((placeholder, path), others)) = places.split_first() else {
        return word.into();
    };
    let pieces: Vec<OsString> = word
        .split(placeholder)
        .map(|it| fill_in(it, others))
        .collect();
    pieces.join(path.as_os_str())
}

/// Runs `command` on `input` and keeps its output; or with no input, on this process's streams.
/// `subject` is what messages call it.
pub(super) fn run(
    command: &mut Command,
    input: Option<&[u8]>,
    timeout: Option<Duration>,
    subject: &str,
) -> Result<Finished, String> {
    let program = command.get_program().display().to_string();
    let cannot_run = |error: io::Error| format!("cannot run {program}: {error}");
    let files = input
        .map(|it| redirect(command, it))
        .transpose()
        .map_err(cannot_run)?;
    let start = Instant::now();
    let mut child = command.spawn().map_err(cannot_run)?;
    let reason_to_stop = || {
        let length = |file: &File| file.metadata().map_or(0, |it| it.len());
        let written: u64 = files.iter().flatten().map(length).sum();
        let is_late = timeout.is_some_and(|it| start.elapsed() > it);
        let late = is_late.then(|| format!("{subject} runs past the time limit"));
        late.or_else(|| (written > MAX_OUTPUT_BYTES as u64).then(too_much_output))
    };
    let status = wait(&mut child, reason_to_stop).map_err(cannot_run)??;
    let elapsed = start.elapsed();
    let code = status
        .code()
        .ok_or_else(|| format!("{subject} is killed by {status}"))?;
    let [output, errors] = files.map_or([Ok(Vec::new()), Ok(Vec::new())], |it| it.map(contents));
    Ok(Finished {
        status: code as u8,
        output: output.map_err(cannot_run)?,
        errors: errors.map_err(cannot_run)?,
        elapsed,
        ..Finished::default()
    })
}

/// Gives the command files for its streams, since those never fill up while we wait.
fn redirect(command: &mut Command, input: &[u8]) -> io::Result<[File; 2]> {
    let (mut stdin, stdout, stderr) = (
        tempfile::tempfile()?,
        tempfile::tempfile()?,
        tempfile::tempfile()?,
    );
    stdin.write_all(input)?;
    stdin.rewind()?;
    command
        .stdin(stdin)
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?);
    Ok([stdout, stderr])
}

fn wait(
    child: &mut Child,
    reason_to_stop: impl Fn() -> Option<String>,
) -> io::Result<Result<ExitStatus, String>> {
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(Ok(status));
        }
        if let Some(reason) = reason_to_stop() {
            child.kill()?;
            child.wait()?;
            return Ok(Err(reason));
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
