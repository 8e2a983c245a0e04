//! Vector operations on integers, in fixed point too, and logic on masks.
//!
//! Operands come extended to 64 bits by their signs, and results are cut afterwards. So one
//! computation serves every width.

use super::control::Setting;
use super::lanes::{Lanes, Operands, Reads, Widths};
use super::state::Vectors;
use crate::decode::vector::{Addend, FixedOp, IntegerOp, Shape, Sign, VectorInst};

impl Vectors {
    pub(super) fn integer(
        &mut self,
        inst: &VectorInst,
        setting: Setting,
        (op, shape, signs): (IntegerOp, Shape, [Sign; 2]),
        scalar: u64,
    ) -> Option<()> {
        use IntegerOp::*;
        let operands = Operands {
            shape,
            widths: Widths::of(shape, setting.width)?,
            signs,
            reads: match op {
                Second => Reads::Nothing,
                MultiplyAdd { .. } => Reads::Vs2AndVd,
                Merge | AddCarry | SubBorrow | CarryOut | BorrowOut => Reads::Vs2AndV0,
                _ => Reads::Vs2,
            },
            scalar,
        };
        let result = self.gather_operands(inst, setting, &operands)?;
        match op {
            Fixed(op) => self.fixed_point(op, operands.widths, signs[0]),
            _ => compute(&mut self.lanes, op, operands.widths.a.bits(), signs),
        }
        self.write_result(result);
        Some(())
    }

    fn fixed_point(&mut self, op: FixedOp, widths: Widths, sign: Sign) {
        let (bits, mode) = (widths.result.bits(), self.fixed_rounding);
        let (least, most) = match sign {
            Sign::Unsigned => (0, (1 << bits) - 1),
            Sign::Signed => (-1 << (bits - 1), (1 << (bits - 1)) - 1),
        };
        self.lanes.apply(|a, b, _| {
            let (a, count, b) = (exact(a, sign), b as u32 % widths.a.bits(), exact(b, sign));
            let value = match op {
                FixedOp::SaturatingAdd => a + b,
                FixedOp::SaturatingSub => a - b,
                FixedOp::AveragingAdd => return shift_rounding(a + b, 1, mode) as u64,
                FixedOp::AveragingSub => return shift_rounding(a - b, 1, mode) as u64,
                FixedOp::Mul => shift_rounding(a * b, bits - 1, mode),
                FixedOp::ShiftRight => shift_rounding(a, count, mode),
            };
            self.has_saturated |= !(least..=most).contains(&value);
            value.clamp(least, most) as u64
        });
    }
}

/// `bits` is the width of `vs2`.
fn compute(lanes: &mut Lanes, op: IntegerOp, bits: u32, [sign, b_sign]: [Sign; 2]) {
    use IntegerOp::*;
    let is_signed = sign == Sign::Signed;
    // These are in the order of the numbers, when they are compared without a sign.
    let key = |value: u64| value ^ u64::from(is_signed) << 63;
    let count = |value: u64| value as u32 & (bits - 1);
    match op {
        First | Fixed(_) => {}
        Second => lanes.apply(|_, b, _| b),
        Merge => lanes.apply(|a, b, c| if c == 0 { a } else { b }),
        Add => lanes.apply(|a, b, _| a.wrapping_add(b)),
        Sub => lanes.apply(|a, b, _| a.wrapping_sub(b)),
        ReverseSub => lanes.apply(|a, b, _| b.wrapping_sub(a)),
        Min => lanes.apply(|a, b, _| if key(a) < key(b) { a } else { b }),
        Max => lanes.apply(|a, b, _| if key(a) > key(b) { a } else { b }),
        And => lanes.apply(|a, b, _| a & b),
        Or => lanes.apply(|a, b, _| a | b),
        Xor => lanes.apply(|a, b, _| a ^ b),
        AndNot => lanes.apply(|a, b, _| a & !b),
        OrNot => lanes.apply(|a, b, _| a | !b),
        Nand => lanes.apply(|a, b, _| !(a & b)),
        Nor => lanes.apply(|a, b, _| !(a | b)),
        Xnor => lanes.apply(|a, b, _| !(a ^ b)),
        ShiftLeft => lanes.apply(|a, b, _| a << count(b)),
        ShiftRight if is_signed => lanes.apply(|a, b, _| (a.cast_signed() >> count(b)) as u64),
        ShiftRight => lanes.apply(|a, b, _| a >> count(b)),
        Equal => lanes.apply(|a, b, _| (a == b).into()),
        NotEqual => lanes.apply(|a, b, _| (a != b).into()),
        Less => lanes.apply(|a, b, _| (key(a) < key(b)).into()),
        LessOrEqual => lanes.apply(|a, b, _| (key(a) <= key(b)).into()),
        Greater => lanes.apply(|a, b, _| (key(a) > key(b)).into()),
        AddCarry => lanes.apply(|a, b, c| a.wrapping_add(b).wrapping_add(c)),
        SubBorrow => lanes.apply(|a, b, c| a.wrapping_sub(b).wrapping_sub(c)),
        CarryOut => {
            lanes.apply(|a, b, c| ((u128::from(a) + u128::from(b) + u128::from(c)) >> bits) as u64);
        }
        BorrowOut => lanes.apply(|a, b, c| (a < b || (a == b && c != 0)).into()),
        Mul => lanes.apply(|a, b, _| a.wrapping_mul(b)),
        MulHigh => {
            lanes.apply(|a, b, _| (exact(a, sign).wrapping_mul(exact(b, b_sign)) >> bits) as u64);
        }
        Div if is_signed => lanes.apply(|a, b, _| match b {
            0 => u64::MAX,
            _ => a.cast_signed().wrapping_div(b.cast_signed()) as u64,
        }),
        Div => lanes.apply(|a, b, _| a.checked_div(b).unwrap_or(u64::MAX)),
        Rem if is_signed => lanes.apply(|a, b, _| match b {
            0 => a,
            _ => a.cast_signed().wrapping_rem(b.cast_signed()) as u64,
        }),
        Rem => lanes.apply(|a, b, _| a.checked_rem(b).unwrap_or(a)),
        MultiplyAdd { addend, negates } => lanes.apply(|a, b, c| {
            let (factor, term) = if addend == Addend::Vd { (a, c) } else { (c, a) };
            match negates {
                true => term.wrapping_sub(factor.wrapping_mul(b)),
                false => term.wrapping_add(factor.wrapping_mul(b)),
            }
        }),
    }
}

/// The number that an extended element stands for.
#[inline(always)]
pub(super) fn exact(value: u64, sign: Sign) -> i128 {
    match sign {
        Sign::Unsigned => value.into(),
        Sign::Signed => value.cast_signed().into(),
    }
}

/// `value` without its last `count` bits, rounded by the `mode` of `vxrm`.
fn shift_rounding(value: i128, count: u32, mode: u8) -> i128 {
    const NEAREST_UP: u8 = 0;
    const NEAREST_EVEN: u8 = 1;
    const DOWN: u8 = 2;
    if count == 0 {
        return value;
    }
    let (kept, rest, half) = (value >> count, value & ((1 << count) - 1), 1 << (count - 1));
    match mode {
        NEAREST_UP => kept + i128::from(rest >= half),
        NEAREST_EVEN => kept + i128::from(rest + (kept & 1) > half),
        DOWN => kept,
        _ => kept | i128::from(rest != 0),
    }
}
