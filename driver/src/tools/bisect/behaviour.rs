//! What a program does, and how that differs from what it should do.

use std::time::{Duration, Instant};

use sysyc_frontend::{Code, Diagnostic, Source};
use sysyc_middle::interpreter::{Fault, Interpreter, Trap};
use sysyc_middle::ir::Module;

use super::plain::PlainRunner;
use crate::arguments::Bisect;
use crate::compilation::{FrontEnd, with_runtime};
use crate::console::{Console, Failure};
use crate::runtime::Runtime;
use crate::tools::input::Input;
use crate::tools::runner::Finished;

/// The first guess at how many instructions a program runs.
const FIRST_STEP_LIMIT: u64 = 1 << 20;
/// Each guess is this many times the last. Optimised code gets as much again, since a pass may
/// well turn one slow instruction into several quick ones.
const STEP_FACTOR: u64 = 4;
/// The most calls shown on the way to a fault.
const MAX_CALLERS: usize = 3;
/// The characters shown on each side of a difference in the output.
const EXCERPT: usize = 40;

/// All that can be seen of a run that ended.
#[derive(PartialEq, Eq)]
pub(super) struct Behaviour {
    pub(super) output: Vec<u8>,
    pub(super) status: u8,
}

impl From<Finished> for Behaviour {
    fn from(Finished { output, status, .. }: Finished) -> Self {
        Self { output, status }
    }
}

/// The run of the unoptimised program, which every other run must match.
pub(super) struct Reference<'a> {
    source: &'a Source,
    /// What runs IR, if the interpreter cannot.
    runner: Option<PlainRunner<'a>>,
    pub(super) stdin: Vec<u8>,
    pub(super) behaviour: Behaviour,
    /// How long it took to interpret.
    pub(super) elapsed: Duration,
    /// A run with more steps than this counts as endless.
    step_limit: u64,
}

impl<'a> Reference<'a> {
    /// Runs the program, and blames it if it has no defined behaviour to compare with.
    pub(super) fn new(
        module: &Module,
        input: &'a Input<'a>,
        stdin: Vec<u8>,
        options: &Bisect,
        console: &'a Console,
    ) -> Result<Self, Failure> {
        let (source, settings) = (&input.source, input.settings);
        let refuse = |diagnostic| {
            console.report(Some(source), [diagnostic]);
            Failure::Refused
        };
        if module
            .function_named("main")
            .and_then(|it| module.body(it))
            .is_none()
        {
            return Err(refuse(Diagnostic::new(
                Code::Request,
                "there is no `main` to run",
            )));
        }
        let (mut steps, mut check_reads) = (FIRST_STEP_LIMIT.min(options.max_steps), true);
        let runner = settings
            .c
            .as_ref()
            .map(|_| PlainRunner { settings, console });
        let plain = runner.as_ref().map(|it| it.build(module)).transpose()?;
        let whole = with_runtime(module)?;
        let start = Instant::now();
        let behaviour = loop {
            if let Some((runner, program)) = runner.as_ref().zip(plain.as_ref()) {
                match runner.run(program, &stdin, steps) {
                    Ok(finished) => break finished.into(),
                    Err(stopped) if steps < options.max_steps && stopped.is_out_of_steps => {
                        steps = steps.saturating_mul(STEP_FACTOR).min(options.max_steps);
                        continue;
                    }
                    Err(stopped) => {
                        let mut error = stopped.diagnostic();
                        error
                            .message
                            .insert_str(0, "cannot bisect: with no pass at all, ");
                        return Err(refuse(error));
                    }
                }
            }
            match interpret(&whole, &stdin, steps, check_reads) {
                Ok(behaviour) => break behaviour,
                Err(trap) if trap.fault == Fault::StepLimit && steps < options.max_steps => {
                    steps = steps.saturating_mul(STEP_FACTOR).min(options.max_steps);
                }
                // IR text may be optimised already, and then reads early what it never uses.
                Err(trap)
                    if trap.fault == Fault::Uninitialised
                        && FrontEnd::of(source.name(), settings.compilation.language)
                            .is_intermediate =>
                {
                    let warning = Diagnostic::new(Code::RequestDoubt, trap.to_string())
                        .help("if the value is used, the fault is the program's and not a pass's");
                    if console.report(Some(source), [located(warning, &trap)]) {
                        return Err(Failure::Refused);
                    }
                    check_reads = false;
                }
                Err(trap) => return Err(refuse(located(blame(&trap), &trap))),
            }
        };
        Ok(Self {
            source,
            runner,
            stdin,
            behaviour,
            elapsed: start.elapsed(),
            step_limit: steps.max(FIRST_STEP_LIMIT).saturating_mul(STEP_FACTOR),
        })
    }

