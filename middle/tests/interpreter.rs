//! The interpreter runs well-defined programs and stops the others.

use sysyc_middle::interpreter::{Fault, Interpreter};
use sysyc_middle::ir::parse;

fn run(text: &str) -> Result<i32, Fault> {
    let module = parse(text).unwrap();
    let interpreter = Interpreter::new(&module).max_steps(1000).check_reads(true);
    let outcome = interpreter.run(module.function_named("main").unwrap(), &[], &mut ());
    outcome
        .map(|it| it.unwrap().as_i32())
        .map_err(|trap| trap.fault)
}

fn run_body(body: &str) -> Result<i32, Fault> {
    let globals =
        "assume subscripts_in_range\n@grid = global [6 x i32] {3: 9}\n@fixed = constant i32";
    run(&format!(
        "{globals}\ndefine i32 @main() {{\nentry:\n{body}\n}}"
    ))
}

#[test]
fn runs_every_form() {
    assert_eq!(run(include_str!("data/every_form.ir")), Ok(6));
}

#[test]
fn phis_read_before_they_write() {
    let swap = "br loop
        loop: %a = phi i32 [1, entry], [%b, loop]  %b = phi i32 [2, entry], [%a, loop]
              %again = icmp eq i32 %a, 1  br %again, loop, done
        done: ret i32 %b";
    assert_eq!(run_body(swap), Ok(1));
}

#[test]
fn a_subscript_outside_its_dimension_faults_only_when_accessed() {
    let read = "%x = load i32, %p  ret i32 %x";
    assert_eq!(
        run_body(&format!("%p = elem @grid, 3, stride 4 {read}")),
        Ok(9)
    );
    let stray = "%p = elem @grid, 3, stride 4, extent 3";
    assert_eq!(run_body(&format!("{stray} ret i32 0")), Ok(0));
    assert_eq!(
        run_body(&format!("{stray} {read}")),
        Err(Fault::OutOfBounds)
    );
    let without_fact = format!(
        "@grid = global [6 x i32] {{3: 9}}\ndefine i32 @main() {{\nentry:\n{stray} {read}\n}}"
    );
    assert_eq!(run(&without_fact), Ok(9));
    let before = "%p = ptradd @fixed, -4";
    assert_eq!(
        run_body(&format!("{before} {read}")),
        Err(Fault::OutOfBounds)
    );
}

#[test]
fn stops_at_other_faults() {
    let unwritten = "%p = alloca i32  %x = load i32, %p  ret i32 %x";
    assert_eq!(run_body(unwritten), Err(Fault::Uninitialised));
    assert_eq!(
        run_body("store i32 1, @fixed  ret i32 0"),
        Err(Fault::WriteToConstant)
    );
    assert_eq!(run_body("br spin  spin: br spin"), Err(Fault::StepLimit));
}
