//! What a command line means: defaults filled in, names looked up, contradictions refused.

use std::path::{Path, PathBuf};

use sysyc_backend_riscv::{self as backend, Allocator};
use sysyc_middle::nearest_name;
use sysyc_middle::pass::{OptLevel, Pipeline, Registry};

use crate::arguments::{Arguments, Emit};
use crate::dump::DumpRequests;
use crate::output::Destination;
use crate::toolchain::Toolchain;

/// Everything that decides one compilation.
pub(crate) struct Settings {
    /// `None` for standard input.
    pub(crate) input: Option<PathBuf>,
    pub(crate) language: Language,
    pub(crate) pedantic: bool,
    pub(crate) pipeline: Pipeline,
    pub(crate) verify_each: bool,
    pub(crate) backend: backend::Options,
    pub(crate) dumps: DumpRequests,
    pub(crate) emit: Emit,
    pub(crate) destination: Destination,
    pub(crate) toolchain: Toolchain,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    SysY,
    Ir,
}

impl Settings {
    pub(crate) fn new(arguments: Arguments, registry: &Registry) -> Result<Self, clap::Error> {
        let input = arguments.file.clone().filter(|file| file != "-");
        let is_ir = input
            .as_deref()
            .and_then(Path::extension)
            .is_some_and(|it| it == "ir");
        let emit = arguments.emit.unwrap_or(Emit::Asm);
        if is_ir && matches!(emit, Emit::Tokens | Emit::Ast) {
            return Err(Arguments::error(
                "tokens and syntax trees are shown for SysY, not for IR text",
            ));
        }
        if emit != Emit::Exe && (arguments.runtime.is_some() || arguments.linker.is_some()) {
            return Err(Arguments::error(
                "`--runtime` and `--linker` need `--emit=exe`",
            ));
        }
        let level = level(&arguments);
        Ok(Self {
            language: if is_ir { Language::Ir } else { Language::SysY },
            pedantic: arguments.pedantic,
            pipeline: match &arguments.passes {
                Some(names) => pipeline(names, registry)?,
                None => registry.pipeline(level),
            },
            verify_each: arguments.verify_each,
            backend: backend_options(&arguments, level),
            dumps: DumpRequests {
                before: pass_names(&arguments.print_before, registry)?,
                after: pass_names(&arguments.print_after, registry)?,
                after_all: arguments.print_after_all,
            },
            emit,
            destination: destination(&arguments, input.as_deref())?,
            toolchain: Toolchain {
                linker: arguments.linker,
                runtime: arguments.runtime,
            },
            input,
        })
    }
}

fn level(arguments: &Arguments) -> OptLevel {
    match arguments.level {
        0 => OptLevel::O0,
        // The judge asks for the best code with `-O1`.
        1 if !arguments.is_run_by_judge => OptLevel::O1,
        _ => OptLevel::O2,
    }
}

fn backend_options(arguments: &Arguments, level: OptLevel) -> backend::Options {
    let allocator = if level == OptLevel::O2 {
        Allocator::Coloring
    } else {
        Allocator::Linear
    };
    let mut options = backend::Options::default();
    options.isa = arguments.march.unwrap_or_default();
    options.core = arguments.mtune.unwrap_or_default();
    options.allocator = arguments.regalloc.unwrap_or(allocator);
    options.optimize = level != OptLevel::O0;
    options.verify = arguments.verify_each;
    options
}

fn pipeline(names: &str, registry: &Registry) -> Result<Pipeline, clap::Error> {
    registry.parse_pipeline(names).map_err(|unknown| {
        if backend::PASSES.iter().any(|pass| pass.name == unknown.name) {
            let name = unknown.name;
            return Arguments::error(format!(
                "`{name}` is a pass of the back end, which `--passes` does not choose"
            ));
        }
        unknown_pass(&unknown.name, unknown.nearest)
    })
}

/// Looks up passes of the middle end or the back end.
fn pass_names(names: &[String], registry: &Registry) -> Result<Vec<&'static str>, clap::Error> {
    let known = || {
        let middle = registry.passes().iter().map(|pass| pass.info().name);
        middle.chain(backend::PASSES.iter().map(|pass| pass.name))
    };
    let find = |name: &String| {
        known()
            .find(|it| it == name)
            .ok_or_else(|| unknown_pass(name, nearest_name(name, known())))
    };
    names.iter().map(find).collect()
}

fn unknown_pass(name: &str, nearest: Option<&str>) -> clap::Error {
    Arguments::error(match nearest {
        Some(nearest) => format!("there is no pass `{name}`; did you mean `{nearest}`?"),
        None => format!("there is no pass `{name}`; `--list-passes` shows them all"),
    })
}

fn destination(arguments: &Arguments, input: Option<&Path>) -> Result<Destination, clap::Error> {
    let path = match (&arguments.output, input.and_then(Path::file_name)) {
        (Some(path), _) if path == "-" => return Ok(Destination::Stdout),
        (Some(path), _) => path.clone(),
        (None, Some(name)) if arguments.assembly_file => Path::new(name).with_extension("s"),
        (None, _) if arguments.emit == Some(Emit::Exe) => PathBuf::from("a.out"),
        (None, _) => return Ok(Destination::Stdout),
    };
    let mut inputs = input.into_iter().chain(arguments.runtime.as_deref());
    if let Ok(existing) = path.canonicalize()
        && inputs
            .any(|input| input.is_file() && input.canonicalize().is_ok_and(|it| it == existing))
    {
        return Err(Arguments::error(format!(
            "the output would overwrite the input, {}",
            path.display()
        )));
    }
    Ok(Destination::File(path))
}
