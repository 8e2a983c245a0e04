//! What a command line means: defaults filled in, names looked up, contradictions refused.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use sysyc_backend_riscv as backend;
use sysyc_frontend::{Code, Diagnostic, Dialect};
use sysyc_middle::export::ANALYSES;
use sysyc_middle::nearest_name;
use sysyc_middle::pass::{Jobs, OptLevel, Pipeline, Registry};

use super::c::{Flags, Stage};
use super::catalogue::all_passes;
use super::compiling::{CollectorMode, Linking, OutputKind};
use super::files::Files;
use super::{Arguments, Task};
use crate::compilation::{
    Annotations, DumpRequests, FrontEnd, FunctionFilter, Language, Options, Selector,
};
use crate::console::Destination;
use crate::course::Course;

/// A compilation, with the files around it.
#[derive(Clone)]
pub(crate) struct Settings {
    pub(crate) compilation: Options,
    /// The files of the program. `-` is standard input.
    pub(crate) inputs: Vec<PathBuf>,
    /// What the program gets after its name, when it is run.
    pub(crate) program_arguments: Vec<OsString>,
    /// gcc's flags, exactly if the language is C.
    pub(crate) c: Option<Flags>,
    /// Whether to show the commands that are run.
    pub(crate) is_verbose: bool,
    /// The quicker passes and back end that are used if the code will be made again: at the link, or with a profile.
    interim: Option<(Pipeline, backend::Options)>,
    /// A profile, or a folder of them.
    pub(crate) profile: Option<PathBuf>,
    pub(crate) destination: Destination,
    pub(crate) files: Files,
    pub(crate) linking: Linking,
    /// Whether even code for the simulator is linked with the C library.
    pub(crate) needs_c_library: bool,
}

impl Settings {
    /// What to say before the timing model of `core` is used.
    pub(crate) fn timing_warning(&self, core: backend::Core) -> Option<Diagnostic> {
        let warning = || {
            let message = format!("`{core}` has no vector unit, so its cycles are too few");
            Diagnostic::new(Code::RequestDoubt, message).help("time vector code on `x60`")
        };
        (self.compilation.backend.isa.v && core.model().vectors.is_none()).then(warning)
    }

    /// Makes these the settings of an object for `-flto` or with probes, if that was asked for.
    pub(crate) fn prepare_for_link(&mut self) {
        if let Some((pipeline, backend)) = self.interim.take() {
            // In the whole program, the passes would see that the probe does nothing.
            self.compilation.embeds_ir = self.c.as_ref().is_some_and(|it| !it.has_probes);
            (self.compilation.pipeline, self.compilation.backend) = (pipeline, backend);
        }
    }

