//! The instructions of the F and D extensions.
//!
//! The general way goes through [`soft_float`](super::soft_float). The four commonest operations
//! first try the host's own arithmetic, whose result stands when it can raise no new flag.

use std::cmp::Ordering;

use super::soft_float::{DOUBLE, Format, INEXACT, Number, Rounding, SINGLE};
use super::{Hart, extend};
use crate::decode::{DYNAMIC_ROUNDING, FMSUB, FNMADD, FNMSUB, Inst, OP_FP, field};

#[inline(always)]
pub(crate) fn box_single(value: f32) -> u64 {
    SINGLE.boxed(value.to_bits().into())
}

#[inline(always)]
pub(crate) fn unbox_single(register: u64) -> f32 {
    f32::from_bits(SINGLE.unboxed(register) as u32)
}

fn format_of(code: u32) -> Option<Format> {
    [SINGLE, DOUBLE].get(code as usize).copied()
}

impl Hart {
    #[inline(always)]
    pub(super) fn add_singles(&mut self, inst: &Inst, a: f32, b: f32) -> Option<u64> {
        let sum = a + b;
        // One of these differences is always exact, so it shows any error.
        self.accept(inst, sum, || sum - a == b && sum - b == a)
    }

    #[inline(always)]
    pub(super) fn multiply_singles(&mut self, inst: &Inst, a: f32, b: f32) -> Option<u64> {
        self.accept(inst, a * b, || {
            f64::from(a) * f64::from(b) == f64::from(a * b)
        })
    }

    #[inline(always)]
    pub(super) fn divide_singles(&mut self, inst: &Inst, a: f32, b: f32) -> Option<u64> {
        self.accept(inst, a / b, || {
            f64::from(a / b) * f64::from(b) == f64::from(a)
        })
    }

    /// Takes the host's `result`, or else runs `inst` the general way.
    #[inline(always)]
    fn accept(&mut self, inst: &Inst, result: f32, is_exact: impl Fn() -> bool) -> Option<u64> {
        let adds_no_flag = self.float_flags & INEXACT != 0 && result.abs() > f32::MIN_POSITIVE;
        if self.rounding == 0 && result.is_finite() && (adds_no_flag || is_exact()) {
            return Some(box_single(result));
        }
        self.float(inst)
    }

    fn rounding_of(&self, bits: u32) -> Option<Rounding> {
        Rounding::from_code(match field(bits, 14, 12) {
            DYNAMIC_ROUNDING => self.rounding,
            code => code,
        })
    }

    /// The value for `rd`, unless the instruction is illegal.
    #[inline(never)]
    pub(super) fn float(&mut self, inst: &Inst) -> Option<u64> {
        let bits = inst.bits();
        let format = format_of(field(bits, 26, 25))?;
        let boxed = |value: u64| format.boxed(value);
        let source = self.get(inst.rs1);
        let [a, b] = [source, self.get(inst.rs2)].map(|it| format.unboxed(it));
        let (sign, flags) = (format.sign_bit(), &mut self.float_flags);
        let funct5 = (field(bits, 6, 0) == OP_FP).then_some(field(bits, 31, 27));
        Some(match (funct5, field(bits, 14, 12)) {
            (Some(0x04), 0) => boxed(a & !sign | b & sign),
            (Some(0x04), 1) => boxed(a & !sign | !b & sign),
            (Some(0x04), 2) => boxed(a ^ b & sign),
            (Some(0x05), 0) => boxed(format.extreme(a, b, Ordering::Less, flags)),
            (Some(0x05), 1) => boxed(format.extreme(a, b, Ordering::Greater, flags)),
            (Some(0x14), 0) => format
                .order(a, b, true, flags)
                .is_some_and(Ordering::is_le)
                .into(),
            (Some(0x14), 1) => format
                .order(a, b, true, flags)
                .is_some_and(Ordering::is_lt)
                .into(),
            (Some(0x14), 2) => format
                .order(a, b, false, flags)
                .is_some_and(Ordering::is_eq)
                .into(),
            (Some(0x18), _) => self.convert_to_integer(bits, format.unpack(a))?,
            (Some(0x1c), 0) if format == SINGLE => extend(source as u32),
            (Some(0x1c), 0) => source,
            (Some(0x1c), 1) => 1 << format.class(a),
            (Some(0x1e), 0) => boxed(source),
            _ => boxed(self.rounded(inst, format, funct5)?),
        })
    }

    /// The operations that round to a float. A fused one has no `funct5`.
    fn rounded(&mut self, inst: &Inst, format: Format, funct5: Option<u32>) -> Option<u64> {
        let bits = inst.bits();
        let mode = self.rounding_of(bits)?;
        let read = |reg, format: Format| format.unpack(format.unboxed(self.get(reg)));
        let (a, b) = (read(inst.rs1, format), read(inst.rs2, format));
        let integer = self.get(inst.rs1);
        let exact = match (funct5, field(bits, 24, 20)) {
            (None, _) => {
                let opcode = field(bits, 6, 0);
                let product = a.times(b).negated_if(matches!(opcode, FNMSUB | FNMADD));
                let addend = read(inst.rs3, format).negated_if(matches!(opcode, FMSUB | FNMADD));
                product.plus(addend, mode)
            }
            (Some(0x00), _) => a.plus(b, mode),
            (Some(0x01), _) => a.plus(b.negated_if(true), mode),
            (Some(0x02), _) => a.times(b),
            (Some(0x03), _) => a.over(b, &mut self.float_flags),
            (Some(0x08), from) => read(inst.rs1, format_of(from)?),
            (Some(0x0b), 0) => a.square_root(),
            (Some(0x1a), 0) => Number::from_integer((integer as i32).into()),
            (Some(0x1a), 1) => Number::from_integer((integer as u32).into()),
            (Some(0x1a), 2) => Number::from_integer(integer.cast_signed().into()),
            (Some(0x1a), 3) => Number::from_integer(integer.into()),
            _ => return None,
        };
        Some(format.round(exact, mode, &mut self.float_flags))
    }

    fn convert_to_integer(&mut self, bits: u32, number: Number) -> Option<u64> {
        let (range, is_word) = match field(bits, 24, 20) {
            0 => (i32::MIN.into()..=i32::MAX.into(), true),
            1 => (0..=u32::MAX.into(), true),
            2 => (i64::MIN.into()..=i64::MAX.into(), false),
            3 => (0..=u64::MAX.into(), false),
            _ => return None,
        };
        let value = number.to_integer(range, self.rounding_of(bits)?, &mut self.float_flags);
        Some(if is_word {
            extend(value as u32)
        } else {
            value as u64
        })
    }
}
