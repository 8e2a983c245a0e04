//! `sysyc run`: compiles a program and runs it on this process's streams.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use super::input::Input;
use super::runner::{Built, Code, Launcher};
use crate::arguments::{Arguments, Run, Runner, Settings};
use crate::console::{Console, Failure};

const ELF_MAGIC: [u8; 4] = *b"\x7fELF";

/// Gives the program's exit status.
pub(crate) fn run(settings: &Settings, options: &Run, console: &Console) -> Result<u8, Failure> {
    let mut launcher = Launcher::chosen(&options.running, None)?;
    if options.check {
        (launcher.runner, launcher.is_checked) = (Runner::Interpreter, true);
    }
    if !options.folders.is_empty() && launcher.runner != Runner::Simulator {
        return Err(Arguments::error(
            "`--dir` needs the runner `sim`; no other confines a program",
        )
        .into());
    }
    launcher.folders.clone_from(&options.folders);
    let first = settings.inputs.first();
    let program = if let Some(path) = first.filter(|it| is_executable(it)) {
        launcher.arguments = [&[path.into()], &settings.program_arguments[..]].concat();
        let bytes = fs::read(path).map_err(|error| Failure::cannot_read(path, &error))?;
        Built::foreign(Code::executable(bytes, &launcher.runner)?)
    } else if let (Some(argument), None) = (settings.program_arguments.first(), &settings.c) {
        let argument = argument.display();
        return Err(Arguments::error(format!(
            "only an executable takes arguments; to read '{argument}' as input, use `< {argument}`"
        ))
        .into());
    } else if options.check {
        // A pass may remove the very access that is wrong.
        let (input, module) = Input::read(settings, console)?;
        Built {
            code: Code::interpreted(module, settings)?,
            source: Some(input.source),
            functions: Vec::new(),
        }
    } else {
        launcher.pass_arguments(settings);
        Built::own(Input::read(settings, console)?, &launcher.runner, console)?
    };
    match launcher.run(&program, None) {
        Ok(finished) => Ok(finished.status),
        Err(stopped) => {
            console.report(program.source.as_ref(), [stopped.diagnostic()]);
            Err(Failure::Stopped)
        }
    }
}

/// A pipe is not looked into, since that would take from it.
fn is_executable(path: &Path) -> bool {
    let mut start = [0; ELF_MAGIC.len()];
    path.is_file()
        && File::open(path)
            .and_then(|mut it| it.read_exact(&mut start))
            .is_ok()
        && start == ELF_MAGIC
}
