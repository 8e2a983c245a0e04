//! Where each byte of an integer comes from, when shifts, masks and `or`s only move whole bytes about.

use crate::ir::{BinaryOp, Function, InstData, UnaryOp, Value};

/// The most instructions looked through for one value: enough for eight bytes, each extended, shifted and masked.
const BUDGET: u32 = 48;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Byte {
    Constant(u8),
    /// The byte of this value with this index, counted from the lowest.
    Of(Value, u32),
}

pub(super) const ZERO: Byte = Byte::Constant(0);

/// The bytes of an integer, lowest first. Those above its width are zero.
pub(super) type Bytes = [Byte; 8];

pub(super) fn bytes_of(function: &Function, value: Value) -> Bytes {
    trace(function, value, &mut { BUDGET })
}

fn trace(function: &Function, value: Value, budget: &mut u32) -> Bytes {
    let constant = function
        .as_constant(value)
        .map(|it| it.unsigned().to_le_bytes().map(Byte::Constant));
    let itself = || std::array::from_fn(|index| Byte::Of(value, index as u32));
    let mut bytes = constant
        .or_else(|| look_through(function, value, budget))
        .unwrap_or_else(itself);
    bytes[function.type_of(value).bytes() as usize..].fill(ZERO);
    bytes
}

fn look_through(function: &Function, value: Value, budget: &mut u32) -> Option<Bytes> {
    *budget = budget.checked_sub(1)?;
    let ty = function.type_of(value);
    match *function.def_data(value)? {
        // A truth value is less than a byte.
        InstData::Unary {
            op: UnaryOp::ZExt | UnaryOp::Trunc,
            operand,
            ..
        } if function.type_of(operand).bits() > 1 => Some(trace(function, operand, budget)),
        InstData::Unary {
            op: UnaryOp::SExt,
            operand,
            ..
        } if function.type_of(operand).bits() > 1 => {
            let (low, width) = (
                trace(function, operand, budget),
                function.type_of(operand).bytes() as usize,
            );
            // A constant top byte tells the sign.
            let is_natural = matches!(low[width - 1], Byte::Constant(..0x80));
            Some(std::array::from_fn(|at| {
                if at < width || is_natural {
                    low[at]
                } else {
                    Byte::Of(value, at as u32)
                }
            }))
        }
        InstData::Binary {
            op: BinaryOp::Or | BinaryOp::Xor | BinaryOp::Add,
            lhs,
            rhs,
        } if ty.bits() > 1 => {
            let (mut left, right) = (trace(function, lhs, budget), trace(function, rhs, budget));
            // Where one side of each byte is zero, the three operators are the same.
            for (own, other) in left.iter_mut().zip(right).filter(|it| it.1 != ZERO) {
                (std::mem::replace(own, other) == ZERO).then_some(())?;
            }
            Some(left)
        }
        InstData::Binary { op, lhs, rhs } if ty.bits() > 1 => {
            let number = function.as_constant(rhs)?.unsigned();
            let by = (number % u64::from(ty.bits())) as usize;
            let (masks, width) = (number.to_le_bytes(), ty.bytes() as usize);
            let moves_bytes = match op {
                BinaryOp::And => masks.iter().all(|it| matches!(it, 0 | 0xff)),
                BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr => by.is_multiple_of(8),
                _ => false,
            };
            let old = moves_bytes.then(|| trace(function, lhs, budget))?;
            Some(std::array::from_fn(|at| match op {
                BinaryOp::And if masks[at] == 0 => ZERO,
                BinaryOp::And => old[at],
                BinaryOp::Shl => at.checked_sub(by / 8).map_or(ZERO, |it| old[it]),
                BinaryOp::AShr if at + by / 8 >= width => Byte::Of(value, at as u32),
                _ => old.get(at + by / 8).copied().unwrap_or(ZERO),
            }))
        }
        _ => None,
    }
}
