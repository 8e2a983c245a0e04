//! Passes assume what a module states, and nothing else.
//!
//! Each case is one program, optimised with and without a statement. Where a program breaks an
//! assumption that it does not state, it must still give its result at every level.

use sysyc_middle::GenericTarget;
use sysyc_middle::interpreter::Interpreter;
use sysyc_middle::ir;
use sysyc_middle::pass::{OptLevel, PassManager, Registry};

fn optimised(text: &str, level: OptLevel) -> String {
    let mut module = ir::parse(text).unwrap();
    let manager = PassManager::new(&GenericTarget).verify_each(true);
    let pipeline = Registry::default().pipeline(level);
    manager.run(&pipeline, &mut module, &mut ()).unwrap();
    module.to_string()
}

/// Only with `statement` in the place of `FACT` may `-O2` remove `code`.
#[track_caller]
fn removes_only_with(statement: &str, code: &str, program: &str) {
    let cautious = optimised(&program.replace("FACT", ""), OptLevel::O2);
    assert!(cautious.contains(code), "{cautious}");
    let informed = optimised(&program.replace("FACT", statement), OptLevel::O2);
    assert!(!informed.contains(code), "{informed}");
}

/// `main` returns `expected` at every level, when `outside` then defines what `program` declares.
#[track_caller]
fn returns(expected: i32, program: &str, outside: &str) {
    for level in [OptLevel::O0, OptLevel::O1, OptLevel::O2] {
        let text = optimised(&program.replace("FACT", ""), level);
        let defined = text.lines().filter(|it| !it.starts_with("declare"));
        let joined: String = defined
            .chain([outside])
            .map(|it| format!("{it}\n"))
            .collect();
        let module = ir::parse(&joined).unwrap();
        let main = module.function_named("main").unwrap();
        let result = Interpreter::new(&module).run(main, &[], &mut ()).unwrap();
        assert_eq!(result, Some(expected.into()), "{level:?}:\n{joined}");
    }
}

const CALLBACK: &str = "
@g = global i32 {0}
declare FACT void @other()
define void @bump() {
entry:
  store i32 5, @g
  ret void
}
define i32 @main() {
entry:
  store i32 1, @g
  call void @other()
  %v = load i32, @g
  ret i32 %v
}";

#[test]
fn an_outside_function_may_call_back() {
    let other = "define void @other() {\nentry:\n  call void @bump()\n  ret void\n}";
    returns(5, CALLBACK, other);
    removes_only_with("nocallback", "load", CALLBACK);
    let world = format!("FACT\n{}", CALLBACK.replace("FACT", ""));
    removes_only_with("assume closed_world", "load", &world);
}

#[test]
fn an_outside_function_may_keep_an_address() {
    let program = "
declare FACT void @keep(ptr)
declare void @poke()
define i32 @main() {
entry:
  %x = alloca [1 x i32]
  call void @keep(ptr %x)
  store i32 1, %x
  call void @poke()
  %v = load i32, %x
  ret i32 %v
}";
    let outside = "
@kept = global ptr {null}
define void @keep(ptr %p) {
entry:
  store ptr %p, @kept
  ret void
}
define void @poke() {
entry:
  %p = load ptr, @kept
  store i32 7, %p
  ret void
}";
    returns(7, program, outside);
    removes_only_with("nocapture", "load", program);
}

#[test]
fn a_loop_may_never_end() {
    let program = "FACT
define i32 @f(i32 %start) {
entry:
  br loop
loop:
  %x = phi i32 [%start, entry], [%square, loop]
  %square = mul i32 %x, %x
  %more = icmp ne i32 %square, 1
  br %more, loop, done
done:
  ret i32 0
}";
    removes_only_with("assume loops_end", "mul", program);
}

#[test]
fn a_subscript_may_leave_its_extent() {
    let program = "FACT
@rows = global [8 x i32] {}
define i32 @get(i32 %i) {
entry:
  %second = elem @rows, 1, stride 16, extent 2
  store i32 1, %second
  %slot = elem @rows, %i, stride 4, extent 4
  store i32 2, %slot
  %v = load i32, %second
  ret i32 %v
}
define i32 @main() {
entry:
  %v = call i32 @get(i32 4)
  ret i32 %v
}";
    returns(2, program, "");
    let alone = program.split("define i32 @main").next().unwrap();
    removes_only_with("assume subscripts_in_range, small_objects", "load", alone);
}

#[test]
fn an_object_from_outside_may_be_huge() {
    // In 32 bits, the two offsets are equal.
    let program = "FACT
define i32 @f(ptr %p, i64 %n) {
entry:
  %near = ptradd %p, %n
  %far = ptradd %near, 4294967296
  store i32 1, %near
  store i32 2, %far
  %v = load i32, %near
  ret i32 %v
}";
    let cautious = optimised(&program.replace("FACT", ""), OptLevel::O2);
    assert!(cautious.contains("store i32 1") && !cautious.contains("ret i32 2"));
}

#[test]
fn a_stored_or_returned_address_reaches_its_object() {
    for (leak, find) in [
        ("store ptr %x, @cell", "load ptr, @cell"),
        ("%n = ptrtoint ptr %x to i64", "inttoptr i64 %n to ptr"),
        ("%same = call ptr @same(ptr %x)", "ptradd %same, 0"),
    ] {
        let program = format!(
            "
@cell = global ptr {{null}}
declare ptr @same(ptr)
declare void @pause()
define i32 @main() {{
entry:
  %x = alloca [1 x i32]
  {leak}
  call void @pause()
  store i32 1, %x
  %alias = {find}
  store i32 9, %alias
  %v = load i32, %x
  ret i32 %v
}}"
        );
        let outside = "
define ptr @same(ptr %p) {\nentry:\n  ret ptr %p\n}
define void @pause() {\nentry:\n  ret void\n}";
        returns(9, &program, outside);
    }
}
