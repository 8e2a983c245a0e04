//! Vector operations on singles and doubles.
//!
//! An operation that widens first makes doubles of its singles, which is exact. Sums, products and
//! quotients try the host's arithmetic, as scalars do, and all else goes through
//! [`soft_float`](crate::execute::soft_float). A sum that may take any order takes that of the lanes.

use std::cmp::Ordering;

use super::control::Setting;
use super::estimates::{reciprocal, reciprocal_root};
use super::integer::exact;
use super::lanes::{Lanes, Operands, Reads, Widths};
use super::state::Vectors;
use crate::decode::vector::{Addend, FloatOp, Shape, Sign, VectorInst, Width};
use crate::execute::soft_float::{DOUBLE, Flags, Format, INEXACT, Number, Rounding, SINGLE};

pub(super) fn format_of(width: Width) -> Option<Format> {
    match width {
        Width::Word => Some(SINGLE),
        Width::Double => Some(DOUBLE),
        _ => None,
    }
}

impl Vectors {
    pub(super) fn float(
        &mut self,
        inst: &VectorInst,
        setting: Setting,
        (op, shape): (FloatOp, Shape),
        scalar: u64,
        (mode, flags): (Rounding, &mut Flags),
    ) -> Option<()> {
        let widths = Widths::of(shape, setting.width)?;
        let operands = Operands {
            shape,
            widths,
            signs: match op {
                FloatOp::FromInteger(sign) => [sign; 2],
                _ => [Sign::Unsigned; 2],
            },
            reads: match op {
                FloatOp::Second => Reads::Nothing,
                FloatOp::MultiplyAdd { .. } => Reads::Vs2AndVd,
                FloatOp::Merge => Reads::Vs2AndV0,
                _ => Reads::Vs2,
            },
            scalar,
        };
        let result = self.gather_operands(inst, setting, &operands)?;
        let lanes = &mut self.lanes;
        match op {
            FloatOp::ToInteger { .. } | FloatOp::FromInteger(_) | FloatOp::ToFloat { .. } => {
                convert(lanes, op, widths, mode, flags)?;
            }
            _ => {
                format_of(setting.width)?;
                let format = format_of(widths.result.max(widths.a))?;
                if widths.result > setting.width {
                    widen_operands(lanes, widths, flags);
                }
                let mut unit = Unit {
                    format,
                    mode,
                    flags,
                };
                unit.compute(lanes, op)?;
            }
        }
        self.write_result(result);
        Some(())
    }
}

fn widen_operands(lanes: &mut Lanes, widths: Widths, flags: &mut Flags) {
    let mut widen = |bits: &mut u64| {
        *bits = DOUBLE.round(SINGLE.unpack(*bits), Rounding::NearestEven, flags);
    };
    for lane in 0..lanes.length {
        if lanes.is_active(lane) && widths.a == Width::Word {
            widen(&mut lanes.a[lane]);
        }
        if lanes.is_active(lane) && widths.b == Width::Word {
            widen(&mut lanes.b[lane]);
        }
    }
}

fn convert(
    lanes: &mut Lanes,
    op: FloatOp,
    widths: Widths,
    mode: Rounding,
    flags: &mut Flags,
) -> Option<()> {
    match (op, format_of(widths.a), format_of(widths.result)) {
        (FloatOp::ToInteger { sign, truncates }, Some(from), _) => {
            let bits = widths.result.bits();
            let range = match sign {
                Sign::Unsigned => 0..=(1 << bits) - 1,
                Sign::Signed => -1 << (bits - 1)..=(1 << (bits - 1)) - 1,
            };
            let mode = if truncates {
                Rounding::TowardZero
            } else {
                mode
            };
            lanes.apply(|a, _, _| from.unpack(a).to_integer(range.clone(), mode, flags) as u64);
        }
        (FloatOp::FromInteger(sign), _, Some(to)) => {
            lanes.apply(|a, _, _| to.round(Number::from_integer(exact(a, sign)), mode, flags));
        }
        (FloatOp::ToFloat { rounds_to_odd }, Some(from), Some(to)) if rounds_to_odd => {
            lanes.apply(|a, _, _| {
                let mut raised = 0;
                let truncated = to.round(from.unpack(a), Rounding::TowardZero, &mut raised);
                *flags |= raised;
                truncated | u64::from(raised & INEXACT != 0)
            });
        }
        (FloatOp::ToFloat { .. }, Some(from), Some(to)) => {
            lanes.apply(|a, _, _| to.round(from.unpack(a), mode, flags));
        }
        _ => return None,
    }
    Some(())
}

/// Arithmetic in one format.
struct Unit<'a> {
    format: Format,
    mode: Rounding,
    flags: &'a mut Flags,
}

