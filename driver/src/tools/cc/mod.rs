//! `sysyc cc`: the C compiler, as build systems call one.
//!
//! Each input is taken by itself as far as the command line asks (`unit`), perhaps with a `rule` for
//! make. One that is faulty does not keep the others from being compiled, but nothing is then
//! linked. With `-flto`, `whole_program` stands between the objects and the linker.

mod rule;
mod unit;
mod whole_program;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use sysyc_frontend::{Code, Diagnostic};

use self::unit::Unit;
use super::toolchain::{Toolchain, operand};
use crate::arguments::{Arguments, Cc, Flags, InputKind, Question, Settings, Stage, TRIPLES};
use crate::compilation::Listener;
use crate::console::{Console, Destination, Failure, WarningPolicy};

/// zlib's `configure`, among others, looks here for the name of gcc to learn which flags work.
const VERSION: &str = concat!(
    "sysyc ",
    env!("CARGO_PKG_VERSION"),
    ", a C compiler for RISC-V that takes gcc's options\n"
);

pub(crate) fn run(cc: &Cc, settings: &Settings, console: &Console) -> Result<(), Failure> {
    let flags = settings.c.as_ref().expect("`cc` compiles C");
    let toolchain = Toolchain::new(settings, console);
    if let Some(question) = &cc.question {
        return answer(question, &toolchain);
    }
    if cc.is_verbose {
        console.show(&format_args!("{VERSION}Target: {}\n", TRIPLES[0]));
    }
    let has_linker_input = (flags.linker.iter())
        .any(|it| it == "-l" || it == "-Xlinker" || it.as_encoded_bytes().starts_with(b"-Wl,"));
    if cc.inputs.is_empty() && !(has_linker_input && cc.stage == Stage::Link) {
        return match cc.is_verbose {
            true => Ok(()),
            false => Err(Arguments::error("there is no input file").into()),
        };
    }
    let units = cc.inputs.iter().map(|it| Unit::plan(it, cc));
    let units: Vec<Unit> = units.collect::<Result<_, _>>()?;
    let product = (cc.stage == Stage::Link).then(|| cc.output.clone().unwrap_or("a.out".into()));
    check_outputs(cc, &units, product.as_deref(), settings)?;
    warn_of_idle_words(cc, flags, &units, console);

    let (mut objects, mut is_refused) = (Vec::new(), false);
    for unit in &units {
        match unit.make(settings, &toolchain, console) {
            Ok(object) => objects.extend(object.map(|it| (unit.input.position, it))),
            Err(Failure::Refused) => is_refused = true,
            Err(Failure::Environment(error)) => is_refused |= console.report(None, [error]),
            Err(failure) => return Err(failure),
        }
    }
    match product {
        _ if is_refused => Err(Failure::Refused),
        Some(path) => link(objects, path, settings, &toolchain, console),
        None => Ok(()),
    }
}

fn answer(question: &Question, toolchain: &Toolchain) -> Result<(), Failure> {
    let text = match question {
        Question::Version => VERSION,
        Question::VersionNumber => concat!(env!("CARGO_PKG_VERSION"), "\n"),
        Question::Machine => &format!("{}\n", TRIPLES[0]),
        Question::Toolchain(flag) => return toolchain.pass_on(flag, &[flag.into()]),
    };
    Destination::Stdout.write_text(text)
}

fn check_outputs(
    cc: &Cc,
    units: &[Unit],
    product: Option<&Path>,
    settings: &Settings,
) -> Result<(), Failure> {
    let outputs = units.iter().filter(|it| it.output.is_some()).count();
    if cc.output.is_some() && outputs > 1 {
        let message = "`-o` names one file, but with `-c`, `-S` or `-E` each input gives its own";
        return Err(Arguments::error(message).into());
    }
    let mut rules: Vec<&Path> = units.iter().filter_map(Unit::rule_file).collect();
    // As in gcc, inputs that are linked at once share one.
    rules.dedup();
    let outputs = units.iter().filter_map(Unit::output_file).chain(product);
    let inputs: Vec<&Path> = cc.inputs.iter().map(|it| it.path.as_path()).collect();
    let files = settings.files.writing(outputs.chain(rules));
    Ok(files.check(&inputs, &[])?)
}

/// These are about the command line and not the program, so `-Werror` does not apply.
fn warn_of_idle_words(cc: &Cc, flags: &Flags, units: &[Unit], console: &Console) {
    let console = Console {
        warnings: match console.warnings {
            WarningPolicy::Hide => WarningPolicy::Hide,
            _ => WarningPolicy::Show,
        },

        ..console.showing()
    };
    let is_compiled = units.iter().any(|it| it.input.kind != InputKind::Linked);
    let unguarded = flags
        .unguarded
        .iter()
        .filter(|_| is_compiled && cc.stage > Stage::Check);
    let unguarded =
        unguarded.map(|it| format!("`{it}` has no effect: no such protection is added"));
    let unused = units.iter().filter(|it| it.is_idle());
    let unused = unused.map(|it| {
        format!(
            "{} is not used, since nothing is linked",
            it.input.path.display()
        )
    });
    console.report(
        None,
        unguarded
            .chain(unused)
            .map(|it| Diagnostic::new(Code::RequestDoubt, it)),
    );
}

/// `objects` come each with its position among the linker's other words.
fn link(
    objects: Vec<(usize, PathBuf)>,
    product: PathBuf,
    settings: &Settings,
    toolchain: &Toolchain,
    console: &Console,
) -> Result<(), Failure> {
    let flags = settings.c.as_ref().expect("`cc` compiles C");
    let mut objects = objects.into_iter().peekable();
    let mut words: Vec<OsString> = Vec::new();
    for position in 0..=flags.linker.len() {
        let here = std::iter::from_fn(|| objects.next_if(|it| it.0 == position));
        words.extend(here.map(|(_, path)| operand(&path)));
        words.extend(flags.linker.get(position).cloned());
    }
    // Nothing names the listing of the probes, so the linker would take it for garbage.
    words.extend(flags.has_probes.then(|| "-Wl,--no-gc-sections".into()));
    // The workers never end, so a library must keep their code after `dlclose`.
    let has_workers = settings.compilation.backend.threads.count() > 1;
    let is_library = flags.linker.iter().any(|it| it == "-shared");
    words.extend((has_workers && is_library).then(|| "-Wl,-z,nodelete".into()));
    if flags.optimises_at_link {
        words = whole_program::optimise(words, settings, toolchain, console)?;
    }
    words.extend(settings.is_verbose.then(|| "-v".into()));
    let destination = Destination::named(product);
    match toolchain.make("linking", words)? {
        Some(bytes) if flags.links_with("-r") => destination.write_data(&bytes),
        Some(bytes) => destination.write_executable(&bytes),
        None => Ok(()),
    }
}
