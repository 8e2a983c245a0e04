//! Every vector operation, with each mix of vectors, variables and constants as its operands.
//!
//! RVV has only some of these forms, and no SysY program is sure to reach them all. The interpreter
//! gives the right answers, which the simulator and, through GNU as, QEMU must give too.

use std::process::ExitCode;

use libtest_mimic::{Failed, Trial};
use sysyc_middle::ir::{BinaryOp, Predicate, Type};
use sysyc_testsuite::{GCC, QEMU, compiler, program_test, tools};

/// The first two of each are vectors, which `LOADS` defines.
const INTEGERS: [&str; 7] = [
    "vi32 %a#", "vi32 %b#", "i32 %n", "i32 0", "i32 -16", "i32 16", "i32 33",
];
const FLOATS: [&str; 4] = ["vf32 %x#", "vf32 %y#", "f32 %f", "f32 -0.0"];

/// Every machine has four lanes. `#` stands for the number of the step.
const LOADS: &str = "
  %l# = vector length i64 (i64 4)
  %a# = vector load vi32 (i64 %l#, ptr @a, i64 4)
  %b# = vector load vi32 (i64 %l#, ptr @b, i64 4)
  %x# = vector load vf32 (i64 %l#, ptr @x, i64 4)
  %y# = vector load vf32 (i64 %l#, ptr @y, i64 4)
  %p# = vector slt vi1 (i64 %l#, vi32 %a#, vi32 %b#)
  %q# = vector olt vi1 (i64 %l#, vf32 %x#, vf32 %y#)
";

const START: &str = "
@a = global [4 x i32] {-2147483648, 16, 0, 77}
@b = global [4 x i32] {-1, 16, 35, 0}
@x = global [4 x f32] {0x7fc00000, 0.0, -2.5, 1e20}
@y = global [4 x f32] {1.0, -0.0, 3.0, 1e20}
@out = global [4 x i32]
declare readonly void @putarray(i32, ptr)
define i32 @main() {
entry:
  %n = load i32, @b
  %f = load f32, @y
";

fn main() -> ExitCode {
    compiler::main(|| {
        let lacks_qemu = tools::skips("vector forms under QEMU", &[GCC, QEMU]);
        vec![
            Trial::test("simulated", || check("sim")),
            Trial::test("emulated", || check("qemu")).with_ignored_flag(lacks_qemu),
        ]
    })
}

/// The keyword, the result's type and the operands after the length, of each operation.
fn operations() -> Vec<(String, Type, String)> {
    let mut all = Vec::new();
    let mut add = |op: &dyn ToString, ty, operands: &[&str]| {
        all.push((op.to_string(), ty, operands.join(", ")));
    };
    for (ty, operands) in [(Type::VI32, &INTEGERS[..]), (Type::VF32, &FLOATS[..])] {
        let is_float = ty == Type::VF32;
        for (a, b) in operands
            .iter()
            .flat_map(|&a| operands.iter().map(move |&b| (a, b)))
        {
            for op in BinaryOp::ALL.iter().filter(|it| it.is_float() == is_float) {
                add(op, ty, &[a, b]);
            }
            for predicate in Predicate::ALL.iter().filter(|it| it.is_float() == is_float) {
                add(predicate, Type::VI1, &[a, b]);
            }
            add(&"select", ty, &["vi1 %p#", a, b]);
        }
        for number in &operands[2..] {
            add(&"splat", ty, &[number]);
        }
        let reductions: &[&str] = if is_float {
            &["fsum"]
        } else {
            &["sum", "min", "max"]
        };
        for (op, lanes) in reductions
            .iter()
            .flat_map(|op| operands.iter().map(move |it| (op, it)))
        {
            add(op, ty.lane(), &[operands[2], lanes]);
            add(op, ty.lane(), &[operands[3], lanes, "vi1 %q#"]);
        }
    }
    for op in ["and", "or", "xor"] {
        add(&op, Type::VI1, &["vi1 %p#", "vi1 %q#"]);
    }
    add(&"not", Type::VI1, &["vi1 %p#"]);
    add(&"fneg", Type::VF32, &FLOATS[..1]);
    add(&"fptosi", Type::VI32, &FLOATS[..1]);
    add(&"sitofp", Type::VF32, &INTEGERS[..1]);
    all
}

fn program() -> String {
    let mut text = START.to_owned();
    for (number, (op, ty, operands)) in operations().into_iter().enumerate() {
        let mut step = format!("{LOADS}  %r# = vector {op} {ty} (i64 %l#, {operands})\n");
        let mut result = format!("{ty} %r#");
        if ty == Type::VI1 {
            step += "  %s# = vector select vi32 (i64 %l#, vi1 %r#, i32 1, i32 0)\n";
            result = "vi32 %s#".to_owned();
        }
        step += &format!("  vector store void (i64 %l#, ptr @out, i64 4, {result})\n");
        step += "  call void @putarray(i32 4, ptr @out)\n";
        text += &step.replace('#', &number.to_string());
    }
    text + "  ret i32 0\n}\n"
}

fn check(runner: &str) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let case = program_test::interpreted_case(&program(), folder.path())?;
    let options = format!("-march=rv64gcv --verify-each --runner={runner}");
    program_test::test(&case, &options, None)
}
