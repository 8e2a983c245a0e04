//! Builtins that count and swap bits, and arithmetic that reports overflow.
//!
//! Unlike gcc's, `clz` and `ctz` are defined for zero: they give the width.

use crate::check::{Checked, Checker};

use crate::typed::*;
use crate::types::{Integer, Type};

use sysyc_middle::ir::{self, Constant, UnaryOp, eval};

#[derive(Clone, Copy)]
pub(super) enum Operation {
    Count(Count, Integer),
    SwapBytes(Integer),
    /// With the type of the operands, unless they may have any.
    Overflow(BinaryOp, Option<Integer>),
}

#[derive(Clone, Copy)]
pub(super) enum Count {
    Ones,
    Parity,
    LeadingZeros,
    TrailingZeros,
    FirstSet,
    RedundantSigns,
}

/// The integer type that `l`, `ll` or nothing after a name stands for.
fn suffixed(suffix: &str) -> Option<Integer> {
    match suffix {
        "" => Some(Integer::Int),
        "l" => Some(Integer::Long),
        "ll" => Some(Integer::LongLong),
        _ => None,
    }
}

pub(super) fn lookup(name: &str) -> Option<(Operation, usize)> {
    if let Some(bits @ ("16" | "32" | "64")) = name.strip_prefix("bswap") {
        return Some((
            Operation::SwapBytes(Integer::sized(bits.parse::<u64>().ok()? / 8, false)),
            1,
        ));
    }
    if let Some(name) = name.strip_suffix("_overflow") {
        let operators = [
            ("add", BinaryOp::Add),
            ("sub", BinaryOp::Subtract),
            ("mul", BinaryOp::Multiply),
        ];
        let (op, affixes) = operators
            .into_iter()
            .find_map(|(stem, op)| Some((op, name.split_once(stem)?)))?;
        let ty = match affixes {
            ("", "") => None,
            ("s", suffix) => Some(suffixed(suffix)?),
            ("u", suffix) => Some(suffixed(suffix)?.unsigned()),
            _ => return None,
        };
        return Some((Operation::Overflow(op, ty), 3));
    }
    let stem = name.trim_end_matches('l');
    let count = match stem {
        "popcount" => Count::Ones,
        "parity" => Count::Parity,
        "clz" => Count::LeadingZeros,
        "ctz" => Count::TrailingZeros,
        "ffs" => Count::FirstSet,
        "clrsb" => Count::RedundantSigns,
        _ => return None,
    };
    Some((Operation::Count(count, suffixed(&name[stem.len()..])?), 1))
}

impl Checker<'_, '_> {
    pub(super) fn integer_builtin(
        &mut self,
        operation: Operation,
        values: &[ExprId],
    ) -> Checked<ExprId> {
        match operation {
            Operation::Overflow(op, ty) => self.overflow(op, ty, values),
            Operation::Count(count, ty) => {
                let value = self.assigned(values[0], Type::integer(ty.unsigned()))?;
                let value = self.bind(value);
                let count = self.count(count, value, ty);
                Ok(self.convert(count, Type::INT))
            }
            Operation::SwapBytes(ty) => {
                let value = self.assigned(values[0], Type::integer(ty))?;
                let value = self.convert(
                    value,
                    Type::integer(Integer::sized(ty.bytes().max(4), false)),
                );
                let swapped = self.bits(UnaryOp::SwapBytes, value);
                let low = self.binary_with(
                    BinaryOp::ShiftRight,
                    swapped,
                    32u32.saturating_sub(ty.bits()),
                );
                Ok(self.convert(low, Type::integer(ty)))
            }
        }
    }

    /// `op` of an `unsigned` or an `unsigned long`.
    fn bits(&mut self, op: UnaryOp, value: ExprId) -> ExprId {
        let ty = self.type_of(value);
        let Some(number) = self.as_integer(value) else {
            return self.node(ExprKind::Bits(op, value), ty);
        };
        let held = if self.types.size(ty) == Some(4) {
            ir::Type::I32
        } else {
            ir::Type::I64
        };
        let result = eval::unary(op, held, Constant::new(held, number as i64));
        self.number(result.unsigned(), ty)
    }

    /// `value` is bound and unsigned.
    fn count(&mut self, count: Count, value: ExprId, ty: Integer) -> ExprId {
        match count {
            Count::Ones => self.bits(UnaryOp::CountOnes, value),
            Count::LeadingZeros => self.bits(UnaryOp::LeadingZeros, value),
            Count::TrailingZeros => self.bits(UnaryOp::TrailingZeros, value),
            Count::Parity => {
                let ones = self.bits(UnaryOp::CountOnes, value);
                self.binary_with(BinaryOp::And, ones, 1)
            }
            Count::FirstSet => {
                let zeros = self.bits(UnaryOp::TrailingZeros, value);
                let (position, zero) = (
                    self.binary_with(BinaryOp::Add, zeros, 1),
                    self.number(0, self.type_of(value)),
                );
                self.select(value, position, zero)
            }
            Count::RedundantSigns => {
                let signed = self.convert(value, Type::integer(ty));
                let signs = self.binary_with(BinaryOp::ShiftRight, signed, ty.bits() - 1);
                let differing = self.binary(BinaryOp::Xor, value, signs);
                let zeros = self.bits(UnaryOp::LeadingZeros, differing);
                self.binary_with(BinaryOp::Subtract, zeros, 1)
            }
        }
    }

    /// Computes in twice the width. Only an unsigned product can wrap there, to a number that no
    /// narrower type holds either.
    fn overflow(
        &mut self,
        op: BinaryOp,
        fixed: Option<Integer>,
        values: &[ExprId],
    ) -> Checked<ExprId> {
        let mut operands = [values[0], values[1], values[2]];
        if let Some(ty) = fixed.map(Type::integer) {
            let pointer = self.types.pointer_to(ty);
            for (operand, ty) in operands.iter_mut().zip([ty, ty, pointer]) {
                *operand = self.assigned(*operand, ty)?;
            }
        }
        let [left, right, pointer] = operands;
        let result = self.dereference(pointer)?;
        self.require_modifiable(result)?;
        let sizes = [left, right, result]
            .map(|it| self.types.integer(self.type_of(it)).map(Integer::bytes));
        let wide = match sizes
            .into_iter()
            .try_fold(0, |most, size| Some(size?.max(most)))
        {
            Some(..=4) => Type::LONG,
            Some(8) => Type::integer(Integer::Int128),
            _ => {
                return self.fail(format!(
                    "`{}` is supported on integers of up to 64 bits",
                    self.token_text()
                ));
            }
        };
        let left = self.convert(left, wide);
        let exact = self.binary(op, left, right);
        let exact = self.bind(exact);
        let stored = self.store(result, exact);
        let differs = self.binary(BinaryOp::Compare(Relation::NotEqual), exact, stored);
        Ok(self.convert(differs, Type::BOOL))
    }
}
