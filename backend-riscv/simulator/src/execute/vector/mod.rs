//! The vector extension, RVV 1.0, with floats of 32 and 64 bits.
//!
//! Lanes that are masked off or past the length keep their contents, under every policy. The length
//! is always as great as it may be. No instruction is ever interrupted, so one that finds `vstart`
//! set is illegal, as the specification allows. So is one whose registers overlap in a reserved way.

mod access;
mod control;
mod estimates;
mod float;
mod integer;
mod lanes;
mod mask;
mod permute;
mod registers;
mod state;

pub(crate) use self::registers::RegisterSet;
pub(crate) use self::state::{VectorWork, Vectors};

use self::float::format_of;
use super::soft_float::{Flags, Rounding};
use crate::decode::vector::{Source, VectorInst, VectorOp};
use crate::memory::Memory;

impl Vectors {
    /// Runs the instruction with these `bits`, whose `rs1` and `rs2` hold `scalars`. It gives the
    /// value for `rd`, unless the instruction is illegal or an access strays. `mode` is that of
    /// `frm`, if that is valid.
    #[inline]
    pub(super) fn run(
        &mut self,
        bits: u32,
        scalars: [u64; 2],
        (mode, flags): (Option<Rounding>, &mut Flags),
        memory: &mut Memory,
    ) -> Option<u64> {
        let inst = &VectorInst::decode(bits)?;
        (self.last, self.file.read, self.file.written) = (Some(*inst), 0, 0);
        self.accessed.clear();
        let scalar = match inst.source {
            Source::Immediate(value) => i64::from(value).cast_unsigned(),
            Source::Float(_) => format_of(self.setting?.width)?.unboxed(scalars[0]),
            _ => scalars[0],
        };
        match inst.op {
            VectorOp::Configure(vtype) => {
                return Some(self.configure(inst, vtype.map_or(scalars[1], u64::from), scalar));
            }
            _ if self.start != 0 => return None,
            VectorOp::Access(access) => self.access(inst, access, scalars, memory)?,
            VectorOp::Integer(op, shape, signs) => {
                self.integer(inst, self.setting?, (op, shape, signs), scalar)?;
            }
            VectorOp::Float(op, shape) => {
                self.float(inst, self.setting?, (op, shape), scalar, (mode?, flags))?;
            }
            VectorOp::Mask(op) => return self.mask(inst, self.setting?, op),
            VectorOp::Permute(op) => return self.permute(inst, self.setting?, op, scalar),
        }
        Some(0)
    }
}
