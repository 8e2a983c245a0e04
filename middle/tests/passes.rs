//! The pass manager and the registry, as a program with passes of its own sees them.

use sysyc_middle::GenericTarget;
use sysyc_middle::ir::{self, Function, Module};
use sysyc_middle::pass::{
    Context, Jobs, Observer, OptLevel, Pass, PassInfo, PassManager, PassOption, Registry, Report,
};

/// `instcombine` changes only `@callee`.
const PROGRAM: &str = "
define i32 @callee(i32 %x) {
entry:
  %same = add i32 %x, 0
  ret i32 %same
}
define i32 @caller(i32 %x) {
entry:
  %y = call i32 @callee(i32 %x)
  ret i32 %y
}";

const STEP: PassOption = PassOption::new("step", 1);

fn visit(_: &mut Function, context: &mut Context) {
    context.count("visits", context.option(STEP) as usize);
}

/// What each run of a pass named `visit` counted.
#[derive(Default)]
struct Visits(Vec<u64>);

impl Observer<Module> for Visits {
    fn after(&mut self, pass: PassInfo, _: &Module, report: &Report) {
        if pass.name == "visit" {
            self.0.push(report.counts.iter().map(|it| it.1).sum());
        }
    }
}

fn visits(pass: Pass, passes: &str, program: &str) -> Vec<u64> {
    let mut registry = Registry::default();
    registry.register(pass.with_options(&[STEP]));
    let pipeline = registry.parse_pipeline(passes).unwrap();
    let (mut module, mut visits) = (ir::parse(program).unwrap(), Visits::default());
    let manager = PassManager::new(&GenericTarget);
    manager.run(&pipeline, &mut module, &mut visits).unwrap();
    visits.0
}

const VISIT: Pass = Pass::function("visit", "Counts functions", visit);

#[test]
fn an_idempotent_pass_skips_the_functions_that_have_not_changed() {
    let passes = "dce,visit,visit,instcombine,visit";
    assert_eq!(visits(VISIT.idempotent(), passes, PROGRAM), [2, 0, 1]);
    assert_eq!(visits(VISIT, passes, PROGRAM), [2, 2, 2]);
}

#[test]
fn new_effects_of_a_callee_are_a_change() {
    let storing = "%old = load i32, @g\n  store i32 %old, @g\n  ret i32 %same";
    let program = format!(
        "@g = global i32 {{0}}{}",
        PROGRAM.replace("ret i32 %same", storing)
    );
    let passes = "dce,visit,dse,visit";
    assert_eq!(visits(VISIT.idempotent(), passes, &program), [2, 2]);
    // One that reads neither the facts nor other bodies cannot tell.
    assert_eq!(
        visits(VISIT.idempotent().isolated(), passes, &program),
        [2, 1]
    );
    let asking = Pass::function("visit", "Asks for facts", |function, context| {
        context.program(function);
        visit(function, context);
    });
    assert_eq!(
        visits(asking.idempotent().isolated(), passes, &program),
        [2, 2]
    );
}

#[test]
fn other_options_make_another_pass() {
    let passes = "visit,visit<step=5>,visit<step=5>";
    assert_eq!(visits(VISIT.idempotent(), passes, PROGRAM)[..2], [2, 10]);
}

#[test]
fn a_pass_can_follow_one_that_the_levels_no_longer_run() {
    let mut registry = Registry::default();
    registry.register_after("loop-sink", VISIT).unwrap();
    let pipeline = registry.pipeline(OptLevel::O2).to_string();
    assert!(
        pipeline.contains("loop-hoist,visit,recurrences"),
        "{pipeline}"
    );
}

/// A cycle around a nest of 64 loops is not taken for a loop, and so gets no preheader.
#[test]
fn a_closed_form_is_not_merged_into_the_head_of_a_cycle() {
    let mut text = String::from(
        "declare i32 @again(i32)
         define void @f(i32 %n) {
         entry:
           br halve
         halve:
           %i = phi i32 [0, entry], [%next, halve]
           %x = phi i32 [%n, entry], [%half, halve]
           %half = sdiv i32 %x, 2
           %next = add i32 %i, 1
           %more = icmp slt i32 %next, %n
           br %more, halve, head0\n",
    );
    for depth in 0..65 {
        let inner = depth + 1;
        text += &format!(
            "head{depth}:
               br head{inner}
             tail{inner}:
               %answer{depth} = call i32 @again(i32 %x)
               %again{depth} = icmp ne i32 %answer{depth}, 0
               br %again{depth}, head{depth}, tail{depth}\n"
        );
    }
    text += "head65:\n br tail65\n tail0:\n ret void\n}";
    let pipeline = Registry::default().parse_pipeline("recurrences").unwrap();
    let manager = PassManager::new(&GenericTarget).verify_each(true);
    let outcome = manager.run(&pipeline, &mut ir::parse(&text).unwrap(), &mut ());
    assert_eq!(outcome, Ok(()));
}

/// Runs `pass` on a module that is large enough for threads, in which each function has its own global.
fn run_on_large_module(pass: Pass, jobs: usize) -> Result<(), String> {
    let function = |number| {
        let stores = format!("store i32 0, @g{number}\n").repeat(1000 + number as usize);
        format!(
            "@g{number} = global i32\ndefine void @f{number}() {{\nentry:\n{stores}ret void\n}}\n"
        )
    };
    let mut module = ir::parse(&(0..50).map(function).collect::<String>()).unwrap();
    let manager = PassManager::with_jobs(&GenericTarget, Jobs::new(jobs.try_into().unwrap()));
    let outcome = manager.run(&[pass].into_iter().collect(), &mut module, &mut ());
    outcome.map_err(|it| it.to_string())
}

#[test]
fn the_first_function_that_fails_is_blamed_on_any_number_of_threads() {
    let crash = Pass::function("crash", "Panics", |function, _| {
        assert!(function.size() < 1020, "at {}", function.size())
    });
    for jobs in [1, 2, 5] {
        let message = run_on_large_module(crash.isolated(), jobs).unwrap_err();
        assert_eq!(message, "pass `crash` failed on function `f19`: at 1020");
    }
}

#[test]
fn on_any_thread_a_pass_sees_the_old_facts_and_on_request_its_own_edits() {
    let empty = Pass::function("empty", "Removes all stores", |function, context| {
        while function.size() > 1 {
            function.remove_inst(function.first_inst(function.entry()).unwrap());
        }
        let mut writers = |forgets: bool| {
            forgets.then(|| context.forget_program());
            let (facts, functions) = (context.program(function), context.module().functions());
            functions
                .filter(|&it| !facts.effects(it).writes.is_empty())
                .count()
        };
        assert_eq!([writers(false), writers(true)], [50, 49]);
    });
    for jobs in [1, 2, 5] {
        assert_eq!(run_on_large_module(empty.isolated(), jobs), Ok(()));
    }
}

#[test]
fn any_other_pass_sees_the_other_bodies_of_a_large_module() {
    let look = Pass::function("look", "Counts the bodies", |_, context| {
        assert_eq!(context.module().bodies().count(), 49)
    });
    assert_eq!(run_on_large_module(look, 2), Ok(()));
}
