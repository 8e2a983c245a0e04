//! Files that the release wrote open whole, and mean what they meant.

use std::fs;

use libtest_mimic::{Failed, Trial};
use sysyc_testsuite::{GCC, QEMU, compiler, find_files, program_test, tools};

use crate::scratch::{Scratch, released};

/// Saved results of `sysyc bench`.
#[derive(Clone, Copy)]
struct Baseline {
    file: &'static str,
    case: &'static str,
    /// How it was measured.
    options: &'static [&'static str],
    /// The saved time, in the unit of the table: cycles or milliseconds.
    time: f64,
    needs: &'static [&'static str],
}

const BASELINES: [Baseline; 5] = [
    Baseline {
        file: "modelled.json",
        case: "sort",
        options: &[],
        time: 610.0,
        needs: &[],
    },
    Baseline {
        file: "ablated.json",
        case: "gcd",
        options: &["--core=u74"],
        time: 533.0,
        needs: &[],
    },
    Baseline {
        file: "clocked.json",
        case: "gcd",
        options: &["--runner=interp"],
        time: 0.002,
        needs: &[],
    },
    Baseline {
        file: "startup.json",
        case: "gcd",
        options: &["--with-startup"],
        time: 2289.0,
        needs: &[GCC],
    },
    Baseline {
        file: "command.json",
        case: "gcd",
        options: &["--runner=qemu-riscv64 {exe}"],
        time: 155.022,
        needs: &[GCC, QEMU],
    },
];

pub(crate) fn trials() -> Vec<Trial> {
    let names = |extension| {
        let paths = find_files(&released("programs"), &[extension]);
        assert!(!paths.is_empty(), "there is no `.{extension}` file");
        let stems = paths
            .into_iter()
            .filter_map(|it| Some(it.file_stem()?.to_str()?.to_owned()));
        stems.map(move |it| (format!("{it}.{extension}"), it))
    };
    let ir = names("ir").map(|(file, stem)| Trial::test(file, move || ir_text(&stem)));
    let profiles = names("profile").map(|(file, stem)| Trial::test(file, move || profile(&stem)));
    let baselines = BASELINES.map(|it| {
        Trial::test(it.file, move || baseline(it))
            .with_ignored_flag(tools::skips(it.file, it.needs))
    });
    ir.chain(profiles).chain(baselines).collect()
}

/// `stem` is `PROGRAM.HOW`, and the file must do what `PROGRAM` does.
fn ir_text(stem: &str) -> Result<(), Failed> {
    let (scratch, file) = (Scratch::new()?, format!("{stem}.ir"));
    let text = fs::read_to_string(scratch.path(&file))?;
    // A later release may say more when it prints the module, but it may not lose a word.
    let printed = scratch.sysyc(&format!("--emit=ir {file}"))?.stdout;
    let mut kept = words(&printed);
    if let Some(lost) = words(&text).find(|&word| !kept.any(|it| it == word)) {
        return Err(format!("`{lost}` is lost from:\n{printed}").into());
    }

    let (program, _) = stem.split_once('.').ok_or("the name has no dot")?;
    for extension in ["in", "out"] {
        let [from, to] = [program, stem].map(|it| scratch.path(&format!("{it}.{extension}")));
        fs::copy(from, to)?;
    }
    let isa = if text.contains("= vector ") {
        "rv64gcv"
    } else {
        "rv64gc"
    };
    let rest = text.lines().find_map(|it| it.strip_prefix("; go on with "));
    for options in ["-O0 --runner=interp", "-O0", "-O2"]
        .into_iter()
        .chain(rest)
    {
        let options = format!("{options} --verify-each -march={isa}");
        program_test::test(&scratch.path(&file), &options, None)?;
    }
    Ok(())
}

/// The words of IR text, without its comments.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().filter(|it| !it.starts_with(';'));
    lines
        .flat_map(|it| it.split([' ', ',']))
        .filter(|it| !it.is_empty())
}

/// Every branch gets the odds that the release gave it, and the program still does the same.
fn profile(program: &str) -> Result<(), Failed> {
    let odds = |ir: &str| -> Vec<String> {
        let odds = ir.lines().filter_map(|it| it.split_once(", odds "));
        odds.map(|(_, it)| it.to_owned()).collect()
    };
    let scratch = Scratch::new()?;
    let expected = odds(&fs::read_to_string(
        scratch.path(&format!("{program}.odds.ir")),
    )?);
    let options = format!("{program}.sy --profile-use={program}.profile");
    let compiled = scratch.sysyc(&format!("--emit=ir {options}"))?;
    assert_eq!(compiled.stderr, "");
    assert!(!expected.is_empty());
    assert_eq!(odds(&compiled.stdout), expected);
    scratch.sysyc(&format!("test {options}")).map(drop)
}

/// The ratio in the table is the saved time over the new one, but for the rounding of both.
fn baseline(baseline: Baseline) -> Result<(), Failed> {
    const ROUNDING: f64 = 0.000_501;
    let mut bench = compiler::command();
    bench.args([
        "bench",
        &format!("{}.sy", baseline.case),
        "--baseline",
        baseline.file,
    ]);
    let report = Scratch::new()?.run(bench.args(baseline.options), 0)?;
    let row = report
        .stdout
        .lines()
        .find_map(|it| it.strip_prefix(baseline.case));
    let row = row.ok_or("the case has no row")?.replace(',', "");
    let figures: Vec<f64> = row
        .split_whitespace()
        .filter_map(|it| it.parse().ok())
        .collect();
    let [time, .., ratio] = figures[..] else {
        return Err(report.stdout.into());
    };
    let [least, most] = [-ROUNDING, ROUNDING].map(|error| (time + error) * (ratio + error));
    assert!((least..=most).contains(&baseline.time), "{}", report.stdout);
    Ok(())
}