    pub(crate) fn new(arguments: &Arguments, registry: &Registry) -> Result<Self, clap::Error> {
        let Arguments {
            output,
            shared,
            looking,
            ..
        } = arguments;
        let mut c = arguments.c.clone();
        let mut inputs: Vec<PathBuf> = arguments
            .file
            .iter()
            .chain(&arguments.more_files)
            .cloned()
            .collect();
        let named: Vec<PathBuf> = inputs.iter().filter(|it| *it != "-").cloned().collect();
        if let Some(flags) = &mut c {
            let is_linked = |path: &mut PathBuf| {
                path.extension()
                    .is_some_and(|it| it == "o" || it == "a" || it == "s")
            };
            flags.linker.splice(
                ..0,
                inputs
                    .extract_if(.., is_linked)
                    .map(|it| Path::new(".").join(it).into()),
            );
        }
        let emit = output.emit.unwrap_or(match &arguments.task {
            Task::Cc(cc) if cc.stage > Stage::Compile => OutputKind::Obj,
            _ if output.object_file => OutputKind::Obj,
            _ => OutputKind::Asm,
        });
        refuse_contradictions(arguments, emit)?;
        let level = level(arguments);
        let select = |names| selectors(names, registry);
        let mut after = select(&looking.print_after)?;
        after.extend(looking.print_after_all.then_some(Selector::Every));
        let analyses = looking.print_analysis.iter();
        let analyses = analyses.filter_map(|name| ANALYSES.iter().find(|it| it.name == name));
        let pipeline = match &shared.optimisation.passes {
            Some(names) => pipeline(names, registry)?,
            None => registry.pipeline(level),
        };
        let product = product(arguments, emit, named.first().map(PathBuf::as_path));
        let files = Files::of(arguments, product.as_deref());
        files.check(&named.iter().map(PathBuf::as_path).collect::<Vec<_>>(), &[])?;
        let backend = backend_options(arguments, level);
        refuse_other_machine(arguments, backend.isa)?;
        let is_interim = level != OptLevel::O0 && shared.optimisation.passes.is_none();
        let interim = c
            .as_ref()
            .filter(|it| it.optimises_at_link || it.has_probes)
            .map(|_| match is_interim {
                true => (
                    registry.pipeline(OptLevel::O1),
                    backend_options(arguments, OptLevel::O1),
                ),
                false => (pipeline.clone(), backend.clone()),
            });
        let mut cool = sysyc_cool::Options::default();
        cool.stress = shared.gc.contains(&CollectorMode::Stress);
        cool.statistics = shared.gc.contains(&CollectorMode::Stats);
        let mut sysy = sysyc_frontend::Options::default();
        sysy.dialect = shared.dialect.unwrap_or_default();
        sysy.library = shared.course.map(|it| it.library).unwrap_or_default();
        let mut disabled = droppable(select(&shared.optimisation.disable_pass)?, &pipeline)?;
        // Its tables would be written out as megabytes of zeros.
        disabled.extend(backend.venus.then_some(Selector::Pass("memoize")));
        let compilation = Options {
            sysy,
            cool,
            pedantic: shared.messages.pedantic,
            disabled,
            pipeline,
            bisect_limit: looking.opt_bisect_limit,
            verify_each: shared.optimisation.verify_each,
            language: shared.language,
            c: c.as_ref()
                .map(|it| it.preprocessor(level, backend.isa))
                .unwrap_or_default(),
            embeds_ir: false,
            backend,
            dumps: DumpRequests {
                before: select(&looking.print_before)?,
                after,
                changed: select(&looking.print_changed)?,
            },
            remarks: select(&looking.remarks)?,
            analyses: analyses.collect(),
            functions: FunctionFilter {
                names: looking.filter_func.clone(),
            },
            time_passes: looking.time_passes,
            stats: looking.stats,
            emit: emit.emit(),
            annotations: Annotations {
                line_table: output.debug,
                comments: output.verbose_asm,
            },
        };
        Ok(Self {
            compilation,
            profile: shared.optimisation.profile_use.clone(),

            destination: product.map_or(Destination::Stdout, Destination::File),
            files,
            needs_c_library: matches!(&arguments.task, Task::Bench(it) if it.with_startup),
            linking: shared.linking.clone(),
            inputs,
            program_arguments: arguments.program_arguments.clone(),
            c,
            is_verbose: matches!(&arguments.task, Task::Cc(it) if it.is_verbose),
            interim,
        })
    }
}

