//! Runs one program in several ways, and compares what it does.
//!
//! The reference is the interpreter on unoptimised IR. It stops at undefined behaviour, so a program
//! that it runs to the end has one right behaviour. Each [`Trial`] must show that behaviour too.

mod configuration;
mod coverage;
mod outside;
mod tools;

use std::borrow::Cow;
use std::{fmt, io};

use fastrand::Rng;
use sysyc::runtime::Runtime;
use sysyc_backend_riscv::MachineModule;
use sysyc_frontend::{Diagnostics, Dialect, Options, Severity, Source};
use sysyc_middle::interpreter::Interpreter;
use sysyc_middle::ir::{self, Module};
use sysyc_middle::pass::{InternalError, OptLevel, PassManager, guard};
use sysyc_simulator::Simulator;

pub(crate) use self::configuration::Configuration;
pub(crate) use self::coverage::Coverage;
use self::outside::Outside;
pub(crate) use self::outside::join;
use self::tools::Linking;
pub(crate) use self::tools::Tools;
use crate::syntax::{EXTENDED, Program};

/// Several times what the generator's budget allows. Shrinking makes endless loops, which end here.
const MAX_STEPS: u64 = 5_000_000;
/// Passes may add steps, by speculating or by expanding a division.
const MAX_OPTIMISED_STEPS: u64 = 4 * MAX_STEPS;
/// An instruction of the IR becomes several, and more if its values are spilled.
const MAX_MACHINE_STEPS: u64 = 20 * MAX_OPTIMISED_STEPS;

/// Fewer than some trials have threads, so that starting one can fail.
const CORES: usize = 3;

/// What a run showed.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Behaviour {
    output: String,
    /// The exit status, or why there is none.
    status: Result<i32, String>,
}

impl Behaviour {
    fn stopped(reason: String) -> Self {
        Self {
            output: String::new(),
            status: Err(reason),
        }
    }
}

/// A way to run a program besides the reference.
#[derive(Clone)]
pub(crate) enum Trial {
    /// The host's C compiler on the twin.
    Twin,
    /// The interpreter on optimised IR.
    Interpret(Configuration),
    /// QEMU on our assembly, and then the simulator on our own encoding of the same code. The
    /// simulator links only one module, so with an outside one the optimised IR is interpreted instead.
    Emulate(Configuration),
}

impl Trial {
    /// `-O2`, and a configuration and a list of passes that are drawn from the seed.
    pub(crate) fn usual(seed: u64) -> Vec<Trial> {
        let mut rng = Rng::with_seed(!seed);
        vec![
            Trial::Emulate(Configuration::at(OptLevel::O2)),
            Trial::Emulate(Configuration::random_mix(&mut rng)),
            Trial::Interpret(Configuration::random_passes(&mut rng)),
        ]
    }

    /// The usual trials, RV32, and threads in the interpreter, which looks for races. Then for an even seed
    /// vector code, and for an odd one machine code with threads.
    pub(crate) fn for_seed(seed: u64) -> Vec<Trial> {
        let mut trials = Trial::usual(seed);
        trials.push(Trial::Emulate(Configuration::random_rv32(
            &mut Rng::with_seed(seed),
        )));
        let threaded = Configuration::threaded(&mut Rng::with_seed(seed));
        trials.push(Trial::Interpret(threaded.clone()));
        trials.push(Trial::Emulate(match seed.is_multiple_of(2) {
            true => Configuration::vectorised(),
            false => threaded,
        }));
        trials
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Trial::Twin => out.write_str("the C twin"),
            Trial::Interpret(configuration) => write!(out, "interpreted after {configuration}"),
            Trial::Emulate(configuration) => match configuration.linking {
                Linking::Relaxed => write!(out, "under QEMU with {configuration}"),
                Linking::Unrelaxed => write!(out, "under QEMU, unrelaxed, with {configuration}"),
            },
        }
    }
}

/// How a trial went wrong.
pub(crate) enum Symptom {
    /// A pass panicked, or a verifier refused its work.
    Crash(InternalError),
    /// The program did something else than the reference.
    Difference(String),
}

impl Symptom {
    /// Whether both could come from one fault.
    pub(crate) fn is_like(&self, other: &Symptom) -> bool {
        match (self, other) {
            (Symptom::Crash(ours), Symptom::Crash(theirs)) => ours.pass == theirs.pass,
            (Symptom::Difference(_), Symptom::Difference(_)) => true,
            _ => false,
        }
    }
}

impl fmt::Display for Symptom {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Symptom::Crash(error) => error.fmt(out),
            Symptom::Difference(difference) => out.write_str(difference),
        }
    }
}

/// What there is of a program besides its module.
enum Origin<'a> {
    SysY(Cow<'a, Program>),
    Ir(Outside),
}

