//! The LLVM functions that stand in for the operations of ours that LLVM lacks.

use super::type_name;
use crate::ir::{BinaryOp, Type, UnaryOp};

/// The canonical NaN. LLVM writes it alike as a `float` and as a `double`.
pub(super) const NAN: &str = "0x7FF8000000000000";

pub(super) const MEMSET: &str = "declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)\n";

/// The definition of `@total$OP.TO.FROM`. LLVM's saturating conversion gives 0 for a NaN, where we give
/// the largest integer.
pub(super) fn float_to_integer(op: UnaryOp, from: Type, to: Type) -> String {
    let largest = match op {
        UnaryOp::FloatToInt => i64::MAX >> (64 - to.bits()),
        _ => -1,
    };
    let float = type_name(from);
    format!(
        "declare {to} @llvm.{op}.sat.{to}.{from}({float})

define internal {to} @total${op}.{to}.{from}({float} %x) alwaysinline {{
  %saturated = call {to} @llvm.{op}.sat.{to}.{from}({float} %x)
  %is.nan = fcmp uno {float} %x, %x
  %result = select i1 %is.nan, {to} {largest}, {to} %saturated
  ret {to} %result
}}
"
    )
}

pub(super) const MUL_HIGH: &str = "\
define internal i64 @high$mul(i64 %x, i64 %y) alwaysinline {
  %wide.x = sext i64 %x to i128
  %wide.y = sext i64 %y to i128
  %product = mul i128 %wide.x, %wide.y
  %high = lshr i128 %product, 64
  %result = trunc i128 %high to i64
  ret i64 %result
}
";

/// The definition of `@total$OP.TYPE`. It divides by 1 where LLVM's division would be undefined,
/// which already gives the right answer for `MIN / -1`.
pub(super) fn division(op: BinaryOp, ty: Type) -> String {
    let by_zero = match op {
        BinaryOp::SDiv | BinaryOp::UDiv => "-1",
        _ => "%x",
    };
    let min = i64::MIN >> (64 - ty.bits());
    let (overflow_test, undefined) = match op {
        BinaryOp::SDiv | BinaryOp::SRem => {
            let test = format!(
                "  %is.min = icmp eq {ty} %x, {min}
  %by.minus.one = icmp eq {ty} %y, -1
  %overflows = and i1 %is.min, %by.minus.one
  %undefined = or i1 %by.zero, %overflows
"
            );
            (test, "%undefined")
        }
        _ => (String::new(), "%by.zero"),
    };
    format!(
        "define internal {ty} @total${op}.{ty}({ty} %x, {ty} %y) alwaysinline {{
  %by.zero = icmp eq {ty} %y, 0
{overflow_test}  %divisor = select i1 {undefined}, {ty} 1, {ty} %y
  %plain = {op} {ty} %x, %divisor
  %result = select i1 %by.zero, {ty} {by_zero}, {ty} %plain
  ret {ty} %result
}}
"
    )
}

/// The lines that give `result` the value of `operation`, which is a `float` or a `double`, with the
/// canonical NaN in place of any other.
pub(super) fn canonical(result: &str, ty: &str, operation: &str) -> String {
    format!(
        "{result}$raw = {operation}
{result}$nan = fcmp uno {ty} {result}$raw, {result}$raw
{result} = select i1 {result}$nan, {ty} {NAN}, {ty} {result}$raw
"
    )
}
