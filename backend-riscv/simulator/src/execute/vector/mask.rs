//! The operations that count or search along a mask.

use super::control::Setting;
use super::registers::Group;
use super::state::Vectors;
use crate::decode::vector::{MaskOp, Sign, VectorInst, Width};

impl Vectors {
    /// The value for `rd`, unless the instruction is illegal.
    pub(super) fn mask(&mut self, inst: &VectorInst, setting: Setting, op: MaskOp) -> Option<u64> {
        self.start_lanes(inst.reads_v0);
        let (lanes, operand) = (&mut self.lanes, Group::single(inst.vs2, Width::Bit));
        if op != MaskOp::Index {
            (self.file).read(operand, Sign::Unsigned, &mut lanes.a[..self.length]);
        }
        let mut set = (0..self.length).filter(|&it| lanes.is_active(it) && lanes.a[it] != 0);
        let width = match op {
            MaskOp::Count => return Some(set.count() as u64),
            MaskOp::FindFirst => return Some(set.next().map_or(u64::MAX, |it| it as u64)),
            MaskOp::Iota | MaskOp::Index => setting.width,
            MaskOp::BeforeFirst | MaskOp::IncludingFirst | MaskOp::OnlyFirst => Width::Bit,
        };
        let result = setting.group(inst.vd, width)?;
        // A lane depends on those before it, so none of them may be overwritten.
        if (op != MaskOp::Index && result.overlaps(operand))
            || (inst.reads_v0 && result.overlaps(Group::V0))
        {
            return None;
        }
        let mut before = 0;
        for lane in 0..self.length {
            let bit = lanes.a[lane] & u64::from(lanes.is_active(lane));
            lanes.a[lane] = match op {
                MaskOp::BeforeFirst => (before + bit == 0).into(),
                MaskOp::IncludingFirst => (before == 0).into(),
                MaskOp::OnlyFirst => (before == 0 && bit == 1).into(),
                MaskOp::Iota => before,
                _ => lane as u64,
            };
            before += bit;
        }
        self.write_result(result);
        Some(0)
    }
}
