//! The runners that are part of this process: the simulator and the interpreter.

use std::time::Instant;

use sysyc_middle::interpreter::Interpreter;
use sysyc_middle::ir::{Module, Span};
use sysyc_simulator::{Call, Fault, Host, Program, Simulator, Stream, Trap};

use super::build::{Built, Code};
use super::launcher::Launcher;
use super::outcome::{Finished, MAX_CALLERS, Stopped};
use crate::runtime::Runtime;
use crate::tools::probes::{PROBE, Recorder};

/// For an executable, which may start threads that we know nothing of.
const USUAL_CORES: u32 = 4;

impl Launcher {
    /// Runs a program that was built for the simulator or the interpreter.
    pub(crate) fn run_inside(
        &self,
        program: &Built,
        runtime: &mut Runtime<'_>,
    ) -> Result<Finished, Stopped> {
        self.run_for(program, runtime, None)
    }

    /// The same for a program with probes, whose calls go to `recorder`.
    pub(crate) fn record(
        &self,
        mut program: Built,
        runtime: &mut Runtime<'_>,
        recorder: &mut Recorder,
    ) -> Result<Finished, Stopped> {
        // Our own linker leaves whatever is not defined to the host.
        if let Code::Loaded(code, _) = &mut program.code {
            code.leave_to_host(PROBE);
        }
        self.run_for(&program, runtime, Some(recorder))
    }

    fn run_for(
        &self,
        program: &Built,
        runtime: &mut Runtime<'_>,
        recorder: Option<&mut Recorder>,
    ) -> Result<Finished, Stopped> {
        let start = Instant::now();
        let outcome = match (&program.code, program.code.program()) {
            (Code::Ir(module), _) => self.interpret(module, runtime),
            (_, Some(code)) => self.simulate(program, code, runtime, recorder),
            _ => unreachable!("an executable file needs a process"),
        };
        let flushed = runtime.streams.flush();
        if runtime.streams.has_lost_reader {
            return Ok(Finished::default());
        }
        let finished = outcome?;
        flushed?;
        Ok(Finished {
            output: std::mem::take(&mut runtime.streams.output),
            errors: std::mem::take(&mut runtime.streams.errors),
            elapsed: start.elapsed(),
            ..finished
        })
    }

    fn simulator<'a>(&'a self, built: &Built, program: &'a Program) -> Simulator<'a> {
        let mut simulator = Simulator::new(program)
            .arguments(&self.arguments)
            .folders(&self.folders)
            .profiled(self.is_profiled)
            .counting_startup(self.counts_startup);
        let cores = match (self.limits.cores, &built.code) {
            (Some(cores), _) => cores.count(),
            (None, Code::Loaded(..)) => built.threads.count().max(USUAL_CORES),
            (None, _) => built.threads.count(),
        };
        simulator = simulator.cores(cores as usize);
        if let Some(steps) = self.limits.max_steps {
            simulator = simulator.max_steps(steps);
        }
        if let Some(bytes) = self.limits.max_memory {
            simulator = simulator.max_bytes(bytes);
        }
        if let Some(time) = self.limits.timeout {
            simulator = simulator.max_time(time);
        }
        match self.core {
            Some(core) => simulator.timed_on(core.model()),
            None => simulator,
        }
    }

    fn simulate(
        &self,
        built: &Built,
        program: &Program,
        runtime: &mut Runtime<'_>,
        recorder: Option<&mut Recorder>,
    ) -> Result<Finished, Stopped> {
        let outcome = match recorder {
            Some(recorder) => self
                .simulator(built, program)
                .run(&mut Recording { runtime, recorder }),
            None => self.simulator(built, program).run(runtime),
        };
        let outcome = outcome.map_err(|trap| locate(&trap, built, program))?;
        runtime.report_timers();
        Ok(Finished {
            status: outcome.status,
            counts: outcome.counts,
            profile: outcome.profile,
            ..Finished::default()
        })
    }

    fn interpret(&self, module: &Module, runtime: &mut Runtime<'_>) -> Result<Finished, Stopped> {
        let main = module
            .function_named("main")
            .filter(|&it| module.body(it).is_some());
        let main = main.ok_or("there is no `main` to run".to_owned())?;
        let mut interpreter = Interpreter::new(module)
            .check_reads(self.is_checked)
            .check_divisions(self.is_checked);
        if let Some(steps) = self.limits.max_steps {
            interpreter = interpreter.max_steps(steps);
        }
        if let Some(bytes) = self.limits.max_memory {
            interpreter = interpreter.max_bytes(bytes);
        }
        if let Some(time) = self.limits.timeout {
            interpreter = interpreter.max_time(time);
        }
        let result = interpreter.run(main, &[], runtime).map_err(|trap| {
            let function = trap
                .calls
                .first()
                .map(|&(id, _)| module.declaration(id).name.as_str());
            stopped(&trap, function, trap.calls.iter().map(|&(_, span)| span))
        })?;
        Ok(Finished {
            status: result.map_or(0, |it| it.signed() as u8),
            ..Finished::default()
        })
    }
}

/// The runtime, with the probe as one more function.
struct Recording<'a, 'r> {
    runtime: &'a mut Runtime<'r>,
    recorder: &'a mut Recorder,
}

impl Host for Recording<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Fault> {
        Host::read(self.runtime, buffer)
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> Result<(), Fault> {
        Host::write(self.runtime, stream, bytes)
    }

    fn is_terminal(&self, stream: Option<Stream>) -> bool {
        Host::is_terminal(self.runtime, stream)
    }

    fn call(&mut self, name: &str, call: &mut Call<'_>) -> Result<(), Fault> {
        match name {
            PROBE => self.recorder.note(call),
            _ => Host::call(self.runtime, name, call),
        }
    }
}

/// Names the function that the code was written in, which may since have been inlined.
fn locate(trap: &Trap, built: &Built, program: &Program) -> Stopped {
    match trap.fault {
        Fault::MemoryLimit => return trap.to_string().into(),
        Fault::OutOfMemory(_) => {
            return format!("{trap}; with a lower `--max-memory` it asks for less").into();
        }
        _ => {}
    }
    let span = built.code.span_at(trap.address);
    let written_in = built.functions.iter().find(|it| it.holds(span));
    let function = written_in.map(|it| it.function.as_str());
    let function = function.or_else(|| program.function_at(trap.address));
    Stopped {
        is_out_of_steps: trap.fault == Fault::StepLimit,
        ..stopped(trap, function, [span].into_iter())
    }
}

fn stopped(
    fault: &dyn std::fmt::Display,
    function: Option<&str>,
    spans: impl Iterator<Item = Span>,
) -> Stopped {
    // A recursion is shown once.
    let mut previous = None;
    let spans = spans.filter(|&it| it.is_known() && previous.replace(it) != Some(it));
    let spans = spans.take(1 + MAX_CALLERS).collect();
    Stopped {
        message: function.map_or(fault.to_string(), |it| format!("{fault}, in `{it}`")),
        spans,
        is_out_of_steps: false,
    }
}
