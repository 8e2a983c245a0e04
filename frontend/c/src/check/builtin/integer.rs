//! Builtins that count and swap bits, and arithmetic that reports overflow.
//!
//! RV64GC has no instruction for any of them. The methods are those of Warren's *Hacker's Delight*.
//! Unlike gcc's, `clz` and `ctz` are defined for zero: they give the width.

use crate::check::{Checked, Checker};
use crate::syntax::literal::StringLiteral;
use crate::typed::*;
use crate::types::{Integer, Type};

/// Each run of six bits in it is different, so its product with a power of two shows which that is.
const DE_BRUIJN: u64 = 0x0218_a392_cd3d_5dbf;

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

/// The 64 bits in which runs of `width` ones and `width` zeros alternate, from the low end.
fn stripes(width: u32) -> u64 {
    u64::MAX / ((1 << width) + 1)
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
                let mut value = self.promote(value);
                for width in [8, 16, 32].into_iter().filter(|&it| it < ty.bits()) {
                    let (low, high) = self.stripes_of(value, width);
                    let low = self.binary_with(BinaryOp::ShiftLeft, low, width);
                    value = self.binary(BinaryOp::Or, low, high);
                }
                Ok(self.convert(value, Type::integer(ty)))
            }
        }
    }

    /// The even fields of `width` bits, and the odd ones moved down to where those are.
    fn stripes_of(&mut self, value: ExprId, width: u32) -> (ExprId, ExprId) {
        let value = self.bind(value);
        let high = self.binary_with(BinaryOp::ShiftRight, value, width);
        let [low, high] =
            [value, high].map(|it| self.binary_with(BinaryOp::And, it, stripes(width)));
        (low, high)
    }

    /// `value` is bound and unsigned.
    fn count(&mut self, count: Count, mut value: ExprId, ty: Integer) -> ExprId {
        match count {
            Count::Ones => {
                for width in [1, 2, 4] {
                    let (low, high) = self.stripes_of(value, width);
                    value = self.binary(BinaryOp::Add, low, high);
                }
                let sums = self.binary_with(BinaryOp::Multiply, value, u64::MAX / 0xff);
                self.binary_with(BinaryOp::ShiftRight, sums, ty.bits() - 8)
            }
            Count::Parity => {
                let ones = self.count(Count::Ones, value, ty);
                self.binary_with(BinaryOp::And, ones, 1)
            }
            Count::LeadingZeros => {
                for width in (0..ty.bits().ilog2()).map(|it| 1 << it) {
                    let lower = self.binary_with(BinaryOp::ShiftRight, value, width);
                    let smeared = self.binary(BinaryOp::Or, value, lower);
                    value = self.bind(smeared);
                }
                let above = self.binary_with(BinaryOp::Xor, value, -1);
                self.count(Count::Ones, above, ty)
            }
            Count::TrailingZeros => {
                let (position, width) = (self.lowest_one(value), self.number(ty.bits(), Type::INT));
                self.select(value, position, width)
            }
            Count::FirstSet => {
                let (position, zero) = (self.lowest_one(value), self.number(0, Type::INT));
                let position = self.binary_with(BinaryOp::Add, position, 1);
                self.select(value, position, zero)
            }
            Count::RedundantSigns => {
                let signed = self.convert(value, Type::integer(ty));
                let signs = self.binary_with(BinaryOp::ShiftRight, signed, ty.bits() - 1);
                let differing = self.binary(BinaryOp::Xor, value, signs);
                let differing = self.bind(differing);
                let zeros = self.count(Count::LeadingZeros, differing, ty);
                self.binary_with(BinaryOp::Subtract, zeros, 1)
            }
        }
    }

    /// The position of the lowest one in a bound `value` that is not zero.
    fn lowest_one(&mut self, value: ExprId) -> ExprId {
        if let Some(number) = self.as_integer(value) {
            return self.number(number.trailing_zeros(), Type::INT);
        }
        let mut positions = [0; 64];
        for position in 0..64 {
            positions[(DE_BRUIJN << position >> 58) as usize] = position;
        }
        let table = self.string(&StringLiteral {
            element: Integer::UnsignedChar,
            bytes: positions.into(),
        });
        let byte = Type::integer(Integer::UnsignedChar);
        let table = self.address_as(table, byte);

        let value = self.convert(value, Type::SIZE);
        let negated = self.node(ExprKind::Negate(value), Type::SIZE);
        let lowest = self.binary(BinaryOp::And, value, negated);
        let product = self.binary_with(BinaryOp::Multiply, lowest, DE_BRUIJN);
        let index = self.binary_with(BinaryOp::ShiftRight, product, 58);
        let address = self.node(ExprKind::Offset(table, index, 1), self.type_of(table));
        let entry = self.object_at(address, byte);
        let position = self.load(entry);
        self.promote(position)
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
