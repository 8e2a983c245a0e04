//! One run of a program: its limits, its calls of the outside, and which part of it is timed.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::blocks::Blocks;
use crate::decode::{RA, SP};
use crate::execute::{Event, Hart, Observer};
use crate::linux::{HANDLER_RETURN, Invocation, Process};
use crate::memory::Memory;
use crate::timing::{InOrder, OutOfOrder, Pipeline, Timer};
use crate::{Call, Counts, Fault, Host, Program, Trap, venus};
use sysyc_cores::CoreModel;

/// The steps between two looks at the clock.
const SLICE: u64 = 1 << 20;
const MAX_CORES: usize = 64;
/// No block starts at an odd address.
const NEVER: u64 = u64::MAX;

/// What a run that ended has to show.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// The exit status.
    pub status: u8,
    /// The instructions that ran, timed or not.
    pub steps: u64,
    /// What the core counted, if the run was [timed](Simulator::timed_on).
    pub counts: Counts,
    /// The share of each instruction that ran, by its address, if the run was
    /// [profiled](Simulator::profiled).
    pub profile: Vec<(u64, Counts)>,
}

/// Runs a program.
#[derive(Clone)]
pub struct Simulator<'a> {
    program: &'a Program,
    invocation: Invocation<'a>,
    max_steps: u64,
    max_bytes: u64,
    max_time: Duration,
    core: Option<&'a CoreModel>,
    vector_bits: u32,
    is_profiled: bool,
    counts_startup: bool,
}

impl<'a> Simulator<'a> {
    /// A simulator with 4 GiB of memory, no other limit, and no timing.
    pub fn new(program: &'a Program) -> Simulator<'a> {
        Simulator {
            program,
            invocation: Invocation::default(),
            max_steps: u64::MAX,
            max_bytes: 4 << 30,
            max_time: Duration::MAX,
            core: None,
            vector_bits: 128,
            is_profiled: false,
            counts_startup: false,
        }
    }

    /// Sets the program's `argv`, its own name first. By default it is called `program`.
    pub fn arguments(mut self, arguments: &'a [OsString]) -> Self {
        self.invocation.arguments = arguments;
        self
    }

    /// Lets the program read and write what lies under `folders`, by the paths that this process
    /// would use. Neither a link nor `..` leads out of them. By default it can open no file.
    pub fn folders(mut self, folders: &'a [PathBuf]) -> Self {
        self.invocation.folders = folders;
        self
    }

    /// Lets the program have up to `cores` threads, from 1 to 64, each on a core of its own and with room for a stack beyond
    /// the limit on memory. Starting another then fails. By default, starting any stops the run.
    pub fn cores(mut self, cores: usize) -> Self {
        self.invocation.cores = Some(cores.clamp(1, MAX_CORES));
        self
    }

    /// Stops the program at its first jump after this many instructions.
    pub fn max_steps(self, max_steps: u64) -> Self {
        Self { max_steps, ..self }
    }

    /// Limits memory. Of what the segments leave, the stack gets three quarters, up to 1 GiB, and
    /// the program can ask for the rest.
    pub fn max_bytes(self, max_bytes: u64) -> Self {
        Self { max_bytes, ..self }
    }

    /// Limits the time that simulating takes.
    pub fn max_time(self, max_time: Duration) -> Self {
        Self { max_time, ..self }
    }

    /// Sets the bits of a vector register, 128 by default. They are rounded to a power of two from
    /// 128 to 65,536.
    pub fn vector_bits(self, bits: u32) -> Self {
        Self {
            vector_bits: bits.clamp(128, 65_536).next_power_of_two(),
            ..self
        }
    }

    /// Counts what `core` would do from the call of `main` to its return, or over the whole run if
    /// there is no such function. A function of the host counts as one return instruction. If
    /// the core has a vector unit, this sets the [bits of a register](Self::vector_bits) to match.
    pub fn timed_on(self, core: &'a CoreModel) -> Self {
        Self {
            core: Some(core),
            vector_bits: (core.vectors.as_ref()).map_or(self.vector_bits, |it| it.register_bits),
            ..self
        }
    }

    /// Sets whether a timed run counts from the call of the first constructor to the return of the
    /// last destructor. Where the program has none, `main` stands in.
    pub fn counting_startup(self, counts_startup: bool) -> Self {
        Self {
            counts_startup,
            ..self
        }
    }

    /// Sets whether a timed run keeps counts for each instruction.
    pub fn profiled(self, is_profiled: bool) -> Self {
        Self {
            is_profiled,
            ..self
        }
    }

    /// Runs the program from its start to its exit.
    pub fn run(&self, host: &mut dyn Host) -> Result<Outcome, Trap> {
        let mut run = Run::start(self, host).map_err(|fault| Trap { fault, address: 0 })?;
        let mut outcome = Outcome::default();
        if let Some(core) = self.core {
            let main = self.program.address_of("main");
            let [first, last] = [self.program.first_constructor, self.program.last_destructor]
                .map(|it| it.filter(|_| self.counts_startup).or(main));
            if let Some(first) = first {
                run.until(first, &mut ())?;
            }
            let last = last.unwrap_or(NEVER);
            (outcome.counts, outcome.profile) = match &core.window {
                Some(window) => run.timed(last, core, &|| OutOfOrder::new(core, window))?,
                None => run.timed(last, core, &|| InOrder::new(core))?,
            };
        }
        while run.process.status.is_none() {
            run.until(NEVER, &mut ())?;
        }
        Ok(Outcome {
            status: run.process.status.unwrap_or_default(),
            steps: run.hart.steps,
            ..outcome
        })
    }
}

struct Run<'a, 'h> {
    options: &'a Simulator<'a>,
    host: &'h mut dyn Host,
    hart: Box<Hart>,
    memory: Memory,
    blocks: Blocks<'a>,
    process: Process,
    start: Instant,
}

impl<'a, 'h> Run<'a, 'h> {
    fn start(options: &'a Simulator<'a>, host: &'h mut dyn Host) -> Result<Self, Fault> {
        let program = options.program;
        let more_threads = options
            .invocation
            .cores
            .filter(|_| !program.is_rv32)
            .map_or(0, |it| it - 1);
        let mut memory = Memory::new(program, options.max_bytes, more_threads)?;
        let mut hart = Box::new(Hart::new(program.entry, options.vector_bits));
        Ok(Run {
            process: Process::start(program, options.invocation, &mut hart, &mut memory)?,
            blocks: Blocks::new(program),
            start: Instant::now(),
            options,
            host,
            hart,
            memory,
        })
    }