impl Unit<'_> {
    /// Anything but a conversion.
    fn compute(&mut self, lanes: &mut Lanes, op: FloatOp) -> Option<()> {
        use FloatOp::*;
        let (format, mode, sign) = (self.format, self.mode, self.format.sign_bit());
        match op {
            Second => lanes.apply(|_, b, _| b),
            Merge => lanes.apply(|a, b, c| if c == 0 { a } else { b }),
            Add | OrderedAdd => lanes.apply(|a, b, _| self.add(a, b)),
            Sub => lanes.apply(|a, b, _| self.add(a, b ^ sign)),
            ReverseSub => lanes.apply(|a, b, _| self.add(b, a ^ sign)),
            Mul => lanes.apply(|a, b, _| self.multiply(a, b)),
            Div => lanes.apply(|a, b, _| self.divide(a, b)),
            ReverseDiv => lanes.apply(|a, b, _| self.divide(b, a)),
            Min => lanes.apply(|a, b, _| format.extreme(a, b, Ordering::Less, self.flags)),
            Max => lanes.apply(|a, b, _| format.extreme(a, b, Ordering::Greater, self.flags)),
            CopySign => lanes.apply(|a, b, _| a & !sign | b & sign),
            CopyNegatedSign => lanes.apply(|a, b, _| a & !sign | !b & sign),
            XorSign => lanes.apply(|a, b, _| a ^ b & sign),
            Equal => lanes.apply(|a, b, _| self.holds(a, b, false, Ordering::is_eq)),
            NotEqual => lanes.apply(|a, b, _| self.holds(a, b, false, Ordering::is_eq) ^ 1),
            Less => lanes.apply(|a, b, _| self.holds(a, b, true, Ordering::is_lt)),
            LessOrEqual => lanes.apply(|a, b, _| self.holds(a, b, true, Ordering::is_le)),
            Greater => lanes.apply(|a, b, _| self.holds(a, b, true, Ordering::is_gt)),
            GreaterOrEqual => lanes.apply(|a, b, _| self.holds(a, b, true, Ordering::is_ge)),
            MultiplyAdd {
                addend,
                negates_product,
                negates_addend,
            } => lanes.apply(|a, b, c| {
                let (factor, term) = if addend == Addend::Vd { (a, c) } else { (c, a) };
                let [factor, b, term] = [factor, b, term].map(|it| format.unpack(it));
                let product = factor.times(b).negated_if(negates_product);
                self.round(product.plus(term.negated_if(negates_addend), mode))
            }),
            SquareRoot => lanes.apply(|a, _, _| self.round(format.unpack(a).square_root())),
            Reciprocal => lanes.apply(|a, _, _| reciprocal(format, a, mode, self.flags)),
            ReciprocalRoot => lanes.apply(|a, _, _| reciprocal_root(format, a, self.flags)),
            Class => lanes.apply(|a, _, _| 1 << format.class(a)),
            ToInteger { .. } | FromInteger(_) | ToFloat { .. } => return None,
        }
        Some(())
    }

    fn round(&mut self, number: Number) -> u64 {
        self.format.round(number, self.mode, self.flags)
    }

    fn holds(&mut self, a: u64, b: u64, is_strict: bool, test: impl Fn(Ordering) -> bool) -> u64 {
        let order = self.format.order(a, b, is_strict, self.flags);
        order.is_some_and(test).into()
    }

    #[inline(always)]
    fn add(&mut self, a: u64, b: u64) -> u64 {
        let (x, y) = (self.on_host(a), self.on_host(b));
        let format = self.format;
        (self.accept(x + y, x + y == 0.0))
            .unwrap_or_else(|| self.round(format.unpack(a).plus(format.unpack(b), self.mode)))
    }

    #[inline(always)]
    fn multiply(&mut self, a: u64, b: u64) -> u64 {
        let (x, y) = (self.on_host(a), self.on_host(b));
        let format = self.format;
        (self.accept(x * y, x == 0.0 || y == 0.0))
            .unwrap_or_else(|| self.round(format.unpack(a).times(format.unpack(b))))
    }

    #[inline(always)]
    fn divide(&mut self, a: u64, b: u64) -> u64 {
        let (x, y) = (self.on_host(a), self.on_host(b));
        self.accept(x / y, x == 0.0).unwrap_or_else(|| {
            let [a, b] = [a, b].map(|it| self.format.unpack(it));
            let quotient = a.over(b, self.flags);
            self.round(quotient)
        })
    }

    /// A double has more than twice the digits of a single, so rounding to both is as good as once.
    #[inline(always)]
    fn on_host(&self, bits: u64) -> f64 {
        match self.format {
            SINGLE => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// The host's `result` in this format, if it is finite and can raise no new flag.
    #[inline(always)]
    fn accept(&self, result: f64, is_exact: bool) -> Option<u64> {
        let bits = match self.format {
            SINGLE => (result as f32).to_bits().into(),
            _ => result.to_bits(),
        };
        let size = bits & !self.format.sign_bit();
        let adds_no_flag = *self.flags & INEXACT != 0 && size > self.format.smallest_normal();
        let is_usual = self.mode == Rounding::NearestEven && size < self.format.infinity();
        (is_usual && (adds_no_flag || is_exact)).then_some(bits)
    }
}
