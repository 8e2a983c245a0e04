//! Grows programs tenfold in each shape, and shows how `-O2`'s time and peak memory follow.
//!
//! `cargo bench --bench growth [-- SHAPE...]` fails if either grows more than fifteenfold, and names
//! the phases that took longest. Each compilation is a process of its own, since a process has only
//! one peak. Time is processor time. Both come from Linux's `/proc`.

use std::collections::BTreeMap;
use std::process::{Command, ExitCode};
use std::time::Duration;
use std::{env, fs};

use sysyc_backend_riscv::Options;
use sysyc_benches::shapes::{CROSSED_SHAPES, SHAPES, Shape};
use sysyc_frontend::Diagnostics;
use sysyc_middle::pass::{Observer, OptLevel, PassInfo, PassManager, Registry, Report};

/// The one that `sysyc` uses.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const GROWTH: usize = 10;
/// Leaves room for a logarithm and for caches, but none for a square.
const MAX_RATIO: f64 = 15.0;
/// The time of the smaller program: long enough that fixed costs hide nothing.
const BASE_SECONDS: f64 = 0.1;
const FIRST_SIZE: usize = 16;
/// Each size is measured this often, and the quickest counts.
const REPEATS: usize = 3;

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let names: Vec<_> = arguments.iter().filter(|it| !it.starts_with('-')).collect();
    let all = || SHAPES.iter().chain(&CROSSED_SHAPES);
    let find = |name: &str| all().find(|it| it.name == name).expect("no such shape");
    if arguments.iter().any(|it| it == "--measure") {
        report(find(names[0]), names[1].parse().expect("a size"));
        return ExitCode::SUCCESS;
    }
    // Under `cargo test`, only see that each shape compiles.
    if !arguments.iter().any(|it| it == "--bench") {
        all().for_each(|shape| drop(measure(shape, FIRST_SIZE)));
        return ExitCode::SUCCESS;
    }
    let shapes: Vec<_> = match names.is_empty() {
        true => all().collect(),
        false => names.iter().map(|name| find(name)).collect(),
    };
    println!(
        "shape           size  seconds: 1x    10x  ratio   MiB: 1x    10x  ratio  slowest at 10x"
    );
    match shapes
        .into_iter()
        .filter(|shape| !grows_linearly(shape))
        .count()
    {
        0 => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    }
}

struct Cost {
    seconds: f64,
    mebibytes: f64,
    slowest: String,
}

fn grows_linearly(shape: &Shape) -> bool {
    let size = base_size(shape);
    // The small program is run as many times more as it is smaller. Otherwise it could slip
    // between the disturbances that the large one must sit through. They take turns, so that a
    // machine whose speed drifts treats both alike.
    let (small, large): (Vec<_>, Vec<_>) = (0..REPEATS)
        .map(|_| {
            (
                mean_cost(shape, size, GROWTH),
                measure(shape, size * GROWTH),
            )
        })
        .unzip();
    let (small, large) = (quickest(small), quickest(large));
    let (time, memory) = (
        large.seconds / small.seconds,
        large.mebibytes / small.mebibytes,
    );
    println!(
        "{:<13} {size:>6} {:>12.3} {:>6.2} {time:>6.1} {:>9.1} {:>6.1} {memory:>6.1}  {}",
        shape.name, small.seconds, large.seconds, small.mebibytes, large.mebibytes, large.slowest
    );
    time <= MAX_RATIO && memory <= MAX_RATIO
}

fn quickest(costs: impl IntoIterator<Item = Cost>) -> Cost {
    let costs = costs.into_iter();
    costs
        .min_by(|a, b| a.seconds.total_cmp(&b.seconds))
        .expect("it ran")
}

fn mean_cost(shape: &Shape, size: usize, runs: usize) -> Cost {
    let mut cost = measure(shape, size);
    let others: f64 = (1..runs).map(|_| measure(shape, size).seconds).sum();
    cost.seconds = (cost.seconds + others) / runs as f64;
    cost
}

fn base_size(shape: &Shape) -> usize {
    let mut size = FIRST_SIZE;
    loop {
        let seconds = quickest((0..REPEATS).map(|_| measure(shape, size))).seconds;
        if seconds > BASE_SECONDS / 2.0 {
            return ((size as f64 * BASE_SECONDS / seconds) as usize).max(1);
        }
        size *= 2;
    }
}

fn measure(shape: &Shape, size: usize) -> Cost {
    let mut command = Command::new(env::current_exe().expect("the benchmark has a path"));
    command.args(["--measure", shape.name, &size.to_string()]);
    let output = command.output().expect("the benchmark can start itself");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let text = String::from_utf8_lossy(&output.stdout);
    let lines: Vec<_> = text.lines().collect();
    let number = |line: usize| lines[line].parse::<f64>().expect("a number");
    Cost {
        seconds: number(0) / 1e9,
        mebibytes: number(1) / 1024.0,
        slowest: lines[2].to_owned(),
    }
}

/// Compiles one program, and prints nanoseconds, peak kibibytes and the slowest passes.
fn report(shape: &Shape, size: usize) {
    let source = shape.program(size);
    let start = processor_nanoseconds();
    let mut module = sysyc_frontend::compile(&source, &mut Diagnostics::default()).expect("valid");
    let options = Options::for_level(OptLevel::O2);
    let (pipeline, mut times) = (Registry::default().pipeline(OptLevel::O2), Times::default());
    PassManager::new(&options.target())
        .run(&pipeline, &mut module, &mut times)
        .expect("no fault");
    let machine = sysyc_backend_riscv::compile(&module, &options, &mut times).expect("no fault");
    std::hint::black_box(machine.assembly());
    println!("{}", processor_nanoseconds() - start);
    println!("{}", number_after("/proc/self/status", "VmHWM:"));
    println!("{}", times.slowest());
}

fn processor_nanoseconds() -> u64 {
    // The kernel brings the figure up to date when it schedules.
    std::thread::yield_now();
    number_after("/proc/self/schedstat", "")
}

fn number_after(path: &str, label: &str) -> u64 {
    let text = fs::read_to_string(path).expect("this benchmark needs Linux");
    let word = text
        .split_once(label)
        .and_then(|(_, rest)| rest.split_whitespace().next());
    word.and_then(|it| it.parse().ok())
        .expect("the kernel gives a number")
}

#[derive(Default)]
struct Times(BTreeMap<&'static str, Duration>);

impl<Unit> Observer<Unit> for Times {
    fn wants_changes(&self) -> bool {
        false
    }

    fn after(&mut self, pass: PassInfo, _: &Unit, report: &Report) {
        *self.0.entry(pass.name).or_default() += report.elapsed;
    }
}

impl Times {
    /// With their shares of the time of all passes.
    fn slowest(&self) -> String {
        const SHOWN: usize = 4;
        let total: Duration = self.0.values().sum();
        let mut times: Vec<_> = self.0.iter().collect();
        times.sort_by_key(|(_, time)| std::cmp::Reverse(**time));
        let shares = (times.iter().take(SHOWN))
            .map(|(name, time)| format!("{name} {:.0}%", 100.0 * time.div_duration_f64(total)));
        shares.collect::<Vec<_>>().join(", ")
    }
}
