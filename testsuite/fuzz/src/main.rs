//! Differential testing of sysyc on random programs. `docs/testing.md` is the manual.
//!
//! `generate` makes a program from a seed, as a tree of `syntax`, and `twin` writes it in C. `check`
//! runs it in several ways and compares them, `failure` makes a failure small, and `campaign` does
//! all that for a range of seeds. `tensors` and `ir` make the other kinds of `case`: programs of tensor
//! operations, and programs in IR. `c` and `cool` test those compilers, and `workers` are the threads of all.

mod arguments;
mod c;
mod campaign;
mod case;
mod check;
mod cool;
mod failure;
mod generate;
mod ir;
mod syntax;
mod tensors;
mod twin;
mod workers;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;

use crate::arguments::{Arguments, Part};
use crate::case::Case;

fn main() -> ExitCode {
    if std::env::args_os()
        .next()
        .is_some_and(|it| it == c::COMPILER_NAME)
    {
        return sysyc::main(&sysyc::Registry::default());
    }
    let arguments = Arguments::parse();
    let outcome = if let Some(mode) = arguments.c {
        show_each_panic_once();
        c::run(mode, &arguments)
    } else if arguments.cool {
        show_each_panic_once();
        cool::run(&arguments)
    } else if arguments.ir {
        run::<ir::IrProgram>(&arguments)
    } else if arguments.tensors {
        run::<tensors::TensorProgram>(&arguments)
    } else {
        run::<generate::FreeForm>(&arguments)
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("sysyc-fuzz: {error}");
        ExitCode::from(2)
    })
}

fn run<C: Case>(arguments: &Arguments) -> io::Result<ExitCode> {
    let Some(part) = arguments.show else {
        return test::<C>(arguments);
    };
    for seed in arguments.seeds.clone() {
        let case = C::generate(seed).map_err(io::Error::other)?;
        let text = match part {
            Part::Program => case.source(),
            Part::Outside => case
                .outside()
                .ok_or_else(|| io::Error::other("only `--ir` has an outside module"))?,
            Part::Input => case.input().to_owned(),
            Part::Twin => case.twin(),
        };
        io::stdout().write_all(text.as_bytes())?;
    }
    Ok(ExitCode::SUCCESS)
}

fn test<C: Case>(arguments: &Arguments) -> io::Result<ExitCode> {
    show_each_panic_once();
    let summary = campaign::run::<C>(arguments)?;
    let (idle, mut out) = (summary.coverage.idle_passes(), io::stdout());
    // A run that stopped early says little about which passes are reached.
    if summary.failed == 0 || arguments.keep_going {
        match arguments.counts {
            true => write!(out, "{:#}", summary.coverage)?,
            false => write!(out, "{}", summary.coverage)?,
        }
        if !idle.is_empty() {
            writeln!(out, "never changed anything: {}", idle.join(", "))?;
        }
    }
    writeln!(
        out,
        "{} programs tested, {} failed",
        summary.tested, summary.failed
    )?;
    let passed = summary.failed == 0 && (idle.is_empty() || !arguments.require_every_pass);
    Ok(if passed {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// Shrinking repeats a panic hundreds of times.
fn show_each_panic_once() {
    let show = std::panic::take_hook();
    let seen = std::sync::Mutex::new(std::collections::HashSet::new());
    std::panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(ToString::to_string);
        if seen.lock().is_ok_and(|mut seen| seen.insert(place)) {
            show(panic);
        }
    }));
}
