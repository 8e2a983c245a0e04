//! Vector loads and stores.
//!
//! Adjacent elements without a mask are one copy. All else goes segment by segment and field by
//! field, and so does a copy that would stray, to find the element that does.

use super::registers::Group;
use super::state::Vectors;
use crate::Fault;
use crate::decode::vector::{Access, Addressing, Sign, VectorInst, Width};
use crate::memory::Memory;
use sysyc_cores::Grouping;

/// The registers that all fields of a segment may take together.
const MAX_REGISTERS: u32 = 8;

/// An access whose registers are legal.
struct Plan {
    access: Access,
    /// The first field. The others follow it.
    data: Group,
    fields: u8,
    segments: usize,
    base: u64,
    /// Without one, the offsets are in the lanes.
    stride: Option<u64>,
}

impl Vectors {
    /// Fails if the instruction is illegal, or if it strays, and then sets `fault`.
    pub(super) fn access(
        &mut self,
        inst: &VectorInst,
        access: Access,
        [base, stride]: [u64; 2],
        memory: &mut Memory,
    ) -> Option<()> {
        self.start_lanes(inst.reads_v0);
        let plan = self.plan(inst, access, base, stride)?;
        let is_one_run = plan.fields == 1 && plan.stride == Some(plan.data.width.bytes() as u64);
        if is_one_run && !inst.reads_v0 && self.copy(&plan, memory).is_ok() {
            return Some(());
        }
        match plan.data.width {
            Width::Bit | Width::Byte => self.move_elements::<1>(&plan, memory),
            Width::Half => self.move_elements::<2>(&plan, memory),
            Width::Word => self.move_elements::<4>(&plan, memory),
            Width::Double => self.move_elements::<8>(&plan, memory),
        }
    }

    fn plan(&mut self, inst: &VectorInst, access: Access, base: u64, stride: u64) -> Option<Plan> {
        let (data, fields, segments) = match access.addressing {
            Addressing::Registers => {
                let grouping = Grouping::from_log2(access.fields.ilog2() as i32)?;
                let data = Group::new(inst.vd, grouping, access.width)?;
                (data, 1, self.file.capacity(access.width, grouping))
            }
            Addressing::Mask => {
                let data = Group::single(inst.vd, Width::Byte);
                (data, 1, self.setting.map(|_| self.length.div_ceil(8))?)
            }
            addressing => {
                let setting = self.setting?;
                let width = match addressing {
                    Addressing::Indexed => setting.width,
                    _ => access.width,
                };
                (setting.group(inst.vd, width)?, access.fields, self.length)
            }
        };
        data.field(fields - 1)?;
        let overwrites_mask = inst.reads_v0 && !access.is_store && data.overlaps(Group::V0);
        if overwrites_mask || u32::from(fields) * data.grouping.registers() > MAX_REGISTERS {
            return None;
        }
        let stride = match access.addressing {
            Addressing::Strided => Some(stride),
            Addressing::Indexed => {
                let offsets = self.setting?.group(inst.vs2, access.width)?;
                let mut groups = (0..fields).filter_map(|it| data.field(it));
                let spares_offsets = match fields {
                    1 => data.may_be_result_of(offsets),
                    _ => !groups.any(|it| it.overlaps(offsets)),
                };
                if !access.is_store && !spares_offsets {
                    return None;
                }
                (self.file).read(offsets, Sign::Unsigned, &mut self.lanes.a[..segments]);
                None
            }
            _ => Some(u64::from(fields) * data.width.bytes() as u64),
        };
        Some(Plan {
            access,
            data,
            fields,
            segments,
            base,
            stride,
        })
    }

    fn copy(&mut self, plan: &Plan, memory: &mut Memory) -> Result<(), Fault> {
        let length = plan.segments * plan.data.width.bytes();
        if plan.access.is_store {
            memory.write(plan.base, &self.file.bytes(plan.data)[..length])?;
        } else {
            let bytes = memory.slice(plan.base, length as u64)?;
            self.file.bytes_mut(plan.data)[..length].copy_from_slice(bytes);
        }
        if length > 0 {
            self.accessed.push(plan.base..plan.base + length as u64);
        }
        Ok(())
    }

    fn move_elements<const N: usize>(&mut self, plan: &Plan, memory: &mut Memory) -> Option<()> {
        for segment in 0..plan.segments {
            if !self.lanes.is_active(segment) {
                continue;
            }
            let offset = match plan.stride {
                Some(stride) => stride.wrapping_mul(segment as u64),
                None => self.lanes.a[segment],
            };
            let start = plan.base.wrapping_add(offset);
            for field in 0..plan.fields {
                let address = start.wrapping_add(u64::from(field) * N as u64);
                let group = plan.data.field(field)?;
                let outcome = if plan.access.is_store {
                    memory.store(address, self.file.bytes(group).as_chunks::<N>().0[segment])
                } else {
                    let elements = self.file.bytes_mut(group).as_chunks_mut::<N>().0;
                    memory.load(address).map(|it| elements[segment] = it)
                };
                if let Err(fault) = outcome {
                    if plan.access.addressing == Addressing::UntilFault && segment > 0 {
                        self.length = segment;
                        return Some(());
                    }
                    self.fault = Some(fault);
                    return None;
                }
            }
            (self.accessed).push(start..start + u64::from(plan.fields) * N as u64);
        }
        Some(())
    }
}