/// A well-defined program with its input, and what it must do.
pub(crate) struct Subject<'a> {
    origin: Origin<'a>,
    input: &'a str,
    module: Module,
    expected: Behaviour,
}

impl<'a> Subject<'a> {
    /// Runs the reference. The error says why the program is no fair test.
    pub(crate) fn new(program: Cow<'a, Program>, input: &'a str) -> Result<Self, String> {
        let module = guard("front-end", None, || lower(&program.to_string()))
            .map_err(|it| it.to_string())??;
        let expected = reference(&module, input)?;
        Ok(Self {
            origin: Origin::SysY(program),
            input,
            module,
            expected,
        })
    }

    /// Like [`Subject::new`], for two modules of IR text. Only `main` is put to the trials.
    pub(crate) fn with_outside(
        main: &str,
        outside: String,
        input: &'a str,
    ) -> Result<Self, String> {
        let module = ir::parse(main).map_err(|it| it.to_string())?;
        let outside = Outside::new(outside)?;
        let expected = reference(&outside.joined_with(main)?, input)?;
        Ok(Self {
            origin: Origin::Ir(outside),
            input,
            module,
            expected,
        })
    }

    fn outside(&self) -> Option<&Outside> {
        match &self.origin {
            Origin::SysY(_) => None,
            Origin::Ir(outside) => Some(outside),
        }
    }

    /// Puts the trials to another program, which must behave like this one.
    pub(crate) fn replace_source(&mut self, text: &str) -> Result<(), String> {
        self.module = guard("front-end", None, || lower(text)).map_err(|it| it.to_string())??;
        Ok(())
    }

    fn expected_status(&self) -> i32 {
        let status = self.expected.status.as_ref();
        *status.expect("the reference ran to its end")
    }

    pub(crate) fn expected_output(&self) -> String {
        let (output, status) = (&self.expected.output, self.expected_status());
        let is_ended = output.is_empty() || output.ends_with('\n');
        format!("{output}{}{status}\n", if is_ended { "" } else { "\n" })
    }

    /// Runs one trial. The error is that of a tool which cannot be run.
    pub(crate) fn check(
        &self,
        trial: &Trial,
        tools: &Tools,
        coverage: &mut Coverage,
    ) -> io::Result<Option<Symptom>> {
        let actual = match trial {
            Trial::Twin => {
                let Origin::SysY(program) = &self.origin else {
                    return Err(io::Error::other("only SysY has a twin in C"));
                };
                Ok(match tools.build_twins(&[program])? {
                    Ok(()) => tools.run_twin(0, self.input)?,
                    Err(complaint) => Behaviour::stopped(complaint),
                })
            }
            Trial::Interpret(configuration) => self
                .optimise(configuration, coverage)
                .map(|module| self.interpret_optimised(&module)),
            Trial::Emulate(configuration) => match self.machine_code(configuration, coverage) {
                Ok(compiled) => return self.check_machine_code(configuration, &compiled, tools),
                Err(error) => Err(error),
            },
        };
        Ok(actual.map_or_else(|error| Some(Symptom::Crash(error)), |it| self.compare(&it)))
    }

    fn interpret_optimised(&self, module: &Module) -> Behaviour {
        let run = |module| {
            interpret(
                &Interpreter::new(module).max_steps(MAX_OPTIMISED_STEPS),
                module,
                self.input,
            )
        };
        match self.outside().map(|it| it.joined_with(&module.to_string())) {
            None => run(module),
            Some(Ok(joined)) => run(&joined),
            Some(Err(reason)) => Behaviour::stopped(reason),
        }
    }

    fn check_machine_code(
        &self,
        configuration: &Configuration,
        compiled: &Compiled,
        tools: &Tools,
    ) -> io::Result<Option<Symptom>> {
        let sizes = configuration.vector_bits();
        let outside = self.outside().map(|it| &*it.object);
        let runs = tools.emulate(&compiled.assembly, outside, configuration, self.input)?;
        let with_size = |symptom, bits: u32| match symptom {
            Symptom::Difference(text) if configuration.backend.isa.v => {
                Symptom::Difference(format!("{text}, with vectors of {bits} bits"))
            }
            other => other,
        };
        let emulated = (runs.iter().zip(sizes))
            .find_map(|(run, &bits)| Some(with_size(self.compare(run)?, bits)));
        let bits = sizes[self.input.len() % sizes.len()];
        Ok(emulated.or_else(|| match self.origin {
            Origin::SysY(_) => Some(with_size(
                self.check_simulated(&compiled.machine, bits)?,
                bits,
            )),
            Origin::Ir(_) => {
                let symptom = self.compare(&self.interpret_optimised(&compiled.module))?;
                Some(Symptom::Difference(format!(
                    "QEMU is right, but in the interpreter {symptom}"
                )))
            }
        }))
    }

