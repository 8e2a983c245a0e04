//! `sysyc bench`: times cases under several compilers, and compares them.
//!
//! `measure` gets one figure, `results` holds them all, and `report` sets them out.

mod measure;
mod report;
mod results;

use std::num::NonZeroUsize;
use std::time::Duration;

use sysyc_backend_riscv as backend;
use sysyc_frontend::{Code, Diagnostic};
use sysyc_middle::pass::Registry;

use self::measure::Stopwatch;
use self::report::Report;
use self::results::{Contender, Results};
use crate::arguments::{Arguments, Bench, Runner, Settings, is_same_file};
use crate::console::{Console, Destination, Failure};
use crate::tools::runner::{Compiler, Launcher};
use crate::tools::stored::Stored;
use crate::tools::suite::{in_parallel, named_cases};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

pub(crate) fn run(
    arguments: &Arguments,
    settings: &Settings,
    options: &Bench,
    registry: &Registry,
    console: &Console,
) -> Result<(), Failure> {
    let mut launcher = Launcher::chosen(&options.running, Some(DEFAULT_TIMEOUT))?;
    if launcher.runner == Runner::Simulator {
        let core = options.core.unwrap_or(settings.compilation.backend.core);
        launcher.core = Some(core);
        launcher.counts_startup = options.with_startup;
        console.report(None, settings.timing_warning(core));
    } else if options.core.is_some() {
        return Err(Arguments::error("`--core` needs the runner `sim`").into());
    } else if options.with_startup {
        return Err(Arguments::error("`--with-startup` needs the runner `sim`").into());
    }
    let mut results = Results {
        runner: launcher.runner.name().to_owned(),
        command: match &launcher.runner {
            Runner::Command(words) => Some(words.clone()),
            _ => None,
        },
        core: launcher.core.map(|it| it.to_string()),
        with_startup: options.with_startup,
        contenders: Vec::new(),
        ablations: Vec::new(),
    };
    let baseline = baseline(options, &results, console)?;

    // Each entrant's name and command.
    let mut entrants = vec![("sysyc".to_owned(), String::new())];
    entrants.extend(options.against.iter().map(|it| (it.clone(), it.clone())));
    let passes = if options.ablate {
        optional_passes(settings)
    } else {
        Vec::new()
    };
    entrants.extend(
        passes
            .iter()
            .map(|&it| (it.to_owned(), format!("--disable-pass={it}"))),
    );
    let compilers = entrants
        .iter()
        .map(|(_, command)| Compiler::new(command, arguments, registry, &launcher));
    let compilers = compilers.collect::<Result<Vec<_>, _>>()?;

    let cases = named_cases(&options.suite, &compilers, false)?;
    let runs: Vec<_> = compilers
        .iter()
        .flat_map(|compiler| cases.iter().map(move |case| (compiler, case)))
        .collect();
    // Runs that share the machine would disturb each other's clocks.
    let jobs = options
        .suite
        .jobs
        .or(launcher.core.is_none().then_some(NonZeroUsize::MIN));
    let stopwatch = Stopwatch::new(&launcher, options.repeats, console);
    let measurements = in_parallel(&runs, jobs, |&(compiler, (name, case)), bar| {
        bar.set_message(name.clone());
        stopwatch.measure(case, compiler)
    })?;
    for ((name, _), measurements) in entrants.into_iter().zip(measurements.chunks(cases.len())) {
        let names = cases.iter().map(|(name, _)| name.clone());
        let cases = names.zip(measurements.iter().cloned()).collect();
        results.contenders.push(Contender { name, cases });
    }
    results.ablations = results.contenders.split_off(1 + options.against.len());
    deliver(&results, baseline.as_ref(), options)
}

/// Our own figures from the saved results.
fn baseline(
    options: &Bench,
    current: &Results,
    console: &Console,
) -> Result<Option<Contender>, Failure> {
    let Some(path) = &options.baseline else {
        return Ok(None);
    };
    let saved = Results::open(path)?;
    let refuse =
        |reason| Failure::Environment(Diagnostic::error(format!("{} {reason}", path.display())));
    if let Some(reason) = saved.misfit(current) {
        return Err(refuse(reason));
    }
    if saved.command != current.command {
        let warning = Diagnostic::new(
            Code::RequestDoubt,
            format!(
                "{} does not say which command it was measured with",
                path.display()
            ),
        );
        console.report(None, [warning.help("`--save` records the command")]);
    }
    let own = saved
        .contenders
        .into_iter()
        .next()
        .ok_or_else(|| refuse("holds no results".to_owned()))?;
    let name = "baseline".to_owned();
    Ok(Some(Contender { name, ..own }))
}

/// The passes that can be left out, each once, in the order in which they first run.
fn optional_passes(settings: &Settings) -> Vec<&'static str> {
    let on_ir = settings
        .compilation
        .pipeline
        .passes()
        .iter()
        .map(|it| it.info());
    let on_machine = backend::PASSES
        .iter()
        .copied()
        .filter(|_| settings.compilation.backend.optimize);
    let mut names = Vec::new();
    for pass in on_ir.chain(on_machine) {
        if pass.optional && !names.contains(&pass.name) {
            names.push(pass.name);
        }
    }
    names
}

fn deliver(
    results: &Results,
    baseline: Option<&Contender>,
    options: &Bench,
) -> Result<(), Failure> {
    let own = &results.contenders[0];
    let mut report = Report::new(results, baseline);
    let absent = (baseline.iter().flat_map(|it| it.cases.keys()))
        .filter(|&case| options.suite.selects(case) && !own.cases.contains_key(case));
    report.notes.extend(
        absent.map(|case| format!("MISSING {case}: it is in the baseline, but not in this run")),
    );
    let regressions = (baseline.zip(options.fail_on_regression))
        .map_or(Vec::new(), |(baseline, percent)| {
            regressions(own, baseline, percent)
        });
    let verdict = if own.failures().next().is_some() {
        Err(Failure::Refused)
    } else if !regressions.is_empty() {
        Err(Failure::Regressed)
    } else {
        Ok(())
    };
    report.notes.extend(regressions);

    // Otherwise the next run would compare with the bad results, and pass.
    let kept = (options.save.as_deref()).filter(|path| {
        verdict.is_err() && (options.baseline.iter()).any(|it| is_same_file(path, it))
    });
    report.notes.extend(kept.map(|path| {
        format!(
            "NOT SAVED: {} is the baseline, and is kept after a failure or a regression",
            path.display()
        )
    }));
    Destination::Stdout.write_text(&report.to_string())?;
    let saved = match (&options.save, kept) {
        (Some(path), None) => results.save(path),
        _ => Ok(()),
    };
    if let Some(path) = &options.html {
        Destination::File(path.clone()).write_text(&report.page())?;
    }
    saved.and(verdict)
}

/// A note for each case that is more than `percent` slower than in the baseline.
fn regressions(own: &Contender, baseline: &Contender, percent: f64) -> Vec<String> {
    // A gate that compares nothing must not pass.
    if own.speed_over(baseline).next().is_none() {
        return vec!["REGRESSION: no case has a time both now and in the baseline".to_owned()];
    }
    let excesses =
        (baseline.speed_over(own)).map(|(case, slowness)| (case, 100.0 * (slowness - 1.0)));
    excesses
        .filter(|&(_, excess)| excess > percent)
        .map(|(case, excess)| format!("REGRESSION {case}: {excess:.2}% slower than the baseline"))
        .collect()
}
