//! The whole compiler, and a pass that is wrong on purpose, for `bisect` to find.

use std::process::ExitCode;

use sysyc_middle::ir::{BinaryOp, Function, InstData};
use sysyc_middle::pass::{Context, Pass, Registry, UnknownPass};

pub(crate) fn main() -> Result<ExitCode, UnknownPass> {
    let mut registry = Registry::default();
    let pass = Pass::function("unsign", "Divide without a sign (wrong on purpose)", run);
    registry.register_after("tail-recursion", pass)?;
    Ok(sysyc::main(&registry))
}

/// The mistake: this holds only if neither operand is negative.
fn run(function: &mut Function, _: &mut Context) {
    for inst in function.all_insts().collect::<Vec<_>>() {
        if let InstData::Binary { op, lhs, rhs } = *function.data(inst) {
            let op = match op {
                BinaryOp::SDiv => BinaryOp::UDiv,
                BinaryOp::SRem => BinaryOp::URem,
                _ => continue,
            };
            function.replace_data(inst, InstData::Binary { op, lhs, rhs });
        }
    }
}
