//! Assembles and links through a C compiler for RISC-V.
//!
//! It works in a folder of its own, so that it never leaves a file of the user's half written.

use std::cell::{Cell, OnceCell};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use sysyc_frontend::{Diagnostic, Library};
use tempfile::TempDir;

use crate::arguments::{Settings, TRIPLES};
use crate::compilation::{Listener, Product};
use crate::console::{Console, Destination, Failure};

const RUNTIME_SOURCE: &str = include_str!("../../runtime/sylib.c");
const READ_WRITE_SOURCE: &str = include_str!("../../runtime/read_write.c");
const RV32_RUNTIME_SOURCE: &str = include_str!("../../runtime/sylib32.c");
/// That runtime defines `memset`, so its own loops must not become calls of it.
const RV32_RUNTIME_FLAGS: [&str; 4] = ["-nostdlib", "-ffreestanding", "-fno-pic", "-O2"];

const INSTALL_HELP: &str = "on Debian or Ubuntu, run `apt install gcc-riscv64-linux-gnu libc6-dev-riscv64-cross`; \
                        `--linker` names another compiler, and `-S` needs none";

pub(crate) struct Toolchain<'a> {
    settings: &'a Settings,
    console: &'a Console,
    /// It is made when a file is first needed.
    folder: OnceCell<TempDir>,
    files: Cell<usize>,
}

impl<'a> Toolchain<'a> {
    pub(crate) fn new(settings: &'a Settings, console: &'a Console) -> Self {
        Self {
            settings,
            console,
            folder: OnceCell::new(),
            files: Cell::new(0),
        }
    }

    /// A path of its own that ends in `name`. It lasts as long as `self`.
    pub(crate) fn scratch(&self, name: impl AsRef<OsStr>) -> Result<PathBuf, Failure> {
        let cannot_prepare = |error| Failure::cannot("make a folder for the linker", &error);
        if self.folder.get().is_none() {
            let made = tempfile::Builder::new().prefix("sysyc").tempdir();
            _ = self.folder.set(made.map_err(cannot_prepare)?);
        }
        let folder = self.folder.get().expect("it has been made").path();
        let place = folder.join(self.files.replace(self.files.get() + 1).to_string());
        fs::create_dir(&place).map_err(cannot_prepare)?;
        Ok(place.join(name.as_ref()))
    }

    /// Such a path, with `contents` in it.
    pub(crate) fn write(
        &self,
        name: impl AsRef<OsStr>,
        contents: &[u8],
    ) -> Result<PathBuf, Failure> {
        let path = self.scratch(name)?;
        let outcome = fs::write(&path, contents);
        outcome.map_err(|error| Failure::cannot("write the linker's input", &error))?;
        Ok(path)
    }

    /// The bytes that a compilation was asked for.
    pub(crate) fn finish(&self, product: Product) -> Result<Vec<u8>, Failure> {
        match product {
            Product::Text(text) => Ok(text.into_bytes()),
            Product::Object(bytes) | Product::Executable(bytes) => Ok(bytes),
            Product::Unlinked(assembly) => self.link_program(&[assembly]),
            Product::Unassembled(text) => {
                self.assemble(&self.write("program.s", text.as_bytes())?, &[])
            }
        }
    }

    /// The object that the assembler makes of the file at `path`.
    pub(crate) fn assemble(&self, path: &Path, options: &[&str]) -> Result<Vec<u8>, Failure> {
        let mut words = self.machine();
        words.extend(["-c", "-x", "assembler"].map(OsString::from));
        words.extend(options.iter().map(OsString::from));
        words.extend(self.settings.c.iter().flat_map(|it| it.assembler.clone()));
        words.push(operand(path));
        self.make("assembling", words)?
            .ok_or_else(|| no_output("assembler"))
    }

