//! Assembles and links through a C compiler for RISC-V.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::{ffi::OsString, fs};

use sysyc_frontend::Diagnostic;

use crate::arguments::Settings;
use crate::console::{Console, Failure};

const RUNTIME_SOURCE: &str = include_str!("../../runtime/sylib.c");

/// What distributions and the upstream toolchain call gcc for RISC-V Linux.
const GCC_NAMES: [&str; 3] = [
    "riscv64-linux-gnu-gcc",
    "riscv64-unknown-linux-gnu-gcc",
    "riscv64-linux-musl-gcc",
];

const INSTALL_HELP: &str = "on Debian or Ubuntu, run `apt install gcc-riscv64-linux-gnu libc6-dev-riscv64-cross`; \
                        `--linker` names another compiler, and `-S` needs none";

/// The bytes of a static executable made of `assembly` and the runtime.
pub(crate) fn link(
    assembly: &str,
    settings: &Settings,
    console: &Console,
) -> Result<Vec<u8>, Failure> {
    let cannot_prepare = |error| Failure::cannot("write the linker's input", &error);
    let folder = tempfile::Builder::new()
        .prefix("sysyc")
        .tempdir()
        .map_err(cannot_prepare)?;
    let write = |name, text| {
        let path = folder.path().join(name);
        fs::write(&path, text)
            .map(|()| path)
            .map_err(cannot_prepare)
    };
    let program = write("program.s", assembly)?;
    let runtime = match &settings.linking.runtime {
        // An absolute path cannot be taken for an option.
        Some(path) => fs::File::open(path)
            .and_then(|_| std::path::absolute(path))
            .map_err(|error| Failure::cannot(format_args!("read {}", path.display()), &error))?,
        None => write("sylib.c", RUNTIME_SOURCE)?,
    };
    let executable = folder.path().join("program");

    let isa = settings.compilation.backend.isa;
    let options = ["-static", "-O1", &format!("-march={isa}"), "-o"].map(OsString::from);
    let files = [&executable, &program, &runtime].map(OsString::from);
    let Output { status, stderr, .. } =
        run_linker(settings, &[options.as_slice(), &files].concat())?;
    console.relay(&String::from_utf8_lossy(&stderr));
    if !status.success() {
        return Err(Failure::Environment(Diagnostic::error(format!(
            "linking failed ({status})"
        ))));
    }
    fs::read(executable).map_err(|error| Failure::cannot("read the linker's output", &error))
}

/// Whether the user has named a linker, or there is one to be found.
pub(crate) fn has_linker(settings: &Settings) -> bool {
    settings.linking.linker.is_some() || run_linker(settings, &["--version".into()]).is_ok()
}

/// The name of the gcc that compiles for RISC-V.
pub(crate) fn gcc() -> Result<String, Failure> {
    let found = GCC_NAMES
        .into_iter()
        .find(|it| Command::new(it).arg("--version").output().is_ok());
    let help = "on Debian or Ubuntu, run `apt install g++-riscv64-linux-gnu`";
    let error = Diagnostic::error("there is no gcc for RISC-V on PATH").help(help);
    found.map(str::to_owned).ok_or(Failure::Environment(error))
}

fn run_linker(settings: &Settings, arguments: &[OsString]) -> Result<Output, Failure> {
    let run = |linker: &Path| {
        Command::new(linker)
            .args(arguments)
            .stdin(Stdio::null())
            .output()
    };
    let cannot_run = |linker: &Path, error: io::Error| {
        Failure::cannot(format_args!("run {}", linker.display()), &error)
    };
    if let Some(linker) = &settings.linking.linker {
        return run(linker).map_err(|error| cannot_run(linker, error));
    }
    for linker in GCC_NAMES.map(Path::new) {
        match run(linker) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            outcome => return outcome.map_err(|error| cannot_run(linker, error)),
        }
    }
    let error =
        Diagnostic::error("linking an executable needs gcc for RISC-V, and there is none on PATH");
    Err(Failure::Environment(error.help(INSTALL_HELP)))
}
