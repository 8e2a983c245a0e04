//! Every operation on `i64` for RV32, where the legaliser splits it, with variables and constants as its operands.
//!
//! Passes make only some of these. The interpreter gives the right answers, which the simulator and QEMU must give too.

use std::process::ExitCode;

use libtest_mimic::{Failed, Trial};
use sysyc_middle::ir::{BinaryOp, Predicate, Type, UnaryOp};
use sysyc_testsuite::{GCC, compiler, program_test, tools};

/// The ends of the range and of each half, and counts on both sides of a half's width.
const VALUES: [i64; 14] = [
    0,
    1,
    -1,
    31,
    32,
    33,
    67,
    -7,
    0x8000_0000,
    0xffff_ffff,
    0x1_0000_0000,
    -0x1234_5678_9abc_def1,
    i64::MIN,
    i64::MAX,
];

/// Runs the steps on each pair of values, as `%a` and `%b`.
const FRAME: &str = "
@values = global [14 x i64] {VALUES}
@cell = global [1 x i64]
declare void @putint(i32)
declare void @putch(i32)
define i32 @main() {
entry:
  br loop
loop:
  %i = phi i32 [0, entry], [%next, loop]
  %sum = phi i64 [0, entry], [%carried, loop]
  %row = sdiv i32 %i, 14
  %column = srem i32 %i, 14
  %wide.row = sext i32 %row to i64
  %wide.column = zext i32 %column to i64
  %offset.a = mul i64 %wide.row, 8
  %offset.b = shl i64 %wide.column, 3
  %place.a = ptradd @values, %offset.a
  %place.b = ptradd @values, %offset.b
  %a = load i64, %place.a
  %b = load i64, %place.b
  %low.a = trunc i64 %a to i32
  %low.b = trunc i64 %b to i32
  %signed.a = sext i32 %low.a to i64
  %signed.b = sext i32 %low.b to i64
  %unsigned.a = zext i32 %low.a to i64
  %unsigned.b = zext i32 %low.b to i64
  %carried = add i64 %sum, %b
  store i64 %carried, @cell
STEPS
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 196
  br %more, loop, exit
exit:
  ret i32 0
}
";

/// `#` stands for the number of the step.
const PRINT: &str = "
  %shifted# = lshr i64 %v#, 32
  %high# = trunc i64 %shifted# to i32
  %low# = trunc i64 %v# to i32
  call void @putint(i32 %high#)
  call void @putch(i32 32)
  call void @putint(i32 %low#)
  call void @putch(i32 10)
";

fn main() -> ExitCode {
    compiler::main(|| {
        let lacks_qemu = tools::skips("wide integers under QEMU", &[GCC, "qemu-riscv32"]);
        vec![
            Trial::test("unoptimised", || check("-O0")),
            Trial::test("optimised", || check("-O2")),
            Trial::test("emulated", || check("-O1 --runner=qemu")).with_ignored_flag(lacks_qemu),
        ]
    })
}

fn steps() -> Vec<String> {
    let variables = [
        "%a, %b",
        "%signed.a, %signed.b",
        "%unsigned.a, %unsigned.b",
        "%signed.a, %unsigned.b",
        "-7, %b",
    ];
    let pairs = variables
        .map(str::to_owned)
        .into_iter()
        .chain(VALUES.map(|it| format!("%a, {it}")));
    let mut steps = vec!["%v# = load i64, @cell".to_owned()];
    for pair in pairs {
        let arithmetic = BinaryOp::ALL.iter().filter(|it| it.accepts(Type::I64));
        steps.extend(arithmetic.map(|op| format!("%v# = {op} i64 {pair}")));
        let comparisons = Predicate::ALL.iter().filter(|it| it.accepts(Type::I64));
        steps.extend(
            comparisons
                .map(|it| format!("%c# = icmp {it} i64 {pair}\n%v# = select %c#, i64 %sum, 5")),
        );
    }
    let counts = UnaryOp::ALL
        .iter()
        .filter(|it| it.accepts(Type::I64, Type::I64));
    steps.extend(counts.map(|op| format!("%v# = {op} i64 %a to i64")));
    steps
}

fn check(options: &str) -> Result<(), Failed> {
    let steps = steps().into_iter().enumerate();
    let steps: String = steps
        .map(|(number, step)| (step + PRINT).replace('#', &number.to_string()))
        .collect();
    let values = VALUES.map(|it| it.to_string()).join(", ");
    let text = FRAME.replace("VALUES", &values).replace("STEPS", &steps);
    let folder = tempfile::tempdir()?;
    let case = program_test::interpreted_case(&text, folder.path())?;
    program_test::test(
        &case,
        &format!("-march=rv32im --verify-each {options}"),
        None,
    )
}
