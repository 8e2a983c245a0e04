//! Runs many cases at once: what `sysyc test` and `sysyc bench` have in common.

mod case;
mod header;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use indicatif::{ProgressBar, ProgressStyle};
use sysyc_frontend::Diagnostic;

pub use self::case::Case;
pub(crate) use self::header::Expectation;
use crate::arguments::Suite;
use crate::console::{Console, Failure};
use crate::tools::runner::{Built, Compiler, Finished, Launcher};

/// As much as the main thread has, so that what compiles there compiles here.
const STACK_BYTES: usize = 8 << 20;

/// The cases that the user asked for, each with a name of its own.
///
/// A name is the path below the folder that was given, so that saved results hold wherever that
/// folder lies. Only if two would share a name are whole paths used. No output may replace a
/// file that one of `compilers` would read for a case.
pub(crate) fn named_cases(
    suite: &Suite,
    compilers: &[Compiler],
    blesses: bool,
) -> Result<Vec<(String, Case)>, Failure> {
    let mut cases: Vec<(String, Case)> = Vec::new();
    let mut seen = BTreeSet::new();
    for place in &suite.places {
        let found = match compilers.iter().any(Compiler::reads_c) {
            true => Case::find_c(place),
            false if blesses => Case::find_unblessed(place),
            false => Case::find(place),
        };
        let found = found.map_err(|error| Failure::cannot_read(place, &error))?;
        let folder = if place.is_dir() && found.iter().all(|it| it.source() != place) {
            place
        } else {
            place.parent().unwrap_or(Path::new(""))
        };
        for case in found
            .into_iter()
            .filter(|it| seen.insert(it.source().to_owned()))
        {
            let below = case.source().strip_prefix(folder).unwrap_or(case.source());
            cases.push((name_of(&below.with_extension("")), case));
        }
    }
    if cases
        .iter()
        .map(|(name, _)| name)
        .collect::<BTreeSet<_>>()
        .len()
        < cases.len()
    {
        for (name, case) in &mut cases {
            *name = name_of(case.source());
        }
    }
    let sources: Vec<&Path> = cases.iter().map(|(_, case)| case.source()).collect();
    let data: Vec<PathBuf> = (sources.iter())
        .flat_map(|source| ["in", "out"].map(|it| source.with_extension(it)))
        .collect();
    for compiler in compilers {
        compiler.files().check(&sources, &data)?;
    }
    cases.retain(|(name, _)| suite.selects(name));
    if cases.is_empty() {
        let error = Diagnostic::error("there is no case to run");
        return Err(Failure::Environment(
            error.help("a case is NAME.sy or NAME.cl, or for `-x c` NAME.c or a folder NAME, with NAME.out and an optional NAME.in"),
        ));
    }
    Ok(cases)
}

/// A path that is not UTF-8 is quoted with escapes, so that no two look alike.
fn name_of(path: &Path) -> String {
    path.to_str()
        .map_or_else(|| format!("{path:?}"), str::to_owned)
}

/// Builds a case for `launcher`, or says in one line why that fails.
pub(crate) fn build(
    case: &Case,
    compiler: &Compiler,
    launcher: &Launcher,
    console: &Console,
) -> Result<Built, String> {
    let console = console.keeping_errors();
    let built = compiler.build(
        case.source(),
        &launcher.runner,
        launcher.limits.timeout,
        &console,
    );
    built.map_err(|failure| match (failure, console.first_error()) {
        (Failure::Refused, Some(error)) => error,
        (failure, Some(error)) => format!("{}: {error}", failure.summary()),
        (failure, None) => failure.summary(),
    })
}

/// Runs a case that has been built.
pub(crate) fn launch(
    case: &Case,
    program: &Built,
    launcher: &Launcher,
) -> Result<Finished, String> {
    let finished = launcher.run(program, Some(&case.input()?));
    finished.map_err(|stopped| stopped.summary(program.source.as_ref()))
}

/// The same, and checks its output.
pub(crate) fn judge(case: &Case, program: &Built, launcher: &Launcher) -> Result<Finished, String> {
    let finished = launch(case, program, launcher)?;
    case.check(&finished.output, finished.status)?;
    Ok(finished)
}

/// Does `work` on each item in several threads, with a progress bar if there is a terminal to show
/// it. The results are in the order of the items.
pub(crate) fn in_parallel<T: Sync, R: Send + Sync>(
    items: &[T],
    jobs: Option<NonZeroUsize>,
    work: impl Fn(&T, &ProgressBar) -> R + Sync,
) -> Result<Vec<R>, Failure> {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} {elapsed} {wide_msg}");
    let bar =
        ProgressBar::new(items.len() as u64).with_style(style.expect("the template is valid"));
    let results: Vec<OnceLock<R>> = items.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let worker = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for index in indices.take_while(|&it| it < items.len()) {
            results[index].get_or_init(|| work(&items[index], &bar));
            bar.inc(1);
        }
    };
    let jobs = jobs
        .or(thread::available_parallelism().ok())
        .map_or(1, NonZeroUsize::get);
    let started = thread::scope(|scope| {
        (0..jobs.min(items.len())).try_for_each(|_| {
            thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, worker)
                .map(drop)
        })
    });
    bar.finish_and_clear();
    started.map_err(|error| Failure::cannot("start a thread", &error))?;
    Ok(results
        .into_iter()
        .filter_map(OnceLock::into_inner)
        .collect())
}