fn refuse_contradictions(arguments: &Arguments, emit: OutputKind) -> Result<(), clap::Error> {
    let (output, linking) = (&arguments.output, &arguments.shared.linking);
    let links = emit == OutputKind::Exe
        || arguments.c.is_some()
        || !matches!(arguments.task, Task::Compile | Task::Profile(_));
    let front_end = FrontEnd::of(
        arguments.file.clone().unwrap_or_default(),
        arguments.shared.language,
    );
    let is_cool = front_end.language == Language::Cool;
    if let OutputKind::Tokens | OutputKind::Ast = emit {
        front_end.syntax().map_err(Arguments::error)?;
    }
    let has_probes = arguments.c.as_ref().is_some_and(|it| it.has_probes);
    let message = if has_probes && !matches!(arguments.task, Task::Cc(_) | Task::Compile) {
        "`--profile-generate` is for `cc`; `profile --save` records a profile of sources"
    } else if matches!(arguments.task, Task::Cc(_)) && linking.runtime.is_some() {
        "`cc` takes no `--runtime`; name the file as any other input"
    } else if is_cool && linking.runtime.is_some() {
        "`--runtime` is not for Cool, whose runtime is compiled with each program"
    } else if !is_cool && arguments.file.is_some() && !arguments.shared.gc.is_empty() {
        "`--gc` is only for a source in Cool"
    } else if front_end.language != Language::SysY
        && (arguments.shared.dialect.is_some() || arguments.shared.course.is_some())
    {
        "`--dialect` and `--course` are only for a source in SysY"
    } else if arguments.shared.messages.pedantic
        && arguments.shared.dialect == Some(Dialect::Extended)
    {
        "`--pedantic` refuses all that `--dialect=extended` adds"
    } else if arguments.shared.optimisation.venus
        && (matches!(emit, OutputKind::Obj | OutputKind::Exe)
            || output.debug
            || linking.runtime.is_some())
    {
        "Venus reads only plain assembly, so `--venus` makes no object or executable, and takes no `-g` or `--runtime`"
    } else if !links && (linking.runtime.is_some() || linking.linker.is_some()) {
        "`--runtime` and `--linker` need `--emit=exe`"
    } else if !matches!(emit, OutputKind::Asm | OutputKind::Exe)
        && arguments.c.is_none()
        && (output.debug || output.verbose_asm)
    {
        let flag = arguments.as_typed(if output.debug { "-g" } else { "--verbose-asm" });
        &format!("`{flag}` needs `--emit=asm` or `--emit=exe`")
    } else {
        return Ok(());
    };
    Err(Arguments::error(message))
}

fn refuse_other_machine(arguments: &Arguments, isa: backend::Isa) -> Result<(), clap::Error> {
    let message = match arguments.shared.optimisation.mabi.as_deref() {
        Some(abi) if abi != isa.abi() => format!(
            "`-mabi={abi}` does not suit `-march={isa}`, for which the convention is `{}`",
            isa.abi()
        ),
        _ if arguments.c.is_some() && isa.xlen() == 32 => {
            "C is compiled for RV64 only, since its types have the sizes of LP64".to_owned()
        }
        _ => return Ok(()),
    };
    Err(Arguments::error(message))
}

fn level(arguments: &Arguments) -> OptLevel {
    let chosen = &arguments.shared.optimisation;
    let links_whole_program = matches!(&arguments.task, Task::Cc(it) if it.stage == Stage::Link)
        && arguments.c.as_ref().is_some_and(|it| it.optimises_at_link);
    match chosen.level {
        None if chosen.cheap_passes => OptLevel::O1,
        // Many a Makefile gives its `-O` only to the compiler.
        None if links_whole_program => OptLevel::O2,
        None if !matches!(arguments.task, Task::Compile | Task::Cc(_)) => OptLevel::O2,
        None | Some(0) => OptLevel::O0,
        // The judge asks for the best code with `-O1`.
        Some(1) if !arguments.is_run_by_judge => OptLevel::O1,
        Some(_) => OptLevel::O2,
    }
}

fn backend_options(arguments: &Arguments, level: OptLevel) -> backend::Options {
    let chosen = &arguments.shared.optimisation;
    let mut options = backend::Options::for_level(level);
    options.venus = chosen.venus;
    let of_venus = || "rv32im".parse().expect("it is an ISA");
    options.isa = chosen
        .march
        .or(chosen.venus.then(of_venus))
        .or(arguments.shared.course.map(Course::isa))
        .unwrap_or_default();
    options.core = chosen.mtune.or(chosen.mcpu).unwrap_or_default();
    options.allocator = chosen.regalloc.unwrap_or(options.allocator);
    options.position_independent = arguments
        .c
        .as_ref()
        .is_some_and(|it| it.is_position_independent);
    options.verify = chosen.verify_each;
    options.threads = chosen.threads.unwrap_or(options.threads);
    options.jobs = match arguments.task {
        // These share their cases among the processors.
        Task::Test(_) | Task::Bench(_) => Jobs::ONE,
        _ => arguments.jobs.map_or(Jobs::ALL, Jobs::new),
    };
    options
}

