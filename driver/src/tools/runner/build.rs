//! Takes a source file to the form that a runner needs.

use std::path::Path;
use std::time::Duration;

use sysyc_backend_riscv::{Executable, MachineModule, Threads};
use sysyc_frontend::{Diagnostic, Source};
use sysyc_middle::ir::{Module, Span, Symbol};
use sysyc_middle::pass::{Registry, guard};
use sysyc_simulator::Program;

use super::launcher::Launcher;
use super::outcome::Refusal;
use super::rival::Rival;
use super::spans::SpanTable;
use crate::arguments::{Arguments, Files, Runner, Settings};
use crate::compilation::outline::{self, Region};
use crate::compilation::{needs_runtime, own_executable, with_runtime, with_span_table};
use crate::console::{Console, Failure};
use crate::course::Form;
use crate::runtime;
use crate::tools::input::{Input, source_files};
use crate::tools::toolchain::Toolchain;

/// A program that is ready to run.
pub(crate) struct Built {
    pub(crate) code: Code,
    /// What it was made from, if by us.
    pub(crate) source: Option<Source>,
    pub(crate) functions: Vec<Region>,
    /// How many it was compiled for, if by us.
    pub(crate) threads: Threads,
}

pub(crate) enum Code {
    Ir(Module),
    /// Our code, linked by ourselves.
    Own(Executable),
    /// An executable, loaded for the simulator.
    Loaded(Program, SpanTable),
    /// The bytes of an executable, for another process to run.
    File(Vec<u8>),
}

/// sysyc with some flags, or another compiler.
pub(crate) struct Compiler {
    /// For a rival, only how to link.
    settings: Settings,
    rival: Option<Rival>,
    /// The rival, as it is run when no code is wanted.
    checker: Option<Rival>,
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
                checker: None,
            });
        }
        if launcher.runner == Runner::Interpreter {
            return Err(
                Arguments::error(format!("`interp` cannot run the code of `{command}`")).into(),
            );
        }
        let settings = Settings::new(arguments, registry)?;
        // A bare command gets the words that the course's grader would give it.
        let is_bare =
            !matches!(words[0].as_str(), "gcc" | "clang") && !command.contains("{source}");
        let form = arguments
            .shared
            .course
            .filter(|_| is_bare)
            .map(|it| it.form);
        let followed_by = |more: Option<&[&str]>| {
            let more = more.unwrap_or_default().iter().map(|&it| it.to_owned());
            Rival::new(words.iter().cloned().chain(more).collect(), &settings).map(Some)
        };
        let rival = followed_by(form.map(Form::compiling))?;
        let checker = followed_by(form.map(Form::checking))?;
        Ok(Self {
            settings,
            rival,
            checker,
        })
    }

    /// Whether it refuses the program at `path`. The error says why it gave no answer, as after a crash.
    pub(crate) fn refusal(
        &self,
        path: &Path,
        timeout: Option<Duration>,
        console: &Console,
    ) -> Result<Option<Refusal>, String> {
        if let Some(checker) = &self.checker {
            return checker.compile(path, timeout).map(Result::err);
        }
        let console = console.keeping_errors();
        match Input::read_from(&[path.to_owned()], &self.settings, &console).map(drop) {
            Ok(()) => Ok(None),
            Err(Failure::Refused) => Ok(Some(Refusal {
                status: console.refusal_status(),
                reason: console.first_error().unwrap_or_default(),
            })),
            Err(failure) => Err(failure.summary()),
        }
    }

    /// Whether its programs are C.
    pub(crate) fn reads_c(&self) -> bool {
        self.settings.c.is_some()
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
        let (paths, settings) = ([path.to_owned()], &self.settings);
        let Some(rival) = &self.rival else {
            return Built::own(
                Input::read_from(&paths, settings, console)?,
                runner,
                console,
            );
        };
        let files = source_files(&paths, settings)?;
        let assemblies = files.iter().map(|it| {
            rival
                .compile(it, timeout)
                .map_err(error)?
                .map_err(|refusal| error(refusal.reason))
        });
        let assemblies = assemblies.collect::<Result<Vec<_>, _>>()?;
        Ok(Built::foreign(link(
            &assemblies,
            settings,
            runner,
            console,
        )?))
    }
}

