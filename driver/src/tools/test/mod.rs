//! `sysyc test`: runs cases and says which fail.

mod junit;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use sysyc_middle::pass::Registry;

use self::junit::Verdict;
use crate::arguments::{Arguments, Test};
use crate::console::{Console, Destination, Failure};
use crate::tools::runner::{Compiler, Launcher};
use crate::tools::suite::{build, in_parallel, judge, named_cases};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

pub(crate) fn run(
    arguments: &Arguments,
    options: &Test,
    registry: &Registry,
    console: &Console,
) -> Result<(), Failure> {
    let launcher = Launcher::chosen(&options.running, Some(DEFAULT_TIMEOUT))?;
    let command = options.compiler.as_deref().unwrap_or_default();
    let compiler = Compiler::new(command, arguments, registry, &launcher)?;
    let cases = named_cases(&options.suite, std::slice::from_ref(&compiler))?;
    let failed = AtomicUsize::new(0);
    let verdicts = in_parallel(&cases, options.suite.jobs, |(name, case), bar| {
        bar.set_message(format!("{} failed; {name}", failed.load(Ordering::Relaxed)));
        let start = Instant::now();
        let outcome =
            build(case, &compiler, &launcher, console).and_then(|it| judge(case, &it, &launcher));
        failed.fetch_add(outcome.is_err().into(), Ordering::Relaxed);
        Verdict {
            name: name.clone(),
            elapsed: start.elapsed(),
            failure: outcome.err(),
        }
    })?;

    let failures = verdicts
        .iter()
        .zip(&cases)
        .filter_map(|(verdict, (_, case))| {
            Some(format!(
                "FAIL {}: {}\n",
                case.source().display(),
                verdict.failure.as_ref()?
            ))
        });
    let (failures, failed): (String, _) = (failures.collect(), failed.into_inner());
    Destination::Stdout.write_text(&format!(
        "{failures}{} passed, {failed} failed\n",
        cases.len() - failed
    ))?;
    if let Some(path) = &options.junit {
        Destination::File(path.clone()).write_text(&junit::report(&verdicts))?;
    }
    if failed > 0 {
        Err(Failure::Refused)
    } else {
        Ok(())
    }
}
