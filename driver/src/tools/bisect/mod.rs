//! `sysyc bisect`: finds out who is to blame when a compiled program misbehaves.
//!
//! The unoptimised IR, interpreted, is the reference. Suspects are then tried in order:
//!
//! 1. the program, which may read what it never wrote or leave an array (`behaviour`);
//! 2. each pass on the IR, by interpreting its result (`passes`);
//! 3. the back end, by running the machine code (`machine`).
//!
//! A C program calls a library that the interpreter lacks. So its IR is run by compiling it with no
//! optional pass, for the simulator (`plain`), and the program itself is blamed only if it crashes.
//!
//! Every pass is tried, not half of them: a later pass can hide a fault, so a binary search may
//! miss the first.

mod behaviour;
mod machine;
mod passes;
mod plain;
mod verdict;

use std::fs;

use sysyc_middle::pass::guard;

use self::behaviour::Reference;
use self::verdict::Verdict;
use crate::arguments::{Bisect, Settings};
use crate::console::{Console, Failure};
use crate::tools::input::Input;

pub(crate) fn run(settings: &Settings, options: &Bisect, console: &Console) -> Result<(), Failure> {
    let (input, mut module) = Input::read(settings, console)?;
    let stdin = match &options.input {
        Some(path) => fs::read(path)
            .map_err(|error| Failure::cannot(format_args!("read {}", path.display()), &error))?,
        None => Vec::new(),
    };
    let verdict = guard("bisect", None, || {
        let reference = Reference::new(&module, &input, stdin, options, console)?;
        match passes::try_each(&mut module, &reference, &settings.compilation) {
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
