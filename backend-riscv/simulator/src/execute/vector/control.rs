//! `vtype`, the length and the other control registers of vectors.

use super::registers::Group;
use super::state::Vectors;
use crate::decode::vector::{Source, VectorInst, Width};
use sysyc_cores::Grouping;

const VSTART: u32 = 0x008;
const VXSAT: u32 = 0x009;
const VXRM: u32 = 0x00a;
const VCSR: u32 = 0x00f;
const VL: u32 = 0xc20;
const VTYPE: u32 = 0xc21;
const VLENB: u32 = 0xc22;
/// What `vtype` reads as while there is no valid one.
const VILL: u64 = 1 << 63;

/// A valid `vtype`.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    bits: u8,
    pub(super) width: Width,
    pub(super) grouping: Grouping,
}

impl Setting {
    fn new(vtype: u64) -> Option<Setting> {
        let bits = u8::try_from(vtype).ok()?;
        let width = Width::from_log2(i32::from(bits >> 3 & 7) + 3)?;
        let grouping = Grouping::from_log2(((bits << 5).cast_signed() >> 5).into())?;
        // The fraction of the widest element must hold one of these.
        (width.log2() <= Width::Double.log2() + grouping.log2()).then_some(Setting {
            bits,
            width,
            grouping,
        })
    }

    /// The group at `register` with as many elements as any, each of `width`, if there can be one.
    #[inline]
    pub(super) fn group(self, register: u8, width: Width) -> Option<Group> {
        if width == Width::Bit {
            return Some(Group::single(register, width));
        }
        let log2 = self.grouping.log2() + width.log2() - self.width.log2();
        Group::new(register, Grouping::from_log2(log2)?, width)
    }
}

impl Vectors {
    /// Sets `vtype` and the length, and gives the latter.
    pub(super) fn configure(&mut self, inst: &VectorInst, vtype: u64, scalar: u64) -> u64 {
        let wanted = match (inst.source, inst.vd) {
            (Source::Integer(0), 0) => self.length as u64,
            (Source::Integer(0), _) => u64::MAX,
            _ => scalar,
        };
        self.setting = Setting::new(vtype);
        let capacity = (self.setting).map_or(0, |it| self.file.capacity(it.width, it.grouping));
        (self.length, self.start) = (wanted.min(capacity as u64) as usize, 0);
        self.length as u64
    }

    /// The value of the control register with this number, if it is one of vectors.
    pub(crate) fn control(&self, number: u32) -> Option<u64> {
        Some(match number {
            VSTART => self.start,
            VXSAT => self.has_saturated.into(),
            VXRM => self.fixed_rounding.into(),
            VCSR => u64::from(self.fixed_rounding) << 1 | u64::from(self.has_saturated),
            VL => self.length as u64,
            VTYPE => self.setting.map_or(VILL, |it| it.bits.into()),
            VLENB => self.file.register_bytes as u64,
            _ => return None,
        })
    }

    /// Sets that register, unless it cannot be written.
    pub(crate) fn set_control(&mut self, number: u32, value: u64) -> Option<()> {
        match number {
            VSTART => self.start = value % (8 * self.file.register_bytes as u64),
            VXSAT => self.has_saturated = value & 1 == 1,
            VXRM => self.fixed_rounding = value as u8 & 3,
            VCSR => {
                (self.fixed_rounding, self.has_saturated) = (value as u8 >> 1 & 3, value & 1 == 1);
            }
            _ => return None,
        }
        Some(())
    }
}
