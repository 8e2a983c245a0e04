//! Runs an operation in each lane, whatever its shape.
//!
//! [`Vectors::gather_operands`] checks the registers and reads the operands into [`Lanes`], where an
//! operation sees only 64-bit numbers. [`Vectors::write_result`] cuts its results to their width.

use super::control::Setting;
use super::registers::{Group, extended};
use super::state::Vectors;
use crate::decode::vector::{Shape, Sign, Source, VectorInst, Width};

/// Room to compute in. Each row is as long as the longest vector, and nothing in it outlasts an
/// instruction.
#[derive(Clone)]
pub(super) struct Lanes {
    /// `vs2`, and then the result.
    pub(super) a: Vec<u64>,
    /// The source. A reduction has only the first.
    pub(super) b: Vec<u64>,
    /// `vd` or `v0`, if that is an operand.
    pub(super) c: Vec<u64>,
    pub(super) mask: Vec<u64>,
    pub(super) length: usize,
    pub(super) is_masked: bool,
    pub(super) is_reduction: bool,
}

impl Lanes {
    pub(super) fn new(capacity: usize) -> Lanes {
        let [a, b, c, mask] = [(); 4].map(|()| vec![0; capacity]);
        Lanes {
            a,
            b,
            c,
            mask,
            length: 0,
            is_masked: false,
            is_reduction: false,
        }
    }

    #[inline(always)]
    pub(super) fn is_active(&self, lane: usize) -> bool {
        !self.is_masked || self.mask[lane] != 0
    }

    /// Puts `operation(a, b, c)` in `a`. A reduction puts it in the first `b`, lane after lane. It
    /// is not called for a lane that is masked off, so such a lane raises no flag.
    #[inline(always)]
    pub(super) fn apply(&mut self, mut operation: impl FnMut(u64, u64, u64) -> u64) {
        if self.is_reduction || self.is_masked {
            for lane in 0..self.length {
                match (self.is_active(lane), self.is_reduction) {
                    (false, _) => {}
                    (true, true) => self.b[0] = operation(self.a[lane], self.b[0], 0),
                    (true, false) => {
                        self.a[lane] = operation(self.a[lane], self.b[lane], self.c[lane]);
                    }
                }
            }
        } else {
            for ((a, b), c) in self.a[..self.length].iter_mut().zip(&self.b).zip(&self.c) {
                *a = operation(*a, *b, *c);
            }
        }
    }
}

/// The widths of an operation's result, of `vs2` and of its source.
#[derive(Clone, Copy)]
pub(super) struct Widths {
    pub(super) result: Width,
    pub(super) a: Width,
    pub(super) b: Width,
}

impl Widths {
    pub(super) fn of(shape: Shape, width: Width) -> Option<Widths> {
        let scaled = |doublings: i32| Width::from_log2(width.log2() + doublings);
        let (result, a, b) = match shape {
            Shape::Same | Shape::Reduce => (width, width, width),
            Shape::Widen => (scaled(1)?, width, width),
            Shape::WidenSource => (scaled(1)?, scaled(1)?, width),
            Shape::Narrow => (width, scaled(1)?, width),
            Shape::Extend(halvings) => (width, scaled(-i32::from(halvings))?, width),
            Shape::Compare => (Width::Bit, width, width),
            Shape::Masks => (Width::Bit, Width::Bit, Width::Bit),
            Shape::WidenReduce => (scaled(1)?, width, scaled(1)?),
        };
        Some(Widths { result, a, b })
    }
}

/// Which registers an operation reads beside its source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reads {
    Nothing,
    Vs2,
    Vs2AndVd,
    /// `v0` is then no mask, and counts as zeros if the instruction does not read it.
    Vs2AndV0,
}

/// How the operands of an operation are read.
pub(super) struct Operands {
    pub(super) shape: Shape,
    pub(super) widths: Widths,
    pub(super) signs: [Sign; 2],
    pub(super) reads: Reads,
    /// The source, if it is no vector.
    pub(super) scalar: u64,
}

impl Vectors {
    /// Readies the lanes for an instruction, with `v0` as their mask if `is_masked`.
    pub(super) fn start_lanes(&mut self, is_masked: bool) {
        let lanes = &mut self.lanes;
        (lanes.length, lanes.is_masked, lanes.is_reduction) = (self.length, is_masked, false);
        if is_masked {
            (self.file).read(Group::V0, Sign::Unsigned, &mut lanes.mask[..self.length]);
        }
    }

    /// Fills the lanes, and gives the place of the result, unless the registers are illegal.
    pub(super) fn gather_operands(
        &mut self,
        inst: &VectorInst,
        setting: Setting,
        operands: &Operands,
    ) -> Option<Group> {
        let Operands { widths, reads, .. } = *operands;
        let [a_sign, b_sign] = operands.signs;
        self.start_lanes(inst.reads_v0 && reads != Reads::Vs2AndV0);
        let (file, lanes, length) = (&mut self.file, &mut self.lanes, self.length);
        if let (Shape::Reduce | Shape::WidenReduce, Source::Vector(vs1)) =
            (operands.shape, inst.source)
        {
            let group = setting.group(inst.vs2, widths.a)?;
            file.read(group, a_sign, &mut lanes.a[..length]);
            lanes.b[0] = file.first(Group::single(vs1, widths.b), b_sign);
            lanes.is_reduction = true;
            return Some(Group::single(inst.vd, widths.result));
        }
        let result = setting.group(inst.vd, widths.result)?;
        // Only a mask may take the place of the mask.
        if inst.reads_v0 && widths.result != Width::Bit && result.overlaps(Group::V0) {
            return None;
        }
        let operand = |register, width| {
            (setting.group(register, width)).filter(|&it| result.may_be_result_of(it))
        };
        if reads != Reads::Nothing {
            file.read(operand(inst.vs2, widths.a)?, a_sign, &mut lanes.a[..length]);
        }
        let (b, c) = (&mut lanes.b[..length], &mut lanes.c[..length]);
        match inst.source {
            Source::None => {}
            Source::Vector(vs1) => file.read(operand(vs1, widths.b)?, b_sign, b),
            _ => b.fill(extended(operands.scalar, widths.b.bits(), b_sign)),
        }
        match reads {
            Reads::Vs2AndVd => file.read(result, Sign::Unsigned, c),
            Reads::Vs2AndV0 if inst.reads_v0 => file.read(Group::V0, Sign::Unsigned, c),
            Reads::Vs2AndV0 => c.fill(0),
            Reads::Nothing | Reads::Vs2 => {}
        }
        Some(result)
    }

    pub(super) fn write_result(&mut self, result: Group) {
        let lanes = &self.lanes;
        if lanes.is_reduction {
            (self.file).write(result, &lanes.b[..lanes.length.min(1)], None);
        } else {
            let mask = lanes.is_masked.then_some(lanes.mask.as_slice());
            self.file.write(result, &lanes.a[..lanes.length], mask);
        }
    }
}
