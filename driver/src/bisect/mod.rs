//! `sysyc bisect`: finds out who is to blame when a compiled program misbehaves.
//!
//! The unoptimised IR, interpreted, is the reference. Suspects are then tried in order:
//!
//! 1. the program, which may read what it never wrote or leave an array (`behaviour`);
//! 2. each pass on the IR, by interpreting its result (`passes`);
//! 3. the back end, by running the machine code (`machine`).
//!
//! Every pass is tried, not half of them: a later pass can hide a fault, so a binary search may
//! miss the first.

mod behaviour;
mod machine;
mod passes;

use std::fs;

use sysyc_middle::export::Listing;
use sysyc_middle::pass::guard;

use self::behaviour::Reference;
use crate::arguments::Bisect;
use crate::console::Console;
use crate::diff;
use crate::failure::Failure;
use crate::input::Input;
use crate::settings::Settings;
use crate::watch::PassRun;

enum Verdict {
    /// Every stage does what the unoptimised program does.
    NoFault,
    Pass(Accusation),
    MachinePass(Accusation),
    /// The machine code is wrong, as described, with no optional pass of the back end.
    MachineCode(String),
}

struct Accusation {
    run: PassRun,
    /// How the code misbehaves after it.
    evidence: String,
    /// The code before and after it, if it left any.
    change: Option<[Vec<Listing>; 2]>,
}

pub(crate) fn run(settings: &Settings, options: &Bisect, console: &Console) -> Result<(), Failure> {
    let input = Input::read(settings, console)?;
    let stdin = match &options.input {
        Some(path) => fs::read(path)
            .map_err(|error| Failure::cannot(format_args!("read {}", path.display()), &error))?,
        None => Vec::new(),
    };
    let mut module = input.ir()?;
    let verdict = guard("bisect", None, || {
        let reference = Reference::new(&module, &input.source, stdin, settings, options, console)?;
        match passes::try_each(&mut module, &reference, settings) {
            Ok(schedule) => machine::try_code(&module, &reference, &schedule, settings, console),
            Err(accusation) => Ok(Verdict::Pass(*accusation)),
        }
    })??;
    let color = console.colors(std::io::stdout());
    settings.destination.write_text(&verdict.text(color))?;
    match verdict {
        Verdict::NoFault => Ok(()),
        _ => Err(Failure::Miscompiled),
    }
}

impl Verdict {
    fn text(&self, color: bool) -> String {
        const IR_IS_RIGHT: &str = "The IR is right after every pass";
        match self {
            Self::NoFault => {
                format!("No fault found. {IR_IS_RIGHT}, and so is the machine code.\n")
            }
            Self::Pass(accusation) => accusation.text(color),
            Self::MachinePass(accusation) => {
                format!(
                    "{IR_IS_RIGHT}, but the machine code is wrong.\n{}",
                    accusation.text(color)
                )
            }
            Self::MachineCode(evidence) => format!(
                "{IR_IS_RIGHT}, but the machine code is wrong.\n{evidence}\n\n\
                 No optional pass of the back end is to blame. That leaves its required steps, \
                 the assembler and the runtime.\n"
            ),
        }
    }
}

impl Accusation {
    fn text(&self, color: bool) -> String {
        let Self { run, evidence, .. } = self;
        let mut text = format!("The guilty pass is `{run}`.\n{evidence}\n");
        if let Some([before, after]) = &self.change {
            text += &format!("\n{}", diff::unified(before, after, run, color));
        }
        if run.pass.optional {
            text += &format!(
                "\n`--opt-bisect-limit={}` stops before it, and `--disable-pass={run}` leaves it out.\n",
                run.position - 1
            );
        }
        text
    }
}
