//! The operations that move elements between lanes, or between a vector and a scalar.

use super::control::Setting;
use super::float::format_of;
use super::registers::Group;
use super::state::Vectors;
use crate::decode::vector::{PermuteOp, Sign, Source, VectorInst, Width};
use sysyc_cores::Grouping;

impl Vectors {
    /// The value for `rd`, unless the instruction is illegal.
    pub(super) fn permute(
        &mut self,
        inst: &VectorInst,
        setting: Setting,
        op: PermuteOp,
        scalar: u64,
    ) -> Option<u64> {
        let single = |register| Group::single(register, setting.width);
        match op {
            PermuteOp::ToInteger => return Some(self.file.first(single(inst.vs2), Sign::Signed)),
            PermuteOp::ToFloat => {
                let bits = self.file.first(single(inst.vs2), Sign::Unsigned);
                return Some(format_of(setting.width)?.boxed(bits));
            }
            PermuteOp::FromScalar => {
                (self.file).write(single(inst.vd), &[scalar][..self.length.min(1)], None);
            }
            PermuteOp::Copy(count) => {
                let grouping = Grouping::from_log2(count.ilog2() as i32)?;
                let [from, to] =
                    [inst.vs2, inst.vd].map(|it| Group::new(it, grouping, Width::Byte));
                self.file.copy(from?, to?);
            }
            _ => self.rearrange(inst, setting, op, scalar)?,
        }
        Some(0)
    }

    fn rearrange(
        &mut self,
        inst: &VectorInst,
        setting: Setting,
        op: PermuteOp,
        scalar: u64,
    ) -> Option<()> {
        use PermuteOp::*;
        let result = setting.group(inst.vd, setting.width)?;
        let operand = setting.group(inst.vs2, setting.width)?;
        let choices = match (inst.source, op) {
            (Source::Vector(vs1), Compress) => Some(setting.group(vs1, Width::Bit)?),
            (Source::Vector(vs1), GatherByHalves) => Some(setting.group(vs1, Width::Half)?),
            (Source::Vector(vs1), _) => Some(setting.group(vs1, setting.width)?),
            _ => None,
        };
        // Only a slide down reads no lane that it has already written.
        if (result.overlaps(operand) && !matches!(op, SlideDown | SlideOneDown))
            || choices.is_some_and(|it| result.overlaps(it))
            || (inst.reads_v0 && result.overlaps(Group::V0))
        {
            return None;
        }
        self.start_lanes(inst.reads_v0);
        let (file, lanes, length) = (&mut self.file, &mut self.lanes, self.length);
        // Slides and gathers can reach past the length.
        let elements = &mut lanes.c[..file.capacity(setting.width, setting.grouping)];
        let (results, indices) = (&mut lanes.a[..length], &mut lanes.b[..length]);
        file.read(operand, Sign::Unsigned, elements);
        match choices {
            Some(group) => file.read(group, Sign::Unsigned, indices),
            None => indices.fill(scalar),
        }
        let at = |index: u64| {
            let element = usize::try_from(index).ok().and_then(|it| elements.get(it));
            element.copied().unwrap_or(0)
        };
        match op {
            SlideUp => {
                let kept = scalar.min(length as u64) as usize;
                file.read(result, Sign::Unsigned, &mut results[..kept]);
                results[kept..].copy_from_slice(&elements[..length - kept]);
            }
            Compress => {
                let chosen = elements.iter().zip(indices).filter(|(_, bit)| **bit != 0);
                lanes.length = 0;
                for (element, _) in chosen {
                    results[lanes.length] = *element;
                    lanes.length += 1;
                }
            }
            _ => {
                for (lane, (result, index)) in (0_u64..).zip(results.iter_mut().zip(indices)) {
                    *result = match op {
                        SlideDown => at(lane.saturating_add(scalar)),
                        SlideOneUp => lane.checked_sub(1).map_or(scalar, at),
                        SlideOneDown if lane + 1 == length as u64 => scalar,
                        SlideOneDown => at(lane + 1),
                        _ => at(*index),
                    };
                }
            }
        }
        self.write_result(result);
        Some(())
    }
}