    /// Times what runs from now until the function at `last` has returned.
    fn timed<P: Pipeline>(
        &mut self,
        last: u64,
        core: &CoreModel,
        pipeline: &dyn Fn() -> P,
    ) -> Result<(Counts, Vec<(u64, Counts)>), Trap> {
        let profiled = self
            .options
            .is_profiled
            .then(|| self.options.program.code());
        let mut timer = Timer::new(core, pipeline, profiled.unwrap_or_default());
        self.process.threads.reset_clocks();
        self.until(last, &mut timer)?;
        self.until(self.hart.get(RA), &mut timer)?;
        Ok(timer.finish())
    }

    /// Goes on until the program exits, or its first thread jumps to `stop`.
    fn until<O: Observer>(&mut self, stop: u64, observer: &mut O) -> Result<(), Trap> {
        let Simulator {
            max_steps,
            max_time,
            ..
        } = *self.options;
        let mut last_step = 0;
        while self.process.status.is_none() {
            if self.process.threads.is_contended() {
                let threads = &mut self.process.threads;
                let scheduled = threads.schedule(&mut self.hart);
                observer.resume(threads.running(), *threads.clock());
                scheduled.map_err(|fault| self.trap(fault, 1))?;
            }
            let is_first = self.process.threads.running() == 0;
            if is_first && self.hart.pc == stop {
                break;
            }
            if self.hart.steps >= max_steps {
                return Err(self.trap(Fault::StepLimit, 0));
            }
            if self.hart.steps >= last_step {
                if self.start.elapsed() > max_time {
                    return Err(self.trap(Fault::TimeLimit, 0));
                }
                last_step = max_steps.min(self.hart.steps + SLICE);
            }
            let first_step = self.hart.steps;
            let bounds = (
                if is_first { stop } else { NEVER },
                match self.process.threads.is_contended() {
                    true => last_step.min(first_step + O::TURN),
                    false => last_step,
                },
            );
            let event = self
                .hart
                .run(&mut self.blocks, &mut self.memory, bounds, observer);
            let clock = self.process.threads.clock();
            *clock = observer
                .cycle()
                .unwrap_or(*clock + self.hart.steps - first_step);
            let event = match event {
                Err(Fault::StrayJump(HANDLER_RETURN)) => (self.process.signals)
                    .resume(&mut self.hart, &mut self.memory)
                    .map(|()| Event::Paused),
                other => other,
            };
            // Only the first thread stops at this address.
            let event = event.and_then(|it| match self.hart.pc {
                NEVER => Err(Fault::StrayJump(NEVER)),
                _ => Ok(it),
            });
            let event = event.map_err(|fault| self.trap(fault, 0))?;
            // One call can move much memory, so the clock is looked at after each.
            if matches!(event, Event::SystemCall) {
                last_step = 0;
            }
            // By now `pc` is past the instruction that made the call.
            self.serve(event).map_err(|fault| self.trap(fault, 1))?;
        }
        match self.process.status {
            None if stop == NEVER => Err(self.trap(Fault::StrayJump(stop), 0)),
            _ => Ok(()),
        }
    }

    fn serve(&mut self, event: Event) -> Result<(), Fault> {
        match event {
            Event::Paused => {}
            Event::SystemCall if self.options.program.is_for_venus => {
                self.process.status = venus::serve(&mut self.hart, self.host)?;
            }
            Event::SystemCall => self
                .process
                .serve(&mut self.hart, &mut self.memory, self.host)?,
            Event::HostCall(address) => {
                let mut call = Call::new(
                    &mut self.hart,
                    &mut self.memory,
                    self.options.program.is_rv32,
                );
                self.host
                    .call(&self.options.program.host_functions[&address], &mut call)?;
                call.finish();
            }
        }
        Ok(())
    }

    /// `fault`, placed this many bytes before `pc`.
    fn trap(&self, fault: Fault, distance: u64) -> Trap {
        let (stack, pointer) = (&self.memory.stack, self.hart.get(SP));
        let overflow = match self.process.threads.stack_top() {
            Some(top) => {
                (pointer < top && self.memory.load::<1>(pointer).is_err()).then(|| top - pointer)
            }
            None => (pointer.cast_signed() < stack.start.cast_signed())
                .then_some(stack.end - stack.start),
        };
        let is_stray = matches!(fault, Fault::StrayRead(_) | Fault::StrayWrite(_));
        Trap {
            fault: overflow
                .filter(|_| is_stray)
                .map_or(fault, Fault::StackOverflow),
            address: self.hart.pc.wrapping_sub(distance),
        }
    }
}
