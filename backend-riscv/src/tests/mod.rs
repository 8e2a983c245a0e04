//! Tests of the back end as a whole, on random IR that no front end would write.
//!
//! `SYSYC_SEEDS=N` tries more programs than the default.

mod checkers;
mod linkage;
mod random_code;
mod random_intrinsics;
mod random_module;
#[path = "../../../testsuite/src/tools.rs"]
mod tools;

use crate::mir::RegSet;
use crate::{Allocator, Core, MachineModule, Options, compile};
use random_module::random_module;
use std::process::Command;
use sysyc_middle::interpreter::{Fault, Host, Interpreter, Memory};
use sysyc_middle::ir::{Constant, Module, parse, verify};
use sysyc_middle::pass::{OptLevel, PassManager, Registry};
use sysyc_simulator::{self as simulator, Call, Simulator};

const LINKER: &str = "riscv64-linux-gnu-gcc";
const EMULATOR: &str = "qemu-riscv64";

fn seeds(default: u64) -> std::ops::Range<u64> {
    0..std::env::var("SYSYC_SEEDS").map_or(default, |text| text.parse().expect("a number"))
}

/// Options with the checkers on. The low bits of `seed` choose the others.
fn options_for(seed: u64, allocator: Allocator) -> Options {
    // `t0` and `t1` and their float twins are always there, since arguments can fill all of `a0`-`a7`.
    let register_sets = [
        RegSet::from_masks(0x0000_00e0, 0x0000_0007), // three temporaries
        RegSet::from_masks(0x0000_0560, 0x0000_0503), // two, with `s0` and `a0`
        RegSet::from_masks(0x0004_0f62, 0x0000_0f03), // two, with `ra`, some saved and some arguments
        crate::target::abi::ALLOCATABLE,
    ];
    let march = if seed & 4 == 0 {
        "rv64gc"
    } else {
        "rv64gc_zba_zbb"
    };
    Options {
        allocatable: register_sets[seed as usize % 4],
        isa: march.parse().unwrap(),
        core: if seed & 8 == 0 { Core::Boom } else { Core::U74 },
        optimize: !seed.is_multiple_of(5),
        verify: true,
        position_independent: seed & 16 != 0,
        allocator,
        ..Options::default()
    }
}

#[test]
fn both_allocators_satisfy_the_checker_with_few_registers() {
    for seed in seeds(200) {
        let module = random_module(seed);
        verify(&module).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        for allocator in [Allocator::Linear, Allocator::Coloring] {
            if let Err(error) = compile(&module, &options_for(seed, allocator), &mut ()) {
                panic!("seed {seed}, {allocator}: {error}");
            }
        }
    }
}

#[test]
fn code_may_end_anywhere_on_a_page() {
    for calls in 990..1030 {
        let text = format!(
            "@g = global [4 x i32] {{1}}\n\
             define void @f() {{\nentry:\nret void\n}}\n\
             define i32 @main() {{\nentry:\n{}%status = load i32, @g\nret i32 %status\n}}",
            "call void @f()\n".repeat(calls)
        );
        let module = parse(&text).unwrap();
        let machine = compile(&module, &Options::default(), &mut ()).unwrap();
        let executable = machine.executable().unwrap();
        let outcome = Simulator::new(executable.program()).run(&mut ());
        assert_eq!(outcome.unwrap().status, 1, "{calls} calls");
    }
}

#[test]
fn machine_code_prints_what_the_interpreter_does() {
    let has_qemu = !tools::skips("random IR under QEMU", &[LINKER, EMULATOR]);
    for seed in seeds(60) {
        let module = random_module(seed);
        let allocator = if seed % 3 == 0 {
            Allocator::Linear
        } else {
            Allocator::Coloring
        };
        let machine = compile(&module, &options_for(seed, allocator), &mut ()).unwrap();
        let expected = interpret(&module);
        assert_eq!(simulate(&machine), expected, "seed {seed}");
        if has_qemu {
            let assembly = machine.assembly().into_bytes();
            assert_eq!(emulate("test.s", &assembly), expected, "seed {seed}");
            if seed % 4 == 3 {
                assert_eq!(
                    emulate("test.o", &machine.object()),
                    expected,
                    "seed {seed}"
                );
            }
        }
    }
}

/// No front end writes such modules, so they try the passes of the middle end too.
#[test]
fn optimised_modules_print_the_same() {
    for seed in seeds(100) {
        let (mut module, options) = (random_module(seed), options_for(seed, Allocator::Coloring));
        let (expected, target) = (interpret(&module), options.target());
        let pipeline = Registry::default().pipeline(OptLevel::O2);
        let outcome =
            PassManager::new(&target)
                .verify_each(true)
                .run(&pipeline, &mut module, &mut ());
        outcome.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let reread = parse(&module.to_string()).unwrap();
        assert_eq!(interpret(&reread), expected, "seed {seed}");
        let machine = compile(&reread, &options, &mut ()).unwrap();
        assert_eq!(simulate(&machine), expected, "seed {seed}");
    }
}

/// Collects what `putchar` is given.
struct Output(String);

impl Host for Output {
    fn call(
        &mut self,
        _: &str,
        arguments: &[Constant],
        _: &mut Memory,
    ) -> Result<Option<Constant>, Fault> {
        self.0.push(char::from(arguments[0].as_i32() as u8));
        Ok(Some(arguments[0]))
    }
}

impl simulator::Host for Output {
    fn call(&mut self, name: &str, call: &mut Call<'_>) -> Result<(), simulator::Fault> {
        if let Some(outcome) = call.move_or_set(name) {
            return outcome;
        }
        let character = call.word(0)?;
        self.0.push(char::from(character as u8));
        call.return_int(character as i32);
        Ok(())
    }
}

fn simulate(machine: &MachineModule) -> String {
    let (executable, mut output) = (machine.executable().unwrap(), Output(String::new()));
    let outcome = Simulator::new(executable.program()).run(&mut output);
    assert_eq!(outcome.unwrap().status, 0);
    output.0
}

fn interpret(module: &Module) -> String {
    let mut output = Output(String::new());
    let main = module.function_named("main").unwrap();
    Interpreter::new(module)
        .run(main, &[], &mut output)
        .unwrap();
    output.0
}

fn emulate(name: &str, contents: &[u8]) -> String {
    let folder = tempfile::tempdir().unwrap();
    let (source, program) = (folder.path().join(name), folder.path().join("test"));
    std::fs::write(&source, contents).unwrap();
    let linked = Command::new(LINKER)
        .arg("-static")
        .arg(&source)
        .arg("-o")
        .arg(&program)
        .status();
    assert!(linked.unwrap().success());
    let run = Command::new(EMULATOR).arg(&program).output().unwrap();
    assert!(run.status.success(), "{}", run.status);
    String::from_utf8(run.stdout).unwrap()
}