fn pipeline(names: &str, registry: &Registry) -> Result<Pipeline, clap::Error> {
    registry.parse_pipeline(names).map_err(|unknown| {
        if unknown.option_of.is_some() {
            return Arguments::error(unknown.to_string());
        }
        if backend::PASSES.iter().any(|pass| pass.name == unknown.name) {
            let name = unknown.name;
            return Arguments::error(format!(
                "`{name}` is a pass of the back end, which `--passes` does not choose"
            ));
        }
        unknown_pass(&unknown.name, unknown.nearest)
    })
}

/// Looks up `all`, `cse` or `cse#2` among the passes of the middle end and the back end.
fn selectors(words: &[String], registry: &Registry) -> Result<Vec<Selector>, clap::Error> {
    let known = all_passes(registry).map(|pass| pass.name);
    let find = |name: &str| {
        let found = known.clone().find(|&it| it == name);
        found.ok_or_else(|| unknown_pass(name, nearest_name(name, known.clone())))
    };
    let select = |word: &String| match word.split_once('#') {
        None if word == "all" => Ok(Selector::Every),
        None => find(word).map(Selector::Pass),
        Some((name, number)) => match number.parse() {
            Ok(number @ 1..) => Ok(Selector::Run(find(name)?, number)),
            _ => Err(Arguments::error(format!(
                "`{word}` names no run of a pass; the first is `{name}#1`"
            ))),
        },
    };
    words.iter().map(select).collect()
}

/// Checks that `--disable-pass` names only what can be left out.
fn droppable(selectors: Vec<Selector>, pipeline: &Pipeline) -> Result<Vec<Selector>, clap::Error> {
    let planned = pipeline.passes().iter().map(|pass| pass.info());
    let planned = planned.chain(backend::PASSES.iter().copied());
    for &selector in &selectors {
        let (Selector::Pass(name) | Selector::Run(name, _)) = selector else {
            continue;
        };
        let runs: Vec<_> = planned.clone().filter(|pass| pass.name == name).collect();
        if runs.iter().any(|pass| !pass.optional) {
            return Err(Arguments::error(format!(
                "pass `{name}` cannot be left out"
            )));
        }
        if matches!(selector, Selector::Run(_, number) if number > runs.len()) {
            let runs = runs.len();
            return Err(Arguments::error(format!(
                "there is no `{selector}`: the runs of `{name}` in the pipeline number {runs}"
            )));
        }
    }
    Ok(selectors)
}

fn unknown_pass(name: &str, nearest: Option<&str>) -> clap::Error {
    Arguments::error(match nearest {
        Some(nearest) => format!("there is no pass `{name}`; did you mean `{nearest}`?"),
        None => format!("there is no pass `{name}`; `--list-passes` shows them all"),
    })
}

/// The file that `-o` names or implies.
fn product(arguments: &Arguments, emit: OutputKind, input: Option<&Path>) -> Option<PathBuf> {
    if let Task::Cc(_) = arguments.task {
        return None;
    }
    match (&arguments.output.path, input.and_then(Path::file_name)) {
        (Some(path), _) if path == "-" => None,
        (Some(path), _) => Some(path.clone()),
        (None, Some(name)) if arguments.output.assembly_file => {
            Some(Path::new(name).with_extension("s"))
        }
        (None, name) if emit == OutputKind::Obj => {
            Some(Path::new(name.unwrap_or("a".as_ref())).with_extension("o"))
        }
        (None, _) if emit == OutputKind::Exe => Some(PathBuf::from("a.out")),
        (None, _) => None,
    }
}