    /// How `module` misbehaves, if it does.
    pub(super) fn check(&self, module: &Module) -> Option<String> {
        if let Some(runner) = &self.runner {
            return match runner
                .build(module)
                .map(|it| runner.run(&it, &self.stdin, self.step_limit))
            {
                Ok(Ok(finished)) => self.compare(&finished.into()),
                Ok(Err(stopped)) => Some(format!(
                    "The program now stops early: {}.",
                    stopped.summary(Some(self.source))
                )),
                Err(failure) => Some(format!(
                    "It leaves IR that cannot be built: {}.",
                    failure.summary()
                )),
            };
        }
        let whole = match with_runtime(module) {
            Ok(whole) => whole,
            Err(error) => return Some(format!("It leaves IR that cannot be linked: {error}.")),
        };
        let trap = match interpret(&whole, &self.stdin, self.step_limit, false) {
            Ok(behaviour) => return self.compare(&behaviour),
            Err(trap) => trap,
        };
        let span = trap
            .calls
            .first()
            .map(|&(_, span)| span)
            .filter(|it| it.is_known());
        let place = span.map(|it| format!(", at {}", self.source.describe_line(it.start)));
        let place = place.unwrap_or_default();
        Some(match trap.fault {
            Fault::StepLimit => format!(
                "The program no longer ends: it was stopped after {} steps{place}.",
                self.step_limit
            ),
            _ => format!("The program now stops early: {trap}{place}."),
        })
    }

    /// How `actual` differs from the reference, if it does.
    pub(super) fn compare(&self, actual: &Behaviour) -> Option<String> {
        let expected = &self.behaviour;
        if actual.output == expected.output {
            let (now, before) = (actual.status, expected.status);
            return (now != before)
                .then(|| format!("The exit status is {now}, and should be {before}."));
        }
        let pairs = expected.output.iter().zip(&actual.output);
        let same = &expected.output[..pairs.take_while(|(a, b)| a == b).count()];
        let line = 1 + same.iter().filter(|&&byte| byte == b'\n').count();
        let line_start = same
            .iter()
            .rposition(|&byte| byte == b'\n')
            .map_or(0, |at| at + 1);
        let start = line_start.max(same.len().saturating_sub(EXCERPT));
        let excerpt = |output: &[u8]| {
            let window = &output[start..output.len().min(same.len() + EXCERPT)];
            match window.split_inclusive(|&byte| byte == b'\n').next() {
                Some(text) => format!("{:?}", String::from_utf8_lossy(text)),
                None => "the end of the output".to_owned(),
            }
        };
        Some(format!(
            "Line {line} of the output differs:\n  expected: {}\n  found:    {}",
            excerpt(&expected.output),
            excerpt(&actual.output)
        ))
    }
}

fn interpret(
    module: &Module,
    stdin: &[u8],
    steps: u64,
    check_reads: bool,
) -> Result<Behaviour, Trap> {
    let mut runtime = Runtime::new(stdin);
    let main = module.function_named("main").expect("`main` was removed");
    let interpreter = Interpreter::new(module)
        .max_steps(steps)
        .check_reads(check_reads);
    let result = interpreter.run(main, &[], &mut runtime)?;
    Ok(Behaviour {
        output: runtime.output().to_vec(),
        status: result.map_or(0, |it| it.as_i32() as u8),
    })
}

/// The error for a fault of the unoptimised program.
fn blame(trap: &Trap) -> Diagnostic {
    match trap.fault {
        Fault::Uninitialised | Fault::OutOfBounds | Fault::WriteToConstant => {
            Diagnostic::new(Code::Stopped, format!("the program is at fault: {trap}"))
                .help("what it does from here is not defined, so no pass can be blamed")
        }
        Fault::StepLimit => Diagnostic::new(
            Code::Stopped,
            format!("cannot bisect: with no pass at all, {trap}"),
        )
        .help("give it a smaller `--input`, or raise `--max-steps`"),
        _ => Diagnostic::new(
            Code::Stopped,
            format!("cannot bisect: with no pass at all, {trap}"),
        ),
    }
}

fn located(mut diagnostic: Diagnostic, trap: &Trap) -> Diagnostic {
    let mut spans: Vec<_> = trap.calls.iter().map(|&(_, span)| span).collect();
    spans.retain(|span| span.is_known());
    spans.dedup();
    for (depth, span) in spans.into_iter().take(1 + MAX_CALLERS).enumerate() {
        diagnostic = diagnostic.label(
            span,
            if depth == 0 {
                "here"
            } else {
                "within this call"
            },
        );
    }
    diagnostic
}
