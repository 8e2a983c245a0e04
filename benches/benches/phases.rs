//! The time that each phase of the compiler takes, apart from the others.

use criterion::measurement::WallTime;
use criterion::{BatchSize, BenchmarkGroup, Criterion, Throughput};
use sysyc_backend_riscv as backend;
use sysyc_frontend::{Diagnostics, Source, check, lex, lower, parse};
use sysyc_middle::ir::Module;
use sysyc_middle::pass::{OptLevel, PassManager, Registry};

type Group<'a> = BenchmarkGroup<'a, WallTime>;

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    let workloads = [
        ("everyday", sysyc_benches::everyday_programs()),
        ("long-function", vec![sysyc_benches::long_function(1000)]),
    ];
    for (name, sources) in &workloads {
        let mut group = criterion.benchmark_group(*name);
        let bytes: usize = sources.iter().map(|source| source.text().len()).sum();
        group.throughput(Throughput::Bytes(bytes as u64));
        let lowered = front_end(&mut group, sources);
        optimise(&mut group, "optimise-O1", OptLevel::O1, &lowered);
        let optimised = optimise(&mut group, "optimise-O2", OptLevel::O2, &lowered);
        back_end(&mut group, &lowered, &optimised);
    }
    criterion.final_summary();
}

/// Measures `run` over all of `inputs`, and returns its outputs for the next phase.
fn phase<'i, I, O>(
    group: &mut Group<'_>,
    name: &str,
    inputs: &'i [I],
    run: impl Fn(&'i I) -> O,
) -> Vec<O> {
    let run_all = || inputs.iter().map(&run).collect();
    group.bench_function(name, |bencher| bencher.iter(run_all));
    run_all()
}

fn front_end(group: &mut Group<'_>, sources: &[Source]) -> Vec<Module> {
    let tokens = phase(group, "lex", sources, |it| {
        lex(it, &mut Diagnostics::default())
    });
    let trees = phase(group, "parse", &tokens, |it| {
        parse(it, &mut Diagnostics::default()).unwrap()
    });
    let programs = phase(group, "check", &trees, |it| {
        check(it, &mut Diagnostics::default()).unwrap()
    });
    phase(group, "lower", &programs, lower)
}

fn optimise(group: &mut Group<'_>, name: &str, level: OptLevel, modules: &[Module]) -> Vec<Module> {
    let target = backend::Options::default().target();
    let pipeline = Registry::default().pipeline(level);
    let run_all = |mut modules: Vec<Module>| {
        for module in &mut modules {
            PassManager::new(&target)
                .run(&pipeline, module, &mut ())
                .unwrap();
        }
        modules
    };
    group.bench_function(name, |bencher| {
        bencher.iter_batched(|| modules.to_vec(), run_all, BatchSize::LargeInput)
    });
    run_all(modules.to_vec())
}

fn back_end(group: &mut Group<'_>, lowered: &[Module], optimised: &[Module]) {
    let compiler = |level| {
        let options = backend::Options::for_level(level);
        move |module| backend::compile(module, &options, &mut ()).unwrap()
    };
    phase(group, "back-end-O0", lowered, compiler(OptLevel::O0));
    phase(group, "back-end-linear", optimised, compiler(OptLevel::O1));
    let machine_code = phase(
        group,
        "back-end-coloring",
        optimised,
        compiler(OptLevel::O2),
    );
    phase(
        group,
        "emit",
        &machine_code,
        backend::MachineModule::assembly,
    );
}