    /// The bytes of a static executable made of `assemblies`, and the runtime that they need.
    pub(crate) fn link_program(&self, assemblies: &[String]) -> Result<Vec<u8>, Failure> {
        let mut words = [vec!["-static".into(), "-O1".into()], self.machine()].concat();
        for assembly in assemblies {
            words.push(self.write("program.s", assembly.as_bytes())?.into());
        }
        match (&self.settings.linking.runtime, &self.settings.c) {
            (Some(path), _) => {
                fs::File::open(path).map_err(|error| Failure::cannot_read(path, &error))?;
                words.push(operand(path));
            }
            (None, None) if self.settings.compilation.backend.isa.xlen() == 32 => {
                words.extend(RV32_RUNTIME_FLAGS.map(OsString::from));
                words.push(
                    self.write("sylib32.c", RV32_RUNTIME_SOURCE.as_bytes())?
                        .into(),
                );
            }
            (None, None) => words.push(self.write("sylib.c", RUNTIME_SOURCE.as_bytes())?.into()),
            (None, Some(_)) => {}
        }
        if self.settings.compilation.sysy.library == Library::ReadWrite
            && self.settings.linking.runtime.is_none()
        {
            words.push(
                self.write("read_write.c", READ_WRITE_SOURCE.as_bytes())?
                    .into(),
            );
        }
        if let Some(flags) = &self.settings.c {
            words.extend(flags.linker.iter().cloned().chain(["-lm".into()]));
        }
        self.make("linking", words)?
            .ok_or_else(|| no_output("linker"))
    }

    /// Runs the compiler with an `-o`, and gives what it writes there. It writes nothing if it is only
    /// asked about itself, as by `-Wl,--version`.
    pub(crate) fn make(
        &self,
        task: &str,
        mut words: Vec<OsString>,
    ) -> Result<Option<Vec<u8>>, Failure> {
        let product = self.scratch("program")?;
        words.splice(..0, ["-o".into(), product.clone().into()]);
        self.pass_on(task, &words)?;
        match fs::read(product) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            outcome => (outcome.map(Some))
                .map_err(|error| Failure::cannot("read the linker's output", &error)),
        }
    }

    /// Runs the compiler, and passes on what it prints. `task` is for the message if it fails.
    pub(crate) fn pass_on(&self, task: &str, words: &[OsString]) -> Result<(), Failure> {
        let output = self.run(words)?;
        self.console.relay(&String::from_utf8_lossy(&output.stderr));
        if self.console.kept.is_none() {
            Destination::Stdout.write_data(&output.stdout)?;
        }
        let error = || Diagnostic::error(format!("{task} failed ({})", output.status));
        match output.status.success() {
            true => Ok(()),
            false => Err(Failure::Environment(error())),
        }
    }

    /// Runs the compiler, and keeps what it prints.
    pub(crate) fn run(&self, words: &[OsString]) -> Result<Output, Failure> {
        let run = |program: &Path| {
            let mut command = Command::new(program);
            let output = command.args(words).stdin(Stdio::null()).output()?;
            if self.settings.is_verbose {
                self.console.show(&format_args!("{command:?}\n"));
            }
            Ok(output)
        };
        let cannot_run = |program: &Path, error: io::Error| {
            Failure::cannot(format_args!("run {}", program.display()), &error)
        };
        if let Some(linker) = &self.settings.linking.linker {
            return run(linker).map_err(|error| cannot_run(linker, error));
        }
        for gcc in gcc_names().map(PathBuf::from) {
            match run(&gcc) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                outcome => return outcome.map_err(|error| cannot_run(&gcc, error)),
            }
        }
        let message = "assembling or linking needs gcc for RISC-V, and there is none on PATH";
        Err(Failure::Environment(
            Diagnostic::error(message).help(INSTALL_HELP),
        ))
    }

    /// Whether the user has named a linker, or there is one to be found.
    pub(crate) fn is_present(&self) -> bool {
        self.settings.linking.linker.is_some() || self.run(&["--version".into()]).is_ok()
    }

    fn machine(&self) -> Vec<OsString> {
        let isa = self.settings.compilation.backend.isa;
        vec![
            format!("-march={isa}").into(),
            format!("-mabi={}", isa.abi()).into(),
        ]
    }
}

/// `path` as a word that cannot be taken for an option or a response file.
pub(crate) fn operand(path: &Path) -> OsString {
    match path.as_os_str().as_encoded_bytes() {
        [b'-' | b'@', ..] => Path::new(".").join(path).into(),
        _ => path.into(),
    }
}

/// The name of the gcc that compiles for RISC-V.
pub(crate) fn gcc() -> Result<String, Failure> {
    let found = gcc_names().find(|it| Command::new(it).arg("--version").output().is_ok());
    let help = "on Debian or Ubuntu, run `apt install g++-riscv64-linux-gnu`";
    let error = Diagnostic::error("there is no gcc for RISC-V on PATH").help(help);
    found.ok_or(Failure::Environment(error))
}

fn gcc_names() -> impl Iterator<Item = String> {
    TRIPLES.iter().map(|triple| format!("{triple}-gcc"))
}

fn no_output(tool: &str) -> Failure {
    Failure::Environment(Diagnostic::error(format!("the {tool} wrote no output")))
}
