//! Takes a source file to the form that a runner needs.

use std::path::Path;
use std::time::Duration;

use sysyc_backend_riscv::{Executable, MachineModule};
use sysyc_frontend::{Diagnostic, Source};
use sysyc_middle::ir::Module;
use sysyc_middle::pass::{Registry, guard};
use sysyc_simulator::Program;

use super::launcher::Launcher;
use super::rival::Rival;
use crate::arguments::{Arguments, Files, Runner, Settings};
use crate::compilation::outline::{self, Region};
use crate::console::{Console, Failure};
use crate::runtime;
use crate::tools::input::Input;
use crate::tools::toolchain;

/// A program that is ready to run.
pub(crate) struct Built {
    pub(crate) code: Code,
    /// What it was made from, if by us.
    pub(crate) source: Option<Source>,
    pub(crate) functions: Vec<Region>,
}

pub(crate) enum Code {
    Ir(Module),
    /// Our code, linked by ourselves.
    Own(Executable),
    /// An executable, loaded for the simulator.
    Loaded(Program),
    /// The bytes of an executable, for another process to run.
    File(Vec<u8>),
}

/// sysyc with some flags, or another compiler.
pub(crate) struct Compiler {
    /// For a rival, only how to link.
    settings: Settings,
    rival: Option<Rival>,
}

impl Compiler {
    /// What `--against` means by `command`. No words at all are sysyc as `arguments` have it.
    pub(crate) fn new(
        command: &str,
        arguments: &Arguments,
        registry: &Registry,
        launcher: &Launcher,
    ) -> Result<Self, Failure> {
        let words = shlex::split(command);
        let words = words
            .ok_or_else(|| Arguments::error(format!("a quotation is not closed in `{command}`")))?;
        if words.first().is_none_or(|word| word.starts_with('-')) {
            let settings = Settings::new(&arguments.followed_by(&words)?, registry)?;
            return Ok(Self {
                settings,
                rival: None,
            });
        }
        if launcher.runner == Runner::Interpreter {
            return Err(
                Arguments::error(format!("`interp` cannot run the code of `{command}`")).into(),
            );
        }
        let settings = Settings::new(arguments, registry)?;
        let rival = Some(Rival::new(words, &settings)?);
        Ok(Self { settings, rival })
    }

    /// The files that its command line names.
    pub(crate) fn files(&self) -> &Files {
        &self.settings.files
    }

    /// `timeout` is for another compiler.
    pub(crate) fn build(
        &self,
        path: &Path,
        runner: &Runner,
        timeout: Option<Duration>,
        console: &Console,
    ) -> Result<Built, Failure> {
        let Some(rival) = &self.rival else {
            return Built::own(
                Input::read_from(Some(path), &self.settings, console)?,
                runner,
                console,
            );
        };
        let assembly = rival.compile(path, timeout).map_err(error)?;
        Ok(Built::foreign(link(
            &assembly,
            &self.settings,
            runner,
            console,
        )?))
    }
}

impl Built {
    pub(crate) fn own(
        input: Input<'_>,
        runner: &Runner,
        console: &Console,
    ) -> Result<Self, Failure> {
        let module = input.ir()?;
        let functions = outline::functions(&module);
        let mut compilation = input.compilation();
        let code = guard("emit", None, || {
            let module = compilation.optimise(module)?;
            match runner {
                Runner::Interpreter => Ok(Code::Ir(module)),
                _ => Code::of(
                    &compilation.generate(&module)?,
                    input.settings,
                    runner,
                    console,
                ),
            }
        })??;
        Ok(Self {
            code,
            source: Some(input.source),
            functions,
        })
    }

    pub(crate) fn foreign(code: Code) -> Self {
        Self {
            code,
            source: None,
            functions: Vec::new(),
        }
    }
}

impl Code {
    pub(crate) fn of(
        machine: &MachineModule,
        settings: &Settings,
        runner: &Runner,
        console: &Console,
    ) -> Result<Self, Failure> {
        let needs_linker = settings.linking.runtime.is_some()
            || settings.linking.linker.is_some()
            || settings.needs_c_library;
        if *runner == Runner::Simulator && !needs_linker {
            return Self::linked_by_us(machine);
        }
        link(&machine.assembly(), settings, runner, console)
    }

    pub(crate) fn linked_by_us(machine: &MachineModule) -> Result<Self, Failure> {
        machine.executable().map(Self::Own).map_err(error)
    }

    /// An executable, just as it is.
    pub(crate) fn executable(bytes: Vec<u8>, runner: &Runner) -> Result<Self, Failure> {
        match runner {
            Runner::Interpreter => Err(error("the interpreter cannot run an executable")),
            Runner::Simulator => Program::from_elf(&bytes)
                .map(Self::Loaded)
                .map_err(|reason| error(format!("cannot simulate the executable: {reason}"))),
            _ => Ok(Self::File(bytes)),
        }
    }

    /// What the simulator runs, if this is for the simulator.
    pub(crate) fn program(&self) -> Option<&Program> {
        match self {
            Self::Own(executable) => Some(executable.program()),
            Self::Loaded(program) => Some(program),
            Self::Ir(_) | Self::File(_) => None,
        }
    }
}

fn link(
    assembly: &str,
    settings: &Settings,
    runner: &Runner,
    console: &Console,
) -> Result<Code, Failure> {
    let bytes = toolchain::link(assembly, settings, console)?;
    let mut code = Code::executable(bytes, runner)?;
    // So every compiler's code is timed alike, without its input and output.
    if let (Code::Loaded(program), None) = (&mut code, &settings.linking.runtime) {
        runtime::FUNCTIONS
            .iter()
            .chain([&runtime::DESTRUCTOR])
            .for_each(|name| program.leave_to_host(name));
    }
    Ok(code)
}

fn error(message: impl ToString) -> Failure {
    Failure::Environment(Diagnostic::error(message.to_string()))
}