    fn check_simulated(&self, machine: &MachineModule, vector_bits: u32) -> Option<Symptom> {
        match guard("simulate", None, || {
            simulate(machine, vector_bits, self.input)
        }) {
            Ok(actual) => self.compare(&actual).map(|symptom| {
                Symptom::Difference(format!("QEMU is right, but in the simulator {symptom}"))
            }),
            Err(error) => Some(Symptom::Crash(error)),
        }
    }

    pub(crate) fn compare(&self, actual: &Behaviour) -> Option<Symptom> {
        if *actual == self.expected {
            return None;
        }
        let status = match &actual.status {
            Ok(status) => status,
            Err(reason) => return Some(Symptom::Difference(format!("it stops early: {reason}"))),
        };
        let lines = self.expected.output.lines().zip(actual.output.lines());
        let difference = match (1..).zip(lines).find(|(_, (ours, theirs))| ours != theirs) {
            Some((line, (ours, theirs))) => format!("line {line} is `{theirs}`, not `{ours}`"),
            None if actual.output != self.expected.output => format!(
                "it prints {} bytes, not {}",
                actual.output.len(),
                self.expected.output.len()
            ),
            None => format!(
                "its exit status is {status}, not {}",
                self.expected_status()
            ),
        };
        Some(Symptom::Difference(difference))
    }

    fn optimise(
        &self,
        configuration: &Configuration,
        coverage: &mut Coverage,
    ) -> Result<Module, InternalError> {
        let (mut module, target) = (self.module.clone(), configuration.backend.target());
        configuration.apply_profile(&mut module);
        let manager = PassManager::new(&target).verify_each(true);
        manager.run(&configuration.pipeline(), &mut module, coverage)?;
        Ok(module)
    }

    fn machine_code(
        &self,
        configuration: &Configuration,
        coverage: &mut Coverage,
    ) -> Result<Compiled, InternalError> {
        let module = self.optimise(configuration, coverage)?;
        let machine = sysyc_backend_riscv::compile(&module, &configuration.backend, coverage)?;
        let assembly = guard("emit", None, || machine.assembly())?;
        Ok(Compiled {
            module,
            machine,
            assembly,
        })
    }
}

/// A program at each stage after the passes.
struct Compiled {
    module: Module,
    machine: MachineModule,
    assembly: String,
}

/// What a program must do. The error says why it is no fair test.
fn reference(module: &Module, input: &str) -> Result<Behaviour, String> {
    let interpreter = Interpreter::new(module)
        .check_reads(true)
        .max_steps(MAX_STEPS);
    let expected = interpret(&interpreter, module, input);
    expected.status.clone()?;
    Ok(expected)
}

fn lower(text: &str) -> Result<Module, String> {
    let source =
        Source::decode("generated.sy", text.as_bytes()).map_err(|refusal| refusal.message)?;
    let mut diagnostics = Diagnostics::default();
    let mut options = Options::default();
    if text.starts_with(EXTENDED) {
        options.dialect = Dialect::Extended;
    }
    let tokens = sysyc_frontend::lex_with(&source, options, &mut diagnostics);
    let Some(module) = sysyc_frontend::compile_tokens(tokens, &mut diagnostics) else {
        let errors = diagnostics.into_sorted().into_iter();
        let errors = errors.filter(|it| it.severity == Severity::Error);
        return Err(errors.map(|it| it.message).collect::<Vec<_>>().join("; "));
    };
    ir::verify(&module).map_err(|error| error.to_string())?;
    Ok(module)
}

fn simulate(machine: &MachineModule, vector_bits: u32, input: &str) -> Behaviour {
    let mut runtime = Runtime::new(input.as_bytes());
    let status = machine
        .executable()
        .map_err(|it| it.to_string())
        .and_then(|executable| {
            let simulator = Simulator::new(executable.program())
                .vector_bits(vector_bits)
                .cores(CORES)
                .max_steps(MAX_MACHINE_STEPS);
            let outcome = simulator
                .run(&mut runtime)
                .map_err(|trap| trap.to_string())?;
            Ok(outcome.status.into())
        });
    let output = String::from_utf8_lossy(runtime.output()).into_owned();
    Behaviour { output, status }
}

fn interpret(interpreter: &Interpreter<'_>, module: &Module, input: &str) -> Behaviour {
    let Some(main) = module.function_named("main") else {
        return Behaviour::stopped("there is no `main`".to_owned());
    };
    let mut runtime = Runtime::new(input.as_bytes());
    let status = match interpreter.run(main, &[], &mut runtime) {
        Ok(result) => Ok(result.map_or(0, |it| i32::from(it.signed() as u8))),
        Err(trap) => {
            let function = trap.calls.first().map_or(main, |&(function, _)| function);
            Err(format!("{trap} in `{}`", module.declaration(function).name))
        }
    };
    let output = String::from_utf8_lossy(runtime.output()).into_owned();
    Behaviour { output, status }
}
