//! `sysyc test`: runs cases and says which fail.

mod examiner;
mod junit;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use sysyc_middle::pass::Registry;

use self::examiner::{Examiner, Success, Unstated};
use self::junit::Verdict;
use crate::arguments::{Arguments, Test};
use crate::console::{Console, Destination, Failure};
use crate::course::Form;
use crate::tools::runner::{Compiler, Launcher};
use crate::tools::suite::{in_parallel, named_cases};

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
    let cases = named_cases(
        &options.suite,
        std::slice::from_ref(&compiler),
        options.bless,
    )?;
    let examiner = Examiner {
        compiler: &compiler,
        launcher: &launcher,
        console,
        unstated: match arguments.shared.course {
            _ if options.bless => Unstated::Bless,
            Some(course) if course.form == Form::Operands => Unstated::Accept,
            _ => Unstated::Fail,
        },
    };
    let (failed, blessed) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let verdicts = in_parallel(&cases, options.suite.jobs, |(name, case), bar| {
        bar.set_message(format!("{} failed; {name}", failed.load(Ordering::Relaxed)));
        let start = Instant::now();
        let outcome = examiner.examine(case);
        blessed.fetch_add((outcome == Ok(Success::Blessed)).into(), Ordering::Relaxed);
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
    let blessed = blessed.into_inner();
    let written = if options.bless {
        format!(", {blessed} blessed")
    } else {
        String::new()
    };
    Destination::Stdout.write_text(&format!(
        "{failures}{} passed, {failed} failed{written}\n",
        cases.len() - failed - blessed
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