impl Built {
    pub(crate) fn own(
        (input, module): (Input<'_>, Module),
        runner: &Runner,
        console: &Console,
    ) -> Result<Self, Failure> {
        let functions = outline::functions(&module);
        let mut compilation = input.compilation();
        let code = guard("emit", None, || {
            let module = compilation.optimise(module)?;
            match runner {
                Runner::Interpreter => Code::interpreted(module, input.settings),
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
            threads: input.settings.compilation.backend.threads,
            source: Some(input.source),
            functions,
        })
    }

    pub(crate) fn foreign(code: Code) -> Self {
        Self {
            code,
            source: None,
            functions: Vec::new(),
            threads: Threads::ONE,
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
            || settings.needs_c_library
            || settings.c.is_some();
        if *runner == Runner::Simulator && !needs_linker {
            return Self::linked_by_us(machine);
        }
        if settings.compilation.backend.venus {
            return Err(error(
                "a program for Venus runs only on the built-in simulator, with no linker",
            ));
        }
        if !needs_linker && let Some(file) = own_executable(machine) {
            return Ok(Self::File(file));
        }
        let assembly = match runner {
            Runner::Simulator => with_span_table(&machine.assembly_listings()),
            _ => machine.assembly(),
        };
        link(&[assembly], settings, runner, console)
    }

    /// IR for the interpreter, which has SysY's runtime but not C's library.
    pub(crate) fn interpreted(module: Module, settings: &Settings) -> Result<Self, Failure> {
        let is_missing = |&symbol: &Symbol| {
            let is_builtin = matches!(symbol, Symbol::Function(id) if module.declaration(id).intrinsic.is_some());
            settings.c.is_some() && !is_builtin && !module.defines(symbol)
        };
        let missing = module.symbols().find(is_missing);
        match missing.map(|it| module.name_of(it)) {
            Some(name) => Err(error(format!(
                "the interpreter has no C library, and the program uses `{name}`"
            ))),
            None if needs_runtime(&module) => Ok(Self::Ir(with_runtime(&module)?.into_owned())),
            None => Ok(Self::Ir(module)),
        }
    }

    pub(crate) fn linked_by_us(machine: &MachineModule) -> Result<Self, Failure> {
        machine.executable().map(Self::Own).map_err(error)
    }

    /// An executable, just as it is.
    pub(crate) fn executable(bytes: Vec<u8>, runner: &Runner) -> Result<Self, Failure> {
        match runner {
            Runner::Interpreter => Err(error("the interpreter cannot run an executable")),
            Runner::Simulator => Program::from_elf(&bytes)
                .map(|program| Self::Loaded(program, SpanTable::of(&bytes)))
                .map_err(|reason| error(format!("cannot simulate the executable: {reason}"))),
            _ => Ok(Self::File(bytes)),
        }
    }

    /// The source that the instruction at `address` came from, if that is known.
    pub(crate) fn span_at(&self, address: u64) -> Span {
        match self {
            Self::Own(executable) => executable.span_at(address),
            Self::Loaded(_, spans) => spans.span_at(address),
            Self::Ir(_) | Self::File(_) => Span::default(),
        }
    }

    /// What the simulator runs, if this is for the simulator.
    pub(crate) fn program(&self) -> Option<&Program> {
        match self {
            Self::Own(executable) => Some(executable.program()),
            Self::Loaded(program, _) => Some(program),
            Self::Ir(_) | Self::File(_) => None,
        }
    }
}

fn link(
    assemblies: &[String],
    settings: &Settings,
    runner: &Runner,
    console: &Console,
) -> Result<Code, Failure> {
    let bytes = Toolchain::new(settings, console).link_program(assemblies)?;
    let mut code = Code::executable(bytes, runner)?;
    // So every compiler's code is timed alike, without its input and output.
    if let (Code::Loaded(program, _), None, None) =
        (&mut code, &settings.linking.runtime, &settings.c)
    {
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
