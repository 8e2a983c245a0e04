//! The whole compiler, and one more pass: `x % 8 == 0` needs no division, only `x & 7`.

use std::process::ExitCode;

use sysyc_middle::ir::{BinaryOp, Builder, Function, Inst, InstData, Predicate};
use sysyc_middle::pass::{Context, Pass, Registry, UnknownPass};

pub(crate) fn main() -> Result<ExitCode, UnknownPass> {
    let mut registry = Registry::default();
    let pass = Pass::function("my-pass", "Test divisibility with a mask", run);
    registry.register_after("mem2reg", pass)?;
    Ok(sysyc::main(&registry))
}

fn run(function: &mut Function, context: &mut Context) {
    for inst in function.all_insts().collect::<Vec<_>>() {
        let InstData::Binary { op, lhs, rhs } = *function.data(inst) else {
            continue;
        };
        if op != BinaryOp::SRem {
            continue;
        }
        let span = function.span(inst);
        let divisor = function.as_integer(rhs);
        let Some(divisor) = divisor.filter(|&it| it > 0 && it.count_ones() == 1) else {
            context.missed(span, "no mask: the divisor is not a known power of two");
            continue;
        };
        // -3 % 8 is -3 but -3 & 7 is 5: they agree only in whether they are zero.
        let remainder = function.result(inst).expect("arithmetic has a result");
        if !(function.users(remainder)).all(|user| is_test_for_zero(function, user)) {
            context.missed(span, "no mask: the remainder itself is used");
            continue;
        }
        let mask = Builder::before(function, inst).binary_with(BinaryOp::And, lhs, divisor - 1);
        function.name_value(mask, "low");
        function.replace_with_value(inst, mask);
        context.applied(span, "remainder replaced by a mask");
        context.count("remainders masked", 1);
    }
}

fn is_test_for_zero(function: &Function, inst: Inst) -> bool {
    matches!(
        *function.data(inst),
        InstData::Compare { predicate: Predicate::Eq | Predicate::Ne, rhs, .. }
            if function.as_integer(rhs) == Some(0)
    )
}
